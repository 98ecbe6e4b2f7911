//! What `default<O2>` and its like stand for. `docs/pipelines.md` gives the reasons.

use crate::element::{Element, PassName, Unit};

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

    pub fn pipeline(self) -> Vec<Element<'static>> {
        let threshold = match self {
            OptLevel::O0 => return vec![pass("always-inline")],
            OptLevel::O1 | OptLevel::O2 => "threshold=225",
            OptLevel::O3 => "threshold=275",
            OptLevel::Os => "threshold=50",
            OptLevel::Oz => "threshold=5",
        };
        vec![
            pass("globaldce"),
            pass("inferattrs"),
            early_cleanup(),
            pass("ipsccp"),
            pass("deadargelim"),
            pass("globalopt"),
            pass("function-attrs"),
            list(Unit::Cgscc, [pass_with("inline", &[threshold]), cleanup_after_inlining(), pass("function-attrs")]),
            pass("elim-avail-extern"),
            pass("globaldce"),
            pass("globalopt"),
            list(Unit::Cgscc, [pass_with("inline-devirtualized", &[threshold]), self.optimization()]),
            pass("deadargelim"),
            pass("globaldce"),
            pass("constmerge"),
        ]
    }

    fn is_thorough(self) -> bool {
        self != OptLevel::O1
    }

    fn may_unroll(self) -> bool {
        matches!(self, OptLevel::O2 | OptLevel::O3)
    }

    /// For the functions that stay after inlining.
    fn optimization(self) -> Element<'static> {
        let late_cfg = [
            "forward-switch-cond",
            "switch-range-to-icmp",
            "switch-to-lookup",
            "no-keep-loops",
            "hoist-common-insts",
            "sink-common-insts",
        ];
        let passes = [
            pass("correlated-propagation"),
            pass("tailcallelim"),
            only_if(self.is_thorough(), pass("reassociate")),
            self.loop_passes(),
            pass("sroa"),
            only_if(self.is_thorough(), pass("gvn")),
            pass("memcpyopt"),
            pass("lower-constant-intrinsics"),
            pass_with("instcombine", &["incremental"]),
            pass("dse"),
            pass("adce"),
            only_if(self.may_unroll(), pass("loop-unroll")),
            pass_with("simplifycfg", &late_cfg),
            pass_with("instcombine", &["incremental"]),
        ];
        list(Unit::Function, passes)
    }

    fn loop_passes(self) -> Element<'static> {
        let unswitching: &[&str] = if self == OptLevel::O3 { &["nontrivial"] } else { &[] };
        let passes = [
            pass("loop-rotate"),
            pass("licm"),
            pass_with("simple-loop-unswitch", unswitching),
            pass("indvars"),
            pass("loop-idiom"),
            pass("loop-deletion"),
            only_if(self.may_unroll(), pass("loop-unroll-full")),
        ];
        list(Unit::Loop, passes)
    }
}

fn early_cleanup() -> Element<'static> {
    let passes =
        [pass("lower-expect"), pass_with("sroa", &["keep-copies"]), pass("lower-known-sizes"), pass("simplifycfg")];
    list(Unit::Function, passes)
}

/// Only cheap passes, since what is inlined gets them again in its caller.
fn cleanup_after_inlining() -> Element<'static> {
    let passes = [
        pass_with("sroa", &["keep-copies"]),
        pass_with("early-cse", &["memssa"]),
        pass_with("instcombine", &["incremental"]),
        pass("jump-threading"),
        pass_with("simplifycfg", &["switch-range-to-icmp"]),
    ];
    list(Unit::Function, passes)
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
