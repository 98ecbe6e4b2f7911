//! The optimizer as `hone-cc`, `hone-cxx` and `cargo hone` use it.

use std::io::{self, Write};
use std::sync::Mutex;

use anyhow::Result;
use hone::ReadOptions;
use hone_cli::Optimizing;
use hone_wrappers::{Hone, Optimizer, Unit};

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

impl Optimizer for Wrapped {
    fn optimize(&self, unit: &Unit) -> Result<Vec<u8>> {
        let options = self.options.or_defaults(unit);
        let pipeline = options.pipeline()?;
        let turn = options.has_findings().then(|| self.reporting.lock());
        if turn.is_some() {
            writeln!(io::stderr(), "hone: {}:", unit.name)?;
        }
        options.in_context(unit.bitcode.len(), |context, clock| {
            let mut module = clock.time("read", || context.read(unit.bitcode, unit.name, &ReadOptions::default()))?;
            options.run(&pipeline, &mut module, clock)?;
            Ok(clock.time("write", || module.to_bitcode())?)
        })
    }
}
