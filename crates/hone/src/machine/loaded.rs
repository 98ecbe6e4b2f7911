//! A module's code in this process: it is linked as a shared library, so constructors, thread-locals, unwinding and
//! debuggers work as for any other.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;
use std::process::Command;

use hone_ir::{Linkage, ThreadLocal, Visibility};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use tempfile::TempDir;

use super::CodeOptions;
use super::back_end::{first_on_path, run};
use crate::error::require;
use crate::{Context, Error, ErrorKind, Module, Result};

const LINKERS: [&str; 3] = ["cc", "clang-22", "clang"];
/// With them the back end assumes that it compiles for an executable.
const EXECUTABLE_FLAGS: [&str; 2] = ["PIE Level", "direct-access-external-data"];

/// Options of [`Module::load`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// For the back end. The code is position-independent in any case.
    pub code: CodeOptions,
    /// The addresses of functions and variables that the module declares. Other declarations are looked up among the
    /// symbols that the process exports, and in libm.
    pub symbols: Vec<(String, usize)>,
    /// More arguments for `cc -shared`, such as objects and `-lz`.
    pub link_arguments: Vec<String>,
}

/// Code that [`Module::load`] has put into this process. Dropping it runs the module's destructors and unloads it.
pub struct Loaded {
    library: Library,
    /// The names that can be looked up; the system would also find those of libc.
    names: Vec<String>,
    /// Debuggers and backtraces read the file.
    _folder: TempDir,
}

/// A function or variable that cannot outlive its [`Loaded`]. It dereferences to the pointer.
pub struct Symbol<'a, P> {
    pointer: P,
    loaded: PhantomData<&'a Loaded>,
}

impl<P> Deref for Symbol<'_, P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.pointer
    }
}

fn system_error(what: &str, why: impl Display) -> Error {
    ErrorKind::System.error(format!("cannot {what}: {why}"))
}

/// The system's words are in the source of the error.
fn loader_error(what: &str, error: libloading::Error) -> Error {
    let source = std::error::Error::source(&error);
    system_error(what, source.unwrap_or(&error))
}

impl Module {
    /// Compiles the module, links it with `cc` in the temporary folder, and loads it into this process. Linux only.
    ///
    /// # Safety
    ///
    /// The module's constructors run now, and its destructors when the result is dropped. Each address in
    /// [`LoadOptions::symbols`] must be that of what the module declares, for as long as it is loaded.
    pub unsafe fn load(&mut self, options: &LoadOptions) -> Result<Loaded> {
        let Some(linker) = first_on_path(&LINKERS) else {
            return Err(ErrorKind::Tool.error(format!("loading needs a linker: none of {LINKERS:?} is on the PATH")));
        };
        let mut copy = self.copy_to(&Context::with_workers(self.context.workers.clone(), 0))?;
        copy.prepare_for_shared_library();
        let definitions = copy.bind_to_addresses(&options.symbols)?;
        let object = copy.to_object(&CodeOptions { is_position_independent: true, ..options.code.clone() })?;
        self.warnings.append(&mut copy.warnings);

        let folder = tempfile::tempdir().map_err(|why| system_error("make a temporary folder", why))?;
        let [object_path, library_path] = ["module.o", "module.so"].map(|name| folder.path().join(name));
        std::fs::write(&object_path, object).map_err(|why| system_error("write the object", why))?;
        let mut link = Command::new(linker);
        // The module's own `abs` or `time` must win over libc's.
        link.args(["-shared", "-Wl,-Bsymbolic"]).args(definitions).arg(object_path).arg("-o").arg(&library_path);
        run(link.args(&options.link_arguments).arg("-lm"), b"")?;

        // SAFETY: the caller answers for the constructors.
        let library = unsafe { Library::open(Some(&library_path), RTLD_NOW | RTLD_LOCAL) };
        let library = library.map_err(|why| loader_error("load the module", why))?;
        Ok(Loaded { library, names: copy.exported_names(), _folder: folder })
    }

    /// What a module for an executable takes to be near may be anywhere in the process.
    fn prepare_for_shared_library(&mut self) {
        self.drop_flags(&EXECUTABLE_FLAGS);
        for id in self.ir.globals().to_vec() {
            let global = &mut self.ir[id];
            global.dso_local = global.is_implicitly_dso_local();
            if global.thread_local != ThreadLocal::No {
                global.thread_local = ThreadLocal::GeneralDynamic;
            }
        }
    }

    /// Gives each declaration that has an address a name that nothing else in the process has, and returns the linker's
    /// arguments that define it. The address is too far for a direct reference, so the symbol stays dynamic.
    fn bind_to_addresses(&mut self, symbols: &[(String, usize)]) -> Result<Vec<String>> {
        let (ctx, mut arguments) = (self.ir.ctx().clone(), Vec::new());
        for (index, (name, address)) in symbols.iter().enumerate() {
            // Optimizing may have removed it.
            let Some(id) = self.ir.lookup(ctx.symbol(name)) else { continue };
            let global = &mut self.ir[id];
            let can_bind = global.is_declaration() && global.thread_local == ThreadLocal::No;
            require!(can_bind && !name.starts_with("llvm."), "@{name} takes no address: it is no plain declaration");
            require!(*address != 0, "the address of @{name} is null");
            (global.visibility, global.dso_local) = (Visibility::Default, false);
            self.ir.rename(id, ctx.symbol(format!("hone_bound_symbol_{index}")));
            let name = self.ir.name(id).escape_ascii();
            arguments.push(format!("-Wl,--defsym={name}={address:#x},--export-dynamic-symbol={name}"));
        }
        Ok(arguments)
    }

    fn exported_names(&self) -> Vec<String> {
        let is_exported = |global: &hone_ir::Global| {
            let is_emitted = !global.is_declaration() && global.linkage != Linkage::AvailableExternally;
            is_emitted && !global.linkage.is_local() && global.visibility != Visibility::Hidden
        };
        let exported = self.ir.globals().iter().filter(|&&id| is_exported(&self.ir[id]));
        let mut names: Vec<String> = exported.map(|&id| String::from_utf8_lossy(self.ir.name(id)).into()).collect();
        names.sort_unstable();
        names
    }
}

impl Loaded {
    /// The address of a function or variable that the module defines, and that is neither local nor hidden.
    pub fn address(&self, name: &str) -> Result<*mut c_void> {
        require!(self.names.binary_search_by(|it| it.as_str().cmp(name)).is_ok(), "the module exports no @{name}");
        // SAFETY: any symbol can be taken as a raw pointer.
        let symbol = unsafe { self.library.get::<*mut c_void>(name) };
        Ok(*symbol.map_err(|why| loader_error(&format!("find @{name}"), why))?)
    }

    /// The same as a pointer of type `P`, such as `extern "C" fn(i32) -> i32` or `*mut u64`.
    ///
    /// # Safety
    ///
    /// `P` must fit the definition, and no copy of the pointer may be used after this is dropped.
    pub unsafe fn get<P: Copy>(&self, name: &str) -> Result<Symbol<'_, P>> {
        const { assert!(size_of::<P>() == size_of::<*mut c_void>(), "a symbol is a pointer") };
        // SAFETY: the sizes are equal, and the caller answers for the type.
        let pointer = unsafe { std::mem::transmute_copy(&self.address(name)?) };
        Ok(Symbol { pointer, loaded: PhantomData })
    }
}
