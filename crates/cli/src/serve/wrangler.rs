//! `wrangler dev` on a private loopback port.

use std::{
    fs::{self, File},
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    process::Stdio,
};

use anyhow::{Context, Result, anyhow};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use super::local::Local;
use crate::files;

/// Wrangler, under the warden that ends it.
pub struct Wrangler {
    warden: Child,
    output: Lines<BufReader<ChildStdout>>,
    log: PathBuf,
}

impl Wrangler {
    /// Starts it with `variables` as the Worker's secrets, so that they reach no argument, banner or file.
    pub fn start(local: &Local, variables: &[(String, String)]) -> Result<Self> {
        let stage = local.state.join("slopdeck-stage");
        _ = fs::remove_dir_all(&stage);
        local.package.stage(&stage, |config| {
            let names: Vec<_> = variables.iter().map(|(name, _)| name).collect();
            config.insert("secrets".into(), json!({ "required": names }));
            config.remove("env");
        })?;
        files::replace(&stage.join("warden.mjs"), include_str!("warden.mjs"))?;
        let log = local.state.join("wrangler.log");
        let mut node = Command::from(local.package.node_in(&stage));
        node.arg("warden.mjs").arg(local.package.wrangler()?);
        node.args("dev --config wrangler.json --ip 127.0.0.1 --port 0 --inspector-port 0 --log-level warn".split(' '));
        node.arg("--persist-to").arg(&local.state).envs(variables.iter().cloned()).envs([
            ("CLOUDFLARE_CF_FETCH_ENABLED", "false"),
            ("CLOUDFLARE_LOAD_DEV_VARS_FROM_DOT_ENV", "true"),
            // Else it keeps request URLs on disk, and lists the database to anyone on this machine.
            ("X_LOCAL_OBSERVABILITY", "false"),
            ("X_LOCAL_EXPLORER", "false"),
            ("WRANGLER_WRITE_LOGS", "false"),
            ("WRANGLER_REGISTRY_PATH", "registry"),
            ("NO_COLOR", "1"),
        ]);
        node.stdin(Stdio::piped()).stdout(Stdio::piped());
        node.stderr(File::create(&log).with_context(|| format!("cannot write {}", log.display()))?);
        // Out of our group, the warden outlives a signal to all of it, and clears up.
        #[cfg(unix)]
        node.process_group(0);
        let mut warden = node.spawn().with_context(|| format!("cannot run {}", local.package.node.display()))?;
        let output = BufReader::new(warden.stdout.take().context("the warden has no output")?).lines();
        Ok(Self { warden, output, log })
    }

    /// Waits until it listens.
    pub async fn ready(&mut self) -> Result<SocketAddr> {
        let port = self.output.next_line().await?.ok_or_else(|| self.failure())?;
        Ok((Ipv4Addr::LOCALHOST, port.trim().parse()?).into())
    }

    /// Waits until it ends by itself, which is never good.
    pub async fn died(&mut self) -> anyhow::Error {
        while let Ok(Some(_)) = self.output.next_line().await {}
        self.failure()
    }

    /// Ends it and waits until it is gone.
    pub async fn stop(mut self) {
        // `wait` closes standard input first.
        _ = self.warden.wait().await;
    }

    fn failure(&self) -> anyhow::Error {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(12)..].join("\n");
        anyhow!("wrangler stopped. The end of {}:\n{last}", self.log.display())
    }
}
