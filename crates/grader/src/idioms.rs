//! Everyday shapes of a script whose meaning lies in how two commands are joined.

use super::listed;
use super::parse::{Body, Command, Joint, Pipeline, Word};

/// The words of a command, if it is a simple one with nothing to work out.
pub fn literal_words(body: &Body) -> Option<Vec<String>> {
    let Body::Simple(words) = body else { return None };
    words.iter().map(Word::literal).collect()
}

/// The file whose absence is the condition for what is joined to `test`, as in `[ -f .env ] || cp …`.
pub fn must_be_missing(test: &Pipeline, joint: Joint) -> Option<String> {
    let [command] = test.commands.as_slice() else { return None };
    let words = literal_words(&command.body)?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (["test", condition @ ..] | ["[", condition @ .., "]"]) = words.as_slice() else { return None };
    match (test.joint, condition, joint) {
        (Joint::Always, ["-e" | "-f", file], Joint::Otherwise)
        | (Joint::Always | Joint::OnSuccess, ["!", "-e" | "-f", file], Joint::OnSuccess) => Some((*file).into()),
        _ => None,
    }
}

/// `find … -print0 | xargs -0 rm …`, as the one `find … -exec rm … {} +` that does the same.
pub fn as_one_find(pipeline: &Pipeline) -> Option<Vec<String>> {
    let plain = |command: &Command| if command.redirects.is_empty() { literal_words(&command.body) } else { None };
    let [find, xargs] = pipeline.commands.as_slice() else { return None };
    let find = plain(find)?;
    let xargs = plain(xargs)?;
    let find: Vec<_> = find.iter().map(String::as_str).collect();
    let xargs: Vec<_> = xargs.iter().map(String::as_str).collect();
    let (["find", search @ .., "-print0"], ["xargs", "-0", "rm", options @ ..]) = (find.as_slice(), xargs.as_slice())
    else {
        return None;
    };
    let prints_more = search.iter().any(|word| word.starts_with("-print") || word.starts_with("-exec"));
    if prints_more || !options.iter().all(|option| listed("-f -r -rf", option)) {
        return None;
    }
    Some([&["find"], search, &["-exec", "rm"], options, &["{}", "+"]].concat().into_iter().map(Into::into).collect())
}
