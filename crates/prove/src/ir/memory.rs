//! Memory as a list of guarded writes over contents that the surroundings decide.
//!
//! A byte is, from the top: whether it is poison, the two upper fields of the pointer that it is part of, and its bits.

use hone_ir::{Attachments, Body, Inst, Intrinsic, MdKind, Op, Type, TypeKind};

use super::execute::Run;
use super::shared::{FIRST_ESCAPED, FIRST_PRIVATE, KNOWN_BYTES, OBJECT_BITS, TAG_BITS};
use super::{Model, Side, Symbolic, unmodelled};
use crate::semantics::Value;
use crate::smt::Term;

const BYTE_BITS: u32 = 1 + TAG_BITS + 8;
const MAX_COPIED: u64 = 64;
/// The two runs share the numbers from `FIRST_PRIVATE` on.
const MAX_PRIVATE_SLOTS: u32 = ((1 << OBJECT_BITS) - FIRST_PRIVATE) / 2;

/// The metadata that says what an access does not overlap.
pub(crate) const PROMISES: [MdKind; 6] = [
    MdKind::TBAA,
    MdKind::TBAA_STRUCT,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::INVARIANT_LOAD,
    MdKind::INVARIANT_GROUP,
];

pub(super) struct Write {
    pub guard: Term,
    pub change: Change,
}

pub(super) enum Change {
    Byte {
        key: Term,
        byte: Term,
    },
    /// A stack slot begins or ends its life, and is undef.
    Reset {
        object: Term,
        is_live: bool,
    },
    /// An unknown function may have written all that it can reach.
    Havoc {
        clock: Term,
    },
}

pub(super) struct Access {
    pub guard: Term,
    pub pointer: Term,
    pub size: u64,
    pub is_write: bool,
    /// The metadata that says what it does not overlap.
    pub promises: Attachments,
}

impl Run<'_> {
    pub(super) fn alloca(&mut self, inst: Inst) -> Model<Symbolic> {
        let (shared, body) = (self.shared, self.side.body);
        let (Op::Alloca { ty, align, inalloca: false, .. }, &[count]) = body.def(inst) else {
            return unmodelled("`inalloca`");
        };
        let size = shared.layout.alloc_size(ty).and_then(|size| size.checked_mul(shared.ctx.as_u64(count)?));
        let is_full =
            self.escaped.len() as u32 == FIRST_PRIVATE - FIRST_ESCAPED || self.private_slots == MAX_PRIVATE_SLOTS;
        let Some(size) = size.filter(|&size| size < 1 << 15 && !is_full && body.ty(inst) == Type::PTR) else {
            return unmodelled("a stack slot of such a size, or so many");
        };
        let number = if escapes(self.side, inst) {
            shared.doubt.set(Some("a stack slot that escapes"));
            self.escaped.push((size, align.bytes()));
            FIRST_ESCAPED + self.escaped.len() as u32 - 1
        } else {
            self.private_slots += 1;
            FIRST_PRIVATE + 2 * (self.private_slots - 1) + u32::from(!std::ptr::eq(body, shared.sides[0].body))
        };
        // The proof fixes the size of an escaping slot only once it knows that both runs agree on it.
        let pointer = shared.declare_object(number, (number >= FIRST_PRIVATE).then_some(size), 1, true);
        if number >= FIRST_PRIVATE {
            shared.assume(self.s.is(shared.address(pointer), align.bytes().into()));
        }
        let is_live = !body.users(inst).any(|user| body.intrinsic(user) == Some(Intrinsic::LifetimeStart));
        self.reset(pointer, is_live);
        Ok(Symbolic { lanes: vec![pointer.into()], undefs: Vec::new() })
    }

    pub(super) fn reset(&mut self, pointer: Term, is_live: bool) {
        let object = self.shared.object(pointer);
        self.writes.push(Write { guard: self.reached, change: Change::Reset { object, is_live } });
    }

    /// After the first `count` writes.
    pub(super) fn is_live(&self, object: Term, count: usize) -> Term {
        let step = |was: Term, write: &Write| match write.change {
            Change::Reset { object: own, is_live } => {
                self.s.choose(self.s.all([write.guard, self.s.equal(own, object)]), is_live.into(), was)
            }
            _ => was,
        };
        self.writes[..count].iter().fold(true.into(), step)
    }

    pub(super) fn is_dereferenceable(&self, pointer: Term, size: u64) -> Term {
        let (s, shared) = (self.s, self.shared);
        let (address, object) = (shared.address(pointer), shared.object(pointer));
        let [start, end] = shared.bounds(object);
        let has_room = s.test("bvule", s.int(shared.address_bits, size.into()), s.binary("bvsub", end, address));
        s.all([
            s.test("bvule", start, address),
            s.test("bvule", address, end),
            has_room,
            s.less(self.age, shared.lifespan(object), false),
        ])
    }

    fn access(&mut self, inst: Inst, operand: usize, size: u64, align: u64, is_write: bool) -> Model<Term> {
        let pointer = self.defined_operand(self.side.body.operand(inst, operand))?;
        self.access_at(inst, pointer, size, align, is_write)
    }

    pub(super) fn access_at(
        &mut self,
        inst: Inst,
        pointer: Term,
        size: u64,
        align: u64,
        is_write: bool,
    ) -> Model<Term> {
        let (s, shared, body) = (self.s, self.shared, self.side.body);
        if shared.ctx.function_attrs(self.side.module[self.side.id].attrs()).has(hone_ir::AttrKind::NullPointerIsValid)
        {
            return unmodelled("`null_pointer_is_valid`");
        }
        let object = shared.object(pointer);
        let may_write = if is_write {
            s.all([shared.is_writable(object), self.is_live(object, self.writes.len())])
        } else {
            true.into()
        };
        let is_valid = s.all([
            self.is_dereferenceable(pointer, size),
            shared.is_aligned(shared.address(pointer), align),
            may_write,
        ]);
        self.undefined_if(s.not(is_valid));
        let promises = shared.ctx.retain_attachments(body.attachments(inst), |kind| PROMISES.contains(&kind));
        if shared.has_restrictions || !promises.is_empty() {
            shared.doubt.set(Some("an attribute or metadata that speaks of aliasing"));
        }
        let guard = s.all([self.reached, shared.is_below(object, FIRST_PRIVATE)]);
        self.accesses.push(Access {
            guard: if promises.is_empty() { guard } else { self.reached },
            pointer,
            size,
            is_write,
            promises,
        });
        Ok(pointer)
    }

    /// The byte at `key` after the first `count` writes. `undef` gives the bits of one that is uninitialized.
    pub(super) fn byte_at(&self, key: Term, count: usize, undef: Term) -> Term {
        let (s, shared) = (self.s, self.shared);
        let object = shared.object(key);
        let foreign = |clock: Term, bound: u32| {
            let byte = s.apply("memory", &[clock, key], BYTE_BITS);
            shared.assume(shared.is_below(s.extract(byte, 8, OBJECT_BITS), bound));
            byte
        };
        let mut byte = foreign(s.int(8, 0), FIRST_ESCAPED);
        for (number, &name) in (1..).zip(shared.globals.borrow().iter()) {
            let source = shared.sides[0];
            let contents = source.module.lookup(name).and_then(|id| shared.contents(source, id)).unwrap_or_default();
            if contents.len() as u64 == KNOWN_BYTES || contents.contains(&None) {
                shared.doubt.set(Some("a constant that is only partly known"));
            }
            let start = s.concat(s.int(OBJECT_BITS, number), shared.bounds(s.int(OBJECT_BITS, number))[0]);
            for (offset, bits) in (0..).zip(contents).filter_map(|(offset, bits)| Some((offset, bits?))) {
                byte = s.choose(s.equal(key, shared.moved(start, offset)), s.int(BYTE_BITS, bits.into()), byte);
            }
        }
        self.writes[..count].iter().fold(byte, |old, write| {
            let (applies, new) = match write.change {
                Change::Byte { key: own, byte } => (s.equal(own, key), byte),
                Change::Reset { object: own, is_live: true } => {
                    (s.equal(own, object), s.resize(undef, BYTE_BITS, false))
                }
                Change::Reset { object: own, is_live: false } => (s.equal(own, object), s.sign_mask(BYTE_BITS)),
                Change::Havoc { clock } => (
                    s.all([shared.is_below(object, FIRST_PRIVATE), shared.is_writable(object)]),
                    foreign(clock, FIRST_PRIVATE),
                ),
            };
            s.choose(s.all([write.guard, applies]), new, old)
        })
    }

    /// Bytes as lanes that are never poison.
    pub(super) fn read(&mut self, pointer: Term, size: u64) -> Symbolic {
        let has_slots = self.writes.iter().any(|write| matches!(write.change, Change::Reset { .. }));
        let mut bytes = Symbolic { lanes: Vec::new(), undefs: self.stored_undefs.clone() };
        for offset in 0..size {
            let undef = if has_slots { self.choice(8, None) } else { self.s.int(8, 0) };
            bytes.undefs.extend(has_slots.then_some(undef));
            bytes.lanes.push(
                self.byte_at(self.shared.key(self.shared.moved(pointer, offset)), self.writes.len(), undef).into(),
            );
        }
        bytes
    }

    fn write(&mut self, pointer: Term, bytes: impl Iterator<Item = (u64, Term)>, undefs: &[Term]) {
        for (offset, byte) in bytes {
            let key = self.shared.key(self.shared.moved(pointer, offset));
            self.writes.push(Write { guard: self.reached, change: Change::Byte { key, byte } });
        }
        self.stored_undefs
            .extend(undefs.iter().filter(|undef| !self.stored_undefs.contains(undef)).collect::<Vec<_>>());
        self.period += 1;
    }

    /// Each scalar of a type that has no padding, with its size in bytes.
    fn parts(&self, ty: Type) -> Model<Vec<(Type, u64)>> {
        let (layout, leaves) = (self.shared.layout, self.shared.leaves(ty)?);
        let parts: Vec<(Type, u64)> = leaves.into_iter().map(|ty| (ty, layout.store_size(ty).unwrap_or(0))).collect();
        let is_dense = Some(parts.iter().map(|part| part.1).sum()) == layout.store_size(ty);
        let is_packed = matches!(self.shared.ctx.type_kind(ty), TypeKind::Vector(lane, _) if lane.int_width().is_some_and(|it| it % 8 != 0));
        if is_dense && !is_packed && !parts.is_empty() { Ok(parts) } else { unmodelled("an access with padding") }
    }

    fn byte(&self, poison: Term, tag: Term, bits: Term) -> Term {
        self.s.concat(self.s.to_bit(poison), self.s.concat(tag, bits))
    }

    pub(super) fn load(&mut self, inst: Inst, align: u64) -> Model<Symbolic> {
        let (s, ty) = (self.s, self.side.body.ty(inst));
        let parts = self.parts(ty)?;
        let size = parts.iter().map(|part| part.1).sum();
        let pointer = self.access(inst, 0, size, align, false)?;
        let Symbolic { lanes: bytes, undefs } = self.read(pointer, size);
        let (mut rest, mut value) = (&bytes[..], Symbolic { lanes: Vec::new(), undefs });
        for (ty, size) in parts {
            let own = rest.split_off(..size as usize).expect("the sizes add up");
            let data: Vec<Value> =
                own.iter().map(|byte| Value { bits: s.extract(byte.bits, 0, 8), poison: s.sign(byte.bits) }).collect();
            let Value { bits, poison } = self.regroup(&data, 1, 8 * size as u32)[0];
            let tag = |byte: &Value| s.extract(byte.bits, 8, TAG_BITS);
            value.lanes.push(if ty.is_pointer() {
                let is_whole = s.all(own.iter().map(|byte| s.equal(tag(byte), tag(&own[0]))));
                Value { bits: s.concat(s.choose(is_whole, tag(&own[0]), s.int(TAG_BITS, 0)), bits), poison }
            } else {
                let narrow = s.resize(bits, self.shared.width(ty)?, false);
                Value { bits: narrow, poison: s.any([poison, s.differ(s.resize(narrow, bits.width, false), bits)]) }
            });
        }
        self.hold_to_metadata(inst, &mut value)?;
        Ok(value)
    }

    pub(super) fn store(&mut self, inst: Inst, align: u64) -> Model<Symbolic> {
        let (s, stored) = (self.s, self.side.body.operand(inst, 0));
        let parts = self.parts(self.side.body.ty(stored))?;
        let pointer = self.access(inst, 1, parts.iter().map(|part| part.1).sum(), align, true)?;
        let (value, mut bytes) = (self.operand(stored)?, Vec::new());
        for ((ty, size), lane) in parts.into_iter().zip(&value.lanes) {
            let tag = if ty.is_pointer() {
                s.extract(lane.bits, self.shared.address_bits, TAG_BITS)
            } else {
                s.int(TAG_BITS, 0)
            };
            let data = self.regroup(&[s.resize(lane.bits, 8 * size as u32, false).into()], size as usize, 8);
            bytes.extend(data.iter().map(|data| self.byte(lane.poison, tag, data.bits)));
        }
        self.write(pointer, (0..).zip(bytes), &value.undefs);
        Ok(Symbolic::default())
    }

    pub(super) fn transfer(&mut self, call: Inst, which: Intrinsic) -> Model<()> {
        let (s, shared, body) = (self.s, self.shared, self.side.body);
        let args = body.call_args(call);
        let size = short_transfer(body, call).expect("any other is an event");
        if size == 0 {
            return Ok(());
        }
        let to = self.access(call, 0, size, 1, true)?;
        let bytes = if which == Intrinsic::Memset {
            let Symbolic { lanes, undefs } = self.operand(args[1])?;
            Symbolic {
                lanes: vec![self.byte(lanes[0].poison, s.int(TAG_BITS, 0), lanes[0].bits).into(); size as usize],
                undefs,
            }
        } else {
            shared.doubt.set(Some("a copy of bytes, which LLVM takes to be a copy of an integer"));
            let from = self.access(call, 1, size, 1, false)?;
            let is_near = |a: Term, b: Term| {
                s.less(
                    s.binary("bvsub", shared.address(a), shared.address(b)),
                    s.int(shared.address_bits, size.into()),
                    false,
                )
            };
            let overlaps = s
                .all([s.equal(shared.object(to), shared.object(from)), s.differ(is_near(to, from), is_near(from, to))]);
            self.undefined_if(s.all([(which == Intrinsic::Memcpy).into(), overlaps]));
            self.read(from, size)
        };
        self.write(to, (0..).zip(bytes.lanes.iter().map(|byte| byte.bits)), &bytes.undefs);
        Ok(())
    }
}

/// The size of a copy or a fill that is modelled byte by byte.
pub(super) fn short_transfer(body: &Body, call: Inst) -> Option<u64> {
    let (ctx, args) = (body.ctx(), body.call_args(call));
    ctx.as_u64(args[2]).filter(|&size| size <= MAX_COPIED && ctx.is_zero(args[3]))
}

/// Whether anything but loads, stores and copies sees the address of a stack slot.
fn escapes(side: Side<'_>, slot: Inst) -> bool {
    use hone_ir::Intrinsic::*;
    let (body, mut derived, mut next) = (side.body, vec![slot], 0);
    while let Some(&pointer) = derived.get(next) {
        next += 1;
        for used in body.uses(pointer) {
            let user = body.user(used);
            match (body.op(user), body.intrinsic(user)) {
                (Op::Load(_), _) | (_, Some(LifetimeStart | LifetimeEnd | Objectsize)) => {}
                (_, Some(Memcpy | Memmove | Memset)) if short_transfer(body, user).is_some() => {}
                (Op::Store(_), _) if body.operand_index(used) == 1 => {}
                (Op::Gep(_) | Op::Phi | Op::Select, _) => derived.extend((!derived.contains(&user)).then_some(user)),
                _ => return true,
            }
        }
    }
    false
}
