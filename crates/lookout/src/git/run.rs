//! Runs git so that it runs nothing else, writes nothing, and reaches no network.

use std::{
    cell::RefCell,
    collections::HashMap,
    env,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    rc::Rc,
    sync::mpsc,
    thread,
    time::Instant,
};

use super::{Checkout, Repository};
use crate::{Doubt, Seen};

/// A file system monitor and a hook are programs that a repository's settings can name.
const SETTINGS: [&str; 4] =
    ["core.fsmonitor=false", "core.hooksPath=/dev/null", "core.quotePath=false", "protocol.allow=never"];
const VARIABLES: [(&str, &str); 4] =
    [("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("LC_ALL", "C")];
/// With one of these, the agent's own git works on something other than what is looked at.
const REDIRECTIONS: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

pub struct Output {
    pub code: i32,
    pub bytes: Vec<u8>,
}

/// The folder, the arguments and the input.
type Question = (PathBuf, Vec<String>, String);

pub struct Git {
    deadline: Instant,
    /// What was asked ahead of need.
    begun: RefCell<HashMap<Question, Running>>,
    answers: RefCell<HashMap<Question, Rc<Output>>>,
}

impl Git {
    pub fn new(deadline: Instant) -> Self {
        Self { deadline, begun: RefCell::default(), answers: RefCell::default() }
    }

    pub fn open(&self, repository: Repository) -> Seen<Checkout<'_>> {
        if REDIRECTIONS.iter().any(|name| env::var_os(name).is_some()) {
            return Err(Doubt);
        }
        Checkout::new(self, repository)
    }

    /// Starts git on a question that `run` will be asked later, so that other work can go on meanwhile.
    pub fn begin(&self, top: &Path, arguments: Vec<String>) -> Seen<()> {
        let question = (top.to_owned(), arguments, String::new());
        if !self.answers.borrow().contains_key(&question) {
            let running = self.start(top, &question)?;
            self.begun.borrow_mut().insert(question, running);
        }
        Ok(())
    }

    pub fn run(&self, folder: &Path, top: &Path, arguments: Vec<String>, input: &str) -> Seen<Rc<Output>> {
        let question = (folder.to_owned(), arguments, input.to_owned());
        if let Some(known) = self.answers.borrow().get(&question) {
            return Ok(known.clone());
        }
        let begun = self.begun.borrow_mut().remove(&question);
        let running = match begun {
            Some(running) => running,
            None => self.start(top, &question)?,
        };
        let output = Rc::new(running.finish(self.deadline)?);
        self.answers.borrow_mut().insert(question, output.clone());
        Ok(output)
    }

    fn start(&self, top: &Path, (folder, arguments, input): &Question) -> Seen<Running> {
        if Instant::now() >= self.deadline {
            return Err(Doubt);
        }
        let mut command = Command::new(program(top).ok_or(Doubt)?);
        command.current_dir(folder).envs(VARIABLES);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        Running::start(&mut command, input.clone())
    }
}

/// A git process, which is ended when this is dropped.
struct Running {
    child: Child,
    printed: mpsc::Receiver<io::Result<Vec<u8>>>,
}

impl Running {
    fn start(command: &mut Command, input: String) -> Seen<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut stdin = child.stdin.take().ok_or(Doubt)?;
        let mut stdout = child.stdout.take().ok_or(Doubt)?;
        let (sender, printed) = mpsc::channel();
        if !input.is_empty() {
            thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes));
        });
        Ok(Self { child, printed })
    }

    fn finish(mut self, deadline: Instant) -> Seen<Output> {
        let time_left = deadline.saturating_duration_since(Instant::now());
        let bytes = self.printed.recv_timeout(time_left).map_err(|_| Doubt)??;
        let code = self.child.wait()?.code().ok_or(Doubt)?;
        Ok(Output { code, bytes })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The first git on the `PATH` that is not the project's own.
fn program(top: &Path) -> Option<PathBuf> {
    let is_home = env::home_dir().is_some_and(|home| home == top);
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
    let outside = folders.iter().filter(|folder| folder.is_absolute() && (is_home || !folder.starts_with(top)));
    outside.map(|folder| folder.join(format!("git{}", env::consts::EXE_SUFFIX))).find(|program| program.is_file())
}
