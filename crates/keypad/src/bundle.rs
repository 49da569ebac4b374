//! Writes the plugin's folder: manifests, pictures, inspector and this very program.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs,
    path::Path,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{
    action::{ACTIONS, Action, COLOURS, PLUGIN},
    draw::{
        Canvas, Colour, Face, Finish,
        art::{self, BRAND, ICONS},
    },
};

pub const INSPECTOR: &str = "inspector/index.html";

pub fn folder_name() -> String {
    format!("{PLUGIN}.sdPlugin")
}

pub fn program_name() -> String {
    format!("slopdeck-keypad{EXE_SUFFIX}")
}

/// Whether a step of a multi-action may be this action. The others must be seen or held.
pub fn is_a_step(action: Action) -> bool {
    matches!(action, Action::Stop | Action::Pause | Action::Send | Action::Keycap | Action::Mode | Action::Fork)
}

pub fn controller(action: Action) -> &'static str {
    if action == Action::Dial { "Encoder" } else { "Keypad" }
}

fn manifest() -> Value {
    let actions = ACTIONS.iter().map(|entry| {
        let slug = entry.action.slug();
        let mut action = json!({
            "UUID": entry.action.uuid(),
            "Name": entry.name,
            "Tooltip": entry.tooltip,
            "Icon": format!("icons/{}", entry.icon),
            "Controllers": [controller(entry.action)],
            "States": [{ "Image": format!("keys/{slug}"), "ShowTitle": false }],
            "SupportedInMultiActions": is_a_step(entry.action),
            "UserTitleEnabled": false,
        });
        if entry.action.has_settings() {
            action["PropertyInspectorPath"] = INSPECTOR.into();
        }
        if entry.action == Action::Dial {
            action["Encoder"] =
                json!({ "layout": "strip.json", "TriggerDescription": { "Rotate": "Choose", "Push": "Pick" } });
        }
        action
    });
    // Elgato's schema knows no Linux, so there this is a stand-in that OpenDeck replaces from manifest.linux.json.
    let (platform, version) = if cfg!(windows) { ("windows", "10") } else { ("mac", "12") };
    json!({
        "UUID": PLUGIN,
        "Name": "slopdeck",
        "Author": "slopdeck",
        "Description": "Approve, stop and steer Claude Code.",
        "Version": format!("{}.{}.{}.0", env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")),
        "SDKVersion": 2,
        "Software": { "MinimumVersion": "6.5" },
        "OS": [{ "Platform": platform, "MinimumVersion": version }],
        "CodePath": program_name(),
        "Icon": "plugin",
        "Category": "slopdeck",
        "CategoryIcon": "icons/dial",
        "Actions": actions.collect::<Vec<_>>(),
    })
}

fn files() -> Result<Vec<(String, Vec<u8>)>> {
    let strip = json!({ "id": PLUGIN, "items": [{ "key": "face", "type": "pixmap", "rect": [0, 0, 200, 100] }] });
    let colours: serde_json::Map<_, _> =
        COLOURS.iter().map(|(name, Colour(rgb))| ((*name).into(), format!("#{rgb:06x}").into())).collect();
    let looks = json!({ "icons": ICONS.names().collect::<Vec<_>>(), "colours": colours });
    let mut texts = vec![
        ("manifest.json".to_owned(), format!("{:#}\n", manifest())),
        ("strip.json".into(), format!("{strip:#}\n")),
        ("looks.js".into(), format!("globalThis.LOOKS = {looks};\n")),
        (INSPECTOR.into(), include_str!("../inspector/index.html").into()),
        ("inspector/inspector.css".into(), include_str!("../inspector/inspector.css").into()),
        ("inspector/inspector.js".into(), include_str!("../inspector/inspector.js").into()),
    ];
    if cfg!(target_os = "linux") {
        let linux = json!({ "OS": [{ "Platform": "linux" }], "CodePathLin": program_name() });
        texts.push(("manifest.linux.json".into(), format!("{linux:#}\n")));
    }
    for name in ICONS.names() {
        let mut canvas = Canvas::new(14, 14, None);
        canvas.stamp(ICONS.get(name).map_or(&[], Vec::as_slice), 1, 1, 1, |letter| {
            Some(if letter == '+' { Colour::GREY.dimmed(70) } else { Colour(0xff_ff_ff) })
        });
        texts.push((format!("icons/{name}.svg"), canvas.svg(28)));
    }
    // A host shows these while the plugin is not running, so they must not look alive.
    for entry in &ACTIONS {
        let face = Face::from(entry.action.button().finish(Finish::Offline));
        texts.push((format!("keys/{}.svg", entry.action.slug()), face.draw().svg(144)));
    }
    let mut icon = Canvas::new(64, 64, Some(Colour::BLACK));
    let (width, height) = art::size(&BRAND.icon);
    icon.stamp(&BRAND.icon, (64 - width) / 2, (64 - height) / 2, 1, |letter| BRAND.colour(letter));
    let pictures = [("plugin.png".into(), icon.png(4)?), ("plugin@2x.png".into(), icon.png(8)?)];
    Ok(texts.into_iter().map(|(name, text)| (name, text.into_bytes())).chain(pictures).collect())
}

pub fn write(folder: &Path) -> Result<()> {
    for (name, bytes) in files()? {
        let path = folder.join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    let this = env::current_exe()?;
    let program = folder.join(program_name());
    // Copying a file onto itself would empty it.
    if program.canonicalize().ok() != Some(this.canonicalize()?) {
        fs::copy(this, &program).with_context(|| format!("cannot write {}", program.display()))?;
    }
    Ok(())
}
