//! Counts words, searches a graph and runs chains of iterators, with the standard collections and two crates.

use indexmap::IndexMap;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};

/// The default has random keys, with which no two runs do the same work.
type Hasher = BuildHasherDefault<DefaultHasher>;

struct Random(usize);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % limit
    }
}

fn count_words(random: &mut Random) {
    let syllables = ["ka", "to", "mi", "sé", "ra", "lo", "un", "qui"];
    let mut word = |_| (0..=random.below(4)).map(|_| syllables[random.below(8)]).collect::<String>();
    let text = (0..100_000).map(&mut word).join(" ");
    let mut counts: IndexMap<&str, usize, Hasher> = IndexMap::default();
    text.split_whitespace().for_each(|word| *counts.entry(word).or_default() += 1);
    counts.sort_by(|word, count, other, other_count| other_count.cmp(count).then(word.cmp(other)));
    println!("words: {}, most often {:?}", counts.len(), counts.iter().take(3).collect_vec());

    let mut anagrams: HashMap<Vec<char>, Vec<String>, Hasher> = HashMap::default();
    for word in counts.keys() {
        anagrams.entry(word.chars().sorted().collect()).or_default().push(word.to_uppercase());
    }
    let pairs: BTreeSet<(&str, &str)> = text.split(' ').take(30_000).tuple_windows().collect();
    println!("anagrams: {:?}, pairs: {}", anagrams.values().map(Vec::len).minmax(), pairs.len());
}

struct Edge {
    to: usize,
    length: u32,
}

fn distances(graph: &[Vec<Edge>], start: usize) -> Vec<Option<u32>> {
    let mut found = vec![None; graph.len()];
    let mut queue = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((distance, node))) = queue.pop() {
        if found[node].is_none() {
            found[node] = Some(distance);
            queue.extend(graph[node].iter().map(|edge| Reverse((distance + edge.length, edge.to))));
        }
    }
    found
}

fn search_graph(random: &mut Random) {
    const NODES: usize = 30_000;
    let mut edge = || Edge { to: random.below(NODES), length: 1 + random.below(100) as u32 };
    let graph = (0..NODES).map(|_| std::iter::repeat_with(&mut edge).take(4).collect()).collect_vec();
    let mut histogram: BTreeMap<u32, usize> = BTreeMap::new();
    for distance in (0..4).flat_map(|start| distances(&graph, start)).flatten() {
        *histogram.entry(distance / 100).or_default() += 1;
    }
    println!("distances: {histogram:?}");
}

fn window_maxima(numbers: &[i64], width: usize) -> impl Iterator<Item = i64> {
    let mut candidates: VecDeque<usize> = VecDeque::new();
    numbers.iter().enumerate().map(move |(index, number)| {
        while candidates.back().is_some_and(|&last| numbers[last] <= *number) {
            candidates.pop_back();
        }
        candidates.push_back(index);
        if candidates[0] + width <= index {
            candidates.pop_front();
        }
        numbers[candidates[0]]
    })
}

fn edit_distance(a: &[i64], b: &[i64]) -> usize {
    let mut row = (0..=b.len()).collect_vec();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for j in 0..b.len() {
            let cost = (diagonal + usize::from(x % 4 != b[j] % 4)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], cost);
        }
    }
    row[b.len()]
}

fn chain_iterators(random: &mut Random) {
    let mut numbers = (0..400_000).map(|_| random.below(100_000) as i64 - 50_000).collect_vec();
    println!("maxima: {}", window_maxima(&numbers, 50).dedup().count());
    println!("edits: {}", edit_distance(&numbers[..1500], &numbers[1500..3000]));
    let rising = numbers.windows(3).filter(|three| three.is_sorted()).count();
    let products: i64 = numbers.iter().zip(numbers.iter().rev()).step_by(3).map(|(a, b)| a * b % 1000).sum();
    let runs = numbers.iter().chunk_by(|number| number.signum()).into_iter().map(|run| run.1.count()).max();
    println!("rising: {rising}, products: {products}, longest run: {runs:?}");
    let sums = numbers[..60].iter().combinations(3).map(|three| three.into_iter().sum::<i64>());
    println!("triples: {}", sums.filter(|sum| sum % 7 == 0).count());
    numbers.chunks_mut(50_000).for_each(<[i64]>::sort_unstable);
    let mut merged = numbers.chunks(50_000).kmerge().copied().collect_vec();
    merged.retain(|number| number % 3 != 0);
    merged.dedup();
    println!("found: {}", (0..100_000).filter(|number| merged.binary_search(number).is_ok()).count());
}

fn main() {
    let mut random = Random(42);
    count_words(&mut random);
    search_graph(&mut random);
    chain_iterators(&mut random);
}
