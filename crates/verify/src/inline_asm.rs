//! Whether the constraints of inline assembly fit its call.

use hone_ir::{AttrKind, Body, InlineAsm, Inst, Op, Type};

use crate::{Checked, require};

/// What a constraint speaks of, in the order in which they come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

pub fn check(body: &Body, call: Inst, asm: &InlineAsm) -> Checked {
    let (ctx, signature) = (body.ctx(), body.ctx().signature(asm.ty));
    require(
        body.call_site(call).is_some_and(|site| site.ty == asm.ty) && !signature.variadic,
        "inline assembly needs its own, fixed type",
    )?;
    let (mut outputs, mut inputs, mut labels) = (0, 0, 0);
    let mut latest = Role::Output;
    for constraint in ctx[asm.constraints].split(|&byte| byte == b',').filter(|_| !asm.constraints.is_empty()) {
        let (role, rest) = match constraint {
            [b'=', rest @ ..] => (Role::Output, rest),
            [b'!', rest @ ..] => (Role::Label, rest),
            [b'~', rest @ ..] => (Role::Clobber, rest),
            rest => (Role::Input, rest),
        };
        require(!rest.is_empty() && (role != Role::Clobber || rest.starts_with(b"{")), "a constraint is malformed")?;
        require(
            role >= latest || (latest, role) == (Role::Label, Role::Input),
            "constraints must come as outputs, inputs and labels, then clobbers",
        )?;
        latest = latest.max(role);
        let is_indirect = rest.starts_with(b"*");
        match role {
            Role::Output if !is_indirect => outputs += 1,
            // The address of an indirect output is an argument.
            Role::Output | Role::Input => {
                let has_element_type = ctx.param_attrs(body.call_attrs(call), inputs).has(AttrKind::ElementType);
                let is_pointer = signature.params.get(inputs).is_some_and(|param| param.is_pointer());
                require(
                    has_element_type == is_indirect && (is_pointer || !is_indirect),
                    "exactly the indirect operands are pointers with 'elementtype'",
                )?;
                inputs += 1;
            }
            Role::Label => labels += 1,
            Role::Clobber => {}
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
