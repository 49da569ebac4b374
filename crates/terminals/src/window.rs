//! Raises the window of a terminal's process, but only if it is certain which window that is.

use serde_json::Value;

use crate::{seat::Seat, whereabouts::Obstacle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Desktop {
    Sway,
    OtherWayland,
    X11,
    MacOs,
    Windows,
    None,
}

/// The variable by which each desktop is known. A Wayland desktop also has `DISPLAY`, and so may a Mac.
const SIGNS: [(&str, Desktop); 5] = [
    ("__CFBundleIdentifier", Desktop::MacOs),
    ("SystemRoot", Desktop::Windows),
    ("SWAYSOCK", Desktop::Sway),
    ("WAYLAND_DISPLAY", Desktop::OtherWayland),
    ("DISPLAY", Desktop::X11),
];

/// Both scripts print how many windows the process has, and raise one only if it is the only one.
const MACOS: &str = include_str!("scripts/only-window.applescript");
const WINDOWS: &str = include_str!("scripts/only-window.ps1");

impl Desktop {
    pub fn of(seat: &Seat<'_>) -> Self {
        SIGNS.iter().find(|(name, _)| seat.variable(name).is_some()).map_or(Self::None, |(_, desktop)| *desktop)
    }

    /// Under Wayland, a terminal's own command succeeds and raises nothing.
    pub fn lets_programs_raise_themselves(self) -> bool {
        !matches!(self, Self::Sway | Self::OtherWayland)
    }

    pub fn raise(self, seat: &Seat<'_>) -> Result<(), Obstacle> {
        let pid = seat.owner.pid.to_string();
        match self {
            Self::Sway => raise_in_sway(seat),
            Self::X11 => raise_in_x11(seat, &pid),
            Self::MacOs => was_the_only(&seat.run(&["osascript", "-e", MACOS, &pid])?),
            Self::Windows => {
                let script = format!("$terminal = {pid}\n{WINDOWS}");
                was_the_only(&seat.run(&["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", &script])?)
            }
            Self::OtherWayland | Self::None => Err(Obstacle::Failed),
        }
    }
}

fn raise_in_x11(seat: &Seat<'_>, pid: &str) -> Result<(), Obstacle> {
    let owned = seat.run(&["xdotool", "search", "--pid", pid])?;
    // A program also has hidden windows, which are on no desktop.
    let is_managed = |window: &&str| seat.run(&["xdotool", "get_desktop_for_window", window]).is_ok();
    let window = match owned.lines().find(|window| Some(*window) == seat.variable("WINDOWID")) {
        Some(window) => window,
        None => the_only(owned.lines().filter(is_managed).collect())?,
    };
    seat.run(&["xdotool", "windowactivate", "--sync", window]).map(drop)
}

fn raise_in_sway(seat: &Seat<'_>) -> Result<(), Obstacle> {
    let tree = seat.run(&["swaymsg", "--raw", "--type", "get_tree"])?;
    let tree: Value = serde_json::from_str(&tree).map_err(|_| Obstacle::Failed)?;
    let mut owned = Vec::new();
    let mut nodes = vec![&tree];
    while let Some(node) = nodes.pop() {
        if node["pid"] == seat.owner.pid {
            owned.extend(node["id"].as_u64());
        }
        nodes.extend(["nodes", "floating_nodes"].iter().filter_map(|kind| node[kind].as_array()).flatten());
    }
    seat.run(&["swaymsg", &format!("[con_id={}] focus", the_only(owned)?)]).map(drop)
}

fn the_only<T>(mut windows: Vec<T>) -> Result<T, Obstacle> {
    let last = windows.pop().ok_or(Obstacle::Failed)?;
    if windows.is_empty() { Ok(last) } else { Err(Obstacle::Several) }
}

fn was_the_only(count: &str) -> Result<(), Obstacle> {
    match count.parse() {
        Ok(1_u32) => Ok(()),
        Ok(2..) => Err(Obstacle::Several),
        _ => Err(Obstacle::Failed),
    }
}
