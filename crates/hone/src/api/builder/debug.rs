//! Ties code to its places and variables in the source.

use hone_ir::{Field, Md, NodeKind, Op, RecordKind};

use super::Builder;
use crate::api::debug::{enclosing_subprogram, subprogram};
use crate::error::require;
use crate::{DebugLocation, DebugVariable, Error, Function, Metadata, Result, Value};

/// What debug info says of a variable or label at some place in the code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugRecord {
    /// As the text format spells it, such as `dbg_declare` or `dbg_value`.
    pub kind: &'static str,
    /// The `DILocalVariable` or `DILabel`.
    pub variable: Metadata,
    /// What the expression starts from.
    pub values: Vec<Value>,
    /// The `DIExpression`, which a label lacks.
    pub expression: Option<Metadata>,
}

impl Function<'_> {
    /// The debug records just before an instruction.
    pub fn debug_records(&self, instruction: Value) -> Result<Vec<DebugRecord>> {
        let wrap = |record: &hone_ir::DebugRecord| DebugRecord {
            kind: record.kind.name(),
            variable: self.scope.wrap_node(record.variable),
            values: record.values.iter().map(|&value| self.wrap(value)).collect(),
            expression: record.expression.is_node().then(|| self.scope.wrap_node(record.expression)),
        };
        Ok(self.body.records_before(self.raw_inst(instruction)?).map(|id| wrap(self.body.record(id))).collect())
    }
}

/// Debug info, for a function that has been [described](crate::HeaderMut::describe_function).
impl Builder<'_> {
    fn location_in(&self, scope: Md, line: Md, column: u16) -> Result<Md> {
        let ctx = self.scope.ir.ctx();
        let own = subprogram(ctx, &self.scope.ir[self.id]);
        require!(own.is_some(), "the function has no source file");
        require!(enclosing_subprogram(ctx, scope) == own, "the scope is not in this function");
        let fields = [(Field::Line, line), (Field::Column, Md::small(column.into())), (Field::Scope, scope)];
        Ok(ctx.debug_node(NodeKind::Location, &fields))
    }

    /// Gives all further instructions a place in the source, in the function's own scope or a block within it.
    pub fn set_debug_location(&mut self, at: DebugLocation) -> Result<()> {
        let line = self.scope.ir.ctx().md_number(at.line.into());
        self.cursor.chosen_location = Some(self.location_in(self.scope.sound_node(at.scope)?, line, at.column)?);
        Ok(())
    }

    /// The same in the function's own scope. Lines and columns count from 1, and 0 is none.
    pub fn set_location(&mut self, line: u32, column: u16) -> Result<()> {
        let scope = self.debug_scope().ok_or_else(|| Error::misuse("the function has no source file"))?;
        self.set_debug_location(scope.at(line, column))
    }

    /// `#dbg_declare`: the variable lives at this address, such as an `alloca`, for all its life. An
    /// [`expression`](crate::MetadataBuilder::expression) may lead from the address to the variable.
    pub fn debug_declare(
        &mut self,
        variable: DebugVariable,
        address: Value,
        expression: Option<Metadata>,
    ) -> Result<()> {
        require!(self.type_of(address)?.raw.is_pointer(), "the address of a variable must be a pointer");
        self.add_record(RecordKind::Declare, variable, address, expression)
    }

    /// `#dbg_value`: from here on the variable has this value, or what an expression makes of it.
    pub fn debug_value(&mut self, variable: DebugVariable, value: Value, expression: Option<Metadata>) -> Result<()> {
        self.add_record(RecordKind::Value, variable, value, expression)
    }

    fn add_record(
        &mut self,
        kind: RecordKind,
        variable: DebugVariable,
        value: Value,
        expression: Option<Metadata>,
    ) -> Result<()> {
        let (ctx, variable, value) = (self.scope.ir.ctx(), self.scope.sound_node(variable)?, self.operand(value)?);
        let expression = expression.map_or_else(|| Ok(ctx.expression(&[])), |node| self.scope.sound_node(node))?;
        require!(ctx.node_kind(variable) == Some(NodeKind::LocalVariable), "the node is no local variable");
        require!(ctx.node_kind(expression) == Some(NodeKind::Expression), "the node is no expression");
        let is_assembly =
            value.as_const().is_some_and(|it| matches!(ctx.const_kind(it), hone_ir::ConstKind::InlineAsm(_)));
        require!(ctx.is_sized(self.body.ty(value)) && !is_assembly, "a variable cannot have this value");
        let location = self.location_in(ctx.field(variable, Field::Scope), ctx.field(variable, Field::Line), 0)?;
        self.require_room_for("a debug record", Op::Freeze)?;
        require!(self.claim_parameter(variable), "the code has another variable for this parameter");
        let position = self.cursor.position;
        self.body_mut().insert_record(position, hone_ir::DebugRecord::new(kind, value, variable, expression, location));
        Ok(())
    }

    /// Says whether the variable is no parameter, or the only one with its number. Code that was read or cloned has
    /// parameters that [`DebugBuilder::parameter`](crate::DebugBuilder::parameter) never saw.
    fn claim_parameter(&mut self, variable: Md) -> bool {
        let Function { body, caches, .. } = &mut self.function;
        let ctx = body.ctx();
        let parameters = caches.parameters.get_or_insert_with(|| {
            let records = body.all_insts().flat_map(|inst| body.records_before(inst)).map(|id| body.record(id));
            let own = records.filter(|record| ctx.field(record.location, Field::InlinedAt).is_null());
            own.map(|record| (ctx.field(record.variable, Field::Arg), record.variable)).collect()
        });
        let number = ctx.field(variable, Field::Arg);
        number.is_null() || *parameters.entry(number).or_insert(variable) == variable
    }
}
