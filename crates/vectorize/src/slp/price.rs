//! What a tree gains: the scalars that go, against its vectors and the lanes that others need from them.

use hone_ir::{BinaryOp, Inst, Map, Op, Type, Value};
use smallvec::SmallVec;

use super::Bundle;
use super::bundles::{Work, as_extract};
use super::tree::{Kind, Mask, Node, Tree};
use crate::operation::{Operation, inputs};
use crate::prices::{Amount, Shuffle};

/// Code outside the loop of the roots counts for one part in so many.
pub const WEIGHT: i32 = 4;
/// With more users a scalar stays.
const MAX_USERS: usize = 32;

/// What becomes of a scalar that the tree computes.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Goes,
    /// Its other users get its lane.
    Extracted,
    /// One of them comes before the vector.
    Stays,
}

impl Tree<'_, '_> {
    fn weigh(&self, cost: u32, at: Inst) -> i32 {
        let loops = &self.context.loops;
        let depth = loops.loop_of(self.f.body.block_of(at)).map_or(0, |of| loops.depth(of));
        cost as i32 * if depth < self.loop_depth { 1 } else { WEIGHT }
    }

    pub(super) fn price_of_scalar(&self, inst: Inst) -> i32 {
        let (body, prices) = (&*self.f.body, &self.context.prices);
        let cost = match Operation::of(body, inst) {
            Some(operation) => {
                let operands = inputs(body, inst);
                prices.operation(operation, body.ty(operands[0]), self.amount(&operands[operands.len() - 1..]), 1)
            }
            None if body.op(inst) == Op::Phi => 0,
            None => prices.access(false, body.ty(inst), 1),
        };
        self.weigh(cost, inst)
    }

    fn amount(&self, bundle: &[Value]) -> Amount {
        match bundle.iter().all(|&scalar| scalar == bundle[0]) {
            true if bundle.len() > 1 || bundle[0].is_const() => Amount::of_uniform(self.f.ctx, bundle[0]),
            false if bundle.iter().all(|scalar| scalar.is_const()) => Amount::Constants,
            _ => Amount::Varying,
        }
    }

    pub(super) fn price_of_vector(&self, node: &Node) -> i32 {
        let prices = &self.context.prices;
        let lanes = node.scalars.len() as u32;
        let Some(ty) = node.scalars.first().map(|&first| self.f.body.ty(first)) else { return 0 };
        let cost = match &node.kind {
            Kind::Gather => self.price_of_gather(&node.scalars, ty),
            Kind::Shuffle(mask) => {
                let spared: i32 = self.spared_extracts(node).into_iter().map(|extract| self.weigh(1, extract)).sum();
                return self.weigh(self.price_of_shuffle(node, mask, ty), node.at) - spared;
            }
            Kind::Load => prices.access(false, ty, lanes),
            Kind::Apply(work) => self.price_of_work(work, lanes),
            Kind::Ready(_) | Kind::Phi => 0,
        };
        self.weigh(cost, node.at)
    }

    fn price_of_gather(&self, scalars: &Bundle, ty: Type) -> u32 {
        let prices = &self.context.prices;
        let lanes = scalars.len() as u32;
        let variables = scalars.iter().filter(|scalar| !scalar.is_const()).count() as u32;
        match variables {
            0 => 0,
            _ if scalars.iter().all(|&scalar| scalar == scalars[0]) => prices.shuffle(Shuffle::Broadcast, ty, lanes),
            _ => (prices.build(ty, lanes) * variables).div_ceil(lanes),
        }
    }

    /// The program's extracts that only the lanes of a shuffle use. The first lane of floats is there for nothing.
    fn spared_extracts(&self, node: &Node) -> SmallVec<[Inst; 8]> {
        let body = &*self.f.body;
        let costs =
            |&scalar: &Value| as_extract(body, scalar).is_some_and(|(_, lane)| lane > 0 || !body.ty(scalar).is_float());
        let is_ready = node.operands.iter().any(|&operand| matches!(self.nodes[operand].kind, Kind::Ready(_)));
        let spared = node.scalars.iter().filter(|scalar| is_ready && body.has_one_use(**scalar) && costs(scalar));
        spared.filter_map(|scalar| scalar.as_inst()).collect()
    }

    fn price_of_shuffle(&self, node: &Node, mask: &Mask, ty: Type) -> u32 {
        let source = &self.nodes[node.operands[0]];
        let own_lanes = match source.kind {
            Kind::Ready(vector) => self.f.ctx.fixed_lanes(self.f.body.ty(vector)).unwrap_or(1),
            _ => source.scalars.len() as u32,
        };
        self.context.prices.mask(mask, ty, own_lanes)
    }

    fn price_of_work(&self, work: &Work, lanes: u32) -> u32 {
        let prices = &self.context.prices;
        let source = self.f.body.ty(work.operands[0][0]);
        let amount = self.amount(&work.operands[work.operands.len() - 1]);
        let main = prices.operation(work.operation, source, amount, lanes);
        let Some((other, _)) = work.alternate else { return main };
        // Processors have one instruction for complex products.
        if work.operation.as_binary() == Some(BinaryOp::FSub) && other.as_binary() == Some(BinaryOp::FAdd) {
            return 2 * main;
        }
        main + prices.operation(other, source, amount, lanes) + prices.shuffle(Shuffle::Blend, other.ty, lanes)
    }

    /// What becomes of each scalar that the tree computes.
    pub fn fates(&self) -> Map<Inst, Fate> {
        let mut pending: Vec<Inst> = self.nodes.iter().flat_map(Node::own_scalars).map(|own| own.1).collect();
        let mut fates: Map<Inst, Fate> = pending.iter().map(|&scalar| (scalar, Fate::Goes)).collect();
        let mut gathered = Map::<Value, Fate>::default();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| matches!(node.kind, Kind::Gather)) {
            for scalar in &node.scalars {
                let Some(&(owner, _)) = self.owners.get(scalar) else { continue };
                let fate = gathered.entry(*scalar).or_insert(Fate::Extracted);
                if owner > index || !self.is_before(owner, node.at) {
                    *fate = Fate::Stays;
                }
            }
        }
        while let Some(scalar) = pending.pop() {
            let fate = self.fate(scalar, gathered.get(&scalar.into()).copied().unwrap_or(Fate::Goes), &fates);
            if fates.insert(scalar, fate) != Some(Fate::Stays) && fate == Fate::Stays {
                let operands = self.f.body.operands(scalar).iter().filter_map(|operand| operand.as_inst());
                pending.extend(operands.filter(|operand| fates.contains_key(operand)));
            }
        }
        fates
    }

    fn fate(&self, scalar: Inst, mut fate: Fate, fates: &Map<Inst, Fate>) -> Fate {
        let body = &*self.f.body;
        let (owner, _) = self.owners[&scalar.into()];
        let at = self.nodes[owner].at;
        if body.op(scalar) != Op::Phi && body.users(scalar).nth(MAX_USERS).is_some() {
            return Fate::Stays;
        }
        let remains =
            |user: &Inst| !self.roots.contains(user) && fates.get(user).is_none_or(|&fate| fate == Fate::Stays);
        for user in body.users(scalar).take(MAX_USERS + 1).filter(remains) {
            if body.op(user) != Op::Phi && body.block_of(user) == body.block_of(at) && body.comes_before(user, at) {
                return Fate::Stays;
            }
            if fate == Fate::Goes {
                fate = Fate::Extracted;
            }
        }
        fate
    }

    /// What the tree costs beyond its scalars, in parts of [`WEIGHT`].
    pub fn price(&self, fates: &Map<Inst, Fate>) -> i32 {
        let correction = |(&scalar, &fate): (&Inst, &Fate)| match fate {
            Fate::Goes => 0,
            Fate::Extracted if self.owners[&scalar.into()].1 == 0 && self.f.body.ty(scalar).is_float() => 0,
            Fate::Extracted => {
                let users = self.f.body.users(scalar).take(MAX_USERS);
                let outside = users.filter(|user| !fates.contains_key(user));
                outside.map(|user| self.weigh(1, user)).max().unwrap_or(WEIGHT)
            }
            Fate::Stays => self.price_of_scalar(scalar),
        };
        self.estimate() + fates.iter().map(correction).sum::<i32>()
    }

    /// Whether the estimates leave hope that it costs less than `gain`, in the tables' unit.
    pub fn may_cost_less(&self, gain: i32) -> bool {
        self.estimate() < gain * WEIGHT
    }

    /// What the tree costs beyond its scalars if they all go.
    fn estimate(&self) -> i32 {
        self.nodes.iter().map(|node| node.estimate).sum()
    }
}
