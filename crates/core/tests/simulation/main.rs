//! A station, a workspace and a deck on virtual time, with a network between them that fails in every way.
#![allow(clippy::unwrap_used)]

mod absence;
mod agent;
mod answers;
mod day;
mod deck;
mod lifetime;
mod properties;
mod stories;
mod upkeep;
mod world;
