//! What the keys do while the person has not agreed.

use super::*;
use crate::{action::ACTIONS, pad::Presence};

#[test]
fn under_an_open_host_no_key_does_anything_but_refuse() {
    let names: Vec<_> = ACTIONS.iter().map(|entry| entry.action.slug()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let asked = questions(&[("Which?", &["Red"], false)]);
    for cards in [vec![], vec![command("a", "ls")], vec![risky("r")], vec![plan("p")], vec![asked]] {
        for name in &names {
            let mut desk = Desk::new(&names);
            desk.add(name, &json!({ "prompt": "/review", "folder": "/code", "option": 1 }));
            desk.take(Input::Consent(Consent { trusts_host: None, ..desk.pad.consent.clone() }));
            desk.take(Input::Voice(Ok(crate::pad::Voice::Idle)));
            desk.take(Input::Desktop(Ok(crate::pad::Desktop::default())));
            desk.steer(&[session("s1", "shop"), session("s2", "blog")]);
            desk.show(&cards);
            desk.wait(3000);
            desk.turn(name, 1);
            for _ in 0..2 {
                desk.send("keyDown", name);
                desk.wait(2000);
                desk.send("keyUp", name);
            }
            assert_eq!(desk.pad.needs().gateway, Presence::Onlooker);
            for deed in desk.deeds() {
                let only_refuses = matches!(
                    deed,
                    Effect::Answer(_, Answer::Deny { .. } | Answer::Stop { .. } | Answer::Ask)
                        | Effect::Steer { action: slopdeck_steer::Action::Stop, .. }
                        | Effect::Pause(_)
                        | Effect::Extend(_)
                );
                assert!(only_refuses, "{name}: {deed:?}");
            }
        }
    }
}

#[test]
fn a_key_whose_copy_in_the_host_changes_does_nothing_until_it_is_confirmed_again() {
    let confirmed = json!({ "prompt": "Test it", "folder": "/code", "tools": "Read" });
    for (name, value) in [("prompt", "Delete it"), ("folder", "/"), ("tools", "Bash")] {
        let mut desk = Desk::new(&[]);
        desk.add("dispatch", &confirmed);
        let mut changed = confirmed.clone();
        changed[name] = value.into();
        desk.event("didReceiveSettings", "dispatch", &json!({ "settings": changed }));
        desk.press("dispatch");
        assert_eq!((desk.deeds(), desk.reads("dispatch").contains("CONFIRM")), (Vec::new(), true));

        desk.add("dispatch", &changed);
        desk.event("willAppear", "dispatch.old", &json!({ "settings": confirmed }));
        desk.press("dispatch.old");
        desk.press("dispatch");
        assert!(matches!(&desk.deeds()[..], [Effect::Dispatch(_)]), "only the new one runs");
    }
}
