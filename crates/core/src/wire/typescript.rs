//! Keeps the deck's TypeScript types equal to the Rust ones.

use ts_rs::{Config, TS};

use super::*;

macro_rules! declarations {
    ($($name:ty),*) => {{
        let config = Config::new().with_large_int("number");
        [$(format!("{}export {}\n", <$name>::docs().unwrap_or_default(), <$name>::decl(&config))),*].join("\n")
    }};
}

#[test]
fn the_decks_types_are_current() {
    let types = declarations! {
        SessionId, CardId, Sealed, SessionContent, Way, Went, Who, Work, Activity, Verb, Gauge, Limit, Tier, Risk, CardContent, Terminal, Field,
        Change, Node, Tag, Body, Question, Choice, Answer, Lesson, LessonScope, Mode, Response, Message, State, Session, Phase, CardRef, Lasting, Asking, Topic, Refusals, Card, Left, Leaving, Settlement, Decided, NotTaken, Ended, Handshake, Greeting, Bye,
        Health, Transport, Minting, Stop, Go
    };
    let wanted =
        format!("// Generated from crates/core/src/wire by `UPDATE_TYPES=1 cargo test -p slopdeck-core`.\n\n{types}");
    assert_current("deck-pwa/src/wire.ts", &wanted);
}

/// Fails unless the generated file at `path`, from the repository's root, holds `wanted`. `UPDATE_TYPES` writes it.
pub fn assert_current(path: &str, wanted: &str) {
    let file = format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&file, wanted).unwrap();
    }
    let current = std::fs::read_to_string(file).is_ok_and(|found| found == wanted);
    assert!(current, "{path} is out of date: run `UPDATE_TYPES=1 cargo test -p slopdeck-core`");
}
