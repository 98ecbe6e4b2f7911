//! Compiles every file in `rules/`, so that a mistake fails the build and nothing is parsed at start-up.

mod filter;

use hone_rules::sieve::Sieve;
use hone_rules::{Op, Rule};
use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, process};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut paths = fs::read_dir("rules")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rules"));
    paths.sort();

    let (mut files, mut names) = (Vec::new(), HashSet::new());
    let mut rules: Vec<(String, bool)> = Vec::new();
    let mut by_root: Vec<Vec<Rule>> = vec![Vec::new(); Op::ALL.len()];
    for path in paths {
        let (name, text) = (path.display().to_string(), fs::read_to_string(&path)?);
        let definitions = hone_rules::compile(&text).unwrap_or_else(|error| {
            eprintln!("{}", error.render(&name, &text));
            process::exit(1)
        });
        for definition in definitions {
            if !names.insert(definition.name.clone()) {
                return Err(format!("{name}: another file has a rule named {}", definition.name).into());
            }
            rules.push((definition.name, definition.variants.iter().all(|variant| !variant.rule.is_trusted)));
            for variant in definition.variants {
                by_root[variant.rule.root().op as usize].push(variant.rule);
            }
        }
        files.push((name, text));
    }
    let (mut tables, mut filters) = (Vec::new(), Vec::new());
    for (root, rules) in by_root.into_iter().enumerate() {
        let (simplifying, others): (Vec<Rule>, Vec<Rule>) = rules.into_iter().partition(Rule::simplifies);
        filters.push(format!("[{}, {}]", filters_of(&simplifying), filters_of(&others)));
        let mut pair = Vec::new();
        for (name, rules) in [(format!("{root}-simplifying.bin"), simplifying), (format!("{root}-others.bin"), others)]
        {
            fs::write(out.join(&name), encode_table(&rules).map_err(|error| error.to_string())?)?;
            pair.push(format!("include_bytes!({name:?})"));
        }
        tables.push(format!("[{}]", pair.join(", ")));
    }
    fs::write(out.join("tables.rs"), format!("[{}]", tables.join(",\n")))?;
    fs::write(out.join("filters.rs"), format!("[{}]", filters.join(",\n")))?;
    fs::write(out.join("rule_files.rs"), format!("&{files:?}"))?;
    rules.sort();
    fs::write(out.join("rule_names.rs"), format!("&{rules:?}"))?;
    Ok(())
}

fn filters_of(rules: &[Rule]) -> String {
    let entry = |rule: &Rule| match filter::compile(rule) {
        Some(body) => format!("// {}\nSome(|m, shape0| {{\n{body}\n}}),\n", rule.name),
        None => "None,\n".to_owned(),
    };
    format!("&[\n{}]", String::from_iter(rules.iter().map(entry)))
}

fn encode_table(rules: &[Rule]) -> postcard::Result<Vec<u8>> {
    let each: Vec<Vec<u8>> = rules.iter().map(postcard::to_allocvec).collect::<Result<_, _>>()?;
    postcard::to_allocvec(&(Sieve::encode(rules), each))
}
