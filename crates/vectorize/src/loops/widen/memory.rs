//! The loads and stores of a vector loop.
//!
//! The address of a walk is worked out from its origin, with no flags: the lanes that are masked off may lie anywhere.

use hone_edit::Builder;
use hone_ir::{Align, BinaryOp, Flags, Inst, Intrinsic, MdKind, Type, Value};

use super::{Parts, Widener};
use crate::loops::graph::Graph;
use crate::loops::groups::Group;
use crate::loops::lowering::Strategy;
use crate::loops::setup::Setup;
use crate::operation::{shuffle, vector_of};

/// A load, or a store of the value.
fn plain_access(b: &mut Builder, ty: Type, pointer: Value, align: Align, stored: Option<Value>) -> Inst {
    let manner = hone_ir::Access::plain(align);
    match stored {
        Some(value) => b.store(value, pointer, manner),
        None => b.load(ty, pointer, manner),
    }
}

/// Gives a new access what the old one promises, unless it now runs in lanes in which the old one did not.
fn promise(b: &mut Builder, graph: &Graph, index: usize, new: Inst) -> Inst {
    let access = &graph.accesses[index];
    if !access.promises.is_empty() && (access.is_sure || graph[access.node].mask.is_some()) {
        for kind in [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
            b.function.body.set_metadata(new, kind, b.function.ctx.attachment(access.promises, kind));
        }
    }
    new
}

/// The one access to an invariant address.
pub fn access_once(b: &mut Builder, graph: &Graph, setup: &Setup, index: usize, stored: Option<Value>) -> Inst {
    let access = &graph.accesses[index];
    let (origin, walk) = setup.origins[index].zip(access.walk).expect("it has a walk");
    let pointer = b.offset(Flags::NONE, origin, walk.offset);
    let new = plain_access(b, access.ty, pointer, access.align, stored);
    promise(b, graph, index, new)
}

impl Widener<'_, '_> {
    pub(super) fn access(&mut self, index: usize) {
        let access = &self.graph.accesses[index];
        let Some(group) = access.group.map(|group| &self.graph.groups[group]) else { return self.single(index) };
        if group.leader != index {
            return;
        }
        if self.stage.lowering.strategies[index] == Strategy::Group {
            self.parts().for_each(|part| self.group(group, part));
        } else {
            group.members().for_each(|(_, member)| self.single(member));
        }
    }

    fn single(&mut self, index: usize) {
        let made = self.stage.lowering.made[self.graph.accesses[index].node.0];
        match self.stage.lowering.strategies[index] {
            _ if !made.vector && !made.scalars => {}
            Strategy::Wide => self.parts().for_each(|part| self.wide(index, part)),
            Strategy::Gather => self.parts().for_each(|part| self.gather(index, part)),
            Strategy::Scalars => (0..self.stage.step()).for_each(|iteration| self.one_lane(index, iteration)),
            Strategy::Once | Strategy::Group => {}
        }
    }

    /// So many bytes from the address of a walk in an iteration of the trip.
    fn address(&mut self, index: usize, iteration: u32, bytes: i64) -> Value {
        let access = &self.graph.accesses[index];
        let counter = self.index;
        let (origin, walk) = self.invariants.setup.origins[index].zip(access.walk).expect("it has a walk");
        let first = self.addresses.get(&(origin, walk.stride)).copied().unwrap_or_else(|| {
            let mut b = self.b();
            let counter = b.resize(counter, b.function.layout.index_type(b.ty(origin)), false);
            match walk.stride {
                0 => origin,
                1.. if access.is_consecutive() => b.gep(access.ty, Flags::NONE, origin, &[counter]),
                stride => {
                    let way = b.binary(BinaryOp::Mul, Flags::NONE, counter, b.function.ctx.sint(b.ty(counter), stride));
                    b.gep(Type::I8, Flags::NONE, origin, &[way])
                }
            }
        });
        self.addresses.insert((origin, walk.stride), first);
        self.b().offset(Flags::NONE, first, walk.offset.wrapping_add(walk.stride * i64::from(iteration) + bytes))
    }

    /// The iteration of a part that has the lowest address.
    fn lowest(&self, index: usize, part: usize) -> u32 {
        part as u32 * self.lanes + if self.graph.accesses[index].is_reversed() { self.lanes - 1 } else { 0 }
    }

    fn wide(&mut self, index: usize, part: usize) {
        let graph = self.graph;
        let access = &self.graph.accesses[index];
        let lanes = self.lanes;
        let row = &graph[access.node];
        let ty = self.vector_type(access.ty);
        let pointer = self.address(index, self.lowest(index, part), 0);
        let stored = row.operands.first().map(|&value| self.vector(value, part));
        let mask = row.mask.map(|mask| self.vector(mask, part));
        let in_order = |b: &mut Builder, vector: Value| match access.is_reversed() {
            true => shuffle(b, vector, None, lanes, |lane| lanes - 1 - lane),
            false => vector,
        };
        let align = access.align.at_offset(access.size);
        let mut b = self.b();
        let [stored, mask] = [stored, mask].map(|vector| vector.map(|vector| in_order(&mut b, vector)));
        let new = match mask {
            Some(mask) => {
                masked_access(&mut b, [Intrinsic::MaskedLoad, Intrinsic::MaskedStore], ty, pointer, align, mask, stored)
            }
            None => plain_access(&mut b, ty, pointer, align, stored),
        };
        promise(&mut b, graph, index, new);
        if !access.is_store {
            let loaded = in_order(&mut b, new.into());
            self.vectors[access.node.0].push(loaded);
        }
    }

    fn gather(&mut self, index: usize, part: usize) {
        let ctx = self.f.ctx;
        let access = &self.graph.accesses[index];
        let row = &self.graph[access.node];
        let ty = self.vector_type(access.ty);
        let pointers = match access.walk {
            Some(walk) => {
                let first = self.address(index, 0, 0);
                let numbers = self.lane_numbers(part as u32 * self.lanes);
                let mut b = self.b();
                let distances = b.binary(BinaryOp::Mul, Flags::NONE, numbers, ctx.sint(b.ty(numbers), walk.stride));
                b.gep(Type::I8, Flags::NONE, first, &[distances])
            }
            None => self.vector(row.operands[row.operands.len() - 1], part),
        };
        let stored = access.is_store.then(|| self.vector(row.operands[0], part));
        let all = ctx.bool(self.vector_type(Type::I1), true).into();
        let mask = row.mask.map_or(all, |mask| self.vector(mask, part));
        let intrinsics = [Intrinsic::MaskedGather, Intrinsic::MaskedScatter];
        let new = masked_access(&mut self.b(), intrinsics, ty, pointers, access.align, mask, stored);
        self.vectors[access.node.0].push(new.into());
    }

    fn one_lane(&mut self, index: usize, iteration: u32) {
        let graph = self.graph;
        let access = &graph.accesses[index];
        let row = &graph[access.node];
        let pointer = match access.walk {
            Some(_) => self.address(index, iteration, 0),
            None => self.scalar(row.operands[row.operands.len() - 1], iteration),
        };
        let stored = access.is_store.then(|| self.scalar(row.operands[0], iteration));
        let result = self.guarded(row.mask, iteration, |b| {
            let new = plain_access(b, access.ty, pointer, access.align, stored);
            promise(b, graph, index, new)
        });
        self.scalars[access.node.0].push(result);
    }

    fn group(&mut self, group: &Group, part: usize) {
        let graph = self.graph;
        let lanes = self.lanes;
        let factor = group.slots.len() as u32;
        let (slot, first) = group.members().next().expect("a group has a member");
        let access = &graph.accesses[first];
        let gap = slot as u64 * access.size;
        let pointer = self.address(first, self.lowest(first, part), -(gap as i64));
        let align = access.align.at_offset(gap);
        let in_order = |lane: u32| if access.is_reversed() { lanes - 1 - lane } else { lane };
        let ty = vector_of(self.f.ctx, access.ty, lanes * factor);
        if access.is_store {
            let members = group.members().map(|(_, member)| graph[graph.accesses[member].node].operands[0]);
            let members: Parts = members.map(|value| self.vector(value, part)).collect();
            let mut b = self.b();
            let all = concatenate(&mut b, &members);
            let woven = shuffle(&mut b, all, None, lanes * factor, |at| at % factor * lanes + in_order(at / factor));
            plain_access(&mut b, ty, pointer, align, Some(woven));
            return;
        }
        let all = plain_access(&mut self.b(), ty, pointer, align, None).into();
        for (slot, member) in group.members() {
            let vector = shuffle(&mut self.b(), all, None, lanes, |lane| in_order(lane) * factor + slot as u32);
            self.vectors[graph.accesses[member].node.0].push(vector);
        }
    }
}

/// Calls the first of the intrinsics to load, or the second to store the value.
fn masked_access(
    b: &mut Builder,
    [load, store]: [Intrinsic; 2],
    ty: Type,
    pointer: Value,
    align: Align,
    mask: Value,
    stored: Option<Value>,
) -> Inst {
    let call = match stored {
        Some(value) => b.intrinsic_call(store, Type::VOID, Flags::NONE, &[value, pointer, mask]),
        None => b.intrinsic_call(load, ty, Flags::NONE, &[pointer, mask, b.function.ctx.poison(ty).into()]),
    };
    b.function.set_argument_alignment(call, usize::from(stored.is_some()), align);
    call
}

/// Vectors of one type, end to end, in the tree of shuffles that back ends know. It may end in further lanes.
fn concatenate(b: &mut Builder, vectors: &[Value]) -> Value {
    let mut level: Parts = vectors.into();
    while level.len() > 1 {
        let lanes = b.function.ctx.fixed_lanes(b.ty(level[0])).expect("they are vectors");
        level = level.chunks(2).map(|pair| shuffle(b, pair[0], pair.get(1).copied(), 2 * lanes, |lane| lane)).collect();
    }
    level[0]
}
