//! Executes a body: blocks, phis, terminators and the instructions that touch memory.

use hone_ir::{
    Access, BinaryOp, Block, Body, Flags, Inst, IntPredicate, Intrinsic, ModRef, Op, Ordering, RmwOp, Type, Value,
};

use super::datum::{Datum, Grade, Scalar};
use super::memory::{Kind, Life, Manner, ObjectId};
use super::progress::Watch;
use super::promises::Claims;
use super::{Machine, Step, Stop, random_bits, unsupported};
use crate::convergence::Trail;

pub(super) struct Frame<'a> {
    pub body: &'a Body,
    /// By row.
    pub values: Vec<Datum>,
    pub slots: Vec<ObjectId>,
    pub trail: Trail,
}

enum Next {
    Jump(Block),
    Return(Datum),
}

impl<'a> Frame<'a> {
    pub fn new(body: &'a Body, mut arguments: Vec<Datum>) -> Frame<'a> {
        arguments.resize(body.row_count(), Datum::NOTHING);
        Frame { body, values: arguments, slots: Vec::new(), trail: Trail::default() }
    }

    pub fn set(&mut self, inst: Inst, datum: Datum) {
        self.values[Value::from(inst).row().expect("an instruction has a row")] = datum;
    }
}

impl<'a> Machine<'a> {
    pub(super) fn operand(&mut self, frame: &Frame<'a>, value: Value) -> Step<Datum> {
        let mut datum = match value.as_const() {
            Some(constant) => self.constant(constant)?,
            None => frame.values[value.row().expect("a block is no operand here")].clone(),
        };
        datum.for_each(&mut |scalar| {
            if scalar.grade == Grade::Undef {
                scalar.bits = random_bits(&mut self.choices, scalar.bits.width());
            }
        });
        Ok(datum)
    }

    pub(super) fn operands(&mut self, frame: &Frame<'a>, values: &[Value]) -> Step<Vec<Datum>> {
        values.iter().map(|&value| self.operand(frame, value)).collect()
    }

    pub(super) fn execute(&mut self, frame: &mut Frame<'a>) -> Step<Datum> {
        let mut first = frame.body.insts(frame.body.entry()).next();
        loop {
            match self.execute_from(frame, first.expect("a block has a terminator")) {
                Err(Stop::Jumping(Some(landing))) if let Some(call) = self.land(frame, landing)? => {
                    first = frame.body.next(call);
                }
                outcome => return outcome,
            }
        }
    }

    fn execute_from(&mut self, frame: &mut Frame<'a>, mut inst: Inst) -> Step<Datum> {
        let (body, mut watch) = (frame.body, Watch::default());
        loop {
            self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
            if let Some(next) = body.next(inst) {
                let result = self.instruction(frame, inst)?;
                frame.set(inst, result);
                inst = next;
                continue;
            }
            let block = match self.terminator(frame, inst)? {
                Next::Return(result) => return Ok(result),
                Next::Jump(block) => block,
            };
            self.take_edge(frame, body.block_of(inst), block)?;
            self.watch_progress(&mut watch, frame, block)?;
            if self.instance.is_some() {
                frame.trail.enter(block);
            }
            inst = body.insts(block).find(|&inst| body.op(inst) != Op::Phi).expect("a block has a terminator");
        }
    }

    /// All phis read before any writes.
    fn take_edge(&mut self, frame: &mut Frame<'a>, from: Block, to: Block) -> Step<()> {
        let body = frame.body;
        let entering: Vec<Value> = body.phis(to).filter_map(|phi| body.incoming_value(phi, from)).collect();
        for (phi, datum) in body.phis(to).zip(self.operands(frame, &entering)?) {
            frame.set(phi, self.with_fast_math(datum, body.ty(phi), body.flags(phi)));
        }
        Ok(())
    }

    fn terminator(&mut self, frame: &mut Frame<'a>, last: Inst) -> Step<Next> {
        let (body, operands) = (frame.body, frame.body.operands(last));
        let jump = |target: Value| Next::Jump(target.as_block().expect("a target is a block"));
        let mut chooser = || {
            let value = self.operand(frame, operands[0])?.scalar().clone();
            self.require_defined(value.grade, "a branch on poison or undef").map(|()| value)
        };
        Ok(match body.op(last) {
            Op::Br => jump(operands[0]),
            Op::CondBr => jump(operands[if chooser()?.bits.is_zero() { 2 } else { 1 }]),
            Op::Switch => {
                let bits = Some(chooser()?.bits);
                let case = body.switch_cases(last).find(|case| self.ctx.as_int(case.0) == bits);
                Next::Jump(case.map_or(body.switch_default(last), |case| case.1))
            }
            Op::IndirectBr => {
                let kind = chooser()?.origin.map(|origin| self.memory.objects[origin.object].kind);
                let is_named = |&block: &Block| kind == Some(Kind::Label(body.address_label(block)));
                let target = body.successors(body.block_of(last)).find(is_named);
                Next::Jump(target.ok_or(Stop::Undefined("an indirect branch to no listed block"))?)
            }
            Op::Ret => Next::Return(self.operands(frame, operands)?.pop().unwrap_or(Datum::NOTHING)),
            Op::Invoke(_) => match self.call(frame, last) {
                Err(Stop::Unwinding) => Next::Jump(body.unwind_target(last).expect("an invoke has a pad")),
                result => {
                    frame.set(last, result?);
                    Next::Jump(body.normal_target(last).expect("an invoke has a target"))
                }
            },
            Op::Resume => return Err(Stop::Unwinding),
            Op::Unreachable => return Err(Stop::Undefined("`unreachable` is reached")),
            other => return unsupported(other.name()),
        })
    }

    fn instruction(&mut self, frame: &mut Frame<'a>, inst: Inst) -> Step<Datum> {
        let (body, op, ty) = (frame.body, frame.body.op(inst), frame.body.ty(inst));
        match op {
            Op::Call(_) => return self.call(frame, inst),
            Op::LandingPad { .. } => return self.filled(ty, Grade::Exact),
            _ => {}
        }
        let types: Vec<Type> = body.operands(inst).iter().map(|&operand| body.ty(operand)).collect();
        let operands = self.operands(frame, body.operands(inst))?;
        match op {
            Op::Alloca { ty: element, align, .. } => {
                let count = operands[0].scalar();
                self.require_defined(count.grade, "a stack slot of undefined size")?;
                let size = self.layout.alloc_size(element).and_then(|size| size.checked_mul(count.bits.to_u64()?));
                let slot = self.memory.allocate(Kind::Stack, size.unwrap_or(u64::MAX), align, None)?;
                if body.users(inst).any(|user| body.intrinsic(user) == Some(Intrinsic::LifetimeStart)) {
                    self.memory.objects[slot].life = Life::Dormant;
                }
                frame.slots.push(slot);
                Ok(self.memory.pointer_to(slot, self.width(ty)?).into())
            }
            Op::Load(access) => {
                let pointer = operands[0].scalar();
                let mut result = self.load(body, inst, access, ty, pointer)?;
                self.hold_to(&Claims::of_metadata(self.ctx, body.attachments(inst)), ty, &mut result)?;
                self.order(access, ModRef::READ, ty, pointer).map(|()| result)
            }
            Op::Store(access) => {
                let pointer = operands[1].scalar();
                self.store(body, inst, access, types[0], &operands[0], pointer)?;
                self.order(access, ModRef::WRITE, types[0], pointer).map(|()| Datum::NOTHING)
            }
            Op::AtomicRmw(kind, access) => {
                let pointer = operands[0].scalar();
                let old = self.load(body, inst, Access { volatile: false, ..access }, ty, pointer)?;
                let new = self.updated(kind, ty, &old, &operands[1])?;
                self.store(body, inst, access, ty, &new, pointer)?;
                self.order(access, ModRef::all(), ty, pointer).map(|()| old)
            }
            Op::CmpXchg { access, failure, .. } => {
                let pointer = operands[0].scalar();
                let old = self.load(body, inst, access, types[1], pointer)?;
                let equal = self.icmp(IntPredicate::Eq, Flags::NONE, old.scalar(), operands[1].scalar());
                self.require_defined(equal.grade, "an exchange that depends on poison")?;
                if equal.bits.is_one() {
                    self.store(body, inst, access, types[1], &operands[2], pointer)?;
                    self.order(access, ModRef::all(), types[1], pointer)?;
                } else {
                    self.order(Access { ordering: failure, ..access }, ModRef::READ, types[1], pointer)?;
                }
                Ok(Datum::Many(vec![old, equal.into()]))
            }
            Op::Fence(ordering, scope) => self.fence(ordering, scope).map(|()| Datum::NOTHING),
            _ => self.compute(op, ty, body.flags(inst), &types, &operands),
        }
    }

    fn is_meeting(&self, access: Access, pointer: &Scalar) -> bool {
        !matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered) && self.is_public(pointer)
    }

    fn manner(&self, body: &Body, inst: Inst, access: Access, pointer: &Scalar) -> Manner {
        let (metadata, is_atomic) = (body.attachments(inst), self.is_meeting(access, pointer));
        Manner { align: access.align, metadata, is_volatile: access.volatile, is_atomic, is_bound: true }
    }

    fn load(&mut self, body: &Body, inst: Inst, access: Access, ty: Type, pointer: &Scalar) -> Step<Datum> {
        let mut manner = self.manner(body, inst, access, pointer);
        if let Some(lanes) = self.picked_lanes(body, inst).filter(|_| access.is_unordered()) {
            self.read_lanes(pointer, ty, &lanes, manner)?;
            manner.is_bound = false;
        }
        let bytes = self.read(pointer, self.size(ty)?, manner)?;
        if access.volatile {
            self.note_volatile("volatile load", pointer, &[])?;
        }
        self.decode(ty, &bytes)
    }

    fn store(&mut self, body: &Body, inst: Inst, access: Access, ty: Type, value: &Datum, to: &Scalar) -> Step<()> {
        let bytes = self.encode(ty, value)?;
        self.write(to, &bytes, self.manner(body, inst, access, to))?;
        if access.volatile { self.note_volatile("volatile store", to, &bytes) } else { Ok(()) }
    }

    /// Does what the ordering of an access adds to it.
    fn order(&mut self, access: Access, how: ModRef, ty: Type, pointer: &Scalar) -> Step<()> {
        self.memory.clock += u64::from(!access.is_unordered());
        if !self.is_meeting(access, pointer) {
            return Ok(());
        }
        self.communicate((pointer, self.size(ty)?), how, access.ordering, access.scope)
    }

    fn updated(&mut self, kind: RmwOp, ty: Type, old: &Datum, operand: &Datum) -> Step<Datum> {
        let both = [old.clone(), operand.clone()];
        let op = match kind {
            RmwOp::Xchg => return Ok(operand.clone()),
            RmwOp::Max => return self.pure_intrinsic(Intrinsic::Smax, ty, Flags::NONE, &[ty, ty], &both),
            RmwOp::Min => return self.pure_intrinsic(Intrinsic::Smin, ty, Flags::NONE, &[ty, ty], &both),
            RmwOp::UMax => return self.pure_intrinsic(Intrinsic::Umax, ty, Flags::NONE, &[ty, ty], &both),
            RmwOp::UMin => return self.pure_intrinsic(Intrinsic::Umin, ty, Flags::NONE, &[ty, ty], &both),
            RmwOp::Add => BinaryOp::Add,
            RmwOp::Sub => BinaryOp::Sub,
            RmwOp::And => BinaryOp::And,
            RmwOp::Or => BinaryOp::Or,
            RmwOp::Xor => BinaryOp::Xor,
            RmwOp::FAdd => BinaryOp::FAdd,
            RmwOp::FSub => BinaryOp::FSub,
            other => return unsupported(other.name()),
        };
        self.compute(Op::Binary(op), ty, Flags::NONE, &[ty, ty], &both)
    }
}
