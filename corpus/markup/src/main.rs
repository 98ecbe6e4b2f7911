//! Parses generated Markdown and TOML, writes both out again, and reports errors.

use pulldown_cmark::{Event, Options, Parser, html};
use std::fmt::Write;
use toml::Table;

struct Random(usize);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % limit
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

const WORDS: &[&str] = &["plain", "words", "go", "on", "naïve", "and", "so", "forth,", "\"quoted\"", "--", "it's"];
const SPANS: &[&str] =
    &["*light*", "**bold _both_**", "`a < b`", "[link](/to \"title\")", "[named]", "&copy;", "<b>", "~~gone~~", "[^1]"];
const STARTS: &[&str] =
    &["", "", "\n", "\n## ", "> ", "- ", "  - [x] ", "1. ", "\n    ", "\n| a | b |\n|-|:-:|\n| x | "];
const VALUES: &[&str] = &[
    "-17_000",
    "0xdead_beef",
    "6.25e-2",
    "true",
    "\"tab\\t and \\u00e9\"",
    "'''\nmany\nlines'''",
    "2001-02-03T04:05:06Z",
    "[1, [2.5, 'three'], 4] # mixed",
    "{ x = 1, y.z = \"deep\" }",
];

fn markdown(random: &mut Random, lines: usize) -> String {
    let mut text = String::from("[named]: /somewhere\n\n[^1]: A note.\n\n");
    for _ in 0..lines {
        text += random.pick(STARTS);
        for _ in 0..=random.below(14) {
            let choices = if random.below(5) == 0 { SPANS } else { WORDS };
            text += random.pick(choices);
            text.push(' ');
        }
        text.push('\n');
    }
    text
}

fn settings(random: &mut Random, tables: usize) -> String {
    let mut text = String::new();
    for table in 0..tables {
        writeln!(text, "[group{}.\"table {table}\"]", random.below(40)).unwrap();
        for key in 0..random.below(12) {
            writeln!(text, "key-{key} = {}", random.pick(VALUES)).unwrap();
        }
    }
    text
}

fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf29ce484222325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3))
}

fn main() {
    let mut random = Random(42);
    let text = markdown(&mut random, 25_000);
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_SMART_PUNCTUATION;
    for options in [Options::empty(), extensions] {
        let mut page = String::new();
        html::push_html(&mut page, Parser::new_ext(&text, options));
        let elements = Parser::new_ext(&text, options).filter(|event| matches!(event, Event::Start(_))).count();
        println!("page: {elements} elements, {} bytes, {:016x}", page.len(), hash(&page));
    }

    let table: Table = settings(&mut random, 4000).parse().unwrap();
    let written = table.to_string();
    println!("settings: {:016x}, the same when read again: {}", hash(&written), written.parse() == Ok(table));
    for wrong in ["a = 1\na = 2", "a = [1, 2", "[table]\nkey = \"\\q\""] {
        print!("{}", wrong.parse::<Table>().unwrap_err());
    }
}
