//! The typing rules of operations, shared by the readers and the verifier.

use crate::{CallSite, CastOp, Const, ConstExpr, ConstKind, Context, Op, RmwOp, Type, Value};

/// The size of an `x86_amx`, for a `bitcast`.
const AMX_BITS: u64 = 8192;

/// A result, or the rule that is broken.
type Checked<T = Type> = Result<T, &'static str>;

#[inline]
fn require(holds: bool, rule: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(rule) }
}

#[inline]
fn is_block(value: &Value) -> bool {
    value.as_block().is_some()
}

impl Context {
    pub fn is_valid_cast(&self, op: CastOp, from: Type, to: Type) -> bool {
        let (source, target) = (self.scalar(from), self.scalar(to));
        let (source_bits, target_bits) = (self.scalar_bits(source), self.scalar_bits(target));
        let same_shape = self.lanes(from) == self.lanes(to);
        let fits = match op {
            CastOp::Trunc => source.is_int() && target.is_int() && source_bits > target_bits,
            CastOp::ZExt | CastOp::SExt => source.is_int() && target.is_int() && source_bits < target_bits,
            CastOp::FpTrunc => source.is_float() && target.is_float() && source_bits > target_bits,
            CastOp::FpExt => source.is_float() && target.is_float() && source_bits < target_bits,
            CastOp::FpToUi | CastOp::FpToSi => source.is_float() && target.is_int(),
            CastOp::UiToFp | CastOp::SiToFp => source.is_int() && target.is_float(),
            CastOp::PtrToInt | CastOp::PtrToAddr => source.is_pointer() && target.is_int(),
            CastOp::IntToPtr => source.is_int() && target.is_pointer(),
            CastOp::AddrSpaceCast => source.is_pointer() && target.is_pointer() && source != target,
            CastOp::BitCast => {
                let size = |ty: Type, bits: Option<u32>| {
                    let bits = if ty == Type::X86_AMX { AMX_BITS } else { u64::from(bits.unwrap_or(1)) };
                    self.lanes(ty).map_or((bits, false), |lanes| (bits * u64::from(lanes.min), lanes.scalable))
                };
                let has_bits = |ty: Type, bits: Option<u32>| bits.is_some() || ty == Type::X86_AMX;
                let plain = has_bits(from, source_bits) && has_bits(to, target_bits);
                let alike = plain || (source == target && (source.is_pointer() || source.is_target()));
                return alike && size(from, source_bits) == size(to, target_bits);
            }
        };
        fits && same_shape
    }

    /// The type of an operation's result, or the rule that its operands break. `stated` is the result type of a cast,
    /// `load`, `alloca`, `phi`, `va_arg` or `landingpad`, and is ignored otherwise.
    #[inline]
    pub fn result_type(&self, op: Op, stated: Type, operands: &[Value], ty: impl Fn(Value) -> Type) -> Checked {
        match (op, operands) {
            (Op::Load(_), &[pointer]) => {
                require(ty(pointer).is_pointer(), "a load needs a pointer")?;
                require(self.is_sized(stated), "a load needs a sized type")?;
                Ok(stated)
            }
            (Op::Store(_), &[value, pointer]) => {
                require(ty(pointer).is_pointer(), "a store needs a pointer")?;
                require(self.is_sized(ty(value)), "a store needs a sized type")?;
                Ok(Type::VOID)
            }
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[a, b]) => {
                let shared = ty(a);
                require(ty(b) == shared, "the operands differ in type")?;
                self.arithmetic_type(op, shared)
            }
            (Op::FNeg, &[a]) => self.arithmetic_type(op, ty(a)),
            (Op::Cast(op), &[value]) => {
                require(self.is_valid_cast(op, ty(value), stated), "invalid cast for these types")?;
                Ok(stated)
            }
            (Op::Select, &[condition, a, b]) => {
                require(ty(a) == ty(b) && is_value_type(ty(a)), "the arms of a select need one value type")?;
                let fits = ty(condition) == Type::I1 || ty(condition) == self.with_scalar(ty(a), Type::I1);
                require(fits, "the condition of a select must be i1, or a vector of i1 as long as the arms")?;
                Ok(ty(a))
            }
            (Op::Freeze, &[value]) => {
                require(is_value_type(ty(value)), "this type cannot be frozen")?;
                Ok(ty(value))
            }
            (Op::Phi, _) => {
                require(is_value_type(stated) && !self.is_token_like(stated), "a phi cannot have this type")?;
                require(operands.iter().all(|&value| ty(value) == stated), "a phi's operands need its type")?;
                Ok(stated)
            }
            (Op::Alloca { ty: allocated, .. }, &[count]) => {
                require(self.is_sized(allocated), "an alloca needs a sized type")?;
                require(ty(count).is_int() && stated.is_pointer(), "the count of an alloca must be an integer")?;
                Ok(stated)
            }
            (Op::Gep(element), &[pointer, ref indices @ ..]) => self.gep_type(element, ty(pointer), indices, &ty),
            (Op::Call(site) | Op::Invoke(site) | Op::CallBr(site), &[.., callee]) => {
                self.call_type(site, operands, callee, &ty)
            }
            (Op::Br, [target]) => {
                require(is_block(target), "a branch needs a label")?;
                Ok(Type::VOID)
            }
            (Op::CondBr, [condition, a, b]) => {
                require(ty(*condition) == Type::I1 && is_block(a) && is_block(b), "a branch needs an i1 and labels")?;
                Ok(Type::VOID)
            }
            (Op::Ret, [] | [_]) | (Op::Unreachable | Op::Fence(..), []) | (Op::Resume, [_]) => {
                require(!operands.iter().any(is_block), "a label is no value")?;
                Ok(Type::VOID)
            }
            _ => self.rare_result_type(op, stated, operands, &ty),
        }
    }

    /// Of arithmetic or a comparison on operands of the type `ty`.
    #[inline]
    fn arithmetic_type(&self, op: Op, ty: Type) -> Checked {
        let lane = self.scalar(ty);
        let truth = || self.with_scalar(ty, Type::I1);
        match op {
            Op::Binary(op) if !op.is_float() => {
                require(lane.is_int(), "the operands must be integers")?;
                Ok(ty)
            }
            Op::ICmp(_) => {
                require(lane.is_int() || lane.is_pointer(), "icmp needs integers or pointers")?;
                Ok(truth())
            }
            Op::FCmp(_) => {
                require(lane.is_float(), "fcmp needs floats")?;
                Ok(truth())
            }
            _ => {
                require(lane.is_float(), "the operands must be floats")?;
                Ok(ty)
            }
        }
    }

    #[inline]
    fn call_type(&self, site: CallSite, operands: &[Value], callee: Value, ty: &impl Fn(Value) -> Type) -> Checked {
        let site = &self[site];
        let signature = self.signature(site.ty);
        let count = operands.len().checked_sub(site.trailing_operands()).ok_or("a call lacks operands")?;
        let enough = count == signature.params.len() || (signature.variadic && count > signature.params.len());
        require(enough, "the call has the wrong number of arguments")?;
        // A local value may be passed as metadata.
        let fits = |(&arg, &param): (&Value, &Type)| ty(arg) == param || (param == Type::METADATA && !arg.is_const());
        require(operands.iter().zip(&signature.params).all(fits), "an argument has the wrong type")?;
        let (inputs, dests) = operands[..operands.len() - 1].split_at(operands.len() - 1 - site.dests as usize);
        require(!inputs.iter().any(is_block) && dests.iter().all(is_block), "a label is no argument")?;
        require(ty(callee).is_pointer(), "the callee must be a pointer")?;
        Ok(signature.result)
    }

    fn gep_type(&self, element: Type, base: Type, indices: &[Value], ty: &impl Fn(Value) -> Type) -> Checked {
        require(self.scalar(base).is_pointer(), "the base of getelementptr must be a pointer")?;
        require(indices.is_empty() || self.is_sized(element), "getelementptr needs a sized type")?;
        let scalable_struct = element.is_struct() && self.is_scalable(element);
        require(!scalable_struct, "getelementptr cannot index a struct that holds scalable vectors")?;
        let (mut result, mut current) = (base, element);
        for (position, &index) in indices.iter().enumerate() {
            let index_type = ty(index);
            require(self.scalar(index_type).is_int(), "an index must be an integer")?;
            if index_type.is_vector() {
                let agrees = !result.is_vector() || self.lanes(result) == self.lanes(index_type);
                require(agrees, "the vectors differ in length")?;
                result = self.with_scalar(index_type, self.scalar(base));
            }
            if position > 0 {
                let is_field = self.scalar(index_type) == Type::I32 && !self.is_scalable(index_type);
                let member = if current.is_struct() { self.as_u64(index).filter(|_| is_field) } else { Some(0) };
                current =
                    member.and_then(|member| self.member_type(current, member)).ok_or("invalid getelementptr index")?;
            }
        }
        Ok(result)
    }

    fn rare_result_type(&self, op: Op, stated: Type, operands: &[Value], ty: &dyn Fn(Value) -> Type) -> Checked {
        let is_token = |value: Value| ty(value) == Type::TOKEN;
        match (op, operands) {
            (Op::CmpXchg { .. }, &[pointer, expected, new]) => {
                require(ty(pointer).is_pointer() && ty(expected) == ty(new), "the operands of cmpxchg do not agree")?;
                require(ty(new).is_int() || ty(new).is_pointer(), "cmpxchg needs integers or pointers")?;
                Ok(self.struct_type(&[ty(new), Type::I1], false))
            }
            (Op::AtomicRmw(op, _), &[pointer, value]) => {
                let fits = match op {
                    RmwOp::Xchg => ty(value).is_int() || ty(value).is_float() || ty(value).is_pointer(),
                    _ if op.is_float() => self.scalar(ty(value)).is_float() && !self.is_scalable(ty(value)),
                    _ => ty(value).is_int(),
                };
                require(ty(pointer).is_pointer() && fits, "invalid operand types for this atomicrmw")?;
                Ok(ty(value))
            }
            (Op::ShuffleVector(mask), &[a, b]) => self.shuffle_type(mask, ty(a), ty(b)),
            (Op::ExtractElement, &[vector, index]) => {
                require(ty(vector).is_vector() && ty(index).is_int(), "invalid extractelement operands")?;
                Ok(self.scalar(ty(vector)))
            }
            (Op::InsertElement, &[vector, element, index]) => {
                let fits = ty(vector).is_vector() && self.scalar(ty(vector)) == ty(element) && ty(index).is_int();
                require(fits, "invalid insertelement operands")?;
                Ok(ty(vector))
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), _) if self[path].is_empty() => Err("an index is missing"),
            (Op::ExtractValue(path), &[aggregate]) => self.type_at(ty(aggregate), &self[path]).ok_or("invalid indices"),
            (Op::InsertValue(path), &[aggregate, member]) => {
                let expected = self.type_at(ty(aggregate), &self[path]).ok_or("invalid indices")?;
                require(expected == ty(member), "the inserted value has the wrong type")?;
                Ok(ty(aggregate))
            }
            (Op::VaArg, &[list]) => {
                require(is_value_type(stated) && !is_block(&list), "invalid types for va_arg")?;
                Ok(stated)
            }
            (Op::LandingPad { .. }, _) => {
                let is_clause =
                    |&clause: &Value| clause.is_const() && (ty(clause).is_pointer() || ty(clause).is_array());
                require(operands.iter().all(is_clause), "a clause must be a constant pointer or array")?;
                require(is_value_type(stated) || stated == Type::TOKEN, "a landingpad cannot have this type")?;
                Ok(stated)
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ..]) => {
                require(is_token(parent) && !operands.iter().any(is_block), "a pad needs a token")?;
                Ok(Type::TOKEN)
            }
            (Op::CatchSwitch { has_unwind }, &[parent, ref targets @ ..]) => {
                let fits = is_token(parent) && targets.len() > usize::from(has_unwind) && targets.iter().all(is_block);
                require(fits, "a catchswitch needs a token and a handler")?;
                Ok(Type::TOKEN)
            }
            (Op::CleanupRet, &[pad]) => {
                require(is_token(pad), "cleanupret needs a token")?;
                Ok(Type::VOID)
            }
            (Op::CleanupRet | Op::CatchRet, &[pad, target]) => {
                require(is_token(pad) && is_block(&target), "leaving a pad needs a token and a label")?;
                Ok(Type::VOID)
            }
            (Op::Switch, &[value, default, ref cases @ ..]) => {
                require(ty(value).is_int() && is_block(&default), "a switch needs an integer and a label")?;
                let fits = |case: &[Value]| match *case {
                    [key, target] => ty(key) == ty(value) && self.as_int(key).is_some() && is_block(&target),
                    _ => false,
                };
                require(cases.chunks(2).all(fits), "a case must be an integer constant of the switch's type")?;
                Ok(Type::VOID)
            }
            (Op::IndirectBr, &[address, ref targets @ ..]) => {
                require(ty(address).is_pointer() && targets.iter().all(is_block), "indirectbr needs a pointer")?;
                Ok(Type::VOID)
            }
            _ => Err("the operation has the wrong number of operands"),
        }
    }

    fn shuffle_type(&self, mask: Const, a: Type, b: Type) -> Checked {
        let (lane, lanes) = self.as_vector(a).filter(|_| a == b).ok_or("a shuffle needs like vectors")?;
        let shape = self.const_type(mask);
        let typed =
            self.as_vector(shape).is_some_and(|(index, count)| index == Type::I32 && count.scalable == lanes.scalable);
        let selects = |&index: &Const| {
            self.is_undef_or_poison(index) || self.as_u64(index).is_some_and(|index| index < 2 * u64::from(lanes.min))
        };
        let in_range = match self.const_kind(mask) {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => true,
            kind @ (ConstKind::Aggregate(_) | ConstKind::Splat(_)) => {
                !lanes.scalable && kind.operands().iter().all(selects)
            }
            _ => false,
        };
        require(typed && in_range, "invalid shuffle mask")?;
        Ok(self.with_scalar(shape, lane))
    }

    /// Checks a type that a reader has just put together from valid parts.
    pub fn check_type(&self, ty: Type) -> Checked {
        use crate::TypeKind::*;
        require(self.type_depth(ty) <= crate::MAX_NESTING, "the type nests more than 2048 levels deep")?;
        match self.type_kind(ty) {
            Vector(lane, lanes) => {
                let is_test_type =
                    matches!(self.type_kind(lane), Target(data) if self[data.name] == *b"llvm.test.vectorelement");
                require(lanes.min > 0, "a vector needs at least one element")?;
                require(
                    lane.is_int() || lane.is_float() || lane.is_pointer() || is_test_type,
                    "invalid vector element type",
                )?;
                Ok(ty)
            }
            Array(element, _) => {
                require(is_value_type(element) && element != Type::X86_AMX, "invalid array element type")?;
                Ok(ty)
            }
            Struct(data) => {
                require(data.fields.iter().all(|&field| is_value_type(field)), "invalid struct field type")?;
                Ok(ty)
            }
            Function(data) => {
                let returns = !data.result.is_function() && ![Type::LABEL, Type::METADATA].contains(&data.result);
                require(returns, "invalid function return type")?;
                require(
                    data.params.iter().all(|&param| param.is_first_class() && param != Type::LABEL),
                    "invalid parameter type",
                )?;
                Ok(ty)
            }
            Target(data) => {
                let expected = match &self[data.name] {
                    b"aarch64.svcount" => (0, 0),
                    b"riscv.vector.tuple" => (1, 1),
                    b"amdgcn.named.barrier" => (0, 1),
                    _ => return Ok(ty),
                };
                require((data.types.len(), data.ints.len()) == expected, "this target type takes other parameters")?;
                Ok(ty)
            }
            _ => Ok(ty),
        }
    }
}

/// Whether values of the type can be stored in aggregates and chosen between.
fn is_value_type(ty: Type) -> bool {
    ty.is_first_class() && ![Type::LABEL, Type::METADATA, Type::TOKEN].contains(&ty)
}

impl Context {
    /// A constant expression as a reader finds it. Only what typed pointers and scalable splats needed is folded.
    pub fn checked_expr(&self, stated: Type, expr: &ConstExpr) -> Result<Const, &'static str> {
        let operands: smallvec::SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
        let type_of = |value: Value| value.as_const().map_or(Type::VOID, |constant| self.const_type(constant));
        let ty = self.result_type(expr.op, stated, &operands, type_of)?;
        let (first, rest) = expr.operands.split_first().ok_or("an expression needs an operand")?;
        require(
            expr.operands.iter().all(|&operand| self.const_depth(operand) < crate::MAX_NESTING),
            "the constant nests too deeply",
        )?;
        require(expr.in_range.as_ref().is_none_or(|range| range.0.slt(&range.1)), "inrange must end after it starts")?;
        let same_type = ty == self.const_type(*first);
        Ok(match (expr.op, self.const_kind(*first)) {
            (Op::Cast(CastOp::BitCast), _) if same_type => *first,
            (Op::Gep(_), _)
                if same_type && expr.in_range.is_none() && rest.iter().all(|&index| self.is_zero(index)) =>
            {
                *first
            }
            (Op::ShuffleVector(mask), ConstKind::Expr(ConstExpr { op: Op::InsertElement, operands, .. }))
                if self.is_zero(mask) && self.is_zero(operands[2]) =>
            {
                self.splat(ty, operands[1])
            }
            _ => self.expr(ty, expr),
        })
    }

    /// A `ptrauth` constant from its five operands.
    pub fn pointer_authentication(&self, operands: &[Const]) -> Result<Const, &'static str> {
        let is_int = |value: Const, ty: Type| self.const_type(value) == ty && self.as_int(value).is_some();
        let is_pointer =
            |value: Const| self.const_type(value).is_pointer() && self.const_depth(value) < crate::MAX_NESTING;
        match *operands {
            [pointer, key, discriminator, address, symbol]
                if [pointer, address, symbol].into_iter().all(is_pointer)
                    && is_int(key, Type::I32)
                    && is_int(discriminator, Type::I64) =>
            {
                Ok(self.constant(self.const_type(pointer), ConstKind::PtrAuth(operands)))
            }
            _ => Err("ptrauth takes a pointer, an i32 key, and optionally an i64 discriminator and two pointers"),
        }
    }

    /// Whether `zeroinitializer` can have this type. Only some target types forbid it.
    pub fn has_zero(&self, ty: Type) -> bool {
        let crate::TypeKind::Target(data) = self.type_kind(ty) else { return true };
        match &self[data.name] {
            b"spirv.Image" | b"spirv.SignedImage" | b"spirv.IntegralConstant" | b"spirv.Literal" => false,
            name => name.starts_with(b"spirv.") || name == b"aarch64.svcount" || name == b"riscv.vector.tuple",
        }
    }
}
