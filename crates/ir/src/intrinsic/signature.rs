//! Matches function types against the table of intrinsics, and derives names and attributes from it.
//!
//! A signature lists the results, a colon, then the parameters; several results are a literal struct.
//!
//! | Word | Type |
//! |---|---|
//! | `i32`, `double`, `ptr`, `token`, `metadata` | itself; `...` makes the function variadic |
//! | `int`, `float` | overloaded: an integer or float, or a vector of them |
//! | `vector`, `pointer`, `any` | overloaded |
//! | `pointersN` | overloaded: a vector of pointers as long as overload N |
//! | `=N`, `laneN` | overload N, and its lane type |
//! | `likeN/i1` | `i1` in the shape of overload N |
//! | `partN/k` | overload N with a k-th of the lanes |
//!
//! `+word` adds an attribute to a value. Function attributes are keywords, or `plain` (calls nothing back, frees
//! nothing, does not synchronize or unwind, returns), `pure` (plain, speculatable, no memory), `total` (pure, makes no
//! poison), and limits on memory: `nothing`, `reads`, `writes`, `arguments`, `hidden`, `arguments-and-hidden`.

use smallvec::SmallVec;

use super::{Intrinsic, TABLE};
use crate::{
    ApInt, Attr, AttrKind, AttrList, AttrListData, Context, Lanes, MemoryEffects, MemoryLocation, ModRef, Type,
};

/// The part of a function type that does not fit an intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureError {
    Result,
    Parameters,
}

fn type_word(value: &str) -> &str {
    value.split('+').next().unwrap_or(value)
}

fn is_overload(word: &str) -> bool {
    matches!(word, "int" | "float" | "vector" | "pointer" | "any") || word.starts_with("pointers")
}

fn fits(ctx: &Context, word: &str, ty: Type, overloads: &[Type]) -> Option<bool> {
    let (head, argument) = word.split_once('/').unwrap_or((word, ""));
    let stem = head.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = head[stem.len()..].parse::<u32>().ok();
    let overload = || overloads.get(number? as usize).copied();
    Some(match stem {
        "i" => ty == Type::int(number?),
        "double" => ty == Type::DOUBLE,
        "ptr" => ty == Type::PTR,
        "token" => ty == Type::TOKEN,
        "metadata" => ty == Type::METADATA,
        "int" => ctx.scalar(ty).is_int(),
        "float" => ctx.scalar(ty).is_float(),
        "vector" => ty.is_vector(),
        "pointer" => ty.is_pointer(),
        "any" => true,
        "pointers" => ctx.scalar(ty).is_pointer() && ctx.lanes(ty)? == ctx.lanes(overload()?)?,
        "=" => ty == overload()?,
        "lane" => ty == ctx.as_vector(overload()?)?.0,
        "like" => ctx.scalar(ty) == Type::I1 && ctx.lanes(ty) == ctx.lanes(overload()?),
        "part" => {
            let (lane, lanes) = ctx.as_vector(ty)?;
            let parts = argument.parse::<u32>().ok()?;
            ctx.as_vector(overload()?)? == (lane, Lanes { min: lanes.min.checked_mul(parts)?, ..lanes })
        }
        _ => unreachable!("{word} is not in the notation of signatures"),
    })
}

impl Intrinsic {
    fn results_and_params(self) -> (SmallVec<[&'static str; 2]>, SmallVec<[&'static str; 8]>) {
        let (results, params) = TABLE[self as usize].signature.split_once(':').expect("a signature has a colon");
        (results.split_ascii_whitespace().collect(), params.split_ascii_whitespace().collect())
    }

    pub fn is_overloaded(self) -> bool {
        TABLE[self as usize].signature.split(' ').map(type_word).any(is_overload)
    }

    /// The types that the intrinsic's name spells out when it has the function type `ty`.
    pub fn overloads(self, ctx: &Context, ty: Type) -> Result<SmallVec<[Type; 4]>, SignatureError> {
        let signature = ctx.signature(ty);
        let (results, mut params) = self.results_and_params();
        let result_types = match results.len() {
            1 => std::slice::from_ref(&signature.result),
            0 if signature.result == Type::VOID => &[],
            len => {
                let fields = ctx.as_struct(signature.result).filter(|data| data.name.is_none() && !data.packed);
                &fields.filter(|data| len > 1 && data.fields.len() == len).ok_or(SignatureError::Result)?.fields
            }
        };
        let variadic = params.last() == Some(&"...");
        params.truncate(params.len() - usize::from(variadic));
        if variadic != signature.variadic || params.len() != signature.params.len() {
            return Err(SignatureError::Parameters);
        }
        let words = results.iter().chain(&params).map(|value| type_word(value));
        let mut pairs = words.zip(result_types.iter().chain(&signature.params).copied());
        let overloads: SmallVec<[Type; 4]> =
            pairs.clone().filter(|pair| is_overload(pair.0)).map(|pair| pair.1).collect();
        match pairs.position(|(word, ty)| fits(ctx, word, ty, &overloads) != Some(true)) {
            None => Ok(overloads),
            Some(index) if index < results.len() => Err(SignatureError::Result),
            Some(_) => Err(SignatureError::Parameters),
        }
    }

    /// The full name of the declaration with the function type `ty`.
    pub fn mangled_name(self, ctx: &Context, ty: Type) -> Result<String, SignatureError> {
        let mut name = format!("llvm.{}", self.name());
        for overload in self.overloads(ctx, ty)? {
            name.push('.');
            ctx.mangle(overload, &mut name);
        }
        Ok(name)
    }

    /// The attributes of the declaration with the function type `ty`, which must fit the intrinsic.
    pub fn attributes(self, ctx: &Context, ty: Type) -> AttrList {
        let signature = ctx.signature(ty);
        let (results, params) = self.results_and_params();
        let of_value =
            |value: &str, ty: Type| ctx.attr_set(value.split('+').skip(1).map(|word| value_attr(ctx, word, ty)));
        ctx.attr_list(AttrListData {
            function: ctx.attr_set(function_attrs(TABLE[self as usize].attrs)),
            result: results.first().map(|value| of_value(value, signature.result)).unwrap_or_default(),
            params: params.iter().zip(&signature.params).map(|(value, &ty)| of_value(value, ty)).collect(),
        })
    }
}

fn flag(word: &str) -> Attr {
    Attr::Flag(AttrKind::from_name(word).expect("the table names real attributes"))
}

fn value_attr(ctx: &Context, word: &str, ty: Type) -> Attr {
    let bound =
        |text: &str| ApInt::from_i64(ctx.int_width(ty).unwrap_or(1), text.parse().expect("a bound is a number"));
    match word.strip_prefix("range/").and_then(|bounds| bounds.split_once('/')) {
        Some((low, high)) => Attr::Range(Box::new((bound(low), bound(high)))),
        None if word == "nocapture" => Attr::NO_CAPTURE,
        None => flag(word),
    }
}

fn function_attrs(words: &str) -> Vec<Attr> {
    let [arguments, hidden] = [MemoryLocation::Arguments, MemoryLocation::Inaccessible]
        .map(|place| MemoryEffects::only(place, ModRef::all()));
    let mut attrs = Vec::new();
    let mut memory = MemoryEffects::UNKNOWN;
    for word in words.split_ascii_whitespace() {
        let (flags, limit) = match word {
            "plain" => ("nocallback nofree nosync nounwind willreturn", MemoryEffects::UNKNOWN),
            "pure" | "total" => ("nocallback nofree nosync nounwind willreturn speculatable", MemoryEffects::NONE),
            "nothing" => ("", MemoryEffects::NONE),
            "reads" => ("", MemoryEffects::READ_ONLY),
            "writes" => ("", MemoryEffects::WRITE_ONLY),
            "arguments" => ("", arguments),
            "hidden" => ("", hidden),
            "arguments-and-hidden" => ("", arguments | hidden),
            keyword => (keyword, MemoryEffects::UNKNOWN),
        };
        attrs.extend(flags.split_ascii_whitespace().map(flag));
        attrs.extend((word == "total").then_some(Attr::Flag(AttrKind::NoCreateUndefOrPoison)));
        memory = memory & limit;
    }
    attrs.extend((memory != MemoryEffects::UNKNOWN).then(|| Attr::memory(memory)));
    attrs
}
