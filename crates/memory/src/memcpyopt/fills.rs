//! Makes `memset` of stores and copies that repeat one byte.
//!
//! ```llvm
//! store i64 0, ptr %p; store i64 0, ptr (%p + 8)    =>    memset(%p, 0, 16)
//! ```
//!
//! The fill stands at the last of the stores. Nothing else between them touches memory or may stop.

use hone_analysis::memory_ssa::Clobber;
use hone_analysis::{Extent, Location, Overlap};
use hone_edit::require;
use hone_ir::{Inst, Intrinsic, MdKind, Op, Value};
use smallvec::SmallVec;

use super::Copies;
use crate::bulk::{self, Aligned, Bulk};

/// How many accesses one run may span.
const MAX_RUN: usize = 512;
/// So many stores, or so many bytes, are always worth a `memset`.
const MANY_STORES: usize = 4;
const MANY_BYTES: u64 = 16;

/// A store or `memset` of one byte value.
#[derive(Clone, Copy)]
struct Piece {
    inst: Inst,
    target: Aligned,
    byte: Value,
    base: Value,
    start: i64,
    end: i64,
}

impl Copies<'_, '_> {
    fn piece(&self, inst: Inst) -> Option<Piece> {
        let (f, body) = (&*self.f, &*self.f.body);
        let (target, byte, size) = match body.def(inst) {
            (Op::Store(access), &[value, _])
                if access.is_simple() && body.metadata(inst, MdKind::NONTEMPORAL).is_none() =>
            {
                (
                    Aligned::of_access(f, inst)?,
                    hone_edit::repeated_byte(f, value)?,
                    f.layout.store_size(body.ty(value))?,
                )
            }
            _ => {
                let fill = Bulk::of(body, inst).filter(|bulk| bulk.intrinsic == Intrinsic::Memset)?;
                (Aligned::argument(f, inst, 0), fill.source, f.ctx.as_u64(fill.length)?)
            }
        };
        let (base, start) = f.memory().strip_offset(target.0);
        let end = i64::from(i32::try_from(start).ok()?) + i64::from(i32::try_from(size).ok()?);
        Some(Piece { inst, target, byte, base, start, end })
    }

    /// Merges a write with those after it that fill its neighbours with the same byte.
    pub(super) fn merge_fills(&mut self, first: Inst) {
        let Some(first) = (!self.is_in_run[first]).then(|| self.piece(first)).flatten() else { return };
        let body = &*self.f.body;
        let later = self.ssa.forwards(body.block_of(first.inst), Some(first.inst));
        let later = later.take(MAX_RUN).filter(|&(inst, _)| body.is_placed(inst));
        let alike = later.map_while(|(inst, _)| {
            self.piece(inst).filter(|piece| (piece.base, piece.byte) == (first.base, first.byte))
        });
        let mut pieces: SmallVec<[Piece; 8]> = std::iter::once(first).chain(alike).collect();
        pieces.iter().for_each(|piece| self.is_in_run[piece.inst] = true);
        pieces.sort_by_key(|piece| piece.start);
        let mut rest = &pieces[..];
        while let Some(lowest) = rest.first() {
            let (mut end, mut count) = (lowest.end, 1);
            while let Some(next) = rest.get(count).filter(|next| next.start <= end) {
                (end, count) = (end.max(next.end), count + 1);
            }
            let adjoining;
            (adjoining, rest) = rest.split_at(count);
            let size = (end - lowest.start) as u64;
            if self.is_worth_a_fill(adjoining, size) {
                let last = self.f.body.latest(adjoining.iter().map(|piece| piece.inst)).expect("the lowest is one");
                let fill = bulk::fill(self.f, last, lowest.target, first.byte, self.length(size));
                self.replace(last, fill, "fills made");
                adjoining
                    .iter()
                    .filter(|piece| piece.inst != last)
                    .for_each(|piece| self.erase(piece.inst, "stores merged"));
            }
        }
    }

    fn is_worth_a_fill(&self, pieces: &[Piece], size: u64) -> bool {
        let body = &*self.f.body;
        let is_store = |piece: &Piece| matches!(body.op(piece.inst), Op::Store(_));
        let word = self.f.layout.legal_ints.iter().max().map_or(1, |&bits| u64::from(bits / 8).max(1));
        let pays = match pieces {
            // A back end would take the aggregate apart.
            [only] => is_store(only) && body.ty(body.operand(only.inst, 0)).is_aggregate(),
            _ if pieces.len() >= MANY_STORES || size >= MANY_BYTES || !pieces.iter().all(is_store) => true,
            // A back end merges a pair by itself.
            [_, _] => false,
            _ => size / word + size % word < pieces.len() as u64,
        };
        pays && self.f.memory().library().may_call("memset")
    }

    /// Turns a copy of a constant that repeats one byte into a fill.
    pub(super) fn fill_from_constant(&mut self, copy: Bulk) -> Option<Inst> {
        let global = self.f.ctx.as_global(copy.source).filter(|_| copy.intrinsic != Intrinsic::MemcpyInline)?;
        let byte = hone_edit::repeated_byte(self.f, self.f.module.constant_initializer(global)?.into())?;
        require(self.f.memory().library().may_call("memset"))?;
        let fill = bulk::fill(self.f, copy.call, Aligned::argument(self.f, copy.call, 0), byte, copy.length);
        Some(self.replace(copy.call, fill, "copies of fills"))
    }

    /// Whether both ends of a `memmove` lie in what one `memset` wrote.
    pub(super) fn moves_within_fill(&self, copy: Bulk, target: &Location, source: &Location) -> bool {
        let memory = self.ssa.memory(self.f.view());
        let clobber = self.ssa.clobber(self.f.view(), copy.call, source);
        let Clobber::Write(write) = clobber else { return false };
        let Some(filled) =
            Bulk::of(self.f.body, write).filter(Bulk::is_fill).map(|_| memory.argument_location(write, 0))
        else {
            return false;
        };
        let is_inside = |part: &Location| match (memory.overlap(&filled, part), filled.extent, part.extent) {
            (Overlap::At(offset @ 0..), Extent::Exactly(whole), Extent::Exactly(size)) => {
                size.saturating_add(offset as u64) <= whole
            }
            _ => false,
        };
        is_inside(source) && is_inside(target) && self.ssa.clobber(self.f.view(), copy.call, target) == clobber
    }
}
