//! Puts a time limit on work that has none of its own.

use std::{sync::mpsc, thread, time::Duration};

/// Does the work on another thread. `None` if it panics or takes too long, and then that thread is left to itself.
pub fn within<T: Send + 'static>(patience: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, outcome) = mpsc::channel();
    thread::Builder::new().spawn(move || _ = sender.send(work())).ok()?;
    outcome.recv_timeout(patience).ok()
}
