//! Finds the terminal in which a process runs, and brings it to the front.
//!
//! Nothing is remembered: ids of windows and panes are used again, and a tmux session moves between terminals. Each call
//! starts from the processes as they are now. A terminal is recognised by the process that owns it, because variables
//! such as `TMUX_PANE` are inherited by other terminals that were started from it.

mod processes;
mod seat;
mod table;
mod tmux;
mod viewer;
mod whereabouts;
mod window;

use std::{
    path::Path,
    time::{Duration, Instant},
};

use self::{processes::Processes, seat::Seat, table::Reach, window::Desktop};
pub use self::{
    processes::is_running,
    viewer::{Client, clients},
    whereabouts::Whereabouts,
};

/// The time that all commands together may take.
const PATIENCE: Duration = Duration::from_secs(8);
/// How many terminals may lie inside each other.
const MOST_NESTED: usize = 6;
/// These give a program a terminal of its own, and draw it in the one in which they run.
const PASS_THROUGH: [&str; 5] = ["sudo", "script", "asciinema", "nvim", "vim"];

/// Brings the terminal of an agent's process to the front. `folder` is its session's project. This blocks for some seconds
/// at most.
///
/// # Errors
/// If it cannot be sure of the window, or cannot raise it. The error says where the session is.
pub fn go(pid: u32, folder: Option<&Path>) -> Result<(), Whereabouts> {
    let search = Search { processes: Processes::now(), deadline: Instant::now() + PATIENCE };
    search.reach(viewer::of(&search, pid, folder)?, MOST_NESTED)
}

struct Search {
    processes: Processes,
    deadline: Instant,
}

impl Search {
    fn reach(&self, pid: u32, depth: usize) -> Result<(), Whereabouts> {
        let depth = depth.checked_sub(1).ok_or(Whereabouts::NoTerminal)?;
        let seat = Seat::of(self, pid).ok_or(Whereabouts::NoTerminal)?;
        let owner = seat.owner.name.to_lowercase();
        if owner.starts_with("tmux") {
            let shown = tmux::show(&seat)?;
            let outer = self.reach(shown.client, depth);
            return outer.map_err(|outer| Whereabouts::Inside(shown.place, Box::new(outer)));
        }
        if owner.starts_with("sshd") || owner.starts_with("mosh-server") {
            return Err(Whereabouts::Remote);
        }
        if PASS_THROUGH.contains(&owner.as_str()) {
            return self.reach(seat.owner.pid, depth);
        }
        bring_forward(&seat)
    }
}

/// Has the terminal select the pane, and then raises its window unless the terminal has done that too.
fn bring_forward(seat: &Seat<'_>) -> Result<(), Whereabouts> {
    let terminal = table::find(&seat.owner.name);
    let desktop = Desktop::of(seat);
    if let Some(terminal) = terminal
        && let Some(command) = (terminal.focus)(seat)
        && seat.run(&command).is_ok()
        && terminal.reach == Reach::Window
        && desktop.lets_programs_raise_themselves()
    {
        return Ok(());
    }
    let name = terminal.map_or(seat.owner.name.as_str(), |terminal| terminal.name);
    desktop.raise(seat).map_err(|obstacle| Whereabouts::Unraised(name.into(), obstacle))
}
