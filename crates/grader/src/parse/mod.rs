//! The tree that both shells parse into, and the cursor that their parsers share.
//!
//! The tree keeps what could run and what feeds it. Which branch runs is left out, since any of them might.

mod posix;
mod posix_words;
mod powershell;

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Finding, TOO_INVOLVED, UNPARSED};

/// Levels of groups, substitutions and wrappers. It bounds the stack, and the times that any text is scanned.
pub const NESTING: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

pub type Script = Vec<Pipeline>;

pub struct Pipeline {
    pub commands: Vec<Command>,
    pub joint: Joint,
}

/// How a pipeline follows the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// It runs in any case.
    Always,
    /// It runs if that one succeeded: `&&`.
    OnSuccess,
    /// It follows `||` or starts with `!`, so a later `&&` does not show that it succeeded.
    Otherwise,
}

pub struct Command {
    pub body: Body,
    pub redirects: Vec<Redirect>,
}

pub enum Body {
    Simple(Vec<Word>),
    /// A block, loop, branch or test, with the words that it expands without running them.
    Group(Vec<Word>, Script),
    /// `( script )`.
    Subshell(Script),
    /// `case`, with the word that it tests, and each branch's patterns and commands.
    Case(Word, Vec<(Vec<Word>, Script)>),
    /// A loop that gives a variable each of the words in turn.
    For(String, Vec<Word>, Script),
    Function(String, Rc<Command>),
}

pub enum Redirect {
    Read(Word),
    Write(Word),
    /// `>>` or `<>`, which keep what the file holds.
    Append(Word),
    /// A here-string or here-document. The latter's text comes after the end of the line, and is filled in then.
    Text(Rc<OnceCell<Word>>),
}

pub struct Word(pub Vec<Part>);

impl Default for Word {
    /// Most words have one part. Room for four, which a list takes by itself, would be megabytes in a long command.
    fn default() -> Self {
        Self(Vec::with_capacity(1))
    }
}

pub enum Part {
    Bare(String),
    Quoted(String),
    Variable {
        name: String,
        quoted: bool,
    },
    /// `${name:-word}`.
    Default(String, Word),
    /// `$(script)`.
    Output {
        script: Script,
        quoted: bool,
    },
    /// `<(script)`, or `>(script)` if it is `fed`.
    Pipe {
        script: Script,
        fed: bool,
    },
    /// Arithmetic, an array or a pattern: its value is not worked out, but substitutions in it still run.
    Opaque(Vec<Word>),
}

impl Part {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Bare(text) | Self::Quoted(text) => Some(text),
            _ => None,
        }
    }
}

impl Word {
    fn bare(text: &str) -> Self {
        Self(vec![Part::Bare(text.into())])
    }

    fn push(&mut self, c: char, quoted: bool) {
        match (self.0.last_mut(), quoted) {
            (Some(Part::Bare(text)), false) | (Some(Part::Quoted(text)), true) => text.push(c),
            (_, false) => self.0.push(Part::Bare(c.into())),
            (_, true) => self.0.push(Part::Quoted(c.into())),
        }
    }

    /// The word's text, if nothing in it expands.
    pub fn literal(&self) -> Option<String> {
        self.0.iter().map(Part::text).collect()
    }

    /// The word's text, if all of it is unquoted and literal.
    pub fn plain(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}

impl From<Vec<Command>> for Pipeline {
    fn from(commands: Vec<Command>) -> Self {
        Self { commands, joint: Joint::Always }
    }
}

impl From<Body> for Command {
    fn from(body: Body) -> Self {
        Self { body, redirects: Vec::new() }
    }
}

/// Parses text that is already `depth` levels down.
pub fn parse(dialect: Dialect, text: &str, depth: usize) -> Parsed<Script> {
    let cursor = Cursor { rest: text, depth };
    match dialect {
        Dialect::Posix => posix::parse(cursor),
        Dialect::PowerShell => powershell::parse(cursor),
    }
}

type Parsed<T> = Result<T, Finding>;

struct Cursor<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Cursor<'a> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// The next character, where the text may not end.
    fn take(&mut self) -> Parsed<char> {
        let mut chars = self.rest.chars();
        let next = chars.next().ok_or(UNPARSED)?;
        self.rest = chars.as_str();
        Ok(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Parsed<()> {
        if self.eat(prefix) { Ok(()) } else { Err(UNPARSED) }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at_checked(end).unwrap_or_default();
        self.rest = rest;
        taken
    }

    /// The text before `end`, which is consumed too.
    fn take_until(&mut self, end: &str) -> Parsed<&'a str> {
        let (taken, rest) = self.rest.split_once(end).ok_or(UNPARSED)?;
        self.rest = rest;
        Ok(taken)
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > NESTING { Err(TOO_INVOLVED) } else { Ok(()) }
    }

    fn ascend(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
