//! The core as a whole: captured hooks in, states and decisions out, on virtual time.
#![allow(clippy::unwrap_used)]

mod cards;
mod decisions;
mod decks;
mod desk;
mod gate;
mod gateway;
mod hooks;
mod properties;
mod sealing;
mod settings;
mod stations;
mod tenancy;
mod turns;
