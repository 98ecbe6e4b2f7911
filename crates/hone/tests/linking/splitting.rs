//! The parts of a module do together what it did.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use hone::unstable::{bitcode_parts, bitcode_parts_of_size};

use crate::{context, read, shell};

const SYMBOLS: &str = include_str!("../samples/symbols.ll");
const TARGET: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

fn parts_of(source: impl AsRef<[u8]>, tag: &str, instructions: usize) -> Vec<Vec<u8>> {
    bitcode_parts_of_size(&mut read(&context(2, 0), "sample", source), tag, instructions).unwrap()
}

fn write_parts(folder: &Path, stem: &str, parts: &[Vec<u8>]) {
    for (index, part) in parts.iter().enumerate() {
        read(&context(1, 0), "part", part);
        fs::write(folder.join(format!("{stem}{index:02}.bc")), part).unwrap();
    }
}

/// Each function calls the one before it, and prints a string of its own and one of all.
fn chain(numbers: impl Iterator<Item = usize>) -> String {
    let mut text = format!("{TARGET}declare void @puts(ptr)\ndefine internal void @start() {{ ret void }}\n");
    text += "@.str = private unnamed_addr constant [3 x i8] c\"all\"\n";
    let mut previous = "start".to_owned();
    for (place, number) in numbers.enumerate() {
        let name = format!("f{number}.{place}");
        writeln!(text, "%struct.anon.{place} = type {{ i32, [{number} x i8] }}").unwrap();
        writeln!(text, "@.str.{place} = private unnamed_addr constant [4 x i8] c\"{number:04}\"").unwrap();
        writeln!(text, "define internal void @{name}() {{\n %slot{place} = alloca %struct.anon.{place}").unwrap();
        writeln!(text, " call void @{previous}()\n call void @puts(ptr @.str.{place})").unwrap();
        writeln!(text, " call void @puts(ptr @.str)\n ret void\n}}").unwrap();
        previous = name;
    }
    text
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn every_kind_of_symbol_works_in_executables_libraries_and_archives() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str| shell(folder.path(), command);
    let parts = parts_of(SYMBOLS, "one", 1);
    assert!(parts.len() >= 12, "{} parts", parts.len());
    write_parts(folder.path(), "part", &parts);
    fs::write(folder.path().join("whole.ll"), SYMBOLS).unwrap();
    fs::write(folder.path().join("main.c"), "void entry(void); int main(void) { entry(); }").unwrap();
    run("clang-22 -O2 -Xclang -disable-llvm-passes -Wno-override-module -fPIC -c main.c whole.ll part*.bc");
    let expected = run("clang-22 main.o whole.o -o whole; ./whole");
    assert_eq!(expected.split_whitespace().collect::<Vec<_>>().join(" "), "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17");
    run("ar rc parts.a part*.o");
    for linker in ["clang-22 -fuse-ld=bfd", "clang-22 -fuse-ld=lld-22"] {
        assert_eq!(run(&format!("{linker} main.o part*.o -o app; ./app")), expected);
        assert_eq!(run(&format!("{linker} main.o parts.a -o app; ./app")), expected);
        assert_eq!(
            run(&format!("{linker} -shared part*.o -o lib.so; {linker} main.o ./lib.so -o app; ./app")),
            expected
        );
    }
    let exported = |file: &str| run(&format!("llvm-nm-22 -D --defined-only -j {file}"));
    run("clang-22 -fuse-ld=lld-22 -shared whole.o -o whole.so");
    assert_eq!(exported("lib.so"), exported("whole.so"));
}

#[test]
fn the_parts_of_two_modules_meet_in_one_link() {
    let folder = tempfile::tempdir().unwrap();
    for tag in ["a", "b"] {
        write_parts(folder.path(), tag, &parts_of(chain(0..4), tag, 10));
    }
    assert!(shell(folder.path(), "llvm-link-22 -S *.bc").contains("define hidden void @f0.llvm."));
}

#[test]
fn an_edit_changes_few_parts() {
    let before = parts_of(chain(0..400), "tag", 150);
    assert!(before.len() > 20);
    for removed in [0, 57, 200, 333] {
        let after = parts_of(chain((0..400).filter(|&number| number != removed)), "tag", 150);
        let changed = after.iter().filter(|part| !before.contains(part)).count();
        assert!((1..=4).contains(&changed), "{changed} of {} parts without f{removed}", after.len());
    }
}

#[test]
fn the_parts_depend_on_neither_threads_nor_handles() {
    let source = format!("{SYMBOLS}{}", chain(0..50).replace(TARGET, ""));
    let parts = |threads, seed| bitcode_parts_of_size(&mut read(&context(threads, seed), "x", &source), "tag", 30);
    assert!(parts(1, 0).unwrap() == parts(4, 77).unwrap());
}

#[test]
fn a_module_that_is_small_or_cannot_be_cut_is_its_only_part() {
    let mut small = read(&context(1, 0), "small", SYMBOLS);
    assert!(bitcode_parts(&mut small, "tag").unwrap() == [small.to_bitcode().unwrap()]);
    let source = chain(0..10);
    assert!(parts_of(&source, "tag", 10).len() > 1);
    assert_eq!(parts_of(source.replace("unknown-linux-gnu", "pc-windows-msvc"), "tag", 10).len(), 1);
    assert_eq!(parts_of(source + "module asm \".symver memcpy,memcpy@GLIBC_2.2.5\"", "tag", 10).len(), 1);
}

#[test]
fn debug_info_describes_each_variable_and_function_once() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str| shell(folder.path(), command);
    let source = "enum unused { NEVER } cast(void) { return NEVER; }
        struct pair { int a, b; } exported = { 1, 2 };
        static int shared;
        static const int folded = 7;
        static __attribute__((noinline)) int count(void) { static int calls; return ++calls + shared; }
        static int inlined(int x) { return x * folded + shared++; }
        __attribute__((noinline)) int first(int x) { return inlined(x) + count() + exported.a; }
        int main(int argc, char **argv) { return first(argc) + inlined(argc) + count() != 22; }";
    fs::write(folder.path().join("app.c"), source).unwrap();
    run("clang-22 -g -O2 -emit-llvm -c app.c");
    let parts = parts_of(fs::read(folder.path().join("app.bc")).unwrap(), "tag", 1);
    assert_eq!(parts.len(), 4);
    write_parts(folder.path(), "part", &parts);
    // GNU ld merges the tails of strings, which the verifier takes for a fault.
    run("clang-22 -O2 -Xclang -disable-llvm-passes -fuse-ld=lld-22 part*.bc -o app");
    run("./app; llvm-dwarfdump-22 --verify --quiet app");
    for name in ["unused", "exported", "shared", "folded", "calls", "count", "first", "main"] {
        let entries = run(&format!("llvm-dwarfdump-22 --name={name} app"));
        assert_eq!(entries.matches("DW_TAG").count(), 1, "{entries}");
    }
    assert!(run("llvm-dwarfdump-22 --name=count --show-children app").contains("\"calls\""));
}
