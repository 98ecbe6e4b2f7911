//! Watches a pass over the whole module, by comparing each function before and after.

use hone_driver::ModuleStep;
use hone_ir::{AttrList, GlobalId, Map, Module};

use super::lines::{self, Line};
use super::{Change, NEEDS_MODULE, Observer};
use crate::report::PassRecord;
use crate::{Report, Validation};

/// A function between two passes.
pub(super) struct Snapshot {
    pub id: GlobalId,
    body_version: u64,
    attrs: AttrList,
    pub size: isize,
    pub name: String,
    /// Empty unless the function is followed.
    pub lines: Vec<Line>,
}

impl Observer<'_> {
    /// None, unless an option needs them.
    pub(super) fn snapshots(&self, module: &Module) -> Vec<Snapshot> {
        if self.options.html.is_none() && self.options.explain.is_none() && self.options.validate.is_none() {
            return Vec::new();
        }
        let snapshot = |id| {
            let (body, attrs) = (module.body(id)?, module[id].attrs());
            let lines = self.followed.get(&id).map(|one| lines::of_function(&one.listing, module, id, attrs, body));
            let (body_version, size, name) = (body.version(), self.size(body), hone_text::global_name(module, id));
            Some(Snapshot { id, body_version, attrs, size, name, lines: lines.unwrap_or_default() })
        };
        hone_ir::parallel::spread(Vec::from_iter(module.definitions()), snapshot).into_iter().flatten().collect()
    }

    pub(super) fn run_and_compare(
        &self,
        step: &ModuleStep,
        module: &mut Module,
        report: &mut Report,
    ) -> Result<(), String> {
        let old_text = self.dumper.before_module_pass(step.name, module, &mut report.log);
        let before = self.snapshots(module);
        let (outcome, time) = super::timed(|| step.run(module));
        let mut record = PassRecord { name: step.name, time, ..PassRecord::default() };
        self.dumper.after_module_pass(step.name, module, old_text, &mut report.log);
        let mut after: Map<GlobalId, Snapshot> = self.snapshots(module).into_iter().map(|new| (new.id, new)).collect();
        record.instructions_added = after.values().map(|new| new.size).sum();
        for old in before {
            let new = after.remove(&old.id);
            record.instructions_added -= old.size;
            if new.as_ref().is_none_or(|new| new.body_version != old.body_version || new.attrs != old.attrs) {
                record.functions_changed += 1;
                if self.options.validate.is_some() {
                    report.verdicts.push((step.name, old.name.clone(), Validation::NotProved(NEEDS_MODULE.to_owned())));
                }
            }
            if let Some(followed) = self.followed.get(&old.id) {
                // Of a function that is gone, only the header is shown.
                let (before, after, events) = match &new {
                    Some(new) => (&old.lines[..], &new.lines[..], Vec::new()),
                    None => (&old.lines[..1], &[][..], vec![("bodies removed".to_owned(), 1)]),
                };
                let (pass, position) = (step.name, step.position);
                let change =
                    Change { function: &old.name, pass, position, events, remarks: Vec::new(), firings: Vec::new() };
                followed.record(module.ctx(), change, before, after, report);
            }
        }
        if self.is_timing() {
            report.add_to_pass(step.position, record);
        }
        outcome
    }
}
