//! Attributes of functions, calls, parameters and results.

use hone_ir::AttrKind::*;
use hone_ir::{Align, Attr, AttrKind, AttrList, AttrSet, MemoryLocation, ModRef, Places, Type};

use crate::{ALL_FLOAT_CLASSES, Checked, Known, Verifier, fail, require};

const EXCLUSIVE_ON_VALUES: &[&[AttrKind]] = &[
    &[ByVal, InAlloca, Preallocated, StructRet, Nest, ByRef],
    &[ByVal, InAlloca, Preallocated, InReg, Nest, ByRef],
    &[ReadNone, ReadOnly, WriteOnly],
    &[Writable, ReadNone, ReadOnly],
    &[InAlloca, ReadOnly],
    &[StructRet, Returned],
    &[ZExt, SExt, NoExt],
];

/// A function has at most one attribute of each group.
pub const EXCLUSIVE_ON_FUNCTIONS: &[&[AttrKind]] = &[
    &[NoInline, AlwaysInline],
    &[OptNone, OptSize],
    &[OptNone, MinSize],
    &[OptDebug, OptNone],
    &[OptDebug, OptSize],
    &[OptDebug, MinSize],
    &[SanitizeRealtime, SanitizeRealtimeBlocking],
];

/// At most one parameter has each of these.
const ON_ONE_PARAMETER: [AttrKind; 6] = [Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError];

const DENORMAL_MODES: &[&str] = &["", "ieee", "preserve-sign", "positive-zero", "dynamic"];

impl Verifier<'_> {
    fn exclusive(&self, set: AttrSet, groups: &[&[AttrKind]]) -> Checked {
        let attrs = &self.ctx[set];
        for group in groups.iter().filter(|_| attrs.iter().len() > 1) {
            let mut present = group.iter().filter(|&&kind| attrs.has(kind));
            if let (Some(first), Some(second)) = (present.next(), present.next()) {
                return fail(format!(
                    "the attributes '{}' and '{}' cannot stand together",
                    first.name(),
                    second.name()
                ));
            }
        }
        Ok(())
    }

    /// What holds for an attribute wherever it stands.
    fn attribute(&self, attr: &Attr, place: Places) -> Checked {
        let Some(kind) = attr.kind() else { return Ok(()) };
        let valid = match *attr {
            _ if !kind.places().contains(place) => {
                return fail(format!("the attribute '{}' does not apply here", kind.name()));
            }
            Attr::Int(AttrKind::Align | AlignStack, bytes) => Align::from_bytes(bytes).is_some(),
            Attr::Int(Dereferenceable | DereferenceableOrNull, bytes) => bytes != 0,
            Attr::Int(NoFpClass, classes) => (1..=ALL_FLOAT_CLASSES).contains(&classes),
            Attr::Int(UwTable, kind) => matches!(kind, 1 | 2),
            // Four pairs of bits, in each of which the higher implies the lower.
            Attr::Int(Captures, bits) => bits < 256 && bits >> 1 & 0x55 & !bits == 0,
            Attr::Int(AllocKind, bits) => is_valid_alloc_kind(bits),
            Attr::Int(VScaleRange, bits) => {
                let (least, most) = (bits >> 32, bits & 0xffff_ffff);
                least.is_power_of_two() && (most == 0 || (most.is_power_of_two() && least <= most))
            }
            Attr::Type(ByVal | ByRef | InAlloca | Preallocated, ty) if place == Places::PARAM => {
                self.ctx.is_sized(ty) && self.module.layout().scaled_alloc_size(ty).min < 1 << 32
            }
            Attr::Range(ref range) => range.0 != range.1 || range.0.is_zero(),
            Attr::Initializes(ref ranges) => {
                !ranges.is_empty() && ranges.iter().flat_map(|range| [range.0, range.1]).is_sorted_by(|a, b| a < b)
            }
            _ => true,
        };
        if valid { Ok(()) } else { fail(format!("the attribute '{}' has an invalid value", kind.name())) }
    }

    fn value_attrs(&mut self, set: AttrSet, ty: Type, place: Places) -> Checked {
        if set.is_empty() || !self.known.insert(Known::ValueAttrs(set, ty, place)) {
            return Ok(());
        }
        for attr in self.ctx[set].iter() {
            self.attribute(attr, place)?;
            if let Some(kind) = attr.kind().filter(|_| !self.ctx.attr_fits_type(attr, ty)) {
                return fail(format!("the attribute '{}' does not fit this type", kind.name()));
            }
        }
        let is_alone = || self.ctx[set].iter().all(|attr| matches!(attr.kind(), Some(ImmArg | Range)));
        require(!self.ctx[set].has(ImmArg) || is_alone(), "'immarg' can stand only with 'range'")?;
        self.exclusive(set, EXCLUSIVE_ON_VALUES)
    }

    /// The attributes of a function of type `ty`, or of a call with arguments of the types `args`.
    pub(crate) fn attribute_list(&mut self, list: AttrList, ty: Type, args: &[Type], is_intrinsic: bool) -> Checked {
        let (ctx, signature) = (self.ctx, self.ctx.signature(ty));
        if *args == *signature.params && !self.known.insert(Known::AttrList(list, ty, is_intrinsic)) {
            return Ok(());
        }
        let list = &ctx[list];
        require(list.params.len() <= args.len(), "an attribute stands after the last parameter")?;
        self.value_attrs(list.result, signature.result, Places::RESULT)?;
        let mut seen = 0u128;
        for (index, (&set, &ty)) in list.params.iter().zip(args).enumerate().filter(|(_, (set, _))| !set.is_empty()) {
            self.value_attrs(set, ty, Places::PARAM)?;
            let attrs = &ctx[set];
            let has = |kind| attrs.has(kind);
            for kind in ON_ONE_PARAMETER.into_iter().filter(|&kind| has(kind)) {
                if seen >> kind as u32 & 1 != 0 {
                    return fail(format!("only one parameter can be '{}'", kind.name()));
                }
                seen |= 1 << kind as u32;
            }
            require(
                is_intrinsic || !(has(ImmArg) || has(ElementType)),
                "only intrinsics take 'immarg' and 'elementtype'",
            )?;
            let is_castable =
                || ty == signature.result || ctx.is_valid_cast(hone_ir::CastOp::BitCast, ty, signature.result);
            require(!has(Returned) || is_castable(), "a 'returned' parameter must have the type of the result")?;
            require(
                !has(StructRet) || index < 2 || (is_intrinsic && index >= signature.params.len()),
                "'sret' must be on the first or second parameter",
            )?;
            let count = if index < signature.params.len() { signature.params.len() } else { args.len() };
            require(!has(InAlloca) || index + 1 == count, "'inalloca' must be on the last parameter")?;
            let may_write = || ctx[list.function].memory().at(MemoryLocation::Arguments).contains(ModRef::WRITE);
            require(!has(Writable) || may_write(), "'writable' needs a function that may write its arguments' memory")?;
        }
        if let Some(packed) = ctx[list.function].int(AllocSize) {
            let is_int = |index: u64| signature.params.get(index as usize).is_some_and(|param| param.is_int());
            require(
                is_int(packed >> 32) && (packed as u32 == u32::MAX || is_int(packed & 0xffff_ffff)),
                "'allocsize' must name integer parameters",
            )?;
        }
        if self.known.insert(Known::FunctionAttrs(list.function)) { self.function_attrs(list.function) } else { Ok(()) }
    }

    fn function_attrs(&self, set: AttrSet) -> Checked {
        let (ctx, attrs) = (self.ctx, &self.ctx[set]);
        attrs.iter().try_for_each(|attr| self.attribute(attr, Places::FUNCTION))?;
        self.exclusive(set, EXCLUSIVE_ON_FUNCTIONS)?;
        require(!attrs.has(OptNone) || attrs.has(NoInline), "'optnone' needs 'noinline'")?;
        match attrs.strings().find(|&(key, value)| !is_valid_string(&ctx[key], &String::from_utf8_lossy(&ctx[value]))) {
            Some((key, _)) => fail(format!("the attribute \"{}\" has an invalid value", ctx[key].escape_ascii())),
            None => Ok(()),
        }
    }
}

/// A function does exactly one of `alloc`, `realloc` and `free`. Only the first two can say more of the memory.
fn is_valid_alloc_kind(bits: u64) -> bool {
    const ACTIONS: u64 = 0b111;
    const FREE: u64 = 0b100;
    const UNINITIALIZED_AND_ZEROED: u64 = 0b1_1000;
    const ALL: u64 = 0b11_1111;
    let action = bits & ACTIONS;
    let is_contradictory = bits & UNINITIALIZED_AND_ZEROED == UNINITIALIZED_AND_ZEROED;
    bits <= ALL && action.is_power_of_two() && !is_contradictory && (action != FREE || bits == FREE)
}

fn is_valid_string(key: &[u8], value: &str) -> bool {
    match key {
        b"frame-pointer" => matches!(value, "all" | "non-leaf" | "none" | "reserved" | "non-leaf-no-reserve"),
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            value.splitn(2, ',').all(|mode| DENORMAL_MODES.contains(&mode))
        }
        b"patchable-function-prefix" | b"patchable-function-entry" | b"warn-stack-size" => value.parse::<u32>().is_ok(),
        b"sign-return-address" => matches!(value, "none" | "all" | "non-leaf"),
        b"sign-return-address-key" => matches!(value, "a_key" | "b_key"),
        b"alloc-variant-zeroed" | b"patchable-function-entry-section" => !value.is_empty(),
        b"less-precise-fpmad"
        | b"no-infs-fp-math"
        | b"no-inline-line-tables"
        | b"no-jump-tables"
        | b"no-nans-fp-math"
        | b"no-signed-zeros-fp-math"
        | b"profile-sample-accurate"
        | b"use-sample-profile" => matches!(value, "" | "true" | "false"),
        _ => true,
    }
}
