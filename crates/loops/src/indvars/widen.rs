//! Replaces a narrow induction variable by a wide one, so that its extensions go away.
//!
//! ```text
//! %i = phi i32 [0, ..], [%next, ..]           %wide = phi i64 [0, ..], [%next, ..]
//! %wide = sext i32 %i to i64            =>    %next = add nsw i64 %wide, 1
//! %next = add nsw i32 %i, 1
//! ```
//!
//! An extension commutes with arithmetic that does not wrap in its order, which a flag or a proof must show.

use hone_analysis::LoopShape;
use hone_analysis::pattern::as_not;
use hone_analysis::scev::InductionVariable;
use hone_edit::{Keep, Limit, cfg, require};
use hone_ir::{BinaryOp, Body, CastOp, Flags, Inst, Map, Op, Position, Type, Value};

use super::{Simplifier, no_wrap_flag};
use crate::rounds::end_of;

/// How many instructions that depend on an induction variable are looked at.
const MAX_DERIVED: usize = 256;
const MAX_DEPTH: u32 = 6;

struct Widening {
    shape: LoopShape,
    iv: InductionVariable,
    /// The wide induction variable.
    phi: Inst,
    ty: Type,
    /// The induction variable and the arithmetic on it.
    derived: Vec<Inst>,
    /// The signed or unsigned extension of a value, unless that is poison; `None` if there is no gain in it.
    wide: Map<(Value, bool), Option<Value>>,
}

fn is_arithmetic(body: &Body, inst: Inst) -> bool {
    matches!(body.op(inst), Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl))
        || body.flags(inst).contains(Flags::DISJOINT)
        || as_not(body, inst.into()).is_some()
}

impl Simplifier<'_, '_> {
    pub(super) fn widen_ivs(&mut self, shape: &LoopShape) {
        for iv in self.scev().induction_variables(shape.id) {
            self.widen_iv(shape, iv);
        }
    }

    fn widen_iv(&mut self, shape: &LoopShape, iv: InductionVariable) -> Option<()> {
        let (body, phi) = (&*self.f.body, Value::from(iv.phi));
        let (narrow, next) = (Some(body.ty(phi)).filter(|ty| ty.is_int())?, iv.next.as_inst()?);
        let (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[a, b]) = body.def(next) else { return None };
        let amount = if a == phi { b } else { (b == phi && op == BinaryOp::Add).then_some(a)? };
        require(self.loops.is_invariant(body, shape.id, amount))?;
        let (derived, extensions) = self.find_extensions(shape, iv);
        let ty = extensions.iter().map(|&cast| body.ty(cast)).max_by_key(|ty| ty.int_width())?;
        let is_signed = |&cast: &Inst| body.op(cast) == Op::Cast(CastOp::SExt);
        let takes_either = |cast: &Inst| !is_signed(cast) && body.flags(*cast).contains(Flags::NNEG);
        // The order of the step's flag also covers its last value, which the exit test may compare.
        let steps_signed = body.flags(next) & Flags::NO_WRAP == Flags::NSW;
        let prefers_signed = extensions.iter().find(|cast| !takes_either(cast)).map_or(steps_signed, is_signed);
        let (signed, is_flagged) = [prefers_signed, !prefers_signed]
            .into_iter()
            .find_map(|signed| Some((signed, self.never_wraps(shape, iv, signed)?)))?;

        let wide = cfg::new_phi(self.f.body, shape.header, ty, []);
        let mut widening = Widening { shape: *shape, iv, phi: wide, ty, derived, wide: Map::default() };
        let start = self.extend(&mut widening, iv.start, signed, next);
        // An induction variable that is only proved not to wrap may step down by adding.
        let amount = self.extend(&mut widening, amount, signed || !is_flagged, next);
        let f = &mut *self.f;
        f.body.add_incoming(wide, start, shape.preheader);
        // An unsigned induction variable's last step may wrap, and then needs two more bits.
        let has_room = is_flagged || signed || ty.int_width()? > narrow.int_width()? + 1;
        let flags = if has_room { Flags::NSW } else { Flags::NONE };
        let flags = if is_flagged { flags | f.body.flags(next) } else { flags };
        let wide_next = f.before(next).binary(op, flags, wide, amount);
        f.body.add_incoming(wide, wide_next, shape.latch);
        f.body.derive_name(wide, phi, ".wide");
        f.body.derive_name(wide_next, next, ".wide");
        self.orphans.push(wide);
        widening.wide.insert((phi, signed), Some(wide.into()));
        if is_flagged || self.scev().prover(next).is_exact_step(phi, iv.next, signed) {
            widening.wide.insert((iv.next, signed), Some(wide_next));
        }

        let mut gained = false;
        for cast in extensions {
            let body = &*self.f.body;
            let source = body.operand(cast, 0);
            let target = body.ty(cast);
            let own = body.op(cast) == Op::Cast(CastOp::SExt);
            let orders = if body.flags(cast).contains(Flags::NNEG) { &[signed, !signed][..] } else { &[own] };
            if let Some(new) = orders.iter().find_map(|&order| self.widened(&mut widening, source, order, cast, 0)) {
                let new = self.f.before(cast).cast(CastOp::Trunc, Flags::NONE, new, target);
                self.replace(cast, new, "extensions");
                gained = true;
            }
        }
        require(gained)?;
        self.widen_comparisons(&mut widening, signed);
        self.truncate_derived(&widening, narrow);
        let first = self.f.body.first_insertion(shape.header)?;
        for (old, new, position) in [(next, wide_next, Position::Before(next)), (iv.phi, wide.into(), first)] {
            self.narrow_after_loop(shape, old, new);
            let location = self.f.body.location(old);
            let is_exact = widening.wide.get(&(old.into(), signed)) == Some(&Some(new));
            let flags = if is_exact { no_wrap_flag(signed) } else { Flags::NONE };
            let truncated = self.f.at(position).with_location(location).cast(CastOp::Trunc, flags, new, narrow);
            self.replace(old, truncated, "values widened");
            self.orphans.extend(truncated.as_inst());
        }
        Some(())
    }

    /// Takes narrow arithmetic from its wide twin, so that it is not done twice.
    fn truncate_derived(&mut self, widening: &Widening, narrow: Type) {
        for &inst in widening.derived.iter().filter(|&&inst| inst != widening.iv.phi && widening.iv.next != inst) {
            let twins = [true, false].map(|signed| widening.wide.get(&(inst.into(), signed)).copied().flatten());
            let Some(wide) = twins.into_iter().flatten().next() else { continue };
            let truncated = self.f.before(inst).cast(CastOp::Trunc, Flags::NONE, wide, narrow);
            self.f.body.replace_all_uses(inst, truncated);
            self.orphans.extend([Some(inst), truncated.as_inst()].into_iter().flatten());
        }
    }

    /// The arithmetic on an IV within its loop, and the extensions of that to a type that the target has.
    fn find_extensions(&self, shape: &LoopShape, iv: InductionVariable) -> (Vec<Inst>, Vec<Inst>) {
        let (body, layout) = (&*self.f.body, self.f.layout);
        let mut derived = vec![iv.phi];
        let mut extensions = Vec::new();
        let mut next = 0;
        while let Some(&inst) = derived.get(next) {
            next += 1;
            for user in body.users(inst).filter(|&user| self.loops.contains(shape.id, body.block_of(user))) {
                if matches!(body.op(user), Op::Cast(CastOp::SExt | CastOp::ZExt)) {
                    let is_legal = body.ty(user).int_width().is_some_and(|width| layout.is_legal_int(width));
                    extensions.extend((is_legal && body.has_uses(user)).then_some(user));
                } else if is_arithmetic(body, user)
                    && self.f.within(Limit::Uses, derived.len() < MAX_DERIVED)
                    && !derived.contains(&user)
                {
                    derived.push(user);
                }
            }
        }
        (derived, extensions)
    }

    /// `Some` if an induction variable does not wrap, with whether its step has the flag for that.
    fn never_wraps(&mut self, shape: &LoopShape, iv: InductionVariable, signed: bool) -> Option<bool> {
        if self.f.body.flags(iv.next).contains(no_wrap_flag(signed)) {
            return Some(true);
        }
        let (phi, back) = (iv.phi.into(), end_of(self.f.body, shape.latch));
        let staying = self.scev().staying_condition(shape.id, back);
        let goes_on = staying.and_then(|(test, stays)| self.scev().as_comparison(test, stays));
        let mut prover = self.scev().prover(back);
        prover.take_as_defined(phi);
        goes_on.into_iter().for_each(|comparison| prover.assume(comparison));
        prover.is_exact_step(phi, iv.next, signed).then_some(false)
    }

    /// An extension that is written out: before the loop if it can be, or else before `user`.
    fn extend(&mut self, widening: &mut Widening, value: Value, signed: bool, user: Inst) -> Value {
        let is_invariant = self.loops.is_invariant(self.f.body, widening.shape.id, value);
        if let Some(&Some(known)) = widening.wide.get(&(value, signed)).filter(|_| is_invariant) {
            return known;
        }
        let at = if is_invariant { self.outermost_entry(&widening.shape, value) } else { user };
        let known = self.scev().term(value).and_then(|term| self.scev().as_constant(term));
        let narrow = known.map_or(value, |known| self.f.ctx.scalar_int(&known).into());
        let wide = self.f.before(at).resize(narrow, widening.ty, signed);
        self.orphans.extend(wide.as_inst());
        if is_invariant {
            widening.wide.insert((value, signed), Some(wide));
        }
        wide
    }

    /// The way into the outermost loop, from this one outwards, in which a value is invariant.
    fn outermost_entry(&self, shape: &LoopShape, value: Value) -> Inst {
        let (body, loops) = (&*self.f.body, self.loops);
        let around = std::iter::successors(loops.parent(shape.id), |&of| loops.parent(of));
        let outermost = around.take_while(|&of| loops.is_invariant(body, of, value)).last();
        end_of(body, outermost.and_then(|of| loops.preheader(body, of)).unwrap_or(shape.preheader))
    }

    /// The extension of a derived value as `user` sees it, computed from the wide induction variable.
    fn widened(
        &mut self,
        widening: &mut Widening,
        value: Value,
        signed: bool,
        user: Inst,
        depth: u32,
    ) -> Option<Value> {
        let inst = value.as_inst().filter(|inst| depth < MAX_DEPTH && widening.derived.contains(inst))?;
        let is_iv = inst == widening.iv.phi || value == widening.iv.next;
        let mut build = |this: &mut Self, signed: bool| {
            if !is_iv && !widening.wide.contains_key(&(value, signed)) {
                let wide = this.widened_operation(widening, inst, signed, depth);
                widening.wide.insert((value, signed), wide);
            }
            widening.wide.get(&(value, signed)).copied().flatten()
        };
        build(self, signed).or_else(|| build(self, !signed).filter(|_| self.scev().is_non_negative(user, value)))
    }

    fn widened_operation(&mut self, widening: &mut Widening, inst: Inst, signed: bool, depth: u32) -> Option<Value> {
        let (Op::Binary(op), &[a, b]) = self.f.body.def(inst) else { return None };
        let is_exact = matches!(op, BinaryOp::Or | BinaryOp::Xor) || self.strengthen(inst.into(), signed);
        // Adding a negative constant to an unsigned number subtracts.
        let subtracts = !is_exact
            && !signed
            && op == BinaryOp::Add
            && b.is_const()
            && self.scev().prover(inst).is_exact_step(a, inst.into(), false);
        require(is_exact || subtracts)?;
        let first = self.widened(widening, a, signed, inst, depth + 1);
        let second = if op == BinaryOp::Shl { None } else { self.widened(widening, b, signed, inst, depth + 1) };
        first.or(second)?;
        let first = first.unwrap_or_else(|| self.extend(widening, a, signed, inst));
        let second =
            second.unwrap_or_else(|| self.extend(widening, b, op != BinaryOp::Shl && signed || subtracts, inst));
        let step = self.f.body.incoming_value(widening.phi, widening.shape.latch)?;
        if self.f.body.def(step) == (Op::Binary(op), &[first, second][..]) {
            let (f, step_inst) = (&mut *self.f, step.as_inst()?);
            if self.dominators.available_at(f.body, inst.into(), step_inst) {
                f.hoist(step_inst, Position::Before(inst), Keep::SAME_RESULT);
            }
            if self.dominators.available_at(f.body, step, inst) {
                f.body.set_flags(step_inst, f.body.flags(step) & (Flags::NSW | f.body.flags(inst)));
                return Some(step);
            }
        }
        let flags = if signed || subtracts { Flags::NSW } else { Flags::NO_WRAP };
        let wide = self.f.before(inst).binary(op, flags | Flags::DISJOINT, first, second);
        self.orphans.extend(wide.as_inst());
        Some(wide)
    }

    /// Compares wide values where narrow ones were compared.
    fn widen_comparisons(&mut self, widening: &mut Widening, iv_is_signed: bool) {
        let body = &*self.f.body;
        let is_wide = |&&inst: &&Inst| {
            [true, false].iter().any(|&order| matches!(widening.wide.get(&(inst.into(), order)), Some(Some(_))))
        };
        let mut tests: Vec<Inst> = widening.derived.iter().filter(is_wide).flat_map(|&inst| body.users(inst)).collect();
        tests.retain(|&test| matches!(body.op(test), Op::ICmp(_)) && body.has_uses(test));
        tests.sort_unstable();
        tests.dedup();
        for test in tests {
            let body = &*self.f.body;
            let (Op::ICmp(predicate), &[a, b]) = body.def(test) else { continue };
            // Sign extension keeps the unsigned order too.
            let orders: &[bool] = match () {
                () if predicate.is_equality() || body.flags(test).contains(Flags::SAMESIGN) => {
                    &[iv_is_signed, !iv_is_signed]
                }
                () if predicate.is_unsigned() => &[false, true],
                () => &[true],
            };
            let widened = |&signed| Some((self.wide_operands(widening, test, [a, b], signed)?, signed));
            if let Some((operands, signed)) = orders.iter().find_map(widened) {
                let predicate = if signed { predicate } else { predicate.unsigned() };
                let flags = self.f.body.flags(test) & if signed { Flags::SAMESIGN } else { Flags::NONE };
                let new = self.f.before(test).value(Op::ICmp(predicate), Type::I1, flags, &operands);
                self.replace(test, new, "comparisons widened");
            }
        }
    }

    /// The operands of a comparison, extended. One may be extended in the loop if the other comes of the wide IV.
    fn wide_operands(
        &mut self,
        widening: &mut Widening,
        test: Inst,
        [a, b]: [Value; 2],
        signed: bool,
    ) -> Option<[Value; 2]> {
        let wide = [a, b].map(|operand| match self.loops.is_invariant(self.f.body, widening.shape.id, operand) {
            true => Some(self.extend(widening, operand, signed, test)),
            false => self.widened(widening, operand, signed, test, 0),
        });
        let is_derived = |value: Value| widening.derived.iter().any(|&inst| value == inst);
        match wide {
            [Some(first), Some(second)] => Some([first, second]),
            [Some(first), None] if is_derived(a) => Some([first, self.extend(widening, b, signed, test)]),
            [None, Some(second)] if is_derived(b) => Some([self.extend(widening, a, signed, test), second]),
            _ => None,
        }
    }

    /// Lets the wide value leave the loop, to be truncated once.
    fn narrow_after_loop(&mut self, shape: &LoopShape, narrow: Inst, wide: Value) {
        let body = &*self.f.body;
        let leaves = |&user: &Inst| body.op(user) == Op::Phi && !self.loops.contains(shape.id, body.block_of(user));
        for phi in body.users(narrow).filter(leaves).collect::<Vec<_>>() {
            let Some(at) = self.own_exit(shape, phi) else { continue };
            let body = &mut *self.f.body;
            let (ty, from) = (body.ty(phi), body.incoming_blocks(phi)[0]);
            let wide_phi = cfg::new_phi(body, body.block_of(phi), body.ty(wide), [(wide, from)]);
            let truncated = self.f.before(at).cast(CastOp::Trunc, Flags::NONE, wide_phi.into(), ty);
            self.replace(phi, truncated, "exit values widened");
        }
    }
}
