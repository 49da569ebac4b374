//! The actions that a key or dial can be given, and their settings. Their ids live in users' profiles.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::draw::{Button, Colour};

/// The plugin's id, and the prefix of its actions'.
pub const PLUGIN: &str = "dev.slopdeck.keypad";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Status,
    Approve,
    Deny,
    Choice,
    Stop,
    Pause,
    Sessions,
    Usage,
    Send,
    Keycap,
    Dispatch,
    Dial,
    Voice,
    Mode,
    Fork,
    Archive,
    Next,
    Go,
}

/// How an action is presented.
pub struct Entry {
    pub action: Action,
    pub name: &'static str,
    pub icon: &'static str,
    pub colour: Colour,
    pub tooltip: &'static str,
}

const fn entry(action: Action, name: &'static str, icon: &'static str, colour: Colour, tooltip: &'static str) -> Entry {
    Entry { action, name, icon, colour, tooltip }
}

/// In the order of [`Action`], which is that of the host's list.
#[rustfmt::skip]
pub const ACTIONS: [Entry; 18] = [
    entry(Action::Status, "Status", "eye", Colour::ORANGE, "What Claude is doing, or what it asks. Press to page through a card, or else to send the draft."),
    entry(Action::Approve, "Approve", "check", Colour::GREEN, "Allows the card that Status shows. Hold it for high risk."),
    entry(Action::Deny, "Deny", "cross", Colour::RED, "Denies the card, or leaves a question to the terminal."),
    entry(Action::Choice, "Choice", "list", Colour::YELLOW, "Answers a question with one of its options. Hold it to approve a plan into a mode."),
    entry(Action::Stop, "Stop", "stop", Colour::RED, "Denies the card and stops its turn. With no card, stops the steered session."),
    entry(Action::Pause, "Pause", "pause", Colour::PURPLE, "Sends prompts straight to the terminal, until pressed again."),
    entry(Action::Sessions, "Sessions", "stack", Colour::ORANGE, "How many sessions are running. Press to steer the next one."),
    entry(Action::Usage, "Usage", "gauge", Colour::ORANGE, "Context outside, plan limit inside. Press for the cost."),
    entry(Action::Send, "Send", "send", Colour::ORANGE, "Sends the draft in the steered session's composer."),
    entry(Action::Keycap, "Keycap", "chat", Colour::ORANGE, "Sends a saved prompt or slash command to the steered session."),
    entry(Action::Dispatch, "Dispatch", "rocket", Colour::CYAN, "Runs a saved prompt headless in a folder, and saves the output."),
    entry(Action::Dial, "Dial", "dial", Colour::ORANGE, "Turn to choose and press to pick a model, effort, session or mode, or turn to scroll."),
    entry(Action::Voice, "Voice", "mic", Colour::CYAN, "Hold to talk, or tap to start and tap to stop."),
    entry(Action::Mode, "Mode", "shield", Colour::PURPLE, "Claude Desktop's next permission mode, never Bypass. Experimental."),
    entry(Action::Fork, "Fork", "fork", Colour::CYAN, "Branches the steered session's conversation."),
    entry(Action::Archive, "Archive", "archive", Colour::YELLOW, "Hold to archive the session that Claude Desktop shows. Experimental."),
    entry(Action::Next, "Next", "play", Colour::YELLOW, "Shows the next card that waits, and decides nothing."),
    entry(Action::Go, "Go", "terminal", Colour::CYAN, "Brings the terminal of the session that Status shows to the front."),
];

/// The colours that a Keycap or Dispatch key can be given.
pub const COLOURS: [(&str, Colour); 7] = [
    ("orange", Colour::ORANGE),
    ("yellow", Colour::YELLOW),
    ("green", Colour::GREEN),
    ("cyan", Colour::CYAN),
    ("purple", Colour::PURPLE),
    ("red", Colour::RED),
    ("grey", Colour::GREY),
];

impl Action {
    pub fn from_uuid(uuid: &str) -> Option<Self> {
        ACTIONS.iter().map(|entry| entry.action).find(|action| action.uuid() == uuid)
    }

    pub fn entry(self) -> &'static Entry {
        &ACTIONS[self as usize]
    }

    pub fn slug(self) -> String {
        self.entry().name.to_lowercase()
    }

    pub fn uuid(self) -> String {
        format!("{PLUGIN}.{}", self.slug())
    }

    /// Its face at rest.
    pub fn button(self) -> Button {
        let Entry { name, icon, colour, .. } = self.entry();
        Button::new(icon, name.to_uppercase(), *colour)
    }

    pub fn has_settings(self) -> bool {
        matches!(self, Self::Choice | Self::Keycap | Self::Dispatch | Self::Dial)
    }

    /// Whether it shows or changes the workspace.
    pub fn needs_gateway(self) -> bool {
        matches!(
            self,
            Self::Status
                | Self::Approve
                | Self::Deny
                | Self::Choice
                | Self::Pause
                | Self::Sessions
                | Self::Next
                | Self::Go
        )
    }

    /// Whether it can work Claude Desktop when no session has the mod.
    pub fn falls_back_to_desktop(self) -> bool {
        matches!(self, Self::Status | Self::Stop | Self::Usage | Self::Send | Self::Keycap | Self::Dial | Self::Fork)
    }

    /// Whether an AKP03's layout puts it where there is no screen.
    pub fn is_screenless(self) -> bool {
        matches!(self, Self::Dial | Self::Mode | Self::Fork | Self::Archive)
    }

    pub fn needs_desktop(self) -> bool {
        matches!(self, Self::Mode | Self::Archive)
    }
}

/// What the property inspector stores for one key. Each action reads its own part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Choice: which option, from 1.
    option: usize,
    pub prompt: String,
    pub label: String,
    pub icon: String,
    pub colour: String,
    pub folder: String,
    /// Dispatch: the value of `--allowedTools`.
    pub tools: String,
    pub function: Function,
}

impl Settings {
    /// Reads what a host has stored, or names the field that is wrong.
    pub fn read(stored: &Value) -> Result<Self, &str> {
        Self::deserialize(stored).map_err(|_| {
            let mut fields = stored.as_object().into_iter().flatten();
            let wrong = fields.find(|(name, value)| Self::deserialize(json!({ *name: value })).is_err());
            wrong.map_or("settings", |(name, _)| name)
        })
    }

    /// Which option a Choice key stands for, from 0.
    pub fn option(&self) -> usize {
        self.option.saturating_sub(1)
    }
}

/// What a dial works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Function {
    #[default]
    Model,
    Effort,
    Session,
    Mode,
    Scroll,
}

impl Function {
    pub fn name(self) -> &'static str {
        ["model", "effort", "session", "mode", "scroll"][self as usize]
    }

    pub fn needs_desktop(self) -> bool {
        matches!(self, Self::Mode | Self::Scroll)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::art::ICONS;

    #[test]
    fn every_action_finds_its_own_entry_and_icon() {
        for entry in &ACTIONS {
            assert_eq!(Action::from_uuid(&entry.action.uuid()), Some(entry.action));
            assert!(entry.action.entry().name == entry.name && ICONS.get(entry.icon).is_some());
        }
    }
}
