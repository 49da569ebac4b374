//! Reads hook JSON one level at a time, without copying what is not asked for.
//!
//! Claude Code cuts strings in the middle of an emoji, which leaves a lone surrogate escape. `String` and `Value`
//! refuse those; raw values and byte strings take them.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, value::RawValue};

use crate::limits::HOOK_ENTRIES;

/// A JSON object whose values are still text.
#[derive(Default)]
pub struct Object<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    /// The object that `value` is, if it is one.
    pub fn of(value: &'a RawValue) -> Option<Self> {
        serde_json::from_str(value.get()).ok()
    }

    /// Reads an object, and in the same pass the object at `key`, which is then left out of the first. That one may
    /// hold megabytes, and a second pass over them would take a fifth of the free plan's CPU limit.
    pub fn with_inner(json: &'a [u8], key: &str) -> serde_json::Result<(Self, Option<Self>)> {
        let mut reader = serde_json::Deserializer::from_slice(json);
        let both = reader.deserialize_map(Entries { inner: Some(key) });
        // The one pass fails if a value at `key` is not an object that we can read, which is no fault of the whole.
        both.and_then(|both| reader.end().map(|()| both)).or_else(|_| {
            let outer: Self = serde_json::from_slice(json)?;
            let inner = outer.raw(key).and_then(Self::of);
            Ok((outer, inner))
        })
    }

    /// The object as JSON, with each value as it was written.
    pub fn written(&self) -> String {
        let entries: Vec<_> = self.entries().map(|(key, value)| format!("{}:{value}", Value::from(key))).collect();
        format!("{{{}}}", entries.join(","))
    }

    /// Every key and value, in order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &'a RawValue)> {
        self.0.iter().map(|(key, value)| (key.as_str(), *value))
    }

    /// The value of `key`: the last, as in JavaScript, if it is given twice.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().rev().find(|(name, _)| name == key).map(|(_, value)| *value)
    }

    /// The string at `key`.
    pub fn text(&self, key: &str) -> Option<String> {
        text(self.raw(key)?)
    }

    /// The string at `key`, unless it is empty.
    pub fn name(&self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !text.is_empty())
    }

    /// Whether `key` is `true`.
    pub fn flag(&self, key: &str) -> bool {
        self.raw(key).is_some_and(|value| value.get() == "true")
    }

    /// The items of the array at `key`.
    pub fn items(&self, key: &str) -> Option<Vec<&'a RawValue>> {
        items(self.raw(key)?)
    }

    /// The array at `key`, if it holds nothing but objects.
    pub fn objects(&self, key: &str) -> Option<Vec<Self>> {
        self.items(key)?.into_iter().map(Self::of).collect()
    }
}

/// The items of the array that `value` is, if it is one.
pub fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::Deserializer::from_str(value.get()).deserialize_seq(Items).ok()
}

/// The string that `value` is, if it is one.
pub fn text(value: &RawValue) -> Option<String> {
    serde_json::from_str::<Text>(value.get()).ok().map(|text| text.0)
}

/// The start of the string that `value` is, if it goes on past `bytes` bytes of JSON. The rest is not decoded.
pub fn start_of_text(value: &RawValue, bytes: usize) -> Option<String> {
    let json = Some(value.get()).filter(|json| json.len() > bytes + 1)?;
    // A cut inside a character or an escape does not parse, and a surrogate pair's twelve bytes are the longest.
    let closed = (bytes.saturating_sub(12)..=bytes).rev().filter_map(|end| Some(format!("{}\"", json.get(..end)?)));
    closed.filter_map(|json| serde_json::from_str::<Text>(&json).ok()).map(|text| text.0).next()
}

/// Indents JSON for reading, leaving every string and number as it was written. Stops soon after `limit` bytes.
pub fn indent(json: &str, limit: usize) -> String {
    let mut out = String::new();
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut escaped = false;
    let mut just_opened = false;
    let break_line = |out: &mut String, depth: usize| {
        out.push('\n');
        out.push_str(&"  ".repeat(depth));
    };
    for char in json.chars() {
        if out.len() > limit {
            break;
        }
        if in_string {
            in_string = escaped || char != '"';
            escaped = !escaped && char == '\\';
            out.push(char);
            continue;
        }
        if char.is_whitespace() {
            continue;
        }
        let closes = matches!(char, '}' | ']');
        depth = depth.saturating_sub(closes.into());
        if closes != just_opened {
            break_line(&mut out, depth);
        }
        out.push(char);
        just_opened = matches!(char, '{' | '[');
        depth += usize::from(just_opened);
        match char {
            '"' => in_string = true,
            ':' => out.push(' '),
            ',' => break_line(&mut out, depth),
            _ => {}
        }
    }
    out
}

struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;
            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string")
            }
            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        deserializer.deserialize_bytes(Lossy)
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(deserializer.deserialize_map(Entries { inner: None })?.0)
    }
}

struct Entries<'k> {
    inner: Option<&'k str>,
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = (Object<'de>, Option<Object<'de>>);
    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        let mut inner = None;
        while let Some(Text(key)) = map.next_key()? {
            if self.inner == Some(&key) {
                inner = Some(map.next_value()?);
            } else {
                push(&mut entries, (key, map.next_value()?))?;
            }
        }
        Ok((Object(entries), inner))
    }
}

struct Items;

impl<'de> Visitor<'de> for Items {
    type Value = Vec<&'de RawValue>;
    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON array")
    }
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            push(&mut items, item)?;
        }
        Ok(items)
    }
}

fn push<T, E: Error>(entries: &mut Vec<T>, entry: T) -> Result<(), E> {
    entries.push(entry);
    if entries.len() > HOOK_ENTRIES { Err(E::custom("too many entries")) } else { Ok(()) }
}
