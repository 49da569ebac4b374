//! A plan, drawn from the tree that core parsed.

use ratatui::style::Style;
use slopdeck_core::wire::{Node, Tag};

use crate::{
    lines::{Lines, QUOTED, Run},
    theme::{ATTENTION, CODE, QUIET},
};

const COLUMN_GAP: &str = "  ";

pub fn draw(out: &mut Lines, document: &[Node]) {
    for (index, node) in document.iter().enumerate() {
        if index > 0 {
            out.quote("", Style::new());
        }
        blocks(out, std::slice::from_ref(node), QUOTED[0], &mut None);
    }
}

fn is_block(node: &Node) -> bool {
    !matches!(node, Node::Text(_) | Node::Element(Tag::Code | Tag::Em | Tag::Strong | Tag::Del | Tag::Aside, _))
}

/// `marker` is the margin of a list item's first line, until that line has taken it.
fn blocks(out: &mut Lines, nodes: &[Node], margin: &str, marker: &mut Option<String>) {
    for group in nodes.chunk_by(|one, other| !is_block(one) && !is_block(other)) {
        let (nodes, style) = match group {
            [Node::Element(Tag::List | Tag::P | Tag::Unknown, children)] => {
                blocks(out, children, margin, marker);
                continue;
            }
            [Node::Element(Tag::Quote, children)] => {
                paragraph(out, &[], margin, marker);
                blocks(out, children, &format!("{margin}> "), marker);
                continue;
            }
            [Node::Element(Tag::Item, children)] => {
                paragraph(out, &[], margin, marker);
                item(out, children, margin);
                continue;
            }
            [Node::Element(Tag::Table, rows)] => {
                paragraph(out, &[], margin, marker);
                table(out, rows, margin);
                continue;
            }
            [Node::Element(Tag::Rule, _)] => (&[Node::Text("───".into())][..], QUIET.into()),
            [Node::Element(Tag::Title | Tag::Heading, children)] => (&children[..], Style::new().fg(ATTENTION).bold()),
            [Node::Element(Tag::Subheading, children)] => (&children[..], Style::new().bold()),
            _ => (group, Style::new()),
        };
        paragraph(out, &runs(nodes, style, false), margin, marker);
    }
}

fn item(out: &mut Lines, children: &[Node], margin: &str) {
    let Some((first, rest)) = children.split_first() else { return };
    let sign: String = runs(std::slice::from_ref(first), Style::new(), false).into_iter().map(|run| run.text).collect();
    let sign = slopdeck_client::visible_line(&sign);
    let inner = format!("{margin}{} ", " ".repeat(sign.chars().count()));
    let mut marker = Some(format!("{margin}{sign} "));
    blocks(out, rest, &inner, &mut marker);
    paragraph(out, &[], &inner, &mut marker);
}

/// With no text it draws only a marker that is still waiting for its line.
fn paragraph(out: &mut Lines, runs: &[Run], margin: &str, marker: &mut Option<String>) {
    let first = out.lines.len();
    if !runs.is_empty() || marker.is_some() {
        out.add_under([margin, margin], runs);
    }
    let drawn = out.lines.get_mut(first).and_then(|line| line.spans.first_mut());
    if let Some((drawn, marker)) = drawn.zip(marker.take()) {
        drawn.content = drawn.content.replacen(margin, &marker, usize::from(drawn.content.starts_with(margin))).into();
    }
}

fn runs(nodes: &[Node], style: Style, verbatim: bool) -> Vec<Run> {
    let of_node = |node: &Node| match node {
        Node::Text(text) if verbatim => vec![Run::strict(text, style)],
        Node::Text(text) => vec![Run::prose(text, style)],
        Node::Element(Tag::Pre, children) => {
            let parts = children.iter().map(|child| runs(std::slice::from_ref(child), style.fg(CODE), true));
            parts.collect::<Vec<_>>().join(&Run::strict("\n", style))
        }
        Node::Element(Tag::Code, children) => runs(children, style.fg(CODE), true),
        Node::Element(Tag::Aside, children) => runs(children, style.fg(QUIET), true),
        Node::Element(Tag::Strong, children) => runs(children, style.bold(), verbatim),
        Node::Element(Tag::Em, children) => runs(children, style.italic(), verbatim),
        // Not every terminal can strike text through, and struck text must not pass for the plan.
        Node::Element(Tag::Del, children) => {
            let marks = || vec![Run::strict("~~", QUIET)];
            [marks(), runs(children, style.crossed_out(), verbatim), marks()].concat()
        }
        Node::Element(_, children) => runs(children, style, verbatim),
    };
    nodes.iter().flat_map(of_node).collect()
}

/// In columns if they fit. Otherwise each cell gets a line, after its column's name, so that no word is broken.
fn table(out: &mut Lines, rows: &[Node], margin: &str) {
    let cells = |row: &Node| -> Vec<Vec<Run>> {
        let Node::Element(tag, cells) = row else { return Vec::new() };
        let style = if *tag == Tag::Head { Style::new().bold() } else { Style::new() };
        cells.iter().map(|cell| runs(std::slice::from_ref(cell), style, false)).collect()
    };
    let rows: Vec<_> = rows.iter().map(cells).collect();
    let width = |cell: &Vec<Run>| cell.iter().map(Run::width).sum::<usize>();
    let column = |at: usize| rows.iter().filter_map(|row| row.get(at)).map(width).max();
    let columns: Vec<_> = (0..).map_while(column).collect();
    let needed = margin.chars().count() + columns.iter().map(|width| width + COLUMN_GAP.len()).sum::<usize>();
    match rows.split_first() {
        Some((head, body)) if needed > out.width && !body.is_empty() => {
            for row in body {
                for (at, cell) in row.iter().enumerate() {
                    let name = head.get(at).cloned().unwrap_or_default();
                    let bullet = format!("{margin}{}", if at == 0 { "• " } else { "  " });
                    let line = [name, vec![Run::strict(": ", QUIET)], cell.clone()].concat();
                    out.add_under([&bullet, &format!("{margin}  ")], &line);
                }
            }
        }
        _ => {
            for row in &rows {
                let padded = row.iter().zip(&columns).flat_map(|(cell, column)| {
                    let padding = " ".repeat(column - width(cell)) + COLUMN_GAP;
                    cell.iter().cloned().chain([Run::strict(&padding, Style::new())])
                });
                out.add_under([margin, margin], &padded.collect::<Vec<_>>());
            }
        }
    }
}
