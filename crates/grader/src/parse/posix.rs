//! Parses the commands of sh and bash, in one pass with no backtracking.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::{Body, Command, Cursor, Joint, Parsed, Part, Pipeline, Redirect, Script, UNPARSED, Word, is_name_char};

pub(super) fn parse(cursor: Cursor) -> Parsed<Script> {
    let mut parser = Parser::new(cursor);
    let script = parser.script()?;
    if parser.at.rest.is_empty() && parser.heredocs.is_empty() { Ok(script) } else { Err(UNPARSED) }
}

pub(super) struct Parser<'a> {
    pub at: Cursor<'a>,
    /// Here-documents whose text starts on the next line.
    heredocs: Vec<Heredoc>,
    in_substitution: bool,
}

struct Heredoc {
    delimiter: String,
    literal: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<Word>>,
}

const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub(super) fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'a> Parser<'a> {
    pub fn new(at: Cursor<'a>) -> Self {
        Self { at, heredocs: Vec::new(), in_substitution: false }
    }

    /// The commands after `$(` or `<(`, and the closing parenthesis.
    pub fn substitution(&mut self) -> Parsed<Script> {
        let outer = (mem::take(&mut self.heredocs), mem::replace(&mut self.in_substitution, true));
        let script = self.script()?;
        self.at.expect(")")?;
        if !self.heredocs.is_empty() {
            return Err(UNPARSED);
        }
        (self.heredocs, self.in_substitution) = outer;
        Ok(script)
    }

    /// Commands up to the end, or to a token that closes something.
    fn script(&mut self) -> Parsed<Script> {
        self.at.descend()?;
        let mut script = Script::new();
        loop {
            self.skip_lines()?;
            if self.at_closer() {
                break;
            }
            script.push(self.pipeline(Joint::Always)?);
            while let Some(joint) = self.joint() {
                self.skip_lines()?;
                script.push(self.pipeline(joint)?);
            }
            if !(self.at_closer() || self.at.eat(";") || self.at.eat("&") || self.at.peek() == Some('\n')) {
                return Err(UNPARSED);
            }
        }
        self.at.ascend();
        Ok(script)
    }

    fn at_closer(&self) -> bool {
        matches!(self.at.rest.as_bytes(), [] | [b')', ..] | [b';', b';' | b'&', ..])
            || CLOSERS.iter().any(|keyword| self.at_keyword(keyword))
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.at.rest.as_bytes().first() == keyword.as_bytes().first()
            && self.at.rest.strip_prefix(keyword).is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.at.eat(keyword)
    }

    fn script_until(&mut self, keyword: &str) -> Parsed<Script> {
        let script = self.script()?;
        if self.keyword(keyword) { Ok(script) } else { Err(UNPARSED) }
    }

    fn skip_blanks(&mut self) {
        while self.at.eat(" ") || self.at.eat("\t") || self.at.eat("\\\n") {}
        if self.at.peek() == Some('#') {
            self.at.take_while(|c| c != '\n');
        }
    }

    pub fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.at.eat("\n") {
            for heredoc in mem::take(&mut self.heredocs) {
                let text = self.heredoc_text(&heredoc)?;
                heredoc.text.get_or_init(|| text);
            }
            self.skip_blanks();
        }
        Ok(())
    }

    fn joint(&mut self) -> Option<Joint> {
        if self.at.eat("&&") {
            Some(Joint::OnSuccess)
        } else if self.at.eat("||") {
            Some(Joint::Otherwise)
        } else {
            None
        }
    }

    fn pipeline(&mut self, mut joint: Joint) -> Parsed<Pipeline> {
        while self.keyword("!") || self.keyword("coproc") || self.timed_group() {
            joint = Joint::Otherwise;
        }
        let mut commands = vec![self.command()?];
        while !self.at.rest.starts_with("||") && (self.at.eat("|&") || self.at.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline { commands, joint })
    }

    /// Skips `time` before a compound command. Before a simple one it is a wrapper like any other.
    fn timed_group(&mut self) -> bool {
        let next = self.at.rest.strip_prefix("time").map(|rest| rest.trim_start_matches(' ')).unwrap_or_default();
        ["(", "{ ", "! ", "for ", "while ", "until ", "if "].iter().any(|opener| next.starts_with(opener))
            && self.keyword("time")
    }

    fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        if self.at_closer() {
            return Err(UNPARSED);
        }
        let Some(body) = self.compound()? else { return self.simple() };
        let mut command = Command::from(body);
        while self.redirect(&mut command.redirects)? {}
        Ok(command)
    }

    fn compound(&mut self) -> Parsed<Option<Body>> {
        Ok(Some(if let Some(sum) = self.arithmetic()? {
            Body::Group(vec![sum], Script::new())
        } else if self.at.eat("(") {
            let script = self.script()?;
            self.at.expect(")")?;
            Body::Subshell(script)
        } else if self.keyword("{") {
            Body::Group(Vec::new(), self.script_until("}")?)
        } else if self.keyword("if") {
            self.branches()?
        } else if self.keyword("while") || self.keyword("until") {
            let mut script = self.script_until("do")?;
            script.extend(self.script_until("done")?);
            Body::Group(Vec::new(), script)
        } else if self.keyword("for") || self.keyword("select") {
            self.for_loop()?
        } else if self.keyword("case") {
            self.case()?
        } else if self.keyword("[[") {
            self.test()?
        } else if self.keyword("function") {
            self.skip_blanks();
            let name = self.word()?;
            self.function(&name)?
        } else {
            return Ok(None);
        }))
    }

    fn branches(&mut self) -> Parsed<Body> {
        let mut script = self.script_until("then")?;
        let first_of_branch = script.len();
        loop {
            script.extend(self.script()?);
            if let Some(first) = script.get_mut(first_of_branch).filter(|first| first.joint == Joint::Always) {
                first.joint = Joint::OnSuccess;
            }
            if self.keyword("elif") {
                script.extend(self.script_until("then")?);
            } else if self.keyword("fi") {
                return Ok(Body::Group(Vec::new(), script));
            } else if !self.keyword("else") {
                return Err(UNPARSED);
            }
        }
    }

    fn for_loop(&mut self) -> Parsed<Body> {
        self.skip_blanks();
        let mut words = Vec::from_iter(self.arithmetic()?);
        let name = self.at.take_while(is_name_char).into();
        self.skip_lines()?;
        if self.keyword("in") {
            self.skip_blanks();
            while !matches!(self.at.peek(), Some(';' | '\n')) {
                words.push(self.word()?);
                self.skip_blanks();
            }
        }
        self.at.eat(";");
        self.skip_lines()?;
        if self.keyword("do") { Ok(Body::For(name, words, self.script_until("done")?)) } else { Err(UNPARSED) }
    }

    fn case(&mut self) -> Parsed<Body> {
        self.skip_blanks();
        let subject = self.word()?;
        let mut branches = Vec::new();
        self.skip_lines()?;
        self.at.expect("in")?;
        loop {
            self.skip_lines()?;
            if self.keyword("esac") {
                return Ok(Body::Case(subject, branches));
            }
            self.at.eat("(");
            let mut words = Vec::new();
            while !self.at.eat(")") {
                self.at.eat("|");
                self.skip_blanks();
                words.push(self.word()?);
                self.skip_blanks();
            }
            branches.push((words, self.script()?));
            let _ = self.at.eat(";;&") || self.at.eat(";;") || self.at.eat(";&");
        }
    }

    /// Inside `[[ ]]`, operators compare and group; they neither redirect nor end the command.
    fn test(&mut self) -> Parsed<Body> {
        let mut words = Vec::new();
        while !self.keyword("]]") {
            if self.at_word() {
                words.push(self.word()?);
            } else if self.at.take()? == ';' {
                return Err(UNPARSED);
            }
        }
        Ok(Body::Group(words, Script::new()))
    }

    fn function(&mut self, name: &Word) -> Parsed<Body> {
        self.skip_blanks();
        if self.at.eat("(") {
            self.skip_blanks();
            self.at.expect(")")?;
        }
        self.skip_lines()?;
        self.at.descend()?;
        let body = self.command()?;
        self.at.ascend();
        Ok(Body::Function(name.plain().ok_or(UNPARSED)?.into(), Rc::new(body)))
    }

    fn simple(&mut self) -> Parsed<Command> {
        let mut words = Vec::with_capacity(1);
        let mut redirects = Vec::new();
        loop {
            if self.redirect(&mut redirects)? {
                continue;
            }
            match words.as_slice() {
                _ if self.at_word() => words.push(self.word()?),
                [name] if self.at.peek() == Some('(') && redirects.is_empty() => {
                    return Ok(self.function(name)?.into());
                }
                [] if redirects.is_empty() => return Err(UNPARSED),
                _ => return Ok(Command { body: Body::Simple(words), redirects }),
            }
        }
    }

    fn at_word(&self) -> bool {
        self.at.peek().is_some_and(|c| !ends_word(c))
            || self.at.rest.starts_with("<(")
            || self.at.rest.starts_with(">(")
    }

    /// Reads one redirection, if one comes next.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>"];
        self.skip_blanks();
        let after_number = self.at.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if !after_number.starts_with(['<', '>', '&']) {
            return Ok(false);
        }
        let found = OPERATORS.iter().find_map(|operator| Some((*operator, after_number.strip_prefix(operator)?)));
        let Some((operator, rest)) = found.filter(|(_, rest)| !rest.starts_with('(')) else { return Ok(false) };
        self.at.rest = rest;
        self.skip_blanks();
        let target = self.word()?;
        let is_descriptor = target.plain().is_some_and(|text| text.chars().all(|c| c.is_ascii_digit() || c == '-'));
        redirects.push(match operator {
            "<&" | ">&" if is_descriptor => return Ok(true),
            "<<<" => Redirect::Text(Rc::new(target.into())),
            "<<" | "<<-" => self.heredoc(&target, operator == "<<-")?,
            "<" | "<&" => Redirect::Read(target),
            ">>" | "&>>" | "<>" => Redirect::Append(target),
            _ => Redirect::Write(target),
        });
        Ok(true)
    }

    fn heredoc(&mut self, word: &Word, strips_tabs: bool) -> Parsed<Redirect> {
        let delimiter = word.literal().ok_or(UNPARSED)?;
        let text = Rc::new(OnceCell::new());
        self.heredocs.push(Heredoc { delimiter, literal: word.plain().is_none(), strips_tabs, text: Rc::clone(&text) });
        Ok(Redirect::Text(text))
    }

    fn heredoc_text(&mut self, heredoc: &Heredoc) -> Parsed<Word> {
        let mut text = String::new();
        loop {
            if heredoc.strips_tabs {
                self.at.take_while(|c| c == '\t');
            }
            // Bash lets the parenthesis that ends a substitution share the delimiter's line.
            let after = self.at.rest.strip_prefix(&heredoc.delimiter);
            if let Some(rest) = after.filter(|rest| self.in_substitution && rest.starts_with(')')) {
                self.at.rest = rest;
                break;
            }
            let line = self.heredoc_line(heredoc.literal);
            let more = self.at.eat("\n");
            if line == heredoc.delimiter {
                break;
            } else if !more {
                return Err(UNPARSED);
            }
            text.push_str(&line);
            text.push('\n');
        }
        if heredoc.literal { Ok(Word(vec![Part::Quoted(text)])) } else { self.expanding_text(&text) }
    }

    /// Bash joins continued lines before it looks for the delimiter.
    fn heredoc_line(&mut self, literal: bool) -> String {
        let mut line = String::new();
        loop {
            let piece = self.at.take_while(|c| c != '\n');
            line.push_str(piece);
            let backslashes = piece.chars().rev().take_while(|&c| c == '\\').count();
            if literal || backslashes % 2 == 0 || !self.at.eat("\n") {
                return line;
            }
            line.pop();
        }
    }
}
