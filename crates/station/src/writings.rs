//! Learns which files a session of Codex or OpenCode has written, so that the gate can tell them from a person's.
//!
//! Their events do not say what a file held before a call. So the gate has the station look just before the call runs.

use std::{collections::VecDeque, path::PathBuf, time::Duration};

use slopdeck_client::{Disk, station::AdapterUpdate, uptime};
use slopdeck_core::{
    Millis,
    hook::{
        Machine, Unread,
        news::{CallSummary, Event},
    },
    wire::SessionId,
};
use slopdeck_lookout::Authored;
use tokio::task::spawn_blocking;

use crate::{aside, server::Shared};

/// An edit that took longer has waited for a person, who may have changed the file meanwhile.
const UNINTERRUPTED: Millis = 3000;
/// The session's later news waits while its files are read.
const READING: Duration = Duration::from_secs(2);
const MOST_CALLS: usize = 64;

/// A session, and its agent's id for one call.
type CallId = (SessionId, String);

/// The calls that are under way, newest first.
#[derive(Default)]
pub struct Writings(VecDeque<(CallId, Writing)>);

struct Writing {
    since: Millis,
    /// Each file of an edit, with its text unless it is new. A command has none.
    before: Vec<(PathBuf, Option<String>)>,
}

impl Writings {
    fn add(&mut self, call: CallId, writing: Writing) {
        let is_of_use = |earlier: &Writing| earlier.before.is_empty() || writing.since < earlier.since + UNINTERRUPTED;
        self.0.retain(|(_, earlier)| is_of_use(earlier));
        self.0.truncate(MOST_CALLS - 1);
        self.0.push_front((call, writing));
    }

    fn take(&mut self, call: &CallId) -> Option<Writing> {
        let index = self.0.iter().position(|(known, _)| known == call)?;
        self.0.remove(index).map(|(_, writing)| writing)
    }
}

/// Notes what files hold before a call writes them.
pub async fn note_files(server: &Shared, call: CallId, paths: Vec<PathBuf>) {
    let since = uptime();
    let read = |path: PathBuf| match Disk.read(&path.to_string_lossy()) {
        Ok(file) => Some((path, Some(file.text))),
        Err(Unread::Missing) => Some((path, None)),
        Err(_) => None,
    };
    let before = spawn_blocking(move || paths.into_iter().filter_map(read).collect()).await.unwrap_or_default();
    server.borrow_mut().writings.add(call, Writing { since, before });
}

/// Notes when a command begins, and what a call that is over has written.
pub async fn follow(server: &Shared, AdapterUpdate { at, news, .. }: &AdapterUpdate) {
    let session = SessionId::from(news.context.session.as_str());
    let (id, summary) = match &news.event {
        Event::CallOver(id, summary) => (id.clone(), summary.clone()),
        Event::Call(id, CallSummary::Run(_)) => {
            return server.borrow_mut().writings.add((session, id.clone()), Writing { since: *at, before: Vec::new() });
        }
        _ => return,
    };
    let writing = server.borrow_mut().writings.take(&(session.clone(), id));
    let Writing { since, before } = writing.unwrap_or(Writing { since: *at, before: Vec::new() });
    let took = at.saturating_sub(since);
    let grader = server.borrow().setup.machine.grader();
    let folder = news.context.folder.clone();
    let written = aside::within(READING, move || match summary {
        Some(CallSummary::Run(command)) => {
            slopdeck_lookout::outputs(&grader, &command, &folder, Duration::from_millis(took))
        }
        Some(CallSummary::Edit(_)) if took < UNINTERRUPTED => before.iter().filter_map(changed).collect(),
        _ => Vec::new(),
    });
    let files = written.await.unwrap_or_default();
    server.borrow_mut().memories.add_files(session, files);
}

fn changed((path, before): &(PathBuf, Option<String>)) -> Option<Authored> {
    let after = Disk.read(&path.to_string_lossy()).ok()?.text;
    Some(Authored::new(path, before.as_ref().map(String::as_bytes), after.as_bytes()))
}
