//! Graphs for Graphviz. A node is a record, in whose label `{`, `|` and `<` have a meaning, so all text is escaped.

use hone_analysis::Dominators;
use hone_ir::{Block, GlobalId, Map, Module, Op, Set};

use super::{Subject, plain_name};

/// Graphviz takes long over a record of very many fields, so later edges leave the node as a whole.
const MAX_PORTS: usize = 64;
/// It refuses a quoted string of 16 KB, but joins several.
const STRING_BYTES: usize = 8000;

/// Text for a quoted string, in which `special` characters mean something too.
fn escaped(text: &str, special: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            // Graphviz reads HTML's entities in any label.
            '&' => escaped += "&amp;",
            _ if c.is_control() => escaped += &format!("\\\\{:02X}", u32::from(c)),
            _ if c == '"' || c == '\\' || special.contains(c) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn field(text: &str) -> String {
    escaped(text, "{}<>|")
}

/// Escaped text in quotes.
fn quoted(text: &str) -> String {
    let (mut quoted, mut start, mut is_in_escape) = (String::from('"'), 0, false);
    for (at, c) in text.char_indices() {
        if at - start >= STRING_BYTES && !is_in_escape {
            quoted += "\" + \"";
            start = at;
        }
        is_in_escape = c == '\\' && !is_in_escape;
        quoted.push(c);
    }
    quoted + "\""
}

struct Drawing(String);

impl Drawing {
    fn new(title: &str) -> Drawing {
        let title = quoted(&escaped(title, ""));
        Drawing(format!("digraph {title} {{\n\tlabel={title};\n\n"))
    }

    fn node(&mut self, number: usize, fields: &str) {
        let label = quoted(&format!("{{{fields}}}"));
        self.0 += &format!("\tNode{number:#x} [shape=record,fontname=\"Courier\",label={label}];\n");
    }

    fn edge(&mut self, from: usize, port: Option<usize>, to: usize) {
        let port = port.map(|port| format!(":s{port}")).unwrap_or_default();
        self.0 += &format!("\tNode{from:#x}{port} -> Node{to:#x};\n");
    }

    fn finish(self) -> String {
        self.0 + "}\n"
    }
}

fn block_numbers(subject: &Subject<'_>) -> Map<Block, usize> {
    subject.body.blocks().zip(0..).collect()
}

fn block_fields(subject: &Subject<'_>, block: Block, has_code: bool) -> String {
    if !has_code {
        let name = String::from_utf8_lossy(subject.body.name(block));
        return if name.is_empty() { subject.operand(block) } else { field(&name) };
    }
    let code: String = subject.body.insts(block).map(|inst| format!("  {}\\l", field(&subject.line(inst)))).collect();
    format!("{}:\\l|{code}", field(&subject.operand(block)[1..]))
}

/// What chooses each edge that leaves a block.
fn edge_labels(subject: &Subject<'_>, block: Block) -> Vec<String> {
    let last = subject.body.terminator(block).expect("a block has a terminator");
    match subject.body.op(last) {
        Op::CondBr => vec!["T".to_owned(), "F".to_owned()],
        Op::Switch => {
            let cases = subject.body.switch_cases(last).map(|(value, _)| subject.operand(value));
            std::iter::once("def".to_owned()).chain(cases).take(MAX_PORTS).collect()
        }
        _ => Vec::new(),
    }
}

pub fn cfg(subject: &Subject<'_>, has_code: bool) -> String {
    let (mut drawing, numbers) =
        (Drawing::new(&format!("CFG for '{}' function", subject.name)), block_numbers(subject));
    for block in subject.body.blocks() {
        let (mut fields, labels) = (block_fields(subject, block, has_code), edge_labels(subject, block));
        if !labels.is_empty() {
            let ports = Vec::from_iter(labels.iter().enumerate().map(|(port, label)| format!("<s{port}>{label}")));
            fields += &format!("|{{{}}}", ports.join("|"));
        }
        drawing.node(numbers[&block], &fields);
        for (port, to) in subject.body.successors(block).enumerate() {
            drawing.edge(numbers[&block], (port < labels.len()).then_some(port), numbers[&to]);
        }
    }
    drawing.finish()
}

pub fn dominators(subject: &Subject<'_>, has_code: bool) -> String {
    let mut drawing = Drawing::new(&format!("Dominator tree for '{}' function", subject.name));
    let (tree, numbers) = (Dominators::new(subject.body), block_numbers(subject));
    for &block in tree.preorder() {
        drawing.node(numbers[&block], &block_fields(subject, block, has_code));
        tree.children(block).for_each(|child| drawing.edge(numbers[&block], None, numbers[&child]));
    }
    drawing.finish()
}

/// A node for each function, and one edge for all direct calls from one to another.
pub fn call_graph(module: &Module, name: &str) -> String {
    let functions = Vec::from_iter(module.globals().iter().copied().filter(|&id| module[id].as_function().is_some()));
    let numbers: Map<GlobalId, usize> = functions.iter().copied().zip(0..).collect();
    let mut drawing = Drawing::new(&format!("Call graph: {name}"));
    for (caller, id) in functions.into_iter().enumerate() {
        drawing.node(caller, &field(&plain_name(module, id)));
        let Some(body) = module.body(id) else { continue };
        let callees = body.all_insts().filter_map(|inst| numbers.get(&body.called_global(inst)?).copied());
        let mut drawn = Set::default();
        callees.filter(|&callee| drawn.insert(callee)).for_each(|callee| drawing.edge(caller, None, callee));
    }
    drawing.finish()
}
