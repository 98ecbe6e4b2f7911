//! Where undef and poison can come from, and where poison must go.

use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Value};

use super::{Facts, MAX_DEPTH, MAX_PHI_INPUTS, TWO_STEPS_LEFT};
use crate::pattern::as_checked;

/// How many uses of a value are searched for one that needs it to be defined.
const MAX_USES: usize = 8;
/// From this depth on, the uses of an operand are not searched.
const MAX_VOUCHING_DEPTH: u32 = 2;
/// How many operands away from either of two values the poison of one is traced to the other.
const MAX_TRACING_DEPTH: u32 = 3;
/// The depth to start from, to ask on the way whether a value is ever poison.
const FOUR_STEPS_LEFT: u32 = MAX_DEPTH - 4;

/// What a value is to be free of.
#[derive(Clone, Copy, PartialEq)]
enum Hazard {
    Undef,
    Poison,
    Either,
}

impl Facts<'_> {
    /// Whether every use sees the same value, which may be poison.
    pub fn is_not_undef(&self, value: Value) -> bool {
        self.is_free_of(Hazard::Undef, value, 0)
    }

    pub fn is_not_poison(&self, value: Value) -> bool {
        self.is_free_of(Hazard::Poison, value, 0)
    }

    /// Neither undef nor poison.
    pub fn is_well_defined(&self, value: Value) -> bool {
        self.is_free_of(Hazard::Either, value, 0)
    }

    fn is_free_of(&self, hazard: Hazard, value: Value, depth: u32) -> bool {
        if let Some(constant) = value.as_const() {
            return match hazard {
                _ if constant.is_inline() => true,
                Hazard::Undef => !self.ctx.contains_undef(constant),
                Hazard::Poison if self.ctx.is_undef(constant) => true,
                _ => self.folder().is_well_defined(constant),
            };
        }
        if self.declared_well_defined(value) {
            return true;
        }
        depth < MAX_DEPTH && value.as_inst().is_some_and(|inst| self.is_made_free_of(hazard, inst, depth))
            || depth < MAX_VOUCHING_DEPTH && self.is_vouched_for(value, hazard)
    }

    /// Whether an instruction neither creates the hazard nor gets it from an operand.
    fn is_made_free_of(&self, hazard: Hazard, inst: Inst, depth: u32) -> bool {
        match self.body.def(inst) {
            (Op::Freeze | Op::Alloca { .. }, _) => true,
            (Op::Phi, inputs) => {
                if inputs.len() > MAX_PHI_INPUTS || depth >= TWO_STEPS_LEFT {
                    return false;
                }
                // Fast-math flags let even a phi make poison.
                let is_clean = hazard == Hazard::Undef || !self.can_create_poison(inst, true);
                is_clean
                    && self.body.incoming(inst).all(|(input, from)| {
                        let there = Facts { at: self.body.terminator(from), ..*self };
                        input == inst || there.is_free_of(hazard, input, TWO_STEPS_LEFT)
                    })
            }
            (op, operands) => {
                let inputs = if matches!(op, Op::Call(_)) { self.body.call_args(inst) } else { operands };
                let is_clean = match hazard {
                    Hazard::Undef => self.is_function_of_operands(inst),
                    Hazard::Poison | Hazard::Either => !self.can_create_poison(inst, true),
                };
                is_clean && inputs.iter().all(|&input| self.is_free_of(hazard, input, depth + 1))
            }
        }
    }

    /// Whether the program has undefined behaviour unless the value is well defined.
    fn is_vouched_for(&self, value: Value, hazard: Hazard) -> bool {
        let start = value.as_inst().or(self.body.first(self.body.entry()));
        let follows_definition = |user: Inst| {
            let Some(start) = start.filter(|&start| self.body.is_placed(start)) else { return false };
            self.body.block_of(start) == self.body.block_of(user) && self.run_from(start).any(|inst| inst == user)
        };
        let is_demanded = |value: Value| {
            self.body.uses(value).take(MAX_USES).any(|used| {
                let user = self.body.user(used);
                self.needs_defined(user, self.body.operand_index(used), hazard == Hazard::Poison)
                    && self.body.is_placed(user)
                    && (self.has_run(user) || follows_definition(user))
            })
        };
        // Only poison is sure to get through a user: `and undef, 0` is well defined.
        let poisons_demanded = |used| {
            let user = self.body.user(used);
            self.propagates_poison(user, self.body.operand_index(used)) && is_demanded(user.into())
        };
        is_demanded(value) || hazard == Hazard::Poison && self.body.uses(value).take(MAX_USES).any(poisons_demanded)
    }

    /// Whether an undefined operand is undefined behaviour; `poison` if it is known to be poison, not undef.
    fn needs_defined(&self, inst: Inst, index: usize, poison: bool) -> bool {
        match self.body.op(inst) {
            Op::Load(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::CondBr | Op::Switch => index == 0,
            Op::Store(_) => index == 1,
            Op::Binary(op) => op.is_division() && index == 1 && poison,
            Op::Call(_) | Op::Invoke(_) => self.argument_is_noundef(inst, index),
            _ => false,
        }
    }

    /// Whether the result is made of the operands alone, so that it is undef only if one of them is.
    fn is_function_of_operands(&self, inst: Inst) -> bool {
        match self.body.op(inst) {
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Phi | Op::Freeze => {
                true
            }
            Op::Gep(_) | Op::ShuffleVector(_) | Op::ExtractElement | Op::InsertElement => true,
            Op::ExtractValue(_) | Op::InsertValue(_) => true,
            Op::Call(_) => self.body.intrinsic(inst).is_some_and(|intrinsic| {
                is_arithmetic(intrinsic) || matches!(intrinsic, Intrinsic::VectorReverse | Intrinsic::Vscale)
            }),
            _ => false,
        }
    }

    /// Whether the result can be poison or undef although no operand is. Without `with_flags`, the answer is for the
    /// instruction stripped of its flags, and of the attributes and metadata that constrain its result.
    pub fn can_create_poison(&self, inst: Inst, with_flags: bool) -> bool {
        if with_flags
            && (self.body.flags(inst).intersects(Flags::POISON_GENERATING) || self.result_is_constrained(inst))
        {
            return true;
        }
        let is_below = |index: Value, limit: u32| {
            let fits = |&lane: &Value| self.ctx.as_int(lane).is_some_and(|lane| lane.limited(limit) < limit);
            self.constant_lanes(index).is_some_and(|lanes| lanes.iter().all(fits))
        };
        let is_lane_of =
            |index, vector| self.ctx.lanes(self.body.ty(vector)).is_some_and(|lanes| is_below(index, lanes.min));
        match self.body.def(inst) {
            (Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), &[a, amount]) => {
                !is_below(amount, self.width(a))
            }
            (Op::Cast(op), _) => matches!(op, CastOp::FpToSi | CastOp::FpToUi | CastOp::AddrSpaceCast),
            (Op::ShuffleVector(mask), _) => self.ctx.contains_undef_or_poison(mask),
            (Op::ExtractElement | Op::InsertElement, &[vector, .., index]) => !is_lane_of(index, vector),
            (Op::Call(_), &[a, b, ..]) => match self.body.intrinsic(inst) {
                Some(Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Abs) => !self.ctx.is_zero(b),
                Some(Intrinsic::SshlSat | Intrinsic::UshlSat) => !is_below(b, self.width(a)),
                _ => !self.is_function_of_operands(inst),
            },
            _ => !self.is_function_of_operands(inst),
        }
    }

    /// Whether a poison lane in this operand makes that lane of the result poison.
    pub fn propagates_poison(&self, inst: Inst, index: usize) -> bool {
        match self.body.op(inst) {
            Op::Cast(CastOp::BitCast) => {
                self.ctx.lanes(self.body.ty(inst)) == self.ctx.lanes(self.body.ty(self.body.operand(inst, 0)))
            }
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_) => true,
            Op::Select => index == 0,
            Op::Call(_) => self.body.intrinsic(inst).is_some_and(is_arithmetic),
            _ => false,
        }
    }

    /// Whether `b` is poison whenever `a` is.
    pub fn implies_poison(&self, a: Value, b: Value) -> bool {
        self.poison_reaches(a, b, 0)
    }

    fn poison_reaches(&self, a: Value, b: Value, depth: u32) -> bool {
        if self.feeds(a, b, 0) || (Facts { at: None, ..*self }).is_free_of(Hazard::Poison, a, FOUR_STEPS_LEFT) {
            return true;
        }
        // Otherwise its poison must come from an operand, and that of each operand must reach `b`.
        let Some(inst) = a.as_inst() else { return false };
        // The operands of a phi may be from an earlier trip round a loop.
        if depth >= MAX_TRACING_DEPTH || self.body.op(inst) == Op::Phi {
            return false;
        }
        let is_lane_wise = self.propagates_poison(inst, 0) || !self.body.ty(b).is_vector();
        is_lane_wise
            && !self.can_create_poison(inst, true)
            && self.body.operands(inst).iter().all(|&operand| self.poison_reaches(operand, b, depth + 1))
    }

    /// Whether `b` is computed from `a` by operations that pass poison on.
    fn feeds(&self, a: Value, b: Value, depth: u32) -> bool {
        if a == b {
            return true;
        }
        let Some(inst) = b.as_inst().filter(|_| depth < MAX_TRACING_DEPTH) else { return false };
        match self.body.def(inst) {
            // The result and the overflow bit are poison together.
            (Op::ExtractValue(_), &[call]) if as_checked(self.body, call).is_some() => {
                matches!(self.body.def(a), (Op::ExtractValue(_), &[other]) if other == call)
                    || self.feeds(a, call, depth + 1)
            }
            (_, operands) => (0..)
                .zip(operands)
                .any(|(index, &operand)| self.propagates_poison(inst, index) && self.feeds(a, operand, depth + 1)),
        }
    }
}

/// Whether the intrinsic computes each lane of its result from that lane of its arguments, poison included.
fn is_arithmetic(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, Abs | Ctlz | Cttz | Ctpop | Bswap | Bitreverse | Fshl | Fshr | Scmp | Ucmp | Ptrmask)
        || matches!(intrinsic, Smin | Smax | Umin | Umax | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat)
        || matches!(intrinsic, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow)
        || matches!(intrinsic, UaddWithOverflow | UsubWithOverflow | UmulWithOverflow)
        || matches!(
            intrinsic,
            Fabs | Copysign | Sqrt | Fma | Fmuladd | Canonicalize | IsFpclass | FptosiSat | FptouiSat
        )
        || matches!(intrinsic, Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint | Ldexp | Pow | Powi)
        || matches!(intrinsic, Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum)
        || matches!(intrinsic, Sin | Cos | Exp | Exp2 | Exp10 | Log | Log2 | Log10)
}
