//! The types of library functions on a target, and how their arguments are passed.

use hone_ir::{Attr, AttrKind, AttrList, AttrListData, GlobalId, Type};

use super::{Entry, Library, Precision};

impl Library<'_> {
    /// C's `int`.
    pub fn int(&self) -> Type {
        if self.triple().is_arch(&["avr", "msp430"]) { Type::I16 } else { Type::I32 }
    }

    /// C's `size_t`.
    pub fn size(&self) -> Type {
        self.module.layout().index_type(Type::PTR)
    }

    pub(super) fn has_prototype(&self, entry: Entry, ty: Type) -> bool {
        let signature = self.ctx.signature(ty);
        let fixed = entry.prototype.trim_end_matches('.');
        let is_long_double = |ty: Type| ty.float_format().is_some_and(|format| format.bit_width() >= 64);
        let fits = |(letter, &ty): (u8, &Type)| match (letter, entry.precision) {
            (b'p', _) => ty.is_pointer(),
            (b'i', _) => ty == self.int(),
            (b'l', _) => ty == Type::I32 || ty == Type::I64,
            (b'q', _) => ty == Type::I64,
            (b'z', _) => ty == self.size(),
            (b'f', Some(Precision::Float)) => ty == Type::FLOAT,
            (b'f', Some(Precision::Double)) => ty == Type::DOUBLE,
            (b'f', _) => is_long_double(ty) && (ty == signature.params[0] || signature.params[0].is_pointer()),
            (b'L', _) => ty.is_float(),
            _ => ty == Type::VOID,
        };
        let types = std::iter::once(&signature.result).chain(&signature.params);
        let has_arity = signature.variadic == entry.is_variadic() && signature.params.len() + 1 == fixed.len();
        has_arity && fixed.bytes().zip(types).all(fits)
    }

    /// The function for a new call with these types, declared if need be; `None` unless such a call
    /// [may be made](Self::may_call).
    pub fn declare(&self, name: &str, result: Type, params: &[Type]) -> Option<GlobalId> {
        let entry = Entry::named(name.as_bytes())?;
        let is_variadic = entry.is_variadic();
        // Further arguments are no part of the type.
        let params = if is_variadic { params.get(..entry.prototype.len() - 2)? } else { params };
        let ty = self.ctx.function_type(result, params, is_variadic);
        let has_plain_pointers = params.iter().chain([&result]).all(|&ty| !ty.is_pointer() || ty == Type::PTR);
        if !self.may_call(name) || !self.has_prototype(entry, ty) || !has_plain_pointers {
            return None;
        }
        self.module.declare_function(name.as_bytes(), ty, self.attributes(entry, result, params))
    }

    fn attributes(&self, entry: Entry, result: Type, params: &[Type]) -> AttrList {
        let ctx = self.ctx;
        let letters = entry.prototype.as_bytes();
        let mut registers = if entry.is_variadic() { 0 } else { self.argument_registers() };
        let param = |(&ty, &letter): (&Type, &u8)| {
            let in_register = !ty.is_float() && registers > 0;
            registers -= u64::from(in_register);
            let kinds = self.extension(ty, letter).into_iter().chain(in_register.then_some(AttrKind::InReg));
            ctx.attr_set(kinds.map(Attr::Flag))
        };
        // MIPS extends only arguments.
        let extension = if self.triple().is_arch(&["mips"]) { None } else { self.extension(result, letters[0]) };
        let is_allocator = matches!(entry.name, "malloc" | "calloc" | "strdup");
        let of_result = extension.into_iter().chain(is_allocator.then_some(AttrKind::NoAlias));
        ctx.attr_list(AttrListData {
            function: ctx.attr_set([Attr::Flag(AttrKind::NoUnwind)]),
            result: ctx.attr_set(of_result.map(Attr::Flag)),
            params: params.iter().zip(&letters[1..]).map(param).collect(),
        })
    }

    /// How an integer is extended to fill its register.
    fn extension(&self, ty: Type, letter: u8) -> Option<AttrKind> {
        let triple = self.triple();
        if ty != Type::I32 {
            None
        } else if triple.is_arch(&["mips", "riscv64", "loongarch"]) {
            Some(AttrKind::SExt)
        } else if triple.is_arch(&["powerpc64", "ppc64", "sparcv9", "sparc64", "s390x", "systemz", "ve"]) {
            Some(if letter == b'z' { AttrKind::ZExt } else { AttrKind::SExt })
        } else {
            None
        }
    }

    /// How many integers and pointers `-mregparm` passes in registers. None that a new call takes needs two.
    fn argument_registers(&self) -> u64 {
        let flag = self.module.flag("NumRegisterParameters");
        flag.and_then(|count| self.ctx.md_as_int(count)?.to_u64()).unwrap_or(0)
    }
}
