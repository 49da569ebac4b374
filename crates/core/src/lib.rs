//! slopdeck's logic, with no I/O and no clock: time and randomness are arguments.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

pub mod decision;
pub mod hook;
pub mod keys;
pub mod limits;
pub mod markdown;
pub mod policy;
pub mod risk;
pub mod seal;
pub mod settings;
pub mod tenancy;
pub mod wire;
pub mod workspace;

/// A time in milliseconds since the Unix epoch, or a span of milliseconds.
pub type Millis = u64;
