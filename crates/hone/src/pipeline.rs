//! A pipeline as users hold it: that of the driver, with their own passes.

use std::fmt;
use std::str::FromStr;

use hone_driver::{ExternalPasses, Options};
use hone_edit::{Function, Remark};
use hone_ir::{GlobalId, parallel};

use crate::api::{Ledger, Scope, Stamp};
use crate::observer::Observer;
use crate::{Builder, Context, Error, ErrorKind, Module, Report, Result, RunOptions, SourceLocation, Tuning};

type UsersPass = Box<dyn Fn(&mut Builder<'_>) -> Result<()> + Send + Sync>;

/// A list of passes, parsed from text such as `function(sroa,instcombine<max-iterations=2>)` or `default<O2>`.
#[derive(Default)]
pub struct Pipeline {
    pub(crate) inner: hone_driver::Pipeline,
    users_passes: Vec<UsersPass>,
}

/// The single passes, in order, with commas between them.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl FromStr for Pipeline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Pipeline> {
        Pipeline::default().then(text)
    }
}

impl Pipeline {
    /// An empty pipeline, whose passes will get these settings.
    ///
    /// ```
    /// let mut tuning = hone::Tuning::default();
    /// tuning.inline_threshold = Some(1000);
    /// let pipeline = hone::Pipeline::tuned(tuning).then("default<O2>")?;
    /// assert!(pipeline.has_pass("inline") && pipeline.to_string().contains("=1000>"));
    /// # Ok::<(), hone::Error>(())
    /// ```
    pub fn tuned(tuning: Tuning) -> Pipeline {
        let mut pipeline = Pipeline::default();
        pipeline.inner.tuning = tuning;
        pipeline
    }

    /// Whether one of the single passes has this name.
    pub fn has_pass(&self, name: &str) -> bool {
        self.inner.has_pass(name)
    }

    /// Adds the passes that `text` lists, which start when every function is through those before.
    pub fn then(mut self, text: &str) -> Result<Pipeline> {
        self.inner.add_text(text).map_err(|why| ErrorKind::Parse.error(format!("in the pipeline '{text}': {why}")))?;
        Ok(self)
    }

    /// Adds a pass of one's own. It gets each function that has code, `optnone` ones too, on all workers at once.
    ///
    /// What it leaves is verified. If that fails, or the pass returns an error or panics, that function stays as it
    /// was and the run ends with an error. The output is the same on any number of threads if the pass keeps no state.
    ///
    /// ```
    /// use hone::{Context, Opcode, Pipeline, Settings};
    ///
    /// let source = b"define i8 @f(i8 %x) {\n  %y = freeze i8 %x\n  ret i8 %y\n}";
    /// let mut module = Context::new(Settings::default())?.read(source, "example", &Default::default())?;
    /// let pipeline = Pipeline::default().then("sroa")?.then_pass("thaw", |b| {
    ///     for instruction in b.instructions() {
    ///         if b.opcode(instruction)? == Some(Opcode::Freeze) {
    ///             b.replace_uses(instruction, b.operands(instruction)?[0])?;
    ///             b.erase(instruction)?;
    ///         }
    ///     }
    ///     Ok(())
    /// });
    /// module.optimize(&pipeline, &Default::default())?;
    /// assert!(module.to_string().contains("ret i8 %x"));
    /// # Ok::<(), hone::Error>(())
    /// ```
    pub fn then_pass(
        mut self,
        name: &'static str,
        pass: impl Fn(&mut Builder<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Pipeline {
        self.inner.add_external(name, self.users_passes.len());
        self.users_passes.push(Box::new(pass));
        self
    }

    /// Runs on a verified module, on the current workers.
    pub(crate) fn run(&self, module: &mut Module, options: &RunOptions) -> Result<Report> {
        let mut observer = Observer::new(module, options, self.inner.has_printer())?;
        let users_passes = UsersPasses {
            passes: &self.users_passes,
            context: &module.context,
            stamp: module.stamp,
            ledger: &module.ledger,
        };
        let driver_options = Options {
            rule_set: options.rules.set(),
            external_passes: &users_passes,
            vectorization: options.vectorization,
            progress: options.progress.as_ref().map(|progress| progress.listener()),
        };
        let mut warnings = Vec::new();
        let outcome = hone_driver::run(&mut module.ir, &self.inner, &driver_options, observer.as_mut(), &mut warnings);
        module.warnings.extend(warnings.iter().map(|(id, warning)| describe_warning(&module.ir, *id, warning)));
        if let Some(observer) = observer.as_ref().filter(|_| outcome.is_ok()) {
            module.warnings.extend(observer.warnings(&module.ir));
        }
        let module = &mut module.ir;
        let outcome = outcome.map_err(|error| match error {
            hone_driver::Error::Failed(why) => ErrorKind::Pass.error(why),
            hone_driver::Error::Invalid(failure) => crate::module::error(module, &failure),
        });
        let report = observer.map(|observer| observer.finish(module)).unwrap_or_default();
        make_names_unique(module);
        match outcome {
            Ok(()) => Ok(report),
            Err(error) => Err(error.with_report(report)),
        }
    }
}

fn describe_warning(module: &hone_ir::Module, function: GlobalId, warning: &Remark) -> String {
    let place = SourceLocation::of(module.ctx(), warning.location);
    let place = place.map_or_else(|| module.identifier.escape_ascii().to_string(), |place| place.to_string());
    format!("{place}: warning: in {}: {}", hone_text::global_name(module, function), warning.text)
}

fn make_names_unique(module: &mut hone_ir::Module) {
    let ids: Vec<_> = module.definitions().collect();
    let mut bodies: Vec<_> = ids.into_iter().filter_map(|id| Some((id, module.take_body(id)?))).collect();
    parallel::map(&mut bodies, |(_, body)| body.make_names_unique());
    bodies.into_iter().for_each(|(id, body)| module.set_body(id, body));
}

/// Gives users' passes the checked handles of one module.
struct UsersPasses<'a> {
    passes: &'a [UsersPass],
    context: &'a Context,
    stamp: Stamp,
    ledger: &'a Ledger,
}

impl ExternalPasses for UsersPasses<'_> {
    fn run(&self, number: usize, f: &mut Function<'_>) -> Result<(), String> {
        let scope = Scope { context: self.context, ir: f.module, stamp: self.stamp, ledger: self.ledger };
        Builder::run_pass(scope, f.id, f.body, &self.passes[number]).map_err(|error| error.message().to_owned())
    }
}
