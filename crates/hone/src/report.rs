//! What a run recorded.

#[cfg(feature = "reports")]
mod html;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use hone_ir::{Context, Field, Md};

use crate::Validation;

/// What the [`RunOptions`](crate::RunOptions) asked for. All but the times is the same on any number of threads.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) module: String,
    pub(crate) instructions_at_start: usize,
    /// By place in the pipeline.
    pub(crate) passes: BTreeMap<usize, PassRecord>,
    pub(crate) statistics: BTreeMap<(&'static str, String), u64>,
    pub(crate) log: Vec<u8>,
    pub(crate) rewrites: Vec<Rewrite>,
    pub(crate) remarks: Vec<Remark>,
    pub(crate) graphs: Vec<Graph>,
    pub(crate) verdicts: Vec<(&'static str, String, Validation)>,
    pub(crate) history: Vec<Revision>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PassRecord {
    pub name: &'static str,
    pub time: Duration,
    pub functions_changed: usize,
    pub instructions_added: isize,
}

/// A function as it came in or went out, or what one pass made of it.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "reports"), expect(dead_code))]
pub(crate) struct Revision {
    pub function: String,
    pub title: String,
    pub lines: Vec<(Mark, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Kept,
    Removed,
    Added,
    /// Stands for kept lines that are not shown.
    Gap,
}

impl Report {
    /// The time in each pass, summed over all threads, the longest first.
    pub fn times(&self) -> Vec<(&str, Duration)> {
        let mut by_name = BTreeMap::<&str, Duration>::new();
        self.passes.values().for_each(|pass| *by_name.entry(pass.name).or_default() += pass.time);
        let mut times: Vec<_> = by_name.into_iter().collect();
        times.sort_by_key(|pass| std::cmp::Reverse(pass.1));
        times
    }

    /// A pass, something that it did, and how often.
    pub fn statistics(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        self.statistics.iter().map(|((pass, event), &count)| (*pass, event.as_str(), count))
    }

    /// Text for people, from `print_after_all`, `dumps`, `bisect_limit` and passes such as `print<loops>`.
    pub fn log(&self) -> &[u8] {
        &self.log
    }

    /// The rewrites that `explain` recorded. Those of one function are in the order in which they happened.
    pub fn rewrites(&self) -> &[Rewrite] {
        &self.rewrites
    }

    /// What `remarks` recorded. Those on one function are in the order in which they were made.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// What `dot-cfg` and its like have drawn. The library writes no file for them.
    pub fn graphs(&self) -> &[Graph] {
        &self.graphs
    }

    /// A pass, a function that it changed, and what `validate` found.
    pub fn verdicts(&self) -> impl Iterator<Item = (&str, &str, &Validation)> {
        self.verdicts.iter().map(|(pass, function, verdict)| (*pass, function.as_str(), verdict))
    }

    pub(crate) fn add_to_pass(&mut self, position: usize, more: PassRecord) {
        let pass = self.passes.entry(position).or_default();
        (pass.name, pass.time) = (more.name, pass.time + more.time);
        pass.functions_changed += more.functions_changed;
        pass.instructions_added += more.instructions_added;
    }

    pub(crate) fn absorb(&mut self, other: Report) {
        other.passes.into_iter().for_each(|(position, pass)| self.add_to_pass(position, pass));
        other.statistics.into_iter().for_each(|(event, count)| *self.statistics.entry(event).or_default() += count);
        self.log.extend(other.log);
        self.rewrites.extend(other.rewrites);
        self.remarks.extend(other.remarks);
        self.graphs.extend(other.graphs);
        self.verdicts.extend(other.verdicts);
        self.history.extend(other.history);
    }
}

/// One firing of a rule, a remark on a loop, or all that a pass without rules did to a function. It displays as
/// `--explain` prints it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewrite {
    /// The function's name as the text format spells it, with `@`.
    pub function: String,
    /// The pass.
    pub pass: String,
    /// The rule or fold, by the name that [`Rules::without`](crate::Rules::without) takes.
    pub rule: Option<String>,
    /// Without a rule: what the pass says that it did, and how often.
    pub events: Vec<(String, u64)>,
    /// What `loop-vectorize` chose for a loop, or why it left the loop alone. Such an entry has no lines.
    pub remark: Option<String>,
    /// The lines that went.
    pub before: Vec<String>,
    /// The lines that came. `%a = %b` says that the uses of `%a` now use `%b`.
    pub after: Vec<String>,
    /// Where the code came from, if it has debug info.
    pub location: Option<SourceLocation>,
}

impl Rewrite {
    pub(crate) fn blank(function: &str, pass: &str) -> Rewrite {
        let (rule, events, remark, before, after, location) = Default::default();
        Rewrite { function: function.to_owned(), pass: pass.to_owned(), rule, events, remark, before, after, location }
    }
}

/// What a pass has done at some place, or why it has not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The pass, by the name that LLVM's remarks have for it.
    pub pass: &'static str,
    /// The kind, such as `Inlined`.
    pub name: &'static str,
    /// Whether it says why something was not done.
    pub is_missed: bool,
    /// The function's name, without `@` or quotes.
    pub function: String,
    /// For people.
    pub text: String,
    /// The place, if the code has debug info.
    pub location: Option<SourceLocation>,
}

/// A graph in the language of Graphviz.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Graph {
    /// The pass that has drawn it.
    pub pass: &'static str,
    /// The name of the function, or its number if it has none. For `dot-callgraph`, the name of the module.
    pub subject: String,
    /// The text of a `.dot` file.
    pub dot: String,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// The file, within the directory that the debug info gives for it.
    pub file: String,
    /// From 1.
    pub line: u64,
    /// From 1; 0 if it is not known.
    pub column: u64,
}

impl SourceLocation {
    pub(crate) fn of(ctx: &Context, location: Md) -> Option<SourceLocation> {
        let [line, column] = [Field::Line, Field::Column].map(|field| ctx.number_of(ctx.field(location, field)));
        SourceLocation::in_scope(ctx, ctx.field(location, Field::Scope), line, column)
    }

    /// Where a function starts.
    pub(crate) fn of_subprogram(ctx: &Context, subprogram: Md) -> Option<SourceLocation> {
        SourceLocation::in_scope(ctx, subprogram, ctx.number_of(ctx.field(subprogram, Field::Line)), 0)
    }

    fn in_scope(ctx: &Context, scope: Md, line: u64, column: u64) -> Option<SourceLocation> {
        let node = ctx.field(scope, Field::File);
        let text = |field| ctx.md_as_bytes(ctx.field(node, field)).map(String::from_utf8_lossy);
        let (directory, name) =
            (text(Field::Directory).unwrap_or_default(), text(Field::Filename).filter(|_| line != 0)?);
        let file = std::path::Path::new(&*directory).join(&*name).display().to_string();
        Some(SourceLocation { file, line, column })
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.replace(char::is_control, " "), self.line, self.column)
    }
}

impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.function, self.pass)?;
        self.rule.iter().chain(&self.remark).try_for_each(|text| write!(f, ": {text}"))?;
        for (index, (event, count)) in self.events.iter().enumerate() {
            write!(f, "{} {event} ({count})", if index == 0 { ":" } else { "," })?;
        }
        self.location.iter().try_for_each(|location| write!(f, " at {location}"))?;
        self.before.iter().try_for_each(|line| write!(f, "\n  - {line}"))?;
        self.after.iter().try_for_each(|line| write!(f, "\n  + {line}"))
    }
}
