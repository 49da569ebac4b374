//! Only the holder of the secret reads a card or answers it.

use proptest::prelude::*;
use slopdeck_core::{
    hook::{self, Origin},
    seal::{Keys, Secret},
    wire::{Answer, CardContent, Opaque, Response, Sealed},
};

use crate::desk::{payload, seeded};

fn keys(byte: u8) -> Keys {
    Secret::parse(&Secret::new([byte; 32]).reveal()).unwrap().keys()
}

fn allow(challenge: &str) -> Response {
    Response { challenge: challenge.into(), answer: Answer::Allow }
}

#[test]
fn a_sealed_report_shows_nothing_and_opens_only_with_its_secret() {
    let read = |keys| {
        hook::read(
            payload("PermissionRequest.Bash").to_string().as_bytes(),
            Origin { holds: true, keys, ..Origin::default() },
        )
    };
    let (ours, theirs) = (keys(1), keys(2));
    let report = read(Some(&ours)).unwrap().unwrap().sealed(&ours, [[1; 24], [2; 24]], "challenge");
    assert!(["npm test", "shop", "challenge"].iter().all(|text| !Opaque::new(&report).as_str().contains(text)));
    assert_ne!(report.envelope.calls, read(None).unwrap().unwrap().envelope.calls);
    let card: Sealed = report.card.unwrap().parse().unwrap();
    assert_eq!(ours.open_content::<CardContent>(&card).unwrap().challenge.unwrap(), "challenge");
    assert_eq!(theirs.open_content::<CardContent>(&card), None);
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
