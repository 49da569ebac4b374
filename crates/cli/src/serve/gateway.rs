//! One run of the gateway, from taking its port and state folder to leaving them.

use std::{
    collections::BTreeSet,
    io::ErrorKind,
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use slopdeck_client::{Folders, random_id};
use slopdeck_core::settings::Settings;

use super::{
    forward,
    journal::{self, Journal},
    lan::Lan,
    local::Local,
    options::{Options, Reach},
    runtime::Stage,
    state::{Mode, State},
    supervisor::Supervisor,
    workspace::{self, Served},
};
use crate::{keys, package::Package, ui};

/// Windows takes seconds to refuse a connection to a free port.
const KNOCK: Duration = Duration::from_millis(100);

/// A gateway that has its port and its state folder, and is yet to run.
pub struct Gateway {
    options: Options,
    package: Package,
    listener: TcpListener,
    state: State,
    mode: Mode,
}

impl Gateway {
    /// Takes over from any gateway in the background that has the same state folder or port. One that is to run in the
    /// background also takes over its own state folder from one in a terminal.
    pub fn take_over(folders: &Folders, options: Options, mode: Mode) -> Result<Self> {
        let package = check(folders, &options)?;
        let take = |folder: &Path| State::take_from(folder, &[Mode::Background]);
        // The locks are kept until the port is ours, so that no station starts one of these gateways again meanwhile.
        let replaced: &[Mode] = if mode == Mode::Background { &[Mode::Foreground, mode] } else { &[Mode::Background] };
        let own = if State::is_at(&options.state) { State::take_from(&options.state, replaced)? } else { None };
        let known = Local::all(folders)?;
        let on_port = known.iter().filter(|local| local.port == options.port && State::is_at(&local.state));
        let mut others: BTreeSet<_> = on_port.flat_map(|local| dunce::canonicalize(&local.state)).collect();
        others.remove(&dunce::canonicalize(&options.state).unwrap_or_default());
        let _rivals = others.iter().map(|folder| take(folder)).collect::<Result<Vec<_>>>()?;
        let listener = listen(&options)?;
        let state = own.map_or_else(|| take(&options.state), |own| Ok(Some(own)))?.with_context(|| {
            let folder = options.state.display();
            format!("cannot use {folder}: another `slopdeck serve` has it. Stop that one, or pass --state")
        })?;
        state.mark(mode)?;
        Ok(Self { options, package, listener, state, mode })
    }

    /// Takes up where the last gateway left off. Gives `None` if one runs, or if `serve --stop` ended it.
    pub fn resume(folders: &Folders) -> Result<Option<Self>> {
        let options = Local::current(folders)?.map(Local::options).filter(|options| State::is_at(&options.state));
        let options = options.context("its state folder is gone: run `slopdeck serve`")?;
        let Some(state) = State::take(&options.state)?.filter(|state| !state.is_marked(Mode::Stopped)) else {
            return Ok(None);
        };
        state.mark(Mode::Background)?;
        let package = check(folders, &options)?;
        let listener = listen(&options)?;
        Ok(Some(Self { options, package, listener, state, mode: Mode::Background }))
    }

    /// Serves until it is told to stop. It calls `ready` once the workspace is saved.
    pub fn run(self, folders: &Folders, ready: impl FnOnce(&Served)) -> Result<()> {
        let folder = self.state.folder.clone();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(self.serve(folders, ready));
        // A stop during the start must not wait for the first request to time out.
        runtime.shutdown_background();
        outcome.map_err(|error| journal::blame_disk(&folder, error))
    }

    async fn serve(self, folders: &Folders, ready: impl FnOnce(&Served)) -> Result<()> {
        let signalled = stop_signal()?;
        let Self { options, package, listener, mut state, mode } = self;
        let new_workspace = options.new_workspace;
        let local = Local::starting(state.id()?, listener.local_addr()?.port(), options, package);
        let lan = Lan::of(folders, &local)?;
        let mint_token = local.settings.get(keys::MINT_TOKEN).cloned().unwrap_or_else(random_id);
        let mut variables = local.settings.clone();
        if !local.is_standing() {
            variables.insert(keys::MINT_TOKEN.into(), mint_token.clone());
        }
        let stage = Stage::set(&local.package, &state.folder, variables)?;
        let mut supervisor = Supervisor::new(stage, Journal::new(&state.folder));
        let mut address = supervisor.address.subscribe();
        let serving = async {
            let upstream = address.wait_for(Option::is_some).await?.context("workerd does not listen")?;
            let folders = folders.clone();
            // Connections wait in the backlog meanwhile, so whoever gets an answer finds the workspace saved.
            let open = move || workspace::open(&folders, local, upstream, &mint_token, new_workspace);
            ready(&tokio::task::spawn_blocking(open).await??);
            listener.set_nonblocking(true)?;
            forward::run(tokio::net::TcpListener::from_std(listener)?, address, lan).await
        };
        let outcome = tokio::select! {
            biased;
            () = signalled => Ok(()),
            () = state.dismissed(mode) => {
                if mode == Mode::Foreground {
                    ui::note("Another slopdeck command has stopped this gateway, or has taken it over.");
                }
                Ok(())
            }
            Err(error) = supervisor.run() => Err(error),
            Err(error) = serving => Err(error),
        };
        supervisor.stop().await;
        outcome
    }
}

/// Finds what would keep the gateway from starting, before another is ended for it.
fn check(folders: &Folders, options: &Options) -> Result<Package> {
    Settings::read(|name| options.settings.get(name).cloned()).context("the gateway cannot start")?;
    let package = Package::find(Local::all(folders)?.first().map(|last| &last.package))?;
    package.workerd()?;
    Ok(package)
}

fn listen(&Options { port, reach, .. }: &Options) -> Result<TcpListener> {
    let in_use = || anyhow!("port {port} is already in use: stop what is on it, or pass --port");
    // macOS lets one program listen on loopback and another on every interface, at the same port.
    if port != 0 && TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), KNOCK).is_ok() {
        return Err(in_use());
    }
    let host = if reach == Reach::Loopback { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
    TcpListener::bind((host, port)).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => in_use(),
        _ => anyhow!("cannot listen on port {port}: {error}"),
    })
}

/// Resolves on Ctrl+C or a request to end, listening from the call on. The tether copes with any other end.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
