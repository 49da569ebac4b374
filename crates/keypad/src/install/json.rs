//! Reads a host's JSON files.

use std::{fs, path::Path};

use serde_json::Value;

pub fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_str(fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}')).ok()
}
