//! The process that runs a session: whether it still lives, and what it says that it is doing.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};
use slopdeck_client::station::Process;
use slopdeck_core::{
    Millis,
    station::Station,
    tracker::{Doing, Status},
    wire::SessionId,
};
use tracing::info;

use crate::claude::{self, Look};

/// One session's process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub session: SessionId,
    /// The agent's id for it, if another process has that id too, so that this one goes by another here.
    #[serde(default)]
    pub shared_id: Option<SessionId>,
    process: Process,
    /// Tells the process from a later one with the same id, where the system says when each started.
    born: Option<u64>,
    /// The last status, and the time of day that its file gave it.
    seen: Option<(Status, Millis)>,
    #[serde(skip)]
    looked_at: Millis,
}

impl Watch {
    pub fn new(session: SessionId, process: Process) -> Self {
        Self { session, shared_id: None, born: birth(process.pid), process, seen: None, looked_at: 0 }
    }

    pub fn is_of(&self, process: &Process) -> bool {
        self.process == *process
    }

    pub fn pid(&self) -> u32 {
        self.process.pid
    }

    pub fn is_alive(&self) -> bool {
        process_alive::state(self.process.pid.into()).is_alive() && birth(self.process.pid) == self.born
    }

    /// The id that its agent gives the session.
    fn own_id(&self) -> &SessionId {
        self.shared_id.as_ref().unwrap_or(&self.session)
    }

    pub fn status_folder(&self) -> Option<&Path> {
        self.process.status_file.as_ref()?.parent()
    }

    pub fn title(&self) -> Option<String> {
        claude::title(self.process.status_file.as_ref()?, self.own_id())
    }

    /// Tells the station the session's status. Returns whether its process still runs it.
    pub fn look(&mut self, now: Millis, station: &mut Station) -> bool {
        if !self.is_alive() {
            return false;
        }
        let look = self.process.status_file.as_ref().map_or(Look::Nothing, |file| claude::look(file, self.own_id()));
        let seen = match look {
            Look::Doing(doing, written) => Some(self.date(now, slopdeck_client::now(), doing, written)),
            Look::Elsewhere(written) => Some(self.date(now, slopdeck_client::now(), Doing::Idle, written)),
            Look::Hidden => self.seen,
            Look::Nothing => None,
        };
        let status = seen.map(|(status, _)| status);
        if seen != self.seen {
            info!("status {} {status:?}", self.session);
        }
        self.seen = seen;
        self.looked_at = now;
        station.observe(now, &self.session, status);
        !matches!(look, Look::Elsewhere(_)) || station.needs_watching(now, &self.session)
    }

    /// Puts a status on our clock. The time of day can be set, so it only refines a time between our last two looks.
    fn date(&self, now: Millis, time_of_day: Millis, doing: Doing, written: Millis) -> (Status, Millis) {
        /// A status is stamped a little before its file is written.
        const WRITING: Millis = 200;

        let unchanged = self.seen.filter(|(status, then)| (status.doing, *then) == (doing, written));
        unchanged.unwrap_or_else(|| {
            let after_last = self.seen.map_or(0, |(status, _)| status.since + 1);
            let earliest = self.looked_at.saturating_sub(WRITING).max(after_last);
            (Status { doing, since: now.saturating_sub(time_of_day.saturating_sub(written)).max(earliest) }, written)
        })
    }
}

/// When a process started, on Linux. A dead one that its parent has yet to collect, as tmux may never do, has no birth.
fn birth(pid: u32) -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|state| *state != "Z")?;
    fields.nth(18)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use slopdeck_core::station::{Build, Notes};

    use super::*;

    fn watch(pid: u32) -> (Watch, Station) {
        (
            Watch::new("s".into(), Process { pid, status_file: None }),
            Station::new(0, Build::default(), Notes::default(), || [0; 24]),
        )
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_killed_process_is_dead_before_its_parent_collects_it() {
        let mut child = std::process::Command::new("sleep").arg("600").spawn().unwrap();
        let (mut watch, mut station) = watch(child.id());
        assert!(watch.look(0, &mut station));
        child.kill().unwrap();
        let died = (0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            !watch.look(0, &mut station)
        });
        child.wait().unwrap();
        assert!(died);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn another_process_with_the_same_id_is_not_the_agent() {
        let (mut watch, mut station) = watch(std::process::id());
        watch.born = watch.born.map(|born| born + 1);
        assert!(!watch.look(0, &mut station));
    }

    #[test]
    fn a_status_is_dated_between_two_looks_however_the_time_of_day_is_set() {
        let (mut watch, _) = watch(1);
        watch.looked_at = 50_000;
        let since = |time_of_day| watch.date(50_050, time_of_day, Doing::Idle, 9_000_000).0.since;
        assert_eq!([9_000_030, 1000, 99_000_000].map(since), [50_020, 50_050, 49_800]);
    }
}
