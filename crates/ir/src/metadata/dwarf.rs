//! DWARF's numbers, and the structure of debug expressions.

mod names;

pub use names::Names;

impl Names {
    pub fn name(self, number: u64) -> Option<&'static str> {
        self.entries().iter().find(|entry| u64::from(entry.0) == number).map(|entry| entry.1)
    }

    /// How wide a number of this family may be.
    pub fn bits(self) -> u32 {
        match self {
            Names::Tags | Names::Languages | Names::LanguageNames => 16,
            Names::Encodings | Names::Conventions | Names::MacroKinds => 8,
            Names::EmissionKinds | Names::NameTableKinds | Names::FixedPointKinds | Names::ChecksumKinds => 2,
            _ => 32,
        }
    }

    pub fn number(self, name: &[u8]) -> Option<u64> {
        self.entries().iter().find(|entry| entry.1.as_bytes() == name).map(|entry| entry.0.into())
    }
}

pub const OP_DEREF: u64 = 0x06;
pub const OP_CONSTU: u64 = 0x10;
pub const OP_CONSTS: u64 = 0x11;
const OP_SWAP: u64 = 0x16;
pub const OP_AND: u64 = 0x1a;
pub const OP_DIV: u64 = 0x1b;
pub const OP_MINUS: u64 = 0x1c;
pub const OP_MOD: u64 = 0x1d;
pub const OP_MUL: u64 = 0x1e;
pub const OP_OR: u64 = 0x21;
pub const OP_PLUS: u64 = 0x22;
pub const OP_PLUS_UCONST: u64 = 0x23;
pub const OP_SHL: u64 = 0x24;
pub const OP_SHR: u64 = 0x25;
pub const OP_SHRA: u64 = 0x26;
pub const OP_XOR: u64 = 0x27;
pub const OP_EQ: u64 = 0x29;
pub const OP_GE: u64 = 0x2a;
pub const OP_GT: u64 = 0x2b;
pub const OP_LE: u64 = 0x2c;
pub const OP_LT: u64 = 0x2d;
pub const OP_NE: u64 = 0x2e;
pub const OP_STACK_VALUE: u64 = 0x9f;
pub const OP_FRAGMENT: u64 = 0x1000;
pub const OP_CONVERT: u64 = 0x1001;
pub const OP_ENTRY_VALUE: u64 = 0x1003;
pub const OP_ARG: u64 = 0x1005;
const OP_EXTRACT_BITS_SEXT: u64 = 0x1006;
const OP_EXTRACT_BITS_ZEXT: u64 = 0x1007;
pub const ATE_SIGNED: u64 = 0x05;
pub const ATE_UNSIGNED: u64 = 0x07;

/// How many operands follow an operation, or `None` for one that expressions may not hold.
pub fn operand_count(operation: u64) -> Option<usize> {
    const BREGX: u64 = 0x92;
    Some(match operation {
        OP_FRAGMENT | OP_CONVERT | OP_EXTRACT_BITS_SEXT | OP_EXTRACT_BITS_ZEXT | BREGX => 2,
        // `breg0` to `breg31`, `regx`, `deref_size`, `LLVM_tag_offset`.
        OP_CONSTU | OP_CONSTS | OP_PLUS_UCONST | OP_ENTRY_VALUE | OP_ARG | 0x70..=0x90 | 0x94 | 0x1002 => 1,
        // Stack and arithmetic operations, `lit0`, `reg0` to `reg31`, `push_object_address`, `LLVM_implicit_pointer`.
        OP_DEREF
        | 0x12
        | 0x13
        | 0x14
        | 0x16..=0x22
        | 0x24..=0x27
        | 0x29..=0x2e
        | 0x30
        | 0x50..=0x6f
        | 0x97
        | 0x1004 => 0,
        OP_STACK_VALUE => 0,
        _ => return None,
    })
}

/// Each operation of an expression with its operands. The last may lack some if the expression is not valid.
pub fn operations(mut elements: &[u64]) -> impl Iterator<Item = (u64, &[u64])> {
    std::iter::from_fn(move || {
        let (&operation, rest) = elements.split_first()?;
        let operands;
        (operands, elements) = rest.split_at(operand_count(operation).unwrap_or(0).min(rest.len()));
        Some((operation, operands))
    })
}

/// The offset and size in bits of the part of a variable that an expression describes.
pub fn fragment(elements: &[u64]) -> Option<(u64, u64)> {
    operations(elements).find_map(|operation| match operation {
        (OP_FRAGMENT, &[offset, size]) => Some((offset, size)),
        _ => None,
    })
}

pub fn is_valid_expression(elements: &[u64]) -> bool {
    let mut position = 0;
    for (operation, operands) in operations(elements) {
        let rest = &elements[position + 1 + operands.len()..];
        let valid = match operation {
            _ if operand_count(operation) != Some(operands.len()) => false,
            // A register ends what can be checked.
            0x50..=0x8f => return true,
            OP_FRAGMENT => rest.is_empty(),
            OP_STACK_VALUE => matches!(rest, [] | [OP_FRAGMENT, ..]),
            OP_SWAP => elements.len() > 1,
            OP_ENTRY_VALUE => return operands == [1] && matches!(elements[..position], [] | [OP_ARG, 0]),
            _ => true,
        };
        if !valid {
            return false;
        }
        position += 1 + operands.len();
    }
    true
}
