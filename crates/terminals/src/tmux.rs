//! Selects a tmux pane in one of its server's clients.

use crate::{seat::Seat, whereabouts::Whereabouts};

/// A pane that a client now shows.
pub struct Shown {
    /// Such as `work:2`.
    pub place: String,
    /// The client's process, whose own terminal has yet to be raised.
    pub client: u32,
}

/// A pane is listed once for each session that has its window.
struct Pane<'a> {
    session: &'a str,
    target: &'a str,
    place: &'a str,
}

struct Client<'a> {
    pid: u32,
    activity: u64,
    session: &'a str,
    tty: &'a str,
}

const PANE: &str = "#{pane_pid} #{session_id} #{session_id}:#{window_id}.#{pane_id} #{session_name}:#{window_index}";
const CLIENT: &str = "#{client_pid} #{client_activity} #{session_id} #{client_tty}";

pub fn show(seat: &Seat<'_>) -> Result<Shown, Whereabouts> {
    // The variable is the socket's path, the server's process and a session's number.
    let socket = seat.variable("TMUX").and_then(|value| value.rsplitn(3, ',').nth(2)).ok_or(Whereabouts::TmuxSilent)?;
    let tmux = |words: &[&str]| {
        seat.run(&[&["tmux", "-u", "-S", socket], words].concat()).map_err(|_| Whereabouts::TmuxSilent)
    };

    let panes = tmux(&["list-panes", "-a", "-F", PANE])?;
    let panes: Vec<_> = panes.lines().filter_map(|line| pane(line, seat.shell.pid)).collect();
    let first = panes.first().ok_or(Whereabouts::TmuxSilent)?;
    let pane_in = |client: &Client<'_>| panes.iter().find(|pane| pane.session == client.session);

    let clients = tmux(&["list-clients", "-F", CLIENT])?;
    let best = clients.lines().filter_map(client).max_by_key(|client| (pane_in(client).is_some(), client.activity));
    let client = best.ok_or_else(|| Whereabouts::Detached(first.place.into()))?;
    let pane = pane_in(&client).unwrap_or(first);
    tmux(&["switch-client", "-c", client.tty, "-t", pane.target])?;
    Ok(Shown { place: pane.place.into(), client: client.pid })
}

fn pane(line: &str, shell: u32) -> Option<Pane<'_>> {
    let mut fields = line.splitn(4, ' ');
    if fields.next()?.parse() != Ok(shell) {
        return None;
    }
    Some(Pane { session: fields.next()?, target: fields.next()?, place: fields.next()? })
}

/// A client that a program controls through pipes has no terminal.
fn client(line: &str) -> Option<Client<'_>> {
    let mut fields = line.split_whitespace();
    Some(Client {
        pid: fields.next()?.parse().ok()?,
        activity: fields.next()?.parse().ok()?,
        session: fields.next()?,
        tty: fields.next()?,
    })
}
