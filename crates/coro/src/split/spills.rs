//! Carries values across suspensions: stored once where they are made, and loaded or recomputed where they are needed.
//!
//! ```text
//! %n = call i32 @count()              %n = call i32 @count()
//! %m = add i32 %n, 1                  store i32 %n, ptr <field>
//! <suspension>                  =>    <suspension>
//! call void @use(i32 %n, i32 %m)      %n.reload = load i32, ptr <field>
//!                                     %m.again = add i32 %n.reload, 1
//!                                     call void @use(i32 %n.reload, i32 %m.again)
//! ```

use hone_edit::ssa::Variable;
use hone_edit::{Function, Keep, cfg};
use hone_ir::{AttrKind, BinaryOp, Block, Body, Inst, Intrinsic, Map, Op, Position, Value};

use super::flow::{Flow, home};
use super::frame::Frame;
use super::shape::Shape;
use crate::abi;

/// How many instructions in a row are recomputed in place of one spill.
const MAX_RECOMPUTED: u8 = 4;

/// How a value is had after a suspension.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// Every part has it.
    AtHand,
    Spilled,
    /// By so many instructions in a row, which may start at a spilled value.
    Recomputed {
        steps: u8,
        loads: bool,
    },
}

/// A value with uses that a suspension parts from it.
struct Carried {
    value: Value,
    /// By user and operand.
    uses: Vec<(Inst, usize)>,
    landings: Vec<Block>,
}

pub struct Spills {
    sources: Map<Value, Source>,
    carried: Vec<Carried>,
    spilled: Vec<Value>,
}

impl Spills {
    pub fn find(f: &mut Function<'_>, shape: &Shape, flow: &Flow) -> Result<Spills, String> {
        let mut spills = Spills { sources: Map::default(), carried: Vec::new(), spilled: Vec::new() };
        let insts = f.body.reverse_post_order().into_iter().flat_map(|block| f.body.insts(block));
        for value in f.body.args().chain(insts.map(Value::from)) {
            if is_at_hand(f, shape, value) {
                spills.sources.insert(value, Source::AtHand);
                continue;
            }
            let carried = carry(f.body, flow, value);
            let mut source = spills.recomputation(f.body, value);
            if carried.is_some() && source.is_none() {
                check_spillable(f, value)?;
                spills.spilled.push(value);
                source = Some(Source::Spilled);
            }
            spills.sources.extend(source.map(|source| (value, source)));
            spills.carried.extend(carried);
        }
        Ok(spills)
    }

    /// Those that need a field.
    pub fn values(&self) -> &[Value] {
        &self.spilled
    }

    fn source(&self, value: Value) -> Option<Source> {
        if value.is_const() { Some(Source::AtHand) } else { self.sources.get(&value).copied() }
    }

    /// A cheap instruction is done again if at most one of its operands is not at hand.
    fn recomputation(&self, body: &Body, value: Value) -> Option<Source> {
        use BinaryOp::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
        let (op, operands) = body.def(value);
        let is_cheap = matches!(op, Op::Gep(_) | Op::Cast(_) | Op::ICmp(_))
            || matches!(op, Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr));
        let mut others = operands.iter().map(|&it| self.source(it)).filter(|&source| source != Some(Source::AtHand));
        match (others.next(), others.next()) {
            _ if !is_cheap => None,
            (None, _) => Some(Source::Recomputed { steps: 1, loads: false }),
            (Some(Some(Source::Spilled)), None) => Some(Source::Recomputed { steps: 1, loads: true }),
            (Some(Some(Source::Recomputed { steps, loads })), None) if steps < MAX_RECOMPUTED => {
                Some(Source::Recomputed { steps: steps + 1, loads })
            }
            _ => None,
        }
    }

    pub fn insert(&mut self, f: &mut Function<'_>, shape: &Shape, flow: &Flow, frame: &Frame) {
        let stores: Vec<_> =
            self.spilled.iter().map(|&value| (value, store_positions(f, shape, flow, value))).collect();
        for (value, positions) in stores {
            for position in positions {
                let (offset, access) = frame.spill(value).expect("it has a field");
                let mut builder = f.at(position);
                let field = abi::field(&mut builder, shape.frame(), offset);
                builder.store(value, field, access);
            }
            f.count("values spilled");
        }
        // The last go first, so that each is recomputed from operands that are still the original ones.
        for carried in std::mem::take(&mut self.carried).into_iter().rev() {
            self.rewrite_uses(f, shape, flow, frame, carried);
        }
    }

    fn rewrite_uses(&self, f: &mut Function<'_>, shape: &Shape, flow: &Flow, frame: &Frame, carried: Carried) {
        let Carried { value, uses, landings } = carried;
        let loads = !matches!(self.source(value), Some(Source::Recomputed { loads: false, .. }));
        let block_of_use = |body: &Body, (user, index)| body.use_block(body.operand_use(user, index));
        // Where a load would be wrong or would run often, the value comes in a register from the landings.
        let needs_register = |block: Block| loads && (flow.lacks_frame[block] || flow.tight_loop[block].is_some());
        let (in_register, at_use): (Vec<_>, Vec<_>) =
            uses.into_iter().partition(|&used| needs_register(block_of_use(f.body, used)));

        let mut earliest = Map::<Block, Inst>::default();
        for &(user, index) in &at_use {
            let block = block_of_use(f.body, (user, index));
            let point =
                if f.body.op(user) == Op::Phi { f.body.last(block).expect("it has a terminator") } else { user };
            let known = earliest.entry(block).or_insert(point);
            if f.body.comes_before(point, *known) {
                *known = point;
            }
        }
        let mut restored = Map::<Block, Value>::default();
        for (user, index) in at_use {
            let block = block_of_use(f.body, (user, index));
            let new = *restored.entry(block).or_insert_with(|| self.restore(f, shape, frame, value, earliest[&block]));
            f.body.replace_operand(user, index, new);
        }

        if in_register.is_empty() {
            return;
        }
        let mut variable = Variable::new(f.body.ty(value));
        variable.define(home(f.body, value), value);
        let mut reloads = Vec::new();
        for landing in landings {
            let reload = self.restore(f, shape, frame, value, f.body.last(landing).expect("it has a terminator"));
            variable.define(landing, reload);
            reloads.push(reload);
        }
        for (user, index) in in_register {
            variable.rewrite(f.body, f.body.operand_use(user, index));
        }
        for reload in reloads {
            f.erase_if_dead(reload);
        }
    }

    /// Gets a value back just before `point`.
    fn restore(&self, f: &mut Function<'_>, shape: &Shape, frame: &Frame, value: Value, point: Inst) -> Value {
        let (new, suffix) = match (self.source(value), value.as_inst()) {
            (Some(Source::Spilled), _) => {
                let (offset, access) = frame.spill(value).expect("it has a field");
                let ty = f.body.ty(value);
                let mut builder = f.before(point);
                let field = abi::field(&mut builder, shape.frame(), offset);
                (builder.load(ty, field, access), ".reload")
            }
            (Some(Source::Recomputed { .. }), Some(inst)) => {
                let mut operands = f.body.operands(inst).to_vec();
                operands.iter_mut().for_each(|operand| *operand = self.restore(f, shape, frame, *operand, point));
                let copy = f.clone_with(inst, &operands, Position::Before(point), Keep::SAME_RUNS);
                f.body.set_location(copy, f.body.location(point));
                (copy, ".again")
            }
            _ => return value,
        };
        f.body.derive_name(new, value, suffix);
        new.into()
    }
}

fn is_at_hand(f: &Function<'_>, shape: &Shape, value: Value) -> bool {
    match (value.as_inst(), value.as_arg()) {
        (Some(inst), _) => {
            [shape.id, shape.begin].contains(&inst)
                || f.memory().is_static_slot(inst)
                || matches!(f.body.intrinsic(inst), Some(Intrinsic::CoroSize | Intrinsic::CoroAlign))
        }
        // It is a slot too.
        (_, index) => index.is_some_and(|index| f.ctx.param_attrs(f.header.attrs(), index).has(AttrKind::ByVal)),
    }
}

fn carry(body: &Body, flow: &Flow, value: Value) -> Option<Carried> {
    // A phi that only the ramp evaluates needs nothing at the end of a resumed block.
    let uses = || body.uses(value).filter(|&used| flow.is_resumed[body.block_of(body.user(used))]);
    let crossing = flow.crossing(body, home(body, value), uses().map(|used| body.use_block(used)));
    let parted = uses().filter(|&used| crossing.blocks.contains(&body.use_block(used)));
    let uses: Vec<_> = parted.map(|used| (body.user(used), body.operand_index(used))).collect();
    (!uses.is_empty()).then_some(Carried { value, uses, landings: crossing.landings })
}

fn check_spillable(f: &Function<'_>, value: Value) -> Result<(), String> {
    let what = match f.body.op(value) {
        Op::Alloca { .. } => "a dynamic stack slot",
        Op::Call(_) if f.body.intrinsic(value) == Some(Intrinsic::Stacksave) => "a dynamic stack slot",
        Op::CallBr(_) => "the result of a callbr",
        _ if f.body.is_token_like(value) => "a token",
        _ if !f.ctx.is_sized(f.body.ty(value)) || f.ctx.is_scalable(f.body.ty(value)) => "a value of no fixed size",
        _ => return Ok(()),
    };
    Err(format!("{what} cannot live across the suspension of a coroutine"))
}

/// Gives each `invoke` a block of its own to go on in, where its result can be stored.
pub fn isolate_invoke_results(body: &mut Body) {
    for block in body.blocks().collect::<Vec<_>>() {
        let invoke = body.last(block).filter(|&last| matches!(body.op(last), Op::Invoke(_)) && body.has_uses(last));
        if let Some(normal) = invoke.and_then(|invoke| body.normal_target(invoke))
            && body.single_predecessor(normal).is_none()
        {
            cfg::split_edges(body, &[block], normal);
        }
    }
}

/// Right after the value, but not before the frame is made, nor within a loop that does not suspend.
fn store_positions(f: &mut Function<'_>, shape: &Shape, flow: &Flow, value: Value) -> Vec<Position> {
    let (dominators, loops) = (f.dominators(), f.loops());
    let body = &*f.body;
    let Some(inst) = value.as_inst().filter(|&inst| dominators.available_at(body, shape.frame(), inst)) else {
        return vec![Position::After(shape.begin)];
    };
    let block = body.block_of(inst);
    let start_of = |block: Block| body.first_insertion(block).expect("there are no funclets");
    if let Some(tight) = flow.tight_loop[block].filter(|&tight| loops.has_dedicated_exits(body, tight)) {
        let exits = loops.exits(body, tight).into_iter();
        return exits.filter(|&exit| dominators.available_in(body, value, exit)).map(start_of).collect();
    }
    vec![match body.normal_target(inst) {
        Some(normal) => start_of(normal),
        None if body.op(inst) == Op::Phi => start_of(block),
        None => Position::After(inst),
    }]
}
