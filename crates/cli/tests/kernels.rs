//! The vectorizers keep the meaning of generated kernels, and take a fair share of them.

use std::io::Write;

use hone_oracle::{Runner, Share, Tally, Target, Tool, Trial};

/// Each pipeline, with whether it must vectorize loops and straight code, and whether its results are compiled.
const PIPELINES: [(&str, [bool; 2], bool); 4] = [
    ("loop-vectorize", [true, false], false),
    ("loop-vectorize<width=4;interleave=2>", [true, false], false),
    ("slp-vectorizer,vector-combine,instcombine", [false, true], false),
    ("default<O2>", [true, true], true),
];

fn is_fair(share: Share) -> bool {
    5 * share.vectorized >= share.all
}

#[test]
fn vectorized_kernels_do_the_same() {
    let (hone, runner) = (Tool::new(env!("CARGO_BIN_EXE_hone").into()), Runner::new().unwrap());
    let trials: Vec<Trial> = (0..8).map(|seed| Trial::new(seed, Target::of_seed(seed)).unwrap()).collect();
    for (passes, [takes_loops, takes_straight], is_compiled) in PIPELINES {
        let mut tally = Tally::default();
        for (seed, trial) in trials.iter().enumerate() {
            let result = hone.optimize(passes, trial.source.as_bytes());
            let judged = result.and_then(|result| trial.judge(&result, is_compiled.then_some(&runner)));
            tally += judged.unwrap_or_else(|error| panic!("`{passes}` on the kernels of seed {seed}: {error:#}"));
        }
        assert!(tally.undecided.is_empty(), "{passes}: {tally}");
        assert!(!takes_loops || is_fair(tally.loops), "{passes}: {tally}");
        assert!(!takes_straight || is_fair(tally.straight), "{passes}: {tally}");
        // Not through `eprintln!`, which the harness hides when a test passes.
        for target in tally.not_run {
            writeln!(std::io::stderr(), "kernels not run: this processor lacks {target}").unwrap();
        }
    }
}
