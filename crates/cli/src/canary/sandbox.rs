//! A throwaway home for one check, with this program's real hooks and none of the user's settings or keys.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use semver::Version;
use slopdeck_client::{Config, Folders, agents::Agent, hooks::Gate};
use tempfile::TempDir;
use tokio::time::timeout;

use crate::{
    agents::{self, Job},
    installed::gate_record,
    program, store, versions,
};

/// What a program needs in order to start at all, on one system or another.
const INHERITED: [&str; 6] = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "SHELL", "CLAUDE_CODE_GIT_BASH_PATH"];
const OWN_FOLDER: [&str; 7] = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"];

pub struct Sandbox {
    home: TempDir,
    /// The agent's program.
    agent: PathBuf,
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // An adapter starts no other station once the config has gone.
        _ = fs::remove_file(self.folders().config_file());
        crate::station::dismiss(&self.folders());
    }
}

impl Sandbox {
    pub fn new(agent: &Path) -> Result<Self> {
        // A socket's path may have 103 bytes on macOS, whose usual temporary folder takes half of them.
        let parent = if cfg!(target_os = "macos") { "/tmp".into() } else { env::temp_dir() };
        let home = tempfile::Builder::new().prefix("slopdeck-canary").tempdir_in(parent);
        let home = home.context("cannot make a temporary folder")?;
        let sandbox = Self { home, agent: agent.into() };
        fs::create_dir(sandbox.project())?;
        Ok(sandbox)
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn project(&self) -> PathBuf {
        self.home().join("canary")
    }

    pub async fn version(&self, patience: Duration) -> Result<Version> {
        let mut command = tokio::process::Command::from(self.command());
        let output = timeout(patience, command.arg("--version").kill_on_drop(true).output()).await??;
        ensure!(output.status.success(), "it ended with {}", output.status);
        versions::among(&output.stdout).context("it told no version")
    }

    /// Saves the config and the copies of the programs, and gives the relay's path.
    pub fn install(&self, config: &Config) -> Result<String> {
        let folders = self.folders();
        store::lock(&folders)?.save(config)?;
        program::copy(&folders)?;
        program::text(&program::relay_path(&folders))
    }

    /// The same, with another agent connected in its config `folder`.
    pub fn connect(&self, agent: Agent, folder: &Path, gate: Gate, config: &Config) -> Result<()> {
        let mut install = agents::record(agent, None)?;
        let has_gate = gate != Gate::Off;
        install.folder = folder.into();
        install.gate = gate;
        agents::carry_out(Job::Connect, &self.folders(), &mut install, has_gate)?;
        let config = Config { agents: vec![install], ..config.clone() };
        self.install(&config)?;
        gate_record::write(&self.folders(), &[], &config.agents)
    }

    /// Runs the agent in the project.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.agent);
        command.env_clear().current_dir(self.project()).stdin(Stdio::null());
        command.envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.envs(OWN_FOLDER.map(|name| (name, self.home())));
        command
    }

    /// The same, with no output. Whatever it would fetch from the internet goes to the stand-in, which declines it.
    pub fn quiet_command(&self, config: &Config) -> Command {
        let mut command = self.command();
        command.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, config.workspace.gateway.to_string())));
        command.env("NO_PROXY", "127.0.0.1,localhost,opencode.internal").stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn folders(&self) -> Folders {
        let folder = self.home().join("slopdeck");
        Folders { config: folder.clone(), data: folder }
    }
}

/// An agent's process, which is ended when this is dropped.
pub struct Running(std::process::Child);

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        // A launcher such as npm's would not pass a kill on, so the whole group gets it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        Ok(Self(command.spawn()?))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
