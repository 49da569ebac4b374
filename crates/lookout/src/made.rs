//! Tells what a tool has made, and will make again, from what a person would miss.

use std::path::Path;

use slopdeck_grader::{is_disposable, is_made_by_tools, is_rewritten};

use crate::{listed, paths};

const DATABASES: &str = "db duckdb dump mdb rdb sqlite sqlite3 tfstate";
/// Words in the name of a database that is made to be thrown away.
const SCRATCH: &str = "cache scratch temp test tests tmp";
const BY_PRODUCTS: &str = "a aux d dll dylib gcda gcno log map o obj pdb pid profraw rlib so swp toc";
/// These say that a file is made only where git is told to ignore it.
const IGNORED_BY_PRODUCTS: &str = "bin cache exe gz jar lock out tgz tmp wasm whl zip";
const IGNORED_FOLDERS: &str =
    "bin cache cjs es esm gen generated lib log logs reports site temp tmp types .tmp .temp .gen";
/// How the files of compiled programs begin.
const PROGRAMS: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90"];

/// How git regards a file that it does not follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Ignored,
    /// It is among files that git follows.
    AmongSources,
    Alone,
}

/// `relative` is the file's path from the top of its project.
pub fn is_made(file: &Path, relative: &str, standing: Standing) -> bool {
    let relative = relative.to_ascii_lowercase();
    let mut names = relative.rsplit('/');
    let name = names.next().unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if relative.split('/').any(is_made_by_tools) || is_rewritten(name) || listed(BY_PRODUCTS, extension) {
        return true;
    }
    if is_database(name) {
        return name.split(|c: char| !c.is_alphabetic()).any(|word| listed(SCRATCH, word));
    }
    let is_by_name = match standing {
        Standing::Ignored => {
            let is_in_made_folder = names.any(|folder| listed(IGNORED_FOLDERS, folder));
            is_disposable(&relative) || is_in_made_folder || listed(IGNORED_BY_PRODUCTS, extension)
        }
        Standing::Alone => is_disposable(&relative),
        Standing::AmongSources => false,
    };
    is_by_name || is_program(file)
}

pub fn is_database(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| listed(DATABASES, extension))
}

fn is_program(file: &Path) -> bool {
    let start = paths::start_of(file);
    PROGRAMS.iter().any(|magic| start.starts_with(magic))
}
