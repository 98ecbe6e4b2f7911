//! `codegenprepare`, which shapes the IR for a back end that sees one block at a time.
//!
//! ```llvm
//!       %c = icmp eq i32 %x, 0
//!       %a = getelementptr i8, ptr %p, i64 8          next: %a = getelementptr i8, ptr %p, i64 8
//! next: %v = load i32, ptr %a                   =>          %v = load i32, ptr %a
//!       br %c, ..                                           br (icmp eq i32 %x, 0), ..
//! ```
//!
//! Most steps repeat an instruction without effects beside its user, where the two become one machine instruction. They
//! undo canonical forms, so no other pass should follow.

mod address;
mod blocks;
mod branches;
mod compares;
mod extensions;
mod hints;
mod remainders;
mod returns;
mod sink;
mod vectors;

use hone_edit::{Function, Pass, Run};
use hone_ir::{CastOp, Inst, Intrinsic, Op};
use hone_target::Target;

pub const PASSES: &[Pass] = &[Pass::new("codegenprepare", || Run::function(codegen_prepare))];

fn codegen_prepare(f: &mut Function) {
    let target = &Target::of(f.module, f.header);
    each_instruction(f, hints::remove);
    blocks::tidy(f);
    blocks::split_indirect_edges(f);
    returns::duplicate(f);
    each_instruction(f, remainders::count_round);
    each_instruction(f, |f, inst| reshape(f, target, inst));
    each_instruction(f, |f, inst| sink::to_users(f, target, inst));
    each_instruction(f, |f, inst| compares::form_overflow(f, target, inst));
    address::sink(f, target);
    each_instruction(f, |f, inst| extensions::share_with_source(f, target, inst));
}

/// Rewrites an instruction into what the target does better. `None` if it stays.
fn reshape(f: &mut Function, target: &Target, inst: Inst) -> Option<()> {
    match f.body.op(inst) {
        Op::Cast(CastOp::ZExt | CastOp::SExt) => extensions::hoist(f, target, inst),
        Op::Load(_) => extensions::mask_load(f, target, inst),
        Op::ICmp(_) => compares::test_power_of_two(f, target, inst).or_else(|| compares::match_subtraction(f, inst)),
        Op::FCmp(_) => compares::test_class(f, target, inst),
        Op::Freeze => compares::freeze_operand(f, inst),
        Op::Select => branches::from_select(f, target, inst),
        Op::Switch => branches::prepare_switch(f, target, inst),
        Op::Binary(_) => vectors::split_shift(f, target, inst),
        Op::Call(_) => match f.body.intrinsic(inst)? {
            Intrinsic::Ctlz | Intrinsic::Cttz => branches::guard_count(f, target, inst),
            Intrinsic::Fshl | Intrinsic::Fshr => vectors::split_shift(f, target, inst),
            Intrinsic::MaskedGather => vectors::expose_base(f, inst, 0),
            Intrinsic::MaskedScatter => vectors::expose_base(f, inst, 1),
            Intrinsic::GcRelocate => address::derive_after_relocation(f, inst),
            _ => None,
        },
        _ => None,
    }
}

/// Visits the instructions that exist now and are still there when their turn comes.
fn each_instruction(f: &mut Function, mut visit: impl FnMut(&mut Function, Inst) -> Option<()>) {
    for inst in f.body.all_insts().collect::<Vec<_>>() {
        if f.body.is_placed(inst) {
            visit(f, inst);
        }
    }
}
