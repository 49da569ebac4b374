//! What Claude Code tells of itself besides a hook's payload.

use std::{env, fs};

use serde::{Deserialize, Serialize};
use slopdeck_core::{Millis, wire::SessionId};

/// Whether nobody sits at the terminal, as under `claude -p`.
pub fn is_unattended() -> bool {
    match env::var("CLAUDE_CODE_SESSION_ATTENDED") {
        Ok(attended) => attended == "0",
        Err(_) => env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry == "sdk-cli"),
    }
}

pub fn is_alive(pid: u32) -> bool {
    process_alive::state(pid.into()).is_alive() && !is_zombie(pid)
}

/// A dead process keeps its id until its parent collects it, which tmux or a container's first process may never do.
fn is_zombie(pid: u32) -> bool {
    cfg!(target_os = "linux")
        && fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('Z')))
}

/// The Claude Code that runs a session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Undocumented, so its absence or a new shape costs only precision.
    pub status_file: Option<String>,
}

/// What Claude Code is doing, and since when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub doing: Doing,
    pub since: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doing {
    Working,
    /// A prompt is on the screen.
    Asking,
    Idle,
    /// One of its own menus is open, which hides what it was doing.
    InMenu,
    /// It has moved on to another session, as after `/clear`.
    Elsewhere,
}

impl Process {
    /// The one that started this hook.
    pub fn parent() -> Option<Self> {
        let pid: u32 = env::var("CLAUDE_PID").ok()?.parse().ok().filter(|pid| *pid > 0)?;
        let file = slopdeck_client::claude_folder().map(|folder| folder.join(format!("sessions/{pid}.json")));
        Some(Self { pid, status_file: file.and_then(|file| file.into_os_string().into_string().ok()) })
    }

    pub fn is_alive(&self) -> bool {
        is_alive(self.pid)
    }

    pub fn status(&self, session: &SessionId) -> Option<Status> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct File {
            session_id: SessionId,
            status: String,
            waiting_for: Option<String>,
            status_updated_at: Millis,
        }

        let file: File = serde_json::from_slice(&fs::read(self.status_file.as_ref()?).ok()?).ok()?;
        let doing = match (file.status.as_str(), file.waiting_for.as_deref()) {
            _ if file.session_id != *session => Doing::Elsewhere,
            ("busy", _) => Doing::Working,
            ("waiting", Some("dialog open")) => Doing::InMenu,
            ("waiting", _) => Doing::Asking,
            // `shell` is idle with a command left running in the background.
            ("idle" | "shell", _) => Doing::Idle,
            _ => return None,
        };
        Some(Status { doing, since: file.status_updated_at })
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{process::Command, thread, time::Duration};

    use super::is_alive;

    #[test]
    fn a_killed_process_is_dead_before_its_parent_collects_it() {
        let mut child = Command::new("sleep").arg("600").spawn().unwrap();
        assert!(is_alive(child.id()));
        child.kill().unwrap();
        let died = (0..3000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            !is_alive(child.id())
        });
        child.wait().unwrap();
        assert!(died);
    }
}
