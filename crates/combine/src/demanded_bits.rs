//! Simplifies values of which only some bits are used.
//!
//! ```llvm
//! and (or %x, 0xf0), 0x0f          =>  and %x, 0x0f
//! trunc (add i32 %x, 0x101) to i8  =>  trunc (add i32 %x, 1) to i8
//! and (ashr i8 %x, 4), 3           =>  and (lshr i8 %x, 4), 3
//! ```
//!
//! A value with other users is only bypassed. One with a single user is rewritten in place, so each instruction from
//! there to the root loses the flags that spoke of the bits which changed. One run makes one change.

use hone_analysis::pattern::{as_icmp, as_neg};
use hone_edit::{Function, Keep, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, Inst, Intrinsic, Op, Value};
use hone_num::KnownBits;

/// How far below the root a demand is passed on.
const MAX_DEPTH: u32 = 6;

/// Simplifies an integer instruction by the bits that it reads of its operands.
pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let ty = f.body.ty(inst);
    let all = ApInt::all_ones(f.ctx.int_width(ty)?);
    let mut demand = Demand { f, root: inst };
    if demand.is_idle(inst) {
        return None;
    }
    if let Some(constant) = demand.known(inst.into()).as_constant() {
        return Some(demand.f.ctx.int(ty, constant).into());
    }
    demand.bypass(inst.into(), &all).or_else(|| demand.rewrite(inst, &all, 0))
}

/// Simplifies an operand of which `user` reads only `demanded`, and tells whether it did.
pub(crate) fn simplify_operand(f: &mut Function, user: Inst, index: usize, demanded: &ApInt) -> bool {
    Demand { f, root: user }.operand(user, index, demanded, 0).is_some()
}

struct Demand<'f, 'a> {
    f: &'f mut Function<'a>,
    root: Inst,
}

impl Demand<'_, '_> {
    fn known(&self, value: Value) -> KnownBits {
        self.f.facts_at(self.root).known_bits(value)
    }

    /// A quick test on words for the common operations of which nothing can be said.
    fn is_idle(&self, inst: Inst) -> bool {
        use BinaryOp::*;
        let (body, facts) = (&*self.f.body, self.f.facts_at(self.root));
        let varies = |value: Value| facts.fact(value).is_some_and(|fact| fact.as_constant().is_none());
        let small = |value: Value| {
            let (width, number) = value.as_const().and_then(Const::as_small_int)?;
            (width > 1).then_some(number)
        };
        // Only its known bits can tell anything of such a value.
        let is_opaque = |value: Value| match body.op(value) {
            Op::Leaf | Op::Load(_) | Op::Phi | Op::ExtractValue(_) | Op::Cast(CastOp::PtrToInt) => !value.is_const(),
            _ => false,
        };
        match body.def(inst) {
            // A sum of two terms that both matter reads all their bits.
            (Op::Binary(Add | Sub), &[a, b]) => varies(a) && (small(b).is_some_and(|step| step != 0) || varies(b)),
            (Op::Binary(Shl | LShr), &[a, b]) => {
                is_opaque(a) && small(b).is_some_and(|amount| amount != 0) && varies(inst.into())
            }
            (Op::Cast(CastOp::Trunc), &[source]) => is_opaque(source) && varies(inst.into()),
            (Op::Binary(And | Or), &[a, b]) if is_opaque(a) => {
                let is_unknown = |value: Value| facts.fact(value).is_some_and(|fact| fact.zero | fact.one == 0);
                let is_mask = small(b).is_some_and(|mask| !matches!(mask, 0 | -1));
                (is_mask || is_opaque(b) && is_unknown(b)) && is_unknown(a) && varies(inst.into())
            }
            _ => false,
        }
    }

    fn amount(&self, value: Value) -> Option<u32> {
        self.f.ctx.as_int_or_poison(value)?.shift_amount()
    }

    /// Simplifies an operand for the bits that `user` reads of it. Gives `user` if something changed.
    fn operand(&mut self, user: Inst, index: usize, demanded: &ApInt, depth: u32) -> Option<Value> {
        let value = self.f.body.operand(user, index);
        // With every bit demanded, the operand's own visit does the work.
        if value.is_const() || demanded.is_all_ones() || depth == MAX_DEPTH {
            return None;
        }
        let known = self.known(value);
        let new = if demanded.is_subset_of(&known.known()) {
            self.f.ctx.int(self.f.body.ty(value), &known.one).into()
        } else if let Some(source) = self.bypass(value, demanded) {
            source
        } else {
            self.rewrite(value.as_inst().filter(|&inst| self.f.body.has_one_use(inst))?, demanded, depth + 1)?
        };
        // A shift by a constant demands the bits that its flags speak of.
        let is_shift = self.f.body.op(user) == Op::Binary(BinaryOp::Shl);
        let keeps_flags = is_shift && self.amount(self.f.body.operand(user, 1)).is_some();
        self.f.change_operand(user, index, new, if keeps_flags { Keep::SAME_RESULT } else { Keep::SAME_ACCESS });
        self.f.body.touch(user);
        Some(user.into())
    }

    /// Clears the bits of a constant operand that are not demanded.
    fn shrink(&mut self, user: Inst, index: usize, demanded: &ApInt) -> Option<Value> {
        let constant = self.f.ctx.as_int(self.f.body.operand(user, index)).filter(|int| !int.is_subset_of(demanded))?;
        self.set_constant(user, index, &(constant & demanded))
    }

    fn set_constant(&mut self, user: Inst, index: usize, constant: &ApInt) -> Option<Value> {
        // Fewer bits in an `or` are still disjoint.
        let keep = if self.f.body.op(user) == Op::Binary(BinaryOp::Or) { Keep::SAME_RESULT } else { Keep::SAME_ACCESS };
        self.f.change_operand(user, index, self.f.ctx.int(self.f.body.ty(user), constant), keep);
        Some(user.into())
    }

    /// Builds `op a, b` beside the instruction that it will replace.
    fn replacement(&mut self, inst: Inst, op: BinaryOp, flags: Flags, a: Value, b: &ApInt) -> Option<Value> {
        let b = self.f.ctx.int(self.f.body.ty(a), b);
        Some(self.f.before(inst).binary(op, flags, a, b))
    }

    /// An existing value that agrees with `value` on the demanded bits.
    fn bypass(&self, value: Value, demanded: &ApInt) -> Option<Value> {
        use BinaryOp::*;
        let (body, width) = (&*self.f.body, demanded.width());
        let covers = |bits: ApInt| demanded.is_subset_of(&bits);
        let (op, a, b) = match body.def(value) {
            (Op::Binary(op), &[a, b]) => (op, a, b),
            (Op::Call(_), &[a, b, _]) => {
                let ignored = demanded.trailing_zeros();
                let is_idle = match body.intrinsic(value)? {
                    Intrinsic::Abs => demanded.is_one(),
                    Intrinsic::Umax => self.f.ctx.as_int(b)?.active_bits() <= ignored,
                    Intrinsic::Umin => (!self.f.ctx.as_int(b)?).active_bits() <= ignored,
                    _ => false,
                };
                return is_idle.then_some(a);
            }
            _ => return None,
        };
        let undoes = |inner: &[BinaryOp]| match body.def(a) {
            (Op::Binary(op), &[x, amount]) if inner.contains(&op) && amount == b => Some(x),
            _ => None,
        };
        let only_sign_copies = || self.f.facts_at(self.root).sign_bits(a) + demanded.trailing_zeros() >= width;
        match op {
            And | Or | Xor => {
                let (left, right) = (self.known(a), self.known(b));
                let keeps = |kept: &KnownBits, other: &KnownBits| match op {
                    And => covers(&kept.zero | &other.one),
                    Or => covers(&kept.one | &other.zero),
                    _ => demanded.is_subset_of(&other.zero),
                };
                if keeps(&left, &right) { Some(a) } else { keeps(&right, &left).then_some(b) }
            }
            Add | Sub => {
                let is_idle = |operand| self.known(operand).min_trailing_zeros() >= demanded.active_bits();
                // A negation keeps the lowest bit.
                let commutes = || op == Add || demanded.is_one();
                if is_idle(b) { Some(a) } else { (commutes() && is_idle(a)).then_some(b) }
            }
            Shl => {
                let amount = self.amount(b).filter(|&amount| amount <= demanded.trailing_zeros())?;
                let is_among_sign_bits =
                    || self.f.facts_at(self.root).sign_bits(a) + demanded.trailing_zeros() >= width + amount;
                undoes(&[LShr, AShr]).or_else(|| is_among_sign_bits().then_some(a))
            }
            LShr | AShr => match self.amount(b).filter(|&amount| amount <= demanded.leading_zeros()) {
                Some(_) => undoes(&[Shl]).or_else(|| only_sign_copies().then_some(a)),
                None => (op == AShr && only_sign_copies()).then_some(a),
            },
            SRem | URem => {
                let divisor = self.f.ctx.as_int(b)?;
                (!divisor.is_zero() && demanded.active_bits() <= divisor.trailing_zeros()).then_some(a)
            }
            _ => None,
        }
    }

    /// Gives `inst` if it was changed in place, or else a new value that agrees with it on the demanded bits.
    fn rewrite(&mut self, inst: Inst, demanded: &ApInt, depth: u32) -> Option<Value> {
        match self.f.body.def(inst) {
            (Op::Binary(op), &[a, b]) if op.is_bitwise() => self.bitwise(inst, op, [a, b], demanded, depth),
            (Op::Binary(op), &[a, b]) if op.is_shift() => self.shift(inst, op, [a, b], demanded, depth),
            (Op::Binary(op), &[a, b]) => self.arithmetic(inst, op, [a, b], demanded, depth),
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), &[source]) => {
                self.resize(inst, op, source, demanded, depth)
            }
            (Op::Select, _) if !demanded.is_all_ones() => [2, 1].into_iter().find_map(|arm| {
                self.operand(inst, arm, demanded, depth).or_else(|| self.constant_arm(inst, arm, demanded))
            }),
            (Op::Call(_), _) => self.intrinsic(inst, demanded, depth),
            _ => None,
        }
    }

    /// ```llvm
    /// sext %x             =>  zext %x             ; no new bit is demanded
    /// trunc (lshr %x, C)  =>  lshr (trunc %x), C  ; nor any of the C highest
    /// ```
    fn resize(&mut self, inst: Inst, op: CastOp, source: Value, demanded: &ApInt, depth: u32) -> Option<Value> {
        let (from, width) = (self.f.ctx.int_width(self.f.body.ty(source))?, demanded.width());
        let ty = self.f.body.ty(inst);
        let mut inner = demanded.zext_or_trunc(from);
        if op == CastOp::SExt {
            if demanded.active_bits() <= from {
                return Some(self.f.before(inst).cast(CastOp::ZExt, Flags::NONE, source, ty));
            }
            inner.set_bit(from - 1, true);
        }
        if op == CastOp::Trunc
            && let Some([wide, amount]) = self.f.body.matches(source, Op::Binary(BinaryOp::LShr))
            && let Some(amount) = self.amount(amount)
            && amount <= demanded.leading_zeros()
            && amount < width
            && self.f.body.has_one_use(source)
        {
            let narrow = self.f.before(inst).cast(op, Flags::NONE, wide, ty);
            let amount = ApInt::from_u64(width, amount.into());
            return self.replacement(inst, BinaryOp::LShr, Flags::NONE, narrow, &amount);
        }
        self.operand(inst, 0, &inner, depth)
    }

    /// A constant arm becomes the bound of the select's condition if it can, since that makes a minimum or maximum.
    fn constant_arm(&mut self, select: Inst, arm: usize, demanded: &ApInt) -> Option<Value> {
        let (ctx, body) = (self.f.ctx, &*self.f.body);
        let constant = ctx.as_int(body.operand(select, arm))?;
        let bound = as_icmp(body, body.operand(select, 0)).and_then(|(_, _, bound)| ctx.as_int(bound));
        let agrees = |bound: &ApInt| bound.width() == demanded.width() && !(bound ^ &constant).intersects(demanded);
        match bound.filter(agrees) {
            Some(bound) if bound == constant => None,
            Some(bound) => self.set_constant(select, arm, &bound),
            None => self.shrink(select, arm, demanded),
        }
    }

    /// Narrows the operands, and then gives an `xor` a plainer form.
    ///
    /// ```llvm
    /// xor %x, %y  =>  or %x, %y   ; no demanded bit is set in both
    /// xor %x, C   =>  and %x, ~C  ; the demanded bits of C are set in %x
    /// xor %x, C   =>  not %x      ; C has all demanded bits
    /// ```
    fn bitwise(&mut self, inst: Inst, op: BinaryOp, [a, b]: [Value; 2], demanded: &ApInt, depth: u32) -> Option<Value> {
        let (left, right) = (self.known(a), self.known(b));
        // The demanded bits that the other operand does not decide.
        let open = |other: &KnownBits| match op {
            BinaryOp::And => demanded & !&other.zero,
            BinaryOp::Or => demanded & !&other.one,
            _ => demanded.clone(),
        };
        if let Some(changed) =
            self.operand(inst, 1, demanded, depth).or_else(|| self.operand(inst, 0, &open(&right), depth))
        {
            return Some(changed);
        }
        if op != BinaryOp::Xor {
            let needed = if op == BinaryOp::And { open(&left) } else { demanded.clone() };
            return self.shrink(inst, 1, &needed);
        }
        if demanded.is_subset_of(&(&left.zero | &right.zero)) {
            let flags = if demanded.is_all_ones() { Flags::DISJOINT } else { Flags::NONE };
            return Some(self.f.before(inst).binary(BinaryOp::Or, flags, a, b));
        }
        let constant = self.f.ctx.as_int(b)?;
        if (&constant & demanded).is_subset_of(&left.one) {
            self.replacement(inst, BinaryOp::And, Flags::NONE, a, &(!constant & demanded))
        } else if constant.is_all_ones() {
            None
        } else if demanded.is_subset_of(&constant) {
            self.set_constant(inst, 1, &ApInt::all_ones(demanded.width()))
        } else {
            self.shrink(inst, 1, demanded)
        }
    }

    /// Carries go only upward, so no bit above the highest demanded one matters.
    ///
    /// ```llvm
    /// add %x, 8   =>  xor %x, 8  ; bit 3 is the highest that is demanded
    /// mul %x, 24  =>  shl %x, 3
    /// ```
    fn arithmetic(
        &mut self,
        inst: Inst,
        op: BinaryOp,
        [a, b]: [Value; 2],
        demanded: &ApInt,
        depth: u32,
    ) -> Option<Value> {
        use BinaryOp::*;
        let width = demanded.width();
        let constant = self.f.ctx.as_int(b);
        let low = ApInt::low_bits(width, demanded.active_bits());
        match op {
            Add | Sub | Mul => {
                let top = demanded.active_bits().checked_sub(1)?;
                let ignored = demanded.trailing_zeros();
                match constant.as_ref().map(ApInt::trailing_zeros) {
                    Some(zeros) if zeros == top && op == Add && !demanded.is_all_ones() => {
                        return self.replacement(inst, Xor, Flags::NONE, a, &ApInt::one_bit(width, top));
                    }
                    Some(zeros) if zeros == top && op == Mul && zeros > 0 => {
                        return self.replacement(inst, Shl, Flags::NONE, a, &ApInt::from_u64(width, top.into()));
                    }
                    _ => {}
                }
                if low.is_all_ones() && (ignored == 0 || op == Mul) {
                    return None;
                }
                // No carry comes from the low bits in which the second operand is zero.
                let zeros = self.known(b).min_trailing_zeros();
                let first =
                    if op == Mul { low.lshr(zeros) } else { &low & !ApInt::low_bits(width, zeros.min(ignored)) };
                self.shrink(inst, 1, &low)
                    .or_else(|| self.operand(inst, 1, &low, depth))
                    .or_else(|| {
                        require(as_neg(self.f.body, inst.into()).is_none())?;
                        self.shrink(inst, 0, &first)
                    })
                    .or_else(|| self.operand(inst, 0, &first, depth))
            }
            UDiv => self.operand(inst, 0, &!ApInt::low_bits(width, constant?.trailing_zeros()), depth),
            SRem => {
                let divisor = constant.filter(|divisor| divisor.is_power_of_two())?;
                self.operand(inst, 0, &(divisor.minus_one() | ApInt::signed_min(width)), depth)
            }
            _ => None,
        }
    }

    /// ```llvm
    /// ashr %x, %n          =>  lshr %x, %n  ; no copy of the sign is demanded
    /// shl (lshr %x, 2), 5  =>  shl %x, 3    ; none of the 5 lowest bits is
    /// ```
    fn shift(&mut self, inst: Inst, op: BinaryOp, [a, b]: [Value; 2], demanded: &ApInt, depth: u32) -> Option<Value> {
        use BinaryOp::*;
        let (width, flags) = (demanded.width(), self.f.body.flags(inst));
        let Some(amount) = self.amount(b) else {
            let ignores_fill = || self.known(b).max(false).limited(width - 1) <= demanded.leading_zeros();
            if op == AShr && !b.is_const() && !demanded.is_all_ones() && ignores_fill() {
                return Some(self.f.before(inst).binary(LShr, flags, a, b));
            }
            let reach = if op == Shl {
                ApInt::low_bits(width, demanded.active_bits())
            } else {
                !ApInt::low_bits(width, demanded.trailing_zeros())
            };
            return self.operand(inst, 0, &reach, depth);
        };
        if op == Shl {
            if let (Op::Binary(inner @ (LShr | AShr)), &[x, back]) = self.f.body.def(a)
                && let Some(back) = self.amount(back)
                && amount <= demanded.trailing_zeros()
                && self.f.body.has_one_use(a)
            {
                let distance = ApInt::from_u64(width, amount.abs_diff(back).into());
                let (op, flags) = if amount > back { (Shl, flags) } else { (inner, self.f.body.flags(a)) };
                return self.replacement(inst, op, flags, x, &distance);
            }
            // The flags speak of the bits that are shifted out.
            let guarded =
                if flags.contains(Flags::NSW) { amount + 1 } else { amount * u32::from(flags.contains(Flags::NUW)) };
            return self.operand(inst, 0, &(demanded.lshr(amount) | ApInt::high_bits(width, guarded)), depth);
        }
        let reads_fill = demanded.leading_zeros() < amount;
        if op == AShr && !reads_fill && amount > 0 {
            return Some(self.f.before(inst).binary(LShr, flags, a, b));
        }
        let mut inner = demanded.shl(amount);
        if op == AShr {
            inner.set_bit(width - 1, true);
        }
        self.operand(inst, 0, &inner, depth)
    }

    /// A byte swap or a funnel shift of which only one part is demanded is a plain shift.
    fn intrinsic(&mut self, call: Inst, demanded: &ApInt, depth: u32) -> Option<Value> {
        let (intrinsic, width) = (self.f.body.intrinsic(call)?, demanded.width());
        let number = |count: u32| ApInt::from_u64(width, count.into());
        match intrinsic {
            Intrinsic::Bswap => {
                // One byte is only moved, if no other is read or if all others are zero.
                let one_byte = |bits: &ApInt| {
                    let (above, below) = (bits.leading_zeros() & !7, bits.trailing_zeros() & !7);
                    (above + below + 8 == width).then_some((above, below))
                };
                let possible = || !self.known(self.f.body.operand(call, 0)).zero.swap_bytes();
                let Some((above, below)) = one_byte(demanded).or_else(|| one_byte(&possible())) else {
                    return self.operand(call, 0, &demanded.swap_bytes(), depth);
                };
                let op = if above > below { BinaryOp::LShr } else { BinaryOp::Shl };
                self.replacement(call, op, Flags::NONE, self.f.body.operand(call, 0), &number(above.abs_diff(below)))
            }
            Intrinsic::Bitreverse => self.operand(call, 0, &demanded.reverse_bits(), depth),
            Intrinsic::Fshl | Intrinsic::Fshr => {
                let &[high, low, amount] = self.f.body.call_args(call) else { return None };
                let Some(amount) = self.f.ctx.as_int(amount) else {
                    // The amount counts modulo the width.
                    require(width.is_power_of_two())?;
                    return self.operand(call, 2, &number(width - 1), depth);
                };
                let amount = amount.urem_u32(width);
                require(amount != 0)?;
                let left = if intrinsic == Intrinsic::Fshl { amount } else { width - amount };
                let (of_high, of_low) = (demanded.lshr(left), demanded.shl(width - left));
                if of_low.is_zero() || self.f.ctx.is_undef(low) {
                    self.replacement(call, BinaryOp::Shl, Flags::NONE, high, &number(left))
                } else if of_high.is_zero() || self.f.ctx.is_undef(high) {
                    self.replacement(call, BinaryOp::LShr, Flags::NONE, low, &number(width - left))
                } else if high == low {
                    None
                } else {
                    self.operand(call, 0, &of_high, depth).or_else(|| self.operand(call, 1, &of_low, depth))
                }
            }
            _ => None,
        }
    }
}
