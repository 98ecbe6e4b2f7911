//! Writes a tree that pays.

use hone_edit::{Builder, Function, cfg, require};
use hone_ir::{Access, Const, Inst, MdKind, Op, Position, Value};
use smallvec::SmallVec;

use super::Context;
use super::bundles::Work;
use super::price::{Fate, WEIGHT};
use super::tree::{Kind, Node, Tree};
use crate::operation::{Operation, extract, insert, shuffle, vector_of};

/// A tree that has been found to pay.
pub struct Plan {
    nodes: Vec<Node>,
    root: usize,
    /// The scalars whose other users get a lane of a node instead.
    extracted: Vec<(Inst, usize, u32)>,
}

impl Tree<'_, '_> {
    /// `gain` is what the caller saves if it gets the vector of the node `root`.
    pub fn into_plan(self, root: usize, gain: i32) -> Option<Plan> {
        let is_new = |node: &Node| match node.kind {
            Kind::Gather => !node.scalars.iter().all(|scalar| scalar.is_const()),
            _ => matches!(node.kind, Kind::Load | Kind::Phi),
        };
        let has_vector = || self.nodes.iter().any(|node| matches!(node.kind, Kind::Ready(_)));
        require(!self.context.only_lanes || has_vector() && !self.nodes.iter().any(is_new))?;
        require(self.may_cost_less(gain))?;
        let fates = self.fates();
        require(self.price(&fates) < gain * WEIGHT)?;
        let body = &*self.f.body;
        let mut extracted = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let is_done_twice = |scalar: Inst| fates[&scalar] == Fate::Stays || self.owners[&scalar.into()].0 != index;
            let may_differ = |scalar: Inst| Operation::of(body, scalar).is_some_and(|it| !it.has_one_result());
            require(!node.own_scalars().any(|(_, scalar)| is_done_twice(scalar) && may_differ(scalar)))?;
            // Phis may keep each other alive, so all their users get lanes.
            let is_extracted = |scalar: Inst| matches!(node.kind, Kind::Phi) || fates[&scalar] == Fate::Extracted;
            for (lane, scalar) in node.own_scalars() {
                if self.owners[&scalar.into()] == (index, lane) && is_extracted(scalar) {
                    extracted.push((scalar, index, lane));
                }
            }
        }
        Some(Plan { nodes: self.nodes, root, extracted })
    }
}

impl Plan {
    /// Gives the vector of the root. It erases nothing, and adds what may now be dead to `garbage`.
    pub fn emit(self, f: &mut Function<'_>, context: &Context, garbage: &mut Vec<Value>) -> Value {
        let mut vectors = Vec::<Value>::with_capacity(self.nodes.len());
        let mut lanes = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let first = node.own_scalars().next().map_or(node.at, |(_, first)| first);
            let location = f.body.location(first);
            let mut b = f.at(Position::Before(node.at)).with_location(location);
            let vector = emit_node(&mut b, node, &vectors);
            let own = self.extracted.iter().filter(|extracted| extracted.1 == index);
            lanes.extend(own.map(|&(scalar, _, lane)| (scalar, extract(&mut b, vector, lane))));
            vectors.push(vector);
            garbage.extend(node.scalars.iter().copied().chain([vector]));
        }
        for (node, &vector) in self.nodes.iter().zip(&vectors).filter(|(node, _)| matches!(node.kind, Kind::Phi)) {
            let [first, phi] = [node.scalars[0], vector].map(|phi| phi.as_inst().expect("it is a phi"));
            let sources = SmallVec::<[_; 4]>::from_slice(f.body.incoming_blocks(first));
            for (from, &operand) in sources.into_iter().zip(&node.operands) {
                f.body.add_incoming(phi, vectors[operand], from);
            }
        }
        for (scalar, lane) in lanes {
            f.body
                .replace_uses_if(scalar.into(), lane, |body, used| context.dominators.available_for(body, lane, used));
            garbage.push(lane);
        }
        f.count("trees");
        vectors[self.root]
    }
}

fn emit_node(b: &mut Builder, node: &Node, vectors: &[Value]) -> Value {
    let ctx = b.function.ctx;
    let operands = || node.operands.iter().map(|&operand| vectors[operand]).collect::<SmallVec<[Value; 3]>>();
    let ty = |b: &Builder| vector_of(ctx, b.ty(node.scalars[0]), node.scalars.len() as u32);
    match &node.kind {
        Kind::Ready(value) => *value,
        Kind::Gather => gather(b, &node.scalars),
        Kind::Shuffle(mask) => {
            let operands = operands();
            let is_identity = (0..).zip(mask).all(|(lane, &source)| source.is_none_or(|source| source == lane));
            let second = operands.get(1).copied().unwrap_or(ctx.poison(b.ty(operands[0])).into());
            if is_identity && b.ty(operands[0]) == ty(b) {
                operands[0]
            } else {
                b.shuffle(operands[0], second, ctx.shuffle_mask(mask))
            }
        }
        Kind::Load => {
            let (Op::Load(access), &[pointer]) = b.function.body.def(node.scalars[0]) else {
                unreachable!("it is a load")
            };
            let load = b.load(ty(b), pointer, Access::plain(access.align));
            share_promises(b.function, load, &node.scalars);
            load.into()
        }
        Kind::Apply(Work { operation, alternate, .. }, ..) => {
            let lanes = node.scalars.len() as u32;
            let operands = operands();
            let main = operation.emit(b, lanes, &operands);
            let Some((other, chosen)) = alternate else { return main };
            let other = other.emit(b, lanes, &operands);
            shuffle(b, main, Some(other), lanes, |lane| lane + lanes * (chosen >> lane & 1) as u32)
        }
        Kind::Phi => {
            let block = b.function.body.block_of(node.at);
            let ty = ty(b);
            cfg::new_phi(b.function.body, block, ty, []).into()
        }
    }
}

fn gather(b: &mut Builder, scalars: &[Value]) -> Value {
    let ctx = b.function.ctx;
    let ty = b.ty(scalars[0]);
    if scalars.iter().all(|&scalar| scalar == scalars[0]) {
        return b.splat(scalars[0], vector_of(ctx, ty, scalars.len() as u32));
    }
    let constants: Vec<Const> = scalars.iter().map(|scalar| scalar.as_const().unwrap_or(ctx.poison(ty))).collect();
    let variables = (0..).zip(scalars).filter(|(_, scalar)| !scalar.is_const());
    variables.fold(ctx.vector(&constants).into(), |vector, (lane, &scalar)| insert(b, vector, scalar, lane))
}

/// Gives a vector access the type that all its scalars have. They may have passed the declaration of an alias scope.
pub fn share_promises(f: &mut Function<'_>, access: Inst, scalars: &[Value]) {
    let tag = f.body.metadata(scalars[0], MdKind::TBAA);
    if tag.is_some() && scalars.iter().all(|&scalar| f.body.metadata(scalar, MdKind::TBAA) == tag) {
        f.body.set_metadata(access, MdKind::TBAA, tag);
    }
}

/// Erases what is dead among the values, users first.
pub fn sweep(f: &mut Function<'_>, garbage: Vec<Value>) {
    for value in garbage.into_iter().rev() {
        f.erase_if_dead(value);
    }
}
