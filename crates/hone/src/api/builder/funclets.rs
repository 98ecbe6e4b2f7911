//! The instructions of exception handling on Windows and WebAssembly.

use hone_ir::{Op, Type};

use super::Builder;
use crate::{Block, Result, Value};

/// Funclets. A `parent` is the pad around this one, if there is any. A call within a pad names it in a `funclet`
/// [bundle](Self::add_bundle). An `unwind` of `None` leads to the caller.
impl Builder<'_> {
    fn parent_pad(&self, parent: Option<Value>) -> Result<hone_ir::Value> {
        parent.map_or_else(|| Ok(self.body.ctx().zero(Type::TOKEN).into()), |pad| self.operand(pad))
    }

    /// `catchswitch`, which is all of the block that an `invoke` unwinds to.
    pub fn catch_switch(&mut self, parent: Option<Value>, handlers: &[Block], unwind: Option<Block>) -> Result<Value> {
        let operands = [vec![self.parent_pad(parent)?], self.labels(unwind.as_slice())?, self.labels(handlers)?];
        self.add(Op::CatchSwitch { has_unwind: unwind.is_some() }, Type::TOKEN, &operands.concat())
    }

    /// `catchpad`, which opens a handler of a `catchswitch`.
    pub fn catch_pad(&mut self, catch_switch: Value, args: &[Value]) -> Result<Value> {
        self.add(Op::CatchPad, Type::TOKEN, &self.operand_list(&[&[catch_switch], args].concat())?)
    }

    /// `catchret`, which ends a handler and goes on in `target`.
    pub fn catch_ret(&mut self, pad: Value, target: Block) -> Result<Value> {
        self.add(Op::CatchRet, Type::VOID, &[self.operand(pad)?, self.label(target)?])
    }

    /// `cleanuppad`, which opens code that runs while the stack unwinds.
    pub fn cleanup_pad(&mut self, parent: Option<Value>, args: &[Value]) -> Result<Value> {
        self.add(Op::CleanupPad, Type::TOKEN, &[vec![self.parent_pad(parent)?], self.operand_list(args)?].concat())
    }

    /// `cleanupret`, which ends a cleanup and goes on unwinding.
    pub fn cleanup_ret(&mut self, pad: Value, unwind: Option<Block>) -> Result<Value> {
        self.add(Op::CleanupRet, Type::VOID, &[vec![self.operand(pad)?], self.labels(unwind.as_slice())?].concat())
    }
}
