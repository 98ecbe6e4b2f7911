//! The canonical forms of loops, which every loop pass starts from, and the edits that loop passes share.

mod expander;
mod lcssa;
mod simplify;

pub use expander::{Based, Expander};
use hone_analysis::{Loop, LoopInfo, LoopProperties};
use hone_ir::{Body, Inst, MdKind, Type};
pub use lcssa::{is_closed, lcssa, redirect_records};
pub use simplify::{loop_simplify, simplify_except_pads};

use crate::Function;

/// Which canonical forms a function's loops were last given, so that asking again costs nothing.
#[derive(Default)]
pub(crate) struct LoopForms {
    /// The version of the CFG whose loops have preheaders, latches and exits of their own, as far as that goes.
    simplified: Option<u64>,
    /// The version of the body that is in LCSSA form.
    closed: Option<u64>,
}

/// Puts the loops into the form that the passes need, and says whether there are any.
pub fn prepare(f: &mut Function<'_>) -> bool {
    if f.loops().is_empty() {
        return false;
    }
    simplify_except_pads(f);
    lcssa(f);
    true
}

/// Takes a loop's values from the debug records after it, which could not tell the loop from a copy.
pub fn forget_records_after(body: &mut Body, loops: &LoopInfo, of: Loop) {
    for inst in loops.insts(body, of).filter(|&inst| body.has_debug_users(inst)).collect::<Vec<_>>() {
        let poison = body.ctx().poison(body.ty(inst)).into();
        redirect_records(body, inst, |block| (!loops.contains(of, block)).then_some(poison));
    }
}

/// Gives the loop that a branch closes properties of its own, in which `name` replaces all that start with `prefix`.
pub fn replace_properties(body: &mut Body, branch: Inst, prefix: &str, name: &str, number: Option<u64>) {
    let ctx = body.ctx();
    let number = number.map(|number| ctx.md_const(ctx.uint(Type::I32, number)));
    let new = ctx.tuple(&std::iter::once(ctx.md_string(name)).chain(number).collect::<Vec<_>>());
    let node = ctx.self_naming_tuple(LoopProperties::on(body, Some(branch)).without(prefix).chain([new]));
    body.set_metadata(branch, MdKind::LOOP, Some(node));
}
