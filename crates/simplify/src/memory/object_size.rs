//! `llvm.objectsize`: the bytes from a pointer to the end of its object, on which `_FORTIFY_SOURCE` rests.
//!
//! With its `dynamic` flag the answer may be computed at run time:
//!
//! ```text
//! %p = call ptr @malloc(i64 %n)
//! %q = getelementptr i8, ptr %p, i64 %i
//! %r = call i64 @llvm.objectsize(ptr %q, ...)   =>   %r = call i64 @llvm.usub.sat(i64 %n, i64 %i)
//! ```

use hone_analysis::{Alias, GepTerms};
use hone_edit::{Function, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Map, Op, Position, Type, Value};
use smallvec::SmallVec;

use crate::{Expr, Simplifier};

/// How many pointers one question looks at.
const MAX_POINTERS: usize = 256;
/// How many instructions may lie between a call of `posix_memalign` and the load of its result.
const MAX_DISTANCE: usize = 64;

/// The size of the object whose address a load takes from where `posix_memalign` has put it.
fn size_from_posix_memalign(f: &Function, load: Inst) -> Option<Value> {
    let (body, memory) = (&*f.body, f.memory());
    let (Op::Load(access), &[slot]) = body.def(load) else { return None };
    let place = memory.place(load).filter(|_| access.is_simple())?;
    let previous =
        |&inst: &Inst| body.prev(inst).or_else(|| body.terminator(body.single_predecessor(body.block_of(inst))?));
    let may_overwrite = |&inst: &Inst| {
        f.module.may_write(body, inst) && memory.place(inst).is_none_or(|other| memory.alias(place, other) != Alias::No)
    };
    let call = std::iter::successors(previous(&load), previous).take(MAX_DISTANCE).find(may_overwrite)?;
    require(memory.library_call(call) == Some("posix_memalign") && body.operand(call, 0) == slot)?;
    // A call that fails leaves the old pointer there.
    let has_succeeded = f.facts_at(load).fold_icmp(IntPredicate::Eq, call.into(), f.ctx.zero(body.ty(call)).into())?;
    has_succeeded.then(|| body.operand(call, 2))
}

/// The size of an object that starts at a pointer, if it is a constant.
fn fixed_size(f: &Function, object: Value, null_is_unknown: Value) -> Option<u64> {
    let is_null = f.ctx.is_zero(object) && null_is_unknown == Value::FALSE && f.body.ty(object) == Type::PTR;
    if is_null || f.ctx.is_undef_or_poison(object) {
        return Some(0);
    }
    f.memory().object_size(object).or_else(|| f.ctx.as_u64(size_from_posix_memalign(f, object.as_inst()?)?))
}

/// An answer that is a constant, and that waiting cannot improve.
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    let (Intrinsic::Objectsize, &[pointer, wants_least, null_is_unknown, dynamic, _]) = (e.intrinsic?, e.operands)
    else {
        return None;
    };
    let left = |pointer: Value| {
        let (object, offset) = s.f.memory().strip_offset(pointer);
        let size = fixed_size(s.f, object, null_is_unknown)?;
        Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)))
    };
    let size = match s.body.matches(pointer, Op::Select) {
        // A bound for both would let the smaller object overflow.
        Some(_) if dynamic == Value::TRUE => return None,
        Some([_, a, b]) if wants_least == Value::TRUE => left(a)?.min(left(b)?),
        Some([_, a, b]) => left(a)?.max(left(b)?),
        None => left(pointer)?,
    };
    (64 - size.leading_zeros() <= e.ty.int_width()?).then(|| s.ctx.uint(e.ty, size).into())
}

/// Where a pointer comes from.
enum Source {
    /// The start of an object, whose size is the product of these.
    Object(SmallVec<[Value; 2]>),
    Step(GepTerms),
    /// The same place by another name.
    Same(Value),
    /// A select or a phi.
    Choice(Inst),
}

/// The size of a pointer's object and its offset in that.
type Bounds = [Value; 2];

struct Evaluation {
    /// The type of sizes and offsets.
    index: Type,
    null_is_unknown: Value,
    known: Map<Value, Bounds>,
}

/// Computes the answer of a call with the `dynamic` flag, if every object that the pointer may lie in is in sight.
pub fn dynamic_object_size(f: &mut Function, call: Inst) -> Option<Value> {
    let [pointer, _, null_is_unknown, Value::TRUE] = f.body.matches_intrinsic(call, Intrinsic::Objectsize)? else {
        return None;
    };
    let (ty, index) = (f.body.ty(call), f.layout.index_type(f.body.ty(pointer)));
    let mut evaluation = Evaluation { index, null_is_unknown, known: Map::default() };
    let order = evaluation.pointers_behind(f, pointer)?;
    evaluation.build(f, &order);

    let [size, offset] = evaluation.known[&pointer];
    let ctx = f.ctx;
    let mut builder = f.before(call);
    // An offset before the start is a huge number, so no bytes are left there either.
    let mut left = match ctx.is_zero(offset) {
        true => size,
        false => builder.intrinsic(Intrinsic::UsubSat, index, Flags::NONE, &[size, offset]),
    };
    if ty.int_width() < index.int_width() {
        let most = builder.resize(ctx.all_ones(ty).into(), index, false);
        left = builder.intrinsic(Intrinsic::Umin, index, Flags::NONE, &[left, most]);
    }
    Some(builder.resize(left, ty, false))
}

impl Evaluation {
    fn source(&self, f: &Function, pointer: Value) -> Option<Source> {
        use Intrinsic::{LaunderInvariantGroup, StripInvariantGroup, ThreadlocalAddress};
        let (ty, memory) = (f.body.ty(pointer), f.memory());
        require(ty.is_pointer() && f.layout.index_type(ty) == self.index)?;
        let width = self.index.int_width()?;
        let number = |size: u64| (64 - size.leading_zeros() <= width).then(|| f.ctx.uint(self.index, size).into());
        let fits = |factor: &Value| f.body.ty(*factor).int_width().is_some_and(|own| own <= width);
        let object = |factors: SmallVec<[Value; 2]>| factors.iter().all(fits).then_some(Source::Object(factors));
        if let Some(size) = fixed_size(f, pointer, self.null_is_unknown) {
            return object([number(size)?].into_iter().collect());
        }
        if let Some(terms) = memory.gep_terms(pointer) {
            return (pointer.as_inst().is_some() || terms.scaled.is_empty()).then_some(Source::Step(terms));
        }
        let inst = pointer.as_inst()?;
        match (f.body.def(inst), f.body.intrinsic(inst)) {
            ((Op::Select | Op::Phi, _), _) => Some(Source::Choice(inst)),
            ((Op::Load(_), _), _) => object([size_from_posix_memalign(f, inst)?].into_iter().collect()),
            ((Op::Alloca { ty, .. }, &[count]), _) => object([count, number(f.layout.alloc_size(ty)?)?].into()),
            ((Op::Cast(CastOp::AddrSpaceCast), &[inner]), _)
            | ((_, &[inner, _]), Some(LaunderInvariantGroup | StripInvariantGroup | ThreadlocalAddress)) => {
                Some(Source::Same(inner))
            }
            _ => {
                let (size, count) = memory.size_arguments(inst)?;
                object([size].into_iter().chain(count).collect())
            }
        }
    }

    /// The pointers that one is computed from. Each but a phi comes after those that it is computed from itself.
    fn pointers_behind(&self, f: &Function, pointer: Value) -> Option<Vec<(Value, Source)>> {
        let mut order: Vec<(Value, Source)> = Vec::new();
        let mut roots = vec![pointer];
        let mut path = Vec::new();
        while let Some(next) = path.pop().or_else(|| roots.pop()) {
            let is_listed = |value: &Value| order.iter().any(|(listed, _)| listed == value);
            if is_listed(&next) {
                continue;
            }
            // Unreachable code may hold a cycle without a phi, whose path has no end.
            require(order.len() + path.len() < MAX_POINTERS)?;
            let source = self.source(f, next)?;
            let needed = match &source {
                Source::Object(_) => &[],
                Source::Step(GepTerms { base, .. }) | Source::Same(base) => std::slice::from_ref(base),
                Source::Choice(select) if f.body.op(*select) == Op::Select => &f.body.operands(*select)[1..],
                Source::Choice(phi) => {
                    roots.extend(f.body.operands(*phi));
                    &[]
                }
            };
            match needed.iter().find(|value| !is_listed(value)) {
                Some(&missing) => path.extend([next, missing]),
                None => order.push((next, source)),
            }
        }
        Some(order)
    }

    /// Computes the bounds of each pointer just before it, where they are available wherever it is.
    fn build(&mut self, f: &mut Function, order: &[(Value, Source)]) {
        let mut phis = Vec::new();
        for (pointer, source) in order {
            let bounds = match *source {
                Source::Choice(phi) if f.body.op(phi) == Op::Phi => {
                    let new = [(); 2].map(|()| f.before(phi).phi(self.index, []));
                    phis.push((phi, new));
                    new.map(Value::from)
                }
                _ => self.bounds(f, *pointer, source),
            };
            self.known.insert(*pointer, bounds);
        }
        for (phi, new) in phis {
            for (pointer, from) in f.body.incoming(phi).collect::<Vec<_>>() {
                for (new, bound) in new.into_iter().zip(self.known[&pointer]) {
                    f.body.add_incoming(new, bound, from);
                }
            }
        }
    }

    fn bounds(&self, f: &mut Function, pointer: Value, source: &Source) -> Bounds {
        let (ctx, index) = (f.ctx, self.index);
        // The bounds of a constant or an argument are constants, for which any place will do.
        let mut builder = match pointer.as_inst() {
            Some(inst) => f.before(inst),
            None => f.at(Position::Start(f.body.entry())),
        };
        match source {
            Source::Object(factors) => {
                let mut size = builder.resize(factors[0], index, false);
                for &factor in factors[1..].iter().filter(|&&factor| !ctx.is_one(factor)) {
                    let factor = builder.resize(factor, index, false);
                    size = builder.binary(BinaryOp::Mul, Flags::NONE, size, factor);
                }
                [size, ctx.zero(index).into()]
            }
            // No flags: the point is to measure addresses that break their promises.
            Source::Step(terms) => {
                let [size, start] = self.known[&terms.base];
                let mut offset = builder.binary(BinaryOp::Add, Flags::NONE, start, ctx.sint(index, terms.offset));
                for &(count, stride) in &terms.scaled {
                    let count = builder.resize(count, index, true);
                    let bytes = builder.binary(BinaryOp::Mul, Flags::NONE, count, ctx.uint(index, stride));
                    offset = builder.binary(BinaryOp::Add, Flags::NONE, offset, bytes);
                }
                [size, offset]
            }
            Source::Same(inner) => self.known[inner],
            Source::Choice(select) => {
                let [condition, a, b] = [0, 1, 2].map(|place| builder.function.body.operand(*select, place));
                let (a, b) = (self.known[&a], self.known[&b]);
                let choose = |part: usize| {
                    if a[part] == b[part] { a[part] } else { builder.select(condition, a[part], b[part]) }
                };
                [0, 1].map(choose)
            }
        }
    }
}
