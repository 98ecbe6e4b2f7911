//! How a function's float operations behave, as its attributes state it.

use crate::{Float, FloatFormat, Subnormals};

impl Subnormals {
    fn from_name(name: &str) -> Subnormals {
        match name {
            "" | "ieee" => Subnormals::Kept,
            "preserve-sign" => Subnormals::SignedZero,
            "positive-zero" => Subnormals::PositiveZero,
            _ => Subnormals::Dynamic,
        }
    }

    /// What `value` becomes, if that is known before the program runs.
    pub fn flush(self, value: Float) -> Option<Float> {
        match self {
            Subnormals::Kept => Some(value),
            _ if !value.is_subnormal() => Some(value),
            Subnormals::SignedZero => Some(Float::zero(value.format()).with_sign(value.is_negative())),
            Subnormals::PositiveZero => Some(Float::zero(value.format())),
            Subnormals::Dynamic => None,
        }
    }
}

/// One `denormal-fp-math` attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DenormalMode {
    pub results: Subnormals,
    pub inputs: Subnormals,
}

impl DenormalMode {
    /// Reads `results[,inputs]`. An unknown word promises nothing.
    pub fn parse(text: &str) -> DenormalMode {
        let (results, inputs) = text.split_once(',').unwrap_or((text, text));
        DenormalMode { results: Subnormals::from_name(results), inputs: Subnormals::from_name(inputs) }
    }

    pub fn is_ieee(self) -> bool {
        self == DenormalMode::default()
    }
}

/// The float environment of one function. The default is IEEE 754's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatEnv {
    /// `strictfp`: the rounding mode may differ, and exception flags may be read.
    pub strict: bool,
    general: DenormalMode,
    single: DenormalMode,
}

impl FloatEnv {
    /// Takes the values of `denormal-fp-math` and `denormal-fp-math-f32`.
    pub fn new(strict: bool, general: Option<&str>, single: Option<&str>) -> FloatEnv {
        let general = general.map(DenormalMode::parse).unwrap_or_default();
        FloatEnv { strict, general, single: single.map_or(general, DenormalMode::parse) }
    }

    pub fn denormals(self, format: FloatFormat) -> DenormalMode {
        if format == FloatFormat::Single { self.single } else { self.general }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mode_for_float_overrides_the_general_one() {
        let env = FloatEnv::new(false, Some("preserve-sign"), Some("ieee,dynamic"));
        let tiny = |format| -Float::smallest(format);
        let (double, single) = (env.denormals(FloatFormat::Double), env.denormals(FloatFormat::Single));
        assert_eq!(double.inputs.flush(tiny(FloatFormat::Double)), Some(-Float::zero(FloatFormat::Double)));
        assert_eq!(single.results.flush(tiny(FloatFormat::Single)), Some(tiny(FloatFormat::Single)));
        assert_eq!(single.inputs.flush(tiny(FloatFormat::Single)), None);
    }
}
