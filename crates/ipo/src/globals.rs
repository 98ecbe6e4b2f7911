//! `globalopt`, which draws conclusions from all the uses of a local global, and `constmerge`.
//!
//! ```llvm
//! @limit = internal global i32 8      =>    @limit = internal unnamed_addr constant i32 8    ; never written
//! store i32 %x, ptr @last             =>    (nothing)                                        ; never read
//! define internal void @f()           =>    define internal fastcc void @f() unnamed_addr    ; only called
//! ```
//!
//! The global is local and its address goes only into accesses or calls, so these are all that can happen to it.

mod split;
mod stored_once;

use hone_ir::{
    Body, CallingConv, Const, ConstKind, GlobalId, GlobalKind, Inst, Intrinsic, Map, MdKind, Module, Op, SideTable,
    ThreadLocal, UnnamedAddr,
};

use crate::references;

/// What the code does with a variable.
#[derive(Clone, Default)]
struct Usage {
    /// With their functions.
    reads: Vec<(GlobalId, Inst)>,
    writes: Vec<(GlobalId, Inst)>,
    /// Something else is done with its address.
    escapes: bool,
}

impl Usage {
    /// Follows the address from one operand through address arithmetic.
    fn note(&mut self, function: GlobalId, body: &Body, inst: Inst, operand: usize) {
        let (mut pending, mut seen) = (vec![(inst, operand)], hone_ir::Set::default());
        while let Some((inst, operand)) = pending.pop().filter(|_| !self.escapes) {
            let is_transfer =
                matches!(body.intrinsic(inst), Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
                    && body.call_args(inst)[3] == hone_ir::Value::FALSE;
            match (body.op(inst), operand) {
                (Op::Load(access), _) if access.is_simple() => self.reads.push((function, inst)),
                (Op::Store(access), 1) if access.is_simple() => self.writes.push((function, inst)),
                (_, 0) if is_transfer => self.writes.push((function, inst)),
                (_, 1) if is_transfer => self.reads.push((function, inst)),
                (Op::Gep(_), 0) if seen.insert(inst) => {
                    pending.extend(body.uses(inst).map(|it| (body.user(it), body.operand_index(it))))
                }
                _ => self.escapes = true,
            }
        }
    }
}

/// Whether the constant is the global's address plus an offset.
pub(crate) fn points_into(module: &Module, constant: Const, global: GlobalId) -> bool {
    match module.ctx().const_kind(constant) {
        ConstKind::Expr(expr) if matches!(expr.op, Op::Gep(_)) => {
            expr.operands[1..].iter().all(|&index| module.ctx().as_int(index).is_some())
                && points_into(module, expr.operands[0], global)
        }
        kind => matches!(kind, ConstKind::Global(id) if id == global),
    }
}

pub(crate) fn optimize(module: &mut Module) {
    let (references, is_named) = (references::in_bodies(module), references::outside_bodies(module));
    let is_candidate = |id: GlobalId| {
        let is_plain =
            module[id].as_variable().is_some_and(|it| !it.externally_initialized && it.initializer.is_some());
        is_plain && module[id].linkage.is_local() && module[id].section.is_empty() && !is_named[id]
    };
    let mut usages = SideTable::<GlobalId, Usage>::default();
    for (function, references) in &references {
        let body = module.body(*function).expect("it is a definition");
        let is_frozen = module.ctx().function_attrs(module[*function].attrs()).has(hone_ir::AttrKind::OptNone);
        for reference in references.iter().filter(|it| is_candidate(it.global)) {
            let global = reference.global;
            let inst = reference.inst;
            let operand = reference.operand();
            let constant = body.operand(inst, operand).as_const().expect("a reference is a constant");
            usages[global].escapes |= is_frozen || !points_into(module, constant, global);
            usages[global].note(*function, body, inst, operand);
        }
    }
    let variables: Vec<GlobalId> =
        module.globals().iter().copied().filter(|&id| is_candidate(id) && !usages[id].escapes).collect();
    for (id, calls) in references::only_called(module, &references) {
        module[id].unnamed_addr = UnnamedAddr::Global;
        let conv = |&(caller, call): &(GlobalId, Inst)| Some(module.body(caller)?.call_site(call)?.conv);
        let are_plain = calls.iter().all(|call| conv(call) == Some(CallingConv::C));
        if let Some(header) = module[id].as_function_mut().filter(|header| header.conv == CallingConv::C && are_plain) {
            header.conv = CallingConv::FAST;
            for (caller, call) in calls {
                module
                    .body_mut(caller)
                    .expect("it has a call")
                    .update_call_site(call, |site| site.conv = CallingConv::FAST);
            }
        }
    }
    let mut is_split = SideTable::<GlobalId, bool>::default();
    for id in variables {
        let parts = split::split(module, id, &usages[id]);
        is_split.set(id, parts.is_some());
        for (id, usage) in parts.unwrap_or_else(|| vec![(id, std::mem::take(&mut usages[id]))]) {
            stored_once::forward_address(module, id, &usage);
            optimize_variable(module, id, &usage);
        }
    }
    if !is_split.is_unused() {
        crate::dead_globals::remove_dead(module, |_, id| is_split[id]);
    }
}

fn optimize_variable(module: &mut Module, id: GlobalId, usage: &Usage) {
    let (address, initializer) = (module.address(id), module.definitive_initializer(id));
    // A leak checker takes what a global points to as still in use.
    let may_hold_pointer =
        |body: &Body, write: Inst| body.op(write).call_site().is_some() || body.ty(body.operand(write, 0)).is_pointer();
    let is_needless = |&(function, write): &(GlobalId, Inst)| {
        let body = module.body(function).expect("it has a write");
        let restores =
            matches!(body.def(write), (Op::Store(_), &[value, to]) if to == address && value.as_const() == initializer);
        restores || usage.reads.is_empty() && body.is_placed(write) && !may_hold_pointer(body, write)
    };
    if usage.writes.iter().all(is_needless) {
        for &(function, write) in &usage.writes {
            module.body_mut(function).expect("it has a write").erase(write);
        }
        if let GlobalKind::Variable(variable) = &mut module[id].kind {
            variable.constant = true;
        }
    }
    module[id].unnamed_addr = UnnamedAddr::Global;
}

/// Keeps one of the local constants that are equal and whose addresses mean nothing.
///
/// ```llvm
/// @a = private unnamed_addr constant i32 7
/// @b = private unnamed_addr constant i32 7    =>    @a, also in place of @b
/// ```
pub(crate) fn merge_constants(module: &mut Module) {
    let ctx = module.ctx().clone();
    let is_pinned = references::pinned(module);
    let mut first_with = Map::default();
    let mut replacements = Map::default();
    let mut is_kept = SideTable::filled_with(true);
    for id in module.globals().to_vec() {
        let global = &module[id];
        let is_plain = global.linkage.is_local()
            && global.unnamed_addr == UnnamedAddr::Global
            && global.section.is_empty()
            && global.thread_local == ThreadLocal::No
            && global.comdat.is_none()
            && global.address_space == 0
            && ctx.with_attachment(global.attachments, MdKind::DBG, None).is_empty()
            && global.as_variable().is_some_and(|it| it.attrs.is_empty() && it.sanitizers.is_empty());
        let Some(contents) = module.constant_initializer(id).filter(|_| is_plain && !is_pinned[id]) else { continue };
        // Without a stated alignment, the back end picks a generous one, on which code may rely.
        let kept = *first_with.entry((contents, global.align.is_some())).or_insert(id);
        if kept != id {
            module[kept].align = module[kept].align.max(module[id].align);
            replacements.insert(module.address(id), module.address(kept));
            is_kept[id] = false;
        }
    }
    if !replacements.is_empty() {
        references::replace(module, replacements);
        crate::dead_globals::remove(module, &is_kept);
    }
}
