//! A module as users hold it.

use std::{fmt, io};

use hone_text::Describer;
use hone_verify::{CheckedNodes, Failure};

use crate::{Context, Error, Pipeline, Report, RunOptions, scheduler};

/// An LLVM module. It displays as text.
pub struct Module {
    pub(crate) context: Context,
    pub(crate) ir: hone_ir::Module,
    state: State,
    checked_nodes: CheckedNodes,
    warnings: Vec<String>,
}

#[derive(PartialEq)]
enum State {
    AsRead,
    Verified,
    Changed,
}

/// The only version of debug info that LLVM has had since 2015.
const DEBUG_INFO_VERSION: u64 = 3;

impl Module {
    pub(crate) fn new(context: Context, ir: hone_ir::Module) -> Module {
        Module { context, ir, state: State::AsRead, checked_nodes: CheckedNodes::default(), warnings: Vec::new() }
    }

    /// Checks that the module is well formed, unless that is known. Debug info that was broken in the input is dropped
    /// with a warning.
    pub fn verify(&mut self) -> Result<(), Error> {
        if self.state != State::Verified {
            self.context.workers.clone().install(|| {
                if self.state == State::AsRead {
                    hone_verify::verify(&self.ir).map_err(|failure| error(&self.ir, &failure))?;
                    self.drop_broken_debug_info()
                } else {
                    verify(&self.ir, &mut self.checked_nodes)
                }
            })?;
        }
        self.state = State::Verified;
        Ok(())
    }

    fn drop_broken_debug_info(&mut self) -> Result<(), Error> {
        let version =
            self.ir.flag("Debug Info Version").and_then(|md| self.ir.ctx().md_as_int(md)?.to_u64()).unwrap_or(0);
        let reason = if version == DEBUG_INFO_VERSION {
            let Err(failure) = hone_verify::verify_debug_info(&self.ir, &mut self.checked_nodes) else { return Ok(()) };
            describe(&self.ir, &failure)
        } else {
            format!("its version is {version}, not {DEBUG_INFO_VERSION}")
        };
        if hone_verify::strip_debug_info(&mut self.ir) {
            self.warnings
                .push(format!("{}: warning: dropping invalid debug info: {reason}", self.ir.identifier.escape_ascii()));
        }
        hone_verify::verify_debug_info(&self.ir, &mut self.checked_nodes).map_err(|failure| error(&self.ir, &failure))
    }

    /// Takes the warnings that have come up so far.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Runs a pipeline. Passes rely on valid IR, so the module is verified first.
    pub fn optimize(&mut self, pipeline: &Pipeline, options: &RunOptions) -> Result<Report, Error> {
        if pipeline.stages.is_empty() {
            return Ok(Report::default());
        }
        self.verify()?;
        self.state = State::Changed;
        let is_unsplit =
            |id| self.ir.ctx().function_attrs(self.ir[id].attrs()).has(hone_ir::AttrKind::PresplitCoroutine);
        if pipeline.has_default && self.ir.definitions().any(is_unsplit) {
            let needs = "opt -passes='coro-early,cgscc(coro-split),coro-cleanup'";
            let name = self.ir.identifier.escape_ascii();
            self.warnings
                .push(format!("{name}: warning: hone does not split coroutines; a back end needs {needs} first"));
        }
        self.context.workers.install(|| scheduler::run(&mut self.ir, pipeline, options))
    }

    /// The module as bitcode. The format cannot hold broken IR, so the module is verified first.
    pub fn to_bitcode(&mut self) -> Result<Vec<u8>, Error> {
        self.verify()?;
        Ok(self.context.workers.install(|| hone_bitcode::write(&self.ir)))
    }

    pub fn write_text(&self, mut out: impl io::Write) -> io::Result<()> {
        self.context.workers.install(|| hone_text::print(&self.ir)).iter().try_for_each(|piece| out.write_all(piece))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.context.workers.install(|| hone_text::print(&self.ir)).concat()))
    }
}

pub(crate) fn verify(module: &hone_ir::Module, checked: &mut CheckedNodes) -> Result<(), Error> {
    let outcome = hone_verify::verify(module).and_then(|()| hone_verify::verify_debug_info(module, checked));
    outcome.map_err(|failure| error(module, &failure))
}

fn error(module: &hone_ir::Module, failure: &Failure) -> Error {
    Error::in_file(&String::from_utf8_lossy(&module.identifier), describe(module, failure))
}

fn describe(module: &hone_ir::Module, failure: &Failure) -> String {
    let (describer, mut message) = (Describer::new(module), failure.rule.clone());
    if let Some(id) = failure.global {
        message = format!("in {}: {message}", describer.global_name(id));
        if let Some((body, inst)) = module.body(id).zip(failure.inst) {
            message += &format!("\n  {}", describer.instruction(body, inst));
        }
    }
    if let Some(node) = failure.node {
        message += &format!("\n  {}", describer.node(node));
    }
    message
}
