//! The caller's end of the station's local socket, which hooks, bridges, adapters and commands share.

mod attachment;
mod client;
mod connection;
pub mod errand;
mod messages;
mod pipe;
mod place;
mod start;

pub use self::{
    attachment::Attachment,
    client::{Client, MAKING_WAY, ask},
    connection::{Connection, Writer},
    messages::*,
    place::Place,
    start::{COMMAND, start},
};
