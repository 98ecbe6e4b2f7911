//! Judges what passes have made of a module of kernels.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::AddAssign;
use std::sync::OnceLock;

use anyhow::{Context as _, Error, Result, bail, ensure};
use hone_ir::{Context, GlobalId, Module, Op};

use super::{LOOPS, Runner, Target, generate_kernels, name_of};
use crate::compare::{read, with_large_stack};
use crate::interpret::{Call, Effect, Machine, Setup, Stop};

const FUEL: u64 = 2_000_000;
/// A kernel with fewer calls that are well defined counts as undecided.
const MIN_CALLS: usize = 4;

/// A module of kernels, with calls that are well defined and what each must do.
pub struct Trial {
    pub source: String,
    pub(super) target: Target,
    /// By kernel.
    pub(super) calls: Vec<Vec<(Call, Effect)>>,
    /// What came of compiling and running the source.
    source_run: OnceLock<Result<(), String>>,
}

#[derive(Clone, Copy, Default)]
pub struct Share {
    pub vectorized: u32,
    pub all: u32,
}

/// How much was judged and found right.
#[derive(Default)]
pub struct Tally {
    pub loops: Share,
    pub straight: Share,
    pub calls: usize,
    /// Those whose buffers end where the accesses do.
    pub tight_calls: usize,
    /// How many kernels the interpreter could not judge, by the reason.
    pub undecided: BTreeMap<String, u32>,
    /// How many modules were compiled and run.
    pub compiled: BTreeMap<Target, u32>,
    /// The targets whose code this processor cannot run.
    pub not_run: BTreeSet<Target>,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        for (ours, theirs) in [(&mut self.loops, other.loops), (&mut self.straight, other.straight)] {
            ours.vectorized += theirs.vectorized;
            ours.all += theirs.all;
        }
        self.calls += other.calls;
        self.tight_calls += other.tight_calls;
        other.undecided.into_iter().for_each(|(reason, count)| *self.undecided.entry(reason).or_default() += count);
        other.compiled.into_iter().for_each(|(target, count)| *self.compiled.entry(target).or_default() += count);
        self.not_run.extend(other.not_run);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [loops, straight] = [self.loops, self.straight].map(|it| format!("{} of {}", it.vectorized, it.all));
        write!(f, "{loops} loops and {straight} straight kernels are vectorized")?;
        write!(f, "\n{} calls are right, {} of them on tight buffers", self.calls, self.tight_calls)?;
        self.undecided.iter().try_for_each(|(reason, count)| write!(f, "\n{count:6} undecided: {reason}"))?;
        self.compiled.iter().try_for_each(|(target, count)| write!(f, "\n{count:6} modules ran on {target}"))?;
        self.not_run.iter().try_for_each(|target| write!(f, "\nnot run: this processor lacks {target}"))
    }
}

/// A kernel of some module.
struct Kernel<'a> {
    module: &'a Module,
    id: GlobalId,
    setup: Setup,
}

impl<'a> Kernel<'a> {
    fn new(module: &'a Module, index: usize) -> Result<Kernel<'a>> {
        let name = name_of(index);
        let id = module.lookup(module.ctx().symbol(name.as_str())).filter(|&id| module.body(id).is_some());
        let id = id.with_context(|| format!("@{name} is gone"))?;
        let mut setup = Setup::new(module, id, module, false);
        setup.is_kernel = true;
        Ok(Kernel { module, id, setup })
    }

    /// Also says whether the run depends on an open choice.
    fn run(&self, call: &Call) -> Result<(Effect, bool), Stop> {
        let mut machine = Machine::new(self.module, &self.setup, 0, FUEL, None);
        let effect = machine.run_kernel(self.id, call)?;
        Ok((effect, machine.memory.is_doubtful))
    }

    /// Cuts the buffers down to what the call accesses, unless its address arithmetic needs more. `None` if the call is
    /// not well defined.
    fn fit(&self, roomy: Call) -> Option<(Call, Effect)> {
        let run = |call: &Call| self.run(call).ok().filter(|run| !run.1).map(|run| run.0);
        let (effect, mut call) = (run(&roomy)?, Call { is_tight: true, ..roomy.clone() });
        for (index, (buffer, touched)) in call.buffers.iter_mut().zip(&effect.touched).enumerate() {
            let offsets = call.pointers.iter().filter(|pointer| pointer.0 == index).map(|pointer| pointer.1);
            let ends: Vec<usize> = offsets.chain(touched.iter().flat_map(|range| [range.start, range.end])).collect();
            let (start, end) = (*ends.iter().min()?, *ends.iter().max()?);
            buffer.address += start as u64;
            buffer.bytes = buffer.bytes[start..end].to_vec();
            call.pointers.iter_mut().filter(|pointer| pointer.0 == index).for_each(|pointer| pointer.1 -= start);
        }
        Some(run(&call).map_or((roomy, effect), |effect| (call, effect)))
    }

    /// How many instructions work on whole vectors.
    fn vector_work(&self) -> usize {
        let body = self.module.body(self.id).expect("it is defined");
        let type_of = |inst| match body.op(inst) {
            Op::InsertElement => None,
            Op::Store(_) => Some(body.ty(body.operand(inst, 0))),
            _ => Some(body.ty(inst)),
        };
        body.all_insts().filter_map(type_of).filter(|ty| ty.is_vector()).count()
    }

    /// Gives the reason if the kernel is undecided.
    fn judge(&self, calls: &[(Call, Effect)]) -> Result<Option<String>> {
        for (call, expected) in calls {
            let departure = match self.run(call) {
                Ok((effect, _)) => effect.departure(expected),
                Err(stop @ Stop::Unsupported(_)) => return Ok(Some(stop.to_string())),
                Err(stop) => Some(stop.to_string()),
            };
            if let Some(how) = departure {
                bail!("on ({call}): {how}");
            }
        }
        Ok((calls.len() < MIN_CALLS).then(|| "few calls of the source are well defined".into()))
    }
}

impl Trial {
    pub fn new(seed: u64, target: Target) -> Result<Trial> {
        let (source, roomy) = generate_kernels(seed, target);
        let calls = with_large_stack(|| {
            let module = read(&Context::new(), source.as_bytes(), "the source").map_err(Error::msg)?;
            let fit = |(index, calls): (usize, Vec<Call>)| {
                let kernel = Kernel::new(&module, index)?;
                Ok(calls.into_iter().filter_map(|call| kernel.fit(call)).collect())
            };
            roomy.into_iter().enumerate().map(fit).collect::<Result<_>>()
        })?;
        Ok(Trial { source, target, calls, source_run: OnceLock::new() })
    }

    /// Interprets the result, which is text. With a runner it also compiles and runs it. A miscompile is an error.
    pub fn judge(&self, result: &[u8], runner: Option<&Runner>) -> Result<Tally> {
        let mut tally = with_large_stack(|| self.interpret(result))?;
        match runner {
            Some(runner) if Runner::can_run(self.target) => {
                let run_source =
                    || runner.run(self, self.source.as_bytes(), "-O0").map_err(|error| format!("{error:#}"));
                self.source_run.get_or_init(run_source).clone().map_err(Error::msg).context("the compiled source")?;
                runner.run(self, result, "-O2").context("compiled")?;
                tally.compiled.insert(self.target, 1);
            }
            Some(_) => _ = tally.not_run.insert(self.target),
            None => {}
        }
        Ok(tally)
    }

    fn interpret(&self, result: &[u8]) -> Result<Tally> {
        let (ctx, mut tally, mut faults) = (Context::new(), Tally::default(), Vec::new());
        let source = read(&ctx, self.source.as_bytes(), "the source").map_err(Error::msg)?;
        let result = read(&ctx, result, "the result").map_err(Error::msg)?;
        for (index, calls) in self.calls.iter().enumerate() {
            let (before, after) = (Kernel::new(&source, index)?, Kernel::new(&result, index)?);
            let share = if index < LOOPS { &mut tally.loops } else { &mut tally.straight };
            share.all += 1;
            share.vectorized += u32::from(after.vector_work() > before.vector_work());
            match after.judge(calls) {
                Ok(None) => {
                    tally.calls += calls.len();
                    tally.tight_calls += calls.iter().filter(|(call, _)| call.is_tight).count();
                }
                Ok(Some(reason)) => *tally.undecided.entry(reason).or_default() += 1,
                Err(fault) => faults.push(format!("@{} {fault}", name_of(index))),
            }
        }
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(tally)
    }
}
