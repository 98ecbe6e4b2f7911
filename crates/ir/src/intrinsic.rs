//! Target-independent intrinsics. Vendor intrinsics are ordinary declarations to hone.

mod signature;

pub use signature::SignatureError;

macro_rules! intrinsics {
    ($($variant:ident $name:literal $signature:literal $attrs:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($variant),* }

        pub(super) static TABLE: &[super::Row] =
            &[$(super::Row { intrinsic: Intrinsic::$variant, name: $name, signature: $signature, attrs: $attrs }),*];
    };
}

mod table;

pub use table::Intrinsic;
use table::TABLE;

struct Row {
    intrinsic: Intrinsic,
    name: &'static str,
    signature: &'static str,
    attrs: &'static str,
}

impl Intrinsic {
    pub fn all() -> impl Iterator<Item = Intrinsic> {
        TABLE.iter().map(|row| row.intrinsic)
    }

    /// The name without `llvm.` and without type suffixes.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    pub fn can_be_invoked(self) -> bool {
        let families = ["donothing", "seh.", "experimental.patchpoint", "coro.", "experimental.gc.statepoint"];
        families.iter().any(|start| self.name().starts_with(start))
    }

    /// Whether the first two arguments may be exchanged.
    pub fn is_commutative(self) -> bool {
        use Intrinsic::*;
        matches!(self, Smin | Smax | Umin | Umax | UaddSat | SaddSat | SmulFix | UmulFix | SmulFixSat | UmulFixSat)
            || matches!(self, UaddWithOverflow | SaddWithOverflow | UmulWithOverflow | SmulWithOverflow)
            || matches!(self, Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum | Fma | Fmuladd)
    }

    /// Whether it has a form on vectors, in which each lane of the result depends only on that lane of the arguments.
    pub fn is_lanewise(self) -> bool {
        use Intrinsic::*;
        matches!(self, Abs | Smin | Smax | Umin | Umax | Scmp | Ucmp | Ctpop | Ctlz | Cttz | Bswap | Bitreverse)
            || matches!(self, Fshl | Fshr | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat)
            || matches!(self, SmulFix | UmulFix | SmulFixSat | UmulFixSat | FptosiSat | FptouiSat | IsFpclass)
            || matches!(self, Fabs | Copysign | Sqrt | Fma | Fmuladd | Ldexp | Powi | Pow | Canonicalize)
            || matches!(self, Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum)
            || matches!(self, Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven | Lrint | Llrint)
            || matches!(self, Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh)
            || matches!(self, Exp | Exp2 | Exp10 | Log | Log2 | Log10)
    }

    /// Whether an argument of a [lanewise](Self::is_lanewise) intrinsic is one scalar for all lanes.
    pub fn has_scalar_argument(self, index: usize) -> bool {
        use Intrinsic::*;
        match self {
            Abs | Ctlz | Cttz | Powi | IsFpclass => index == 1,
            SmulFix | UmulFix | SmulFixSat | UmulFixSat => index == 2,
            _ => false,
        }
    }

    /// The inverse of [`name`](Self::name).
    pub fn from_name(name: &[u8]) -> Option<Intrinsic> {
        TABLE.binary_search_by(|row| row.name.as_bytes().cmp(name)).ok().map(|index| TABLE[index].intrinsic)
    }

    /// The intrinsic that a function's name claims to be, whatever type suffixes follow.
    pub fn of_function(name: &[u8]) -> Option<Intrinsic> {
        let full = name.strip_prefix(b"llvm.")?;
        let ends = (0..=full.len()).rev().filter(|&end| end == full.len() || full[end] == b'.');
        let (end, found) = ends.into_iter().find_map(|end| Some((end, Intrinsic::from_name(&full[..end])?)))?;
        (end == full.len() || found.is_overloaded()).then_some(found)
    }
}
