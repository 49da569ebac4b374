//! `slopdeck go`: brings a session's terminal to the front, on whichever workstation it runs.

use anyhow::{Context, Result, anyhow, bail};
use slopdeck_client::{Config, Folders, say, visible_line};
use slopdeck_core::naming::{self, Handles, Name};
use slopdeck_remote::deck::{self, Controls, Session, View};

#[derive(clap::Args)]
pub struct Args {
    /// Any part of a session's name that fits no other, or the start of its id [default: the session on show]
    name: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let workspace = Config::load(&Folders::find()?)?.workspace;
    let view = deck::glance(&workspace)?;
    let session = match &args.name {
        Some(typed) => find(&view, typed)?,
        None => on_show(&view).context("no session has had a turn yet, so there is nowhere to go")?,
    };
    let name = name(&view, session);
    Controls::new(&workspace).go(session).map_err(|unreached| anyhow!(visible_line(&unreached.sentence(&name))))?;
    say!("Went to {name}.");
    Ok(())
}

/// A deck shows the oldest card, or else a session.
fn on_show(view: &View) -> Option<&Session> {
    let asking = view.cards.first().and_then(|card| view.session(&card.session));
    asking.or(view.shown.as_ref()).or(view.active.as_ref())
}

fn find<'a>(view: &'a View, typed: &str) -> Result<&'a Session> {
    let mut found = naming::called(typed, &view.sessions, |session| Handles {
        id: session.id.as_str(),
        project: session.content.as_ref().map_or("", |content| &content.project),
        parts: view.name_of(session).map(Name::into_parts).unwrap_or_default(),
    });
    // The deck also keeps sessions that have closed, often of the same project.
    if found.iter().any(|session| session.way().is_some()) {
        found.retain(|session| session.way().is_some());
    }
    let typed = visible_line(typed);
    match found[..] {
        [session] => Ok(session),
        [] if view.sessions.is_empty() => bail!("no session is called {typed}: none has had a turn yet"),
        [] => bail!("no session is called {typed}. These are on the deck:\n{}", list(view, &view.sessions)),
        _ => bail!("{typed} fits several sessions: give more of a name, or the start of an id.\n{}", list(view, found)),
    }
}

fn name(view: &View, session: &Session) -> String {
    view.name_of(session).map_or_else(|| "(unreadable)".into(), |name| visible_line(&name.to_string()))
}

fn list<'a>(view: &View, sessions: impl IntoIterator<Item = &'a Session>) -> String {
    let row = |session: &Session| format!("  {:.8}  {}", visible_line(session.id.as_str()), name(view, session));
    sessions.into_iter().map(row).collect::<Vec<_>>().join("\n")
}
