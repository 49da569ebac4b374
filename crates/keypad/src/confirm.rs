//! `slopdeck keypad confirm`: shows what each new or changed key would run, and asks whether it may.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use slopdeck_client::{Folders, say, visible_line};

use crate::consent::{self, Consent, Deed};

pub fn run() -> Result<()> {
    let folders = Folders::find()?;
    let mut consent = Consent::load(&folders);
    let mut waiting = consent::unconfirmed(&folders);
    waiting.retain(|_, deed| !consent.covers(deed));
    if waiting.is_empty() {
        say!("·  No key waits to be confirmed. A key is noticed once its page has shown on the keypad.");
        return Ok(());
    }
    ensure!(io::stdin().is_terminal() && io::stderr().is_terminal(), "a person must confirm this in a terminal");
    for (key, deed) in waiting {
        if consent.covers(&deed) {
            continue;
        }
        show(&deed);
        if cliclack::confirm("Did you set this up, and may the key run it?").initial_value(false).interact()? {
            consent.confirmed.insert(key, deed);
            consent.save(&folders)?;
        }
    }
    Ok(())
}

fn show(deed: &Deed) {
    let part = |name: &str, text: &str| {
        for (index, line) in text.split('\n').enumerate() {
            say!("   {:<8}│ {}", if index == 0 { name } else { "" }, visible_line(line));
        }
    };
    match deed {
        Deed::Keycap { prompt } => {
            say!("\nA Keycap key sends this to the steered session:\n");
            part("Prompt", prompt);
        }
        Deed::Dispatch { prompt, folder, tools } => {
            say!("\nA Dispatch key runs Claude Code with these. The tools run unasked:\n");
            part("Prompt", prompt);
            part("Folder", folder);
            part("Tools", if tools.is_empty() { "(only what your settings allow)" } else { tools });
        }
    }
    say!();
}
