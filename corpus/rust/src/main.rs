//! Searches a generated log with regular expressions, passes the findings through JSON, and unwinds from panics.

use regex::{Regex, RegexSet};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::panic;

fn generate(lines: usize) -> String {
    let mut seed: usize = 42;
    let mut below = |limit: usize| {
        seed = seed * 48271 % 2147483647;
        seed % limit
    };
    let mut log = String::new();
    for _ in 0..lines {
        let method = ["GET", "PUT", "POST", "delete"][below(4)];
        let page = ["index", "καλημέρα", "straße", "api/v2/items", "search"][below(5)];
        let (host, id, status, time) = (below(256), below(10000), [200, 200, 301, 404, 500][below(5)], below(90000));
        writeln!(log, "10.0.{host}.7 {method} /{page}?id={id:x} {status} {:.3}ms", time as f64 / 128.0).unwrap();
    }
    log
}

fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf29ce484222325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3))
}

fn main() {
    let log = generate(30000);
    for pattern in [r"\b[45]0\d\b", r"(?i)DELETE|straße", r"\p{Greek}+", r"(?m)^10\.0\.2\d{2}.*?500", r"(a|b"] {
        match Regex::new(pattern) {
            Ok(regex) => println!("{pattern}: {} matches", regex.find_iter(&log).count()),
            Err(error) => println!("{error}"),
        }
    }
    let set = RegexSet::new([r"PUT.*404", r"id=[a-f]+ ", r"\.000ms$"]).unwrap();
    println!("set: {}", log.lines().map(|line| set.matches(line).iter().count()).sum::<usize>());
    let masked = Regex::new(r"(\d+)\.(\d+)ms").unwrap().replace_all(&log, "$2/$1");
    println!("replace: {:016x}", hash(&masked));

    let entry = Regex::new(r"(?m)^(\S+) (\w+) /([^?]+)\S+ (\d+) ([\d.]+)ms$").unwrap();
    let mut pages: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for (_, [host, method, page, status, time]) in entry.captures_iter(&log).map(|found| found.extract()) {
        let (status, time) = (status.parse::<u16>().unwrap(), time.parse::<f64>().unwrap());
        pages.entry(page).or_default().push(json!({"from": [host, method], "status": status, "time": time}));
    }
    for (page, entries) in &mut pages {
        entries.sort_by(|a, b| a["time"].as_f64().partial_cmp(&b["time"].as_f64()).unwrap());
        println!("{page}: {} entries, median {}", entries.len(), entries[entries.len() / 2]);
    }
    let document = json!(pages);
    let text = serde_json::to_string_pretty(&document).unwrap();
    let round_trips = serde_json::from_str::<Value>(&text).unwrap() == document;
    println!("json: {} bytes, hash {:016x}, round trip {round_trips}", text.len(), hash(&text));
    println!("{}", serde_json::from_str::<Value>(&text[..1000]).unwrap_err());

    panic::set_hook(Box::new(|_| {}));
    let panics = log.lines().take(2000).filter(|line| panic::catch_unwind(|| line.to_uppercase().remove(45)).is_err());
    println!("panics: {}", panics.count());
}
