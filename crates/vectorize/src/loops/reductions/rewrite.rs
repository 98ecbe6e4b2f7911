//! Makes each lane of a reduction's chain work on its own, without what held only in the scalar order.
//!
//! ```text
//! for i: if c[i]: s = i        =>  v = 0; for i: v = c[i..] ? i + 1 : v;  n = reduce.umax(v); s = n ? n - 1 : s
//! for i: s = (s + x[i]) & 255  =>  the same sum in i8
//! ```

use hone_analysis::require;
use hone_analysis::scev::ScalarEvolution;
use hone_ir::{BinaryOp, CastOp, Flags, Float, FloatPredicate, Intrinsic, Op, Type, Value};

use super::{LaneContent, Link, Reduction};
use crate::loops::graph::{Carried, Graph, Id, Induction, Node, Row, Step};
use crate::loops::narrow::{NARROWEST, bits_of};
use crate::loops::trips::Trips;
use crate::operation::{Opcode, Operation};
use crate::reduction::Reducer;

pub(super) struct Rewriter<'r, 'a> {
    pub scev: ScalarEvolution<'a>,
    pub trips: &'r Trips,
    pub graph: &'r mut Graph,
    pub carried: Carried,
    pub links: Vec<(Id, Link)>,
}

impl Rewriter<'_, '_> {
    fn has(&self, id: Id) -> bool {
        id == self.carried.node || self.links.iter().any(|link| link.0 == id)
    }

    fn any(&self, test: fn(Link) -> bool) -> bool {
        self.links.iter().any(|link| test(link.1))
    }

    pub fn rewrite(mut self) -> Option<Reduction> {
        let result = self.graph[self.carried.next].source;
        self.graph[self.carried.node].source = None;
        for &(id, _) in &self.links {
            self.graph[id].source = None;
            if let Node::Apply(operation) = &mut self.graph[id].node {
                // A select may now pass on what the scalar chain had long left behind.
                let is_select = operation.opcode == Opcode::Plain(Op::Select);
                operation.flags &= if is_select { Flags::NSZ } else { Flags::FAST_MATH };
            }
        }
        if self.any(|link| matches!(link, Link::Picks(_))) {
            return self.stamp_picks();
        }

        let mut reducer = self.common_reducer()?;
        if let Some(narrow) = result.and_then(|result| self.in_low_bits(reducer, result)) {
            return Some(narrow);
        }
        let is_and = reducer.operation.as_binary() == Some(BinaryOp::And);
        require(is_and || !self.any(|link| matches!(link, Link::Masks(_))))?;
        // A chain that may skip all its steps promises nothing of its start.
        let may_skip = self.any(|link| matches!(link, Link::Chooses));
        if may_skip {
            reducer.operation.flags -= Flags::NNAN | Flags::NINF | Flags::NSZ;
        }
        let may_be_nan = reducer.operation.ty.is_float() && !reducer.operation.flags.contains(Flags::NNAN);
        let selects_extreme = self.any(|link| matches!(link, Link::SelectsExtreme(_)));
        let lanes = if may_be_nan && self.any(|link| matches!(link, Link::SkipsNan(_))) {
            require(!selects_extreme)?;
            self.quiet_inputs()
        } else if may_be_nan && (selects_extreme || may_skip) {
            LaneContent::PartsOrStart
        } else {
            LaneContent::Parts
        };
        Some(Reduction { reducer, lanes })
    }

    /// The one operation by which all links combine.
    fn common_reducer(&mut self) -> Option<Reducer> {
        let mut common: Option<Reducer> = None;
        for &(id, link) in &self.links {
            let reducer = match link {
                Link::Combines(reducer) | Link::SkipsNan(reducer) | Link::SelectsExtreme(reducer) => reducer,
                Link::ShortCircuits(op, other) => {
                    let operation = Operation::binary(op, Type::I1);
                    let operands = [self.graph[id].operands[0], self.graph.apply(Op::Freeze, Type::I1, &[other])];
                    self.graph[id].node = Node::Apply(operation);
                    self.graph[id].operands = operands[..].into();
                    Reducer::of(operation)?
                }
                Link::Chooses | Link::Compares | Link::Picks(_) | Link::Masks(_) => continue,
            };
            common = Some(common.unwrap_or(reducer).with(reducer)?);
        }
        common
    }

    /// The low bits of a sum, a product or logic need no others. They are all if the result is known to fit them.
    fn in_low_bits(&mut self, reducer: Reducer, result: Value) -> Option<Reduction> {
        let full = reducer.operation.ty.int_width()?;
        let op = reducer.operation.as_binary()?;
        let [unsigned, signed] = self.bits_of_result(op, result).map(|bits| bits.next_power_of_two().max(NARROWEST));
        let width = unsigned.min(signed);
        let ty = Type::int(width);
        require(width < full && self.links.iter().all(|link| !matches!(link.1, Link::Masks(bits) if bits < width)))?;
        self.graph[self.carried.node].ty = ty;
        for &(id, _) in &self.links {
            let operation = self.graph[id].operation()?;
            for index in (0..self.graph[id].operands.len()).filter(|&index| !operation.allows_scalar(index)) {
                let operand = self.graph[id].operands[index];
                if !self.has(operand) {
                    self.graph[id].operands[index] = self.graph.apply(Op::Cast(CastOp::Trunc), ty, &[operand]);
                }
            }
            self.graph[id].node = Node::Apply(Operation { ty, ..operation });
            self.graph[id].ty = ty;
        }
        Some(Reduction {
            reducer: Reducer::of(Operation::binary(op, ty))?,
            lanes: LaneContent::LowBits { signed: signed < unsigned },
        })
    }

    /// Logic makes no bit that none of its inputs has.
    fn bits_of_result(&self, op: BinaryOp, result: Value) -> [u32; 2] {
        let f = self.scev.f;
        let own = bits_of(f, result);
        let Some(iv) = self.scev.as_induction_variable(self.carried.phi.into()).filter(|_| op.is_bitwise()) else {
            return own;
        };
        let steps = self.links.iter().filter(|link| matches!(link.1, Link::Combines(_)));
        let inputs = steps.flat_map(|link| &self.graph[link.0].operands).filter(|&&operand| !self.has(operand));
        let bits = inputs.map(|&input| self.graph[input].source.map_or([u32::MAX; 2], |value| bits_of(f, value)));
        let most = bits.fold(bits_of(f, iv.start), |most, bits| [most[0].max(bits[0]), most[1].max(bits[1])]);
        // A mask may clear a sign bit that the inputs agree on.
        let is_masked = self.any(|link| matches!(link, Link::Masks(_)));
        [own[0].min(most[0]), if is_masked { own[1] } else { own[1].min(most[1]) }]
    }

    /// A signaling NaN may make a lane forget what it had. Any operation may take it as quiet instead.
    fn quiet_inputs(&mut self) -> LaneContent {
        let ctx = self.scev.f.ctx;
        let ty = self.graph[self.carried.node].ty;
        let nan = self.graph.constant(ctx.float(ty, Float::nan(ty.float_format().expect("it is a float"))), ty);
        for &(id, _) in self.links.iter().filter(|link| matches!(link.1, Link::SkipsNan(_))) {
            let index = usize::from(self.has(self.graph[id].operands[0]));
            let input = self.graph[id].operands[index];
            let is_nan = self.graph.apply(Op::FCmp(FloatPredicate::Uno), Type::I1, &[input, input]);
            self.graph[id].operands[index] = self.graph.apply(Op::Select, ty, &[is_nan, nan, input]);
        }
        LaneContent::QuietParts
    }

    /// For a chain that only ever takes one closed value, the lanes note when they last took it.
    fn stamp_picks(&mut self) -> Option<Reduction> {
        let mut picked = None;
        for &(id, link) in &self.links {
            match link {
                Link::Picks(arm) => {
                    let value = self.graph[id].operands[arm];
                    require(*picked.get_or_insert(value) == value)?;
                }
                Link::Chooses => {}
                _ => return None,
            }
        }
        let scev = self.scev;
        let picked = picked.filter(|&picked| self.graph.is_closed(picked))?;
        let (stamp, reducer) = if self.graph.is_uniform(picked) {
            (self.graph.constant(Value::TRUE, Type::I1), Operation::binary(BinaryOp::Or, Type::I1))
        } else {
            let width = if self.trips.max_last < u32::MAX.into() { 32 } else { scev.width(self.trips.whole) };
            let ty = Type::int(width);
            let step = Step::Term(scev.number(width, 1));
            self.graph.inductions.push(Induction { phi: None, start: scev.f.ctx.uint(ty, 1).into(), step });
            let stamp = self.graph.add(Row::new(Node::Induction(self.graph.inductions.len() - 1), ty, &[]));
            (stamp, Operation { opcode: Opcode::Intrinsic(Intrinsic::Umax), ty, flags: Flags::NONE })
        };
        self.graph[self.carried.node].ty = reducer.ty;
        for &(id, link) in &self.links {
            // The scalar recovers from a poison condition at its next pick, which may be in another lane.
            let condition = self.graph.apply(Op::Freeze, Type::I1, &[self.graph[id].operands[0]]);
            let row = &mut self.graph[id];
            row.node = Node::Apply(Operation::plain(Op::Select, reducer.ty));
            row.ty = reducer.ty;
            row.operands[0] = condition;
            if let Link::Picks(arm) = link {
                row.operands[arm] = stamp;
            }
        }
        Some(Reduction { reducer: Reducer::of(reducer)?, lanes: LaneContent::Stamps(picked) })
    }
}
