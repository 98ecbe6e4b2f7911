//! Operations on some lanes of a vector that give a value which is there.

use hone_edit::{Function, require};
use hone_ir::{Intrinsic, Op, Value};

use super::origin::Origin;
use super::{lane_in_range, splat_source};
use crate::{Expr, Simplifier};

fn is_out_of_range(s: &Simplifier, vector: Value, at: Value) -> bool {
    let count = s.ctx.fixed_lanes(s.body.ty(vector));
    s.ctx.is_undef_or_poison(at) || count.zip(s.ctx.as_int(at)).is_some_and(|(count, at)| at.limited(count) == count)
}

/// The lane of a vector, if that is a scalar that exists.
pub fn known_lane(f: &Function, vector: Value, at: Value) -> Option<Value> {
    if let Some([_, element, place]) = f.body.matches(vector, Op::InsertElement)
        && place == at
    {
        return Some(element);
    }
    require(f.body.ty(vector).is_vector())?;
    match lane_in_range(f, vector, at).map(|lane| Origin::of(f, vector, lane)) {
        Some(Origin::Scalar(scalar)) => Some(scalar),
        _ => splat_source(f, vector),
    }
}

/// ```llvm
/// extractelement (insertelement %v, %x, %i), %i  =>  %x
/// insertelement %v, (extractelement %v, %i), %i  =>  %v
/// extractelement <4 x i8> %v, 4                  =>  poison
/// ```
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    let (vector, at) = (e.operands[0], e.operands[e.operands.len() - 1]);
    if is_out_of_range(s, vector, at) {
        return Some(s.ctx.poison(e.ty).into());
    }
    let &[_, element, _] = e.operands else { return known_lane(s.f, vector, at) };
    let was_extracted = s.body.matches(element, Op::ExtractElement) == Some([vector, at]);
    let fills_vector =
        || vector.as_const().and_then(|vector| s.ctx.splat_value(vector)).is_some_and(|lane| element == lane);
    let was_inserted =
        || lane_in_range(s.f, vector, at).is_some_and(|lane| Origin::of(s.f, vector, lane) == Origin::Scalar(element));
    let gives_way = || s.ctx.is_poison(element) || s.ctx.is_undef(element) && s.facts.is_not_poison(vector);
    (was_extracted || fills_vector() || was_inserted() || gives_way()).then_some(vector)
}

/// ```llvm
/// vector.extract(vector.insert(%v, %part, 4), 4)   =>  %part
/// vector.insert(poison, vector.extract(%v, 4), 4)  =>  %v
/// ```
pub(crate) fn simplify_subvector(s: &Simplifier, e: &Expr) -> Option<Value> {
    let found = match (e.intrinsic?, e.operands) {
        (Intrinsic::VectorExtract, &[whole, start, _]) | (Intrinsic::VectorInsert, &[_, whole, start, _])
            if s.body.ty(whole) == e.ty && s.ctx.is_zero(start) =>
        {
            whole
        }
        (Intrinsic::VectorExtract, &[vector, start, _]) => {
            let [_, part, at] = s.body.matches_intrinsic(vector, Intrinsic::VectorInsert)?;
            require(at == start)?;
            part
        }
        (Intrinsic::VectorInsert, &[rest, part, start, _]) => {
            let [source, at] = s.body.matches_intrinsic(part, Intrinsic::VectorExtract)?;
            require(at == start)?;
            let gives_way = s.ctx.is_poison(rest) || s.ctx.is_undef(rest) && s.facts.is_not_poison(source);
            require(rest == source || gives_way)?;
            source
        }
        _ => return None,
    };
    (s.body.ty(found) == e.ty).then_some(found)
}
