//! From a module to running code.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicI64, Ordering};

use hone::{CodeOptions, ErrorKind, Host, LoadOptions};

use crate::{read, refused};

fn with_tool(tool: &str) -> CodeOptions {
    let mut options = CodeOptions::default();
    options.tool = Some(tool.into());
    options
}

#[test]
fn both_back_ends_compile_for_the_modules_target_and_optimize_nothing() {
    let source = "target triple = \"aarch64-unknown-linux-gnu\"
        define internal i32 @one() {\n ret i32 1\n}
        define i32 @f() {\n %x = call i32 @one()\n ret i32 %x\n}";
    for options in ["llc-22", "clang-22"].map(with_tool) {
        let mut module = read(source);
        assert!(module.to_assembly(&options).unwrap().contains("bl\tone"));
        let object = module.to_object(&options).unwrap();
        // The machine field of an ELF header.
        assert!(object.starts_with(b"\x7fELF") && object[18] == 183);
        assert_eq!(module.take_warnings(), [""; 0]);
    }
}

#[test]
fn the_back_end_goes_by_the_processor_and_the_options() {
    let source = "target triple = \"x86_64-unknown-linux-gnu\"\n@g = external global i32
        define i32 @f(i32 %x) {\n store i32 %x, ptr @g\n %y = call i32 @llvm.ctpop(i32 %x)\n ret i32 %y\n}";
    let mut module = read(source);
    assert!(!module.to_assembly(&Default::default()).unwrap().contains("popcnt"));
    module.set_processor("haswell", "");
    for options in ["llc-22", "clang-22"].map(with_tool) {
        assert!(module.to_assembly(&options).unwrap().contains("popcnt"));
    }
    module.set_processor("", "-popcnt");
    assert!(!module.to_assembly(&Default::default()).unwrap().contains("popcnt"));
}

#[test]
fn a_back_end_that_is_missing_or_fails_is_an_error() {
    let mut module = read("module asm \"no_such_instruction\"");
    assert_eq!(module.to_object(&with_tool("llc-0")).unwrap_err().kind(), ErrorKind::Tool);
    refused(module.to_object(&Default::default()), "no_such_instruction");
    let mut options = CodeOptions::default();
    options.level = 4;
    refused(module.to_object(&options), "no level 4");
}

#[test]
fn both_back_ends_name_the_same_host() {
    let [llc, clang] = ["llc-22", "clang-22"].map(|tool| Host::detect(&with_tool(tool)).unwrap());
    assert!(llc.triple.starts_with(std::env::consts::ARCH) && llc.features.contains('+'), "{llc:?}");
    assert_eq!((llc.triple, llc.cpu), (clang.triple, clang.cpu));
}

/// It is made for an executable, and defines a name that libc has too.
const PROGRAM: &str = r#"
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
    @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @stop, ptr null }]
    @state = external dso_local global i64
    @calls = dso_local thread_local(localexec) global i64 0
    @table = global ptr @twice
    declare hidden i64 @twice(i64)
    declare dso_local double @cbrt(double)
    define internal void @start() {
      store i64 1, ptr @state
      ret void
    }
    define internal void @stop() {
      store i64 2, ptr @state
      ret void
    }
    define i64 @labs(i64 %x) noinline {
      ret i64 1000
    }
    define i64 @f(double %x) {
      store i64 7, ptr @calls
      %root = call double @cbrt(double %x)
      %whole = fptosi double %root to i64
      %direct = call i64 @twice(i64 %whole)
      %pointer = load ptr, ptr @table
      %indirect = call i64 %pointer(i64 %direct)
      %own = call i64 @labs(i64 0) nobuiltin
      %sum = add i64 %indirect, %own
      ret i64 %sum
    }
    !llvm.module.flags = !{!0}
    !0 = !{i32 7, !"PIE Level", i32 2}"#;

#[test]
fn a_loaded_module_calls_and_is_called() {
    static STATE: AtomicI64 = AtomicI64::new(0);
    extern "C" fn twice(x: i64) -> i64 {
        2 * x
    }
    let mut options = LoadOptions::default();
    let symbols = [("twice", twice as *const () as usize), ("state", STATE.as_ptr() as usize), ("gone", 8)];
    options.symbols = symbols.map(|(name, address)| (name.to_owned(), address)).into();
    let mut module = read(PROGRAM);
    let before = module.to_string();
    let loaded = unsafe { module.load(&options) }.unwrap();
    assert_eq!((STATE.load(Ordering::Relaxed), module.to_string()), (1, before));

    assert_eq!(unsafe { loaded.get::<extern "C" fn(f64) -> i64>("f") }.unwrap()(8.0), 1008);
    assert_eq!(unsafe { loaded.get::<*const i64>("calls").unwrap().read() }, 7);
    for name in ["start", "cbrt", "malloc", "llvm.global_ctors"] {
        assert!(loaded.address(name).is_err(), "{name}");
    }
    drop(loaded);
    assert_eq!(STATE.load(Ordering::Relaxed), 2);
}

#[test]
fn a_symbol_that_cannot_be_bound_is_an_error() {
    let mut module = read("declare void @nowhere()\ndefine void @f() {\n call void @nowhere()\n ret void\n}");
    let mut options = LoadOptions::default();
    refused(unsafe { module.load(&options) }, "undefined symbol: nowhere");
    options.symbols.push(("f".into(), 8));
    refused(unsafe { module.load(&options) }, "@f takes no address");
}

#[test]
fn a_module_of_another_context_is_linked_in() {
    let (mut user, mut other) = (read("@p = global ptr @x\n@x = external global i8"), read("@x = global i8 1"));
    user.link_in(&mut other, &Default::default()).unwrap();
    let linked = user.to_string();
    assert!(linked.contains("@x = global i8 1"), "{linked}");
    refused(user.link_in(&mut other, &Default::default()), "defined in both");
    assert_eq!(user.to_string(), linked);
}
