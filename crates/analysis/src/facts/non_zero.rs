//! Values that are not zero or null, and values that differ.

use hone_ir::{BinaryOp, CastOp, Const, Flags, IntPredicate, Intrinsic, Op, Value, require};
use hone_num::KnownBits;

use super::cache::Limits;
use super::{Facts, MAX_DEPTH, TWO_STEPS_LEFT};
use crate::pattern::{as_checked, as_field, as_icmp, as_recurrence, other_operand};

/// How many inputs two phis may have, to be compared edge by edge.
const MAX_PAIRED_INPUTS: usize = 4;

impl Facts<'_> {
    /// Of an integer, a pointer or a vector of them.
    pub fn is_non_zero(&self, value: Value) -> bool {
        self.non_zero(value, 0)
    }

    pub(super) fn non_zero(&self, value: Value, depth: u32) -> bool {
        if let Some((_, small)) = value.as_const().and_then(Const::as_small_int) {
            return small != 0;
        }
        if let Some(lanes) = self.constant_lanes(value) {
            return lanes.iter().all(|&lane| self.lane_non_zero(lane));
        }
        self.note(Limits::VERSION);
        let is_pointer = self.is_pointer(value);
        if is_pointer && self.declared_non_null(value) {
            return true;
        }
        let fact = self.fact_within(value, depth);
        let is_stated = || self.declared_range(value).is_some_and(|range| !range.contains_zero());
        if fact.map_or_else(is_stated, |fact| fact.is_non_zero()) {
            return true;
        }
        if depth < MAX_DEPTH && self.defined_non_zero(value, depth) {
            return true;
        }
        fact.is_none() && self.wide_non_zero(value, depth) || is_pointer && self.used_as_non_null(value)
    }

    /// Of a scalar constant. Only the folder knows of addresses and expressions.
    fn lane_non_zero(&self, lane: Value) -> bool {
        if let Some(int) = self.int(lane) {
            return !int.is_zero();
        }
        let Some(constant) = lane.as_const() else { return false };
        let null = self.ctx.zero(self.body.ty(lane));
        let is_comparable = self.is_pointer(lane) || self.ctx.contains_expr(constant);
        is_comparable && self.folder().icmp(IntPredicate::Ne, Flags::NONE, constant, null) == Some(Const::TRUE)
    }

    /// What a fact would tell, for a value that is too wide to have one.
    fn wide_non_zero(&self, value: Value, depth: u32) -> bool {
        let mut tested = false;
        self.each_condition(value, |test, outcome| tested |= self.excludes_zero(value, (test, outcome)));
        tested || self.bits(value, depth).is_non_zero()
    }

    fn excludes_zero(&self, value: Value, guard: (Value, bool)) -> bool {
        self.range_given(value, guard).is_some_and(|range| !range.contains_zero())
    }

    fn defined_non_zero(&self, value: Value, depth: u32) -> bool {
        use Intrinsic::*;
        let of = |operand| self.non_zero(operand, depth + 1);
        match self.body.def(value) {
            (Op::Leaf | Op::Load(_), _) => false,
            (Op::Binary(op), &[a, b]) => self.operator_non_zero(op, self.body.flags(value), a, b, depth),
            (Op::Cast(CastOp::ZExt | CastOp::SExt), &[source]) => of(source),
            (Op::Cast(CastOp::Trunc), &[source]) => self.body.flags(value).intersects(Flags::NO_WRAP) && of(source),
            (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), &[source]) => {
                self.width(source) <= self.width(value) && of(source)
            }
            // Each lane of the result holds whole lanes of the source.
            (Op::Cast(CastOp::BitCast), &[source]) => {
                let from = self.ctx.int_width(self.body.ty(source));
                from.is_some_and(|from| self.width(value).is_multiple_of(from)) && of(source)
            }
            (Op::Gep(element), operands) => {
                // With `nuw` an address only grows. No object holds null, so `inbounds` cannot lead to or from it.
                let cannot_reach_null =
                    self.has(value, Flags::NUW) || self.has(value, Flags::INBOUNDS) && !self.null_is_valid(value);
                let moves = || match *operands {
                    [_, index] => self.module.layout().alloc_size(element).is_some_and(|size| size != 0) && of(index),
                    _ => false,
                };
                cannot_reach_null && (of(operands[0]) || moves())
            }
            (Op::ExtractValue(_), _) => {
                match as_field(self.body, value, 0).and_then(|call| as_checked(self.body, call)) {
                    Some((op, _, a, b)) => self.operator_non_zero(op, Flags::NONE, a, b, depth),
                    None => false,
                }
            }
            (Op::Phi, _) if self.recurrence_non_zero(value) => true,
            (Op::Call(_), operands) if let Some(intrinsic) = self.body.intrinsic(value) => {
                let (a, b) = (operands[0], operands[1.min(operands.len() - 1)]);
                let sign = |operand| self.bits(operand, depth + 1).sign();
                match intrinsic {
                    Abs | Bswap | Bitreverse | Ctpop | SshlSat | UshlSat | VectorReduceOr | VectorReverse | Expect => {
                        of(a)
                    }
                    VectorReduceUmax | VectorReduceUmin | VectorReduceSmax | VectorReduceSmin => of(a),
                    LaunderInvariantGroup | StripInvariantGroup | ThreadlocalAddress => of(a),
                    Fshl | Fshr => self.same(a, b) && of(a),
                    UaddSat | Umax => of(b) || of(a) || self.is_zero_test_of(a, b) || self.is_zero_test_of(b, a),
                    SaddSat => self.operator_non_zero(BinaryOp::Add, Flags::NSW, a, b, depth),
                    SsubSat | Scmp | Ucmp => self.differ(a, b, depth + 1),
                    Smax => of(b) && (sign(b) == Some(false) || of(a)) || sign(a) == Some(false) && of(a),
                    Smin => sign(a) == Some(true) || sign(b) == Some(true) || of(b) && of(a),
                    Umin => of(b) && of(a),
                    Ctlz => sign(a) == Some(false),
                    Cttz => self.bits(a, depth + 1).bit(0) == Some(false),
                    Vscale => true,
                    _ => false,
                }
            }
            _ => self.choices(value, depth).is_some_and(|choices| {
                choices.iter().all(|choice| {
                    let is_guarded = choice.guard.is_some_and(|guard| self.excludes_zero(choice.value, guard));
                    is_guarded && choice.trusts_guard(value) || choice.facts.non_zero(choice.value, choice.depth)
                })
            }),
        }
    }

    /// Whether `test` extends `x == 0`.
    fn is_zero_test_of(&self, test: Value, x: Value) -> bool {
        let (Op::Cast(CastOp::ZExt | CastOp::SExt), &[compare]) = self.body.def(test) else { return false };
        let Some((IntPredicate::Eq, a, b)) = as_icmp(self.body, compare) else { return false };
        self.ctx.is_zero(b) && self.same(a, x)
    }

    fn operator_non_zero(&self, op: BinaryOp, flags: Flags, a: Value, b: Value, depth: u32) -> bool {
        use BinaryOp::*;
        let of = |operand| self.non_zero(operand, depth + 1);
        let bits = |operand| self.bits(operand, depth + 1);
        // Of `x` and `ext(x == 0)`, exactly one is zero.
        let fills_in_zero = || self.is_zero_test_of(a, b) || self.is_zero_test_of(b, a);
        match op {
            // Of two values that differ, one is not zero.
            Or => {
                of(b) || of(a) || fills_in_zero() || !b.is_const() && self.differ(a, b, (depth + 1).max(TWO_STEPS_LEFT))
            }
            Sub if self.ctx.is_zero(a) => of(b),
            Sub | Xor => fills_in_zero() || self.differ(a, b, depth + 1),
            Add if flags.contains(Flags::NUW) => of(b) || of(a) || fills_in_zero(),
            Add => {
                let (left, right) = (bits(a), bits(b));
                // Two negative numbers add up to zero only if both are the least.
                let above_least = |known: &KnownBits| known.one.count_ones() > 1;
                // The negation of a power of two is negative.
                let is_step = |x, other: &KnownBits| other.is_non_negative() && self.power_of_two(x, false, depth + 1);
                match (left.sign(), right.sign()) {
                    (Some(false), Some(false)) => of(b) || of(a),
                    (Some(true), Some(true)) => flags.contains(Flags::NSW) || above_least(&left) || above_least(&right),
                    _ => fills_in_zero() || is_step(a, &right) || is_step(b, &left),
                }
            }
            Mul => {
                let (left, right) = (bits(a), bits(b));
                // The lowest set bits of the factors make that of the product.
                if left.max_trailing_zeros() + right.max_trailing_zeros() < left.width() {
                    return true;
                }
                // An odd factor has an inverse, so it takes only zero to zero.
                let has_odd_factor = left.bit(0) == Some(true) || right.bit(0) == Some(true);
                (flags.intersects(Flags::NO_WRAP) || has_odd_factor) && of(b) && of(a)
            }
            Shl | LShr | AShr if flags.intersects(Flags::NO_WRAP | Flags::EXACT) => of(a),
            Shl | LShr | AShr => {
                let known = bits(a);
                if known.is_unknown() {
                    return false;
                }
                let farthest = bits(b).max(false).limited(known.width() - 1);
                let (survivors, spare) = match op {
                    Shl => (known.one.shl(farthest), known.min_leading_zeros()),
                    _ => (known.one.lshr(farthest), known.min_trailing_zeros()),
                };
                // A known one outlasts the farthest shift, or only zeros are shifted out.
                !survivors.is_zero() || spare >= farthest && of(a)
            }
            UDiv | SDiv if flags.contains(Flags::EXACT) => of(a),
            UDiv => bits(a).compare(IntPredicate::Uge, &bits(b)) == Some(true),
            _ => false,
        }
    }

    /// Whether a phi starts from a constant other than zero, and no step can take it to zero.
    fn recurrence_non_zero(&self, phi: Value) -> bool {
        use BinaryOp::*;
        let Some(recurrence) = as_recurrence(self.body, phi) else { return false };
        let (flags, step) = (self.body.flags(recurrence.update), self.int(recurrence.step));
        let Some(start) = self.int(recurrence.start).filter(|start| !start.is_zero()) else { return false };
        match recurrence.op {
            Add if flags.contains(Flags::NUW) => true,
            Add => flags.contains(Flags::NSW) && step.is_some_and(|step| step.is_negative() == start.is_negative()),
            Mul => flags.intersects(Flags::NO_WRAP) && step.is_some_and(|step| !step.is_zero()),
            Shl | LShr | AShr => flags.intersects(Flags::NO_WRAP | Flags::EXACT),
            op => op == Or,
        }
    }

    /// Whether two integers or pointers differ in every lane.
    pub(super) fn differ(&self, a: Value, b: Value, depth: u32) -> bool {
        if a == b || depth >= MAX_DEPTH {
            return false;
        }
        if self.ctx.is_zero(a) || self.ctx.is_zero(b) {
            return self.non_zero(if self.ctx.is_zero(a) { b } else { a }, depth);
        }
        if let Some((a, b)) = self.injective_inputs(a, b, depth) {
            return self.differ(a, b, depth + 1);
        }
        if self.is_change_of(a, b, depth) || self.is_change_of(b, a, depth) {
            return true;
        }
        if self.bits(b, depth).compare(IntPredicate::Ne, &self.bits(a, depth)) == Some(true) {
            return true;
        }
        let deeper = depth + 2;
        match (self.body.def(a), self.body.def(b), a.as_inst().zip(b.as_inst())) {
            ((Op::Phi, inputs), (Op::Phi, _), Some((a, b))) if self.body.block_of(a) == self.body.block_of(b) => {
                let differ_on_edge = |(input, from)| {
                    let there = Facts { at: self.body.terminator(from), ..*self };
                    let Some(other) = self.body.incoming_value(b, from) else { return false };
                    there.differ(input, other, deeper.max(TWO_STEPS_LEFT))
                };
                inputs.len() <= MAX_PAIRED_INPUTS && self.body.incoming(a).all(differ_on_edge)
            }
            ((Op::Select, &[condition, x, y]), (Op::Select, &[other, p, q]), _) if self.same(condition, other) => {
                self.differ(x, p, deeper) && self.differ(y, q, deeper)
            }
            ((Op::Select, &[_, x, y]), ..) => self.differ(x, b, deeper) && self.differ(y, b, deeper),
            (_, (Op::Select, &[_, x, y]), _) => self.differ(a, x, deeper) && self.differ(a, y, deeper),
            _ => self.related_by_conditions(IntPredicate::Ne, a, b) == Some(true),
        }
    }

    /// Whether `changed` is computed from `x` in a way that never gives `x`.
    fn is_change_of(&self, changed: Value, x: Value, depth: u32) -> bool {
        use BinaryOp::*;
        let Op::Binary(op) = self.body.op(changed) else { return false };
        let Some(by) = other_operand(self.body, changed, op, x) else { return false };
        let flags = self.body.flags(changed);
        let of = |operand| self.non_zero(operand, depth + 1);
        let changes = match op {
            Add | Sub | Xor => of(by),
            Or => flags.contains(Flags::DISJOINT) && of(by),
            Mul => flags.intersects(Flags::NO_WRAP) && self.int(by).is_some_and(|by| !by.is_one()) && of(x),
            // A shift to the left moves the lowest set bit, and one to the right the highest.
            Shl | LShr => of(by) && of(x),
            _ => false,
        };
        changes && self.same(x, x)
    }

    /// If `a` and `b` apply one injective function, its two inputs.
    fn injective_inputs(&self, a: Value, b: Value, depth: u32) -> Option<(Value, Value)> {
        use BinaryOp::*;
        let ((op, left), (other, right)) = (self.body.def(a), self.body.def(b));
        let shared = self.body.flags(a) & self.body.flags(b);
        match (op, left, right) {
            _ if op != other => None,
            (Op::Cast(CastOp::ZExt | CastOp::SExt), &[x], &[y]) => {
                (self.body.ty(x) == self.body.ty(y)).then_some((x, y))
            }
            (Op::Cast(CastOp::PtrToInt), &[x], &[y]) => {
                (self.body.ty(x) == self.body.ty(y) && self.width(x) <= self.width(a)).then_some((x, y))
            }
            (Op::Binary(op), &[x, y], &[p, q]) => {
                // The two operands that must be one value, then the two inputs.
                let pairs = [(y, q, x, p), (x, p, y, q), (x, q, y, p), (y, p, x, q)];
                let count = match op {
                    _ if op.is_commutative() => 4,
                    Sub => 2,
                    _ => 1,
                };
                let &(fixed, _, x, y) = pairs[..count].iter().find(|pair| self.same(pair.0, pair.1))?;
                let is_injective = match op {
                    Add | Sub | Xor => true,
                    Mul => {
                        self.int(fixed).is_some_and(|factor| factor.bit(0))
                            || shared.intersects(Flags::NO_WRAP) && self.non_zero(fixed, depth + 1)
                    }
                    _ => shared.intersects(Flags::NO_WRAP | Flags::EXACT | Flags::DISJOINT),
                };
                is_injective.then_some((x, y))
            }
            (Op::Phi, ..) => self.injective_starts(a, b),
            _ => None,
        }
    }

    /// The starts of two recurrences that take the same injective step together. If those differ, so do all their
    /// values.
    fn injective_starts(&self, a: Value, b: Value) -> Option<(Value, Value)> {
        let (a_phi, b_phi) = (a.as_inst()?, b.as_inst()?);
        require(self.body.block_of(a_phi) == self.body.block_of(b_phi))?;
        let (first, second) = (as_recurrence(self.body, a)?, as_recurrence(self.body, b)?);
        let start_together = self.body.incoming(a_phi).all(|(input, from)| {
            (input == first.start) == (self.body.incoming_value(b_phi, from) == Some(second.start))
        });
        // An instruction may have run again since the recurrences started.
        let starts_are_fixed = first.start.as_inst().is_none() && second.start.as_inst().is_none();
        require(start_together && starts_are_fixed)?;
        let stepped = self.in_any_iteration().injective_inputs(first.update, second.update, MAX_DEPTH)?;
        (stepped == (a, b)).then_some((first.start, second.start))
    }
}
