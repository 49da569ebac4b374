//! Markdown as a tree that a deck draws. It has no links, images or HTML, only text and the shape around it.

use serde::{Deserialize, Serialize};

/// A piece of a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Node {
    /// Text, in which a line end is drawn as one.
    Text(String),
    /// An element and its children.
    Element(Tag, Vec<Node>),
}

/// What an element is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Tag {
    /// A paragraph.
    P,
    /// A heading of the first level.
    Title,
    /// A heading of the second level.
    Heading,
    /// Any deeper heading.
    Subheading,
    /// A quotation.
    Quote,
    /// A list of items.
    List,
    /// A list's item. Its first child is the text of its bullet, number or check box.
    Item,
    /// A block of code.
    Pre,
    /// A dividing line.
    Rule,
    /// A table of rows.
    Table,
    /// A table's first row.
    Head,
    /// Any other row.
    Row,
    /// A cell.
    Cell,
    /// A cell that is aligned to the right.
    Right,
    /// Code within a line.
    Code,
    /// Emphasis.
    Em,
    /// Strong emphasis.
    Strong,
    /// Struck-through text.
    Del,
    /// Text that Markdown would not print but Claude reads, such as a link's address or a fence's language.
    Aside,
    /// From a newer hook. Only its children are drawn.
    #[serde(other)]
    Unknown,
}
