//! Every instruction but calls.

use hone_ir::{Access, Align, ConstKind, DataLayout, Op, Position, SyncScope};

use super::Builder;
use crate::api::Stamp;
use crate::error::require;
use crate::{AtomicOp, BinaryOp, Block, CastOp, Flags, FloatPredicate, IntPredicate, Ordering, Result, Type, Value};

/// The stated type of an instruction whose operands tell its type.
const IMPLIED: hone_ir::Type = hone_ir::Type::VOID;

/// Arithmetic, vectors and aggregates. [`set_flags`](Self::set_flags) adds `nsw`, `fast` and the like.
impl Builder<'_> {
    /// `add`, `fmul` and so on.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        self.compute(Op::Binary(op.raw()), IMPLIED, &[left, right])
    }

    /// `fneg`
    pub fn fneg(&mut self, value: Value) -> Result<Value> {
        self.compute(Op::FNeg, IMPLIED, &[value])
    }

    /// `zext`, `sitofp` and so on.
    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Result<Value> {
        self.compute(Op::Cast(op.raw()), self.context().raw_type(ty)?, &[value])
    }

    /// `icmp`
    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Value> {
        self.compute(Op::ICmp(predicate.raw()), IMPLIED, &[left, right])
    }

    /// `fcmp`
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Result<Value> {
        self.compute(Op::FCmp(predicate.raw()), IMPLIED, &[left, right])
    }

    /// `select`
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Result<Value> {
        self.compute(Op::Select, IMPLIED, &[condition, if_true, if_false])
    }

    /// `freeze`
    pub fn freeze(&mut self, value: Value) -> Result<Value> {
        self.compute(Op::Freeze, IMPLIED, &[value])
    }

    /// `extractelement`
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Result<Value> {
        self.compute(Op::ExtractElement, IMPLIED, &[vector, index])
    }

    /// `insertelement`
    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Result<Value> {
        self.compute(Op::InsertElement, IMPLIED, &[vector, element, index])
    }

    /// `shufflevector`. The mask is a constant vector of `i32`.
    pub fn shuffle(&mut self, first: Value, second: Value, mask: Value) -> Result<Value> {
        self.compute(Op::ShuffleVector(self.scope.constant(mask)?), IMPLIED, &[first, second])
    }

    /// `extractvalue`
    pub fn extract_value(&mut self, aggregate: Value, path: &[u32]) -> Result<Value> {
        self.compute(Op::ExtractValue(self.body.ctx().indices(path)), IMPLIED, &[aggregate])
    }

    /// `insertvalue`
    pub fn insert_value(&mut self, aggregate: Value, member: Value, path: &[u32]) -> Result<Value> {
        self.compute(Op::InsertValue(self.body.ctx().indices(path)), IMPLIED, &[aggregate, member])
    }
}

/// Memory. An access has the alignment of its type, or of its size if it is atomic, until
/// [`set_alignment`](Self::set_alignment) says otherwise.
impl Builder<'_> {
    fn sized(&self, ty: Type) -> Result<hone_ir::Type> {
        let raw = self.context().raw_type(ty)?;
        require!(self.body.ctx().is_sized(raw), "the type {} has no size", self.context().type_text(ty)?);
        Ok(raw)
    }

    fn slot(&self, ty: Type) -> Result<(Op, hone_ir::Type)> {
        let (ty, layout) = (self.sized(ty)?, self.scope.ir.layout());
        let op = Op::Alloca {
            ty,
            align: self.scope.measure(ty, DataLayout::preferred_align),
            inalloca: false,
            swifterror: false,
        };
        Ok((op, hone_ir::Type::pointer(layout.alloca_address_space)))
    }

    fn plain_access(&self, ty: Type) -> Result<Access> {
        Ok(Access::plain(self.scope.measure(self.sized(ty)?, DataLayout::abi_align)))
    }

    fn atomic_access(&self, value: Value, ordering: Ordering) -> Result<Access> {
        let size = self.layout().size_of(self.type_of(value)?)?;
        Ok(Access { ordering: ordering.raw(), ..Access::plain(Align::from_log2(size.max(1).ilog2())) })
    }

    /// A stack slot for the whole call. It goes to the start of the entry block, where passes can turn it into values.
    pub fn alloca(&mut self, ty: Type) -> Result<Value> {
        let ((op, pointer), one) = (self.slot(ty)?, self.body.ctx().uint(hone_ir::Type::I32, 1));
        let slot = self.insert(Position::Start(self.body.entry()), op, pointer, &[one.into()]);
        self.body_mut().set_location(slot, hone_ir::Md::NULL);
        Ok(self.wrap(slot))
    }

    /// Stack space for `count` values, taken each time that the code gets here.
    pub fn dynamic_alloca(&mut self, ty: Type, count: Value) -> Result<Value> {
        let (op, pointer) = self.slot(ty)?;
        self.add(op, pointer, &[self.operand(count)?])
    }

    /// `load`
    pub fn load(&mut self, ty: Type, pointer: Value) -> Result<Value> {
        self.add(Op::Load(self.plain_access(ty)?), ty.raw, &[self.operand(pointer)?])
    }

    /// `store`
    pub fn store(&mut self, value: Value, pointer: Value) -> Result<Value> {
        let operands = self.operand_list(&[value, pointer])?;
        self.add(Op::Store(self.plain_access(self.type_of(value)?)?), IMPLIED, &operands)
    }

    /// `getelementptr`. An index into a struct is a constant `i32`.
    pub fn gep(&mut self, element: Type, pointer: Value, indices: &[Value]) -> Result<Value> {
        self.compute(Op::Gep(self.sized(element)?), IMPLIED, &[&[pointer], indices].concat())
    }

    /// The address of a field of the struct that `pointer` points to, which is `inbounds`.
    pub fn field_address(&mut self, structure: Type, pointer: Value, field: u32) -> Result<Value> {
        require!(structure.raw.is_struct(), "only a struct has fields");
        let indices = [self.context().zero(Type::I32)?, self.context().int(Type::I32, field.into())?];
        let address = self.gep(structure, pointer, &indices)?;
        self.set_flags(address, Flags::INBOUNDS | Flags::NUW)
    }

    /// `atomicrmw`, which gives the old value.
    pub fn atomic_rmw(&mut self, op: AtomicOp, pointer: Value, value: Value, ordering: Ordering) -> Result<Value> {
        let op = Op::AtomicRmw(op.raw(), self.atomic_access(value, ordering)?);
        self.add(op, IMPLIED, &self.operand_list(&[pointer, value])?)
    }

    /// A strong `cmpxchg`, which gives the old value and whether it was replaced.
    pub fn compare_exchange(
        &mut self,
        pointer: Value,
        expected: Value,
        new: Value,
        success: Ordering,
        failure: Ordering,
    ) -> Result<Value> {
        let op = Op::CmpXchg { access: self.atomic_access(new, success)?, failure: failure.raw(), weak: false };
        self.add(op, IMPLIED, &self.operand_list(&[pointer, expected, new])?)
    }

    /// `fence`
    pub fn fence(&mut self, ordering: Ordering) -> Result<Value> {
        self.add(Op::Fence(ordering.raw(), SyncScope::SYSTEM), IMPLIED, &[])
    }

    /// `va_arg`, on a list that `llvm.va_start` has set up.
    pub fn va_arg(&mut self, ty: Type, list: Value) -> Result<Value> {
        require!(self.type_of(list)?.raw.is_pointer(), "va_arg needs a pointer");
        self.add(Op::VaArg, self.sized(ty)?, &[self.operand(list)?])
    }
}

/// Control flow.
impl Builder<'_> {
    pub(super) fn label(&self, block: Block) -> Result<hone_ir::Value> {
        require!(self.raw_block(block)? != self.body.entry(), "the entry block cannot have predecessors");
        Ok(block.raw.into())
    }

    pub(super) fn labels(&self, blocks: &[Block]) -> Result<Vec<hone_ir::Value>> {
        blocks.iter().map(|&block| self.label(block)).collect()
    }

    /// A phi, after those that the current block has. It needs one entry for each edge into the block;
    /// [`add_incoming`](Self::add_incoming) adds those that are not known yet.
    pub fn phi(&mut self, ty: Type, incoming: &[(Value, Block)]) -> Result<Value> {
        let entry = |&(value, block): &(Value, Block)| Ok((self.operand(value)?, self.raw_block(block)?));
        let (values, sources): (Vec<_>, Vec<_>) = incoming.iter().map(entry).collect::<Result<_>>()?;
        let (ty, block) = (self.result_type(Op::Phi, self.sized(ty)?, &values)?, self.current_block().raw);
        let position = self.body.phis(block).last().map_or(Position::Start(block), Position::After);
        let phi = self.insert(position, Op::Phi, ty, &[]);
        values.into_iter().zip(sources).for_each(|(value, source)| self.body_mut().add_incoming(phi, value, source));
        Ok(self.wrap(phi))
    }

    /// Says what a phi yields on an edge from `source`.
    pub fn add_incoming(&mut self, phi: Value, value: Value, source: Block) -> Result<()> {
        let (phi, value, source) = (self.raw_phi(phi)?, self.operand(value)?, self.raw_block(source)?);
        self.result_type(Op::Phi, self.body.ty(phi), &[value])?;
        self.body_mut().add_incoming(phi, value, source);
        Ok(())
    }

    /// `ret`, with no value in a `void` function.
    pub fn ret(&mut self, value: Option<Value>) -> Result<Value> {
        let operands = self.operand_list(value.as_slice())?;
        let returned = operands.first().map_or(hone_ir::Type::VOID, |&value| self.body.ty(value));
        let result = self.body.ctx().signature(self.scope.ir[self.id].value_type).result;
        if returned != result {
            let rule = format!("the function returns {}", self.scope.type_text(result));
            return Err(self.scope.mistyped("ret", &rule, [returned].into_iter()));
        }
        self.add(Op::Ret, IMPLIED, &operands)
    }

    /// A jump.
    pub fn br(&mut self, target: Block) -> Result<Value> {
        self.add(Op::Br, IMPLIED, &[self.label(target)?])
    }

    /// A branch on an `i1`.
    pub fn cond_br(&mut self, condition: Value, if_true: Block, if_false: Block) -> Result<Value> {
        self.add(Op::CondBr, IMPLIED, &[self.operand(condition)?, self.label(if_true)?, self.label(if_false)?])
    }

    /// `switch`. The cases are distinct integer constants.
    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) -> Result<Value> {
        let mut operands = vec![self.operand(value)?, self.label(default)?];
        for &(case, target) in cases {
            operands.extend([self.operand(case)?, self.label(target)?]);
        }
        self.add(Op::Switch, IMPLIED, &operands)
    }

    /// Adds a case to a `switch`.
    pub fn add_case(&mut self, switch: Value, case: Value, target: Block) -> Result<()> {
        let (inst, added) = (self.raw_inst(switch)?, [self.operand(case)?, self.label(target)?]);
        require!(self.body.op(inst) == Op::Switch, "the instruction is no switch");
        self.result_type(Op::Switch, IMPLIED, &[&self.body.operands(inst)[..2], &added].concat())?;
        added.into_iter().for_each(|operand| self.body_mut().push_operand(inst, operand));
        Ok(())
    }

    /// The address of a block, for [`indirect_br`](Self::indirect_br). It is a constant, so a table can hold it.
    pub fn block_address(&mut self, block: Block) -> Result<Value> {
        let ctx = self.scope.ir.ctx();
        self.label(block)?;
        if !self.body.is_address_taken(block.raw) {
            // A label only has to differ from all others, and never prints.
            self.body_mut().set_address_label(block.raw, ctx.symbol(format!("\0{:?}", Stamp::fresh())));
        }
        let address = ConstKind::BlockAddress { function: self.id, label: self.body.address_label(block.raw) };
        Ok(self.wrap(ctx.constant(ctx.const_type(self.scope.ir.address(self.id)), address)))
    }

    /// `indirectbr`: a jump to the address of one of the `targets`.
    pub fn indirect_br(&mut self, address: Value, targets: &[Block]) -> Result<Value> {
        self.add(Op::IndirectBr, IMPLIED, &[vec![self.operand(address)?], self.labels(targets)?].concat())
    }

    /// `unreachable`
    pub fn unreachable(&mut self) -> Result<Value> {
        self.add(Op::Unreachable, IMPLIED, &[])
    }

    /// `landingpad`, which opens the block that an `invoke` unwinds to. A clause is a constant: a pointer to catch,
    /// or an array as a filter.
    pub fn landing_pad(&mut self, ty: Type, is_cleanup: bool, clauses: &[Value]) -> Result<Value> {
        self.add(Op::LandingPad { cleanup: is_cleanup }, self.context().raw_type(ty)?, &self.operand_list(clauses)?)
    }

    /// `resume`, which goes on unwinding with what a `landingpad` gave.
    pub fn resume(&mut self, exception: Value) -> Result<Value> {
        self.add(Op::Resume, IMPLIED, &[self.operand(exception)?])
    }
}
