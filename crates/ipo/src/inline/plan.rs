//! What is left of a callee once the call's constants are put in, and whether that is small enough.

use hone_edit::{Function, require};
use hone_fold::Folder;
use hone_ir::{AttrKind, Block, Const, Flags, Handle, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::cost::{self, INSTRUCTION};
use super::{Callee, compatible, unwind};

const MAX_ADDRESS_STEPS: usize = 8;

/// What is known of a value of the callee.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Nothing,
    Constant(Const),
    /// A fixed place in the stack slot with this number, whose accesses will likely become values.
    Slot(u32),
}

/// The accesses of a stack slot are free, unless something else gets its address and so keeps it in memory.
#[derive(Clone, Copy)]
enum Slot {
    Promotable { cost_of_accesses: i64 },
    InMemory,
}

/// What is known of a block of the callee.
#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    /// How many edges into it may be taken.
    pub entrances: u32,
    /// The successor that it is sure to go to.
    pub taken: Option<Block>,
    /// Whether its only entrance is sure to be taken, so that it continues the block before it.
    pub is_joined: bool,
    is_passed: bool,
}

pub(super) struct Plan {
    /// The blocks that can be reached, in reverse post-order.
    pub blocks: SmallVec<[Block; 8]>,
    flows: SmallVec<[Flow; 4]>,
    /// By row.
    known: Vec<Known>,
    pub price: i64,
    pub has_dynamic_allocas: bool,
    /// Of the other slots.
    pub stack_bytes: u64,
    /// Of the landing pads.
    pub exception_type: Option<Type>,
}

impl Plan {
    /// `None` if the callee cannot be inlined, or costs `limit` or more.
    pub fn new(f: &Function<'_>, call: Inst, callee: &Callee<'_>, limit: Option<i64>) -> Option<Plan> {
        Walk::new(f, call, callee, limit, true).run()
    }

    #[inline]
    pub fn of(&self, value: Value) -> Known {
        match value.row() {
            Some(row) => self.known[row],
            None => value.as_const().map_or(Known::Nothing, Known::Constant),
        }
    }

    #[inline]
    fn constant(&self, value: Value) -> Option<Const> {
        if let Known::Constant(constant) = self.of(value) { Some(constant) } else { None }
    }

    #[inline]
    pub fn flow(&self, block: Block) -> Flow {
        self.flows[block.index()]
    }

    /// Whether an edge may be taken, as far as the walk has come.
    pub fn is_live(&self, from: Block, to: Block) -> bool {
        let flow = self.flow(from);
        flow.entrances > 0 && flow.taken.is_none_or(|taken| taken == to)
    }
}

/// Goes through the callee in reverse post-order, folds what it can and prices the rest.
struct Walk<'w, 'a> {
    f: &'w Function<'a>,
    call: Inst,
    callee: &'w Callee<'w>,
    folder: Folder<'w>,
    limit: Option<i64>,
    /// Whether blocks that constant conditions cut off are left out.
    decides_branches: bool,
    plan: Plan,
    /// First one for each parameter.
    slots: SmallVec<[Slot; 8]>,
    returns: u32,
}

impl<'w, 'a> Walk<'w, 'a> {
    fn new(
        f: &'w Function<'a>,
        call: Inst,
        callee: &'w Callee<'w>,
        limit: Option<i64>,
        decides_branches: bool,
    ) -> Self {
        let (body, header) = (callee.body, &f.module[callee.id]);
        let mut known = vec![Known::Nothing; body.row_count()];
        for (index, &arg) in f.body.call_args(call)[..body.args().len()].iter().enumerate() {
            let is_pointer = body.ty(Value::arg(index)).is_pointer();
            let is_in_slot = || matches!(f.body.op(f.memory().strip_offset(arg).0), Op::Alloca { .. });
            let slot = Known::Slot(index as u32);
            known[index] = match arg.as_const() {
                _ if is_pointer && f.ctx.param_attrs(header.attrs(), index).has(AttrKind::ByVal) => slot,
                Some(constant) if !f.ctx.is_undef(constant) => Known::Constant(constant),
                _ if is_pointer && is_in_slot() => slot,
                _ => Known::Nothing,
            };
        }
        let flows = smallvec![Flow::default(); body.block_bound()];
        Walk {
            f,
            call,
            callee,
            folder: f.folder().within(header),
            limit,
            decides_branches,
            plan: Plan {
                blocks: SmallVec::new(),
                flows,
                known,
                price: -cost::price(f, f.body, call),
                has_dynamic_allocas: false,
                stack_bytes: 0,
                exception_type: None,
            },
            slots: smallvec![Slot::Promotable { cost_of_accesses: 0 }; body.args().len()],
            returns: 0,
        }
    }

    fn run(mut self) -> Option<Plan> {
        let Walk { f, call, callee, limit, .. } = self;
        let (body, most) = (callee.body, limit.map_or(i64::MAX, |limit| limit.max(1)));
        self.plan.flows[body.entry().index()].entrances = 1;
        for &block in &callee.blocks {
            if self.plan.flow(block).entrances > 0 {
                for inst in body.insts(block) {
                    let known = self.visit(inst);
                    self.plan.known[Value::from(inst).row().expect("an instruction has a row")] = known;
                    require(self.plan.price < most && compatible::can_move(f, call, callee, inst))?;
                }
                if !self.follow_edges(block) {
                    return Walk::new(f, call, callee, limit, false).run();
                }
                self.plan.blocks.push(block);
            }
            self.plan.flows[block.index()].is_passed = true;
        }
        for &block in &self.plan.blocks {
            if let Some(next) = self.plan.flow(block).taken {
                self.plan.flows[next.index()].is_joined = self.plan.flow(next).entrances == 1;
            }
        }
        self.suits_caller().then_some(self.plan)
    }

    /// False if an edge goes back to a block that was taken to be dead, as one in an irreducible graph may.
    fn follow_edges(&mut self, block: Block) -> bool {
        let taken = self.plan.flow(block).taken;
        let enter = |next: Block| {
            let flow = &mut self.plan.flows[next.index()];
            flow.entrances += 1;
            flow.entrances > 1 || !flow.is_passed
        };
        match taken {
            Some(_) => taken.is_some_and(enter),
            None => self.callee.body.successors(block).all(enter),
        }
    }

    fn suits_caller(&self) -> bool {
        let f = self.f;
        let may_grow_stack = self.plan.has_dynamic_allocas && !self.callee.is_forced;
        let can_merge_results = self.returns <= 1 || f.legality().can_phi(self.call);
        can_merge_results && !may_grow_stack
    }

    /// What is known of the result. An instruction that will not vanish adds to the cost.
    #[inline]
    fn visit(&mut self, inst: Inst) -> Known {
        let (f, body) = (self.f, self.callee.body);
        let (op, operands) = body.def(inst);
        let is_constant = |operand: &Value| self.plan.constant(*operand).is_some();
        match op {
            Op::Phi => return self.phi(inst),
            Op::Br | Op::CondBr | Op::Switch if let Some(target) = self.sure_target(inst) => {
                self.plan.flows[body.block_of(inst).index()].taken = Some(target);
                return Known::Nothing;
            }
            Op::Ret => self.returns += 1,
            Op::LandingPad { .. } | Op::Resume => self.plan.exception_type = unwind::exception_type(body, inst),
            Op::Alloca { ty, .. } if self.callee.is_static_slot(f, inst) => {
                let (size, count) = (f.layout.alloc_size(ty).unwrap_or(0), f.ctx.as_u64(operands[0]).unwrap_or(0));
                self.plan.stack_bytes = self.plan.stack_bytes.saturating_add(size.saturating_mul(count));
                self.slots.push(Slot::Promotable { cost_of_accesses: 0 });
                return Known::Slot(self.slots.len() as u32 - 1);
            }
            Op::Alloca { .. } => self.plan.has_dynamic_allocas = true,
            Op::Load(access) | Op::Store(access) if access.is_simple() => {
                if matches!(op, Op::Store(_)) {
                    self.keep_in_memory(operands[0]);
                }
                if self.access_slot(operands[operands.len() - 1]) {
                    return Known::Nothing;
                }
            }
            Op::Gep(_) if !is_constant(&operands[0]) && operands[1..].iter().all(is_constant) => {
                return self.plan.of(operands[0]);
            }
            Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) if self.compares_slot_with_null(inst) => {
                return Known::Constant(Const::bool(predicate == IntPredicate::Ne));
            }
            _ if operands.iter().all(is_constant)
                && let Some(constant) = self.fold(inst) =>
            {
                return Known::Constant(constant);
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => match body.intrinsic(inst) {
                // The cost model does not see that the length has become constant.
                Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) if is_constant(&operands[2]) => {
                    if !self.access_slot(operands[0]) {
                        self.plan.price += INSTRUCTION;
                    }
                    return Known::Nothing;
                }
                Some(_) => {}
                None => operands.iter().for_each(|&operand| self.keep_in_memory(operand)),
            },
            _ => {}
        }
        self.plan.price += cost::price(f, body, inst);
        Known::Nothing
    }

    /// Whether an access at this address is free so far.
    fn access_slot(&mut self, pointer: Value) -> bool {
        let Known::Slot(number) = self.plan.of(pointer) else { return false };
        let Slot::Promotable { cost_of_accesses } = &mut self.slots[number as usize] else { return false };
        *cost_of_accesses += INSTRUCTION;
        true
    }

    fn keep_in_memory(&mut self, pointer: Value) {
        if let Known::Slot(number) = self.plan.of(pointer)
            && let Slot::Promotable { cost_of_accesses } =
                std::mem::replace(&mut self.slots[number as usize], Slot::InMemory)
        {
            self.plan.price += cost_of_accesses;
        }
    }

    /// What all entries agree on. An edge from a block that is yet to come may be taken.
    fn phi(&self, phi: Inst) -> Known {
        let (plan, block) = (&self.plan, self.callee.body.block_of(phi));
        let counts = |&(_, from): &(Value, Block)| !plan.flow(from).is_passed || plan.is_live(from, block);
        let mut entries = self.callee.body.incoming(phi).filter(counts).map(|(value, _)| plan.of(value));
        let first = entries.next().unwrap_or(Known::Nothing);
        if entries.all(|other| other == first) { first } else { Known::Nothing }
    }

    /// Where a jump goes, or a branch whose condition is a number.
    fn sure_target(&self, branch: Inst) -> Option<Block> {
        let body = self.callee.body;
        let (op, operands) = body.def(branch);
        if op == Op::Br {
            return operands[0].as_block();
        }
        let tested = self.plan.constant(operands[0])?;
        require(self.decides_branches && self.f.ctx.as_int(tested).is_some())?;
        if op == Op::CondBr {
            return operands[if tested == Const::TRUE { 1 } else { 2 }].as_block();
        }
        let case = body.switch_cases(branch).find(|case| case.0 == tested);
        Some(case.map_or(body.switch_default(branch), |case| case.1))
    }

    fn compares_slot_with_null(&self, compare: Inst) -> bool {
        let (f, body) = (self.f, self.callee.body);
        let &[pointer, other] = body.operands(compare) else { return false };
        matches!(self.plan.of(pointer), Known::Slot(_))
            && body.ty(compare) == Type::I1
            && f.ctx.is_zero(other)
            && !f.memory().null_is_valid(body.ty(pointer))
            && self.stays_in_slot(pointer)
    }

    /// Whether no step from the slot to the pointer can have wrapped around to null.
    fn stays_in_slot(&self, mut pointer: Value) -> bool {
        let (f, body) = (self.f, self.callee.body);
        for _ in 0..MAX_ADDRESS_STEPS {
            match (body.def(pointer), pointer.as_arg()) {
                ((Op::Gep(_), &[base, ..]), _) if body.flags(pointer).intersects(Flags::INBOUNDS | Flags::NUW) => {
                    pointer = base;
                }
                (_, Some(index)) => {
                    let is_copy = f.ctx.param_attrs(f.module[self.callee.id].attrs(), index).has(AttrKind::ByVal);
                    return is_copy || f.facts().is_non_zero(f.body.operand(self.call, index));
                }
                ((op, _), None) => return matches!(op, Op::Alloca { .. }),
            }
        }
        false
    }

    /// The result of an instruction whose operands are all constant, if that is all that it does.
    fn fold(&self, inst: Inst) -> Option<Const> {
        let (f, body) = (self.f, self.callee.body);
        let (op, operands) = body.def(inst);
        // The caller's floating-point environment, which the folder has, may be less strict.
        let is_strict = || f.ctx.function_attrs(f.module[self.callee.id].attrs()).has(AttrKind::StrictFp);
        let is_strict_call = matches!(op, Op::Call(_)) && is_strict();
        require(!op.is_terminator() && !op.is_pad() && !is_strict_call)?;
        let constants: SmallVec<[Const; 4]> =
            operands.iter().filter_map(|&operand| self.plan.constant(operand)).collect();
        let constant = self.folder.instruction_with(body, inst, &constants)?;
        (!f.module.has_side_effects(body, inst) && !f.ctx.contains_undef(constant)).then_some(constant)
    }
}
