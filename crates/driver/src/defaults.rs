//! What `default<O2>` and its like stand for. `docs/pipelines.md` gives the reasons.

use crate::element::{Element, PassName, Unit};

/// Where in a build a pipeline runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// On a file that goes straight to the back end.
    Compile,
    /// On a file that will be optimized again at the link.
    PreLink,
    /// On the whole program.
    Link,
    /// On one file, with what it has imported from the others.
    ThinLink,
}

pub const PHASES: [(&str, Phase); 5] = [
    ("default", Phase::Compile),
    ("lto-pre-link", Phase::PreLink),
    ("thinlto-pre-link", Phase::PreLink),
    ("lto", Phase::Link),
    ("thinlto", Phase::ThinLink),
];

impl Phase {
    pub fn from_name(name: &str) -> Option<Phase> {
        PHASES.iter().find(|phase| phase.0 == name).map(|phase| phase.1)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

impl OptLevel {
    pub fn from_name(name: &str) -> Option<OptLevel> {
        Some(match name {
            "O0" => OptLevel::O0,
            "O1" => OptLevel::O1,
            "O2" => OptLevel::O2,
            "O3" => OptLevel::O3,
            "Os" => OptLevel::Os,
            "Oz" => OptLevel::Oz,
            _ => return None,
        })
    }

    pub fn pipeline(self, phase: Phase) -> Vec<Element<'static>> {
        let type_tests = only_if(matches!(phase, Phase::Link | Phase::ThinLink), pass("drop-type-tests"));
        if self == OptLevel::O0 {
            let drop_imports = list(Unit::Module, [pass("elim-avail-extern"), pass("globaldce")]);
            return vec![
                pass("coro-early"),
                type_tests,
                list(Unit::Cgscc, [pass("always-inline"), pass("coro-split")]),
                pass("coro-cleanup"),
                only_if(phase == Phase::ThinLink, drop_imports),
            ];
        }
        let rest = if phase == Phase::PreLink { pass("globaldce") } else { self.after_inlining() };
        vec![pass("globaldce"), pass("inferattrs"), pass("coro-early"), type_tests, self.simplification(), rest]
    }

    fn threshold(self) -> &'static str {
        match self {
            OptLevel::O0 | OptLevel::O1 | OptLevel::O2 => "threshold=225",
            OptLevel::O3 => "threshold=275",
            OptLevel::Os => "threshold=50",
            OptLevel::Oz => "threshold=5",
        }
    }

    fn simplification(self) -> Element<'static> {
        let specialization: &[&str] = if self == OptLevel::O3 { &["func-spec"] } else { &[] };
        let bottom_up = [
            pass_with("inline", &[self.threshold()]),
            cleanup_after_inlining(self.may_unroll()),
            pass("coro-elide"),
            pass("coro-annotation-elide"),
            pass("function-attrs"),
            pass_with("coro-split", &["reuse-storage"]),
        ];
        let passes = [
            early_cleanup(),
            pass_with("ipsccp", specialization),
            pass("deadargelim"),
            pass("globalopt"),
            pass("function-attrs"),
            only_if(self.is_thorough(), pass("argpromotion")),
            list(Unit::Cgscc, bottom_up),
            pass("coro-cleanup"),
        ];
        list(Unit::Module, passes)
    }

    fn after_inlining(self) -> Element<'static> {
        let passes = [
            pass("elim-avail-extern"),
            pass("globaldce"),
            pass("globalopt"),
            pass("deadargelim"),
            pass("recompute-globalsaa"),
            list(Unit::Cgscc, [pass_with("inline-devirtualized", &[self.threshold()]), self.optimization()]),
            pass("deadargelim"),
            pass("globaldce"),
            pass("constmerge"),
            only_if(matches!(self, OptLevel::Os | OptLevel::Oz), pass("mergefunc")),
        ];
        list(Unit::Module, passes)
    }

    fn is_thorough(self) -> bool {
        self != OptLevel::O1
    }

    fn may_unroll(self) -> bool {
        matches!(self, OptLevel::O2 | OptLevel::O3)
    }

    /// For the functions that stay after inlining.
    fn optimization(self) -> Element<'static> {
        let thorough = |element| only_if(self.is_thorough(), element);
        let passes = [
            // The cleanup may have taken the address of a slot out of an aggregate or a phi.
            pass_with("sroa", &["keep-copies"]),
            after(&["sroa"], [combine()]),
            pass("correlated-propagation"),
            thorough(pass_with("constraint-elimination", &["on-evidence"])),
            thorough(pass("aggressive-instcombine")),
            pass("tailcallelim"),
            thorough(pass("reassociate")),
            self.loop_passes(),
            // A loop around a deleted one may now have a closed form.
            after(&["loop-deletion"], [pass("simplifycfg"), pass("licm"), pass("indvars"), pass("loop-deletion")]),
            pass("sroa"),
            thorough(pass("gvn")),
            pass("infer-address-spaces"),
            pass("memcpyopt"),
            pass("lower-constant-intrinsics"),
            thorough(after(&["loop-rotate", "licm"], [pass_with("sccp", &["on-evidence"])])),
            combine(),
            pass("drop-unnecessary-assumes"),
            pass("dse"),
            pass("adce"),
            thorough(second_loop_passes()),
            self.vectorizers(),
            only_if(self.may_unroll(), pass("loop-unroll")),
            after(&["loop-idiom"], [combine(), pass_with("early-cse", &["memssa"])]),
            after(&["loop-idiom", "loop-deletion"], [combine(), pass("dse")]),
            pass("div-rem-pairs"),
            late_simplifycfg(),
            combine(),
        ];
        list(Unit::Function, passes)
    }

    fn vectorizers(self) -> Element<'static> {
        let takes_any_loop = matches!(self, OptLevel::O2 | OptLevel::O3 | OptLevel::Os);
        let thorough = |element| only_if(self.is_thorough(), element);
        let passes = [
            pass_with("loop-vectorize", if takes_any_loop { &[] } else { &["vectorize-forced-only"] }),
            // It makes recurrences, which would stand in the vectorizer's way.
            thorough(after(&["loop-rotate", "licm", "indvars"], [pass("loop-load-elim")])),
            after(&["loop-vectorize"], [pass("early-cse"), combine(), pass("licm")]),
            thorough(pass("slp-vectorizer")),
            pass("vector-combine"),
            // With SSE, only an aligned load can be an operand of arithmetic.
            after(&["loop-vectorize", "slp-vectorizer"], [pass("infer-alignment")]),
        ];
        list(Unit::Function, passes)
    }

    fn loop_passes(self) -> Element<'static> {
        let unswitching: &[&str] = if self == OptLevel::O3 { &["nontrivial"] } else { &[] };
        let unrolling: &[&str] = if self == OptLevel::O3 { &["O3"] } else { &[] };
        let passes = [
            pass("loop-rotate"),
            pass("licm"),
            pass_with("simple-loop-unswitch", unswitching),
            pass("indvars"),
            pass("loop-idiom"),
            pass("loop-deletion"),
            only_if(self.may_unroll(), pass_with("loop-unroll-full", unrolling)),
        ];
        list(Unit::Loop, passes)
    }
}

/// For what forwarded loads and removed stores have laid open.
fn second_loop_passes() -> Element<'static> {
    let passes =
        [late_simplifycfg(), pass("licm"), pass("simple-loop-unswitch"), pass("loop-idiom"), pass("loop-deletion")];
    after(&["loop-rotate", "licm", "indvars"], passes)
}

fn late_simplifycfg() -> Element<'static> {
    let parameters = [
        "forward-switch-cond",
        "switch-range-to-icmp",
        "switch-to-lookup",
        "no-keep-loops",
        "hoist-common-insts",
        "sink-common-insts",
    ];
    pass_with("simplifycfg", &parameters)
}

fn early_cleanup() -> Element<'static> {
    let passes =
        [pass("lower-expect"), pass_with("sroa", &["keep-copies"]), pass("lower-known-sizes"), pass("simplifycfg")];
    list(Unit::Function, passes)
}

/// Only cheap passes, since what is inlined gets them again in its caller.
fn cleanup_after_inlining(may_unroll: bool) -> Element<'static> {
    let (sroa, cse) = (|| pass_with("sroa", &["keep-copies"]), || pass_with("early-cse", &["memssa"]));
    let simplifycfg = || pass_with("simplifycfg", &["switch-range-to-icmp"]);
    let passes = [
        sroa(),
        cse(),
        combine(),
        pass("jump-threading"),
        simplifycfg(),
        only_if(may_unroll, pass("loop-unroll-tiny")),
        after(&["loop-unroll-tiny"], [combine(), sroa(), cse(), combine(), simplifycfg()]),
    ];
    list(Unit::Function, passes)
}

fn combine() -> Element<'static> {
    pass_with("instcombine", &["incremental"])
}

fn after<const N: usize>(causes: &'static [&'static str], elements: [Element<'static>; N]) -> Element<'static> {
    Element::After(causes, elements.into())
}

fn pass(name: &'static str) -> Element<'static> {
    pass_with(name, &[])
}

fn pass_with(name: &'static str, parameters: &[&str]) -> Element<'static> {
    Element::Pass(PassName { name, parameters: (!parameters.is_empty()).then(|| parameters.join(";")) })
}

fn list<const N: usize>(unit: Unit, elements: [Element<'static>; N]) -> Element<'static> {
    Element::List(unit, elements.into())
}

fn only_if(is_wanted: bool, element: Element<'static>) -> Element<'static> {
    if is_wanted { element } else { Element::Nothing }
}
