//! In a `strictfp` function, every operation that depends on the floating-point environment must say so.
//!
//! ```text
//! %s = fadd double %a, %b   =>   %s = call double @llvm.experimental.constrained.fadd(double %a, double %b,
//!                                          metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
//! ```

use hone_ir::{Attr, AttrKind, Flags, Inst, Intrinsic, Op, Type, Value};

use crate::Function;

/// Rewrites the code that was made without regard to `strictfp`. The rest stays as it is.
pub fn constrain(f: &mut Function<'_>) {
    let ctx = f.ctx;
    for inst in f.body.all_insts().collect::<Vec<_>>() {
        let inst = as_constrained(f, inst).unwrap_or(inst);
        if f.body.call_site(inst).is_some() {
            let attrs = ctx.update_attrs(f.body.call_attrs(inst), |attrs| {
                attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::StrictFp));
            });
            f.body.set_call_attrs(inst, attrs);
        }
    }
}

/// Replaces an operation that has a constrained form, and gives the new call.
fn as_constrained(f: &mut Function<'_>, inst: Inst) -> Option<Inst> {
    let (ctx, (op, operands), ty) = (f.ctx, f.body.def(inst), f.body.ty(inst));
    let word = |text: &str| Value::from(ctx.metadata_value(ctx.md_string(text)));
    let (name, operands, mode) = match op {
        Op::FCmp(predicate) if matches!(predicate.name(), "true" | "false") => return None,
        Op::FCmp(predicate) => (op.name(), operands, predicate.name()),
        Op::Binary(_) | Op::Cast(_) => (op.name(), operands, "round.dynamic"),
        Op::Call(_) => (f.body.intrinsic(inst)?.name(), f.body.call_args(inst), "round.dynamic"),
        _ => return None,
    };
    let intrinsic = Intrinsic::from_name(format!("experimental.constrained.{name}").as_bytes())?;
    // Those whose result does not depend on rounding take no mode.
    let forms = [vec![word(mode), word("fpexcept.ignore")], vec![word("fpexcept.ignore")]];
    let (callee, args) = forms.into_iter().find_map(|words| {
        let args = [operands, &words].concat();
        let params: Vec<Type> = args.iter().map(|&arg| f.body.ty(arg)).collect();
        Some((f.module.declare_intrinsic(intrinsic, ctx.function_type(ty, &params, false))?, args))
    })?;
    let flags = if ctx.scalar(ty).is_float() { f.body.flags(inst) & Flags::FAST_MATH } else { Flags::NONE };
    let call = f.before(inst).call(callee, flags, &args);
    f.body.take_name(call, inst);
    f.body.replace_all_uses(inst, call);
    f.erase(inst);
    Some(call)
}
