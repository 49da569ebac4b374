//! Reads the accessibility tree again until it shows what is sought. The tree lags behind the screen, and its first
//! reading is empty.

use std::time::{Duration, Instant};

use xa11y::Element;

use crate::failure::{Failure, Kind};
use crate::names::Names;
use crate::view::View;

const PAUSE: Duration = Duration::from_millis(40);
/// However slow the machine, the tree is read this often before we give up.
const READINGS: usize = 3;
const TO_FIND: Duration = Duration::from_millis(1500);
const TO_REACT: Duration = Duration::from_secs(8);

/// Looks for something that should be there already.
pub fn find<T>(names: &Names, look: impl FnMut(&View) -> Result<T, Failure>) -> Result<T, Failure> {
    retry(names, TO_FIND, look)
}

/// Waits for the effect of what was just done. `effect` completes "Claude Desktop did not ...".
pub fn until<T>(names: &Names, effect: &str, mut look: impl FnMut(&View) -> Option<T>) -> Result<T, Failure> {
    retry(names, TO_REACT, |view| look(view).ok_or_else(|| Failure::not_found(effect))).map_err(|failure| match failure
        .error
    {
        Kind::NotFound => Failure::failed("NO EFFECT", format!("Claude Desktop did not {effect}.")),
        _ => failure,
    })
}

fn retry<T>(
    names: &Names,
    patience: Duration,
    mut look: impl FnMut(&View) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let deadline = Instant::now() + patience;
    let mut readings = 0;
    loop {
        readings += 1;
        match look(&View::read(names)?) {
            Err(failure) if failure.error == Kind::NotFound && (readings < READINGS || Instant::now() < deadline) => {
                std::thread::sleep(PAUSE);
            }
            outcome => return outcome,
        }
    }
}

/// Activates a control. Chromium offers a menu's button as "expand" or a checked item as "toggle", in place of "press".
pub fn press(control: &Element) -> Result<(), Failure> {
    let offered = |action: &&str| control.actions.iter().any(|name| name == action);
    let action = ["press", "expand", "toggle", "select"].into_iter().find(offered).unwrap_or("press");
    Ok(control.perform_action(action)?)
}
