//! How far an install has come, so that a person who leaves it is told what was and was not changed.

use crate::ui;

#[derive(Default)]
pub struct Progress {
    /// Whole sentences.
    changes: Vec<String>,
    has_written: bool,
}

impl Progress {
    pub fn changed(&mut self, sentence: String) {
        self.changes.push(sentence);
    }

    /// Notes that Claude Code's side is done.
    pub fn written(&mut self) {
        self.has_written = true;
    }

    pub fn farewell(&self) -> String {
        let install = ui::command("install");
        let qr = ui::command("qr");
        let rest = if self.has_written {
            format!(
                "Claude Code is connected. What the last question offered was not done. `{qr}` shows the deck's link."
            )
        } else if self.changes.is_empty() {
            format!("Nothing was changed. `{install}` starts again.")
        } else {
            format!("Nothing in Claude Code was changed. `{install}` starts again.")
        };
        let lines: Vec<_> = self.changes.iter().chain([&rest]).map(String::as_str).collect();
        format!("you left the install.\n  {}", lines.join("\n  "))
    }
}
