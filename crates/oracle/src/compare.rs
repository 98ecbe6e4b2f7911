//! Runs each function before and after a change, on the same inputs and in the same surroundings.

use hone_ir::{ApInt, Context, GlobalId, Module};

use crate::convergence::Convergence;
use crate::interpret::{Machine, Setup, Stop, Trace};

/// The instructions that one run of the source may execute.
const FUEL: u64 = 6_000;
/// A function is given up after so many runs that do not end.
const MAX_ENDLESS: u32 = 4;
/// Who asks for more runs than this has time for as many more that do not end.
const QUICK_RUNS: u32 = 24;
const FUEL_OF_MAIN: u64 = 20_000_000;
const STACK_BYTES: usize = 256 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// So many runs could be judged, and the result refined the source in each.
    Refines(u32),
    /// No run could be judged, for this reason.
    Undecided(String),
    Wrong(String),
}

pub struct Comparison {
    pub function: String,
    pub verdict: Verdict,
}

pub(crate) fn read(ctx: &Context, text: &[u8], what: &str) -> Result<Module, String> {
    let module = hone_text::read(ctx, text, what.as_bytes(), &hone_upgrade::Target::default())
        .map_err(|error| format!("cannot read {what}: {}", error.message))?;
    hone_verify::verify(&module).map_err(|failure| format!("{what} is invalid: {}", failure.rule))?;
    Ok(module)
}

/// The interpreter recurses on calls. The pool keeps the readers off a caller's busy workers, and the thread keeps such
/// a worker from taking on more and more jobs while it waits.
pub(crate) fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().expect("a thread starts");
    let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Judges each changed function that other modules can call, by `runs` runs. Both modules are text.
pub fn compare(before: &[u8], after: &[u8], runs: u32) -> Result<Vec<Comparison>, String> {
    with_large_stack(|| {
        let ctx = Context::new();
        let (source, target) = (read(&ctx, before, "the source")?, read(&ctx, after, "the result")?);
        let judge = |id: GlobalId| {
            let twin = twin_of(&source, id, &target)?;
            reaches_change(&source, id, &target).then_some(())?;
            let function = String::from_utf8_lossy(source.name(id)).into_owned();
            Some(Comparison { function, verdict: judge_function(&source, id, &target, twin, runs) })
        };
        Ok(source.definitions().filter(|&id| !source[id].linkage.is_local()).filter_map(judge).collect())
    })
}

fn twin_of(source: &Module, id: GlobalId, target: &Module) -> Option<GlobalId> {
    target.lookup(source[id].name()).filter(|&twin| target.body(twin).is_some())
}

/// Whether a function, or one that it calls in the end, has another body or other attributes now.
fn reaches_change(source: &Module, id: GlobalId, target: &Module) -> bool {
    let text = |module: &Module, id: GlobalId| module.body(id).map(|body| hone_text::print_function(module, id, body));
    let (mut reached, mut next) = (vec![id], 0);
    while let Some(&id) = reached.get(next) {
        next += 1;
        let is_same =
            |twin: GlobalId| source[id].attrs() == target[twin].attrs() && text(source, id) == text(target, twin);
        if !twin_of(source, id, target).is_some_and(is_same) {
            return true;
        }
        let body = source.body(id).expect("only definitions are reached");
        for callee in body.all_insts().filter_map(|inst| source.callee(body, inst)) {
            if source.body(callee).is_some() && !reached.contains(&callee) {
                reached.push(callee);
            }
        }
    }
    false
}

fn judge_function(source: &Module, id: GlobalId, target: &Module, twin: GlobalId, runs: u32) -> Verdict {
    let is_main = source.name(id) == b"main" && source.ctx().signature(source[id].value_type).params.is_empty();
    let (runs, fuel) = if is_main { (1, FUEL_OF_MAIN) } else { (runs, FUEL) };
    let (setup, mut judged, mut reason) = (Setup::new(source, id, target, is_main), 0, String::new());
    let (mut endless, mut convergence) = (0, Convergence::default());
    for seed in 0..u64::from(runs) {
        let mut first = Machine::new(source, &setup, seed, fuel, None);
        let outcome = first.run(id).map(drop);
        let (steps, is_doubtful) = (fuel - first.fuel, first.memory.is_doubtful);
        let convergent_calls = std::mem::take(&mut first.convergent_calls);
        let trace: Trace = first.into_trace();
        match outcome {
            Ok(()) | Err(Stop::Halted | Stop::Endless) if !is_doubtful => {}
            Ok(()) | Err(Stop::Halted | Stop::Endless) => {
                reason = "the run depends on a choice that the semantics leaves open".into();
                continue;
            }
            Err(stop) => {
                reason = stop.to_string();
                // How long a search for an address takes depends on the inputs.
                endless += u32::from(matches!(stop, Stop::OutOfFuel) && !trace.search.has_begun());
                if endless == MAX_ENDLESS + runs.saturating_sub(QUICK_RUNS) {
                    break;
                }
                continue;
            }
        }
        let mut second = Machine::new(target, &setup, seed, 50 * steps + 10_000, Some(&trace));
        let ending = second.run(twin).and_then(|_| match second.has_returned {
            true => convergence.add([&convergent_calls, &second.convergent_calls]).map_err(Stop::Differs),
            false => Ok(()),
        });
        match ending {
            Ok(()) => judged += 1,
            Err(Stop::Halted | Stop::Endless) if outcome.is_err() => judged += 1,
            Err(stop @ Stop::OutOfFuel) if matches!(outcome, Err(Stop::Endless)) => reason = stop.to_string(),
            Err(stop @ Stop::Unsupported(_)) => reason = stop.to_string(),
            Err(_) if second.has_guessed => reason = "it is open which calls of the source the result makes".into(),
            Err(stop) => return Verdict::Wrong(format!("on ({}), seed {seed}: {stop}", second.described_arguments)),
        }
    }
    if judged > 0 { Verdict::Refines(judged) } else { Verdict::Undecided(reason) }
}

/// What `main` returns. Poison and undefined behaviour are errors.
pub fn run_main(text: &[u8]) -> Result<i64, String> {
    with_large_stack(|| {
        let ctx = Context::new();
        let module = read(&ctx, text, "the module")?;
        let main = module.lookup(ctx.symbol("main")).filter(|&id| module.body(id).is_some()).ok_or("no main")?;
        let setup = Setup::new(&module, main, &module, true);
        let result = Machine::new(&module, &setup, 0, FUEL_OF_MAIN, None).run(main).map_err(|stop| stop.to_string())?;
        result.as_defined_int().ok_or_else(|| format!("main returns {result}"))
    })
}

/// What a module's first function returns for each pair of integers of this width, in order; `None` for poison.
pub fn tabulate(text: &[u8], width: u32) -> Result<Vec<Option<u64>>, String> {
    with_large_stack(|| {
        let module = read(&Context::new(), text, "the module")?;
        let id = module.definitions().next().ok_or("no function")?;
        let setup = Setup::new(&module, id, &module, false);
        let entry = |pair: u64| {
            let arguments = [pair >> width, pair % (1 << width)].map(|number| ApInt::from_u64(width, number));
            Machine::new(&module, &setup, 0, FUEL, None).apply(id, arguments).map_err(|stop| stop.to_string())
        };
        (0..1 << (2 * width)).map(entry).collect()
    })
}
