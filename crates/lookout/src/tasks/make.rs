//! Simple Makefiles: variables, and rules with plain names. Whatever else is in one leaves its task less than whole.

use std::{
    cell::Cell,
    collections::HashMap,
    path::{Path, PathBuf},
};

use slopdeck_grader::Task;

use super::recipes::{Recipes, UNKNOWN};
use crate::{listed, options::Options, paths};

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const BUILT_IN: [(&str, &str); 4] = [("RM", "rm -f"), ("MAKE", "make"), ("CC", "cc"), ("CXX", "c++")];
const MOST_NESTED: usize = 8;
/// Variables that name each other could multiply the work without end.
const MOST_EXPANSIONS: usize = 20_000;
const VALUE_BYTES: usize = 16 * 1024;

#[derive(Default)]
struct Makefile {
    variables: HashMap<String, String>,
    /// Those on the command line, which win.
    given: HashMap<String, String>,
    recipes: Recipes,
    is_whole: bool,
    expansions: Cell<usize>,
}

pub fn find(folder: &Path, words: &[String]) -> Option<(Task, PathBuf)> {
    let is_jobs = |word: &str| word.starts_with("-j") || word.starts_with("--jobs") || word.parse::<u32>().is_ok();
    let words: Vec<_> = words.iter().filter(|word| !is_jobs(word)).cloned().collect();
    let options = Options::read(&words, "-B -k -s --no-print-directory --silent", "-C -f --directory --file").ok()?;
    let mut folder = folder.to_owned();
    for other in options.values("-C --directory") {
        folder = paths::one(&folder, other).ok()?;
    }
    let file = match options.value("-f --file") {
        Some(name) => paths::one(&folder, name).ok()?,
        None => NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())?,
    };

    let mut makefile = Makefile { is_whole: true, ..Makefile::default() };
    makefile.variables.extend(BUILT_IN.map(|(name, value)| (name.into(), value.into())));
    makefile.variables.insert("CURDIR".into(), folder.to_str()?.into());
    let mut goals = Vec::new();
    for word in options.operands {
        match word.split_once('=') {
            Some((name, value)) if paths::is_known(value) => drop(makefile.given.insert(name.into(), value.into())),
            Some((name, _)) => drop(makefile.given.insert(name.into(), "$(unknown)".into())),
            None => goals.push(word),
        }
    }
    makefile.read(&super::read(&file)?);
    let (commands, is_whole) = makefile.recipes.commands(&goals)?;
    let commands = commands.iter().map(|line| makefile.expand(line, 0).trim_start_matches(['@', '-', '+', ' ']).into());
    super::task(&file, &folder, commands.collect(), is_whole && makefile.is_whole)
}

impl Makefile {
    fn read(&mut self, text: &str) {
        let mut targets: Vec<String> = Vec::new();
        let mut conditions = 0_usize;
        for line in text.replace("\\\n", " ").lines() {
            if let Some(command) = line.strip_prefix('\t') {
                for target in &targets {
                    self.recipes.by_name.entry(target.clone()).or_default().commands.push(command.into());
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let first = line.split([' ', '(']).next().unwrap_or_default();
            if listed("ifdef ifeq ifndef ifneq define", first) {
                conditions += 1;
            } else if listed("endif endef", first) {
                conditions = conditions.saturating_sub(1);
            } else if line.is_empty() || first == "else" {
                continue;
            } else if let Some((name, value)) =
                line.split_once('=').filter(|(name, _)| !name.trim_end_matches(':').contains(':'))
            {
                self.assign(name, if conditions > 0 { "$(unknown)" } else { value.trim() });
            } else if let Some((names, needs)) = line.split_once(':') {
                targets = self.begin_rule(names, needs);
            } else {
                self.is_whole = false;
            }
            self.is_whole &= conditions == 0 && !line.contains("$(shell") && !line.contains("$(eval");
        }
    }

    fn assign(&mut self, start: &str, value: &str) {
        let name = start.trim_end_matches([':', '?', '+', '!', ' ']).rsplit(' ').next().unwrap_or_default();
        let before = self.variables.get(name);
        let value = match (start.chars().last(), before) {
            (Some('!'), _) => "$(unknown)".into(),
            (Some('?'), Some(_)) => return,
            (Some('+'), Some(before)) => format!("{before} {value}"),
            _ => value.into(),
        };
        if name == ".DEFAULT_GOAL" {
            self.recipes.first = Some(value.clone());
        }
        self.variables.insert(name.into(), value);
    }

    /// Returns the rule's targets.
    fn begin_rule(&mut self, names: &str, rest: &str) -> Vec<String> {
        let (needs, command) = rest.split_once(';').map_or((rest, None), |(needs, command)| (needs, Some(command)));
        let needs = self.expand(needs.trim_start_matches(':'), 0);
        let targets: Vec<String> = self.expand(names, 0).split_whitespace().map(Into::into).collect();
        // This one runs a recipe's lines in one shell, so that a `cd` holds for the rest.
        self.is_whole &= !names.contains(".ONESHELL");
        for target in &targets {
            if self.recipes.first.is_none() && !target.starts_with('.') && !target.contains('%') {
                self.recipes.first = Some(target.clone());
            }
            let recipe = self.recipes.by_name.entry(target.clone()).or_default();
            recipe.needs.extend(needs.split_whitespace().filter(|need| *need != "|").map(Into::into));
            recipe.commands.extend(command.map(Into::into));
        }
        targets
    }

    fn expand(&self, text: &str, depth: usize) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            self.expansions.set(self.expansions.get() + 1);
            if expanded.len() > VALUE_BYTES || self.expansions.get() > MOST_EXPANSIONS {
                return UNKNOWN.into();
            }
            expanded.push_str(before);
            let (name, after) = reference(after);
            match self.given.get(name).or_else(|| self.variables.get(name)) {
                _ if name == "$" => expanded.push('$'),
                Some(value) if depth < MOST_NESTED => expanded.push_str(&self.expand(value, depth + 1)),
                _ => expanded.push_str(UNKNOWN),
            }
            rest = after;
        }
        expanded + rest
    }
}

/// Splits what follows a `$` into the name and the rest.
fn reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    let mut open = 0_usize;
    for (at, c) in text.char_indices() {
        match c {
            '(' | '{' => open += 1,
            ')' | '}' if open == 1 => return (&text[1..at], &text[at + 1..]),
            ')' | '}' => open -= 1,
            _ => {}
        }
    }
    (text, "")
}
