//! Whether the constraints of inline assembly fit its call.

use hone_ir::{AttrKind, Body, InlineAsm, Inst, Op, Type};

use crate::{Checked, require};

pub fn check(body: &Body, call: Inst, asm: &InlineAsm) -> Checked {
    let (ctx, signature) = (body.ctx(), body.ctx().signature(asm.ty));
    require(
        body.call_site(call).is_some_and(|site| site.ty == asm.ty) && !signature.variadic,
        "inline assembly needs its own, fixed type",
    )?;
    let (mut outputs, mut inputs, mut labels, mut stage) = (0, 0, 0, 0);
    for constraint in ctx[asm.constraints].split(|&byte| byte == b',').filter(|_| !asm.constraints.is_empty()) {
        let (own_stage, rest) = match constraint {
            [b'=', rest @ ..] => (0, rest),
            [b'!', rest @ ..] => (2, rest),
            [b'~', rest @ ..] => (3, rest),
            rest => (1, rest),
        };
        require(!rest.is_empty() && (own_stage != 3 || rest.starts_with(b"{")), "a constraint is malformed")?;
        // An input may follow a label.
        require(
            own_stage >= stage || (own_stage, stage) == (1, 2),
            "constraints must come as outputs, inputs and labels, then clobbers",
        )?;
        stage = stage.max(own_stage);
        let is_indirect = rest.starts_with(b"*");
        match own_stage {
            0 if !is_indirect => outputs += 1,
            0 | 1 => {
                let has_element_type = ctx.param_attrs(body.call_attrs(call), inputs).has(AttrKind::ElementType);
                let is_pointer = signature.params.get(inputs).is_some_and(|param| param.is_pointer());
                require(
                    has_element_type == is_indirect && (is_pointer || !is_indirect),
                    "exactly the indirect operands are pointers with 'elementtype'",
                )?;
                inputs += 1;
            }
            2 => labels += 1,
            _ => {}
        }
    }
    let fits = match outputs {
        0 => signature.result == Type::VOID,
        1 => !signature.result.is_struct(),
        _ => ctx.as_struct(signature.result).is_some_and(|data| data.fields.len() == outputs),
    };
    require(fits && inputs == signature.params.len(), "the constraints do not match the result and arguments")?;
    let targets = if let Op::CallBr(site) = body.op(call) { ctx[site].dests - 1 } else { 0 };
    require(labels == targets, "there must be one label constraint for each indirect target")
}
