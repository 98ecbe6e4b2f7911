//! Restates the body of a loop as a [`Graph`].

use hone_analysis::scev::{InductionVariable, ScalarEvolution};
use hone_analysis::{FunctionView, LoopShape, require};
use hone_ir::{BinaryOp, Block, Flags, Inst, Intrinsic, Map, Md, MdKind, Op, Set, Type, Value};
use smallvec::SmallVec;

use super::assumptions::Assumptions;
use super::graph::{Carried, Frequency, Graph, Id, Induction, Node, Row, Step};
use super::hints::Hints;
use super::joined_stores::Stores;
use super::masks::Mask;
use super::trips::Trips;
use super::{Refusal, ensure, reductions};
use crate::operation::{Operation, inputs, is_lane};

const NO_LANE: Refusal = "it works on vectors or aggregates";
/// Each case of a switch takes a comparison in each trip.
const MAX_CASES: usize = 32;

/// Refuses an instruction that no vector loop can stand for.
pub fn screen(f: FunctionView<'_>, inst: Inst) -> Result<(), Refusal> {
    match f.body.op(inst) {
        Op::Load(access) | Op::Store(access) => {
            ensure(access.is_simple(), "it has a volatile or atomic access")?;
            ensure(f.body.metadata(inst, MdKind::NONTEMPORAL).is_none(), "it has a non-temporal access")?;
            let (pointer, ty) = f.memory().accessed(inst).expect("it is an access");
            ensure(is_lane(ty) && !f.memory().is_swift_error(pointer), NO_LANE)
        }
        Op::Call(_) if is_hint(f, inst) || f.body.intrinsic(inst).is_some_and(Intrinsic::is_lanewise) => Ok(()),
        Op::Call(_) => {
            let is_pure = !f.module.has_side_effects(f.body, inst) && !f.module.may_read(f.body, inst);
            let is_free = || f.legality().can_duplicate(inst) && f.legality().can_hoist(inst);
            ensure(is_pure && is_free(), "it has a call that may have effects or read memory")
        }
        Op::Switch => ensure(f.body.switch_cases(inst).len() <= MAX_CASES, "it has a large switch"),
        Op::Br | Op::CondBr => Ok(()),
        Op::Alloca { .. } | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) | Op::VaArg => {
            Err("it has an atomic operation, an alloca or a va_arg")
        }
        op => ensure(!op.is_terminator() && !op.is_pad(), "it has an exception or a computed jump"),
    }
}

/// Whether a call only tells the optimizer something, so that the vector loop can do without it.
fn is_hint(f: FunctionView<'_>, call: Inst) -> bool {
    use Intrinsic::{Assume, Donothing, NoaliasScopeDecl, Pseudoprobe, Sideeffect};
    matches!(f.body.intrinsic(call), Some(Assume | Donothing | NoaliasScopeDecl | Pseudoprobe | Sideeffect))
}

pub struct Translator<'t, 'a> {
    pub scev: ScalarEvolution<'a>,
    pub shape: LoopShape,
    pub trips: &'t Trips,
    pub assumptions: &'t mut Assumptions<'a>,
    pub graph: Graph,
    /// Each comes after those that lead to it.
    pub blocks: &'a [Block],
    pub positions: Map<Block, usize>,
    /// Of the blocks so far.
    pub masks: Vec<Mask>,
    pub edge_masks: Map<(Block, Block), Mask>,
    pub nodes: Map<Value, Id>,
}

pub fn translate<'a>(
    scev: ScalarEvolution<'a>,
    shape: LoopShape,
    trips: &Trips,
    hints: &Hints,
    assumptions: &mut Assumptions<'a>,
) -> Result<Graph, Refusal> {
    let body = scev.f.body;
    let blocks = scev.loops.blocks(shape.id);
    let mut t = Translator {
        scev,
        shape,
        trips,
        assumptions,
        graph: Graph::default(),
        blocks,
        positions: blocks.iter().copied().zip(0..).collect(),
        masks: Vec::new(),
        edge_masks: Map::default(),
        nodes: Map::default(),
    };

    for phi in body.phis(shape.header) {
        t.header_phi(phi, hints)?;
    }
    let post_dominators = t.post_dominators()?;
    let joined: Vec<Option<Stores>> = blocks.iter().map(|&block| t.stores_before(block)).collect();
    let moved: Set<Inst> = joined.iter().flatten().flatten().copied().collect();
    for (&block, stores) in blocks.iter().zip(&joined) {
        let mask = t.block_mask(block, &post_dominators);
        let frequency = if mask.is_some() { Frequency::Sometimes } else { Frequency::Always };
        t.masks.push(mask);
        if let Some(stores) = stores {
            t.joined_store(stores, block, mask, frequency);
        }
        let is_done = |inst: &Inst| block == shape.header && body.op(*inst) == Op::Phi || moved.contains(inst);
        for inst in body.insts(block).filter(|inst| !is_done(inst)) {
            t.instruction(inst, mask, frequency)?;
        }
    }
    t.close_carried();
    t.exits()?;
    t.speculate_loads()?;
    let mut graph = t.graph;
    reductions::classify(scev, trips, hints, &mut graph)?;
    graph.sort()?;
    let has_store = graph.accesses.iter().any(|access| access.is_store);
    let has_work = has_store || graph.outputs().any(|output| !graph.is_closed(output));
    ensure(has_work || hints.insists(), "it has no work for vectors")?;
    Ok(graph)
}

impl Translator<'_, '_> {
    pub fn position(&self, block: Block) -> Option<usize> {
        self.positions.get(&block).copied()
    }

    /// A value of the loop has got its node before any user asks.
    pub fn node(&mut self, value: Value) -> Id {
        *self.nodes.entry(value).or_insert_with(|| self.graph.constant(value, self.scev.f.body.ty(value)))
    }

    /// Adds the node of an instruction.
    pub fn define(&mut self, inst: Inst, node: Node, operands: &[Id], frequency: Frequency) -> Id {
        let body = self.scev.f.body;
        let source = Some(inst.into());
        let location = body.location(inst);
        let id = self.graph.add(Row { source, location, frequency, ..Row::new(node, body.ty(inst), operands) });
        self.nodes.insert(inst.into(), id);
        id
    }

    fn header_phi(&mut self, phi: Inst, hints: &Hints) -> Result<(), Refusal> {
        let iv = self.scev.as_induction_variable(phi.into()).expect("the header has two predecessors");
        ensure(is_lane(self.scev.f.body.ty(phi)), NO_LANE)?;
        if let Some(step) = self.even_step(iv).or_else(|| self.float_step(iv, hints)) {
            self.define(phi, Node::Induction(self.graph.inductions.len()), &[], Frequency::Always);
            self.graph.inductions.push(Induction { phi: Some(phi), start: iv.start, step });
        } else {
            let node = self.define(phi, Node::Carried(self.graph.carried.len()), &[], Frequency::Always);
            self.graph.carried.push(Carried { phi, node, next: node, reduction: None });
        }
        Ok(())
    }

    fn even_step(&self, iv: InductionVariable) -> Option<Step> {
        let scev = self.scev;
        let term = scev.term(iv.phi.into())?;
        require(scev.is_sum_with(iv.next, iv.phi, 0))?;
        // Poison in the step must not reach the first iteration.
        Some(Step::Term(scev.frozen(scev.as_affine(term, iv.of)?.1)))
    }

    /// `start + n × step` rounds otherwise than `n` additions do.
    fn float_step(&self, iv: InductionVariable, hints: &Hints) -> Option<Step> {
        let body = self.scev.f.body;
        let (op, step) = match body.def(iv.next) {
            (Op::Binary(op @ (BinaryOp::FAdd | BinaryOp::FSub)), &[own, step]) if own == iv.phi => (op, step),
            (Op::Binary(BinaryOp::FAdd), &[step, own]) if own == iv.phi => (BinaryOp::FAdd, step),
            _ => return None,
        };
        let flags = body.flags(iv.next);
        let may_round = flags.contains(Flags::REASSOC) || hints.is_asked;
        let is_invariant = self.scev.loops.is_invariant(body, iv.of, step);
        (may_round && is_invariant).then_some(Step::Float(op, flags - Flags::POISON_GENERATING, step))
    }

    fn instruction(&mut self, inst: Inst, mask: Mask, frequency: Frequency) -> Result<(), Refusal> {
        let f = self.scev.f;
        let ty = f.body.ty(inst);
        // Whether it may run in lanes after the one that leaves the loop.
        let may_be_extra = !self.trips.uncounted.is_empty();
        match f.body.op(inst) {
            Op::Load(_) => self.access(inst, None, mask, frequency),
            Op::Store(_) => {
                let value = self.node(f.body.operand(inst, 0));
                self.access(inst, Some(value), mask, frequency);
            }
            Op::Br => {}
            Op::CondBr | Op::Switch => {
                let inner = f.body.successors(f.body.block_of(inst)).filter(|&next| self.position(next).is_some());
                self.graph.branches += inner.count() as u32 - 1;
            }
            _ if ty == Type::VOID => {}
            Op::Phi if is_lane(ty) => {
                let entries: SmallVec<[(Value, Block); 4]> = f.body.incoming(inst).collect();
                let blended = self.blend(&entries, f.body.block_of(inst), f.body.location(inst));
                self.nodes.insert(inst.into(), blended);
            }
            op if let Some(operation) = Operation::of(f.body, inst) => {
                let mut operands = self.nodes_of(inputs(f.body, inst));
                if operation.is_division() && !f.legality().is_total(op, f.body.operands(inst)) {
                    ensure(!may_be_extra, "it may divide after an exit that depends on data")?;
                    operands[1] = self.safe_divisor(operands[1], mask);
                }
                self.define(inst, Node::Apply(operation), &operands, frequency);
            }
            Op::Call(_) if is_lane(ty) && !may_be_extra => {
                let operands = self.nodes_of(f.body.operands(inst));
                let id = self.define(inst, Node::Call(inst), &operands, frequency);
                self.graph[id].mask = mask;
            }
            _ => drop(self.define(inst, Node::Unsupported(NO_LANE), &[], frequency)),
        }
        Ok(())
    }

    fn nodes_of(&mut self, values: &[Value]) -> SmallVec<[Id; 3]> {
        values.iter().map(|&value| self.node(value)).collect()
    }

    /// The lanes that do not divide get a divisor of one.
    fn safe_divisor(&mut self, divisor: Id, mask: Mask) -> Id {
        let Some(mask) = mask else { return divisor };
        let ty = self.graph[divisor].ty;
        let one = self.node(self.scev.f.ctx.uint(ty, 1).into());
        self.graph.apply(Op::Select, ty, &[mask, divisor, one])
    }

    /// The value of the edge that a lane has taken into a block, as a chain of selects.
    pub fn blend(&mut self, entries: &[(Value, Block)], block: Block, location: Md) -> Id {
        let mut entries: SmallVec<[(usize, Value); 4]> =
            entries.iter().filter_map(|&(value, from)| Some((self.position(from)?, value))).collect();
        entries.sort_by_key(|entry| entry.0);
        entries.dedup();
        let mut blended = self.node(entries[0].1);
        for &(from, value) in entries[1..].iter().filter(|entry| entry.1 != entries[0].1) {
            let value = self.node(value);
            blended = match self.edge_mask(self.blocks[from], block) {
                Some(mask) => {
                    let select = self.graph.apply(Op::Select, self.graph[value].ty, &[mask, value, blended]);
                    self.graph[select].location = location;
                    select
                }
                None => value,
            };
        }
        blended
    }

    /// Gives each carried value what it gets from the latch.
    fn close_carried(&mut self) {
        for index in 0..self.graph.carried.len() {
            let next = self.scev.f.body.incoming_value(self.graph.carried[index].phi, self.shape.latch);
            self.graph.carried[index].next = self.node(next.expect("the latch leads to the header"));
        }
    }

    /// Notes what the code after the loop takes from it, and which lanes leave early.
    fn exits(&mut self) -> Result<(), Refusal> {
        let body = self.scev.f.body;
        let latch = self.shape.latch;
        self.graph.needs_scalar_end = !self.trips.ends_at_latch;
        if self.trips.ends_at_latch {
            let exit = body.successors(latch).find(|&next| next != self.shape.header).expect("the latch is an exit");
            for phi in body.phis(exit) {
                let value = self.node(body.incoming_value(phi, latch).expect("the latch leads there"));
                self.graph.results.push((phi, value));
            }
        }

        // The scalar loop takes over at the start of the vector in which a lane leaves, so that must have done nothing.
        let mut leaves = None;
        for &branch in &self.trips.uncounted {
            let is_silent = self.graph.carried.is_empty() && self.graph.accesses.iter().all(|access| !access.is_store);
            ensure(is_silent, "it has both effects and an exit that depends on data")?;
            let (condition, stays) = self.scev.staying_condition(self.shape.id, branch).expect("it is an exit");
            let condition = self.node(condition);
            let here = if stays { self.not(condition) } else { condition };
            let always = self.node(Value::TRUE);
            leaves = Some(match leaves {
                Some(earlier) => self.graph.apply(Op::Select, Type::I1, &[earlier, always, here]),
                None => here,
            });
        }
        // The lanes after the first that leaves may be poison.
        self.graph.leaves_early = leaves.map(|leaves| self.graph.apply(Op::Freeze, Type::I1, &[leaves]));
        Ok(())
    }
}
