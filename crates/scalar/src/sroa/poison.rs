//! Whether holding a part as one type would let poison spread to neighbouring bytes.
//!
//! Memory has poison byte by byte, and a value lane by lane. If only the first half of `%from` is poison,
//!
//! ```text
//! memcpy(%slot, %from, 8)        is not        %bits = load i64, ptr %from
//! memcpy(%to, %slot, 8)                        store i64 %bits, ptr %to
//! ```
//!
//! It takes both a write that can poison less than a lane, and a later read that would have missed that poison.

use hone_edit::Function;
use hone_ir::{Block, Const, Inst, Map, MdKind, Set, Type};
use smallvec::SmallVec;

use super::partition::Part;
use super::slices::{Kind, Slice};

/// How many blocks are searched for a read.
const MAX_BLOCKS: usize = 256;
/// The bytes of the largest constant that is searched for poison.
const MAX_CONSTANT: u64 = 1024;

/// A part, if it were held as a value with lanes of this many bits.
pub(super) struct Lanes<'p> {
    f: &'p Function<'p>,
    part: &'p Part,
    slices: &'p [&'p Slice],
    bits: u64,
}

/// What an instruction means to a lane that is poison only in part.
#[derive(Clone, Copy, Default)]
struct Event {
    /// It needs the bytes that are not poison.
    sees: bool,
    /// There is no such lane after it.
    ends: bool,
}

impl<'p> Lanes<'p> {
    pub fn new(f: &'p Function<'_>, part: &'p Part, slices: &'p [&'p Slice], held: Type) -> Lanes<'p> {
        let bits = f.layout.bit_size(f.ctx.scalar(held)).filter(|&bits| bits > 8 && !held.is_aggregate());
        Lanes { f, part, slices, bits: bits.unwrap_or(1) }
    }

    /// Whether the access begins or ends inside a lane.
    fn splits_lane(&self, slice: &Slice) -> bool {
        let is_inside_lane = |at: u64| {
            self.part.begin < at && at < self.part.end && !((at - self.part.begin) * 8).is_multiple_of(self.bits)
        };
        is_inside_lane(slice.begin) || is_inside_lane(slice.end)
    }

    /// Whether the access tells the bytes of one lane apart.
    fn is_fine(&self, slice: &Slice) -> bool {
        let own_bits = match slice.kind {
            Kind::CopyIn if self.copies_plain_constant(slice) => None,
            Kind::CopyIn | Kind::CopyOut => Some(8),
            Kind::Load(ty) | Kind::Store(ty) if ty.is_vector() => self.f.layout.bit_size(self.f.ctx.scalar(ty)),
            _ => None,
        };
        self.splits_lane(slice) || own_bits.is_some_and(|own| !own.is_multiple_of(self.bits))
    }

    fn copies_plain_constant(&self, copy: &Slice) -> bool {
        let source = self.f.memory().underlying_object(self.f.body.operand(copy.user, 1));
        let contents = self.f.ctx.as_global(source).and_then(|id| self.f.module.constant_initializer(id));
        let is_small =
            |&contents: &Const| self.f.layout.alloc_size(self.f.ctx.const_type(contents)) <= Some(MAX_CONSTANT);
        contents.filter(is_small).is_some_and(|contents| !self.f.ctx.contains_poison(contents))
    }

    /// Whether some write goes into a lane beside other bytes. Then every written value must be frozen.
    pub fn is_packed(&self) -> bool {
        self.slices.iter().any(|slice| !slice.is_read() && self.splits_lane(slice))
    }

    /// Whether the part has loads, and each of them reads whole lanes.
    pub fn suit_loads(&self) -> bool {
        let mut loads = self.slices.iter().filter(|slice| matches!(slice.kind, Kind::Load(_))).peekable();
        loads.peek().is_some() && loads.all(|load| !self.is_fine(load))
    }

    pub fn may_spread_poison(&self, lifetime_markers: &[Inst]) -> bool {
        let (body, is_packed) = (&*self.f.body, self.is_packed());
        // Freezing mends a stored value, but not one that a copy has loaded as an integer.
        let is_source = |slice: &Slice| match slice.kind {
            Kind::CopyIn => slice.end - slice.begin > 1 && !self.copies_plain_constant(slice) && self.is_fine(slice),
            Kind::Store(_) => !is_packed && self.is_fine(slice),
            _ => false,
        };
        let sees = |slice: &Slice| if slice.is_read() { self.is_fine(slice) } else { self.splits_lane(slice) };
        if !self.slices.iter().any(|slice| sees(slice)) || !self.slices.iter().any(|slice| is_source(slice)) {
            return false;
        }
        let ends = |slice: &Slice| {
            let is_whole = slice.begin <= self.part.begin && self.part.end <= slice.end;
            let is_defined = || body.metadata(slice.user, MdKind::NOUNDEF).is_some();
            is_whole && (!slice.is_read() || is_defined())
        };
        let accesses = self.slices.iter().map(|slice| (slice.user, Event { sees: sees(slice), ends: ends(slice) }));
        let markers = lifetime_markers.iter().map(|&marker| (marker, Event { sees: false, ends: true }));
        let sources = self.slices.iter().filter(|slice| is_source(slice)).map(|slice| slice.user);
        self.is_seen(sources, accesses.chain(markers))
    }

    /// Whether the first event that matters, on some path from a source, sees what the source left.
    fn is_seen(&self, sources: impl Iterator<Item = Inst>, events: impl Iterator<Item = (Inst, Event)>) -> bool {
        let body = &*self.f.body;
        let mut in_block = Map::<Block, SmallVec<[(Inst, Event); 2]>>::default();
        for (inst, event) in events.filter(|(_, event)| event.sees || event.ends) {
            in_block.entry(body.block_of(inst)).or_default().push((inst, event));
        }
        for list in in_block.values_mut() {
            list.sort_by(|a, b| body.comes_before(b.0, a.0).cmp(&body.comes_before(a.0, b.0)));
        }
        let mut pending: Vec<(Block, Option<Inst>)> = sources.map(|inst| (body.block_of(inst), Some(inst))).collect();
        let mut entered = Set::default();
        while let Some((block, source)) = pending.pop() {
            let list = in_block.get(&block).map_or(&[][..], |list| list);
            let passed = list.partition_point(|event| source.is_some_and(|source| !body.comes_before(source, event.0)));
            match list.get(passed) {
                Some((_, event)) if event.sees => return true,
                Some(_) => {}
                None if entered.len() > MAX_BLOCKS => return true,
                None => pending.extend(body.successors(block).filter(|&to| entered.insert(to)).map(|to| (to, None))),
            }
        }
        false
    }
}
