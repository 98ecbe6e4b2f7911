//! `sroa`: cuts stack slots into the parts that are accessed apart, and turns the parts into SSA values.
//!
//! ```llvm
//! %pair = alloca { i32, i32 }
//! store i32 %a, ptr %pair
//! store i32 %b, ptr (%pair + 4)     =>    ret i32 %b
//! ret (load i32, ptr (%pair + 4))
//! ```
//!
//! If every access lies at a known offset and the address is not kept, nothing can tell that the parts were neighbours.
//!
//! [`unfold`] brings each access down to one place, [`slices`] lists the bytes that they touch, [`partition`] picks the
//! cuts, and [`rewrite`] gives each part a slot of its own. Those are then promoted as in `mem2reg`.

mod partition;
mod poison;
mod reshape;
mod rewrite;
mod slices;
mod unfold;

use std::collections::VecDeque;

use hone_edit::{Function, Limit, Parameter, Parameters, Run};
use hone_ir::{Inst, Op, SideTable};
use partition::{Allowed, Storage};
use slices::{Kind, Slices};

use crate::rounds::{Next, Rounds, entry_allocas};
use crate::ssa::Promotion;

/// How often the uses of one slot are unfolded and read again.
const MAX_UNFOLDINGS: usize = 8;

/// How often the same bytes are mirrored. Each time moves loads to the source of a copy, and copies may form a cycle.
const MAX_MIRRORINGS: u8 = 3;

/// How many accesses one run may add by cutting others. A copy passes the cuts of one slot on to the next, so a chain
/// of copies could make quadratically many.
const BASE_PIECES: usize = 2048;
const PIECES_PER_INSTRUCTION: usize = 2;
/// Each round that changes the CFG costs a new dominator tree.
const MAX_BRANCHING_ROUNDS: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Never branch around an access through a `select`.
    pub preserve_cfg: bool,
    /// Leave in memory what only a vector of bytes could hold, for a later run that knows more.
    pub keep_copies: bool,
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: Options::default,
    list: &[
        Parameter::Word("preserve-cfg", |options| options.preserve_cfg = true),
        Parameter::Word("modify-cfg", |options| options.preserve_cfg = false),
        Parameter::Word("keep-copies", |options| options.keep_copies = true),
    ],
    build: |options| Run::function(move |f| sroa(f, &options)),
};

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Not a slot that this pass works on, or no longer.
    #[default]
    Done,
    Queued,
    /// Queued again, behind the slots that it is copied to and from.
    Postponed,
    /// Stays in memory unless its uses change.
    Stuck,
    /// Like `Stuck`, because calls read it. It has loads, which may still be removed.
    Lent,
}

#[derive(Default)]
struct Worklist {
    queue: VecDeque<Inst>,
    states: SideTable<Inst, State>,
    stuck: Vec<Inst>,
    mirrorings: SideTable<Inst, u8>,
    /// Whether a slot was left that a vector of bytes could replace.
    has_bytes: bool,
    /// Set once nothing else can be done.
    makes_byte_vectors: bool,
    pieces_left: usize,
}

impl Worklist {
    fn push(&mut self, alloca: Inst, state: State) {
        self.states[alloca] = state;
        if matches!(state, State::Stuck | State::Lent) { self.stuck.push(alloca) } else { self.queue.push_back(alloca) }
    }

    /// Has a slot looked at again, since its uses changed.
    fn revive(&mut self, alloca: Inst) {
        if matches!(self.states[alloca], State::Stuck | State::Lent) {
            self.push(alloca, State::Queued);
        }
    }
}

pub fn sroa(f: &mut Function, options: &Options) {
    let pieces_left = BASE_PIECES + PIECES_PER_INSTRUCTION * f.body.inst_count();
    let (mut work, mut rounds) = (Worklist { pieces_left, ..Worklist::default() }, Rounds::default());
    entry_allocas(f).into_iter().for_each(|alloca| work.push(alloca, State::Queued));
    let mut waiting = Vec::new();
    let mut options = *options;
    let mut branching_rounds = 0;
    loop {
        let cfg_version = f.body.cfg_version();
        while let Some(alloca) = work.queue.pop_front() {
            let was = std::mem::take(&mut work.states[alloca]);
            if !rounds.promotion.add_slot(f, alloca)
                && let Some(state) = split(f, &options, &mut work, alloca, was)
            {
                work.push(alloca, state);
            }
        }
        if f.body.cfg_version() != cfg_version {
            branching_rounds += 1;
            options.preserve_cfg |= !f.within(Limit::SlotVisits, branching_rounds < MAX_BRANCHING_ROUNDS);
        }
        let mut stuck = std::mem::take(&mut work.stuck);
        stuck.sort_unstable();
        stuck.dedup();
        for &alloca in stuck.iter().filter(|&&alloca| work.states[alloca] == State::Lent) {
            forward_stores(f, &mut rounds.promotion, alloca);
        }
        waiting.append(&mut stuck);
        let next = match rounds.finish(f) {
            Next::None if options.keep_copies || !work.has_bytes || work.makes_byte_vectors => return,
            Next::None => {
                work.makes_byte_vectors = true;
                std::mem::take(&mut waiting)
            }
            Next::All => std::mem::take(&mut waiting),
            Next::Only(freed) => freed,
        };
        next.into_iter().for_each(|alloca| work.revive(alloca));
    }
}

/// Replaces a slot by its parts, or else returns the state that it is left in.
fn split(f: &mut Function, options: &Options, work: &mut Worklist, alloca: Inst, was: State) -> Option<State> {
    let mut unfoldings = 0;
    let slices = loop {
        let Some(slices) = Slices::of(f, alloca) else { return Some(State::Stuck) };
        unfoldings += 1;
        if !f.within(Limit::SlotVisits, unfoldings <= MAX_UNFOLDINGS)
            || !unfold::unfold(f, options, &slices, |other| work.revive(other))
        {
            break slices;
        }
    };
    if !slices.is_complete {
        return Some(State::Stuck);
    }
    if slices.is_lent {
        let has_loads = slices.list.iter().any(|slice| matches!(slice.kind, Kind::Load(_)));
        return Some(if has_loads { State::Lent } else { State::Stuck });
    }
    // What is only copied learns its shape from the other side.
    if was != State::Postponed && !work.queue.is_empty() && !slices.list.iter().any(|slice| slice.ty().is_some()) {
        return Some(State::Postponed);
    }
    let mirrors = work.mirrorings[alloca] < MAX_MIRRORINGS;
    let allowed = Allowed { mirrors, byte_vectors: work.makes_byte_vectors, pieces: work.pieces_left };
    let Some((parts, added)) = partition::partition(f, alloca, &slices, allowed) else { return Some(State::Stuck) };
    work.has_bytes |= parts.iter().any(|part| matches!(part.storage, Storage::Bytes(_)));
    if matches!(&parts[..], [only] if only.is_in_memory() && only.size() == slices.size) {
        return Some(State::Stuck);
    }
    work.pieces_left -= added;
    let copied: Vec<Inst> = slices.list.iter().filter_map(|slice| slice.other_end(f)).collect();
    let is_mirrored = parts.iter().any(|part| matches!(part.storage, Storage::Mirrored(_)));
    for slot in rewrite::rewrite(f, alloca, &slices, &parts) {
        work.mirrorings[slot] = work.mirrorings[alloca] + u8::from(is_mirrored);
        work.push(slot, State::Queued);
    }
    copied.into_iter().for_each(|other| work.revive(other));
    f.count("slots split");
    None
}

/// In a slot that calls only read, loads can still take their values from the stores.
fn forward_stores(f: &Function, promotion: &mut Promotion, alloca: Inst) {
    let Some(mut slices) = Slices::of(f, alloca).filter(|slices| slices.is_complete) else { return };
    let is_volatile = |inst: Inst| f.body.op(inst).access().is_some_and(|access| access.volatile);
    slices.list.retain(|slice| {
        slice.kind != Kind::CopyOut && !(matches!(slice.kind, Kind::Load(_)) && is_volatile(slice.user))
    });
    slices.list.sort_by_key(|slice| slice.begin);
    let mut rest = &slices.list[..];
    while let Some(first) = rest.first() {
        let mut end = first.end;
        let overlapping = rest.iter().take_while(|slice| {
            let overlaps = slice.begin < end;
            end = if overlaps { end.max(slice.end) } else { end };
            overlaps
        });
        let group;
        (group, rest) = rest.split_at(overlapping.count());
        if let Some(ty) = first.ty().filter(|&ty| f.legality().can_phi_type(ty))
            && group
                .iter()
                .all(|slice| slice.begin == first.begin && slice.ty() == Some(ty) && !is_volatile(slice.user))
            && group.iter().any(|slice| matches!(f.body.op(slice.user), Op::Load(_)))
        {
            promotion.add_part(alloca, ty, group.iter().map(|slice| slice.user));
        }
    }
}
