//! Runs Claude Code in a throwaway home, with the relay's real hooks and none of the user's settings or keys.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use slopdeck_client::{
    Config, Folders,
    hooks::{Options, relay},
    visible_line,
};
use tempfile::TempDir;
use tokio::{io::AsyncWriteExt, process::Command, time::timeout};

use crate::{installed::hooks_plugin, settings::hooks, store};

/// What a program needs in order to start at all, on one system or another.
const INHERITED: [&str; 6] = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "SHELL", "CLAUDE_CODE_GIT_BASH_PATH"];
const OWN_FOLDER: [&str; 7] = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"];
/// A plain `-p` run has no AskUserQuestion tool. With a permission prompt on stdio, which nobody answers, it does.
const FLAGS: &str = "-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio --permission-mode default";

/// The `claude` on the PATH.
pub fn find() -> Result<PathBuf> {
    let names = if cfg!(windows) { ["claude.exe", "claude.cmd"].as_slice() } else { &["claude"] };
    let search = env::var_os("PATH").unwrap_or_default();
    let mut places = env::split_paths(&search).flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    let found = places.find(|path| path.is_file());
    Ok(std::path::absolute(found.context("there is no `claude` on the PATH: name the program with --claude")?)?)
}

pub struct Sandbox(TempDir);

impl Drop for Sandbox {
    fn drop(&mut self) {
        crate::station::dismiss(&self.folders());
    }
}

impl Sandbox {
    pub fn new() -> Result<Self> {
        let home =
            tempfile::Builder::new().prefix("slopdeck-canary").tempdir().context("cannot make a temporary folder")?;
        let sandbox = Self(home);
        fs::create_dir(sandbox.project())?;
        fs::create_dir(sandbox.settings())?;
        Ok(sandbox)
    }

    pub fn project(&self) -> PathBuf {
        self.0.path().join("canary")
    }

    pub async fn version(&self, claude: &Path, patience: Duration) -> Result<String> {
        let output = timeout(patience, self.command(claude).arg("--version").output()).await??;
        let text = String::from_utf8_lossy(&output.stdout);
        let version = text.split_whitespace().next().filter(|_| output.status.success());
        version.map(visible_line).context("it told no version")
    }

    /// Plays one turn against the stand-in that `config` names, and lets Claude Code go once `over` is ready.
    pub async fn play(
        &self,
        claude: &Path,
        version: &str,
        config: &Config,
        over: impl Future<Output = ()> + Send + 'static,
        patience: Duration,
    ) -> Result<()> {
        let folders = self.folders();
        store::lock(&folders)?.save(config)?;
        let entries = relay(&env::current_exe()?.to_string_lossy(), &Options::default());
        if hooks_plugin::obstacle(Some(version)).is_none() {
            hooks_plugin::write(&self.settings(), &entries)?;
        } else {
            fs::write(
                self.settings().join("settings.json"),
                hooks::document(&hooks::guarded(&entries, &[])).to_string(),
            )?;
        }

        let mut command = self.command(claude);
        command
            .args(FLAGS.split(' '))
            .env(Folders::VARIABLE, folders.data)
            .env("ANTHROPIC_BASE_URL", config.workspace.gateway.to_string());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let mut input = child.stdin.take().context("Claude Code has no input")?;
        // The end of its input would deny the prompt that the hook is about to answer.
        let talk = async move {
            let prompt = json!({ "type": "user", "message": { "role": "user", "content": "Sing." } });
            _ = input.write_all(format!("{prompt}\n").as_bytes()).await;
            over.await;
        };
        let talk = tokio::spawn(talk);
        let output = timeout(patience, child.wait_with_output()).await;
        talk.abort();
        let Ok(output) = output else { bail!("it was still running after {} s", patience.as_secs()) };
        let output = output?;
        let complaint: String = String::from_utf8_lossy(&output.stderr).trim().chars().take(300).collect();
        ensure!(output.status.success(), "it ended with {}: {}", output.status, visible_line(&complaint));
        Ok(())
    }

    fn folders(&self) -> Folders {
        let folder = self.0.path().join("slopdeck");
        Folders { config: folder.clone(), data: folder }
    }

    fn settings(&self) -> PathBuf {
        self.0.path().join(".claude")
    }

    fn command(&self, claude: &Path) -> Command {
        let mut command = Command::new(claude);
        command.env_clear().current_dir(self.project()).stdin(Stdio::null()).kill_on_drop(true);
        command.envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.envs(OWN_FOLDER.map(|name| (name, self.0.path())));
        command.env("CLAUDE_CONFIG_DIR", self.settings()).envs([
            ("ANTHROPIC_API_KEY", "only-for-the-mock-model"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("ENABLE_TOOL_SEARCH", "false"),
        ]);
        command
    }
}
