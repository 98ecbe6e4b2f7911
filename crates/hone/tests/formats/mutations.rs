//! A damaged file gives an error or a valid module, and never a panic.

use crate::*;

const MUTANTS_PER_FILE: usize = 1500;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

fn mutate(original: &[u8], random: &mut Random) -> Vec<u8> {
    let (mut bytes, at) = (original.to_vec(), random.below(original.len()));
    let words: Vec<&[u8]> = original.split_inclusive(|byte| b" ,".contains(byte)).collect();
    match random.below(8) {
        0 => bytes.truncate(at),
        1 => drop(bytes.remove(at)),
        2 => bytes[at] = random.below(256) as u8,
        3 | 4 if original.is_ascii() => {
            let (mut edited, place) = (words.clone(), random.below(words.len()));
            edited[place] = words[random.below(words.len())];
            bytes = edited.concat();
        }
        _ => bytes[at] ^= 1 << random.below(8),
    }
    bytes
}

#[test]
fn damaged_files_are_refused_or_valid() {
    let (context, mut random) = (context(1, 0), Random(1));
    for sample in SAMPLES {
        for original in [sample.into(), llvm(&["opt-22"], sample).unwrap(), read(sample).unwrap().to_bitcode().unwrap()]
        {
            let mut accepted = 0;
            for _ in 0..MUTANTS_PER_FILE {
                let Ok(mut module) = read_in(&context, mutate(&original, &mut random)) else { continue };
                accepted += 1;
                let text = module.to_string();
                for written in [text.clone().into_bytes(), module.to_bitcode().unwrap()] {
                    read_in(&context, written)
                        .map(drop)
                        .unwrap_or_else(|error| panic!("{error}\nin what hone wrote:\n{text}"));
                }
            }
            assert!((1..MUTANTS_PER_FILE).contains(&accepted));
        }
    }
}
