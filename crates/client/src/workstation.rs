//! Judges a call on this machine: by the person's rules, by a look at the files, and by what its session has done.

use std::{
    env,
    path::Path,
    sync::{Arc, LazyLock, mpsc},
    thread,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use slopdeck_core::{
    hook::{File, Judgement, Machine, Spot, Unread},
    wire::{Lesson, LessonScope, Risk, Tier},
};
use slopdeck_grader::{Grader, Subject};
use slopdeck_lookout::{Authorship, Look, Repository};

use crate::{Disk, hooks::Gate};

/// A look gives up by itself before this. Only a disk that has stopped answering keeps it longer.
const PATIENCE: Duration = Duration::from_secs(1);

/// What a station remembers of one session for the gate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The rules that were made for this session.
    pub rules: Vec<String>,
    /// The files that it has written.
    pub authorship: Authorship,
}

type Recall = Box<dyn FnOnce() -> Memory + Send>;

/// This machine's files, and the person's own rules for grading calls.
#[derive(Clone)]
pub struct Workstation {
    grader: Arc<Grader>,
    /// Most calls are judged without it.
    memory: Arc<LazyLock<Memory, Recall>>,
    /// The gates for which a card may offer a rule.
    gates: Vec<Gate>,
}

impl Workstation {
    /// One that remembers nothing and offers no rules.
    pub fn new(grader: Grader) -> Self {
        Self { grader: grader.into(), memory: Arc::new(LazyLock::new(Box::new(Memory::default))), gates: Vec::new() }
    }

    /// The same for the session of which `recall` tells.
    #[must_use]
    pub fn remembering(&self, recall: impl FnOnce() -> Memory + Send + 'static) -> Self {
        Self { memory: Arc::new(LazyLock::new(Box::new(recall))), ..self.clone() }
    }

    /// Also works out which rules would let a call pass these gates.
    #[must_use]
    pub fn teaching(self, gates: Vec<Gate>) -> Self {
        Self { gates, ..self }
    }

    fn by_text(&self, subject: Subject<'_>, spot: Spot<'_>) -> Judgement {
        self.grader().keeping(spot.project).judge(subject).into()
    }

    fn look(&self, subject: Subject<'_>, spot: Spot<'_>) -> Judgement {
        if !Path::new(spot.folder).is_absolute() || !Path::new(spot.folder).is_dir() {
            return self.by_text(subject, spot);
        }
        let authorship = || &self.memory.authorship;
        let look = Look::new(Path::new(spot.project), &authorship);
        let mut grader = self.grader().keeping(spot.project);
        let mut verdict = grader.judge_in(subject, &look, spot.folder);
        if verdict.risk.tier < Tier::High {
            return verdict.into();
        }
        if !self.memory.rules.is_empty() {
            grader = grader.for_session(&self.memory.rules);
            look.start_over();
            verdict = grader.judge_in(subject, &look, spot.folder);
        }

        let is_taught =
            self.gates.iter().any(Gate::is_on_high_risk) && !self.gates.iter().any(|it| it.names(spot.tool));
        let lines = if is_taught && verdict.risk.tier == Tier::High { verdict.rules_to_allow() } else { None };
        // There are calls that no rule may lower, so each is tried before it is offered.
        let works = |lesson: &Lesson| {
            look.start_over();
            grader.clone().for_session(&lesson.lines).judge_in(subject, &look, spot.folder).risk.tier < Tier::High
        };
        let lessons = lines.iter().flat_map(|lines| lessons(lines, Path::new(spot.folder))).filter(works).collect();
        Judgement { lessons, ..verdict.into() }
    }
}

impl Machine for Workstation {
    fn read(&self, path: &str) -> Result<File, Unread> {
        Disk.read(path)
    }

    fn grader(&self) -> Grader {
        Grader::clone(&self.grader)
    }

    fn judge(&self, subject: Subject<'_>, spot: Spot<'_>) -> Judgement {
        let call = OwnedCall::new(subject, spot);
        let this = self.clone();
        let (sender, outcome) = mpsc::channel();
        thread::spawn(move || sender.send(this.look(call.subject(), call.spot())));
        match outcome.recv_timeout(PATIENCE) {
            Ok(judgement) => judgement,
            Err(mpsc::RecvTimeoutError::Timeout) => self.by_text(subject, spot),
            Err(mpsc::RecvTimeoutError::Disconnected) => Risk::new(Tier::High, "could not be graded").into(),
        }
    }
}

fn lessons(lines: &[String], folder: &Path) -> Vec<Lesson> {
    let mut lessons = vec![Lesson { scope: LessonScope::Session, lines: lines.to_vec() }];
    if let Some(repository) = dunce::canonicalize(folder).ok().and_then(|folder| Repository::around(&folder)) {
        let main = repository.main();
        let from_home = env::home_dir().and_then(|home| Some(Path::new("~").join(main.strip_prefix(home).ok()?)));
        let mut place = from_home.unwrap_or(main).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if place.contains(' ') {
            place = format!("\"{place}\"");
        }
        let lines = lines.iter().map(|line| format!("in {place} {line}")).collect();
        lessons.push(Lesson { scope: LessonScope::Repository, lines });
    }
    lessons
}

/// A call that another thread can keep, since that thread may outlast the wait for it.
struct OwnedCall {
    language: Language,
    text: String,
    project: String,
    folder: String,
    tool: String,
}

enum Language {
    Shell,
    PowerShell,
    Mcp { tool: String },
}

impl OwnedCall {
    fn new(subject: Subject<'_>, Spot { project, folder, tool }: Spot<'_>) -> Self {
        let (language, text) = match subject {
            Subject::Command(command) => (Language::Shell, command),
            Subject::PowerShell(command) => (Language::PowerShell, command),
            Subject::Mcp { tool, arguments } => (Language::Mcp { tool: tool.into() }, arguments),
        };
        Self { language, text: text.into(), project: project.into(), folder: folder.into(), tool: tool.into() }
    }

    fn subject(&self) -> Subject<'_> {
        match &self.language {
            Language::Shell => Subject::Command(&self.text),
            Language::PowerShell => Subject::PowerShell(&self.text),
            Language::Mcp { tool } => Subject::Mcp { tool, arguments: &self.text },
        }
    }

    fn spot(&self) -> Spot<'_> {
        Spot { project: &self.project, folder: &self.folder, tool: &self.tool }
    }
}
