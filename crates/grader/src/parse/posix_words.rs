//! Parses one word of sh or bash: its quotes, escapes and expansions.

use super::posix::{self, Parser, ends_word};
use super::{Cursor, Parsed, Part, UNPARSED, Word, is_name_char};

impl Parser<'_> {
    pub fn word(&mut self) -> Parsed<Word> {
        let mut word = Word::default();
        while let Some(c) = self.at.peek() {
            let opens_list =
                matches!(word.0.last(), Some(Part::Bare(text)) if text.ends_with(['=', '?', '*', '+', '@', '!']));
            if self.at.eat("<(") || self.at.eat(">(") {
                word.0.push(Part::Pipe { script: self.substitution()?, fed: c == '>' });
            } else if opens_list && self.at.eat("(") {
                word.0.push(self.list()?);
            } else if ends_word(c) {
                break;
            } else {
                self.piece(&mut word, false)?;
            }
        }
        if word.0.is_empty() { Err(UNPARSED) } else { Ok(word) }
    }

    /// An array's items, or an extended pattern's alternatives.
    fn list(&mut self) -> Parsed<Part> {
        self.at.descend()?;
        let mut words = Vec::new();
        self.skip_lines()?;
        while !self.at.eat(")") {
            if !self.at.eat("|") {
                words.push(self.word()?);
            }
            self.skip_lines()?;
        }
        self.at.ascend();
        Ok(Part::Opaque(words))
    }

    /// One character, escape, quoted string or expansion.
    fn piece(&mut self, word: &mut Word, quoted: bool) -> Parsed<()> {
        match self.at.take()? {
            '\\' => match self.at.take()? {
                '\n' => {}
                c if quoted && !matches!(c, '$' | '`' | '"' | '\\') => {
                    word.push('\\', true);
                    word.push(c, true);
                }
                c => word.push(c, true),
            },
            '\'' if !quoted => word.0.push(Part::Quoted(self.at.take_until("'")?.into())),
            '"' if !quoted => self.double_quoted(word)?,
            '`' => word.0.push(self.backticks(quoted)?),
            '$' => self.dollar(word, quoted)?,
            c => word.push(c, quoted),
        }
        Ok(())
    }

    fn double_quoted(&mut self, word: &mut Word) -> Parsed<()> {
        word.0.push(Part::Quoted(String::new()));
        while !self.at.eat("\"") {
            self.piece(word, true)?;
        }
        Ok(())
    }

    /// Text in which only expansions are special, as in a here-document.
    pub fn expanding_text(&self, text: &str) -> Parsed<Word> {
        let mut inner = Parser::new(Cursor { rest: text, depth: self.at.depth });
        inner.at.descend()?;
        let mut word = Word::default();
        while !inner.at.rest.is_empty() {
            inner.piece(&mut word, true)?;
        }
        Ok(word)
    }

    fn backticks(&mut self, quoted: bool) -> Parsed<Part> {
        let mut text = String::new();
        loop {
            match self.at.take()? {
                '`' => break,
                '\\' => {
                    let c = self.at.take()?;
                    if !(matches!(c, '$' | '`' | '\\') || (quoted && c == '"')) {
                        text.push('\\');
                    }
                    text.push(c);
                }
                c => text.push(c),
            }
        }
        Ok(Part::Output { script: posix::parse(Cursor { rest: &text, depth: self.at.depth })?, quoted })
    }

    fn dollar(&mut self, word: &mut Word, quoted: bool) -> Parsed<()> {
        while self.at.eat("\\\n") {}
        let part = if let Some(sum) = self.arithmetic()? {
            Part::Opaque(vec![sum])
        } else if self.at.eat("(") {
            Part::Output { script: self.substitution()?, quoted }
        } else if self.at.eat("{") {
            self.parameter(quoted)?
        } else if !quoted && self.at.eat("'") {
            Part::Quoted(self.ansi_c()?)
        } else if !quoted && self.at.eat("\"") {
            return self.double_quoted(word);
        } else if let Some(name) = self.name() {
            Part::Variable { name, quoted }
        } else {
            Part::Quoted("$".into())
        };
        word.0.push(part);
        Ok(())
    }

    fn name(&mut self) -> Option<String> {
        match self.at.peek()? {
            '0'..='9' | '@' | '*' | '#' | '?' | '-' | '$' | '!' => self.at.take().ok().map(String::from),
            c if is_name_char(c) => Some(self.at.take_while(is_name_char).into()),
            _ => None,
        }
    }

    /// What follows `${`.
    fn parameter(&mut self, quoted: bool) -> Parsed<Part> {
        let name = self.name().ok_or(UNPARSED)?;
        if self.at.eat("}") {
            return Ok(Part::Variable { name, quoted });
        }
        let has_default = [":-", ":=", "-", "="].iter().any(|operator| self.at.eat(operator));
        self.at.descend()?;
        let mut rest = Word::default();
        while !self.at.eat("}") {
            if self.at.eat("\"") {
                self.double_quoted(&mut rest)?;
            } else if !quoted && self.at.eat("<(") {
                rest.0.push(Part::Pipe { script: self.substitution()?, fed: false });
            } else {
                self.piece(&mut rest, quoted)?;
            }
        }
        self.at.ascend();
        Ok(if has_default {
            Part::Default(name, rest)
        } else {
            Part::Opaque(vec![Word(vec![Part::Variable { name, quoted }]), rest])
        })
    }

    /// Reads `((…))` if it is arithmetic. Two subshells open the same way, and are left for the caller.
    pub fn arithmetic(&mut self) -> Parsed<Option<Word>> {
        let Some(inside) = self.at.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 0_usize;
        let mut in_quotes = false;
        for (index, c) in inside.char_indices() {
            match c {
                '"' | '\'' => in_quotes = !in_quotes,
                '(' | ')' if in_quotes => break,
                '\\' => break,
                '(' => open += 1,
                ')' if open > 0 => open -= 1,
                ')' => {
                    let (sum, rest) = inside.split_at_checked(index).unwrap_or_default();
                    let Some(rest) = rest.strip_prefix("))") else { break };
                    self.at.rest = rest;
                    return self.expanding_text(sum).map(Some);
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// What follows `$'`, decoded, since `$'\x72m'` is `rm`.
    fn ansi_c(&mut self) -> Parsed<String> {
        let mut text = String::new();
        loop {
            let c = match self.at.take()? {
                // A NUL ends the string's value.
                '\'' => return Ok(text.split('\0').next().unwrap_or_default().into()),
                '\\' if self.at.peek().is_some_and(|c| c.is_digit(8)) => self.code_point(8, 3),
                '\\' => match self.at.take()? {
                    'x' => self.code_point(16, 2),
                    'u' => self.code_point(16, 4),
                    'U' => self.code_point(16, 8),
                    'n' => '\n',
                    't' => '\t',
                    c @ ('\\' | '\'' | '"') => c,
                    'a' | 'b' | 'c' | 'e' | 'E' | 'f' | 'r' | 'v' => char::REPLACEMENT_CHARACTER,
                    other => {
                        text.push('\\');
                        other
                    }
                },
                c => c,
            };
            text.push(c);
        }
    }

    fn code_point(&mut self, radix: u32, digits: usize) -> char {
        let mut value = None;
        for _ in 0..digits {
            let Some(digit) = self.at.peek().and_then(|c| c.to_digit(radix)) else { break };
            value = Some(value.unwrap_or(0_u32).saturating_mul(radix).saturating_add(digit));
            let _ = self.at.take();
        }
        // Other control characters are kept out because `expand` uses them as marks.
        let is_text = |c: &char| !c.is_control() || matches!(c, '\0' | '\n' | '\t');
        value.and_then(char::from_u32).filter(is_text).unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}
