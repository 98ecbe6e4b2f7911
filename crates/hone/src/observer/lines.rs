//! A function as lines of text, and the difference between two states of it.

use hone_ir::{AttrList, Body, GlobalId, Map, Md, Module, Value};
use hone_text::Listing;

use crate::report::Mark;

/// How many unchanged lines stand on each side of a change.
const CONTEXT_LINES: usize = 2;

pub struct Line {
    /// The instruction or block; none for the header.
    value: Option<Value>,
    pub text: String,
    pub location: Md,
}

impl Line {
    fn indented(&self) -> String {
        format!("{}{}", if self.value.is_some_and(|value| value.as_inst().is_some()) { "  " } else { "" }, self.text)
    }
}

pub fn of_function(listing: &Listing, module: &Module, id: GlobalId, attrs: AttrList, body: &Body) -> Vec<Line> {
    let header = Line { value: None, text: listing.header(module, id, attrs, body), location: Md::NULL };
    let line = |value: Value| Line {
        value: Some(value),
        text: listing.line(module, body, value),
        location: value.as_inst().map_or(Md::NULL, |inst| body.location(inst)),
    };
    std::iter::once(header).chain(body.values().skip(body.args().len()).map(line)).collect()
}

/// Both lists, merged. A line is known by its handle, so it has at most one match, and the lines to keep are the
/// longest rising run of matches.
pub fn difference<'a>(before: &'a [Line], after: &'a [Line]) -> Vec<(Mark, &'a Line)> {
    let places: Map<Option<Value>, usize> =
        before.iter().enumerate().map(|(place, line)| (line.value, place)).collect();
    let old_place =
        |new: usize| places.get(&after[new].value).copied().filter(|&old| before[old].text == after[new].text);
    // For each length, the match that ends the best run so far; for each match, the one before it in its run.
    let (mut ends, mut previous) = (Vec::<(usize, usize)>::new(), vec![None; after.len()]);
    for (old, new) in (0..after.len()).filter_map(|new| Some((old_place(new)?, new))) {
        let length = ends.partition_point(|end| end.0 < old);
        previous[new] = ends[..length].last().copied();
        if length == ends.len() { ends.push((old, new)) } else { ends[length] = (old, new) }
    }
    let kept: Vec<_> = std::iter::successors(ends.last().copied(), |&(_, new)| previous[new]).collect();
    let (mut merged, mut next) = (Vec::new(), (0, 0));
    for (old, new) in kept.into_iter().rev().chain([(before.len(), after.len())]) {
        merged.extend(before[next.0..old].iter().map(|line| (Mark::Removed, line)));
        merged.extend(after[next.1..new].iter().map(|line| (Mark::Added, line)));
        merged.extend(after.get(new).map(|line| (Mark::Kept, line)));
        next = (old + 1, new + 1);
    }
    merged
}

pub fn whole(lines: &[Line]) -> Vec<(Mark, String)> {
    lines.iter().map(|line| (Mark::Kept, line.indented())).collect()
}

/// The changed lines and those near them.
pub fn abridged(merged: &[(Mark, &Line)]) -> Vec<(Mark, String)> {
    let is_near_change = |place: usize| {
        let near = &merged[place.saturating_sub(CONTEXT_LINES)..merged.len().min(place + CONTEXT_LINES + 1)];
        near.iter().any(|line| line.0 != Mark::Kept)
    };
    let mut shown: Vec<(Mark, String)> = Vec::new();
    for (place, (mark, line)) in merged.iter().enumerate() {
        if is_near_change(place) {
            shown.push((*mark, line.indented()));
        } else if shown.last().is_none_or(|last| last.0 != Mark::Gap) {
            shown.push((Mark::Gap, "...".to_owned()));
        }
    }
    shown
}
