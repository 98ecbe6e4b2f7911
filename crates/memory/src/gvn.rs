//! Value numbering: `gvn`, and `early-cse`, which is its first sweep without the work across joins.
//!
//! ```llvm
//! %a = add nsw i32 %x, %y            %a = add i32 %x, %y
//! store i32 %a, ptr %p         =>    store i32 %a, ptr %p
//! %b = add i32 %y, %x                ret (mul %a, %a)
//! ret (mul %b, (load ptr %p))
//! ```
//!
//! The instruction that stays dominates the other, and keeps only the promises that both made. For a load or a call, no
//! write between the two may change what it reads.
//!
//! A sweep goes down the dominator tree and replaces each instruction at once by the value that it equals, so an
//! operand is its own value number. Changes to the CFG wait for the end of the sweep.

mod addresses;
mod calls;
mod equalities;
mod forward;
mod joins;
mod loads;
mod options;
mod pre;
mod table;
mod translate;

use std::sync::Arc;

use hone_analysis::Dominators;
use hone_analysis::memory_ssa::{Allowance, MemorySsa};
use hone_edit::{Function, Limit, cfg};
use hone_ir::{BinaryOp, Block, Body, Flags, Inst, Intrinsic, Op, SideTable, Type, Value};
use hone_simplify::Simplifier;
pub use options::{EARLY_CSE_PARAMETERS, Options, PARAMETERS};

use crate::key::Key;

const MAX_SWEEPS: usize = 4;

pub fn gvn(f: &mut Function<'_>, options: &Options) {
    if !options.is_early && f.dominators().preorder().len() != f.body.block_count() {
        cfg::erase_unreachable_blocks(f.body);
    }
    let mut agenda = Agenda { progress: SideTable::with_len(f.body.row_count()), ..Agenda::default() };
    for left in (0..if options.is_early { 1 } else { MAX_SWEEPS }).rev() {
        agenda.is_last_sweep = left == 0;
        Sweep::new(f, options, &mut agenda).run();
        if !agenda.change_cfg(f) || !options.is_early && !f.within(Limit::Sweeps, left > 0) {
            break;
        }
        agenda.is_repeated = true;
    }
    for inst in agenda.released {
        f.erase_if_dead(inst);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Untouched,
    /// An operand was replaced.
    Changed,
    /// A later sweep only needs to record the instruction.
    Settled,
}

/// What one sweep leaves to the next.
#[derive(Default)]
struct Agenda {
    progress: SideTable<Inst, Progress>,
    /// Whether an instruction that the sweep has passed deserves another look.
    wants_sweep: bool,
    /// Whether a block that can run has lost an edge, and so has fewer paths to agree on.
    has_thinned_join: bool,
    is_repeated: bool,
    is_last_sweep: bool,
    edges_to_split: Vec<(Block, Block)>,
    /// Blocks whose branch is decided, with the target.
    decided: Vec<(Block, Block)>,
    /// Instructions that lost a use.
    released: Vec<Inst>,
}

impl Agenda {
    /// Says whether another sweep would pay.
    fn change_cfg(&mut self, f: &mut Function<'_>) -> bool {
        self.decided.sort_unstable();
        self.edges_to_split.sort_unstable();
        self.edges_to_split.dedup();
        for (from, to) in self.edges_to_split.drain(..) {
            if self.decided.binary_search_by_key(&from, |branch| branch.0).is_err() {
                cfg::split_edges(f.body, &[from], to);
            }
            self.wants_sweep = true;
        }
        if !self.decided.is_empty() {
            for (block, target) in self.decided.drain(..) {
                cfg::set_terminator(f.body, block, Op::Br, &[target.into()]);
                f.count("branches decided");
            }
            cfg::erase_unreachable_blocks(f.body);
        }
        if std::mem::take(&mut self.has_thinned_join) {
            let retried = f.body.all_insts().filter(|&inst| matches!(f.body.op(inst), Op::Load(_) | Op::Phi));
            retried.for_each(|inst| self.progress[inst] = Progress::Changed);
            self.wants_sweep = true;
        }
        std::mem::take(&mut self.wants_sweep)
    }
}

struct Sweep<'s, 'a> {
    f: &'s mut Function<'a>,
    options: &'s Options,
    agenda: &'s mut Agenda,
    dominators: Arc<Dominators>,
    ssa: MemorySsa,
    table: table::Table,
    accesses: loads::Accesses,
    equalities: equalities::Equalities,
    allowance: Allowance,
    paths: joins::Paths,
    block: Block,
    /// Whether an instruction of the block so far may fail to pass control on.
    may_have_stopped: bool,
}

impl<'s, 'a> Sweep<'s, 'a> {
    fn new(f: &'s mut Function<'a>, options: &'s Options, agenda: &'s mut Agenda) -> Self {
        let ssa = f.memory_ssa();
        let size = f.body.inst_count();
        Sweep {
            options,
            agenda,
            dominators: ssa.dominators.clone(),
            ssa,
            table: table::Table::with_capacity(size / 2),
            accesses: loads::Accesses::with_capacity(size / 4, !options.is_early),
            equalities: equalities::Equalities::default(),
            allowance: Allowance::new(joins::USUAL_STEPS, joins::MAX_STEPS),
            paths: joins::Paths::default(),
            block: f.body.entry(),
            may_have_stopped: false,
            f,
        }
    }

    fn run(&mut self) {
        for &block in self.dominators.clone().preorder() {
            (self.block, self.may_have_stopped) = (block, false);
            if self.enter_block() {
                let mut next = self.f.body.first(block);
                while let Some(inst) = next {
                    next = self.f.body.next(inst);
                    self.visit(inst);
                }
            }
            self.leave_block();
        }
    }

    fn visit(&mut self, inst: Inst) {
        let op = self.f.body.op(inst);
        if op != Op::Phi {
            self.substitute_operands(inst);
        }
        // Most calls without uses write memory, and it takes long to ask whether a call can go.
        let row = self.ssa.node(inst).map(|node| *self.ssa.row(node));
        let is_writing_call = matches!(op, Op::Call(_)) && row.is_some_and(|row| row.defines);
        let is_needed = is_writing_call && self.f.body.intrinsic(inst) != Some(Intrinsic::Guard)
            || matches!(op, Op::Store(_))
            || op.is_terminator();
        if !is_needed && self.f.is_dead(inst) {
            return self.erase(inst);
        }
        let progress = std::mem::replace(&mut self.agenda.progress[inst], Progress::Settled);
        let is_fresh = progress != Progress::Settled;
        match op {
            Op::Load(_) => self.visit_load(inst, is_fresh),
            Op::Store(_) => self.visit_store(inst, is_fresh),
            Op::Call(_) => self.visit_call(inst, is_fresh),
            Op::Alloca { .. } | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) | Op::VaArg => {}
            _ if op.is_terminator() || op.is_pad() => {}
            _ => self.visit_operation(inst, progress),
        }
        self.may_have_stopped |= row.is_some_and(|row| row.may_stop) && self.f.body.is_placed(inst);
    }

    /// Numbers an instruction whose result depends on its operands alone.
    fn visit_operation(&mut self, inst: Inst, progress: Progress) {
        let is_fresh = progress != Progress::Settled;
        let number = self.table.number(Key::of(self.f.body, inst));
        let slot = self.table.newest(number);
        if let Some(leader) = slot.and_then(|_| self.leader(slot, inst, self.block)) {
            self.f.reuse(leader, inst);
            return self.replace(inst, leader.into(), "instructions merged");
        }
        let is_uncombined = self.f.body.touch_since_settled(inst).is_some();
        let may_fold = progress == Progress::Changed || is_fresh && is_uncombined && looks_reducible(self.f.body, inst);
        if may_fold && self.simplify(inst) || self.decide_by_inverse(inst) {
            return;
        }
        if is_uncombined && !self.options.is_early && self.merge_by_offset(inst) {
            return;
        }
        if is_fresh && self.agenda.is_repeated && matches!(self.f.body.op(inst), Op::Gep(_)) {
            self.f.body.users(inst).for_each(|user| self.agenda.progress[user] = Progress::Changed);
        }
        let flags = self.f.body.flags(inst);
        let merged = (is_fresh && self.options.pre).then(|| self.scalar_pre(inst, slot.is_some())).flatten();
        self.table.push(number, merged.unwrap_or(inst), flags);
    }

    /// Says whether the instruction is gone.
    fn simplify(&mut self, inst: Inst) -> bool {
        let body = &*self.f.body;
        if body.ty(inst) == Type::VOID || body.is_must_tail(inst) {
            return false;
        }
        let Some(value) = Simplifier::new(self.f, inst).instruction(inst) else { return false };
        // A library function is folded only where it would leave `errno` alone.
        let is_folded_math =
            || value.is_const() && body.ty(inst).is_float() && self.f.memory().library_call(inst).is_some();
        if !self.f.is_removable(inst) && !is_folded_math() {
            self.f.body.replace_all_uses(inst, value);
            return false;
        }
        self.replace(inst, value, "instructions simplified");
        true
    }

    fn replace(&mut self, inst: Inst, value: Value, event: &str) {
        self.unsettle_users(inst, value);
        self.f.body.replace_all_uses(inst, value);
        self.erase(inst);
        self.f.count(event);
    }

    fn unsettle_users(&mut self, inst: Inst, value: Value) {
        let (body, agenda) = (&*self.f.body, &mut *self.agenda);
        for user in body.users(inst) {
            let was_settled = std::mem::replace(&mut agenda.progress[user], Progress::Changed) == Progress::Settled;
            // A phi of a loop is worth another sweep only if it now merges a value with itself.
            let is_same = |&input: &Value| input == inst || input == user || input == value;
            agenda.wants_sweep |= was_settled && body.op(user) == Op::Phi && body.operands(user).iter().all(is_same);
        }
    }

    fn erase(&mut self, inst: Inst) {
        let body = &*self.f.body;
        let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
        self.agenda.released.extend(operands);
        self.f.erase(inst);
    }
}

/// Whether an operation shows a cheap sign that it can be simplified. The rest is for `instcombine`, which has mostly
/// run before, and would cost more than all else here.
fn looks_reducible(body: &Body, inst: Inst) -> bool {
    let ctx = body.ctx();
    let is_special = |value: Value| match value.as_const().map(|constant| constant.as_small_int()) {
        Some(Some((_, number))) => number == 0,
        Some(None) => ctx.is_undef_or_poison(value),
        None => false,
    };
    match body.def(inst) {
        (_, operands) if operands.iter().all(|operand| operand.is_const()) => true,
        (Op::Gep(_), [_, indices @ ..]) => indices.iter().all(|&index| is_special(index)),
        (Op::Cast(_), &[operand]) => matches!(body.op(operand), Op::Cast(_)) || body.ty(operand) == body.ty(inst),
        (Op::ICmp(_), &[a, b]) => {
            let tests_truth = matches!(body.def(a), (Op::Cast(_), &[truth]) if body.ty(truth) == Type::I1);
            a == b || a.is_const() || tests_truth || matches!(body.op(a), Op::Alloca { .. })
        }
        (Op::Binary(op), &[a, b]) => {
            let is_neutral = |value: Value| ctx.is_all_ones(value) || ctx.is_one(value);
            a == b
                || op.is_float()
                || is_special(a)
                || is_special(b)
                || op != BinaryOp::Add && !op.is_shift() && (is_neutral(a) || is_neutral(b))
                || ctx.is_all_ones(b) && body.flags(inst).contains(Flags::NUW)
                || body.op(a) != Op::Phi && body.operands(a).contains(&b)
                || body.op(b) != Op::Phi && body.operands(b).contains(&a)
        }
        _ => true,
    }
}
