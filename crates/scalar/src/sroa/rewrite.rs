//! Gives each part a slot of its own and moves every access there.

use hone_edit::{Builder, Function, Keep, cfg, debug};
use hone_ir::{Access, Align, BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Position, RecordKind, Type, Value};

use super::partition::{Part, Storage, parts_under};
use super::reshape::{extract, insert, piece_type, reinterpret, repeat_byte, widen};
use super::slices::{Kind, Slice, Slices};
use crate::ssa::drop_assumption;

/// What a new slot will be. A part has up to two.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Nowhere,
    Register { held: Type, is_frozen: bool },
    Memory,
}

/// The bytes that a slice has in one part.
#[derive(Clone, Copy)]
struct Piece {
    home: Home,
    slot: Value,
    slot_align: Align,
    /// From the start of the part.
    offset: u64,
    /// From the start of the slice.
    skipped: u64,
    size: u64,
    is_whole_part: bool,
}

impl Piece {
    fn access(&self) -> Access {
        Access::plain(self.slot_align.at_offset(self.offset))
    }

    fn integer(&self) -> Type {
        Type::int(self.size as u32 * 8)
    }

    fn address(&self, b: &mut Builder, pointer: Type) -> Value {
        let address = b.offset(Flags::GEP_INBOUNDS, self.slot, self.offset as i64);
        b.cast(CastOp::AddrSpaceCast, Flags::NONE, address, pointer)
    }

    fn read(&self, b: &mut Builder, ty: Type) -> Value {
        match self.home {
            Home::Nowhere => b.function.ctx.undef(ty).into(),
            Home::Memory => {
                let address = self.address(b, b.ty(self.slot));
                b.load(ty, address, self.access()).into()
            }
            Home::Register { held, .. } => {
                let whole = b.load(held, self.slot, Access::plain(self.slot_align)).into();
                let value = if self.is_whole_part { whole } else { extract(b, whole, self.offset, self.size) };
                reinterpret(b, value, ty)
            }
        }
    }

    fn write(&self, b: &mut Builder, mut value: Value) {
        match self.home {
            Home::Nowhere => {}
            Home::Memory => {
                let address = self.address(b, b.ty(self.slot));
                b.store(value, address, self.access());
            }
            Home::Register { held, is_frozen } => {
                let access = Access::plain(self.slot_align);
                if is_frozen && !b.function.facts().is_not_poison(value) {
                    value = b.freeze(value);
                }
                value = reinterpret(b, value, piece_type(b, held, self.size));
                if !self.is_whole_part {
                    let old = b.load(held, self.slot, access).into();
                    value = insert(b, old, value, self.offset);
                }
                b.store(value, self.slot, access);
            }
        }
    }
}

/// The new slots of a part.
#[derive(Clone, Copy, Default)]
struct Slots {
    register: Option<(Inst, Home)>,
    memory: Option<(Inst, Home)>,
}

impl Slots {
    fn new(f: &mut Function, alloca: Inst, part: &Part, slices: &Slices) -> Slots {
        let (held, in_memory) = match part.storage {
            Storage::Nowhere => (None, None),
            Storage::Register(ty) | Storage::Packed(ty) => (Some(ty), None),
            Storage::Mirrored(ty) => (Some(ty), Some(f.ctx.array_type(Type::I8, part.size()))),
            Storage::Bytes(ty) | Storage::Memory(ty) => (None, Some(ty)),
        };
        let is_frozen = matches!(part.storage, Storage::Packed(_));
        let mut create = |ty: Type, home: Home| (create_slot(f, alloca, part, (ty, home), slices), home);
        let register = held.map(|held| create(held, Home::Register { held, is_frozen }));
        let memory = in_memory.map(|ty| create(ty, Home::Memory));
        register.or(memory).inspect(|&(slot, _)| declare_variables(f, alloca, part, slot));
        Slots { register, memory }
    }

    /// A write goes to each slot, and a read to the one that suits it.
    fn serving(&self, slice: &Slice) -> [Option<(Inst, Home)>; 2] {
        match slice.kind {
            Kind::Load(_) => [self.register.or(self.memory), None],
            Kind::CopyOut => [self.memory.or(self.register), None],
            _ => [self.register.or(self.memory), self.register.and(self.memory)],
        }
    }
}

/// Returns the new slots.
pub(super) fn rewrite(f: &mut Function, alloca: Inst, slices: &Slices, parts: &[Part]) -> Vec<Inst> {
    let slots: Vec<Slots> = parts.iter().map(|part| Slots::new(f, alloca, part, slices)).collect();
    let mut pieces = Vec::new();
    for slice in &slices.list {
        pieces.clear();
        for index in parts_under(parts, slice) {
            let (part, [first, second]) = (&parts[index], slots[index].serving(slice));
            let (begin, end) = (slice.begin.max(part.begin), slice.end.min(part.end));
            let piece = |(slot, home): (Inst, Home)| Piece {
                home,
                slot: slot.into(),
                slot_align: part_align(f, alloca, part),
                offset: begin - part.begin,
                skipped: begin - slice.begin,
                size: end - begin,
                is_whole_part: end - begin == part.size(),
            };
            pieces.push(piece(first.unwrap_or((alloca, Home::Nowhere))));
            pieces.extend(second.map(piece));
        }
        rewrite_slice(f, slice, &pieces);
    }
    slices.assumptions.iter().for_each(|&used| drop_assumption(f, used));
    for &inst in slices.void.iter().chain(&slices.lifetime_markers).chain(slices.addresses.iter().rev()) {
        cfg::abandon_uses(f.body, inst);
        f.body.erase(inst);
    }
    for id in f.body.debug_users(alloca) {
        match f.body.record(id).kind {
            RecordKind::Declare => f.body.erase_record(id),
            RecordKind::Assign => {
                f.body.update_record(id, |record| (record.kind, record.assignment) = (RecordKind::Value, None))
            }
            _ => {}
        }
    }
    f.body.erase(alloca);
    slots.iter().flat_map(|slots| [slots.register, slots.memory]).flatten().map(|(slot, _)| slot).collect()
}

fn part_align(f: &Function, alloca: Inst, part: &Part) -> Align {
    let Op::Alloca { align, .. } = f.body.op(alloca) else { unreachable!("only allocas are rewritten") };
    align.at_offset(part.begin)
}

fn create_slot(f: &mut Function, alloca: Inst, part: &Part, (ty, home): (Type, Home), slices: &Slices) -> Inst {
    let align = part_align(f, alloca, part);
    let address_space = f.body.ty(alloca).address_space().unwrap_or(0);
    let slot = f.before(alloca).alloca(ty, align, address_space);
    if f.body.has_names() {
        f.body.derive_name(slot, alloca, &format!(".{}", part.begin));
    }
    for &marker in &slices.lifetime_markers {
        if home == Home::Memory || f.body.intrinsic(marker) == Some(Intrinsic::LifetimeStart) {
            let callee = f.body.operand(marker, 1);
            f.clone_with(marker, &[slot.into(), callee], Position::Before(marker), Keep::NOTHING);
        }
    }
    slot
}

fn declare_variables(f: &mut Function, alloca: Inst, part: &Part, slot: Inst) {
    for id in f.body.debug_users(alloca) {
        let declared = Some(f.body.record(id)).filter(|record| record.kind == RecordKind::Declare);
        let narrowed =
            declared.and_then(|record| debug::declaration_of_part(f.ctx, record, part.begin * 8, part.size() * 8));
        if let Some((mut record, owner)) = narrowed.zip(f.body.record_owner(id)) {
            record.values[0] = slot.into();
            f.body.insert_record(Position::Before(owner), record);
        }
    }
}

fn rewrite_slice(f: &mut Function, slice: &Slice, pieces: &[Piece]) {
    let user = slice.user;
    let is_one_piece = |ty: Type| !slice.is_splittable || pieces[0].integer() == ty;
    if pieces[0].home == Home::Memory && slice.ty().map_or(slice.kind == Kind::Opaque, is_one_piece) {
        return redirect(f, slice, &pieces[0]);
    }
    let stored = f.body.operand(user, 0);
    let b = &mut f.before(user);
    match slice.kind {
        Kind::Load(ty) => {
            let mut value = None;
            for piece in pieces.iter().filter(|piece| piece.home != Home::Nowhere) {
                let mut bits = piece.read(b, if is_one_piece(ty) { ty } else { piece.integer() });
                if !is_one_piece(ty) {
                    bits = widen(b, bits, ty, piece.skipped);
                }
                value = Some(value.map_or(bits, |value| b.binary(BinaryOp::Or, Flags::NONE, value, bits)));
            }
            f.body.replace_all_uses(user, value.unwrap_or_else(|| f.ctx.undef(ty).into()));
        }
        Kind::Store(ty) => {
            for piece in pieces.iter().filter(|piece| piece.home != Home::Nowhere) {
                let bits = if is_one_piece(ty) { stored } else { extract(b, stored, piece.skipped, piece.size) };
                piece.write(b, bits);
            }
        }
        _ => pieces.iter().for_each(|piece| rewrite_transfer(f, slice, piece)),
    }
    f.body.erase(user);
}

/// Points an access that stays as it is at the new slot.
fn redirect(f: &mut Function, slice: &Slice, piece: &Piece) {
    let (user, pointer) = (slice.user, f.body.ty(f.body.operand(slice.user, slice.operand)));
    let is_choice = matches!(f.body.op(user), Op::Phi | Op::Select);
    // Entries of a phi for one block must be one value, and an address near the slot dominates them all.
    let place = if is_choice { piece.slot.as_inst().and_then(|slot| f.body.next(slot)).unwrap_or(user) } else { user };
    let old = f.body.operand(user, slice.operand);
    if f.memory().underlying_object(old) == piece.slot {
        return;
    }
    let address = piece.address(&mut f.before(place), pointer);
    f.body.replace_operand(user, slice.operand, address);
    if f.body.op(user) == Op::Phi {
        cfg::set_incoming(f.body, user, f.body.incoming_blocks(user)[slice.operand], address);
    }
    let align = piece.access().align;
    let accesses: Vec<Inst> = if is_choice { f.body.users(user).collect() } else { vec![user] };
    for inst in accesses {
        match f.body.op(inst) {
            Op::Load(access) | Op::Store(access) => f.set_alignment(inst, access.align.min(align)),
            Op::Call(_) => f.set_argument_alignment(inst, slice.operand, align),
            _ => {}
        }
    }
}

/// Does one part's share of a `memset`, `memcpy` or `memmove`.
fn rewrite_transfer(f: &mut Function, slice: &Slice, piece: &Piece) {
    if piece.home == Home::Nowhere && slice.kind != Kind::CopyOut {
        return;
    }
    let (ctx, call, far) = (f.ctx, slice.user, 1 - slice.operand);
    let (own, mut other) = (f.body.operand(call, slice.operand), f.body.operand(call, far));
    let far_align = ctx.param_attrs(f.body.call_attrs(call), far).align();
    let far_access = Access::plain(far_align.unwrap_or(Align::ONE).at_offset(piece.skipped));
    let b = &mut f.before(call);
    if slice.kind != Kind::Fill {
        other = b.offset(Flags::GEP_INBOUNDS, other, piece.skipped as i64);
    }
    if piece.home == Home::Nowhere {
        let size = ctx.uint(b.ty(b.function.body.operand(call, 2)), piece.size);
        let fill = b.fill_with_undef(other, far_access.align, size.into());
        return f.copy_place_metadata(fill, call);
    }
    let Home::Register { held, .. } = piece.home else {
        let address = piece.address(b, b.ty(own));
        let size = ctx.uint(b.ty(b.function.body.operand(call, 2)), piece.size);
        let copy = f.clone_mapped(call, Position::Before(call), Keep::NOTHING, |index, operand| match index {
            _ if index == slice.operand => address,
            _ if index == far => other,
            2 => size.into(),
            _ => operand,
        });
        f.set_argument_alignment(copy, slice.operand, piece.access().align);
        if slice.kind != Kind::Fill {
            f.set_argument_alignment(copy, far, far_access.align);
        }
        return f.copy_place_metadata(copy, call);
    };
    let ty = piece_type(b, held, piece.size);
    let far_inst = match slice.kind {
        Kind::Fill => {
            let value = repeat_byte(b, other, ty);
            return piece.write(b, value);
        }
        Kind::CopyIn => {
            let load = b.load(ty, other, far_access);
            piece.write(b, load.into());
            load
        }
        _ => {
            let value = piece.read(b, ty);
            b.store(value, other, far_access)
        }
    };
    f.copy_place_metadata(far_inst, call);
}
