//! Removes what only the optimizer had a use for.

use hone_edit::{Function, cfg, require};
use hone_ir::{Inst, Intrinsic, Op};
use hone_simplify::Simplifier;
use smallvec::SmallVec;

pub fn remove(f: &mut Function, inst: Inst) -> Option<()> {
    match (f.body.op(inst), f.body.intrinsic(inst)) {
        (_, Some(Intrinsic::Assume)) => {
            let operands: SmallVec<[Inst; 4]> =
                f.body.operands(inst).iter().filter_map(|used| used.as_inst()).collect();
            f.erase(inst);
            erase_unneeded(f, operands.into_vec());
            f.count("assumptions dropped");
        }
        (Op::Call(_), Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup)) => {
            let pointer = f.body.operand(inst, 0);
            require(pointer != inst)?;
            f.body.replace(inst, pointer);
        }
        // What the promise covers ends at the barriers that are removed here.
        (Op::Load(_) | Op::Store(_), _) => f.body.set_metadata(inst, hone_ir::MdKind::INVARIANT_GROUP, None),
        (Op::Phi, _) => {
            let only = Simplifier::new(f, inst).instruction(inst)?;
            f.body.replace(inst, only);
        }
        _ => return None,
    }
    Some(())
}

/// Erases instructions that nothing else needs, such as a counter that only an assumption looked at.
fn erase_unneeded(f: &mut Function, mut pending: Vec<Inst>) {
    while let Some(inst) = pending.pop() {
        let group = f.closed_group(inst, |member| f.is_removable(member)).unwrap_or_default();
        for &member in &group {
            pending.extend(f.body.operands(member).iter().filter_map(|operand| operand.as_inst()));
            cfg::abandon_uses(f.body, member);
            f.erase(member);
        }
    }
}
