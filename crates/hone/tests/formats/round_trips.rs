use crate::*;

#[test]
fn text_prints_as_llvm_prints_it() {
    for sample in SAMPLES {
        let expected = opt_text(sample);
        assert_same_text(&read(&expected).unwrap().to_string(), &expected);
        assert_same_text(&opt_text(read(sample).unwrap().to_string()), &expected);
    }
}

#[test]
fn each_side_reads_the_others_bitcode() {
    for sample in SAMPLES {
        let (ours, theirs) = (read(sample).unwrap().to_bitcode().unwrap(), llvm(&["opt-22"], sample).unwrap());
        let expected = opt_text(&theirs);
        assert_same_text(&opt_text(&ours), &expected);
        assert_same_text(&read(&theirs).unwrap().to_string(), &expected);
        assert_same_text(&read(&ours).unwrap().to_string(), &expected);
    }
}

#[test]
fn bitcode_is_the_same_for_any_threads_and_handles() {
    for sample in SAMPLES {
        let bitcode = |threads, seed| read_in(&context(threads, seed), sample).unwrap().to_bitcode().unwrap();
        assert!(bitcode(1, 0) == bitcode(8, 5));
    }
}

#[test]
fn apple_targets_get_the_wrapper() {
    let source = "target triple = \"x86_64-apple-macosx14.0.0\" @g = global i8 1";
    let (ours, theirs) = (read(source).unwrap().to_bitcode().unwrap(), llvm(&["opt-22"], source).unwrap());
    assert_eq!((&ours[..12], &ours[16..20], ours.len() % 16), (&theirs[..12], &theirs[16..20], 0));
    assert_same_text(&read(theirs).unwrap().to_string(), &opt_text(ours));
}

#[test]
fn back_end_and_linkers_take_the_bitcode() {
    let source = "target triple = \"x86_64-unknown-linux-gnu\" define i32 @answer() { ret i32 42 }";
    let bitcode = read(source).unwrap().to_bitcode().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [input, library] = ["in.bc", "out.so"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    std::fs::write(&input, &bitcode).unwrap();
    for command in
        [&["llc-22"][..], &["llvm-link-22", "-S", "-"], &["clang-22", "-x", "ir", "-S", "-o", "-", "-w", "-"]]
    {
        assert!(String::from_utf8(llvm(command, &bitcode).unwrap()).unwrap().contains("42"), "{command:?}");
    }
    llvm(&["ld.lld-22", "-shared", &input, "-o", &library], "").unwrap();
    assert!(String::from_utf8(llvm(&["llvm-nm-22", &library], "").unwrap()).unwrap().contains("T answer"));
}

#[test]
fn summaries_and_use_list_orders_are_read_past() {
    let theirs = llvm(&["opt-22", "-module-summary", "-preserve-bc-uselistorder"], SAMPLES[1]).unwrap();
    assert_same_text(&read(theirs).unwrap().to_string(), &opt_text(SAMPLES[1]));
}

#[test]
fn layouts_are_inferred_as_llvm_infers_them() {
    let triples = "x86_64-apple-darwin x86_64-pc-windows-msvc x86_64-unknown-linux-gnux32 i686-unknown-linux-gnu \
        i686-pc-windows-msvc aarch64-unknown-linux-gnu aarch64_be-unknown-linux arm64-apple-ios aarch64-pc-windows-msvc \
        armv7-unknown-linux-gnueabihf thumbv7m-none-eabi riscv32 riscv64 wasm32-unknown-emscripten mips64el s390x \
        powerpc64le-unknown-linux-gnu powerpc-ibm-aix nvptx64 amdgcn avr bpfeb";
    for triple in triples.split_whitespace() {
        let source = format!("target triple = \"{triple}\"");
        assert_same_text(&read(&source).unwrap().to_string(), &opt_text(&source));
    }
}

#[test]
fn floats_choose_decimal_or_hexadecimal_as_llvm_does() {
    let values = (-320..305)
        .flat_map(|exponent| ["1", "2.5", "9.99999", "1.234567"].map(|digits| format!("{digits}e{exponent}")));
    let bits = values.map(|text| text.parse::<f64>().unwrap().to_bits());
    let source: String =
        bits.enumerate().map(|(index, bits)| format!("@{index} = global double 0x{bits:X}\n")).collect();
    assert_same_text(&read(&source).unwrap().to_string(), &opt_text(&source));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for sample in SAMPLES {
        assert_eq!(
            read(format!("\u{feff}{}", sample.replace('\n', "\r\n"))).unwrap().to_string(),
            read(sample).unwrap().to_string()
        );
    }
}
