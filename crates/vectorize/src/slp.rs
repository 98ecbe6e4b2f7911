//! `slp-vectorizer`: does alike instructions of one block as one vector instruction (superword-level parallelism).
//!
//! ```text
//! p[0] = a[0] + x          %v = load <2 x i64>, a
//! p[1] = a[1] + 7    =>    store (add %v, <x, 7>), p
//! ```
//!
//! From a seed, a [`tree`] grows up through the operands, a bundle of scalars at a time. Each vector instruction goes
//! after the last scalar of its bundle, so nothing runs that did not, and only loads and stores move, down. The scalars
//! stay until nothing uses them.

mod address;
mod bundles;
mod emit;
mod horizontal;
mod lists;
mod loads;
mod price;
mod stores;
mod tree;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

pub use bundles::as_extract;
use hone_analysis::{Dominators, LoopInfo};
use hone_edit::{Function, Limit};
use hone_ir::{Block, Inst, Op, Value};
use smallvec::SmallVec;

use crate::prices::Prices;

/// How many steps the trees of a function may take for each of its instructions, and at least.
const STEPS_PER_INSTRUCTION: usize = 64;
const MIN_STEPS: usize = 20_000;

/// In a list of up to so many, a window is tried at each position.
const MAX_SLIDING: usize = 16;
/// The most lanes that a built vector or a part of a reduction may have. A bundle's masks have a bit for each.
const MAX_BUNDLE: usize = 64;

/// One value for each lane.
type Bundle = SmallVec<[Value; 8]>;

/// What all trees of a function share. The CFG does not change.
struct Context {
    prices: Prices,
    /// Whether a tree must have nothing but vectors and constants at its leaves.
    only_lanes: bool,
    dominators: Arc<Dominators>,
    loops: Rc<LoopInfo>,
    steps_left: Cell<usize>,
}

impl Context {
    /// Says whether the budget allows so many more steps.
    fn spend(&self, steps: usize) -> bool {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        self.steps_left.get() > 0
    }

    /// How many lanes of the value's type fill a register, if any do.
    fn full_lanes(&self, ty: hone_ir::Type) -> usize {
        self.prices.lane_bits(ty).map_or(0, |bits| (self.prices.unit.register_bits / bits) as usize)
    }
}

/// The instructions of a block from which trees may grow.
#[derive(Default)]
struct Seeds {
    runs_of_stores: Vec<Vec<Inst>>,
    /// Built vectors, reductions and pairs of operands, the last first.
    roots: Vec<Inst>,
    phis: Vec<Bundle>,
}

impl Seeds {
    fn of(f: &Function<'_>, block: Block) -> Seeds {
        let mut seeds = Seeds::default();
        let mut stores = SmallVec::<[Inst; 16]>::new();
        for inst in f.body.insts_backwards(block) {
            match f.body.op(inst) {
                Op::Store(access) if access.is_simple() => stores.push(inst),
                Op::InsertElement | Op::InsertValue(_) if lists::ends_chain(f.body, inst) => seeds.roots.push(inst),
                Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Call(_)
                    if horizontal::is_root(f.body, inst) || lists::alike_operands(f.body, inst).is_some() =>
                {
                    seeds.roots.push(inst);
                }
                _ => {}
            }
        }
        stores.reverse();
        Seeds { runs_of_stores: stores::runs(f, &stores), phis: lists::alike_phis(f.body, block), ..seeds }
    }

    fn is_empty(&self) -> bool {
        self.runs_of_stores.is_empty() && self.roots.is_empty() && self.phis.is_empty()
    }
}

pub fn slp_vectorizer(f: &mut Function<'_>) {
    if f.vectorization.slp {
        vectorize_blocks(f, false, Prices::of);
    }
}

/// Grows only the trees that compute on lanes of the program's own vectors.
pub fn rejoin_lanes(f: &mut Function<'_>, prices: Prices) {
    vectorize_blocks(f, true, |_| Some(prices));
}

/// Most functions have no seed, and never need their target's prices.
fn vectorize_blocks(f: &mut Function<'_>, only_lanes: bool, prices: impl Fn(&Function<'_>) -> Option<Prices>) {
    let mut context = None;
    for block in Vec::from_iter(f.body.blocks()).into_iter().rev() {
        if only_lanes && f.body.insts(block).all(|inst| f.body.op(inst) != Op::ExtractElement) {
            continue;
        }
        let seeds = Seeds::of(f, block);
        if seeds.is_empty() {
            continue;
        }
        if context.is_none() {
            let Some(prices) = prices(f) else { return };
            let steps_left = Cell::new(MIN_STEPS + STEPS_PER_INSTRUCTION * f.body.inst_count());
            context = Some(Context { prices, only_lanes, dominators: f.dominators(), loops: f.loops(), steps_left });
        }
        let Some(context) = context.as_ref().filter(|context| context.dominators.is_reachable(block)) else { continue };
        if !only_lanes {
            for run in &seeds.runs_of_stores {
                stores::vectorize(f, context, run);
            }
        }
        for root in seeds.roots {
            if f.body.is_placed(root) && horizontal::vectorize(f, context, root).is_none() {
                lists::vectorize_root(f, context, root);
            }
        }
        seeds.phis.iter().for_each(|phis| lists::vectorize(f, context, phis));
        if !f.within(Limit::VectorTrees, context.spend(0)) {
            return;
        }
    }
}

/// Offers windows of a list to `attempt`, the widest first, until each element is in one that it took.
fn try_windows(len: usize, widest: usize, mut attempt: impl FnMut(std::ops::Range<usize>) -> bool) {
    let mut is_taken = vec![false; len];
    let widest = len.min(widest).max(1);
    for lanes in (1..=widest.ilog2()).rev().map(|log| 1 << log) {
        // In a long list, a window that is off by a few mostly fails like the one before.
        let step = if len > MAX_SLIDING && lanes > 2 { lanes / 2 } else { 1 };
        for start in (0..=len - lanes).step_by(step) {
            if !is_taken[start..start + lanes].contains(&true) && attempt(start..start + lanes) {
                is_taken[start..start + lanes].fill(true);
            }
        }
    }
}
