//! The shape of blocks, the types of operands, phis and dominance.

use hone_analysis::Dominators;
use hone_ir::{Block, Body, Flags, GlobalId, Inst, Module, Op, SideTable, Type, Value, ValueKind};

use crate::{Checked, Locate, fail, require};

pub fn check(module: &Module, id: GlobalId, body: &Body) -> Checked {
    let (ctx, signature) = (module.ctx(), module.ctx().signature(module[id].value_type));
    require(
        body.args().map(|arg| body.ty(arg)).eq(signature.params.iter().copied()),
        "the arguments must match the type",
    )?;
    require(body.blocks().next().is_some(), "a function body needs a block")?;
    for block in body.blocks() {
        let Some(last) = body.last(block) else { return fail("a block must not be empty") };
        require(body.op(last).is_terminator(), "a block must end in a terminator").at(last)?;
        require(body.successors(block).all(|next| body.is_block_placed(next)), "the target is not in the function")
            .at(last)?;
    }
    require(!body.has_uses(body.entry()), "the entry block cannot have predecessors")?;
    require(!body.is_address_taken(body.entry()), "the address of the entry block cannot be taken")?;
    let (dominators, mut edges) = (Dominators::new(body), Edges::default());
    for block in body.blocks() {
        let mut previous = Op::Phi;
        for inst in body.insts(block) {
            let ((op, operands), ty) = (body.def(inst), body.ty(inst));
            require(!previous.is_terminator(), "a terminator must be last in its block").at(inst)?;
            match ctx.result_type(op, ty, operands, |value| body.ty(value)) {
                Ok(expected) => require(ty == expected, "the result has the wrong type").at(inst)?,
                Err(rule) => return fail(rule).at(inst),
            }
            check_flags(body, inst).at(inst)?;
            check_operands(body, &dominators, block, inst).at(inst)?;
            match op {
                Op::Phi => {
                    require(previous == Op::Phi, "phis must come first in their block").at(inst)?;
                    edges.check_phi(body, block, inst).at(inst)?;
                }
                Op::Ret => {
                    let returned = operands.first().map_or(Type::VOID, |&value| body.ty(value));
                    require(returned == signature.result, "the returned value must have the function's result type")
                        .at(inst)?;
                }
                Op::Switch => {
                    let mut seen = hone_ir::Set::default();
                    require(body.switch_cases(inst).all(|case| seen.insert(case.0)), "a switch has a case twice")
                        .at(inst)?;
                }
                _ => {}
            }
            previous = op;
        }
    }
    Ok(())
}

#[inline]
fn check_flags(body: &Body, inst: Inst) -> Checked {
    let (op, flags) = (body.op(inst), body.flags(inst));
    if flags.is_empty() {
        return Ok(());
    }
    let needs_float = matches!(op, Op::Phi | Op::Select | Op::Call(_));
    let fits = op.allowed_flags().contains(flags) && (!needs_float || body.ctx().is_float_like(body.ty(inst)));
    require(
        fits && (!flags.contains(Flags::INBOUNDS) || flags.contains(Flags::NUSW)),
        "the instruction cannot have these flags",
    )
}

#[inline]
fn check_operands(body: &Body, dominators: &Dominators, block: Block, inst: Inst) -> Checked {
    for (index, &operand) in body.operands(inst).iter().enumerate() {
        let ValueKind::Inst(source) = operand.kind() else { continue };
        require(body.is_placed(source), "an operand is not in the function")?;
        if body.block_of(source) == block && body.comes_before(source, inst) && body.op(inst) != Op::Phi {
            continue;
        }
        let is_metadata = || {
            body.call_site(inst)
                .is_some_and(|site| body.ctx().signature(site.ty).params.get(index) == Some(&Type::METADATA))
        };
        if !dominators.available_for(body, operand, body.operand_use(inst, index)) && !is_metadata() {
            return fail(format!("operand {index} does not dominate this use"));
        }
    }
    Ok(())
}

/// Matches the entries of phis against the edges into their block, in linear time.
#[derive(Default)]
struct Edges {
    unmatched: SideTable<Block, (u32, Option<Value>)>,
}

impl Edges {
    fn check_phi(&mut self, body: &Body, block: Block, phi: Inst) -> Checked {
        let mut count = 0;
        for source in body.predecessors(block) {
            self.unmatched[source] = (self.unmatched[source].0 + 1, None);
            count += 1;
        }
        require(count == body.operands(phi).len(), "a phi needs one entry for each edge into its block")?;
        for (value, source) in body.incoming(phi) {
            let (left, earlier) = self.unmatched[source];
            require(left > 0, "a phi names a block that is not a predecessor")?;
            require(earlier.is_none_or(|earlier| earlier == value), "a phi has different values for one predecessor")?;
            self.unmatched[source] = (left - 1, Some(value));
        }
        Ok(())
    }
}
