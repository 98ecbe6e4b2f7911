//! The table of intrinsics against LLVM's own.

use crate::*;

/// A type for each word of a signature. Every overload is a vector of 1680 lanes, which splits into 2 to 8 parts.
fn instantiate(words: &[&str]) -> Vec<String> {
    let shape = |lanes: u32, lane: &str| format!("<{lanes} x {lane}>");
    let overload = |word: &str| match word {
        "int" | "vector" | "any" => Some(shape(1680, "i32")),
        "float" => Some(shape(1680, "float")),
        "pointer" => Some("ptr addrspace(1)".into()),
        _ => word.starts_with("pointers").then(|| shape(1680, "ptr")),
    };
    let overloads: Vec<String> = words.iter().filter_map(|word| overload(word)).collect();
    let derived = |word: &str| match word.split_once('/') {
        Some((_, "i1")) => shape(1680, "i1"),
        Some((_, parts)) => shape(1680 / parts.parse::<u32>().unwrap(), "i32"),
        None if word.starts_with("lane") => "i32".into(),
        None => word.strip_prefix('=').map_or(word.into(), |index| overloads[index.parse::<usize>().unwrap()].clone()),
    };
    words.iter().map(|word| overload(word).unwrap_or_else(|| derived(word))).collect()
}

#[test]
fn names_and_attributes_are_llvms() {
    let rows =
        include_str!("../../../ir/src/intrinsic/table.rs").lines().map(|line| line.split('"').collect::<Vec<_>>());
    let mut source = String::new();
    for row in rows.filter(|row| row.len() > 4 && !row[1].starts_with("dbg.")) {
        let words: Vec<&str> = row[3].split_whitespace().map(|word| word.split('+').next().unwrap()).collect();
        let types = instantiate(&words);
        let (results, params) = types.split_at(words.iter().position(|&word| word == ":").unwrap());
        let result = match results {
            [] => "void".into(),
            [only] => only.clone(),
            several => format!("{{ {} }}", several.join(", ")),
        };
        source += &format!("declare {result} @llvm.{}({})\n", row[1], params[1..].join(", "));
    }
    let ours = read(&source).unwrap().to_string();
    assert!(ours.matches("\ndeclare ").count() > 500 && ours.contains("@llvm.abs.v1680i32("));
    assert_same_text(&ours, &opt_text(&ours));
}
