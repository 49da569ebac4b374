//! Simple justfiles: recipes, their parameters, and variables that are plain strings.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use slopdeck_grader::Task;

use super::recipes::{Recipe, Recipes, UNKNOWN};
use crate::paths;

const NAMES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

#[derive(Default)]
struct Justfile {
    variables: HashMap<String, String>,
    recipes: Recipes,
    /// Each recipe's parameters, as they are written.
    parameters: HashMap<String, Vec<String>>,
    /// Whether it has settings or imports, which can change where and how a recipe runs.
    has_more: bool,
}

pub fn find(folder: &Path, words: &[String]) -> Option<(Task, PathBuf)> {
    if words.first().is_some_and(|word| word.starts_with('-') || word.contains('=')) {
        return None;
    }
    let file = folder.ancestors().flat_map(|folder| NAMES.map(|name| folder.join(name))).find(|file| file.is_file())?;
    let mut justfile = Justfile::default();
    justfile.read(&super::read(&file)?);

    let mut goals = Vec::new();
    let mut words = words.iter();
    while let Some(goal) = words.next() {
        goals.push(goal.as_str());
        for parameter in justfile.parameters.get(goal).into_iter().flatten() {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, ""));
            let value = words.next().map(String::as_str).or_else(|| string(default)).filter(|it| paths::is_known(it));
            justfile.variables.insert(name.into(), value.unwrap_or(UNKNOWN).into());
        }
    }
    let (commands, is_whole) = justfile.recipes.commands(&goals)?;
    let commands = commands.iter().map(|command| justfile.expand(command)).collect();
    super::task(&file, file.parent()?, commands, is_whole && !justfile.has_more)
}

impl Justfile {
    fn read(&mut self, text: &str) {
        let text = text.replace("\\\n", " ");
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            let line = line.split(" #").next().unwrap_or_default().trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some((name, value)) = line.split_once(":=") {
                self.has_more |= name.starts_with("set ") || name.starts_with("alias ");
                let name = name.split_whitespace().last().unwrap_or_default();
                self.variables.insert(name.into(), string(value.trim()).unwrap_or(UNKNOWN).into());
            } else if let Some((head, needs)) = line.rsplit_once(':').filter(|_| !line.starts_with('[')) {
                let is_of_body = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']);
                let body: Vec<_> = std::iter::from_fn(|| lines.next_if(is_of_body)).map(str::trim).collect();
                self.add(head, needs, &body);
            } else {
                self.has_more = true;
            }
        }
    }

    fn add(&mut self, head: &str, needs: &str, body: &[&str]) {
        let mut words = head.trim_start_matches('@').split_whitespace().map(String::from);
        let Some(name) = words.next() else { return };
        let commands = match body.first() {
            Some(first) if super::names_shell(first) => vec![body.join("\n")],
            Some(first) if first.starts_with("#!") => vec![UNKNOWN.into()],
            _ => body
                .iter()
                .filter(|line| !line.is_empty())
                .map(|line| line.trim_start_matches(['@', '-']).into())
                .collect(),
        };
        let needs =
            needs.split([' ', '(', ')']).filter(|need| !need.is_empty() && *need != "&&").map(Into::into).collect();
        self.recipes.first.get_or_insert(name.clone());
        self.parameters.insert(name.clone(), words.collect());
        self.recipes.by_name.insert(name, Recipe { needs, commands });
    }

    fn expand(&self, command: &str) -> String {
        let mut pieces = command.split("{{");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once("}}").unwrap_or((piece, ""));
            expanded.push_str(self.variables.get(name.trim()).map_or(UNKNOWN, String::as_str));
            expanded.push_str(rest);
        }
        expanded
    }
}

/// The text of an expression that is nothing but one string.
fn string(expression: &str) -> Option<&str> {
    let quote = expression.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    expression[1..].strip_suffix(quote).filter(|text| !text.contains([quote, '\\']))
}
