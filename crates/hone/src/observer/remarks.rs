//! Puts what passes say into the terms of LLVM's optimization remarks, which scripts search for.

use hone_edit::Function;
use hone_ir::MdKind;

use crate::{Remark, SourceLocation};

/// These say nothing of single places, so they get one remark on all that they have counted in a function.
const SUMMED_UP: [&str; 6] = ["gvn", "licm", "loop-deletion", "loop-idiom", "slp-vectorizer", "tailcallelim"];

fn name_in_llvm(pass: &'static str) -> &'static str {
    match pass {
        "always-inline" | "inline-devirtualized" => "inline",
        "loop-unroll-full" | "loop-unroll-tiny" => "loop-unroll",
        "loop-deletion" => "loop-delete",
        _ => pass,
    }
}

pub fn of_pass(
    f: &Function<'_>,
    pass: &'static str,
    said: &[hone_edit::Remark],
    events: &[(String, u64)],
) -> Vec<Remark> {
    let function = || String::from_utf8_lossy(f.module.name(f.id)).into_owned();
    let translate = |&hone_edit::Remark { is_missed, name, location, ref text }| {
        let text = match pass {
            "loop-vectorize" if is_missed => format!("loop {text}"),
            "loop-vectorize" => text.replacen("vectorized", "vectorized loop", 1),
            _ => text.clone(),
        };
        let location = SourceLocation::of(f.ctx, location);
        Remark { pass: name_in_llvm(pass), name, is_missed, function: function(), text, location }
    };
    let mut remarks: Vec<Remark> = said.iter().map(translate).collect();
    if SUMMED_UP.contains(&pass) && f.has_acted.get() {
        let counts = Vec::from_iter(events.iter().map(|(event, count)| format!("{event} ({count})")));
        let subprogram = f.ctx.attachment(f.header.attachments, MdKind::DBG);
        remarks.push(Remark {
            pass: name_in_llvm(pass),
            name: "Summary",
            is_missed: false,
            function: function(),
            text: format!("{pass} in '{}': {}", function(), counts.join(", ")),
            location: subprogram.and_then(|subprogram| SourceLocation::of_subprogram(f.ctx, subprogram)),
        });
    }
    remarks
}
