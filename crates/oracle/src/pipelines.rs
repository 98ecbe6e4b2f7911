//! Pipelines to try, from the list of passes that hone prints. So a new pass is tried as soon as it is in the table.

use fastrand::Rng;

/// What does not keep the meaning of a module, or is no single pass.
const LEFT_OUT: &[&str] = &[
    "default",
    "lto-pre-link",
    "thinlto-pre-link",
    "lto",
    "thinlto",
    "verify",
    "forceattrs",
    "internalize",
    "lower-atomic",
    "lower-invoke",
];

/// Each pass with no parameters, and with each one that is a plain word.
pub fn checkable_passes(list: &str) -> Vec<String> {
    let rows = list.lines().skip(1).map_while(|line| line.strip_prefix("  "));
    let mut passes = Vec::new();
    for (name, parameters) in rows.map(|row| row.trim_end_matches('>').split_once('<').unwrap_or((row, ""))) {
        if !LEFT_OUT.contains(&name) {
            let words = parameters.split_terminator(';').map(|word| word.trim_start_matches("[no-]"));
            let words = words.filter(|word| !word.contains('=') && *word != "verify-fixpoint");
            passes.push(name.to_owned());
            passes.extend(words.map(|word| format!("{name}<{word}>")));
        }
    }
    passes
}

pub fn random_pipeline(seed: u64, passes: &[String]) -> String {
    let mut rng = Rng::with_seed(!seed);
    if rng.u8(..4) == 0 {
        return format!("default<O{}>", rng.choice(["1", "2", "2", "3", "z"]).expect("there are levels"));
    }
    // Each pass is as likely as another, however many parameters it has.
    let names: Vec<&String> = passes.iter().filter(|pass| !pass.contains('<')).collect();
    let pick = |_| {
        let name = names[rng.usize(..names.len())];
        let forms: Vec<&str> =
            passes.iter().map(String::as_str).filter(|pass| pass.split('<').next() == Some(name)).collect();
        forms[rng.usize(..forms.len())]
    };
    (0..1 + seed % 6).map(pick).collect::<Vec<_>>().join(",")
}

/// A pipeline for kernels.
pub fn vectorizing_pipeline(seed: u64) -> String {
    let mut rng = Rng::with_seed(!seed);
    let forced = format!("loop-vectorize<width={};interleave={}>", 1 << rng.u8(1..=4), rng.u8(1..=4));
    match rng.u8(..12) {
        0 | 1 => "loop-vectorize".into(),
        2..=4 => forced,
        5 => format!("{forced},instcombine,simplifycfg,slp-vectorizer,vector-combine"),
        6 => "slp-vectorizer".into(),
        7 => "slp-vectorizer,vector-combine,instcombine".into(),
        8 | 9 => "default<O2>".into(),
        10 => "default<O3>".into(),
        _ => "default<Os>".into(),
    }
}
