//! Functions of integers and characters, and those that read numbers from constant text.
//!
//! ```llvm
//! isdigit(%c)  =>  zext (icmp ult (sub %c, 48), 10)
//! ffs(%x)      =>  select (icmp eq %x, 0), 0, (add cttz(%x), 1)
//! atoi("42")   =>  42
//! ```

use hone_edit::{Function, require};
use hone_ir::{
    Access, Align, Attr, AttrKind, AttrListData, BinaryOp, Flags, Float, Inst, IntPredicate, Intrinsic, Value,
};
use hone_num::Round;

use super::Call;

/// The bits of a NaN's payload that every format with a `nan` function has.
const PAYLOAD_BITS: u32 = 22;

pub(super) fn fold(c: &mut Call, name: &str, args: &[Value]) -> Option<Value> {
    match (name, args) {
        ("abs" | "labs" | "llabs", &[x]) if c.b.ty(x) == c.ty => {
            Some(c.b.intrinsic(Intrinsic::Abs, c.ty, Flags::NONE, &[x, Value::TRUE]))
        }
        ("ffs" | "ffsl" | "ffsll", &[x]) => {
            let ty = c.b.ty(x);
            let attrs = c.f().module.call_param_attrs(c.f().body, c.inst, 0);
            let is_one_value = attrs.iter().any(|attrs| attrs.has(AttrKind::NoUndef)) || c.f().facts().is_not_undef(x);
            let x = if is_one_value { x } else { c.b.freeze(x) };
            let zeros = c.b.intrinsic(Intrinsic::Cttz, ty, Flags::NONE, &[x, Value::TRUE]);
            let position = c.b.binary(BinaryOp::Add, Flags::NONE, zeros, c.ctx.uint(ty, 1));
            let position = c.b.resize(position, c.ty, false);
            let is_zero = c.equals(x, 0);
            Some(c.b.select(is_zero, c.int(0)?, position))
        }
        ("fls" | "flsl" | "flsll", &[x]) => {
            let ty = c.b.ty(x);
            let zeros = c.b.intrinsic(Intrinsic::Ctlz, ty, Flags::NONE, &[x, Value::FALSE]);
            let position = c.b.binary(BinaryOp::Sub, Flags::NONE, c.ctx.uint(ty, ty.int_width()?.into()), zeros);
            Some(c.b.resize(position, c.ty, false))
        }
        ("isdigit" | "isascii", &[x]) => {
            let (first, count) = if name == "isdigit" { (b'0'.into(), 10) } else { (0, 128) };
            let distance = c.b.binary(BinaryOp::Sub, Flags::NONE, x, c.int(first)?);
            let is_inside = c.b.icmp(IntPredicate::Ult, distance, c.int(count)?);
            Some(c.b.resize(is_inside, c.ty, false))
        }
        ("toascii", &[x]) => Some(c.b.binary(BinaryOp::And, Flags::NONE, x, c.int(0x7f)?)),
        ("atoi" | "atol" | "atoll", &[string]) => {
            parse(&c.text(string)?, 10, c.ty.int_width()?, true).and_then(|number| c.int(number))
        }
        ("strtol" | "strtoll" | "strtoul" | "strtoull", &[string, end, base]) => {
            require(c.ctx.is_zero(end) || c.f().facts_at(c.inst).is_non_zero(end))?;
            let text = c.text(string)?;
            let number = parse(&text, c.number(base)?, c.ty.int_width()?, !name.contains('u'))?;
            if !c.ctx.is_zero(end) {
                let rest = c.at(string, text.len() as u64)?;
                c.b.store(rest, end, Access::plain(Align::ONE));
            }
            c.int(number)
        }
        _ => None,
    }
}

/// The math functions that take a pointer.
///
/// ```llvm
/// nan("")               =>  NaN
/// remquo(5.0, 3.0, %q)  =>  store 2, %q; -1.0
/// ```
pub(super) fn fold_float(c: &mut Call, name: &str, args: &[Value]) -> Option<Value> {
    let format = c.ty.float_format()?;
    match (name, args) {
        ("nan", &[tag]) => {
            let text = c.text(tag)?;
            // What a tag means is the library's choice. glibc takes a number for the payload.
            let is_number =
                text.first().is_some_and(u8::is_ascii_digit) && c.f().memory().library().reads_nan_payloads();
            require(text.is_empty() || is_number)?;
            let payload = if is_number { parse(&text, 0, PAYLOAD_BITS, false)? } else { 0 };
            Some(c.ctx.float(c.ty, Float::from_bits(format, Float::nan(format).bits() | payload as u128)).into())
        }
        ("remquo", &[x, y, quotient]) if !c.f().env.strict => {
            let [x, y] = [x, y].map(|arg| c.ctx.as_float(arg).filter(|arg| arg.is_normal() && arg.is_computable()));
            let (x, y) = (x?, y?);
            let rest = x.remainder(y).exact().filter(|rest| !rest.is_subnormal())?;
            // Libraries agree only on three bits of the quotient.
            let is_quotient = |&count: &i64| {
                Float::from_f64(format, count as f64).mul_add(y, rest, Round::NearestTiesToEven).exact() == Some(x)
            };
            let count = (-7..=7).find(is_quotient)?;
            let int = c.f().memory().library().int();
            c.b.store(c.ctx.sint(int, count).into(), quotient, Access::plain(Align::ONE));
            Some(c.ctx.float(c.ty, rest).into())
        }
        _ => None,
    }
}

/// Without a place for the end, `strtol` keeps no pointer into its text.
pub(super) fn mark_uncaptured(f: &mut Function, name: &str, call: Inst) -> Option<Value> {
    require(name.starts_with("strto") && f.ctx.is_zero(f.body.operand(call, 1)))?;
    require(!f.module.call_param_has(f.body, call, 0, AttrKind::Captures))?;
    let mark = |attrs: &mut AttrListData| *attrs.param_mut(0) = f.ctx.with_attr(attrs.param(0), Attr::NO_CAPTURE);
    f.body.set_call_attrs(call, f.ctx.update_attrs(f.body.call_attrs(call), mark));
    Some(call.into())
}

/// The number that all of the text spells. What follows a number, or fails to be one, can depend on the locale.
fn parse(text: &[u8], base: u64, width: u32, is_signed: bool) -> Option<i64> {
    let text = str::from_utf8(text).ok()?.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, base) = match (unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")), base) {
        (Some(digits), 0 | 16) => (digits, 16),
        (None, 0) => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
        (_, 2..=36) => (unsigned, base as u32),
        _ => return None,
    };
    // Rust would take a second sign.
    require(!digits.starts_with('+'))?;
    let magnitude = i128::from(u64::from_str_radix(digits, base).ok()?);
    let number = if text.starts_with('-') { -magnitude } else { magnitude };
    let fits = if is_signed { (-1 << (width - 1)..1 << (width - 1)).contains(&number) } else { magnitude < 1 << width };
    fits.then_some(number as i64)
}
