//! Calls of the C library that can be done at compile time, or by something cheaper.
//!
//! A fold builds the work of a call before it, and gives the result. The call is then erased.

mod copy;
pub(crate) mod math;
mod number;
mod print;
mod search;

use hone_edit::{Builder, Function, require};
use hone_ir::{Access, Align, ConstKind, Context, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

/// The largest constant that is read as text.
const MAX_TEXT: u64 = 1 << 16;

/// A call that is being replaced.
struct Call<'f, 'a> {
    b: Builder<'f, 'a>,
    ctx: &'a Context,
    inst: Inst,
    ty: Type,
}

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let name = f.memory().library_call(inst).filter(|_| matches!(f.body.op(inst), Op::Call(_)))?;
    if f.body.ty(inst).is_float() && !matches!(name, "nan" | "remquo") {
        return math::combine(f, inst);
    }
    let args = SmallVec::<[Value; 4]>::from_slice(f.body.call_args(inst));
    let mut call = Call { ctx: f.ctx, inst, ty: f.body.ty(inst), b: f.before(inst) };
    let folds = [search::fold, copy::fold, copy::fold_checked, print::fold, number::fold, number::fold_float];
    match folds.into_iter().find_map(|fold| fold(&mut call, name, &args)) {
        Some(result) => Some(replace_call(f, inst, result)),
        None => number::mark_uncaptured(f, name, inst),
    }
}

/// Erases a call whose work has been done before it.
fn replace_call(f: &mut Function, call: Inst, result: Value) -> Value {
    if f.body.has_uses(call) {
        f.body.replace(call, result)
    } else {
        f.erase(call)
    }
    call.into()
}

/// Calls a library function, if such a call may be made.
fn call_library(b: &mut Builder, name: &str, result: Type, flags: Flags, args: &[Value]) -> Option<Value> {
    let params: SmallVec<[Type; 4]> = args.iter().map(|&arg| b.ty(arg)).collect();
    let callee = b.function.memory().library().declare(name, result, &params)?;
    Some(b.call(callee, flags, args).into())
}

impl Call<'_, '_> {
    fn f(&self) -> &Function<'_> {
        self.b.function
    }

    fn is_used(&self) -> bool {
        self.f().body.has_uses(self.inst)
    }

    /// Whether the result is only tested for equality with `other`, or with zero.
    fn is_only_compared_with(&self, other: Option<Value>) -> bool {
        let body = &*self.f().body;
        let is_other = |&value: &Value| other.map_or(self.ctx.is_zero(value), |other| other == value);
        body.users(self.inst).all(|user| match body.def(user) {
            (Op::ICmp(predicate), operands) => predicate.is_equality() && operands.iter().any(is_other),
            _ => false,
        })
    }

    /// The bytes from a pointer to the end of the constant that it points into.
    fn bytes(&self, pointer: Value) -> Option<Vec<u8>> {
        let f = self.f();
        let (base, offset) = f.memory().strip_offset(pointer);
        let contents = f.module.constant_initializer(self.ctx.as_global(base)?)?;
        let offset = u64::try_from(offset).ok()?;
        let size = f.layout.alloc_size(self.ctx.const_type(contents))?.checked_sub(offset)?;
        require(size <= MAX_TEXT)?;
        if let ConstKind::Bytes(bytes) = self.ctx.const_kind(contents) {
            return bytes.get(offset as usize..).map(<[u8]>::to_vec);
        }
        let mut bytes = vec![0; size as usize];
        f.folder().copy_bytes(contents, offset, &mut bytes).map(|()| bytes)
    }

    /// A constant string without its terminator. Where that is missing, reading on would be undefined behaviour.
    fn text(&self, pointer: Value) -> Option<Vec<u8>> {
        let mut bytes = self.bytes(pointer)?;
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
        Some(bytes)
    }

    /// The length of a constant string, or of a choice between equally long ones.
    fn length(&self, pointer: Value) -> Option<u64> {
        let choices = match self.f().body.def(pointer) {
            (Op::Select, [_, choices @ ..]) | (Op::Phi, choices) => choices,
            _ => std::slice::from_ref(&pointer),
        };
        let mut lengths = choices.iter().map(|&choice| Some(self.text(choice)?.len() as u64));
        lengths.next()?.filter(|&first| lengths.all(|length| length == Some(first)))
    }

    fn number(&self, value: Value) -> Option<u64> {
        self.ctx.as_u64(value)
    }

    /// A number of the call's type.
    fn int(&self, value: i64) -> Option<Value> {
        Some(self.ctx.sint(self.ty, value).into())
    }

    fn null(&self) -> Option<Value> {
        Some(self.ctx.zero(self.ty).into())
    }

    /// What a fold gives for a call whose result is not used.
    fn nothing(&self) -> Option<Value> {
        (!self.is_used()).then_some(Value::FALSE)
    }

    /// A constant of the type `size_t`.
    fn size(&self, bytes: u64) -> Value {
        self.ctx.uint(self.f().memory().library().size(), bytes).into()
    }

    fn at(&mut self, pointer: Value, offset: u64) -> Option<Value> {
        Some(self.b.offset(Flags::GEP_INBOUNDS, pointer, offset as i64))
    }

    /// A pointer moved by a variable number of bytes within its object.
    fn advance(&mut self, pointer: Value, bytes: Value) -> Value {
        self.b.gep(Type::I8, Flags::GEP_INBOUNDS, pointer, &[bytes])
    }

    /// The address of a string's terminator.
    fn end_of(&mut self, string: Value) -> Option<Value> {
        let length = self.strlen(string)?;
        Some(self.advance(string, length))
    }

    fn load_byte(&mut self, pointer: Value) -> Value {
        self.b.load(Type::I8, pointer, Access::plain(Align::ONE)).into()
    }

    fn store_byte(&mut self, byte: Value, pointer: Value, offset: u64) {
        let byte = self.b.resize(byte, Type::I8, false);
        let address = self.b.offset(Flags::GEP_INBOUNDS, pointer, offset as i64);
        self.b.store(byte, address, Access::plain(Align::ONE));
    }

    fn equals(&mut self, value: Value, constant: u64) -> Value {
        self.b.icmp(IntPredicate::Eq, value, self.ctx.uint(self.b.ty(value), constant))
    }

    fn may_call(&self, name: &str) -> bool {
        self.f().memory().library().may_call(name)
    }

    /// Calls `llvm.memcpy`, `llvm.memmove` or `llvm.memset`, if the function that it may become may be called.
    fn transfer(&mut self, intrinsic: Intrinsic, target: Value, mut source: Value, length: Value) -> Option<()> {
        require(self.may_call(intrinsic.name()))?;
        if intrinsic == Intrinsic::Memset {
            source = self.b.resize(source, Type::I8, false);
        }
        self.b.intrinsic_call(intrinsic, Type::VOID, Flags::NONE, &[target, source, length, Value::FALSE]);
        Some(())
    }

    fn copy(&mut self, target: Value, source: Value, bytes: u64) -> Option<()> {
        if bytes == 0 { Some(()) } else { self.transfer(Intrinsic::Memcpy, target, source, self.size(bytes)) }
    }

    fn call(&mut self, name: &str, result: Type, args: &[Value]) -> Option<Value> {
        call_library(&mut self.b, name, result, Flags::NONE, args)
    }

    fn strlen(&mut self, string: Value) -> Option<Value> {
        self.call("strlen", self.f().memory().library().size(), &[string])
    }

    /// A new constant that holds these bytes.
    fn constant(&self, bytes: &[u8]) -> Value {
        let f = self.f();
        f.module.address(f.module.add_private_constant(f.id, b"str", self.ctx.bytes(bytes), Align::ONE)).into()
    }
}
