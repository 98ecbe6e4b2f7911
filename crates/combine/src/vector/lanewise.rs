//! An operation on vectors that were all rearranged alike is done first, and its result rearranged.

use hone_edit::{Function, Keep, require};
use hone_ir::{Const, Flags, Inst, Op, Type, Value};
use hone_simplify::vector::reversal::{is_uniform, reversed};
use hone_simplify::vector::{is_identity, splat_source};
use smallvec::SmallVec;

use super::{as_shuffle, can_trap, constant_lanes, inputs, is_lanewise, repeat_on};

type Inputs = SmallVec<[Value; 4]>;

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    require(f.body.ty(inst).is_vector() && is_lanewise(f, inst))?;
    after_reversal(f, inst)
        .or_else(|| after_shuffle(f, inst))
        .or_else(|| after_concatenation(f, inst))
        .or_else(|| gather_splats(f, inst))
}

/// ```llvm
/// add vector.reverse(%v), vector.reverse(%w)  =>  vector.reverse(add %v, %w)
/// ```
fn after_reversal(f: &mut Function, inst: Inst) -> Option<Value> {
    let is_model = |&&input: &&Value| reversed(f, input).is_some() && f.body.only_user(input) == Some(inst);
    let model = *inputs(f, inst).iter().find(is_model)?;
    let intrinsic = f.body.intrinsic(model)?;
    let mut args = Inputs::from_slice(f.body.call_args(model));
    // Past a stated length all lanes are poison, which the operation must pass on and must not trap on.
    let passes_poison = matches!(f.body.op(inst), Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_));
    require(args.len() == 1 || passes_poison && !can_trap(f, inst))?;
    let straight = |&input: &Value| {
        let is_alike = |_: &Value| f.body.call_args(input)[1..] == args[1..];
        reversed(f, input).filter(is_alike).or(is_uniform(f, input).then_some(input))
    };
    let inputs: Inputs = inputs(f, inst).iter().map(straight).collect::<Option<_>>()?;
    let ty = f.body.ty(inst);
    let b = &mut f.before(inst);
    args[0] = repeat_on(b, inst, ty, &inputs);
    Some(b.intrinsic(intrinsic, ty, Flags::NONE, &args))
}

/// The constant that a mask would rearrange into this one.
fn unshuffled(f: &Function, constant: Value, mask: Const, shape: Type, filler: Option<Const>) -> Option<Value> {
    let ty = f.ctx.with_scalar(shape, f.ctx.scalar(f.body.ty(constant)));
    let Some(count) = f.ctx.fixed_lanes(shape) else {
        return Some(f.ctx.splat(ty, f.ctx.splat_value(constant.as_const()?)?).into());
    };
    let mut lanes: Vec<Option<Const>> = vec![None; count as usize];
    for (picked, lane) in f.ctx.mask_lanes(mask).zip(constant_lanes(f, constant)?) {
        if let Some(picked) = picked.filter(|_| !f.ctx.is_poison(lane)) {
            require(*lanes.get_mut(picked as usize)?.get_or_insert(lane) == lane)?;
        }
    }
    let filler = filler.unwrap_or_else(|| f.ctx.poison(f.ctx.scalar(ty)));
    Some(f.ctx.vector(&lanes.into_iter().map(|lane| lane.unwrap_or(filler)).collect::<Vec<Const>>()).into())
}

/// ```llvm
/// add (shufflevector %v, poison, <1, 0>), <3, 4>  =>  shufflevector (add %v, <4, 3>), poison, <1, 0>
/// ```
///
/// The new operation also runs on lanes that the mask leaves out, so it must not be able to trap.
fn after_shuffle(f: &mut Function, inst: Inst) -> Option<Value> {
    let (body, op) = (&*f.body, f.body.op(inst));
    let is_model =
        |&&input: &&Value| matches!(body.op(input), Op::ShuffleVector(_)) && body.only_user(input) == Some(inst);
    let model = *inputs(f, inst).iter().find(is_model)?;
    let (Op::ShuffleVector(mask), &[source, _]) = body.def(model) else { return None };
    let (shape, ty) = (body.ty(source), body.ty(inst));
    let shuffles = inputs(f, inst).iter().filter(|&&input| !input.is_const() && body.ty(input).is_vector()).count();
    let is_longer = f.ctx.lanes(shape)?.min > f.ctx.lanes(ty)?.min;
    require(!matches!(op, Op::Gep(_) | Op::Select) && (shuffles > 1 || !is_longer))?;
    require(!can_trap(f, inst) || f.legality().is_total(op, body.operands(inst)))?;
    // A cast goes first only if that makes the shuffle no wider.
    let is_no_wider = || shape == body.ty(model) && f.layout.bit_size(ty) <= f.layout.bit_size(shape);
    require(!matches!(op, Op::Cast(_)) || is_no_wider())?;
    require(shuffles > 1 || !matches!(op, Op::ICmp(_) | Op::FCmp(_)) || f.ctx.splat_or_poison(mask).is_some())?;
    // Of a binary operator, a lane is poison if either mask says so.
    let splat_of =
        |mask: Const| f.ctx.splat_or_poison(mask).filter(|_| matches!(op, Op::Binary(_)) && !can_trap(f, inst));
    let is_alike = |other: Const| other == mask || splat_of(other).is_some_and(|lane| splat_of(mask) == Some(lane));
    let straight = |(position, &input): (usize, &Value)| match body.def(input) {
        _ if !body.ty(input).is_vector() => Some(input),
        (Op::ShuffleVector(same), &[source, rest]) => {
            require(is_alike(same) && f.ctx.is_poison(rest))?;
            (f.ctx.lanes(body.ty(source)) == f.ctx.lanes(shape)).then_some(source)
        }
        _ => {
            let lane = f.ctx.scalar(body.ty(input));
            let is_divisor = position == 1 && can_trap(f, inst);
            let filler = is_divisor.then(|| f.ctx.uint(lane, 1));
            unshuffled(f, input.as_const()?.into(), mask, shape, filler)
        }
    };
    let inputs: Inputs = inputs(f, inst).iter().enumerate().map(straight).collect::<Option<_>>()?;
    let b = &mut f.before(inst);
    let result = repeat_on(b, inst, shape, &inputs);
    Some(b.shuffle(result, b.function.ctx.poison(b.ty(result)).into(), mask))
}

/// Works on the halves of two concatenations. An operation that commutes needs no crossed blends either.
///
/// ```llvm
/// add concat(%a, %b), concat(%c, %d)                                  =>  concat((add %a, %c), (add %b, %d))
/// add (shufflevector %a, %b, <0, 3>), (shufflevector %b, %a, <0, 3>)  =>  add %a, %b
/// ```
fn after_concatenation(f: &mut Function, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[left, right]) = f.body.def(inst) else { return None };
    let ((a, b, mask), (c, d, other)) = (as_shuffle(f, left)?, as_shuffle(f, right)?);
    let count = f.ctx.fixed_lanes(f.body.ty(a)).filter(|_| f.body.ty(a) == f.body.ty(c))?;
    let crossed = |(position, (&x, &y)): (u32, (&Option<u32>, &Option<u32>))| {
        let y = y.map(|y| if a == c { y } else { (y + count) % (2 * count) });
        [(x, y), (y, x)].contains(&(Some(position), Some(count + position)))
    };
    let are_crossed_blends = || {
        let have_same_sources = (c, d) == (a, b) || (c, d) == (b, a);
        mask.len() == count as usize && have_same_sources && (0..).zip(mask.iter().zip(&other)).all(crossed)
    };
    if op.is_commutative() && are_crossed_blends() {
        f.change_operands(inst, &[a, b], Keep::SAME_RESULT);
        return Some(inst.into());
    }
    let is_concatenation = mask.len() == 2 * count as usize && is_identity(&mask) && !f.ctx.is_poison(b);
    require(is_concatenation && mask == other && f.body.has_one_use(left) && f.body.has_one_use(right))?;
    require(!(op.is_division() && mask.contains(&None)))?;
    let shape = f.body.ty(a);
    let mask = f.ctx.shuffle_mask(&mask);
    let builder = &mut f.before(inst);
    let [low, high] = [[a, c], [b, d]].map(|halves| repeat_on(builder, inst, shape, &halves));
    Some(builder.shuffle(low, high, mask))
}

/// Brings two splats together, whose operation is then done on one lane.
///
/// ```llvm
/// add (splat %x), (add %v, (splat %y))  =>  add (add (splat %x), (splat %y)), %v
/// ```
fn gather_splats(f: &mut Function, inst: Inst) -> Option<Value> {
    let (op @ Op::Binary(binary), &[a, b]) = f.body.def(inst) else { return None };
    require(binary.is_commutative() && !binary.is_float())?;
    let lane_of = |value: Value| match f.body.def(value) {
        (Op::ShuffleVector(mask), &[_, rest]) => f.ctx.splat_or_poison(mask).filter(|_| f.ctx.is_poison(rest)),
        _ => None,
    };
    let (splat, lane, inner) =
        [(a, b), (b, a)].into_iter().find_map(|(splat, inner)| Some((splat, lane_of(splat)?, inner)))?;
    let [x, y] = f.body.matches(inner, op).filter(|_| f.body.has_one_use(inner) && f.body.has_one_use(splat))?;
    let is_like = |value: Value| lane_of(value) == Some(lane) || value.is_const() && splat_source(f, value).is_some();
    let (like, rest) = [(y, x), (x, y)].into_iter().find(|&(like, rest)| is_like(like) && !is_like(rest))?;
    let mut builder = f.before(inst);
    let first = builder.binary(binary, Flags::NONE, splat, like);
    Some(builder.binary(binary, Flags::NONE, first, rest))
}
