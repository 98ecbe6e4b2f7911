//! Linking. The cases are in `samples/links.txt`.

use std::fs;

use hone::{Context, LinkOptions, Module};

use crate::{context, read, shell};

const CASES: &str = include_str!("../samples/links.txt");

fn link_in(context: &Context, sources: &[impl AsRef<[u8]>], options: &LinkOptions) -> hone::Result<Module> {
    let modules = sources.iter().zip('a'..).map(|(source, name)| read(context, &name.to_string(), source));
    Module::link(modules, options)
}

fn essence(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with(';') && !line.starts_with("source_")).collect()
}

#[test]
fn each_case_gives_its_module_or_its_error() {
    let mut wrong = Vec::new();
    for case in CASES.split("\n=== ").skip(1) {
        let (title, rest) = case.split_once('\n').unwrap();
        let (inputs, expected) = rest.split_once("--- gives\n").unwrap();
        let sources: Vec<&str> = inputs.split("---\n").collect();
        let mut options = LinkOptions::default();
        options.only_needed = title.contains("--only-needed");
        options.internalize = title.contains("--internalize");
        options.overrides = title.matches("--override").count();
        let actual = match link_in(&context(2, 5), &sources, &options) {
            Ok(mut module) => {
                module.verify().unwrap_or_else(|error| panic!("{title}: {error}"));
                format!("{}\n{module}", module.take_warnings().join("\n"))
            }
            Err(error) => error.to_string(),
        };
        if essence(&actual) != essence(expected) {
            wrong.push(format!("=== {title}\n{}", essence(&actual).join("\n")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_construct_is_copied_as_it_is() {
    for sample in [include_str!("../samples/instructions.ll"), include_str!("../samples/debug_info.ll")] {
        let context = context(2, 0);
        let linked = link_in(&context, &[sample, ""], &LinkOptions::default()).unwrap().to_string();
        // Unused declarations go, and numbers of attribute groups and nodes with them.
        let code = |text: &str| -> Vec<String> {
            let lines = text.lines().filter(|line| line.starts_with("  "));
            lines.map(|line| line.split("; preds").next().unwrap().replace(char::is_numeric, "")).collect()
        };
        let original = code(&read(&context, "a", sample).to_string());
        assert!(!original.is_empty());
        assert_eq!(code(&linked), original);
        read(&context, "linked", linked);
    }
}

#[test]
fn misuse_is_an_error() {
    let message = |modules: Vec<Module>, options| Module::link(modules, options).err().unwrap().message().to_owned();
    let (usual, mut overriding) = (LinkOptions::default(), LinkOptions::default());
    overriding.overrides = 1;
    let empty = || read(&context(1, 0), "empty", "");
    assert_eq!(message(vec![], &usual), "there is no module to link");
    assert_eq!(message(vec![empty(), empty()], &usual), "modules of different contexts cannot be linked");
    assert_eq!(message(vec![empty()], &overriding), "no module is left to override");
}

#[test]
fn a_cxx_program_runs_as_llvm_links_does_and_has_each_debug_type_once() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str| shell(folder.path(), command);
    let header = r#"extern "C" int printf(const char *, ...);
        struct Shape { virtual int area() { return 1; } virtual ~Shape() {} static inline int made = printf("once\n"); };
        struct Hidden;
        template <class T> int next() { static T count; struct Local { T by = 1; } step; return count += step.by; }
        static int own = printf("%s\n", __BASE_FILE__);
        int other(Shape &, Hidden *);"#;
    let main = r#"int main() { Shape shape; next<int>(); Hidden *none = 0;
        try { other(shape, none); } catch (Shape &it) { printf("%d %d %d\n", it.area(), next<int>(), own); } }"#;
    let other = "struct Hidden { int inside; } hidden;
        int other(Shape &shape, Hidden *) { next<int>(); own = 0; throw shape; }";
    for (name, text) in [("main.cpp", main), ("other.cpp", other)] {
        fs::write(folder.path().join(name), format!("{header}\n{text}")).unwrap();
    }
    run("clang++-22 -g -fstandalone-debug -emit-llvm -c main.cpp other.cpp; llvm-link-22 main.bc other.bc -o llvm.bc");
    let sources = ["main.bc", "other.bc"].map(|file| fs::read(folder.path().join(file)).unwrap());
    let linked = |threads, seed| link_in(&context(threads, seed), &sources, &LinkOptions::default()).unwrap();
    let mut module = linked(1, 0);
    fs::write(folder.path().join("hone.bc"), module.to_bitcode().unwrap()).unwrap();
    assert_eq!(module.take_warnings(), [""; 0]);
    assert_eq!(module.to_string(), linked(4, 99).to_string());

    let printed = |stem: &str| run(&format!("clang++-22 -fuse-ld=lld-22 {stem}.bc -o {stem}; ./{stem}"));
    assert_eq!(printed("hone"), "once\nmain.cpp\nother.cpp\n1 3 9\n");
    assert_eq!(printed("llvm"), printed("hone"));
    run("llvm-dwarfdump-22 --verify --quiet hone");
    let text = module.to_string();
    for once in ["identifier: \"_ZTS5Shape\"", "identifier: \"_ZTS6Hidden\"", "name: \"inside\""] {
        assert_eq!(text.matches(once).count(), 1, "{once}");
    }
    assert!(!text.contains("DIFlagFwdDecl"));
    assert_eq!(text.matches("= !DISubprogram(name: \"area\"").count(), 1);
}
