//! `hone._native`, on which the Python package is built. Whatever may take long runs without the GIL.

mod snapshot;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use hone::{CodeOptions, Context, GlobalKind, Host, LinkOptions, ReadOptions, Rules, RunOptions, Settings};
use pyo3::prelude::*;

pyo3::import_exception!(hone.errors, Error);

/// Runs `work` while other threads run Python.
fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> hone::Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(|error| Error::new_err((error.to_string(), format!("{:?}", error.kind()).to_lowercase())))
}

fn code_options(level: u8, is_position_independent: bool, tool: Option<PathBuf>) -> CodeOptions {
    let mut options = CodeOptions::default();
    (options.level, options.is_position_independent, options.tool) = (level, is_position_independent, tool);
    options
}

/// Each has a context to itself, so that its memory goes with it.
#[pyclass(frozen, module = "hone._native")]
struct Module(Mutex<hone::Module>);

impl Module {
    /// Must not be called with the GIL, which the holder of the lock may be waiting for.
    fn lock(&self) -> hone::Result<MutexGuard<'_, hone::Module>> {
        self.0.lock().map_err(|_| hone::Error::new("a fault in hone has damaged this module"))
    }
}

#[pymethods]
impl Module {
    #[new]
    fn new(
        py: Python<'_>,
        source: &[u8],
        name: &str,
        triple: Option<String>,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Module> {
        detached(py, || {
            let (mut settings, mut options) = (Settings::default(), ReadOptions::default());
            (settings.threads, options.triple) = (threads, triple);
            let mut module = Context::new(settings)?.read(source, name, &options)?;
            module.verify()?;
            Ok(Module(Mutex::new(module)))
        })
    }

    fn set_processor(&self, py: Python<'_>, cpu: &str, features: &str) -> PyResult<()> {
        detached(py, || self.lock().map(|mut module| module.set_processor(cpu, features)))
    }

    fn optimize(&self, py: Python<'_>, pipeline: &str, rules: Option<&str>, loops: bool, slp: bool) -> PyResult<()> {
        detached(py, || {
            let mut options = RunOptions::default();
            (options.vectorization.loops, options.vectorization.slp) = (loops, slp);
            if let Some(rules) = rules {
                options.rules = Rules::default().with(rules, "<rules>")?;
            }
            self.lock()?.optimize(&pipeline.parse()?, &options).map(drop)
        })
    }

    fn link(&self, py: Python<'_>, other: &Module, only_needed: bool, internalize: bool) -> PyResult<()> {
        detached(py, || {
            let mut options = LinkOptions::default();
            (options.only_needed, options.internalize) = (only_needed, internalize);
            // With one lock at a time, two threads may link two modules into each other.
            let context = self.lock()?.context().clone();
            let mut copy = other.lock()?.copy_to(&context)?;
            self.lock()?.link_in(&mut copy, &options)
        })
    }

    fn take_warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        detached(py, || Ok(self.lock()?.take_warnings()))
    }

    fn to_text(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(self.lock()?.to_string()))
    }

    fn to_bitcode(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        detached(py, || self.lock()?.to_bitcode())
    }

    fn to_object(&self, py: Python<'_>, level: u8, pic: bool, tool: Option<PathBuf>) -> PyResult<Vec<u8>> {
        detached(py, || self.lock()?.to_object(&code_options(level, pic, tool)))
    }

    fn to_assembly(&self, py: Python<'_>, level: u8, pic: bool, tool: Option<PathBuf>) -> PyResult<String> {
        detached(py, || self.lock()?.to_assembly(&code_options(level, pic, tool)))
    }

    /// The triple and the data layout.
    fn target(&self, py: Python<'_>) -> PyResult<(String, String)> {
        detached(py, || self.lock().map(|module| (module.triple().into(), module.layout().text().into())))
    }

    /// All functions, or the one of a name.
    fn functions(&self, py: Python<'_>, name: Option<&str>) -> PyResult<Vec<snapshot::Function>> {
        detached(py, || {
            let module = self.lock()?;
            let globals = name.map_or_else(|| module.globals(), |name| Vec::from_iter(module.lookup(name)));
            let is_function = |&it: &_| module.header(it).is_ok_and(|header| header.kind() == GlobalKind::Function);
            globals.into_iter().filter(is_function).map(|global| snapshot::function(&module, global)).collect()
        })
    }
}

#[pyfunction]
fn host(py: Python<'_>, tool: Option<PathBuf>) -> PyResult<(String, String, String)> {
    let host = detached(py, || Host::detect(&code_options(0, true, tool)))?;
    Ok((host.triple, host.cpu, host.features))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Module>()?;
    module.add_function(wrap_pyfunction!(host, module)?)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))
}
