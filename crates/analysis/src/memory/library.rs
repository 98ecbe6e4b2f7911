//! The functions of the C and C++ libraries whose meaning is known.

use hone_ir::{AttrKind, CallingConv, Inst, Op, TailKind, Type, Value};

use super::Memory;

/// Names, sorted, with the result and the parameters: `p`ointer, `i`nt, `l`ong, `q` for 64 bits, `z` for `size_t`,
/// `v`oid, and `.` for further arguments.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &str)] = &[
    ("_ZdaPv", "vp"), ("_ZdaPvSt11align_val_t", "vpz"), ("_ZdaPvm", "vpz"), ("_ZdaPvmSt11align_val_t", "vpzz"),
    ("_ZdlPv", "vp"), ("_ZdlPvSt11align_val_t", "vpz"), ("_ZdlPvm", "vpz"), ("_ZdlPvmSt11align_val_t", "vpzz"),
    ("_Znam", "pz"), ("_ZnamSt11align_val_t", "pzz"), ("_Znwm", "pz"), ("_ZnwmSt11align_val_t", "pzz"),
    ("__memccpy_chk", "pppizz"), ("__memcpy_chk", "pppzz"), ("__memmove_chk", "pppzz"), ("__mempcpy_chk", "pppzz"),
    ("__memset_chk", "ppizz"), ("__stpcpy_chk", "pppz"), ("__stpncpy_chk", "pppzz"), ("__strcat_chk", "pppz"),
    ("__strcpy_chk", "pppz"), ("__strlcat_chk", "zppzz"), ("__strlcpy_chk", "zppzz"), ("__strlen_chk", "zpz"),
    ("__strncat_chk", "pppzz"), ("__strncpy_chk", "pppzz"),
    ("abs", "ii"), ("aligned_alloc", "pzz"), ("atoi", "ip"), ("atol", "lp"), ("atoll", "qp"), ("bcmp", "ippz"),
    ("bcopy", "vppz"), ("bzero", "vpz"), ("calloc", "pzz"), ("ffs", "ii"), ("ffsl", "il"), ("ffsll", "iq"),
    ("fprintf", "ipp."), ("fputc", "iip"), ("fputs", "ipp"), ("free", "vp"), ("fwrite", "zpzzp"), ("isascii", "ii"),
    ("isdigit", "ii"), ("labs", "ll"), ("llabs", "qq"), ("malloc", "pz"), ("memccpy", "pppiz"), ("memchr", "ppiz"),
    ("memcmp", "ippz"), ("memcpy", "pppz"), ("memmove", "pppz"), ("mempcpy", "pppz"), ("memrchr", "ppiz"),
    ("memset", "ppiz"), ("printf", "ip."), ("putchar", "ii"), ("puts", "ip"), ("realloc", "ppz"),
    ("snprintf", "ipzp."), ("sprintf", "ipp."), ("stpcpy", "ppp"), ("stpncpy", "pppz"), ("strcat", "ppp"),
    ("strchr", "ppi"), ("strcmp", "ipp"), ("strcpy", "ppp"), ("strcspn", "zpp"), ("strdup", "pp"),
    ("strlcat", "zppz"), ("strlcpy", "zppz"), ("strlen", "zp"), ("strncat", "pppz"), ("strncmp", "ippz"),
    ("strncpy", "pppz"), ("strndup", "ppz"), ("strnlen", "zpz"), ("strpbrk", "ppp"), ("strrchr", "ppi"),
    ("strspn", "zpp"), ("strstr", "ppp"), ("strtol", "lppi"), ("strtoll", "qppi"), ("strtoul", "lppi"),
    ("strtoull", "qppi"), ("toascii", "ii"), ("wcslen", "zp"),
];

/// Like [`FUNCTIONS`], with `f` for the float type. The name takes `f` for `float` and `l` for `long double`.
#[rustfmt::skip]
const MATH_FUNCTIONS: &[(&str, &str)] = &[
    ("acos", "ff"), ("acosh", "ff"), ("asin", "ff"), ("asinh", "ff"), ("atan", "ff"), ("atan2", "fff"), ("atanh", "ff"),
    ("cabs", "fff"), ("cbrt", "ff"), ("ceil", "ff"), ("copysign", "fff"), ("cos", "ff"), ("cosh", "ff"), ("erf", "ff"), ("exp", "ff"),
    ("exp10", "ff"), ("exp2", "ff"), ("expm1", "ff"), ("fabs", "ff"), ("fdim", "fff"), ("floor", "ff"), ("fmax", "fff"),
    ("fmin", "fff"),
    ("fmod", "fff"), ("ldexp", "ffi"), ("log", "ff"), ("log10", "ff"), ("log1p", "ff"), ("log2", "ff"), ("logb", "ff"),
    ("nearbyint", "ff"), ("pow", "fff"), ("remainder", "fff"),
    ("rint", "ff"), ("round", "ff"), ("roundeven", "ff"), ("sin", "ff"),
    ("sinh", "ff"), ("sqrt", "ff"), ("tan", "ff"), ("tanh", "ff"), ("trunc", "ff"),
];

/// They differ from C's only for floats.
const ARM_CONVENTIONS: [CallingConv; 3] = [CallingConv(66), CallingConv(67), CallingConv(68)];

/// Bits of the `allockind` attribute.
const ALLOCATES: u64 = 1;
const FREES: u64 = 4;
const UNINITIALIZED: u64 = 8;
const ZEROED: u64 = 16;

/// A call that makes a new object, and that may go if nothing needs the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    Uninitialized,
    Zeroed,
    Other,
}

/// That of the longest name in the tables. Most mangled names are longer.
const MAX_NAME_LENGTH: usize = 22;

fn find(table: &[(&'static str, &'static str)], name: &[u8]) -> Option<(&'static str, &'static str)> {
    table.binary_search_by(|row| row.0.bytes().cmp(name.iter().copied())).ok().map(|index| table[index])
}

impl Memory<'_> {
    fn triple(&self) -> &[u8] {
        &self.ctx[self.module.triple]
    }

    /// Whether the target triple holds a word.
    pub fn target_mentions(&self, word: &str) -> bool {
        self.triple().windows(word.len()).any(|window| window == word.as_bytes())
    }

    /// C's `int`.
    pub fn c_int(&self) -> Type {
        if self.triple().starts_with(b"avr") || self.triple().starts_with(b"msp430") { Type::I16 } else { Type::I32 }
    }

    pub fn c_size(&self) -> Type {
        self.layout.index_type(Type::PTR)
    }

    /// Whether the function may count on the library having `name` with its usual meaning.
    pub fn has_builtin(&self, name: &str) -> bool {
        let is_device =
            ["amdgcn", "r600", "nvptx", "spir", "dxil"].iter().any(|arch| self.triple().starts_with(arch.as_bytes()));
        let forbids = |key: &[u8]| key == b"no-builtins" || key.strip_prefix(b"no-builtin-") == Some(name.as_bytes());
        !is_device && !self.ctx.function_attrs(self.function.attrs()).strings().any(|(key, _)| forbids(&self.ctx[key]))
    }

    fn has_signature(&self, ty: Type, letters: &str, float: fn(Type) -> bool) -> bool {
        let (signature, fixed) = (self.ctx.signature(ty), letters.trim_end_matches('.'));
        let fits = |(letter, &ty): (u8, &Type)| match letter {
            b'p' => ty.is_pointer(),
            b'i' => ty == self.c_int(),
            b'l' => ty == Type::I32 || ty == Type::I64,
            b'q' => ty == Type::I64,
            b'z' => ty == self.c_size(),
            b'f' => float(ty) && ty == signature.result,
            _ => ty == Type::VOID,
        };
        signature.variadic == letters.ends_with('.')
            && signature.params.len() + 1 == fixed.len()
            && fixed.bytes().zip(std::iter::once(&signature.result).chain(&signature.params)).all(fits)
    }

    /// The name of the library function that `value` calls; for a math function, that of its `double` form.
    pub fn library_call(&self, value: impl Into<Value>) -> Option<&'static str> {
        let call = value.into().as_inst().filter(|&call| self.body.intrinsic(call).is_none())?;
        let (site, callee) = (self.body.call_site(call)?, self.module.callee(self.body, call)?);
        let name = (!self.module[callee].linkage.is_local()).then(|| self.module.name(callee))?;
        if name.len() > MAX_NAME_LENGTH {
            return None;
        }
        let math = |name: &[u8], float: fn(Type) -> bool| {
            find(MATH_FUNCTIONS, name).filter(|row| self.has_signature(site.ty, row.1, float))
        };
        let (known, _) = match find(FUNCTIONS, name) {
            Some(row) => self.has_signature(site.ty, row.1, Type::is_float).then_some(row)?,
            None if !self.ctx.signature(site.ty).result.is_float() => return None,
            None => math(name, |ty| ty == Type::DOUBLE)
                .or_else(|| math(name.strip_suffix(b"f")?, |ty| ty == Type::FLOAT))
                .or_else(|| math(name.strip_suffix(b"l")?, Type::is_float))?,
        };
        let is_opted_out = self.module.call_has(self.body, call, AttrKind::NoBuiltin)
            && !self.ctx.function_attrs(site.attrs).has(AttrKind::Builtin);
        let is_like_c = site.conv == CallingConv::C
            || ARM_CONVENTIONS.contains(&site.conv)
                && !self.ctx.signature(site.ty).result.is_float()
                && !self.target_mentions("ios");
        let is_plain = is_like_c && site.tail != TailKind::MustTail && site.bundles.is_empty();
        let is_builtin = !is_opted_out && self.has_builtin(str::from_utf8(name).ok()?);
        (is_plain && is_builtin).then_some(known)
    }

    fn call_number(&self, call: Inst, kind: AttrKind) -> Option<u64> {
        let lists = [self.body.call_attrs(call), self.module.callee_attrs(self.body, call)];
        lists.into_iter().find_map(|list| self.ctx.function_attrs(list).int(kind))
    }

    pub fn allocation(&self, call: Inst) -> Option<Allocation> {
        if !self.body.ty(call).is_pointer() || !matches!(self.body.op(call), Op::Call(_) | Op::Invoke(_)) {
            return None;
        }
        Some(match (self.library_call(call), self.call_number(call, AttrKind::AllocKind)) {
            (Some("malloc"), _) => Allocation::Uninitialized,
            (Some(name), _) if name.starts_with("_Zn") => Allocation::Uninitialized,
            (Some("calloc"), _) => Allocation::Zeroed,
            (Some("strdup" | "strndup"), _) => Allocation::Other,
            (_, kind) => match kind.filter(|kind| kind & ALLOCATES != 0)? {
                kind if kind & UNINITIALIZED != 0 => Allocation::Uninitialized,
                kind if kind & ZEROED != 0 => Allocation::Zeroed,
                _ => Allocation::Other,
            },
        })
    }

    /// The pointer whose object a call releases.
    pub fn freed_pointer(&self, call: Inst) -> Option<Value> {
        let args = self.body.call_args(call);
        if self.body.ty(call) != Type::VOID || args.is_empty() || self.body.intrinsic(call).is_some() {
            return None;
        }
        if self.library_call(call).is_some_and(|name| name == "free" || name.starts_with("_Zd")) {
            return Some(args[0]);
        }
        self.call_number(call, AttrKind::AllocKind).filter(|kind| kind & FREES != 0)?;
        let is_marked = |&index: &usize| self.module.call_param_has(self.body, call, index, AttrKind::AllocatedPointer);
        (0..args.len()).find(is_marked).map(|index| args[index])
    }

    /// A name that an allocator shares with the functions that release its objects.
    pub fn allocator_family(&self, call: Inst) -> Option<&[u8]> {
        match self.library_call(call) {
            Some(name) if name.starts_with("_Znw") || name.starts_with("_Zdl") => Some(b"_Znwm"),
            Some(name) if name.starts_with("_Z") => Some(b"_Znam"),
            Some(_) => Some(b"malloc"),
            None => [self.body.call_attrs(call), self.module.callee_attrs(self.body, call)]
                .into_iter()
                .find_map(|list| self.ctx.string_attr(self.ctx[list].function, "alloc-family")),
        }
    }

    /// The size of the object that a call returns, unless it returns null.
    pub(super) fn allocated_size(&self, call: Inst) -> Option<u64> {
        let argument = |index: u64| self.ctx.as_u64(*self.body.call_args(call).get(index as usize)?);
        match self.library_call(call) {
            Some(name) if name == "malloc" || name.starts_with("_Zn") => argument(0),
            Some("realloc" | "aligned_alloc") => argument(1),
            Some("calloc") => argument(0)?.checked_mul(argument(1)?),
            _ => {
                self.body.call_site(call)?;
                let packed = self.call_number(call, AttrKind::AllocSize)?;
                let count = if packed as u32 == u32::MAX { 1 } else { argument(packed & 0xffff_ffff)? };
                argument(packed >> 32)?.checked_mul(count)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tables_can_be_searched_by_halves() {
        assert!(super::FUNCTIONS.is_sorted_by_key(|row| row.0));
        assert!(super::MATH_FUNCTIONS.is_sorted_by_key(|row| row.0));
    }

    #[test]
    fn no_name_is_too_long_to_be_looked_up() {
        let names = super::FUNCTIONS.iter().chain(super::MATH_FUNCTIONS);
        assert_eq!(names.map(|row| row.0.len()).max(), Some(super::MAX_NAME_LENGTH));
    }
}
