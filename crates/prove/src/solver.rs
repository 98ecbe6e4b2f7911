//! z3 as a child process.

use crate::smt::{Script, Term};
use hone_num::ApInt;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Mutex;

/// Queries are small and many, so this leaves out the costly set-up of z3's own strategy.
const STRATEGY: &str = "(then simplify propagate-values solve-eqs fpa2bv simplify bit-blast sat)";

const STRATEGY_WITH_FUNCTIONS: &str = "(then simplify propagate-values solve-eqs fpa2bv (using-params simplify \
    :elim_sign_ext true :som false) max-bv-sharing (using-params ackermannize_bv :div0_ackermann_limit 1000000) \
    simplify solve-eqs bit-blast (if is-propositional sat smt))";

const STRATEGY_OF_INTEGERS: &str = "(then simplify smt)";

/// No query reads the cases that SMT-LIB leaves open, such as the bits of a NaN; this gives them a value.
const SET_UP: &str = "(set-option :rewriter.hi_fp_unspecified true)(push)";

const LARGE_QUERY_BYTES: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Answer {
    Possible,
    Impossible,
    Unknown,
}

/// One z3 process, which answers any number of queries.
pub struct Solver {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// A large or hard query leaves z3 with tables that slow down all later ones.
    is_worn: bool,
}

impl Solver {
    /// Starts the `z3` that is on the `PATH`.
    pub fn start() -> io::Result<Self> {
        let spawned = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| io::Error::new(error.kind(), format!("cannot run z3: {error}")))?;
        let input = child.stdin.take().expect("it was piped");
        let output = BufReader::new(child.stdout.take().expect("it was piped"));
        let mut solver = Self { child, input, output, is_worn: false };
        solver.send(SET_UP)?;
        Ok(solver)
    }

    fn send(&mut self, commands: &str) -> io::Result<String> {
        self.input.write_all(format!("{commands}\n(echo \"done\")\n").as_bytes())?;
        let mut reply = String::new();
        while !reply.ends_with("done\n") {
            if self.output.read_line(&mut reply)? == 0 {
                return Err(io::Error::other(format!("z3 stopped: {reply}")));
            }
        }
        Ok(reply.trim_end_matches("done\n").trim().to_owned())
    }

    /// Whether `claim` can hold. `steps` limits z3's work, and does not depend on the machine's speed.
    pub(crate) fn check(&mut self, script: &Script, claim: Term, steps: u32) -> io::Result<Answer> {
        self.check_by(STRATEGY, &script.query(claim), steps)
    }

    /// The same for a claim that may hold unknown functions.
    pub(crate) fn check_with_functions(&mut self, script: &Script, claim: Term, steps: u32) -> io::Result<Answer> {
        if self.is_worn {
            self.send(&format!("(reset){SET_UP}"))?;
        }
        // Most queries are easy. Of the rest, many are easy in arithmetic.
        let query = script.query(claim);
        let quick = self.check_by(STRATEGY_WITH_FUNCTIONS, &query, steps.div_ceil(20))?;
        self.is_worn = quick == Answer::Unknown || query.len() > LARGE_QUERY_BYTES;
        if quick != Answer::Unknown {
            return Ok(quick);
        }
        if self.check_as_integers(script, claim, steps.div_ceil(10))? == Answer::Impossible {
            return Ok(Answer::Impossible);
        }
        self.check_by(STRATEGY_WITH_FUNCTIONS, &query, steps)
    }

    /// Only [`Answer::Impossible`] says anything of the claim.
    pub(crate) fn check_as_integers(&mut self, script: &Script, claim: Term, steps: u32) -> io::Result<Answer> {
        let query = crate::integers::query(script, claim);
        query.map_or(Ok(Answer::Unknown), |query| self.check_by(STRATEGY_OF_INTEGERS, &query, steps))
    }

    fn check_by(&mut self, strategy: &str, query: &str, steps: u32) -> io::Result<Answer> {
        let loaded = self.send(&format!("(pop)(push)\n{query}"))?;
        if !loaded.is_empty() {
            return Err(io::Error::other(format!("z3 refused a query: {loaded}")));
        }
        let commands = format!("(set-option :rlimit {steps})(check-sat-using {strategy})(set-option :rlimit 0)");
        Ok(match self.send(&commands)?.as_str() {
            "sat" => Answer::Possible,
            "unsat" => Answer::Impossible,
            _ => Answer::Unknown,
        })
    }

    /// [`value`](Self::value) as a term.
    pub(crate) fn constant(&mut self, script: &Script, term: Term) -> io::Result<Term> {
        Ok(script.constant(term.width, &self.bits(script, term)?))
    }

    /// The value of a truth or of at most 128 bits, after [`Answer::Possible`].
    pub(crate) fn value(&mut self, script: &Script, term: Term) -> io::Result<i128> {
        let value = self.bits(script, term)?.to_u128().ok_or_else(|| io::Error::other("z3 gave too wide a value"))?;
        Ok(value as i128)
    }

    /// The value of a bit vector, or of a truth as one bit, after [`Answer::Possible`].
    pub(crate) fn bits(&mut self, script: &Script, term: Term) -> io::Result<ApInt> {
        let reply = self.send(&format!("(eval {} :completion true)", script.text(term)))?;
        let number = |digits: &str, radix| {
            let is_number = digits.chars().all(|digit| digit.is_digit(radix));
            is_number.then(|| ApInt::from_digits(digits.as_bytes(), radix).zext_or_trunc(term.width))
        };
        let value = match reply.split_at_checked(2) {
            Some(("#x", digits)) => number(digits, 16),
            Some(("#b", digits)) => number(digits, 2),
            _ => reply.parse().ok().map(ApInt::from_bool),
        };
        value.ok_or_else(|| io::Error::other(format!("z3 gave no value: {reply}")))
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Solvers that are started as threads need them.
#[derive(Default)]
pub struct Solvers(Mutex<Vec<Solver>>);

impl Solvers {
    /// Lends a solver. One that fails is not used again.
    pub fn with<T>(&self, work: impl FnOnce(&mut Solver) -> io::Result<T>) -> io::Result<T> {
        let idle = self.0.lock().expect("no holder panics").pop();
        let mut solver = idle.map_or_else(Solver::start, Ok)?;
        let result = work(&mut solver)?;
        self.0.lock().expect("no holder panics").push(solver);
        Ok(result)
    }
}
