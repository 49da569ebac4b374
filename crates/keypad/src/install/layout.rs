//! The ready-made layouts, written as an OpenDeck profile of their own.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use slopdeck_client::files;

use super::json::read_json;
use crate::consent::{COMPACT, GO_ON};
use crate::{action::Action, bundle, log};

pub const PROFILE: &str = "slopdeck";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// Six screens, three plain keys and three knobs
    Akp03,
    /// Two rows of three
    #[value(name = "6")]
    Six,
    /// Three rows of five
    #[value(name = "15")]
    Fifteen,
}

type Slot = (Action, Value);

impl Layout {
    pub fn name(self) -> &'static str {
        ["AKP03", "6-key", "15-key"][self as usize]
    }

    /// Keys row by row, and knobs. Status sits between its answers, since a slip onto Approve has no undo.
    fn slots(self) -> (Vec<Slot>, Vec<Slot>) {
        use Action::{
            Approve, Archive, Choice, Deny, Dial, Fork, Keycap, Mode, Pause, Send, Sessions, Status, Stop, Usage, Voice,
        };
        let plain = |actions: &[Action]| actions.iter().map(|&action| (action, json!({}))).collect::<Vec<_>>();
        let screens = plain(&[Approve, Status, Deny, Usage, Voice, Stop]);
        match self {
            Self::Six => (screens, Vec::new()),
            Self::Akp03 => {
                let knobs = ["model", "scroll", "session"].map(|function| (Dial, json!({ "function": function })));
                ([screens, plain(&[Mode, Fork, Archive])].concat(), knobs.into())
            }
            Self::Fifteen => {
                let choices = (1..=4).map(|option| (Choice, json!({ "option": option }))).collect();
                let keycap = |prompt, label, icon| (Keycap, json!({ "prompt": prompt, "label": label, "icon": icon }));
                let keycaps = vec![keycap(GO_ON, "Go on", "play"), keycap(COMPACT, "Compact", "compress")];
                let rows = [
                    plain(&[Sessions, Approve, Status, Deny, Stop]),
                    choices,
                    plain(&[Pause, Usage, Voice, Send]),
                    keycaps,
                ];
                (rows.concat(), Vec::new())
            }
        }
    }

    fn profile(self) -> Value {
        let (keys, knobs) = self.slots();
        let instances = |slots: Vec<Slot>| slots.into_iter().enumerate().map(instance).collect::<Vec<_>>();
        json!({ "keys": instances(keys), "sliders": instances(knobs), "infobars": [] })
    }

    /// Writes and selects the profile. Gives the backup of the one it replaced, if there was one.
    pub fn apply(self, opendeck: &Path, device: &str) -> Result<Option<PathBuf>> {
        let file = file(opendeck, device);
        let selection = opendeck.join("profiles").join(format!("{device}.json"));
        // OpenDeck would list a backup that ends in .json as a profile, and uses .bak itself.
        let backup = file.exists().then(|| file.with_extension(format!("json.{}.backup", log::stamp())));
        if let Some(backup) = &backup {
            fs::copy(&file, backup).with_context(|| format!("cannot back up {}", file.display()))?;
        }
        let mut selected = read_json(&selection).filter(Value::is_object).unwrap_or_else(|| json!({}));
        selected["selected_profile"] = PROFILE.into();
        for (path, value) in [(file, self.profile()), (selection, selected)] {
            files::write_private(&path, format!("{value:#}").as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(backup)
    }
}

/// Where a keypad's profile is written.
pub fn file(opendeck: &Path, device: &str) -> PathBuf {
    opendeck.join("profiles").join(device).join(format!("{PROFILE}.json"))
}

/// A slot as OpenDeck stores it, with paths from its config folder.
fn instance((position, (action, settings)): (usize, Slot)) -> Value {
    let plugin = bundle::folder_name();
    let entry = action.entry();
    let controller = bundle::controller(action);
    let path = |file: &str| format!("plugins/{plugin}/{file}");
    let states = json!([{ "image": path(&format!("keys/{}.svg", action.slug())), "show": false }]);
    json!({
        "action": {
            "name": entry.name,
            "uuid": action.uuid(),
            "plugin": plugin,
            "tooltip": entry.tooltip,
            "icon": path(&format!("icons/{}.svg", entry.icon)),
            "disable_automatic_states": false,
            "visible_in_action_list": true,
            "supported_in_multi_actions": bundle::is_a_step(action),
            "property_inspector": if action.has_settings() { path(bundle::INSPECTOR) } else { String::new() },
            "controllers": [controller],
            "states": states,
        },
        "context": format!("{controller}.{position}.0"),
        "states": states,
        "current_state": 0,
        "settings": settings,
        "children": null,
    })
}
