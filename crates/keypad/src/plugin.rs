//! The plugin's loop: inputs go to the pad, its effects to the services, and changed faces to the host.

use std::{
    collections::{BTreeMap, HashMap},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::json;
use slopdeck_core::Millis;

use crate::{
    consent::{self, Consent, Deed},
    dispatch,
    draw::{self, Face},
    host::{Event, Host, Kind, Launch},
    install, log,
    pad::{Effect, Input, Outcome, Pad, Presence},
    services::{DesktopService, GatewayService, Inbox, Letter, SteeringService, VoiceService},
    workstation::Workstation,
};

/// The size at which hosts draw a key before scaling it to the device.
const KEY_PIXELS: i32 = 144;
const STRIP_PIXELS: i32 = 200;
const CONSENT_LOOK: Duration = Duration::from_millis(500);

struct Plugin {
    host: Host,
    pad: Pad,
    began: Instant,
    workstation: Workstation,
    inbox: Inbox,
    gateway: GatewayService,
    presence: Presence,
    steering: SteeringService,
    desktop: DesktopService,
    voice: VoiceService,
    run: Option<dispatch::Cancel>,
    /// What each key was last sent.
    drawn: HashMap<String, Face>,
    /// What each key's inspector should say.
    notes: HashMap<String, String>,
    /// Whether the host lets only this machine's own programs in, so that it needs no consent.
    has_closed_host: bool,
    consent: Consent,
    consent_read_at: Instant,
    unconfirmed: BTreeMap<String, Deed>,
}

/// Runs until the host goes. Hosts do not end their plugins.
pub fn run(launch: &Launch) -> Result<()> {
    let workstation = Workstation::of_plugin()?;
    log::open(&workstation.data);
    let (host, events) = Host::connect(launch).inspect_err(|error| log::line(format_args!("{error:#}")))?;
    log::line(concat!("slopdeck-keypad ", env!("CARGO_PKG_VERSION"), " started"));
    let (sender, letters) = mpsc::channel();
    let inbox = Inbox(sender);
    let mut plugin = Plugin {
        host,
        pad: Pad::default(),
        began: Instant::now(),
        gateway: GatewayService::start(workstation.clone(), inbox.clone()),
        presence: Presence::Absent,
        steering: SteeringService::start(&workstation.data, inbox.clone()),
        desktop: DesktopService::new(workstation.clone(), inbox.clone()),
        voice: VoiceService::new(workstation.clone(), inbox.clone()),
        unconfirmed: consent::unconfirmed(&workstation.folders()),
        workstation,
        inbox: inbox.clone(),
        run: None,
        drawn: HashMap::new(),
        notes: HashMap::new(),
        has_closed_host: install::is_in_stream_deck(),
        consent: Consent::default(),
        consent_read_at: Instant::now(),
    };
    plugin.read_consent();
    thread::spawn(move || {
        events.for_each(|event| inbox.input(Input::Host(event)));
        inbox.post(Letter::HostGone);
    });
    loop {
        let first = letters.recv_timeout(Duration::from_millis(plugin.pad.patience())).ok();
        if plugin.consent_read_at.elapsed() > CONSENT_LOOK {
            plugin.read_consent();
        }
        for letter in first.into_iter().chain(letters.try_iter()) {
            match letter {
                Letter::Input(input, at) => plugin.take(*input, at),
                Letter::Note { key, note } => plugin.note(&key, note),
                Letter::HostGone => {
                    log::line("the host has gone");
                    return Ok(());
                }
            }
        }
        for (key, effect) in plugin.pad.tick(plugin.time(Instant::now())) {
            plugin.perform(key, effect);
        }
        plugin.draw();
        plugin.provide();
    }
}

impl Plugin {
    fn time(&self, at: Instant) -> Millis {
        at.duration_since(self.began).as_millis().try_into().unwrap_or(Millis::MAX)
    }

    fn take(&mut self, input: Input, at: Instant) {
        let changed_key = match &input {
            Input::Host(Event { kind: Kind::WillAppear | Kind::DidReceiveSettings, context, .. }) => {
                Some(context.clone())
            }
            _ => None,
        };
        match &input {
            // The host has just drawn the manifest's picture there.
            Input::Host(Event { kind: Kind::WillAppear | Kind::WillDisappear, context, .. }) => {
                self.drawn.remove(context);
            }
            Input::Host(Event { kind: Kind::DeviceDidConnect, .. }) => self.drawn.clear(),
            Input::Host(Event { kind: Kind::PropertyInspectorDidAppear, context, .. }) => {
                self.show_note(context);
            }
            _ => {}
        }
        self.pad.handle(input, self.time(at));
        if let Some(key) = changed_key {
            self.note_unconfirmed();
            self.show_note(&key);
        }
    }

    fn read_consent(&mut self) {
        self.consent_read_at = Instant::now();
        let mut consent = Consent::load(&self.workstation.folders());
        if self.has_closed_host {
            consent.trusts_host = Some(true);
        }
        if consent != self.consent {
            self.consent = consent.clone();
            self.take(Input::Consent(consent), Instant::now());
            self.note_unconfirmed();
        }
    }

    /// Tells `slopdeck keypad confirm` which keys wait for it.
    fn note_unconfirmed(&mut self) {
        let before = self.unconfirmed.clone();
        self.pad.update_unconfirmed(&mut self.unconfirmed);
        if self.unconfirmed != before
            && let Err(error) = consent::note_unconfirmed(&self.workstation.folders(), &self.unconfirmed)
        {
            log::line(format_args!("cannot note the keys that wait to be confirmed: {error}"));
        }
    }

    fn note(&mut self, key: &str, note: String) {
        if self.pad.lock_note(key).is_none() {
            self.notes.insert(key.into(), note);
        }
        self.show_note(key);
    }

    fn show_note(&mut self, key: &str) {
        if let Some(action) = self.pad.action(key).filter(|action| action.has_settings()) {
            let note = self.pad.lock_note(key).or_else(|| self.notes.get(key).cloned());
            let payload = json!({ "note": note.unwrap_or_default() });
            self.host.send(&json!({ "event": "sendToPropertyInspector", "action": action.uuid(), "context": key, "payload": payload }));
        }
    }

    fn perform(&mut self, key: String, effect: Effect) {
        let inbox = self.inbox.clone();
        let check =
            |key, sent: Result<(), _>| sent.unwrap_or_else(|failure| inbox.outcome(key, Outcome::Failed(failure)));
        match effect {
            Effect::Answer(card, answer) => self.gateway.answer(key, card, answer),
            Effect::Extend(card) => self.gateway.extend(card),
            Effect::Pause(paused) => self.gateway.pause(key, paused),
            Effect::Stop(session) => self.gateway.stop(key, session),
            Effect::Go(session) => self.gateway.go(key, session),
            Effect::Rejoin => self.gateway.rejoin(),
            Effect::Steer { session, action } => self.steering.act(key, session, action),
            Effect::Target(session) => self.steering.target(key, session),
            Effect::Desktop(request) => check(key.clone(), self.desktop.send(key, request)),
            Effect::Voice(request) => check(key, self.voice.send(request)),
            Effect::Dispatch(settings) => {
                self.run = Some(dispatch::start(self.workstation.clone(), key, settings, inbox));
            }
            Effect::CancelDispatch => drop(self.run.take().map(|run| run.send(()))),
            Effect::ShowOk => self.host.send(&json!({ "event": "showOk", "context": key })),
            Effect::Alert(failure) => {
                self.host.send(&json!({ "event": "showAlert", "context": key }));
                let name = self.pad.action(&key).map_or("A key", |action| action.entry().name);
                log::line(format_args!("{name} did nothing. {}", failure.message));
                self.note(&key, failure.message);
            }
        }
    }

    fn draw(&mut self) {
        for (key, face) in self.pad.faces() {
            if self.drawn.get(key) == Some(&face) {
                continue;
            }
            self.host.tell("setImage", key, &json!({ "image": face.draw().data_url(KEY_PIXELS) }));
            if let Face::Knob(button) = &face {
                self.host.tell("setFeedback", key, &json!({ "face": draw::strip(button).data_url(STRIP_PIXELS) }));
            }
            self.drawn.insert(key.clone(), face);
        }
    }

    /// Keeps only the services that the keys now showing have a use for.
    fn provide(&mut self) {
        let needs = self.pad.needs();
        if needs.gateway != self.presence {
            self.presence = needs.gateway;
            self.gateway.keep(needs.gateway);
        }
        if needs.desktop {
            self.desktop.watch();
        }
        if needs.voice {
            self.voice.wake();
        }
    }
}
