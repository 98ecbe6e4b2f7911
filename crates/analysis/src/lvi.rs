//! Lazy value info (LVI): what is known of a value at a place, on an edge or along a short path. Nothing is worked out
//! until it is asked for.

mod conditions;
mod guards;
mod lattice;
mod transfer;

use std::sync::Arc;

use hone_ir::{Block, Body, Const, Flags, Inst, IntPredicate, Op, SideTable, Type, Value};
use smallvec::SmallVec;

pub use self::conditions::Inquiry;
pub use self::guards::{Guard, Guards};
pub use self::lattice::{Lattice, field_count};
pub use self::transfer::{evaluate, wrapping};
use crate::pattern::{as_icmp, as_min_max};
use crate::{Dominators, FunctionView, require};

/// How many definitions may wait for one another.
const MAX_DEPTH: u32 = 12;
/// How many operations of a path are evaluated afresh, one behind another.
const MAX_PATH_DEPTH: u32 = 4;
const MAX_PHI_INPUTS: usize = 64;
/// How many blocks that have one predecessor are walked through.
pub const MAX_CHAIN: usize = 4;

/// Answers stay true while edits keep the meaning of each instruction, and the [`Guards`] hear of new edges.
#[doc(alias = "LVI")]
pub struct LazyValueInfo {
    pub guards: Guards,
    /// What holds of a result everywhere, by its place in `answers` counted from 1.
    results: SideTable<Inst, u32>,
    /// The first is `Anything`, which most results share.
    answers: Vec<Lattice>,
    depth: u32,
}

/// Unlike a solver that replaces what it folds, a question may not choose a value for an undef.
fn of_constant(f: FunctionView<'_>, constant: Const) -> Lattice {
    match Lattice::of_constant(f.ctx, constant) {
        Lattice::Constant(other) if f.ctx.contains_undef(other) || f.ctx.scalar(f.body.ty(other)).is_float() => {
            Lattice::Anything
        }
        known => known,
    }
}

fn evaluate_firmly(f: FunctionView<'_>, inst: Inst, known: &mut dyn FnMut(Value) -> Lattice) -> Lattice {
    match evaluate(f, inst, known) {
        Lattice::Constant(constant) => of_constant(f, constant),
        known => known,
    }
}

fn is_arithmetic(op: Op) -> bool {
    matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_))
}

impl LazyValueInfo {
    pub fn new(body: &Body, dominators: Arc<Dominators>) -> LazyValueInfo {
        let results = SideTable::with_len(body.row_count());
        let answers = vec![Lattice::Anything];
        LazyValueInfo { guards: Guards::new(body, dominators, |_, _, _| {}), results, answers, depth: 0 }
    }

    /// What holds wherever the value is known.
    pub fn everywhere(&mut self, f: FunctionView<'_>, value: Value) -> Lattice {
        let Some(inst) = value.as_inst() else {
            return value.as_const().map_or_else(|| Lattice::declared(f, value), |constant| of_constant(f, constant));
        };
        if let Some(place) = self.results[inst].checked_sub(1) {
            return self.answers[place as usize].clone();
        }
        if self.depth == MAX_DEPTH {
            return Lattice::Anything;
        }
        // A cycle finds this.
        self.results[inst] = 1;
        self.depth += 1;
        let known = self.result(f, inst);
        self.depth -= 1;
        if !known.is_anything() {
            self.answers.push(known.clone());
            self.results[inst] = self.answers.len() as u32;
        }
        known
    }

    /// Forgets a result that was worked out while a phi that it depends on was still open.
    pub fn refresh(&mut self, inst: Inst) {
        self.results.set(inst, 0);
    }

    pub fn forget_results(&mut self) {
        self.results.clear();
    }

    fn result(&mut self, f: FunctionView<'_>, inst: Inst) -> Lattice {
        let ty = f.body.ty(inst);
        match f.body.def(inst) {
            (Op::Phi, inputs) if inputs.len() > MAX_PHI_INPUTS => Lattice::Anything,
            (Op::Phi, _) => {
                let mut all = Lattice::Nothing;
                for (input, from) in f.body.incoming(inst).filter(|&(input, _)| input != inst) {
                    all = all.join(&self.on_edge(f, input, from, f.body.block_of(inst)), f.module, ty);
                    if all.is_anything() {
                        break;
                    }
                }
                all
            }
            (Op::Select, &[condition, a, b]) => self.select_result(f, inst, condition, a, b),
            (Op::Load(_) | Op::Call(_) | Op::Invoke(_), _) if f.body.intrinsic(inst).is_none() => {
                Lattice::declared(f, inst.into())
            }
            _ => evaluate_firmly(f, inst, &mut |operand| self.guarded(f, operand, inst)),
        }
    }

    fn select_result(&mut self, f: FunctionView<'_>, select: Inst, condition: Value, a: Value, b: Value) -> Lattice {
        if let Some(outcome) = self.guarded(f, condition, select).outcome(f.ctx) {
            return self.guarded(f, if outcome { a } else { b }, select);
        }
        let ty = f.body.ty(select);
        // An arm counts only when it is chosen, and then the condition tells of it and of its operands.
        let [first, second] = [(a, true), (b, false)].map(|(arm, outcome)| {
            let mut chosen = |this: &mut Self, value| {
                this.guarded(f, value, select).meet(this.when_selected(f, value, condition, outcome, select))
            };
            let known = chosen(self, arm);
            match arm.as_inst().filter(|&arm| is_arithmetic(f.body.op(arm)) && ty.is_int()) {
                Some(arm) => known.meet(self.reevaluate(f, arm, &mut chosen)),
                None => known,
            }
        });
        let either = first.join(&second, f.module, ty);
        match (as_min_max(f.body, select.into()), f.ctx.int_width(ty)) {
            (Some((predicate, ..)), Some(width)) if f.facts().is_not_undef(condition) => {
                let [a, b] = [a, b].map(|arm| self.guarded(f, arm, select).range(f.ctx, width));
                let signed = predicate.is_signed();
                let extreme = if predicate.is_less() { a.minimum(&b, signed) } else { a.maximum(&b, signed) };
                either.meet(Lattice::of_range(extreme))
            }
            _ => either,
        }
    }

    /// What the outcome of a select's condition tells. Unlike a branch, a select may test an undef.
    pub fn when_selected(
        &mut self,
        f: FunctionView<'_>,
        value: Value,
        condition: Value,
        outcome: bool,
        at: Inst,
    ) -> Lattice {
        if value.is_const() || f.body.ty(condition).is_vector() && !f.body.ty(value).is_vector() {
            return Lattice::Anything;
        }
        let known = Inquiry { f, value, bounds: &mut |bound| self.guarded(f, bound, at) }.given(condition, outcome);
        if known.is_anything() || f.facts().is_not_undef(condition) { known } else { Lattice::Anything }
    }

    #[inline]
    fn guarded(&mut self, f: FunctionView<'_>, value: Value, at: Inst) -> Lattice {
        self.guarded_within(f, value, at, true)
    }

    /// What holds everywhere, narrowed by the tests that govern `at`. With `guards_bounds`, so are their bounds, once.
    fn guarded_within(&mut self, f: FunctionView<'_>, value: Value, at: Inst, guards_bounds: bool) -> Lattice {
        let mut known = self.everywhere(f, value);
        if self.guards.is_tested(value) {
            let mut guards = SmallVec::<[Guard; 8]>::new();
            self.guards.governing(f.body, value, at).for_each(|guard| guards.push(guard));
            for &guard in &guards {
                let bounds = &mut |bound| match guards_bounds {
                    true => self.guarded_within(f, bound, at, false),
                    false => self.everywhere(f, bound),
                };
                known = known.meet(Inquiry { f, value, bounds }.under(guard));
            }
        }
        known
    }

    /// What holds when `at` runs.
    pub fn at(&mut self, f: FunctionView<'_>, value: Value, at: Inst) -> Lattice {
        let known = self.guarded(f, value, at);
        // A test of an operand may have come after the operation.
        match (value.as_inst(), f.body.def(value)) {
            (Some(inst), (op, operands))
                if is_arithmetic(op)
                    && f.body.block_of(inst) != f.body.block_of(at)
                    && operands.iter().any(|&operand| self.guards.is_tested(operand)) =>
            {
                known.meet(self.reevaluate(f, inst, &mut |this, operand| this.guarded(f, operand, at)))
            }
            _ => known,
        }
    }

    fn reevaluate(
        &mut self,
        f: FunctionView<'_>,
        inst: Inst,
        known: &mut dyn FnMut(&mut Self, Value) -> Lattice,
    ) -> Lattice {
        evaluate_firmly(f, inst, &mut |operand| known(self, operand))
    }

    /// What the terminator alone tells.
    fn by_edge(&mut self, f: FunctionView<'_>, value: Value, from: Block, to: Block) -> Lattice {
        let Some(last) = f.body.terminator(from).filter(|_| !value.is_const()) else { return Lattice::Anything };
        Inquiry { f, value, bounds: &mut |bound| self.guarded(f, bound, last) }.on_edge(last, to)
    }

    /// Where the dominator tree is out of date, the edges from single predecessors stand in for it.
    fn at_end(&mut self, f: FunctionView<'_>, value: Value, mut block: Block) -> Lattice {
        let mut known = Lattice::Anything;
        for _ in 0..MAX_CHAIN {
            let is_inherited = self.guards.is_stale(block) && !is_defined_in(f, value, &[block]);
            let Some(from) = is_inherited.then(|| f.body.unique_predecessor(block)).flatten() else { break };
            known = known.meet(self.by_edge(f, value, from, block));
            block = from;
        }
        known.meet(self.at(f, value, f.body.terminator(block).expect("a block has a terminator")))
    }

    pub fn on_edge(&mut self, f: FunctionView<'_>, value: Value, from: Block, to: Block) -> Lattice {
        if let Some(constant) = value.as_const() {
            return of_constant(f, constant);
        }
        let mut known = self.at_end(f, value, from).meet(self.by_edge(f, value, from, to));
        if let (Some(inst), (op, &[first, ..])) = (value.as_inst(), f.body.def(value))
            && is_arithmetic(op)
            && self.guards.is_tested(first)
            && !self.by_edge(f, first, from, to).is_anything()
        {
            known = known.meet(self.reevaluate(f, inst, &mut |this, operand| {
                this.at_end(f, operand, from).meet(this.by_edge(f, operand, from, to))
            }));
        }
        known
    }

    /// What holds in the first block of `path`, if control came through the others, from the last on. No block
    /// comes twice, except that the last may be any.
    pub fn along(&mut self, f: FunctionView<'_>, value: Value, path: &[Block]) -> Lattice {
        self.along_within(f, value, path, 0)
    }

    fn along_within(&mut self, f: FunctionView<'_>, value: Value, path: &[Block], depth: u32) -> Lattice {
        if let Some(constant) = value.as_const() {
            return of_constant(f, constant);
        }
        let origin = path.len() - 1;
        let home = path[..origin].iter().position(|&block| is_defined_in(f, value, &[block]));
        let mut known = match (home, value.as_inst()) {
            (Some(home), Some(phi)) if f.body.op(phi) == Op::Phi => {
                let input =
                    f.body.incoming_value(phi, path[home + 1]).expect("a phi has an entry for each predecessor");
                match path[home + 1..] {
                    [from] => self.on_edge(f, input, from, path[home]),
                    ref rest => {
                        self.along_within(f, input, rest, depth).meet(self.by_edge(f, input, rest[0], path[home]))
                    }
                }
            }
            (Some(_), Some(inst)) if depth < MAX_PATH_DEPTH && f.body.op(inst) == Op::Freeze => {
                self.frozen_along(f, f.body.operand(inst, 0), path, depth)
            }
            (Some(_), Some(inst)) if depth < MAX_PATH_DEPTH && depends_on_operands(f, inst) => {
                self.reevaluate(f, inst, &mut |this, operand| this.along_within(f, operand, path, depth + 1))
            }
            (Some(_), _) => self.everywhere(f, value),
            (None, _) => self.on_edge(f, value, path[origin], path[origin - 1]),
        };
        for edge in path[..=home.unwrap_or(origin - 1)].windows(2) {
            known = known.meet(self.by_edge(f, value, edge[1], edge[0]));
        }
        if let Some(comparison) = as_icmp(f.body, value).filter(|_| known.is_anything()) {
            return Lattice::of_outcome(self.related_along(f, comparison, path));
        }
        known
    }

    /// A freeze hands on what is known of a value that is well defined on this path.
    fn frozen_along(&mut self, f: FunctionView<'_>, source: Value, path: &[Block], depth: u32) -> Lattice {
        let origin = path[path.len() - 1];
        let is_defined = |value: Value| {
            translate(f, value, path).is_some_and(|value| {
                let last = f.body.terminator(origin).expect("a block has a terminator");
                f.facts_at(last).is_well_defined(value) || f.body.as_cond_br(last).is_some_and(|br| br.0 == value)
            })
        };
        let is_plain = |inst: Inst| is_arithmetic(f.body.op(inst)) && !f.facts().can_create_poison(inst, true);
        let is_sound = is_defined(source)
            || source.as_inst().is_some_and(is_plain) && f.body.operands(source).iter().all(|&input| is_defined(input));
        if is_sound { self.along_within(f, source, path, depth + 1) } else { Lattice::Anything }
    }

    /// What ranges cannot tell of a comparison along a path: how two values relate, and which pointers were accessed.
    fn related_along(
        &self,
        f: FunctionView<'_>,
        (predicate, a, b): (IntPredicate, Value, Value),
        path: &[Block],
    ) -> Option<bool> {
        if b.is_const() && !f.body.ty(b).is_pointer() || f.body.ty(b).is_vector() {
            return None;
        }
        let (left, right) = (translate(f, a, path)?, translate(f, b, path)?);
        let origin = path.len() - 1;
        let dominators = &self.guards.dominators;
        let last = f.body.terminator(path[origin])?;
        // What comes over a back edge was computed on the trip before, of which the tests after that edge tell nothing.
        let is_of_earlier_trip = (left, right) != (a, b)
            && dominators.is_reachable(path[origin])
            && dominators.dominates(path[origin - 1], path[origin]);
        let same_trip = if is_of_earlier_trip { &path[origin - 1..] } else { path };
        let by_edges = same_trip.windows(2).find_map(|edge| {
            let (test, if_true, if_false) = f.body.as_cond_br(f.body.terminator(edge[1])?)?;
            require(if_true != if_false && (self.guards.is_tested(left) || self.guards.is_tested(right)))?;
            f.facts().implies_icmp(test, if_true == edge[0], (predicate, left, right))
        });
        by_edges.or_else(|| self.related_at(f, (predicate, left, right), last)).or_else(|| {
            require((left, right) != (a, b))?;
            let Some(constants) = left.as_const().zip(right.as_const()) else {
                return (left == right).then(|| predicate.is_true_when_equal());
            };
            let folded = f.folder().fold(Op::ICmp(predicate), Type::I1, Flags::NONE, &<[Const; 2]>::from(constants))?;
            f.ctx.as_int(folded).map(|outcome| !outcome.is_zero())
        })
    }

    /// What ranges cannot tell of a comparison when `at` runs.
    pub fn related_at(
        &self,
        f: FunctionView<'_>,
        (predicate, a, b): (IntPredicate, Value, Value),
        at: Inst,
    ) -> Option<bool> {
        let is_pointer = f.body.ty(a).is_pointer();
        if is_pointer && predicate.is_equality() && f.ctx.is_zero(b) {
            return f.facts_at(at).is_non_zero(a).then_some(predicate == IntPredicate::Ne);
        }
        if !(self.guards.is_tested(b) || is_pointer && b.is_const()) {
            return None;
        }
        self.guards.governing(f.body, a, at).find_map(|guard| match guard {
            Guard::Condition(test, outcome) => f.facts().implies_icmp(test, outcome, (predicate, a, b)),
            Guard::Case(..) => None,
        })
    }
}

fn is_defined_in(f: FunctionView<'_>, value: Value, blocks: &[Block]) -> bool {
    value.as_inst().is_some_and(|inst| blocks.contains(&f.body.block_of(inst)))
}

fn depends_on_operands(f: FunctionView<'_>, inst: Inst) -> bool {
    let op = f.body.op(inst);
    is_arithmetic(op) || matches!(op, Op::Select | Op::ExtractValue(_)) || f.body.intrinsic(inst).is_some()
}

/// The value from before a path that `value` stands for in the path's first block.
fn translate(f: FunctionView<'_>, mut value: Value, path: &[Block]) -> Option<Value> {
    for edge in path.windows(2) {
        if let Some(phi) = value.as_inst().filter(|_| is_defined_in(f, value, &edge[..1])) {
            require(f.body.op(phi) == Op::Phi)?;
            value = f.body.incoming_value(phi, edge[1])?;
        }
    }
    // In a loop it may be a result of the trip before.
    (!is_defined_in(f, value, &path[..path.len() - 1])).then_some(value)
}
