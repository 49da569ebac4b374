//! Logs in to Cloudflare and uploads the gateway, through wrangler.

use std::{
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use slopdeck_client::{Address, Folders, Key, files::write_private, random_id};
use slopdeck_core::wire::Minting;
use slopdeck_remote::Gateway;

use crate::{
    files,
    keys::{self, MINT_TOKEN},
    package::Package,
    serve::local::Local,
    ui, versions,
};

/// A new workers.dev name can take minutes to resolve.
const PATIENCE: Duration = Duration::from_mins(5);

/// Wrangler, aimed at a staged copy of the gateway.
struct Wrangler {
    package: Package,
    script: PathBuf,
    stage: tempfile::TempDir,
    environment: &'static str,
}

impl Wrangler {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.package.node_in(self.stage.path());
        command.arg(&self.script).args(arguments);
        command
    }

    /// A command about the Worker. An empty `--env` names the top-level one.
    fn on_worker(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.args(["--config", "wrangler.json", &format!("--env={}", self.environment)]);
        command
    }

    fn log_in(&self) -> Result<()> {
        if !quietly(self.command(&["whoami", "--json"]))?.status.success() {
            ensure!(
                ui::attended(),
                "you are not logged in to Cloudflare: run this in a terminal, or set CLOUDFLARE_API_TOKEN"
            );
            openly(self.command(&["login"]), "wrangler login")?;
        }
        ui::done("Logged in to Cloudflare");
        Ok(())
    }

    /// Uploads the gateway, and with it `token` as its secret. Secrets that it already has stay.
    fn deploy(&self, token: Option<&Key>) -> Result<Address> {
        let mut deploy = self.on_worker(&["deploy"]);
        if let Some(token) = token {
            files::replace(&self.stage.path().join("secrets.json"), json!({ MINT_TOKEN: token }).to_string())?;
            deploy.args(["--secrets-file", "secrets.json"]);
        }
        let report = self.stage.path().join("report.ndjson");
        deploy.env("WRANGLER_OUTPUT_FILE_PATH", &report);
        openly(deploy, "wrangler deploy")?;
        address_in(&files::read(&report)?.unwrap_or_default()).context(
            "wrangler named no address: turn on the Worker's workers.dev route in Cloudflare's dashboard and run this again",
        )
    }

    fn has_secret(&self) -> Result<bool> {
        #[derive(Deserialize)]
        struct Secret {
            name: String,
        }

        let listed = quietly(self.on_worker(&["secret", "list", "--format", "json"]))?;
        let complaint = String::from_utf8_lossy(&listed.stderr);
        if !listed.status.success() {
            // Any other failure must not pass for a first deploy, which would replace the secret.
            ensure!(
                complaint.contains("If this is a new Worker"),
                "`wrangler secret list` failed:\n{}",
                complaint.trim()
            );
            return Ok(false);
        }
        let secrets: Vec<Secret> =
            serde_json::from_slice(&listed.stdout).context("`wrangler secret list` gave no list")?;
        Ok(secrets.iter().any(|secret| secret.name == MINT_TOKEN))
    }
}

/// Checks the bundle and its bindings, with no login and no upload.
pub fn dry_run(folders: &Folders, hosted: bool) -> Result<()> {
    openly(staged(folders, hosted)?.on_worker(&["deploy", "--dry-run"]), "wrangler deploy --dry-run")
}

/// Deploys the gateway and waits for it. Returns its address, and its mint token if this machine has that.
pub fn put_up(folders: &Folders, hosted: bool) -> Result<(Address, Option<Key>)> {
    let wrangler = staged(folders, hosted)?;
    wrangler.log_in()?;
    let token_file = folders.config.join(if hosted { "mint-token-hosted" } else { "mint-token" });
    let kept = files::read(&token_file)?.map(|token| Key::from(token.trim()));
    let new = match keys::from_variable(MINT_TOKEN) {
        None if wrangler.has_secret()? => None,
        given => Some(given.or(kept.clone()).unwrap_or_else(|| (random_id() + &random_id()).into())),
    };
    if let Some(token) = &new {
        keep(&token_file, token)?;
    }
    let address = wrangler.deploy(new.as_ref())?;
    drop(wrangler);
    wait_for(&address)?;
    ui::done(format!("The gateway is up at {address}"));
    if new.is_some() {
        ui::note(format!("Its {MINT_TOKEN} is in {}", token_file.display()));
    }
    Ok((address, new.or(kept)))
}

fn staged(folders: &Folders, hosted: bool) -> Result<Wrangler> {
    let package = Package::find(Local::all(folders)?.first().map(|local| &local.package))?.with_node()?;
    let script = package.wrangler()?;
    let stage = tempfile::tempdir()?;
    package.stage(stage.path())?;
    Ok(Wrangler { package, script, stage, environment: if hosted { "hosted" } else { "" } })
}

fn keep(path: &Path, token: &Key) -> Result<()> {
    write_private(path, token.reveal().as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

/// The first URL among the targets of the last deploy in wrangler's output file.
fn address_in(report: &str) -> Option<Address> {
    let mut entries = report.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let deploy = entries.find(|entry| entry["type"] == "deploy")?;
    deploy["targets"].as_array()?.iter().find_map(|target| target.as_str()?.parse().ok())
}

/// Waits until the version just uploaded is the one that answers, with its secret in place.
fn wait_for(address: &Address) -> Result<()> {
    ui::note(format!("Waiting for {address}"));
    let gateway = Gateway::new(address.clone());
    let since = Instant::now();
    loop {
        let trouble = match gateway.health() {
            Ok(health) if health.version != versions::OURS => format!("it still runs version {}", health.version),
            Ok(health) if health.mint == Minting::Closed => format!("it has no {MINT_TOKEN}"),
            Ok(_) => return Ok(()),
            Err(error) => error.to_string(),
        };
        if since.elapsed() > PATIENCE {
            bail!("the upload worked, but {address} is not ready: {trouble}\nRun this again to go on.");
        }
        thread::sleep(Duration::from_secs(2));
    }
}

fn quietly(mut command: Command) -> Result<Output> {
    command.stdin(Stdio::null()).output().context("cannot run wrangler")
}

/// Runs a command that may talk to the user.
fn openly(mut command: Command, name: &str) -> Result<()> {
    ensure!(command.status().context("cannot run wrangler")?.success(), "`{name}` failed, for the reason above");
    Ok(())
}
