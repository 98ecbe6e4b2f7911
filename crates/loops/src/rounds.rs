//! Visits loops from the inside out, many at a time, so that analyses are rebuilt once a round and not once a loop.
//!
//! The loops of a round are disjoint and in LCSSA form. A pass first plans for all of them, while the analyses hold,
//! and then edits each through its [`LoopShape`] alone. An edit may change the loop's blocks, the terminator of its
//! preheader and the entries of the phis in its exits; these are all that another loop's plan can see of it.

use hone_analysis::{Loop, LoopShape};
use hone_edit::loops::prepare;
use hone_edit::{Function, Limit};
use hone_ir::{Block, Body, Inst, SideTable};

/// Loops with more levels of loops within them are left alone.
pub const MAX_ROUNDS: u32 = 12;

/// Calls `round` with each set of loops whose inner loops have had their turn.
pub fn inside_out(f: &mut Function<'_>, mut round: impl FnMut(&mut Function<'_>, &[LoopShape])) {
    let mut visited = SideTable::<Block, bool>::default();
    for _ in 0..MAX_ROUNDS {
        let loops = f.loops();
        if loops.loops().all(|of| visited[loops.header(of)]) {
            return;
        }
        prepare(f);
        let (loops, mut must_wait, mut shapes) = (f.loops(), SideTable::<Loop, bool>::default(), Vec::new());
        for of in loops.loops().rev() {
            let is_due = !must_wait[of] && !visited[loops.header(of)];
            if let Some(parent) = loops.parent(of).filter(|_| is_due || must_wait[of]) {
                must_wait[parent] = true;
            }
            if is_due {
                visited[loops.header(of)] = true;
                shapes.extend(LoopShape::of(f.body, &loops, of));
            }
        }
        shapes.reverse();
        round(f, &shapes);
        // Only the copy of an outer loop brings new loops that need a turn. Looking for them takes a dominator tree.
        if loops.loops().all(|of| loops.height(of) == 0) {
            return;
        }
    }
    let loops = f.loops();
    if loops.loops().any(|of| !visited[loops.header(of)]) {
        f.reach(Limit::LoopDepth);
    }
}

pub fn end_of(body: &Body, block: Block) -> Inst {
    body.terminator(block).expect("the block has a terminator")
}
