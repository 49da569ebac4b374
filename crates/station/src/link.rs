//! One link to the gateway: a WebSocket, or plain requests where sockets are declined.

use std::{convert::Infallible, time::Duration};

use slopdeck_client::station::LinkState;
use slopdeck_core::{
    station::Pace,
    wire::{Receipt, Update, Wait},
};
use slopdeck_remote::gateway::{Error, Socket, Uplink};
use tokio::{
    sync::{mpsc, watch},
    task::{spawn_blocking, spawn_local},
    time::{Instant, sleep_until},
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

/// Dropping it closes the link, once the updates so far have been sent.
pub struct Link {
    updates: mpsc::UnboundedSender<(Update, Pace)>,
    number: u64,
}

/// Each event goes with its link's number, since a link that was dropped may still be heard from.
pub type Events = mpsc::Sender<(u64, Event)>;
/// The station keeps few updates unanswered, which bounds this queue.
type Updates = mpsc::UnboundedReceiver<(Update, Pace)>;

struct Carrier {
    uplink: Uplink,
    number: u64,
    events: Events,
}

impl Link {
    pub fn open(uplink: Uplink, number: u64, events: Events) -> Self {
        let (sender, updates) = mpsc::unbounded_channel();
        let carrier = Carrier { uplink, number, events };
        spawn_local(async move {
            let outcome = carrier.carry(updates).await;
            carrier.tell(outcome.map_or_else(Event::Failed, |()| Event::Spent)).await;
        });
        Self { updates: sender, number }
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// If the link has ended, its last event says so.
    pub fn send(&self, update: Update, pace: Pace) {
        _ = self.updates.send((update, pace));
    }
}

impl Carrier {
    async fn tell(&self, event: Event) {
        _ = self.events.send((self.number, event)).await;
    }

    async fn carry(&self, updates: Updates) -> Result<(), Error> {
        if let Some(socket) = self.uplink.socket().await? {
            self.tell(Event::Opened(LinkState::Socket)).await;
            return self.by_socket(socket, updates).await;
        }
        self.tell(Event::Opened(LinkState::Requests)).await;
        let (pace_setter, pace) = watch::channel(Pace::Idle);
        tokio::select! {
            outcome = self.post_updates(updates, &pace_setter) => outcome,
            Err(error) = self.ask_for_news(pace) => Err(error),
        }
    }

    async fn by_socket(&self, mut socket: Socket, mut updates: Updates) -> Result<(), Error> {
        loop {
            tokio::select! {
                receipt = self.uplink.read(&mut socket) => self.tell(Event::Receipt(receipt?)).await,
                next = updates.recv() => match next {
                    Some((update, _)) => self.uplink.write(&mut socket, &update).await?,
                    None => break,
                },
            }
        }
        socket.close().await;
        Ok(())
    }

    async fn post_updates(&self, mut updates: Updates, pace_setter: &watch::Sender<Pace>) -> Result<(), Error> {
        let began = Instant::now();
        while let Some((update, pace)) = updates.recv().await {
            let receipt = self.request(move |uplink| uplink.update(&update)).await?;
            self.tell(Event::Receipt(receipt)).await;
            pace_setter.send_replace(pace);
            if pace == Pace::Idle && began.elapsed() > TRY_SOCKET {
                break;
            }
        }
        Ok(())
    }

    /// Does what a socket's messages from the gateway would, while a turn runs or a card is held.
    async fn ask_for_news(&self, mut pace: watch::Receiver<Pace>) -> Result<Infallible, Error> {
        let mut news = 0;
        let mut asked_at: Option<Instant> = None;
        loop {
            let present_pace = *pace.borrow_and_update();
            let gap = match present_pace {
                Pace::Idle => None,
                Pace::Waiting | Pace::Busy => Some(ASK_FOR_NEWS),
                Pace::Holding => Some(ASK_FOR_ANSWER),
            };
            let due_at = asked_at.zip(gap).map_or_else(Instant::now, |(at, gap)| at + gap);
            tokio::select! {
                _ = pace.changed() => continue,
                () = sleep_until(due_at), if gap.is_some() => {}
            }
            asked_at = Some(Instant::now());
            let wait = Wait { news, expects_answer: present_pace == Pace::Holding };
            let receipt = self.request(move |uplink| uplink.wait(wait)).await?;
            news = receipt.news;
            self.tell(Event::Receipt(receipt)).await;
        }
    }

    /// Plain requests share their HTTP client, which blocks, with the commands.
    async fn request<T: Send + 'static>(&self, call: impl FnOnce(&Uplink) -> T + Send + 'static) -> T {
        let uplink = self.uplink.clone();
        spawn_blocking(move || call(&uplink)).await.expect("a request does not panic")
    }
}
