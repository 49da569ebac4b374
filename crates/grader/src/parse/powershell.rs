//! Parses enough of PowerShell to find every command in it.
//!
//! Every bracketed block is parsed as commands, whatever keyword owns it. An expression becomes `echo`, and a method
//! call a command named `.method`, so that the same tables grade them.

use super::{Body, Command, Cursor, Parsed, Part, Redirect, Script, UNPARSED, Word, is_name_char};
use crate::listed;

/// Aliases that are another program's name elsewhere, or that a table knows by the cmdlet's name.
const ALIASES: &[(&str, &str)] = &[
    ("remove-item", "rm ri del erase rd rmdir"),
    ("invoke-webrequest", "iwr irm invoke-restmethod"),
    ("invoke-expression", "iex"),
    ("start-process", "saps start"),
    ("get-content", "gc type"),
    ("get-childitem", "gci dir"),
    ("set-content", "sc ac add-content out-file tee-object new-item ni"),
    ("clear-content", "clc"),
    ("stop-process", "spps kill"),
    ("cd", "sl set-location push-location"),
    ("cp", "copy cpi copy-item"),
    ("mv", "move mi move-item ren rename-item"),
    ("echo", "write write-output write-host"),
];

pub(super) fn parse(mut at: Cursor) -> Parsed<Script> {
    // PowerShell reads typographic quotes and dashes as the plain ones.
    let plain = |c| match c {
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201e}' => '"',
        '\u{2013}'..='\u{2015}' => '-',
        c if c != '\n' && c.is_whitespace() => ' ',
        c => c,
    };
    let text: String = at.rest.replace("\r\n", "\n").chars().map(plain).collect();
    at.descend()?;
    let mut at = Cursor { rest: &text, depth: at.depth };
    let script = script(&mut at)?;
    if at.rest.is_empty() { Ok(script) } else { Err(UNPARSED) }
}

fn script(at: &mut Cursor) -> Parsed<Script> {
    let mut script = Script::new();
    loop {
        skip_blanks(at)?;
        if matches!(at.peek(), None | Some(')' | '}')) {
            return Ok(script);
        }
        if [";", "\n", "&&", "||"].iter().any(|separator| at.eat(separator)) {
            continue;
        }
        let mut pipeline = vec![command(at)?];
        while !at.rest.starts_with("||") && at.eat("|") {
            at.take_while(char::is_whitespace);
            pipeline.push(command(at)?);
        }
        script.push(pipeline.into());
    }
}

fn block(at: &mut Cursor, closer: &str) -> Parsed<Script> {
    at.descend()?;
    let script = script(at)?;
    at.ascend();
    at.expect(closer)?;
    Ok(script)
}

fn skip_blanks(at: &mut Cursor) -> Parsed<()> {
    loop {
        if at.eat("<#") {
            at.take_until("#>")?;
        } else if at.eat("#") {
            at.take_while(|c| c != '\n');
        } else if !(at.eat(" ") || at.eat("`\n")) {
            return Ok(());
        }
    }
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\n' | ';' | '|' | '&' | ')' | '}' | '>' | ',')
}

fn command(at: &mut Cursor) -> Parsed<Command> {
    let called = at.eat("&") || at.eat(". ");
    let is_expression = !called && at.peek().is_some_and(|c| "$'\"([{@-!".contains(c));
    let mut words = Vec::new();
    let mut redirects = Vec::new();
    loop {
        skip_blanks(at)?;
        let after_stream = at.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '*');
        if let Some(rest) = after_stream.strip_prefix('>') {
            at.rest = rest;
            if !(at.eat("&1") || at.eat("&2")) {
                at.take_while(|c| c == '>' || c == ' ');
                redirects.push(Redirect::Write(word(at, false)?));
            }
        } else if at.eat(",") {
            at.take_while(char::is_whitespace);
        } else if at.peek().is_none_or(ends_word) {
            break;
        } else {
            let word = word(at, is_expression)?;
            // What follows an assignment, `return` or a loop's `in` is a command of its own.
            let hands_over = (is_expression && (at.eat("=") || word.plain() == Some("in")))
                || (words.is_empty() && word.plain().is_some_and(|text| listed("return throw", text)));
            words.push(word);
            if hands_over {
                return Ok(Body::Group(words, Script::new()).into());
            }
        }
    }
    if is_expression {
        words.insert(0, Word::bare("echo"));
    } else if words.is_empty() && redirects.is_empty() {
        return Err(UNPARSED);
    }
    normalise(&mut words);
    Ok(Command { body: Body::Simple(words), redirects })
}

/// Resolves an alias, and spells a cmdlet's `-Recurse:$true` as the tables do: `--recurse=…`.
fn normalise(words: &mut [Word]) {
    let Some((first, args)) = words.split_first_mut() else { return };
    let Some(name) = first.literal().map(|name| name.to_ascii_lowercase()) else { return };
    let name = ALIASES.iter().find(|(_, aliases)| listed(aliases, &name)).map_or(name.as_str(), |(name, _)| name);
    *first = Word::bare(name);
    if !name.contains('-') || name.starts_with("docker") || name.contains(['/', '\\']) {
        return;
    }
    for arg in args {
        if let Some(Part::Bare(text)) = arg.0.first_mut()
            && text.starts_with('-')
            && !text.starts_with("--")
        {
            *text = format!("-{}", text.to_ascii_lowercase().replacen(':', "=", 1));
        }
    }
}

fn word(at: &mut Cursor, in_expression: bool) -> Parsed<Word> {
    let mut word = Word::default();
    let mut assigns = false;
    while let Some(c) = at.peek().filter(|&c| !ends_word(c)) {
        assigns = c == '=' && in_expression;
        if assigns {
            break;
        } else if at.eat("@'\n") {
            word.0.push(Part::Quoted(at.take_until("\n'@")?.into()));
        } else if at.eat("@\"\n") {
            expanding(at, &mut word, "\n\"@")?;
        } else {
            piece(at, &mut word)?;
        }
    }
    if word.0.is_empty() && !assigns { Err(UNPARSED) } else { Ok(word) }
}

fn piece(at: &mut Cursor, word: &mut Word) -> Parsed<()> {
    match at.take()? {
        '`' => word.push(at.take()?, true),
        '\'' => word.0.push(Part::Quoted(at.take_until("'")?.into())),
        '"' => expanding(at, word, "\"")?,
        '$' => dollar(at, word)?,
        '{' => word.0.push(Part::Output { script: block(at, "}")?, quoted: true }),
        '(' => {
            let mut script = block(at, ")")?;
            if let Some(method) = method_name(word) {
                let arguments = Word(vec![Part::Output { script, quoted: true }]);
                script = vec![vec![Body::Simple(vec![Word::bare(&method), arguments]).into()].into()];
            }
            word.0.push(Part::Output { script, quoted: true });
        }
        c => word.push(c, false),
    }
    Ok(())
}

fn method_name(word: &Word) -> Option<String> {
    let Part::Bare(text) = word.0.last()? else { return None };
    let (_, name) = text.rsplit_once(['.', ':'])?;
    Some(format!(".{name}"))
}

fn expanding(at: &mut Cursor, word: &mut Word, closer: &str) -> Parsed<()> {
    word.0.push(Part::Quoted(String::new()));
    while !at.eat(closer) {
        match at.take()? {
            '`' => word.push(at.take().map(|c| if c == 'n' { '\n' } else { c })?, true),
            '$' => dollar(at, word)?,
            c => word.push(c, true),
        }
    }
    Ok(())
}

fn dollar(at: &mut Cursor, word: &mut Word) -> Parsed<()> {
    if at.eat("(") {
        word.0.push(Part::Output { script: block(at, ")")?, quoted: true });
        return Ok(());
    }
    let name = if at.eat("{") { at.take_until("}")? } else { at.take_while(|c| is_name_char(c) || c == ':') };
    let name = name.to_ascii_uppercase();
    word.0.push(Part::Variable { name: name.trim_start_matches("ENV:").into(), quoted: true });
    Ok(())
}
