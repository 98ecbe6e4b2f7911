//! The builder: where it stands, and the one way in which it adds an instruction.

#![expect(clippy::disallowed_methods, reason = "the library's user says what the IR is to mean")]

mod calls;
mod debug;
mod edits;
mod funclets;
mod instructions;
mod owned;

use std::borrow::Cow;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use calls::Callee;
pub use debug::DebugRecord;
use hone_fold::Folder;
use hone_ir::{Body, Const, Field, Flags, GlobalId, Inst, Md, NodeKind, Op, Position};
pub use owned::OwnedBuilder;

use super::debug::subprogram;
use super::scope::checked_name;
use super::{Block, Function, Scope, Stamp, Value};
use crate::error::require;
use crate::{ErrorKind, Result};

/// Builds and edits the code of one function, and reads it as a [`Function`].
///
/// An operation on constants gives a constant and adds no instruction. A call that fails changes nothing. Types are
/// checked at once; what needs the whole function, such as terminators and dominance, is checked at the end.
pub struct Builder<'a> {
    function: Function<'a>,
    cursor: Cursor,
    generation: Stamp,
}

struct Cursor {
    position: Position,
    /// The debug location that goes with the position, and the one that the user set, which wins.
    location: Md,
    chosen_location: Option<Md>,
}

/// Finished and verified code, for [`Module::define`](crate::Module::define).
#[must_use = "the module changes only when it is given the definition"]
pub struct Definition {
    pub(super) id: GlobalId,
    pub(super) body: Box<Body>,
    pub(super) subprogram: Option<Md>,
    pub(super) generation: Stamp,
}

impl<'a> Deref for Builder<'a> {
    type Target = Function<'a>;

    fn deref(&self) -> &Function<'a> {
        &self.function
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(scope: Scope<'a>, id: GlobalId, body: Cow<'a, Body>, generation: Stamp) -> Builder<'a> {
        let (entry, function) = (body.entry(), Function::new(scope, id, body, Stamp::fresh()));
        let cursor = Cursor { position: Position::End(entry), location: Md::NULL, chosen_location: None };
        let mut builder = Builder { function, cursor, generation };
        builder.go_to(builder.body.first(entry).map_or(Position::End(entry), Position::Before));
        builder
    }

    /// Runs a user's pass on `body`, which changes only if the pass succeeds and leaves valid code.
    pub(crate) fn run_pass(
        scope: Scope<'_>,
        id: GlobalId,
        body: &mut Body,
        pass: &dyn Fn(&mut Builder<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut builder = Builder::new(scope, id, Cow::Borrowed(body), Stamp::NONE);
        // Unwinding through the scheduler would lose the bodies that it has on loan.
        catch_unwind(AssertUnwindSafe(|| pass(&mut builder))).map_err(|_| ErrorKind::Pass.error("it panicked"))??;
        if let Cow::Owned(edited) = builder.function.body {
            hone_verify::verify_function(scope.ir, id, None, &edited)
                .map_err(|failure| crate::module::error_in_body(scope.ir, id, &edited, &failure))?;
            *body = edited;
        }
        Ok(())
    }

    /// Verifies the code. [`Module::define`](crate::Module::define) then puts it in the module.
    pub fn finish(self) -> Result<Definition> {
        let Function { scope, id, body, .. } = self.function;
        let mut body = Box::new(body.into_owned());
        body.make_names_unique();
        scope.verify_body(id, &body)?;
        Ok(Definition { id, body, subprogram: subprogram(scope.ir.ctx(), &scope.ir[id]), generation: self.generation })
    }

    pub(super) fn body_mut(&mut self) -> &mut Body {
        self.function.caches.verified.take();
        self.function.body.to_mut()
    }

    /// In a function with debug info, a call must have a location; new code takes that of its neighbour, or line 0.
    fn go_to(&mut self, position: Position) {
        let ctx = self.scope.ir.ctx();
        let neighbour = self.body.inst_at(position).map(|inst| self.body.location(inst));
        let subprogram = subprogram(ctx, &self.scope.ir[self.id]);
        let lineless = || Some(ctx.debug_node(NodeKind::Location, &[(Field::Scope, subprogram?)]));
        self.cursor.location = neighbour.filter(|location| !location.is_null()).or_else(lineless).unwrap_or(Md::NULL);
        self.cursor.position = position;
    }

    /// Adds an empty block at the end of the function. The builder stays where it is. The name may be empty.
    pub fn append_block(&mut self, name: &str) -> Result<Block> {
        let name = checked_name(name)?;
        let block = self.body_mut().insert_block(None);
        self.body_mut().set_name(block, name);
        Ok(self.wrap_block(block))
    }

    /// Goes to the end of a block.
    pub fn position_at_end(&mut self, block: Block) -> Result<()> {
        self.raw_block(block).map(|block| self.go_to(Position::End(block)))
    }

    /// Goes to just before an instruction. New instructions get its debug location, unless one was set.
    pub fn position_before(&mut self, instruction: Value) -> Result<()> {
        self.raw_inst(instruction).map(|inst| self.go_to(Position::Before(inst)))
    }

    /// The block where the builder stands.
    pub fn current_block(&self) -> Block {
        self.wrap_block(self.body.block_at(self.cursor.position))
    }

    /// A value that any instruction may use.
    fn operand(&self, value: Value) -> Result<hone_ir::Value> {
        self.operand_as(value, None)
    }

    /// The same, or metadata if that is the type that its place `declares`. Bitcode can hold it nowhere else.
    fn operand_as(&self, value: Value, declares: Option<hone_ir::Type>) -> Result<hone_ir::Value> {
        let raw = if value.is_constant() { self.scope.constant(value)?.into() } else { self.raw(value)? };
        require!(self.body.ty(raw) != hone_ir::Type::VOID, "an instruction without a result is no operand");
        let is_stray = self.body.ty(raw) == hone_ir::Type::METADATA && declares != Some(hone_ir::Type::METADATA);
        require!(!is_stray, "only a parameter of the type metadata takes metadata");
        Ok(raw)
    }

    fn operand_list(&self, values: &[Value]) -> Result<Vec<hone_ir::Value>> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    fn result_type(&self, op: Op, stated: hone_ir::Type, operands: &[hone_ir::Value]) -> Result<hone_ir::Type> {
        self.body.ctx().result_type(op, stated, operands, |value| self.body.ty(value)).map_err(|rule| {
            let shown = &operands[..operands.len() - op.call_site().map_or(0, |_| 1)];
            self.scope.mistyped(op.name(), rule, shown.iter().map(|&value| self.body.ty(value)))
        })
    }

    fn require_room(&self, op: Op) -> Result<()> {
        self.require_room_for(op.name(), op)
    }

    /// Whether `what` may stand here, if it has the place in a block that `op` has.
    fn require_room_for(&self, what: &str, op: Op) -> Result<()> {
        match self.body.inst_at(self.cursor.position).map(|next| self.body.op(next)) {
            Some(next) => {
                require!(!op.is_terminator(), "{what} must be last in its block");
                require!(next != Op::Phi && !next.is_pad(), "{what} cannot stand before {}", next.name());
            }
            None => {
                let is_open = self.body.terminator(self.body.block_at(self.cursor.position)).is_none();
                require!(is_open, "{what} cannot follow the terminator of its block");
            }
        }
        Ok(())
    }

    fn insert(&mut self, position: Position, op: Op, ty: hone_ir::Type, operands: &[hone_ir::Value]) -> Inst {
        let (inst, location) = (
            self.body_mut().insert(position, op, ty, Flags::NONE, operands),
            self.cursor.chosen_location.unwrap_or(self.cursor.location),
        );
        self.body_mut().set_location(inst, location);
        inst
    }

    /// Checks an instruction and adds it here. `stated` is its type, if the operands do not tell that.
    fn add(&mut self, op: Op, stated: hone_ir::Type, operands: &[hone_ir::Value]) -> Result<Value> {
        let ty = self.result_type(op, stated, operands)?;
        self.require_room(op)?;
        let inst = self.insert(self.cursor.position, op, ty, operands);
        Ok(self.wrap(inst))
    }

    /// Like `add`, but folds constants.
    fn compute(&mut self, op: Op, stated: hone_ir::Type, operands: &[Value]) -> Result<Value> {
        let operands = self.operand_list(operands)?;
        if let Some(constants) = constants(&operands) {
            let ty = self.result_type(op, stated, &operands)?;
            if let Some(folded) = self.scope.fold(self.folder(), op, ty, &constants) {
                return Ok(self.wrap(folded));
            }
        }
        self.add(op, stated, &operands)
    }

    fn folder(&self) -> Folder<'a> {
        Folder::new(self.scope.ir, self.env).within(&self.scope.ir[self.id])
    }
}

fn constants(values: &[hone_ir::Value]) -> Option<Vec<Const>> {
    values.iter().map(|value| value.as_const()).collect()
}
