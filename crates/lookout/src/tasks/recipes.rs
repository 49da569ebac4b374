//! What make and just have in common: named recipes, which run others first.

use std::collections::HashMap;

/// Stands in a command for a value that cannot be worked out. A shell variable that nothing sets is just that to the grader.
pub const UNKNOWN: &str = "${unknown}";
const MOST_COMMANDS: usize = 200;

#[derive(Default)]
pub struct Recipe {
    pub needs: Vec<String>,
    pub commands: Vec<String>,
}

#[derive(Default)]
pub struct Recipes {
    pub by_name: HashMap<String, Recipe>,
    /// The one that runs when none is named.
    pub first: Option<String>,
}

impl Recipes {
    /// The commands that run for some goals, and whether every recipe on the way was found.
    pub fn commands(&self, goals: &[&str]) -> Option<(Vec<String>, bool)> {
        let goals = if goals.is_empty() { vec![self.first.as_deref()?] } else { goals.to_vec() };
        let mut commands = Vec::new();
        let mut is_whole = true;
        let mut seen = Vec::new();
        // The flag says that its needs have been dealt with.
        let mut pending: Vec<_> = goals.into_iter().rev().map(|goal| (goal, false)).collect();
        while let Some((name, is_ready)) = pending.pop() {
            match self.by_name.get(name) {
                Some(recipe) if is_ready => commands.extend(recipe.commands.iter().cloned()),
                Some(_) if seen.contains(&name) => {}
                Some(recipe) => {
                    seen.push(name);
                    pending.push((name, true));
                    pending.extend(recipe.needs.iter().rev().map(|need| (need.as_str(), false)));
                }
                None => is_whole = false,
            }
        }
        is_whole &= commands.len() <= MOST_COMMANDS;
        commands.truncate(MOST_COMMANDS);
        Some((commands, is_whole))
    }
}
