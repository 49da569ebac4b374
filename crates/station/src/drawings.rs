//! The held cards that depend on files, so that each is drawn again if those change while it waits.

use std::{collections::HashMap, path::Path};

use slopdeck_client::uptime;
use slopdeck_core::{
    Millis,
    decision::Offer,
    hook::Hook,
    station::Caller,
    wire::{Body, CardContent},
};

use crate::followed::Followed;

/// How often the effects of a command are looked at again while nobody answers it.
const LOOK_AGAIN: Millis = 30_000;
/// A look that is younger than this is good enough for an answer.
const FRESH: Millis = 1000;

/// What a card shows, and how to make it again.
pub struct Drawing {
    shows: Shows,
    draw: Box<dyn Fn() -> Option<Hook>>,
}

enum Shows {
    File(Followed),
    /// What a command would destroy, which can depend on any file.
    Effects {
        seen_at: Millis,
    },
}

/// Why the cards are checked.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    Round,
    /// The cards of these hooks are about to be allowed.
    Answers(&'a [Caller]),
}

impl Drawing {
    /// `None` if the hook's card depends on no file.
    pub fn of(hook: &Hook, draw: impl Fn() -> Option<Hook> + 'static) -> Option<Self> {
        let shows = match &hook.card.as_ref()?.0.body {
            Body::Diff { path, .. } | Body::Write { path, .. } => Shows::File(Followed::new(Path::new(path).into())),
            Body::Command { .. } => Shows::Effects { seen_at: uptime() },
            _ => return None,
        };
        Some(Self { shows, draw: Box::new(draw) })
    }
}

#[derive(Default)]
pub struct Drawings(pub HashMap<Caller, Drawing>);

impl Drawings {
    /// Makes again each card that may be out of date. A look holds up the station, so a round takes only one.
    pub fn redraw_changed(&mut self, now: Millis, occasion: Occasion<'_>) -> Vec<(Caller, (CardContent, Offer))> {
        let mut cards = Vec::new();
        let mut has_looked = false;
        for (caller, drawing) in &mut self.0 {
            let is_due = match (&mut drawing.shows, occasion) {
                (Shows::File(file), _) => file.take_change(),
                (Shows::Effects { seen_at }, Occasion::Round) => !has_looked && now >= *seen_at + LOOK_AGAIN,
                (Shows::Effects { seen_at }, Occasion::Answers(answered)) => {
                    answered.contains(caller) && now >= *seen_at + FRESH
                }
            };
            if !is_due {
                continue;
            }
            if let Shows::Effects { seen_at } = &mut drawing.shows {
                *seen_at = now;
                has_looked = true;
            }
            cards.extend((drawing.draw)().and_then(|hook| hook.card).map(|card| (*caller, card)));
        }
        cards
    }
}
