//! Visits loops from the inside out, many at a time, so that analyses are rebuilt once a round and not once a loop.
//!
//! The loops of a round are disjoint and in LCSSA form. A pass first plans for all of them, while the analyses hold,
//! and then edits each through its [`Shape`] alone. An edit may change the loop's blocks, the terminator of its
//! preheader and the entries of the phis in its exits; these are all that another loop's plan can see of it.

use hone_edit::Function;
use hone_ir::{Block, Body, Inst, SideTable};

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
