//! Calls of the C and C++ libraries, and what allocates and frees.

use hone_ir::{AttrKind, ConstKind, Inst, Op, Type, Value, require};
use hone_target::Library;

use super::Memory;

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

impl<'a> Memory<'a> {
    #[inline]
    pub fn library(&self) -> Library<'a> {
        Library::new(self.module, Some(self.function))
    }

    /// The name of the library function that `value` calls; for a math function, that of its `double` form.
    pub fn library_call(&self, value: impl Into<Value>) -> Option<&'static str> {
        self.library().callee(self.body, value.into().as_inst()?)
    }

    /// The number in a function attribute of a call, or else of its callee.
    fn call_number(&self, call: Inst, kind: AttrKind) -> Option<u64> {
        require(self.module.call_has(self.body, call, kind))?;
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

    /// The arguments whose product is the size of the object that a call returns, unless it returns null.
    pub fn size_arguments(&self, call: Inst) -> Option<(Value, Option<Value>)> {
        self.body.call_site(call)?;
        let argument = |index: u64| self.body.call_args(call).get(index as usize).copied();
        match self.library_call(call) {
            Some(name) if matches!(name, "malloc" | "valloc") || name.starts_with("_Zn") => Some((argument(0)?, None)),
            Some("realloc" | "reallocf" | "aligned_alloc" | "memalign") => Some((argument(1)?, None)),
            Some("reallocarray") => Some((argument(1)?, argument(2))),
            Some("calloc") => Some((argument(0)?, argument(1))),
            _ => {
                // The index of the size is in the high half, and that of the count, or all ones, in the low.
                let packed = self.call_number(call, AttrKind::AllocSize)?;
                let count = if packed as u32 == u32::MAX { None } else { Some(argument(packed & 0xffff_ffff)?) };
                Some((argument(packed >> 32)?, count))
            }
        }
    }

    /// The size of the object that a call returns, unless it returns null.
    pub(super) fn allocated_size(&self, call: Inst) -> Option<u64> {
        let Some((size, count)) = self.size_arguments(call) else { return self.duplicated_size(call) };
        self.ctx.as_u64(size)?.checked_mul(count.map_or(Some(1), |count| self.ctx.as_u64(count))?)
    }

    /// The size of a copy of a constant string.
    fn duplicated_size(&self, call: Inst) -> Option<u64> {
        let limit = match (self.library_call(call)?, self.body.call_args(call)) {
            ("strdup", _) => u64::MAX,
            ("strndup", &[_, limit]) => self.ctx.as_u64(limit)?,
            _ => return None,
        };
        let string = self.module.constant_initializer(self.ctx.as_global(self.body.operand(call, 0))?)?;
        let ConstKind::Bytes(bytes) = self.ctx.const_kind(string) else { return None };
        Some(limit.min(bytes.iter().position(|&byte| byte == 0)? as u64) + 1)
    }
}
