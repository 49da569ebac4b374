//! Plays one turn in Claude Code.

use std::{fs, path::Path, process::Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use slopdeck_client::{
    hooks::{Options, relay},
    visible_line,
};
use tokio::{io::AsyncWriteExt, process::Command};

use super::{Check, Play, question};
use crate::{installed::hooks_plugin, settings::hooks};

/// A plain `-p` run has no AskUserQuestion tool. With a permission prompt on stdio, which nobody answers, it does.
const FLAGS: &str = "-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio --permission-mode default";

/// Write is the call to decide on, as it needs no shell and so is the same on every system.
pub fn call(check: Check, file: &Path) -> (&'static str, Value) {
    match check {
        Check::Question => ("AskUserQuestion", question("multiSelect", false.into())),
        _ => ("Write", json!({ "file_path": file.to_string_lossy(), "content": "tweet\n" })),
    }
}

pub async fn play(play: &Play<'_>) -> Result<()> {
    let settings = play.sandbox.home().join(".claude");
    fs::create_dir(&settings)?;
    let entries = relay(&play.sandbox.install(play.config)?, &Options::default());
    if hooks_plugin::obstacle(Some(&play.version.to_string())).is_none() {
        hooks_plugin::write(&settings, &entries)?;
    } else {
        fs::write(settings.join("settings.json"), hooks::document(&hooks::guarded(&entries, &[])).to_string())?;
    }

    let mut command = Command::from(play.sandbox.command());
    command.args(FLAGS.split(' ')).env("CLAUDE_CONFIG_DIR", settings).kill_on_drop(true);
    command.env("ANTHROPIC_BASE_URL", play.config.workspace.gateway.to_string()).envs([
        ("ANTHROPIC_API_KEY", "only-for-the-mock-model"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ("DISABLE_AUTOUPDATER", "1"),
        ("ENABLE_TOOL_SEARCH", "false"),
    ]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().context("Claude Code has no input")?;
    // The end of its input would deny the prompt that the hook is about to answer.
    let talk = async move {
        let prompt = json!({ "type": "user", "message": { "role": "user", "content": "Sing." } });
        _ = input.write_all(format!("{prompt}\n").as_bytes()).await;
        play.finished().await;
        drop(input);
        std::future::pending().await
    };
    let output = tokio::select! {
        output = child.wait_with_output() => output?,
        never = talk => never,
    };
    let complaint: String = String::from_utf8_lossy(&output.stderr).trim().chars().take(300).collect();
    ensure!(output.status.success(), "it ended with {}: {}", output.status, visible_line(&complaint));
    Ok(())
}
