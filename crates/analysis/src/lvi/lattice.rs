//! The lattice of what may be known of one value. An element holds in every lane and for every choice of undef, unless
//! the value is poison.

use hone_ir::{ApInt, Const, ConstKind, Context, IntPredicate, Linkage, Module, Type, Value};
use hone_num::ConstantRange;

use crate::FunctionView;

/// Of a struct with more fields, only a constant is known.
const MAX_FIELDS: u64 = 8;

#[doc(alias = "ValueLatticeElement")]
#[derive(Clone, Debug, PartialEq)]
pub enum Lattice {
    /// The value is poison, or is never computed.
    Nothing,
    /// Neither empty nor full.
    Range(ConstantRange),
    /// Any constant but poison and the integers that a range stands for.
    Constant(Const),
    /// The constant or undef. It counts as the constant, so whoever relies on it must put that in the value's place.
    Guess(Const),
    NonNull,
    Fields(Box<[Lattice]>),
    Anything,
}

impl Lattice {
    #[inline]
    pub fn of_constant(ctx: &Context, constant: Const) -> Lattice {
        match ctx.as_int(constant) {
            Some(int) => Lattice::Range(ConstantRange::single(&int)),
            None if ctx.is_poison(constant) => Lattice::Nothing,
            None => Lattice::Constant(constant),
        }
    }

    #[inline]
    pub fn of_range(range: ConstantRange) -> Lattice {
        match range.lower() == range.upper() {
            false => Lattice::Range(range),
            true if range.is_empty() => Lattice::Nothing,
            true => Lattice::Anything,
        }
    }

    pub fn of_outcome(outcome: Option<bool>) -> Lattice {
        outcome.map_or(Lattice::Anything, |outcome| Lattice::Range(ConstantRange::single(&ApInt::from_bool(outcome))))
    }

    pub fn of_fields(fields: Box<[Lattice]>) -> Lattice {
        if fields.iter().all(Lattice::is_anything) { Lattice::Anything } else { Lattice::Fields(fields) }
    }

    /// What the attributes and metadata of an argument, a load or a call state.
    pub fn declared(f: FunctionView<'_>, value: Value) -> Lattice {
        let ty = f.body.ty(value);
        if ty.is_pointer() {
            return if f.facts().declared_non_null(value) { Lattice::NonNull } else { Lattice::Anything };
        }
        f.ctx.int_width(ty).and_then(|_| f.facts().declared_range(value)).map_or(Lattice::Anything, Lattice::of_range)
    }

    #[inline]
    pub fn is_anything(&self) -> bool {
        matches!(self, Lattice::Anything)
    }

    #[inline]
    pub fn is_nothing(&self) -> bool {
        matches!(self, Lattice::Nothing)
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        match self {
            Lattice::Nothing | Lattice::Constant(_) | Lattice::Guess(_) => true,
            Lattice::Range(range) => range.as_single().is_some(),
            Lattice::Fields(fields) => fields.iter().all(Lattice::is_constant),
            Lattice::NonNull | Lattice::Anything => false,
        }
    }

    /// The constant that may stand for the value, which has the type `ty`.
    pub fn constant(&self, ctx: &Context, ty: Type) -> Option<Const> {
        match self {
            Lattice::Nothing => Some(ctx.poison(ty)),
            Lattice::Range(range) => range.as_single().map(|int| ctx.int(ty, int)),
            Lattice::Constant(constant) | Lattice::Guess(constant) => Some(*constant),
            Lattice::Fields(fields) => {
                let members = fields.iter().zip(ctx.subtypes(ty)).map(|(field, ty)| field.constant(ctx, ty));
                Some(ctx.aggregate(ty, &members.collect::<Option<Vec<_>>>()?))
            }
            Lattice::NonNull | Lattice::Anything => None,
        }
    }

    /// Of a condition.
    pub fn outcome(&self, ctx: &Context) -> Option<bool> {
        match self {
            Lattice::Range(range) => range.as_single().map(|int| !int.is_zero()),
            Lattice::Guess(constant) => ctx.as_int(*constant).map(|int| !int.is_zero()),
            _ => None,
        }
    }

    #[inline]
    pub fn range(&self, ctx: &Context, width: u32) -> ConstantRange {
        match self {
            Lattice::Range(range) => range.clone(),
            Lattice::Nothing => ConstantRange::empty(width),
            Lattice::Constant(constant) | Lattice::Guess(constant) => {
                range_of_lanes(ctx, *constant, width).unwrap_or_else(|| ConstantRange::full(width))
            }
            _ => ConstantRange::full(width),
        }
    }

    pub fn is_non_null(&self, module: &Module) -> bool {
        let Lattice::Constant(constant) = self else { return *self == Lattice::NonNull };
        module.ctx().as_global(*constant).map(|id| &module[id]).is_some_and(|global| {
            let is_object = global.as_variable().is_some() || global.as_function().is_some();
            let is_absolute = module.ctx().attachment(global.attachments, hone_ir::MdKind::ABSOLUTE_SYMBOL).is_some();
            is_object && !is_absolute && global.address_space == 0 && global.linkage != Linkage::ExternWeak
        })
    }

    pub fn field(&self, ctx: &Context, index: usize) -> Lattice {
        match self {
            Lattice::Nothing => Lattice::Nothing,
            Lattice::Fields(fields) => fields[index].clone(),
            Lattice::Constant(constant) => ctx
                .member(*constant, index as u64)
                .map_or(Lattice::Anything, |member| Lattice::of_constant(ctx, member)),
            _ => Lattice::Anything,
        }
    }

    /// What holds of a value that is one of the two.
    pub fn join(&self, other: &Lattice, module: &Module, ty: Type) -> Lattice {
        let ctx = module.ctx();
        match (self, other) {
            (Lattice::Anything, _) | (_, Lattice::Anything) => Lattice::Anything,
            (Lattice::Nothing, known) | (known, Lattice::Nothing) => known.clone(),
            _ if self == other => self.clone(),
            (Lattice::Range(a), Lattice::Range(b)) => Lattice::of_range(a.union(b)),
            _ if let Some(count) = field_count(ctx, ty) => {
                let join = |(index, ty)| self.field(ctx, index).join(&other.field(ctx, index), module, ty);
                Lattice::of_fields((0..count).zip(ctx.subtypes(ty)).map(join).collect())
            }
            (Lattice::Constant(undef), known) | (known, Lattice::Constant(undef)) if ctx.is_undef(*undef) => {
                let is_plain = |&guess: &Const| !ctx.contains_undef_or_poison(guess) && !ctx.contains_expr(guess);
                known.constant(ctx, ty).filter(is_plain).map_or(Lattice::Anything, Lattice::Guess)
            }
            (Lattice::Guess(guess), known) | (known, Lattice::Guess(guess)) => {
                if known.constant(ctx, ty) == Some(*guess) { Lattice::Guess(*guess) } else { Lattice::Anything }
            }
            _ if let Some(width) = ctx.int_width(ty) => {
                Lattice::of_range(self.range(ctx, width).union(&other.range(ctx, width)))
            }
            _ if self.is_non_null(module) && other.is_non_null(module) => Lattice::NonNull,
            _ => Lattice::Anything,
        }
    }

    /// What holds of a value of which both are known.
    #[inline]
    pub fn meet(self, other: Lattice) -> Lattice {
        match (self, other) {
            (Lattice::Anything, known) | (known, Lattice::Anything) => known,
            (Lattice::Nothing, _) | (_, Lattice::Nothing) => Lattice::Nothing,
            (Lattice::Range(a), Lattice::Range(b)) => Lattice::of_range(a.intersect(&b)),
            (Lattice::NonNull, known) | (known, _) => known,
        }
    }

    /// The outcome of `icmp` on two values of the type `ty`.
    pub fn compare(&self, predicate: IntPredicate, other: &Lattice, module: &Module, ty: Type) -> Option<bool> {
        let ctx = module.ctx();
        if let Some(width) = ctx.int_width(ty) {
            return self.range(ctx, width).compare(predicate, &other.range(ctx, width));
        }
        let is_null = |known: &Lattice| matches!(known, Lattice::Constant(constant) if ctx.is_zero(*constant));
        let differ = is_null(self) && other.is_non_null(module) || is_null(other) && self.is_non_null(module);
        (differ && predicate.is_equality()).then_some(predicate == IntPredicate::Ne)
    }
}

/// How many fields a type has, if each is followed by itself.
pub fn field_count(ctx: &Context, ty: Type) -> Option<usize> {
    ty.is_struct().then(|| ctx.member_count(ty))?.filter(|&count| count <= MAX_FIELDS).map(|count| count as usize)
}

fn range_of_lanes(ctx: &Context, constant: Const, width: u32) -> Option<ConstantRange> {
    let ConstKind::Aggregate(lanes) = ctx.const_kind(constant) else {
        return ctx.as_int(constant).map(|int| ConstantRange::single(&int));
    };
    let add = |all: ConstantRange, &lane: &Const| Some(all.union(&ConstantRange::single(&ctx.as_int(lane)?)));
    lanes.iter().filter(|&&lane| !ctx.is_poison(lane)).try_fold(ConstantRange::empty(width), add)
}
