//! The held cards that show a change against a file, so that each is drawn again if its file changes while it waits.

use std::{collections::HashMap, path::Path};

use slopdeck_client::Workstation;
use slopdeck_core::{
    decision::Offer,
    hook::Hook,
    station::Caller,
    wire::{Body, CardContent},
};

use crate::followed::Followed;

type Draw = dyn Fn(&Workstation) -> Option<Hook>;

/// A card's file, and how to make the card again.
pub struct Drawing {
    file: Followed,
    draw: Box<Draw>,
}

impl Drawing {
    /// `None` if the hook's card shows no file.
    pub fn of(hook: &Hook, draw: impl Fn(&Workstation) -> Option<Hook> + 'static) -> Option<Self> {
        let (card, _) = hook.card.as_ref()?;
        let (Body::Diff { path, .. } | Body::Write { path, .. }) = &card.body else { return None };
        Some(Self { file: Followed::new(Path::new(path).into()), draw: Box::new(draw) })
    }
}

#[derive(Default)]
pub struct Drawings(pub HashMap<Caller, Drawing>);

impl Drawings {
    /// Makes again each card whose file has changed.
    pub fn redraw_changed(&mut self, machine: &Workstation) -> Vec<(Caller, (CardContent, Offer))> {
        let mut cards = Vec::new();
        for (caller, drawing) in &mut self.0 {
            if drawing.file.take_change()
                && let Some(card) = (drawing.draw)(machine).and_then(|hook| hook.card)
            {
                cards.push((*caller, card));
            }
        }
        cards
    }
}
