//! Finds the app's controls in one reading of its tree. Nothing here presses anything.

use serde::Serialize;
use xa11y::{Role, Toggled};

use crate::failure::Failure;
use crate::names::{Name, Names};
use crate::request::Picker;
use crate::tree::{Node, Tree, bottom};

/// What the controls say. `None` is a control that was not found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Status {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<String>,
    pub context: Option<u8>,
    pub plan: Option<u8>,
    pub microphone: Option<bool>,
    pub busy: Option<bool>,
}

pub struct View<'a> {
    pub tree: Tree,
    pub names: &'a Names,
}

type Found<'a> = Result<&'a Node, Failure>;

impl<'a> View<'a> {
    pub fn read(names: &'a Names) -> Result<Self, Failure> {
        Ok(Self { tree: Tree::read(names)?, names })
    }

    pub fn missing(&self, kind: &str, name: Name) -> Failure {
        Failure::not_found(&format!("{kind} for {}", self.names.describe(name)))
    }

    fn is(&self, name: Name, node: &Node) -> bool {
        self.names.matches(name, node.label())
    }

    pub fn composer(&self) -> Found<'_> {
        let fields = self.tree.shown().filter(|node| {
            matches!(node.element.role, Role::Group | Role::TextArea | Role::TextField) && self.is(Name::Composer, node)
        });
        // The composer follows the transcript. If a wrapper shares its name, the last match is the inner one.
        fields.last().ok_or_else(|| self.missing("field", Name::Composer))
    }

    /// What the composer holds, without white space, which editors rewrite.
    pub fn draft(&self) -> Result<String, Failure> {
        let composer = self.composer()?;
        let inside = self.tree.within(composer);
        let texts: String =
            inside.iter().filter(|node| node.element.role == Role::StaticText).map(Node::label).collect();
        let text = if texts.is_empty() { composer.element.value.as_deref().unwrap_or_default() } else { &texts };
        Ok(text.chars().filter(|c| !c.is_whitespace() && *c != '\u{fffc}').collect())
    }

    pub fn composer_has_focus(&self) -> bool {
        self.composer().is_ok_and(|composer| self.tree.within(composer).iter().any(|node| node.element.states.focused))
    }

    /// The buttons after the Recents heading, in the smallest container that has any.
    pub fn sessions(&self) -> Result<Vec<&Node>, Failure> {
        let composer = self.composer().ok();
        let heading = self.tree.shown().find(|node| self.is(Name::Sessions, node));
        heading
            .and_then(|heading| {
                self.tree
                    .ancestry(heading)
                    .take_while(|container| !composer.is_some_and(|composer| container.holds(composer)))
                    .map(|container| self.tree.within(container).iter())
                    .map(|inside| inside.filter(|node| is_button(node) && heading.precedes(node)).collect::<Vec<_>>())
                    .find(|buttons| !buttons.is_empty())
            })
            .ok_or_else(|| self.missing("list", Name::Sessions))
    }

    /// Shown buttons, but for the session list, whose titles are the user's words and could be anything.
    fn buttons(&self) -> impl Iterator<Item = &Node> {
        let sessions = self.sessions().unwrap_or_default();
        self.tree.shown().filter(move |node| is_button(node) && !sessions.iter().any(|session| session.holds(node)))
    }

    /// A button of the composer's toolbar: the last of its name, since the transcript comes before.
    pub fn button(&self, name: Name) -> Found<'_> {
        self.buttons().filter(|node| self.is(name, node)).last().ok_or_else(|| self.missing("button", name))
    }

    fn menu_buttons(&self) -> impl Iterator<Item = &Node> {
        self.buttons().filter(|node| node.element.states.expanded.is_some())
    }

    /// The button that holds Fork and Archive. With two on show there is no telling whose session each is.
    pub fn actions(&self) -> Found<'_> {
        match self.menu_buttons().filter(|node| self.is(Name::Actions, node)).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(self.missing("menu", Name::Actions)),
            _ => Err(Failure::refused("WHICH?", "Claude Desktop shows several sessions at once. Close all but one.")),
        }
    }

    pub fn picker(&self, picker: Picker) -> Found<'_> {
        let name = match picker {
            Picker::Model => Name::Model,
            Picker::Effort => Name::Effort,
            Picker::Mode => return self.mode_button(),
        };
        self.menu_buttons().filter(|node| self.is(name, node)).last().ok_or_else(|| self.missing("menu", name))
    }

    /// It has no name of its own: it is the leftmost menu on the effort row, labelled with the current mode.
    fn mode_button(&self) -> Found<'_> {
        let row = self.picker(Picker::Effort).or_else(|_| self.picker(Picker::Model)).ok();
        let row = row.and_then(|anchor| anchor.element.bounds);
        self.menu_buttons()
            .filter(|node| {
                node.element.bounds.zip(row).is_some_and(|(at, row)| at.y < bottom(row) && row.y < bottom(at))
            })
            .filter(|node| ![Name::Model, Name::Effort, Name::Usage].iter().any(|name| self.is(*name, node)))
            .min_by_key(|node| {
                let names_a_mode = self.is(Name::Modes, node) || self.is(Name::Bypass, node);
                (!names_a_mode, node.element.bounds.map(|at| at.x))
            })
            .ok_or_else(|| self.missing("menu on the effort row", Name::Modes))
    }

    /// Whichever of the menus that we work is open.
    pub fn open_menu(&self) -> Option<&Node> {
        let pickers = [Picker::Model, Picker::Effort, Picker::Mode].map(|picker| self.picker(picker));
        pickers.into_iter().chain([self.actions()]).flatten().find(|button| is_open(button))
    }

    /// The enabled items of the open menu.
    pub fn items(&self) -> Vec<&Node> {
        let is_item = |node: &&Node| {
            let role = matches!(node.element.role, Role::MenuItem | Role::RadioButton | Role::CheckBox);
            role && node.shown && node.element.states.enabled
        };
        // Under AT-SPI the library reports Chromium's menu as one more item.
        let menus = self.tree.shown().filter(|node| matches!(node.element.role, Role::Menu | Role::MenuItem));
        let items = menus.map(|menu| self.tree.within(menu).iter().skip(1).filter(is_item).collect::<Vec<_>>());
        items.filter(|items| !items.is_empty()).last().unwrap_or_default()
    }

    /// The microphone's button, which is renamed while it is on, and whether it is.
    pub fn microphone(&self) -> Result<(&Node, bool), Failure> {
        self.button(Name::Recording).map(|on| (on, true)).or_else(|_| Ok((self.button(Name::Record)?, false)))
    }

    pub fn status(&self) -> Status {
        let value = |picker| self.picker(picker).ok().map(|button| value_of(button.label()).to_owned());
        let usage = |name| self.names.percent(name, self.button(Name::Usage).ok()?.label());
        Status {
            model: value(Picker::Model),
            effort: value(Picker::Effort),
            mode: value(Picker::Mode),
            context: usage(Name::Context),
            plan: usage(Name::Plan),
            microphone: self.microphone().ok().map(|(_, on)| on),
            busy: self.composer().ok().map(|_| self.button(Name::Stop).is_ok()),
        }
    }
}

/// `High`, of `Effort: High`.
pub fn value_of(label: &str) -> &str {
    label.split_once([':', '：']).map_or(label, |(_, value)| value.trim())
}

pub fn is_open(button: &Node) -> bool {
    button.element.states.expanded == Some(true)
}

pub fn is_checked(item: &Node) -> bool {
    item.element.states.checked == Some(Toggled::On)
}

/// Platforms give a button with a popup or a pressed state a role of its own.
fn is_button(node: &Node) -> bool {
    matches!(node.element.role, Role::Button | Role::ComboBox | Role::Switch | Role::CheckBox)
}
