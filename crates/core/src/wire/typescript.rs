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
        SessionId, CardId, Sealed, SessionContent, Activity, Verb, Gauge, Tier, Risk, CardContent, Terminal, Field,
        Body, Question, Choice, Answer, Response, Message, State, Session, Phase, CardRef, Card, Ended, Handshake, Bye,
        Health, Transport, Minting
    };
    let wanted =
        format!("// Generated from crates/core/src/wire by `UPDATE_TYPES=1 cargo test -p slopdeck-core`.\n\n{types}");
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deck-pwa/src/wire.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, &wanted).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == wanted, "run `UPDATE_TYPES=1 cargo test -p slopdeck-core`");
}
