//! `slopdeck keypad install`, `repair` and `uninstall`.

mod detect;
mod json;
mod layout;

use std::{
    collections::BTreeMap,
    env, fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use slopdeck_client::{Config, Folders, files::write_private, say, say_aside};

use self::{
    detect::{App, Device, Host, Running},
    layout::{Layout, PROFILE},
};
use crate::{bundle, consent::Consent, flatpak, workstation::Workstation};

const OPEN_HOST: &str = "OpenDeck takes key presses from any device on your network and from any web page on this computer.\n\
    If the keys could approve commands and send prompts, so could they.";

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Args {
    /// Say what was found, and change nothing
    #[arg(long)]
    detect_only: bool,
    /// Link the plugin to this checkout, so that a rebuild needs no reinstall
    #[arg(long)]
    dev: bool,
    /// The layout to write, instead of the one that fits the keypad
    #[arg(long, conflicts_with = "no_layout")]
    layout: Option<Layout>,
    /// Install the plugin and leave OpenDeck's profiles alone
    #[arg(long)]
    no_layout: bool,
    /// Lay out only this keypad, by the id that --detect-only prints
    #[arg(long, value_name = "ID", conflicts_with = "no_layout")]
    device: Option<String>,
    /// Let the keys approve and send under OpenDeck, although other devices and web pages can press them
    #[arg(long)]
    trust_host: bool,
    /// Lock those keys again
    #[arg(long, conflicts_with = "trust_host")]
    no_trust_host: bool,
    /// Take the defaults without asking. The keys stay locked under OpenDeck unless you have unlocked them
    #[arg(long, short)]
    yes: bool,
}

fn warn(text: &str) {
    say_aside!("!  {text}");
}

pub fn install(args: &Args) -> Result<()> {
    let hosts = detect::hosts();
    let running = Running::now();
    let workstation = Workstation::here()?;
    ensure!(
        !hosts.is_empty(),
        "found neither OpenDeck nor Stream Deck. Install one, start it once, and run this again"
    );
    for host in &hosts {
        describe(host, &running, args.layout, &workstation.folders());
    }
    if running.has_vendor_software() {
        warn(
            "The vendor's Stream Dock software is running, and will fight OpenDeck for the keypad. Quit it, and turn off its autostart.",
        );
    }
    if let Err(error) = Config::load(&workstation.folders()) {
        warn(&format!("The keys will show UNPAIRED, because {error}."));
    }
    if args.detect_only {
        return Ok(());
    }
    let layouts = choose_layouts(&hosts, args)?;
    if !layouts.is_empty() && running.has(App::OpenDeck) {
        bail!(
            "OpenDeck is running, and would overwrite the layout. Quit it from its tray icon and run this again, or pass --no-layout. Nothing was changed"
        );
    }
    if hosts.iter().any(|host| host.app != App::StreamDeck) {
        settle_trust(args, &workstation.folders())?;
    }
    for host in &hosts {
        place_in(host, &workstation, args.dev)?;
    }
    let plugins: BTreeMap<_, _> = hosts.iter().map(|host| (plugin_folder(host), args.dev)).collect();
    write_private(&record(&workstation), &serde_json::to_vec(&plugins)?)?;
    for (host, device, layout) in layouts {
        if let Some(backup) = layout.apply(&host.folder, &device)? {
            say!("✓  Backed up the earlier profile: {}", backup.display());
        }
        say!(
            "✓  {device} now opens on the {} layout, as the profile \"{PROFILE}\". Its other profiles are untouched.",
            layout.name()
        );
    }
    for host in &hosts {
        let verb = if running.has(host.app) { "Restart" } else { "Start" };
        say!("·  {verb} {}. The actions are listed under \"slopdeck\".", host.name());
    }
    Ok(())
}

fn is_asking(args: &Args) -> bool {
    !args.yes && io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Settles whether the keys may approve and send under OpenDeck. An earlier answer stands.
fn settle_trust(args: &Args, folders: &Folders) -> Result<()> {
    let mut consent = Consent::load(folders);
    if args.trust_host || args.no_trust_host {
        consent.trusts_host = Some(args.trust_host);
    } else if consent.trusts_host != Some(true) {
        say!("\n{OPEN_HOST}\n");
        if is_asking(args) {
            let question = "Let the keys approve commands and send prompts all the same?";
            consent.trusts_host = Some(cliclack::confirm(question).initial_value(false).interact()?);
        }
    }
    consent.save(folders)?;
    if consent.trusts_host == Some(true) {
        say!("✓  The keys can approve and send under OpenDeck. --no-trust-host locks them again.");
    } else {
        say!("·  The keys only show and refuse. To unlock the others: slopdeck keypad install --trust-host");
    }
    Ok(())
}

/// Whether this program is the plugin in the folder of Elgato's software. Any other host is taken to be open to all.
pub fn is_in_stream_deck() -> bool {
    // Not `current_exe`, which follows the link of a `--dev` install out of the plugin's folder.
    let program = env::args_os().next().and_then(|program| std::path::absolute(program).ok()).unwrap_or_default();
    detect::hosts().iter().any(|host| host.app == App::StreamDeck && program.starts_with(plugin_folder(host)))
}

pub fn repair() -> Result<()> {
    let workstation = Workstation::here()?;
    let recorded = fs::read(record(&workstation)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let recorded: BTreeMap<PathBuf, bool> = recorded.unwrap_or_default();
    for host in detect::hosts() {
        let folder = plugin_folder(&host);
        // The first release kept no record, and a plugin may have been installed by hand.
        let present = || folder.symlink_metadata().ok().map(|folder| folder.is_symlink());
        if let Some(dev) = recorded.get(&folder).copied().or_else(present) {
            place_in(&host, &workstation, dev)?;
            say!("·  If {} is running, restart it.", host.name());
            if host.app != App::StreamDeck && Consent::load(&workstation.folders()).trusts_host.is_none() {
                say!("·  Its keys only show and refuse until you unlock them: slopdeck keypad install");
            }
        }
    }
    Ok(())
}

/// Lists the plugin's folders, each with whether it is a link to a checkout. The name carries the format's version.
fn record(workstation: &Workstation) -> PathBuf {
    workstation.folders().config.join("keypad-plugins-v1.json")
}

fn plugin_folder(host: &Host) -> PathBuf {
    host.plugins().join(bundle::folder_name())
}

fn place_in(host: &Host, workstation: &Workstation, dev: bool) -> Result<()> {
    let folder = plugin_folder(host);
    place(&folder, workstation, dev).with_context(|| {
        format!("cannot install into {}. If {} is running, quit it first", folder.display(), host.name())
    })?;
    say!("✓  {} the plugin: {}", if dev { "Linked" } else { "Installed" }, folder.display());
    Ok(())
}

fn describe(host: &Host, running: &Running, wanted: Option<Layout>, folders: &Folders) {
    let state = if running.has(host.app) { "running" } else { "not running" };
    say!("·  {}, {state}: {}", host.name(), host.folder.display());
    if host.app == App::StreamDeck {
        return;
    }
    let devices = host.devices();
    for Device { id, layout, keys } in &devices {
        match (layout, keys) {
            (Some(layout), _) => say!("·  Keypad {id}: fits the {} layout", layout.name()),
            (None, Some(keys)) => say!("·  Keypad {id}: no ready-made layout has {keys} keys"),
            (None, None) => {
                say!("·  Keypad {id}: none of its profiles is valid JSON, so its size is unknown. Pass --layout");
            }
        }
    }
    if devices.is_empty() {
        warn(
            "OpenDeck has not seen a keypad yet. Plug it in and start OpenDeck once, then run this again for a layout.",
        );
    }
    let maybe_akp03 =
        devices.is_empty() || devices.iter().any(|device| wanted.or(device.layout) == Some(Layout::Akp03));
    if maybe_akp03 && !host.has_akp03_driver() {
        warn(
            "An Ajazz AKP03 needs the opendeck-akp03 driver plugin, which is not installed. Add it under Plugins in OpenDeck.",
        );
    }
    if host.app == App::Flatpak && !flatpak::is_let_in(folders) {
        warn(&flatpak::advice(folders));
    }
}

fn choose_layouts<'a>(hosts: &'a [Host], args: &Args) -> Result<Vec<(&'a Host, String, Layout)>> {
    let mut devices: Vec<_> =
        hosts.iter().flat_map(|host| host.devices().into_iter().map(move |device| (host, device))).collect();
    devices.retain(|(_, device)| !args.no_layout && args.device.as_ref().is_none_or(|id| *id == device.id));
    if args.device.is_some() || args.layout.is_some() {
        ensure!(
            !devices.is_empty(),
            "OpenDeck knows no such keypad. `slopdeck keypad install --detect-only` lists those it does"
        );
        ensure!(devices.len() == 1 || args.layout.is_none(), "OpenDeck knows several keypads. Name one with --device");
    }
    let asking = is_asking(args) && args.layout.is_none();
    let mut chosen = Vec::new();
    for (host, Device { id, layout, .. }) in devices {
        let Some(layout) = args.layout.or(layout) else { continue };
        // The user may have made it their own since.
        if args.layout.is_none() && layout::file(&host.folder, &id).exists() {
            say!("·  {id} keeps its \"{PROFILE}\" profile. To write it afresh, pass --layout");
        } else if !asking
            || cliclack::confirm(format!("Put the {} layout on {id}?", layout.name())).initial_value(true).interact()?
        {
            chosen.push((host, id, layout));
        }
    }
    Ok(chosen)
}

/// Builds the new plugin beside the old one first, so that a failure leaves the old one working.
fn place(folder: &Path, workstation: &Workstation, dev: bool) -> Result<()> {
    let staged = folder.with_extension("new");
    remove(&staged)?;
    folder.parent().map_or(Ok(()), fs::create_dir_all)?;
    let built = if dev { link_to_checkout(&staged) } else { bundle::write(&staged) };
    let placed = built.and_then(|()| {
        workstation.note_in(&staged)?;
        remove(folder)?;
        Ok(fs::rename(&staged, folder)?)
    });
    placed.inspect_err(|_| drop(remove(&staged)))
}

fn link_to_checkout(link: &Path) -> Result<()> {
    let program = env::current_exe()?;
    let inspector =
        program.ancestors().map(|folder| folder.join("crates/keypad/inspector")).find(|folder| folder.is_dir());
    let inspector = inspector
        .with_context(|| format!("--dev needs a program built in a checkout, which {} is not", program.display()))?;
    let folder = program.with_file_name(bundle::folder_name());
    remove(&folder)?;
    bundle::write(&folder)?;
    fs::remove_file(folder.join(bundle::program_name()))?;
    remove(&folder.join("inspector"))?;
    symlink(&program, &folder.join(bundle::program_name()))?;
    symlink(&inspector, &folder.join("inspector"))?;
    symlink(&folder, link)
}

fn symlink(target: &Path, link: &Path) -> Result<()> {
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    let linked = if target.is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    };
    linked.with_context(|| format!("cannot make the link {}. Windows needs Developer Mode for it", link.display()))
}

/// Removes a folder, or a link but not what it leads to. Says whether there was one.
fn remove(path: &Path) -> io::Result<bool> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true),
    }
}

pub fn uninstall() -> Result<()> {
    let workstation = Workstation::here()?;
    _ = fs::remove_file(record(&workstation));
    Consent::forget(&workstation.folders());
    let mut found = false;
    for host in detect::hosts() {
        let folder = plugin_folder(&host);
        if remove(&folder).with_context(|| format!("cannot remove {}. Quit {} first", folder.display(), host.name()))? {
            say!("✓  Removed {}. If {} is running, restart it.", folder.display(), host.name());
            found = true;
        }
    }
    if !found {
        say!("·  The plugin is not installed.");
    }
    Ok(())
}
