//! The terminals that can be told to select one of their panes. To add one, add a row.
//!
//! A terminal that has a process for each window, such as xterm or foot, needs no row.

use std::path::Path;

use crate::{seat::Seat, window::Desktop};

pub struct Terminal {
    pub name: &'static str,
    /// How the name of its process begins, in lower case. Linux keeps only 15 letters of a name.
    owners: &'static [&'static str],
    /// The command that selects a seat's pane, unless something that it needs is missing.
    pub focus: fn(&Seat<'_>) -> Option<Vec<String>>,
    pub reach: Reach,
}

/// What a terminal's command does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It only selects the pane within its window.
    Pane,
    /// It also raises the window.
    Window,
}

/// The first row that fits is taken.
#[rustfmt::skip]
const TERMINALS: [Terminal; 10] = [
    Terminal { name: "kitty", owners: &["kitty"], focus: kitty, reach: Reach::Window },
    Terminal { name: "GNOME Terminal", owners: &["gnome-terminal"], focus: gnome_terminal, reach: Reach::Window },
    Terminal { name: "iTerm2", owners: &["iterm"], focus: iterm, reach: Reach::Window },
    Terminal { name: "Terminal", owners: &["terminal"], focus: apple_terminal, reach: Reach::Window },
    Terminal { name: "Ghostty", owners: &["ghostty"], focus: ghostty, reach: Reach::Window },
    Terminal { name: "WezTerm", owners: &["wezterm"], focus: wezterm, reach: Reach::Pane },
    Terminal { name: "Warp", owners: &["warp", "stable", "preview"], focus: warp, reach: Reach::Window },
    Terminal { name: "VS Code", owners: &["code"], focus: |seat| editor(seat, "code"), reach: Reach::Window },
    Terminal { name: "Cursor", owners: &["cursor"], focus: |seat| editor(seat, "cursor"), reach: Reach::Window },
    Terminal { name: "Windows Terminal", owners: &["windowsterminal"], focus: |_| None, reach: Reach::Pane },
];

/// The terminal whose process has this name.
pub fn find(process: &str) -> Option<&'static Terminal> {
    let process = process.to_lowercase();
    // `codex` is not `code`, while `Code Helper` and `iTermServer-3.5` are what they begin with.
    let is_owner = |owner: &&str| {
        process
            .strip_prefix(owner)
            .is_some_and(|rest| !rest.starts_with(char::is_alphabetic) || rest.starts_with("server"))
    };
    TERMINALS.iter().find(|terminal| terminal.owners.iter().any(is_owner))
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).into()).collect()
}

/// kitty listens only if its user has set `listen_on`.
fn kitty(seat: &Seat<'_>) -> Option<Vec<String>> {
    let pane = format!("id:{}", seat.variable("KITTY_WINDOW_ID")?);
    Some(words(&["kitty", "@", "--to", seat.variable("KITTY_LISTEN_ON")?, "focus-window", "--match", &pane]))
}

fn gnome_terminal(seat: &Seat<'_>) -> Option<Vec<String>> {
    let pane = seat.variable("GNOME_TERMINAL_SCREEN")?.rsplit('/').next()?.replace('_', "-");
    let method = "org.gnome.Shell.SearchProvider2.ActivateResult";
    Some(call("org.gnome.Terminal", "/org/gnome/Terminal/SearchProvider", method, [&format!("'{pane}'"), "[]", "0"]))
}

fn iterm(seat: &Seat<'_>) -> Option<Vec<String>> {
    Some(words(&["open", &format!("iterm2:///reveal?sessionid={}", seat.variable("ITERM_SESSION_ID")?)]))
}

fn apple_terminal(seat: &Seat<'_>) -> Option<Vec<String>> {
    Some(words(&["osascript", "-e", include_str!("scripts/terminal.applescript"), seat.tty.as_ref()?]))
}

fn ghostty(seat: &Seat<'_>) -> Option<Vec<String>> {
    if Desktop::of(seat) == Desktop::MacOs {
        let script = include_str!("scripts/ghostty.applescript");
        return Some(words(&["osascript", "-e", script, seat.tty.as_ref()?, seat.variable("PWD")?]));
    }
    let pane = format!("[<uint64 {}>]", seat.variable("GHOSTTY_SURFACE_ID")?);
    Some(call(
        "com.mitchellh.ghostty",
        "/com/mitchellh/ghostty",
        "org.gtk.Actions.Activate",
        ["present-surface", &pane, "{}"],
    ))
}

fn wezterm(seat: &Seat<'_>) -> Option<Vec<String>> {
    Some(words(&["wezterm", "cli", "activate-pane", "--pane-id", seat.variable("WEZTERM_PANE")?]))
}

fn warp(seat: &Seat<'_>) -> Option<Vec<String>> {
    let address = seat.variable("WARP_FOCUS_URL").filter(|address| address.starts_with("warp"))?;
    Some(words(&[if Desktop::of(seat) == Desktop::MacOs { "open" } else { "xdg-open" }, address]))
}

/// An editor raises the window that has a folder open. That is taken to be the project around its terminal's shell.
fn editor(seat: &Seat<'_>, program: &str) -> Option<Vec<String>> {
    let here = seat.shell.details().folder?;
    let is_project = |folder: &&Path| folder.join(".git").exists();
    let project = here.ancestors().find(is_project).unwrap_or(&here);
    let program = if Desktop::of(seat) == Desktop::Windows { format!("{program}.cmd") } else { program.into() };
    Some(words(&[&program, project.to_str()?]))
}

/// A call on the desktop's message bus.
fn call(destination: &str, path: &str, method: &str, arguments: [&str; 3]) -> Vec<String> {
    let call = ["gdbus", "call", "--session", "--dest", destination, "--object-path", path, "--method", method];
    words(&[&call[..], &arguments].concat())
}
