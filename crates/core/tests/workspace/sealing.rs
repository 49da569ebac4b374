//! Only the holder of the secret reads a card or answers it.

use proptest::prelude::*;
use slopdeck_core::{
    seal::{Keys, Secret},
    wire::{Answer, Response},
};

use crate::desk::seeded;

fn keys(byte: u8) -> Keys {
    Secret::parse(&Secret::new([byte; 32]).reveal()).unwrap().keys()
}

fn allow(challenge: &str) -> Response {
    Response { challenge: challenge.into(), answer: Answer::Allow }
}

#[test]
fn sealed_content_shows_nothing_and_opens_only_with_its_secret() {
    let sealed = keys(1).seal_content(&"npm test", [1; 24]);
    assert!(!sealed.sealed.contains("npm test"));
    assert_eq!([1, 2].map(|secret| keys(secret).open_content::<String>(&sealed)), [Some("npm test".into()), None]);
}

#[test]
fn an_answer_needs_the_answer_key_and_its_own_challenge() {
    let ours = keys(1);
    assert_eq!(ours.open_answer(&ours.seal_answer(&allow("a"), [0; 24]), "a"), Some(Answer::Allow));
    assert_eq!(ours.open_answer(&ours.seal_answer(&allow("b"), [0; 24]), "a"), None);
    assert_eq!(ours.open_answer(&ours.seal_content(&allow("a"), [0; 24]), "a"), None);
    assert_eq!(ours.open_answer(&keys(2).seal_answer(&allow("a"), [0; 24]), "a"), None);
}

#[test]
fn secrets_print_nothing() {
    let key = slopdeck_core::keys::Key::new("very-secret");
    assert_eq!(format!("{:?} {:?} {key:?}", Secret::new([7; 32]), keys(7)), "Secret(..) Keys(..) Key(..)");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn an_altered_answer_does_not_open(at in any::<prop::sample::Index>(), with in "[A-Za-z0-9_-]{0,2}") {
        let genuine = keys(1).seal_answer(&allow("a"), [9; 24]);
        let mut altered = genuine.clone();
        let at = at.index(altered.sealed.len());
        altered.sealed.replace_range(at..=at, &with);
        prop_assert_eq!(keys(1).open_answer(&altered, "a").is_some(), altered == genuine);
    }
}

#[test]
fn a_sealed_handshake_fits_a_session_id_and_opens_only_with_its_secret() {
    let session = keys(1).seal_handshake([7; 24]);
    assert!(keys(1).opens_handshake(&session) && !keys(2).opens_handshake(&session));
    assert!(keys(2).opens_handshake(&"a-plain-id".into()));
}
