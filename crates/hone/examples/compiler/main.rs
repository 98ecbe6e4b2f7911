//! A compiler for a small language with structs, strings and loops, whose runtime is written in C.
//!
//! ```sh
//! cargo run --example compiler -- crates/hone/examples/compiler/shapes.src -O0 build shapes
//! gdb -ex 'break area' -ex run -ex 'print shape' shapes
//! cargo run --example compiler -- crates/hone/examples/compiler/shapes.src -O2 call squares 100
//! ```
#![allow(unsafe_code)]

mod code;
mod items;
mod tokens;

use std::error::Error;
use std::io::Write;
use std::process::{Command, Stdio};

use hone::{Context, Host, LinkOptions, Module, Type};

type Outcome<T> = Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: compiler SOURCE -O0|-O2 build EXECUTABLE, or compiler SOURCE -O0|-O2 call FUNCTION NUMBER";

fn clang(arguments: &[&str], input: &[u8]) -> Outcome<Vec<u8>> {
    let mut child = Command::new("clang-22").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("clang has no input")?.write_all(input)?;
    let ended = child.wait_with_output()?;
    if ended.status.success() { Ok(ended.stdout) } else { Err("clang-22 failed".into()) }
}

/// As bitcode, the runtime can be inlined. A real compiler would make that once, when it is built.
fn link_runtime(module: &mut Module) -> Outcome<()> {
    let flags = ["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-xc", "-", "-o", "-"];
    let bitcode = clang(&flags, include_bytes!("runtime.c"))?;
    let mut runtime = module.context().read(&bitcode, "runtime.c", &Default::default())?;
    let mut options = LinkOptions::default();
    (options.only_needed, options.internalize) = (true, true);
    Ok(module.link_in(&mut runtime, &options)?)
}

fn build(module: &mut Module, options: &hone::CodeOptions, executable: &str) -> Outcome<()> {
    let object = format!("{executable}.o");
    std::fs::write(&object, module.to_object(options)?)?;
    clang(&[&object, "-o", executable], b"").map(drop)
}

#[cfg(target_os = "linux")]
fn call(module: &mut Module, name: &str, argument: i64) -> Outcome<i64> {
    let function = module.lookup(name).ok_or_else(|| format!("there is no function '{name}'"))?;
    if module.header(function)?.value_type() != module.context().function_type(Type::I64, &[Type::I64])? {
        return Err(format!("'{name}' takes no single int, or gives none").into());
    }
    // SAFETY: the language has no constructors, and the type is checked above.
    let loaded = unsafe { module.load(&Default::default()) }?;
    let function = unsafe { loaded.get::<extern "C" fn(i64) -> i64>(name) }?;
    Ok(function(argument))
}

pub fn run(arguments: &[String], out: &mut dyn Write) -> Outcome<()> {
    let [path, level, action, rest @ ..] = arguments else { return Err(USAGE.into()) };
    let mut options = hone::CodeOptions::default();
    options.level = match level.as_str() {
        "-O0" => 0,
        "-O2" => 2,
        _ => return Err(USAGE.into()),
    };
    let (source, host) = (std::fs::read_to_string(path)?, Host::detect(&options)?);
    let mut module = Context::new(Default::default())?.new_module(path, &host.triple)?;
    items::compile(&mut module, path, &source).map_err(|error| format!("{path}:{}", error.message()))?;
    module.set_processor(&host.cpu, &host.features);
    link_runtime(&mut module)?;
    module.optimize(&format!("default<O{}>", options.level).parse()?, &Default::default())?;

    match (action.as_str(), rest) {
        ("build", [executable]) => build(&mut module, &options, executable),
        #[cfg(target_os = "linux")]
        ("call", [name, argument]) => Ok(writeln!(out, "{}", call(&mut module, name, argument.parse()?)?)?),
        _ => Err(USAGE.into()),
    }
}

#[cfg(not(test))]
fn main() -> std::process::ExitCode {
    let outcome = run(&Vec::from_iter(std::env::args().skip(1)), &mut std::io::stdout());
    u8::from(outcome.inspect_err(|error| eprintln!("{error}")).is_err()).into()
}
