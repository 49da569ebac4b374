//! One reading of the app's accessibility tree. A stale reference fails silently, so each step takes a new reading.

use std::time::Duration;

use xa11y::{App, AppExt, Element, Rect, Role};

use crate::failure::Failure;
use crate::names::{Name, Names};

pub struct Node {
    pub element: Element,
    pub depth: usize,
    /// False for what is scrolled away or on another tab. Its children are not read.
    pub shown: bool,
    index: usize,
    parent: Option<usize>,
    /// One past its last descendant.
    end: usize,
}

impl Node {
    pub fn label(&self) -> &str {
        self.element.name.as_deref().unwrap_or_default().trim()
    }

    /// Whether `other` is this node or lies inside it.
    pub fn holds(&self, other: &Self) -> bool {
        (self.index..self.end).contains(&other.index)
    }

    pub fn precedes(&self, other: &Self) -> bool {
        self.index < other.index
    }
}

/// The window and its descendants, in document order.
pub struct Tree {
    pub window: Element,
    pub nodes: Vec<Node>,
}

impl Tree {
    pub fn read(names: &Names) -> Result<Self, Failure> {
        let mut tree = Self { window: window(names)?, nodes: Vec::new() };
        tree.add(tree.window.clone(), None, 0, false);
        Ok(tree)
    }

    fn add(&mut self, element: Element, parent: Option<usize>, depth: usize, in_page: bool) {
        // AT-SPI calls an element visible wherever it lies, so its place is checked too.
        let place = element.bounds.filter(|place| area(*place) > 0);
        let inside = place.zip(self.window.bounds).is_none_or(|(place, window)| overlap(place, window));
        let shown = element.states.visible && inside;
        let in_page = in_page || element.role == Role::WebArea;
        // Each element costs calls to the app. In a page, one with no size may still hold a popup.
        let is_leaf = matches!(element.role, Role::Button | Role::StaticText | Role::RadioButton);
        let may_hold = !is_leaf && (shown || (in_page && place.is_none()));
        // An element that went away meanwhile has no children.
        let children = if may_hold { element.children().unwrap_or_default() } else { Vec::new() };
        let index = self.nodes.len();
        self.nodes.push(Node { element, depth, shown: shown && place.is_some(), index, parent, end: index });
        for child in children {
            self.add(child, Some(index), depth + 1, in_page);
        }
        self.nodes[index].end = self.nodes.len();
    }

    pub fn shown(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.shown)
    }

    /// The node, then all that is inside it.
    pub fn within(&self, node: &Node) -> &[Node] {
        &self.nodes[node.index..node.end]
    }

    /// The node, then its parent, and so on up to the window.
    pub fn ancestry<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Node> {
        std::iter::successors(Some(node), |node| self.nodes.get(node.parent?))
    }
}

/// An app's name as Task Manager or the Dock shows it.
pub fn app_name(app: &App) -> &str {
    app.name.strip_suffix(".exe").unwrap_or(&app.name)
}

/// The app in front, if the platform can tell.
pub fn foreground() -> Option<App> {
    App::foreground(Duration::ZERO).ok()
}

/// The app's active window, or else its largest.
fn window(names: &Names) -> Result<Element, Failure> {
    let apps = App::list().map_err(|error| Failure::no_app(format!("Cannot list the running apps: {error}")))?;
    apps.iter()
        .filter(|app| names.matches(Name::App, app_name(app)))
        .flat_map(|app| app.windows().unwrap_or_default())
        .max_by_key(|window| (window.states.active, window.bounds.map(area)))
        .ok_or_else(|| Failure::no_app(format!("No window of the {} is open.", names.describe(Name::App))))
}

pub fn area(rect: Rect) -> u64 {
    u64::from(rect.width) * u64::from(rect.height)
}

pub fn bottom(rect: Rect) -> i32 {
    rect.y.saturating_add_unsigned(rect.height)
}

fn overlap(a: Rect, b: Rect) -> bool {
    let right = |rect: Rect| rect.x.saturating_add_unsigned(rect.width);
    a.x < right(b) && b.x < right(a) && a.y < bottom(b) && b.y < bottom(a)
}
