//! A process's place in a terminal, and the commands that are run on its behalf.

use std::{
    collections::HashMap,
    io::{self, Seek},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{Search, processes::Process, table, whereabouts::Obstacle};

const POLL: Duration = Duration::from_millis(5);

pub struct Seat<'a> {
    /// The process that made the terminal: a terminal program, a tmux server, an ssh server or the like.
    pub owner: &'a Process,
    /// The owner's child, from which everything in this terminal descends.
    pub shell: &'a Process,
    /// The terminal's device, such as `/dev/pts/3`. Windows has none.
    pub tty: Option<String>,
    variables: HashMap<String, String>,
    deadline: Instant,
}

impl<'a> Seat<'a> {
    /// `None` if the process is in no terminal.
    pub(crate) fn of(search: &'a Search, pid: u32) -> Option<Self> {
        let processes = &search.processes;
        let shell = if cfg!(windows) {
            let has_terminal_as_parent =
                |process: &&Process| processes.parent_of(process).is_some_and(|it| table::find(&it.name).is_some());
            processes.lineage(pid).find(has_terminal_as_parent)?
        } else {
            processes.get(processes.get(pid)?.leader?)?
        };
        let owner = processes.parent_of(shell)?;
        // Some programs hide their variables, and have them from their shell.
        let within = processes.lineage(pid).take_while(|process| process.pid != owner.pid);
        let variables = within.map(|process| process.details().variables).find(|variables| !variables.is_empty())?;
        let mut seat = Self { owner, shell, tty: None, variables, deadline: search.deadline };
        if cfg!(unix) {
            let name = seat.run(&["ps", "-o", "tty=", "-p", &pid.to_string()]).ok()?;
            if name.starts_with('?') {
                return None;
            }
            seat.tty = Some(format!("/dev/{name}"));
        }
        Some(seat)
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Runs a program with no shell, and returns what it printed. It gets the session's variables, since those say where
    /// the programs, the screen and the message bus are.
    pub fn run(&self, words: &[impl AsRef<str>]) -> Result<String, Obstacle> {
        let (program, arguments) = words.split_first().ok_or(Obstacle::Failed)?;
        let mut command = Command::new(program.as_ref());
        command.args(arguments.iter().map(AsRef::as_ref)).env_clear().envs(&self.variables);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        match self.output(&mut command) {
            Ok(Some(output)) => Ok(output.trim().into()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Obstacle::Missing(program.as_ref().into())),
            Ok(None) | Err(_) => Err(Obstacle::Failed),
        }
    }

    /// `None` if the command fails or takes too long. A pipe would stay open in any editor that the command starts.
    fn output(&self, command: &mut Command) -> io::Result<Option<String>> {
        let mut file = tempfile::tempfile()?;
        let mut child = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(Stdio::null()).spawn()?;
        while child.try_wait()?.is_none() && Instant::now() < self.deadline {
            thread::sleep(POLL);
        }
        child.kill()?;
        if !child.wait()?.success() {
            return Ok(None);
        }
        file.rewind()?;
        io::read_to_string(file).map(Some)
    }
}
