//! A JSON file edited as text, so that every byte outside an edit stays as its owner wrote it.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged};
use serde::Serialize;
use serde_json::{Serializer, Value, ser::PrettyFormatter};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// One step from an object or array to a member.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A JSON object and its exact text. [`Self::remove`] undoes [`Self::append`] to the byte.
#[derive(Clone, Debug)]
pub struct Document {
    /// What precedes the JSON: a byte-order mark, or nothing.
    mark: String,
    text: String,
    value: Value,
}

/// Where an object or array and its members lie in the text.
struct Container {
    /// Between the brackets.
    inside: Range<usize>,
    members: Vec<Range<usize>>,
    keys: Vec<String>,
}

impl Document {
    /// Reads strict JSON, as Claude Code does. A blank file is an empty object.
    pub fn parse(file: &str) -> Result<Self> {
        let text = file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file);
        let mark = file[..file.len() - text.len()].to_owned();
        let text = if is_blank(file) { format!("{{}}{}", line_end(text)) } else { text.to_owned() };
        let value: Value = serde_json::from_str(&text)?;
        ensure!(value.is_object(), "expected an object at line 1 column 1");
        Ok(Self { mark, text, value })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn get(&self, path: &[Step]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, step| match *step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    pub fn file(&self) -> String {
        format!("{}{}", self.mark, self.text)
    }

    /// Where the value at `path` begins, for an error message.
    pub fn position(&self, path: &[Step]) -> Result<String> {
        let before = &self.text[..self.node(path)?.start()];
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        Ok(format!("line {} column {column}", before.matches('\n').count() + 1))
    }

    /// The white space inside the container at `path`, if it has no members.
    pub fn hollow(&self, path: &[Step]) -> Option<&str> {
        let container = self.container(path).ok()?;
        container.members.is_empty().then(|| &self.text[container.inside])
    }

    /// Replaces the white space inside the empty container at `path`.
    pub fn set_hollow(&mut self, path: &[Step], space: &str) -> Result<()> {
        self.splice(self.container(path)?.inside, space)
    }

    /// Adds a last member to the container at `path`, laid out like its neighbours. An object's member has a `key`.
    pub fn append(&mut self, path: &[Step], key: Option<&str>, value: &Value) -> Result<()> {
        let container = self.container(path)?;
        let newline = line_end(&self.text);
        let unit = self.indent_unit()?;
        if let Some(last) = container.members.last() {
            let before = &self.text[..last.start];
            let gap = &before[before.trim_end().len()..];
            let member = match gap.rsplit_once('\n') {
                Some((_, margin)) => {
                    let layout = Some((unit.as_deref().unwrap_or("  "), format!("{newline}{margin}")));
                    format!(",{newline}{margin}{}", render(key, value, layout)?)
                }
                None => format!(",{gap}{}", render(key, value, None)?),
            };
            return self.splice(last.end..last.end, &member);
        }
        let member = match unit {
            Some(unit) => {
                let outer = format!("{newline}{}", self.margin_at(container.inside.start));
                let inner = format!("{outer}{unit}");
                format!("{inner}{}{outer}", render(key, value, Some((&unit, inner.clone())))?)
            }
            None => render(key, value, None)?,
        };
        self.splice(container.inside, &member)
    }

    /// Removes the member at `path`, with the comma and white space that set it apart.
    pub fn remove(&mut self, path: &[Step]) -> Result<()> {
        let (step, parent) = path.split_last().context("the whole document cannot be removed")?;
        let Container { inside, members, keys } = self.container(parent)?;
        let index = match *step {
            Step::Key(key) => keys.iter().rposition(|name| name == key),
            Step::Index(index) => (index < members.len()).then_some(index),
        };
        let range = match index.with_context(|| format!("nothing at {path:?}"))? {
            0 => members.get(1).map_or(inside, |next| members[0].start..next.start),
            index => members[index - 1].end..members[index].end,
        };
        self.splice(range, "")
    }

    fn splice(&mut self, range: Range<usize>, with: &str) -> Result<()> {
        self.text.replace_range(range, with);
        self.value = serde_json::from_str(&self.text)?;
        Ok(())
    }

    fn node(&self, path: &[Step]) -> Result<ast::Value<'_>> {
        let root = jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &ParseOptions::default())?.value;
        let found = path.iter().fold(root, |node, step| match (node?, *step) {
            // Of two members with one name, JSON.parse keeps the last.
            (ast::Value::Object(object), Step::Key(key)) => {
                object.properties.into_iter().rfind(|member| member.name.as_str() == key).map(|member| member.value)
            }
            (ast::Value::Array(array), Step::Index(index)) => array.elements.into_iter().nth(index),
            _ => None,
        });
        found.with_context(|| format!("nothing at {path:?}"))
    }

    fn container(&self, path: &[Step]) -> Result<Container> {
        let node = self.node(path)?;
        let (members, keys) = match &node {
            ast::Value::Object(object) => {
                object.properties.iter().map(|member| (span(member), member.name.as_str().to_owned())).unzip()
            }
            ast::Value::Array(array) => (array.elements.iter().map(span).collect(), Vec::new()),
            _ => anyhow::bail!("no object or array at {path:?}"),
        };
        Ok(Container { inside: node.start() + 1..node.end() - 1, members, keys })
    }

    /// One level of the file's indentation. `None` for a file written on one line.
    fn indent_unit(&self) -> Result<Option<String>> {
        let root = self.container(&[])?;
        let Some(first) = root.members.first() else { return Ok(Some("  ".into())) };
        let lead = self.text[root.inside.start..first.start].rsplit_once('\n');
        let outer = self.margin_at(root.inside.start);
        Ok(lead.map(|(_, margin)| margin.strip_prefix(outer).unwrap_or(margin).to_owned()))
    }

    /// The indentation of the line that holds `offset`.
    fn margin_at(&self, offset: usize) -> &str {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}

/// Whether a file holds nothing but white space and perhaps a byte-order mark.
pub fn is_blank(file: &str) -> bool {
    file.trim_start_matches(BYTE_ORDER_MARK).trim().is_empty()
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// A member's text: on one line, or with `layout`'s unit of indentation and line break.
fn render(key: Option<&str>, value: &Value, layout: Option<(&str, String)>) -> Result<String> {
    let name = key.map(Value::from);
    let Some((unit, line_break)) = layout else {
        return Ok(name.map_or_else(|| value.to_string(), |name| format!("{name}:{value}")));
    };
    let mut pretty = name.map(|name| format!("{name}: ")).unwrap_or_default().into_bytes();
    value.serialize(&mut Serializer::with_formatter(&mut pretty, PrettyFormatter::with_indent(unit.as_bytes())))?;
    Ok(String::from_utf8(pretty)?.replace('\n', &line_break))
}
