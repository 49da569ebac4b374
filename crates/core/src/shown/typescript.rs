//! Gives the phone the stage's numbers, and histories of which its own stage must show the same sessions.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{
    Sessions, Stage,
    groups::SAME_END,
    stage::{DWELL, FINISHES_QUEUED, LINGER, SPOTLIGHT, VISIT},
};
use crate::{
    Millis,
    wire::{Opaque, Phase, Session, typescript::assert_current},
};

const HISTORIES: u64 = 24;
const MOMENTS: usize = 50;

struct Dice(u64);

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        choices[usize::try_from(self.0 >> 33).unwrap() % choices.len()]
    }
}

/// A session's new state. Session `e` is a script's.
fn report(dice: &mut Dice, now: Millis) -> Session {
    use Phase::{Done, Failed, Interrupted, Running, Waiting};

    let id = dice.pick(&["a", "b", "c", "d", "e"]);
    let phase =
        dice.pick(&[Running, Running, Running, Running, Running, Done, Done, Done, Interrupted, Failed, Waiting]);
    let is_over = !matches!(phase, Running | Waiting);
    Session {
        session: id.into(),
        phase,
        started_at: None,
        ended_at: if is_over { Some(now - dice.pick(&[0, 0, 0, 7000])) } else { None },
        stale_at: Some(now + dice.pick(&[8000, 90_000, 90_000])),
        waiting_since: if phase == Waiting { Some(now) } else { None },
        unattended: id == "e",
        moved_at: None,
        refused: id == "e" && dice.pick(&[true, false]),
        content: Opaque::default(),
        gauge: None,
    }
}

/// Each moment is its time, what happens, and the session that is then shown. The session that reports becomes the
/// active one and moves to the front of the list, unless it was closed at its terminal.
fn history(seed: u64) -> Vec<Value> {
    let mut dice = Dice(seed);
    let mut stage = Stage::default();
    let mut listed: Vec<Session> = Vec::new();
    let mut active = None;
    let mut now = 100_000;
    let mut moments = Vec::new();
    for _ in 0..MOMENTS {
        now += dice.pick(&[500, 1000, 1000, 2500, SPOTLIGHT, DWELL, VISIT, 45_000]);
        let event = match dice.pick(&["report", "report", "report", "wait", "wait", "step", "step", "show", "dismiss"])
        {
            "report" => {
                let session = report(&mut dice, now);
                let is_over = session.ended_at.is_some();
                let is_listed = !is_over || dice.pick(&[true, true, false]);
                let flashes = is_over && dice.pick(&[true, false]);
                listed.retain(|other| other.session != session.session);
                if is_listed {
                    listed.insert(0, session.clone());
                }
                if is_over {
                    stage.on_ended(now, session.clone(), flashes);
                }
                let Session { session: id, phase, ended_at, stale_at, refused, .. } = &session;
                let event = json!([id, phase, ended_at, stale_at, is_listed, flashes, refused]);
                active = Some(session);
                stage.on_state(&Sessions { listed: &listed, active: active.as_ref() });
                event
            }
            "step" => {
                stage.step(now, &Sessions { listed: &listed, active: active.as_ref() });
                json!("step")
            }
            "show" => {
                let id = dice.pick(&["a", "b", "c", "d", "e"]);
                stage.show(now, &id.into(), &Sessions { listed: &listed, active: active.as_ref() });
                json!({ "show": id })
            }
            "dismiss" => {
                stage.dismiss();
                json!("dismiss")
            }
            _ => Value::Null,
        };
        let shown = stage.pick(now, &Sessions { listed: &listed, active: active.as_ref() });
        moments.push(json!([now, event, shown.map(|shown| &shown.session)]));
    }
    moments
}

#[test]
fn the_phones_numbers_are_current() {
    let mut file =
        String::from("// Generated from crates/core/src/shown by `UPDATE_TYPES=1 cargo test -p slopdeck-core`.\n\n");
    let spans =
        [("DWELL", DWELL), ("SPOTLIGHT", SPOTLIGHT), ("LINGER", LINGER), ("VISIT", VISIT), ("SAME_END", SAME_END)];
    for (name, span) in spans {
        writeln!(file, "export const {name}_MS = {span};").unwrap();
    }
    writeln!(file, "export const FINISHES_QUEUED = {FINISHES_QUEUED};").unwrap();
    assert_current("deck-pwa/src/policy/stage-numbers.ts", &file);
}

#[test]
fn the_phones_histories_are_current() {
    let lines: Vec<_> = (1..=HISTORIES).map(|seed| json!(history(seed)).to_string()).collect();
    assert_current("tests/deck/stage-histories.json", &format!("[\n{}\n]\n", lines.join(",\n")));
}
