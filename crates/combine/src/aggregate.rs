//! `extractvalue`, `insertvalue` and the clauses of landing pads.

use hone_analysis::pattern::as_field;
use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{Access, Block, Flags, Inst, Op, Set, Type, Value};
use hone_simplify::Simplifier;
use hone_simplify::aggregate::{inserts, overlap};
use smallvec::SmallVec;

use crate::flow::with_operand;

/// Phis with more entries are not joined into a phi of aggregates.
const MAX_ENTRIES: usize = 64;

/// How many later inserts of a chain are searched for one that overwrites a member.
const MAX_LATER_INSERTS: usize = 10;

/// An aggregate with more members is not traced back to its source.
const MAX_MEMBERS: u64 = 8;

/// Takes a member from nearer its source.
///
/// ```llvm
/// extractvalue (insertvalue %a, %x, 0), 1  =>  extractvalue %a, 1
/// extractvalue (load {i32, i32}, %p), 1    =>  load i32, (getelementptr inbounds i8, %p, 4)
/// ```
///
/// The new load stands where the old one did, so it sees the same memory.
pub(crate) fn extract(f: &mut Function, inst: Inst) -> Option<Value> {
    let (Op::ExtractValue(path), &[aggregate]) = f.body.def(inst) else { return None };
    let (ctx, ty) = (f.ctx, f.body.ty(inst));
    let path = &ctx[path];
    match f.body.def(aggregate) {
        (Op::InsertValue(at), &[rest, _]) if !overlap(&ctx[at], path) => {
            with_operand(f, inst, 0, rest, Keep::SAME_RESULT)
        }
        (Op::InsertValue(at), &[rest, member]) => {
            let mut b = f.before(inst);
            if let Some(inner) = path.strip_prefix(&ctx[at]) {
                return (!inner.is_empty()).then(|| b.extract_value(member, inner));
            }
            let part = b.extract_value(rest, path);
            Some(b.insert_value(part, member, &ctx[at][path.len()..]))
        }
        (Op::Select, &[condition, a, b]) => {
            let simplifier = Simplifier::new(f, inst);
            let [a, b] = [a, b].map(|arm| simplifier.with_operands(inst, &[arm]));
            let (a, b) = (a?, b?);
            Some(f.before(inst).select(condition, a, b))
        }
        (Op::Load(access), &[pointer]) if access.is_simple() && f.body.has_one_use(aggregate) => {
            let offset = offset_of_member(f, f.body.ty(aggregate), path)?;
            let whole = aggregate.as_inst()?;
            let mut b = f.before(whole);
            let address = b.offset(Flags::GEP_INBOUNDS, pointer, offset as i64);
            let part = b.load(ty, address, Access::plain(access.align.at_offset(offset)));
            f.copy_place_metadata(part, whole);
            Some(part.into())
        }
        _ => None,
    }
}

fn offset_of_member(f: &Function, mut outer: Type, path: &[u32]) -> Option<u64> {
    require(f.layout.alloc_size(outer).is_some())?;
    let mut offset = 0;
    for &index in path {
        let member = f.ctx.member_type(outer, index.into())?;
        offset += if outer.is_struct() {
            f.layout.struct_layout(outer).offsets[index as usize]
        } else {
            u64::from(index) * f.layout.alloc_size(member)?
        };
        outer = member;
    }
    Some(offset)
}

/// Drops an insert that a later one overwrites unseen.
///
/// ```llvm
/// insertvalue (insertvalue %a, %x, 0), %y, 0  =>  insertvalue %a, %y, 0
/// ```
pub(crate) fn insert(f: &mut Function, inst: Inst) -> Option<Value> {
    let (op, &[aggregate, _]) = f.body.def(inst) else { return None };
    let next_insert = |&earlier: &Inst| {
        let user = f.body.only_user(earlier)?;
        let extends_chain = matches!(f.body.op(user), Op::InsertValue(_)) && f.body.operand(user, 0) == earlier;
        extends_chain.then_some(user)
    };
    let later_inserts = std::iter::successors(next_insert(&inst), next_insert);
    if later_inserts.take(MAX_LATER_INSERTS).any(|later| f.body.op(later) == op) {
        return Some(aggregate);
    }
    reuse_source(f, inst)
}

/// An aggregate that is put together from all the members of another is that one, or a phi of such.
///
/// ```llvm
/// insertvalue (insertvalue poison, (extractvalue %a, 0), 0), (extractvalue %a, 1), 1  =>  %a
/// ```
fn reuse_source(f: &mut Function, inst: Inst) -> Option<Value> {
    let (body, ty) = (&*f.body, f.body.ty(inst));
    let member = |index: u32| {
        let last = inserts(f, inst.into()).find(|insert| insert.path[0] == index)?;
        (last.path.len() == 1).then_some(last.member)
    };
    let count = f.ctx.member_count(ty).filter(|&count| count <= MAX_MEMBERS)? as u32;
    let members: SmallVec<[Value; 4]> = (0..count).map(member).collect::<Option<_>>()?;
    let source_of = |members: &mut dyn Iterator<Item = Value>| {
        let mut sources = (0..).zip(members).map(|(index, member)| as_field(body, member, index));
        sources.next()?.filter(|&first| body.ty(first) == ty && sources.all(|source| source == Some(first)))
    };
    if let Some(source) = source_of(&mut members.iter().copied()) {
        return Some(source);
    }
    let phis: SmallVec<[Inst; 4]> =
        members.iter().map(|member| member.as_inst().filter(|&phi| body.op(phi) == Op::Phi)).collect::<Option<_>>()?;
    let block = body.block_of(*phis.first()?);
    require(phis.iter().all(|&phi| body.block_of(phi) == block) && body.operands(phis[0]).len() <= MAX_ENTRIES)?;
    let parts = |from: Block| phis.iter().map(|&phi| cfg::incoming(body, phi, from)).collect::<SmallVec<[Value; 4]>>();
    let mut entries: Vec<(Option<Value>, Block)> =
        body.incoming_blocks(phis[0]).iter().map(|&from| (source_of(&mut parts(from).into_iter()), from)).collect();
    // One way in that has no such aggregate can put it together itself.
    let mut lacking = entries.iter().filter(|entry| entry.0.is_none()).map(|entry| entry.1);
    if let Some(from) = lacking.next() {
        let end = body.terminator(from).filter(|&end| body.op(end) == Op::Br)?;
        require(lacking.next().is_none() && entries.len() > 1 && body.block_of(inst) == block)?;
        let chain = || inserts(f, inst.into()).map(|insert| insert.aggregate).filter(|rest| !rest.is_const());
        require(phis.iter().all(|&phi| body.has_one_use(phi)) && chain().all(|rest| body.has_one_use(rest)))?;
        // Around a loop, the new inserts would be found here again.
        require(!f.cached_dominators()?.dominates(block, from))?;
        let parts = parts(from);
        let mut whole = f.ctx.poison(ty).into();
        for (index, part) in (0..).zip(parts) {
            whole = f.before(end).insert_value(whole, part, &[index]);
        }
        entries.iter_mut().for_each(|entry| entry.0 = entry.0.or(Some(whole)));
    }
    let entries = entries.into_iter().filter_map(|(source, from)| Some((source?, from)));
    Some(cfg::new_phi(f.body, block, ty, entries).into())
}

/// A type that is caught a second time is never reached.
///
/// ```llvm
/// landingpad catch @a catch @b catch @a  =>  landingpad catch @a catch @b
/// ```
pub(crate) fn landing_pad(f: &mut Function, pad: Inst) -> Option<Value> {
    let (Op::LandingPad { .. }, clauses) = f.body.def(pad) else { return None };
    let mut seen = Set::default();
    // An array is a filter, not a catch.
    let is_needed = |&clause: &Value| clauses.len() < 2 || f.body.ty(clause).is_array() || seen.insert(clause);
    let kept: Vec<Value> = clauses.iter().copied().filter(is_needed).collect();
    require(kept.len() < clauses.len())?;
    f.change_operands(pad, &kept, Keep::SAME_RUNS);
    Some(pad.into())
}
