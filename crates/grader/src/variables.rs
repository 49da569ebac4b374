//! What a variable holds: the value that the command gives it, or the one that its name usually stands for.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::parse::is_name_char;
use super::value::MANY;
use super::{Finding, firm, listed};

/// Variables whose usual value says which files or program a command means.
const WELL_KNOWN: &[(&str, &str)] = &[
    ("@", MANY),
    ("*", MANY),
    ("HOME", "~"),
    ("USERPROFILE", "~"),
    ("ZDOTDIR", "~"),
    ("IFS", " "),
    ("SHELL", "sh"),
    ("CLAUDE_CONFIG_DIR", "~/.claude"),
    ("XDG_CONFIG_HOME", "~/.config"),
    ("XDG_DATA_HOME", "~/.local/share"),
    ("XDG_STATE_HOME", "~/.local/state"),
    ("APPDATA", "~/AppData/Roaming"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("SLOPDECK_DIR", "~/.config/slopdeck"),
    ("PROFILE", "~/profile.ps1"),
];

/// Programs that a variable of the same name in capitals stands for, by the convention of make and of build scripts.
const TOOLS: &str = "ar awk bash bazel black browser bun bundle cargo cc chrome chromium clang cmake composer cpp \
    ctest curl cxx deno docker dotnet editor eslint fc gcc git go gofmt gradle gradlew grep helm java javac jest jq \
    kubectl ld make mvn mypy mysql ninja nm node npm npx objdump pager perl php pip pip3 pkg_config pnpm poetry protoc \
    psql py pytest python python3 ranlib ruby ruff rustc sed sqlite3 tar terraform tsc uv visual yarn";
const TOOL_PREFIXES: [&str; 3] = ["venv_", "host_", "target_"];
const TOOL_SUFFIXES: [&str; 6] = ["_bin", "_binary", "_cmd", "_exe", "_exec", "_executable"];

pub const SETS_GATE: Finding = firm("switches the gate off");
/// Programs that set a variable for other programs, given its name as an argument.
pub const SETTERS: &str = "launchctl set setenv setx systemctl systemd-run tmux";

/// Whether text names the variable that switches the gate off. Windows ignores the case of a name.
pub fn names_gate(text: &str) -> bool {
    text.to_ascii_uppercase().contains(crate::GATE_VARIABLE)
}

pub struct Variables<'a> {
    source: &'a str,
    values: BTreeMap<String, String>,
    /// `$0`, `$1` and so on, in a task. Empty where they are not known.
    arguments: Vec<String>,
    /// How often the command has each name as a word of its own, as every way of setting a variable does.
    settings: OnceCell<BTreeMap<&'a str, usize>>,
}

impl<'a> Variables<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, values: BTreeMap::new(), arguments: Vec::new(), settings: OnceCell::new() }
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.values.insert(name.into(), value);
    }

    /// Returns the arguments that were set before.
    pub fn set_arguments(&mut self, arguments: &[String]) -> Vec<String> {
        std::mem::replace(&mut self.arguments, arguments.to_vec())
    }

    fn argument(&self, name: &str) -> Option<String> {
        let (script, given) = self.arguments.split_first()?;
        if name == "0" || name == "BASH_SOURCE" {
            return Some(script.clone());
        }
        // These two give the arguments other numbers.
        if self.settings("shift") > 0 || self.source.contains("set --") {
            return None;
        }
        let place = name.parse::<usize>().ok()?.checked_sub(1)?;
        Some(given.get(place).cloned().unwrap_or_default())
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn any_is_set(&self) -> bool {
        !self.values.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let usual = || WELL_KNOWN.iter().find(|(known, _)| *known == name).map(|(_, value)| String::from(*value));
        self.values.get(name).cloned().or_else(|| self.argument(name)).or_else(usual).or_else(|| self.tool(name))
    }

    /// Whether the value is taken on trust, so that the variable may turn out to be empty.
    pub fn is_assumed(&self, name: &str) -> bool {
        self.values.contains_key(name) || self.tool(name).is_some()
    }

    /// The program that `$PYTHON` or `$NODE_BIN` stands for, unless the command may set that variable itself.
    fn tool(&self, name: &str) -> Option<String> {
        let lower = Some(name).filter(|name| !name.contains(char::is_lowercase))?.to_ascii_lowercase();
        let tool = TOOL_PREFIXES.iter().find_map(|prefix| lower.strip_prefix(prefix)).unwrap_or(&lower);
        let tool = TOOL_SUFFIXES.iter().find_map(|suffix| tool.strip_suffix(suffix)).unwrap_or(tool);
        if listed(TOOLS, tool) && self.settings(name) == 0 { Some(tool.into()) } else { None }
    }

    /// How many places in the command could set `name`.
    pub fn settings(&self, name: &str) -> usize {
        self.settings.get_or_init(|| count_settings(self.source)).get(name).copied().unwrap_or_default()
    }
}

fn count_settings(source: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    let mut start = 0;
    for piece in source.split_inclusive(|c| !is_name_char(c)) {
        let name = piece.trim_end_matches(|c| !is_name_char(c));
        let before = source.get(..start).unwrap_or_default();
        if !(name.is_empty() || before.ends_with(['$', '-', '.', '/']) || before.ends_with("${")) {
            *counts.entry(name).or_default() += 1;
        }
        start += piece.len();
    }
    counts
}
