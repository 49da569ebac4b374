//! Keeps workerd running.

use std::{
    convert::Infallible,
    net::SocketAddr,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, bail};
use slopdeck_client::{now, uptime};
use slopdeck_core::Millis;
use tokio::sync::watch;

use super::{
    journal::Journal,
    runtime::{Event, Runtime, Stage},
};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// A runtime that lasted this long starts again after the first pause. After a shorter run the pause doubles up to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How often the time of day is compared with a clock that cannot be set.
const CLOCK_CHECK: Duration = Duration::from_secs(1);
/// A timer may be late by this much.
const CLOCK_SLACK: Millis = 2000;

pub struct Supervisor {
    stage: Stage,
    journal: Journal,
    runtime: Option<Runtime>,
    /// Where workerd listens, while it does.
    pub address: watch::Sender<Option<SocketAddr>>,
}

impl Supervisor {
    pub fn new(stage: Stage, journal: Journal) -> Self {
        Self { stage, journal, runtime: None, address: watch::Sender::new(None) }
    }

    /// Starts workerd, and starts it again whenever it ends. Fails only if the first one never listens.
    pub async fn run(&mut self) -> Result<Infallible> {
        let mut has_listened = false;
        let mut pause = Duration::ZERO;
        loop {
            let began = Instant::now();
            let Err(error) = self.run_once().await;
            has_listened |= self.address.send_replace(None).is_some();
            if !has_listened {
                return Err(anyhow!("the gateway cannot start: {error:#}. See {}", self.journal.path.display()));
            }
            pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { pause * 2 };
            pause = pause.clamp(FIRST_PAUSE, LONGEST_PAUSE);
            self.journal.warn(format_args!("The gateway is starting again, because {error:#}."));
            tokio::time::sleep(pause).await;
        }
    }

    async fn run_once(&mut self) -> Result<Infallible> {
        let runtime = self.runtime.insert(self.stage.start()?);
        let mut set_back = pin!(clock_set_back());
        loop {
            let event = tokio::select! {
                event = runtime.next() => event,
                () = &mut set_back => {
                    runtime.stop().await;
                    bail!("the system's clock was set back, which stops the timers of workerd");
                }
            };
            match event {
                Event::Listening(address) => _ = self.address.send_replace(Some(address)),
                Event::Printed(line) => self.journal.note(&line),
                Event::Ended(why) => return Err(why),
            }
        }
    }

    /// Ends workerd and waits until it is gone.
    pub async fn stop(self) {
        if let Some(mut runtime) = self.runtime {
            runtime.stop().await;
        }
    }
}

/// Resolves once the time of day has jumped back.
async fn clock_set_back() {
    let booted_at = || now().saturating_sub(uptime());
    let mut before = booted_at();
    loop {
        tokio::time::sleep(CLOCK_CHECK).await;
        let after = booted_at();
        if after + CLOCK_SLACK < before {
            return;
        }
        before = after;
    }
}
