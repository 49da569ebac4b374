//! `slopdeck risk --in`, in real repositories.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod corpus;
mod effects;
mod project;
mod restraint;
mod rules;
