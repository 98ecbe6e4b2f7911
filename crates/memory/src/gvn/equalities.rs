//! What branches, switches and assumptions say of values, and which edges are never taken.
//!
//! ```llvm
//!       br (icmp eq i32 %x, 5), %then, ..
//! then: call @use(%x)                        =>    call @use(5)
//! ```
//!
//! An equality holds in the blocks that its edge dominates. Equal pointers may differ in provenance and equal floats in
//! the sign of zero, so those are replaced only where that cannot show.

use hone_analysis::pattern::{as_logic, as_not};
use hone_edit::cfg;
use hone_ir::{Block, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Op, SideTable, Value};
use smallvec::{SmallVec, smallvec};

use super::{Progress, Sweep};
use crate::key::{Key, inverse};

/// How many facts one condition yields.
const MAX_FACTS: usize = 24;
/// How many of the last successors are remembered, so that cases with one target do not each visit its phis.
const RECENT_TARGETS: usize = 16;

#[derive(Default)]
pub struct Equalities {
    /// For each instruction or argument, the value that it is known to equal here.
    equals: Vec<Option<Value>>,
    /// The block from which on each fact holds, and the entry that it replaced.
    undo: Vec<(Block, usize, Option<Value>)>,
    /// For a comparison, an earlier one with the opposite outcome.
    opposites: SideTable<Inst, Option<Inst>>,
    is_dead: SideTable<Block, bool>,
    /// The one successor that a block goes on to, if its branch is decided.
    taken: SideTable<Block, Option<Block>>,
}

impl Equalities {
    #[inline]
    fn get(&self, value: Value) -> Option<Value> {
        *self.equals.get(value.row()?)?
    }

    fn forget_last(&mut self) {
        if let Some((_, row, old)) = self.undo.pop() {
            self.equals[row] = old;
        }
    }

    fn is_edge_dead(&self, from: Block, to: Block) -> bool {
        self.is_dead[from] || self.taken[from].is_some_and(|taken| taken != to)
    }
}

impl Sweep<'_, '_> {
    /// Says whether the block can run.
    pub(super) fn enter_block(&mut self) -> bool {
        let (body, block) = (&*self.f.body, self.block);
        while self.equalities.undo.last().is_some_and(|fact| !self.dominators.dominates(fact.0, block)) {
            self.equalities.forget_last();
        }
        let source = |used| body.block_of(body.user(used));
        let entries = || body.uses(block).filter(|&used| !self.dominators.dominates(block, source(used)));
        if block != body.entry() && entries().all(|used| self.equalities.is_edge_dead(source(used), block)) {
            self.equalities.is_dead[block] = true;
            return false;
        }
        self.agenda.has_thinned_join |=
            !self.agenda.decided.is_empty() && entries().any(|used| self.equalities.is_edge_dead(source(used), block));
        let only = {
            let mut all = entries();
            all.next().filter(|_| all.next().is_none())
        };
        if let Some(used) = only {
            self.learn_from_edge(body.user(used), body.operand_index(used));
        }
        true
    }

    /// Gives the phis of the successors what is known on the edges from this block.
    pub(super) fn leave_block(&mut self) {
        let (block, Some(last)) = (self.block, self.f.body.terminator(self.block)) else { return };
        if !self.options.is_early
            && !self.equalities.is_dead[block]
            && let Some(target) = self.taken_successor(last)
        {
            self.equalities.taken[block] = Some(target);
            self.agenda.decided.push((block, target));
        }
        let mut done = SmallVec::<[Block; 4]>::new();
        for index in 0..self.f.body.operands(last).len() {
            let Some(target) = self.f.body.operand(last, index).as_block() else { continue };
            if !cfg::has_phis(self.f.body, target)
                || done.iter().rev().take(RECENT_TARGETS).any(|&other| other == target)
            {
                continue;
            }
            done.push(target);
            self.update_phis(last, index, target);
        }
    }

    fn update_phis(&mut self, last: Inst, index: usize, target: Block) {
        let (block, known) = (self.block, self.equalities.undo.len());
        let mut next = self.f.body.first(target);
        let find = |sweep: &Self, phi: Inst, start: usize| sweep.f.body.incoming_index(phi, block, start);
        let Some(entry) = next.and_then(|phi| find(self, phi, 0)) else { return };
        let is_only_edge = next.is_some_and(|phi| find(self, phi, entry + 1).is_none());
        let is_dead = self.equalities.is_edge_dead(block, target);
        self.agenda.has_thinned_join |=
            is_dead && self.dominators.dominates(target, block) && !self.equalities.is_dead[target];
        if is_only_edge && !is_dead {
            self.learn_from_edge(last, index);
        }
        while let Some(phi) = next.filter(|&inst| self.f.body.op(inst) == Op::Phi) {
            next = self.f.body.next(phi);
            let is_in_step = self.f.body.incoming_blocks(phi)[entry] == block;
            let old = if is_in_step { self.f.body.operand(phi, entry) } else { cfg::incoming(self.f.body, phi, block) };
            let new = match is_dead {
                true => Some(self.f.ctx.poison(self.f.body.ty(phi)).into()),
                false => self.equal_value(old, phi).or_else(|| self.other_input_if_equal(phi, old)),
            };
            // A phi that merges a value with itself is better left so.
            let is_trivial = || self.f.body.operands(phi).iter().all(|&other| other == old || other == phi);
            if let Some(new) = new.filter(|&new| new != old && !is_trivial()) {
                cfg::set_incoming(self.f.body, phi, block, new);
                self.agenda.released.extend(old.as_inst());
                self.agenda.progress[phi] = Progress::Changed;
            }
        }
        while self.equalities.undo.len() > known {
            self.equalities.forget_last();
        }
    }

    /// `phi [0, %zero], [%x, %other]` is `%x` if that is known to be 0 on the first edge.
    fn other_input_if_equal(&self, phi: Inst, input: Value) -> Option<Value> {
        let body = &*self.f.body;
        let [a, b] = body.matches(phi, Op::Phi).filter(|_| input.is_const() && body.ty(phi).is_int())?;
        Some(if a == input { b } else { a }).filter(|&other| self.equalities.get(other) == Some(input))
    }

    fn taken_successor(&self, last: Inst) -> Option<Block> {
        let body = &*self.f.body;
        let (op @ (Op::CondBr | Op::Switch), &[condition, first, ..]) = body.def(last) else { return None };
        let is_zero = self.f.ctx.as_int(condition)?.is_zero();
        match op {
            Op::CondBr => body.operand(last, 1 + usize::from(is_zero)).as_block(),
            _ => body.switch_cases(last).find(|case| condition == case.0).map(|case| case.1).or(first.as_block()),
        }
    }

    /// `index` is the operand of the terminator that names the edge.
    fn learn_from_edge(&mut self, last: Inst, index: usize) {
        match self.f.body.def(last) {
            (Op::CondBr, &[condition, ..]) => {
                self.learn(condition, if index == 1 { Value::TRUE } else { Value::FALSE })
            }
            (Op::Switch, operands) if index > 1 => self.learn(operands[0], operands[index - 1]),
            _ => {}
        }
    }

    /// Notes that two values are equal from here on, and what follows from that.
    pub(super) fn learn(&mut self, a: Value, b: Value) {
        let mut pending: SmallVec<[(Value, Value); 8]> = smallvec![(a, b)];
        for _ in 0..MAX_FACTS {
            let Some((mut a, mut b)) = pending.pop() else { break };
            if self.is_older(a, b) {
                (a, b) = (b, a);
            }
            let Some(row) = a.row().filter(|_| a != b && !b.as_const().is_some_and(|b| self.is_vague(b))) else {
                continue;
            };
            if self.equalities.equals.len() <= row {
                self.equalities.equals.resize(self.f.body.row_count(), None);
            }
            if !self.equalities.equals[row].is_some_and(Value::is_const) {
                self.equalities.undo.push((self.block, row, self.equalities.equals[row].replace(b)));
            }
            if b.is_const() {
                self.consequences(a, b, &mut pending);
            }
        }
    }

    fn is_vague(&self, constant: hone_ir::Const) -> bool {
        constant.as_small_int().is_none() && self.f.ctx.contains_undef_or_poison(constant)
    }

    /// Both values dominate the present place, so one of them is defined first.
    fn is_older(&self, a: Value, b: Value) -> bool {
        let body = &*self.f.body;
        match (a.as_inst(), b.as_inst()) {
            (Some(a), Some(b)) if body.block_of(a) == body.block_of(b) => body.comes_before(a, b),
            (Some(a), Some(b)) => self.dominators.dominates(body.block_of(a), body.block_of(b)),
            (None, None) => a.as_arg() < b.as_arg(),
            (a, _) => a.is_none(),
        }
    }

    fn consequences(&self, value: Value, constant: Value, pending: &mut SmallVec<[(Value, Value); 8]>) {
        let (ctx, body) = (self.f.ctx, &*self.f.body);
        if let Some([wide]) = body.matches(value, Op::Cast(CastOp::Trunc))
            && body.flags(value).contains(Flags::NUW)
            && let Some(known) =
                constant.as_const().and_then(|known| self.f.folder().resize(known, body.ty(wide), false))
        {
            pending.push((wide, known.into()));
        }
        if constant != Value::TRUE && constant != Value::FALSE {
            return;
        }
        let holds = constant == Value::TRUE;
        let opposite = if holds { Value::FALSE } else { Value::TRUE };
        match body.def(value) {
            (Op::ICmp(predicate), &[a, b]) if predicate.inverse_if(!holds) == IntPredicate::Eq => pending.push((a, b)),
            (Op::FCmp(predicate), &[a, b]) => {
                let predicate = predicate.inverse_if(!holds);
                let is_equal = predicate == FloatPredicate::Oeq
                    || predicate == FloatPredicate::Ueq && body.flags(value).contains(Flags::NNAN);
                // Zeros, and subnormals that may be flushed, equal more than themselves.
                let is_unique = |side: Value| {
                    ctx.as_float(side)
                        .is_some_and(|known| known.format().is_ieee() && (known.is_normal() || known.is_infinite()))
                };
                pending.extend((is_equal && (is_unique(a) || is_unique(b))).then_some((a, b)));
            }
            _ if let Some(logic) = as_logic(body, value).filter(|logic| logic.is_and == holds) => {
                pending.extend([(logic.first, constant), (logic.second, constant)]);
            }
            _ => pending.extend(as_not(body, value).map(|inner| (inner, opposite))),
        }
        if let Some(other) = value.as_inst().and_then(|inst| self.equalities.opposites[inst])
            && body.is_placed(other)
        {
            pending.push((other.into(), opposite));
        }
    }

    /// An earlier comparison that has the opposite outcome.
    fn inverse_of(&self, inst: Inst) -> Option<Inst> {
        let (op, operands) = self.f.body.def(inst);
        let op = inverse(op).filter(|_| !operands.iter().any(|&operand| self.f.body.has_one_use(operand)))?;
        self.leader(self.table.find(&Key::new(op, self.f.body.ty(inst), operands)), inst, self.block)
    }

    /// Folds a comparison whose opposite has a known outcome, and says whether it did.
    pub(super) fn decide_by_inverse(&mut self, inst: Inst) -> bool {
        let Some(opposite) = self.inverse_of(inst) else { return false };
        // One with flags may be poison where this one has an outcome.
        self.equalities.opposites[inst] = self.f.body.flags(opposite).is_empty().then_some(opposite);
        match self.equalities.get(opposite.into()) {
            Some(Value::TRUE) => self.replace(inst, Value::FALSE, "comparisons decided"),
            Some(Value::FALSE) => self.replace(inst, Value::TRUE, "comparisons decided"),
            _ => return false,
        }
        true
    }

    /// A better value that `user` can take for one of its operands.
    #[inline]
    fn equal_value(&self, value: Value, user: Inst) -> Option<Value> {
        self.substitute(value, self.equalities.get(value)?, user)
    }

    fn substitute(&self, value: Value, equal: Value, user: Inst) -> Option<Value> {
        let body = &*self.f.body;
        let equal = self.equalities.get(equal).filter(|further| further.is_const()).unwrap_or(equal);
        if equal.as_inst().is_some_and(|inst| !body.is_placed(inst)) {
            return None;
        }
        // Equal addresses need not carry the same rights.
        let memory = self.f.memory();
        let is_alike = !body.ty(value).is_pointer()
            || matches!(body.op(user), Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr))
            || self.f.ctx.is_zero(equal) && !memory.null_is_valid(body.ty(value))
            || self.only_reads_within(user, equal)
            || body.callee(user) == Some(value)
                && !body.call_args(user).contains(&value)
                && self.is_plain_function(equal)
            || memory.underlying_object(value) == memory.underlying_object(equal);
        let is_pinned = matches!(
            body.intrinsic(user),
            Some(hone_ir::Intrinsic::FakeUse | hone_ir::Intrinsic::LifetimeStart | hone_ir::Intrinsic::LifetimeEnd)
        ) || memory.is_swift_error(value)
            || body.op(user) == Op::Ret && body.prev(user).is_some_and(|call| body.is_must_tail(call));
        (is_alike && !is_pinned).then_some(equal)
    }

    /// Whether `user` is a load, or the address of some, that reads within a constant if its pointer is `constant`. No
    /// other object lies there, so the old pointer had no other rights.
    fn only_reads_within(&self, user: Inst, constant: Value) -> bool {
        let (body, memory) = (&*self.f.body, self.f.memory());
        let is_load = |inst: Inst| matches!(body.op(inst), Op::Load(_));
        let offset = match body.op(user) {
            Op::Load(_) => Some(0),
            Op::Gep(_) if constant.is_const() && body.users(user).all(is_load) => {
                let terms = memory.gep_terms(user.into()).filter(|terms| terms.scaled.is_empty());
                terms.and_then(|terms| u64::try_from(terms.offset).ok())
            }
            _ => None,
        };
        offset
            .is_some_and(|offset| memory.is_constant(constant) && memory.is_dereferenceable(constant, offset + 1, user))
    }

    fn is_plain_function(&self, value: Value) -> bool {
        let header = self.f.ctx.as_global(value).and_then(|id| self.f.module[id].as_function());
        header.is_some_and(|header| header.intrinsic.is_none())
    }

    #[inline]
    pub(super) fn substitute_operands(&mut self, inst: Inst) {
        if self.equalities.undo.is_empty() {
            return;
        }
        for index in 0..self.f.body.operands(inst).len() {
            let old = self.f.body.operand(inst, index);
            if let Some(new) = self.equal_value(old, inst) {
                self.f.body.replace_operand(inst, index, new);
                self.agenda.released.extend(old.as_inst());
                self.agenda.progress[inst] = Progress::Changed;
                self.f.count("equalities used");
            }
        }
    }
}
