//! What a loop does to memory, and so which reads give the same in every round.

use std::cell::Cell;

use hone_analysis::memory_ssa::{Conduct, classify};
use hone_analysis::{Direction, Location};
use hone_edit::{Function, Keep, Limit};
use hone_ir::{Block, Inst, Intrinsic, Md, MdKind, MemoryEffects, ModRef, Op};

use super::Mover;
use crate::interference::disturbs_call;

/// How many alias questions a loop gets, and how many more for each of its accesses.
const BASE_QUESTIONS: usize = 2000;
const QUESTIONS_PER_ACCESS: usize = 40;
const MAX_SCOPES: usize = 64;

#[derive(Default)]
pub struct Effects {
    pub writes: Vec<Inst>,
    /// The other instructions that touch memory.
    pub reads: Vec<Inst>,
    /// What may unwind, or leave by `longjmp`.
    pub leavers: Vec<Inst>,
    /// Whether anything is volatile, atomic or marked as an effect, and so lets a loop run for ever.
    pub is_observable: bool,
    /// The alias scopes that each round declares anew.
    scopes: Vec<Md>,
    questions: Cell<usize>,
}

impl Effects {
    pub fn new(f: &Function<'_>, blocks: &[Block]) -> Effects {
        let (body, mut effects) = (&*f.body, Effects::default());
        for inst in blocks.iter().flat_map(|&block| body.insts(block)) {
            if let Some(Conduct { writes, may_stop }) = classify(f.view(), inst) {
                if writes { &mut effects.writes } else { &mut effects.reads }.push(inst);
                effects.leavers.extend((may_stop && f.module.may_leave(body, inst)).then_some(inst));
                effects.is_observable |= match body.op(inst).access() {
                    Some(access) => !access.is_simple(),
                    None => body.intrinsic(inst).is_none() && writes,
                };
            } else if body.intrinsic(inst) == Some(Intrinsic::NoaliasScopeDecl) {
                effects
                    .scopes
                    .extend(f.ctx.as_metadata(body.operand(inst, 0)).map_or(&[][..], |list| f.ctx.md_operands(list)));
            } else if body.intrinsic(inst) == Some(Intrinsic::Sideeffect) {
                effects.is_observable = true;
            } else if matches!(body.op(inst), Op::CleanupRet | Op::CatchSwitch { .. }) {
                effects.leavers.push(inst);
            }
        }
        // Calls are the likeliest to stand in the way, so they are asked about first.
        effects.writes.sort_by_key(|&write| matches!(body.op(write), Op::Store(_)) || body.intrinsic(write).is_some());
        effects.questions.set(BASE_QUESTIONS + QUESTIONS_PER_ACCESS * (effects.writes.len() + effects.reads.len()));
        effects
    }
}

impl Mover<'_, '_> {
    /// Whether any of the instructions that are still in the loop passes a test, or the loop is out of questions.
    pub(super) fn any_of(&self, insts: &[Inst], mut test: impl FnMut(Inst) -> bool) -> bool {
        insts.iter().any(|&inst| {
            let left = self.effects.questions.get();
            self.effects.questions.set(left.saturating_sub(1));
            !self.f.within(Limit::LoopQuestions, left > 0) || self.holds(inst) && test(inst)
        })
    }

    /// Whether an instruction names a scope that holds within one round only.
    pub(super) fn has_fleeting_scopes(&self, inst: Inst) -> bool {
        let (declared, lists) = (&self.effects.scopes, [MdKind::ALIAS_SCOPE, MdKind::NOALIAS]);
        let mut named = lists
            .into_iter()
            .filter_map(|kind| self.f.body.metadata(inst, kind))
            .flat_map(|list| self.f.ctx.md_operands(list));
        !declared.is_empty()
            && named.any(|scope| {
                !self.f.within(Limit::AliasScopes, declared.len() <= MAX_SCOPES) || declared.contains(scope)
            })
    }

    /// What a load or store accesses, for questions about all rounds.
    pub(super) fn location(&self, access: Inst) -> Option<Location> {
        let location = self.memory().location(access)?;
        Some(if self.has_fleeting_scopes(access) { location.without_scopes() } else { location })
    }

    /// Whether an instruction does nothing but give a result, perhaps from memory, unless it never ends or unwinds.
    #[inline]
    pub(super) fn only_computes(&self, inst: Inst) -> bool {
        match self.f.body.op(inst) {
            Op::Load(access) => access.is_unordered(),
            Op::Call(_) => !self.f.module.may_write(self.f.body, inst),
            Op::Binary(_) => true,
            op => self.f.legality().is_total(op, &[]),
        }
    }

    /// Whether the loop leaves alone all that an instruction reads, which is to leave it in `direction`.
    pub(super) fn reads_steady_memory(&self, inst: Inst, direction: Direction) -> bool {
        let (memory, writes) = (self.memory(), &self.effects.writes);
        match self.f.body.op(inst) {
            Op::Load(_) => self.location(inst).is_some_and(|location| {
                memory.is_steady(&location, direction)
                    || !self.any_of(writes, |write| memory.affects(write, &location, ModRef::WRITE, direction))
            }),
            Op::Call(_) if self.f.module.call_effects(self.f.body, inst) != MemoryEffects::NONE => {
                let trusts_scopes = !self.has_fleeting_scopes(inst);
                !self.any_of(writes, |write| disturbs_call(self.f, memory, (write, inst), direction, trusts_scopes))
            }
            _ => true,
        }
    }

    /// What an instruction keeps if it leaves the loop for a place where it runs only when it did.
    pub(super) fn kept_outside(&self, inst: Inst) -> Keep {
        if self.has_fleeting_scopes(inst) { Keep::OTHER_SCOPES } else { Keep::SAME_RUNS }
    }
}
