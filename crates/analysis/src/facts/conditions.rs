//! The branches and assumptions that govern a place, and what a condition tells of a value.

use hone_ir::{ApInt, BinaryOp, Block, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use hone_num::{ConstantRange, KnownBits};

use super::cache::{Conditions, Limits};
use super::{Facts, MAX_DEPTH};
use crate::pattern::{as_icmp, as_logic, as_not, other_operand, with_constant};

/// How many uses of a value are searched.
const MAX_USES: usize = 24;
/// How many instructions may lie between a place and a later one that is known to be reached.
const MAX_DISTANCE: usize = 16;
const MAX_LOGIC_DEPTH: u32 = 4;

impl Facts<'_> {
    /// The outcome that a condition is known to have here, from branches and assumptions.
    pub fn decided(&self, condition: Value) -> Option<bool> {
        let at = self.at?;
        if let Some(outcome) = self.outcome(condition, 0) {
            return Some(outcome);
        }
        let block = self.body.block_of(at);
        let (guard, outcome) = self.edge_condition(self.body.single_predecessor(block)?, block)?;
        self.implies(guard, outcome, condition)
    }

    /// Visits the conditions on `value`, or on a simple function of it, whose outcome is known here.
    #[inline]
    pub(super) fn each_condition(&self, value: Value, mut visit: impl FnMut(Value, bool)) {
        if !self.may_be_tested(value) {
            return;
        }
        let found = self.remembered(
            |cache| &cache.conditions,
            (value, 0),
            false,
            || {
                let mut found = Conditions::default();
                self.note(Limits::BLOCK);
                self.conditions_among_users(value, 2, &mut found);
                found
            },
        );
        found.into_iter().flatten().for_each(|(test, outcome)| visit(test, outcome));
    }

    fn conditions_among_users(&self, value: Value, steps: u32, found: &mut Conditions) {
        use BinaryOp::*;
        for user in self.body.users(value).take(MAX_USES) {
            let is_test = match self.body.op(user) {
                Op::ICmp(_) | Op::FCmp(_) => true,
                Op::Cast(CastOp::Trunc) => self.body.ty(user) == hone_ir::Type::I1,
                Op::Binary(And | Or | Xor | Add | Sub | Shl | LShr | AShr) | Op::FNeg => false,
                Op::Cast(CastOp::PtrToInt | CastOp::BitCast) => false,
                Op::Call(_) => match self.body.intrinsic(user) {
                    Some(Intrinsic::IsFpclass) => true,
                    Some(Intrinsic::Fabs | Intrinsic::Ctpop) => false,
                    _ => continue,
                },
                _ => continue,
            };
            if !is_test {
                let is_near = steps > 1 || steps == 1 && self.body.op(value) == Op::Cast(CastOp::PtrToInt);
                if is_near && self.may_be_tested(user.into()) {
                    self.conditions_among_users(user.into(), steps - 1, found);
                }
            } else if let Some(outcome) = self.outcome(user.into(), 0)
                && let Some(free) = found.iter_mut().find(|slot| slot.is_none())
            {
                *free = Some((user.into(), outcome));
            }
        }
    }

    /// The outcome that a branch on, or assumption of, this very condition fixes here.
    pub(super) fn outcome(&self, condition: Value, depth: u32) -> Option<bool> {
        let at = self.may_be_tested(condition).then_some(self.at)??;
        self.body.users(condition).take(MAX_USES).find_map(|user| match self.body.op(user) {
            Op::CondBr => {
                let (_, if_true, if_false) = self.body.as_cond_br(user).filter(|branch| branch.1 != branch.2)?;
                let taken = |to| self.edge_governs(self.body.block_of(user), to, self.body.block_of(at));
                if taken(if_true) { Some(true) } else { taken(if_false).then_some(false) }
            }
            Op::Call(_) => (self.body.intrinsic(user) == Some(Intrinsic::Assume)
                && self.body.operand(user, 0) == condition
                && self.assumption_holds(user))
            .then_some(true),
            _ if depth == MAX_LOGIC_DEPTH => None,
            _ => match as_logic(self.body, user.into()) {
                Some(logic) => self.outcome(user.into(), depth + 1).filter(|&outcome| outcome == logic.is_and),
                None => as_not(self.body, user.into()).and_then(|_| Some(!self.outcome(user.into(), depth + 1)?)),
            },
        })
    }

    /// Whether `block` is reached only by way of the one edge from `from` to `to`.
    fn edge_governs(&self, from: Block, to: Block, block: Block) -> bool {
        if from == block {
            return false;
        }
        let Some(dominators) = self.dominators else {
            let mut chain = std::iter::successors(Some(block), |&block| self.body.single_predecessor(block));
            return self.body.single_predecessor(to).is_some() && chain.by_ref().take(4).any(|block| block == to);
        };
        let mut entries = self.body.predecessors(to).enumerate();
        dominators.dominates(to, block)
            && entries.all(|(count, other)| count < MAX_USES && (other == from || dominators.dominates(to, other)))
    }

    /// Whether `inst` has always run by the time that this place is reached.
    pub(super) fn has_run(&self, inst: Inst) -> bool {
        let Some(at) = self.at.filter(|_| self.body.is_placed(inst)) else { return false };
        let (from, here) = (self.body.block_of(inst), self.body.block_of(at));
        match self.dominators {
            _ if from == here => {
                self.note(Limits::PLACE);
                self.body.comes_before(inst, at)
            }
            Some(dominators) => dominators.dominates(from, here),
            None => from == self.body.entry() || self.body.single_predecessor(here) == Some(from),
        }
    }

    /// Whether an `llvm.assume` has run or is sure to. It does not count for the instructions that state it, which it
    /// would fold away.
    pub(super) fn assumption_holds(&self, assume: Inst) -> bool {
        let Some(at) = self.at.filter(|_| self.body.is_placed(assume)) else { return false };
        self.has_run(assume)
            || self.body.block_of(at) == self.body.block_of(assume)
                && self.run_from(at).any(|inst| inst == assume)
                && !self.only_serves(at, assume, 0)
    }

    /// `first` and some of the instructions that are sure to run after it in its block.
    pub(super) fn run_from(&self, first: Inst) -> impl Iterator<Item = Inst> + '_ {
        let next = |&inst: &Inst| self.body.next(inst).filter(|_| self.module.always_continues(self.body, inst));
        std::iter::successors(Some(first), next).take(MAX_DISTANCE)
    }

    fn only_serves(&self, inst: Inst, assume: Inst, depth: u32) -> bool {
        let serves = |user: Inst| self.only_serves(user, assume, depth + 1);
        inst == assume
            || self.body.operand(assume, 0) == inst
            || depth == MAX_DEPTH
            || self.body.has_uses(inst) && self.body.users(inst).take(4).all(serves)
    }

    /// What the outcome of a condition tells, from what `test` learns of each of the comparisons that it is made of.
    pub(super) fn learn<T>(
        &self,
        (condition, outcome): (Value, bool),
        depth: u32,
        test: &dyn Fn(Value, bool) -> Option<T>,
        combine: &dyn Fn(T, T, bool) -> T,
    ) -> Option<T> {
        let part = |condition, outcome| self.learn((condition, outcome), depth + 1, test, combine);
        match as_logic(self.body, condition) {
            _ if depth == MAX_LOGIC_DEPTH => None,
            Some(logic) => match (part(logic.first, outcome), part(logic.second, outcome), logic.is_and == outcome) {
                (Some(first), Some(second), both_hold) => Some(combine(first, second, both_hold)),
                (first, second, both_hold) => first.or(second).filter(|_| both_hold),
            },
            None => match as_not(self.body, condition) {
                Some(inner) => part(inner, !outcome),
                None => test(condition, outcome),
            },
        }
    }

    pub(super) fn bits_given(&self, value: Value, guard: (Value, bool)) -> Option<KnownBits> {
        let combine = |a: KnownBits, b: KnownBits, both| if both { a.both(&b) } else { a.either(&b) };
        self.learn(guard, 0, &|test, outcome| self.bits_from_test(value, test, outcome), &combine)
    }

    pub(super) fn range_given(&self, value: Value, guard: (Value, bool)) -> Option<ConstantRange> {
        let combine = |a: ConstantRange, b: ConstantRange, both| if both { a.intersect(&b) } else { a.union(&b) };
        self.learn(guard, 0, &|test, outcome| self.range_from_test(value, test, outcome), &combine)
    }

    /// An integer constant, or null as the integer zero.
    pub(super) fn number(&self, value: Value) -> Option<ApInt> {
        self.int(value).or_else(|| self.ctx.is_zero(value).then(|| ApInt::zero(self.width(value))))
    }

    /// The ranges that each side of a comparison lies in, given its outcome.
    fn sides(
        &self,
        test: Value,
        outcome: bool,
        is_wanted: impl Fn(&Value) -> bool,
    ) -> Option<impl Iterator<Item = (Value, ConstantRange)>> {
        let (predicate, a, b) = as_icmp(self.body, test)?;
        let predicate = predicate.inverse_if(!outcome);
        let sides = [(predicate, a, b), (predicate.swapped(), b, a)]
            .into_iter()
            .filter(move |side| !side.1.is_const() && is_wanted(&side.1));
        Some(sides.map(move |(predicate, side, other)| {
            let region = match self.number(other) {
                Some(bound) if self.has(test, Flags::SAMESIGN) => {
                    let sign = IntPredicate::Slt.inverse_if(!bound.is_negative());
                    let half = ConstantRange::exact_region(sign, &ApInt::zero(bound.width()));
                    ConstantRange::exact_region(predicate, &bound).intersect(&half)
                }
                Some(bound) => ConstantRange::exact_region(predicate, &bound),
                None => {
                    let other = Facts { at: None, ..*self }.range_within(other, predicate.is_signed(), MAX_DEPTH - 1);
                    ConstantRange::allowed_region(predicate, &other)
                }
            };
            (side, region)
        }))
    }

    pub(super) fn range_from_test(&self, value: Value, test: Value, outcome: bool) -> Option<ConstantRange> {
        use BinaryOp::*;
        if let Some([source]) = self.body.matches(test, Op::Cast(CastOp::Trunc)) {
            let zero = ConstantRange::single(&ApInt::zero(self.width(value)));
            return (source == value && outcome).then(|| zero.inverse());
        }
        let mentions = move |&side: &Value| side == value || self.body.operands(side).contains(&value);

        self.sides(test, outcome, mentions)?.find_map(|(side, region)| {
            let is_part = |op| other_operand(self.body, side, op, value).is_some();
            match with_constant(self.body, side, Add) {
                _ if side == value => Some(region),
                Some((base, offset)) if base == value => Some(region.offset(&-offset)),
                _ if is_part(And) || is_part(LShr) || is_part(Sub) && self.has(side, Flags::NUW) => {
                    Some(ConstantRange::allowed_region(IntPredicate::Uge, &region))
                }
                _ if is_part(Or) || is_part(Add) && self.has(side, Flags::NUW) => {
                    Some(ConstantRange::allowed_region(IntPredicate::Ule, &region))
                }
                _ => None,
            }
        })
    }

    pub(super) fn bits_from_test(&self, value: Value, test: Value, outcome: bool) -> Option<KnownBits> {
        let width = self.width(value);
        if self.body.matches(test, Op::Cast(CastOp::Trunc)) == Some([value]) || test == value {
            let mut known = KnownBits::unknown(width);
            if self.has(test, Flags::NUW) {
                known.zero = ApInt::all_ones(width);
            }
            known.set_bit(0, outcome);
            return Some(known);
        }
        let (predicate, side, bound) = as_icmp(self.body, test)?;
        let from_range = || self.range_from_test(value, test, outcome).map(|range| range.known_bits());
        let Some(bound) = self.number(bound).filter(|_| side != value) else { return from_range() };
        let result = ConstantRange::exact_region(predicate.inverse_if(!outcome), &bound).known_bits();
        let is_value = |operand: Value| {
            operand == value
                || self.body.matches(operand, Op::Cast(CastOp::PtrToInt)) == Some([value])
                    && self.width(operand) == width
        };
        let (op, other) = match self.body.def(side) {
            (Op::Binary(op), &[a, b]) if is_value(a) => (op, b),
            (Op::Binary(op), &[a, b]) if is_value(b) && op.is_commutative() => (op, a),
            (Op::Cast(CastOp::Trunc), &[source]) if source == value => {
                return Some(result.map(|bits| bits.zext(width)));
            }
            _ => return is_value(side).then_some(result),
        };
        let other = self.int(other).map_or_else(|| KnownBits::unknown(width), |int| KnownBits::constant(&int));
        let amount = other.as_constant().and_then(ApInt::shift_amount);
        Some(match (op, amount) {
            (BinaryOp::And, _) => {
                // One tested bit that differs from the bound's is known too.
                let differs = predicate.inverse_if(!outcome) == IntPredicate::Ne && bound.is_subset_of(&other.one);
                match other.as_constant().filter(|mask| differs && mask.is_power_of_two()) {
                    Some(mask) => KnownBits { one: mask ^ &bound, zero: bound },
                    None => KnownBits { zero: result.zero & other.one, one: result.one },
                }
            }
            (BinaryOp::Or, _) => KnownBits { zero: result.zero, one: result.one & other.zero },
            (BinaryOp::Xor, _) => result.xor(&other),
            (BinaryOp::Shl, Some(amount)) => result.map(|bits| bits.lshr(amount)),
            (BinaryOp::LShr | BinaryOp::AShr, Some(amount)) => result.map(|bits| bits.shl(amount)),
            _ => return from_range(),
        })
    }
}
