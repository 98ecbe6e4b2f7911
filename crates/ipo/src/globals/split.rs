//! Splits a local aggregate that is only loaded and stored at fixed places, so that each field has its own fate.
//!
//! ```text
//! @state = internal global { i32, i32 } { 1, 2 }    =>    @state.0 = internal global i32 1
//!                                                         @state.4 = internal global i32 2
//! ```

use hone_analysis::Memory;
use hone_edit::{debug, require};
use hone_fold::Folder;
use hone_ir::{
    Attachments, Const, Context, DebugRecord, Field, Global, GlobalId, GlobalKind, Inst, Md, MdKind, Module, NodeKind,
    Op, RecordKind, Type, Value, Variable,
};

use super::Usage;

const MAX_PARTS: usize = 16;

struct Part {
    offset: u64,
    ty: Type,
    initializer: Const,
    usage: Usage,
}

/// The new variables, with what is done with them. Nothing uses the old one afterwards.
pub(super) fn split(module: &mut Module, id: GlobalId, usage: &Usage) -> Option<Vec<(GlobalId, Usage)>> {
    let (ctx, old) = (module.ctx().clone(), module[id].clone());
    let variable = old.as_variable().filter(|variable| !variable.constant && variable.sanitizers.is_empty())?;
    require(old.value_type.is_aggregate() && old.comdat.is_none())?;
    require(ctx.with_attachment(old.attachments, MdKind::DBG, None).is_empty())?;
    let mut new_variables = Vec::new();
    for Part { offset, ty, initializer, usage } in find_parts(module, id, usage)? {
        let name = ctx.symbol([module.name(id), format!(".{offset}").as_bytes()].concat());
        let kind = GlobalKind::Variable(Variable { initializer: Some(initializer), ..variable.clone() });
        let mut new = Global::new(name, ty, kind);
        (new.linkage, new.dso_local, new.thread_local) = (old.linkage, true, old.thread_local);
        (new.address_space, new.partition) = (old.address_space, old.partition);
        let accesses = || usage.reads.iter().chain(&usage.writes);
        new.align =
            accesses().filter_map(|&(function, inst)| Some(module.body(function)?.op(inst).access()?.align)).max();
        new.align = new.align.max(Some(module.layout().abi_align(ty)));
        new.attachments = fragments(&ctx, old.attachments, offset, module.layout().store_size(ty).unwrap_or(0));
        let part = module.add_global(new);
        let address = module.address(part);
        for &(function, inst) in accesses() {
            let body = module.body_mut(function).expect("it has an access");
            body.replace_operand(inst, body.operands(inst).len() - 1, address);
        }
        new_variables.push((part, usage));
    }
    Some(new_variables)
}

/// By offset.
fn find_parts(module: &Module, id: GlobalId, usage: &Usage) -> Option<Vec<Part>> {
    let (layout, contents) = (module.layout(), module.definitive_initializer(id)?);
    let (folder, mut parts) = (Folder::new(module, Default::default()), Vec::<Part>::new());
    for &(function, inst) in usage.reads.iter().chain(&usage.writes) {
        let body = module.body(function)?;
        let (offset, ty) =
            place(module, function, inst).filter(|place| !place.1.is_aggregate() && !place.1.is_target())?;
        let position = parts.partition_point(|part| part.offset < offset);
        if parts.get(position).is_none_or(|part| part.offset != offset) {
            let initializer = folder.load_from(contents, ty, i64::try_from(offset).ok()?)?;
            parts.insert(position, Part { offset, ty, initializer, usage: Usage::default() });
        }
        require(parts.len() <= MAX_PARTS && parts[position].ty == ty)?;
        let Usage { reads, writes, .. } = &mut parts[position].usage;
        if matches!(body.op(inst), Op::Load(_)) { reads } else { writes }.push((function, inst));
    }
    let limits = parts.iter().skip(1).map(|part| part.offset).chain([layout.alloc_size(module[id].value_type)?]);
    let fits = |(part, limit): (&Part, u64)| layout.store_size(part.ty).is_some_and(|size| part.offset + size <= limit);
    (!parts.is_empty() && parts.iter().zip(limits).all(fits)).then_some(parts)
}

/// The offset and type of a load or store whose address is a constant.
fn place(module: &Module, function: GlobalId, inst: Inst) -> Option<(u64, Type)> {
    let memory = Memory::new(module, &module[function], module.body(function)?);
    let (pointer, ty) = memory.accessed(inst).filter(|access| access.0.is_const())?;
    let (base, offset) = memory.strip_offset(pointer);
    module.ctx().as_global(base)?;
    Some((u64::from(u32::try_from(offset).ok()?), ty))
}

/// The debug info of some bytes of a variable.
fn fragments(ctx: &Context, whole: Attachments, offset: u64, size: u64) -> Attachments {
    let narrow = |&(kind, node): &(MdKind, Md)| {
        let (variable, expression) = (ctx.field(node, Field::Var), ctx.field(node, Field::Expr));
        let record = DebugRecord::new(RecordKind::Declare, Value::FALSE, variable, expression, Md::NULL);
        let expression = debug::declaration_of_part(ctx, &record, offset * 8, size * 8)?.expression;
        let fields = [(Field::Var, variable), (Field::Expr, expression)];
        Some((kind, ctx.debug_node(NodeKind::GlobalVariableExpression, &fields)))
    };
    ctx.attachments(&Vec::from_iter(ctx[whole].iter().filter_map(narrow)))
}
