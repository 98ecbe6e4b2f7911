//! Linking modules into one.

use hone_ir::parallel;
use hone_verify::CheckedNodes;

use crate::error::require;
use crate::{Context, ErrorKind, Module, Result};

/// Options of [`Module::link`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// The modules after the first are libraries: they give only the definitions that are needed and missing.
    pub only_needed: bool,
    /// What the modules after the first define becomes local, unless `llvm.used` or `llvm.compiler.used` lists it.
    pub internalize: bool,
    /// The definitions of this many modules at the end replace any earlier ones.
    pub overrides: usize,
}

impl Module {
    /// Links modules of one context into a new one, as `llvm-link` does. They are verified first, and their warnings
    /// pass to the result. Handles of their globals are not good in it. A conflict is an error that names both modules.
    ///
    /// ```
    /// let context = hone::Context::new(Default::default())?;
    /// let read = |name, text: &str| context.read(text.as_bytes(), name, &Default::default());
    /// let user = read("user", "@p = global ptr @x\n@x = external global i32")?;
    /// let linked = hone::Module::link([user, read("one", "@x = global i32 1")?], &Default::default())?;
    /// assert!(linked.to_string().contains("@x = global i32 1"));
    ///
    /// let error = hone::Module::link([linked, read("two", "@x = global i32 2")?], &Default::default()).err().unwrap();
    /// assert_eq!(error.to_string(), "error: the symbol 'x' is defined in both user and two");
    /// # Ok::<(), hone::Error>(())
    /// ```
    pub fn link(modules: impl IntoIterator<Item = Module>, options: &LinkOptions) -> Result<Module> {
        let mut modules: Vec<Module> = modules.into_iter().collect();
        require!(!modules.is_empty(), "there is no module to link");
        require!(options.overrides < modules.len(), "no module is left to override");
        let context = modules[0].context.clone();
        let is_one_context = modules.iter().all(|module| module.context.stamp == context.stamp);
        require!(Handle: is_one_context, "modules of different contexts cannot be linked");

        link_all(&context, &mut Vec::from_iter(&mut modules), options)
    }

    /// Links another module, of any context, into this one. Handles of this module are good no longer. After an error
    /// it is as it was.
    pub fn link_in(&mut self, other: &mut Module, options: &LinkOptions) -> Result<()> {
        require!(options.overrides < 2, "no module is left to override");
        let context = self.context.clone();
        let mut copy = (other.context.stamp != context.stamp).then(|| other.copy_to(&context)).transpose()?;
        *self = link_all(&context, &mut [self, copy.as_mut().unwrap_or(other)], options)?;
        Ok(())
    }
}

fn link_all(context: &Context, modules: &mut [&mut Module], options: &LinkOptions) -> Result<Module> {
    let LinkOptions { only_needed, internalize, overrides } = *options;
    context.workers.install(|| {
        verify_all(modules)?;
        let inputs: Vec<&hone_ir::Module> = modules.iter().map(|module| &module.ir).collect();
        let options = hone_link::Options { only_needed, internalize, overrides };
        let linked = hone_link::link(&inputs, options).map_err(|why| ErrorKind::Link.error(why))?;
        let mut result = Module::new(context.clone(), linked.module);
        result.warnings = modules.iter_mut().flat_map(|module| module.take_warnings()).collect();
        result.warnings.extend(linked.warnings.iter().map(|warning| format!("warning: {warning}")));
        Ok(result)
    })
}

/// A table of checked nodes is as long as the context's nodes are many, so one for each module would be quadratic.
fn verify_all(modules: &mut [&mut Module]) -> Result<()> {
    let verify_run = |run: &mut [&mut Module]| {
        let mut checked = CheckedNodes::default();
        for module in run {
            module.checked_nodes = checked;
            module.verify()?;
            checked = std::mem::take(&mut module.checked_nodes);
        }
        Ok(())
    };
    let run_length = modules.len().div_ceil(2 * parallel::thread_count());
    parallel::map(Vec::from_iter(modules.chunks_mut(run_length)), verify_run).into_iter().collect()
}
