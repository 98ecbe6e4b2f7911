//! The output buffer, and the printing of names, strings and types.

use hone_ir::{Attachments, AttrSet, Context, GlobalId, Module, Recent, StructType, Symbol, Type, TypeKind};

use super::numbering::Numbering;
use crate::bytes::{is_plain_in_name, len_until};

/// The four decimal digits of each number, one in a byte, the first in the lowest.
static DIGITS: [u32; 10_000] = {
    let mut digits = [0; 10_000];
    let mut number = 0;
    while number < 10_000 {
        digits[number] = digits[number / 10] >> 8 | (number as u32 % 10) << 24;
        number += 1;
    }
    digits
};

/// Something that is printed often, and the same each time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phrase {
    Type(Type),
    Global(GlobalId),
    /// Outside a group.
    Attrs(AttrSet),
    /// After an instruction.
    Attachments(Attachments),
}

pub struct Writer<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub numbering: &'a Numbering,
    /// Only grows.
    pub out: Vec<u8>,
    /// Where each starts and ends in the output.
    phrases: Recent<Phrase, (usize, usize)>,
}

impl<'a> Writer<'a> {
    pub fn collect(module: &'a Module, numbering: &'a Numbering, write: &dyn Fn(&mut Writer<'_>)) -> Vec<u8> {
        let mut writer = Writer { ctx: module.ctx(), module, numbering, out: Vec::new(), phrases: Recent::default() };
        write(&mut writer);
        writer.out
    }

    #[inline(always)]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    #[inline(always)]
    pub fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    /// A keyword and a space, unless the keyword is empty.
    #[inline]
    pub fn keyword(&mut self, word: &str) -> &mut Self {
        self.text(word).text_if(!word.is_empty(), " ")
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Like [`number`](Self::number), after a sigil if there is one. To write eight bytes and take some back is quicker
    /// than a copy of any length.
    #[inline(always)]
    pub fn short_number(&mut self, sigil: Option<u8>, number: u64) -> &mut Self {
        let Ok(number @ ..10_000_000) = u32::try_from(number) else { return self.long_number(sigil, number) };
        let (high, low) = (DIGITS[number as usize / 10_000], DIGITS[number as usize % 10_000]);
        let digits = u64::from(high) | u64::from(low) << 32;
        // The last digit stays even if it is zero.
        let leading_zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
        let mut word = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * leading_zeros);
        let mut len = 8 - leading_zeros;
        if let Some(sigil) = sigil {
            word = word << 8 | u64::from(sigil);
            len += 1;
        }
        let end = self.out.len() + len;
        self.out.extend_from_slice(&word.to_le_bytes());
        self.out.truncate(end);
        self
    }

    #[cold]
    fn long_number(&mut self, sigil: Option<u8>, number: u64) -> &mut Self {
        self.out.extend(sigil);
        self.number(number)
    }

    /// Copies a phrase from where it was printed before, or prints it.
    #[inline(always)]
    pub fn phrase(&mut self, phrase: Phrase, print: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        if let Some((start, end)) = self.phrases.get(phrase) {
            self.out.extend_from_within(start..end);
            return self;
        }
        let start = self.out.len();
        let end = print(self).out.len();
        self.phrases.insert(phrase, (start, end));
        self
    }

    /// Prints items with commas between them.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            print(self.text_if(index > 0, ", "), item);
        }
        self
    }

    /// Prints bytes, with an escape for each that is not `plain`.
    pub fn escaped(&mut self, bytes: &[u8], plain: impl Fn(u8) -> bool) -> &mut Self {
        const HEX: &[u8; 16] = b"0123456789ABCDEF";
        for &byte in bytes {
            if plain(byte) {
                self.out.push(byte);
            } else {
                self.out.extend_from_slice(&[b'\\', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
            }
        }
        self
    }

    pub fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        let is_escaped = |byte: u8| (byte.wrapping_sub(b' ') > b'~' - b' ') | (byte == b'"') | (byte == b'\\');
        let (plain, rest) = bytes.split_at(len_until(bytes, is_escaped));
        self.text("\"").out.extend_from_slice(plain);
        for &byte in rest {
            if byte == b'\\' {
                self.text("\\\\")
            } else {
                self.escaped(&[byte], |byte| !is_escaped(byte))
            };
        }
        self.text("\"")
    }

    pub fn quoted_symbol(&mut self, symbol: Symbol) -> &mut Self {
        self.quoted(&self.ctx[symbol])
    }

    /// A name without its sigil, in quotes if it needs them.
    #[inline]
    pub fn name(&mut self, name: &[u8]) -> &mut Self {
        if name.first().is_none_or(u8::is_ascii_digit) || len_until(name, |byte| !is_plain_in_name(byte)) < name.len() {
            return self.quoted(name);
        }
        self.out.extend_from_slice(name);
        self
    }

    pub fn global_name(&mut self, id: GlobalId) -> &mut Self {
        self.phrase(Phrase::Global(id), |writer| writer.spell_global_name(id))
    }

    #[inline(never)]
    fn spell_global_name(&mut self, id: GlobalId) -> &mut Self {
        match self.module.name(id) {
            [] => match self.numbering.unnamed_globals.get(&id) {
                Some(&number) => self.text("@").number(number),
                None => self.text("@<unnamed>"),
            },
            name => self.text("@").name(name),
        }
    }

    pub fn address_space(&mut self, address_space: u32) -> &mut Self {
        self.text("addrspace(").number(address_space).text(")")
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::PTR => self.text("ptr"),
            Type::I32 => self.text("i32"),
            Type::I64 => self.text("i64"),
            Type::I8 => self.text("i8"),
            Type::I1 => self.text("i1"),
            Type::LABEL => self.text("label"),
            _ => self.other_type(ty),
        }
    }

    #[inline(never)]
    fn other_type(&mut self, ty: Type) -> &mut Self {
        self.phrase(Phrase::Type(ty), |writer| writer.spell_type(ty))
    }

    #[inline(never)]
    fn spell_type(&mut self, ty: Type) -> &mut Self {
        match self.ctx.type_kind(ty) {
            TypeKind::Void => self.text("void"),
            TypeKind::Label => self.text("label"),
            TypeKind::Metadata => self.text("metadata"),
            TypeKind::Token => self.text("token"),
            TypeKind::X86Amx => self.text("x86_amx"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::Int(width) => self.text("i").number(width),
            TypeKind::Pointer(address_space) => self.text("ptr ").address_space(address_space),
            TypeKind::Vector(lane, lanes) => {
                self.text("<").text_if(lanes.scalable, "vscale x ").number(lanes.min).text(" x ").ty(lane).text(">")
            }
            TypeKind::Array(element, len) => self.text("[").number(len).text(" x ").ty(element).text("]"),
            TypeKind::Struct(data) => match (data.name, self.numbering.unnamed_structs.get(&ty)) {
                (None, _) => self.struct_body(data),
                (_, Some(&number)) => self.text("%").number(number),
                (Some(Symbol::EMPTY), None) => self.text("%<unnamed>"),
                (Some(name), None) => {
                    let name = &self.ctx[name];
                    self.text("%").name(name)
                }
            },
            TypeKind::Function(data) => {
                self.ty(data.result).text(" (").separated(data.params.iter().copied(), Self::ty);
                self.text_if(data.variadic && !data.params.is_empty(), ", ").text_if(data.variadic, "...").text(")")
            }
            TypeKind::Target(data) => {
                self.text("target(").quoted_symbol(data.name);
                data.types.iter().for_each(|&ty| _ = self.text(", ").ty(ty));
                data.ints.iter().for_each(|&int| _ = self.text(", ").number(int));
                self.text(")")
            }
        }
    }

    pub fn struct_body(&mut self, data: &StructType) -> &mut Self {
        if data.opaque {
            return self.text("opaque");
        }
        let padded = !data.fields.is_empty();
        self.text_if(data.packed, "<").text("{").text_if(padded, " ").separated(data.fields.iter().copied(), Self::ty);
        self.text_if(padded, " ").text("}").text_if(data.packed, ">")
    }
}
