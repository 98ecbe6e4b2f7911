//! Line tables, which are the part of debug info that a builder makes.

use hone_ir::{Context, Field, FieldSpec, Md, MdKind, Module, NamedMetadata, NodeKind, Type};

use super::HeaderMut;
use crate::Result;
use crate::error::require;
use crate::module::DEBUG_INFO_VERSION;

const LANGUAGE_C: u32 = 2;
const LINE_TABLES_ONLY: u32 = 2;
const IS_DEFINITION: u32 = 8;
/// The behavior of a module flag that warns if linked modules disagree.
const WARN: u64 = 2;

fn distinct(ctx: &Context, kind: NodeKind, fields: &[(Field, Md)]) -> Md {
    let value = |spec: &FieldSpec| {
        fields.iter().find(|given| given.0 == spec.field).map_or(Md::small(spec.default), |given| given.1)
    };
    ctx.distinct_node(kind, &kind.fields().iter().map(value).collect::<Vec<_>>())
}

fn append_node(module: &mut Module, name: &str, node: Md) {
    let name = module.ctx().symbol(name);
    match module.named_metadata.iter_mut().find(|named| named.name == name) {
        Some(named) => named.nodes.push(node),
        None => module.named_metadata.push(NamedMetadata { name, nodes: vec![node] }),
    }
}

/// The module's first compile unit, which is made for `file` if there is none.
fn compile_unit(module: &mut Module, file: Md) -> Md {
    let ctx = module.ctx().clone();
    if module.flag("Debug Info Version").is_none() {
        let [behavior, version] = [WARN, DEBUG_INFO_VERSION].map(|number| ctx.md_const(ctx.uint(Type::I32, number)));
        append_node(module, "llvm.module.flags", ctx.tuple(&[behavior, ctx.md_string("Debug Info Version"), version]));
    }
    module.named_nodes("llvm.dbg.cu").first().copied().unwrap_or_else(|| {
        let (language, emission) = (Md::small(LANGUAGE_C), Md::small(LINE_TABLES_ONLY));
        let fields = [(Field::Language, language), (Field::File, file), (Field::EmissionKind, emission)];
        let unit = distinct(&ctx, NodeKind::CompileUnit, &fields);
        append_node(module, "llvm.dbg.cu", unit);
        unit
    })
}

/// The scope of a function's locations. The node on a mere declaration is none.
pub(super) fn subprogram(ctx: &Context, function: &hone_ir::Global) -> Option<Md> {
    ctx.attachment(function.attachments, MdKind::DBG)
        .filter(|&node| ctx.as_node(node).is_some_and(|node| node.distinct))
}

/// Debug info.
impl HeaderMut<'_> {
    /// Says where a function that is about to be built starts in the source. Its code can then have
    /// [locations](crate::Builder::set_location), which give debuggers and profilers a line table.
    pub fn set_source(&mut self, file: &str, line: u32) -> Result<&mut Self> {
        let (module, id) = (&mut self.module.ir, self.id);
        let ctx = module.ctx().clone();
        require!(
            module[id].as_function().is_some_and(|header| !header.has_body),
            "the global is no function without code"
        );
        require!(
            !file.is_empty() && subprogram(&ctx, &module[id]).is_none(),
            "a function has one source file, with a name"
        );
        let (file, line) =
            (ctx.debug_node(NodeKind::File, &[(Field::Filename, ctx.md_string(file))]), ctx.md_number(line.into()));
        let fields = [
            (Field::Name, Some(module[id].name()).filter(|name| !name.is_empty()).map_or(Md::NULL, Md::string)),
            (Field::Scope, file),
            (Field::File, file),
            (Field::Line, line),
            (Field::ScopeLine, line),
            (Field::Type, ctx.debug_node(NodeKind::SubroutineType, &[(Field::Types, ctx.tuple(&[]))])),
            (Field::SpFlags, Md::small(IS_DEFINITION)),
            (Field::Unit, compile_unit(module, file)),
        ];
        let node = distinct(&ctx, NodeKind::Subprogram, &fields);
        module[id].attachments = ctx.with_attachment(module[id].attachments, MdKind::DBG, Some(node));
        Ok(self)
    }
}
