//! Attributes and calling conventions.

use hone_ir::{
    Align, Attr, AttrKind, AttrSet, AttrShape, CallingConv, Captures, MemoryEffects, MemoryLocation, ModRef, Places,
    Symbol,
};
use hone_upgrade::{legacy_memory_attr, limit_memory};

use super::cursor::{Parsed, error_at, fail_at};
use super::parser::Parser;
use crate::bytes::len_until;
use crate::conventions;
use crate::words::{ALLOC_KINDS, CAPTURE_WORDS, FLOAT_CLASSES, MOD_REF_WORDS, lookup};

/// How far ahead the end of a list of attributes is looked for.
const MAX_KNOWN_TEXT: usize = 160;
/// The values of `uwtable`.
const SYNC_UNWINDING: u64 = 1;
const ASYNC_UNWINDING: u64 = 2;

impl Parser<'_, '_> {
    #[inline]
    pub fn calling_convention(&mut self) -> Parsed<CallingConv> {
        let start = self.at;
        let word = self.peek_word();
        if let Some(conv) = conventions::from_keyword(word) {
            self.advance(word.len());
            return Ok(conv);
        }
        if self.eat_word("riscv_vls_cc") {
            let length = if self.peek() == b'(' { self.enclosed_unsigned(32)? } else { 128 };
            return conventions::riscv_vls(length).ok_or_else(|| error_at(start, "unknown RISC-V vector length"));
        }
        if word.strip_prefix(b"cc").is_some_and(|digits| digits.iter().all(u8::is_ascii_digit)) {
            self.advance(2);
            return Ok(CallingConv(self.unsigned(10)? as u16));
        }
        Ok(CallingConv::C)
    }

    #[inline]
    pub fn alignment(&mut self) -> Parsed<Align> {
        let start = self.at;
        if let Some((bytes, len)) = self.short_number(0)
            && let Some(align) = Align::from_bytes(bytes.into())
        {
            self.advance(len);
            return Ok(align);
        }
        let bytes = if self.peek() == b'(' { self.enclosed_unsigned(64)? } else { self.unsigned(64)? };
        Align::from_bytes(bytes).ok_or_else(|| error_at(start, "an alignment is a power of two up to 2^32"))
    }

    /// The attributes of a parameter or result.
    #[inline]
    pub fn value_attrs(&mut self, place: Places) -> Parsed<AttrSet> {
        if self.peek().is_ascii_lowercase() || self.peek() == b'"' {
            self.some_value_attrs(place)
        } else {
            Ok(AttrSet::EMPTY)
        }
    }

    /// A few spellings make up most lists, so the text up to the next name is looked up before it is parsed.
    fn some_value_attrs(&mut self, place: Places) -> Parsed<AttrSet> {
        let start = self.at;
        let rest = self.rest();
        let ahead = &rest[..rest.len().min(MAX_KNOWN_TEXT)];
        let next_name = len_until(ahead, |byte| (byte == b'%') | (byte == b'@') | (byte == b'\n'));
        let Some(text) = ahead.get(..=next_name) else { return self.parse_value_attrs(place) };
        if let Some(&(set, len)) = self.known_attrs.get(&(text, place)) {
            self.at += len;
            return Ok(set);
        }
        let set = self.parse_value_attrs(place)?;
        let len = self.at - start;
        // Otherwise what follows the text had a say. So has the end of a comment.
        if len < text.len() && !text.contains(&b'/') {
            self.known_attrs.insert((text, place), (set, len));
        }
        Ok(set)
    }

    fn parse_value_attrs(&mut self, place: Places) -> Parsed<AttrSet> {
        let mut attrs = smallvec::SmallVec::<[Attr; 8]>::new();
        while let Some(attr) = self.attribute(place, false)? {
            attrs.push(attr);
        }
        Ok(if attrs.is_empty() { AttrSet::EMPTY } else { self.ctx.attr_set(attrs) })
    }

    /// The attributes of a function or call, or of a group if `in_group`.
    pub fn function_attrs(&mut self, in_group: bool) -> Parsed<AttrSet> {
        let ctx = self.ctx;
        let mut attrs = Vec::new();
        let mut groups = smallvec::SmallVec::<[AttrSet; 2]>::new();
        loop {
            if !in_group && self.peek() == b'#' && self.peek_at(1).is_ascii_digit() {
                self.at += 1;
                let number = self.unsigned(32)? as u32;
                // LLVM takes a group that is not defined to be empty.
                groups.extend(self.scope.attribute_groups.get(&number).copied());
            } else if !self.may_see_attribute() || self.clone().label()?.is_some() {
                break;
            } else if let Some(limit) = self.keyword(|word| legacy_memory_attr(word.as_bytes())) {
                limit_memory(&mut attrs, limit);
            } else if let Some(attr) = self.attribute(Places::FUNCTION, in_group)? {
                attrs.push(attr);
            } else {
                break;
            }
        }
        Ok(match (&attrs[..], &groups[..]) {
            ([], []) => AttrSet::EMPTY,
            ([], &[group]) => group,
            _ => ctx.attr_set(attrs.into_iter().chain(groups.iter().flat_map(|&group| ctx[group].iter().cloned()))),
        })
    }

    /// A quick test, which knows the words that most often follow a call.
    fn may_see_attribute(&self) -> bool {
        let is_other = ["store ", "br ", "call ", "to "].iter().any(|word| self.rest().starts_with(word.as_bytes()));
        matches!(self.peek(), b'a'..=b'z' | b'"') && !is_other
    }

    pub fn attribute(&mut self, place: Places, in_group: bool) -> Parsed<Option<Attr>> {
        let start = self.at;
        if self.peek() == b'"' {
            let key = self.symbol()?;
            return Ok(Some(Attr::String(key, if self.eat(b'=') { self.symbol()? } else { Symbol::EMPTY })));
        }
        if place == Places::PARAM && self.eat_word("nocapture") {
            return Ok(Some(Attr::NO_CAPTURE));
        }
        let Some(kind) = self.keyword(AttrKind::from_name) else { return Ok(None) };
        if !kind.places().contains(place) && (kind, place) != (AttrKind::Align, Places::FUNCTION) {
            return fail_at(start, format!("the attribute '{}' does not apply here", kind.name()));
        }
        Ok(Some(match kind.shape() {
            AttrShape::Flag => Attr::Flag(kind),
            AttrShape::Type => Attr::Type(kind, self.enclosed(Self::ty)?),
            AttrShape::Range => self.enclosed(Self::range)?,
            AttrShape::Ranges => self.initialized_ranges()?,
            AttrShape::Int => Attr::Int(kind, self.attribute_number(kind, in_group)?),
        }))
    }

    fn attribute_number(&mut self, kind: AttrKind, in_group: bool) -> Parsed<u64> {
        match kind {
            AttrKind::Align | AttrKind::AlignStack => {
                if in_group {
                    self.expect(b'=')?;
                }
                Ok(self.alignment()?.bytes())
            }
            AttrKind::UwTable if self.peek() != b'(' => Ok(ASYNC_UNWINDING),
            _ => self.enclosed(|parser| parser.attribute_argument(kind)),
        }
    }

    fn attribute_argument(&mut self, kind: AttrKind) -> Parsed<u64> {
        let start = self.at;
        let value = match kind {
            AttrKind::Memory => return self.memory_effects(),
            AttrKind::Captures => return self.captures(),
            AttrKind::UwTable => {
                let words = [(SYNC_UNWINDING, "sync"), (ASYNC_UNWINDING, "async")];
                self.expect_keyword("'sync' or 'async'", |word| lookup(&words, word))?
            }
            AttrKind::AllocSize | AttrKind::VScaleRange => {
                let first = self.unsigned(32)?;
                let second = if self.eat(b',') { Some(self.unsigned(32)?) } else { None };
                if kind == AttrKind::AllocSize && second == Some(first) {
                    return fail_at(start, "allocsize needs two different parameters");
                }
                let default = if kind == AttrKind::AllocSize { u32::MAX.into() } else { first };
                return Ok(first << 32 | second.unwrap_or(default));
            }
            AttrKind::AllocKind => {
                let text = self.string()?;
                let kinds = String::from_utf8_lossy(&text)
                    .split(',')
                    .try_fold(0, |all, word| Some(all | lookup(ALLOC_KINDS, word)?));
                kinds.ok_or_else(|| error_at(start, "unknown allockind"))?
            }
            AttrKind::NoFpClass if !self.peek().is_ascii_digit() => {
                let mut classes = 0;
                while self.peek() != b')' {
                    classes |= self.expect_keyword("a class of floats", |word| lookup(FLOAT_CLASSES, word))?;
                }
                classes
            }
            AttrKind::NoFpClass => self.unsigned(10)?,
            _ => self.unsigned(64)?,
        };
        if value == 0 { fail_at(start, format!("'{}' needs a value other than zero", kind.name())) } else { Ok(value) }
    }

    fn memory_effects(&mut self) -> Parsed<u64> {
        let mut effects = MemoryEffects::NONE;
        let mut has_location = false;
        loop {
            let start = self.at;
            let location = self.keyword(MemoryLocation::from_name);
            if location.is_some() {
                self.expect(b':')?;
            }
            let access: ModRef =
                self.expect_keyword("a memory location or kind of access", |word| lookup(MOD_REF_WORDS, word))?;
            effects = match location {
                Some(location) => effects.with(location, access),
                None if has_location => return fail_at(start, "the default access must come first"),
                None => MemoryEffects::everywhere(access),
            };
            has_location |= location.is_some();
            if !self.eat(b',') {
                return Ok(effects.bits());
            }
        }
    }

    fn captures(&mut self) -> Parsed<u64> {
        let mut otherwise = None;
        let mut through_result = None;
        let mut in_result = false;
        loop {
            if !in_result && self.keyword(|word| (word == "ret").then_some(())).is_some() {
                self.expect(b':')?;
                in_result = true;
            }
            let start = self.at;
            let part = self.expect_keyword("what is captured", |word| lookup(CAPTURE_WORDS, word))?;
            let current: &mut Option<Captures> = if in_result { &mut through_result } else { &mut otherwise };
            if current.is_some_and(|known| known.is_empty() || part.is_empty()) {
                return fail_at(start, "'none' cannot stand with anything else");
            }
            *current = Some(current.unwrap_or(part) | part);
            if !self.eat(b',') {
                let otherwise = otherwise.unwrap_or(Captures::empty());
                return Ok(Captures::encode(through_result.unwrap_or(otherwise), otherwise));
            }
        }
    }

    fn range(&mut self) -> Parsed<Attr> {
        let start = self.at;
        let Some(width) = self.ty()?.int_width() else { return fail_at(start, "a range needs an integer type") };
        let bound = |parser: &mut Self| {
            let start = parser.at;
            let value = parser.long_integer()?;
            let fits = value.fits(width, value.is_negative());
            if fits { Ok(value.sext_or_trunc(width)) } else { fail_at(start, "the bound does not fit its type") }
        };
        let low = bound(self)?;
        self.expect(b',')?;
        let high = bound(self)?;
        if low == high && !low.is_zero() {
            return fail_at(start, "only the empty range, from 0 to 0, has equal bounds");
        }
        Ok(Attr::Range(Box::new((low, high))))
    }

    fn initialized_ranges(&mut self) -> Parsed<Attr> {
        let start = self.at;
        self.expect(b'(')?;
        let pair = |parser: &mut Self| {
            let low = parser.signed()?;
            parser.expect(b',')?;
            Ok((low, parser.signed()?))
        };
        let ranges = self.list(b')', |parser| parser.enclosed(pair))?;
        if ranges.is_empty() || !ranges.iter().flat_map(|range| [range.0, range.1]).is_sorted_by(|a, b| a < b) {
            return fail_at(start, "the ranges must ascend, and neither touch nor be empty");
        }
        Ok(Attr::Initializes(ranges.into()))
    }
}
