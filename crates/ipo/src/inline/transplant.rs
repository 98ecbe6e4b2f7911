//! Copies the live blocks of a callee into the caller.

use hone_edit::{Function, Keep, copy};
use hone_ir::{
    Attachments, Attr, AttrKind, Block, Context, DebugRecord, Flags, Inst, Md, MdKind, Op, Position, RecordKind,
    SideTable, TailKind, Type, Value, ValueKind,
};

use super::Callee;
use super::cost::{Known, Plan};
use super::locations::Locations;
use super::scopes::Scopes;

/// The copy, which nothing leads to yet.
#[derive(Default)]
pub(super) struct Copy {
    pub blocks: Vec<Block>,
    pub slots: Vec<Inst>,
    pub returns: Vec<Inst>,
    /// Landing pads, and what may unwind to the caller.
    pub unwinders: Vec<Inst>,
    pub exposed: Vec<Exposed>,
    /// Whether the callee's tail calls stay so.
    pub keeps_tails: bool,
}

/// A call that is worth a new look, and whether it was indirect in the callee.
pub(super) type Exposed = (Inst, bool);

struct Values<'p> {
    plan: &'p Plan,
    rows: Vec<Option<Value>>,
    blocks: SideTable<Block, Option<Block>>,
}

impl Values<'_> {
    #[inline]
    fn get(&self, value: Value) -> Option<Value> {
        match (value.kind(), self.plan.of(value)) {
            (ValueKind::Block(block), _) => self.blocks[block].map(Value::from),
            (_, Known::Constant(constant)) => Some(constant.into()),
            _ => self.rows[value.row()?],
        }
    }
}

/// The blocks go before `next`. `arguments` stand for the parameters.
pub(super) fn transplant<'a>(
    f: &mut Function<'a>,
    call: Inst,
    callee: &Callee<'a>,
    plan: &Plan,
    arguments: &[Value],
    next: Option<Block>,
) -> Copy {
    let (ctx, from, site) = (f.ctx, callee.body, f.body.location(call));
    let is_flat = !site.is_null() && ctx.string_attr(ctx[f.header.attrs()].function, "no-inline-line-tables").is_some();
    let has_debug_info = !is_flat && ctx.attachment(f.module[callee.id].attachments, MdKind::DBG).is_some();
    let mut locations = Locations::new(ctx, if is_flat { Md::NULL } else { site });
    let mut scopes = Scopes::new(f, call, callee);
    let mut values =
        Values { plan, rows: vec![None; from.row_count()], blocks: SideTable::with_len(from.block_bound()) };
    let (mut copy, mut phis, mut records) = (Copy::default(), Vec::new(), Vec::new());
    values.rows.iter_mut().zip(arguments).for_each(|(row, &argument)| *row = Some(argument));
    f.body.reserve(from.inst_count());
    for (block, _) in &plan.blocks {
        values.blocks[*block] = Some(f.body.create_block());
    }
    for block in from.blocks().filter_map(|block| values.blocks[block]) {
        f.body.place_block(block, next);
        copy.blocks.push(block);
    }
    for list in scopes.declarations() {
        let mut builder = f.at(Position::End(copy.blocks[0])).with_location(site);
        builder.intrinsic_call(
            hone_ir::Intrinsic::NoaliasScopeDecl,
            Type::VOID,
            Flags::NONE,
            &[ctx.metadata_value(list).into()],
        );
    }
    // A tail call promises not to touch its caller's stack, which is now a larger one.
    copy.keeps_tails = f.body.call_site(call).is_some_and(|it| matches!(it.tail, TailKind::Tail | TailKind::MustTail))
        && arguments == &f.body.call_args(call)[..arguments.len()];
    let keeps_names = from.has_names() && f.body.has_names();
    let never_unwinds = !f.module.may_throw(f.body, call);
    let (mut waiting, mut operands) = (Vec::new(), Vec::new());
    for &(old_block, taken) in &plan.blocks {
        let block = values.blocks[old_block].expect("it was made");
        for inst in from.insts(old_block) {
            if locations.is_kept() {
                waiting.extend(from.records_before(inst));
            }
            if matches!(plan.of(inst.into()), Known::Constant(_)) {
                continue;
            }
            let mapped = |value: Value| values.get(value).expect("a definition comes before its uses");
            operands.clear();
            let op = match (from.def(inst), taken) {
                ((Op::Phi, _), _) => Op::Phi,
                ((op, _), Some(taken)) if op.is_terminator() => {
                    operands.push(mapped(taken.into()));
                    Op::Br
                }
                ((op, old), _) => {
                    operands.extend(old.iter().map(|&operand| mapped(operand)));
                    op
                }
            };
            let attachments =
                moved_attachments(ctx, scopes.attachments(f, callee, inst), &mut locations, op != from.op(inst));
            let new = copy::import(f.body, block, (from, inst), op, &operands, attachments);
            values.rows[Value::from(inst).row().expect("an instruction has a row")] = Some(new.into());
            let is_slot = matches!(op, Op::Alloca { .. }) && callee.is_static_slot(f, inst);
            let own = locations.moved(from.location(inst));
            let is_bare = own.is_null() && !is_slot && (!has_debug_info || op.call_site().is_some());
            f.body.set_location(new, if is_bare { site } else { own });
            if keeps_names && !from.name(inst).is_empty() {
                f.body.set_name(new, from.name(inst));
            }
            match op {
                Op::Phi => phis.push((inst, new)),
                Op::Ret => copy.returns.push(new),
                Op::Alloca { .. } if is_slot => copy.slots.push(new),
                Op::LandingPad { .. } | Op::Resume => copy.unwinders.push(new),
                Op::CleanupRet | Op::CatchSwitch { .. } if from.unwind_target(inst).is_none() => {
                    copy.unwinders.push(new)
                }
                Op::Call(handle) | Op::Invoke(handle) | Op::CallBr(handle) => {
                    let callee_value = operands[operands.len() - 1];
                    f.body.set_intrinsic(new, f.module.intrinsic_called(callee_value, ctx[handle].ty));
                    if let Some(list) = copy::declared_scopes(from, inst) {
                        f.change_operand(new, 0, ctx.metadata_value(scopes.renewed(list)), Keep::SAME_RUNS);
                    }
                    if ctx[handle].tail == TailKind::Tail && !copy.keeps_tails {
                        f.body.update_call_site(new, |site| site.tail = TailKind::None);
                    }
                    let attrs = f.module.call_function_attrs(f.body, new);
                    let has = |kind: AttrKind| attrs[0].has(kind) || attrs[1].has(kind);
                    let (may_unwind, is_forced) =
                        (matches!(op, Op::Call(_)) && !has(AttrKind::NoUnwind), has(AttrKind::AlwaysInline));
                    if may_unwind && never_unwinds {
                        let flagged = |attrs: &mut hone_ir::AttrListData| {
                            attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::NoUnwind))
                        };
                        f.body.set_call_attrs(new, ctx.update_attrs(ctx[handle].attrs, flagged));
                    } else if may_unwind {
                        copy.unwinders.push(new);
                    }
                    let has_gained =
                        || from.operands(inst).iter().any(|&it| !it.is_const() && plan.of(it) != Known::Nothing);
                    let was_indirect = from.callee(inst).is_some_and(|callee| !callee.is_const());
                    let is_function_call = f.body.intrinsic(new).is_none() && !matches!(op, Op::CallBr(_));
                    if is_function_call && (is_forced || was_indirect || callee.has_unjudged_calls || has_gained()) {
                        copy.exposed.push((new, was_indirect));
                    }
                }
                _ => {}
            }
            // An argument that comes from memory or from further out tells as little as the parameter did.
            let is_alike = |&operand: &Value| match operand.as_arg() {
                Some(index) => {
                    let is_opaque = matches!(f.body.op(arguments[index]), Op::Leaf | Op::Load(_));
                    is_opaque && !arguments[index].is_const() && !matches!(op, Op::ICmp(_) | Op::Load(_))
                }
                None => operand.is_const() || !matches!(plan.of(operand), Known::Constant(_)),
            };
            if from.touch_since_settled(inst).is_none() && from.operands(inst).iter().all(is_alike) {
                f.body.settle(new);
            }
            if !waiting.is_empty() && !is_slot && op != Op::Phi {
                records.extend(waiting.drain(..).map(|record| (record, new)));
            }
        }
    }
    let mut exits = SideTable::<Block, Option<Block>>::default();
    plan.blocks.iter().for_each(|&(block, taken)| exits.set(block, taken));
    for (old, new) in phis {
        for (value, source) in from.incoming(old) {
            let Some(block) = values.blocks[source] else { continue };
            // A decided switch may have had several edges to its target.
            if exits[source].is_none_or(|to| to == from.block_of(old) && f.body.incoming_value(new, block).is_none()) {
                f.body.add_incoming(new, values.get(value).expect("a live edge brings a live value"), block);
            }
        }
    }
    for (record, owner) in records {
        let record =
            moved_record(f, callee, from.record(record), &values, locations.moved(from.record(record).location));
        f.body.insert_record(Position::Before(owner), record);
    }
    copy
}

/// A branch that `is_decided` has become a jump, to which little of what it said applies.
fn moved_attachments(ctx: &Context, old: Attachments, locations: &mut Locations<'_>, is_decided: bool) -> Attachments {
    if old.is_empty() {
        return old;
    }
    ctx[old].iter().fold(old, |new, &(kind, node)| match kind {
        MdKind::LOOP => ctx.with_attachment(new, kind, Some(locations.moved_loop(node))),
        _ if kind == MdKind::DI_ASSIGN_ID || is_decided => ctx.with_attachment(new, kind, None),
        _ => new,
    })
}

fn moved_record(
    f: &Function<'_>,
    callee: &Callee<'_>,
    old: &DebugRecord,
    values: &Values<'_>,
    location: Md,
) -> DebugRecord {
    let kind = if old.kind == RecordKind::Assign { RecordKind::Value } else { old.kind };
    let mut record = DebugRecord { kind, location, assignment: None, ..old.clone() };
    record
        .all_values_mut()
        .for_each(|value| *value = values.get(*value).unwrap_or_else(|| f.ctx.poison(callee.body.ty(*value)).into()));
    record
}
