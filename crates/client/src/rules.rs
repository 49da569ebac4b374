//! The file in which a person overrules grades. It is read from slopdeck's config folder, and from nowhere else.

use std::{
    env, fmt, fs, io,
    path::{Path, PathBuf},
};

use slopdeck_core::risk::{Grader, MalformedRule, Rules};

use crate::Folders;

/// Why none of the rules apply. Each names the file.
#[derive(Debug)]
pub enum Error {
    /// The file system refused.
    Io(PathBuf, io::Error),
    /// A line is not a rule.
    Malformed(PathBuf, MalformedRule),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(path, error) => write!(formatter, "cannot read {}: {error}", path.display()),
            Self::Malformed(path, error) => write!(formatter, "{}, {error}", path.display()),
        }?;
        formatter.write_str(". Until that is fixed, only the built-in grades apply")
    }
}

impl std::error::Error for Error {}

/// The rules file, which need not exist.
pub fn path(folders: &Folders) -> PathBuf {
    folders.config.join("rules.txt")
}

/// The workstation's grader. If the rules cannot be used, it gives the built-in grades, and the error says why.
pub fn load(folders: &Folders) -> (Grader, Option<Error>) {
    let (rules, error) = match read(path(folders)) {
        Ok(rules) => (rules, None),
        Err(error) => (Rules::default(), Some(error)),
    };
    let grader = Grader::with_rules(rules).keeping(&env::home_dir().unwrap_or_default().to_string_lossy());
    let spellings = [&folders.config, &folders.data].into_iter().flat_map(|folder| spellings(folder));
    (spellings.fold(grader, |grader, folder| grader.guarding(&folder.to_string_lossy())), error)
}

fn read(path: PathBuf) -> Result<Rules, Error> {
    match fs::read(&path) {
        // `decode` follows a byte order mark, so it also reads the UTF-16 that Windows PowerShell writes.
        Ok(bytes) => Rules::parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| Error::Malformed(path, error)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Rules::default()),
        Err(error) => Err(Error::Io(path, error)),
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
