//! Reads the values in an MCP call's JSON, each with the key that it is under.
//!
//! The JSON may be megabytes long, nested to any depth, and hold lone surrogate escapes, which `Value` refuses. So
//! it is read in one pass, and a string is decoded only when it is asked for.

use std::ffi::CString;

use serde_json::{Deserializer, value::RawValue};

/// The longest key that could be one that the grader knows, with every letter escaped.
const KEY_BYTES: usize = 256;

pub enum Token<'a> {
    /// A string, still in its quotes.
    Text(&'a str),
    True,
    /// The end of a list.
    End,
    /// Anything else.
    Other,
    /// A string that never ends, or a bracket that closes nothing.
    Broken,
}

pub struct Arguments<'a> {
    rest: &'a str,
    /// The key of the value that was last read, in lower case without `_` or `-`. A list's items share its key.
    pub key: String,
    outer_keys: Vec<String>,
}

impl<'a> Arguments<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { rest: json, key: String::new(), outer_keys: Vec::new() }
    }

    fn string(&mut self) -> Token<'a> {
        let Some(Ok(raw)) = Deserializer::from_str(self.rest).into_iter::<&RawValue>().next() else {
            return Token::Broken;
        };
        self.rest = self.rest.get(raw.get().len()..).unwrap_or_default().trim_start();
        if !self.rest.starts_with(':') {
            return Token::Text(raw.get());
        }
        self.key = Some(raw.get()).filter(|key| key.len() <= KEY_BYTES).and_then(decode).unwrap_or_default();
        self.key.retain(|c| c != '_' && c != '-');
        self.key.make_ascii_lowercase();
        Token::Other
    }
}

impl<'a> Iterator for Arguments<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let Some(start) = self.rest.bytes().position(|byte| b"\"{}[]t".contains(&byte)) else {
            return self.outer_keys.pop().map(|_| Token::Broken);
        };
        self.rest = self.rest.get(start..)?;
        let (first, rest) = self.rest.split_at_checked(1)?;
        if first == "\"" {
            return Some(self.string());
        }
        self.rest = rest;
        Some(match first {
            "t" => Token::True,
            "{" | "[" => {
                self.outer_keys.push(self.key.clone());
                Token::Other
            }
            _ => self.outer_keys.pop().map_or(Token::Broken, |key| {
                self.key = key;
                Token::End
            }),
        })
    }
}

/// The text of a JSON string, or `None` if it holds a NUL. `CString` is read as bytes, so a lone surrogate passes.
pub fn decode(quoted: &str) -> Option<String> {
    serde_json::from_str::<CString>(quoted).ok().map(|text| text.to_string_lossy().into_owned())
}
