//! A module as users hold it.

use std::borrow::Cow;
use std::{fmt, io};

use hone_ir::{Body, GlobalId};
use hone_text::{Describer, Listing};
use hone_verify::{CheckedNodes, Failure};

use crate::api::{ComdatIndex, Ledger, Scope, Stamp};
use crate::{Context, Error, ErrorKind, Pipeline, Report, Result, RunOptions};

/// An LLVM module. It displays as text.
pub struct Module {
    pub(crate) context: Context,
    pub(crate) ir: hone_ir::Module,
    pub(crate) stamp: Stamp,
    /// Is renewed when passes run, which may change any header.
    pub(crate) generation: Stamp,
    /// The first of a run with one stamp for each global, which is renewed when any code changes.
    pub(crate) code_stamps: Stamp,
    state: State,
    pub(crate) checked_nodes: CheckedNodes,
    pub(crate) warnings: Vec<String>,
    pub(crate) ledger: Ledger,
    pub(crate) comdats: ComdatIndex,
}

#[derive(PartialEq)]
enum State {
    AsRead,
    Verified,
    Changed,
}

/// The only version of debug info that LLVM has had since 2015.
pub(crate) const DEBUG_INFO_VERSION: u64 = 3;

impl Module {
    pub(crate) fn new(context: Context, ir: hone_ir::Module) -> Module {
        let (stamp, generation, code_stamps) = (Stamp::fresh(), Stamp::fresh(), Stamp::fresh_run(ir.global_bound()));
        let (checked_nodes, warnings, ledger, comdats) = Default::default();
        let state = State::AsRead;
        Module { context, ir, stamp, generation, code_stamps, state, checked_nodes, warnings, ledger, comdats }
    }

    /// The context, which makes types and constants.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The target triple; empty if the module names none.
    pub fn triple(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.ir.ctx()[self.ir.triple])
    }

    /// Compiles the functions that have code now for a processor such as `znver3`, unless they name one, and adds
    /// features such as `+avx2,-bmi` to theirs. Either may be empty. Passes and the back end both go by them.
    pub fn set_processor(&mut self, cpu: &str, features: &str) {
        self.begin_change();
        let [cpu, features] = [cpu, features].map(|text| Some(text).filter(|text| !text.is_empty()));
        crate::context::set_processor(&mut self.ir, cpu, features);
    }

    /// The same module in another context, or a second one in its own. It is verified first.
    pub fn copy_to(&mut self, context: &Context) -> Result<Module> {
        let bitcode = self.to_bitcode()?;
        context.read(&bitcode, &String::from_utf8_lossy(&self.ir.identifier), &Default::default())
    }

    pub(crate) fn drop_flags(&mut self, names: &[&str]) {
        self.begin_change();
        let ctx = self.ir.ctx().clone();
        let key = |flag| ctx.md_as_bytes(*ctx.md_operands(flag).get(1)?);
        for named in self.ir.named_metadata.iter_mut().filter(|named| ctx[named.name] == *b"llvm.module.flags") {
            named.nodes.retain(|&flag| !names.iter().any(|name| key(flag) == Some(name.as_bytes())));
        }
    }

    pub(crate) fn scope(&self) -> Scope<'_> {
        Scope { context: &self.context, ir: &self.ir, stamp: self.stamp, ledger: &self.ledger }
    }

    pub(crate) fn is_as_read(&self) -> bool {
        self.state == State::AsRead
    }

    /// Lists the globals that builders have asked for, and forgets that the module was verified.
    pub(crate) fn begin_change(&mut self) {
        self.ir.apply_requests();
        if self.state == State::Verified {
            self.state = State::Changed;
        }
    }

    pub(crate) fn expire_locals(&mut self) {
        self.code_stamps = Stamp::fresh_run(self.ir.global_bound());
    }

    /// Checks that the module is well formed, unless that is known. Debug info that was broken in the input is dropped
    /// with a warning.
    pub fn verify(&mut self) -> Result<()> {
        let bound = self.ir.global_bound();
        self.ir.apply_requests();
        self.ledger.close_lists(self.ir.ctx());
        if self.state != State::Verified || self.ir.global_bound() != bound {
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

    fn drop_broken_debug_info(&mut self) -> Result<()> {
        let version =
            self.ir.flag("Debug Info Version").and_then(|md| self.ir.ctx().md_as_int(md)?.to_u64()).unwrap_or(0);
        let reason = if version == DEBUG_INFO_VERSION {
            let Err(failure) = hone_verify::verify_debug_info(&self.ir, &mut self.checked_nodes) else { return Ok(()) };
            describe(&self.ir, &failure)
        } else {
            format!("its version is {version}, not {DEBUG_INFO_VERSION}")
        };
        if hone_verify::strip_debug_info(&mut self.ir) {
            self.generation = Stamp::fresh();
            self.warnings
                .push(format!("{}: warning: dropping invalid debug info: {reason}", self.ir.identifier.escape_ascii()));
        }
        hone_verify::verify_debug_info(&self.ir, &mut self.checked_nodes).map_err(|failure| error(&self.ir, &failure))
    }

    /// Takes the warnings that have come up so far.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Runs a pipeline. Passes rely on valid IR, so the module is verified first. After an error, the passes
    /// before it have run.
    pub fn optimize(&mut self, pipeline: &Pipeline, options: &RunOptions) -> Result<Report> {
        if pipeline.inner.stages.is_empty() && options.html.is_none() {
            return Ok(Report::default());
        }
        self.verify()?;
        self.state = State::Changed;
        let outcome = self.context.workers.clone().install(|| pipeline.run(self, options));
        self.generation = Stamp::fresh();
        self.expire_locals();
        outcome
    }

    /// The module as bitcode. The format cannot hold broken IR, so the module is verified first.
    pub fn to_bitcode(&mut self) -> Result<Vec<u8>> {
        Ok(self.bitcode_pieces()?.concat())
    }

    pub(crate) fn bitcode_pieces(&mut self) -> Result<Vec<Vec<u8>>> {
        self.verify()?;
        self.context.workers.install(|| hone_bitcode::write(&self.ir)).map_err(|why| ErrorKind::Verify.error(why))
    }

    pub(crate) fn text_pieces(&self) -> Vec<Vec<u8>> {
        self.ledger.close_lists(self.ir.ctx());
        self.context.workers.install(|| hone_text::print(&self.ir))
    }

    /// Writes the module as text, valid or not.
    pub fn write_text(&self, mut out: impl io::Write) -> io::Result<()> {
        self.text_pieces().iter().try_for_each(|piece| out.write_all(piece))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.text_pieces().concat()))
    }
}

pub(crate) fn verify(module: &hone_ir::Module, checked: &mut CheckedNodes) -> Result<()> {
    let outcome = hone_verify::verify(module).and_then(|()| hone_verify::verify_debug_info(module, checked));
    outcome.map_err(|failure| error(module, &failure))
}

/// Checks a body that is on loan or not in the module yet.
pub(crate) fn verify_body(module: &hone_ir::Module, id: GlobalId, body: &Body) -> Result<()> {
    hone_verify::verify_body(module, id, body).map_err(|failure| error_in_body(module, id, body, &failure))
}

pub(crate) fn error_in_body(module: &hone_ir::Module, id: GlobalId, body: &Body, failure: &Failure) -> Error {
    let why = describe_in_body(module, body, failure);
    ErrorKind::Verify.error(format!("in {}: {why}", hone_text::global_name(module, id)))
}

/// The broken rule and its line, in a body that the module does not hold.
pub(crate) fn describe_in_body(module: &hone_ir::Module, body: &Body, failure: &Failure) -> String {
    let unfinished = || body.blocks().find(|&block| body.last(block).is_none()).map(hone_ir::Value::from);
    let culprit = failure.inst.map(hone_ir::Value::from).or_else(unfinished);
    let line = culprit.map(|value| format!("\n  {}", Listing::new(body).line(module, body, value)));
    format!("{}{}", failure.rule, line.unwrap_or_default())
}

pub(crate) fn error(module: &hone_ir::Module, failure: &Failure) -> Error {
    ErrorKind::Verify.error(describe(module, failure)).at(&String::from_utf8_lossy(&module.identifier))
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
