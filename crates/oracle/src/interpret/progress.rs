//! Finds loops that never end, by a state that comes again.

use hone_ir::{AttrKind, Block, Body, Context, MdKind};

use super::control::Frame;
use super::datum::Datum;
use super::{Machine, Step, Stop};

/// Most calls end before they have taken so many edges.
const FIRST_SNAPSHOT: u64 = 32;

/// Compares each state of a call with the one that it had after the last power of two of edges.
#[derive(Default)]
pub(super) struct Watch {
    edges: u64,
    snapshot: Option<(Block, u64, Vec<Datum>)>,
}

fn has_loop_that_must_progress(ctx: &Context, body: &Body) -> bool {
    let loops = body.all_insts().filter_map(|inst| body.metadata(inst, MdKind::LOOP));
    let properties = loops.flat_map(|node| ctx.md_operands(node));
    let mut names = properties.filter_map(|&property| ctx.md_as_bytes(*ctx.md_operands(property).first()?));
    names.any(|name| name == b"llvm.loop.mustprogress")
}

impl Machine<'_> {
    /// For when control has entered a block.
    pub(super) fn watch_progress(&self, watch: &mut Watch, frame: &Frame<'_>, block: Block) -> Step<()> {
        let is_repeated = |(old, clock, values): &(Block, u64, Vec<Datum>)| {
            *old == block && *clock == self.memory.clock && *values == frame.values
        };
        // Which loop it is that does not end is unknown here, so one with a promise leaves it to the fuel.
        if watch.snapshot.as_ref().is_some_and(is_repeated) && !has_loop_that_must_progress(self.ctx, frame.body) {
            let function = &self.module[*self.stack.last().expect("a function is running")];
            if self.ctx.function_attrs(function.attrs()).has(AttrKind::MustProgress) {
                return Err(Stop::Undefined("`mustprogress` is broken"));
            }
            return Err(if self.world.has_events_left() { Stop::OutOfFuel } else { Stop::Endless });
        }
        watch.edges += 1;
        if watch.edges >= FIRST_SNAPSHOT && watch.edges.is_power_of_two() {
            watch.snapshot = Some((block, self.memory.clock, frame.values.clone()));
        }
        Ok(())
    }
}
