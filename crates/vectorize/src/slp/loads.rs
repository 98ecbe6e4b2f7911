//! Adjacent loads as one, and whether accesses can move down to the last of their bundle.

use hone_analysis::{Direction, Location};
use hone_edit::{Function, require};
use hone_ir::{Inst, Intrinsic, MdKind, ModRef, Op, Value};
use smallvec::SmallVec;

use super::address::Address;
use super::tree::{Kind, Mask, Node, Tree};
use super::{Bundle, Context};

/// How many instructions may lie between the first and the last access of a bundle.
const MAX_DISTANCE: usize = 1024;

impl Tree<'_, '_> {
    /// Loads of adjacent elements, in any order.
    pub(super) fn loaded(&mut self, scalars: &[Value], at: Inst, _depth: u32) -> Option<usize> {
        let body = &*self.f.body;
        let block = body.block_of(scalars[0].as_inst()?);
        let is_load = |scalar: &Value| {
            scalar.as_inst().is_some_and(|it| matches!(body.op(it), Op::Load(_)) && body.block_of(it) == block)
        };
        require(scalars.iter().all(is_load))?;
        let first = Address::of(self.f, scalars[0])?;
        let distance = |&scalar: &Value| first.elements_to(&Address::of(self.f, scalar)?);
        let distances: SmallVec<[i64; 8]> = scalars.iter().map(distance).collect::<Option<_>>()?;
        let lowest = distances.iter().copied().min()?;

        let mut slots: SmallVec<[Option<Value>; 8]> = SmallVec::from_elem(None, scalars.len());
        for (&scalar, distance) in scalars.iter().zip(&distances) {
            *slots.get_mut(distance.abs_diff(lowest) as usize)? = Some(scalar);
        }
        let sorted: Bundle = slots.into_iter().collect::<Option<_>>()?;
        let own_place = self.after(&sorted, block)?;
        // By way of a phi, a tree may reach loads that end after its stores.
        let is_later =
            |&root: &Inst| root == own_place || body.block_of(root) == block && body.comes_before(own_place, root);
        let later = if self.roots.iter().any(is_later) { self.roots } else { &[] };
        require(can_sink(self.f, self.context, &sorted, later))?;
        let load = self.add(Node::new(Kind::Load, sorted, own_place));
        let mask: Mask = distances.iter().map(|distance| Some(distance.abs_diff(lowest) as u32)).collect();
        Some(self.add_shuffle(scalars, &[load], mask, at))
    }
}

/// Whether some loads, or some stores, of one block can all be made where the last is. `later` are made after that.
pub fn can_sink(f: &Function<'_>, context: &Context, accesses: &[Value], later: &[Inst]) -> bool {
    let (body, memory) = (&*f.body, f.memory());
    let insts = accesses.iter().filter_map(|access| access.as_inst());
    let Some(first) = body.earliest(insts.clone()) else { return false };
    let is_store = matches!(body.op(first), Op::Store(_));
    let asked = if is_store { ModRef::all() } else { ModRef::WRITE };
    if insts.clone().any(|access| body.metadata(access, MdKind::NONTEMPORAL).is_some()) {
        return false;
    }

    let mut moving = SmallVec::<[Location; 8]>::new();
    for inst in std::iter::successors(Some(first), |&inst| body.next(inst)).take(MAX_DISTANCE) {
        if accesses.contains(&inst.into()) {
            moving.extend(memory.location(inst));
            if moving.len() == accesses.len() {
                return true;
            }
            continue;
        }
        let touches_memory = f.module.may_write(body, inst) || is_store && f.module.may_read(body, inst);
        // Its scopes speak only of the accesses up to their next declaration.
        if body.intrinsic(inst) == Some(Intrinsic::NoaliasScopeDecl) {
            moving.iter_mut().for_each(|location| *location = location.without_scopes());
            continue;
        }
        if !context.spend(if touches_memory { moving.len() } else { 1 }) {
            return false;
        }
        if is_store && !f.module.always_continues(body, inst) {
            return false;
        }
        let conflicts = |location: &Location| memory.affects(inst, location, asked, Direction::Later);
        if touches_memory && !later.contains(&inst) && moving.iter().any(conflicts) {
            return false;
        }
    }
    false
}
