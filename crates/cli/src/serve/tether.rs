//! Starts a program that ends when this process does, even if this one is killed. Each system has its own way.

pub use self::system::*;

/// The kernel signals a child when its parent dies, if the child asks. So this program runs again to ask, and then
/// becomes the program that was wanted.
#[cfg(target_os = "linux")]
mod system {
    use std::{ffi::OsString, io, os::unix::process::CommandExt, path::Path, process};

    use anyhow::{Context, Result, ensure};
    use rustix::process::{Signal, set_parent_process_death_signal};
    use tokio::process::{Child, Command};

    pub struct Tether;

    pub fn command(program: &Path) -> Command {
        // Unlike this program's path, the link still works after an upgrade has replaced the file.
        let mut command = Command::new("/proc/self/exe");
        command.args(["tether", &process::id().to_string(), "--"]).arg(program);
        command
    }

    /// The signal comes when the calling thread ends, so call this on the main thread.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Tether)> {
        // In a group of its own, it does not get the terminal's Ctrl+C.
        Ok((command.process_group(0).stdin(process::Stdio::null()).spawn()?, Tether))
    }

    #[derive(clap::Args)]
    pub struct Args {
        parent: u32,
        program: OsString,
        arguments: Vec<OsString>,
    }

    pub fn run(Args { parent, program, arguments }: &Args) -> Result<()> {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        ensure!(std::os::unix::process::parent_id() == *parent, "the gateway has ended already");
        Err(process::Command::new(program).args(arguments).exec())
            .with_context(|| format!("cannot run {}", program.display()))
    }
}

/// A shell waits beside the program for a pipe from this process to close, and then kills their process group.
#[cfg(all(unix, not(target_os = "linux")))]
mod system {
    use std::{io, path::Path, process::Stdio};

    use tokio::process::{Child, ChildStdin, Command};

    pub type Tether = Option<ChildStdin>;

    pub fn command(program: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"exec 3<&0; (read -r _ <&3; kill -KILL 0) >&- 2>&- & exec "$0" "$@""#]).arg(program);
        command
    }

    pub fn spawn(command: &mut Command) -> io::Result<(Child, Tether)> {
        let mut child = command.process_group(0).stdin(Stdio::piped()).spawn()?;
        let pipe = child.stdin.take();
        Ok((child, pipe))
    }
}

/// Windows kills the processes of a job when the last handle to the job closes.
#[cfg(windows)]
mod system {
    use std::{io, path::Path, process::Stdio};

    use tokio::process::{Child, Command};
    use win32job::{ExtendedLimitInfo, Job};

    pub type Tether = Job;

    pub fn command(program: &Path) -> Command {
        Command::new(program)
    }

    pub fn spawn(command: &mut Command) -> io::Result<(Child, Tether)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        slopdeck_client::background::without_window(command.as_std_mut());
        let child = command.stdin(Stdio::null()).spawn()?;
        job.assign_process(child.raw_handle().ok_or(io::ErrorKind::NotFound)? as isize)?;
        Ok((child, job))
    }
}
