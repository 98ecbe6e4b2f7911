//! Landing pads and funclets.

use hone_ir::{Body, FunctionHeader, Inst, InstView, Op, Value};

use crate::{Checked, Locate, require};

pub fn check(header: &FunctionHeader, body: &Body) -> Checked {
    let has_personality = header.personality.is_some();
    let mut exception_type = None;
    for block in body.blocks() {
        for InstView { inst, op, operands, .. } in body.views_in(block) {
            if !op.is_pad() && !op.is_terminator() {
                continue;
            }
            require(has_personality || !(op.is_pad() || op == Op::Resume), "this needs a function with a personality")
                .at(inst)?;
            if let Op::LandingPad { .. } | Op::Resume = op {
                let ty = body.ty(if op == Op::Resume { operands[0] } else { inst.into() });
                require(
                    *exception_type.get_or_insert(ty) == ty,
                    "every landingpad and resume of a function needs the same type",
                )
                .at(inst)?;
            }
            if op.is_pad() {
                require(
                    body.pad(block) == Some(inst) && block != body.entry(),
                    "a pad must be first in a block other than the entry",
                )
                .at(inst)?;
                body.users(block).try_for_each(|source| edge(body, source, inst).at(source))?;
            }
            instruction(body, inst).at(inst)?;
        }
    }
    Ok(())
}

fn is_funclet(body: &Body, value: Value) -> bool {
    matches!(body.op(value), Op::CatchPad | Op::CleanupPad)
}

fn instruction(body: &Body, inst: Inst) -> Checked {
    let (op, operands) = body.def(inst);
    let unwind_pad = body.unwind_target(inst).map(|target| body.pad(target).map(|pad| body.op(pad)));
    require(unwind_pad != Some(None), "the target of unwinding must start with a pad")?;
    let reaches_landing_pad = matches!(unwind_pad, Some(Some(Op::LandingPad { .. })));
    require(!reaches_landing_pad || matches!(op, Op::Invoke(_)), "only an invoke can unwind to a landingpad")?;
    let has_parent = || is_funclet(body, operands[0]) || body.ctx().is_zero(operands[0]);
    match op {
        Op::LandingPad { cleanup } => {
            require(cleanup || !operands.is_empty(), "a landingpad needs a clause or 'cleanup'")
        }
        Op::CatchPad => {
            require(matches!(body.op(operands[0]), Op::CatchSwitch { .. }), "a catchpad must be within a catchswitch")
        }
        Op::CleanupPad => require(has_parent(), "a cleanuppad must be within a pad or none"),
        Op::CatchSwitch { has_unwind } => {
            let is_handler = |target: &Value| {
                target.as_block().and_then(|block| body.pad(block)).is_some_and(|pad| body.op(pad) == Op::CatchPad)
            };
            require(has_parent(), "a catchswitch must be within a pad or none")?;
            require(
                operands[1 + usize::from(has_unwind)..].iter().all(is_handler),
                "the handlers of a catchswitch must be catchpads",
            )
        }
        Op::CatchRet => require(body.op(operands[0]) == Op::CatchPad, "catchret needs a catchpad"),
        Op::CleanupRet => require(body.op(operands[0]) == Op::CleanupPad, "cleanupret needs a cleanuppad"),
        _ => Ok(()),
    }
}

/// An edge from the terminator `source` into the block of `pad`.
fn edge(body: &Body, source: Inst, pad: Inst) -> Checked {
    let block = body.block_of(pad);
    let unwinds = body.unwind_target(source) == Some(block);
    if body.op(pad) == Op::CatchPad {
        return require(body.operand(pad, 0) == source && !unwinds, "only its catchswitch can reach a catchpad");
    }
    let returns_too = matches!(body.op(source), Op::Invoke(_)) && body.normal_target(source) == Some(block);
    require(unwinds && !returns_too, "a pad can only be reached by unwinding")?;
    if let Op::LandingPad { .. } = body.op(pad) {
        return Ok(());
    }
    let from = match body.op(source) {
        // An intrinsic that cannot unwind needs no funclet.
        Op::Invoke(_) if body.intrinsic(source).is_some() => return Ok(()),
        Op::Invoke(_) => body
            .bundles(source)
            .find(|bundle| body.ctx()[bundle.0] == *b"funclet")
            .and_then(|bundle| bundle.1.first().copied()),
        Op::CleanupRet => Some(body.operand(source, 0)),
        _ => Some(source.into()),
    };
    // The edge leaves pads until it is in the parent of the one that it enters.
    let parent = |&value: &Value| body.op(value).is_pad().then(|| body.operands(value).first().copied()).flatten();
    let start = from.unwrap_or_else(|| body.ctx().zero(hone_ir::Type::TOKEN).into());
    let mut outwards =
        std::iter::successors(Some(start), parent).take(body.row_count() + 1).take_while(|&left| left != pad);
    require(
        outwards.any(|inside| inside == body.operand(pad, 0)),
        "an edge can enter only one pad, and not one that it comes from",
    )
}
