//! The actions that need keystrokes. Each first checks that the app has the keyboard's focus.

use xa11y::Key;

use crate::clipboard::Clipboard;
use crate::failure::Failure;
use crate::menus;
use crate::names::{Name, Names};
use crate::tree::{app_name, foreground};
use crate::view::View;
use crate::watch::{find, until};

/// Adds `text` to the composer, which is read-only to accessibility, by pasting it.
pub fn draft(names: &Names, clipboard: &mut Clipboard, text: &str) -> Result<(), Failure> {
    if text.trim().is_empty() {
        return Err(Failure::refused("NO TEXT", "There is no text to put in the composer."));
    }
    let before = focus_composer(names)?;
    let spaced = !before.is_empty() && text.starts_with(|c: char| c.is_ascii_alphanumeric());
    clipboard.lend(&format!("{}{text}", if spaced { " " } else { "" }), || {
        // Focusing moves the caret, so it is sent to the end; a selection would otherwise be replaced.
        if cfg!(target_os = "macos") {
            chord(Key::ArrowDown, &[Key::Meta])?;
            chord(Key::Char('v'), &[Key::Meta])?;
        } else {
            chord(Key::End, &[Key::Ctrl])?;
            chord(Key::Char('v'), &[Key::Ctrl])?;
        }
        until(names, "take the pasted text", |view| view.draft().ok().filter(|now| *now != before)).map(drop)
    })
}

/// Sends what the composer holds.
pub fn send(names: &Names) -> Result<(), Failure> {
    let before = focus_composer(names)?;
    if before.is_empty() {
        return Err(Failure::refused("NO DRAFT", "Claude Desktop's composer is empty."));
    }
    chord(Key::Enter, &[])?;
    until(names, "send the draft", |view| view.draft().ok().filter(|now| *now != before)).map(drop)
}

/// Steps through the session list, which runs from newest to oldest and wraps round.
pub fn step_sessions(names: &Names, ticks: i32) -> Result<(), Failure> {
    let count = find(names, |view| Ok(view.sessions()?.len()))?;
    focus_composer(names)?;
    let held: &[Key] = if ticks < 0 { &[Key::Ctrl, Key::Shift] } else { &[Key::Ctrl] };
    (0..count.min(ticks.unsigned_abs() as usize)).try_for_each(|_| chord(Key::Tab, held))
}

/// Presses a key such as `space` or `ctrl+k` in the terminal that is in front, and in no other kind of window.
pub fn press_in_terminal(names: &Names, spelling: &str) -> Result<(), Failure> {
    let (key, held) = parse(spelling).ok_or_else(|| {
        Failure::refused("BAD KEY", format!("{spelling:?} is not a key. Write it like \"space\" or \"ctrl+k\"."))
    })?;
    let front = foreground();
    let front = front.as_ref().map_or("", app_name);
    if !names.matches(Name::Terminals, front) {
        let terminals = names.describe(Name::Terminals);
        return Err(Failure::refused("NO TERM", format!("The app in front, {front:?}, is none of the {terminals}.")));
    }
    chord(key, &held)
}

/// Brings the app to the front with the caret in its composer, and returns the draft.
fn focus_composer(names: &Names) -> Result<String, Failure> {
    let ready = |view: &View| view.tree.window.states.active && view.composer_has_focus();
    let (draft, menu_open) = find(names, |view| {
        let draft = view.draft()?;
        Ok((ready(view).then_some(draft), view.open_menu().is_some()))
    })?;
    if menu_open {
        menus::close(names)?;
    } else if let Some(draft) = draft {
        return Ok(draft);
    }
    find(names, |view| {
        let composer = view.composer()?;
        if !view.tree.window.states.active {
            view.tree.window.activate()?;
        }
        let field = view.tree.within(composer).iter().find(|node| node.element.states.focusable);
        Ok(field.unwrap_or(composer).element.focus()?)
    })?;
    until(names, "come to the front with its composer focused", |view| view.draft().ok().filter(|_| ready(view)))
}

fn chord(key: Key, held: &[Key]) -> Result<(), Failure> {
    Ok(xa11y::input_sim()?.keyboard().chord(key, held)?)
}

/// Reads a key as Claude Code's keybindings spell it, where `meta` is Alt.
fn parse(spelling: &str) -> Option<(Key, Vec<Key>)> {
    let spelling = spelling.to_lowercase();
    let mut parts = spelling.rsplit('+').map(str::trim);
    let key = match parts.next()? {
        "space" => Key::Space,
        name => name.parse().map(Key::Char).ok().or_else(|| name.strip_prefix('f')?.parse().map(Key::F).ok())?,
    };
    let modifier = |name| match name {
        "ctrl" | "control" => Some(Key::Ctrl),
        "alt" | "meta" | "option" => Some(Key::Alt),
        "shift" => Some(Key::Shift),
        "cmd" | "super" | "win" => Some(Key::Meta),
        _ => None,
    };
    Some((key, parts.map(modifier).collect::<Option<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_as_people_spell_them() {
        assert_eq!(parse("Space"), Some((Key::Space, vec![])));
        assert_eq!(parse("meta + K"), Some((Key::Char('k'), vec![Key::Alt])));
        assert_eq!(parse("f"), Some((Key::Char('f'), vec![])));
        assert_eq!(parse("F9"), Some((Key::F(9), vec![])));
        assert_eq!(parse("hyper+k"), None);
        assert_eq!(parse("enter"), None);
    }
}
