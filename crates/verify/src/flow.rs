//! The shape of blocks, the types of operands, phis and dominance.

use std::cell::LazyCell;

use hone_analysis::Dominators;
use hone_ir::{Block, Body, Flags, GlobalId, Inst, InstView, Module, Op, SideTable, Type, Value};

use crate::{Checked, Locate, fail, require};

pub fn check(module: &Module, id: GlobalId, body: &Body) -> Checked {
    let signature = module.ctx().signature(module[id].value_type);
    require(
        body.args().map(|arg| body.ty(arg)).eq(signature.params.iter().copied()),
        "the arguments must match the type",
    )?;
    check_blocks(body)?;
    // Unoptimized code often needs no tree: it takes values only from their own block and from the entry.
    let dominators = LazyCell::new(|| Dominators::new(body));
    let entry = body.entry();
    let is_well_typed = body.is_known_well_typed();
    let mut edges = Edges::default();
    for block in body.blocks() {
        let last = body.last(block);
        let mut is_among_phis = true;
        for view @ InstView { inst, op, flags, operands, .. } in body.views_in(block) {
            if !is_well_typed {
                check_types(body, view).at(inst)?;
            }
            if !flags.is_empty() {
                check_flags(body, view).at(inst)?;
            }
            for (index, operand) in operands.iter().enumerate() {
                let Some(source) = operand.as_inst() else { continue };
                require(body.is_placed(source), "an operand is not in the function").at(inst)?;
                let is_plainly_available = match body.block_of(source) {
                    home if home == block => body.comes_before(source, inst) && op != Op::Phi,
                    // An invoke has its result on one edge only.
                    home => home == entry && body.next(source).is_some(),
                };
                if !is_plainly_available {
                    check_dominance(body, &dominators, inst, index).at(inst)?;
                }
            }
            match op {
                Op::Phi => {
                    require(is_among_phis, "phis must come first in their block").at(inst)?;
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
            is_among_phis = op == Op::Phi;
            if Some(inst) != last && op.is_terminator() {
                return fail("a terminator must be last in its block").at(body.next(inst).unwrap_or(inst));
            }
        }
    }
    Ok(())
}

fn check_blocks(body: &Body) -> Checked {
    require(body.blocks().next().is_some(), "a function body needs a block")?;
    for block in body.blocks() {
        let Some(last) = body.last(block) else { return fail("a block must not be empty") };
        require(body.op(last).is_terminator(), "a block must end in a terminator").at(last)?;
        let stays_inside = body.successors(block).all(|next| body.is_block_placed(next));
        require(stays_inside, "the target is not in the function").at(last)?;
    }
    require(!body.has_uses(body.entry()), "the entry block cannot have predecessors")?;
    require(!body.is_address_taken(body.entry()), "the address of the entry block cannot be taken")
}

#[inline]
fn check_types(body: &Body, InstView { op, ty, operands, .. }: InstView<'_>) -> Checked {
    let expected = body.ctx().result_type(op, ty, operands, |value| body.ty(value)).or_else(fail)?;
    require(ty == expected, "the result has the wrong type")
}

#[inline]
fn check_flags(body: &Body, InstView { op, ty, flags, .. }: InstView<'_>) -> Checked {
    let needs_float = matches!(op, Op::Phi | Op::Select | Op::Call(_));
    let fits = op.allowed_flags().contains(flags) && (!needs_float || body.ctx().is_float_like(ty));
    require(
        fits && (!flags.contains(Flags::INBOUNDS) || flags.contains(Flags::NUSW)),
        "the instruction cannot have these flags",
    )
}

fn check_dominance(body: &Body, dominators: &Dominators, inst: Inst, index: usize) -> Checked {
    let is_metadata = || {
        body.call_site(inst)
            .is_some_and(|site| body.ctx().signature(site.ty).params.get(index) == Some(&Type::METADATA))
    };
    let used = body.operand_use(inst, index);
    if dominators.available_for(body, body.used_value(used), used) || is_metadata() {
        return Ok(());
    }
    fail(format!("operand {index} does not dominate this use"))
}

/// Matches the entries of phis against the edges into their block, in linear time.
#[derive(Default)]
struct Edges {
    /// For each predecessor, how many of its edges lack an entry so far, and the value of those that have one.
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
