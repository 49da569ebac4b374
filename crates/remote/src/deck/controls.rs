//! What a deck can do: answer a card, ask for more time for one, stop a turn, and pause.

use std::{thread, time::Duration};

use slopdeck_core::{
    Millis,
    policy::delivery::{AFTER_EXPIRY, LONGEST, OVERDUE, RESEND, SLOW_RESEND},
    seal::Keys,
    wire::{Answer, CardId, NotTaken, Opaque, Response},
};

use super::{
    departure::Departure,
    outbox::Undelivered,
    view::{Card, Session},
};
use crate::{
    Gateway,
    gateway::{AnswerReply, Error, ErrorKind},
};
use slopdeck_client::{Key, Workspace, random, uptime};

/// A deck's buttons. Each call blocks.
#[derive(Clone, Debug)]
pub struct Controls {
    pub(super) gateway: Gateway,
    pub(super) key: Key,
    pub(super) keys: Keys,
}

impl Controls {
    /// The buttons of a deck of this workspace. They work without a connection.
    pub fn new(workspace: &Workspace) -> Self {
        Self { gateway: Gateway::of(workspace), key: workspace.deck_key.clone(), keys: workspace.keys() }
    }

    /// Asks a session's station to stop its turn. The session's next state shows the result.
    ///
    /// # Errors
    /// `Refused(404, _)` if it cannot be stopped or its station is out of touch, or as any call to the gateway.
    pub fn stop(&self, session: &Session) -> Result<(), Error> {
        let unstoppable = || self.gateway.error(ErrorKind::Refused(404, "that session cannot be stopped".into()));
        let token = session.stop_token().ok_or_else(unstoppable)?;
        self.gateway.stop(&self.key, &session.id, &self.keys.seal_stop(token, random()))
    }

    /// Sends an answer again and again until the card's station has it. `now` is on the gateway's clock.
    ///
    /// # Errors
    /// If the card ends in another way, or its time runs out first.
    pub fn deliver(&self, now: Millis, card: &Card, answer: Answer) -> Result<(), Undelivered> {
        let body = self.body(card, answer);
        let began = uptime();
        let give_up_at = began + card.expires_at.saturating_sub(now).min(LONGEST) + AFTER_EXPIRY;
        while uptime() < give_up_at {
            let mut pause = Duration::from_millis(if uptime() < began + OVERDUE { RESEND } else { SLOW_RESEND });
            match self.gateway.answer(&self.key, &card.id, &body) {
                Ok(AnswerReply::Done | AnswerReply::NotTaken(NotTaken { yours: true, .. })) => return Ok(()),
                Ok(AnswerReply::NotTaken(NotTaken { left: Some(left), .. })) => {
                    return Err(Undelivered::Lost(Departure::new(card, &left, &self.keys)));
                }
                Ok(AnswerReply::OnItsWay | AnswerReply::NotTaken(_)) => {}
                Err(error) => match error.kind {
                    ErrorKind::Unauthorized | ErrorKind::Refused(400 | 403 | 413, _) => {
                        return Err(Undelivered::Refused(error));
                    }
                    kind => pause = kind.retry_after().unwrap_or(pause),
                },
            }
            thread::sleep(pause);
        }
        Err(Undelivered::Unconfirmed)
    }

    /// An answer as it travels. `ask` decides nothing, so it needs no seal.
    fn body(&self, card: &Card, answer: Answer) -> Opaque {
        match card.content.as_ref().and_then(|content| content.challenge.clone()) {
            Some(challenge) if card.sealed && answer != Answer::Ask => {
                Opaque::new(&self.keys.seal_answer(&Response { challenge, answer }, random()))
            }
            _ => Opaque::new(&answer),
        }
    }

    /// Restarts a card's time-out, because a person is working on it.
    ///
    /// # Errors
    /// `Refused(404, _)` if the card is already settled, or as any call to the gateway.
    pub fn extend(&self, card: &CardId) -> Result<(), Error> {
        self.gateway.extend(&self.key, card)
    }

    /// Pauses or resumes the workspace.
    ///
    /// # Errors
    /// As any call to the gateway.
    pub fn pause(&self, paused: bool) -> Result<(), Error> {
        self.gateway.pause(&self.key, paused)
    }
}
