//! Prints a function line by line while it changes.

use hone_ir::{AttrList, Body, GlobalId, Module, Origins, Value, ValueKind};

use super::instructions::{BodyWriter, LocalNumbers, local_numbers};
use super::numbering::Numbering;
use super::writer::Writer;

/// A value keeps the number that it had at first, and a later one is `%NAME.N` or `%new.N`, so that a line differs
/// only if its instruction does. Metadata is left out.
pub struct Listing {
    numbers: LocalNumbers,
    numbering: Numbering,
    origins: Origins,
}

impl Listing {
    pub fn new(body: &Body) -> Listing {
        Listing { numbers: local_numbers(body), numbering: Numbering::absent(), origins: Origins::default() }
    }

    /// Keeps the labels of the values of a body that was compacted.
    pub fn follow(&mut self, compaction: &Origins) {
        self.origins = self.origins.then(compaction);
    }

    fn text(&self, module: &Module, body: &Body, write: &dyn Fn(&mut BodyWriter<'_, '_>)) -> String {
        let write = |writer: &mut Writer<'_>| {
            write(&mut BodyWriter::new(writer, body, &self.numbers).for_listing(&self.origins))
        };
        String::from_utf8_lossy(&Writer::collect(module, &self.numbering, &write)).into_owned()
    }

    /// A value as an operand, without its type.
    pub fn operand(&self, module: &Module, body: &Body, value: Value) -> String {
        self.text(module, body, &|writer| _ = writer.value(value))
    }

    /// An instruction or a block's label, on one line.
    pub fn line(&self, module: &Module, body: &Body, value: Value) -> String {
        let text = self.text(module, body, &|writer| match value.kind() {
            ValueKind::Inst(inst) => writer.instruction(inst),
            _ => _ = writer.local(value).text(":"),
        });
        if text.contains('\n') { text.lines().map(str::trim).collect::<Vec<_>>().join(" ") } else { text }
    }

    /// The first line of a function, if it had these attributes.
    pub fn header(&self, module: &Module, id: GlobalId, attrs: AttrList, body: &Body) -> String {
        let ctx = module.ctx();
        let global = &module[id];
        let attrs = &ctx[attrs];
        let signature = ctx.signature(global.value_type);
        self.text(module, body, &|writer| {
            writer.text("define ").text(global.linkage.name()).attrs(attrs.result, false);
            writer.text(" ").ty(signature.result).text(" ").global_name(id).text("(");
            for (index, arg) in body.args().enumerate() {
                writer.text_if(index > 0, ", ").ty(body.ty(arg)).attrs(attrs.param(index), false).text(" ");
                writer.value(arg);
            }
            writer.text_if(signature.variadic, ", ...").text(")");
            let keywords = ctx[attrs.function].iter().filter(|attr| attr.kind().is_some());
            keywords.for_each(|attr| _ = writer.text(" ").attr(attr, false));
        })
    }
}
