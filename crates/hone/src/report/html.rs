//! The report as one page. It has no script and loads nothing.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::{Mark, Report, Revision};

/// Text from the module or the user.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&html_escape::encode_quoted_attribute(self.0))
    }
}

struct Page<'a>(&'a Report);

impl Report {
    /// A web page that needs no other file: time and instructions by pass, the rules that fired, and the history of
    /// the functions that [`RunOptions::html`](crate::RunOptions::html) chose.
    pub fn to_html(&self) -> String {
        Page(self).to_string()
    }
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (report, name) = (self.0, Text(&self.0.module));
        let added: isize = report.passes.values().map(|pass| pass.instructions_added).sum();
        let (before, after) = (report.instructions_at_start, report.instructions_at_start.saturating_add_signed(added));
        let time: f64 = report.passes.values().map(|pass| pass.time.as_secs_f64() * 1e3).sum();
        write!(
            f,
            r##"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name} - hone</title><style>{}</style></head><body>
<h1>{name}</h1>
<p id="summary"><b>{before}</b> instructions became <b>{after}</b> in {} passes, which took {time:.1} ms summed over threads.</p>
<nav><a href="#passes">Passes</a> <a href="#rules">Rules and events</a> <a href="#functions">Functions</a></nav>
<div class="tables">"##,
            include_str!("style.css"),
            report.passes.len(),
        )?;
        self.passes(f)?;
        self.rules(f)?;
        f.write_str("</div>")?;
        self.functions(f)?;
        f.write_str("</body></html>\n")
    }
}

/// A number in front of a bar as long as its share of `most`.
fn bar_cell(f: &mut Formatter<'_>, value: f64, most: f64, decimals: usize) -> fmt::Result {
    let percent = if most > 0.0 { 100.0 * value / most } else { 0.0 };
    write!(f, r#"<td class="number bar" style="--share:{percent:.0}%">{value:.decimals$}</td>"#)
}

impl Page<'_> {
    fn passes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(
            r#"<section id="passes"><h2>Passes</h2><table><thead><tr><th class="number">#</th><th>Pass</th>
<th class="number">Time, ms</th><th class="number">Functions changed</th><th class="number">Change</th>
<th class="number">Instructions after</th></tr></thead><tbody>"#,
        )?;
        let passes = &self.0.passes;
        let sizes = passes.values().scan(self.0.instructions_at_start as isize, |size, pass| {
            *size += pass.instructions_added;
            Some(*size as f64)
        });
        let largest = sizes.clone().fold(0.0, f64::max);
        let longest = passes.values().map(|pass| pass.time).max().unwrap_or_default();
        for ((position, pass), size) in passes.iter().zip(sizes) {
            let (added, changed) = (pass.instructions_added, pass.functions_changed);
            let class = if changed == 0 { r#" class="idle""# } else { "" };
            write!(f, r#"<tr{class}><td class="number">{}</td><td>{}</td>"#, position + 1, Text(pass.name))?;
            bar_cell(f, pass.time.as_secs_f64() * 1e3, longest.as_secs_f64() * 1e3, 2)?;
            let added = if added == 0 { "0".to_owned() } else { format!("{added:+}") };
            write!(f, r#"<td class="number">{changed}</td><td class="number">{added}</td>"#)?;
            bar_cell(f, size, largest, 0)?;
            writeln!(f, "</tr>")?;
        }
        f.write_str("</tbody></table></section>")
    }

    fn rules(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(
            r#"<section id="rules"><h2>Rules and events</h2><table><thead><tr><th>Pass</th><th>Rule or event</th>
<th class="number">Count</th></tr></thead><tbody>"#,
        )?;
        let mut rows: Vec<_> = self.0.statistics().collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.2));
        for (pass, event, count) in &rows {
            write!(f, "<tr><td>{}</td><td>{}</td>", Text(pass), Text(event))?;
            bar_cell(f, *count as f64, rows[0].2 as f64, 0)?;
            writeln!(f, "</tr>")?;
        }
        f.write_str("</tbody></table></section>")
    }

    fn functions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(r#"<section id="functions"><h2>Functions</h2>"#)?;
        let mut functions = BTreeMap::<&str, Vec<&Revision>>::new();
        self.0.history.iter().for_each(|revision| functions.entry(&revision.function).or_default().push(revision));
        if functions.is_empty() {
            f.write_str("<p>No function was chosen.</p>")?;
        }
        let open_if = |is_open: bool| if is_open { " open" } else { "" };
        for (index, (name, revisions)) in functions.iter().enumerate() {
            write!(f, r#"<details class="function"{}><summary>{}</summary>"#, open_if(index == 0), Text(name))?;
            for Revision { title, lines, .. } in revisions {
                let [removed, added] =
                    [Mark::Removed, Mark::Added].map(|mark| lines.iter().filter(|line| line.0 == mark).count());
                write!(f, "<details{}><summary>{}", open_if(removed + added > 0), Text(title))?;
                if removed + added > 0 {
                    write!(f, r#" <small>{removed} removed, {added} added</small>"#)?;
                }
                f.write_str("</summary><pre>")?;
                for (mark, line) in lines {
                    let (element, sign) = match mark {
                        Mark::Kept => ("span", ' '),
                        Mark::Removed => ("del", '-'),
                        Mark::Added => ("ins", '+'),
                        Mark::Gap => ("i", ' '),
                    };
                    write!(f, "<{element}>{sign} {}</{element}>", Text(line))?;
                }
                writeln!(f, "</pre></details>")?;
            }
            f.write_str("</details>")?;
        }
        f.write_str("</section>")
    }
}
