//! The library, as a compiler writer uses it.

mod building;
mod debug_info;
mod examples;
mod inspecting;
mod machine;
mod metadata;
mod misuse;
mod owned;
mod passes;
mod random_calls;
mod random_modules;
mod symbols;
mod transforms;
mod walking;

use std::io::Write;
use std::process::{Command, Stdio};

use hone::{Context, Function, Global, Module, Result, Settings, Value};

fn context(threads: usize) -> Context {
    let mut settings = Settings::default();
    settings.threads = threads.try_into().ok();
    Context::new(settings).unwrap()
}

fn read(source: &str) -> Module {
    context(2).read(source.as_bytes(), "test", &Default::default()).unwrap()
}

/// What a program prints for an input. It must succeed.
fn pipe(program: &str, arguments: &[&str], input: &[u8]) -> String {
    let mut child = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} failed on:\n{}", String::from_utf8_lossy(input));
    String::from_utf8(output.stdout).unwrap()
}

/// The text of a module that LLVM accepts as text and as bitcode, with all its debug info.
fn accepted(module: &mut Module) -> Result<String> {
    let (bitcode, text) = (module.to_bitcode()?, module.to_string());
    for input in [&bitcode[..], text.as_bytes()] {
        // Otherwise it would drop broken debug info with a warning.
        pipe("opt-22", &["-disable-output", "-disable-auto-upgrade-debug-info"], input);
    }
    Ok(text)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
}

fn globals<const N: usize>(module: &Module, names: [&str; N]) -> [Global; N] {
    names.map(|name| module.lookup(name).unwrap())
}

fn named(function: &Function<'_>, name: &str) -> Value {
    function.instructions().into_iter().find(|&value| function.name(value).unwrap() == name).unwrap()
}

#[track_caller]
fn refused<T>(result: Result<T>, words: &str) {
    let error = result.err().expect("it was accepted").to_string();
    assert!(error.contains(words), "{error}");
}

/// Users rely on these without naming them.
#[test]
fn public_types_cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Context, Module, hone::Pipeline, hone::RunOptions, hone::Report, hone::Error, hone::Definition)>();
    shared::<(hone::Builder<'_>, hone::Function<'_>, hone::Value, hone::Block, hone::Global, hone::Type)>();
    shared::<(hone::OwnedBuilder, hone::Metadata, hone::MetadataBuilder<'_>, hone::DebugBuilder<'_>)>();
    let module = read("define void @f() {\n ret void\n}");
    let count = std::thread::scope(|scope| scope.spawn(|| module.globals().len()).join().unwrap());
    assert_eq!(count, 1);
}
