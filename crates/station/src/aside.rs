//! Runs whatever touches a project's files on a thread of its own.
//!
//! Such work can wait for ever, on a network drive that has gone or on a macOS dialog that asks for consent. It must then
//! hold up neither the thread that decides nor the pool that the link shares.

use std::{thread, time::Duration};

use tokio::{sync::oneshot, time::timeout};

/// Long enough for a look at a few small files on a disk that answers.
pub const GLANCE: Duration = Duration::from_millis(250);

/// `None` if the work panics, or no thread can be started.
pub async fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, outcome) = oneshot::channel();
    thread::Builder::new().spawn(move || _ = sender.send(work())).ok()?;
    outcome.await.ok()
}

/// The same, but also `None` after `patience`.
pub async fn within<T: Send + 'static>(patience: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    timeout(patience, run(work)).await.ok()?
}
