//! Runs `instcombine` on generated functions, and checks each result against its source on sample inputs.
//!
//! The prover vouches for what a rule says. This checks that the matcher does what it says, and the folds in code.

mod evaluate;
mod instances;
mod trees;

use std::cell::RefCell;
use std::collections::BTreeSet;

use fastrand::Rng;
use hone_combine::{Options, instcombine};
use hone_edit::{Function, Watcher};
use hone_ir::{Context, Inst, Module, Value};

/// More rewrites than this, in a function of a dozen instructions, are folds that undo each other.
const MAX_REWRITES: usize = 300;

fn read(text: &str) -> Module {
    let module = hone_text::read(&Context::new(), text.as_bytes(), b"test", &Default::default());
    module.unwrap_or_else(|error| panic!("{error:?}\n{text}"))
}

#[derive(Default)]
struct Fired(RefCell<Vec<String>>);

impl Watcher for Fired {
    fn rewrote(&self, _: &Function<'_>, name: &str, _: Inst, _: Value) {
        self.0.borrow_mut().push(name.to_owned());
    }
}

/// Combines every function of a module, and gives the names of the folds that fired.
fn combine(text: &str, rng: Option<&mut Rng>) -> Result<Vec<String>, String> {
    let (mut module, fired, mut rng) = (read(text), Fired::default(), rng);
    for id in module.definitions().collect::<Vec<_>>() {
        let mut body = module.take_body(id).unwrap();
        let before = body.clone();
        let mut function = Function::new(&module, id, &mut body);
        function.watcher = Some(&fired);
        instcombine(&mut function, &Options::default()).map_err(|error| format!("{error}\n{text}"))?;
        module.set_body(id, body);
        if fired.0.borrow().is_empty() {
            continue;
        }
        let (fired, Some(rng), after) = (fired.0.borrow(), rng.as_deref_mut(), module.body(id).unwrap()) else {
            continue;
        };
        if fired.len() > MAX_REWRITES {
            return Err(format!("folds undo each other: {:?}\n{text}", BTreeSet::from_iter(&fired[100..])));
        }
        let invalid = hone_verify::verify(&module).err().map(|failure| format!("{failure:?}"));
        if let Some(fault) = invalid.or_else(|| evaluate::difference(&module, &before, after, rng)) {
            let after = hone_text::print_function(&module, id, after);
            return Err(format!("{fault} after {fired:?}\n{text}{}", String::from_utf8_lossy(&after)));
        }
    }
    Ok(fired.0.into_inner())
}

/// Fails with the shortest fault of each kind.
fn report(mut faults: Vec<String>) {
    faults.sort_by_key(|fault| if fault.contains('\n') { fault.len() } else { 0 });
    let mut seen = BTreeSet::new();
    faults.retain(|fault| seen.insert(fault.lines().next().unwrap().rsplit(" after ").next().unwrap().to_owned()));
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(10)].join("\n"));
}

#[test]
fn every_rule_fires_and_keeps_the_meaning() {
    let (mut fired, mut faults, mut silent) = (BTreeSet::new(), Vec::new(), Vec::new());
    for directory in ["instcombine", "instsimplify"] {
        for file in std::fs::read_dir(format!("{}/../../tests/{directory}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            fired.extend(combine(&std::fs::read_to_string(file.unwrap().path()).unwrap(), None).unwrap());
        }
    }
    for definition in hone_simplify::RULE_FILES.iter().flat_map(|(_, text)| hone_rules::compile(text).unwrap()) {
        let (mut rng, faults_before) = (Rng::with_seed(1), faults.len());
        for attempt in 0..20_000 {
            if attempt >= 54 && fired.contains(&definition.name) || faults.len() > faults_before {
                break;
            }
            let rule = &definition.variants[attempt % definition.variants.len()].rule;
            let Some(text) = instances::of(rule, (40..54).contains(&attempt), &mut rng) else { continue };
            match combine(&text, Some(&mut rng)) {
                Ok(names) => fired.extend(names),
                Err(fault) => faults.push(fault),
            }
        }
        silent.push(definition.name);
    }
    silent.retain(|name| !fired.contains(name));
    faults.extend((!silent.is_empty()).then(|| format!("no test fires: {}", silent.join(" "))));
    report(faults);
}

/// LangRef lets an expression be regrouped only if each operation in it says so.
#[test]
fn trusted_rules_regroup_only_what_allows_it() {
    let definitions = hone_simplify::RULE_FILES.iter().flat_map(|(_, text)| hone_rules::compile(text).unwrap());
    let rules: Vec<_> = definitions.flat_map(|definition| definition.variants).map(|variant| variant.rule).collect();
    assert!(rules.iter().any(|rule| rule.is_trusted));
    for rule in rules.iter().filter(|rule| rule.is_trusted) {
        let mut replaced = (0..rule.source_len).filter(|&id| !rule.is_reused(id)).filter_map(|id| rule.operation(id));
        assert!(replaced.all(|operation| operation.flags & hone_rules::flag::INEXACT != 0), "{}", rule.name);
    }
}

/// `HONE_TREES` sets how many functions are tried.
#[test]
fn random_trees_keep_their_meaning() {
    let count = std::env::var("HONE_TREES").map_or(30_000, |count| count.parse().unwrap());
    let fault = |seed| {
        let mut rng = Rng::with_seed(seed);
        combine(&trees::function(&mut rng), Some(&mut rng)).err()
    };
    report((0..count).filter_map(fault).collect());
}

/// The intrinsic that `%x * 2` ends as, if any.
fn customized(rule: &str, disabled: &[&str]) -> Result<Option<hone_ir::Intrinsic>, String> {
    let disabled: Vec<String> = disabled.iter().map(|name| name.to_string()).collect();
    let rules = hone_combine::customized_rules(hone_rules::compile(rule).unwrap(), &disabled)?;
    let mut module = read("define i8 @f(i8 %x) {\n  %r = mul i8 2, %x\n  ret i8 %r\n}");
    let id = module.definitions().next().unwrap();
    let mut body = module.take_body(id).unwrap();
    let mut function = Function::new(&module, id, &mut body);
    function.rule_set = Some(&rules);
    instcombine(&mut function, &Options::default())?;
    Ok(body.all_insts().find_map(|inst| body.intrinsic(inst)))
}

#[test]
fn added_rules_run_and_one_that_loops_is_stopped_and_named() {
    let saturating = customized("rule mine shl %x, 1 => ushl.sat %x, 1 because \"it is a test\"", &[]);
    assert_eq!(saturating, Ok(Some(hone_ir::Intrinsic::UshlSat)));
    assert!(
        customized("rule mine shl %x, 1 => mul %x, 2 because \"it is a test\"", &[]).unwrap_err().contains("`mine`")
    );
}

#[test]
fn a_disabled_rule_does_not_fire_and_names_are_checked() {
    let rule = "rule mine shl %x, 1 => ushl.sat %x, 1 because \"it is a test\"";
    assert_eq!(customized(rule, &["mine"]), Ok(None));
    assert!(customized(rule, &["yours"]).unwrap_err().contains("'yours'"));
    assert!(customized(&rule.replace("mine", "sink"), &[]).unwrap_err().contains("two rules"));
}
