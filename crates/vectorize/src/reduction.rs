//! The operations by which many values come to one in any order.

use hone_edit::Builder;
use hone_ir::{BinaryOp, Const, Context, Flags, Float, Intrinsic, Op, Type, Value};

use crate::operation::{Opcode, Operation};
use crate::prices::{Amount, Prices};

#[derive(Clone, Copy, Debug)]
pub struct Reducer {
    /// With the flags that hold in any order.
    pub operation: Operation,
    /// What reduces the lanes of a vector.
    across: Intrinsic,
}

impl Reducer {
    /// Floats get here only if the caller has a reason to change their order; see [`is_exact`](Self::is_exact).
    pub fn of(operation: Operation) -> Option<Reducer> {
        use Intrinsic::*;
        let across = match operation.opcode {
            Opcode::Plain(Op::Binary(BinaryOp::Add)) => VectorReduceAdd,
            Opcode::Plain(Op::Binary(BinaryOp::Mul)) => VectorReduceMul,
            Opcode::Plain(Op::Binary(BinaryOp::And)) => VectorReduceAnd,
            Opcode::Plain(Op::Binary(BinaryOp::Or)) => VectorReduceOr,
            Opcode::Plain(Op::Binary(BinaryOp::Xor)) => VectorReduceXor,
            Opcode::Plain(Op::Binary(BinaryOp::FAdd)) => VectorReduceFadd,
            Opcode::Plain(Op::Binary(BinaryOp::FMul)) => VectorReduceFmul,
            Opcode::Intrinsic(Smin) => VectorReduceSmin,
            Opcode::Intrinsic(Smax) => VectorReduceSmax,
            Opcode::Intrinsic(Umin) => VectorReduceUmin,
            Opcode::Intrinsic(Umax) => VectorReduceUmax,
            Opcode::Intrinsic(Minnum) => VectorReduceFmin,
            Opcode::Intrinsic(Maxnum) => VectorReduceFmax,
            Opcode::Intrinsic(Minimum) => VectorReduceFminimum,
            Opcode::Intrinsic(Maximum) => VectorReduceFmaximum,
            _ => return None,
        };
        Some(Reducer { operation: Operation { flags: operation.flags & Flags::FAST_MATH, ..operation }, across })
    }

    /// Whether the operation's own flags allow any order.
    pub fn is_exact(self) -> bool {
        match self.across {
            Intrinsic::VectorReduceFadd | Intrinsic::VectorReduceFmul => self.operation.flags.contains(Flags::REASSOC),
            // What a signaling NaN does depends on where it comes.
            Intrinsic::VectorReduceFmin | Intrinsic::VectorReduceFmax => self.operation.flags.contains(Flags::NNAN),
            _ => true,
        }
    }

    /// The same operation with the flags that both have.
    pub fn with(self, other: Reducer) -> Option<Reducer> {
        let operation = Operation { flags: self.operation.flags & other.operation.flags, ..self.operation };
        (self.across == other.across).then_some(Reducer { operation, ..self })
    }

    /// The value that changes nothing. `None` where it does no harm to take a value twice instead.
    pub fn identity(self, ctx: &Context) -> Option<Const> {
        let ty = self.operation.ty;
        Some(match self.operation.as_binary()? {
            BinaryOp::Add | BinaryOp::Xor => ctx.zero(ty),
            BinaryOp::Mul => ctx.uint(ty, 1),
            BinaryOp::FAdd => ctx.float(ty, Float::zero(ty.float_format()?).with_sign(true)),
            BinaryOp::FMul => ctx.float(ty, Float::one(ty.float_format()?)),
            _ => return None,
        })
    }

    /// The lanes of a vector as one value.
    pub fn reduce(self, b: &mut Builder, vector: Value) -> Value {
        let Operation { ty, flags, .. } = self.operation;
        match self.identity(b.function.ctx).filter(|_| ty.is_float()) {
            Some(start) => b.intrinsic(self.across, ty, flags | Flags::REASSOC, &[start.into(), vector]),
            None => b.intrinsic(self.across, ty, flags, &[vector]),
        }
    }

    pub fn price_of_step(self, prices: &Prices, lanes: u32) -> u32 {
        prices.operation(self.operation, self.operation.ty, Amount::Varying, lanes)
    }

    pub fn price_of_reduce(self, prices: &Prices, lanes: u32) -> u32 {
        let ty = self.operation.ty;
        // The parts of a wide vector are combined first.
        let in_register = (lanes / prices.unit.registers_for(ty, lanes)).max(2);
        match prices.unit.cost([self.across.name(), ""], ty, in_register) {
            _ if ty == Type::I1 => 2,
            Some(cost) => cost + (lanes / in_register - 1) * self.price_of_step(prices, in_register),
            None => prices.unpack(ty, lanes) + (lanes - 1) * self.price_of_step(prices, 1),
        }
    }
}
