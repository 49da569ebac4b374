//! Adds to and takes from a settings file, remembering just enough to give the original bytes back.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::{Document, Step, is_blank};

/// What the edited text no longer tells about the original. It never holds a setting.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traces {
    /// There was no file.
    missing: bool,
    /// The whole file, if it was blank.
    blank: Option<String>,
    /// The inside of each container that was there but empty, by path. Any other that empties was ours, and goes.
    hollows: BTreeMap<String, String>,
    /// The file's mode, while a key in it calls for a stricter one.
    pub(super) mode: Option<u32>,
}

/// A settings file being edited.
#[derive(Clone, Debug)]
pub struct Edit {
    document: Document,
    pub(super) traces: Traces,
}

impl Edit {
    /// Opens a file's text, which is `None` if it is missing, with the traces of earlier edits.
    pub fn open(file: Option<&str>, traces: Traces) -> Result<Self> {
        let traces = match file {
            None => Traces { missing: true, ..Traces::default() },
            Some(text) if is_blank(text) => Traces { blank: Some(text.to_owned()), ..Traces::default() },
            Some(_) => traces,
        };
        Ok(Self { document: Document::parse(file.unwrap_or_default())?, traces })
    }

    pub fn value(&self) -> &Value {
        self.document.value()
    }

    /// The text to save, or `None` if there should be no file.
    pub fn file(&self) -> Option<String> {
        match (self.document.hollow(&[]), &self.traces) {
            (Some(_), Traces { missing: true, .. }) => None,
            (Some(_), Traces { blank: Some(blank), .. }) => Some(blank.clone()),
            _ => Some(self.document.file()),
        }
    }

    /// Appends to the array at `keys`, making it and the objects above it if need be.
    pub fn push(&mut self, keys: &[&str], value: &Value) -> Result<()> {
        self.reach(keys, &json!([]))?;
        self.append(keys, None, value)
    }

    /// Removes a member if it is there, and then the containers that existed only to hold it.
    pub fn take(&mut self, path: &[Step]) -> Result<()> {
        let (Some(_), Some((_, parent))) = (self.document.get(path), path.split_last()) else { return Ok(()) };
        self.document.remove(path)?;
        if self.document.hollow(parent).is_none() {
            return Ok(());
        }
        match self.traces.hollows.remove(&name(parent)) {
            Some(space) => self.document.set_hollow(parent, &space),
            None => self.take(parent),
        }
    }

    fn reach(&mut self, keys: &[&str], empty: &Value) -> Result<()> {
        let Some((key, above)) = keys.split_last() else { return Ok(()) };
        self.reach(above, &json!({}))?;
        let path = steps(keys);
        match self.document.get(&path) {
            Some(found) if std::mem::discriminant(found) != std::mem::discriminant(empty) => {
                let kind = if empty.is_array() { "an array" } else { "an object" };
                bail!("expected \"{key}\" to be {kind} at {}", self.document.position(&path)?)
            }
            Some(_) => self.note_hollow(&path),
            None => {
                self.traces.hollows.remove(&name(&path));
                self.append(above, Some(key), empty)?;
            }
        }
        Ok(())
    }

    fn append(&mut self, keys: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        self.note_hollow(&[]);
        self.document.append(&steps(keys), key, value)
    }

    fn note_hollow(&mut self, path: &[Step]) {
        if let Some(space) = self.document.hollow(path) {
            self.traces.hollows.insert(name(path), space.to_owned());
        }
    }
}

fn steps<'a>(keys: &[&'a str]) -> Vec<Step<'a>> {
    keys.iter().copied().map(Step::Key).collect()
}

fn name(path: &[Step]) -> String {
    let part = |step: &Step| match step {
        Step::Key(key) => (*key).to_owned(),
        Step::Index(index) => index.to_string(),
    };
    path.iter().map(part).collect::<Vec<_>>().join("/")
}
