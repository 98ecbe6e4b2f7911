//! Compile units, and the functions and global variables in them.

use hone_ir::{Field, Md, MdKind, NodeKind};

use super::{DebugLocation, DebugScope, DebugType, HOLDS_NO_FUNCTION, subprogram, with_scopes};
use crate::api::{FlagBehavior, HeaderMut, Metadata, Operand};
use crate::error::require;
use crate::module::DEBUG_INFO_VERSION;
use crate::{Error, Module, Result};

const UNITS: &str = "llvm.dbg.cu";
const VERSION_FLAG: &str = "Debug Info Version";

/// What [`Module::add_compile_unit`] says of a source file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CompileUnit<'a> {
    /// DWARF's name for the language, such as `DW_LANG_C11`. It decides the syntax that a debugger uses.
    pub language: &'a str,
    /// The main source file.
    pub file: &'a str,
    /// What relative names of files start from.
    pub directory: &'a str,
    /// The name and version of the compiler.
    pub producer: &'a str,
    /// Whether the code will be optimized.
    pub is_optimized: bool,
    /// Whether the object gets line tables, but no types or local variables.
    pub is_line_tables_only: bool,
}

impl<'a> CompileUnit<'a> {
    /// A unit with full debug info for code that is not optimized.
    pub fn new(language: &'a str, file: &'a str, directory: &'a str) -> CompileUnit<'a> {
        CompileUnit { language, file, directory, producer: "", is_optimized: false, is_line_tables_only: false }
    }
}

/// Debug info.
impl Module {
    /// Starts the debug info of a source file, and gives the scope of what is declared at its top level.
    pub fn add_compile_unit(&mut self, unit: &CompileUnit<'_>) -> Result<DebugScope> {
        let emission = if unit.is_line_tables_only { "LineTablesOnly" } else { "FullDebug" };
        let fields = [
            ("language", unit.language.into()),
            ("file", self.debug().file(unit.file, unit.directory)?.into()),
            ("producer", unit.producer.into()),
            ("isOptimized", unit.is_optimized.into()),
            ("emissionKind", emission.into()),
        ];
        let operands = self.metadata().field_values(NodeKind::CompileUnit, &fields)?;
        if self.flag(VERSION_FLAG).is_none() {
            self.set_flag(FlagBehavior::Warning, VERSION_FLAG, DEBUG_INFO_VERSION)?;
        }
        let unit = self.list_unit(operands, !unit.is_line_tables_only);
        Ok(self.scope().wrap_node(unit).into())
    }

    fn list_unit(&mut self, mut operands: Vec<Md>, takes_globals: bool) -> Md {
        if takes_globals {
            set(NodeKind::CompileUnit, &mut operands, Field::Globals, self.ledger.open_list(self.ir.ctx()));
        }
        let unit = self.metadata().intern(NodeKind::CompileUnit, &operands);
        self.named_nodes_mut(UNITS).push(unit);
        unit
    }

    /// The unit that a node lies in. If only a file is around it, that is the latest unit.
    fn unit_of(&self, node: Md) -> Result<Md> {
        let (ctx, units) = (self.ir.ctx(), self.ir.named_nodes(UNITS));
        let unit = |scope| match ctx.node_kind(scope)? {
            NodeKind::CompileUnit => Some(scope),
            _ => Some(ctx.field(scope, Field::Unit)).filter(|unit| unit.is_node()),
        };
        let unit = with_scopes(ctx, node).find_map(unit).or(units.last().copied());
        let unit = unit.ok_or_else(|| Error::misuse("the module has no compile unit"))?;
        let is_listed = units.contains(&unit) && ctx.node_kind(unit) == Some(NodeKind::CompileUnit);
        require!(Handle: is_listed, "a pass has removed the compile unit");
        Ok(unit)
    }

    /// A back end describes only the variables that some unit lists. If the list is closed, a twin unit takes over.
    fn list_variable(&mut self, expression: Md) -> Result<()> {
        let ctx = self.ir.ctx().clone();
        let unit = self.unit_of(ctx.field(expression, Field::Var))?;
        let without_lists = |unit| {
            let mut operands = ctx.md_operands(unit).to_vec();
            for field in [Field::Enums, Field::RetainedTypes, Field::Globals, Field::Imports, Field::Macros] {
                set(NodeKind::CompileUnit, &mut operands, field, Md::NULL);
            }
            operands
        };
        let takes_it = |unit| self.ledger.push(ctx.field(unit, Field::Globals), expression);
        let is_twin =
            |other| ctx.node_kind(other) == ctx.node_kind(unit) && without_lists(other) == without_lists(unit);
        if !takes_it(unit) && !self.ir.named_nodes(UNITS).iter().any(|&other| is_twin(other) && takes_it(other)) {
            let twin = self.list_unit(without_lists(unit), true);
            self.ledger.push(ctx.field(twin, Field::Globals), expression);
        }
        Ok(())
    }
}

fn set(kind: NodeKind, operands: &mut [Md], field: Field, value: Md) {
    operands[kind.position(field).expect("the node has the field")] = value;
}

/// Debug info. The global should have its name and linkage by then.
impl HeaderMut<'_> {
    fn require_undescribed_function(&self) -> Result<()> {
        let global = &self.module.ir[self.id];
        require!(global.as_function().is_some_and(|header| !header.has_body), "the global is no function without code");
        require!(subprogram(self.module.ir.ctx(), global).is_none(), "the function has debug info already");
        Ok(())
    }

    /// Makes way for a sound node as the global's `!dbg`.
    pub(in crate::api) fn prepare_description(&mut self, node: Md) -> Result<()> {
        let (ctx, is_function) = (self.module.ir.ctx().clone(), self.module.ir[self.id].as_function().is_some());
        let wanted = if is_function { NodeKind::Subprogram } else { NodeKind::GlobalVariableExpression };
        require!(ctx.node_kind(node) == Some(wanted), "the debug info of this global must be a {}", wanted.name());
        if !is_function {
            return self.module.list_variable(node);
        }
        self.require_undescribed_function()?;
        if !ctx.field(node, Field::Unit).is_null() {
            self.module.unit_of(node)?;
        }
        let attachments = &mut self.module.ir[self.id].attachments;
        *attachments = ctx.with_attachment(*attachments, MdKind::DBG, None);
        Ok(())
    }

    /// The fields that functions and variables share.
    fn description(&self, name: &str, at: DebugLocation, ty: DebugType) -> Result<super::Fields<'static>> {
        let symbol = Some(self.view().name().into_owned()).filter(|symbol| symbol != name);
        let mut fields = self.module.debug().declared_at(at)?;
        fields.extend([("name", name.to_owned().into()), ("linkageName", symbol.into()), ("type", ty.into())]);
        Ok(fields)
    }

    /// Says where a function that is about to be built starts in the source, and what its name and
    /// [type](crate::DebugBuilder::function_type) are there. It gives the scope of the function's code.
    pub fn describe_function(&mut self, name: &str, at: DebugLocation, ty: DebugType) -> Result<DebugScope> {
        let unit = self.module.unit_of(self.module.scope().node(at.scope)?)?;
        self.describe_in(unit, name, at, ty, true)
    }

    fn describe_in(
        &mut self,
        unit: Md,
        name: &str,
        at: DebugLocation,
        ty: DebugType,
        has_variables: bool,
    ) -> Result<DebugScope> {
        self.require_undescribed_function()?;
        let (scope, ctx, nodes) = (self.module.scope(), self.module.ir.ctx(), self.module.metadata());
        let mut flags = "DISPFlagDefinition".to_owned();
        if self.module.ir[self.id].linkage.is_local() {
            flags += " | DISPFlagLocalToUnit";
        }
        if !ctx.field(unit, Field::IsOptimized).is_null() {
            flags += " | DISPFlagOptimized";
        }
        let mut fields = self.description(name, at, ty)?;
        fields.extend([
            ("scopeLine", at.line.into()),
            ("flags", if has_variables { "DIFlagPrototyped".into() } else { Operand::Int(0) }),
            ("spFlags", flags.into()),
            ("unit", scope.wrap_node(unit).into()),
        ]);
        let mut node = scope.sound_node(nodes.debug_node(NodeKind::Subprogram.name(), &fields)?)?;
        if has_variables {
            // A node with an open list cannot be checked, so this one is a copy of one that was.
            let mut operands = ctx.md_operands(node).to_vec();
            set(NodeKind::Subprogram, &mut operands, Field::RetainedNodes, scope.ledger.open_list(ctx));
            node = nodes.intern(NodeKind::Subprogram, &operands);
        }
        let node = scope.wrap_node(node);
        self.add_attachment("dbg", node).map(|_| node.into())
    }

    /// Says where a global variable is declared in the source, and what its name and type are there.
    pub fn describe_variable(&mut self, name: &str, at: DebugLocation, ty: DebugType) -> Result<&mut Self> {
        let (global, nodes) = (&self.module.ir[self.id], self.module.metadata());
        require!(global.as_variable().is_some(), "the global is no variable");
        let kind = self.module.ir.ctx().node_kind(self.module.scope().node(ty)?);
        require!(kind != Some(NodeKind::SubroutineType), "{HOLDS_NO_FUNCTION}");
        let mut fields = self.description(name, at, ty)?;
        fields.push(("isLocal", global.linkage.is_local().into()));
        let variable: Metadata = nodes.debug_node(NodeKind::GlobalVariable.name(), &fields)?;
        let fields = [("var", variable.into()), ("expr", nodes.expression(&[])?.into())];
        let expression = nodes.debug_node(NodeKind::GlobalVariableExpression.name(), &fields)?;
        self.add_attachment("dbg", expression)
    }

    /// The short way to a line table, for debuggers and profilers: says where a function that is about to be built
    /// starts. Its code can then have [locations](crate::Builder::set_location).
    pub fn set_source(&mut self, file: &str, line: u32) -> Result<&mut Self> {
        self.require_undescribed_function()?;
        let at = self.module.debug().file(file, "")?.at(line, 0);
        if self.module.ir.named_nodes(UNITS).is_empty() {
            let unit = CompileUnit { is_line_tables_only: true, ..CompileUnit::new("DW_LANG_C", file, "") };
            self.module.add_compile_unit(&unit)?;
        }
        let no_types = self.module.metadata().tuple(&[])?;
        let ty = self.module.debug().node(NodeKind::SubroutineType, &[("types", no_types.into())])?;
        let (unit, name) = (self.module.ir.named_nodes(UNITS)[0], self.view().name().into_owned());
        self.describe_in(unit, &name, at, ty, false)?;
        Ok(self)
    }
}
