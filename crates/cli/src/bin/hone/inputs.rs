//! The input files.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use hone::{Context, Module, unstable};

use crate::arguments::Arguments;

/// The name and the bytes of each.
pub struct Inputs(Vec<(String, Vec<u8>)>);

impl Inputs {
    pub fn load(arguments: &Arguments) -> Result<Inputs> {
        let paths = || arguments.input.iter().chain(&arguments.overrides);
        ensure!(paths().filter(|&path| path == "-").count() <= 1, "error: standard input can be read only once");
        paths().map(|path| load(path)).collect::<Result<_>>().map(Inputs)
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(_, source)| source.len()).sum()
    }

    pub fn read(self, context: &Context, arguments: &Arguments) -> hone::Result<Vec<Module>> {
        unstable::read_all(context, self.0, &arguments.read_options())
    }
}

fn load(path: &Path) -> Result<(String, Vec<u8>)> {
    let (name, bytes) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        ("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.display().to_string(), std::fs::read(path))
    };
    let bytes = bytes.map_err(|error| anyhow!("{name}: error: cannot read: {error}"))?;
    Ok((name, bytes))
}
