//! The passes that show analyses, in the layouts of `opt`'s as far as hone has the same things to say.

mod dot;
mod evolution;
mod trees;

use hone_driver::Printer;
use hone_ir::{Body, GlobalId, Module, Value, parallel};
use hone_text::Listing;

use crate::{Graph, Report};

/// A function with the names that its values have in the text of the module.
struct Subject<'a> {
    module: &'a Module,
    id: GlobalId,
    body: &'a Body,
    listing: &'a Listing,
    /// Without `@` or quotes.
    name: &'a str,
}

impl Subject<'_> {
    fn operand(&self, value: impl Into<Value>) -> String {
        self.listing.operand(self.module, self.body, value.into())
    }

    fn line(&self, value: impl Into<Value>) -> String {
        self.listing.line(self.module, self.body, value.into())
    }
}

pub fn print(printer: Printer, module: &Module, report: &mut Report) {
    let (show, is_graph): (fn(&Subject<'_>) -> String, bool) = match printer {
        Printer::DotCallGraph => {
            let subject = String::from_utf8_lossy(&module.identifier).into_owned();
            let dot = dot::call_graph(module, &subject);
            return report.graphs.push(Graph { pass: printer.name(), subject, dot });
        }
        Printer::DotCfg => (|subject| dot::cfg(subject, true), true),
        Printer::DotCfgOnly => (|subject| dot::cfg(subject, false), true),
        Printer::DotDominators => (|subject| dot::dominators(subject, true), true),
        Printer::DotDominatorsOnly => (|subject| dot::dominators(subject, false), true),
        Printer::Dominators => (trees::dominators, false),
        Printer::PostDominators => (trees::post_dominators, false),
        Printer::Loops => (trees::loops, false),
        Printer::ScalarEvolution => (evolution::scalar_evolution, false),
    };
    let shown = parallel::map(module.definitions().collect::<Vec<_>>(), |id| {
        let (body, name) = (module.body(id).expect("it is a definition").with_unique_names(), plain_name(module, id));
        let text = show(&Subject { module, id, body: &body, listing: &Listing::new(&body), name: &name });
        (name, text)
    });
    for (subject, text) in shown {
        if is_graph {
            report.graphs.push(Graph { pass: printer.name(), subject, dot: text });
        } else {
            report.log.extend(text.bytes());
        }
    }
}

/// One without a name goes by its place among such functions.
fn plain_name(module: &Module, id: GlobalId) -> String {
    if !module.name(id).is_empty() {
        return String::from_utf8_lossy(module.name(id)).into_owned();
    }
    let earlier = module.globals().iter().take_while(|&&other| other != id);
    earlier.filter(|&&other| module.name(other).is_empty() && module[other].as_function().is_some()).count().to_string()
}
