//! One link to the gateway, on threads of its own: a WebSocket, or plain requests where sockets are declined.

use std::{
    sync::{
        Arc, OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError, TryRecvError},
    },
    thread,
    time::{Duration, Instant},
};

use slopdeck_client::{
    gateway::{Error, ErrorKind, Socket, Uplink, Waker},
    station::LinkState,
};
use slopdeck_core::{
    station::{Failure, Pace},
    wire::{Receipt, Update},
};

/// With plain requests, the least time between two that ask for news. A hosted gateway answers them at once unless a
/// card is held, and each counts against its day's allowance.
const ASK_FOR_NEWS: Duration = Duration::from_secs(4);
const ASK_FOR_ANSWER: Duration = Duration::from_millis(250);
/// How long plain requests are used before a socket is tried again, at a quiet moment.
const TRY_SOCKET: Duration = Duration::from_mins(10);

/// What a link tells the station.
pub enum Event {
    Opened(LinkState),
    Receipt(Receipt),
    Failed(Error),
    /// It has ended for no fault, so that another can be tried.
    Spent,
}

/// Each event goes with its link's number, since a link that was dropped may still be heard from.
pub type Events = tokio::sync::mpsc::Sender<(u64, Event)>;

/// Dropping it closes the link.
pub struct Link {
    updates: Option<mpsc::Sender<(Update, Pace)>>,
    waker: Arc<OnceLock<Waker>>,
}

#[derive(Clone)]
struct Carrier {
    uplink: Uplink,
    number: u64,
    events: Events,
}

impl Link {
    pub fn open(uplink: Uplink, number: u64, events: Events) -> Self {
        let ((sender, updates), waker) = (mpsc::channel(), Arc::new(OnceLock::new()));
        let (carrier, its_waker) = (Carrier { uplink, number, events }, waker.clone());
        thread::spawn(move || {
            let outcome = carrier.carry(&updates, &its_waker);
            carrier.tell(outcome.map_or_else(Event::Failed, |()| Event::Spent));
        });
        Self { updates: Some(sender), waker }
    }

    pub fn send(&self, update: Update, pace: Pace) {
        _ = self.updates.as_ref().map(|updates| updates.send((update, pace)).is_ok());
        self.waker.get().map(Waker::wake);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.updates = None;
        self.waker.get().map(Waker::wake);
    }
}

impl Carrier {
    fn tell(&self, event: Event) {
        _ = self.events.blocking_send((self.number, event));
    }

    fn carry(&self, updates: &Receiver<(Update, Pace)>, waker: &OnceLock<Waker>) -> Result<(), Error> {
        let Some(socket) = self.uplink.socket()? else { return self.by_requests(updates) };
        waker.get_or_init(|| socket.waker());
        self.by_socket(socket, updates)
    }

    fn by_socket(&self, mut socket: Socket, updates: &Receiver<(Update, Pace)>) -> Result<(), Error> {
        self.tell(Event::Opened(LinkState::Socket));
        loop {
            match updates.try_recv() {
                Ok((update, _)) => self.uplink.write(&mut socket, &update)?,
                Err(TryRecvError::Disconnected) => return Ok(()),
                Err(TryRecvError::Empty) => {
                    if let Some(receipt) = self.uplink.read(&mut socket)? {
                        self.tell(Event::Receipt(receipt));
                    }
                }
            }
        }
    }

    fn by_requests(&self, updates: &Receiver<(Update, Pace)>) -> Result<(), Error> {
        self.tell(Event::Opened(LinkState::Requests));
        let ((pace_setter, paces), listener, began) = (mpsc::channel(), self.clone(), Instant::now());
        thread::spawn(move || {
            if let Err(error) = listener.ask_for_news(&paces) {
                listener.tell(Event::Failed(error));
            }
        });
        for (update, pace) in updates {
            self.tell(Event::Receipt(self.uplink.update(&update)?));
            _ = pace_setter.send(pace);
            if pace == Pace::Idle && began.elapsed() > TRY_SOCKET {
                break;
            }
        }
        Ok(())
    }

    /// Does what a socket's messages from the gateway would, while a turn runs or a card is held.
    fn ask_for_news(&self, paces: &Receiver<Pace>) -> Result<(), Error> {
        let (mut pace, mut news, mut asked_at) = (Pace::Idle, 0, None::<Instant>);
        loop {
            let gap = match pace {
                Pace::Idle => None,
                Pace::Busy => Some(ASK_FOR_NEWS),
                Pace::Holding => Some(ASK_FOR_ANSWER),
            };
            let left = |gap: Duration| asked_at.map_or(Duration::ZERO, |at| gap.saturating_sub(at.elapsed()));
            match paces.recv_timeout(gap.map_or(Duration::MAX, left)) {
                Ok(latest) => pace = latest,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {
                    asked_at = Some(Instant::now());
                    let receipt = self.uplink.wait(news)?;
                    news = receipt.news;
                    self.tell(Event::Receipt(receipt));
                }
            }
        }
    }
}

/// What an error means for trying again, and the words for `slopdeck status`.
pub fn judge(error: &Error) -> (Failure, String) {
    match &error.kind {
        // The gateway answers 409 to a link of another version.
        ErrorKind::Unauthorized | ErrorKind::TooOld | ErrorKind::Refused(409, _) => {
            (Failure::Refused, error.to_string())
        }
        kind => {
            let pause = kind.retry_after().map(|wait| wait.as_secs() * 1000);
            (pause.map_or(Failure::Broken, Failure::Limited), error.to_string())
        }
    }
}
