//! Reads a data layout string.

use super::{Alignments, DataLayout, PointerSpec};
use crate::table::OnceTable;
use crate::{Align, Context};

fn number(text: &str, what: &str, bits: u32) -> Result<u32, String> {
    let parsed = text.parse::<u32>().ok().filter(|&value| value >> bits == 0 && !text.starts_with('+'));
    parsed.ok_or_else(|| format!("{what} must be an integer of at most {bits} bits"))
}

fn size(text: &str) -> Result<u32, String> {
    Some(number(text, "a size", 24)?).filter(|&bits| bits != 0).ok_or_else(|| "a size must not be zero".into())
}

fn alignment(text: &str) -> Result<Align, String> {
    let bits = number(text, "an alignment", 16)?;
    let align = Align::from_bytes((bits / 8).into()).filter(|_| bits % 8 == 0);
    align.ok_or_else(|| "an alignment must be 8 times a power of two".into())
}

fn alignments(abi: Align, preferred: Option<&&str>) -> Result<Alignments, String> {
    let preferred = preferred.map_or(Ok(abi), |text| alignment(text))?;
    if preferred < abi {
        return Err("a preferred alignment cannot be less than the ABI alignment".into());
    }
    Ok(Alignments { abi, preferred })
}

/// From sizes, ABI alignments and preferred alignments, all in bits.
fn defaults(specs: &[(u32, u32, u32)]) -> Vec<(u32, Alignments)> {
    let align = |bits: u32| Align::from_log2((bits / 8).ilog2());
    specs
        .iter()
        .map(|&(bits, abi, preferred)| (bits, Alignments { abi: align(abi), preferred: align(preferred) }))
        .collect()
}

impl DataLayout {
    /// The layout of a module that states none.
    pub fn empty(ctx: &Context) -> DataLayout {
        let word = Align::from_log2(3);
        let align = Alignments { abi: word, preferred: word };
        DataLayout {
            ctx: ctx.clone(),
            text: String::new(),
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            global_address_space: 0,
            stack_align: None,
            function_pointer_align: None,
            legal_ints: Vec::new(),
            ints: defaults(&[(8, 8, 8), (16, 16, 16), (32, 32, 32), (64, 32, 64)]),
            floats: defaults(&[(16, 16, 16), (32, 32, 32), (64, 64, 64), (128, 128, 128)]),
            vectors: defaults(&[(64, 64, 64), (128, 128, 128)]),
            aggregates: Alignments { abi: Align::ONE, preferred: word },
            pointers: vec![PointerSpec { address_space: 0, bits: 64, index_bits: 64, align, non_integral: false }],
            structs: OnceTable::default(),
            alloc_sizes: OnceTable::default(),
        }
    }

    pub fn parse(ctx: &Context, text: &str) -> Result<DataLayout, String> {
        let mut layout = DataLayout { text: text.into(), ..DataLayout::empty(ctx) };
        let mut non_integral = Vec::new();
        for spec in text.split('-').filter(|_| !text.is_empty()) {
            let parts: Vec<&str> = spec.split(':').collect();
            layout.apply(&parts, &mut non_integral).map_err(|why| format!("invalid data layout at '{spec}': {why}"))?;
        }
        for address_space in non_integral {
            layout.set_pointer(PointerSpec { address_space, non_integral: true, ..*layout.pointer(address_space) });
        }
        Ok(layout)
    }

    fn set_pointer(&mut self, spec: PointerSpec) {
        match self.pointers.iter_mut().find(|known| known.address_space == spec.address_space) {
            Some(known) => *known = spec,
            None => self.pointers.push(spec),
        }
    }

    /// Takes in one specification, which has been split at its colons.
    fn apply(&mut self, parts: &[&str], non_integral: &mut Vec<u32>) -> Result<(), String> {
        let (letter, argument) = parts[0].split_at_checked(1).ok_or("a specification starts with a letter")?;
        let address_space = |text| number(text, "an address space", 24);
        match (letter, argument, &parts[1..]) {
            ("e" | "E", "", []) => self.big_endian = letter == "E",
            ("m", "", ["e" | "l" | "o" | "m" | "x" | "w" | "a"]) | ("s", ..) => {}
            ("A", _, []) => self.alloca_address_space = address_space(argument)?,
            ("P", _, []) => self.program_address_space = address_space(argument)?,
            ("G", _, []) => self.global_address_space = address_space(argument)?,
            ("S", _, []) => self.stack_align = Some(alignment(argument)?),
            ("F", _, []) if argument.starts_with(['i', 'n']) => {
                self.function_pointer_align = Some((alignment(&argument[1..])?, argument.starts_with('n')));
            }
            ("n", "i", spaces @ [_, ..]) => {
                for space in spaces {
                    let space = Some(address_space(space)?).filter(|&space| space != 0);
                    non_integral.push(space.ok_or("address space 0 cannot be non-integral")?);
                }
            }
            ("n", _, rest) => {
                for text in [argument].iter().chain(rest) {
                    self.legal_ints.push(size(text)?);
                }
            }
            ("a", "" | "0", [abi, preferred @ ..]) if preferred.len() < 2 => {
                let abi = if *abi == "0" { Align::ONE } else { alignment(abi)? };
                self.aggregates = alignments(abi, preferred.first())?;
            }
            ("i" | "f" | "v", _, [abi, preferred @ ..]) if preferred.len() < 2 => {
                let (bits, align) = (size(argument)?, alignments(alignment(abi)?, preferred.first())?);
                if letter == "i" && bits == 8 && align.abi != Align::ONE {
                    return Err("i8 must be aligned to 8 bits".into());
                }
                let specs = match letter {
                    "i" => &mut self.ints,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                specs.retain(|spec| spec.0 != bits);
                specs.insert(specs.partition_point(|spec| spec.0 < bits), (bits, align));
            }
            ("p", _, [bits, abi, rest @ ..]) if rest.len() < 3 => {
                // As in `pu5(name)`: `u` marks an unstable representation, and `e` external state.
                let unnamed = argument.split_once('(').map_or(argument, |(space, _name)| space);
                let space = unnamed.trim_start_matches(['u', 'e']);
                let non_integral = space.len() < unnamed.len();
                let address_space = if space.is_empty() { 0 } else { address_space(space)? };
                let (bits, align) = (size(bits)?, alignments(alignment(abi)?, rest.first())?);
                let index_bits = rest.get(1).map_or(Ok(bits), |text| size(text))?;
                if index_bits > bits || bits > crate::ApInt::MAX_WIDTH {
                    return Err("an index cannot be wider than its pointer, nor a pointer than an integer".into());
                }
                if non_integral && address_space == 0 {
                    return Err("address space 0 cannot be non-integral".into());
                }
                self.set_pointer(PointerSpec { address_space, bits, index_bits, align, non_integral });
            }
            _ => return Err("unknown or malformed specification".into()),
        }
        Ok(())
    }
}
