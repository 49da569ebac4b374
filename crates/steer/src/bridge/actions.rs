//! Carries out a caller's request as calls to the mod.

use std::{sync::Arc, thread, time::Duration};

use slopdeck_client::now;
use slopdeck_core::{Millis, wire::Opaque};

use super::{
    Bridge,
    calls::{self, Call, Outcome},
    lock,
};
use crate::{
    Action, Error,
    channel::{Reply, Request},
};

/// How long a refusal is awaited from a busy session, before input counts as queued.
const REFUSAL_WAIT: Duration = Duration::from_millis(500);
/// How the composer stands in for content that a mod can neither read nor send.
const ATTACHMENTS: [&str; 3] = ["[Pasted text #", "[Image #", "[...Truncated text #"];

impl Bridge {
    pub(super) fn answer(self: &Arc<Self>, request: &Opaque) -> Reply {
        match request.parse::<(Millis, Request)>() {
            Ok((asked_at, request)) => self.serve_request(request, asked_at.saturating_add(calls::PATIENCE_MS)),
            Err(_) => Err(Error::Invalid("this session's mod is older than slopdeck: restart Claude Code".into())),
        }
    }

    fn serve_request(self: &Arc<Self>, request: Request, deadline: Millis) -> Reply {
        match request {
            Request::Dial if now() > deadline => return Err(Error::NoAnswer),
            Request::Dial => self.choose(),
            Request::Act(action) => {
                self.act(action, deadline)?;
                // The action is done, whether or not a fresh description follows.
                let _ = self.calls.call(Call::Describe, deadline);
            }
        }
        Ok(self.session())
    }

    fn act(self: &Arc<Self>, action: Action, deadline: Millis) -> Result<(), Error> {
        match action {
            Action::Stop => self.calls.call(Call::Abort, deadline).map(drop),
            Action::Send(text) => self.send(&text, deadline),
            Action::Draft(text) => self.draft(&text, deadline),
            Action::Submit => self.submit(deadline),
            Action::Model(name) => self.model(name.trim(), deadline),
            Action::Effort(level) => self.effort(level, deadline),
        }
    }

    fn send(self: &Arc<Self>, text: &str, deadline: Millis) -> Result<(), Error> {
        let call = match slash_command(text) {
            Some((name, args)) => Call::Command(name, args),
            None if text.trim_start().starts_with('/') => {
                let why = "Claude Code takes no prompt from a mod that starts with a slash: put a word before it";
                return Err(Error::Invalid(why.into()));
            }
            None => Call::Prompt(text),
        };
        let kept = text.to_owned();
        self.enqueue(call, deadline, move |bridge, outcome, was_queued| {
            // Esc empties the queue. The caller has gone by then, so the text goes back where the user can see it.
            if was_queued && outcome.is_err() {
                let _ = bridge.draft(&kept, calls::deadline());
            }
        })?;
        self.choose();
        Ok(())
    }

    fn draft(&self, text: &str, deadline: Millis) -> Result<(), Error> {
        let draft = self.calls.call(Call::Read, deadline)?;
        let gap = if needs_space(&draft, text) { " " } else { "" };
        self.calls.call(Call::Append(&format!("{gap}{text}")), deadline).map(drop)
    }

    /// A mod cannot press Enter, so this takes the draft out of the composer and sends that.
    fn submit(self: &Arc<Self>, deadline: Millis) -> Result<(), Error> {
        let draft = self.calls.call(Call::Read, deadline)?;
        if draft.trim().is_empty() {
            return Err(Error::NoDraft);
        }
        if ATTACHMENTS.iter().any(|mark| draft.contains(mark)) {
            return Err(Error::Invalid("a mod cannot send a draft with a paste or an image: press Enter there".into()));
        }
        self.calls.call(Call::Replace(""), deadline)?;
        self.send(&draft, deadline).inspect_err(|_| drop(self.draft(&draft, calls::deadline())))
    }

    /// The setting changes at once and refuses a misspelt name, but takes no full id. `/model` takes anything, waits
    /// for the turn to end, and asks for confirmation in the terminal.
    fn model(self: &Arc<Self>, name: &str, deadline: Millis) -> Result<(), Error> {
        if name.contains("claude-") {
            return self.enqueue(Call::Command("model", name), deadline, |_, _, _| {});
        }
        match self.calls.call(Call::Model(&name.to_lowercase()), deadline) {
            Err(Error::Refused(why)) if why.starts_with("takes") => Err(Error::Refused(format!("the model {why}"))),
            outcome => outcome.map(drop),
        }
    }

    fn effort(self: &Arc<Self>, level: String, deadline: Millis) -> Result<(), Error> {
        let asked = level.clone();
        let dialogs = lock(&self.state).dialogs;
        self.enqueue(Call::Command("effort", &asked), deadline, move |bridge, outcome, _| {
            // The command returns the same whether or not the user declined a dialog that it opened.
            let is_sure = level != "auto" && lock(&bridge.state).dialogs == dialogs;
            if outcome.is_ok() {
                let effort = if is_sure { Some(level) } else { None };
                bridge.change(|session| session.effort = effort);
            }
        })
    }

    /// Makes a call that returns only when the session has taken it, which may be at the end of a long turn.
    /// `then` gets its outcome whenever that comes, and whether this had already returned.
    fn enqueue(
        self: &Arc<Self>,
        call: Call,
        deadline: Millis,
        then: impl FnOnce(&Self, &Outcome, bool) + Send + 'static,
    ) -> Result<(), Error> {
        let pending = self.calls.start(call, deadline);
        // The mod takes calls in order, so a reply to this one shows that it has the first.
        self.calls.call(Call::Describe, deadline)?;
        loop {
            if let Ok(outcome) = pending.recv_timeout(REFUSAL_WAIT) {
                then(self, &outcome, false);
                return outcome.map(drop);
            }
            if self.session().busy || now() > deadline {
                let bridge = Arc::clone(self);
                thread::spawn(move || pending.recv().map(|outcome| then(&bridge, &outcome, true)));
                return Ok(());
            }
        }
    }
}

/// Splits `/name args`. A prompt that starts with a path is not a command.
fn slash_command(text: &str) -> Option<(&str, &str)> {
    let text = text.trim().strip_prefix('/')?;
    let (name, args) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    if is_name { Some((name, args.trim_start())) } else { None }
}

/// Chinese and Japanese put no space between sentences.
fn needs_space(draft: &str, text: &str) -> bool {
    let is_spaced = |c: char| !c.is_whitespace() && !matches!(c, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    draft.ends_with(is_spaced) && text.starts_with(is_spaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_after_a_slash_is_a_command() {
        assert_eq!(slash_command(" /compact  keep the plan\n"), Some(("compact", "keep the plan")));
        assert_eq!(slash_command("/tools:review"), Some(("tools:review", "")));
        for prompt in ["/etc/hosts is wrong", "/ hello", "// a comment", "run /compact"] {
            assert_eq!(slash_command(prompt), None, "{prompt}");
        }
    }

    #[test]
    fn drafts_are_joined_as_their_language_would() {
        assert!(needs_space("Fix it.", "Then test."));
        for (draft, text) in [("", "a"), ("a\n", "b"), ("a", " b"), ("你好。", "再见")] {
            assert!(!needs_space(draft, text), "{draft}|{text}");
        }
    }
}
