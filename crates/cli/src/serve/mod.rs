//! `slopdeck serve`: the gateway on this machine, with a workspace that survives restarts.

mod forward;
pub mod local;
pub mod network;
mod wrangler;

use std::{
    env,
    fs::{File, TryLockError},
    io::{ErrorKind, Read, Write},
    net::{Ipv4Addr, SocketAddr},
    path::{self, Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use slopdeck_client::{Address, Config, Folders, Gateway, files, random_id};
use slopdeck_core::settings::Settings;
use tokio::net::TcpListener;

use self::{local::Local, wrangler::Wrangler};
use crate::{
    keys,
    package::{self, Package},
    ui, versions,
};

/// Where `serve` listens unless told otherwise.
pub const PORT: u16 = 8484;
/// The first request also starts the Worker and makes its database.
const FIRST_REQUEST: Duration = Duration::from_mins(1);

#[derive(clap::Args)]
#[command(after_help = "Every SLOPDECK_* variable is passed on to the gateway. With SLOPDECK_HOOK_TOKEN and \
SLOPDECK_DECK_TOKEN it serves that standing workspace; otherwise it mints one, once.")]
pub struct Args {
    /// The port to listen on; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = PORT)]
    port: u16,
    /// Where the gateway keeps key hashes and the pause switch [default: in slopdeck's data folder]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Let a phone on the same network in, over plain http
    #[arg(long)]
    lan: bool,
    /// The address of a TLS proxy or tunnel in front, for the pairing link
    #[arg(long, value_name = "URL")]
    public_url: Option<Address>,
    /// Start the gateway that this machine is installed with, or else the last one, as it last ran
    #[arg(long, conflicts_with_all = ["port", "state", "lan", "public_url"])]
    again: bool,
}

pub fn run(args: &Args) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let stopped = stop_signal()?;
        let folders = Folders::find()?;
        let (listener, _lock, local) = prepare(args, &folders).await?;
        let mint_token = local.settings.get(keys::MINT_TOKEN).cloned().unwrap_or_else(random_id);
        let mut variables = local.settings.clone();
        if !local.is_standing() {
            variables.insert(keys::MINT_TOKEN.into(), mint_token.clone());
        }
        println!("Starting the gateway…");
        let mut wrangler = Wrangler::start(&local, &Vec::from_iter(variables))?;
        let serving = async {
            let upstream = wrangler.ready().await?;
            // Connections wait in the backlog meanwhile, so whoever gets an answer finds the workspace saved.
            tokio::task::spawn_blocking(move || open(&folders, local, upstream, &mint_token)).await??;
            tokio::spawn(forward::run(listener, upstream));
            Err(wrangler.died().await)
        };
        let outcome = tokio::select! {
            biased;
            () = stopped => Ok(()),
            outcome = serving => outcome,
        };
        wrangler.stop().await;
        outcome
    })
}

/// Takes the port and the state folder, and works out how to run.
async fn prepare(args: &Args, folders: &Folders) -> Result<(TcpListener, File, Local)> {
    let known = Local::all(folders)?;
    let installed = Config::load(folders).ok().map(|config| Local::of(folders, &config)).transpose()?.flatten();
    let last = installed.as_ref().or(known.first());
    let again = args.again.then(|| last.context("no gateway has run here yet: run `slopdeck serve`"));
    let again = again.transpose()?;
    let (port, lan) = again.map_or((args.port, args.lan), |last| (last.port, last.lan));
    let state = again.map(|last| last.state.clone()).or_else(|| args.state.clone());
    let state = path::absolute(state.unwrap_or_else(|| folders.data.join("gateway")))?;

    let settings = again.map_or_else(|| variables().collect(), |last| last.settings.clone());
    Settings::read(|name| settings.get(name).cloned()).context("the gateway cannot start")?;

    let host = if lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
    let listener = TcpListener::bind((host, port)).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("port {port} is already in use: stop what is on it, or pass --port"),
        _ => anyhow!("cannot listen on port {port}: {error}"),
    })?;
    let package = Package::find(known.first().map(|last| &last.package))?;
    let (lock, id) =
        claim(&state).with_context(|| format!("cannot use {} for the gateway's state", state.display()))?;

    let mut local = Local::new(id, &state, listener.local_addr()?.port(), package);
    local.lan = lan;
    local.public_url.clone_from(again.map_or(&args.public_url, |last| &last.public_url));
    local.settings = settings;
    if let Some(before) = known.into_iter().find(|before| before.id == local.id) {
        local.workspaces = before.workspaces;
    }
    Ok((listener, lock, local))
}

fn variables() -> impl Iterator<Item = (String, String)> {
    let ours = [package::FOLDER_VARIABLE, package::NODE_VARIABLE];
    let text = env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    text.filter(move |(name, value)| {
        name.starts_with("SLOPDECK_") && !ours.contains(&name.as_str()) && !value.trim().is_empty()
    })
}

/// Locks a state folder, since two runtimes on one database would each hold half of the truth, and gives its id.
fn claim(state: &Path) -> Result<(File, String)> {
    files::create_private_dir(state)?;
    let mut file = files::private().read(true).create(true).truncate(false).open(state.join("slopdeck-id"))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another `slopdeck serve` has it: stop that one, or pass --state"),
        locked => locked?,
    }
    let mut id = String::new();
    file.read_to_string(&mut id)?;
    id.retain(|character| character.is_ascii_alphanumeric());
    if id.is_empty() {
        id = random_id();
        file.write_all(id.as_bytes())?;
    }
    Ok((file, id))
}

/// Finds or makes the workspace, saves it for `install`, and says how to go on.
fn open(folders: &Folders, mut local: Local, upstream: SocketAddr, mint_token: &str) -> Result<()> {
    let gateway = Gateway::new(format!("http://{upstream}").parse()?).with_timeout(FIRST_REQUEST);
    versions::check(gateway.address(), &gateway.health().context("the gateway cannot start")?)?;
    let address: Address = format!("http://127.0.0.1:{}", local.port).parse()?;
    let standing = local.settings.get(keys::HOOK_TOKEN).zip(local.settings.get(keys::DECK_TOKEN));
    let mut workspace = match (standing, local.workspace()) {
        (Some((hook, deck)), before) => {
            keys::with_known_secret(Config::new(address.clone(), hook.trim().into(), deck.trim().into()), before)
        }
        (None, Some(before)) if keys::refused(&gateway, before)?.is_none() => before.clone(),
        (None, _) => keys::mint(&gateway, Some(&mint_token.into()))?,
    };
    let mut networks = if local.lan { network::addresses(local.port) } else { Vec::new() }.into_iter();
    workspace.gateway = address;
    workspace.public_url = local.public_url.clone().or_else(|| networks.next());
    workspace.local = true;
    local.set_workspace(Some(workspace.clone()));
    local.save(folders)?;

    let installed = Config::load(folders).ok().filter(|config| config.deck_key == workspace.deck_key && config.local);
    let is_ready = installed.as_ref().is_some_and(|config| {
        !config.installs.is_empty()
            && (config.gateway == workspace.gateway || config.installs.iter().all(|one| !one.direct))
    });
    if let Some(mut config) = installed {
        (config.gateway, config.public_url) = (workspace.gateway.clone(), workspace.public_url.clone());
        config.save(folders)?;
    }
    announce(&local, &workspace, networks.as_slice(), is_ready);
    Ok(())
}

fn announce(local: &Local, workspace: &Config, other_networks: &[Address], is_installed: bool) {
    ui::done(format!("The gateway is running at {}", workspace.gateway));
    ui::show_link(&workspace.pairing_link());
    match (&local.public_url, &workspace.public_url) {
        (Some(public), _) => ui::note(format!("Point {public} at {}, then scan the code.", workspace.gateway)),
        (None, Some(_)) => {
            ui::note("Scan the code with a phone on this network. Over plain http, others on the network could");
            ui::note("read the deck key: --public-url takes an https address.");
        }
        (None, None) if local.lan => ui::warn("This machine is on no network, so that link works only here."),
        (None, None) => {
            ui::note("That link opens on this machine only. To let a phone in, start with --lan (same network)");
            ui::note("or --public-url URL (a TLS proxy or tunnel).");
        }
    }
    for address in other_networks {
        ui::note(format!("It also listens at {address}: `slopdeck qr --address` makes a link for that."));
    }
    if is_installed {
        println!("\nClaude Code is connected to it. To check:\n\n  {}\n", ui::command("status"));
    } else {
        println!(
            "\nNext, in another terminal:\n\n  {}\n",
            ui::command(&format!("install --gateway {}", workspace.gateway))
        );
    }
    println!("Ctrl+C stops the gateway.");
}

/// Resolves on Ctrl+C or a request to end, listening from the call on. The warden copes with any other end.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
