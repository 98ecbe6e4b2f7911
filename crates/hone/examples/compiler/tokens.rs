//! The words of a program: names, numbers, strings with their quotes, and single signs.

use hone::{Error, Result};

#[derive(Clone)]
pub struct Tokens<'s> {
    rest: &'s str,
    /// Of the token that was taken last.
    pub line: u32,
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str) -> Tokens<'s> {
        Tokens { rest: source.trim_start_matches('\u{feff}'), line: 1 }
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(format!("{}: {message}", self.line))
    }

    pub fn is_done(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    pub fn next(&mut self) -> Result<&'s str> {
        let text = self.rest.trim_start();
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let length = match text.chars().next() {
            None => return Err(self.error("the file ends too early")),
            Some('"') => text[1..].find('"').ok_or_else(|| self.error("the string has no end"))? + 2,
            Some(first) if is_in_word(first) => text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()),
            Some(sign) => sign.len_utf8(),
        };
        let (token, rest) = text.split_at(length);
        self.line += self.rest[..self.rest.len() - rest.len()].matches('\n').count() as u32;
        self.rest = rest;
        Ok(token)
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.clone().next().is_ok_and(|next| next == token);
        is_next && self.next().is_ok()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        let found = self.next()?;
        if found == token { Ok(()) } else { Err(self.error(format!("expected '{token}', found '{found}'"))) }
    }

    /// Whether a list goes on, which has `count` items so far.
    pub fn has_item(&mut self, count: usize, end: &str) -> Result<bool> {
        if self.eat(end) {
            return Ok(false);
        }
        if count > 0 {
            self.expect(",")?;
        }
        Ok(true)
    }
}
