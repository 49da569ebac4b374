//! The scripts of a `package.json`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use slopdeck_grader::{Task, quoted};

use crate::{listed, paths};

const QUIET: &str = "-s --if-present --quiet --silent";
const FOLDER_OPTIONS: &str = "-C --cwd --dir --prefix";
/// These are the package manager's own, whatever scripts there are.
const BUILT_IN: &str = "add audit create deploy dlx exec i init install link pack prune publish remove unlink update upgrade \
    version x";

#[derive(Deserialize)]
struct Package {
    scripts: HashMap<String, String>,
}

pub fn find(folder: &Path, manager: &str, words: &[String]) -> Option<(Task, PathBuf)> {
    let mut folder = folder.to_owned();
    let mut words = words.iter().map(String::as_str);
    let mut own = Vec::new();
    // Any other option, such as one that picks workspaces, may run other scripts.
    while own.is_empty() || matches!(own[..], ["run" | "run-script"]) {
        match words.next()? {
            word if listed(FOLDER_OPTIONS, word) => folder = paths::one(&folder, words.next()?).ok()?,
            word if listed(QUIET, word) => {}
            word if word.starts_with('-') => return None,
            word => own.push(word),
        }
    }
    let name = match (manager, &own[..]) {
        (_, [_, name]) | ("npm", [name @ ("restart" | "start" | "stop" | "test")]) => *name,
        ("npm", ["t"]) => "test",
        ("bun", ["build" | "test"]) | ("npm", _) => return None,
        (_, [name]) if !listed(BUILT_IN, name) => *name,
        _ => return None,
    };
    let rest: Vec<_> = words.filter(|word| !listed(QUIET, word)).collect();
    // npm takes the options before `--` for itself.
    if manager == "npm" && rest.iter().take_while(|word| **word != "--").any(|word| word.starts_with('-')) {
        return None;
    }
    let given = rest.iter().filter(|word| **word != "--").map(|word| shell_word(word));

    let file = folder.ancestors().map(|folder| folder.join("package.json")).find(|file| file.is_file())?;
    let Package { scripts } = serde_json::from_str(&super::read(&file)?).ok()?;
    let main = [scripts.get(name)?.clone()].into_iter().chain(given).collect::<Vec<_>>().join(" ");
    let around = |when: &str| scripts.get(&format!("{when}{name}")).cloned();
    let commands = [around("pre"), Some(main), around("post")].into_iter().flatten().collect();
    super::task(&file, file.parent()?, commands, true)
}

/// `run-s clean build`.
pub fn several(folder: &Path, words: &[String]) -> Option<(Task, PathBuf)> {
    let commands =
        words.iter().filter(|word| !word.starts_with('-')).map(|name| format!("npm run {}", shell_word(name)));
    super::task(&folder.join("package.json"), folder, commands.collect(), true)
}

fn shell_word(word: &str) -> String {
    if paths::is_known(word) { quoted(word) } else { super::recipes::UNKNOWN.into() }
}
