//! A bad setting is named.

use slopdeck_core::{keys::Key, settings::Settings, wire::Minting};

const LONG: &str = "0123456789abcdef";

fn read(variables: &[(&str, &str)]) -> Result<Settings, String> {
    let find = |name: &str| {
        variables.iter().find(|(key, _)| format!("SLOPDECK_{key}") == name).map(|(_, value)| (*value).into())
    };
    Settings::read(find).map_err(|bad| bad.to_string())
}

#[test]
fn with_nothing_set_nobody_is_admitted() {
    let health = read(&[("MINT_TOKEN", " "), ("HOSTED_MINT", "")]).unwrap().health();
    assert_eq!((health.mint, health.standing), (Minting::Closed, false));
}

#[test]
fn a_pasted_line_break_is_no_part_of_a_token() {
    assert_eq!(read(&[("MINT_TOKEN", "0123456789abcdef\r\n")]).unwrap().mint_token, Some(Key::new(LONG).hash()));
}

#[test]
fn each_bad_setting_is_named_and_never_quoted() {
    let cases: [(&[_], _); 9] = [
        (&[("HOOK_TOKEN", LONG), ("DECK_TOKEN", LONG)], "SLOPDECK_HOOK_TOKEN and SLOPDECK_DECK_TOKEN are equal"),
        (&[("HOOK_TOKEN", LONG), ("DECK_TOKEN", "hunter2")], "SLOPDECK_DECK_TOKEN is too short"),
        (&[("HOOK_TOKEN", LONG)], "SLOPDECK_DECK_TOKEN must be set"),
        (&[("MINT_TOKEN", "correct horse battery staple")], "SLOPDECK_MINT_TOKEN must be printable"),
        (
            &[("PERMISSION_TIMEOUT_MS", "soon")],
            "SLOPDECK_PERMISSION_TIMEOUT_MS must be a whole number from 1 to 540000",
        ),
        (&[("PERMISSION_TIMEOUT_MS", "540001")], "SLOPDECK_PERMISSION_TIMEOUT_MS"),
        (&[("ALERT_THRESHOLD_MS", "-1")], "SLOPDECK_ALERT_THRESHOLD_MS"),
        (&[("TRANSPORT", "pigeon")], "SLOPDECK_TRANSPORT must be sse or socket"),
        (&[("HOSTED_MINT", "maybe")], "SLOPDECK_HOSTED_MINT"),
    ];
    for (variables, wanted) in cases {
        let error = read(variables).unwrap_err();
        assert!(error.starts_with(wanted) && variables.iter().all(|(_, value)| !error.contains(value)), "{error}");
    }
}
