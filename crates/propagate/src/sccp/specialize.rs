//! `ipsccp<func-spec>`: copies a function for calls that pass it the same constants, where that saves enough.
//!
//! ```text
//! define void @sort(ptr %a, ptr %less) { .. call %less(..) .. }        call @sort.specialized(%a, @by_name)
//! call @sort(%a, @by_name)                                        =>   define internal void @sort.specialized(..)
//! call @sort(%b, @by_size)                                               .. call @by_name(..) ..
//! ```
//!
//! The copy keeps its parameters, for `deadargelim` to remove. The saving is what the solver finds constant, and each
//! call that becomes direct, times how often it runs.

use hone_analysis::BlockFrequencies;
use hone_analysis::lvi::Lattice;
use hone_edit::mapper::copy_function;
use hone_edit::{Function, require};
use hone_ir::{AttrKind, Body, Const, GlobalId, Inst, Linkage, Map, Module, Op, SideTable, Value};
use smallvec::SmallVec;

use super::across::accessing_globals;
use super::solver::Solver;
use super::survey::is_solved;
use crate::exits::chooser;

/// A smaller function is left to the inliner, unless that cannot take it.
const MIN_SIZE: usize = 60;
const MAX_SIZE: usize = 1500;
/// For one function: how many sets of constants are tried, and how many copies are made.
const MAX_TRIALS: usize = 8;
const MAX_COPIES: usize = 3;
/// The copies may add this many instructions, and one for every so many that the module has.
const FREE_GROWTH: usize = 2000;
const GROWTH_DIVISOR: usize = 20;
/// A copy may pass its constants on, to functions that the next round copies in turn.
const MAX_ROUNDS: usize = 3;
/// In instructions: what a call saves by being direct and open to inlining, and a division by having a constant.
const DIRECT_CALL: f64 = 25.0;
const CONSTANT_DIVISOR: f64 = 10.0;
/// Less is not worth another function, however small.
const MIN_SAVING: f64 = 10.0;
/// How often a recursion repeats, and how often a callee calls the function that it is handed.
const GUESSED_RUNS: f64 = 8.0;
/// Guesses multiply in nested loops, so no block counts as running more often than this.
const MAX_FREQUENCY: f64 = 64.0;

/// The parameters that get a constant.
type Constants = SmallVec<[(usize, Const); 2]>;

/// The calls of one function that pass the same constants.
struct Candidate {
    callee: GlobalId,
    constants: Constants,
    calls: Vec<(GlobalId, Inst)>,
}

struct Specializer {
    /// The copy for each candidate that was tried, if it got one.
    copies: Map<(GlobalId, Constants), Option<GlobalId>>,
    trials: SideTable<GlobalId, usize>,
    copy_counts: SideTable<GlobalId, usize>,
    /// How many more instructions the module may gain.
    room: usize,
}

pub fn specialize(module: &mut Module) {
    let size: usize = module.definitions().filter_map(|id| module.body(id)).map(Body::inst_count).sum();
    let (copies, trials, copy_counts) = Default::default();
    let mut specializer = Specializer { copies, trials, copy_counts, room: FREE_GROWTH + size / GROWTH_DIVISOR };
    let mut callers: Vec<GlobalId> = module.definitions().collect();
    for round in 0..=MAX_ROUNDS {
        let mut new_copies = Vec::new();
        for Candidate { callee, constants, calls } in find_candidates(module, &callers) {
            let key = (callee, constants);
            // The last round only leads recursive calls to the copies that there are.
            if round < MAX_ROUNDS && !specializer.copies.contains_key(&key) {
                let copy = specializer.try_copy(module, callee, &key.1);
                new_copies.extend(copy);
                specializer.copies.insert(key.clone(), copy);
            }
            if let Some(&Some(copy)) = specializer.copies.get(&key) {
                calls.into_iter().for_each(|(caller, call)| redirect(module, caller, call, copy));
            }
        }
        callers = new_copies;
    }
}

fn wants_speed(module: &Module, id: GlobalId) -> bool {
    let attrs = module.ctx().function_attrs(module[id].attrs());
    is_solved(module, id) && ![AttrKind::OptSize, AttrKind::MinSize, AttrKind::Cold].iter().any(|&it| attrs.has(it))
}

/// The parameters for which a constant may be worth a copy.
fn telling_parameters(module: &Module, id: GlobalId) -> Option<SmallVec<[usize; 4]>> {
    use AttrKind::{AlwaysInline, ByVal, InAlloca, NoDuplicate, NoInline, Preallocated, PresplitCoroutine, SwiftError};
    let ctx = module.ctx();
    let body = module.body(id)?;
    let header = module[id].as_function()?;
    let attrs = ctx.function_attrs(header.attrs);
    let calls_itself = || body.references().iter().any(|reference| reference.global == id);
    require(body.inst_count() <= MAX_SIZE && (body.inst_count() >= MIN_SIZE || attrs.has(NoInline) || calls_itself()))?;
    require(wants_speed(module, id) && !module.is_interposable(id) && header.prefix.is_none())?;
    // A call of itself in such a body may mean the real definition.
    require(module[id].linkage != Linkage::AvailableExternally && module.can_copy_code(id, None))?;
    require(![AlwaysInline, NoDuplicate, PresplitCoroutine].into_iter().any(|kind| attrs.has(kind)))?;
    let is_telling = |&index: &usize| {
        let (arg, attrs) = (Value::arg(index), ctx.param_attrs(header.attrs, index));
        let is_copy = [ByVal, InAlloca, Preallocated, SwiftError].into_iter().any(|kind| attrs.has(kind));
        !is_copy && body.has_uses(arg) && (body.ty(arg).is_int() || body.ty(arg).is_pointer())
    };
    Some((0..body.args().len()).filter(is_telling).collect())
}

/// A number, null or a function. The address of a variable decides nothing.
fn is_telling_constant(module: &Module, constant: Const) -> bool {
    let ctx = module.ctx();
    ctx.as_int(constant).is_some() || ctx.is_zero(constant) || as_function(module, constant).is_some()
}

fn as_function(module: &Module, constant: Const) -> Option<GlobalId> {
    module.ctx().as_global(constant).filter(|&id| module[id].as_function().is_some())
}

/// Those that pass a function come first, and then those with the most calls.
fn find_candidates(module: &Module, callers: &[GlobalId]) -> Vec<Candidate> {
    let (mut candidates, mut numbers) = (Vec::<Candidate>::new(), Map::<(GlobalId, Constants), usize>::default());
    let mut parameters = SideTable::<GlobalId, Option<SmallVec<[usize; 4]>>>::default();
    for &caller in callers.iter().filter(|&&caller| wants_speed(module, caller)) {
        let body = module.body(caller).expect("it is a definition");
        for reference in body.references().iter().filter(|it| it.is_call(module)) {
            let (callee, call) = (reference.global, reference.inst);
            let telling =
                parameters[callee].get_or_insert_with(|| telling_parameters(module, callee).unwrap_or_default());
            let constant = |&index: &usize| Some((index, body.operand(call, index).as_const()?));
            let mut constants: Constants = telling.iter().filter_map(constant).collect();
            constants.retain(|&mut (_, constant)| {
                is_telling_constant(module, constant) && module.can_name_anywhere(constant)
            });
            // Calls that pass one function share a copy, whatever numbers they pass.
            if constants.iter().any(|it| as_function(module, it.1).is_some()) {
                constants.retain(|it| as_function(module, it.1).is_some());
            }
            if constants.is_empty() || module.call_has(body, call, AttrKind::Cold) {
                continue;
            }
            let number = *numbers.entry((callee, constants.clone())).or_insert(candidates.len());
            if number == candidates.len() {
                candidates.push(Candidate { callee, constants, calls: Vec::new() });
            }
            candidates[number].calls.push((caller, call));
        }
    }
    candidates.sort_by_key(|it| (as_function(module, it.constants[0].1).is_none(), std::cmp::Reverse(it.calls.len())));
    candidates
}

impl Specializer {
    fn try_copy(&mut self, module: &mut Module, id: GlobalId, constants: &Constants) -> Option<GlobalId> {
        self.trials[id] += 1;
        require(self.trials[id] <= MAX_TRIALS && self.copy_counts[id] < MAX_COPIES)?;
        let mut body = module.take_body(id)?;
        let size = paying_size(&mut Function::new(module, id, &mut body), constants);
        module.set_body(id, body);
        self.room = self.room.checked_sub(size?)?;
        self.copy_counts[id] += 1;

        let copy = copy_function(module, id, ".specialized");
        let mut body = module.take_body(copy)?;
        constants.iter().for_each(|&(index, constant)| body.replace_all_uses(Value::arg(index), constant));
        super::sccp(&mut Function::new(module, copy, &mut body));
        module.apply_requests();
        module.set_body(copy, body);
        if constants.iter().any(|it| module.ctx().const_type(it.1).is_pointer()) {
            let attrs = accessing_globals(module.ctx(), module[copy].attrs());
            module[copy].as_function_mut()?.attrs = attrs;
        }
        Some(copy)
    }
}

/// The size of a copy for these constants, if a call of it saves at least as many instructions.
fn paying_size(f: &mut Function<'_>, constants: &Constants) -> Option<usize> {
    let (dominators, loops) = (f.dominators(), f.loops());
    let mut solver = Solver::new(f);
    let f = &*f;
    solver.enter(f);
    for (index, arg) in f.body.args().enumerate() {
        let constant = constants.iter().find(|it| it.0 == index);
        solver.pass(f, arg, constant.map_or(Lattice::Anything, |it| Lattice::of_constant(f.ctx, it.1)));
    }
    solver.solve(f, &mut |_, _, _| None);

    let frequencies = BlockFrequencies::new(f.module, f.body, &dominators, &loops);
    let (mut size, mut saving) = (0, 0.0);
    let stays_in_copy = |call: Inst| {
        let is_passed = |&(index, _): &(usize, Const)| f.body.call_args(call).get(index) == Some(&Value::arg(index));
        f.body.called_global(call) == Some(f.id) && constants.iter().all(is_passed)
    };
    let runs = if f.body.references().iter().any(|it| stays_in_copy(it.inst)) { GUESSED_RUNS } else { 1.0 };
    for &block in solver.blocks().iter().filter(|&&block| solver.is_reached(block)) {
        let frequency = frequencies.of(block) * runs;
        for inst in f.body.insts(block) {
            size += usize::from(constant(f, &solver, inst.into()).is_none());
            saving += saved(f, &solver, inst) * frequency.min(MAX_FREQUENCY);
        }
    }
    let is_bound =
        |inst: Inst| f.module.call_has(f.body, inst, AttrKind::NoDuplicate) || f.legality().is_anchored(inst);
    (saving >= MIN_SAVING.max(size as f64) && !f.body.all_insts().any(is_bound)).then_some(size)
}

/// What an argument or a result has become.
fn constant(f: &Function<'_>, solver: &Solver, value: Value) -> Option<Const> {
    require(!value.is_const() && !solver.known(value).is_nothing())?;
    solver.known(value).constant(f.ctx, f.body.ty(value))
}

/// How many instructions one run of this one saves.
fn saved(f: &Function<'_>, solver: &Solver, inst: Inst) -> f64 {
    let known = |value: Value| constant(f, solver, value);
    let is_function = |value: Value| known(value).is_some_and(|it| as_function(f.module, it).is_some());
    match f.body.def(inst) {
        (Op::Call(_) | Op::Invoke(_), &[.., callee]) if is_function(callee) => DIRECT_CALL,
        (Op::Call(_) | Op::Invoke(_), _) => {
            let callee = f.module.callee(f.body, inst).filter(|&callee| callee != f.id);
            let mut args = f.body.call_args(inst).iter().enumerate();
            let is_called = |index: usize| callee.is_some_and(|callee| calls_parameter(f.module, callee, index));
            if args.any(|(index, &arg)| is_function(arg) && is_called(index)) {
                DIRECT_CALL * GUESSED_RUNS
            } else {
                0.0
            }
        }
        (Op::Binary(op), &[_, divisor]) if op.is_division() && known(divisor).is_some() => CONSTANT_DIVISOR,
        (Op::Phi, _) => 0.0,
        _ => f64::from(known(chooser(f, inst).unwrap_or(inst.into())).is_some()),
    }
}

fn calls_parameter(module: &Module, id: GlobalId, index: usize) -> bool {
    let arg = Value::arg(index);
    let body = module.body(id).filter(|body| index < body.args().len());
    body.is_some_and(|body| body.users(arg).any(|user| body.callee(user) == Some(arg)))
}

fn redirect(module: &mut Module, caller: GlobalId, call: Inst, copy: GlobalId) {
    let (ctx, address) = (module.ctx().clone(), module.address(copy));
    let body = module.body_mut(caller).expect("it has a call");
    body.replace_operand(call, body.operands(call).len() - 1, address);
    body.set_call_attrs(call, accessing_globals(&ctx, body.call_attrs(call)));
}
