//! Computes integers in the narrowest type that their bits need, so that more lanes fit a register.
//!
//! ```text
//! trunc i8 (lshr (add (zext i32 %a), (zext i32 %b)), 1)  =>  trunc i8 (lshr (add (zext i16 %a), (zext i16 %b)), 1)
//! ```
//!
//! Each user asks for some low bits of an operand, and each node gets those right. The low bits of a sum need only the
//! low bits of its operands. A comparison or a division needs all, and narrows only if its operands fit.

use hone_analysis::FunctionView;
use hone_analysis::pattern::with_constant;
use hone_edit::require;
use hone_ir::{BinaryOp, CastOp, Flags, Intrinsic, Map, Op, Type, Value};

use super::graph::{Graph, Id, Node, Row};
use crate::operation::{Opcode, Operation};

/// The fewest bits that a lane gets.
pub const NARROWEST: u32 = 8;

/// How an operation is done instead.
#[derive(Clone, Copy)]
struct Narrowing {
    opcode: Opcode,
    /// The type of its integer operands.
    width: u32,
    /// How many of their low bits must be right.
    asked: u32,
}

struct Narrower<'a> {
    f: FunctionView<'a>,
    graph: Graph,
    resized: Map<(Id, u32), Id>,
}

/// `None` if nothing can get narrower.
pub fn narrowed(f: FunctionView<'_>, graph: &Graph) -> Option<Graph> {
    let cast_of = |id: Id| graph[id].operation().and_then(Operation::as_cast);
    let is_resize = |&id: &Id| matches!(cast_of(id), Some(CastOp::Trunc | CastOp::ZExt | CastOp::SExt));
    require(graph.order.iter().any(is_resize))?;
    // A question looks only a few operands deep, but builds on the answers that are stored.
    for value in graph.order.iter().filter_map(|&id| graph[id].source) {
        f.facts().fact(value);
    }
    let mut narrower = Narrower { f, graph: graph.clone(), resized: Map::default() };
    let narrowings = narrower.plan();
    require(!narrowings.is_empty())?;
    for (id, narrowing) in narrowings.into_iter().rev() {
        narrower.rewrite(id, narrowing);
    }
    narrower.graph.sort().ok()?;
    Some(narrower.graph)
}

/// How many bits hold an integer, as an unsigned and as a signed number.
pub fn bits_of(f: FunctionView<'_>, value: Value) -> [u32; 2] {
    let facts = f.facts();
    let width = f.body.ty(value).int_width().unwrap_or(0);
    let unsigned = facts.known_bits(value).max_active_bits().min(facts.range(value, false).max(false).active_bits());
    let unsigned = unsigned.min(bits_of_blend(f, value).unwrap_or(width));
    let range = facts.range(value, true);
    let signed = range.min(true).significant_bits().max(range.max(true).significant_bits());
    [unsigned, signed.min(width + 1 - facts.sign_bits(value)).min(unsigned + 1)]
}

/// `a × t + b × (K - t)` is at most `K` times the greater of the two, though each product alone may be that much.
fn bits_of_blend(f: FunctionView<'_>, sum: Value) -> Option<u32> {
    let (body, facts) = (f.body, f.facts());
    let most = |value: Value| facts.range(value, false).max(false).to_u64();
    let (sum, rounding) = match with_constant(body, sum, BinaryOp::Add) {
        Some((sum, rounding)) => (sum, rounding.to_u64()),
        None => (sum, Some(0)),
    };
    let [left, right] =
        body.matches(sum, Op::Binary(BinaryOp::Add))?.map(|term| body.matches(term, Op::Binary(BinaryOp::Mul)));
    let narrow = |value: Value| body.matches(value, Op::Cast(CastOp::ZExt)).map_or(value, |[narrow]| narrow);
    // The whole of which two weights are the parts.
    let whole = |weight: Value, rest: Value| {
        let (weight, rest) = (narrow(weight), narrow(rest));
        let whole = match body.matches(rest, Op::Binary(BinaryOp::Sub)) {
            Some([whole, part]) => f.ctx.as_int(whole).filter(|_| narrow(part) == weight)?,
            None => {
                let (part, mask) = with_constant(body, rest, BinaryOp::Xor)?;
                require(narrow(part) == weight && mask.is_mask())?;
                mask
            }
        };
        whole.to_u64().filter(|&whole| most(weight).is_some_and(|most| most <= whole) && facts.is_not_undef(weight))
    };
    let orders = |[a, b]: [Value; 2]| [(a, b), (b, a)];
    let (left, right) = (orders(left?), orders(right?));
    let mut pairings = left.into_iter().flat_map(|left| right.map(|right| (left, right)));
    let bound = pairings.find_map(|((a, weight), (b, rest))| {
        let total_weight = whole(weight, rest).or_else(|| whole(rest, weight))?;
        let largest = most(a)?.max(most(b)?);
        total_weight.checked_mul(largest)?.checked_add(rounding?)
    });
    Some(u64::BITS - bound?.leading_zeros())
}

/// Whether an operand has the type that the operation works in.
fn is_data(operation: Operation, index: usize) -> bool {
    !operation.allows_scalar(index)
}

impl Narrower<'_> {
    fn width(&self, id: Id) -> u32 {
        self.graph[id].ty.int_width().unwrap_or(0)
    }

    /// The width in which an operation works.
    fn operand_width(&self, id: Id) -> u32 {
        let is_comparison =
            self.graph[id].operation().is_some_and(|it| matches!(it.opcode, Opcode::Plain(Op::ICmp(_))));
        self.width(if is_comparison { self.graph[id].operands[0] } else { id })
    }

    /// Users come first.
    fn plan(&self) -> Vec<(Id, Narrowing)> {
        let mut asked = vec![0; self.graph.rows.len()];
        let mut narrowings = Vec::new();
        self.graph.outputs().for_each(|output| asked[output.0] = u32::MAX);
        for &id in self.graph.order.iter().rev() {
            let row = &self.graph[id];
            let narrowing = self.narrowing(id, asked[id.0].clamp(1, self.width(id).max(1)));
            for (index, input) in row.inputs().enumerate() {
                let own = narrowing.filter(|_| row.operation().is_some_and(|operation| is_data(operation, index)));
                asked[input.0] = asked[input.0].max(own.map_or(u32::MAX, |narrowing| narrowing.asked));
            }
            narrowings.extend(narrowing.map(|narrowing| (id, narrowing)));
        }
        narrowings
    }

    /// How many bits hold the operands, as unsigned and as signed numbers.
    fn fit(&self, operands: &[Id]) -> [u32; 2] {
        let of_one = |&id: &Id| self.graph[id].source.map_or([self.width(id); 2], |value| bits_of(self.f, value));
        operands.iter().map(of_one).fold([1, 1], |most, bits| [most[0].max(bits[0]), most[1].max(bits[1])])
    }

    /// The narrowest way to get so many low bits of a node right.
    fn narrowing(&self, id: Id, asked: u32) -> Option<Narrowing> {
        use BinaryOp::*;
        use Intrinsic::{Abs, Smax, Smin, Umax, Umin};
        let row = &self.graph[id];
        let full = self.operand_width(id);
        require(full >= NARROWEST)?;
        let opcode = row.operation()?.opcode;
        let round = |bits: u32| bits.next_power_of_two().max(NARROWEST).min(full);
        // It is done on so many low bits.
        let low = |bits: u32| Narrowing { opcode, width: round(bits), asked: bits.min(full) };
        // It is done exactly, on operands that fit.
        let whole = |opcode: Opcode, bits: u32| {
            let width = round(bits.max(asked));
            (width < full).then_some(Narrowing { opcode, width, asked: width })
        };
        let narrower = |a: Option<Narrowing>, b: Option<Narrowing>| a.into_iter().chain(b).min_by_key(|it| it.width);
        let constant = row.operands.get(1).and_then(|&second| self.f.ctx.as_int(self.graph[second].source?));
        let amount = constant.as_ref().and_then(|constant| constant.shift_amount());
        let binary = |op: BinaryOp| Opcode::Plain(Op::Binary(op));

        match opcode {
            Opcode::Plain(Op::ICmp(predicate)) => {
                let [unsigned, signed] = self.fit(&row.operands);
                narrower(whole(opcode, signed), whole(Opcode::Plain(Op::ICmp(predicate.unsigned())), unsigned))
            }
            Opcode::Plain(Op::Cast(CastOp::Trunc)) => Some(low(asked)),
            _ if asked == full => None,
            Opcode::Plain(Op::Cast(CastOp::ZExt | CastOp::SExt) | Op::Select) => Some(low(asked)),
            Opcode::Plain(Op::Binary(Add | Sub | Mul | And | Or | Xor)) => Some(low(asked)),
            Opcode::Plain(Op::Binary(Shl)) => Some(low(asked.max(amount? + 1))),
            Opcode::Plain(Op::Binary(op @ (LShr | AShr))) => {
                let [unsigned, signed] = self.fit(&row.operands[..1]).map(|bits| bits.max(amount.unwrap_or(full) + 1));
                let exact = narrower(whole(binary(LShr), unsigned), whole(opcode, signed).filter(|_| op == AShr));
                narrower(Some(low(asked + amount?)), exact)
            }
            Opcode::Plain(Op::Binary(op @ (UDiv | URem | SDiv | SRem))) if constant.as_ref()?.is_positive() => {
                let [unsigned, signed] = self.fit(&row.operands);
                let as_unsigned = whole(binary(if matches!(op, UDiv | SDiv) { UDiv } else { URem }), unsigned);
                narrower(as_unsigned, whole(opcode, signed).filter(|_| matches!(op, SDiv | SRem)))
            }
            Opcode::Intrinsic(extreme @ (Smin | Smax | Umin | Umax)) => {
                let [unsigned, signed] = self.fit(&row.operands);
                let as_unsigned = Opcode::Intrinsic(if matches!(extreme, Smin | Umin) { Umin } else { Umax });
                narrower(whole(opcode, signed), whole(as_unsigned, unsigned))
            }
            Opcode::Intrinsic(Abs) => whole(opcode, self.fit(&row.operands[..1])[1] + 1),
            _ => None,
        }
    }

    /// Its operands have been rewritten.
    fn rewrite(&mut self, id: Id, Narrowing { mut opcode, width, .. }: Narrowing) {
        let old = self.graph[id].operation().expect("only operations narrow");
        let ty = if matches!(opcode, Opcode::Plain(Op::ICmp(_))) { Type::I1 } else { Type::int(width) };
        for index in (0..self.graph[id].operands.len()).filter(|&index| is_data(old, index)) {
            let operand = self.graph[id].operands[index];
            match old.as_cast() {
                Some(CastOp::ZExt | CastOp::SExt) if self.width(operand) < width => {}
                Some(_) => {
                    // A cast to its own type stands for its operand.
                    opcode = Opcode::Plain(Op::Cast(CastOp::BitCast));
                    self.graph[id].operands[index] = self.resize(operand, width);
                }
                None => self.graph[id].operands[index] = self.resize(operand, width),
            }
        }
        self.graph[id].node = Node::Apply(Operation { opcode, ty, flags: Flags::NONE });
        self.graph[id].ty = ty;
    }

    /// A node with the same low bits.
    fn resize(&mut self, id: Id, width: u32) -> Id {
        let own = self.width(id);
        let ty = Type::int(width);
        if own == width {
            return id;
        }
        if let Some(&known) = self.resized.get(&(id, width)) {
            return known;
        }
        let new = match self.graph[id].node {
            Node::Invariant(value) if let Some(constant) = self.f.ctx.as_int(value) => {
                self.graph.constant(self.f.ctx.scalar_int(&constant.zext_or_trunc(width)), ty)
            }
            node @ Node::Induction(_) if width < own => self.graph.add(Row::new(node, ty, &[])),
            _ => self.graph.apply(Op::Cast(if width < own { CastOp::Trunc } else { CastOp::ZExt }), ty, &[id]),
        };
        self.resized.insert((id, width), new);
        new
    }
}
