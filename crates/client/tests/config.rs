//! The config, addresses and links, as users write them.

use std::fs;

use proptest::prelude::*;
use slopdeck_client::{
    Address, Config, Folders,
    config::{Error, Store, workspaces},
    last_error, visible_line,
};
use tempfile::TempDir;

const FIRST_RELEASE: &str = r#"{
  "version": 1,
  "gateway": "https://deck.example.com",
  "hookKey": "hook",
  "deckKey": "deck key+&#",
  "secret": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
  "installs": [{ "settings": "/s.json", "questions": false, "gate": { "tools": ["Bash"] }, "later": 1 }],
  "later": true
}"#;

fn home(config: &str) -> (TempDir, Folders) {
    let home = TempDir::new().unwrap();
    let folders = Folders { config: home.path().into(), data: home.path().join("data") };
    fs::write(folders.config_file(), config).unwrap();
    (home, folders)
}

#[test]
fn the_first_releases_config_reads_however_an_editor_saved_it() {
    for text in [FIRST_RELEASE.into(), format!("\u{feff}{}\r\n", FIRST_RELEASE.replace('\n', "\r\n"))] {
        let link = Config::load(&home(&text).1).unwrap().workspace.pairing_link();
        assert_eq!(link, format!("https://deck.example.com/#deck-token=deck%20key%2B%26%23&seal={}", "A".repeat(43)));
    }
}

#[test]
fn saving_keeps_unknown_members_and_moves_the_keys_to_one_private_file() {
    let (_home, folders) = home(FIRST_RELEASE);
    let before = Config::load(&folders).unwrap();
    Store::lock(&folders, || ()).unwrap().save(&before).unwrap();
    let config = fs::read_to_string(folders.config_file()).unwrap();
    assert_eq!((config.matches("later").count(), config.contains("deck key")), (2, false));
    assert_eq!(Config::load(&folders).unwrap().workspace.pairing_link(), before.workspace.pairing_link());
    assert_eq!(workspaces(&folders).unwrap().len(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(folders.workspaces_file()).unwrap()) & 0o777, 0o600);
}

#[test]
fn an_old_config_that_is_put_back_from_a_backup_does_not_replace_keys_that_were_rotated_since() {
    let (_home, folders) = home(FIRST_RELEASE);
    let store = Store::lock(&folders, || ()).unwrap();
    let mut config = Config::load(&folders).unwrap();
    config.workspace.deck_key = "rotated".into();
    store.save(&config).unwrap();
    fs::write(folders.config_file(), FIRST_RELEASE).unwrap();
    store.save(&Config::load(&folders).unwrap()).unwrap();
    let keys: Vec<_> = workspaces(&folders).unwrap().into_iter().map(|known| known.deck_key).collect();
    assert_eq!(keys, ["rotated".into(), "deck key+&#".into()]);
}

#[test]
fn a_bad_config_is_placed_but_never_quoted() {
    let error = Config::load(&home(&FIRST_RELEASE.replace("1,", "\"s3cret\",")).1).unwrap_err().to_string();
    assert!(
        error.contains("config.json has a missing or wrong value at line 2") && !error.contains("s3cret"),
        "{error}"
    );
    assert!(matches!(Config::load(&home(r#"{"version":3}"#).1), Err(Error::Newer(_))));
}

#[test]
fn debug_output_holds_no_key() {
    assert!(!format!("{:?}", Config::load(&home(FIRST_RELEASE).1).unwrap()).contains("deck key"));
}

#[test]
fn an_address_is_tidied_or_refused() {
    for (typed, tidy) in [
        (" http://[::1]:8484/ ", "http://[::1]:8484"),
        ("HTTPS://a.test/deck//", "https://a.test/deck"),
        ("(“https://a.test/”).", "https://a.test"),
        ("<http://a.test:8484>,", "http://a.test:8484"),
        ("[http://[::1]].", "http://[::1]"),
    ] {
        assert_eq!(typed.parse::<Address>().unwrap().to_string(), tidy);
    }
    for bad in ["", "a.test", "ftp://a.test", "http://u:p@a.test", "http://a.test/#deck-token=k", "http://a.test:99999"]
    {
        assert!(bad.parse::<Address>().is_err(), "{bad}");
    }
    let is_loopback = |address: &str| address.parse::<Address>().unwrap().is_loopback();
    assert!(is_loopback("http://[::1]") && is_loopback("http://LOCALHOST") && !is_loopback("http://localhost.a.test"));
}

#[test]
fn the_last_error_is_kept_after_a_recovery() {
    let (_home, folders) = home("");
    last_error::record(&folders, &"too late");
    assert!(!folders.data.exists(), "a hook that outlives an uninstall brings no folder back");
    fs::create_dir(&folders.data).unwrap();
    last_error::record(&folders, &"down");
    assert!(!last_error::read(&folders).unwrap().over);
    last_error::mark_over(&folders);
    assert_eq!(last_error::read(&folders).map(|error| (error.message, error.over)), Some(("down".into(), true)));
}

#[test]
fn hidden_characters_are_spelled_out() {
    assert_eq!(visible_line("a\u{202e}b\u{200b}\x1b[0m\r\n日本\u{a0}"), "a<U+202E>b<U+200B>\\e[0m\\r\\n日本<U+00A0>");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(4), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_control_or_separator_character_survives(text in r"[\p{Cc}\p{Co}\p{Zl}\p{Zp}\p{Bidi_Control}\p{Default_Ignorable_Code_Point}]{0,20}") {
        prop_assert!(visible_line(&text).bytes().all(|byte| byte.is_ascii_graphic()));
    }
}
