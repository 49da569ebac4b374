//! Answers requests, a line of JSON each, until the parent closes our input.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;
use std::time::Instant;

use serde_json::{Value, json};
use slopdeck_client::say_aside;

use crate::desktop::Desktop;
use crate::failure::Failure;
use crate::request::Request;

/// One action, and the ids of the requests that it answers.
struct Job {
    request: Result<Request, Failure>,
    ids: Vec<Value>,
    asked: Instant,
}

impl Job {
    fn parse(line: &[u8]) -> Self {
        let id = serde_json::from_slice::<Value>(line).ok().and_then(|request| request.get("id").cloned());
        let request = serde_json::from_slice(line)
            .map_err(|error| Failure::refused("BAD ASK", format!("Cannot understand the request: {error}")));
        Self { request, ids: vec![id.unwrap_or_default()], asked: Instant::now() }
    }

    fn absorb(&mut self, next: &mut Self) -> bool {
        let absorbed = self.request.iter_mut().zip(&next.request).any(|(request, next)| request.absorb(next));
        if absorbed {
            self.ids.append(&mut next.ids);
        }
        absorbed
    }
}

pub fn run(mut desktop: Desktop) -> io::Result<()> {
    let (queue, arrivals) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        lines.filter(|line| !line.trim_ascii().is_empty()).try_for_each(|line| queue.send(Job::parse(&line)).ok())
    });
    let mut jobs: Vec<Job> = Vec::new();
    let mut logged = String::new();
    loop {
        if jobs.is_empty() {
            let Ok(job) = arrivals.recv() else { return Ok(()) };
            jobs.push(job);
        }
        jobs.extend(arrivals.try_iter());
        jobs.dedup_by(|next, kept| kept.absorb(next));
        let Job { request, ids, asked } = jobs.remove(0);
        let polling = matches!(request, Ok(Request::Status));
        let outcome = request.and_then(|request| desktop.run(&request, asked));
        let mut reply = match &outcome {
            Ok(done) => json!(done),
            Err(failure) => {
                // A key that polls a closed app would otherwise fill the log.
                if !polling || logged != failure.message {
                    say_aside!("{}", failure.message);
                    logged.clone_from(&failure.message);
                }
                json!(failure)
            }
        };
        reply["ok"] = outcome.is_ok().into();
        for id in ids {
            reply["id"] = id;
            writeln!(io::stdout(), "{reply}")?;
        }
    }
}
