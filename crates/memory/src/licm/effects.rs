//! What a loop does to memory, and so which reads give the same in every round.

use std::cell::Cell;

use hone_analysis::Location;
use hone_edit::Function;
use hone_ir::{AttrKind, Block, Inst, Intrinsic, Md, MdKind, MemoryEffects, ModRef, Op, TailKind};

use super::Mover;
use crate::bulk::{copies_arguments, is_volatile};
use crate::interference::disturbs_call;
use crate::ssa::{Conduct, classify};

/// How many alias questions a loop gets, and how many more for each of its accesses.
const BASE_QUESTIONS: usize = 2000;
const QUESTIONS_PER_ACCESS: usize = 40;
const MAX_SCOPES: usize = 64;

#[derive(Default)]
pub struct Effects {
    pub writes: Vec<Inst>,
    /// The other instructions that touch memory.
    pub reads: Vec<Inst>,
    /// The calls that may unwind.
    pub throws: Vec<Inst>,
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
            if let Some(Conduct { writes, may_stop }) = classify(f, inst) {
                if writes { &mut effects.writes } else { &mut effects.reads }.push(inst);
                effects.throws.extend((may_stop && f.module.may_throw(body, inst)).then_some(inst));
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
                effects.throws.push(inst);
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
            left == 0 || self.holds(inst) && test(inst)
        })
    }

    /// Whether an instruction names a scope that holds within one round only.
    pub(super) fn has_fleeting_scopes(&self, inst: Inst) -> bool {
        let (declared, lists) = (&self.effects.scopes, [MdKind::ALIAS_SCOPE, MdKind::NOALIAS]);
        let mut named = lists
            .into_iter()
            .filter_map(|kind| self.f.body.metadata(inst, kind))
            .flat_map(|list| self.f.ctx.md_operands(list));
        !declared.is_empty() && named.any(|scope| declared.len() > MAX_SCOPES || declared.contains(scope))
    }

    /// What a load or store accesses, for questions about all rounds.
    pub(super) fn location(&self, access: Inst) -> Option<Location> {
        let location = self.memory().location(access)?;
        Some(if self.has_fleeting_scopes(access) { location.without_scopes() } else { location })
    }

    /// Whether an instruction does nothing but give a result, perhaps from memory, unless it never ends or unwinds.
    #[inline]
    pub(super) fn is_movable(&self, inst: Inst) -> bool {
        let (module, body) = (self.f.module, &*self.f.body);
        match body.op(inst) {
            Op::Load(access) => access.is_unordered(),
            Op::Call(site) => {
                let is_pinned = || {
                    [AttrKind::Convergent, AttrKind::ReturnsTwice]
                        .into_iter()
                        .any(|kind| module.call_has(body, inst, kind))
                        || self.f.attrs().has(AttrKind::PresplitCoroutine)
                        || self.f.env.strict
                        || self.f.ctx[site].tail == TailKind::MustTail
                        || body.is_token_like(inst)
                };
                !module.may_write(body, inst)
                    && !is_pinned()
                    && !body.has_bundles(inst)
                    && !is_volatile(body, inst)
                    && !copies_arguments(self.f, inst)
            }
            Op::Binary(_) => true,
            op => self.f.memory().is_total(op, &[]),
        }
    }

    /// Whether the loop leaves alone all that a movable instruction reads.
    pub(super) fn reads_steady_memory(&self, inst: Inst) -> bool {
        let (memory, writes) = (self.memory(), &self.effects.writes);
        match self.f.body.op(inst) {
            Op::Load(_) => self.location(inst).is_some_and(|location| {
                location.is_constant || !self.any_of(writes, |write| memory.affects(write, &location, ModRef::WRITE))
            }),
            Op::Call(_) if self.f.module.call_effects(self.f.body, inst) != MemoryEffects::NONE => {
                let trusts_scopes = !self.has_fleeting_scopes(inst);
                !self.any_of(writes, |write| disturbs_call(self.f, memory, write, inst, trusts_scopes))
            }
            _ => true,
        }
    }
}
