//! A response that is written a piece at a time, through a bounded queue.

use std::{
    cell::RefCell,
    mem,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use futures::Stream;
use worker::{Response, ResponseBuilder};

/// Room for every held card at its largest, which a deck is sent at once on connecting.
const MOST_QUEUED: usize = 4 * 1024 * 1024;

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    waker: Option<Waker>,
    closed: bool,
}

/// The writing end.
#[derive(Clone, Default)]
pub struct Outlet(Rc<RefCell<Queue>>);

impl Outlet {
    /// The response that this outlet writes to.
    pub fn respond(&self, response: ResponseBuilder, content_type: &str) -> worker::Result<Response> {
        // Without these, a proxy compresses or buffers the stream, and so holds its pieces back. The last is for nginx.
        response
            .with_header("content-type", content_type)?
            .with_header("content-encoding", "identity")?
            .with_header("cache-control", "no-store, no-transform")?
            .with_header("x-accel-buffering", "no")?
            .from_stream(Body(self.0.clone()))
    }

    /// False once it was ended, or its client left or fell too far behind. Only a write finds out that one left.
    pub fn is_open(&self) -> bool {
        !self.0.borrow().closed
    }

    /// Whether it has ended, and all that it held has been read.
    pub fn is_spent(&self) -> bool {
        !self.is_open() && self.0.borrow().bytes.is_empty()
    }

    /// Takes what is queued, for an outlet that has no response of its own.
    pub fn take(&self) -> Vec<u8> {
        mem::take(&mut self.0.borrow_mut().bytes)
    }

    pub fn write(&self, text: &str) {
        self.change(|queue| {
            if queue.bytes.len() + text.len() > MOST_QUEUED {
                queue.bytes = Vec::new();
                queue.closed = true;
            } else if !queue.closed {
                queue.bytes.extend_from_slice(text.as_bytes());
            }
        });
    }

    /// Ends the response, after what is queued.
    pub fn end(&self) {
        self.change(|queue| queue.closed = true);
    }

    fn change(&self, change: impl FnOnce(&mut Queue)) {
        change(&mut self.0.borrow_mut());
        let waker = self.0.borrow_mut().waker.take();
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

/// The reading end, which the runtime drops when the client has gone.
struct Body(Rc<RefCell<Queue>>);

impl Stream for Body {
    type Item = worker::Result<Vec<u8>>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut queue = self.0.borrow_mut();
        if !queue.bytes.is_empty() {
            Poll::Ready(Some(Ok(mem::take(&mut queue.bytes))))
        } else if queue.closed {
            Poll::Ready(None)
        } else {
            queue.waker = Some(context.waker().clone());
            Poll::Pending
        }
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        *self.0.borrow_mut() = Queue { closed: true, ..Queue::default() };
    }
}
