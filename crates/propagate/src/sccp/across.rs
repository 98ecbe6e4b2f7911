//! Links the solvers of all functions through arguments, results and variables.
//!
//! The solvers that have news run side by side, in rounds. What they find is passed on between rounds, in module order.

use hone_analysis::lvi::Lattice;
use hone_edit::Function;
use hone_ir::{
    Attr, AttrKind, AttrList, AttrSet, Body, Context, GlobalId, Inst, MemoryEffects, MemoryLocation, Module, Op, Set,
    SideTable, Type, Value, parallel,
};

use super::cell::Cell;
use super::solver::{PATIENCE, Solver};
use super::survey::{accessed_variable, exposed_globals, is_solved};

/// What a function returns or a variable holds.
#[derive(Clone)]
struct Shared {
    cell: Cell,
    /// The calls or loads, each with the number of its function.
    readers: Vec<(usize, Inst)>,
}

/// What a solver is told.
enum News {
    Called,
    CalledFromAnywhere,
    Argument(Value, Lattice),
    Revisit(Inst),
}

/// What a solver tells.
enum Finding {
    For(usize, News),
    Write(GlobalId, Type, Lattice),
}

/// A function with its solver.
struct Unit {
    id: GlobalId,
    body: Box<Body>,
    solver: Solver,
    news: Vec<News>,
    /// Its calls and loads that are listed as readers, and those that are yet to be.
    is_reader: SideTable<Inst, bool>,
    new_readers: Vec<(GlobalId, Inst)>,
    findings: Vec<Finding>,
}

#[derive(Default)]
struct Links {
    /// The number of each function whose calls are all known.
    private: SideTable<GlobalId, Option<usize>>,
    shared: SideTable<GlobalId, Option<Shared>>,
}

pub fn ipsccp(module: &mut Module) {
    let ids: Vec<GlobalId> = module.definitions().filter(|&id| is_solved(module, id)).collect();
    let mut links = Links::new(module, &ids);
    let bodies: Vec<(GlobalId, Box<Body>)> = ids.iter().filter_map(|&id| Some((id, module.take_body(id)?))).collect();
    let frozen = &*module;
    let start = |(id, mut body): (GlobalId, Box<Body>)| {
        body.prefetch();
        let solver = Solver::new(&mut Function::new(frozen, id, &mut body));
        let news = Vec::from_iter(links.private[id].is_none().then_some(News::CalledFromAnywhere));
        let (is_reader, new_readers, findings) = Default::default();
        Some(Box::new(Unit { id, body, solver, news, is_reader, new_readers, findings }))
    };
    let mut units: Vec<Option<Box<Unit>>> = parallel::map(bodies, start);
    links.solve(frozen, &mut units);

    let is_given_global = |unit: &Unit| {
        let is_pointer = |arg: Value| frozen.ctx().scalar(unit.body.ty(arg)).is_pointer();
        unit.body.args().any(|arg| is_pointer(arg) && unit.solver.known(arg).is_constant())
    };
    let given_globals: Set<GlobalId> =
        units.iter().flatten().filter(|unit| is_given_global(unit)).map(|unit| unit.id).collect();
    let finish = |mut unit: Box<Unit>| {
        unit.body.prefetch();
        let f = &mut Function::new(frozen, unit.id, &mut unit.body);
        let attrs = links.stated(f, &unit.solver);
        super::rewrite(f, &unit.solver);
        links.mend_accesses(f, &given_globals);
        (unit.id, unit.body, attrs)
    };
    let results = parallel::map(units.into_iter().flatten().collect::<Vec<_>>(), finish);
    module.apply_requests();
    for (id, body, mut attrs) in results {
        if given_globals.contains(&id) {
            attrs = accessing_globals(module.ctx(), attrs);
        }
        module[id].as_function_mut().expect("a function").attrs = attrs;
        module.set_body(id, body);
    }
}

impl Unit {
    fn solve(&mut self, module: &Module, links: &Links) {
        // Later rounds read little of it.
        if !self.solver.is_reached(self.body.entry()) {
            self.body.prefetch();
        }
        let f = &Function::new(module, self.id, &mut self.body);
        for news in std::mem::take(&mut self.news) {
            match news {
                News::Called => self.solver.enter(f),
                News::CalledFromAnywhere => self.solver.enter_from_anywhere(f),
                News::Argument(arg, known) => self.solver.pass(f, arg, known),
                News::Revisit(inst) => self.solver.revisit(inst),
            }
        }
        self.solver.solve(f, &mut |solver, f, inst| {
            let (id, known) = links.hear(solver, f, inst, &mut self.findings)?;
            if !known.is_anything() && !std::mem::replace(&mut self.is_reader[inst], true) {
                self.new_readers.push((id, inst));
            }
            Some(known.clone())
        });
    }
}

impl Links {
    fn new(module: &Module, functions: &[GlobalId]) -> Links {
        let ctx = module.ctx();
        let exposed = exposed_globals(module);
        let mut links = Links::default();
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
                cell.known = for_others(module, Lattice::of_constant(ctx, initializer));
                links.shared[id] = Some(Shared { cell, readers: Vec::new() });
            }
        }
        links
    }

    fn solve(&mut self, module: &Module, units: &mut [Option<Box<Unit>>]) {
        let has_news = |&number: &usize| units[number].as_ref().is_some_and(|unit| !unit.news.is_empty());
        let mut due: Vec<usize> = (0..units.len()).filter(has_news).collect();
        while !due.is_empty() {
            due.sort_unstable();
            let mut round: Vec<_> = due.drain(..).filter_map(|number| Some((number, units[number].take()?))).collect();
            parallel::map(&mut round, |(_, unit)| unit.solve(module, self));
            let mut findings = Vec::new();
            // Readers come first, since none has seen this round's writes.
            for (number, mut unit) in round {
                for (id, reader) in unit.new_readers.drain(..) {
                    self.shared[id].as_mut().expect("it was read").readers.push((number, reader));
                }
                findings.push(std::mem::take(&mut unit.findings));
                units[number] = Some(unit);
            }
            let mut tell = |number: usize, news: News| {
                let unit = units[number].as_mut().expect("the round is over");
                let is_stale = match news {
                    News::Called => unit.solver.is_reached(unit.body.entry()),
                    News::Argument(arg, ref known) => [known, &Lattice::Anything].contains(&unit.solver.known(arg)),
                    _ => false,
                };
                if !is_stale {
                    due.extend(unit.news.is_empty().then_some(number));
                    unit.news.push(news);
                }
            };
            let mut grown = Vec::new();
            for finding in findings.into_iter().flatten() {
                match finding {
                    Finding::For(number, news) => tell(number, news),
                    Finding::Write(id, ty, known) => {
                        let cell = &mut self.shared[id].as_mut().expect("it was written").cell;
                        grown.extend(cell.admit(known, PATIENCE, module, ty).then_some(id));
                    }
                }
            }
            for shared in grown.into_iter().filter_map(|id| self.shared[id].as_ref()) {
                shared.readers.iter().for_each(|&(number, reader)| tell(number, News::Revisit(reader)));
            }
        }
    }

    /// Notes what an instruction passes to others. Gives the result or variable that it reads, with what that holds.
    fn hear(
        &self,
        solver: &Solver,
        f: &Function,
        inst: Inst,
        findings: &mut Vec<Finding>,
    ) -> Option<(GlobalId, &Lattice)> {
        let (id, written) = match f.body.def(inst) {
            (Op::Ret, operands) => (f.id, Some(*operands.first()?)),
            (Op::Store(_), operands) => (accessed_variable(f.module, f.body, inst)?, Some(operands[0])),
            (Op::Load(_), _) => (accessed_variable(f.module, f.body, inst)?, None),
            _ => (f.module.callee(f.body, inst)?, None),
        };
        if let Some(callee) = self.private[id].filter(|_| f.body.call_site(inst).is_some()) {
            findings.push(Finding::For(callee, News::Called));
            let count = f.ctx.signature(f.module[id].value_type).params.len();
            for (index, &arg) in f.body.call_args(inst)[..count].iter().enumerate() {
                let is_plain = f.body.ty(arg) != Type::TOKEN && !is_copied(f, inst, index);
                let known = if is_plain { for_others(f.module, solver.at(f, arg, inst)) } else { Lattice::Anything };
                findings.push(Finding::For(callee, News::Argument(Value::arg(index), known)));
            }
        }
        // A function is no variable, and a variable is no function.
        let is_access = matches!(f.body.op(inst), Op::Load(_) | Op::Store(_));
        let shared = self.shared[id].as_ref().filter(|_| is_access == f.module[id].as_variable().is_some())?;
        if let Some(value) = written.filter(|_| !shared.cell.known.is_anything()) {
            findings.push(Finding::Write(id, f.body.ty(value), for_others(f.module, solver.at(f, value, inst))));
        }
        (written.is_none() && f.body.ty(inst) != Type::VOID).then_some((id, &shared.cell.known))
    }

    /// The function's attributes with what was found of its arguments and its result, for later passes.
    fn stated(&self, f: &Function, solver: &Solver) -> AttrList {
        let state = |set: &mut AttrSet, known: &Lattice| match known {
            Lattice::Range(range) if range.as_single().is_none() && !f.ctx[*set].has(AttrKind::Range) => {
                *set = f.ctx.with_attr(*set, Attr::Range(Box::new((range.lower().clone(), range.upper().clone()))));
            }
            Lattice::NonNull => *set = f.ctx.with_attr(*set, Attr::Flag(AttrKind::NonNull)),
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
        let mut affected: Vec<Inst> = f.body.references().iter().map(|it| it.inst).filter(is_affected).collect();
        affected.dedup();
        for inst in affected {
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
pub(super) fn accessing_globals(ctx: &Context, attrs: AttrList) -> AttrList {
    let old = ctx.function_attrs(attrs).memory();
    let new = old | MemoryEffects::only(MemoryLocation::Other, old.at(MemoryLocation::Arguments));
    if new == old {
        return attrs;
    }
    ctx.update_attrs(attrs, |attrs| attrs.function = ctx.with_attr(attrs.function, Attr::memory(new)))
}

/// What another function may be told of a value.
fn for_others(module: &Module, known: Lattice) -> Lattice {
    match known {
        Lattice::Constant(constant) | Lattice::Guess(constant) if !module.can_name_anywhere(constant) => {
            Lattice::Anything
        }
        Lattice::Fields(fields) => Lattice::Fields(fields.into_iter().map(|field| for_others(module, field)).collect()),
        known => known,
    }
}
