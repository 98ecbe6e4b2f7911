//! The conditions that hold at each place, and which of them bear on a question.

use std::cell::OnceCell;

use hone_analysis::conditions::{Outcome, each_part};
use hone_analysis::pattern::{as_checked, as_field, as_icmp};
use hone_analysis::{Dominators, FunctionView, require};
use hone_ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Intrinsic, Op, SideTable, Value};
use smallvec::SmallVec;

use super::induction::{Induction, LoopTest};
use super::reading::{MAX_DEPTH, parts, width};

/// How many of the conditions above a place are looked at, the nearest first.
const MAX_VISIBLE: usize = 64;
/// How many of them go into a proof.
const MAX_CHOSEN: usize = 16;
/// How many conditions may lie between a question and one that is chosen.
const MAX_LINKS: usize = 4;
const MAX_LEAVES: usize = 6;
/// A question of more variables is costly, and hardly ever decided.
const MAX_PROMISING_LEAVES: usize = 5;
const MAX_LOOP_TESTS: usize = 4;
/// How many steps the search for the leaves of one value may take.
const MAX_LEAF_STEPS: usize = 4 * MAX_LEAVES;

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Compare {
        predicate: IntPredicate,
        same_sign: bool,
    },
    /// The operation does not overflow.
    Fits {
        op: BinaryOp,
        signed: bool,
    },
}

/// A statement about two integers or pointers.
#[derive(Clone, Copy)]
pub struct Claim {
    pub relation: Relation,
    pub operands: [Value; 2],
}

type Claims = SmallVec<[Claim; 2]>;

impl Claim {
    pub fn comparison(predicate: IntPredicate, operands: [Value; 2]) -> Claim {
        Claim { relation: Relation::Compare { predicate, same_sign: false }, operands }
    }

    /// What holds exactly when a test has this outcome.
    pub fn of(f: FunctionView, (test, outcome): Outcome) -> Option<Claim> {
        let (relation, a, b) = if let Some((predicate, a, b)) = as_icmp(f.body, test) {
            let same_sign = f.body.flags(test).contains(Flags::SAMESIGN);
            (Relation::Compare { predicate: predicate.inverse_if(!outcome), same_sign }, a, b)
        } else {
            let (op, signed, a, b) = as_checked(f.body, as_field(f.body, test, 1).filter(|_| !outcome)?)?;
            (Relation::Fits { op, signed }, a, b)
        };
        width(f, a).map(|_| Claim { relation, operands: [a, b] })
    }

    pub fn predicate(&self) -> Option<IntPredicate> {
        if let Relation::Compare { predicate, .. } = self.relation { Some(predicate) } else { None }
    }

    pub fn is_equality(&self) -> bool {
        self.predicate().is_some_and(IntPredicate::is_equality)
    }

    /// Whether it bounds one variable by another.
    fn is_link(&self) -> bool {
        self.predicate() != Some(IntPredicate::Ne) && !self.operands.iter().any(|operand| operand.is_const())
    }

    pub fn is_signed(&self) -> bool {
        match self.relation {
            Relation::Compare { predicate, .. } => predicate.is_signed(),
            Relation::Fits { signed, .. } => signed,
        }
    }
}

/// The variables that some values are computed from.
#[derive(Clone, Default)]
struct Leaves {
    values: SmallVec<[Value; 4]>,
    /// A bit for each, to tell most sets apart at once.
    digest: u64,
}

impl Leaves {
    fn of(f: FunctionView, values: &[Value]) -> Leaves {
        let mut leaves = Leaves::default();
        values.iter().for_each(|&value| leaves.gather(f, value, 0, &mut { MAX_LEAF_STEPS }));
        leaves
    }

    fn gather(&mut self, f: FunctionView, value: Value, depth: u32, steps_left: &mut usize) {
        let is_number = value.is_const() && (f.body.ty(value).is_int() || f.ctx.is_zero(value));
        if is_number || *steps_left == 0 || self.values.len() >= MAX_LEAVES {
            return;
        }
        *steps_left -= 1;
        let parts = if depth < MAX_DEPTH { parts(f, value) } else { SmallVec::new() };
        if parts.is_empty() || f.body.op(value) == Op::Phi {
            self.insert(value);
        }
        parts.into_iter().for_each(|part| self.gather(f, part, depth + 1, steps_left));
    }

    fn insert(&mut self, value: Value) {
        if !self.values.contains(&value) {
            self.values.push(value);
            self.digest |= 1 << (value.row().unwrap_or(0) % 64);
        }
    }

    fn add(&mut self, other: &Leaves) {
        other.values.iter().for_each(|&value| self.insert(value));
    }

    fn meets(&self, other: &Leaves) -> bool {
        self.digest & other.digest != 0 && self.values.iter().any(|value| other.values.contains(value))
    }
}

/// The conditions that hold at a place, as the index of the nearest.
pub type Path = Option<u32>;

struct Condition {
    claim: Claim,
    outer: Path,
    /// The nearest that is a [link](Claim::is_link), which may be this one.
    link: Path,
    /// The assumption that states it, if it does not hold in all of its block.
    since: Option<Inst>,
    leaves: OnceCell<Leaves>,
}

/// What a proof may use.
#[derive(Default)]
pub struct Evidence {
    pub claims: SmallVec<[Claim; 8]>,
    pub loop_tests: SmallVec<[LoopTest; 2]>,
}

/// A tree of conditions that follows the dominator tree.
pub struct Conditions<'a> {
    f: FunctionView<'a>,
    all: Vec<Condition>,
    at_end: SideTable<Block, Path>,
}

impl<'a> Conditions<'a> {
    pub fn new(f: FunctionView<'a>, dominators: &Dominators) -> Conditions<'a> {
        let body = f.body;
        let mut conditions = Conditions { f, all: Vec::new(), at_end: SideTable::with_len(body.block_bound()) };
        let has_assumptions = body.may_call(Intrinsic::Assume);
        for &block in dominators.preorder() {
            let mut path = None;
            if let Some(above) = dominators.immediate(block) {
                path = conditions.at_end[above];
                if dominators.edge_dominates(body, above, block, block) {
                    path = conditions.push(path, claims_on_edge(f, above, block), None);
                }
            }
            for call in body.insts(block).take_while(|_| has_assumptions) {
                if body.intrinsic(call) == Some(Intrinsic::Assume) {
                    path = conditions.push(path, claims_of(f, (body.operand(call, 0), true)), Some(call));
                }
            }
            conditions.at_end[block] = path;
        }
        conditions
    }

    fn push(&mut self, path: Path, claims: Claims, since: Option<Inst>) -> Path {
        claims.into_iter().fold(path, |outer, claim| {
            let own = Some(self.all.len() as u32);
            let link = if claim.is_link() { own } else { self.nearest(outer).and_then(|outer| outer.link) };
            self.all.push(Condition { claim, outer, link, since, leaves: OnceCell::new() });
            own
        })
    }

    /// The path on which a condition has an outcome as well.
    pub fn given(&mut self, path: Path, outcome: Outcome) -> Path {
        self.push(path, claims_of(self.f, outcome), None)
    }

    fn nearest(&self, path: Path) -> Option<&Condition> {
        Some(&self.all[path? as usize])
    }

    /// The conditions of a path, the nearest first.
    fn along(&self, path: Path) -> impl Iterator<Item = &Condition> {
        std::iter::successors(self.nearest(path), |condition| self.nearest(condition.outer)).take(MAX_VISIBLE)
    }

    /// What holds whenever an instruction runs.
    pub fn at(&self, inst: Inst) -> Path {
        let (body, block) = (self.f.body, self.f.body.block_of(inst));
        let is_ahead = |call: Inst| body.block_of(call) == block && !body.comes_before(call, inst);
        let Some(last) = self.at_end[block].filter(|&last| self.all[last as usize].since.is_some_and(is_ahead)) else {
            return self.at_end[block];
        };
        // The assumptions of a block lie side by side, in order, and after those of the blocks above it.
        let is_passed = |condition: &Condition| !condition.since.is_some_and(is_ahead);
        self.all[self.all[..last as usize].partition_point(is_passed)].outer
    }

    fn leaves<'c>(&self, condition: &'c Condition) -> &'c Leaves {
        condition.leaves.get_or_init(|| Leaves::of(self.f, &condition.claim.operands))
    }

    /// What bears on a question, unless that is too little to try a proof.
    pub fn evidence(&self, question: Claim, path: Path, is_combined: bool) -> Option<Evidence> {
        require(!is_combined || self.is_promising(question, path))?;
        Some(self.choose(Leaves::of(self.f, &question.operands), path))
    }

    /// Whether a proof may tell more than `instcombine` has drawn from ranges. That takes a relation between variables.
    fn is_promising(&self, question: Claim, path: Path) -> bool {
        let operands @ [a, b] = question.operands;
        let is_pointer = self.f.body.ty(a).is_pointer();
        if question.is_equality() && is_pointer {
            return false;
        }
        let nearest_link = |path: Path| self.nearest(self.nearest(path)?.link);
        let links = || std::iter::successors(nearest_link(path), |link| nearest_link(link.outer)).take(MAX_VISIBLE);
        if a.is_const() || b.is_const() {
            let is_sum = matches!(self.f.body.op(a), Op::Binary(BinaryOp::Add | BinaryOp::Sub));
            let leaves = nearest_link(path).filter(|_| is_sum).map(|_| Leaves::of(self.f, &operands));
            return leaves.is_some_and(|leaves| links().any(|link| self.leaves(link).meets(&leaves)));
        }
        let [mut reached, other] = operands.map(|operand| Leaves::of(self.f, &[operand]));
        if reached.values.len() + other.values.len() > MAX_PROMISING_LEAVES {
            return false;
        }
        if reached.meets(&other) {
            reached.add(&other);
            return self.along(path).any(|condition| self.leaves(condition).meets(&reached));
        }
        if is_pointer {
            return false;
        }
        for _ in 0..MAX_LINKS {
            let before = reached.values.len();
            for leaves in links().map(|link| self.leaves(link)) {
                if leaves.meets(&reached) {
                    reached.add(leaves);
                }
            }
            if reached.values.len() == before {
                break;
            }
        }
        reached.meets(&other) || operands.into_iter().any(|operand| self.follows_another(operand))
    }

    /// Whether a value counts the iterations of a loop that another induction variable ends.
    fn follows_another(&self, value: Value) -> bool {
        Induction::of(self.f, value).is_some_and(|own| self.loop_tests(&own).any(|test| test.induction.phi != value))
    }

    /// The conditions that share a variable with what is wanted, or with those, and so on.
    fn choose(&self, mut wanted: Leaves, path: Path) -> Evidence {
        let mut evidence = Evidence::default();
        let mut headers: SmallVec<[Block; 2]> = SmallVec::new();
        let (mut is_chosen, mut seen) = (0u64, 0);
        for _ in 0..MAX_LINKS {
            while let Some(&value) = wanted.values.get(seen) {
                seen += 1;
                let Some(induction) = Induction::of(self.f, value).filter(|it| !headers.contains(&it.header)) else {
                    continue;
                };
                headers.push(induction.header);
                for test in self.loop_tests(&induction).take(MAX_LOOP_TESTS - evidence.loop_tests.len()) {
                    wanted.add(&Leaves::of(self.f, &[test.induction.phi, test.bound]));
                    evidence.loop_tests.push(test);
                }
            }
            for (index, condition) in self.along(path).enumerate() {
                let leaves = self.leaves(condition);
                if is_chosen >> index & 1 == 0 && evidence.claims.len() < MAX_CHOSEN && leaves.meets(&wanted) {
                    is_chosen |= 1 << index;
                    wanted.add(leaves);
                    evidence.claims.push(condition.claim);
                }
            }
            if seen == wanted.values.len() {
                break;
            }
        }
        evidence
    }

    /// The tests of its induction variables that a loop passes before each new iteration.
    fn loop_tests(&self, induction: &Induction) -> impl Iterator<Item = LoopTest> {
        let Induction { header, latch, .. } = *induction;
        let within = self.along(self.at_end[latch]).map(|condition| condition.claim);
        let claims = claims_on_edge(self.f, latch, header).into_iter().chain(within);
        claims.filter_map(move |claim| LoopTest::of(self.f, claim, header))
    }
}

fn claims_of(f: FunctionView, outcome: Outcome) -> Claims {
    let mut claims = SmallVec::new();
    each_part(f.body, outcome, &mut |part, is_leaf| claims.extend(is_leaf.then(|| Claim::of(f, part)).flatten()));
    claims
}

/// What holds on the only edge from one block to another.
fn claims_on_edge(f: FunctionView, from: Block, to: Block) -> Claims {
    let body = f.body;
    let last = body.terminator(from).expect("a block has a terminator");
    if let Some((condition, if_true, _)) = body.as_cond_br(last) {
        return claims_of(f, (condition, if_true == to));
    }
    let is_case = body.op(last) == Op::Switch && body.switch_default(last) != to;
    let edge = is_case.then(|| body.uses(to).find(|&edge| body.user(edge) == last)).flatten();
    let operands = edge.map(|edge| [body.operand(last, 0), body.operand(last, body.operand_index(edge) - 1)]);
    let operands = operands.filter(|operands| width(f, operands[0]).is_some());
    operands.map(|operands| Claim::comparison(IntPredicate::Eq, operands)).into_iter().collect()
}
