//! What Claude Code tells a hook through its environment.

use std::env;

use slopdeck_client::station::{Holding, HookCall, Process};
use slopdeck_core::Millis;

/// The call, but for its payload's length.
pub fn call(at: Millis, hold: Option<Holding>, from_plugin: bool) -> HookCall {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let unattended = is_unattended(
        variable("CLAUDE_CODE_SESSION_ATTENDED").as_deref(),
        variable("CLAUDE_CODE_ENTRYPOINT").as_deref(),
    );
    let process = variable("CLAUDE_PID").and_then(|pid| pid.parse().ok()).filter(|pid| *pid > 0).map(|pid: u32| {
        let file = slopdeck_client::claude_folder().map(|folder| folder.join(format!("sessions/{pid}.json")));
        // A path that is not Unicode cannot be sent, and costs only precision.
        Process { pid, status_file: file.filter(|file| file.to_str().is_some()) }
    });
    HookCall {
        at,
        bytes: 0,
        hold,
        project_dir: variable("CLAUDE_PROJECT_DIR"),
        unattended,
        process,
        pane: variable("TMUX_PANE"),
        from_plugin,
        agent: None,
    }
}

/// The version of the Claude Code that runs this hook, from a value such as `claude-code_2-1-358_harness`.
pub fn version() -> Option<String> {
    let name = env::var("AI_AGENT").ok()?;
    Some(name.strip_prefix("claude-code_")?.split('_').next()?.replace('-', "."))
}

/// Whether no dialog will ever ask, as under `claude -p`. A `--bg` session and an editor's also say that they are not
/// attended, but a person can answer those elsewhere.
fn is_unattended(attended: Option<&str>, entry: Option<&str>) -> bool {
    match attended {
        Some("0") => entry.is_none_or(|entry| entry.starts_with("sdk-")),
        Some(_) => false,
        None => entry == Some("sdk-cli"),
    }
}

#[cfg(test)]
mod tests {
    use super::is_unattended;

    #[test]
    fn only_a_headless_run_is_unattended() {
        assert!(is_unattended(Some("0"), Some("sdk-cli")) && is_unattended(None, Some("sdk-cli")));
        for (attended, entry) in [("1", "cli"), ("0", "cli"), ("0", "claude-vscode")] {
            assert!(!is_unattended(Some(attended), Some(entry)), "{attended} {entry}");
        }
    }
}
