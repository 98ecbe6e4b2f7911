//! What may be known of one value. It holds in every lane and for every choice of undef, unless the value is poison.

use hone_edit::Function;
use hone_ir::{ApInt, Const, ConstKind, Context, IntPredicate, Linkage, Module, Type, Value};
use hone_num::ConstantRange;

/// Of a struct with more fields, only a constant is known.
const MAX_FIELDS: u64 = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Known {
    /// The value is poison, or is never computed.
    Nothing,
    /// Neither empty nor full.
    Range(ConstantRange),
    /// Any constant but poison and the integers that a range stands for.
    Constant(Const),
    /// The constant or undef. It counts as the constant, so whoever relies on it must put that in the value's place.
    Guess(Const),
    NonNull,
    Fields(Box<[Known]>),
    Anything,
}

impl Known {
    #[inline]
    pub fn of_constant(ctx: &Context, constant: Const) -> Known {
        match ctx.as_int(constant) {
            Some(int) => Known::Range(ConstantRange::single(&int)),
            None if ctx.is_poison(constant) => Known::Nothing,
            None => Known::Constant(constant),
        }
    }

    #[inline]
    pub fn of_range(range: ConstantRange) -> Known {
        match range.lower() == range.upper() {
            false => Known::Range(range),
            true if range.is_empty() => Known::Nothing,
            true => Known::Anything,
        }
    }

    pub fn of_outcome(outcome: Option<bool>) -> Known {
        outcome.map_or(Known::Anything, |outcome| Known::Range(ConstantRange::single(&ApInt::from_bool(outcome))))
    }

    pub fn of_fields(fields: Box<[Known]>) -> Known {
        if fields.iter().all(Known::is_anything) { Known::Anything } else { Known::Fields(fields) }
    }

    /// What the attributes and metadata of an argument, a load or a call state.
    pub fn declared(f: &Function, value: Value) -> Known {
        let ty = f.body.ty(value);
        if ty.is_pointer() {
            return if f.facts().declared_non_null(value) { Known::NonNull } else { Known::Anything };
        }
        f.ctx.int_width(ty).and_then(|_| f.facts().declared_range(value)).map_or(Known::Anything, Known::of_range)
    }

    #[inline]
    pub fn is_anything(&self) -> bool {
        matches!(self, Known::Anything)
    }

    #[inline]
    pub fn is_nothing(&self) -> bool {
        matches!(self, Known::Nothing)
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        match self {
            Known::Nothing | Known::Constant(_) | Known::Guess(_) => true,
            Known::Range(range) => range.as_single().is_some(),
            Known::Fields(fields) => fields.iter().all(Known::is_constant),
            Known::NonNull | Known::Anything => false,
        }
    }

    /// The constant that may stand for the value, which has the type `ty`.
    pub fn constant(&self, ctx: &Context, ty: Type) -> Option<Const> {
        match self {
            Known::Nothing => Some(ctx.poison(ty)),
            Known::Range(range) => range.as_single().map(|int| ctx.int(ty, int)),
            Known::Constant(constant) | Known::Guess(constant) => Some(*constant),
            Known::Fields(fields) => {
                let members = fields.iter().zip(ctx.subtypes(ty)).map(|(field, ty)| field.constant(ctx, ty));
                Some(ctx.aggregate(ty, &members.collect::<Option<Vec<_>>>()?))
            }
            Known::NonNull | Known::Anything => None,
        }
    }

    /// Of a condition.
    pub fn outcome(&self, ctx: &Context) -> Option<bool> {
        match self {
            Known::Range(range) => range.as_single().map(|int| !int.is_zero()),
            Known::Guess(constant) => ctx.as_int(*constant).map(|int| !int.is_zero()),
            _ => None,
        }
    }

    #[inline]
    pub fn range(&self, ctx: &Context, width: u32) -> ConstantRange {
        match self {
            Known::Range(range) => range.clone(),
            Known::Nothing => ConstantRange::empty(width),
            Known::Constant(constant) | Known::Guess(constant) => {
                range_of_lanes(ctx, *constant, width).unwrap_or_else(|| ConstantRange::full(width))
            }
            _ => ConstantRange::full(width),
        }
    }

    pub fn is_non_null(&self, module: &Module) -> bool {
        let Known::Constant(constant) = self else { return *self == Known::NonNull };
        module.ctx().as_global(*constant).map(|id| &module[id]).is_some_and(|global| {
            let is_object = global.as_variable().is_some() || global.as_function().is_some();
            let is_absolute = module.ctx().attachment(global.attachments, hone_ir::MdKind::ABSOLUTE_SYMBOL).is_some();
            is_object && !is_absolute && global.address_space == 0 && global.linkage != Linkage::ExternWeak
        })
    }

    pub fn field(&self, ctx: &Context, index: usize) -> Known {
        match self {
            Known::Nothing => Known::Nothing,
            Known::Fields(fields) => fields[index].clone(),
            Known::Constant(constant) => {
                ctx.member(*constant, index as u64).map_or(Known::Anything, |member| Known::of_constant(ctx, member))
            }
            _ => Known::Anything,
        }
    }

    /// What holds of a value that is one of the two.
    pub fn join(&self, other: &Known, module: &Module, ty: Type) -> Known {
        let ctx = module.ctx();
        match (self, other) {
            (Known::Anything, _) | (_, Known::Anything) => Known::Anything,
            (Known::Nothing, known) | (known, Known::Nothing) => known.clone(),
            _ if self == other => self.clone(),
            (Known::Range(a), Known::Range(b)) => Known::of_range(a.union(b)),
            _ if let Some(count) = field_count(ctx, ty) => {
                let join = |(index, ty)| self.field(ctx, index).join(&other.field(ctx, index), module, ty);
                Known::of_fields((0..count).zip(ctx.subtypes(ty)).map(join).collect())
            }
            (Known::Constant(undef), known) | (known, Known::Constant(undef)) if ctx.is_undef(*undef) => {
                let is_plain = |&guess: &Const| !ctx.contains_undef_or_poison(guess) && !ctx.contains_expr(guess);
                known.constant(ctx, ty).filter(is_plain).map_or(Known::Anything, Known::Guess)
            }
            (Known::Guess(guess), known) | (known, Known::Guess(guess)) => {
                if known.constant(ctx, ty) == Some(*guess) {
                    Known::Guess(*guess)
                } else {
                    Known::Anything
                }
            }
            _ if let Some(width) = ctx.int_width(ty) => {
                Known::of_range(self.range(ctx, width).union(&other.range(ctx, width)))
            }
            _ if self.is_non_null(module) && other.is_non_null(module) => Known::NonNull,
            _ => Known::Anything,
        }
    }

    /// What holds of a value of which both are known.
    #[inline]
    pub fn meet(self, other: Known) -> Known {
        match (self, other) {
            (Known::Anything, known) | (known, Known::Anything) => known,
            (Known::Nothing, _) | (_, Known::Nothing) => Known::Nothing,
            (Known::Range(a), Known::Range(b)) => Known::of_range(a.intersect(&b)),
            (Known::NonNull, known) | (known, _) => known,
        }
    }

    /// The outcome of `icmp` on two values of the type `ty`.
    pub fn compare(&self, predicate: IntPredicate, other: &Known, module: &Module, ty: Type) -> Option<bool> {
        let ctx = module.ctx();
        if let Some(width) = ctx.int_width(ty) {
            return self.range(ctx, width).compare(predicate, &other.range(ctx, width));
        }
        let is_null = |known: &Known| matches!(known, Known::Constant(constant) if ctx.is_zero(*constant));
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
