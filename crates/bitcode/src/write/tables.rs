//! The blocks of types and attributes.

use hone_ir::{Attr, AttrKind, AttrList, FloatFormat, Symbol, Type, TypeKind};

use super::index::{COMMON_TYPES, groups_of};
use super::stream::Stream;
use super::{Writer, push_range};
use crate::codes::other;
use crate::codes::types::*;
use crate::encodings::{MEMORY_VERSION_SHIFT, encode_signed, form};

impl Writer<'_> {
    #[inline(always)]
    pub fn ty(&self, ty: Type) -> u64 {
        match COMMON_TYPES.iter().position(|&common| common == ty) {
            Some(id) => id as u64,
            None => self.index.types.id(ty),
        }
    }

    /// The number of a list plus one, or zero for the empty one.
    #[inline]
    pub fn attrs(&self, list: AttrList) -> u64 {
        self.index.lists.find(list).map_or(0, |id| id + 1)
    }

    pub fn types(&self) -> Stream {
        let (ctx, format) = (self.ctx, &self.formats.types);
        let mut stream = format.stream();
        format.define(&mut stream);
        stream.record(NUMENTRY, &[self.index.types.items.len() as u64]);
        for &ty in &self.index.types.items {
            // The fields are the head, the types within this one, and the tail.
            let (code, name, head, tail): (_, Option<Symbol>, Option<u64>, Vec<u64>) = match ctx.type_kind(ty) {
                TypeKind::Int(width) => (INTEGER, None, Some(width.into()), vec![]),
                TypeKind::Pointer(address_space) => (OPAQUE_POINTER, None, Some(address_space.into()), vec![]),
                TypeKind::Array(_, len) => (ARRAY, None, Some(len), vec![]),
                TypeKind::Vector(_, lanes) => (VECTOR, None, Some(lanes.min.into()), vec![1; lanes.scalable.into()]),
                TypeKind::Function(data) => (FUNCTION, None, Some(data.variadic.into()), vec![]),
                TypeKind::Struct(data) if data.opaque => (OPAQUE, data.name, Some(0), vec![]),
                TypeKind::Struct(data) => {
                    (data.name.map_or(STRUCT_ANON, |_| STRUCT_NAMED), data.name, Some(data.packed.into()), vec![])
                }
                TypeKind::Target(data) => (
                    TARGET_TYPE,
                    Some(data.name),
                    Some(data.types.len() as u64),
                    data.ints.iter().map(|&int| int.into()).collect(),
                ),
                simple => (simple_type_code(simple), None, None, vec![]),
            };
            if let Some(name) = name.filter(|name| !name.is_empty()) {
                format.write(&mut stream, STRUCT_NAME, &ctx[name].iter().map(|&byte| byte.into()).collect::<Vec<_>>());
            }
            let fields: Vec<u64> =
                head.into_iter().chain(ctx.subtypes(ty).map(|part| self.ty(part))).chain(tail).collect();
            format.write(&mut stream, code, &fields);
        }
        stream
    }

    pub fn attribute_groups(&self) -> Stream {
        let ctx = self.ctx;
        let mut stream = Stream::new(3);
        for (&(slot, set), number) in self.index.groups.items.iter().zip(1..) {
            let mut fields = vec![number, slot.into()];
            for attr in ctx[set].iter() {
                let code = attr.kind().map_or(0, AttrKind::code);
                match *attr {
                    Attr::Flag(_) => fields.extend([form::FLAG, code]),
                    Attr::Int(AttrKind::Memory, bits) => {
                        fields.extend([form::INT, code, 1 << MEMORY_VERSION_SHIFT | bits])
                    }
                    Attr::Int(_, value) => fields.extend([form::INT, code, value]),
                    Attr::Type(_, ty) => fields.extend([form::TYPE, code, self.ty(ty)]),
                    Attr::Range(ref range) => {
                        fields.extend([form::RANGE, code]);
                        push_range(&mut fields, range);
                    }
                    Attr::Initializes(ref ranges) => {
                        fields.extend([form::RANGES, code, ranges.len() as u64, 64]);
                        fields.extend(ranges.iter().flat_map(|range| [range.0, range.1]).map(encode_signed));
                    }
                    Attr::String(key, value) => {
                        fields.push(if value.is_empty() { form::KEY } else { form::KEY_AND_VALUE });
                        for text in std::iter::once(key).chain((!value.is_empty()).then_some(value)) {
                            // The format ends a string at its first zero byte.
                            fields.extend(
                                ctx[text].iter().take_while(|&&byte| byte != 0).map(|&byte| u64::from(byte)).chain([0]),
                            );
                        }
                    }
                }
            }
            stream.record(other::ATTRIBUTE_GROUP, &fields);
        }
        stream
    }

    pub fn attribute_lists(&self) -> Stream {
        let mut stream = Stream::new(3);
        for &list in &self.index.lists.items {
            let groups: Vec<u64> = groups_of(&self.ctx[list]).map(|group| self.index.groups.id(group) + 1).collect();
            stream.record(other::ATTRIBUTE_LIST, &groups);
        }
        stream
    }
}

fn simple_type_code(kind: TypeKind<'_>) -> u32 {
    match kind {
        TypeKind::Label => LABEL,
        TypeKind::Metadata => METADATA,
        TypeKind::Token => TOKEN,
        TypeKind::X86Amx => X86_AMX,
        TypeKind::Float(FloatFormat::Half) => HALF,
        TypeKind::Float(FloatFormat::BFloat) => BFLOAT,
        TypeKind::Float(FloatFormat::Single) => FLOAT,
        TypeKind::Float(FloatFormat::Double) => DOUBLE,
        TypeKind::Float(FloatFormat::X86Fp80) => X86_FP80,
        TypeKind::Float(FloatFormat::Fp128) => FP128,
        TypeKind::Float(FloatFormat::PpcFp128) => PPC_FP128,
        _ => VOID,
    }
}
