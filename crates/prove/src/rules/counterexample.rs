//! A solver's model in words.

use super::instance::{Instance, Outcome};
use super::typing::Scalar;
use crate::semantics::float;
use crate::smt::Term;
use crate::solver::Solver;
use hone_num::{ApInt, Float};
use hone_rules::{Kind, Op, Predicate, Variant, flag};
use std::io;

fn constant(ty: Scalar, int: ApInt) -> String {
    let bits = int.low_u64();
    match ty {
        Scalar { pointer: true, width, .. } => {
            let [address, end, start] = [0, 1, 2].map(|field| int.extract(field * width, width).to_string_unsigned());
            let object = if int.is_negative() { "b" } else { "a" };
            format!("{ty} {address} of {width} bits, for object {object} from {start} to {end}")
        }
        Scalar { float: true, width, .. } => {
            format!("{ty} {} ({bits:#x})", Float::from_bits(float::format(width), bits.into()))
        }
        Scalar { width: 1, .. } => format!("i1 {}", bits != 0),
        _ if int.is_negative() => format!("{ty} {} ({} unsigned)", int.to_string_signed(), int.to_string_unsigned()),
        _ => format!("{ty} {}", int.to_string_unsigned()),
    }
}

pub(super) fn describe(
    solver: &mut Solver,
    variant: &Variant,
    instance: &Instance<'_>,
    source: Outcome,
) -> io::Result<String> {
    let rule = &variant.rule;
    let mut value = |term: Term| solver.bits(instance.s, term);
    let mut lines = Vec::new();
    if rule.vectors != 0 {
        let place = if rule.is_vector(0) { format!("in lane {} ", instance.lanes.checked) } else { String::new() };
        lines.push(format!("{place}with vectors of {}", instance.lanes.count));
    }
    for (id, node) in (0..).zip(rule.source()) {
        let (terms, ty) = (instance.terms(id), instance.scalar(node.ty));
        let name = match (variant.node_names[usize::from(id)].as_str(), node.kind) {
            ("", Kind::Instruction(operation)) => format!("the `{}`", operation.op.name()),
            ("", _) => continue,
            (name, _) => name.to_owned(),
        };
        let Kind::Instruction(operation) = node.kind else {
            let is_by_lanes = rule.is_vector(id) && node.kind == Kind::Input;
            for lane in 0..if is_by_lanes { instance.lanes.count } else { 1 } {
                let (terms, mut seen) = (&instance.nodes[instance.slot(id, lane)], Vec::new());
                for view in &terms.views {
                    seen.push(constant(ty, value(*view)?));
                }
                seen.dedup();
                let name = if is_by_lanes { format!("lane {lane} of {name}") } else { name.clone() };
                lines.push(match &seen[..] {
                    _ if value(terms.poison)?.is_one() => format!("{name} = {ty} poison"),
                    [only] => format!("{name} = {only}"),
                    _ => format!("{name} is undef, and the result's uses of it see {}", seen.join(", then ")),
                });
            }
            continue;
        };
        if let (Some(predicate), None) = (terms.predicate, rule.fixed_predicate(&operation)) {
            let kind = if operation.op == Op::FCmp { Predicate::FLOAT } else { 0 };
            lines.push(format!(
                "{name} has the predicate {}",
                Predicate(value(predicate)?.low_u64() as u8 | kind).name()
            ));
        }
        for bit in (0..flag::NAMES.len()).filter(|bit| operation.flags >> bit & 1 == 0) {
            if operation.op.flags() >> bit & 1 != 0 && value(terms.flags.get(1 << bit))?.is_one() {
                lines.push(format!("{name} has the flag {}", operation.op.flag_name(1 << bit)));
            }
        }
        if value(terms.poison)?.is_one() {
            lines.push(format!("{name} is poison by an attribute of the call, such as `range`"));
        }
    }
    for (side, outcome) in [("source", source), ("result", instance.result)] {
        lines.push(match () {
            () if value(outcome.undefined)?.is_one() => format!("the {side} has undefined behaviour"),
            () if value(outcome.value.poison)?.is_one() => format!("the {side} gives poison"),
            () => {
                format!("the {side} gives {}", constant(instance.scalar(rule.node(0).ty), value(outcome.value.bits)?))
            }
        });
    }
    Ok(lines.join("\n"))
}
