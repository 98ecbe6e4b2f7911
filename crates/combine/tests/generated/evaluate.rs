//! Straight-line functions, run by the constant folder.

use fastrand::Rng;
use hone_fold::Folder;
use hone_ir::{Body, Const, Context, Flags, Float, Map, Module, Op, Type, Value};

const SAMPLES: usize = 24;

/// The lanes of a vector, or a scalar alone.
fn lanes(ctx: &Context, constant: Const) -> Vec<Const> {
    match ctx.fixed_lanes(ctx.const_type(constant)) {
        Some(count) => (0..count).map(|lane| ctx.member(constant, lane.into()).unwrap()).collect(),
        None => vec![constant],
    }
}

fn map_lanes(ctx: &Context, constant: Const, change: impl FnMut(Const) -> Const) -> Const {
    let lanes: Vec<Const> = lanes(ctx, constant).into_iter().map(change).collect();
    if ctx.const_type(constant).is_vector() { ctx.vector(&lanes) } else { lanes[0] }
}

fn sample(ctx: &Context, ty: Type, may_be_poison: bool, rng: &mut Rng) -> Const {
    map_lanes(ctx, ctx.zero(ty), |lane| {
        let scalar = ctx.const_type(lane);
        match scalar.float_format() {
            _ if may_be_poison && rng.u8(..12) == 0 => ctx.poison(scalar),
            Some(format) => ctx.float(scalar, Float::from_f64(format, rng.choice(crate::instances::REALS).unwrap())),
            None => ctx.int(scalar, &crate::instances::integer(scalar.int_width().unwrap(), &[], rng)),
        }
    })
}

enum Outcome {
    Returns(Const),
    Undefined,
    /// It depends on a choice, or the folder cannot tell.
    Unknown,
}

fn run(module: &Module, body: &Body, arguments: &[Const]) -> Outcome {
    let (ctx, folder) = (module.ctx(), Folder::new(module, Default::default()).exact());
    let mut values: Map<Value, Const> = body.args().zip(arguments.iter().copied()).collect();
    for inst in body.all_insts() {
        let operands: Vec<Const> =
            body.operands(inst).iter().map(|operand| operand.as_const().unwrap_or_else(|| values[operand])).collect();
        let result = match body.op(inst) {
            _ if body.flags(inst).intersects(Flags::FAST_MATH - Flags::NNAN - Flags::NINF) => None,
            Op::Ret => return Outcome::Returns(operands[0]),
            Op::Call(_) if body.ty(inst) == Type::VOID => continue,
            // The folder may give a poison lane any value.
            Op::Select if body.ty(operands[0]).is_vector() => {
                let [conditions, a, b] = [0, 1, 2].map(|place| lanes(ctx, operands[place]));
                let chosen = (0..a.len()).map(|lane| folder.select(conditions[lane], a[lane], b[lane]));
                chosen.collect::<Option<Vec<_>>>().map(|lanes| ctx.vector(&lanes))
            }
            Op::Freeze if ctx.contains_undef_or_poison(operands[0]) => None,
            Op::Binary(op) if op.is_division() => {
                let traps = |(a, b): (Const, Const)| {
                    let is_signed = matches!(op, hone_ir::BinaryOp::SDiv | hone_ir::BinaryOp::SRem);
                    ctx.as_int(b).is_none_or(|b| {
                        b.is_zero() || is_signed && b.is_all_ones() && ctx.as_int(a).is_none_or(|a| a.is_signed_min())
                    })
                };
                if lanes(ctx, operands[0]).into_iter().zip(lanes(ctx, operands[1])).any(traps) {
                    return Outcome::Undefined;
                }
                folder.instruction_with(body, inst, &operands)
            }
            _ => folder.instruction_with(body, inst, &operands),
        };
        // The bits of a NaN are a choice too.
        let is_certain = |result: &Const| {
            !ctx.contains_undef(*result)
                && lanes(ctx, *result).iter().all(|&lane| ctx.as_float(lane).is_none_or(|float| !float.is_nan()))
        };
        let Some(result) = result.filter(is_certain) else { return Outcome::Unknown };
        values.insert(inst.into(), result);
    }
    Outcome::Unknown
}

/// Inputs on which `after` does not refine `before`. Only the first argument is `noundef`.
pub fn difference(module: &Module, before: &Body, after: &Body, rng: &mut Rng) -> Option<String> {
    let ctx = module.ctx();
    let show = |constant: Const| {
        format!("{:?}", lanes(ctx, constant).into_iter().map(|lane| ctx.const_kind(lane)).collect::<Vec<_>>())
    };
    (0..SAMPLES).find_map(|_| {
        let arguments: Vec<Const> =
            before.args().map(|arg| sample(ctx, before.ty(arg), arg != Value::arg(0), rng)).collect();
        let Outcome::Returns(old) = run(module, before, &arguments) else { return None };
        let refines = |new: Const| {
            ctx.const_type(old) == ctx.const_type(new)
                && lanes(ctx, old).into_iter().zip(lanes(ctx, new)).all(|(old, new)| old == new || ctx.is_poison(old))
        };
        let new = match run(module, after, &arguments) {
            Outcome::Returns(new) if !refines(new) => show(new),
            Outcome::Undefined => "undefined behaviour".to_owned(),
            _ => return None,
        };
        Some(format!("{} gives {new}, not {},", arguments.into_iter().map(show).collect::<String>(), show(old)))
    })
}
