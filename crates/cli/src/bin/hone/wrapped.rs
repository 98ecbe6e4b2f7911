//! The optimizer as `hone-cc`, `hone-cxx` and `cargo hone` use it.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use anyhow::Result;
use hone::{Context, Module, ReadOptions, Settings, unstable};
use hone_cli::Optimizing;
use hone_wrappers::{Hone, Optimizer, Parts, Phase, Unit};

pub const HONE: Hone = Hone { build: env!("HONE_BUILD"), configure };

struct Wrapped {
    options: Optimizing,
    /// Keeps the reports on two modules apart.
    reporting: Mutex<()>,
}

fn configure(words: &[String]) -> Result<Box<dyn Optimizer>> {
    let options = Optimizing::from_words("HONE_FLAGS", words)?;
    options.pipeline()?;
    Ok(Box::new(Wrapped { options, reporting: Mutex::new(()) }))
}

impl Wrapped {
    fn run<T: Send>(&self, unit: &Unit, write: impl FnOnce(&mut Module) -> hone::Result<T> + Send) -> Result<T> {
        let options = self.options.or_defaults(unit);
        let turn = options.has_findings().then(|| self.reporting.lock());
        if turn.is_some() {
            writeln!(io::stderr(), "hone: {}:", unit.name)?;
        }
        options.in_context(unit.bitcode.len(), |context, clock| {
            let mut module = clock.time("read", || context.read(unit.bitcode, unit.name, &ReadOptions::default()))?;
            if unit.phase != Phase::Alone {
                unstable::drop_summary_flags(&mut module);
            }
            let first = match unit.phase {
                Phase::Alone => "default",
                Phase::BeforeLink | Phase::Fat => "lto-pre-link",
                Phase::Link => "lto",
            };
            options.run(&options.pipeline_of_kind(first)?, &mut module, clock)?;
            if unit.phase == Phase::Fat {
                let for_link = clock.time("write", || module.to_bitcode())?;
                options.run(&options.pipeline()?, &mut module, clock)?;
                unstable::embed_bitcode(&mut module, &for_link);
            }
            Ok(clock.time("write", || write(&mut module))?)
        })
    }
}

impl Optimizer for Wrapped {
    fn optimize(&self, unit: &Unit) -> Result<Vec<u8>> {
        self.run(unit, Module::to_bitcode)
    }

    fn optimize_in_parts(&self, unit: &Unit, tag: &str) -> Result<Parts> {
        self.run(unit, |module| {
            Ok(Parts {
                bitcode: unstable::bitcode_parts(module, tag)?,
                includes_files: unstable::includes_files(module),
                large_data_threshold: unstable::large_data_threshold(module),
            })
        })
    }

    fn without_summary(&self, bitcode: &[u8], name: &str) -> Result<Option<Vec<u8>>> {
        unstable::has_thin_summary(bitcode).then(|| edited(bitcode, name, unstable::drop_summary_flags)).transpose()
    }

    fn without_builtins(&self, bitcode: &[u8], name: &str) -> Result<Vec<u8>> {
        edited(bitcode, name, unstable::forbid_builtins)
    }
}

fn edited(bitcode: &[u8], name: &str, edit: fn(&mut Module)) -> Result<Vec<u8>> {
    let mut settings = Settings::default();
    settings.threads = Some(NonZeroUsize::MIN);
    let mut module = Context::new(settings)?.read(bitcode, name, &ReadOptions::default())?;
    edit(&mut module);
    Ok(module.to_bitcode()?)
}
