//! A module as users hold it.

use std::{fmt, io};

use hone_text::Describer;
use hone_verify::Failure;

use crate::{Context, Error, Pipeline, Report, RunOptions, scheduler};

/// An LLVM module. It displays as text.
pub struct Module {
    context: Context,
    ir: hone_ir::Module,
    /// Whether the IR was verified since it last changed.
    verified: bool,
}

impl Module {
    pub(crate) fn new(context: Context, ir: hone_ir::Module) -> Module {
        Module { context, ir, verified: false }
    }

    /// Checks that the module is well formed, unless that is known.
    pub fn verify(&mut self) -> Result<(), Error> {
        if !self.verified {
            self.context.workers.install(|| verify(&self.ir))?;
        }
        self.verified = true;
        Ok(())
    }

    /// Runs a pipeline. Passes rely on valid IR, so the module is verified first.
    pub fn optimize(&mut self, pipeline: &Pipeline, options: &RunOptions) -> Result<Report, Error> {
        if pipeline.stages.is_empty() {
            return Ok(Report::default());
        }
        self.verify()?;
        self.verified = false;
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

pub(crate) fn verify(module: &hone_ir::Module) -> Result<(), Error> {
    hone_verify::verify(module)
        .map_err(|failure| Error::in_file(&String::from_utf8_lossy(&module.identifier), describe(module, &failure)))
}

fn describe(module: &hone_ir::Module, failure: &Failure) -> String {
    let (describer, mut message) = (Describer::new(module), failure.rule.clone());
    if let Some(id) = failure.global {
        message = format!("in {}: {message}", describer.global_name(id));
        if let Some((body, inst)) = module.body(id).zip(failure.inst) {
            message += &format!("\n  {}", describer.instruction(body, inst));
        }
    }
    if !failure.node.is_null() {
        message += &format!("\n  {}", describer.node(failure.node));
    }
    message
}
