//! What attributes and metadata promise, of values and of the accesses that follow.

use std::ops::Range;

use hone_ir::{
    ApInt, Attachments, AttrKind, AttrSetData, Context, Float, Map, Md, MdKind, MemoryEffects, MemoryLocation, ModRef,
    Type,
};
use hone_num::{ConstantRange, FpClass};

use super::aliasing::{History, Scope, Scopes};
use super::calls::Attributes;
use super::datum::{Datum, Grade, Origin};
use super::memory::{Manner, ObjectId};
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
    /// What `captures` leaves allowed once the call has ended.
    afterwards: ModRef,
    has_ended: bool,
    /// For `noalias`: how each byte was accessed through other pointers, and through this one.
    accesses: Option<Map<ObjectId, Vec<[ModRef; 2]>>>,
}

/// A call that is under way.
struct Activation {
    /// No other call of the run has it.
    number: usize,
    effects: MemoryEffects,
    /// Those of `LASTING` that it has.
    attrs: Vec<AttrKind>,
    /// Objects from this one on are its own.
    first_object: ObjectId,
    /// Its parameters' leases.
    leases: Range<usize>,
    /// What the calls around it say of all its accesses.
    scopes: Scopes,
    /// How often it has declared each alias scope.
    declarations: Map<Md, u32>,
}

/// Attributes of a function that speak of all that happens until it ends.
const LASTING: [AttrKind; 3] = [AttrKind::NoFree, AttrKind::NoSync, AttrKind::NoRecurse];
/// Attributes of a parameter that let a function access its object without regard to other threads.
const RESERVING: [AttrKind; 5] =
    [AttrKind::NoAlias, AttrKind::Writable, AttrKind::StructRet, AttrKind::DeadOnReturn, AttrKind::DeadOnUnwind];

#[derive(Default)]
struct Record {
    history: History,
    /// It belongs to no call, whenever it was first mentioned.
    is_static: bool,
    is_reserved: bool,
    /// It has been passed as `nofree`.
    is_pinned: bool,
}

#[derive(Default)]
pub(crate) struct Promises {
    leases: Vec<Terms>,
    activations: Vec<Activation>,
    calls: usize,
    records: Map<ObjectId, Record>,
}

impl Promises {
    pub(super) fn enter(&mut self, attrs: Attributes<'_>, metadata: Attachments, first_object: ObjectId) {
        self.calls += 1;
        self.activations.push(Activation {
            number: self.calls,
            effects: attrs.effects(),
            attrs: LASTING.into_iter().filter(|&kind| attrs.has(kind)).collect(),
            first_object,
            leases: self.leases.len()..self.leases.len(),
            scopes: self.scopes(attrs.ctx, metadata),
            declarations: Map::default(),
        });
    }

    pub fn leave(&mut self) {
        let ended = self.activations.pop().expect("a call is under way");
        self.leases[ended.leases].iter_mut().for_each(|terms| (terms.accesses, terms.has_ended) = (None, true));
    }

    /// Passes a pointer through a parameter of the call that was entered last. Its `readable` bytes count as read, since
    /// a load of them may be speculated.
    pub(super) fn lend(&mut self, origin: &mut Origin, attrs: Attributes<'_>, index: usize, readable: Range<usize>) {
        let parent = std::mem::replace(&mut origin.lease, Lease(self.leases.len()));
        let accesses = attrs.param_has(index, AttrKind::NoAlias).then(|| {
            let mut bytes = vec![[ModRef::empty(); 2]; readable.start];
            bytes.resize(readable.end, [ModRef::empty(), ModRef::READ]);
            Map::from_iter([(origin.object, bytes)])
        });
        let (allowed, afterwards) = (attrs.allowed(index), attrs.allowed_afterwards(index));
        self.leases.push(Terms { parent, allowed, afterwards, has_ended: false, accesses });
        self.activations.last_mut().expect("a call is under way").leases.end += 1;
        let record = self.records.entry(origin.object).or_default();
        record.is_reserved |= RESERVING.into_iter().any(|kind| attrs.param_has(index, kind));
        record.is_pinned |= attrs.param_has(index, AttrKind::NoFree);
    }

    pub fn predate(&mut self, object: ObjectId) {
        self.records.entry(object).or_default().is_static = true;
    }

    /// For the start or the end of a lifetime.
    pub fn forget_accesses(&mut self, object: ObjectId) {
        self.records.entry(object).or_default().history = History::default();
    }

    /// Whether an attribute or metadata has let passes assume that other threads leave the object alone.
    pub fn is_reserved(&self, object: ObjectId) -> bool {
        self.records.get(&object).is_some_and(|record| record.is_reserved)
    }

    pub fn is_pinned(&self, object: ObjectId) -> bool {
        self.records.get(&object).is_some_and(|record| record.is_pinned)
    }

    /// Whether a call that is under way has this one of `nofree`, `nosync` and `norecurse`.
    pub fn is_made(&self, promise: AttrKind) -> bool {
        self.activations.iter().any(|call| call.attrs.contains(&promise))
    }

    pub fn allow_freeing(&self, object: ObjectId) -> bool {
        self.activations.iter().all(|call| object >= call.first_object || !call.attrs.contains(&AttrKind::NoFree))
    }

    /// Whether every call that is under way may read and write memory that it was not handed.
    pub fn allow_any_access(&self) -> bool {
        self.activations.iter().all(|call| call.effects.at(MemoryLocation::Other).is_all())
    }

    pub fn declare_scopes(&mut self, names: &[Md]) {
        let call = self.activations.last_mut().expect("a call is under way");
        names.iter().for_each(|&name| *call.declarations.entry(name).or_default() += 1);
    }

    /// The alias scopes of an instruction of the innermost call.
    fn scopes(&self, ctx: &Context, metadata: Attachments) -> Scopes {
        let Some(call) = self.activations.last() else { return Scopes::default() };
        let resolve = |kind: MdKind| {
            let names = ctx.attachment(metadata, kind).map_or(&[][..], |list| ctx.md_operands(list));
            let generation = |name: &Md| call.declarations.get(name).copied().unwrap_or(0);
            names.iter().map(move |name| Scope { name: *name, activation: call.number, generation: generation(name) })
        };
        let mut scopes = call.scopes.clone();
        scopes.own.extend(resolve(MdKind::ALIAS_SCOPE));
        scopes.excluded.extend(resolve(MdKind::NOALIAS));
        scopes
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
        manner: Manner,
    ) -> Step<bool> {
        let scopes = self.scopes(ctx, manner.metadata);
        let parent = |lease: &Lease| self.leases.get(lease.0).map(|terms| terms.parent);
        let bases: Vec<Lease> = std::iter::successors(Some(origin.lease), parent).collect();
        let (record, mut is_clear) = (self.records.entry(origin.object).or_default(), true);
        let mut demand = |holds: bool, otherwise: &'static str| {
            is_clear &= holds;
            require(holds || bases.contains(&Lease::UNKNOWN), otherwise)
        };
        for terms in bases.iter().filter_map(|lease| self.leases.get(lease.0)).filter(|terms| terms.has_ended) {
            demand(terms.afterwards.contains(how), "an access that `captures` rules out")?;
        }
        for call in &self.activations {
            let is_argument = call.leases.clone().any(|lease| bases.contains(&Lease(lease)));
            let location = if is_argument { MemoryLocation::Arguments } else { MemoryLocation::Other };
            let is_own = origin.object >= call.first_object && !record.is_static;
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
        is_clear &= record.history.record(ctx, range, how, manner.metadata, scopes)?;
        record.is_reserved |= record.history.has_invariant_bytes;
        Ok(is_clear)
    }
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
            if size > 0 {
                // While this holds, no other thread may free the object.
                let noted = self
                    .memory
                    .locate(scalar, size)
                    .and_then(|(at, range)| self.note_access(at.object, range, ModRef::READ));
                is_reachable &= noted.is_ok();
            }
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
