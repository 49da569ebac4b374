//! Sessions' names, against the examples that the phone is tested with too.

use serde::Deserialize;
use slopdeck_core::{
    hook::cut,
    naming::{Handles, Known, called},
    wire::Who,
};

#[derive(Deserialize)]
struct Example {
    id: String,
    project: String,
    who: Option<Who>,
    name: Vec<String>,
}

#[test]
fn a_name_holds_only_what_tells_a_session_from_the_others() {
    let groups: Vec<Vec<Example>> = serde_json::from_str(include_str!("../../../tests/glance/names.json")).unwrap();
    for group in groups {
        let known: Vec<_> =
            group.iter().map(|its| Known { id: &its.id, project: &its.project, who: its.who.as_ref() }).collect();
        for (example, session) in group.iter().zip(&known) {
            assert_eq!(session.name(&known).to_string(), example.name.join(" · "));
        }
    }
}

#[test]
fn any_part_of_a_name_that_fits_no_other_finds_its_session() {
    let sessions = [
        ("11aa", "shop", "shop · main"),
        ("22bb", "shop", "shop · main · Codex"),
        ("33cc", "otter", "ledger · Fix the TAX rates"),
        ("44dd", "api", "api"),
        ("55ee", "api-docs", "api-docs · Rapid start"),
    ];
    let find = |typed| {
        let found = called(typed, &sessions, |(id, project, name)| Handles {
            id,
            project,
            parts: name.split(" · ").map(Into::into).collect(),
        });
        found.iter().map(|(id, ..)| *id).collect::<Vec<_>>().join(" ")
    };
    let expected = [
        ("tax", "33cc"),
        ("Otter", "33cc"),
        ("led · rates", "33cc"),
        ("3", "33cc"),
        ("api", "44dd"),
        ("codex", "22bb"),
        ("shop · main", "11aa"),
        ("shop", "11aa 22bb"),
        ("ap", "44dd 55ee"),
        ("heron", ""),
        (" ", ""),
    ];
    for (typed, ids) in expected {
        assert_eq!(find(typed), ids, "{typed}");
    }
}

#[test]
fn long_titles_that_differ_at_their_ends_stay_different() {
    assert_eq!(cut::middle("Move the orders to the new schema, part 1", 20), "Move the o…a, part 1");
    assert_eq!(cut::middle("Short\nand more", 20), "Short");
}
