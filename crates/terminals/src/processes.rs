//! This machine's processes at one moment.

use std::{
    collections::HashMap,
    ffi::OsString,
    iter::successors,
    path::{Path, PathBuf},
};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Windows gives a dead parent's id to later processes, so a line of ancestors can run in a circle.
const MOST_ANCESTORS: usize = 64;

pub struct Process {
    pub pid: u32,
    pub name: String,
    parent: Option<u32>,
    /// The first process of its terminal, which is usually a shell.
    pub leader: Option<u32>,
}

/// What is read only of the few processes that matter.
#[derive(Default)]
pub struct Details {
    /// Without the program's own name.
    pub arguments: Vec<OsString>,
    /// Empty if the system hides them.
    pub variables: HashMap<String, String>,
    pub folder: Option<PathBuf>,
}

pub struct Processes(HashMap<u32, Process>);

impl Processes {
    pub fn now() -> Self {
        let system = read(ProcessesToUpdate::All, ProcessRefreshKind::nothing());
        let processes = system.processes().values().map(|process| Process {
            pid: process.pid().as_u32(),
            name: process.name().to_string_lossy().into_owned(),
            parent: process.parent().map(Pid::as_u32),
            leader: process.session_id().map(Pid::as_u32),
        });
        Self(processes.map(|process| (process.pid, process)).collect())
    }

    pub fn get(&self, pid: u32) -> Option<&Process> {
        self.0.get(&pid)
    }

    pub fn all(&self) -> impl Iterator<Item = &Process> {
        self.0.values()
    }

    pub fn parent_of(&self, process: &Process) -> Option<&Process> {
        self.get(process.parent?)
    }

    /// The process, then its parent, and so on.
    pub fn lineage(&self, pid: u32) -> impl Iterator<Item = &Process> {
        successors(self.get(pid), |process| self.parent_of(process)).take(MOST_ANCESTORS)
    }
}

impl Process {
    pub fn details(&self) -> Details {
        let pid = Pid::from_u32(self.pid);
        let always = UpdateKind::Always;
        let kind = ProcessRefreshKind::nothing().with_cmd(always).with_environ(always).with_cwd(always);
        let system = read(ProcessesToUpdate::Some(&[pid]), kind);
        let Some(process) = system.process(pid) else { return Details::default() };
        let variables = process.environ().iter().filter_map(|variable| variable.to_str()?.split_once('='));
        Details {
            arguments: process.cmd().iter().skip(1).cloned().collect(),
            variables: variables.map(|(name, value)| (name.into(), value.into())).collect(),
            folder: process.cwd().map(Path::to_path_buf),
        }
    }
}

/// Whether a process runs. One that has ended and is yet to be collected by its parent does not.
pub fn is_running(pid: u32) -> bool {
    let pid = Pid::from_u32(pid);
    let system = read(ProcessesToUpdate::Some(&[pid]), ProcessRefreshKind::nothing());
    system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie)
}

fn read(which: ProcessesToUpdate<'_>, kind: ProcessRefreshKind) -> System {
    // sysinfo would otherwise keep a file open for every process.
    sysinfo::set_open_files_limit(0);
    let mut system = System::new();
    system.refresh_processes_specifics(which, true, kind.without_tasks());
    system
}
