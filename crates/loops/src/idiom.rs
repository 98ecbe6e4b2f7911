//! `loop-idiom`: turns stores that fill or copy a block of memory, a piece in each iteration, into one call.
//!
//! ```text
//! for i in 0..n: store i32 0, (%p + 4 * i)    =>    memset(%p, 0, 4 * n)
//!                                                   for i in 0..n:
//! ```
//!
//! The loop always runs to its end and nothing else in it touches those bytes, so no one can see them written early.

use std::cell::OnceCell;

use hone_analysis::scev::{Comparison, ScalarEvolution, ScevCache, Term};
use hone_analysis::{Alias, AliasCache, LoopShape, Place};
use hone_edit::{Function, require};
use hone_ir::{Align, ApInt, Block, Flags, Inst, IntPredicate, Intrinsic, MdKind, Op, Type, Value};
use smallvec::SmallVec;

use crate::rounds;
use hone_edit::loops::{Based, Expander};

/// How many of a loop's writes are looked at.
const MAX_WRITES: usize = 16;
const MAX_STRIDE: u64 = i32::MAX as u64;
/// What the size and each address of the call may cost.
const BUDGET: u32 = 12;

/// The bytes that an instruction accesses in each iteration.
#[derive(Clone, Copy)]
struct Walk {
    pointer: Value,
    /// The pointer from outside the loop that it is derived from.
    base: Value,
    first: Term,
    stride: i64,
    align: Align,
}

#[derive(Clone, Copy)]
enum Content {
    Byte(Value),
    /// With the instruction that reads it.
    CopyOf(Walk, Inst),
}

struct Write {
    inst: Inst,
    target: Walk,
    size: u64,
    content: Content,
}

pub fn loop_idiom(f: &mut Function<'_>) {
    rounds::inside_out(f, |f, shapes| {
        let (cache, mut orphans) = (f.scev_cache(), Vec::new());
        let aliases = OnceCell::new();
        for &shape in shapes {
            recognize(f, &cache, &aliases, shape, &mut orphans);
        }
        for orphan in orphans {
            f.erase_if_dead(orphan);
        }
    });
}

fn recognize(
    f: &mut Function<'_>,
    cache: &ScevCache,
    aliases: &OnceCell<AliasCache>,
    shape: LoopShape,
    orphans: &mut Vec<Value>,
) -> Option<()> {
    let scev = f.scev(cache);
    let (body, loops) = (scev.f.body, scev.loops);
    let may_write = |&inst: &Inst| {
        matches!(body.op(inst), Op::Store(_))
            || matches!(body.intrinsic(inst), Some(Intrinsic::Memset | Intrinsic::Memcpy))
    };
    let runs_each_time =
        |&&block: &&Block| loops.loop_of(block) == Some(shape.id) && scev.dominators.dominates(block, shape.latch);
    let candidates =
        loops.blocks(shape.id).iter().filter(runs_each_time).flat_map(|&block| body.insts(block)).filter(may_write);
    let candidates: SmallVec<[Inst; 4]> = candidates.take(MAX_WRITES).collect();
    let mut writes: Vec<Write> = candidates.into_iter().filter_map(|inst| as_write(f, scev, shape, inst)).collect();
    let covers_a_stride = (0..writes.len()).any(|index| whole_stride(scev, &writes, index).is_some());
    require(covers_a_stride && scev.always_continues(shape.id) && !loops.has_irreducible_cycle())?;
    let last = scev.backedge_taken_count(shape.id).filter(|&last| !scev.is_zero(last))?;
    let exits = scev.exit_counts(shape.id);
    writes.retain(|write| {
        scev.dominators.dominates(scev.f.body.block_of(write.inst), scev.f.body.block_of(exits[0].branch))
    });
    require(loops.loops_within(shape.id).skip(1).all(|inner| scev.is_bounded(inner)))?;
    for index in 0..writes.len() {
        let Some(group) = whole_stride(f.scev(cache), &writes, index) else { continue };
        let aliases = aliases.get_or_init(|| AliasCache::new(f.body, cache.dominators.reverse_post_order()));
        let Some(intrinsic) = choose_intrinsic(f.scev(cache), aliases, shape, &group) else { continue };
        if replace(f, cache, shape, intrinsic, last, exits[0].branch, &group).is_some() {
            for write in group {
                orphans.extend_from_slice(f.body.operands(write.inst));
                // No term names a store.
                f.erase(write.inst);
            }
        }
    }
    Some(())
}

fn as_walk(scev: ScalarEvolution<'_>, shape: LoopShape, pointer: Value, align: Align) -> Option<Walk> {
    let term = scev.term(pointer)?;
    let (first, step) = scev.as_affine(term, shape.id)?;
    let stride = scev.as_constant(step)?.to_i64().filter(|stride| stride.unsigned_abs() <= MAX_STRIDE)?;
    Some(Walk { pointer, base: scev.base_outside(pointer, shape.id)?, first, stride, align })
}

fn as_write(f: &Function<'_>, scev: ScalarEvolution<'_>, shape: LoopShape, inst: Inst) -> Option<Write> {
    let (body, ctx) = (scev.f.body, scev.f.ctx);
    let is_invariant = |value| scev.loops.is_invariant(body, shape.id, value);
    let (pointer, align, size, byte, source) = match (body.op(inst), body.operands(inst)) {
        (Op::Store(access), &[value, pointer]) => {
            let (ty, is_plain) = (body.ty(value), body.metadata(inst, MdKind::NONTEMPORAL).is_none());
            let size = scev.f.layout.store_size(ty).filter(|size| size.checked_mul(8) == scev.f.layout.bit_size(ty))?;
            require(
                access.is_simple() && is_plain && !ty.is_aggregate() && !scev.f.layout.is_non_integral(ctx.scalar(ty)),
            )?;
            let byte = hone_edit::repeated_byte(f, value).filter(|&byte| is_invariant(byte));
            let source = match body.def(value) {
                (Op::Load(load), &[from]) if load.is_simple() => value.as_inst().map(|inst| (from, load.align, inst)),
                _ => None,
            };
            (pointer, access.align, size, byte, source)
        }
        (_, &[pointer, content, size, Value::FALSE, _]) => {
            let align = |index| scev.f.module.call_param_attrs(body, inst, index)[0].align().unwrap_or(Align::ONE);
            let is_fill = body.intrinsic(inst) == Some(Intrinsic::Memset);
            let byte = (is_fill && is_invariant(content)).then_some(content);
            (pointer, align(0), ctx.as_u64(size)?, byte, (!is_fill).then(|| (content, align(1), inst)))
        }
        _ => return None,
    };
    require(byte.is_some() || source.is_some())?;
    let target = as_walk(scev, shape, pointer, align)?;
    let content = byte.map(Content::Byte).or_else(|| {
        let (from, align, reader) = source?;
        let walk = as_walk(scev, shape, from, align).filter(|walk| walk.stride == target.stride)?;
        (scev.width(walk.first) == scev.width(target.first)).then_some(Content::CopyOf(walk, reader))
    })?;
    Some(Write { inst, target, size, content })
}

/// A write and those of the same byte that follow it in memory, if together they leave no gap to the next iteration.
fn whole_stride<'w>(scev: ScalarEvolution<'_>, writes: &'w [Write], index: usize) -> Option<SmallVec<[&'w Write; 4]>> {
    let lowest = writes.get(index).filter(|write| scev.f.body.is_placed(write.inst) && write.size > 0)?;
    let (mut group, mut size) = (SmallVec::<[&Write; 4]>::from_slice(&[lowest]), lowest.size);
    while size < lowest.target.stride.unsigned_abs() {
        let end = scev.offset(lowest.target.first, size as i64);
        let next = writes.iter().find(|write| {
            matches!((write.content, lowest.content), (Content::Byte(a), Content::Byte(b)) if a == b)
                && (write.target.first, write.target.stride, write.target.base)
                    == (end, lowest.target.stride, lowest.target.base)
                && write.size > 0
                && scev.f.body.is_placed(write.inst)
        })?;
        size = size.checked_add(next.size)?;
        group.push(next);
    }
    (size == lowest.target.stride.unsigned_abs()).then_some(group)
}

/// The intrinsic that can do the work of the writes before the loop, if nothing else in it is affected.
fn choose_intrinsic(
    scev: ScalarEvolution<'_>,
    aliases: &AliasCache,
    shape: LoopShape,
    group: &[&Write],
) -> Option<Intrinsic> {
    let Write { target, content, .. } = *group[0];
    let (intrinsic, source, reader) = match content {
        Content::Byte(_) => (Intrinsic::Memset, None, None),
        Content::CopyOf(source, reader) => {
            let lead = scev.sub(source.first, target.first);
            let reads_ahead =
                scev.as_constant(lead).is_some_and(|lead| !lead.is_zero() && lead.is_negative() == (target.stride < 0));
            let overlaps = reads_ahead && scev.f.body.has_one_use(reader);
            (if overlaps { Intrinsic::Memmove } else { Intrinsic::Memcpy }, Some(source), Some(reader))
        }
    };
    let (f, memory) = (scev.f, scev.f.memory().with_cache(aliases));
    let whole = |pointer, inst| Place { pointer, size: None, tag: memory.place(inst).and_then(|place| place.tag) };
    let mut others = scev.loops.insts(f.body, shape.id).filter(|&inst| group.iter().all(|write| write.inst != inst));
    let read = source.zip(reader).map(|(source, reader)| whole(source.base, reader));
    let written: SmallVec<[Place; 4]> = group.iter().map(|write| whole(write.target.base, write.inst)).collect();
    let is_apart = |place: Place| written.iter().all(|&own| memory.alias(own, place) == Alias::No);
    let is_unaffected = |inst: Inst| match memory.place(inst) {
        _ if Some(inst) == reader || f.body.intrinsic(inst) == Some(Intrinsic::Assume) => true,
        Some(place) => {
            f.body.op(inst).access().is_some_and(|access| access.is_simple())
                && is_apart(whole(place.pointer, inst))
                && read.is_none_or(|read| {
                    !f.module.may_write(f.body, inst) || memory.alias(read, whole(place.pointer, inst)) == Alias::No
                })
        }
        None => !f.module.may_read(f.body, inst) && !f.module.may_write(f.body, inst),
    };
    let is_separate = intrinsic != Intrinsic::Memcpy || read.is_some_and(is_apart);
    (is_separate && others.all(is_unaffected) && memory.library().may_call(intrinsic.name())).then_some(intrinsic)
}

fn replace(
    f: &mut Function<'_>,
    cache: &ScevCache,
    shape: LoopShape,
    intrinsic: Intrinsic,
    last: Term,
    exit: Inst,
    group: &[&Write],
) -> Option<()> {
    let scev = f.scev(cache);
    let (Write { inst, target, content, .. }, entry) = (group[0], shape.entry(scev.f.body));
    let width = Some(scev.width(target.first)).filter(|&width| width >= scev.width(last))?;
    let (zero, trips) = (scev.number(scev.width(last), 0), scev.offset(last, 1));
    let trips =
        if width > scev.width(last) && scev.prover(entry).proves(Comparison::of_terms(IntPredicate::Ne, trips, zero)) {
            scev.resize(trips, width, false)
        } else {
            let wide = scev.resize(last, width, false);
            scev.offset(wide, 1)
        };
    let size = scev.scale(trips, &ApInt::from_u64(width, target.stride.unsigned_abs()));
    let mut expander = Expander::before(entry).trusting(scev, scev.f.body.operand(exit, 0));
    let walks: SmallVec<[Walk; 2]> = match *content {
        Content::Byte(_) => SmallVec::from_slice(&[*target]),
        Content::CopyOf(source, _) => SmallVec::from_slice(&[*target, source]),
    };
    let mut starts = SmallVec::<[_; 2]>::new();
    for walk in &walks {
        let (mut lowest, base) = (walk.first, scev.term(walk.base)?);
        if walk.stride < 0 {
            let end = scev.offset(walk.first, -walk.stride);
            lowest = scev.sub(end, size);
        }
        starts.push(Based { base: Some(walk.base), offset: scev.sub(lowest, base) });
        expander = expander.trusting(scev, walk.pointer);
    }
    require(starts.iter().map(|start| start.offset).chain([size]).all(|term| expander.can_afford(scev, term, BUDGET)))?;
    let mut args: SmallVec<[Value; 4]> =
        starts.into_iter().map(|start| expander.expand_based(f, cache, start)).collect();
    if let Content::Byte(byte) = *content {
        args.push(byte);
    }
    args.extend([expander.expand(f, cache, size), Value::FALSE]);
    let location = f.body.location(*inst);
    let call = f.before(entry).with_location(location).intrinsic_call(intrinsic, Type::VOID, Flags::NONE, &args);
    for (index, walk) in walks.iter().enumerate() {
        f.set_argument_alignment(call, index, walk.align);
    }
    f.count(intrinsic.name());
    Some(())
}
