//! Seeded kernels for the vectorizers: loops and straight code that can be vectorized, or just cannot.
//!
//! All have one signature. The calls that judge them are data beside the module, so no pass sees an argument.

mod accesses;
mod calls;
mod expressions;
mod loops;
mod reductions;
mod runner;
mod statements;
mod straight;
mod trial;
mod writer;

use std::fmt;

use fastrand::Rng;
pub use runner::Runner;
pub use trial::{Share, Tally, Trial};
use writer::Writer;

use crate::interpret::Call;

/// The first kernels of a module are loops, and the others straight code.
const LOOPS: usize = 8;
const KERNELS: usize = 14;
/// The pointer parameters of each.
const ARRAYS: usize = 6;

const PRELUDE: &str = r#"declare void @halt_if(i64) nounwind
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = distinct !{!2}
!3 = distinct !{!3, !2}
!4 = !{!3}
"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    X86_64,
    X86_64V3,
    X86_64V4,
    Aarch64,
}

impl Target {
    /// Consecutive seeds take turns.
    pub fn of_seed(seed: u64) -> Target {
        [Target::X86_64, Target::X86_64V3, Target::X86_64V4, Target::Aarch64][(seed % 4) as usize]
    }

    fn triple(self) -> &'static str {
        if self == Target::Aarch64 { "aarch64-unknown-linux-gnu" } else { "x86_64-unknown-linux-gnu" }
    }

    fn layout(self) -> &'static str {
        match self {
            Target::Aarch64 => {
                "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
            }
            _ => "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
        }
    }

    fn attributes(self, rng: &mut Rng) -> String {
        match self {
            Target::Aarch64 => r#""target-cpu"="generic" "target-features"="+neon""#.into(),
            Target::X86_64V4 if rng.bool() => format!(r#""target-cpu"="{self}" "prefer-vector-width"="512""#),
            _ => format!(r#""target-cpu"="{self}""#),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Target::X86_64 => "x86-64",
            Target::X86_64V3 => "x86-64-v3",
            Target::X86_64V4 => "x86-64-v4",
            Target::Aarch64 => "aarch64",
        })
    }
}

fn name_of(kernel: usize) -> String {
    format!("{}{kernel}", if kernel < LOOPS { "loop" } else { "straight" })
}

/// A module, and calls of each of its kernels. Their buffers have room to spare, and a few have undefined behaviour.
fn generate_kernels(seed: u64, target: Target) -> (String, Vec<Vec<Call>>) {
    let (mut rng, mut calls) = (Rng::with_seed(seed), Vec::new());
    let mut text = format!("target datalayout = \"{}\"\ntarget triple = \"{}\"\n", target.layout(), target.triple());
    text += PRELUDE;
    text += &accesses::type_tags();
    while calls.len() < KERNELS {
        let (index, mut writer) = (calls.len(), Writer::new(rng.fork()));
        let body = if index < LOOPS { writer.loop_kernel(index) } else { writer.straight_kernel() };
        if writer.arrays.len() <= ARRAYS {
            let (name, parameters, attributes) = (name_of(index), writer.parameters(), target.attributes(&mut rng));
            text += &format!("\ndefine i64 @{name}({parameters}) nounwind {attributes} {{\n{body}}}\n");
            text += &writer.metadata;
            calls.push(writer.calls());
        }
    }
    (text, calls)
}
