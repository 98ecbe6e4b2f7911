//! How the time of a pipeline grows with the size of one function.

use crate::bench::{measure_cpu, scratch_dir};
use anyhow::Result;
use std::fmt::Write;
use std::fs;
use std::path::Path;

struct Shape {
    name: &'static str,
    /// How many pieces the smaller function has.
    size: usize,
    passes: &'static str,
    /// Code that starts in the block `%bN` with the value `%vN`, and leaves `%vM` for the block `%bM`.
    piece: &'static str,
}

const IN_A_BLOCK: &str = "%aN = getelementptr i32, ptr %p, i64 N
  store i32 %vN, ptr %aN
  %cN = getelementptr i32, ptr %p, i64 HALF
  %lN = load i32, ptr %cN
  %vM = add i32 %vN, %lN";

const DIAMOND: &str = "%tN = icmp ult i32 %vN, %n
  %aN = getelementptr i32, ptr %p, i64 N
  %cN = getelementptr i32, ptr %p, i64 HALF
  br i1 %tN, label %lN, label %rN
lN:
  store i32 %vN, ptr %aN
  br label %bM
rN:
  %xN = load i32, ptr %cN
  br label %bM
bM:
  %vM = phi i32 [ %n, %lN ], [ %xN, %rN ]";

const LOOP: &str = "br label %hN
hN:
  %iN = phi i32 [ 0, %bN ], [ %jN, %hN ]
  %sN = phi i32 [ %vN, %bN ], [ %vM, %hN ]
  %wN = sext i32 %iN to i64
  %aN = getelementptr i32, ptr %p, i64 %wN
  %xN = load i32, ptr %aN
  %vM = xor i32 %sN, %xN
  store i32 %vM, ptr %aN
  %jN = add nsw i32 %iN, 1
  %tN = icmp slt i32 %jN, %n
  br i1 %tN, label %hN, label %bM
bM:";

const LOOP_PASSES: &str = "-passes=loop-rotate,licm,simple-loop-unswitch,indvars,loop-idiom,loop-deletion,loop-unroll";

const SHAPES: &[Shape] = &[
    Shape { name: "4,000 accesses in a block, gvn", size: 2000, passes: "-passes=gvn", piece: IN_A_BLOCK },
    Shape { name: "4,000 accesses in diamonds, gvn", size: 2000, passes: "-passes=gvn", piece: DIAMOND },
    Shape { name: "500 loops, the loop passes", size: 500, passes: LOOP_PASSES, piece: LOOP },
    Shape { name: "4,000 accesses in a block, -O2", size: 2000, passes: "-O2", piece: IN_A_BLOCK },
    Shape { name: "4,000 accesses in diamonds, -O2", size: 2000, passes: "-O2", piece: DIAMOND },
    Shape { name: "500 loops, -O2", size: 500, passes: "-O2", piece: LOOP },
];

fn function(piece: &str, count: usize) -> String {
    let mut text =
        String::from("target triple = \"x86_64-unknown-linux-gnu\"\ndefine i32 @f(ptr %p, i32 %n, i32 %v0) {\nb0:\n");
    for index in 0..count {
        let piece = piece.replace("HALF", &(index / 2).to_string());
        _ = writeln!(text, "  {}", piece.replace('N', &index.to_string()).replace('M', &(index + 1).to_string()));
    }
    format!("{text}  ret i32 %v{count}\n}}\n")
}

pub fn growth(hone: &Path, runs: u32) -> Result<()> {
    println!("\ngrowth: CPU seconds at ten times the size / at the size named");
    let input = scratch_dir().join("shape.ll");
    for shape in SHAPES {
        let mut times = [f64::INFINITY; 2];
        for (time, count) in times.iter_mut().zip([shape.size, 10 * shape.size]) {
            fs::write(&input, function(shape.piece, count))?;
            for _ in 0..runs {
                *time = time.min(measure_cpu(hone, &[shape.passes], &input)?);
            }
        }
        println!("{:<36}{:.3} / {:.3} = {:.1}x", shape.name, times[1], times[0], times[1] / times[0]);
    }
    Ok(())
}
