//! slopdeck's logic, with no I/O and no clock: time and randomness are arguments.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

pub mod decision;
pub mod direct;
pub mod gate;
pub mod gateway;
pub mod hook;
pub mod hub;
pub mod keys;
pub mod limits;
pub mod mark;
pub mod markdown;
pub mod naming;
mod packed;
pub mod policy;
pub mod seal;
pub mod settings;
pub mod shown;
pub mod station;
pub mod tenancy;
pub mod tracker;
pub mod wire;
pub mod workspace;

/// A span of milliseconds, or a time: since the Unix epoch on the gateway, and since the machine started on a station.
pub type Millis = u64;
