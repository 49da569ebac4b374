//! The file in which a person overrules grades. It is read from slopdeck's config folder, and from nowhere else.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use slopdeck_grader::{Grader, MalformedRule, Rules};

use crate::{Folders, files};

/// A file that is not rules at all has a fault on every line, and nobody wants them all listed.
const MOST_FAULTS: usize = 20;

/// The workstation's grader, and what is wrong with the rules that it was made from.
pub struct Loaded {
    /// It has every rule that could be read.
    pub grader: Grader,
    /// In the file's order.
    pub faults: Vec<Fault>,
}

/// Something in the rules that cannot be read. Each names the file.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The file system refused, so no rule is known.
    #[error("cannot read {}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    /// One line is not a rule.
    #[error("{}, {}", .0.display(), .1)]
    Line(PathBuf, MalformedRule),
}

/// The rules file, which need not exist.
pub fn path(folders: &Folders) -> PathBuf {
    folders.config.join("rules.txt")
}

/// Reads the rules, and makes the workstation's grader.
pub fn load(folders: &Folders) -> Loaded {
    let path = path(folders);
    let mut faults = Vec::new();
    let rules = read(&path).unwrap_or_else(|error| {
        faults.push(Fault::File(path.clone(), error));
        Rules::default()
    });
    faults.extend(rules.malformed().iter().take(MOST_FAULTS).map(|line| Fault::Line(path.clone(), line.clone())));
    let mut grader = Grader::with_rules(rules).keeping(&env::home_dir().unwrap_or_default().to_string_lossy());
    for folder in [&folders.config, &folders.data].into_iter().flat_map(|folder| spellings(folder)) {
        grader = grader.guarding(&folder.to_string_lossy());
    }
    Loaded { grader, faults }
}

/// Adds lines to the end of the rules, in the encoding and with the line ends that the file has.
///
/// # Errors
/// If the file system refuses.
pub fn add(folders: &Folders, lines: &[String]) -> io::Result<()> {
    let mut file = files::private().append(true).create(true).open(path(folders))?;
    let bytes = fs::read(path(folders))?;
    let (text, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut added = String::from(if text.is_empty() || text.ends_with(['\n', '\r']) { "" } else { end });
    for line in lines.iter().filter(|line| !text.lines().any(|known| known == *line)) {
        added.extend([line, end]);
    }
    let added: Vec<u8> = match encoding.name() {
        "UTF-16LE" => added.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => added.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => added.into(),
    };
    file.write_all(&added)
}

fn read(path: &Path) -> io::Result<Rules> {
    match fs::read(path) {
        // `decode` follows a byte order mark, so it also reads the UTF-16 that Windows PowerShell writes.
        Ok(bytes) => Ok(Rules::parse(&encoding_rs::UTF_8.decode(&bytes).0)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Rules::default()),
        Err(error) => Err(error),
    }
}

/// The ways that a command may name a folder: as it is or where its symlink leads, and either of those from `~`.
fn spellings(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let home = env::home_dir();
    [Some(folder.to_owned()), dunce::canonicalize(folder).ok()].into_iter().flatten().flat_map(move |folder| {
        let from_home =
            home.as_ref().and_then(|home| folder.strip_prefix(home).ok()).map(|rest| Path::new("~").join(rest));
        from_home.into_iter().chain([folder])
    })
}
