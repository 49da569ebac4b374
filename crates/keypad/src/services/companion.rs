//! A child program that speaks one JSON object a line, and ends when its input does.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use serde_json::Value;
use slopdeck_client::companion;

use crate::{log, pad::Failure, workstation::Workstation};

/// How long after a failed start, or a crash, to try again.
const RETRY: Duration = Duration::from_secs(10);

/// Hears each line, and then why there will be no more.
type Listener = Arc<dyn Fn(Result<Value, Failure>) + Send + Sync>;

pub struct Companion {
    name: &'static str,
    workstation: Workstation,
    listener: Listener,
    running: Option<(mpsc::Sender<Value>, JoinHandle<()>)>,
    tried: Option<Instant>,
}

impl Companion {
    pub fn new(
        name: &'static str,
        workstation: Workstation,
        listener: impl Fn(Result<Value, Failure>) + Send + Sync + 'static,
    ) -> Self {
        Self { name, workstation, listener: Arc::new(listener), running: None, tried: None }
    }

    /// Starts it if need be, and says whether it runs.
    pub fn wake(&mut self) -> bool {
        self.running.take_if(|(_, reader)| reader.is_finished());
        if self.running.is_none() && self.tried.is_none_or(|at| at.elapsed() > RETRY) {
            self.tried = Some(Instant::now());
            let missing =
                || Failure::new("NOT BUILT", format!("{} was not found. {}", self.name, companion::advice(self.name)));
            match self.workstation.command(self.name).ok_or_else(missing).and_then(|command| self.spawn(command)) {
                Ok(running) => self.running = Some(running),
                Err(failure) => (self.listener)(Err(failure)),
            }
        }
        self.running.is_some()
    }

    pub fn send(&mut self, request: Value) -> Result<(), Failure> {
        let sent = self.wake() && self.running.as_ref().is_some_and(|(requests, _)| requests.send(request).is_ok());
        sent.then_some(()).ok_or_else(|| {
            Failure::new("NOT THERE", format!("{} is not running. {}", self.name, companion::advice(self.name)))
        })
    }

    fn spawn(&self, mut command: Command) -> Result<(mpsc::Sender<Value>, JoinHandle<()>), Failure> {
        let name = self.name;
        let listener = Arc::clone(&self.listener);
        let spawned = command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| Failure::new("FAILED", format!("{name} did not start: {error}")))?;
        let mut input = child.stdin.take();
        let output = child.stdout.take();
        let errors = child.stderr.take();
        let (requests, queued) = mpsc::channel::<Value>();
        // Not on the caller's thread: a child that hangs must not freeze the keys.
        thread::spawn(move || {
            queued.iter().all(|request| input.as_mut().is_some_and(|pipe| writeln!(pipe, "{request}").is_ok()))
        });
        thread::spawn(move || lines(errors).for_each(|line| log::line(format_args!("{name}: {line}"))));
        let reader = thread::spawn(move || {
            lines(output).filter_map(|line| serde_json::from_str(&line).ok()).for_each(|reply| listener(Ok(reply)));
            let ending = child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
            log::line(format_args!("{name} ended: {ending}"));
            listener(Err(Failure::new("FAILED", format!("{name} ended: {ending}"))));
        });
        Ok((requests, reader))
    }
}

fn lines(pipe: Option<impl std::io::Read>) -> impl Iterator<Item = String> {
    pipe.into_iter().flat_map(|pipe| BufReader::new(pipe).lines().map_while(Result::ok))
}
