//! The branches and assumptions that speak of a value, and which of them govern a place.
//!
//! ```llvm
//!   %small = icmp ult i32 %x, 10
//!   br i1 %small, label %then, label %else    ; a guard of %x for %then, and another for %else
//! ```

use hone_ir::{BinaryOp, Block, CastOp, Inst, Intrinsic, Op, Type, Value};
use hone_num::{Constraint, Fact};
use smallvec::SmallVec;

use super::cache::Limits;
use super::{Facts, MAX_DEPTH};
use crate::conditions::{MAX_LOGIC_DEPTH, each_part};

/// How many uses of a value are searched.
const MAX_USES: usize = 24;
const MAX_GUARDS: usize = 48;
/// How many of the guards that govern a place are taken apart into their tests.
const MAX_GOVERNING: usize = 4;
/// How many operations may lie between a value and its test.
const MAX_STEPS: u32 = 2;
/// How many instructions may lie between a place and a later one that is known to be reached.
const MAX_DISTANCE: usize = 16;
/// How many users of an instruction are asked whether they only serve an assumption.
const MAX_SERVED: usize = 4;
/// How far a chain of single predecessors is followed without a dominator tree.
const MAX_CHAIN: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Guard {
    /// A branch or an assumption. Its condition is read anew each time, since a pass may have rewritten it.
    inst: Inst,
    /// The block that is entered only by one edge of the branch.
    target: Option<Block>,
    told: Told,
}

/// What a guard tells of its value.
#[derive(Clone, Copy)]
enum Told {
    NotAsked,
    Nothing,
    /// The place of a constraint in the store.
    Stored(u32),
}

type Guards = SmallVec<[Guard; 8]>;

impl Facts<'_> {
    /// The outcome that a condition is known to have here, from branches and assumptions.
    pub fn decided(&self, condition: Value) -> Option<bool> {
        let mut known = None;
        self.each_condition(condition, |test, outcome| known = known.or((test == condition).then_some(outcome)));
        known.or_else(|| {
            let block = self.body.block_of(self.at?);
            let (guard, outcome) = self.edge_condition(self.body.single_predecessor(block)?, block)?;
            self.implies(guard, outcome, condition)
        })
    }

    /// Visits conditions whose outcome is known here, among them those on `value` or on a simple function of it.
    #[inline]
    pub(super) fn each_condition(&self, value: Value, mut visit: impl FnMut(Value, bool)) {
        if !self.may_be_guarded(value) {
            return;
        }
        let mut left = MAX_GOVERNING;
        self.each_governing(value, &mut |guard, _| {
            if let Some(condition) = self.condition_of(guard).filter(|_| left > 0) {
                each_part(self.body, condition, &mut |(test, outcome), _| visit(test, outcome));
                left -= 1;
            }
        });
    }

    /// Visits what each guard that governs this place tells of a value of up to 64 bits.
    #[inline]
    pub(super) fn each_constraint(&self, value: Value, mut visit: impl FnMut(&Constraint)) {
        if self.may_be_guarded(value) {
            self.each_governing(value, &mut |guard, index| _ = self.told_by(value, guard, index).inspect(&mut visit));
        }
    }

    /// Narrows what the definition of a value tells by the guards that govern this place.
    pub(super) fn narrow_by_guards(&self, value: Value, fact: &mut Fact) {
        self.each_governing(value, &mut |guard, index| {
            if let Some(constraint) = self.told_by(value, guard, index) {
                *fact = fact.constrained(&constraint);
            }
        });
    }

    /// `index` is the guard's place in the store.
    fn told_by(&self, value: Value, guard: Guard, index: usize) -> Option<Constraint> {
        match guard.told {
            Told::Nothing => return None,
            Told::Stored(place) => return Some(self.store()?.constraints[place as usize]),
            Told::NotAsked => {}
        }
        let strict = Facts { picks_undef: false, ..*self };
        let learnt = self.apart(|| strict.constraint_given(value, self.condition_of(guard)?));
        if let Some(mut store) = self.store() {
            store.guards[index].told = learnt.map_or(Told::Nothing, |_| Told::Stored(store.constraints.len() as u32));
            store.constraints.extend(learnt);
        }
        learnt
    }

    fn condition_of(&self, guard: Guard) -> Option<(Value, bool)> {
        let Some(target) = guard.target else { return Some((*self.body.operands(guard.inst).first()?, true)) };
        let (condition, if_true, _) = self.body.as_cond_br(guard.inst)?;
        Some((condition, if_true == target))
    }

    /// A quick test. No branch on a value governs the block that defines it.
    #[inline]
    pub(super) fn may_be_guarded(&self, value: Value) -> bool {
        let is_local = match (value.as_inst(), self.at) {
            _ if value.is_const() => return false,
            (_, None) => true,
            (Some(inst), Some(at)) => {
                self.body.is_placed(inst)
                    && self.body.block_of(inst) == self.body.block_of(at)
                    && !self.body.may_call(Intrinsic::Assume)
            }
            _ => false,
        };
        if is_local {
            self.note(Limits::BLOCK);
        }
        !is_local
    }

    /// Visits the guards of a value that govern this place, each with its index in the store.
    #[inline]
    fn each_governing(&self, value: Value, visit: &mut dyn FnMut(Guard, usize)) {
        // Most values have none, and are asked about again and again.
        if !self.store().is_some_and(|mut store| store.guards_of(value).is_some_and(|guards| guards.is_empty())) {
            self.search_governing(value, visit);
        }
    }

    #[inline(never)]
    fn search_governing(&self, value: Value, visit: &mut dyn FnMut(Guard, usize)) {
        let (Some(row), Some(at)) = (value.row(), self.at) else { return };
        let here = self.body.block_of(at);
        let Some(mut store) = self.store() else {
            self.note(Limits::BLOCK);
            let mut guards = Guards::new();
            self.gather(value, &mut guards);
            return guards.into_iter().filter(|&it| self.governs(it, here)).for_each(|it| visit(it, 0));
        };
        let mut rest = store.guards_of(value).unwrap_or_else(|| {
            let first = store.guards.len();
            let mut guards = Guards::new();
            self.gather(value, &mut guards);
            store.guards.extend_from_slice(&guards);
            store.set_guards(row, self.body, first);
            first..store.guards.len()
        });
        if !rest.is_empty() {
            self.note(Limits::BLOCK);
        }
        while let Some(index) = rest.find(|&index| self.governs(store.guards[index], here)) {
            let guard = store.guards[index];
            drop(store);
            visit(guard, index);
            let Some(again) = self.store() else { return };
            store = again;
        }
    }

    #[inline(always)]
    fn governs(&self, guard: Guard, here: Block) -> bool {
        match (guard.target, self.dominators) {
            (Some(target), Some(dominators)) => dominators.dominates(target, here) && dominators.is_reachable(here),
            (Some(target), None) => self.follows(guard.inst, target, here),
            (None, _) => self.assumption_holds(guard.inst),
        }
    }

    /// Whether a short chain of single predecessors leads from `here` up to the target of a branch.
    fn follows(&self, branch: Inst, target: Block, here: Block) -> bool {
        let chain = std::iter::successors(Some(here), |&block| self.body.single_predecessor(block));
        chain.take(MAX_CHAIN).any(|block| block == target) && self.body.block_of(branch) != here
    }

    /// Finds the guards of a value from its uses.
    #[inline]
    fn gather(&self, value: Value, guards: &mut Guards) {
        if self.body.ty(value) == Type::I1 {
            self.gather_of_test(value, 0, guards);
        }
        self.gather_among_users(value, MAX_STEPS, guards);
    }

    fn gather_among_users(&self, value: Value, steps: u32, guards: &mut Guards) {
        use BinaryOp::*;
        for user in self.body.users(value).take(MAX_USES) {
            let is_test = match self.body.op(user) {
                Op::ICmp(_) | Op::FCmp(_) => true,
                Op::Cast(CastOp::Trunc) if self.body.ty(user) == Type::I1 => true,
                Op::Binary(And | Or | Xor | Add | Sub | Shl | LShr | AShr) | Op::FNeg => false,
                Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::BitCast) => false,
                Op::Call(_) => match self.body.intrinsic(user) {
                    Some(Intrinsic::IsFpclass) => true,
                    Some(Intrinsic::Fabs | Intrinsic::Ctpop) => false,
                    _ => continue,
                },
                _ => continue,
            };
            if is_test {
                self.gather_of_test(user.into(), 0, guards);
            } else if steps > 1 || steps == 1 && self.body.op(value) == Op::Cast(CastOp::PtrToInt) {
                // The cast of a pointer earns one more step, as in `(ptrtoint %p) & 7 == 0`.
                self.gather_among_users(user.into(), steps - 1, guards);
            }
        }
    }

    fn gather_of_test(&self, test: Value, depth: u32, guards: &mut Guards) {
        for user in self.body.users(test).take(MAX_USES).filter(|&user| self.body.is_placed(user)) {
            let mut add = |target: Option<Block>| {
                let is_new = guards.iter().all(|known| (known.inst, known.target) != (user, target));
                if is_new && guards.len() < MAX_GUARDS {
                    guards.push(Guard { inst: user, target, told: Told::NotAsked });
                }
            };
            match self.body.def(user) {
                (Op::CondBr, &[_, if_true, if_false]) if if_true != if_false => {
                    let targets = [if_true, if_false].into_iter().filter_map(Value::as_block);
                    targets
                        .filter(|&to| self.is_only_way_in(self.body.block_of(user), to))
                        .for_each(|to| add(Some(to)));
                }
                (Op::Call(_), &[condition, ..])
                    if condition == test && self.body.intrinsic(user) == Some(Intrinsic::Assume) =>
                {
                    add(None)
                }
                (Op::Binary(_) | Op::Select, _) if depth < MAX_LOGIC_DEPTH && self.body.ty(user) == Type::I1 => {
                    self.gather_of_test(user.into(), depth + 1, guards);
                }
                _ => {}
            }
        }
    }

    /// Whether `to` is first reached by way of its one edge from `from`.
    fn is_only_way_in(&self, from: Block, to: Block) -> bool {
        let comes_back = |other: Block| self.dominators.is_some_and(|dominators| dominators.dominates(to, other));
        if self.body.has_one_use(to) {
            return from != to;
        }
        let mut entries = self.body.predecessors(to).enumerate();
        from != to && entries.all(|(count, other)| count < MAX_USES && (other == from || comes_back(other)))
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

    /// Whether an instruction may exist only to compute what is assumed. When in doubt, it does.
    fn only_serves(&self, inst: Inst, assume: Inst, depth: u32) -> bool {
        let serves = |user: Inst| self.only_serves(user, assume, depth + 1);
        inst == assume
            || self.body.operand(assume, 0) == inst
            || depth == MAX_DEPTH
            || self.body.has_uses(inst) && self.body.users(inst).take(MAX_SERVED).all(serves)
    }
}
