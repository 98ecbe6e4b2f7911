//! Reads tokens straight from the source. Between calls the cursor stands at the start of a token.

use std::borrow::Cow;

use super::ReadError;
use crate::bytes::{is_plain_in_name, len_until};

pub type Parsed<T> = Result<T, Box<ReadError>>;

/// What follows `%`, `@` or `$`, or precedes the colon of a label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name<'s> {
    Number(u32),
    Text(Cow<'s, [u8]>),
}

impl Name<'_> {
    /// Empty for a number.
    pub fn text(&self) -> &[u8] {
        match self {
            Name::Number(_) => &[],
            Name::Text(text) => text,
        }
    }
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Name::Number(number) => number.fmt(f),
            Name::Text(text) => text.escape_ascii().fmt(f),
        }
    }
}

/// The classes of bytes, as bits: may be in a keyword, and may be in a name.
const WORD: u8 = 1;
const NAME: u8 = 2;
/// Is space or may start a comment.
const GAP: u8 = 4;

/// A number of so many digits or more may overflow, and is read with checks.
const LONG_DIGITS: usize = 19;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            b' ' | b'\n' | b'\t' | b'\r' | 0 | b';' | b'/' => GAP,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    CLASSES[byte as usize] & NAME != 0
}

#[derive(Clone, Copy)]
pub struct Cursor<'s> {
    /// The source up to the end of what is being read.
    pub source: &'s [u8],
    pub at: usize,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s [u8], at: usize) -> Cursor<'s> {
        let mut cursor = Cursor { source, at };
        cursor.advance(0);
        cursor
    }

    #[inline(always)]
    pub fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        fail_at(self.at, message)
    }

    #[inline]
    pub fn rest(&self) -> &'s [u8] {
        &self.source[self.at..]
    }

    pub fn is_at_end(&self) -> bool {
        self.at == self.source.len()
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub fn peek_at(&self, offset: usize) -> u8 {
        self.source.get(self.at + offset).copied().unwrap_or(0)
    }

    /// Moves past `len` bytes and any space and comments after them.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        let source = self.source;
        let mut at = self.at + len;
        let is_gap = |at: usize| source.get(at).is_some_and(|&byte| CLASSES[byte as usize] & GAP != 0);
        if is_gap(at) {
            at = if source[at] == b' ' && !is_gap(at + 1) { at + 1 } else { end_of_gap(source, at) };
        }
        self.at = at;
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&[byte])) }
    }

    #[cold]
    fn expected(&self, token: &[u8]) -> Box<ReadError> {
        error_at(self.at, format!("expected '{}'", token.escape_ascii()))
    }

    #[inline]
    fn run(&self, offset: usize, class: u8) -> &'s [u8] {
        let rest = &self.source[self.at + offset..];
        &rest[..rest.iter().position(|&byte| CLASSES[byte as usize] & class == 0).unwrap_or(rest.len())]
    }

    /// Like `run`, for the names of globals and types, which are often long.
    fn name_run(&self, offset: usize) -> &'s [u8] {
        let rest = &self.source[self.at + offset..];
        &rest[..len_until(rest, |byte| !is_plain_in_name(byte) & (byte != b'$'))]
    }

    /// Takes this very text and no space after it, or nothing.
    #[inline(always)]
    pub fn eat_exactly(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        if found {
            self.at += text.len();
        }
        found
    }

    /// The keyword or number that comes next; empty if there is none.
    #[inline]
    pub fn peek_word(&self) -> &'s [u8] {
        self.run(0, WORD)
    }

    #[inline]
    pub fn word(&mut self) -> &'s [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Whether the next token is this keyword, and not a label that starts like it.
    #[inline(always)]
    pub fn sees(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && {
            let next = self.peek_at(word.len());
            !is_name_byte(next) && next != b':'
        }
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.sees(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(word.as_bytes())) }
    }

    /// Takes the next word if `lookup` knows it.
    #[inline]
    pub fn keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = lookup(str::from_utf8(word).ok().filter(|word| !word.is_empty())?)?;
        self.advance(word.len());
        Some(found)
    }

    pub fn expect_keyword<T>(&mut self, what: &str, lookup: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        self.keyword(lookup).map_or_else(|| self.fail(format!("expected {what}")), Ok)
    }

    /// Takes a comma and `word`, or nothing.
    #[inline(always)]
    pub fn eat_comma_and(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.eat_word(word);
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes a comma unless a metadata attachment follows it.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            *self = ahead;
        }
        found
    }

    pub fn eat_ellipsis(&mut self) -> bool {
        let found = self.rest().starts_with(b"...");
        if found {
            self.advance(3);
        }
        found
    }

    /// Steps through a list that ends in `close`: true while there is another item. `first` starts out true.
    #[inline(always)]
    pub fn more(&mut self, first: &mut bool, close: u8) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if !std::mem::take(first) && !self.eat(b',') {
            return Err(self.expected_comma_or(close));
        }
        Ok(true)
    }

    #[cold]
    fn expected_comma_or(&self, close: u8) -> Box<ReadError> {
        error_at(self.at, format!("expected ',' or '{}'", close as char))
    }

    /// The value and length of the number at `offset`, if it has up to seven digits and more text follows.
    #[inline(always)]
    pub fn short_number(&self, offset: usize) -> Option<(u32, usize)> {
        let digits = self.source.get(self.at + offset..)?.first_chunk::<8>()?;
        let mut value = 0;
        for (len, byte) in digits.iter().enumerate() {
            let digit = u32::from(*byte).wrapping_sub(b'0'.into());
            if digit > 9 {
                return (len > 0).then_some((value, len));
            }
            value = value * 10 + digit;
        }
        None
    }

    /// A decimal number of at most `bits` bits, or `u0x` and hexadecimal digits.
    #[inline]
    pub fn unsigned(&mut self, bits: u32) -> Parsed<u64> {
        let mut value = 0u64;
        let mut len = 0;
        for byte in self.rest().iter().take(LONG_DIGITS).take_while(|byte| byte.is_ascii_digit()) {
            value = value * 10 + u64::from(byte - b'0');
            len += 1;
        }
        if len == 0 || len == LONG_DIGITS {
            (value, len) = self.long_unsigned()?;
        }
        if bits < 64 && value >> bits != 0 {
            return Err(self.too_large(bits));
        }
        self.advance(len);
        Ok(value)
    }

    #[cold]
    fn too_large(&self, bits: u32) -> Box<ReadError> {
        error_at(self.at, format!("the number must fit in {bits} bits"))
    }

    #[cold]
    fn long_unsigned(&self) -> Parsed<(u64, usize)> {
        let word = str::from_utf8(self.peek_word()).unwrap_or_default();
        let value = word.strip_prefix("u0x").map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16));
        match value {
            Ok(value) => Ok((value, word.len())),
            Err(_) => self.fail("expected an unsigned number of at most 64 bits"),
        }
    }

    pub fn signed(&mut self) -> Parsed<i64> {
        let start = self.at;
        let negative = self.peek() == b'-';
        self.at += usize::from(negative);
        let magnitude = i128::from(self.unsigned(64)?);
        i64::try_from(if negative { -magnitude } else { magnitude })
            .or_else(|_| fail_at(start, "the number must fit in 64 bits"))
    }

    /// A number in parentheses.
    pub fn enclosed_unsigned(&mut self, bits: u32) -> Parsed<u64> {
        self.expect(b'(')?;
        let value = self.unsigned(bits)?;
        self.expect(b')').map(|()| value)
    }

    pub fn string(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() != b'"' {
            return self.fail("expected a string");
        }
        let rest = &self.rest()[1..];
        let plain = len_until(rest, |byte| (byte == b'"') | (byte == b'\\'));
        if rest.get(plain) == Some(&b'"') {
            self.advance(plain + 2);
            return Ok(Cow::Borrowed(&rest[..plain]));
        }
        let Some(len) = memchr::memchr(b'"', rest) else { return self.fail("the string does not end") };
        self.advance(len + 2);
        Ok(unescape(&rest[..len]))
    }

    /// The name after the sigil that the cursor stands on.
    #[inline(always)]
    pub fn name(&mut self) -> Parsed<Name<'s>> {
        if let Some((number, len)) = self.short_number(1) {
            self.advance(1 + len);
            return Ok(Name::Number(number));
        }
        self.other_name()
    }

    fn other_name(&mut self) -> Parsed<Name<'s>> {
        self.at += 1;
        if self.peek().is_ascii_digit() {
            return Ok(Name::Number(self.unsigned(32)? as u32));
        }
        self.text_name().map(Name::Text)
    }

    fn text_name(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() == b'"' {
            let start = self.at;
            let text = self.string()?;
            return if len_until(&text, |byte| byte == 0) < text.len() {
                fail_at(start, "a name cannot hold a zero byte")
            } else {
                Ok(text)
            };
        }
        let text = self.name_run(0);
        if text.is_empty() {
            return self.fail("expected a name");
        }
        self.advance(text.len());
        Ok(Cow::Borrowed(text))
    }

    pub fn expect_name(&mut self, sigil: u8) -> Parsed<Name<'s>> {
        if self.peek() == sigil {
            self.name()
        } else {
            self.fail(format!("expected a name that starts with '{}'", sigil as char))
        }
    }

    /// Whether `!name` comes next, and not `!0`, `!"text"` or `!{`.
    #[inline]
    pub fn sees_metadata_name(&self) -> bool {
        let first = self.peek_at(1);
        self.peek() == b'!' && (first == b'\\' || (is_name_byte(first) && !first.is_ascii_digit()))
    }

    #[inline]
    pub fn metadata_name(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if !self.sees_metadata_name() {
            return self.fail("expected a metadata name");
        }
        let text = self.escaped_name();
        self.advance(text.len() + 1);
        Ok(unescape(text))
    }

    /// The name after the `!` that the cursor stands on, as it is written.
    fn escaped_name(&self) -> &'s [u8] {
        let rest = &self.rest()[1..];
        &rest[..len_until(rest, |byte| !is_plain_in_name(byte) & (byte != b'$') & (byte != b'\\'))]
    }

    /// Takes a block's label with its colon, if one comes next.
    pub fn label(&mut self) -> Parsed<Option<Name<'s>>> {
        let len = match self.peek() {
            b'"' => memchr::memchr(b'"', &self.rest()[1..]).map_or(0, |len| len + 2),
            _ => self.run(0, NAME).len(),
        };
        if len == 0 || self.peek_at(len) != b':' {
            return Ok(None);
        }
        let numbered = self.rest()[..len].iter().all(u8::is_ascii_digit);
        let name = if numbered { Name::Number(self.unsigned(32)? as u32) } else { Name::Text(self.text_name()?) };
        self.advance(1);
        Ok(Some(name))
    }

    /// Moves past one token, or past a whole group if the token is an opening bracket.
    pub fn skip_token(&mut self) -> Parsed<()> {
        match self.peek() {
            b'"' => return self.string().map(drop),
            b'(' => return self.skip_group(b'(', b')'),
            b'{' => return self.skip_group(b'{', b'}'),
            b'[' => return self.skip_group(b'[', b']'),
            b'<' => return self.skip_group(b'<', b'>'),
            b'%' | b'@' | b'$' if self.peek_at(1) == b'"' => return self.name().map(drop),
            b'!' if self.sees_metadata_name() => self.advance(1 + self.escaped_name().len()),
            b'%' | b'@' => self.advance(1 + self.name_run(1).len()),
            b'!' | b'#' | b'^' => self.advance(1 + self.run(1, NAME).len()),
            b'/' if self.peek_at(1) == b'*' => return self.fail("the comment does not end"),
            _ if self.is_at_end() => return self.fail("unexpected end of input"),
            _ => self.advance(self.run(0, NAME).len().max(1)),
        }
        Ok(())
    }

    fn skip_group(&mut self, open: u8, close: u8) -> Parsed<()> {
        let source = self.source;
        let mut at = self.at + 1;
        let mut depth = 0usize;
        let is_mark = |byte: u8| (byte == open) | (byte == close) | (byte == b'"');
        loop {
            at += len_until(&source[at..], |byte| is_mark(byte) | (byte == b';') | (byte == b'/'));
            at += match source[at..] {
                [] => break,
                [b'"', ref rest @ ..] => memchr::memchr(b'"', rest).map_or(1 + rest.len(), |len| len + 2),
                [b';' | b'/', ..] if let Some(len) = comment_len(&source[at..]) => len,
                [b'/', b'*', ref rest @ ..] if rest.iter().any(|&byte| is_mark(byte)) => {
                    return fail_at(at, "the comment does not end");
                }
                [b'/', b'*', ..] => break,
                [b'/', ..] => 1,
                [byte, ..] if byte == close && depth == 0 => {
                    self.advance(at + 1 - self.at);
                    return Ok(());
                }
                [byte, ..] => {
                    depth = if byte == open { depth + 1 } else { depth - 1 };
                    1
                }
            };
        }
        self.fail(format!("this '{}' is never closed", open as char))
    }
}

/// Inlined, so that the caller is seen to leave and keeps nothing alive for after the call.
#[inline(always)]
pub fn fail_at<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(error_at(offset, message))
}

#[cold]
#[inline(never)]
pub fn error_at(offset: usize, message: impl Into<String>) -> Box<ReadError> {
    Box::new(ReadError { offset, message: message.into() })
}

/// Where the space and comments that start at `at` end.
#[inline(never)]
fn end_of_gap(source: &[u8], at: usize) -> usize {
    match source[at..] {
        [b'\n', b' ', b' ', next, ..] if CLASSES[next as usize] & GAP == 0 => at + 3,
        [b'\n', next, ..] if CLASSES[next as usize] & GAP == 0 => at + 1,
        _ => end_of_long_gap(source, at),
    }
}

#[inline(never)]
fn end_of_long_gap(source: &[u8], mut at: usize) -> usize {
    loop {
        let rest = &source[at..];
        at += match rest {
            [b' ', ..] => len_until(rest, |byte| byte != b' '),
            [b'\n' | b'\t' | b'\r' | 0, ..] => 1,
            [b';' | b'/', ..] if let Some(len) = comment_len(rest) => len,
            _ => return at,
        };
    }
}

/// `None` if no comment starts here, or a block comment does not end.
fn comment_len(text: &[u8]) -> Option<usize> {
    match text {
        [b';', ..] => Some(len_until(text, |byte| (byte == b'\n') | (byte == b'\r'))),
        [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map(|len| len + 4),
        _ => None,
    }
}

fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if len_until(text, |byte| byte == b'\\') == text.len() {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| (byte as char).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    loop {
        let (byte, len) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => (high << 4 | low, 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}
