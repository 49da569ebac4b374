//! Sessions' names, against the examples that the phone is tested with too.

use serde::Deserialize;
use slopdeck_core::{naming::Known, wire::Who};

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
