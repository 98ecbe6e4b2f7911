//! Float literals, in both directions.

use hone_ir::{Float, FloatFormat};

/// How many bits of a double's significand are stored, and their mask.
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const FRACTION: u64 = (1 << FRACTION_BITS) - 1;

/// A literal as a value of `format`. The shorter formats may be written as doubles.
pub fn parse(text: &str, format: FloatFormat) -> Option<Float> {
    let literal = as_written(text)?;
    match (literal.format(), format) {
        (written, _) if written == format => Some(literal),
        (FloatFormat::Double, FloatFormat::Half | FloatFormat::BFloat | FloatFormat::Single) => narrow(literal, format),
        _ => None,
    }
}

fn as_written(text: &str) -> Option<Float> {
    let Some(hex) = text.strip_prefix("0x") else {
        if !text.contains('.') {
            return None;
        }
        let value = text.parse::<f64>().ok()?;
        return Some(Float::from_bits(FloatFormat::Double, value.to_bits().into()));
    };
    let (format, digits) = match hex.split_at_checked(1)? {
        ("H", digits) => (FloatFormat::Half, digits),
        ("R", digits) => (FloatFormat::BFloat, digits),
        ("K", digits) => (FloatFormat::X86Fp80, digits),
        ("L", digits) => (FloatFormat::Fp128, digits),
        ("M", digits) => (FloatFormat::PpcFp128, digits),
        _ => (FloatFormat::Double, hex),
    };
    let word =
        |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok().map(u128::from) };
    let bits = match format.bit_width() {
        // The low word comes first, if it is written in full.
        128 => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
            word(high)? << 64 | word(low)?
        }
        80 => {
            let (high, low) = digits.split_at_checked(4).unwrap_or((digits, ""));
            word(high)? << 64 | word(low)?
        }
        width => word(digits).filter(|bits| bits >> width == 0)?,
    };
    (!digits.is_empty()).then(|| Float::from_bits(format, bits))
}

/// A double as a shorter float, if nothing is lost. A NaN keeps its payload and stays signalling.
fn narrow(double: Float, format: FloatFormat) -> Option<Float> {
    if !f64::from_bits(double.bits() as u64).is_nan() {
        let (value, exact) = double.convert(format);
        return exact.then_some(value);
    }
    let payload = double.bits() & u128::from(FRACTION);
    let dropped = f64::MANTISSA_DIGITS - format.precision();
    let nan = Float::from_bits(format, Float::infinity(format).bits() | payload >> dropped);
    (payload.trailing_zeros() >= dropped).then(|| nan.with_sign(double.is_negative()))
}

pub fn spelling(value: Float) -> String {
    let bits = value.bits();
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    let double = match value.format() {
        FloatFormat::Half => return format!("0xH{bits:04X}"),
        FloatFormat::BFloat => return format!("0xR{bits:04X}"),
        FloatFormat::X86Fp80 => return format!("0xK{bits:020X}"),
        FloatFormat::Fp128 => return format!("0xL{low:016X}{high:016X}"),
        FloatFormat::PpcFp128 => return format!("0xM{low:016X}{high:016X}"),
        FloatFormat::Double => f64::from_bits(low),
        // Widening by hand keeps a NaN signalling.
        FloatFormat::Single if f32::from_bits(low as u32).is_nan() => {
            let (sign, payload) = (low >> 31, low & 0x7f_ffff);
            let added_bits = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
            f64::from_bits(sign << 63 | f64::INFINITY.to_bits() | payload << added_bits)
        }
        FloatFormat::Single => f32::from_bits(low as u32).into(),
    };
    short_decimal(double).unwrap_or_else(|| format!("0x{:X}", double.to_bits()))
}

/// The value in six digits, if LLVM prints it so: they must read back exactly.
fn short_decimal(value: f64) -> Option<String> {
    let exact = format!("{:.30e}", value.abs());
    let (digits, exponent) = exact.split_once('e')?;
    let is_cut_off = value != 0.0 && digits_before_rounding(value.abs(), exponent.parse().ok()?) <= 6;
    let text = if is_cut_off { format!("{}e{exponent}", &digits[..7]) } else { format!("{:.5e}", value.abs()) };
    if text.parse() != Ok(value.abs()) {
        return None;
    }
    let (digits, exponent) = text.split_once('e')?;
    let sign = if value.is_sign_negative() { "-" } else { "" };
    Some(format!("{sign}{digits}0e{:+03}", exponent.parse::<i32>().ok()?))
}

/// LLVM drops decimal digits by an estimate from the bit length before it rounds. Where that leaves only six, the value
/// is cut off and not rounded.
fn digits_before_rounding(value: f64, decimal_exponent: i32) -> i32 {
    let biased = (value.to_bits() >> FRACTION_BITS) as i32;
    let significand = value.to_bits() & FRACTION | u64::from(biased != 0) << FRACTION_BITS;
    // The value is a whole number once it is multiplied by so many fives and twos.
    let fives = (1075 - biased.max(1) - significand.trailing_zeros() as i32).max(0);
    let bit_length = (libm::log2(value) + f64::from(fives) * std::f64::consts::LOG2_10).floor() as i32 + 1;
    decimal_exponent + 1 + fives - (bit_length - 20).max(0) * 59 / 196
}
