//! Parses a plan's Markdown (CommonMark, with GitHub's tables, task lists and strike-through) into a tree for decks.
//!
//! Claude acts on the plan's source, so the tree must hold every word of it. Whatever the parser passes over, such as
//! a link's address or a table's surplus cell, is put back as an aside, and HTML stays text.

use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag as Start};

use crate::wire::{Node, Tag};

/// A deck in Rust could not read JSON that nests much deeper.
const DEEPEST: usize = 24;
/// Several times what a long plan has. They keep a plan of nothing but markup within the Worker's 10 ms.
const MOST_LINES: usize = 2000;
const MOST_EVENTS: usize = 6000;

/// The tree of `source`, or `None` if it is better drawn as it was written: it nests too deeply, has thousands of
/// elements, or has control characters, some of which the parser would drop as white space.
pub fn parse(source: &str) -> Option<Vec<Node>> {
    let source = &source.replace("\r\n", "\n");
    let has_controls = source.contains(|char: char| char.is_control() && !matches!(char, '\n' | '\t'));
    if has_controls || source.lines().nth(MOST_LINES).is_some() {
        return None;
    }
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut tree = Tree { source, read: 0, nodes: Vec::new(), open: Vec::new(), columns: Vec::new() };
    for (count, (event, range)) in Parser::new_ext(source, options).into_offset_iter().enumerate() {
        tree.take(event, range);
        if tree.open.len() > DEEPEST || count > MOST_EVENTS {
            return None;
        }
    }
    tree.restore(source.len(), Some(Tag::P));
    Some(tree.nodes)
}

/// What a pair of the parser's start and end events becomes.
enum Shape<'a> {
    Element(Tag),
    /// A link or an image: its text, and then its address.
    Link,
    /// Marks that only look like emphasis, and so stay as they were written.
    Literal(&'a str),
}

struct Tree<'a> {
    source: &'a str,
    /// How much of the source the tree accounts for.
    read: usize,
    /// The children so far of the innermost open element.
    nodes: Vec<Node>,
    /// The open elements, each with the siblings that come before it.
    open: Vec<(Shape<'a>, Vec<Node>)>,
    /// The alignments of the open table.
    columns: Vec<Alignment>,
}

impl<'a> Tree<'a> {
    fn take(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(start) => return self.start(start, range),
            Event::End(_) => return self.end(range.end),
            _ => self.restore(range.start, None),
        }
        self.read = self.read.max(range.end);
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text(&text),
            Event::Code(code) => self.nodes.push(wrap(Tag::Code, &code)),
            Event::SoftBreak | Event::HardBreak => self.text("\n"),
            Event::Rule => self.nodes.push(Node::Element(Tag::Rule, Vec::new())),
            Event::TaskListMarker(done) => self.tick(if done { "[x]" } else { "[ ]" }),
            _ => {}
        }
    }

    fn start(&mut self, start: Start<'_>, range: Range<usize>) {
        let written = self.source.get(range.clone()).unwrap_or_default();
        let mut first = None;
        let shape = match start {
            Start::Heading { level: HeadingLevel::H1, .. } => Shape::Element(Tag::Title),
            Start::Heading { level: HeadingLevel::H2, .. } => Shape::Element(Tag::Heading),
            Start::Heading { .. } => Shape::Element(Tag::Subheading),
            Start::BlockQuote(_) => Shape::Element(Tag::Quote),
            Start::CodeBlock(CodeBlockKind::Fenced(info)) if !info.is_empty() => {
                first = Some((wrap(Tag::Aside, &info), written.find('\n').unwrap_or(written.len())));
                Shape::Element(Tag::Pre)
            }
            Start::CodeBlock(_) | Start::HtmlBlock => Shape::Element(Tag::Pre),
            Start::List(_) => Shape::Element(Tag::List),
            Start::Item => {
                // Numbers stay as they were written, since the plan may refer to them.
                let marker = written.split_whitespace().next().unwrap_or_default();
                let numbered = marker.starts_with(|char: char| char.is_ascii_digit());
                let length = written.find(marker).unwrap_or_default() + marker.len();
                first = Some((Node::Text(if numbered { marker } else { "•" }.into()), length));
                Shape::Element(Tag::Item)
            }
            Start::Table(columns) => {
                self.columns = columns;
                Shape::Element(Tag::Table)
            }
            Start::TableHead => Shape::Element(Tag::Head),
            Start::TableRow => Shape::Element(Tag::Row),
            Start::TableCell if self.columns.get(self.nodes.len()) == Some(&Alignment::Right) => {
                Shape::Element(Tag::Right)
            }
            Start::TableCell => Shape::Element(Tag::Cell),
            Start::Emphasis => self.emphasis(Tag::Em, &range, 1),
            Start::Strong => self.emphasis(Tag::Strong, &range, 2),
            Start::Strikethrough => self.emphasis(Tag::Del, &range, if written.starts_with("~~") { 2 } else { 1 }),
            Start::Link { .. } | Start::Image { .. } => Shape::Link,
            _ => Shape::Element(Tag::P),
        };
        self.restore(range.start, Some(Tag::P));
        self.open.push((shape, std::mem::take(&mut self.nodes)));
        if let Some((node, length)) = first {
            self.nodes.push(node);
            self.read = self.read.max(range.start + length);
        }
    }

    fn end(&mut self, end: usize) {
        let Some((shape, before)) = self.open.pop() else { return };
        match shape {
            Shape::Link => {
                let rest = self.pass(end);
                if let Some(address) = rest.split_once(']').map(|(_, address)| address).filter(|rest| rest.len() > 2) {
                    self.text(" ");
                    self.nodes.push(wrap(Tag::Aside, address));
                }
            }
            Shape::Element(Tag::Head | Tag::Row) => self.restore(end, Some(Tag::Cell)),
            _ => self.restore(end, None),
        }
        let mut children = std::mem::replace(&mut self.nodes, before);
        let marks = match shape {
            Shape::Element(tag) => {
                if let (Tag::Pre, Some(Node::Text(code))) = (tag, children.last_mut()) {
                    code.truncate(code.trim_end_matches('\n').len());
                }
                return self.nodes.push(Node::Element(tag, children));
            }
            Shape::Link => "",
            Shape::Literal(marks) => marks,
        };
        self.text(marks);
        for child in children {
            match child {
                Node::Text(text) => self.text(&text),
                element @ Node::Element(..) => self.nodes.push(element),
            }
        }
        self.text(marks);
    }

    /// By CommonMark's rules, the marks of `src/**/a and lib/**/b`, `2*3*4`, `__init__.py` and `~1 to 2~` are emphasis
    /// and vanish. In a plan they are far more often part of a path or a sum.
    fn emphasis(&self, tag: Tag, range: &Range<usize>, width: usize) -> Shape<'a> {
        let part = |range: Range<usize>| self.source.get(range).unwrap_or_default();
        let marks = part(range.start..range.start + width);
        let inside = part(range.start + width..range.end.saturating_sub(width));
        let in_word = |char: char| char.is_ascii_alphanumeric() || char == '/';
        let literal = part(0..range.start).ends_with(in_word)
            || part(range.end..self.source.len()).starts_with(in_word)
            || inside.ends_with('/')
            || marks == "~"
            || (marks == "__" && !inside.contains(' '));
        if literal { Shape::Literal(marks) } else { Shape::Element(tag) }
    }

    fn text(&mut self, text: &str) {
        let after_marker = self.nodes.len() == 1 && matches!(self.open.last(), Some((Shape::Element(Tag::Item), _)));
        match self.nodes.last_mut() {
            Some(Node::Text(last)) if !after_marker => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.nodes.push(Node::Text(text.into())),
        }
    }

    /// Puts a check box in place of the open item's bullet, or after its number.
    fn tick(&mut self, check_box: &str) {
        let in_item = matches!(self.open.last(), Some((Shape::Element(Tag::Item), _)));
        let item = if in_item { Some(&mut self.nodes) } else { self.open.last_mut().map(|(_, before)| before) };
        if let Some(Node::Text(marker)) = item.and_then(|children| children.first_mut()) {
            *marker = if marker == "•" { check_box.into() } else { format!("{marker} {check_box}") };
        }
    }

    /// The source up to `end` that the tree does not account for yet.
    fn pass(&mut self, end: usize) -> &'a str {
        let passed = self.source.get(self.read..end).unwrap_or_default();
        self.read = self.read.max(end);
        passed
    }

    /// Adds what the parser passed over before `end`, inside a `parent` if one is given, unless it is only markup.
    fn restore(&mut self, end: usize, parent: Option<Tag>) {
        let is_markup = |char: char| char.is_ascii_punctuation() || char.is_ascii_whitespace();
        let passed = self.pass(end);
        if !passed.chars().all(is_markup) {
            let lines: Vec<_> = passed.lines().filter(|line| !line.chars().all(is_markup)).collect();
            let aside = wrap(Tag::Aside, lines.join("\n").trim_matches([' ', '|']));
            self.nodes.push(match parent {
                Some(parent) => Node::Element(parent, vec![aside]),
                None => aside,
            });
        }
    }
}

fn wrap(tag: Tag, text: &str) -> Node {
    Node::Element(tag, vec![Node::Text(text.into())])
}
