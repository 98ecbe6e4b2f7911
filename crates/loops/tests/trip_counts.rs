//! Runs sampled loops with an 8-bit counter in the reference interpreter, before and after `indvars`.

use hone_ir::{ApInt, IntPredicate};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const SAMPLES: u64 = 6000;
const BATCH: usize = 100;
/// A second exit ends a loop that would run on. No counter has so many values.
const CAP: u32 = 300;

#[derive(Clone, Copy, Debug)]
struct Case {
    /// The start, the step and the bound.
    numbers: [u64; 3],
    predicate: &'static str,
    /// Which of the numbers the optimizer is not told.
    is_argument: [bool; 3],
    flag: &'static str,
    tests_next: bool,
    must_progress: bool,
    has_cap: bool,
}

fn scramble(seed: u64) -> u64 {
    (0..3).fold(seed + 1, |state, _| (state ^ state >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15)) >> 16
}

impl Case {
    /// The case with these numbers, in a shape that the seed picks and that has no undefined behaviour.
    fn new(numbers: [u64; 3], predicate: &'static str, seed: u64) -> Case {
        let random = scramble(seed);
        let bit = |index: u32| random >> index & 1 == 1;
        let mut case = Case {
            numbers,
            predicate,
            is_argument: [bit(0), bit(1) && bit(2) && bit(3), bit(4)],
            flag: ["", "nsw", "nuw"][(random >> 16) as usize % 3],
            tests_next: bit(5),
            must_progress: bit(6),
            has_cap: bit(7) && bit(8),
        };
        let (ends, wraps) = case.fate();
        case.has_cap |= !ends;
        if wraps {
            case.flag = "";
        }
        case
    }

    /// Whether the test ever fails, and whether it sees a value that the flag makes poison.
    fn fate(&self) -> (bool, bool) {
        let [mut value, step, bound] = self.numbers.map(|number| ApInt::from_u64(8, number));
        let (predicate, mut wraps) = (IntPredicate::from_name(self.predicate).unwrap(), false);
        for lap in 0..CAP {
            if lap > 0 || self.tests_next {
                let (next, overflows) = value.overflowing_add(&step, self.flag == "nsw");
                (value, wraps) = (next, wraps || overflows);
            }
            if !predicate.evaluate(&value, &bound) {
                return (true, wraps);
            }
        }
        (false, wraps)
    }

    fn function(&self, index: usize) -> String {
        let Case { predicate, flag, .. } = self;
        let [start, step, bound] =
            [0, 1, 2].map(|at| if self.is_argument[at] { format!("%a{at}") } else { self.numbers[at].to_string() });
        let (tested, attribute) =
            (if self.tests_next { "%next" } else { "%i" }, if self.must_progress { "mustprogress" } else { "" });
        let (back, capped) = match self.has_cap {
            true => (
                format!("%is.short = icmp ult i32 %laps.next, {CAP}\n br i1 %is.short, label %head, label %capped"),
                "capped:\n ret i32 -1",
            ),
            false => ("br label %head".to_owned(), ""),
        };
        format!(
            "define i32 @f{index}(i8 %a0, i8 %a1, i8 %a2) {attribute} {{
            entry:
              br label %head
            head:
              %i = phi i8 [ {start}, %entry ], [ %next, %latch ]
              %laps = phi i32 [ 0, %entry ], [ %laps.next, %latch ]
              %next = add {flag} i8 %i, {step}
              %stays = icmp {predicate} i8 {tested}, {bound}
              br i1 %stays, label %latch, label %done
            latch:
              %laps.next = add i32 %laps, 1
              {back}
            {capped}
            done:
              ret i32 %laps
            }}\n"
        )
    }
}

/// A module whose `main` returns a hash of what every case returns.
fn module(cases: &[Case]) -> String {
    let mut text: String = cases.iter().enumerate().map(|(index, case)| case.function(index)).collect();
    text += "define i32 @main() {\n %h0 = add i32 0, 0\n";
    for (index, Case { numbers: [start, step, bound], .. }) in cases.iter().enumerate() {
        text += &format!(" %r{index} = call i32 @f{index}(i8 {start}, i8 {step}, i8 {bound})\n");
        text += &format!(" %m{index} = mul i32 %h{index}, 1000003\n %h{} = add i32 %m{index}, %r{index}\n", index + 1);
    }
    text + &format!(" ret i32 %h{}\n}}\n", cases.len())
}

/// How many of the loops were replaced by a closed form, or `None` if the result differs.
fn closed_forms(cases: &[Case]) -> Option<usize> {
    let (before, context) = (module(cases), hone::Context::new(hone::Settings::default()).unwrap());
    let mut module = context.read(before.as_bytes(), "trip counts", &hone::ReadOptions::default()).unwrap();
    module.optimize(&"indvars".parse().unwrap(), &hone::RunOptions::default()).unwrap();
    let after = module.to_string();
    let expected = hone_oracle::run_main(before.as_bytes()).expect("the cases are well defined");
    (hone_oracle::run_main(after.as_bytes()) == Ok(expected))
        .then(|| cases.len() - after.matches("%laps = phi").count())
}

#[test]
fn trip_counts_agree_with_the_interpreter() {
    let mut cases = (0..SAMPLES).map(|seed| {
        let code = scramble(!seed >> 1);
        let mut numbers = [0, 1, 2].map(|at| code >> (at * 8) & 0xff);
        // Small steps and numbers at the ends of a range are where the special cases are.
        for (at, number) in numbers.iter_mut().enumerate().filter(|(at, _)| code >> (40 + at) & 1 == 1) {
            let centre = if at == 1 { 0 } else { *number & 0x80 };
            *number = (centre + *number % 7).wrapping_sub(3) & 0xff;
        }
        Case::new(numbers, PREDICATES[(code >> 24) as usize % 10], seed)
    });
    let mut solved = 0;
    while let batch @ [_, ..] = &cases.by_ref().take(BATCH).collect::<Vec<_>>()[..] {
        solved += closed_forms(batch).unwrap_or_else(|| {
            let wrong = batch.iter().find(|&&case| closed_forms(&[case]).is_none());
            panic!("a wrong count: {wrong:?}")
        });
    }
    println!("{solved} of {SAMPLES} loops have a closed form");
    assert!(4 * solved as u64 > SAMPLES, "only {solved} of {SAMPLES} loops have a closed form");
}
