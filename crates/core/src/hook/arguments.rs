//! A tool's input as named fields, so that a text in it is read with its real line ends and not as JSON.

use serde::de::IgnoredAny;
use serde_json::{Value, value::RawValue};

use super::json::{self, Object};
use crate::{limits::CARD_BYTES, wire::Field};

/// A value that lies deeper stays JSON.
const DEEPEST: usize = 4;
const MOST_FIELDS: usize = 200;
/// A list whose JSON is this short, and has no escapes, reads best on one line.
const SHORT_LIST_BYTES: usize = 80;

/// Every value of the input, named by its path, such as `issue.labels[0]`. `None` if there are too many.
pub fn fields(input: &Object<'_>) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    input.entries().try_for_each(|(key, value)| add(&mut fields, name(key), value, 1))?;
    Some(fields)
}

fn add(fields: &mut Vec<Field>, path: String, raw: &RawValue, depth: usize) -> Option<()> {
    let written = raw.get();
    let is_short_list =
        written.starts_with('[') && written.len() <= SHORT_LIST_BYTES && !written.contains(['\\', '\n']);
    let parts: Vec<_> = match written.as_bytes().first() {
        _ if depth >= DEEPEST || is_short_list => Vec::new(),
        Some(b'{') => Object::of(raw)?.entries().map(|(key, part)| (format!("{path}.{}", name(key)), part)).collect(),
        Some(b'[') => {
            json::items(raw)?.into_iter().zip(0..).map(|(part, at)| (format!("{path}[{at}]"), part)).collect()
        }
        _ => Vec::new(),
    };
    if !parts.is_empty() {
        return parts.into_iter().try_for_each(|(path, part)| add(fields, path, part, depth + 1));
    }
    let value = match json::text(raw) {
        // The string "12" keeps its quotes, so that it cannot pass for the number.
        Some(text) if !text.trim().is_empty() && serde_json::from_str::<IgnoredAny>(&text).is_err() => text,
        _ if is_short_list => written.into(),
        _ => json::indent(written, CARD_BYTES),
    };
    fields.push(Field { name: path, value });
    // A long key is repeated in the name of everything under it.
    let fits = fields.len() <= MOST_FIELDS && fields.last()?.name.len() <= CARD_BYTES / MOST_FIELDS;
    if fits { Some(()) } else { None }
}

/// A key is quoted unless it is a plain word, so that `a.b` cannot pass for a path.
fn name(key: &str) -> String {
    let plain = !key.is_empty() && key.chars().all(|char| char.is_alphanumeric() || matches!(char, '_' | '-'));
    if plain { key.into() } else { Value::from(key).to_string() }
}
