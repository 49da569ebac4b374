//! Prints what the tree holds and which controls were found, for a user whose app has changed.

use std::fmt::Write;
use std::path::Path;

use xa11y::{App, AppExt};

use crate::failure::{Failure, Kind, SEE_PROBE};
use crate::names::{Name, Names};
use crate::request::Picker;
use crate::scroll;
use crate::tree::{Node, app_name};
use crate::view::{View, is_checked, is_open};
use crate::watch::find;

/// The transcript is in the tree too, and is not what the reader is after.
const LABEL_CHARS: usize = 60;

pub fn report(names_file: &Path) -> Result<String, Failure> {
    let names = Names::load(names_file)?;
    let hint = format!("Names can be overridden in {}", names_file.display());
    // Only to let Chromium build its tree: a missing composer is reported below, with the rest.
    if let Err(mut failure) = find(&names, |view| view.composer().map(drop))
        && failure.error == Kind::NoApp
    {
        let apps = App::list().unwrap_or_default();
        let running: Vec<_> = apps.iter().map(app_name).collect();
        failure.message = format!("{}\nRunning apps: {running:?}\n{hint}", failure.message);
        return Err(failure);
    }
    let view = View::read(&names)?;
    let mut text = String::from("Tree\n");
    for node in view.tree.nodes.iter().filter(|node| !node.label().is_empty()) {
        let _ = writeln!(text, "{:indent$}{}", "", describe(node), indent = 2 + node.depth);
    }
    text.push_str("\nControls\n");
    for (control, found) in controls(&view) {
        let _ = match found {
            Ok(what) => writeln!(text, "  found    {control:<11}{what}"),
            Err(failure) => writeln!(text, "  MISSING  {control:<11}{}", failure.message.trim_end_matches(SEE_PROBE)),
        };
    }
    Ok(format!("{text}\nStop shows only during a turn. {hint}"))
}

fn controls(view: &View) -> [(&'static str, Result<String, Failure>); 10] {
    [
        ("composer", view.composer().map(describe)),
        ("model", view.picker(Picker::Model).map(describe)),
        ("effort", view.picker(Picker::Effort).map(describe)),
        ("mode", view.picker(Picker::Mode).map(describe)),
        ("usage", view.button(Name::Usage).map(describe)),
        ("actions", view.actions().map(describe)),
        ("microphone", view.microphone().map(|(button, _)| describe(button))),
        ("stop", view.button(Name::Stop).map(describe)),
        ("sessions", view.sessions().map(|sessions| format!("{} buttons", sessions.len()))),
        ("transcript", scroll::transcript(view).map(|_| "scrolls".to_owned())),
    ]
}

fn describe(node: &Node) -> String {
    let label: String = node.label().chars().take(LABEL_CHARS).collect();
    let states = [
        (!node.shown, " (offscreen)"),
        (is_open(node), " (open)"),
        (is_checked(node), " (checked)"),
        (node.element.states.focused, " (focused)"),
    ];
    let states: String = states.into_iter().filter_map(|(holds, state)| holds.then_some(state)).collect();
    format!("{} {label:?}{states}", node.element.role)
}
