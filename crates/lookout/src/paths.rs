//! Where a command's words lead: through `~`, wildcards and symbolic links.

use std::{
    env, fs,
    io::Read,
    path::{Component, Path, PathBuf},
};

use crate::{Doubt, Seen};

/// A wildcard that finds more than this is not followed.
const MOST_MATCHES: usize = 1000;

/// Whether all of a word is known before the command runs.
pub fn is_known(word: &str) -> bool {
    !word.contains(char::is_control)
}

/// The name of a program, unless it is a file of the project's that only shares that name.
pub fn system_program(word: &str) -> Option<&str> {
    match word.rsplit_once('/') {
        None => Some(word),
        Some(("/bin" | "/usr/bin" | "/usr/local/bin" | "/opt/homebrew/bin", name)) => Some(name),
        Some(_) => None,
    }
}

/// The path that a word spells, with nothing followed.
pub fn absolute(folder: &Path, word: &str) -> Seen<PathBuf> {
    // Git's shell on Windows has its own meaning for `/c/…`, and opening `//host/…` would sign in to that host.
    if word.is_empty() || !is_known(word) || (cfg!(windows) && word.starts_with(['/', '\\'])) {
        return Err(Doubt);
    }
    match word.strip_prefix('~') {
        None => Ok(folder.join(word)),
        Some(rest) if rest.is_empty() || rest.starts_with('/') => {
            Ok(env::home_dir().ok_or(Doubt)?.join(rest.trim_start_matches('/')))
        }
        Some(_) => Err(Doubt),
    }
}

/// All that a word can stand for. Its quotes are gone by now, so one with a wildcard may also mean itself.
pub fn expand(folder: &Path, word: &str) -> Seen<Vec<PathBuf>> {
    let literal = absolute(folder, word)?;
    if word.contains('{') || word.contains("[^") || word.contains("[[:") {
        return Err(Doubt);
    }
    if !has_wildcard(word) {
        return Ok(vec![literal]);
    }
    let base = if word.starts_with('~') { env::home_dir().ok_or(Doubt)? } else { folder.into() };
    let base = PathBuf::from(glob::Pattern::escape(base.to_str().ok_or(Doubt)?));
    let pattern = base.join(word.strip_prefix("~/").unwrap_or(word));
    let mut found = Vec::new();
    for path in glob::glob(pattern.to_str().ok_or(Doubt)?).map_err(|_| Doubt)?.take(MOST_MATCHES + 1) {
        found.push(path.map_err(|_| Doubt)?);
    }
    if found.len() > MOST_MATCHES {
        return Err(Doubt);
    }
    // A wildcard at the start of a name takes in no hidden file.
    let is_hidden = |name: Option<&std::ffi::OsStr>| name.is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    found.retain(|path| !is_hidden(path.file_name()) || is_hidden(literal.file_name()));
    if word.ends_with('/') {
        for path in &mut found {
            path.push("");
        }
    }
    if !found.contains(&literal) && literal.symlink_metadata().is_ok() {
        found.push(literal);
    }
    Ok(found)
}

/// The folder beneath which all that a wildcard can find lies.
pub fn searched(folder: &Path, word: &str) -> Seen<PathBuf> {
    let fixed = word.split(['*', '?', '[']).next().unwrap_or_default();
    let start = match fixed.rfind('/') {
        Some(slash) if !word.contains("..") => absolute(folder, &fixed[..=slash])?,
        _ => folder.into(),
    };
    Ok(followed(&start))
}

pub fn has_wildcard(word: &str) -> bool {
    word.contains(['*', '?', '['])
}

/// The path for a word that must stand for one.
pub fn one(folder: &Path, word: &str) -> Seen<PathBuf> {
    match expand(folder, word)?.as_slice() {
        [] => absolute(folder, word),
        [only] => Ok(only.clone()),
        _ => Err(Doubt),
    }
}

/// The path with every link followed, as far as it exists.
pub fn followed(path: &Path) -> PathBuf {
    let real = |start: &Path| Some(dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    // Collecting the parts takes off the slash that joining nothing adds.
    path.ancestors().find_map(real).unwrap_or_else(|| path.into()).components().collect()
}

/// The thing that deleting or moving a path acts on. That is a link itself, unless a slash follows its name.
pub fn itself(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if path.is_symlink() => followed(parent).join(name),
        _ => followed(path),
    }
}

/// Where `cd` leads. A shell takes `..` off the path that it was given, whatever links are in that.
pub fn enter(folder: &str, target: &str) -> Option<String> {
    let mut entered = PathBuf::new();
    for part in one(Path::new(folder), target).ok()?.components() {
        if part == Component::ParentDir {
            entered.pop();
        } else {
            entered.push(part);
        }
    }
    if entered.is_dir() { entered.to_str().map(Into::into) } else { None }
}

/// What a regular file holds, if that is at most `most` bytes. Opening a FIFO would wait for a writer.
pub fn read(path: &Path, most: u64) -> Option<Vec<u8>> {
    let metadata = fs::metadata(path).ok()?;
    if metadata.is_file() && metadata.len() <= most { fs::read(path).ok() } else { None }
}

/// The first bytes of a regular file.
pub fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        _ = fs::File::open(path).and_then(|file| file.take(128).read_to_end(&mut start));
    }
    start
}
