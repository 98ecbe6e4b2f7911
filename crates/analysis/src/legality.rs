//! Whether an instruction may be moved up, moved down, duplicated, merged or put in a phi.
//!
//! Every answer comes from one classification, [`Legality::ties`]. Whether an access may pass another is a separate
//! question, for [`Memory::affects`].

use hone_ir::{
    ApInt, AttrKind, BinaryOp, Block, Body, Context, Global, Inst, Intrinsic, Module, Op, Type, TypeKind, Value,
};

use crate::Memory;

bitflags::bitflags! {
    /// What binds an instruction, beyond its operands and its effects on memory.
    #[derive(Clone, Copy)]
    struct Ties: u8 {
        /// The IR allows it nowhere else, or it means something else there.
        const POSITION = 1;
        /// It works with the other threads that took the same branches.
        const CONVERGENT = 2;
        /// It depends on state that its attributes do not show.
        const HIDDEN_INPUT = 4;
        /// It belongs near the instruction whose token it takes.
        const TOKEN = 8;
        /// It must exist only once.
        const NO_DUPLICATE = 16;
        /// It must not stand for another.
        const NO_MERGE = 32;
    }
}

const IMMOVABLE: Ties = Ties::POSITION.union(Ties::CONVERGENT).union(Ties::HIDDEN_INPUT).union(Ties::TOKEN);
const UNIQUE: Ties = Ties::POSITION.union(Ties::NO_DUPLICATE).union(Ties::NO_MERGE);

/// How many blocks are searched for a funclet that a call would sink into.
const MAX_PASSED_BLOCKS: usize = 64;

/// Answers for the instructions of one function. It is cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct Legality<'a> {
    module: &'a Module,
    function: &'a Global,
    body: &'a Body,
    ctx: &'a Context,
}

impl<'a> Legality<'a> {
    #[inline]
    pub fn new(module: &'a Module, function: &'a Global, body: &'a Body) -> Legality<'a> {
        Legality { module, function, body, ctx: module.ctx() }
    }

    fn memory(&self) -> Memory<'a> {
        Memory::new(self.module, self.function, self.body)
    }

    #[inline]
    fn ties(&self, inst: Inst) -> Ties {
        if self.body.is_token_like(inst) {
            return UNIQUE;
        }
        match self.body.op(inst) {
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => {
                Ties::empty()
            }
            Op::Gep(_) | Op::ShuffleVector(_) | Op::ExtractElement | Op::InsertElement => Ties::empty(),
            Op::ExtractValue(_) | Op::InsertValue(_) => Ties::empty(),
            Op::Load(_) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) | Op::VaArg => {
                Ties::empty()
            }
            Op::Call(_) => self.call_ties(inst),
            Op::Invoke(_) => self.call_ties(inst) | Ties::POSITION,
            Op::Phi | Op::LandingPad { .. } => Ties::POSITION | Ties::NO_MERGE,
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::Resume | Op::Unreachable => Ties::POSITION,
            Op::IndirectBr | Op::CleanupRet | Op::CatchRet => Ties::POSITION | Ties::NO_DUPLICATE,
            Op::Alloca { .. } | Op::CallBr(_) | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. } | Op::Leaf => {
                UNIQUE
            }
        }
    }

    fn call_ties(&self, call: Inst) -> Ties {
        use Intrinsic::{Guard, ThreadlocalAddress};
        let (module, body) = (self.module, self.body);
        let intrinsic = body.intrinsic(call);
        let summary = module.call_summary(body, call);
        if self.is_anchored(call) || summary.returns_twice(intrinsic) {
            return UNIQUE;
        }
        let site = body.call_site(call).expect("it is a call");
        let precedes_return = body.must_precede_return(call);
        let caller = self.ctx.function_attrs(self.function.attrs());
        // A coroutine may go on in another thread, whose own variables have other addresses.
        let sees_thread = caller.has(AttrKind::PresplitCoroutine)
            && (intrinsic.is_none_or(|it| it == ThreadlocalAddress) || !summary.callee_has(AttrKind::Speculatable));
        let sees_float_environment = caller.has(AttrKind::StrictFp) && intrinsic.is_none();
        let operands = body.operands(call);
        let takes_token =
            operands[..operands.len() - site.trailing_operands()].iter().any(|&arg| body.ty(arg) == Type::TOKEN);
        // The bundle of a guard only lists values.
        let reads_unseen = !site.bundles.is_empty() && intrinsic != Some(Guard)
            || intrinsic.is_none() && module.copies_arguments(body, call);

        let mut ties = Ties::empty();
        ties.set(Ties::POSITION, precedes_return);
        ties.set(Ties::CONVERGENT, summary.has(AttrKind::Convergent));
        ties.set(Ties::HIDDEN_INPUT, sees_thread || sees_float_environment || reads_unseen);
        ties.set(Ties::TOKEN, takes_token);
        ties.set(Ties::NO_DUPLICATE, summary.has(AttrKind::NoDuplicate));
        ties.set(Ties::NO_MERGE, summary.has(AttrKind::NoMerge) || precedes_return);
        ties
    }

    /// Whether a call speaks of the very slot or `callbr` that is its operand.
    pub fn is_anchored(&self, call: Inst) -> bool {
        use Intrinsic::{CallbrLandingpad, Gcroot, Localescape, Stackprotector};
        matches!(self.body.intrinsic(call), Some(CallbrLandingpad | Gcroot | Localescape | Stackprotector))
    }

    /// Whether the instruction can move up, within its funclet, to a place from which it is sure to be reached.
    #[inline]
    pub fn can_hoist(&self, inst: Inst) -> bool {
        !self.ties(inst).intersects(IMMOVABLE) && !self.body.is_volatile(inst)
    }

    /// Whether the instruction can move down to a block that it dominates, and that some of its runs never reach.
    #[inline]
    pub fn can_sink(&self, inst: Inst, target: Block) -> bool {
        // In a funclet, a call needs an operand bundle.
        let is_call = matches!(self.body.op(inst), Op::Call(_)) && self.body.intrinsic(inst).is_none();
        if self.module.has_side_effects(self.body, inst) || !self.can_hoist(inst) {
            return false;
        }
        // From `llvm.coro.save` on, the frame that holds its operands may be gone.
        if self.ctx.function_attrs(self.function.attrs()).has(AttrKind::PresplitCoroutine) {
            return false;
        }
        !(is_call && self.may_enter_funclet(self.body.block_of(inst), target))
    }

    /// Whether a funclet may begin on the way from a block to one that it dominates.
    fn may_enter_funclet(&self, from: Block, to: Block) -> bool {
        if self.function.as_function().is_none_or(|header| header.personality.is_none()) {
            return false;
        }
        let mut passed = vec![to];
        let mut next = 0;
        while let Some(&block) = passed.get(next) {
            next += 1;
            let begins_funclet = self.body.pad(block).is_some_and(|pad| self.body.ty(pad) == Type::TOKEN);
            if block != from && begins_funclet {
                return true;
            }
            for source in self.body.predecessors(block).filter(|_| block != from) {
                if passed.len() == MAX_PASSED_BLOCKS {
                    return true;
                }
                if !passed.contains(&source) {
                    passed.push(source);
                }
            }
        }
        false
    }

    /// Whether the instruction can run just before `point` though the program did not ask for it, once it has lost
    /// what it promises on pain of undefined behaviour.
    #[inline]
    pub fn can_speculate(&self, inst: Inst, point: Inst) -> bool {
        self.is_harmless_before(inst, point) && self.can_hoist(inst)
    }

    /// Whether the instruction would have neither effects nor undefined behaviour there.
    fn is_harmless_before(&self, inst: Inst, point: Inst) -> bool {
        let operands = self.body.operands(inst);
        match self.body.op(inst) {
            Op::Load(access) => {
                access.is_unordered() && self.memory().can_load(operands[0], self.body.ty(inst), access.align, point)
            }
            Op::Call(_) => {
                let callee = self.ctx.function_attrs(self.module.callee_attrs(self.body, inst));
                callee.has(AttrKind::Speculatable)
                    && !self.module.call_has(self.body, inst, AttrKind::NoReturn)
                    && !self.module.has_side_effects(self.body, inst)
            }
            op => self.is_total(op, operands),
        }
    }

    /// Whether an operation has neither effects nor undefined behaviour on these operands, whatever their values.
    pub fn is_total(&self, op: Op, operands: &[Value]) -> bool {
        match op {
            Op::Binary(BinaryOp::UDiv | BinaryOp::URem) => self.is_each_lane(operands[1], |lane| !lane.is_zero()),
            // The least value divided by -1 overflows.
            Op::Binary(BinaryOp::SDiv | BinaryOp::SRem) => {
                self.is_each_lane(operands[1], |lane| !lane.is_zero() && !lane.is_all_ones())
            }
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => true,
            Op::Gep(_) | Op::ShuffleVector(_) | Op::ExtractElement | Op::InsertElement => true,
            Op::ExtractValue(_) | Op::InsertValue(_) => true,
            _ => false,
        }
    }

    /// Whether the value is an integer constant whose every lane passes the test.
    fn is_each_lane(&self, value: Value, test: fn(&ApInt) -> bool) -> bool {
        if let Some(splat) = self.ctx.as_int(value) {
            return test(&splat);
        }
        let Some((vector, lanes)) = value.as_const().zip(self.ctx.fixed_lanes(self.body.ty(value))) else {
            return false;
        };
        let lane = |lane: u32| self.ctx.as_int(self.ctx.member(vector, lane.into())?);
        (0..lanes).all(|index| lane(index).is_some_and(|lane| test(&lane)))
    }

    /// Whether the instruction may exist twice, each copy running under its own conditions.
    #[inline]
    pub fn can_duplicate(&self, inst: Inst) -> bool {
        !self.ties(inst).intersects(Ties::NO_DUPLICATE | Ties::CONVERGENT)
    }

    /// Whether one instruction can run in place of this one and its like on another path.
    #[inline]
    pub fn can_merge(&self, inst: Inst) -> bool {
        !self.ties(inst).intersects(Ties::NO_MERGE | Ties::CONVERGENT)
    }

    /// Whether the result of a call can stand for that of its like later on, given equal operands and memory.
    pub fn can_repeat_result(&self, call: Inst) -> bool {
        !self.ties(call).intersects(Ties::NO_MERGE | Ties::HIDDEN_INPUT) && !self.body.is_volatile(call)
    }

    /// Whether the instruction must keep the branches that decide which threads run it.
    pub fn is_convergent(&self, inst: Inst) -> bool {
        self.body.op(inst).call_site().is_some() && self.module.call_has(self.body, inst, AttrKind::Convergent)
    }

    /// Whether a phi or a select can have the type.
    #[inline]
    pub fn can_phi_type(&self, ty: Type) -> bool {
        ty != Type::METADATA && ty != Type::LABEL && !self.ctx.is_token_like(ty)
    }

    /// Whether the value can pass through a phi, a select or a `freeze`.
    #[inline]
    pub fn can_phi(&self, value: impl Into<Value>) -> bool {
        let value = value.into();
        self.can_phi_type(self.body.ty(value)) && !self.memory().is_swift_error(value)
    }

    /// Whether an operand can be replaced by a phi or a select.
    pub fn can_vary_operand(&self, inst: Inst, index: usize) -> bool {
        let (op, operands) = self.body.def(inst);
        let is_free = match op {
            // Intrinsics and assembly may need a constant or a slot where no attribute says so.
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                let is_intrinsic = |id| self.module.name(id).starts_with(b"llvm.");
                let is_bound = |kind| self.module.call_param_has(self.body, inst, index, kind);
                index < self.body.call_args(inst).len()
                    && self.body.called_global(inst).is_some_and(|id| !is_intrinsic(id))
                    && ![AttrKind::InAlloca, AttrKind::Preallocated].into_iter().any(is_bound)
            }
            Op::Gep(element) => index < 2 || self.indexes_sequence(element, &operands[2..index]),
            Op::Switch => index == 0,
            Op::Alloca { .. } => false,
            _ => !op.is_pad(),
        };
        is_free && self.can_phi(operands[index])
    }

    /// Whether the indices lead from a type to one that is no struct.
    fn indexes_sequence(&self, ty: Type, indices: &[Value]) -> bool {
        let step = |ty: Type, &index: &Value| match self.ctx.type_kind(ty) {
            TypeKind::Array(element, _) | TypeKind::Vector(element, _) => Some(element),
            _ => self.ctx.member_type(ty, self.ctx.as_u64(index)?),
        };
        indices.iter().try_fold(ty, step).is_some_and(|ty| !ty.is_struct())
    }
}
