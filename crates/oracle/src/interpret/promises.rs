//! What attributes and metadata promise, of values and of the accesses that follow.

use std::ops::Range;

use hone_ir::{
    ApInt, Attachments, AttrKind, AttrSetData, Context, Float, Map, Md, MdKind, MemoryEffects, MemoryLocation, ModRef,
    Type,
};
use hone_num::{ConstantRange, FpClass};

use super::datum::{Datum, Grade, Origin};
use super::memory::ObjectId;
use super::{Machine, Step, require};

/// The parameter that a pointer was last passed through, on which all that is derived from it is based.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lease(usize);

impl Lease {
    pub const NONE: Lease = Lease(usize::MAX);
    /// Of a pointer that was made from an integer.
    pub const UNKNOWN: Lease = Lease(usize::MAX - 1);
}

struct Terms {
    parent: Lease,
    allowed: ModRef,
    /// For `noalias`: how each byte was accessed through other pointers, and through this one.
    accesses: Option<Map<ObjectId, Vec<[ModRef; 2]>>>,
}

/// A call that is under way.
struct Activation {
    effects: MemoryEffects,
    /// Objects from this one on are its own.
    first_object: ObjectId,
    /// Its parameters' leases.
    leases: Range<usize>,
}

/// An access with metadata.
#[derive(PartialEq)]
struct Mark {
    range: Range<usize>,
    how: ModRef,
    metadata: Attachments,
}

#[derive(Default)]
struct History {
    marks: Vec<Mark>,
    was_written: bool,
    is_invariant: bool,
    /// It belongs to no call, whenever it was first mentioned.
    is_static: bool,
}

#[derive(Default)]
pub(crate) struct Promises {
    leases: Vec<Terms>,
    activations: Vec<Activation>,
    histories: Map<ObjectId, History>,
}

impl Promises {
    pub fn enter(&mut self, effects: MemoryEffects, first_object: ObjectId) {
        self.activations.push(Activation { effects, first_object, leases: self.leases.len()..self.leases.len() });
    }

    pub fn leave(&mut self) {
        let ended = self.activations.pop().expect("a call is under way");
        self.leases[ended.leases].iter_mut().for_each(|terms| terms.accesses = None);
    }

    /// Passes a pointer through a parameter of the call that was entered last.
    pub fn lend(&mut self, origin: &mut Origin, allowed: ModRef, is_noalias: bool) {
        let parent = std::mem::replace(&mut origin.lease, Lease(self.leases.len()));
        self.leases.push(Terms { parent, allowed, accesses: is_noalias.then(Map::default) });
        self.activations.last_mut().expect("a call is under way").leases.end += 1;
    }

    pub fn predate(&mut self, object: ObjectId) {
        self.histories.entry(object).or_default().is_static = true;
    }

    /// Whether every call that is under way may do this to memory that the module cannot reach.
    pub fn allow_inaccessible(&self, how: ModRef) -> bool {
        self.activations.iter().all(|call| call.effects.at(MemoryLocation::Inaccessible).contains(how))
    }

    /// Records an access. It is an error if it breaks a promise, and `false` if it may.
    pub fn admit(
        &mut self,
        ctx: &Context,
        origin: Origin,
        range: &Range<usize>,
        how: ModRef,
        metadata: Attachments,
    ) -> Step<bool> {
        let parent = |lease: &Lease| self.leases.get(lease.0).map(|terms| terms.parent);
        let bases: Vec<Lease> = std::iter::successors(Some(origin.lease), parent).collect();
        let (history, mut is_clear) = (self.histories.entry(origin.object).or_default(), true);
        let mut demand = |holds: bool, otherwise: &'static str| {
            is_clear &= holds;
            require(holds || bases.contains(&Lease::UNKNOWN), otherwise)
        };
        for call in &self.activations {
            let is_argument = call.leases.clone().any(|lease| bases.contains(&Lease(lease)));
            let location = if is_argument { MemoryLocation::Arguments } else { MemoryLocation::Other };
            let is_own = origin.object >= call.first_object && !history.is_static;
            let is_allowed = is_own || call.effects.at(location).contains(how);
            demand(is_allowed, "an access that the function's `memory` attribute rules out")?;
            for lease in call.leases.clone() {
                let (terms, is_based) = (&mut self.leases[lease], bases.contains(&Lease(lease)));
                demand(!is_based || terms.allowed.contains(how), "an access that a parameter's attributes rule out")?;
                let Some(accesses) = &mut terms.accesses else { continue };
                let bytes = accesses.entry(origin.object).or_default();
                bytes.resize(bytes.len().max(range.end), [ModRef::empty(); 2]);
                let other =
                    bytes[range.clone()].iter().fold(ModRef::empty(), |all, seen| all | seen[usize::from(!is_based)]);
                demand(other.is_empty() || other | how == ModRef::READ, "an access that breaks `noalias`")?;
                bytes[range.clone()].iter_mut().for_each(|seen| seen[usize::from(is_based)] |= how);
            }
        }
        Ok(history.record(ctx, Mark { range: range.clone(), how, metadata }) && is_clear)
    }
}

impl History {
    /// Says whether the access surely agrees with the metadata of all others.
    fn record(&mut self, ctx: &Context, mark: Mark) -> bool {
        let has = |kind: MdKind| ctx.attachment(mark.metadata, kind).is_some();
        let constancy = ctx.attachment(mark.metadata, MdKind::TBAA).and_then(|tag| ctx.md_operands(tag).get(3));
        self.is_invariant |= constancy.is_some_and(|&flag| ctx.md_as_int(flag).is_some_and(|flag| flag.is_one()));
        self.is_invariant |= has(MdKind::INVARIANT_LOAD) || has(MdKind::INVARIANT_GROUP);
        self.was_written |= mark.how == ModRef::WRITE;
        let clashes = |other: &Mark| {
            let overlap = other.range.start < mark.range.end && mark.range.start < other.range.end;
            overlap && other.how | mark.how != ModRef::READ && claim_to_differ(ctx, other.metadata, mark.metadata)
        };
        let may_clash = self.is_invariant && self.was_written || self.marks.iter().any(clashes);
        if !mark.metadata.is_empty() && !self.marks.contains(&mark) {
            self.marks.push(mark);
        }
        !may_clash
    }
}

/// Whether metadata may say that two accesses do not overlap. Any two `!tbaa` tags may.
fn claim_to_differ(ctx: &Context, a: Attachments, b: Attachments) -> bool {
    let scopes = |list: Attachments, kind| ctx.attachment(list, kind).map_or(&[][..], |node| ctx.md_operands(node));
    let excludes = |a, b| scopes(a, MdKind::NOALIAS).iter().any(|scope| scopes(b, MdKind::ALIAS_SCOPE).contains(scope));
    let tags = ctx.attachment(a, MdKind::TBAA).zip(ctx.attachment(b, MdKind::TBAA));
    tags.is_some_and(|(a, b)| a != b) || excludes(a, b) || excludes(b, a)
}

/// What attributes or metadata say of one value.
#[derive(Default)]
pub(crate) struct Claims {
    /// The value lies in one of these, if there are any.
    ranges: Vec<ConstantRange>,
    is_not_null: bool,
    align: u64,
    excluded_classes: u64,
    is_defined: bool,
    dereferenceable: u64,
    dereferenceable_or_null: u64,
}

impl Claims {
    pub fn of_attributes(attrs: &AttrSetData) -> Claims {
        let range = |(lower, upper): &(ApInt, ApInt)| ConstantRange::non_full(lower.clone(), upper.clone());
        Claims {
            ranges: attrs.range().map(range).into_iter().collect(),
            is_not_null: attrs.has(AttrKind::NonNull),
            align: attrs.int(AttrKind::Align).unwrap_or(0),
            excluded_classes: attrs.int(AttrKind::NoFpClass).unwrap_or(0),
            is_defined: attrs.has(AttrKind::NoUndef),
            dereferenceable: attrs.int(AttrKind::Dereferenceable).unwrap_or(0),
            dereferenceable_or_null: attrs.int(AttrKind::DereferenceableOrNull).unwrap_or(0),
        }
    }

    pub fn of_metadata(ctx: &Context, metadata: Attachments) -> Claims {
        let operands = |kind: MdKind| ctx.attachment(metadata, kind).map_or(&[][..], |node| ctx.md_operands(node));
        let number = |kind: MdKind| operands(kind).first().and_then(|&md| ctx.md_as_int(md)?.to_u64()).unwrap_or(0);
        let range = |pair: &[Md]| Some(ConstantRange::non_full(ctx.md_as_int(pair[0])?, ctx.md_as_int(pair[1])?));
        Claims {
            ranges: operands(MdKind::RANGE).chunks_exact(2).filter_map(range).collect(),
            is_not_null: ctx.attachment(metadata, MdKind::NONNULL).is_some(),
            align: number(MdKind::ALIGN),
            excluded_classes: 0,
            is_defined: ctx.attachment(metadata, MdKind::NOUNDEF).is_some(),
            dereferenceable: number(MdKind::DEREFERENCEABLE),
            dereferenceable_or_null: number(MdKind::DEREFERENCEABLE_OR_NULL),
        }
    }
}

impl Machine<'_> {
    /// Makes a value poison, or the behaviour undefined, where a claim about it is false.
    pub(super) fn hold_to(&mut self, claims: &Claims, ty: Type, datum: &mut Datum) -> Step<()> {
        let format = self.ctx.float_format(ty).filter(|_| claims.excluded_classes != 0);
        let mut is_reachable = true;
        datum.for_each(&mut |scalar| {
            if !claims.ranges.is_empty() {
                scalar.promise(claims.ranges.iter().any(|range| range.contains(&scalar.bits)));
            }
            if claims.is_not_null || claims.align > 1 {
                let is_aligned = scalar.bits.low_u64().is_multiple_of(claims.align.max(1));
                scalar.promise(is_aligned && !(claims.is_not_null && scalar.bits.is_zero()));
            }
            if let Some(format) = format {
                let class = FpClass::of(Float::from_bits(format, scalar.bits.to_u128().unwrap_or(0)));
                scalar.promise(u64::from(class.bits()) & claims.excluded_classes == 0);
            }
            let size = claims.dereferenceable.max(claims.dereferenceable_or_null * u64::from(!scalar.bits.is_zero()));
            is_reachable &= size == 0 || self.memory.locate(scalar, size).is_ok();
        });
        require(is_reachable, "a pointer that is not dereferenceable")?;
        if claims.is_defined || claims.dereferenceable + claims.dereferenceable_or_null > 0 {
            self.require_defined(datum.worst_grade(), "poison or undef where it is ruled out")?;
        }
        Ok(())
    }

    /// For a value on which the path taken, or the absence of undefined behaviour, depends.
    pub(super) fn require_defined(&mut self, grade: Grade, otherwise: &'static str) -> Step<()> {
        self.memory.is_doubtful |= grade != Grade::Exact;
        require(!matches!(grade, Grade::Poison | Grade::Undef), otherwise)
    }
}
