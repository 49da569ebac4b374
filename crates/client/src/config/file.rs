//! Reads and writes the JSON files of the config folder.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::files;

/// Why a file of the config folder could not be read or written. Each names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is none.
    #[error("there is no config at {}: run `slopdeck install`", .0.display())]
    Missing(PathBuf),
    /// The file system refused.
    #[error("cannot use {}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// It is not what slopdeck wrote.
    #[error("{} {}: repair it, or remove it and run `slopdeck install`", .0.display(), describe(.1))]
    Malformed(PathBuf, serde_json::Error),
    /// Its format is a later one.
    #[error("{} is from a newer slopdeck: update this one", .0.display())]
    Newer(PathBuf),
}

impl Error {
    /// The file.
    pub fn path(&self) -> &Path {
        let (Self::Missing(path) | Self::Io(path, _) | Self::Malformed(path, _) | Self::Newer(path)) = self;
        path
    }
}

/// serde's own words could quote a key.
fn describe(error: &serde_json::Error) -> String {
    let fault = if error.is_data() { "has a missing or wrong value" } else { "is not valid JSON" };
    format!("{fault} at line {}, column {}", error.line(), error.column())
}

/// A JSON file whose `version` member names its format.
pub struct VersionedFile {
    pub path: PathBuf,
    pub version: u32,
    text: String,
}

impl VersionedFile {
    pub fn read(path: PathBuf, newest: u32) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let text = match fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(Error::Missing(path)),
            Err(error) => return Err(Error::Io(path, error)),
        };
        let mut file = Self { path, version: 0, text };
        file.version = file.parse::<Versioned>()?.version;
        if file.version > newest { Err(Error::Newer(file.path)) } else { Ok(file) }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let json = self.text.trim_start_matches('\u{feff}');
        serde_json::from_str(json).map_err(|error| Error::Malformed(self.path.clone(), error))
    }
}

/// Writes a file atomically, for the user's eyes only.
pub fn write(path: PathBuf, content: &impl Serialize) -> Result<(), Error> {
    serde_json::to_string_pretty(content)
        .map_err(io::Error::other)
        .and_then(|text| files::write_private(&path, format!("{text}\n").as_bytes()))
        .map_err(|error| Error::Io(path, error))
}

pub fn remove(path: PathBuf) -> Result<(), Error> {
    match fs::remove_file(&path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::Io(path, error)),
        _ => Ok(()),
    }
}
