//! The C library as one function may use it: which calls have their standard meaning, and which may be made.
//!
//! A pass that makes a library call, or an intrinsic that a back end may turn into one, asks [`Library::may_call`].

mod abi;
mod table;

use std::sync::LazyLock;

use hone_ir::{AttrKind, Body, CallingConv, Context, Global, Inst, Linkage, Map, Module, TailKind, Type};
use table::{Availability, FUNCTIONS, MATH_FUNCTIONS, MAX_NAME_LENGTH, Row};

use crate::triple::Triple;

/// They differ from C's only for floats.
const ARM_CONVENTIONS: [CallingConv; 3] = [CallingConv(66), CallingConv(67), CallingConv(68)];

/// It is cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    module: &'a Module,
    ctx: &'a Context,
    /// The function whose calls are asked about.
    caller: Option<&'a Global>,
}

/// A row of the tables, as a name selects it.
#[derive(Clone, Copy)]
struct Entry {
    /// For a math function, that of its `double` form.
    name: &'static str,
    prototype: &'static str,
    availability: Availability,
    /// Of a math function.
    precision: Option<Precision>,
}

#[derive(Clone, Copy, PartialEq)]
enum Precision {
    Float,
    Double,
    LongDouble,
}

impl Entry {
    fn new((name, prototype, availability): Row, precision: Option<Precision>) -> Entry {
        Entry { name, prototype, availability, precision }
    }

    fn is_variadic(self) -> bool {
        self.prototype.ends_with('.')
    }

    fn named(name: &[u8]) -> Option<Entry> {
        static BY_NAME: LazyLock<Map<Vec<u8>, Entry>> = LazyLock::new(|| Entry::all().collect());
        // Old glibc headers use such names under fast-math.
        let finite = name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"_finite"));
        let name = finite.unwrap_or(name);
        if name.len() > MAX_NAME_LENGTH {
            return None;
        }
        BY_NAME.get(name).copied().filter(|entry| finite.is_none() || entry.precision.is_some())
    }

    /// Each under its name. Of two with one name, the later counts.
    fn all() -> impl Iterator<Item = (Vec<u8>, Entry)> {
        let forms = [("l", Precision::LongDouble), ("f", Precision::Float), ("", Precision::Double)];
        let math = forms.into_iter().flat_map(|(suffix, precision)| {
            let named = move |&row: &Row| ([row.0, suffix].concat().into(), Entry::new(row, Some(precision)));
            MATH_FUNCTIONS.iter().map(named)
        });
        math.chain(FUNCTIONS.iter().map(|&row| (row.0.into(), Entry::new(row, None))))
    }
}

impl<'a> Library<'a> {
    #[inline]
    pub fn new(module: &'a Module, caller: Option<&'a Global>) -> Library<'a> {
        Library { module, ctx: module.ctx(), caller }
    }

    fn triple(&self) -> Triple<'a> {
        Triple::of(self.module)
    }

    /// The name of the library function that a call calls; for a math function, that of its `double` form.
    pub fn callee(&self, body: &Body, call: Inst) -> Option<&'static str> {
        if body.intrinsic(call).is_some() {
            return None;
        }
        let site = body.call_site(call)?;
        let callee = self.module.callee(body, call)?;
        if self.module[callee].linkage.is_local() {
            return None;
        }
        let name = self.module.name(callee);
        let entry = Entry::named(name).filter(|&entry| self.has_prototype(entry, site.ty))?;
        let is_opted_out = self.module.call_has(body, call, AttrKind::NoBuiltin)
            && !self.ctx.function_attrs(site.attrs).has(AttrKind::Builtin);
        // A call made in its place would have C's convention.
        let is_like_c = site.conv == CallingConv::C
            || ARM_CONVENTIONS.contains(&site.conv) && entry.precision.is_none() && !self.triple().is_system(&["ios"]);
        let is_plain = is_like_c && site.tail != TailKind::MustTail && site.bundles.is_empty();
        (is_plain && !is_opted_out && self.is_builtin(name, entry)).then_some(entry.name)
    }

    /// Whether the name has its standard meaning on this target, and no `-fno-builtin` takes that away.
    fn is_builtin(&self, name: &[u8], entry: Entry) -> bool {
        let triple = self.triple();
        let is_reserved = match entry.availability {
            Availability::C | Availability::Linux | Availability::AsWritten => true,
            Availability::Unix => !triple.is_windows() && !triple.is_system(&["ps4", "ps5"]),
            Availability::FreeBsd => triple.is_system(&["freebsd"]),
            Availability::Bcmp => triple.has_glibc_or_musl() || triple.is_system(&["freebsd", "solaris"]),
        };
        let forbids = |key: &[u8]| key == b"no-builtins" || key.strip_prefix(b"no-builtin-") == Some(name);
        let is_forbidden = self.caller.is_some_and(|caller| {
            self.ctx.function_attrs(caller.attrs()).strings().any(|(key, _)| forbids(&self.ctx[key]))
        });
        is_reserved && !is_forbidden && !triple.is_device()
    }

    /// Whether a program links with the function.
    fn exists(&self, entry: Entry) -> bool {
        let triple = self.triple();
        let is_in_library = match entry.availability {
            Availability::C | Availability::Unix | Availability::Bcmp | Availability::FreeBsd => true,
            Availability::Linux => triple.has_glibc_or_musl(),
            Availability::AsWritten => false,
        };
        let is_microsoft = || triple.is_windows() && !triple.is_system(&["gnu", "mingw"]);
        let is_missing = match (entry.name, entry.precision) {
            _ if triple.is_arch(&["bpf"]) => true,
            (_, Some(_)) if triple.is_arch(&["avr"]) => true,
            // Microsoft's headers have these as inline functions.
            ("ldexp" | "fabs", Some(Precision::Float)) => triple.is_windows(),
            (_, Some(Precision::Float)) => triple.is_x86_32() && is_microsoft(),
            (_, Some(Precision::LongDouble)) => is_microsoft(),
            // The symbols of the standard ones have a suffix there.
            ("fputs" | "fwrite", _) => triple.is_x86_32() && triple.is_system(&["darwin", "macos"]),
            _ => false,
        };
        is_in_library && !is_missing
    }

    /// Whether what the module says of the name stands against a new call. If it implements the function, the call
    /// could end in the caller again, as when the loop in `memset`, or in a function that `memset` calls, becomes a
    /// call of `memset`. And a weak reference may stay null.
    fn is_claimed(&self, name: &str) -> bool {
        let name = self.ctx.symbol(name);
        let claims = |global: &Global| match global.linkage {
            Linkage::AvailableExternally => false,
            linkage => !global.is_declaration() || linkage == Linkage::ExternWeak,
        };
        self.caller.is_some_and(|caller| caller.name() == name)
            || self.module.lookup(name).is_some_and(|id| claims(&self.module[id]))
    }

    /// Whether a call of this function may be made where the program has none.
    pub fn may_call(&self, name: &str) -> bool {
        let Some(entry) = Entry::named(name.as_bytes()) else { return false };
        self.is_builtin(name.as_bytes(), entry) && self.exists(entry) && !self.is_claimed(name)
    }

    /// Apple's library lacks it, though the name has its meaning there.
    pub fn has_memrchr(&self) -> bool {
        self.triple().has_glibc_or_musl()
    }

    /// Whether `nan("5")` has the payload 5. musl and Microsoft's library ignore the text.
    pub fn reads_nan_payloads(&self) -> bool {
        let triple = self.triple();
        triple.is_system(&["linux"]) && triple.is_system(&["gnu"]) && !triple.is_arch(&["mips"])
    }

    /// The form of a math function that serves a type, or each lane of it.
    pub fn math_name(&self, name: &str, ty: Type) -> String {
        let suffix = match self.ctx.scalar_bits(ty) {
            Some(..64) => "f",
            Some(64) => "",
            _ => "l",
        };
        format!("{name}{suffix}")
    }

    /// [`may_call`](Self::may_call) for a math function, by the name of its `double` form.
    pub fn may_call_math(&self, name: &str, ty: Type) -> bool {
        self.may_call(&self.math_name(name, ty))
    }
}
