//! A private `codex app-server`, which knows Codex's hooks and its config.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(15);

/// The server leaves when this is dropped and its input closes. A launcher such as npm's would not pass a kill on.
pub struct AppServer {
    input: ChildStdin,
    replies: Receiver<Value>,
}

/// The parameters of `initialize`.
pub fn greeting() -> Value {
    let client = json!({ "name": "slopdeck", "version": env!("CARGO_PKG_VERSION") });
    json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } })
}

impl AppServer {
    /// `None` if it does not start or does not answer.
    pub fn start(codex: &mut Command) -> Option<Self> {
        codex.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut codex = codex.spawn().ok()?;
        let (input, output) = codex.stdin.take().zip(codex.stdout.take())?;
        let (sender, replies) = mpsc::channel();
        let lines = BufReader::new(output).lines().map_while(Result::ok);
        thread::spawn(move || {
            lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).try_for_each(|reply| sender.send(reply))
        });
        let mut server = Self { input, replies };
        server.call("initialize", &greeting())?;
        Some(server)
    }

    /// Every hook that a session in `folder` would have.
    pub fn hooks(&mut self, folder: &Path) -> Option<Vec<Value>> {
        self.call("hooks/list", &json!({ "cwds": [folder] }))?["data"][0]["hooks"].as_array().cloned()
    }

    /// The result of a call.
    pub fn call(&mut self, method: &str, params: &Value) -> Option<Value> {
        writeln!(self.input, "{}", json!({ "id": method, "method": method, "params": params })).ok()?;
        let reply =
            std::iter::from_fn(|| self.replies.recv_timeout(PATIENCE).ok()).find(|reply| reply["id"] == method)?;
        reply.get("result").cloned()
    }
}
