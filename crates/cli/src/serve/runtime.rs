//! workerd, running the built Worker and the deck on a private loopback port.

use std::{
    collections::BTreeMap,
    env, fs,
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Split},
    process::{Child, ChildStderr, ChildStdout},
};

use super::tether::{self, Tether};
use crate::{files, package::Package};

const CONFIG: &str = "workerd.capnp";

/// All that it takes to start workerd. Starting it writes nothing, so it can be restarted on a full disk.
pub struct Stage {
    workerd: PathBuf,
    folder: PathBuf,
    variables: BTreeMap<String, String>,
}

impl Stage {
    /// Copies the gateway into the state folder, so that a later build or upgrade cannot change half of it.
    ///
    /// The Worker reads `variables` from workerd's environment, which keeps their values out of arguments and files.
    pub fn set(package: &Package, state: &Path, variables: BTreeMap<String, String>) -> Result<Self> {
        let workerd = package.workerd()?;
        let folder = state.join("slopdeck-stage");
        _ = fs::remove_dir_all(&folder);
        package.copy_to(&folder)?;
        for storage in ["v3/do", "v3/d1"].map(|name| state.join(name)) {
            fs::create_dir_all(&storage).with_context(|| format!("cannot make {}", storage.display()))?;
        }
        let assets = json!({ "headers": files::read(&folder.join("dist/deck/_headers"))? });
        let binding = |name| format!("(name = {0}, fromEnvironment = {0}),", json!(name));
        let config = include_str!("workerd.capnp")
            .replace("$COMPATIBILITY_DATE", &json!(package.config()?.get("compatibility_date")).to_string())
            .replace("$VARIABLES", &variables.keys().map(binding).collect::<String>())
            .replace("$ASSETS", &json!(assets.to_string()).to_string());
        let path = folder.join(CONFIG);
        fs::write(&path, config).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { workerd, folder, variables })
    }

    pub fn start(&self) -> Result<Runtime> {
        let mut command = tether::command(&self.workerd);
        // workerd's built-in D1 and static assets are behind `--experimental`.
        command.args(["serve", CONFIG, "--experimental", "--control-fd=1"]).current_dir(&self.folder);
        // Windows' network library does not start without `SystemRoot`.
        command.env_clear().envs(env::var_os("SystemRoot").map(|root| ("SystemRoot", root))).envs(&self.variables);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let (mut child, tether) =
            tether::spawn(&mut command).with_context(|| format!("cannot run {}", self.workerd.display()))?;
        let (output, errors) = child.stdout.take().zip(child.stderr.take()).context("workerd has no output")?;
        let output = BufReader::new(output).split(b'\n');
        let errors = BufReader::new(errors).split(b'\n');
        Ok(Runtime { child, _tether: tether, output, errors })
    }
}

/// One run of workerd.
pub struct Runtime {
    child: Child,
    _tether: Tether,
    output: Split<BufReader<ChildStdout>>,
    errors: Split<BufReader<ChildStderr>>,
}

pub enum Event {
    Listening(SocketAddr),
    /// workerd or the Worker printed this line.
    Printed(String),
    Ended(anyhow::Error),
}

impl Runtime {
    pub async fn next(&mut self) -> Event {
        #[derive(Deserialize)]
        struct Listen {
            port: u16,
        }

        let line = tokio::select! {
            biased;
            Ok(Some(line)) = self.output.next_segment() => line,
            Ok(Some(line)) = self.errors.next_segment() => line,
            ended = self.child.wait() => {
                return Event::Ended(ended.map_or_else(Into::into, |status| anyhow!("workerd ended ({status})")));
            }
        };
        match serde_json::from_slice(&line) {
            Ok(Listen { port }) => Event::Listening((Ipv4Addr::LOCALHOST, port).into()),
            Err(_) => Event::Printed(String::from_utf8_lossy(&line).into_owned()),
        }
    }

    /// Ends it and waits until it is gone. Asked politely, it would wait for every deck to hang up.
    pub async fn stop(&mut self) {
        _ = self.child.kill().await;
    }
}
