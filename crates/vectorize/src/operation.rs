//! What a scalar instruction does, in a form that can be priced and written for any number of lanes.

use hone_edit::Builder;
use hone_ir::{BinaryOp, Body, CastOp, Context, Flags, Inst, Intrinsic, Lanes, Op, Type, Value};

/// The program's vectors of more lanes are left alone.
pub const MAX_LANES: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Plain(Op),
    Intrinsic(Intrinsic),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operation {
    pub opcode: Opcode,
    /// Of one lane of the result.
    pub ty: Type,
    pub flags: Flags,
}

/// Whether a vector can have lanes of the type.
pub fn is_lane(ty: Type) -> bool {
    ty.is_int() || ty.is_float() || ty.is_pointer()
}

/// One lane stands for the scalar type itself.
pub fn vector_of(ctx: &Context, lane: Type, lanes: u32) -> Type {
    if lanes == 1 { lane } else { ctx.vector_type(lane, Lanes::fixed(lanes)) }
}

/// The operands of an instruction without its callee.
pub fn inputs(body: &Body, inst: Inst) -> &[Value] {
    if body.call_site(inst).is_some() { body.call_args(inst) } else { body.operands(inst) }
}

/// A shuffle of so many lanes, each from where `source` says. Without a second vector it reads poison there.
pub fn shuffle(b: &mut Builder, first: Value, second: Option<Value>, lanes: u32, source: impl Fn(u32) -> u32) -> Value {
    let ctx = b.function.ctx;
    let mask: Vec<Option<u32>> = (0..lanes).map(|lane| Some(source(lane))).collect();
    b.shuffle(first, second.unwrap_or(ctx.poison(b.ty(first)).into()), ctx.shuffle_mask(&mask))
}

pub fn extract(b: &mut Builder, vector: Value, lane: u32) -> Value {
    b.extract_element(vector, b.function.ctx.uint(Type::I64, lane.into()))
}

pub fn insert(b: &mut Builder, vector: Value, scalar: Value, lane: u32) -> Value {
    b.insert_element(vector, scalar, b.function.ctx.uint(Type::I64, lane.into()))
}

/// A vector of a type that begins with the scalars. Its other lanes are poison.
pub fn build(b: &mut Builder, ty: Type, scalars: &[Value]) -> Value {
    let empty = b.function.ctx.poison(ty).into();
    (0..).zip(scalars).fold(empty, |vector, (lane, &scalar)| insert(b, vector, scalar, lane))
}

impl Operation {
    pub fn plain(op: Op, ty: Type) -> Operation {
        Operation { opcode: Opcode::Plain(op), ty, flags: Flags::NONE }
    }

    pub fn binary(op: BinaryOp, ty: Type) -> Operation {
        Operation::plain(Op::Binary(op), ty)
    }

    /// `None` unless the instruction works on scalars, and has a form that does the same to each lane of vectors.
    pub fn of(body: &Body, inst: Inst) -> Option<Operation> {
        let opcode = Operation::opcode(body, inst)?;
        let is_scalar = is_lane(body.ty(inst)) && inputs(body, inst).iter().all(|&input| is_lane(body.ty(input)));
        is_scalar.then(|| Operation { opcode, ty: body.ty(inst), flags: body.flags(inst) })
    }

    /// What an instruction does to each lane of fixed vectors.
    pub fn of_vectors(body: &Body, inst: Inst) -> Option<Operation> {
        let ctx = body.ctx();
        let opcode = Operation::opcode(body, inst)?;
        let lanes = ctx.fixed_lanes(body.ty(inst))?;
        let keeps_lanes = !matches!(opcode, Opcode::Plain(Op::Cast(_)))
            || ctx.fixed_lanes(body.ty(body.operand(inst, 0))) == Some(lanes);
        keeps_lanes.then(|| Operation { opcode, ty: ctx.scalar(body.ty(inst)), flags: body.flags(inst) })
    }

    fn opcode(body: &Body, inst: Inst) -> Option<Opcode> {
        Some(match body.op(inst) {
            op @ (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_)) => Opcode::Plain(op),
            op @ (Op::Select | Op::Freeze | Op::Gep(_)) => Opcode::Plain(op),
            Op::Call(_) if !body.has_bundles(inst) && !body.is_must_tail(inst) => {
                Opcode::Intrinsic(body.intrinsic(inst).filter(|intrinsic| intrinsic.is_lanewise())?)
            }
            _ => return None,
        })
    }

    /// Whether an operand is one scalar for all lanes.
    pub fn needs_scalar(self, index: usize) -> bool {
        matches!(self.opcode, Opcode::Intrinsic(intrinsic) if intrinsic.has_scalar_argument(index))
    }

    /// Whether an operand may be, as long as another is a vector.
    pub fn allows_scalar(self, index: usize) -> bool {
        match self.opcode {
            Opcode::Plain(Op::Gep(_)) => true,
            Opcode::Plain(Op::Select) => index == 0,
            _ => self.needs_scalar(index),
        }
    }

    /// Whether two runs on the same operands agree, whatever later passes and the back end make of each.
    pub fn has_one_result(self) -> bool {
        use Intrinsic::*;
        let is_exact = |intrinsic: Intrinsic| {
            matches!(
                intrinsic,
                Fabs | Copysign | Sqrt | Fma | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven
            )
        };
        match self.opcode {
            _ if self.flags.intersects(Flags::FAST_MATH - Flags::POISON_GENERATING) && self.ty.is_float() => false,
            Opcode::Intrinsic(intrinsic) => !self.ty.is_float() || is_exact(intrinsic),
            Opcode::Plain(op) => op != Op::Freeze,
        }
    }

    /// A division or a remainder of integers, which may trap.
    pub fn is_division(self) -> bool {
        self.as_binary().is_some_and(BinaryOp::is_division)
    }

    pub fn as_binary(self) -> Option<BinaryOp> {
        if let Opcode::Plain(Op::Binary(op)) = self.opcode { Some(op) } else { None }
    }

    pub fn as_cast(self) -> Option<CastOp> {
        if let Opcode::Plain(Op::Cast(op)) = self.opcode { Some(op) } else { None }
    }

    pub fn emit(self, b: &mut Builder, lanes: u32, operands: &[Value]) -> Value {
        let ty = vector_of(b.function.ctx, self.ty, lanes);
        match self.opcode {
            Opcode::Plain(Op::Cast(op)) => b.cast(op, self.flags, operands[0], ty),
            Opcode::Plain(op) => b.value(op, ty, self.flags, operands),
            Opcode::Intrinsic(intrinsic) => b.intrinsic(intrinsic, ty, self.flags, operands),
        }
    }
}
