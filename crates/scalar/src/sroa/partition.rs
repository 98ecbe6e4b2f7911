//! Decides where to cut a slot, and what type each part gets.

use hone_edit::{Function, Limit};
use hone_ir::{Inst, Op, Type, TypeKind};

use super::poison::Lanes;
use super::reshape::{can_reinterpret, fixed_form};
use super::slices::{Kind, Slice, Slices};

/// The widest part that is kept in an integer or vector and accessed by pieces, in bytes.
const MAX_PACKED_SIZE: u64 = 256;

/// How many instructions may replace one, on average.
const MAX_GROWTH: usize = 32;
/// How many accesses of a vector type are tried as the type of a part.
const MAX_VECTOR_CANDIDATES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    /// Never read or never written, so it needs no room.
    Nowhere,
    /// A slot that is only loaded and stored whole, as this type.
    Register(Type),
    /// Like `Register`, for an integer that is written in pieces. Each is frozen, so that none poisons the others.
    Packed(Type),
    /// A register for the loads, beside memory for the copies, which the register would spread poison over.
    Mirrored(Type),
    /// Memory that only a vector of bytes could replace. As copies, its accesses may yet learn a shape from their
    /// other ends.
    Bytes(Type),
    Memory(Type),
}

/// What is not always open to a slot.
#[derive(Clone, Copy)]
pub(super) struct Allowed {
    pub mirrors: bool,
    pub byte_vectors: bool,
    /// How many accesses may be added by cutting others.
    pub pieces: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub begin: u64,
    pub end: u64,
    pub storage: Storage,
}

impl Part {
    pub fn size(&self) -> u64 {
        self.end - self.begin
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.storage, Storage::Bytes(_) | Storage::Memory(_))
    }
}

/// The indices of the parts that a slice overlaps.
pub(super) fn parts_under(parts: &[Part], slice: &Slice) -> std::ops::Range<usize> {
    parts.partition_point(|part| part.end <= slice.begin)..parts.partition_point(|part| part.begin < slice.end)
}

/// Joins the ranges that overlap.
fn merged(ranges: impl Iterator<Item = (u64, u64)>) -> Vec<(u64, u64)> {
    let mut ranges: Vec<(u64, u64)> = ranges.collect();
    ranges.sort_unstable();
    ranges.dedup_by(|next, last| {
        let overlaps = next.0 < last.1;
        last.1 = if overlaps { last.1.max(next.1) } else { last.1 };
        overlaps
    });
    ranges
}

/// The parts in order. They end wherever a load or store does, except inside something that cannot be split.
/// With them, how many accesses cutting adds. `None` if that would multiply the code too much.
pub(super) fn partition(f: &Function, alloca: Inst, slices: &Slices, allowed: Allowed) -> Option<(Vec<Part>, usize)> {
    let range = |slice: &Slice| (slice.begin, slice.end);
    let rigid = merged(slices.list.iter().filter(|slice| !slice.is_splittable).map(range));
    let used = merged(slices.list.iter().map(range));
    let typed = slices.list.iter().filter(|slice| slice.ty().is_some() || !slice.is_splittable).map(range);
    let mut cuts: Vec<u64> = typed.chain(used.iter().copied()).flat_map(|(begin, end)| [begin, end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let last_before =
        |ranges: &[(u64, u64)], limit: u64| ranges[..ranges.partition_point(|range| range.0 < limit)].last().copied();
    cuts.retain(|&cut| last_before(&rigid, cut).is_none_or(|range| range.1 <= cut));
    let mut parts: Vec<Part> = cuts
        .array_windows()
        .filter(|&&[begin, end]| last_before(&used, end).is_some_and(|range| range.1 > begin))
        .map(|&[begin, end]| Part { begin, end, storage: Storage::Nowhere })
        .collect();

    let pieces: usize = slices.list.iter().map(|slice| parts_under(&parts, slice).len()).sum();
    let before = slices.list.len() + slices.lifetime_markers.len();
    let added = pieces - slices.list.len();
    let is_modest = pieces + parts.len() * slices.lifetime_markers.len() <= MAX_GROWTH * (before + 64);
    if !f.within(Limit::SlotPieces, is_modest && added <= allowed.pieces) {
        return None;
    }
    let mut overlaps: Vec<(usize, &Slice)> =
        slices.list.iter().flat_map(|slice| parts_under(&parts, slice).map(move |index| (index, slice))).collect();
    overlaps.sort_by_key(|overlap| overlap.0);
    let Op::Alloca { ty: declared, .. } = f.body.op(alloca) else { unreachable!("only allocas are partitioned") };
    let mut inside = Vec::new();
    for group in overlaps.chunk_by(|a, b| a.0 == b.0) {
        inside.clear();
        inside.extend(group.iter().map(|overlap| overlap.1));
        let part = &mut parts[group[0].0];
        part.storage = match choose_storage(f, declared, part, &inside, &slices.lifetime_markers) {
            Storage::Bytes(_) if allowed.byte_vectors => Storage::Register(byte_vector(f, part.size())),
            Storage::Mirrored(_) if !allowed.mirrors => Storage::Memory(f.ctx.array_type(Type::I8, part.size())),
            storage => storage,
        };
    }
    Some((parts, added))
}

/// The innermost member of the declared type that is exactly this range of bytes.
fn member_at(f: &Function, mut ty: Type, mut offset: u64, size: u64) -> Option<Type> {
    let mut found = None;
    loop {
        if offset == 0 && f.layout.alloc_size(ty) == Some(size) {
            found = Some(ty);
        }
        (ty, offset) = match f.ctx.type_kind(ty) {
            TypeKind::Array(element, _) => (element, offset.checked_rem(f.layout.alloc_size(element)?)?),
            TypeKind::Struct(data) => {
                let layout = f.layout.struct_layout(ty);
                let Some(field) = layout.field_at(offset) else { return found };
                (data.fields[field], offset - layout.offsets[field])
            }
            _ => return found,
        };
    }
}

fn byte_vector(f: &Function, size: u64) -> Type {
    f.ctx.vector_type(Type::I8, hone_ir::Lanes::fixed(size as u32))
}

/// For a part that is accessed as a vector, one whose lanes are its smallest scalar accesses.
fn vector_of_pieces(f: &Function, size: u64, slices: &[&Slice]) -> Option<Type> {
    let types = || slices.iter().filter_map(|slice| slice.ty());
    let bytes = types().filter(|ty| ty.is_int() || ty.is_float()).filter_map(|ty| f.layout.store_size(ty)).min()?;
    let fits = size.is_power_of_two() && bytes.is_power_of_two() && bytes < size && size <= MAX_PACKED_SIZE;
    let lanes = || f.ctx.vector_type(Type::int(bytes as u32 * 8), hone_ir::Lanes::fixed((size / bytes) as u32));
    (fits && types().any(Type::is_vector)).then(lanes)
}

fn choose_storage(f: &Function, declared: Type, part: &Part, slices: &[&Slice], markers: &[Inst]) -> Storage {
    let is_pinned = |slice: &&Slice| {
        slice.kind == Kind::Opaque || f.body.op(slice.user).access().is_some_and(|access| access.volatile)
    };
    let leaves_undefined =
        |slice: &&Slice| slice.is_read() || slice.kind == Kind::Fill && f.ctx.is_undef(f.body.operand(slice.user, 1));
    let needs_address = slices.iter().any(is_pinned);
    if !needs_address && (slices.iter().all(leaves_undefined) || !slices.iter().any(|slice| slice.is_read())) {
        return Storage::Nowhere;
    }
    let size = part.size();
    let member = member_at(f, declared, part.begin, size);
    let integer = (size <= MAX_PACKED_SIZE).then(|| Type::int(size as u32 * 8));
    let is_whole = |slice: &Slice| slice.begin <= part.begin && part.end <= slice.end;
    let is_exact = |slice: &Slice| (slice.begin, slice.end) == (part.begin, part.end);
    let accessed = || slices.iter().filter(|slice| is_exact(slice)).filter_map(|slice| fixed_form(f, slice.ty()?));
    let is_bytes = |ty: Type| matches!(f.ctx.type_kind(ty), TypeKind::Array(element, _) if element.is_int());
    let suits_integer = slices.iter().any(|slice| slice.ty().is_some())
        || f.layout.is_legal_int(size.min(MAX_PACKED_SIZE) as u32 * 8) && member.is_none_or(is_bytes);
    // Pointers come first, since an integer would not carry their provenance.
    let candidates = (accessed().find(|&ty| f.ctx.scalar(ty).is_pointer()).into_iter())
        .chain(accessed().filter(|ty| ty.is_vector()).take(MAX_VECTOR_CANDIDATES))
        .chain(accessed().next())
        .chain(member.filter(|ty| !ty.is_aggregate()))
        // In an integer, a poison lane would spoil the others.
        .chain(integer.filter(|_| suits_integer && !slices.iter().any(|slice| slice.ty().is_some_and(Type::is_vector))))
        .chain(std::iter::once_with(|| vector_of_pieces(f, size, slices)).flatten());
    let can_hold = |ty: Type| {
        let is_plain_bits = integer.is_some_and(|integer| can_reinterpret(f, ty, integer));
        slices.iter().all(|slice| {
            let (begin, end) = (slice.begin.max(part.begin) - part.begin, slice.end.min(part.end) - part.begin);
            let is_inside = part.begin <= slice.begin && slice.end <= part.end;
            let piece = slice.ty().filter(|_| is_inside && !slice.is_splittable);
            match (slice.kind, piece) {
                (_, Some(piece)) if is_whole(slice) => can_reinterpret(f, piece, ty),
                (Kind::CopyIn | Kind::CopyOut, _) if is_whole(slice) => {
                    f.layout.bit_size(ty) == Some(size * 8) && !ty.is_aggregate()
                }
                _ if !is_plain_bits => false,
                _ if is_whole(slice) => true,
                _ => {
                    let lane = f.ctx.as_vector(ty).and_then(|(lane, _)| f.layout.bit_size(lane));
                    let is_aligned =
                        lane.is_some_and(|bits| bits % 8 == 0 && (begin * 8) % bits == 0 && (end * 8) % bits == 0);
                    (ty.is_int() || is_aligned)
                        && piece.is_none_or(|piece| can_reinterpret(f, piece, Type::int((end - begin) as u32 * 8)))
                }
            }
        })
    };
    let mut leaky = None;
    for ty in candidates.filter(|&ty| !needs_address && f.legality().can_phi_type(ty) && can_hold(ty)) {
        let lanes = Lanes::new(f, part, slices, ty);
        if !lanes.may_spread_poison(markers) {
            return if lanes.is_packed() { Storage::Packed(ty) } else { Storage::Register(ty) };
        }
        leaky = leaky.or(Some((ty, lanes)));
    }
    let exact = accessed().chain(member).find(|&ty| f.layout.alloc_size(ty) == Some(size));
    let in_memory = exact.unwrap_or_else(|| f.ctx.array_type(Type::I8, size));
    let stores_pointer = || slices.iter().any(|slice| slice.ty().is_some_and(|ty| f.ctx.scalar(ty).is_pointer()));
    match leaky.filter(|(_, lanes)| !lanes.is_packed()) {
        Some((ty, lanes)) if lanes.suit_loads() && slices.iter().any(|slice| slice.kind == Kind::CopyOut) => {
            Storage::Mirrored(ty)
        }
        // Between blocks, a back end keeps each lane of an odd vector in a register of its own.
        Some(_)
            if size.is_power_of_two() && integer.is_some() && !stores_pointer() && can_hold(byte_vector(f, size)) =>
        {
            Storage::Bytes(in_memory)
        }
        _ => Storage::Memory(in_memory),
    }
}
