//! `drop-unnecessary-assumes`: erases assumptions about values that nothing else uses.
//!
//! ```text
//! %length = load i64, ptr %p
//! %fits = icmp sge i64 %length, 0      =>    (nothing)
//! call void @llvm.assume(i1 %fits)
//! ```
//!
//! An assumption may always be forgotten. One of these can tell no pass anything, but keeps its operands alive.

use hone_edit::{Function, require};
use hone_ir::{Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;

/// How many values a condition may be made of.
const MAX_VALUES: usize = 8;

pub fn drop_unnecessary_assumes(f: &mut Function) {
    if !f.body.may_call(Intrinsic::Assume) {
        return;
    }
    let is_assumption = |&inst: &Inst| f.body.intrinsic(inst) == Some(Intrinsic::Assume) && !f.body.has_bundles(inst);
    let assumptions: Vec<Inst> = f.body.all_insts().filter(is_assumption).collect();
    for assumption in assumptions {
        if tells_nothing(f, assumption).is_some() {
            let condition = f.body.operand(assumption, 0);
            f.erase(assumption);
            f.erase_if_dead(condition);
            f.count("assumptions dropped");
        }
    }
}

/// Whether the condition, and all that it could tell of, serve only the assumption.
fn tells_nothing(f: &Function, assumption: Inst) -> Option<()> {
    let condition = f.body.operand(assumption, 0);
    // A false one marks code that cannot be reached.
    require(!condition.is_const())?;
    let (mut values, mut next) = (SmallVec::<[Value; MAX_VALUES]>::from_slice(&[condition]), 0);
    while let Some(&value) = values.get(next) {
        next += 1;
        require(f.body.has_one_use(value))?;
        if let (Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_), operands) =
            f.body.def(value)
        {
            values.extend(operands.iter().copied().filter(|operand| !operand.is_const()));
            require(values.len() <= MAX_VALUES)?;
        }
    }
    Some(())
}
