//! The output buffer, and the printing of names, strings and types.

use hone_ir::{Context, GlobalId, Module, StructType, Symbol, Type, TypeKind};

use super::numbering::Numbering;

pub struct Writer<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub numbering: &'a Numbering,
    pub out: Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn collect(module: &'a Module, numbering: &'a Numbering, write: &dyn Fn(&mut Writer<'_>)) -> Vec<u8> {
        let mut writer = Writer { ctx: module.ctx(), module, numbering, out: Vec::new() };
        write(&mut writer);
        writer.out
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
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
        const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
        for &byte in bytes {
            if plain(byte) {
                self.out.push(byte);
            } else {
                self.out.extend_from_slice(&[b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
            }
        }
        self
    }

    pub fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.text("\"");
        for (index, run) in bytes.split(|&byte| byte == b'\\').enumerate() {
            self.text_if(index > 0, "\\\\").escaped(run, |byte| matches!(byte, b' '..=b'~') && byte != b'"');
        }
        self.text("\"")
    }

    pub fn quoted_symbol(&mut self, symbol: Symbol) -> &mut Self {
        self.quoted(&self.ctx[symbol])
    }

    /// A name without its sigil, in quotes if it needs them.
    #[inline]
    pub fn name(&mut self, name: &[u8]) -> &mut Self {
        let plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
        if name.first().is_none_or(u8::is_ascii_digit) || !name.iter().all(plain) {
            return self.quoted(name);
        }
        self.out.extend_from_slice(name);
        self
    }

    #[inline]
    pub fn global_name(&mut self, id: GlobalId) -> &mut Self {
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
            _ => self.other_type(ty),
        }
    }

    fn other_type(&mut self, ty: Type) -> &mut Self {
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
