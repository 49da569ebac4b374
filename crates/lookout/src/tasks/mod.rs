//! Reads the project's own tasks: package scripts, make's and just's recipes, and shell scripts. It runs none of them.

mod just;
mod make;
mod package;
mod recipes;

use std::path::{Path, PathBuf};

use slopdeck_grader::Task;

use crate::{listed, paths};

const FILE_BYTES: u64 = 256 * 1024;
const SHELLS: &str = "ash bash dash ksh sh zsh";

/// The task that a line runs, and the file that holds it.
pub fn find(folder: &Path, line: &[String]) -> Option<(Task, PathBuf)> {
    let (program, words) = line.split_first()?;
    match paths::system_program(program) {
        Some(name @ ("npm" | "pnpm" | "yarn" | "bun")) => package::find(folder, name, words),
        Some("npm-run-all" | "run-p" | "run-s") => package::several(folder, words),
        Some("make" | "gmake") => make::find(folder, words),
        Some("just") => just::find(folder, words),
        Some(name) if listed(SHELLS, name) || listed(". source", name) => {
            let script = words.iter().position(|word| !listed("-e -eu -eux -ex -u -x", word))?;
            shell_script(folder, &words[script..])
        }
        None if has_shell_shebang(&paths::absolute(folder, program).ok()?) => shell_script(folder, line),
        Some(_) | None => None,
    }
}

fn shell_script(folder: &Path, line: &[String]) -> Option<(Task, PathBuf)> {
    let (name, given) = line.split_first()?;
    let file = paths::absolute(folder, name).ok()?;
    let arguments = [file.to_str()?.to_owned()].into_iter().chain(given.iter().cloned()).collect();
    let (task, file) = task(&file, folder, vec![read(&file)?], true)?;
    Some((Task { arguments, ..task }, file))
}

fn has_shell_shebang(file: &Path) -> bool {
    let start = paths::start_of(file);
    let start = String::from_utf8_lossy(&start);
    start.trim_start_matches('\u{feff}').lines().next().is_some_and(names_shell)
}

fn names_shell(shebang: &str) -> bool {
    shebang.strip_prefix("#!").is_some_and(|line| line.split([' ', '/']).any(|word| listed(SHELLS, word)))
}

fn read(file: &Path) -> Option<String> {
    let bytes = paths::read(file, FILE_BYTES)?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn task(file: &Path, folder: &Path, commands: Vec<String>, is_whole: bool) -> Option<(Task, PathBuf)> {
    let name = file.file_name()?.to_string_lossy().into_owned();
    let task = Task { file: name, folder: folder.to_str()?.into(), commands, arguments: Vec::new(), is_whole };
    Some((task, paths::followed(file)))
}
