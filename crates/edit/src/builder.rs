//! Creates instructions one after another.

use hone_ir::{
    Access, Align, BinaryOp, Block, CallSiteData, CastOp, Const, Flags, FloatPredicate, GlobalId, Inst, IntPredicate,
    Intrinsic, Md, Op, Position, Type, Value,
};
use smallvec::SmallVec;

use crate::Function;

/// Methods that return a [`Value`] fold constant operands; those that return an [`Inst`] always create one.
pub struct Builder<'f, 'a> {
    pub function: &'f mut Function<'a>,
    position: Position,
    location: Md,
}

impl<'f, 'a> Builder<'f, 'a> {
    pub(crate) fn new(function: &'f mut Function<'a>, position: Position) -> Self {
        Builder { function, position, location: Md::NULL }
    }

    pub fn with_location(self, location: Md) -> Self {
        Builder { location, ..self }
    }

    /// Where the next instruction goes.
    pub fn position(&self) -> Position {
        self.position
    }

    pub fn ty(&self, value: impl Into<Value>) -> Type {
        self.function.body.ty(value)
    }

    fn place(&mut self, inst: Inst) {
        self.function.body.place(inst, self.position);
        if matches!(self.position, Position::After(_) | Position::Start(_)) {
            self.position = Position::After(inst);
        }
    }

    /// Flags that the operation cannot carry are dropped.
    pub fn inst(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Inst {
        let needs_float = matches!(op, Op::Select | Op::Phi | Op::Call(_));
        let allowed = !flags.is_empty() && (!needs_float || self.function.ctx.is_float_like(ty));
        let flags = if allowed { flags & op.allowed_flags() } else { Flags::NONE };
        let inst = self.function.body.create(op, ty, flags, operands);
        self.function.body.set_location(inst, self.location);
        self.place(inst);
        inst
    }

    pub fn value(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let folded = constants(operands).and_then(|constants| self.function.folder().fold(op, ty, flags, &constants));
        folded.map_or_else(|| self.inst(op, ty, flags, operands).into(), Value::from)
    }

    pub fn binary(&mut self, op: BinaryOp, flags: Flags, a: impl Into<Value>, b: impl Into<Value>) -> Value {
        let a = a.into();
        self.value(Op::Binary(op), self.ty(a), flags, &[a, b.into()])
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary(BinaryOp::Xor, Flags::NONE, value, self.function.ctx.all_ones(self.ty(value)))
    }

    pub fn neg(&mut self, flags: Flags, value: Value) -> Value {
        self.binary(BinaryOp::Sub, flags, self.function.ctx.zero(self.ty(value)), value)
    }

    pub fn fneg(&mut self, flags: Flags, value: Value) -> Value {
        self.value(Op::FNeg, self.ty(value), flags, &[value])
    }

    /// A value that has the type already is returned as it is.
    pub fn cast(&mut self, op: CastOp, flags: Flags, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.value(Op::Cast(op), ty, flags, &[value]) }
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let ctx = self.function.ctx;
        let extension = if signed { CastOp::SExt } else { CastOp::ZExt };
        let op = if ctx.int_width(ty) < ctx.int_width(self.ty(value)) { CastOp::Trunc } else { extension };
        self.cast(op, Flags::NONE, value, ty)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, a: impl Into<Value>, b: impl Into<Value>) -> Value {
        self.compare(Op::ICmp(predicate), Flags::NONE, a.into(), b.into())
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, flags: Flags, a: impl Into<Value>, b: impl Into<Value>) -> Value {
        self.compare(Op::FCmp(predicate), flags, a.into(), b.into())
    }

    fn compare(&mut self, op: Op, flags: Flags, a: Value, b: Value) -> Value {
        self.value(op, self.function.ctx.with_scalar(self.ty(a), Type::I1), flags, &[a, b])
    }

    pub fn select(&mut self, condition: Value, if_true: impl Into<Value>, if_false: impl Into<Value>) -> Value {
        let if_true = if_true.into();
        self.value(Op::Select, self.ty(if_true), Flags::NONE, &[condition, if_true, if_false.into()])
    }

    pub fn freeze(&mut self, value: Value) -> Value {
        self.value(Op::Freeze, self.ty(value), Flags::NONE, &[value])
    }

    pub fn gep(&mut self, element: Type, flags: Flags, pointer: Value, indices: &[Value]) -> Value {
        let operands: SmallVec<[Value; 4]> = std::iter::once(pointer).chain(indices.iter().copied()).collect();
        let (ctx, base) = (self.function.ctx, self.ty(pointer));
        let shape = operands.iter().map(|&operand| self.ty(operand)).find(|ty| ty.is_vector()).unwrap_or(base);
        self.value(Op::Gep(element), ctx.with_scalar(shape, ctx.scalar(base)), flags, &operands)
    }

    /// A pointer moved by a constant number of bytes.
    pub fn offset(&mut self, flags: Flags, pointer: Value, bytes: i64) -> Value {
        let index = self.function.ctx.sint(Type::int(self.function.layout.index_bits(self.ty(pointer))), bytes);
        if bytes == 0 { pointer } else { self.gep(Type::I8, flags, pointer, &[index.into()]) }
    }

    pub fn extract_element(&mut self, vector: Value, index: impl Into<Value>) -> Value {
        self.value(Op::ExtractElement, self.function.ctx.scalar(self.ty(vector)), Flags::NONE, &[vector, index.into()])
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, index: impl Into<Value>) -> Value {
        self.value(Op::InsertElement, self.ty(vector), Flags::NONE, &[vector, element, index.into()])
    }

    pub fn shuffle(&mut self, first: Value, second: Value, mask: Const) -> Value {
        let ctx = self.function.ctx;
        let ty = ctx.with_scalar(ctx.const_type(mask), ctx.scalar(self.ty(first)));
        self.value(Op::ShuffleVector(mask), ty, Flags::NONE, &[first, second])
    }

    /// A vector of the type whose lanes are all the scalar.
    pub fn splat(&mut self, scalar: Value, ty: Type) -> Value {
        let ctx = self.function.ctx;
        if let Some(constant) = scalar.as_const() {
            return ctx.splat(ty, constant).into();
        }
        let poison = ctx.poison(ty).into();
        let first = self.insert_element(poison, scalar, ctx.zero(Type::I64));
        self.shuffle(first, poison, ctx.zero(ctx.with_scalar(ty, Type::I32)))
    }

    pub fn extract_value(&mut self, aggregate: Value, path: &[u32]) -> Value {
        let ctx = self.function.ctx;
        let ty = ctx.type_at(self.ty(aggregate), path).expect("the path is in the aggregate");
        self.value(Op::ExtractValue(ctx.indices(path)), ty, Flags::NONE, &[aggregate])
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, path: &[u32]) -> Value {
        self.value(
            Op::InsertValue(self.function.ctx.indices(path)),
            self.ty(aggregate),
            Flags::NONE,
            &[aggregate, member],
        )
    }

    pub fn alloca(&mut self, ty: Type, align: Align, address_space: u32) -> Inst {
        let (op, count) =
            (Op::Alloca { ty, align, inalloca: false, swifterror: false }, self.function.ctx.uint(Type::I32, 1));
        self.inst(op, Type::pointer(address_space), Flags::NONE, &[count.into()])
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Inst {
        self.inst(Op::Load(access), ty, Flags::NONE, &[pointer])
    }

    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> Inst {
        self.inst(Op::Store(access), Type::VOID, Flags::NONE, &[value, pointer])
    }

    pub fn phi(&mut self, ty: Type, incoming: impl IntoIterator<Item = (Value, Block)>) -> Inst {
        let phi = self.inst(Op::Phi, ty, Flags::NONE, &[]);
        incoming.into_iter().for_each(|(value, block)| self.function.body.add_incoming(phi, value, block));
        phi
    }

    pub fn br(&mut self, target: Block) -> Inst {
        self.inst(Op::Br, Type::VOID, Flags::NONE, &[target.into()])
    }

    pub fn cond_br(&mut self, condition: Value, if_true: Block, if_false: Block) -> Inst {
        self.inst(Op::CondBr, Type::VOID, Flags::NONE, &[condition, if_true.into(), if_false.into()])
    }

    pub fn unreachable(&mut self) -> Inst {
        self.inst(Op::Unreachable, Type::VOID, Flags::NONE, &[])
    }

    /// Calls a function with its own type and calling convention.
    pub fn call(&mut self, callee: GlobalId, flags: Flags, args: &[Value]) -> Inst {
        let (ctx, module) = (self.function.ctx, self.function.module);
        let (ty, header) = (module[callee].value_type, module[callee].as_function().expect("a function"));
        let site = ctx.call_site(CallSiteData { conv: header.conv, ..CallSiteData::plain(ty) });
        let operands: SmallVec<[Value; 6]> = args.iter().copied().chain([module.address(callee).into()]).collect();
        let call = self.inst(Op::Call(site), ctx.signature(ty).result, flags, &operands);
        self.function.body.set_intrinsic(call, header.intrinsic);
        call
    }

    /// Calls an intrinsic that is not variadic and has a form with these types.
    pub fn intrinsic_call(&mut self, intrinsic: Intrinsic, result: Type, flags: Flags, args: &[Value]) -> Inst {
        let params: SmallVec<[Type; 6]> = args.iter().map(|&arg| self.ty(arg)).collect();
        let callee =
            self.function.module.declare_intrinsic(intrinsic, self.function.ctx.function_type(result, &params, false));
        self.call(callee.unwrap_or_else(|| panic!("llvm.{} has no such form", intrinsic.name())), flags, args)
    }

    /// Like [`intrinsic_call`](Self::intrinsic_call), for an intrinsic that has no effects.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, result: Type, flags: Flags, args: &[Value]) -> Value {
        let folded = constants(args).and_then(|args| self.function.folder().intrinsic(intrinsic, result, flags, &args));
        folded.map_or_else(|| self.intrinsic_call(intrinsic, result, flags, args).into(), Value::from)
    }
}

fn constants(values: &[Value]) -> Option<SmallVec<[Const; 4]>> {
    values.iter().map(|value| value.as_const()).collect()
}
