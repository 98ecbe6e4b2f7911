//! Finds which bytes of a slot each instruction touches.

use hone_edit::{Function, require};
use hone_ir::{Captures, CastOp, Inst, Intrinsic, Op, Type, Use, Value};
use smallvec::SmallVec;

use crate::ssa::is_assumption;

/// Offsets in a smaller slot cannot overflow, even when counted in bits.
const SIZE_LIMIT: u64 = 1 << 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Load(Type),
    Store(Type),
    Fill,
    CopyIn,
    CopyOut,
    /// May read and write, and needs an address.
    Opaque,
}

#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub begin: u64,
    pub end: u64,
    pub kind: Kind,
    pub user: Inst,
    /// Which operand of the user is the address.
    pub operand: usize,
    /// Whether it can be done piece by piece.
    pub is_splittable: bool,
}

impl Slice {
    /// The type of a load or store.
    pub fn ty(&self) -> Option<Type> {
        if let Kind::Load(ty) | Kind::Store(ty) = self.kind { Some(ty) } else { None }
    }

    pub fn is_read(&self) -> bool {
        matches!(self.kind, Kind::Load(_) | Kind::CopyOut)
    }

    /// The object on the other side of a copy.
    pub fn other_end(&self, f: &Function) -> Option<Inst> {
        let pointer =
            matches!(self.kind, Kind::CopyIn | Kind::CopyOut).then(|| f.body.operand(self.user, 1 - self.operand));
        f.memory().underlying_object(pointer?).as_inst()
    }
}

#[derive(Default)]
pub(super) struct Slices {
    pub size: u64,
    pub list: Vec<Slice>,
    /// The addresses that are computed from the slot's, each after its base.
    pub addresses: SmallVec<[Inst; 8]>,
    pub lifetime_markers: SmallVec<[Inst; 4]>,
    pub assumptions: Vec<Use>,
    /// Accesses of no bytes or outside the slot.
    pub void: Vec<Inst>,
    /// Phis and selects of addresses, addresses that a select indexes, and accesses of whole aggregates.
    pub tangles: Vec<Inst>,
    /// Whether the list has every write, and every read but those of calls.
    pub is_complete: bool,
    /// Whether calls read the slot.
    pub is_lent: bool,
}

/// The value of `vscale`, if the function fixes it.
pub(super) fn known_vscale(f: &Function) -> Option<u64> {
    let range = f.attrs().int(hone_ir::AttrKind::VScaleRange)?;
    Some(range >> 32).filter(|&least| least == range & 0xffff_ffff)
}

pub(super) fn stored_bytes(f: &Function, ty: Type) -> Option<u64> {
    f.layout.store_size(ty).or_else(|| f.layout.scaled_store_size(ty).min.checked_mul(known_vscale(f)?))
}

impl Slices {
    /// `None` if the slot is used in a way that no unfolding can explain.
    pub fn of(f: &Function, alloca: Inst) -> Option<Slices> {
        if !matches!(f.body.op(alloca), Op::Alloca { inalloca: false, swifterror: false, .. }) {
            return None;
        }
        let size = f.memory().alloca_size(alloca).filter(|&size| size < SIZE_LIMIT)?;
        let mut slices = Slices { size, is_complete: true, ..Slices::default() };
        let mut pending = SmallVec::<[(Inst, i64); 8]>::from_slice(&[(alloca, 0)]);
        let mut intrinsics = SmallVec::<[Inst; 16]>::new();
        while let Some((pointer, offset)) = pending.pop() {
            for used in f.body.uses(pointer) {
                let user = f.body.user(used);
                if matches!(f.body.op(user), Op::Call(_)) && f.body.intrinsic(user).is_some() {
                    intrinsics.push(user);
                }
                if let Some(step) = slices.add_use(f, used, offset)? {
                    slices.addresses.push(user);
                    pending.push((user, offset.checked_add(step)?));
                }
            }
        }
        // Each part gets a copy of these. That is asked last, since most slots that stay are ruled out more cheaply.
        require(intrinsics.iter().all(|&call| f.legality().can_duplicate(call)))?;
        slices.settle_inner_copies();
        Some(slices)
    }

    /// Notes one use of an address. If that gives another address, returns the distance to it.
    fn add_use(&mut self, f: &Function, used: Use, offset: i64) -> Option<Option<i64>> {
        use Intrinsic::*;
        let (body, memory) = (&*f.body, f.memory());
        let (user, operand) = (body.user(used), body.operand_index(used));
        let (kind, size, is_splittable) = match (body.op(user), body.intrinsic(user)) {
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _) if body.ty(user).is_pointer() => {
                return Some(Some(0));
            }
            (Op::Gep(_), _) if body.ty(user).is_pointer() => {
                let terms = memory.gep_terms(user.into())?;
                return match terms.scaled[..] {
                    [] => Some(Some(terms.offset)),
                    [(index, _)] if is_choice_of_constants(f, index) => {
                        self.is_complete = false;
                        self.tangles.push(user);
                        Some(None)
                    }
                    _ => None,
                };
            }
            (Op::Load(access) | Op::Store(access), _) => {
                let is_load = matches!(body.op(user), Op::Load(_));
                let ty =
                    if is_load { body.ty(user) } else { (operand == 1).then(|| body.ty(body.operand(user, 0)))? };
                if ty.is_aggregate() && access.is_simple() {
                    self.tangles.push(user);
                }
                let is_splittable = access.is_simple() && ty.int_width().is_some_and(|bits| bits % 8 == 0);
                (if is_load { Kind::Load(ty) } else { Kind::Store(ty) }, Some(stored_bytes(f, ty)?), is_splittable)
            }
            (Op::Phi | Op::Select, _) => {
                self.tangles.push(user);
                let reach = |used: Use| {
                    let place = memory.place(body.user(used)).filter(|_| {
                        body.operands(body.user(used)).iter().filter(|&&value| value == user).count() == 1
                    })?;
                    place.size.filter(|_| place.pointer == user)
                };
                let widest = body.uses(user).try_fold(1, |widest, used| Some(reach(used)?.max(widest)));
                self.is_complete &= widest.is_some() && (0..self.size as i64).contains(&offset);
                self.is_complete &= body.op(user) == Op::Select || body.first_insertion(body.use_block(used)).is_some();
                (Kind::Opaque, widest, false)
            }
            (Op::Call(_), Some(call @ (Memset | MemsetInline | Memcpy | MemcpyInline | Memmove))) if operand < 2 => {
                let length = f.ctx.as_u64(body.operand(user, 2));
                let is_plain = length.is_some() && body.operand(user, 3) == Value::FALSE && !body.has_bundles(user);
                let kind = match call {
                    _ if !is_plain => Kind::Opaque,
                    Memset | MemsetInline => Kind::Fill,
                    _ => [Kind::CopyIn, Kind::CopyOut][operand],
                };
                (kind, length, is_plain)
            }
            (_, Some(LifetimeStart | LifetimeEnd)) => {
                self.lifetime_markers.push(user);
                return Some(None);
            }
            _ if is_assumption(f, used) => {
                self.assumptions.push(used);
                return Some(None);
            }
            (Op::Call(_) | Op::Invoke(_), _) => {
                self.is_lent = true;
                let keeps_write_access = memory.argument_captures(user, operand).contains(Captures::PROVENANCE);
                return (!keeps_write_access && memory.only_reads_argument(user, operand)).then_some(None);
            }
            _ => return None,
        };
        let begin = offset as u64;
        let is_volatile = body.op(user).access().is_some_and(|access| access.volatile);
        if begin >= self.size || size == Some(0) {
            self.is_complete &= kind != Kind::Opaque && !is_volatile;
            self.void.push(user);
            return Some(None);
        }
        // Accesses that run over the end are undefined, but front ends have been known to make them.
        let end = size.map_or(self.size, |size| begin.saturating_add(size));
        self.is_complete &= end <= self.size || is_splittable || kind == Kind::Opaque;
        self.list.push(Slice { begin, end: end.min(self.size), kind, user, operand, is_splittable });
        Some(None)
    }

    /// A copy within the slot cannot be cut, since cutting one side would cut the other anew.
    fn settle_inner_copies(&mut self) {
        self.list.sort_unstable_by_key(|slice| (slice.user, slice.operand));
        let is_idle = |[a, b]: &&[Slice; 2]| a.user == b.user && a.begin == b.begin && a.kind == Kind::CopyIn;
        self.void.extend(self.list.array_windows().filter(is_idle).map(|[copy, _]| copy.user));
        self.void.sort_unstable();
        self.void.dedup();
        self.list.retain(|slice| self.void.binary_search(&slice.user).is_err());
        for same_user in self.list.chunk_by_mut(|a, b| a.user == b.user).filter(|same_user| same_user.len() > 1) {
            same_user.iter_mut().for_each(|slice| (slice.kind, slice.is_splittable) = (Kind::Opaque, false));
        }
        self.tangles.sort_unstable();
        self.tangles.dedup();
    }
}

fn is_choice_of_constants(f: &Function, value: Value) -> bool {
    match f.body.def(value) {
        (Op::Select, [_, choices @ ..]) | (Op::Phi, choices) => choices.iter().all(|choice| choice.is_const()),
        _ => false,
    }
}
