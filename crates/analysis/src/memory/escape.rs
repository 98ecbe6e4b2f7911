//! Whether, and from when on, code that was not handed an object can reach it.

use hone_ir::{AttrKind, Captures, CastOp, Inst, Intrinsic, MemoryLocation, ModRef, Op, Type, Use, Value};
use smallvec::SmallVec;

use super::{AliasCache, Memory, Object};

/// How many uses a search for captures visits if its result is not kept.
const MAX_USES: usize = 32;
/// Through how many phis and selects, and how many of their uses, an object is followed. Objects can share those.
const MAX_MERGES: usize = 16;
const MAX_MERGED_USES: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Escape {
    /// The least rank of a block in which the object may have escaped, or [`NEVER`].
    rank: u32,
    /// Where in that block, if not from its start.
    first: Option<Inst>,
    is_returned: bool,
    /// Whether some escape gives the right to write, and not only `read_provenance`.
    is_writable: bool,
}

const NEVER: u32 = u32::MAX;
const ALWAYS: Escape = Escape { rank: 0, first: None, is_returned: true, is_writable: true };

/// What a use does with the right to access an object.
enum Flow {
    Stays,
    IntoResult,
    EscapesForReading,
    Escapes,
}

impl Memory<'_> {
    /// Whether a local object may have escaped by the time that `point` has run.
    pub fn has_escaped(&self, object: Object, point: Inst) -> bool {
        let Some(cache) = self.cache.filter(|_| object.origin.is_local()) else { return true };
        let (escape, block) = (self.escape(cache, object.value), self.body.block_of(point));
        let precedes = |first: Inst| {
            self.body.is_placed(first) && self.body.block_of(first) == block && self.body.comes_before(point, first)
        };
        match cache.order.rank(block) {
            0 => escape.rank != NEVER,
            rank => rank > escape.rank || rank == escape.rank && !escape.first.is_some_and(precedes),
        }
    }

    /// Whether a call may write a local object other than through its own arguments.
    pub(super) fn has_escaped_for_writing(&self, object: Object, call: Inst) -> bool {
        let Some(cache) = self.cache.filter(|_| object.origin.is_local()) else { return true };
        let escape = self.escape(cache, object.value);
        let is_first_escape = escape.first == Some(call) && self.body.bundles(call).next().is_none();
        escape.is_writable && !is_first_escape && self.has_escaped(object, call)
    }

    /// Whether only this call of the function can ever reach the object through this pointer.
    pub fn never_escapes(&self, object: Object) -> bool {
        let escape = self.cache.filter(|_| object.origin.is_local()).map(|cache| self.escape(cache, object.value));
        escape.is_some_and(|escape| escape.rank == NEVER && !escape.is_returned)
    }

    /// Whether the object may escape other than by being returned.
    pub(super) fn escapes_within(&self, object: Object) -> bool {
        let cache = self.cache.filter(|_| object.origin.is_local());
        cache.is_none_or(|cache| self.escape(cache, object.value).rank != NEVER)
    }

    /// Whether the function calls something like `setjmp`, and so has edges that its blocks do not show.
    pub fn calls_returns_twice(&self) -> bool {
        let search = || self.body.all_insts().any(|inst| self.module.returns_twice(self.body, inst));
        self.cache.map_or_else(search, |cache| *cache.returns_twice.get_or_init(search))
    }

    fn escape(&self, cache: &AliasCache, object: Value) -> Escape {
        *cache.escapes.borrow_mut().entry(object).or_insert_with(|| self.find_escape(cache, object))
    }

    fn find_escape(&self, cache: &AliasCache, object: Value) -> Escape {
        if self.calls_returns_twice() {
            return ALWAYS;
        }
        let mut escape = Escape { rank: NEVER, first: None, is_returned: false, is_writable: false };
        // Pointers into the object, each with whether it came through a phi or a select.
        let mut pending = SmallVec::<[_; 16]>::from_slice(&[(object, false)]);
        let mut merges = SmallVec::<[_; 8]>::new();
        let mut merged_uses = 0;
        while let Some((pointer, is_merged)) = pending.pop() {
            for used in self.body.uses(pointer) {
                let user = self.body.user(used);
                let block = self.body.block_of(user);
                merged_uses += usize::from(is_merged);
                match (self.flow(used), self.body.op(user)) {
                    _ if merged_uses > MAX_MERGED_USES || merges.len() > MAX_MERGES => return ALWAYS,
                    (Flow::Stays, _) => {}
                    (Flow::IntoResult, Op::Phi | Op::Select) if merges.contains(&user) => {}
                    (Flow::IntoResult, Op::Phi | Op::Select) => {
                        merges.push(user);
                        pending.push((user.into(), true));
                    }
                    (Flow::IntoResult, _) => pending.push((user.into(), is_merged)),
                    (Flow::Escapes, Op::Ret) => escape.is_returned = true,
                    (flow @ (Flow::Escapes | Flow::EscapesForReading), _) => {
                        escape.is_writable |= matches!(flow, Flow::Escapes);
                        let rank = cache.order.least_reachable(block);
                        let first = (rank != 0 && !cache.order.may_repeat(block)).then_some(user);
                        let is_earlier = |known: Inst| first.is_none() || self.body.comes_before(user, known);
                        if rank < escape.rank || rank == escape.rank && escape.first.is_some_and(is_earlier) {
                            (escape.rank, escape.first) = (rank, first);
                        }
                    }
                }
            }
        }
        escape
    }

    fn flow(&self, used: Use) -> Flow {
        use Intrinsic::{LaunderInvariantGroup, Ptrmask, StripInvariantGroup};
        let (user, index) = (self.body.user(used), self.body.operand_index(used));
        let escapes = match self.body.op(user) {
            Op::Load(access) => access.volatile,
            Op::Store(access) => access.volatile || index == 0,
            Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => access.volatile || index != 0,
            // These learn the address, but get no right to access it.
            Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr) => false,
            Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast) => {
                return Flow::IntoResult;
            }
            Op::Call(_) | Op::Invoke(_) => match self.body.intrinsic(user) {
                Some(LaunderInvariantGroup | StripInvariantGroup | Ptrmask) if index == 0 => return Flow::IntoResult,
                Some(Intrinsic::Assume | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => false,
                _ => {
                    // A call with neither result nor effect has nowhere to leave the pointer.
                    let is_mute = || self.body.ty(user) == Type::VOID && !self.module.has_side_effects(self.body, user);
                    let kept = self.argument_captures(user, index) & Captures::PROVENANCE;
                    let escapes = !kept.is_empty() && !is_mute();
                    if escapes && kept == Captures::READ_PROVENANCE {
                        return Flow::EscapesForReading;
                    }
                    escapes
                }
            },
            _ => true,
        };
        if escapes { Flow::Escapes } else { Flow::Stays }
    }

    /// What a call may keep of an argument, through its result or otherwise.
    pub fn argument_captures(&self, call: Inst, index: usize) -> Captures {
        if index >= self.body.call_args(call).len() {
            return Captures::all();
        }
        let attrs = self.module.call_param_attrs(self.body, call, index);
        if attrs.iter().any(|attrs| attrs.has(AttrKind::ByVal)) {
            return Captures::empty();
        }
        let [own, callee] = attrs.map(|attrs| attrs.captures()).map(|(result, otherwise)| result | otherwise);
        own & callee
    }

    /// Whether a call does not write through an argument. It may still reach that memory in another way.
    pub fn only_reads_argument(&self, call: Inst, index: usize) -> bool {
        let kinds = [AttrKind::ReadOnly, AttrKind::ReadNone, AttrKind::ByVal];
        if index >= self.body.call_args(call).len() {
            return false;
        }
        let sets = self.module.call_param_attrs(self.body, call, index);
        let is_marked = sets.iter().any(|attrs| kinds.iter().any(|&kind| attrs.has(kind)));
        is_marked || !self.module.call_effects(self.body, call).at(MemoryLocation::Arguments).contains(ModRef::WRITE)
    }

    /// Whether anything can learn or keep the address of an object. `is_harmless` may excuse a user that would.
    pub fn is_captured(&self, object: Value, mut is_harmless: impl FnMut(Inst) -> bool) -> bool {
        let mut derived = SmallVec::<[Value; 8]>::from_slice(&[object]);
        let (mut next, mut visited) = (0, 0);
        while let Some(&pointer) = derived.get(next) {
            next += 1;
            for used in self.body.uses(pointer) {
                let (user, index) = (self.body.user(used), self.body.operand_index(used));
                let captures = match self.body.op(user) {
                    Op::Load(access) => access.volatile,
                    Op::Store(access) => access.volatile || index == 0,
                    Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::AddrSpaceCast) => {
                        if !derived.contains(&user.into()) {
                            derived.push(user.into());
                        }
                        false
                    }
                    Op::Call(_) | Op::Invoke(_) => !self.argument_captures(user, index).is_empty(),
                    _ => true,
                };
                visited += 1;
                if visited > MAX_USES || captures && !is_harmless(user) {
                    return true;
                }
            }
        }
        false
    }
}
