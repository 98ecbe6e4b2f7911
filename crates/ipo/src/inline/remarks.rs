//! What the inliner says of each call that it judges.

use hone_edit::{Function, Remark};
use hone_ir::{AttrKind, GlobalId, Inst};

/// Why a call stays.
pub(super) enum Refusal {
    Forbidden,
    Incompatible,
    NotAtHand,
    TooLarge,
    /// Pricing has stopped at this limit, or at an instruction that cannot move.
    NoPlan(i64),
    TooCostly {
        price: i64,
        limit: i64,
    },
    Stack,
}

#[inline]
pub(super) fn refuse(f: &Function<'_>, call: Inst, callee: GlobalId, refusal: Refusal) {
    f.counters.remark(|| missed(f, call, callee, refusal));
}

/// An `alwaysinline` call has no price.
#[inline]
pub(super) fn announce(f: &Function<'_>, call: Inst, callee: GlobalId, price: Option<i64>) {
    f.counters.remark(|| {
        let cost = price.map_or_else(|| "always".to_owned(), |price| price.to_string());
        let text = format!("{} inlined into {} with (cost={cost})", quoted(f, callee), quoted(f, f.id));
        Remark::passed(if price.is_some() { "Inlined" } else { "AlwaysInline" }, f.body.location(call), text)
    });
}

#[cold]
fn missed(f: &Function<'_>, call: Inst, callee: GlobalId, refusal: Refusal) -> Remark {
    let (name, why) = match refusal {
        Refusal::Forbidden if f.module.call_has(f.body, call, AttrKind::NoInline) => {
            ("NeverInline", "it should never be inlined (cost=never): noinline".to_owned())
        }
        Refusal::Forbidden | Refusal::Incompatible => {
            ("NeverInline", "its code, linkage or attributes do not suit the caller (cost=never)".to_owned())
        }
        Refusal::NotAtHand => ("NotInlined", "it is too large, or in a cycle of calls with the caller".to_owned()),
        Refusal::TooLarge => ("TooCostly", "too costly to inline: it has too many instructions".to_owned()),
        Refusal::NoPlan(limit) => {
            ("TooCostly", format!("too costly to inline (threshold={limit}), or some of its code cannot move"))
        }
        Refusal::TooCostly { price, limit } => {
            ("TooCostly", format!("too costly to inline (cost={price}, threshold={limit})"))
        }
        Refusal::Stack => ("NeverInline", "it needs much stack, and the caller is recursive".to_owned()),
    };
    let text = format!("{} not inlined into {} because {why}", quoted(f, callee), quoted(f, f.id));
    Remark::missed(name, f.body.location(call), text)
}

fn quoted(f: &Function<'_>, id: GlobalId) -> String {
    format!("'{}'", String::from_utf8_lossy(f.module.name(id)))
}
