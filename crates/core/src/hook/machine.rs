//! The questions that only a workstation can answer, such as what a file holds. The gateway has no answers to them.

use slopdeck_grader::{Grader, Subject, Verdict};

use super::{cut, json::Object, place::SEPARATORS};
use crate::wire::{Lesson, Risk};

const TASK_CHARS: usize = 120;

/// The machine that a hook came from.
pub trait Machine {
    /// Reads the regular file at an absolute path. It must return promptly, whatever is at that path.
    ///
    /// # Errors
    /// If there is no such file, or it is not text of at most [`FILE_BYTES`](crate::limits::FILE_BYTES).
    fn read(&self, path: &str) -> Result<File, Unread>;

    /// What grades its calls.
    fn grader(&self) -> Grader {
        Grader::bounded()
    }

    /// Grades a call by what it would do, as far as this machine can see that. It must return within about a second.
    fn judge(&self, subject: Subject<'_>, spot: Spot<'_>) -> Judgement {
        self.grader().keeping(spot.project).judge(subject).into()
    }
}

/// Where a call is made.
#[derive(Clone, Copy, Debug)]
pub struct Spot<'a> {
    /// Its session's project folder.
    pub project: &'a str,
    /// The folder in which it runs. Empty if that is not known.
    pub folder: &'a str,
    /// The tool's name.
    pub tool: &'a str,
}

/// What a machine makes of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    /// Its grade.
    pub risk: Risk,
    /// Whether a person's rule refuses it without asking.
    pub is_denied: bool,
    /// The rules that a card may offer to make.
    pub lessons: Vec<Lesson>,
}

impl From<Risk> for Judgement {
    fn from(risk: Risk) -> Self {
        Self { risk, is_denied: false, lessons: Vec::new() }
    }
}

impl From<Verdict<'_>> for Judgement {
    fn from(verdict: Verdict<'_>) -> Self {
        Self { is_denied: verdict.is_denied, ..verdict.risk.into() }
    }
}

/// A text file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path, with every symbolic link followed.
    pub path: String,
    /// What it holds.
    pub text: String,
}

/// Why a file was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    /// Nothing is at the path.
    Missing,
    /// It is not UTF-8 text.
    Binary,
    /// It is a folder, a FIFO, a socket or a device.
    Special,
    /// It is over the limit.
    TooLarge,
    /// Reading it failed, or took too long.
    Failed,
    /// The hook is being read on another machine.
    Elsewhere,
}

/// A grader alone sees no files, as the gateway cannot see a workstation's.
impl Machine for Grader {
    fn read(&self, _: &str) -> Result<File, Unread> {
        Err(Unread::Elsewhere)
    }

    fn grader(&self) -> Grader {
        self.clone()
    }
}

/// The description that a subagent was started with. Claude Code keeps it in an undocumented file beside the session's
/// transcript, so a file that is missing or has a new shape costs only the task.
pub fn subagent_task(machine: &dyn Machine, payload: &Object<'_>) -> Option<String> {
    let subagent = payload.name("agent_id").filter(|id| !id.contains(SEPARATORS))?;
    let transcript = payload.text("transcript_path")?;
    let path = format!("{}/subagents/agent-{subagent}.meta.json", transcript.strip_suffix(".jsonl")?);
    let file = machine.read(&path).ok()?;
    let task = serde_json::from_str::<Object<'_>>(&file.text).ok()?.name("description")?;
    Some(cut::line(&task, TASK_CHARS))
}

/// Whether the user's or the project's settings turn auto mode off. Claude Code's dialog then leaves that mode out,
/// yet it still obeys a hook that asks for it.
pub fn disables_auto_mode(machine: &dyn Machine, payload: &Object<'_>, project: &str) -> bool {
    let disables = |settings: &Object<'_>| settings.text("disableAutoMode").is_some_and(|value| value == "disable");
    // A transcript is at `<config folder>/projects/<project>/<session>.jsonl`.
    let transcript = payload.text("transcript_path").unwrap_or_default();
    let user = transcript.rsplitn(4, SEPARATORS).nth(3).map(|config| format!("{config}/settings.json"));
    let of_project = ["settings.json", "settings.local.json"].map(|name| format!("{project}/.claude/{name}"));
    user.iter().chain(&of_project).filter_map(|path| machine.read(path).ok()).any(|file| {
        serde_json::from_str::<Object<'_>>(&file.text).is_ok_and(|settings| {
            disables(&settings) || settings.raw("permissions").and_then(Object::of).as_ref().is_some_and(disables)
        })
    })
}
