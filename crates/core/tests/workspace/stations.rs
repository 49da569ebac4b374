//! The order in which a workspace takes a station's updates.

use serde_json::json;

use crate::desk::{START, empty_hub};

#[test]
fn an_update_after_a_gap_is_not_taken_and_the_station_is_asked_to_start_over() {
    let mut hub = empty_hub("e");
    let mut send = |round: u64, step: u64| {
        let update = json!({ "version": { "round": round, "step": step }, "validFor": 60_000, "held": [] });
        let update = serde_json::from_value(update).unwrap();
        let receipt = hub.with(START, |workspace| workspace.sync(START, &"station".into(), &update));
        receipt.version.map(|version| (version.round, version.step))
    };
    assert_eq!(send(5, 1), None, "a round begins with step 0");
    assert_eq!([send(5, 0), send(5, 1)], [Some((5, 0)), Some((5, 1))]);
    assert_eq!(send(5, 3), None, "step 2 was lost");
    assert_eq!(send(6, 0), Some((6, 0)));
    assert_eq!(send(5, 2), Some((6, 0)), "it is late, and changes nothing");
}
