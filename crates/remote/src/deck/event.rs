//! What a deck's connection tells the deck.

use slopdeck_core::wire::{CardId, Greeting, SessionId};

use super::{
    departure::Departure,
    view::{Session, View},
};

/// What a deck is told.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Draw this from now on.
    View(Box<View>),
    /// A new card is worth a flash. The view that lists it comes next.
    Alert(CardId),
    /// A card has left the queue. The view without it comes next.
    Left(Departure),
    /// A turn ended.
    Ended {
        /// The session as it ended.
        session: Box<Session>,
        /// Whether to flash.
        alert: bool,
        /// Whether to call for attention, as the turn has failed.
        alarm: bool,
    },
    /// An installer tested the chain, under this session id.
    Handshake(SessionId),
    /// A deck replied to a handshake.
    Greeting(Greeting),
}
