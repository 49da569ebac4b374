//! Programs that run a command once for each of many things: `xargs`, `parallel`, `find` and `fd`.

use super::args::values;
use super::parse::Dialect;
use super::site::Sight;
use super::value::{DOWNLOADED, MANY, UNKNOWN, derived, is_known};
use super::walk::{Context, Walk};
use super::{disposable, listed, rules};

const RUNS_COMMAND: &str = "-exec -execdir -ok -okdir -x -X --exec --exec-batch";
/// What `parallel` replaces with an item, or with a part of one.
const MARKERS: [&str; 7] = ["{}", "{.}", "{/}", "{//}", "{/.}", "{1}", "{2}"];

impl Walk<'_, '_> {
    /// `xargs` puts what it reads in place of a marker, or else at the end.
    pub fn xargs(&mut self, own: &[String], command: &[String], input: &str) -> String {
        if command.is_empty() {
            return derived([input]);
        }
        let marker = values(own, "-I -J --replace").next().unwrap_or("{}");
        let filled = |item: &str| command.iter().map(|word| word.replace(marker, item)).collect::<Vec<_>>();
        let size: usize = command.iter().map(|word| word.len() + 1).sum();
        // Depending on its options, an item is a word, a line or all of the input.
        let whole = Some(input).filter(|input| is_known(input) && input.trim_end().contains('\n'));
        for item in known_items(input).chain(whole).filter(|item| item.contains(char::is_whitespace)) {
            let markers: usize = command.iter().map(|word| word.matches(marker).count()).sum();
            if !self.spend(size + markers * item.len()) {
                break;
            }
            let mut line = filled(item);
            if markers == 0 {
                line.push(item.into());
            }
            self.program(&line, "");
        }
        let mut line = filled(any_items(input));
        line.extend(input.split_whitespace().filter(|word| is_known(word)).map(String::from));
        line.push(any_items(input).into());
        self.program(&line, "")
    }

    /// `parallel` gives a shell its command with each item. With no command, the items are the commands.
    pub fn parallel(&mut self, words: &[String], input: &str) -> String {
        let mut lists = words.split(|word| word.starts_with(":::"));
        let command = lists.next().unwrap_or_default().join(" ");
        let mut items: Vec<_> = lists.flatten().map(String::as_str).collect();
        if words.iter().any(|word| word.starts_with("::::")) || (items.is_empty() && input.is_empty()) {
            items = vec![MANY];
        } else if items.is_empty() {
            items = known_items(input).collect();
            if !is_known(input) {
                items.push(any_items(input));
            }
        }
        let command = MARKERS.iter().fold(command, |command, marker| command.replace(marker, "{}"));
        let command = if command.contains("{}") { command } else { format!("{command} {{}}") };
        let is_code = command.trim_start().starts_with("{}");
        for item in &items {
            if !self.spend(command.len() + command.matches("{}").count() * item.len()) {
                break;
            }
            let item = if is_code { (*item).into() } else { format!("'{}'", item.replace('\'', r"'\''")) };
            self.indirectly(|walk| walk.run(Dialect::Posix, &command.replace("{}", &item), ""));
        }
        // Several lists give the command one item from each: `parallel git ::: reset ::: --hard`.
        if words.iter().filter(|word| word.starts_with(":::")).count() > 1 {
            let text = format!("{} {}", command.replace("{}", ""), items.join(" "));
            self.indirectly(|walk| walk.maybe_shell(&text));
        }
        derived([input])
    }

    /// `find` and `fd`, which delete what they find or run a command on it.
    pub fn search(&mut self, words: &[String], deletes: bool, sight: &Sight) {
        // The look has followed all that it does to what it finds.
        let seen = self.in_the_light_of(sight, words, Some(rules::DELETES_MANY));
        if *sight != Sight::Unknown && seen != Some(rules::DELETES_MANY) {
            return self.note_own(seen);
        }
        let spared = self.spared_find(words);
        if deletes {
            self.note_own(Some(if spared.is_some() { rules::CLEANS } else { rules::DELETES_MANY }));
        }
        // Where the search starts, and the names that it looks for, are all that is known of what it finds.
        let start = words.first().map(String::as_str);
        let found: Vec<_> = start.into_iter().chain(values(words, "-name -iname -path")).chain([MANY]).collect();
        for command in words.split(|word| word.starts_with('-') && listed(RUNS_COMMAND, word)).skip(1) {
            if !self.spend(found.len()) {
                return;
            }
            let command: Vec<_> = command.iter().take_while(|word| *word != ";" && *word != "+").collect();
            let spared = if command.first().is_some_and(|program| *program == "rm") { spared.as_deref() } else { None };
            let mut line: Vec<_> = command.iter().map(|word| word.replace("{}", spared.unwrap_or(MANY))).collect();
            if spared.is_none() {
                line.extend(found.iter().map(|&word| word.to_owned()));
            }
            self.within(Context { is_away: true, ..self.context }, |walk| walk.program(&line, ""));
        }
    }

    /// An example of what `find` finds, if all that it can find is disposable.
    fn spared_find(&mut self, words: &[String]) -> Option<String> {
        let (starts, tests) =
            words.split_at_checked(words.iter().position(|word| word.starts_with(['-', '(', '!']))?)?;
        if tests.iter().any(|word| listed("-follow -execdir -okdir ,", word)) {
            return None;
        }
        let first = starts.first()?;
        if starts.iter().all(|start| self.can_spare(start)) {
            return Some(first.clone());
        }
        let is_negation = |word: &String| word == "!" || word == "-not";
        if tests.windows(2).any(|pair| matches!(pair, [not, group] if is_negation(not) && group == "(")) {
            return None;
        }
        // Each alternative must ask for a tool's own file name before it acts.
        let mut example = None;
        for alternative in tests.split(|word| word == "-o" || word == "-or") {
            let tests = alternative.split(|word| word == "-delete" || listed(RUNS_COMMAND, word)).next()?;
            let index = tests.iter().position(|word| word == "-name" || word == "-iname")?;
            let is_negated = tests.get(..index)?.last().is_some_and(is_negation);
            let name = tests.get(index + 1)?.replacen('*', "a", 1);
            example = Some(Some(name).filter(|name| !is_negated && disposable::is_made_by_tools(name))?);
        }
        let name = example.filter(|name| !name.contains(UNKNOWN))?;
        let can_spare_all = starts.iter().all(|start| self.can_spare(&format!("{start}/{name}")));
        if can_spare_all { Some(format!("{first}/{name}")) } else { None }
    }
}

/// Stands for items of which nothing is known but whether they were downloaded.
fn any_items(input: &str) -> &'static str {
    if input.contains(DOWNLOADED) { "\u{2}*" } else { MANY }
}

fn known_items(input: &str) -> impl Iterator<Item = &str> {
    input.lines().filter(|line| !line.is_empty() && is_known(line))
}
