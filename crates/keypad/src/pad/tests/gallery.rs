//! Every face, as the pad itself arrives at it. `UPDATE_PICTURES=1` writes them to docs/img.

use super::*;
use crate::{
    action::COLOURS,
    draw::{Canvas, Colour, art::ICONS},
    pad::{Outage, Outcome, Run, Voice},
};

const KEYS: [&str; 21] = [
    "status",
    "approve",
    "deny",
    "stop",
    "choice.1",
    "choice.2",
    "next",
    "pause",
    "sessions",
    "usage",
    "send",
    "voice",
    "mode",
    "fork",
    "archive",
    "keycap",
    "dial.model",
    "dial.effort",
    "dial.session",
    "dial.mode",
    "dial.scroll",
];

struct Gallery {
    desk: Desk,
    faces: Vec<Face>,
}

impl Gallery {
    fn snap(&mut self, keys: &str) {
        self.faces.extend(keys.split(' ').map(|key| self.desk.face(key)));
    }

    fn cards(&mut self) {
        self.desk.show(&[command("a", "npm run build -- --watch"), command("b", "ls")]);
        self.snap("approve status deny stop next");
        self.desk.show(&[plan("p"), Card { expires_at: EPOCH + self.desk.now + 13_000, ..command("b", "ls") }]);
        self.snap("choice.1 choice.2 next");
        self.desk.show(&[risky("b")]);
        self.snap("status approve");
        self.desk.send("keyDown", "approve");
        self.desk.wait(800);
        self.snap("approve");
        self.desk.send("keyUp", "approve");
        self.desk.press("approve");
        for wait in [700, 900] {
            self.desk.wait(wait);
            self.snap("approve");
        }
        let diff =
            json!({ "type": "diff", "path": "src/cart.ts", "diff": "-tax = 0.2\n+tax = rate(to)\n total += tax" });
        self.desk.show(&[card("c", "Edit", &diff, &json!({}))]);
        self.snap("status approve");
        let odd = json!({ "risk": { "tier": "notable", "reason": "uses the network" } });
        self.desk.show(&[command_with("d", "curl ex\u{430}mple.com\nls", &odd)]);
        self.snap("status approve");
        self.desk.show(&[command_with("e", "ls", &json!({ "cut": true }))]);
        self.snap("approve");
        self.desk.show(&[questions(&[("Which store should we use?", &["Postgres", "SQLite, for now"], false)])]);
        self.snap("status choice.1 choice.2 deny");
        self.desk.hold(&[]);
        self.desk.show(&[questions(&[("Add what?", &["Tests", "Docs"], true)])]);
        self.desk.press("choice.1");
        self.snap("choice.1 choice.2 approve");
        self.desk.hold(&[]);
        self.desk.show(&[questions(&[("Which?", &["a", "b", "c"], false)])]);
        self.snap("approve");
    }

    fn turns(&mut self) {
        self.desk.wait(83_000);
        self.snap("status");
        let ended = Some(self.desk.now);
        for (phase, end) in [
            (Phase::Running, None),
            (Phase::Done, ended),
            (Phase::Waiting, None),
            (Phase::Interrupted, ended),
            (Phase::Failed, ended),
        ] {
            self.desk.view(view_of(&[turn("storefront", phase, end)]));
            self.snap("status");
        }
        self.desk.view(View { paused: true, ..View::default() });
        self.snap("status pause");
        self.desk.take(Input::Gateway(Feed::Lost(Outage::Offline)));
        self.snap("status approve");
    }

    fn steering(&mut self) {
        self.desk.view(View { running_until: vec![Millis::MAX; 2], ..View::default() });
        self.desk.wait(500);
        self.snap("approve deny choice.1 send fork");
        self.desk.steer(&[Session { usage: Usage::default(), ..session("s1", "storefront") }]);
        self.snap("pause sessions stop send usage");
        self.desk.steer(&[session("s1", "storefront")]);
        self.snap("usage");
        self.desk.press("usage");
        let desktop = serde_json::from_value(json!({ "mode": "Accept edits" })).unwrap();
        self.desk.take(Input::Desktop(Ok(desktop)));
        self.snap("usage dial.model dial.effort dial.session dial.scroll");
        self.desk.turn("dial.model", 1);
        self.snap("dial.model mode fork archive");
        for voice in [Voice::Idle, Voice::Loading { percent: Some(42) }, Voice::Recording, Voice::Hearing] {
            self.desk.take(Input::Voice(Ok(voice)));
            self.snap("voice");
        }
        self.desk.take(Input::Dictated(Outcome::Failed(Failure::new("NO MIC", ""))));
        self.snap("voice");
        self.desk.add("dispatch", &json!({ "prompt": "Lint and fix", "folder": "~/code/blog" }));
        self.snap("dispatch");
        self.desk.press("dispatch");
        self.desk.wait(42_000);
        self.snap("dispatch");
        for run in [Run::Done, Run::Denied, Run::Failed] {
            self.desk.take(Input::RunEnded { key: "dispatch".into(), run });
            self.snap("dispatch");
        }
    }

    fn keycaps(&mut self) {
        for (icon, (colour, _)) in ICONS.names().zip(COLOURS.iter().cycle()) {
            self.desk.add("keycap", &json!({ "prompt": icon, "icon": icon, "colour": colour }));
            self.snap("keycap");
        }
    }

    fn publish(&mut self, name: &str, columns: i32) {
        let faces = std::mem::take(&mut self.faces);
        let pictures: Vec<_> = faces.iter().map(|face| face.draw().svg(60)).collect();
        for (at, picture) in pictures.iter().enumerate() {
            assert!(!pictures[..at].contains(picture), "{name}: face {at} repeats an earlier one");
        }
        let rows = (i32::try_from(faces.len()).unwrap() + columns - 1) / columns;
        let mut sheet = Canvas::new(columns * 68 + 8, rows * 68 + 8, Some(Colour(0x26_26_2c)));
        for (at, face) in (0..).zip(&faces) {
            sheet.paste(&face.draw(), 8 + at % columns * 68, 8 + at / columns * 68);
        }
        if std::env::var_os("UPDATE_PICTURES").is_some() {
            std::fs::write(format!("{}/../../docs/img/{name}.png", env!("CARGO_MANIFEST_DIR")), sheet.png(2).unwrap())
                .unwrap();
        }
    }
}

#[test]
fn no_two_states_look_alike() {
    let mut gallery = Gallery { desk: Desk::new(&KEYS), faces: Vec::new() };
    gallery.turns();
    gallery.cards();
    gallery.steering();
    let consent = gallery.desk.pad.consent.clone();
    gallery.desk.event("willAppear", "keycap.new", &json!({ "settings": { "prompt": "Something new" } }));
    gallery.snap("keycap.new");
    gallery.desk.take(Input::Consent(Consent::default()));
    gallery.snap("approve");
    gallery.desk.take(Input::Consent(consent));
    gallery.publish("keypad-faces", 10);
    gallery.keycaps();
    gallery.publish("keypad-keycaps", 12);

    gallery.desk.take(Input::Voice(Ok(Voice::Idle)));
    gallery.desk.show(&[command("z", "npm test -- --watch")]);
    gallery.snap("approve status deny usage voice stop");
    gallery.publish("keypad", 3);
}
