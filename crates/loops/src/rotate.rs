//! `loop-rotate`: moves the test at the top of a loop to its bottom, behind a copy that guards the way in.
//!
//! ```text
//! header: %i = phi [0, ..], [%next, ..]         preheader: br (0 < %n), %body, %done
//!         br (%i < %n), %body, %done      =>    body:      %i = phi [0, ..], [%next, ..]
//! body:   ...; br %header                                  ...; br (%next < %n), %body, %done
//! ```
//!
//! The copy is the header's first run and the original all later ones, so every path runs the same instructions.

use hone_analysis::{LoopInfo, LoopShape};
use hone_edit::loops::redirect_records;
use hone_edit::mapper::{Mapper, ScopeRenamer, declared_scopes};
use hone_edit::{Function, Keep, Parameter, Parameters, Run, cfg, require};
use hone_ir::{AttrKind, Block, Body, Inst, MdKind, Op, Position, Value};
use smallvec::SmallVec;

use crate::duplicate::can_copy;
use crate::rounds::end_of;
use crate::{size, truth};

const MAX_HEADER_SIZE: u64 = 16;
/// How many instructions of a latch may move above the test that leads to it.
const MAX_STEPS: usize = 2;

#[derive(Clone, Copy)]
pub struct Options {
    copies_headers: bool,
    /// A call may yet be inlined at link time, so none is copied.
    prepares_for_lto: bool,
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: || Options { copies_headers: true, prepares_for_lto: false },
    list: &[
        Parameter::Switch("header-duplication", |options| &mut options.copies_headers),
        Parameter::Switch("prepare-for-lto", |options| &mut options.prepares_for_lto),
    ],
    build: |options| Run::function(move |f| loop_rotate(f, &options)),
};

pub fn loop_rotate(f: &mut Function<'_>, options: &Options) {
    if !hone_edit::loops::prepare(f) {
        return;
    }
    // A rotation adds no block and removes only blocks of its own loop, so one analysis serves for all.
    let loops = f.loops();
    let limit = if options.copies_headers && !f.attrs().has(AttrKind::MinSize) { MAX_HEADER_SIZE } else { 1 };
    for id in loops.loops().rev() {
        let Some(mut shape) = LoopShape::of(f.body, &loops, id) else { continue };
        let exits = |f: &Function<'_>, block| f.body.successors(block).any(|next| !loops.contains(id, next));
        if exits(f, shape.latch) || loops.loop_of(shape.latch) != Some(id) {
            continue;
        }
        shape.latch = fold_latch(f, &loops, shape).unwrap_or(shape.latch);
        let Some((_, first, second)) = f.body.as_cond_br(end_of(f.body, shape.header)) else { continue };
        let (inside, exit) = if loops.contains(id, first) { (first, second) } else { (second, first) };
        let may_grow =
            options.prepares_for_lto && f.body.insts(shape.header).any(|inst| size::is_real_call(f.body, inst));
        if !loops.contains(id, exit)
            && !may_grow
            && shape.latch != shape.header
            && f.body.single_predecessor(inside).is_some()
            && can_copy(f, &[shape.header])
            && size::of_blocks(f, &[shape.header]) <= limit
        {
            rotate(f, shape, inside, exit);
            f.count("loops");
        }
    }
}

/// Moves a latch that only steps an induction variable above the test that leads to it, whose block becomes the latch.
fn fold_latch(f: &mut Function<'_>, loops: &LoopInfo, shape: LoopShape) -> Option<Block> {
    let (body, jump) = (&*f.body, end_of(f.body, shape.latch));
    let above = body.single_predecessor(shape.latch).filter(|&above| loops.loop_of(above) == Some(shape.id))?;
    let branch = end_of(body, above);
    let (_, first, second) = body.as_cond_br(branch)?;
    let steps: SmallVec<[Inst; 3]> =
        body.insts(shape.latch).take_while(|&inst| inst != jump).take(MAX_STEPS + 1).collect();
    let is_cheap = |&inst: &Inst| match body.op(inst) {
        Op::Binary(op) => !op.is_division() && !op.is_float(),
        op => matches!(op, Op::Gep(_)),
    };
    let exits = !loops.contains(shape.id, first) || !loops.contains(shape.id, second);
    let is_plain = body.op(jump) == Op::Br && !body.is_address_taken(shape.latch);
    require(exits && is_plain && steps.len() <= MAX_STEPS && steps.iter().all(is_cheap))?;
    steps.into_iter().for_each(|step| f.hoist(step, Position::Before(branch), Keep::SAME_RESULT));
    f.body.set_metadata(branch, MdKind::LOOP, f.body.metadata(jump, MdKind::LOOP));
    f.body.replace_all_uses(shape.latch, shape.header);
    f.body.replace_phi_predecessor(shape.header, shape.latch, above);
    f.body.erase_block(shape.latch);
    Some(above)
}

/// The header, which leads to `inside` and `exit`, becomes the latch, and a copy of it ends the preheader.
fn rotate(f: &mut Function<'_>, shape: LoopShape, inside: Block, exit: Block) {
    let LoopShape { preheader, header, latch, .. } = shape;
    let (entry, test) = (shape.entry(f.body), end_of(f.body, header));
    cfg::fold_single_entry_phis(f.body, inside);
    separate_scopes(f, header, inside);
    let insts: SmallVec<[Inst; 16]> = f.body.insts(header).take_while(|&inst| inst != test).collect();
    let (mut mapper, mut copies) = (Mapper::default(), SmallVec::<[Inst; 16]>::new());
    for &inst in &insts {
        if f.body.op(inst) == Op::Phi {
            mapper.set(inst, cfg::incoming(f.body, inst, preheader));
            continue;
        }
        let copy = mapper.copy(f.body, inst, Position::Before(entry));
        copies.push(copy);
        // Any other value might be one of a loop that is not closed yet.
        let is_near = |value: &Value| value.is_const() || f.body.operands(copy).contains(value);
        let has_news = f.body.operands(copy) != f.body.operands(inst);
        if has_news && let Some(simpler) = hone_simplify::Simplifier::new(f, copy).instruction(copy).filter(is_near) {
            mapper.set(inst, simpler);
        }
    }
    let guard = mapper.copy(f.body, test, Position::Before(entry));
    f.body.erase(entry);
    f.body.set_metadata(guard, MdKind::LOOP, None);
    for phi in cfg::phis_of(f.body, exit) {
        f.body.add_incoming(phi, mapper.get(cfg::incoming(f.body, phi, header)), preheader);
    }
    cfg::set_edge_count(f.body, preheader, header, 0);
    for &inst in &insts {
        let is_beyond = |body: &Body, used| body.use_block(used) != header;
        let beyond: Value = if f.body.uses(inst).any(|used| is_beyond(f.body, used)) {
            let merged =
                cfg::new_phi(f.body, inside, f.body.ty(inst), [(mapper.get(inst), preheader), (inst.into(), header)]);
            f.body.derive_name(merged, inst, ".rotated");
            f.body.replace_uses_if(inst.into(), merged.into(), is_beyond);
            merged.into()
        } else {
            f.ctx.poison(f.body.ty(inst)).into()
        };
        redirect_records(f.body, inst, |block| (block != header).then_some(beyond));
    }
    let enters_on = f.body.operand(guard, 1) == Value::from(inside);
    if f.body.operand(guard, 0) == truth(enters_on) {
        cfg::set_terminator(f.body, preheader, Op::Br, &[inside.into()]);
    }
    for copy in copies.into_iter().rev() {
        if f.is_dead(copy) {
            f.erase(copy);
        }
    }
    let back = end_of(f.body, latch);
    f.body.set_metadata(test, MdKind::LOOP, f.body.metadata(back, MdKind::LOOP));
    f.body.set_metadata(back, MdKind::LOOP, None);
    if f.body.op(back) == Op::Br {
        cfg::merge_blocks(f.body, latch, header);
    } else {
        cfg::fold_single_entry_phis(f.body, header);
        f.body.place_block(header, f.body.next_block(latch));
    }
}

/// The header's declarations of alias scopes will no longer run before the rest of their iteration. So the rest keeps
/// the scopes and declares them itself, and the header gets new ones.
fn separate_scopes(f: &mut Function<'_>, header: Block, inside: Block) {
    let mut renamer = ScopeRenamer::default();
    for inst in f.body.insts(header).collect::<SmallVec<[Inst; 16]>>() {
        if let Some((list, start)) = declared_scopes(f.body, inst).zip(f.body.first_insertion(inside)) {
            f.clone_at(inst, start, Keep::SAME_RUNS);
            renamer.renew(f.ctx, list);
        }
        renamer.rename(f.body, inst);
    }
}
