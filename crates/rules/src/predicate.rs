//! Comparison predicates as sets of outcomes, so that their algebra is bit arithmetic.

/// The outcomes for which a comparison is true, and how it orders its operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Predicate(pub u8);

const INTEGER_NAMES: [&str; 16] =
    ["", "eq", "ugt", "uge", "ult", "ule", "ne", "", "", "", "sgt", "sge", "slt", "sle", "", ""];
const FLOAT_NAMES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];

impl Predicate {
    pub const EQUAL: u8 = 1;
    pub const GREATER: u8 = 2;
    pub const LESS: u8 = 4;
    /// Signed for integers, true when unordered for floats.
    pub const SIGNED_OR_UNORDERED: u8 = 8;
    pub const FLOAT: u8 = 16;
    const OUTCOMES: u8 = Self::EQUAL | Self::GREATER | Self::LESS;

    pub fn all(float: bool) -> impl Iterator<Item = Self> {
        (0..16).map(move |bits| Self(bits | if float { Self::FLOAT } else { 0 })).filter(|p| !p.name().is_empty())
    }

    pub fn named(name: &str, float: bool) -> Option<Self> {
        Self::all(float).find(|predicate| predicate.name() == name)
    }

    pub fn name(self) -> &'static str {
        (if self.is_float() { FLOAT_NAMES } else { INTEGER_NAMES })[usize::from(self.0 % Self::FLOAT)]
    }

    pub fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }

    pub fn is_float(self) -> bool {
        self.has(Self::FLOAT)
    }

    /// Whether it tells less from greater.
    pub fn is_relational(self) -> bool {
        self.has(Self::LESS) != self.has(Self::GREATER)
    }

    pub fn swapped(self) -> Self {
        if self.is_relational() { Self(self.0 ^ (Self::LESS | Self::GREATER)) } else { self }
    }

    pub fn inverse(self) -> Self {
        let unordered = if self.is_float() { Self::SIGNED_OR_UNORDERED } else { 0 };
        Self(self.0 ^ (Self::OUTCOMES | unordered))
    }

    /// A relation with `bit` set or cleared; any other predicate as it is.
    pub fn with(self, bit: u8, set: bool) -> Self {
        if self.is_relational() { Self(self.0 & !bit | if set { bit } else { 0 }) } else { self }
    }
}
