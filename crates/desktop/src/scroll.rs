//! Scrolls the transcript, which has no name: it is the largest element that scrolls.

use crate::failure::Failure;

/// The share of a screen that one notch moves, in percent.
const NOTCH: i32 = 15;

pub use platform::{by, transcript};

fn missing() -> Failure {
    Failure::not_found("transcript long enough to scroll")
}

/// xa11y has no scrolling, so on Windows UI Automation's scroll pattern is used directly.
#[cfg(windows)]
mod platform {
    use uiautomation::patterns::UIScrollPattern;
    use uiautomation::types::{TreeScope, UIProperty};
    use uiautomation::{UIAutomation, UIElement};

    use super::{Failure, NOTCH, missing};
    use crate::view::View;

    /// `UIA_ScrollPatternNoScroll`.
    const UNCHANGED: f64 = -1.0;

    fn failed(error: &uiautomation::Error) -> Failure {
        Failure::failed("FAILED", format!("UI Automation reported: {error}"))
    }

    pub fn transcript(view: &View) -> Result<UIElement, Failure> {
        let pid = view.tree.window.pid.ok_or_else(missing)?;
        let scrollers = scrollers(pid).map_err(|error| failed(&error))?;
        let area = |element: &UIElement| {
            element.get_bounding_rectangle().map_or(0, |at| i64::from(at.get_width()) * i64::from(at.get_height()))
        };
        let shown = scrollers.into_iter().filter(|element| matches!(element.is_offscreen(), Ok(false)));
        shown.max_by_key(area).ok_or_else(missing)
    }

    fn scrollers(pid: u32) -> uiautomation::Result<Vec<UIElement>> {
        let automation = UIAutomation::new()?;
        let ours = automation.create_property_condition(UIProperty::ProcessId, pid.cast_signed().into(), None)?;
        let scrolls =
            automation.create_property_condition(UIProperty::ScrollVerticallyScrollable, true.into(), None)?;
        let windows = automation.get_root_element()?.find_all(TreeScope::Children, &ours)?;
        Ok(windows.iter().flat_map(|window| window.find_all(TreeScope::Descendants, &scrolls)).flatten().collect())
    }

    pub fn by(view: &View, ticks: i32) -> Result<(), Failure> {
        let scroll = |transcript: UIElement| {
            let pattern: UIScrollPattern = transcript.get_pattern()?;
            // Positions are percentages of what is out of sight, and the view's size a percentage of the whole.
            let size = pattern.get_vertical_view_size()?;
            let notch = f64::from(NOTCH) * size / (100.0 - size).max(1.0);
            let to = pattern.get_vertical_scroll_percent()? + notch * f64::from(ticks);
            pattern.set_scroll_percent(UNCHANGED, to.clamp(0.0, 100.0))
        };
        scroll(transcript(view)?).map_err(|error| failed(&error))
    }
}

/// AT-SPI can only bring an element to the top, so the one nearest to where the top should be is brought there.
#[cfg(not(windows))]
mod platform {
    use xa11y::{Element, Rect, Role};

    use super::{Failure, NOTCH, missing};
    use crate::tree::{Node, area, bottom};
    use crate::view::View;

    /// The largest group, apart from the session list, with a child that reaches above or below it.
    pub fn transcript<'v>(view: &'v View) -> Result<&'v Node, Failure> {
        let sessions = view.sessions().unwrap_or_default();
        let overflows = |node: &&Node| {
            let children = view.tree.within(node).iter().filter(|child| child.depth == node.depth + 1);
            let mut places = children.filter_map(|child| child.element.bounds.zip(node.element.bounds));
            places.any(|(child, frame)| area(child) > 0 && (child.y < frame.y || bottom(child) > bottom(frame)))
        };
        let composer = view.composer()?;
        view.tree
            .shown()
            .filter(|node| !matches!(node.element.role, Role::Window | Role::StaticText) && !node.holds(composer))
            .filter(|node| !sessions.iter().any(|session| node.holds(session)))
            .filter(overflows)
            .max_by_key(|node| node.element.bounds.map(area))
            .ok_or_else(missing)
    }

    pub fn by(view: &View, ticks: i32) -> Result<(), Failure> {
        if cfg!(target_os = "macos") {
            return Err(Failure::refused("NO SCROLL", "macOS offers no way to scroll through the accessibility tree."));
        }
        let transcript = &transcript(view)?.element;
        let frame = transcript.bounds.ok_or_else(missing)?;
        let notch = frame.height.cast_signed() * NOTCH / 100;
        let line = frame.y.saturating_add(ticks.saturating_mul(notch));
        let mut near = Vec::new();
        gather(transcript, line, &mut near);
        // An element's top never lands exactly on the frame's, and the one already there would move nothing.
        let onward = |at: &Rect| (at.y - frame.y) * ticks.signum() > 2;
        let next = near.iter().filter(|(at, _)| onward(at)).min_by_key(|(at, _)| at.y.abs_diff(line));
        Ok(next.map_or(Ok(()), |(_, element)| element.scroll_into_view())?)
    }

    /// The children of `parent`, and theirs where they span `line`.
    fn gather(parent: &Element, line: i32, near: &mut Vec<(Rect, Element)>) {
        for child in parent.children().unwrap_or_default() {
            let Some(at) = child.bounds.filter(|at| area(*at) > 0) else { continue };
            if (at.y..bottom(at)).contains(&line) {
                gather(&child, line, near);
            }
            near.push((at, child));
        }
    }
}
