//! What a loop's `!llvm.loop` and the command line ask for.

use hone_analysis::{Loop, LoopInfo, LoopProperties};
use hone_edit::Function;
use hone_ir::Md;

use super::{Options, Refusal};

pub const VECTORIZED: &str = "llvm.loop.isvectorized";
pub const MAX_LANES: u32 = 64;
const MAX_INTERLEAVE: u32 = 16;

#[derive(Clone, Copy)]
pub struct Hints {
    pub permission: Result<(), Refusal>,
    /// Whether the loop itself asks for vectors. That allows its floats to be combined in any order.
    pub is_asked: bool,
    pub asked_width: Option<u64>,
    /// Powers of two.
    pub lanes: Option<u32>,
    pub interleave: Option<u32>,
    pub location: Md,
}

impl Hints {
    pub fn of(f: &Function<'_>, loops: &LoopInfo, of: Loop, options: Options) -> Hints {
        let properties = LoopProperties::of(f.body, loops, of);
        let number = |name: &str| properties.number(name).filter(|&number| number > 0);
        let enable = properties.number("llvm.loop.vectorize.enable");
        let asked_width = number("llvm.loop.vectorize.width");
        let is_asked = enable.is_some_and(|enable| enable != 0) || asked_width > Some(1);

        // The loop's word counts before the pass's parameter, and that before the flag.
        let first_of = |own: Option<u64>, parameter: u32, flag: Option<u32>, most: u32| {
            let given = [own, Some(parameter.into()), flag.map(u64::from)].into_iter().flatten().find(|&it| it > 0)?;
            Some(1 << given.min(most.into()).ilog2())
        };
        let lanes = first_of(asked_width, options.width, f.vectorization.width, MAX_LANES);
        let asked_interleave = number("llvm.loop.interleave.count");
        let interleave = first_of(asked_interleave, options.interleave, f.vectorization.interleave, MAX_INTERLEAVE);

        let permission = if properties.has(VECTORIZED) {
            Err("it is vectorized already")
        } else if enable == Some(0) || lanes == Some(1) || properties.forbids_unforced() && !is_asked {
            Err("it is asked to stay scalar")
        } else if !is_asked && (options.only_if_asked || !f.vectorization.loops) {
            Err("only loops that ask for it are vectorized")
        } else {
            Ok(())
        };
        let end_of_header = || f.body.last(loops.header(of)).map_or(Md::NULL, |last| f.body.location(last));
        let location = properties.location().unwrap_or_else(end_of_header);
        Hints { permission, is_asked, asked_width, lanes, interleave, location }
    }

    /// Whether cost and size are no reason to stay scalar.
    pub fn insists(&self) -> bool {
        self.is_asked || self.lanes.is_some()
    }
}
