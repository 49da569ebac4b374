//! Dispatch: one headless run of Claude Code at a time, with its output saved.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Child, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde::{Deserialize, de::IgnoredAny};
use slopdeck_client::files;

use crate::{
    action::Settings,
    log,
    pad::{Failure, Input, Outcome, Run},
    services::{Inbox, Letter},
    workstation::Workstation,
};

/// The part of `--output-format json` that the key reads.
#[derive(Deserialize)]
struct Summary {
    is_error: bool,
    #[serde(default)]
    result: String,
    #[serde(default)]
    permission_denials: Vec<IgnoredAny>,
}

/// A run. A message on it cancels the run; dropping it does not.
pub type Cancel = mpsc::Sender<()>;

pub fn start(workstation: Workstation, key: String, settings: Settings, inbox: Inbox) -> Cancel {
    let (cancel, cancelled) = mpsc::channel();
    thread::spawn(move || {
        let output = workstation.data.join("dispatch").join(log::stamp());
        let run = match spawn(&workstation, &settings, &output) {
            Ok(child) => {
                let run = follow(child, &cancelled, &output);
                log::line(format_args!("dispatch ended as {run:?}; its output is in {}", output.display()));
                inbox.post(Letter::Note {
                    key: key.clone(),
                    note: format!("The last run's output is in {}", output.display()),
                });
                run
            }
            Err(failure) => {
                inbox.outcome(key.clone(), Outcome::Failed(failure));
                Run::Failed
            }
        };
        inbox.input(Input::RunEnded { key, run });
    });
    cancel
}

/// A folder as people type or paste it: in quotes, or from `~`.
fn folder(typed: &str) -> PathBuf {
    let path = Path::new(typed.trim().trim_matches(['"', '\'']));
    path.strip_prefix("~")
        .ok()
        .zip(std::env::home_dir())
        .map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

fn spawn(workstation: &Workstation, settings: &Settings, output: &Path) -> Result<Child, Failure> {
    let folder = folder(&settings.folder);
    if !folder.is_absolute() || !folder.is_dir() {
        return Err(Failure::new("NO FOLDER", format!("{} is not the full path of a folder.", folder.display())));
    }
    let missing =
        || Failure::new("NO CLAUDE", "claude was not found. Run `slopdeck keypad install` from a shell that has it.");
    let mut command = workstation.command("claude").ok_or_else(missing)?;
    // The mode is pinned so that the key's tools, and the user's own allow rules, are all that can run.
    command.args(["--print", "--output-format", "json", "--permission-mode", "dontAsk"]);
    command.args(["--settings", r#"{"disableAllHooks":true}"#]);
    let tools: Vec<_> = settings.tools.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if !tools.is_empty() {
        command.arg(format!("--allowedTools={}", tools.join(",")));
    }
    // Straight into files, so that nothing is lost if the plugin goes first.
    let create = |name| {
        files::create_private_dir(output).and_then(|()| files::private().create_new(true).open(output.join(name)))
    };
    let spawned = create("result.json").and_then(|result| {
        command.current_dir(&folder).stdin(Stdio::piped()).stdout(result).stderr(create("errors.txt")?).spawn()
    });
    let mut child = spawned.map_err(|error| Failure::new("FAILED", format!("claude did not start: {error}")))?;
    // On its input, the prompt cannot be taken for a flag or seen in the list of processes.
    let input = child.stdin.take();
    let prompt = settings.prompt.clone();
    thread::spawn(move || input.map(|mut input| input.write_all(prompt.as_bytes())));
    Ok(child)
}

fn follow(mut child: Child, cancelled: &mpsc::Receiver<()>, output: &Path) -> Run {
    let succeeded = loop {
        match child.try_wait() {
            Ok(None) if cancelled.try_recv().is_ok() => {
                end(&mut child);
                return Run::Stopped;
            }
            Ok(None) => thread::sleep(Duration::from_millis(100)),
            ended => break ended.is_ok_and(|status| status.is_some_and(|status| status.success())),
        }
    };
    let Some(summary) =
        fs::read(output.join("result.json")).ok().and_then(|bytes| serde_json::from_slice::<Summary>(&bytes).ok())
    else {
        return Run::Failed;
    };
    let saved = files::write_private(&output.join("answer.md"), summary.result.as_bytes());
    match summary {
        _ if !succeeded || summary.is_error || saved.is_err() => Run::Failed,
        _ if !summary.permission_denials.is_empty() => Run::Denied,
        _ => Run::Done,
    }
}

/// Asks first where the system can, since only then does Claude Code end the commands that it started.
fn end(child: &mut Child) {
    let pid = sysinfo::Pid::from_u32(child.id());
    let mut system = sysinfo::System::new();
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), true);
    if system.process(pid).and_then(|process| process.kill_with(sysinfo::Signal::Term)) == Some(true) {
        for _ in 0..50 {
            if !matches!(child.try_wait(), Ok(None)) {
                return;
            }
            thread::sleep(Duration::from_millis(100));
        }
    }
    let _ = child.kill().and_then(|()| child.wait());
}
