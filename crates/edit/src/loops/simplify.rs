//! `loop-simplify`: gives each loop a preheader, one latch, and exits that only it leads to.
//!
//! ```text
//! entry: br %c, %loop, %done            entry:     br %c, %preheader, %done
//! loop:  br %d, %loop, %done      =>    preheader: br %loop
//!                                       loop:      br %d, %loop, %exit
//!                                       exit:      br %done
//! ```
//!
//! Each new block only stands on edges that were there, with phis for the values that they brought.

use hone_analysis::{Loop, LoopInfo};
use hone_ir::{Block, Body, Inst, Map, MdKind, Op, Set, SideTable, Use, Value};
use smallvec::SmallVec;

use crate::{Function, cfg};

/// A loop keeps its shape where the edges cannot be split: those of `indirectbr` and `callbr`, and those to a pad that
/// is a token or a header. So ask the [`LoopInfo`] for the preheader, the latch and dedicated exits afterwards.
pub fn loop_simplify(f: &mut Function<'_>) {
    simplify(f, true);
}

/// Like [`loop_simplify`], but loops go on sharing their landing pads.
pub fn simplify_except_pads(f: &mut Function<'_>) {
    if f.loop_forms.simplified != Some(f.body.cfg_version()) {
        simplify(f, false);
    }
}

fn simplify(f: &mut Function<'_>, copies_pads: bool) {
    let loops = f.loops();
    let added = simplify_headers(f, &loops);
    dedicate_exits(f, &loops, &added, copies_pads);
    f.loop_forms.simplified = Some(f.body.cfg_version());
}

/// The innermost loop of each block that is newer than the [`LoopInfo`].
type Added = SideTable<Block, Option<Loop>>;

/// Gives each loop a preheader and one latch.
fn simplify_headers(f: &mut Function<'_>, loops: &LoopInfo) -> Added {
    let mut added = Added::default();
    for current in loops.loops() {
        let header = loops.header(current);
        if f.body.pad(header).is_some() {
            continue;
        }
        let sources = |body: &Body, inside: bool| {
            let chosen =
                cfg::distinct(body.predecessors(header).filter(|&from| loops.contains(current, from) == inside));
            chosen.iter().all(|&from| cfg::can_redirect(body, from)).then_some(chosen)
        };
        if loops.preheader(f.body, current).is_none()
            && let Some(entering) = sources(f.body, false)
        {
            let preheader = cfg::split_edges(f.body, &entering, header);
            f.body.derive_name(preheader, header, ".preheader");
            added[preheader] = loops.parent(current);
            f.counters.count("preheaders");
        }
        if loops.latch(f.body, current).is_none()
            && let Some(latches) = sources(f.body, true)
        {
            let latch = merge_latches(f.body, loops, current, &latches);
            added[latch] = Some(current);
            f.counters.count("latches merged");
        }
    }
    added
}

fn merge_latches(body: &mut Body, loops: &LoopInfo, current: Loop, latches: &[Block]) -> Block {
    let header = loops.header(current);
    let properties = |body: &Body, latch| body.metadata(body.terminator(latch)?, MdKind::LOOP);
    let first = properties(body, latches[0]);
    let shared = first.filter(|_| latches.iter().all(|&latch| properties(body, latch) == first));
    for &latch in latches.iter().filter(|&&latch| loops.loop_of(latch) == Some(current)) {
        body.set_metadata(body.terminator(latch).expect("a latch has a terminator"), MdKind::LOOP, None);
    }
    let merged = cfg::split_edges(body, latches, header);
    body.place_block(merged, body.next_block(latches[latches.len() - 1]));
    body.derive_name(merged, header, ".latch");
    body.set_metadata(body.terminator(merged).expect("it ends in a jump"), MdKind::LOOP, shared);
    merged
}

/// Gives each loop exits of its own; with `copies_pads`, landing pads too.
fn dedicate_exits(f: &mut Function<'_>, loops: &LoopInfo, added: &Added, copies_pads: bool) {
    let loop_of = |block: Block| loops.loop_of(block).or(added[block]);
    // The innermost loop that an edge leaves. No edge from a preheader or a new latch leaves one.
    let left = |from: Block, to: Block| {
        loop_of(from).filter(|&own| loop_of(to).is_none_or(|inner| !loops.encloses(own, inner)))
    };
    let body = &*f.body;
    let exits = loops.all_blocks().iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
    for exit in cfg::distinct(exits.filter(|&(from, to)| left(from, to).is_some()).map(|edge| edge.1)) {
        let body = &*f.body;
        let first = body.predecessors(exit).next().and_then(|from| left(from, exit));
        let pad = body.pad(exit);
        let can_copy = |pad| copies_pads && matches!(body.op(pad), Op::LandingPad { .. }) && f.legality().can_phi(pad);
        if body.predecessors(exit).all(|from| left(from, exit) == first) || !pad.is_none_or(can_copy) {
            continue;
        }
        let fixed: Set<Option<Loop>> = body
            .predecessors(exit)
            .filter(|&from| !cfg::can_redirect(body, from))
            .map(|from| left(from, exit))
            .collect();
        let group = |from| Some(left(from, exit)).filter(|own| pad.is_some() || own.is_some() && !fixed.contains(own));
        split_by_group(f.body, exit, pad, group);
    }
}

/// Leads each group of edges into `target` through a block of its own, in time linear in the number of edges.
fn split_by_group(body: &mut Body, target: Block, pad: Option<Inst>, group: impl Fn(Block) -> Option<Option<Loop>>) {
    let (mut middles, mut made) = (Map::<Option<Loop>, Block>::default(), Vec::new());
    let location = body.first_non_phi(target).map(|first| body.location(first)).unwrap_or_default();
    let mut edges: Vec<(Block, Use)> = body.uses(target).map(|used| (body.use_block(used), used)).collect();
    edges.sort_by_key(|edge| edge.0);
    for (from, used) in edges {
        let Some(key) = group(from) else { continue };
        let middle = *middles.entry(key).or_insert_with(|| {
            let middle = body.insert_block(Some(target));
            body.derive_name(middle, target, ".exit");
            let jump = cfg::append_jump(body, middle, target);
            body.set_location(jump, location);
            made.push(middle);
            middle
        });
        body.replace_use(used, middle);
    }
    for phi in cfg::phis_of(body, target) {
        let mut entries: SmallVec<[(Block, Value, Block); 8]> =
            body.incoming(phi).filter_map(|(value, from)| Some((middles[&group(from)?], value, from))).collect();
        entries.sort_by_key(|entry| entry.0);
        body.retain_incoming(phi, |_, from| group(from).is_none());
        for entries in entries.chunk_by(|a, b| a.0 == b.0) {
            let (middle, mut value, _) = entries[0];
            if entries.iter().any(|entry| entry.1 != value) {
                value = cfg::new_phi(body, middle, body.ty(phi), entries.iter().map(|entry| (entry.1, entry.2))).into();
            }
            body.add_incoming(phi, value, middle);
        }
    }
    if let Some(pad) = pad {
        cfg::split_landing_pad(body, pad, &made);
    }
}
