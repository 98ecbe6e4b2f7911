//! `memcpyopt`: removes copies, by reading from where the bytes came from or by writing them where they will go.
//!
//! ```llvm
//! memcpy(%tmp, %a, 32); memcpy(%b, %tmp, 32)    =>    memcpy(%tmp, %a, 32); memmove(%b, %a, 32)
//! call @make(%tmp); memcpy(%b, %tmp, 32)        =>    call @make(%b)
//! ```
//!
//! A read may go to the original if nothing has written that since. A write may go early to its target if nothing can
//! look there in between. A copy that is then unread is left for `dse`.

mod call_slot;
mod fills;
mod forward;
mod stack_move;

use hone_analysis::memory_ssa::{Budget, Clobber, MemorySsa};
use hone_analysis::{Direction, Extent, Location, Overlap};
use hone_edit::{Function, Keep, require};
use hone_ir::{Inst, Intrinsic, Op, SideTable, Value};

use crate::bulk::{self, Aligned, Bulk};

/// How many writes may stand between two instructions that are joined.
const MAX_STEPS: u32 = 100;
/// How often one copy is rewritten.
const MAX_REWRITES: usize = 8;

pub fn memcpyopt(f: &mut Function<'_>) {
    if !has_candidates(f) {
        return;
    }
    let ssa = f.memory_ssa();
    let mut pass = Copies { f, ssa, is_in_run: SideTable::default() };
    for inst in pass.ssa.accesses() {
        let mut next = Some(inst).filter(|&inst| pass.f.body.is_placed(inst));
        for _ in 0..MAX_REWRITES {
            let Some(inst) = next else { break };
            next = pass.visit(inst);
        }
    }
}

/// Whether anything is a copy or a fill, or could become one.
fn has_candidates(f: &Function<'_>) -> bool {
    let (body, mut last_byte) = (&*f.body, None);
    body.all_insts().any(|inst| match body.def(inst) {
        (Op::Call(_), _) => Bulk::of(body, inst).is_some(),
        (Op::Store(_), &[value, _]) => {
            let byte = hone_edit::repeated_byte(f, value).map(|byte| (body.block_of(inst), byte));
            let continues_fill = std::mem::replace(&mut last_byte, byte) == byte && byte.is_some();
            let copies_slot =
                matches!(body.def(value), (Op::Load(_), &[source]) if matches!(body.op(source), Op::Alloca { .. }));
            continues_fill || copies_slot || body.ty(value).is_aggregate()
        }
        _ => false,
    })
}

struct Copies<'c, 'a> {
    f: &'c mut Function<'a>,
    ssa: MemorySsa,
    /// The writes that were looked at as part of a run of fills.
    is_in_run: SideTable<Inst, bool>,
}

/// A `memcpy`, or a load and a store of its result.
#[derive(Clone, Copy)]
struct Transfer {
    read: Inst,
    write: Inst,
    source: Aligned,
    target: Aligned,
    size: u64,
}

impl Copies<'_, '_> {
    /// Gives an instruction that replaces this one and deserves a look of its own.
    fn visit(&mut self, inst: Inst) -> Option<Inst> {
        match (self.f.body.op(inst), Bulk::of(self.f.body, inst)) {
            (_, Some(bulk)) if self.is_idle(bulk) => self.erase(inst, "idle copies and fills"),
            (_, Some(bulk)) if bulk.is_fill() => self.merge_fills(inst),
            (_, Some(bulk)) => return self.visit_copy(bulk),
            (Op::Store(access), _) if access.is_simple() => return self.visit_store(inst),
            (Op::Call(_) | Op::Invoke(_), _) if self.f.body.intrinsic(inst).is_none() => {
                (0..self.f.body.call_args(inst).len()).for_each(|index| _ = self.forward_argument(inst, index));
            }
            _ => {}
        }
        None
    }

    fn is_idle(&self, bulk: Bulk) -> bool {
        self.f.ctx.is_zero(bulk.length) || self.f.ctx.is_undef_or_poison(bulk.length) || bulk.source == bulk.target
    }

    fn visit_copy(&mut self, mut bulk: Bulk) -> Option<Inst> {
        let (call, memory) = (bulk.call, self.ssa.memory(self.f.view()));
        let [target, source] = [0, 1].map(|index| memory.argument_location(call, index));
        if memory.overlap(&target, &source) == Overlap::At(0) {
            self.erase(call, "idle copies and fills");
            return None;
        }
        if bulk.intrinsic == Intrinsic::Memmove {
            if (source.is_constant || !memory.may_overlap(&target, &source)) && memory.library().may_call("memcpy") {
                let pointers = [0, 1].map(|index| Aligned::argument(self.f, call, index));
                let copy = bulk::copy(self.f, call, Intrinsic::Memcpy, pointers, bulk.length);
                self.f.copy_metadata(copy, call, Keep::SAME_RUNS);
                self.replace(call, copy, "moves that are copies");
                bulk = Bulk::of(self.f.body, copy)?;
            } else if self.moves_within_fill(bulk, &target, &source) {
                self.erase(call, "idle copies and fills");
                return None;
            }
        }
        if let Some(fill) = self.fill_from_constant(bulk) {
            return Some(fill);
        }
        let clobber = self.ssa.clobber(self.f.view(), bulk.call, &source);
        let [to, from] = [0, 1].map(|index| Aligned::argument(self.f, bulk.call, index));
        if self.ssa.is_uninitialized(self.f.view(), clobber, &source) {
            if self.is_uninitialized_before(bulk.call, &target) {
                self.erase(bulk.call, "copies of nothing");
                return None;
            }
            require(bulk.intrinsic != Intrinsic::MemcpyInline)?;
            let fill = self.f.before(bulk.call).fill_with_undef(to.0, to.1, bulk.length);
            return Some(self.replace(bulk.call, fill, "copies of nothing"));
        }
        let transfer = source.extent.exact().map(|size| Transfer {
            read: bulk.call,
            write: bulk.call,
            source: from,
            target: to,
            size,
        });
        if let Clobber::Write(write) = clobber {
            if transfer.is_some_and(|transfer| self.write_in_place(write, transfer).is_some()) {
                return None;
            }
            if let Some(rewritten) = Bulk::of(self.f.body, write).and_then(|first| self.forward_copy(first, bulk)) {
                return rewritten;
            }
        }
        self.merge_slots(transfer?);
        None
    }

    fn visit_store(&mut self, store: Inst) -> Option<Inst> {
        let (body, value) = (&*self.f.body, self.f.body.operand(store, 0));
        let Some(load) = value.as_inst().filter(|&load| {
            matches!(body.op(load), Op::Load(access) if access.is_simple())
                && body.has_one_use(load)
                && !self.f.memory().has_padding(body.ty(load))
                && body.block_of(load) == body.block_of(store)
        }) else {
            self.merge_fills(store);
            return None;
        };
        let (source, target) = (Aligned::of_access(self.f, load)?, Aligned::of_access(self.f, store)?);
        let (ty, size) = (body.ty(value), self.f.layout.store_size(body.ty(value))?);
        let transfer = Transfer { read: load, write: store, source, target, size };
        if matches!(body.op(source.0), Op::Alloca { .. }) {
            let is_in_place = match self.ssa.clobber(self.f.view(), load, &self.locate(source.0, size)) {
                Clobber::Write(write) => self.write_in_place(write, transfer).is_some(),
                _ => false,
            };
            if is_in_place || self.merge_slots(transfer).is_some() {
                return None;
            }
        }
        ty.is_aggregate().then(|| self.copy_aggregate(transfer)).flatten()
    }

    /// Turns the load and store of an aggregate, which a back end would take apart, into a copy.
    fn copy_aggregate(&mut self, transfer: Transfer) -> Option<Inst> {
        let Transfer { read, write, source, target, size } = transfer;
        let memory = self.ssa.memory(self.f.view());
        let (from, to) = (memory.location(read)?, memory.location(write)?);
        require(memory.library().may_call("memcpy") && memory.library().may_call("memmove"))?;
        // Whatever the load's metadata says, its memory can be freed before the store.
        require(self.is_unchanged(read, write, &self.locate(source.0, size)))?;
        let kind =
            if memory.may_overlap(&from, &to) && !from.is_constant { Intrinsic::Memmove } else { Intrinsic::Memcpy };
        let copy = bulk::copy(self.f, write, kind, [target, source], self.length(size));
        Some(self.replace(write, copy, "aggregates copied"))
    }

    fn length(&self, size: u64) -> Value {
        self.f.ctx.uint(hone_ir::Type::I64, size).into()
    }

    fn locate(&self, pointer: Value, size: u64) -> Location {
        self.ssa.memory(self.f.view()).locate(pointer, Extent::Exactly(size))
    }

    /// Whether what `first` reads at a location can still be read before `last`, which it dominates.
    fn is_unchanged(&self, first: Inst, last: Inst, location: &Location) -> bool {
        let may_overwrite_it = self.f.body.intrinsic(first) == Some(Intrinsic::Memmove);
        let start = if may_overwrite_it { self.ssa.state_before(first) } else { self.ssa.state_after(first) };
        let states = (start, self.ssa.state_before(last));
        self.ssa.is_unchanged(self.f.view(), states, location, Direction::Later, &mut Budget(MAX_STEPS))
    }

    fn is_uninitialized_before(&self, point: Inst, location: &Location) -> bool {
        self.ssa.is_uninitialized(self.f.view(), self.ssa.clobber(self.f.view(), point, &location.untyped()), location)
    }

    fn replace(&mut self, old: Inst, new: Inst, event: &str) -> Inst {
        self.ssa.rebind(old, new);
        self.erase(old, event);
        new
    }

    fn erase(&mut self, write: Inst, event: &str) {
        bulk::erase_write(self.f, write, event);
    }
}
