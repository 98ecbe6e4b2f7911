//! Logs the code before and after passes: `-print-before`, `-print-after` and `-print-changed`.

use hone_driver::pending_attrs;
use hone_edit::Function;
use hone_ir::{GlobalId, Module};
use hone_text::Listing;
use similar::{Algorithm, ChangeTag};

use crate::{Changes, Dumps, RunOptions};

const WHOLE_MODULE: &str = "[module]";

pub struct Dumper<'a> {
    dumps: &'a Dumps,
    after_all: bool,
    is_active: bool,
}

/// The text before a pass, if changes are shown.
pub type OldText = Option<Vec<u8>>;

impl<'a> Dumper<'a> {
    pub fn new(options: &'a RunOptions) -> Dumper<'a> {
        let (dumps, after_all) = (&options.dumps, options.print_after_all);
        let names_passes = !dumps.before.is_empty() || !dumps.after.is_empty();
        Dumper { dumps, after_all, is_active: after_all || dumps.before_all || names_passes || dumps.changes.is_some() }
    }

    pub fn is_active(&self) -> bool {
        self.is_active
    }

    pub fn start(&self, module: &Module, log: &mut Vec<u8>) {
        if self.dumps.changes.is_some() && !self.dumps.quiet {
            log.extend(b"*** IR Dump At Start ***\n");
            log.extend(self.module_text(module));
        }
    }

    pub fn before_function_pass(&self, pass: &str, f: &Function<'_>, log: &mut Vec<u8>) -> OldText {
        let subject = self.subject(f)?;
        self.before(pass, &subject, &|| function_text(f), log)
    }

    pub fn after_function_pass(&self, pass: &str, f: &Function<'_>, old: OldText, log: &mut Vec<u8>) {
        if let Some(subject) = self.subject(f) {
            self.after(pass, &subject, &|| function_text(f), old, log);
        }
    }

    pub fn before_module_pass(&self, pass: &str, module: &Module, log: &mut Vec<u8>) -> OldText {
        self.before(pass, WHOLE_MODULE, &|| self.module_text(module), log)
    }

    pub fn after_module_pass(&self, pass: &str, module: &Module, old: OldText, log: &mut Vec<u8>) {
        self.after(pass, WHOLE_MODULE, &|| self.module_text(module), old, log);
    }

    fn shows(&self, module: &Module, id: GlobalId) -> bool {
        let chosen = &self.dumps.functions;
        chosen.is_empty() || chosen.iter().any(|name| name.as_bytes() == module.name(id))
    }

    /// The name of a function that is shown.
    fn subject(&self, f: &Function<'_>) -> Option<String> {
        (self.is_active && self.shows(f.module, f.id)).then(|| f.module.name(f.id).escape_ascii().to_string())
    }

    fn module_text(&self, module: &Module) -> Vec<u8> {
        if self.dumps.functions.is_empty() {
            return hone_text::print(module).concat();
        }
        let text = |id| Some(hone_text::print_function(module, id, module.body(id)?));
        module.definitions().filter(|&id| self.shows(module, id)).filter_map(text).flatten().collect()
    }

    fn before(&self, pass: &str, subject: &str, text: &dyn Fn() -> Vec<u8>, log: &mut Vec<u8>) -> OldText {
        if self.dumps.before_all || self.dumps.before.iter().any(|name| name == pass) {
            log.extend(format!("; *** IR Dump Before {pass} on {subject} ***\n").bytes());
            log.extend(text());
        }
        self.dumps.changes.map(|_| text())
    }

    fn after(&self, pass: &str, subject: &str, text: &dyn Fn() -> Vec<u8>, old: OldText, log: &mut Vec<u8>) {
        if self.after_all || self.dumps.after.iter().any(|name| name == pass) {
            log.extend(format!("; *** IR Dump After {pass} on {subject} ***\n").bytes());
            log.extend(text());
        }
        let Some((old, changes)) = old.zip(self.dumps.changes) else { return };
        let new = text();
        if new != old {
            log.extend(format!("*** IR Dump After {pass} on {subject} ***\n").bytes());
            match changes {
                Changes::Whole => log.extend(new),
                _ => write_difference(&old, &new, changes == Changes::ColouredDifference, log),
            }
        } else if !self.dumps.quiet {
            log.extend(format!("*** IR Dump After {pass} on {subject} omitted because no change ***\n").bytes());
        }
    }
}

fn function_text(f: &Function<'_>) -> Vec<u8> {
    let mut text = hone_text::print_function(f.module, f.id, f.body);
    if pending_attrs(f) != f.header.attrs() {
        let header = Listing::new(f.body).header(f.module, f.id, pending_attrs(f), f.body);
        text.extend(format!("; The header becomes: {header}\n").bytes());
    }
    text
}

fn write_difference(old: &[u8], new: &[u8], is_coloured: bool, log: &mut Vec<u8>) {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.trim_ascii_end().split(|&byte| byte == b'\n')));
    for stretch in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
        for change in stretch.iter_changes(&old, &new) {
            let (start, end) = match (change.tag(), is_coloured) {
                (ChangeTag::Equal, _) => (" ", "\n"),
                (ChangeTag::Delete, false) => ("-", "\n"),
                (ChangeTag::Insert, false) => ("+", "\n"),
                (ChangeTag::Delete, true) => ("\x1b[31m-", "\x1b[0m\n"),
                (ChangeTag::Insert, true) => ("\x1b[32m+", "\x1b[0m\n"),
            };
            log.extend([start.as_bytes(), change.value(), end.as_bytes()].concat());
        }
    }
}
