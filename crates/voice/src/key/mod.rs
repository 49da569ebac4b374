//! The Voice key: presses come in and states go out, as lines of JSON, until the keypad closes our input.

mod gesture;
mod worker;

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use slopdeck_client::say_aside;

use self::gesture::Gesture;
use self::worker::{Dictation, Job};
use crate::audio::microphone::{LIMIT, Recording};
use crate::deliver::{Courier, Delivery, Place};
use crate::failure::Failure;
use crate::model::Model;
use crate::settings::{Mode, Settings};

const WHILE_RECORDING: Duration = Duration::from_millis(50);
/// Desktop's microphone stops by itself and can be started in the app, so it is watched, more closely while on.
const WHILE_DESKTOP_RECORDS: Duration = Duration::from_millis(500);
const WHILE_IDLE: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Press {
    Down { session: Option<String> },
    Up,
    Cancel,
}

enum Event {
    Press(serde_json::Result<Press>, Instant),
    Progress(u8),
    Downloaded(Result<(), Failure>),
    Unloadable(Failure),
    Heard(Result<Delivery, Failure>),
    Closed,
}

enum Microphone {
    Off,
    Ours(Recording, Box<Dictation>),
    /// With the time, if it was this key that turned it on.
    Desktops(Option<Instant>),
}

struct Key {
    courier: Courier,
    jobs: Sender<Job>,
    mode: Mode,
    gesture: Gesture,
    microphone: Microphone,
    downloading: Option<u8>,
    /// Recordings that are being transcribed.
    hearing: usize,
}

pub fn serve(courier: &Courier) {
    let (events, inbox) = mpsc::channel();
    let (jobs, worker) = worker::start(courier.clone(), events.clone());
    std::thread::spawn(move || {
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok).filter(|line| !line.trim_ascii().is_empty());
        let presses = lines.map(|line| Event::Press(serde_json::from_slice(&line), Instant::now()));
        presses.chain([Event::Closed]).try_for_each(|event| events.send(event).ok())
    });
    let mut key = Key {
        courier: courier.clone(),
        jobs,
        mode: Mode::Local,
        gesture: Gesture::default(),
        microphone: Microphone::Off,
        downloading: None,
        hearing: 0,
    };
    let mut outcome = key.settings().map(drop);
    let mut shown = Value::Null;
    loop {
        if let Err(Failure { brief, message }) = outcome {
            say_aside!("{message}");
            emit(&json!({"event": "error", "brief": brief, "message": message}));
            shown = Value::Null;
        }
        if shown != key.state() {
            shown = key.state();
            emit(&shown);
        }
        outcome = match inbox.recv_timeout(key.patience()) {
            Ok(Event::Closed) => break,
            Ok(event) => key.on(event),
            Err(_) => key.watch(),
        };
    }
    drop(key.cancel());
    // What was said is still delivered. A download is not waited for, since it resumes.
    if key.hearing > 0 && key.downloading.is_none() {
        drop(key);
        drop(worker.join());
    }
}

impl Key {
    fn on(&mut self, event: Event) -> Result<(), Failure> {
        match event {
            Event::Press(Ok(Press::Down { session }), at) => return self.down(session, at),
            Event::Press(Ok(Press::Up), at) if self.gesture.release(at) => return self.stop(),
            Event::Press(Ok(Press::Cancel), _) => return self.cancel(),
            Event::Press(Ok(Press::Up), _) | Event::Closed => {}
            Event::Press(Err(error), _) => {
                return Err(Failure::new("BAD ASK", format!("Cannot understand the request: {error}")));
            }
            Event::Progress(percent) => self.downloading = Some(percent),
            Event::Downloaded(outcome) => {
                self.downloading = None;
                return outcome;
            }
            Event::Unloadable(failure) => return self.cancel().and(Err(failure)),
            Event::Heard(outcome) => {
                self.hearing -= 1;
                let (place, sentence) = outcome?;
                say_aside!("{sentence}");
                done(place);
            }
        }
        Ok(())
    }

    /// Read for each dictation, so that a change needs no restart.
    fn settings(&mut self) -> Result<Settings, Failure> {
        let settings = Settings::load(&self.courier.folders)?;
        self.mode = settings.mode;
        Ok(settings)
    }

    fn down(&mut self, session: Option<String>, at: Instant) -> Result<(), Failure> {
        if !matches!(self.microphone, Microphone::Off) {
            return self.stop();
        }
        let settings = self.settings()?;
        match self.mode {
            Mode::Local if self.downloading.is_some() => {
                return Err(Failure::new("WAIT", "The speech model is still downloading."));
            }
            Mode::Local => {
                let model = Model::named(&settings.model, &self.courier.folders)?;
                // Opened first, so that a machine with no microphone downloads nothing.
                let recording = Recording::start()?;
                if model.needs_download() {
                    self.downloading = Some(0);
                    return self.queue(Job::Download(model));
                }
                self.queue(Job::Load(model.clone()))?;
                self.microphone = Microphone::Ours(recording, Box::new(Dictation { model, settings, session }));
            }
            Mode::Gui if self.courier.desktop.microphone(&json!({"do": "microphone"}))? => {
                self.microphone = Microphone::Desktops(Some(at));
            }
            Mode::Gui => return Ok(()),
            Mode::Cli => self.press_in_terminal(&settings)?,
        }
        self.gesture.begin(at);
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Failure> {
        self.gesture.end();
        match std::mem::replace(&mut self.microphone, Microphone::Off) {
            Microphone::Ours(recording, dictation) => {
                self.queue(Job::Hear(recording.finish()?, *dictation))?;
                self.hearing += 1;
            }
            Microphone::Desktops(_) => {
                self.courier.desktop.microphone(&json!({"do": "microphone", "on": false}))?;
                done(Place::Desktop);
            }
            Microphone::Off if self.mode == Mode::Cli => {
                self.press_in_terminal(&Settings::load(&self.courier.folders)?)?;
            }
            Microphone::Off => {}
        }
        Ok(())
    }

    fn cancel(&mut self) -> Result<(), Failure> {
        if matches!(self.microphone, Microphone::Desktops(Some(_))) {
            return self.stop();
        }
        self.gesture.end();
        self.microphone = Microphone::Off;
        Ok(())
    }

    /// Nothing tells us whether the terminal is recording, so in this mode the key never claims that it is.
    fn press_in_terminal(&self, settings: &Settings) -> Result<(), Failure> {
        self.courier.desktop.ask(&json!({"do": "terminal-key", "key": settings.key}))?;
        done(Place::Terminal);
        Ok(())
    }

    /// Keeps the two-minute limit, and follows what happens without a press.
    fn watch(&mut self) -> Result<(), Failure> {
        let ours = match &self.microphone {
            Microphone::Ours(recording, _) => return if recording.is_over() { self.stop() } else { Ok(()) },
            Microphone::Desktops(Some(since)) if since.elapsed() >= LIMIT => return self.stop(),
            Microphone::Desktops(since) => *since,
            Microphone::Off => None,
        };
        let on = self.mode == Mode::Gui && self.courier.desktop.microphone(&json!({"do": "status"})).unwrap_or(false);
        self.microphone = if on { Microphone::Desktops(ours) } else { Microphone::Off };
        Ok(())
    }

    fn patience(&self) -> Duration {
        match self.microphone {
            Microphone::Ours(..) => WHILE_RECORDING,
            Microphone::Desktops(_) => WHILE_DESKTOP_RECORDS,
            Microphone::Off => WHILE_IDLE,
        }
    }

    fn state(&self) -> Value {
        let state = match (&self.microphone, self.downloading) {
            (Microphone::Off, Some(percent)) => {
                return json!({"event": "state", "state": "loading", "mode": self.mode, "percent": percent});
            }
            (Microphone::Off, None) if self.hearing > 0 => "hearing",
            (Microphone::Off, None) => "idle",
            _ => "recording",
        };
        json!({"event": "state", "state": state, "mode": self.mode})
    }

    fn queue(&self, job: Job) -> Result<(), Failure> {
        self.jobs
            .send(job)
            .map_err(|_| Failure::new("FAILED", "The transcriber has crashed. Restart the keypad's host."))
    }
}

fn done(place: Place) {
    emit(&json!({"event": "done", "to": place}));
}

/// If the keypad has gone, the end of our input is about to say so.
fn emit(event: &Value) {
    drop(writeln!(io::stdout(), "{event}"));
}
