//! Links with `-flto`.

use crate::folder::Folder;

const MAIN: &str = "#include <stdio.h>
int twice(int), from_native(int);
static int helper(int x) { return x + 1; }
int called_back(int x) { return helper(x); }
int main(int count, char **words) { printf(\"%d\\n\", twice(from_native(count))); }
";
const TWICE: &str = "static int helper(int x) { return x + x; }
int twice(int x) { return helper(x); }
int unused(int x) { return x - 1; }
";
const NATIVE: &str = "int called_back(int);\nint from_native(int x) { return called_back(x + 19); }\n";

fn objects() -> Folder {
    let folder = Folder::new(&[("main.c", MAIN), ("twice.c", TWICE), ("native.c", NATIVE)]);
    folder.run("hone-cc -O2 -g -fPIC -flto -c main.c twice.c; clang-22 -O2 -fPIC -c native.c");
    folder
}

fn symbols(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.run(&format!("llvm-nm-22 --defined-only -j {arguments}")).out.lines().map(str::to_owned).collect()
}

#[test]
fn bitcode_is_found_wherever_the_linker_finds_it() {
    let folder = objects();
    folder.write("script", "INPUT(twice.o)\n");
    folder.write("more", "twice.o native.o\n");
    for script in [
        "hone-cc -flto main.o twice.o native.o",
        "hone-cc -O2 -flto=thin -fuse-ld=lld main.c twice.c native.o",
        "hone-cc -O3 -flto -static -Wl,--gc-sections main.o twice.o native.o",
        "llvm-ar-22 rc libmixed.a twice.o native.o; hone-cc -flto main.o -L. -lmixed",
        "llvm-ar-22 rcT thin.a main.o twice.o native.o; hone-cc -flto -Wl,--whole-archive thin.a -Wl,--no-whole-archive",
        "hone-cc -flto native.o -Wl,--start-lib twice.o main.o -Wl,--end-lib",
        "hone-cc -flto main.o script native.o",
        "hone-cc -flto main.o -Wl,@more",
        "cp twice.o 'a=[(b)]*.o'; hone-cc -flto main.o ./a=*.o native.o",
        "clang-22 -O2 -flto=thin -c twice.c -o t.o; clang-22 -O2 -flto -c main.c -o m.o; hone-cc -flto m.o t.o native.o",
        "hone-cc -O2 -flto=auto -ffat-lto-objects -c twice.c -o fat.o; hone-cc -flto=auto main.o fat.o native.o",
    ] {
        let ended = folder.run(&format!("rm -f a.out; export HONE_FLAGS=-stats; {script}; ./a.out"));
        assert!(ended.out == "42\n" && ended.optimized().contains(&"a.out"), "{script}: {}", ended.err);
        assert!(!ended.err.contains("without hone"), "{script}: {}", ended.err);
        let defined = symbols(&folder, "a.out");
        let has = |name: &str| defined.iter().any(|symbol| symbol == name);
        assert!(has("called_back") && !has("twice") && !has("unused"), "{script}");
    }
    let plain = folder.run("hone-cc -O2 -c main.c; hone-cc main.o fat.o native.o; ./a.out; llvm-readelf-22 -S a.out");
    assert!(plain.out.starts_with("42\n") && !plain.out.contains(".llvm.lto"), "{}", plain.out);
}

#[test]
fn a_shared_library_exports_what_its_script_says() {
    let folder = objects();
    folder.write("versions", "V1 { global: twice; local: unused; *; };\n");
    let link = "HONE_FLAGS=-stats hone-cc -O2 -flto";
    let ended = folder.run(&format!("{link} -shared twice.o -Wl,--version-script=versions -o libtwice.so"));
    assert!(ended.optimized() == ["libtwice.so"] && !ended.err.contains("without hone"), "{}", ended.err);
    assert_eq!(symbols(&folder, "-D libtwice.so"), ["twice@@V1"]);

    // The program must export what a library calls.
    folder.run("clang-22 -shared native.o -o libnative.so");
    assert_eq!(folder.run(&format!("{link} main.o ./libtwice.so ./libnative.so; ./a.out")).out, "42\n");
    folder.run("llvm-dwarfdump-22 --verify a.out");
}

#[test]
fn the_linkers_choices_hold() {
    let main = "#include <stdio.h>
        extern int anchor;
        int *keeps_the_member = &anchor;
        __attribute__((weak)) int weak_here(void) { return 0; }
        int weak_there(void) { return 2; }
        int wrapped(void), asks(void), __real_wrapped(void);
        int __wrap_wrapped(void) { return __real_wrapped() + 1; }
        int main(void) { printf(\"%d %d %d\\n\", weak_here(), asks(), wrapped()); }";
    let native = "int weak_here(void) { return 1; }
        __attribute__((weak)) int weak_there(void) { return 0; }
        int asks(void) { return weak_there(); }";
    let member = "int puts(const char *), anchor;\n__attribute__((constructor)) static void f(void) { puts(\"in\"); }";
    let wrapped = "int wrapped(void) { return 2; }";
    let folder = Folder::new(&[("main.c", main), ("native.c", native), ("member.c", member), ("wrapped.c", wrapped)]);
    folder.run("clang-22 -O2 -c native.c member.c; llvm-ar-22 rc member.a member.o");
    let link = "HONE_FLAGS=-stats hone-cc -O2 -flto main.c wrapped.c native.o member.a -Wl,--wrap=wrapped";
    let ended = folder.run(&format!("{link}; ./a.out"));
    assert_eq!((&*ended.out, &*ended.optimized()), ("in\n1 2 3\n", &["a.out", "main.c", "wrapped.c"][..]));
}

/// Each is compiled to bitcode as `NAME.bc.o` and to machine code as `NAME.o`, which is also put into `libNAME.a`.
fn both_kinds(sources: &[(&str, &str)]) -> Folder {
    let folder = Folder::new(&[]);
    for (name, text) in sources {
        folder.write(&format!("{name}.c"), &format!("int puts(const char *);\n{text}\n"));
        folder.run(&format!("clang-22 -O2 -fPIC -ffunction-sections -c {name}.c; llvm-ar-22 rc lib{name}.a {name}.o"));
        folder.run(&format!("hone-cc -O2 -fPIC -flto -c {name}.c -o {name}.bc.o"));
    }
    folder
}

/// Requires the program to print `expected`, with hone and with the linker's own LTO. Returns whether hone has linked it.
#[track_caller]
fn prints(folder: &Folder, arguments: &str, expected: &str) -> bool {
    let [_, hones] = ["clang-22", "hone-cc"].map(|compiler| {
        let link = format!("rm -rf \"$XDG_CACHE_HOME\"; HONE_FLAGS=-stats {compiler} -O2 -flto -L. {arguments}");
        let ended = folder.run(&format!("{link}; ./a.out"));
        assert_eq!(ended.out, expected, "{link}");
        ended
    });
    hones.optimized() == ["a.out"] && !hones.err.contains("without hone")
}

#[test]
fn archives_give_what_they_would_have_given_the_bitcode() {
    let greets = "__attribute__((constructor)) static void greet(void) { puts(\"member\"); }";
    let folder = both_kinds(&[
        ("main", "void plugin(void); int main(void) { plugin(); }"),
        ("plugin", "void hook(void); void plugin(void) { hook(); }"),
        ("strong", "void hook(void) { puts(\"strong\"); }"),
        ("weak", &format!("__attribute__((weak)) void hook(void) {{ puts(\"weak\"); }} {greets}")),
        ("dead", "void broken(void); void unused(void) { broken(); }"),
        ("broken", &format!("void absent(void); void broken(void) {{ absent(); }} {greets}")),
    ]);
    folder.run("clang-22 -shared weak.o -o weak.so");
    for (inputs, expected, is_hones) in [
        ("main.bc.o -lstrong weak.o plugin.bc.o", "member\nweak\n", true),
        ("main.bc.o -lweak strong.o plugin.bc.o", "strong\n", true),
        ("main.bc.o plugin.bc.o dead.bc.o -lbroken -lstrong -Wl,--gc-sections", "member\nstrong\n", true),
        ("main.bc.o plugin.bc.o -lweak strong.bc.o", "member\nstrong\n", false),
        ("main.bc.o -lstrong ./weak.so plugin.bc.o", "member\nweak\n", false),
    ] {
        assert_eq!(prints(&folder, &format!("-fuse-ld=lld {inputs}"), expected), is_hones, "{inputs}");
    }
}

#[test]
fn objects_of_any_class_and_byte_order_extract_members() {
    let main = "void member(void), kept(void); void unused(void) { member(); } void _start(void) { kept(); }";
    let folder = Folder::new(&[("main.c", main), ("member.c", "void member(void) {} void kept(void) {}")]);
    for target in ["i686", "powerpc", "aarch64_be"] {
        let options = format!("--target={target}-linux-gnu -O2");
        folder.run(&format!("clang-22 {options} -c member.c; llvm-ar-22 rc member.a member.o"));
        let ended = folder.run(&format!("hone-cc {options} -flto -fuse-ld=lld -nostdlib -static main.c member.a"));
        assert!(ended.err.is_empty() && symbols(&folder, "a.out").contains(&"member".into()), "{}", ended.err);
    }
}

#[test]
fn machine_code_before_the_bitcode_is_constructed_first() {
    let greets = |name: &str| format!("__attribute__((constructor)) static void greet(void) {{ puts(\"{name}\"); }}");
    let folder = both_kinds(&[
        ("first", &format!("int second(void); int first(void) {{ return second(); }} {}", greets("1"))),
        ("second", &format!("int second(void) {{ return 0; }} {}", greets("2"))),
        ("main", &format!("int first(void); int main(void) {{ return first(); }} {}", greets("3"))),
    ]);
    folder.write("more", "first.o second.o main.bc.o");
    for inputs in ["-lm first.o -lsecond main.bc.o", "-Wl,@more"] {
        assert!(prints(&folder, &format!("-fuse-ld=lld {inputs}"), "1\n2\n3\n"), "{inputs}");
    }
}

#[test]
fn lld_keeps_the_sections_that_the_usual_linker_would() {
    let main = r#"__attribute__((used, section("names"))) static const char *name = "listed";
        extern const char *__start_names[] __attribute__((weak)), *__stop_names[] __attribute__((weak));
        int main(void) { for (const char **it = __start_names; it != __stop_names; it++) puts(*it); }"#;
    assert!(prints(&both_kinds(&[("main", main)]), "main.bc.o -Wl,--gc-sections", "listed\n"));
}

#[test]
fn a_large_program_is_compiled_in_parts_that_are_cached() {
    let step = |n: usize| format!("__attribute__((noinline)) static void f{n}(void) {{ {} }}\n", "v += 1;".repeat(40));
    let calls: String = (0..300).map(|n| format!("f{n}();")).collect();
    let steps: String = (0..300).map(step).collect();
    let source = format!("volatile int v;\n{steps}int main(void) {{ {calls} return v != EXPECTED; }}\n");
    let folder = Folder::new(&[("large.c", &source)]);
    let objects = |options: &str| -> usize {
        let link = format!("hone-cc -O1 -flto -fuse-ld=lld large.c -Wl,--thinlto-cache-dir=cache {options}");
        folder.run(&format!("{link}; ls cache/hone | wc -l")).out.trim().parse().unwrap()
    };
    let parts = objects("-DEXPECTED=12000 -o right");
    assert!(parts > 2, "{parts}");
    assert_eq!(objects("-DEXPECTED=12000 -o alone -flto-jobs=1"), parts);
    assert_eq!(objects("-DEXPECTED=12001 -o wrong"), parts + 1);
    folder.run("./right && ! ./wrong && cmp right alone");
}

#[test]
fn what_assembly_includes_is_not_cached() {
    let main = r#"__asm__(".data; text: .incbin \"text\"; .byte 0; .text");
        extern char text[];
        int puts(const char *);
        int main(void) { puts(text); }"#;
    let folder = Folder::new(&[("main.c", main)]);
    for text in ["old", "new"] {
        folder.write("text", text);
        let ended = folder.run("hone-cc -O2 -flto -fuse-ld=lld main.c -Wl,--thinlto-cache-dir=cache; ./a.out");
        assert_eq!((ended.out.trim(), &*ended.err), (text, ""));
    }
}

#[test]
fn small_variables_stay_near_in_the_medium_code_model() {
    let folder = Folder::new(&[("data.c", "int small[100], large[100000];")]);
    folder.run("hone-cc --target=x86_64-linux-gnu -O2 -mcmodel=medium -flto -fuse-ld=lld -nostdlib -shared data.c");
    let table = folder.run("llvm-objdump-22 -t a.out").out;
    let section = |name: &str| table.lines().find(|line| line.ends_with(name))?.split_whitespace().nth(3);
    assert_eq!(["small", "large"].map(section), [Some(".bss"), Some(".lbss")]);
}

#[test]
fn a_rule_for_make_names_the_inputs() {
    let folder = objects();
    let named = |compiler: &str| {
        let link = "-flto -fuse-ld=lld main.o -L. '-lt wo' -Wl,--dependency-file=rule";
        let script =
            format!(r"llvm-ar-22 rc 'libt wo.a' twice.o native.o; {compiler} {link}; grep ':$' rule | sort -u");
        folder.run(&script).out
    };
    assert_eq!(named("hone-cc"), named("clang-22"));
}

#[test]
fn what_hone_cannot_link_is_left_to_the_linker() {
    let folder = objects();
    for (options, why) in [("-fuse-ld=bfd", "is not lld"), ("-fuse-ld=lld -Wl,--lto-debug-pass-manager", "the option")]
    {
        let script = format!("rm -rf \"$XDG_CACHE_HOME\"; hone-cc -flto main.o twice.o native.o {options}; ./a.out");
        let ended = folder.run(&script);
        assert!(ended.out == "42\n" && ended.err.contains(why) && ended.err.contains("without hone"), "{}", ended.err);
    }
    assert_eq!(folder.run("clang-22 -c main.c twice.c -fPIC; hone-cc -flto main.o twice.o native.o").err, "");
}

#[test]
fn a_failed_link_names_the_symbol_and_leaves_nothing() {
    let folder = objects();
    folder.fails("touch a.out; hone-cc -flto -fuse-ld=lld main.o twice.o", 1, "undefined symbol: from_native");
    assert!(!folder.has("a.out"));
    folder.fails("hone-cc -flto -fuse-ld=lld main.o twice.o twice.c native.o", 1, "duplicate symbol: twice");
    folder.write("asm.c", "int main(void) { __asm__(\"bogus\"); }\n");
    folder.fails("hone-cc -O2 -flto asm.c", 1, "bogus");
}
