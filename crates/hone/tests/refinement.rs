//! Every pass, and random pipelines, on generated modules: the result must verify and refine its source.

use hone::{Context, ReadOptions, RunOptions, Settings};
use hone_oracle::{Verdict, checkable_passes, compare, generate, random_pipeline};
use rayon::prelude::*;

/// How many changed functions the interpreter could judge, and how many it could not.
fn judge(seed: u64, passes: &str) -> Result<[u32; 2], String> {
    let mut settings = Settings::default();
    settings.threads = 1.try_into().ok();
    let (context, source) = (Context::new(settings).unwrap(), generate(seed));
    let mut module = context.read(source.as_bytes(), "generated", &ReadOptions::default()).unwrap();
    let mut options = RunOptions::default();
    options.verify_each = true;
    let outcome = module.optimize(&passes.parse().unwrap(), &options).and_then(|_| module.verify());
    outcome.map_err(|error| format!("module {seed} after {passes}: {error}"))?;
    let mut counts = [0; 2];
    for comparison in compare(source.as_bytes(), module.to_string().as_bytes(), 24).unwrap() {
        match comparison.verdict {
            Verdict::Refines(_) => counts[0] += 1,
            Verdict::Undecided(_) => counts[1] += 1,
            Verdict::Wrong(how) => return Err(format!("module {seed} after {passes}: @{} {how}", comparison.function)),
        }
    }
    Ok(counts)
}

fn judge_all(cases: Vec<(u64, String)>) {
    // A worker that waited for the context's threads would take on further cases meanwhile, until its stack is full.
    let apart = |(seed, passes): &(u64, String)| {
        std::thread::scope(|scope| scope.spawn(|| judge(*seed, passes)).join().unwrap())
    };
    let outcomes: Vec<Result<[u32; 2], String>> = cases.par_iter().map(apart).collect();
    let failures: Vec<&str> =
        outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).map(String::as_str).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let [judged, undecided] = outcomes.iter().flatten().fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    assert!(judged > undecided && judged as usize > cases.len() / 2, "{judged} judged and {undecided} undecided");
}

#[test]
fn each_pass_refines_generated_functions() {
    let passes = checkable_passes(&hone::pass_list());
    assert!(passes.iter().any(|pass| pass == "simplifycfg<switch-to-lookup>"), "{passes:?}");
    let modules = |pass: &str| if pass.contains('<') { 6 } else { 24 };
    let cases = passes.iter().flat_map(|pass| std::iter::repeat_n(pass.clone(), modules(pass)));
    judge_all((0..).zip(cases).collect());
}

#[test]
fn random_pipelines_refine_generated_functions() {
    let passes = checkable_passes(&hone::pass_list());
    judge_all((10_000..10_500).map(|seed| (seed, random_pipeline(seed, &passes))).collect());
}
