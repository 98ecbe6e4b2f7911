//! Tells a debugger where variables are after a suspension.

use hone_edit::mapper::copy_subprogram;
use hone_edit::{Function, require};
use hone_ir::dwarf::{OP_DEREF, OP_FRAGMENT, OP_PLUS_UCONST, fragment, operations};
use hone_ir::{
    AttrKind, Block, Body, Context, DebugRecord, Field, Inst, Map, Md, MdKind, NodeKind, Position, RecordId,
    RecordKind, Type, Value,
};

use super::Coroutine;
use super::flow::{Flow, home};
use super::frame::Frame;
use super::shape::Shape;
use crate::abi;

fn all_records(body: &Body) -> Vec<RecordId> {
    if body.has_records() { body.all_insts().flat_map(|inst| body.records_before(inst)).collect() } else { Vec::new() }
}

fn block_of(body: &Body, id: RecordId) -> Block {
    body.block_of(body.record_owner(id).expect("it precedes an instruction"))
}

/// The record with another value, from which these operations lead to the old one.
fn rebased(ctx: &Context, record: &DebugRecord, base: Value, steps: &[u64]) -> DebugRecord {
    let expression = ctx.expression(&[steps, &ctx.expression_elements(record.expression)].concat());
    DebugRecord::new(record.kind, base, record.variable, expression, record.location)
}

/// What a record of a spilled value becomes once only the frame has that.
fn in_frame(ctx: &Context, shape: &Shape, frame: &Frame, record: &DebugRecord) -> Option<DebugRecord> {
    let [value] = record.values[..] else { return None };
    let (offset, _) = frame.spill(value)?;
    require(!record.is_list)?;
    // To compute with it would read a whole pointer's bytes.
    let is_plain = operations(&ctx.expression_elements(record.expression)).all(|it| it.0 == OP_FRAGMENT);
    require(is_plain || record.kind == RecordKind::Declare)?;
    Some(rebased(ctx, record, shape.frame(), &[OP_PLUS_UCONST, offset, OP_DEREF]))
}

/// Restates the variables whose values were spilled, and says that others are lost.
pub fn follow_spills(f: &mut Function<'_>, shape: &Shape, flow: &Flow, frame: &Frame) {
    let ctx = f.ctx;
    let records = all_records(f.body);
    for &id in &records {
        // The store that it is tied to may end up in another part.
        if f.body.record(id).kind == RecordKind::Assign {
            f.body.update_record(id, |record| {
                record.kind = RecordKind::Value;
                record.assignment = None;
            });
        }
    }
    for (landing, record) in values_at_landings(f.body, flow, &records) {
        let is_at_hand = record.values.iter().all(|&value| is_at_hand(f, shape, value));
        if let Some(record) = in_frame(ctx, shape, frame, &record).or(is_at_hand.then_some(record)) {
            f.body.insert_record(Position::Before(f.body.last(landing).expect("it has a terminator")), record);
        }
    }
    for id in records {
        let record = f.body.record(id).clone();
        let block = block_of(f.body, id);
        let crossing = |value: Value| flow.crossing(f.body, home(f.body, value), std::iter::once(block));
        let is_parted = |&value: &Value| !is_at_hand(f, shape, value) && !crossing(value).landings.is_empty();
        let is_declared = record.kind == RecordKind::Declare;
        let is_parted = record.values.iter().any(is_parted);
        match in_frame(ctx, shape, frame, &record) {
            Some(new) if is_parted || is_declared => f.body.update_record(id, |record| *record = new),
            _ if is_parted => {
                let lost = record.values.iter().map(|&value| Value::from(ctx.poison(f.body.ty(value)))).collect();
                f.body.update_record(id, |record| record.values = lost);
            }
            _ => {}
        }
    }
}

fn is_at_hand(f: &Function<'_>, shape: &Shape, value: Value) -> bool {
    value.is_const() || value == shape.frame() || value.as_inst().is_some_and(|inst| f.memory().is_static_slot(inst))
}

/// The `#dbg_value` records that are in force on every path to a landing. Inlined code holds no suspension.
fn values_at_landings(body: &Body, flow: &Flow, records: &[RecordId]) -> Vec<(Block, DebugRecord)> {
    let ctx = body.ctx();
    // For each variable, its last record in each block.
    let mut variables = Vec::<Map<Block, RecordId>>::new();
    let mut numbers = Map::default();
    for &id in records {
        let record = body.record(id);
        if record.kind == RecordKind::Value && ctx.field(record.location, Field::InlinedAt).is_null() {
            let key = (record.variable, fragment(&ctx.expression_elements(record.expression)));
            let number = *numbers.entry(key).or_insert(variables.len());
            variables.resize_with(variables.len().max(number + 1), Map::default);
            variables[number].insert(block_of(body, id), id);
        }
    }
    let landings: Vec<Block> = body.blocks().filter(|&block| flow.is_landing[block]).collect();
    let mut found = Vec::new();
    for last_in_block in variables {
        // `None` where paths disagree, or have no record.
        let mut on_entry = Map::<Block, Option<RecordId>>::from_iter([(body.entry(), None)]);
        let mut pending = vec![body.entry()];
        while let Some(block) = pending.pop() {
            let on_exit = last_in_block.get(&block).copied().or(on_entry[&block]);
            for to in body.successors(block) {
                let old = on_entry.get(&to).copied();
                let new = if old.is_none_or(|old| old == on_exit) { on_exit } else { None };
                if on_entry.insert(to, new) != Some(new) {
                    pending.push(to);
                }
            }
        }
        let in_force = |&landing: &Block| Some((landing, body.record((*on_entry.get(&landing)?)?).clone()));
        found.extend(landings.iter().filter_map(in_force));
    }
    found
}

/// Declares for the parts the variables of a slot that the ramp goes on using. Only the parts have landings.
pub fn declare_copy(f: &mut Function<'_>, flow: &Flow, slot: Value, field: Value) {
    let declarations = f.body.debug_users(slot).into_iter().map(|id| f.body.record(id));
    let declarations = declarations.filter(|record| record.kind == RecordKind::Declare);
    for record in declarations.map(|record| rebased(f.ctx, record, field, &[])).collect::<Vec<_>>() {
        let landing = f.body.blocks().find(|&block| flow.is_landing[block]);
        if let Some(last) = landing.and_then(|block| f.body.last(block)) {
            f.body.insert_record(Position::Before(last), record);
        }
    }
}

/// States the addresses of variables from the start of the frame. Without optimization that is not kept in a register,
/// so it gets a stack slot, which is returned.
pub fn describe_frame(f: &mut Function<'_>, coroutine: &Coroutine) -> Option<Inst> {
    let ctx = f.ctx;
    let shape = &coroutine.shape;
    let access = abi::pointer_access(f.layout);
    let anchor = f.attrs().has(AttrKind::OptNone).then(|| {
        let slot = f.at(Position::Start(f.body.entry())).alloca(Type::PTR, access.align, 0);
        f.at(Position::After(shape.begin)).store(shape.frame(), slot.into(), access);
        slot
    });
    let offsets: Map<Value, u64> = coroutine.fields.iter().copied().collect();
    for id in all_records(f.body) {
        let mut record = f.body.record(id).clone();
        let (RecordKind::Declare, &[address]) = (record.kind, &record.values[..]) else { continue };
        if let Some(&offset) = offsets.get(&address) {
            record = rebased(ctx, &record, shape.frame(), &[OP_PLUS_UCONST, offset]);
        }
        if let Some(anchor) = anchor
            && record.values[0] == shape.frame()
        {
            record = rebased(ctx, &record, anchor.into(), &[OP_DEREF]);
        }
        f.body.update_record(id, |old| *old = record);
    }
    anchor
}

/// Moves the declarations that hold throughout a part to its entry, since it may lack the blocks that they are in.
pub fn declare_at(f: &mut Function<'_>, point: Inst, flow: &Flow) {
    let entry = f.body.entry();
    for id in all_records(f.body) {
        let record = f.body.record(id).clone();
        let (RecordKind::Declare, &[address]) = (record.kind, &record.values[..]) else { continue };
        let Some(base) = address.as_inst().filter(|&base| f.body.block_of(base) == entry) else { continue };
        // A stack slot holds nothing of what the ramp put there.
        let is_in_frame =
            !f.memory().is_static_slot(base) || f.ctx.expression_elements(record.expression).first() == Some(&OP_DEREF);
        if is_in_frame || flow.is_resumed[block_of(f.body, id)] {
            f.body.erase_record(id);
            f.body.insert_record(Position::Before(point), record);
        }
    }
}

fn subprogram(f: &Function<'_>) -> Option<Md> {
    f.ctx.attachment(f.header.attachments, MdKind::DBG)
}

/// Where a part is before it knows its suspension.
pub fn entry_location(f: &Function<'_>) -> Md {
    subprogram(f).map_or(Md::NULL, |scope| {
        let fields = [(Field::Line, f.ctx.field(scope, Field::ScopeLine)), (Field::Scope, scope)];
        f.ctx.debug_node(NodeKind::Location, &fields)
    })
}

/// Moves a part's debug info to a subprogram of its own, which has the coroutine's name in the source.
pub fn subprogram_of_part(f: &Function<'_>, name: &[u8], body: &mut Body) -> Option<Md> {
    let ctx = f.ctx;
    let old = subprogram(f)?;
    let name = ctx.md_string(name);
    // A method needs a declaration, whose linkage name must agree.
    let declaration = ctx.as_node(ctx.field(old, Field::Declaration)).map_or(Md::NULL, |node| {
        let mut operands = node.operands.to_vec();
        if let Some(position) = node.kind.position(Field::LinkageName) {
            operands[position] = name;
        }
        ctx.node(node.kind, &operands)
    });
    Some(copy_subprogram(ctx, old, &[(Field::LinkageName, name), (Field::Declaration, declaration)], body))
}
