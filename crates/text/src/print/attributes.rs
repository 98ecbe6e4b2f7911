//! Prints attributes.

use hone_ir::{Attr, AttrKind, AttrSet, Captures, MemoryEffects, MemoryLocation, ModRef};

use super::writer::{Phrase, Writer};
use crate::words::{self, ALLOC_KINDS, CAPTURE_WORDS, FLOAT_CLASSES, MOD_REF_WORDS};

impl Writer<'_> {
    /// Each attribute after a space.
    #[inline]
    pub fn attrs(&mut self, set: AttrSet, in_group: bool) -> &mut Self {
        match (set.is_empty(), in_group) {
            (true, _) => self,
            (_, true) => self.spell_attrs(set, true),
            (_, false) => self.phrase(Phrase::Attrs(set), |writer| writer.spell_attrs(set, false)),
        }
    }

    fn spell_attrs(&mut self, set: AttrSet, in_group: bool) -> &mut Self {
        let ctx = self.ctx;
        ctx[set].iter().fold(self, |writer, attr| writer.text(" ").attr(attr, in_group))
    }

    pub fn attr(&mut self, attr: &Attr, in_group: bool) -> &mut Self {
        match *attr {
            Attr::Flag(kind) => self.text(kind.name()),
            Attr::Type(kind, ty) => self.text(kind.name()).text("(").ty(ty).text(")"),
            Attr::Int(kind @ (AttrKind::Align | AttrKind::AlignStack), bytes) if in_group => {
                self.text(kind.name()).text("=").number(bytes)
            }
            Attr::Int(AttrKind::Align, bytes) => self.text("align ").number(bytes),
            Attr::Int(AttrKind::UwTable, kind) => self.text("uwtable").text_if(kind == 1, "(sync)"),
            Attr::Int(kind, value) => self.text(kind.name()).text("(").attr_argument(kind, value).text(")"),
            Attr::Range(ref range) => {
                self.text("range(i").number(range.0.width()).text(" ");
                self.signed(&range.0).text(", ").signed(&range.1).text(")")
            }
            Attr::Initializes(ref ranges) => {
                self.text("initializes(");
                self.separated(ranges, |writer, range| {
                    writer.text("(").number(range.0).text(", ").number(range.1).text(")")
                })
                .text(")")
            }
            Attr::String(key, value) if value.is_empty() => self.quoted_symbol(key),
            Attr::String(key, value) => self.quoted_symbol(key).text("=").quoted_symbol(value),
        }
    }

    fn attr_argument(&mut self, kind: AttrKind, value: u64) -> &mut Self {
        match kind {
            AttrKind::AllocSize if value as u32 == u32::MAX => self.number(value >> 32),
            AttrKind::AllocSize | AttrKind::VScaleRange => self.number(value >> 32).text(",").number(value as u32),
            AttrKind::AllocKind => self.quoted(words::of_bits(ALLOC_KINDS, value).join(",").as_bytes()),
            AttrKind::NoFpClass => self.text(&words::of_bits(FLOAT_CLASSES, value).join(" ")),
            AttrKind::Memory => self.memory_effects(MemoryEffects::from_bits(value)),
            AttrKind::Captures => {
                let (through_result, otherwise) = Captures::decode(value);
                let shows_others = !otherwise.is_empty() || otherwise == through_result;
                if shows_others {
                    self.captures(otherwise);
                }
                if through_result == otherwise {
                    self
                } else {
                    self.text_if(shows_others, ", ").text("ret: ").captures(through_result)
                }
            }
            _ => self.number(value),
        }
    }

    fn captures(&mut self, captures: Captures) -> &mut Self {
        let parts = [captures & Captures::ADDRESS, captures & Captures::PROVENANCE];
        let shown =
            CAPTURE_WORDS.iter().filter(|entry| parts.contains(&entry.0) && entry.0.is_empty() == captures.is_empty());
        self.separated(shown, |writer, entry| writer.text(entry.1))
    }

    fn memory_effects(&mut self, effects: MemoryEffects) -> &mut Self {
        let word = |access: ModRef| MOD_REF_WORDS[usize::from(access.bits())].1;
        let default = effects.at(MemoryLocation::Other);
        let shows_default = !default.is_empty() || effects == MemoryEffects::NONE;
        let exceptions = MemoryLocation::ALL.iter().copied().filter(|&location| effects.at(location) != default);
        let shown = shows_default.then_some(MemoryLocation::Other).into_iter().chain(exceptions);
        self.separated(shown, |writer, location| {
            writer.text(location.name()).text_if(location != MemoryLocation::Other, ": ");
            writer.text(word(effects.at(location)))
        })
    }

    /// ` #N` for a set that is not empty.
    pub fn group_reference(&mut self, set: AttrSet) -> &mut Self {
        if set.is_empty() {
            return self;
        }
        match self.numbering.group_numbers.get(&set) {
            Some(&number) => self.text(" #").number(number),
            None => self,
        }
    }
}
