//! Plays one turn in Codex: through its daemon, as its terminal does, or with `codex exec` for the gate.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Map, Value, json};
use slopdeck_agents::{DaemonSocket, connect_to_daemon};
use slopdeck_client::agents::Agent;
use tokio::task::spawn_blocking;

use super::{Check, FILE, Play, question, sandbox::Running};
use crate::agents::app_server::{self, AppServer};

const MODEL: &str = "gpt-5.5";

pub fn call(check: Check) -> (&'static str, Value) {
    let command = format!("touch {FILE}");
    match check {
        Check::Question => ("request_user_input", question("id", "colour".into())),
        Check::Gate => ("exec_command", json!({ "cmd": command })),
        Check::Allow | Check::Deny => {
            let input =
                json!({ "cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?" });
            ("exec_command", input)
        }
    }
}

pub async fn play(play: &Play<'_>) -> Result<()> {
    let home = play.sandbox.home().join(".codex");
    play.sandbox.connect(Agent::Codex, &home, play.check.gate(), play.config)?;
    fs::write(home.join("config.toml"), config(play))?;
    let codex = || {
        let mut command = play.sandbox.quiet_command(play.config);
        command.env("CODEX_HOME", &home);
        command
    };
    trust_hooks(&mut codex(), &play.sandbox.project()).context("it would not trust the hooks")?;
    if play.check == Check::Gate {
        let _exec = Running::start(codex().args(["exec", "--skip-git-repo-check", "Sing."]))?;
        play.finished().await;
        return Ok(());
    }

    let _daemon = Daemon { codex: codex(), home: home.clone() };
    let mut start = tokio::process::Command::from(codex());
    let started = start.args(["app-server", "daemon", "start"]).kill_on_drop(true).status().await?;
    ensure!(started.success(), "its daemon did not start");
    let project = play.sandbox.project();
    let mode = if play.check == Check::Question { "plan" } else { "default" };
    let home = home.clone();
    let _terminal = spawn_blocking(move || begin_turn(&home, &project, mode)).await??;
    play.finished().await;
    Ok(())
}

/// Stops the sandbox's daemon when it is dropped.
struct Daemon {
    codex: Command,
    home: PathBuf,
}

impl Daemon {
    /// Codex starts this process beside its daemon, and leaves it running.
    fn updater(&self) -> Option<Pid> {
        let record: Value =
            serde_json::from_slice(&fs::read(self.home.join("app-server-daemon/daemon-updater.pid")).ok()?).ok()?;
        Pid::from_raw(record["pid"].as_i64()?.try_into().ok()?)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Some(updater) = self.updater() {
            _ = kill_process(updater, Signal::KILL);
        }
        _ = self.codex.args(["app-server", "daemon", "stop"]).status();
    }
}

fn config(play: &Play<'_>) -> String {
    let access = if play.check == Check::Gate { "danger-full-access" } else { "read-only" };
    let url = &play.config.workspace.gateway;
    format!(
        r#"model = "{MODEL}"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "{access}"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false, daemon_updates = false }}
model_providers.mock = {{ name = "Mock", base_url = "{url}/v1", wire_api = "responses" }}
"#
    )
}

/// This is the throwaway home, so no person need decide.
fn trust_hooks(codex: &mut Command, project: &Path) -> Option<Value> {
    let mut server = AppServer::start(codex)?;
    let trusted = |hook: &Value| Some((hook["key"].as_str()?.into(), json!({ "trusted_hash": hook["currentHash"] })));
    let state: Map<_, _> = server.hooks(project)?.iter().filter_map(trusted).collect();
    let edit = json!({ "keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert" });
    server.call("config/batchWrite", &json!({ "edits": [edit] }))
}

/// Does what Codex's terminal would, but answers no request.
fn begin_turn(home: &Path, project: &Path, mode: &str) -> Result<DaemonSocket> {
    let (mut socket, mut messages) = connect_to_daemon(home).context("its daemon cannot be joined")?;
    let mut call = |method: &str, params: Value| {
        socket.send(&json!({ "id": method, "method": method, "params": params }))?;
        let reply = messages.find(|message| message["id"] == method);
        reply.and_then(|reply| reply.get("result").cloned()).with_context(|| format!("its daemon refused {method}"))
    };
    call("initialize", app_server::greeting())?;
    let thread = call("thread/start", json!({ "cwd": project }))?["thread"]["id"].take();
    let mode = json!({ "mode": mode, "settings": { "model": MODEL } });
    let input = json!([{ "type": "text", "text": "Sing." }]);
    call("turn/start", json!({ "threadId": thread, "input": input, "collaborationMode": mode }))?;
    Ok(socket)
}
