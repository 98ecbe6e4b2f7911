//! Reads tokens straight from the source. Between calls the cursor stands at the start of a token.

use std::borrow::Cow;

use super::ReadError;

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

const WORD: u8 = 1;
const NAME: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'-' | b'$' | b'.' => NAME,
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

    #[cold]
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
    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.at += len;
        if self.peek() == b' ' {
            self.at += 1;
        }
        if matches!(self.peek(), 0..=b' ' | b';' | b'/') {
            self.skip_space();
        }
    }

    fn skip_space(&mut self) {
        while let Some(byte) = self.source.get(self.at) {
            self.at += match byte {
                b' ' | b'\n' | b'\t' | b'\r' | 0 => 1,
                b';' | b'/' if let Some(len) = comment_len(self.rest()) => len,
                _ => return,
            };
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { self.expected_byte(byte) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Parsed<()> {
        self.fail(format!("expected '{}'", byte as char))
    }

    #[inline]
    fn run(&self, offset: usize, class: u8) -> &'s [u8] {
        let rest = &self.source[self.at + offset..];
        &rest[..rest.iter().position(|&byte| CLASSES[byte as usize] & class == 0).unwrap_or(rest.len())]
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
    #[inline]
    pub fn sees(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && {
            let next = self.peek_at(word.len());
            !is_name_byte(next) && next != b':'
        }
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.sees(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.fail(format!("expected '{word}'")) }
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
    #[inline]
    pub fn eat_comma_and(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.eat_word(word);
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes a comma unless a metadata attachment follows it.
    #[inline]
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
    #[inline]
    pub fn more(&mut self, first: &mut bool, close: u8) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if !std::mem::take(first) && !self.eat(b',') {
            return self.fail(format!("expected ',' or '{}'", close as char));
        }
        Ok(true)
    }

    /// A decimal number of at most `bits` bits, or `u0x` and hexadecimal digits.
    #[inline]
    pub fn unsigned(&mut self, bits: u32) -> Parsed<u64> {
        let (mut value, mut len) = (0u64, 0);
        while len < 19 && self.peek_at(len).is_ascii_digit() {
            value = value * 10 + u64::from(self.peek_at(len) - b'0');
            len += 1;
        }
        if len == 0 || len == 19 {
            (value, len) = self.long_unsigned()?;
        }
        if bits < 64 && value >> bits != 0 {
            return self.fail(format!("the number must fit in {bits} bits"));
        }
        self.advance(len);
        Ok(value)
    }

    fn long_unsigned(&self) -> Parsed<(u64, usize)> {
        let word = str::from_utf8(self.peek_word()).unwrap_or_default();
        let value = word.strip_prefix("u0x").map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16));
        value.map_or_else(
            |_| self.fail("expected an unsigned number of at most 64 bits"),
            |value| Ok((value, word.len())),
        )
    }

    pub fn signed(&mut self) -> Parsed<i64> {
        let (start, negative) = (self.at, self.peek() == b'-');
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
        let Some(len) = memchr::memchr(b'"', rest) else { return self.fail("the string does not end") };
        self.advance(len + 2);
        Ok(unescape(&rest[..len]))
    }

    /// The name after the sigil that the cursor stands on.
    #[inline]
    pub fn name(&mut self) -> Parsed<Name<'s>> {
        self.at += 1;
        if self.peek().is_ascii_digit() {
            return Ok(Name::Number(self.unsigned(32)? as u32));
        }
        self.text_name().map(Name::Text)
    }

    fn text_name(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() == b'"' {
            let (start, text) = (self.at, self.string()?);
            return if text.contains(&0) { fail_at(start, "a name cannot hold a zero byte") } else { Ok(text) };
        }
        let text = self.run(0, NAME);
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
        let rest = &self.rest()[1..];
        let text = &rest[..rest.iter().position(|&byte| !is_name_byte(byte) && byte != b'\\').unwrap_or(rest.len())];
        self.advance(text.len() + 1);
        Ok(unescape(text))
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
            b'!' if self.sees_metadata_name() => return self.metadata_name().map(drop),
            b'%' | b'@' | b'!' | b'#' | b'^' => self.advance(1 + self.run(1, NAME).len()),
            b'/' if self.peek_at(1) == b'*' => return self.fail("the comment does not end"),
            _ if self.is_at_end() => return self.fail("unexpected end of input"),
            _ => self.advance(self.run(0, NAME).len().max(1)),
        }
        Ok(())
    }

    fn skip_group(&mut self, open: u8, close: u8) -> Parsed<()> {
        let (source, mut at, mut depth) = (self.source, self.at, 0usize);
        while let Some(offset) = memchr::memchr3(open, close, b'"', &source[at..]) {
            // Only a comment that starts on the line of the find, or a block comment, can hide it.
            let (found, gap) = (at + offset, &source[at..at + offset]);
            if memchr::memchr(b'/', gap).is_none() {
                at += memchr::memrchr(b'\n', gap).unwrap_or(0);
            }
            while let Some(start) = source.get(at..found).and_then(|gap| memchr::memchr2(b';', b'/', gap)) {
                at += start;
                at += match comment_len(&source[at..]) {
                    None if source[at..].starts_with(b"/*") => return fail_at(at, "the comment does not end"),
                    len => len.unwrap_or(1),
                };
            }
            if at > found {
                continue;
            }
            at = found + 1;
            match source[at - 1] {
                b'"' => at += memchr::memchr(b'"', &source[at..]).map_or(source.len() - at, |len| len + 1),
                byte if byte == open => depth += 1,
                _ if depth > 1 => depth -= 1,
                _ => {
                    self.advance(at - self.at);
                    return Ok(());
                }
            }
        }
        self.fail(format!("this '{}' is never closed", open as char))
    }
}

#[cold]
pub fn fail_at<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(ReadError { offset, message: message.into() }))
}

/// `None` if no comment starts here, or a block comment does not end.
fn comment_len(text: &[u8]) -> Option<usize> {
    match text {
        [b';', ..] => Some(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())),
        [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map(|len| len + 4),
        _ => None,
    }
}

fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| (byte as char).to_digit(16).map(|digit| digit as u8);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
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
