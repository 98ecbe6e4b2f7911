//! What operations cost. One simple instruction is the unit of every kind of cost.
//!
//! A pass adds only its own policy, such as what a call is worth to it beyond its size.

use std::cell::OnceCell;

use hone_ir::{BinaryOp, Body, CastOp, Global, Inst, Intrinsic, Module, Op, Type};

use crate::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostKind {
    /// Machine instructions.
    Size,
    /// Cycles until the result is there.
    Latency,
    /// For how long it keeps the processor from other work: the reciprocal of its throughput.
    Throughput,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Instruction(Op),
    Intrinsic(Intrinsic),
}

/// By [`CostKind`].
type Costs = [u32; 3];

const FREE: Costs = [0, 0, 0];
const SIMPLE: Costs = [1, 1, 1];
const MULTIPLICATION: Costs = [1, 3, 1];
const LOAD: Costs = [1, 4, 1];
const FLOAT: Costs = [1, 4, 1];
/// A product and a sum, or a conversion and the instruction that clears its target.
const TWO_FLOATS: Costs = [2, 8, 2];
/// It takes moves to fixed registers, or a multiplication and shifts.
const DIVISION: Costs = [4, 20, 4];
/// A division, a root or a function of the math library.
const SLOW_FLOAT: Costs = [1, 20, 4];
/// Of a constant length: a few loads and stores.
const BULK_ACCESS: Costs = [5, 5, 4];
/// Without its arguments and its callee's work.
const CALL: Costs = [1, 10, 4];

/// From so many cases on, a switch is a table and grows more slowly.
const CASES_OF_A_TABLE: u32 = 5;

/// Prices code for one function. It is cheap to make and to copy.
#[doc(alias = "TTI", alias = "TargetTransformInfo")]
#[derive(Clone, Copy)]
pub struct CostModel<'a> {
    module: &'a Module,
    function: &'a Global,
    /// Filled on demand: reading a processor's features takes longer than most passes on a small function.
    target: &'a OnceCell<Target>,
}

impl<'a> CostModel<'a> {
    #[inline]
    pub fn new(module: &'a Module, function: &'a Global, target: &'a OnceCell<Target>) -> CostModel<'a> {
        CostModel { module, function, target }
    }

    pub fn target(&self) -> &'a Target {
        self.target.get_or_init(|| Target::of(self.module, self.function))
    }

    /// The cost of an operation on values of a type, whatever its operands. It need not be in any function.
    #[inline]
    pub fn cost(&self, operation: Operation, ty: Type, kind: CostKind) -> u32 {
        let costs = match operation {
            Operation::Instruction(op) => of_op(op),
            Operation::Intrinsic(intrinsic) => of_intrinsic(intrinsic),
        };
        let once = costs[kind as usize];
        // The parts of a wide vector are worked on side by side.
        if ty.is_vector() && kind != CostKind::Latency { once.saturating_mul(self.registers_for(ty)) } else { once }
    }

    /// The cost of an instruction, in view of its operands. `body` may be one whose code is to move into the function.
    #[inline]
    pub fn of_inst(&self, body: &Body, inst: Inst, kind: CostKind) -> u32 {
        let (op, operands) = body.def(inst);
        let layout = self.module.layout();
        let ty = body.ty(inst);
        let is_size = kind == CostKind::Size;
        let is_free = match op {
            Op::Gep(_) => operands[1..].iter().all(|index| index.is_const()),
            // These mostly become part of a neighbour, but may leave it more work.
            Op::Cast(CastOp::ZExt | CastOp::SExt) => is_size && matches!(body.op(operands[0]), Op::Load(_)),
            Op::Cast(CastOp::Trunc) => is_size || ty.int_width().is_some_and(|width| layout.is_legal_int(width)),
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr) => {
                is_size || layout.bit_size(ty) == layout.bit_size(body.ty(operands[0]))
            }
            Op::Switch if is_size => {
                // Each case is a comparison and a branch, or an entry of the table.
                let cases = operands.len() as u32 / 2 - 1;
                return cases + cases.min(CASES_OF_A_TABLE);
            }
            Op::Store(_) => return self.cost(Operation::Instruction(op), body.ty(operands[0]), kind),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => return self.of_call(body, inst, kind),
            _ => false,
        };
        if is_free { 0 } else { self.cost(Operation::Instruction(op), ty, kind) }
    }

    /// Whether the machine code of an instruction calls a function.
    #[inline]
    pub fn is_lowered_to_call(&self, body: &Body, inst: Inst) -> bool {
        match body.intrinsic(inst) {
            Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => !body.operand(inst, 2).is_const(),
            Some(_) => false,
            None => body.op(inst).call_site().is_some() || body.op(inst) == Op::Binary(BinaryOp::FRem),
        }
    }

    fn of_call(&self, body: &Body, call: Inst, kind: CostKind) -> u32 {
        match body.intrinsic(call) {
            Some(intrinsic) if !self.is_lowered_to_call(body, call) => {
                self.cost(Operation::Intrinsic(intrinsic), body.ty(call), kind)
            }
            _ => CALL[kind as usize] + body.call_args(call).len() as u32,
        }
    }

    fn registers_for(&self, vector: Type) -> u32 {
        let bits = self.module.layout().bit_size(vector).unwrap_or(0);
        bits.div_ceil(self.target().vector_bits.into()).clamp(1, u16::MAX.into()) as u32
    }
}

#[inline]
fn of_op(op: Op) -> Costs {
    use BinaryOp::*;
    use CastOp::*;
    match op {
        Op::Phi | Op::Freeze | Op::ExtractValue(_) | Op::Cast(BitCast) => FREE,
        Op::Binary(Mul) => MULTIPLICATION,
        Op::Binary(UDiv | SDiv | URem | SRem) => DIVISION,
        Op::Binary(FAdd | FSub | FMul) | Op::FCmp(_) => FLOAT,
        Op::Cast(FpToUi | FpToSi | FpTrunc | FpExt) => FLOAT,
        Op::Cast(UiToFp | SiToFp) => TWO_FLOATS,
        Op::Binary(FDiv | FRem) => SLOW_FLOAT,
        Op::Load(_) => LOAD,
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => CALL,
        _ => SIMPLE,
    }
}

fn of_intrinsic(intrinsic: Intrinsic) -> Costs {
    use Intrinsic::*;
    match intrinsic {
        LifetimeStart | LifetimeEnd | Assume | NoaliasScopeDecl | Expect | IsConstant | Objectsize => FREE,
        Memcpy | Memmove | Memset => BULK_ACCESS,
        Fmuladd => TWO_FLOATS,
        Sqrt | Pow | Powi | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan => SLOW_FLOAT,
        _ => SIMPLE,
    }
}
