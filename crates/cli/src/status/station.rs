//! The checks of the station: whether it runs or could, its link, and the last error of it or of a hook.

use serde::Serialize;
use slopdeck_client::{
    Folders, last_error,
    station::{Condition, LinkState, Place},
};

use super::Status;
use crate::station;

/// The station, in `status --json`.
#[derive(Serialize)]
pub struct Summary {
    pid: u32,
    version: String,
    sessions: usize,
    link: &'static str,
}

pub fn check(status: &mut Status, folders: &Folders) {
    match station::condition(folders) {
        Ok(Some(condition)) => running(status, condition),
        Ok(None) => match folders.data.exists().then(|| Place::here(&folders.data).rehearse()) {
            Some(Err(error)) => {
                let fix = format!("mend that folder, or set {} to another and install again", Folders::VARIABLE);
                status.fail("station", error.to_string(), fix);
            }
            _ => status.pass("station", "not running; the next hook starts it"),
        },
        Err(_) => status.fail(
            "station",
            "it runs but does not answer",
            "end the `slopdeck station` process; the next hook starts another",
        ),
    }
    last_error(status, folders);
}

fn running(status: &mut Status, Condition { pid, version, sessions, held, link, trace }: Condition) {
    let trace = trace.map(|path| format!(", tracing to {}", path.display())).unwrap_or_default();
    status.pass("station", format!("process {pid}, with {sessions} open session(s) and {held} held card(s){trace}"));
    let (name, detail) = match &link {
        LinkState::Unused => ("unused", "not needed yet"),
        LinkState::Socket => ("socket", "up, over a WebSocket"),
        LinkState::Requests => ("requests", "up, over plain requests, as something in between refuses WebSockets"),
        LinkState::Down(why) => ("down", why.as_str()),
    };
    if let LinkState::Down(_) = link {
        status.warn(
            "link",
            format!("down: {detail}"),
            "the station keeps trying; meanwhile prompts go to the terminal",
        );
    } else {
        status.pass("link", detail);
    }
    status.station = Some(Summary { pid, version, sessions, link: name });
}

fn last_error(status: &mut Status, folders: &Folders) {
    let Some(error) = last_error::read(folders) else { return };
    let detail =
        format!("last error {} ago: {}", age(slopdeck_client::now().saturating_sub(error.at) / 1000), error.message);
    if error.over {
        status.pass("relay", format!("working again; {detail}"));
    } else {
        status.warn("relay", detail, "mend any failure above; this clears with the next hook that gets through");
    }
}

fn age(seconds: u64) -> String {
    match seconds {
        0..120 => format!("{seconds} s"),
        120..7200 => format!("{} min", seconds / 60),
        7200..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}
