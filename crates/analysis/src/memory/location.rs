//! A piece of memory, resolved into what alias questions need.

use hone_ir::{Attachments, AttrKind, CastOp, Flags, Inst, Intrinsic, Md, MdKind, Op, Type, Value, ValueKind};
use smallvec::SmallVec;

use super::Memory;

/// How many phis and selects, and inputs of one, the search for a pointer's objects looks at.
const MAX_MERGES: usize = 8;

/// Which bytes around an address are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Exactly(u64),
    AtMost(u64),
    /// An unknown number of bytes from the address on.
    Onwards,
    /// Any part of the object.
    Anywhere,
}

impl Extent {
    #[inline]
    pub fn bound(self) -> Option<u64> {
        match self {
            Extent::Exactly(size) | Extent::AtMost(size) => Some(size),
            _ => None,
        }
    }

    #[inline]
    pub fn exact(self) -> Option<u64> {
        if let Extent::Exactly(size) = self { Some(size) } else { None }
    }
}

/// Where a pointer takes its provenance from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An `alloca` or a `byval` argument.
    Stack,
    /// The `noalias` result of a call.
    Heap,
    /// A `noalias` argument.
    Exclusive,
    Global,
    /// Any other argument or constant.
    Outside,
    /// Memory, a call or an integer: it can name a local object only once that has escaped.
    Loaded,
    /// Null, where nothing can lie.
    Null,
    Unknown,
}

impl Origin {
    /// Whether nothing else can reach the object until it escapes.
    #[inline]
    pub fn is_local(self) -> bool {
        matches!(self, Origin::Stack | Origin::Heap | Origin::Exclusive)
    }

    /// Whether the object differs from every other identified one.
    #[inline]
    pub fn is_identified(self) -> bool {
        self.is_local() || self == Origin::Global
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub value: Value,
    pub origin: Origin,
}

/// The bytes at `base + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub base: Value,
    pub offset: i64,
    pub extent: Extent,
    pub object: Object,
    /// A second object that it may lie in instead.
    pub other: Option<Object>,
    /// The `!tbaa` tag of the access.
    pub tag: Option<Md>,
    /// The attachments of the access, if they hold alias scopes.
    pub scopes: Attachments,
    /// Nothing writes here while the function runs.
    pub is_constant: bool,
    /// Whether `base` lies in the object too, as `inbounds` says.
    pub(super) has_base_in_bounds: bool,
    /// By how much offsets are narrower than 64 bits.
    pub(super) spare_bits: u8,
}

impl Location {
    #[inline]
    pub fn objects(&self) -> impl Iterator<Item = Object> + use<> {
        std::iter::once(self.object).chain(self.other)
    }

    /// The object, if there is no doubt which it is.
    #[inline]
    pub fn only_object(&self) -> Option<Object> {
        self.other.is_none().then_some(self.object)
    }

    /// Other bytes of the same access, `offset` bytes further on.
    pub fn part(&self, offset: i64, extent: Extent) -> Location {
        let offset = self.offset.wrapping_add(offset) << self.spare_bits >> self.spare_bits;
        Location { offset, extent, ..*self }
    }

    /// All that the access may touch in any run of its address computation.
    pub fn widened(&self) -> Location {
        Location { extent: Extent::Anywhere, ..*self }
    }

    pub fn without_scopes(&self) -> Location {
        Location { scopes: Attachments::default(), ..*self }
    }

    /// For an address that only some paths compute in this way.
    pub fn without_bounds(&self) -> Location {
        Location { has_base_in_bounds: false, ..*self }
    }

    /// The same bytes, as accessed in any way.
    pub fn untyped(&self) -> Location {
        Location { tag: None, ..self.without_scopes().without_bounds() }
    }
}

impl Memory<'_> {
    /// The pointer and the type of a load, store or atomic update.
    #[inline]
    pub fn accessed(&self, inst: Inst) -> Option<(Value, Type)> {
        match self.body.def(inst) {
            (Op::Load(_), &[pointer]) => Some((pointer, self.body.ty(inst))),
            (Op::Store(_), &[value, pointer]) | (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[pointer, value, ..]) => {
                Some((pointer, self.body.ty(value)))
            }
            _ => None,
        }
    }

    /// What a load, store or atomic update accesses.
    #[inline]
    pub fn location(&self, inst: Inst) -> Option<Location> {
        let (pointer, ty) = self.accessed(inst)?;
        Some(self.locate_for(inst, pointer, self.layout.store_size(ty).map_or(Extent::Onwards, Extent::Exactly)))
    }

    /// Bytes at a pointer, with what the metadata of `access` says of them.
    #[inline]
    pub fn locate_for(&self, access: Inst, pointer: Value, extent: Extent) -> Location {
        let mut location = self.locate(pointer, extent);
        let attachments = self.body.attachments(access);
        if !attachments.is_empty() {
            for &(kind, node) in self.ctx[attachments].iter() {
                match kind {
                    MdKind::TBAA => {
                        location.tag = Some(node);
                        location.is_constant |=
                            matches!(self.body.op(access), Op::Load(_)) && self.is_immutable_tag(node);
                    }
                    MdKind::ALIAS_SCOPE | MdKind::NOALIAS => location.scopes = attachments,
                    MdKind::INVARIANT_LOAD => location.is_constant |= matches!(self.body.op(access), Op::Load(_)),
                    _ => {}
                }
            }
        }
        location
    }

    #[inline]
    pub fn locate(&self, pointer: Value, extent: Extent) -> Location {
        let (base, offset) = self.strip_offset(pointer);
        let has_base_in_bounds = offset > 0
            && matches!(self.body.def(pointer), (Op::Gep(_), &[from, ..]) if from == base)
            && self.body.flags(pointer).contains(Flags::INBOUNDS);
        Location { offset, extent, has_base_in_bounds, ..self.locate_base(base) }
    }

    /// Many addresses share a base, so that is what the cache holds.
    #[inline]
    fn locate_base(&self, base: Value) -> Location {
        let Some(cache) = self.cache else { return self.resolve(base) };
        let exists = |object: Object| object.value.as_inst().is_none_or(|inst| self.body.is_placed(inst));
        let is_current = |known: &Location| exists(known.object) && known.other.is_none_or(exists);
        cache.location(base).filter(is_current).unwrap_or_else(|| {
            let resolved = self.resolve(base);
            cache.set_location(base, resolved);
            resolved
        })
    }

    fn resolve(&self, base: Value) -> Location {
        let root = self.underlying_object(base);
        let (object, other) = self.merged_objects(root).unwrap_or_else(|| (self.classify(root), None));
        let is_constant = |object: Object| self.is_constant_object(object);
        Location {
            base,
            offset: 0,
            extent: Extent::Anywhere,
            object,
            other,
            tag: None,
            scopes: Attachments::default(),
            is_constant: is_constant(object) && other.is_none_or(is_constant),
            has_base_in_bounds: false,
            spare_bits: 64u32.saturating_sub(self.layout.index_bits(self.body.ty(base))) as u8,
        }
    }

    /// Whether nothing writes or frees the object while the function runs.
    pub(super) fn is_constant_object(&self, object: Object) -> bool {
        match object.origin {
            Origin::Global => self.is_constant(object.value),
            Origin::Exclusive => self.has_attribute(object.value, AttrKind::ReadOnly),
            _ => false,
        }
    }

    /// The one or two objects behind a phi or select. Only worth the search if its result is kept.
    fn merged_objects(&self, root: Value) -> Option<(Object, Option<Object>)> {
        let inputs = |value: Value| match self.body.def(value) {
            (Op::Phi, inputs) | (Op::Select, [_, inputs @ ..]) => Some(inputs),
            _ => None,
        };
        self.cache.and(inputs(root))?;
        let mut merges = SmallVec::<[Value; MAX_MERGES + 1]>::from_slice(&[root]);
        let mut next = 0;
        let mut found = SmallVec::<[Value; 3]>::new();
        while let Some(&merge) = merges.get(next) {
            next += 1;
            for &input in inputs(merge).filter(|inputs| inputs.len() <= MAX_MERGES)? {
                let input = self.underlying_object(input);
                if merges.contains(&input) || found.contains(&input) || self.ctx.is_poison(input) {
                    continue;
                }
                if inputs(input).is_some() {
                    merges.push(input);
                } else {
                    found.push(input);
                }
                if merges.len() > MAX_MERGES || found.len() > 2 {
                    return None;
                }
            }
        }
        Some((self.classify(*found.first()?), found.get(1).map(|&other| self.classify(other))))
    }

    fn classify(&self, value: Value) -> Object {
        use Intrinsic::{LaunderInvariantGroup, Ptrmask, StripInvariantGroup};
        let origin = match (value.kind(), self.body.op(value)) {
            (ValueKind::Arg(_), _) if self.has_attribute(value, AttrKind::ByVal) => Origin::Stack,
            (ValueKind::Arg(_), _) if self.has_attribute(value, AttrKind::NoAlias) => Origin::Exclusive,
            (ValueKind::Arg(_), _) => Origin::Outside,
            (ValueKind::Const(_), _) => match self.ctx.as_global(value) {
                Some(id) if self.module[id].as_variable().is_some() => Origin::Global,
                _ if self.ctx.is_zero(value) && !self.null_is_valid(self.body.ty(value)) => Origin::Null,
                _ if self.ctx.is_undef_or_poison(value) => Origin::Null,
                _ => Origin::Outside,
            },
            (_, Op::Alloca { .. }) => Origin::Stack,
            (_, Op::Call(_) | Op::Invoke(_)) => match self.body.intrinsic(value) {
                Some(LaunderInvariantGroup | StripInvariantGroup | Ptrmask) => Origin::Unknown,
                _ if self.has_attribute(value, AttrKind::NoAlias) => Origin::Heap,
                _ => Origin::Loaded,
            },
            (_, Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::ExtractValue(_)) => Origin::Loaded,
            _ => Origin::Unknown,
        };
        Object { value, origin }
    }
}
