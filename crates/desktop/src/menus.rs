//! Opens the app's menus and picks from them: model, effort, permission mode, fork and archive.

use slopdeck_client::say_aside;

use xa11y::Element;

use crate::failure::Failure;
use crate::names::{Name, Names, fits};
use crate::request::Picker;
use crate::tree::Node;
use crate::view::{View, is_checked, is_open, value_of};
use crate::watch::{find, press, until};

#[derive(Clone, Copy)]
enum Menu {
    Picker(Picker),
    Actions,
}

impl Menu {
    fn button<'v>(self, view: &'v View) -> Result<&'v Node, Failure> {
        match self {
            Self::Picker(picker) => view.picker(picker),
            Self::Actions => view.actions(),
        }
    }
}

struct Item {
    label: String,
    element: Element,
    current: bool,
}

struct Opened {
    items: Vec<Item>,
    was_open: bool,
}

/// Remembers where a knob has left the highlight.
#[derive(Default)]
pub struct Menus {
    highlight: Option<(Picker, String)>,
}

impl Menus {
    /// Moves the highlight, stopping at either end, and returns its label.
    pub fn turn(&mut self, names: &Names, picker: Picker, ticks: i32) -> Result<String, Failure> {
        let menu = choices(names, picker)?;
        let from = self.take_highlight(picker, &menu).or_else(|| menu.items.iter().position(|item| item.current));
        let to = from.map_or(0, |from| from.saturating_add_signed(ticks as isize).min(menu.items.len() - 1));
        let item = &menu.items[to];
        item.element.focus()?;
        self.highlight = Some((picker, item.label.clone()));
        Ok(item.label.clone())
    }

    /// Picks the named item, or else the highlighted one. With neither, the menu is left open to turn through.
    pub fn pick(&mut self, names: &Names, picker: Picker, value: Option<&str>) -> Result<String, Failure> {
        if picker == Picker::Mode && value.is_some_and(|value| names.matches(Name::Bypass, value)) {
            return Err(Failure::refused("BY HAND", "Bypass permissions is only ever chosen by hand, in the app."));
        }
        let menu = choices(names, picker)?;
        let highlight = self.take_highlight(picker, &menu);
        let item = match (value, highlight) {
            (Some(value), _) => {
                let find_item = |pattern: &str| menu.items.iter().find(|item| fits(pattern, &item.label));
                let found =
                    find_item(value).or_else(|| find_item(&format!("{value}*"))).filter(|_| !value.trim().is_empty());
                found.ok_or_else(|| give_up(names, &format!("item {value:?} in that menu")))?
            }
            (None, Some(index)) => &menu.items[index],
            (None, None) => return self.turn(names, picker, 0),
        };
        choose(names, Menu::Picker(picker), item)
    }

    /// Steps through the permission modes, wrapping round.
    pub fn cycle(&mut self, names: &Names, steps: usize) -> Result<String, Failure> {
        self.highlight = None;
        let items = choices(names, Picker::Mode)?.items;
        // From Bypass, which is not among the choices, one step leads to the first of them.
        let from = items.iter().position(|item| item.current).unwrap_or(items.len() - 1);
        choose(names, Menu::Picker(Picker::Mode), &items[(from + steps % items.len()) % items.len()])
    }

    fn take_highlight(&mut self, picker: Picker, menu: &Opened) -> Option<usize> {
        let (_, label) = self.highlight.take().filter(|(of, _)| *of == picker && menu.was_open)?;
        menu.items.iter().position(|item| item.label == label)
    }
}

/// Picks Fork or Archive for the session on show.
pub fn session_action(names: &Names, action: Name) -> Result<(), Failure> {
    let items = open(names, Menu::Actions)?.items;
    // The shortest match, so that Archive is never taken for "Archive all".
    let item = items.iter().filter(|item| names.matches(action, &item.label)).min_by_key(|item| item.label.len());
    let item = item.ok_or_else(|| give_up(names, &format!("menu item for {}", names.describe(action))))?;
    choose(names, Menu::Actions, item).map(drop)
}

/// Closes whichever of our menus is open, since it would take the keys and hide other menus' items.
pub fn close(names: &Names) -> Result<(), Failure> {
    let view = View::read(names)?;
    let Some(button) = view.open_menu() else { return Ok(()) };
    button.element.collapse().or_else(|_| press(&button.element))?;
    until(names, "close its menu", |view| (view.open_menu().is_none() && view.items().is_empty()).then_some(()))
}

/// The items that a knob may land on. There is at least one.
fn choices(names: &Names, picker: Picker) -> Result<Opened, Failure> {
    let mut menu = open(names, Menu::Picker(picker))?;
    let (sought, allowed): (_, &dyn Fn(&str) -> bool) = match picker {
        Picker::Model => (Name::Model, &|label| names.matches(Name::Model, label)),
        Picker::Effort => (Name::Effort, &|label| !names.matches(Name::Bypass, label)),
        Picker::Mode => (Name::Modes, &|label| names.is_safe_mode(label)),
    };
    menu.items.retain(|item| allowed(&item.label));
    if menu.items.is_empty() {
        return Err(give_up(names, &format!("menu items for {}", names.describe(sought))));
    }
    Ok(menu)
}

fn open(names: &Names, menu: Menu) -> Result<Opened, Failure> {
    let look = |view: &View| {
        let button = menu.button(view)?;
        Ok((button.element.clone(), is_open(button), view.open_menu().is_some()))
    };
    let (mut button, was_open, any_open) = find(names, look)?;
    // Expanding a menu that is open throws, and pressing its button would close it.
    if !was_open {
        if any_open {
            close(names)?;
            (button, ..) = find(names, look)?;
        }
        press(&button)?;
    }
    let items = until(names, "open its menu", |view| {
        let button = menu.button(view).ok().filter(|button| is_open(button))?;
        let items = view.items();
        // Not every platform reports which item is checked; the button's label says it too.
        let any_checked = items.iter().any(|item| is_checked(item));
        let shown = format!("{}*", value_of(button.label()));
        let item = |node: &&Node| Item {
            label: node.label().to_owned(),
            element: node.element.clone(),
            current: if any_checked { is_checked(node) } else { fits(&shown, node.label()) },
        };
        (!items.is_empty()).then(|| items.iter().map(item).collect())
    })?;
    Ok(Opened { items, was_open })
}

fn choose(names: &Names, menu: Menu, item: &Item) -> Result<String, Failure> {
    press(&item.element)?;
    until(names, &format!("take {:?}", item.label), |view| (!menu.button(view).is_ok_and(is_open)).then_some(()))?;
    Ok(item.label.clone())
}

/// Leaves the app as it was found, and says what was sought.
fn give_up(names: &Names, sought: &str) -> Failure {
    if let Err(failure) = close(names) {
        say_aside!("{}", failure.message);
    }
    Failure::not_found(sought)
}
