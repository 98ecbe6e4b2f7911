//! Visits loops from the inside out, many at a time, so that analyses are rebuilt once a round and not once a loop.
//!
//! The loops of a round are disjoint and in LCSSA form. A pass first plans for all of them, while the analyses hold,
//! and then edits each through its [`Shape`] alone. An edit may change the loop's blocks, the terminator of its
//! preheader and the entries of the phis in its exits; these are all that another loop's plan can see of it.

use hone_edit::Function;
use hone_ir::{Block, Body, Inst, Op, SideTable};

use crate::simplify::{dedicate_exits, simplify_headers};
use crate::{Loop, Nest, lcssa};

/// Loops with more levels of loops within them are left alone.
pub const MAX_ROUNDS: u32 = 12;

/// Puts the loops into the form that the passes need, and says whether there are any.
pub fn prepare(f: &mut Function<'_>) -> bool {
    if Nest::of(f).is_empty() {
        return false;
    }
    if !Nest::of(f).is_simplified.get() {
        simplify_headers(f);
        dedicate_exits(f, false);
        Nest::of(f).is_simplified.set(true);
    }
    lcssa(f);
    true
}

/// Calls `round` with each set of loops whose inner loops have had their turn.
pub fn inside_out(f: &mut Function<'_>, mut round: impl FnMut(&mut Function<'_>, &[Shape])) {
    let mut visited = SideTable::<Block, bool>::default();
    for _ in 0..MAX_ROUNDS {
        let nest = Nest::of(f);
        if nest.loops().all(|of| visited[nest.header(of)]) {
            return;
        }
        prepare(f);
        let (nest, mut must_wait, mut shapes) = (Nest::of(f), SideTable::<Loop, bool>::default(), Vec::new());
        for of in nest.loops().rev() {
            let is_due = !must_wait[of] && !visited[nest.header(of)];
            if let Some(parent) = nest.parent(of).filter(|_| is_due || must_wait[of]) {
                must_wait[parent] = true;
            }
            if is_due {
                visited[nest.header(of)] = true;
                shapes.extend(Shape::of(f.body, &nest, of));
            }
        }
        shapes.reverse();
        round(f, &shapes);
    }
}

/// A loop that has a preheader and one latch.
#[derive(Clone, Copy)]
pub struct Shape {
    pub id: Loop,
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
}

impl Shape {
    pub fn of(body: &Body, nest: &Nest, id: Loop) -> Option<Shape> {
        Some(Shape { id, preheader: nest.preheader(body, id)?, header: nest.header(id), latch: nest.latch(body, id)? })
    }

    /// The jump into the loop.
    pub fn entry(&self, body: &Body) -> Inst {
        end_of(body, self.preheader)
    }
}

pub fn end_of(body: &Body, block: Block) -> Inst {
    body.terminator(block).expect("the block has a terminator")
}

/// Whether LCSSA form covers every use of the result. Tokens and the operands of lifetime markers pass no phi.
pub fn is_closed(body: &Body, inst: Inst) -> bool {
    body.ty(inst) != hone_ir::Type::TOKEN && !matches!(body.op(inst), Op::Alloca { .. })
}

pub fn can_copy(f: &Function<'_>, blocks: &[Block]) -> bool {
    let is_free =
        |inst| f.can_copy(inst) && is_closed(f.body, inst) && !matches!(f.body.op(inst), Op::CleanupRet | Op::CatchRet);
    blocks.iter().all(|&block| !f.body.is_address_taken(block) && f.body.insts(block).all(is_free))
}

/// About how many machine instructions some blocks take.
pub fn size(f: &Function<'_>, blocks: &[Block]) -> u64 {
    blocks.iter().flat_map(|&block| f.body.insts(block)).map(|inst| inst_size(f, inst)).sum()
}

pub fn inst_size(f: &Function<'_>, inst: Inst) -> u64 {
    use hone_ir::CastOp::{BitCast, IntToPtr, PtrToInt, SExt, Trunc, ZExt};
    use hone_ir::Intrinsic::*;
    let body = &*f.body;
    let is_access = |user| body.op(user).access().is_some();
    match body.def(inst) {
        (Op::Phi | Op::Freeze | Op::ExtractValue(_) | Op::Cast(Trunc | BitCast | PtrToInt | IntToPtr), _) => 0,
        (Op::Gep(_), [_, indices @ ..]) => {
            let variables = indices.iter().filter(|index| !index.is_const()).count();
            u64::from(variables > 1 || variables == 1 && !body.users(inst).take(4).all(is_access))
        }
        (Op::Cast(ZExt | SExt), &[source]) => u64::from(!matches!(body.op(source), Op::Load(_))),
        (Op::Binary(op), _) if op.is_division() => 4,
        (Op::Switch, operands) => operands.len() as u64 / 2,
        (Op::Call(_) | Op::Invoke(_), _) => match body.intrinsic(inst) {
            Some(Assume | LifetimeStart | LifetimeEnd | NoaliasScopeDecl | Expect) => 0,
            Some(Memcpy | Memmove | Memset) | None => 1 + body.call_args(inst).len() as u64,
            Some(_) => 1,
        },
        _ => 1,
    }
}
