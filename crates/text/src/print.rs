//! Prints a module as LLVM 22 does: first everything gets its number, then functions and nodes print in parallel.

mod attributes;
mod constants;
mod globals;
mod instructions;
mod listing;
mod metadata;
mod numbering;
mod writer;

use hone_ir::{Attr, Body, GlobalId, GlobalKind, Inst, Md, Module, Type, parallel};

pub use self::listing::Listing;
use self::numbering::Numbering;
use self::writer::Writer;

/// About how many instructions or nodes one parallel task prints.
const TASK_ITEMS: usize = 3000;
/// More than most lines take, so that a piece is seldom copied to grow.
const LINE_BYTES: usize = 128;

/// Cuts the functions into runs that are each worth a task.
fn function_tasks<'a>(module: &Module, functions: &'a [GlobalId]) -> Vec<&'a [GlobalId]> {
    parallel::tasks(functions, TASK_ITEMS, |&id| 2 + module.body(id).map_or(0, Body::row_count))
}

fn of_kind(module: &Module, wanted: fn(&GlobalKind) -> bool) -> Vec<GlobalId> {
    module.globals().iter().copied().filter(|&id| wanted(&module[id].kind)).collect()
}

/// The module's text, in pieces.
pub fn print(module: &Module) -> Vec<Vec<u8>> {
    let numbering = Numbering::new(module);
    let piece = |write: &dyn Fn(&mut Writer<'_>)| Writer::collect(module, &numbering, write);
    let mut pieces = vec![piece(&|writer| writer.preamble())];
    for globals in [&numbering.variables, &numbering.aliases, &numbering.ifuncs] {
        if !globals.is_empty() {
            pieces.push(b"\n".to_vec());
        }
        let some = |ids: &[GlobalId]| piece(&|writer| ids.iter().for_each(|&id| writer.global(id)));
        pieces.extend(parallel::map(Vec::from_iter(globals.chunks(TASK_ITEMS / 8)), some));
    }
    let functions = |ids: &[GlobalId]| {
        piece(&|writer| {
            let rows: usize = ids.iter().filter_map(|&id| module.body(id)).map(Body::row_count).sum();
            writer.out.reserve(rows * LINE_BYTES);
            ids.iter().for_each(|&id| writer.text("\n").function(id, module.body(id)));
        })
    };
    pieces.extend(parallel::map(function_tasks(module, &numbering.functions), functions));
    pieces.push(piece(&|writer| writer.groups_and_named_metadata()));
    let nodes = |nodes: &[Md]| {
        piece(&|writer| {
            writer.out.reserve(nodes.len() * LINE_BYTES);
            nodes.iter().for_each(|&node| writer.node_definition(node));
        })
    };
    pieces.extend(parallel::map(Vec::from_iter(numbering.nodes.chunks(TASK_ITEMS)), nodes));
    pieces
}

/// One function for a trace, while a pass holds its body. Its groups and nodes are numbered by themselves.
pub fn print_function(module: &Module, id: GlobalId, body: &Body) -> Vec<u8> {
    Writer::collect(module, &Numbering::of_function(module, id, body), &|writer| writer.function(id, Some(body)))
}

fn fragment(module: &Module, write: &dyn Fn(&mut Writer<'_>)) -> String {
    String::from_utf8_lossy(&Writer::collect(module, &Numbering::absent(), write)).into_owned()
}

pub fn type_name(module: &Module, ty: Type) -> String {
    fragment(module, &|writer| _ = writer.ty(ty))
}

pub fn global_name(module: &Module, id: GlobalId) -> String {
    fragment(module, &|writer| _ = writer.global_name(id))
}

pub fn attribute_text(module: &Module, attr: &Attr) -> String {
    fragment(module, &|writer| _ = writer.attr(attr, false))
}

/// Prints parts of a module for messages, with the numbers that they have in its text.
pub struct Describer<'a> {
    module: &'a Module,
    numbering: Numbering,
}

impl<'a> Describer<'a> {
    pub fn new(module: &'a Module) -> Describer<'a> {
        Describer { module, numbering: Numbering::new(module) }
    }

    fn describe(&self, write: &dyn Fn(&mut Writer<'_>)) -> String {
        String::from_utf8_lossy(&Writer::collect(self.module, &self.numbering, write)).trim().to_owned()
    }

    pub fn global_name(&self, id: GlobalId) -> String {
        self.describe(&|writer| _ = writer.global_name(id))
    }

    pub fn instruction(&self, body: &Body, inst: Inst) -> String {
        let numbers = instructions::local_numbers(body);
        self.describe(&|writer| instructions::BodyWriter::new(writer, body, &numbers).instruction(inst))
    }

    pub fn node(&self, node: Md) -> String {
        self.describe(&|writer| writer.node_definition(node))
    }
}
