//! What is known of values: bits, ranges, order, float classes and poison.
//!
//! An answer holds for every lane, and for every choice of undef, unless a value asked about is poison. A value of
//! up to 64 bits has one stored [`Fact`](hone_num::Fact). Other queries look a bounded way up the operands.

mod bits;
mod cache;
mod conditions;
mod declared;
mod float;
mod guards;
mod implied;
mod non_zero;
mod order;
mod poison;
mod range;
mod sign_bits;
mod word;

pub use bits::binary_bits;
pub use cache::FactCache;
pub use float::forbidden_classes;
use hone_ir::{ApInt, Block, Body, Context, Flags, Global, Inst, Module, Op, Value};
use hone_num::{FloatEnv, NoWrap};
use smallvec::SmallVec;

use crate::Dominators;

/// How many operands away a query may look.
const MAX_DEPTH: u32 = 6;
/// Depths to start from, for a side question that may look only so far.
const ONE_STEP_LEFT: u32 = MAX_DEPTH - 1;
const TWO_STEPS_LEFT: u32 = MAX_DEPTH - 2;
const THREE_STEPS_LEFT: u32 = MAX_DEPTH - 3;
const MAX_PHI_INPUTS: usize = 16;
/// How many `insertelement`s are searched for a lane.
const MAX_INSERTIONS: usize = 16;
/// A shuffle that takes its lanes from more values counts as a choice between its two operands.
const MAX_SHUFFLE_SOURCES: usize = 4;

/// Answers questions about the values of one function. It is cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    module: &'a Module,
    function: &'a Global,
    body: &'a Body,
    ctx: &'a Context,
    env: FloatEnv,
    dominators: Option<&'a Dominators>,
    cache: Option<&'a FactCache>,
    /// The place whose governing branches and assumptions count.
    at: Option<Inst>,
    /// The answer will replace all the uses that it speaks of, so it may take an undef to be one value.
    picks_undef: bool,
    /// The question is about the bound in a test, so the bounds in further tests are not asked about.
    is_bound: bool,
}

/// A value that a phi or select may yield.
#[derive(Clone, Copy)]
struct Choice<'a> {
    value: Value,
    /// Facts where the value is chosen, and the depth to go on with.
    facts: Facts<'a>,
    depth: u32,
    /// A condition and the outcome that it has when the value is chosen.
    guard: Option<(Value, bool)>,
}

impl<'a> Facts<'a> {
    pub fn new(module: &'a Module, function: &'a Global, body: &'a Body, env: FloatEnv) -> Facts<'a> {
        let ctx = body.ctx();
        Facts {
            module,
            function,
            body,
            ctx,
            env,
            dominators: None,
            cache: None,
            at: None,
            picks_undef: false,
            is_bound: false,
        }
    }

    /// For the steps of a recurrence. A guard speaks only of the present iteration.
    fn in_any_iteration(&self) -> Facts<'a> {
        Facts { at: None, ..*self }
    }

    /// Without dominators, only the branch into a block's own single predecessor chain counts.
    pub fn with_dominators(self, dominators: &'a Dominators) -> Facts<'a> {
        Facts { dominators: Some(dominators), ..self }
    }

    pub fn with_cache(self, cache: &'a FactCache) -> Facts<'a> {
        Facts { cache: Some(cache), ..self }
    }

    /// The answers then need to hold only when `inst` runs.
    #[inline]
    pub fn at(self, inst: Inst) -> Facts<'a> {
        Facts { at: self.body.is_placed(inst).then_some(inst), ..self }
    }

    fn folder(&self) -> hone_fold::Folder<'a> {
        hone_fold::Folder::new(self.module, self.env)
    }

    /// The bits of an integer, of a pointer's representation, or of a lane of a vector of them.
    #[inline]
    fn width(&self, value: Value) -> u32 {
        let ty = self.body.ty(value);
        ty.int_width().unwrap_or_else(|| self.lane_width(ty))
    }

    fn lane_width(&self, ty: hone_ir::Type) -> u32 {
        let scalar = self.ctx.scalar(ty);
        match scalar.address_space() {
            Some(_) => self.module.layout().pointer_bits(scalar),
            None => self.ctx.scalar_bits(scalar).unwrap_or(1),
        }
    }

    #[inline]
    fn int(&self, value: Value) -> Option<ApInt> {
        self.ctx.as_int_or_poison(value)
    }

    fn is_pointer(&self, value: Value) -> bool {
        self.ctx.scalar(self.body.ty(value)).is_pointer()
    }

    #[inline]
    fn has(&self, value: Value, flags: Flags) -> bool {
        self.body.flags(value).contains(flags)
    }

    fn no_wrap(&self, value: Value) -> NoWrap {
        no_wrap_of(self.body.flags(value))
    }

    /// Whether two uses are sure to see one value.
    fn same(&self, a: Value, b: Value) -> bool {
        if a == b {
            self.note(cache::Limits::UNDEF);
        }
        a == b && (self.picks_undef || self.is_not_undef(a))
    }

    /// The distinct lanes of a constant, poison aside. `None` for other values.
    #[inline]
    fn constant_lanes(&self, value: Value) -> Option<SmallVec<[Value; 4]>> {
        let constant = value.as_const()?;
        let lanes: SmallVec<[Value; 4]> = match self.ctx.const_kind(constant) {
            hone_ir::ConstKind::Aggregate(lanes) => lanes.iter().map(|&lane| lane.into()).collect(),
            _ => smallvec::smallvec![self.ctx.splat_value(constant).unwrap_or(constant).into()],
        };
        Some(lanes.into_iter().filter(|&lane| !self.ctx.is_poison(lane)).collect())
    }

    /// The values of which each lane of `value` is a copy of some lane, if it only chooses or moves lanes.
    fn choices(&self, value: Value, depth: u32) -> Option<SmallVec<[Choice<'a>; 2]>> {
        use hone_ir::Intrinsic::*;
        let plain = |value| Choice { value, facts: *self, depth: depth + 1, guard: None };
        let mut choices: SmallVec<[Choice<'a>; 2]> = SmallVec::new();
        match self.body.def(value) {
            (Op::Select, &[condition, a, b]) => {
                let arm = |(arm, outcome)| Choice { guard: Some((condition, outcome)), ..plain(arm) };
                choices.extend([(a, true), (b, false)].map(arm));
            }
            (Op::Phi, inputs) if inputs.len() <= MAX_PHI_INPUTS && depth + 1 < MAX_DEPTH => {
                let phi = value.as_inst()?;
                for (input, from) in self.body.incoming(phi).filter(|&(input, _)| input != value) {
                    // The input may be from an earlier trip round a loop, of which today's conditions say nothing.
                    let facts = Facts { at: self.body.terminator(from), ..*self };
                    let guard = self.edge_condition(from, self.body.block_of(phi));
                    choices.push(Choice { value: input, facts, depth: ONE_STEP_LEFT, guard });
                }
            }
            (Op::Freeze, &[source]) if self.is_well_defined(source) => choices.push(plain(source)),
            (Op::ExtractElement, &[vector, index]) => {
                let scalar = self.ctx.as_u64(index).and_then(|lane| self.lane_source(vector, lane));
                choices.push(plain(scalar.unwrap_or(vector)));
            }
            (Op::InsertElement, &[vector, element, _]) => choices.extend([element, vector].map(plain)),
            (Op::ShuffleVector(mask), &[a, b]) => {
                let length = self.ctx.lanes(self.body.ty(a))?.min;
                for lane in self.ctx.mask_lanes(mask).flatten() {
                    let (vector, lane) = if lane < length { (a, lane) } else { (b, lane - length) };
                    let source = self.lane_source(vector, lane.into()).unwrap_or(vector);
                    if choices.iter().all(|known| known.value != source) {
                        choices.push(plain(source));
                    }
                    if choices.len() > MAX_SHUFFLE_SOURCES {
                        return Some([a, b].map(plain).into());
                    }
                }
            }
            (Op::Call(_) | Op::Invoke(_), _) => choices.push(plain(match self.body.intrinsic(value) {
                Some(VectorReverse | VectorExtract | Expect | ExpectWithProbability | ArithmeticFence | SsaCopy)
                | Some(VectorReduceSmin | VectorReduceSmax | VectorReduceUmin | VectorReduceUmax) => {
                    self.body.operand(value, 0)
                }
                _ => self.returned_argument(value)?,
            })),
            _ => return None,
        }
        if self.body.op(value) != Op::Phi {
            self.note(cache::Limits::VERSION);
        }
        choices.retain(|choice| !self.ctx.is_poison(choice.value));
        (!choices.is_empty()).then_some(choices)
    }

    /// The scalar that a lane of a constant or of a chain of insertions holds.
    fn lane_source(&self, mut vector: Value, lane: u64) -> Option<Value> {
        for _ in 0..MAX_INSERTIONS {
            let Some([rest, element, index]) = self.body.matches(vector, Op::InsertElement) else { break };
            if self.ctx.as_u64(index)? == lane {
                return Some(element);
            }
            vector = rest;
        }
        Some(self.ctx.member(vector.as_const()?, lane)?.into())
    }

    /// The condition of the branch from one block to another, with the outcome that takes this edge.
    fn edge_condition(&self, from: Block, to: Block) -> Option<(Value, bool)> {
        let (condition, if_true, if_false) = self.body.as_cond_br(self.body.terminator(from)?)?;
        (if_true != if_false).then_some((condition, if_true == to))
    }
}

#[inline]
fn no_wrap_of(flags: Flags) -> NoWrap {
    NoWrap { unsigned: flags.contains(Flags::NUW), signed: flags.contains(Flags::NSW) }
}

impl Choice<'_> {
    /// Whether the guard speaks of the very value that is chosen. A branch on undef cannot happen, but a select can.
    fn trusts_guard(&self, chooser: Value) -> bool {
        self.facts.body.op(chooser) == Op::Phi || self.facts.is_not_undef(self.value)
    }
}
