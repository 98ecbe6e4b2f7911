//! Links the solvers of all functions through arguments, results and variables.

use std::collections::VecDeque;

use hone_edit::Function;
use hone_ir::{
    Attr, AttrKind, AttrList, AttrSet, Body, Context, GlobalId, Inst, MemoryEffects, MemoryLocation, Module, Op, Set,
    SideTable, Type, Value,
};

use super::cell::Cell;
use super::solver::{PATIENCE, Solver};
use super::survey::{accessed_variable, exposed_globals, is_solved};
use crate::known::Known;

/// What a function returns or a variable holds.
#[derive(Clone)]
struct Shared {
    cell: Cell,
    /// The calls or loads, each with the number of its function.
    readers: Vec<(usize, Inst)>,
}

enum Message {
    Call(usize),
    Argument(usize, Value, Known),
    Revisit(usize, Inst),
}

#[derive(Default)]
struct Links {
    /// The number of each function whose calls are all known.
    private: SideTable<GlobalId, Option<usize>>,
    shared: SideTable<GlobalId, Option<Shared>>,
    listed: Set<(usize, Inst)>,
    messages: Vec<Message>,
}

pub fn ipsccp(module: &mut Module) {
    let ids: Vec<GlobalId> = module.definitions().filter(|&id| is_solved(module, id)).collect();
    let mut links = Links::new(module, &ids);
    let mut bodies: Vec<Box<Body>> = ids.iter().filter_map(|&id| module.take_body(id)).collect();
    let mut functions: Vec<Function> =
        ids.iter().zip(&mut bodies).map(|(&id, body)| Function::new(module, id, body)).collect();
    let mut solvers: Vec<Solver> = functions.iter_mut().map(Solver::new).collect();
    links.solve(&functions, &mut solvers);

    let (mut new_attrs, mut given_globals) = (Vec::new(), Set::default());
    for (f, solver) in functions.iter_mut().zip(&solvers) {
        let is_global = |arg: Value| f.ctx.scalar(f.body.ty(arg)).is_pointer() && solver.known(arg).is_constant();
        if f.body.args().any(is_global) {
            given_globals.insert(f.id);
        }
        new_attrs.push(links.stated(f, solver));
        super::rewrite(f, solver);
    }
    for f in &mut functions {
        links.mend_accesses(f, &given_globals);
    }
    drop(functions);
    module.apply_requests();
    for ((id, body), mut attrs) in ids.into_iter().zip(bodies).zip(new_attrs) {
        if given_globals.contains(&id) {
            attrs = accessing_globals(module.ctx(), attrs);
        }
        module[id].as_function_mut().expect("a function").attrs = attrs;
        module.set_body(id, body);
    }
}

impl Links {
    fn new(module: &Module, functions: &[GlobalId]) -> Links {
        let (ctx, exposed, mut links) = (module.ctx(), exposed_globals(module), Links::default());
        let is_private = |id: GlobalId| module[id].linkage.is_local() && !exposed[id];
        for (number, &id) in functions.iter().enumerate() {
            // A coroutine returns, and is entered, in ways that its code does not show yet.
            let is_plain = !ctx.function_attrs(module[id].attrs()).has(AttrKind::PresplitCoroutine);
            let is_exact = is_plain && !module[id].linkage.is_replaceable() && !module.is_interposable(id);
            links.private[id] = (is_plain && is_private(id)).then_some(number);
            links.shared[id] = is_exact.then(|| Shared { cell: Cell::EMPTY, readers: Vec::new() });
        }
        for &id in module.globals().iter().filter(|&&id| is_private(id) && module[id].section.is_empty()) {
            if let Some(initializer) = module.definitive_initializer(id).filter(|_| !module[id].value_type.is_target())
            {
                let mut cell = Cell::EMPTY;
                cell.known = Known::of_constant(ctx, initializer);
                links.shared[id] = Some(Shared { cell, readers: Vec::new() });
            }
        }
        links
    }

    fn solve(&mut self, functions: &[Function], solvers: &mut [Solver]) {
        let mut queue: VecDeque<usize> =
            (0..functions.len()).filter(|&n| self.private[functions[n].id].is_none()).collect();
        queue.iter().for_each(|&number| solvers[number].enter_from_anywhere(&functions[number]));
        while let Some(number) = queue.pop_front() {
            solvers[number].solve(&functions[number], &mut |solver, f, inst| self.hear(number, solver, f, inst));
            for message in self.messages.drain(..) {
                let (Message::Call(to) | Message::Argument(to, ..) | Message::Revisit(to, _)) = message;
                let (solver, f) = (&mut solvers[to], &functions[to]);
                let was_queued = solver.has_work();
                match message {
                    Message::Call(_) => solver.enter(f),
                    Message::Argument(_, arg, known) => solver.pass(f, arg, known),
                    Message::Revisit(_, inst) => solver.revisit(inst),
                }
                if !was_queued && solver.has_work() {
                    queue.push_back(to);
                }
            }
        }
    }

    fn hear(&mut self, number: usize, solver: &Solver, f: &Function, inst: Inst) -> Option<Known> {
        let (id, written) = match f.body.def(inst) {
            (Op::Ret, operands) => (f.id, Some(*operands.first()?)),
            (Op::Store(_), operands) => (accessed_variable(f.module, f.body, inst)?, Some(operands[0])),
            (Op::Load(_), _) => (accessed_variable(f.module, f.body, inst)?, None),
            _ => (f.module.callee(f.body, inst)?, None),
        };
        if let Some(callee) = self.private[id].filter(|_| f.body.call_site(inst).is_some()) {
            self.messages.push(Message::Call(callee));
            let count = f.ctx.signature(f.module[id].value_type).params.len();
            for (index, &arg) in f.body.call_args(inst)[..count].iter().enumerate() {
                let is_plain = f.body.ty(arg) != Type::TOKEN && !is_copied(f, inst, index);
                let known = if is_plain { solver.at(f, arg, inst) } else { Known::Anything };
                self.messages.push(Message::Argument(callee, Value::arg(index), known));
            }
        }
        // A function is no variable, and a variable is no function.
        let is_access = matches!(f.body.op(inst), Op::Load(_) | Op::Store(_));
        let shared = self.shared[id].as_mut().filter(|_| is_access == f.module[id].as_variable().is_some())?;
        let Some(value) = written else {
            if f.body.ty(inst) != Type::VOID && !shared.cell.known.is_anything() && self.listed.insert((number, inst)) {
                shared.readers.push((number, inst));
            }
            return Some(shared.cell.known.clone());
        };
        if shared.cell.admit(solver.at(f, value, inst), PATIENCE, f.module, f.body.ty(value)) {
            self.messages.extend(shared.readers.iter().map(|&(number, reader)| Message::Revisit(number, reader)));
        }
        None
    }

    /// The function's attributes with what was found of its arguments and its result, for later passes.
    fn stated(&self, f: &Function, solver: &Solver) -> AttrList {
        let state = |set: &mut AttrSet, known: &Known| match known {
            Known::Range(range) if range.as_single().is_none() && !f.ctx[*set].has(AttrKind::Range) => {
                *set = f.ctx.with_attr(*set, Attr::Range(Box::new((range.lower().clone(), range.upper().clone()))));
            }
            Known::NonNull => *set = f.ctx.with_attr(*set, Attr::Flag(AttrKind::NonNull)),
            _ => {}
        };
        f.ctx.update_attrs(f.header.attrs(), |attrs| {
            self.shared[f.id].as_ref().inspect(|result| state(&mut attrs.result, &result.cell.known));
            for (index, arg) in f.body.args().enumerate().filter(|_| self.private[f.id].is_some()) {
                let mut set = attrs.param(index);
                state(&mut set, solver.known(arg));
                if set != attrs.param(index) {
                    *attrs.param_mut(index) = set;
                }
            }
        })
    }

    /// Erases stores that nothing reads any more, and corrects what calls claim of memory.
    fn mend_accesses(&self, f: &mut Function, given_globals: &Set<GlobalId>) {
        let is_affected = |&inst: &Inst| match f.body.op(inst) {
            Op::Store(_) => accessed_variable(f.module, f.body, inst)
                .and_then(|id| self.shared[id].as_ref())
                .is_some_and(|variable| variable.cell.known.is_constant()),
            _ => f.body.called_global(inst).is_some_and(|callee| given_globals.contains(&callee)),
        };
        for inst in f.body.all_insts().filter(is_affected).collect::<Vec<_>>() {
            match f.body.op(inst) {
                Op::Store(_) => f.erase(inst),
                _ => f.body.set_call_attrs(inst, accessing_globals(f.ctx, f.body.call_attrs(inst))),
            }
        }
    }
}

/// Whether the callee gets the address of a copy.
fn is_copied(f: &Function, call: Inst, index: usize) -> bool {
    let kinds = [AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError];
    f.body.ty(f.body.operand(call, index)).is_pointer()
        && f.module.call_param_attrs(f.body, call, index).iter().any(|set| kinds.iter().any(|&kind| set.has(kind)))
}

/// What was accessed through an argument is now accessed by name.
fn accessing_globals(ctx: &Context, attrs: AttrList) -> AttrList {
    let old = ctx.function_attrs(attrs).memory();
    let new = old | MemoryEffects::only(MemoryLocation::Other, old.at(MemoryLocation::Arguments));
    if new == old {
        return attrs;
    }
    ctx.update_attrs(attrs, |attrs| attrs.function = ctx.with_attr(attrs.function, Attr::memory(new)))
}
