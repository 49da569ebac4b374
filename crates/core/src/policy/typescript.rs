//! Gives the phone the policy's numbers and tables, and examples that its own logic must agree with.

use serde_json::{Value, json};

use super::{
    Bar, Deck, Extension, Gesture, HURRY, delivery, extension, grants,
    marking::{self, Class, Marking},
};
use crate::wire::{Answer, CardContent, Decided, Leaving, LessonScope, Mode, typescript::assert_current};

fn card(body: &Value, more: &Value) -> CardContent {
    let mut card = json!({
        "project": "", "session": "", "tool": "", "body": body, "fields": [], "cut": false, "suggestions": [],
        "terminal": "mirrors",
    });
    card.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    serde_json::from_value(card).unwrap()
}

fn risk(tier: &str) -> Value {
    json!({ "risk": { "tier": tier, "reason": "" } })
}

fn hold(card: &CardContent) -> u64 {
    let Gesture::Hold(ms) = Deck::Phone.gesture(card, &Answer::Allow) else { panic!("the phone takes holds") };
    assert!(grants(card).iter().all(|grant| Deck::Phone.gesture(card, &grant.answer) == Gesture::Hold(ms)));
    ms
}

/// The inside of a regular expression's character class.
fn class(class: Class) -> String {
    let spell = |range: &std::ops::RangeInclusive<char>| match (range.start(), range.end()) {
        (only, end) if only == end => only.escape_unicode().to_string(),
        (start, end) => format!("{}-{}", start.escape_unicode(), end.escape_unicode()),
    };
    class.iter().map(spell).collect()
}

#[test]
fn the_phones_numbers_and_tables_are_current() {
    let fetch = json!({ "type": "fetch", "url": "" });
    let key = |name: Value| name.as_str().unwrap().to_owned();
    let modes = Mode::ALL.map(|mode| (key(json!(mode)), json!([mode.name(), mode.meaning()])));
    // The phone's type checker fails if one is missing here.
    let reason = |why| {
        let attended = delivery::reason(why, true);
        let unattended = delivery::reason(why, false);
        json!({ "attended": attended, "unattended": unattended, "yours": delivery::fate_of_answer(why) })
    };
    let reasons = Leaving::ALL.map(|why| (key(json!(why)), reason(why)));
    let consequences = [Decided::Allowed, Decided::Approved, Decided::Denied]
        .map(|decided| (key(json!(decided)), json!(delivery::consequence(decided))));
    let answers = [
        Answer::Allow,
        Answer::Always { suggestion: 0 },
        Answer::Learn { scope: LessonScope::Session },
        Answer::Approve { mode: Mode::Auto },
        Answer::Deny { message: None },
        Answer::Stop { message: None },
        Answer::Ask,
        Answer::Choose { answers: Vec::new() },
    ];
    let names =
        answers.map(|answer| (key(json!(answer).get("action").unwrap().clone()), json!(delivery::name(&answer))));
    let pace = json!({
        "resend": delivery::RESEND, "slowResend": delivery::SLOW_RESEND, "overdue": delivery::OVERDUE,
        "afterExpiry": delivery::AFTER_EXPIRY, "longest": delivery::LONGEST, "go": delivery::GO_PATIENCE,
    });
    let escaped = |text: &str| text.escape_unicode().to_string();
    let constants = [
        ("GUARD_MS", json!(Deck::Phone.guard())),
        ("HOLD_MS", json!(hold(&card(&fetch, &json!({}))))),
        ("HIGH_RISK_HOLD_MS", json!(hold(&card(&fetch, &risk("high"))))),
        ("HURRY_MS", json!(HURRY)),
        ("FOLD_MS", json!(super::FOLD)),
        ("QUIET_MS", json!(super::QUIET)),
        ("EXTENSION_MS", json!({ "plenty": extension::PLENTY, "delay": extension::DELAY, "gap": extension::GAP })),
        ("BARS", json!({ "cut": Bar::Cut.sentence(), "terminalOnly": Bar::TerminalOnly.sentence() })),
        ("LESSONS", json!({ "session": LessonScope::Session.name(), "repository": LessonScope::Repository.name() })),
        ("MODES", modes.into_iter().collect()),
        ("REASONS", reasons.into_iter().collect()),
        ("CONSEQUENCES", consequences.into_iter().collect()),
        ("ANSWER_NAMES", names.into_iter().collect()),
        ("DELIVERY_MS", pace),
        ("HIDDEN", json!(class(marking::HIDDEN))),
        ("SPACES", json!(class(marking::SPACES))),
        ("SELECTORS", json!(class(marking::SELECTORS))),
        ("JOINERS", json!(class(marking::JOINERS))),
        ("KEYCAP", json!(escaped(marking::KEYCAP))),
        ("FLAGS", json!(marking::FLAGS.map(escaped).join("|"))),
    ];
    let lines = constants.map(|(name, value)| format!("export const {name} = {value};\n")).concat();
    let head = "// Generated from crates/core/src/policy by `UPDATE_TYPES=1 cargo test -p slopdeck-core`.";
    assert_current("deck-pwa/src/policy/tables.ts", &format!("{head}\n\n{lines}"));
}

fn card_examples() -> Vec<Value> {
    let bodies = [
        json!({ "type": "command", "command": "" }),
        json!({ "type": "diff", "path": "", "diff": "" }),
        json!({ "type": "write", "path": "", "content": "" }),
        json!({ "type": "fetch", "url": "" }),
        json!({ "type": "mcp", "server": "", "tool": "", "arguments": "" }),
        json!({ "type": "plan", "plan": "" }),
        json!({ "type": "input", "input": "" }),
    ];
    let variations = [
        json!({ "suggestions": ["one", "two"], "lessons": [{ "scope": "repository", "lines": [] }] }),
        json!({ "modes": Mode::ALL }),
        risk("notable"),
        risk("high"),
        json!({ "cut": true, "terminalOnly": true, "suggestions": ["one"] }),
        json!({ "terminalOnly": true, "modes": Mode::ALL }),
    ];
    let example = |card: CardContent| {
        let grants: Vec<_> = grants(&card).into_iter().map(|grant| grant.answer).collect();
        let bar = Bar::of(&card).map(Bar::sentence);
        let must_read = Deck::Phone.must_read(&card);
        json!({ "card": card, "rules": { "bar": bar, "holdMs": hold(&card), "mustRead": must_read, "grants": grants } })
    };
    bodies.iter().flat_map(|body| variations.iter().map(move |more| example(card(body, more)))).collect()
}

/// Each text is given as code points, with the indexes of those to spell out.
fn text_examples() -> Vec<Value> {
    let bases = ["a", "1", "é", "❤", "\u{3000}", "\u{202e}", marking::FLAGS[1]];
    let tails = [
        "",
        "\u{fe0f}",
        "\u{fe0f}\u{fe0f}",
        "\u{fe0f}\u{200d}🔥",
        "\u{200d}\u{fe0f}",
        "\u{200c}\u{200c}",
        "\u{e0100}\u{a0}",
        "\u{e0041}",
        "\r\u{1b}",
        marking::KEYCAP,
    ];
    let example = |text: String| {
        let spelled = |marking: Marking| -> Vec<_> {
            marking.apply(&text).enumerate().filter(|(_, (_, spelled))| *spelled).map(|(at, _)| at).collect()
        };
        let points: Vec<_> = text.chars().map(u32::from).collect();
        json!({ "text": points, "strict": spelled(Marking::Strict), "prose": spelled(Marking::Prose) })
    };
    bases.iter().flat_map(|base| tails.map(|tail| example(format!("{base}{tail}")))).collect()
}

/// A card whose time-out restarts at each request, up to a ceiling, and that is touched every second for a while.
fn extension_examples() -> Vec<Value> {
    let example = |(timeout, ceiling, touched_for): (u64, u64, u64)| {
        let mut extension = Extension::default();
        let mut expires_at = timeout;
        let mut requests = Vec::new();
        for now in (0..ceiling).step_by(100) {
            if now < expires_at && now <= touched_for && now % 1000 == 0 {
                extension.touch(now, expires_at);
            }
            if extension.take_due(now, expires_at) {
                requests.push(now);
                expires_at = ceiling.min(now + timeout);
            }
        }
        json!({ "timeout": timeout, "ceiling": ceiling, "touchedFor": touched_for, "requests": requests })
    };
    [(60_000, 540_000, 0), (60_000, 540_000, 540_000), (540_000, 540_000, 540_000), (3000, 20_000, 9000)]
        .map(example)
        .into()
}

#[test]
fn the_phones_examples_are_current() {
    let examples = [card_examples(), text_examples(), extension_examples()].concat();
    let lines: Vec<_> = examples.iter().map(Value::to_string).collect();
    assert_current("tests/deck/policy-examples.jsonl", &(lines.join("\n") + "\n"));
}
