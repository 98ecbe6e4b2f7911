//! Grows the vector form of a bundle from the vector forms of its operands.
//!
//! A bundle can always be gathered, lane by lane. It becomes anything else only where that looks cheaper.

use hone_edit::{Function, require};
use hone_ir::{Block, Inst, Map, Op, Set, Value};
use smallvec::SmallVec;

use super::address::Address;
use super::bundles::{self, Work, as_extract};
use super::{Bundle, Context};
use crate::operation::Opcode;

/// Beyond these, bundles are gathered.
const MAX_DEPTH: u32 = 12;
const MAX_NODES: usize = 256;
/// A step is a look at one instruction, and a lane of a bundle takes about so many.
const STEPS_PER_LANE: usize = 8;
/// Each entry of a phi grows a tree of its own.
const MAX_PHI_ENTRIES: usize = 8;

pub type Mask = SmallVec<[Option<u32>; 8]>;

pub enum Kind {
    /// Constants and inserts.
    Gather,
    /// A vector that is there already, or the one scalar that an operation takes for all lanes.
    Ready(Value),
    /// Of its one or two operands.
    Shuffle(Mask),
    /// The scalars are loads, by rising address.
    Load,
    Apply(Work),
    /// It has an operand for each entry of the first scalar.
    Phi,
}

pub struct Node {
    pub kind: Kind,
    /// What its lanes equal. A ready vector has none.
    pub scalars: Bundle,
    pub operands: SmallVec<[usize; 3]>,
    /// Its code goes before this.
    pub at: Inst,
    /// What it costs beyond the scalars that it stands for, if all of those go.
    pub estimate: i32,
}

pub struct Tree<'t, 'a> {
    pub f: &'t Function<'a>,
    pub context: &'t Context,
    /// Each comes after its operands, unless it is a phi.
    pub nodes: Vec<Node>,
    /// The stores, inserts or reduction that the tree is for. They go, and their vector comes after all of the tree.
    pub roots: &'t [Inst],
    /// The first node that computes a scalar, and its lane there.
    pub owners: Map<Value, (usize, u32)>,
    /// How deep in loops the roots are.
    pub loop_depth: u32,
    /// The bundles for which nothing was cheaper than to gather them.
    failures: Set<Bundle>,
}

/// Tries to make the node of a bundle, for a place and at a depth.
type Way<'t, 'a> = fn(&mut Tree<'t, 'a>, &[Value], Inst, u32) -> Option<usize>;

impl Node {
    /// It has no operands yet, and gets its estimate when it is added.
    pub fn new(kind: Kind, scalars: Bundle, at: Inst) -> Node {
        Node { kind, scalars, operands: SmallVec::new(), at, estimate: 0 }
    }

    /// The instructions whose work it does, with their lanes.
    pub fn own_scalars(&self) -> impl Iterator<Item = (u32, Inst)> {
        let passive = match &self.kind {
            Kind::Apply(work) => work.passive,
            Kind::Load | Kind::Phi => 0,
            _ => u64::MAX,
        };
        let active = (0..).zip(&self.scalars).filter(move |(lane, _)| passive >> lane & 1 == 0);
        active.filter_map(|(lane, scalar)| Some((lane, scalar.as_inst()?)))
    }
}

impl<'t, 'a> Tree<'t, 'a> {
    pub fn new(f: &'t Function<'a>, context: &'t Context, roots: &'t [Inst], block: Block) -> Self {
        let loop_depth = context.loops.loop_of(block).map_or(0, |of| context.loops.depth(of));
        Tree { f, context, nodes: Vec::new(), roots, owners: Map::default(), loop_depth, failures: Set::default() }
    }

    /// The node of a bundle whose vector is needed just before `at`.
    pub fn grow(&mut self, scalars: &[Value], at: Inst, depth: u32) -> usize {
        let is_known = |&node: &usize| self.nodes[node].scalars[..] == *scalars && self.is_before(node, at);
        if let Some(known) = (0..self.nodes.len()).rev().find(is_known) {
            return known;
        }
        let gathered = self.gather_node(scalars, at);
        let is_uniform =
            scalars.iter().all(|scalar| scalar.is_const()) || scalars.iter().all(|&scalar| scalar == scalars[0]);
        let is_hopeless = is_uniform || depth >= MAX_DEPTH || self.failures.contains(scalars);
        if is_hopeless || self.nodes.len() >= MAX_NODES || !self.context.spend(STEPS_PER_LANE * scalars.len()) {
            return self.add(gathered);
        }
        // Within one register, lanes that nothing needs cost nothing.
        let fits = || self.context.only_lanes || scalars.len() <= self.context.full_lanes(self.f.body.ty(scalars[0]));
        let keeps_gaps = scalars.iter().any(|&scalar| self.f.ctx.is_poison(scalar)) && fits();
        let ways: &[Way<'t, 'a>] = match keeps_gaps {
            true => &[Self::shuffled, Self::applied, Self::deduplicated, Self::split],
            false => &[Self::shuffled, Self::deduplicated, Self::loaded, Self::applied, Self::merged, Self::split],
        };
        for way in ways {
            let mark = self.nodes.len();
            let grown = way(self, scalars, at, depth + 1);
            let estimate: i32 = self.nodes[mark..].iter().map(|node| node.estimate).sum();
            match grown {
                Some(node) if estimate <= gathered.estimate => return node,
                _ => self.take_back(mark),
            }
        }
        self.failures.insert(scalars.into());
        self.add(gathered)
    }

    /// Drops the nodes from `mark` on.
    fn take_back(&mut self, mark: usize) {
        for node in self.nodes.drain(mark..) {
            for (_, scalar) in node.own_scalars() {
                if self.owners.get(&scalar.into()).is_some_and(|owner| owner.0 >= mark) {
                    self.owners.remove(&scalar.into());
                }
            }
        }
    }

    fn add_ready(&mut self, value: Value, at: Inst) -> usize {
        self.add(Node::new(Kind::Ready(value), Bundle::new(), at))
    }

    pub fn add(&mut self, mut node: Node) -> usize {
        node.estimate = self.price_of_vector(&node);
        for (lane, scalar) in node.own_scalars().collect::<SmallVec<[_; 8]>>() {
            if !self.owners.contains_key(&scalar.into()) {
                self.owners.insert(scalar.into(), (self.nodes.len(), lane));
                node.estimate -= self.price_of_scalar(scalar);
            }
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn add_shuffle(&mut self, scalars: &[Value], operands: &[usize], mask: Mask, at: Inst) -> usize {
        let is_identity = (0..).zip(&mask).all(|(lane, &source)| source == Some(lane));
        if is_identity && operands.len() == 1 && self.nodes[operands[0]].scalars.len() == mask.len() {
            return operands[0];
        }
        self.add(Node { operands: operands.into(), ..Node::new(Kind::Shuffle(mask), scalars.into(), at) })
    }

    /// Invariants are gathered before their loop.
    fn gather_node(&self, scalars: &[Value], mut at: Inst) -> Node {
        let (body, loops) = (&*self.f.body, &*self.context.loops);
        if let Some(of) = loops.loop_of(body.block_of(at))
            && scalars.iter().all(|&scalar| loops.is_invariant(body, of, scalar))
            && let Some(preheader) = self.context.dominators.immediate(loops.header(of))
            && let Some(last) = body.terminator(preheader).filter(|&last| matches!(body.op(last), Op::Br | Op::CondBr))
        {
            at = last;
        }
        let node = Node::new(Kind::Gather, scalars.into(), at);
        Node { estimate: self.price_of_vector(&node), ..node }
    }

    /// Whether a node's vector is there just before `at`, for a later node.
    pub fn is_before(&self, node: usize, at: Inst) -> bool {
        let body = &*self.f.body;
        let own = self.nodes[node].at;
        match body.block_of(own) == body.block_of(at) {
            true => own == at || body.comes_before(own, at),
            false => self.context.dominators.dominates(body.block_of(own), body.block_of(at)),
        }
    }

    /// Where code can go once those of the scalars that are in the block have run.
    pub fn after(&self, scalars: &[Value], block: Block) -> Option<Inst> {
        let body = &*self.f.body;
        let own = scalars.iter().filter_map(|scalar| scalar.as_inst()).filter(|&inst| body.block_of(inst) == block);
        body.next(body.latest(own)?)
    }

    /// Lanes of one or two vectors that the tree or the program has already.
    fn shuffled(&mut self, scalars: &[Value], at: Inst, _depth: u32) -> Option<usize> {
        #[derive(Clone, Copy, PartialEq)]
        enum Source {
            Node(usize),
            Vector(Value),
        }
        let body = &*self.f.body;
        let mut sources = SmallVec::<[Source; 2]>::new();
        let mut mask = Mask::new();
        let lanes_of = |source: Source| match source {
            Source::Node(node) => Some(self.nodes[node].scalars.len() as u32),
            Source::Vector(vector) => self.f.ctx.fixed_lanes(body.ty(vector)),
        };
        for &scalar in scalars {
            let (source, lane) = match self.owners.get(&scalar) {
                Some(&(node, lane)) if self.is_before(node, at) => (Source::Node(node), lane),
                _ if self.f.ctx.is_poison(scalar) => {
                    mask.push(None);
                    continue;
                }
                _ => as_extract(body, scalar).map(|(vector, lane)| (Source::Vector(vector), lane))?,
            };
            if !sources.contains(&source) {
                require(sources.len() < 2 && sources.iter().all(|&first| lanes_of(first) == lanes_of(source)))?;
                sources.push(source);
            }
            mask.push(Some(if source == sources[0] { lane } else { lanes_of(source)? + lane }));
        }
        let operands: SmallVec<[usize; 2]> = sources
            .into_iter()
            .map(|source| match source {
                Source::Node(node) => node,
                Source::Vector(vector) => self.add_ready(vector, at),
            })
            .collect();
        require(!operands.is_empty())?;
        Some(self.add_shuffle(scalars, &operands, mask, at))
    }

    /// Each scalar once, and then a shuffle that repeats them or leaves lanes poison.
    fn deduplicated(&mut self, scalars: &[Value], at: Inst, depth: u32) -> Option<usize> {
        let mut distinct = Bundle::new();
        let place = |&scalar: &Value| {
            require(!self.f.ctx.is_poison(scalar))?;
            let position = distinct.iter().position(|&known| known == scalar).unwrap_or(distinct.len());
            if position == distinct.len() {
                distinct.push(scalar);
            }
            Some(position as u32)
        };
        let mask: Mask = scalars.iter().map(place).collect();
        require(distinct.len() < scalars.len() && distinct.len() > 1 && distinct.len().is_power_of_two())?;
        let operand = self.grow(&distinct, at, depth);
        Some(self.add_shuffle(scalars, &[operand], mask, at))
    }

    /// One vector operation, or two and a blend.
    fn applied(&mut self, scalars: &[Value], _at: Inst, depth: u32) -> Option<usize> {
        // Steps of one chain would grow a tree as long as the chain, and all have to stay.
        let body = &*self.f.body;
        let follows =
            |pair: &[Value]| body.operands(pair[0]).contains(&pair[1]) || body.operands(pair[1]).contains(&pair[0]);
        require(!scalars.windows(2).any(follows))?;
        let work = bundles::work_of(self.f, scalars)?;
        let active = scalars[work.passive.trailing_ones() as usize].as_inst()?;
        let at = self.after(scalars, body.block_of(active)).filter(|&at| body.op(at) != Op::Phi)?;
        let is_available = |&scalar: &Value| self.context.dominators.available_at(body, scalar, at);
        require(work.passive == 0 || scalars.iter().all(is_available))?;
        let mut operands = SmallVec::new();
        for (index, bundle) in work.operands.iter().enumerate() {
            let is_shared_condition = work.operation.opcode == Opcode::Plain(Op::Select)
                && work.alternate.is_none()
                && index == 0
                && bundle.iter().all(|&condition| condition == bundle[0]);
            let is_scalar = work.operation.needs_scalar(index) || is_shared_condition;
            operands.push(if is_scalar { self.add_ready(bundle[0], at) } else { self.grow(bundle, at, depth) });
        }
        Some(self.add(Node { operands, ..Node::new(Kind::Apply(work), scalars.into(), at) }))
    }

    /// Phis of one block.
    fn merged(&mut self, scalars: &[Value], _at: Inst, depth: u32) -> Option<usize> {
        let body = &*self.f.body;
        let first = scalars[0].as_inst().filter(|&first| body.op(first) == Op::Phi)?;
        let block = body.block_of(first);
        let sources = body.incoming_blocks(first);
        let is_beside =
            |scalar: &Value| scalar.as_inst().filter(|&phi| body.op(phi) == Op::Phi && body.block_of(phi) == block);
        let phis: SmallVec<[Inst; 8]> = scalars.iter().map(is_beside).collect::<Option<_>>()?;
        let has_room = |&from: &Block| {
            self.context.dominators.is_reachable(from)
                && body.terminator(from).is_some_and(|last| matches!(body.op(last), Op::Br | Op::CondBr | Op::Switch))
        };
        require(sources.len() <= MAX_PHI_ENTRIES && sources.iter().all(has_room) && body.pad(block).is_none())?;
        require(scalars.iter().all(|scalar| !self.owners.contains_key(scalar)))?;

        let at = body.first_non_phi(block)?;
        let node = self.add(Node::new(Kind::Phi, scalars.into(), at));
        for (entry, &from) in sources.iter().enumerate() {
            // Several edges from one block must bring one value.
            let operand = match sources[..entry].iter().position(|&earlier| earlier == from) {
                Some(earlier) => self.nodes[node].operands[earlier],
                None => {
                    let bundle: Bundle =
                        phis.iter().map(|&phi| body.incoming_value(phi, from)).collect::<Option<_>>()?;
                    self.grow(&bundle, body.terminator(from)?, depth)
                }
            };
            self.nodes[node].operands.push(operand);
        }
        Some(node)
    }

    /// Two bundles of half the lanes, each of one kind, and a shuffle that joins them.
    fn split(&mut self, scalars: &[Value], at: Inst, depth: u32) -> Option<usize> {
        let body = &*self.f.body;
        let half = scalars.len() / 2;
        require(half >= 2 && scalars.len().is_multiple_of(2))?;
        let first = Address::of(self.f, scalars[0]);
        let is_like_first = |&scalar: &Value| match &first {
            Some(first) => Address::of(self.f, scalar)
                .and_then(|own| first.elements_to(&own))
                .is_some_and(|it| it.unsigned_abs() < half as u64),
            None => bundles::kind(body, scalar) == bundles::kind(body, scalars[0]),
        };
        let mut is_first: SmallVec<[bool; 8]> = scalars.iter().map(is_like_first).collect();
        match is_first.iter().filter(|&&is_first| is_first).count() {
            count if count == half => {}
            // Alike scalars have had their chance together.
            count if count == scalars.len() && first.is_none() => return None,
            _ => is_first = (0..scalars.len()).map(|lane| lane < half).collect(),
        }
        let mut halves = [Bundle::new(), Bundle::new()];
        let mut mask = Mask::new();
        for (&scalar, is_first) in scalars.iter().zip(is_first) {
            let side = usize::from(!is_first);
            mask.push(Some((side * half + halves[side].len()) as u32));
            halves[side].push(scalar);
        }
        let operands = halves.map(|half| self.grow(&half, at, depth));
        require(operands.iter().any(|&operand| !matches!(self.nodes[operand].kind, Kind::Gather)))?;
        Some(self.add_shuffle(scalars, &operands, mask, at))
    }
}
