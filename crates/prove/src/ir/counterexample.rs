//! A solver's model in words.

use std::collections::HashMap;
use std::io;

use hone_ir::Type;

use super::execute::Run;
use super::refine::Claims;
use crate::semantics::{Value, float};
use crate::smt::{FALSE, Term};
use crate::solver::Solver;

/// Whether what `describe` said has undef in an argument.
pub(crate) fn has_undef_argument(words: &str) -> bool {
    words.lines().filter_map(|line| line.rsplit_once(" = ")).any(|(_, value)| value.contains("undef"))
}

/// The arguments, both results, and the first claim that fails.
pub(super) fn describe(
    solver: &mut Solver,
    source: &Run<'_>,
    target: &Run<'_>,
    claims: &Claims,
    guess: &mut HashMap<Term, Term>,
) -> io::Result<String> {
    let (s, shared, side) = (source.s, source.shared, source.side);
    let mut number = |term: Term| solver.value(s, s.substitute(term, guess));
    let mut lines = Vec::new();
    let show = |ty: Type, lanes: &[(Value, Term)], number: &mut dyn FnMut(Term) -> io::Result<i128>| {
        let mut words = Vec::new();
        for (ty, &(lane, is_undef)) in shared.leaves(ty).unwrap_or_default().into_iter().zip(lanes) {
            let (bits, spare) = (number(lane.bits)?, 128 - lane.bits.width);
            words.push(match () {
                () if number(lane.poison)? != 0 => "poison".into(),
                () if number(is_undef)? != 0 => "undef".into(),
                () if ty.is_float() => {
                    hone_num::Float::from_bits(float::format(lane.bits.width), bits as u128).to_string()
                }
                () if ty.is_pointer() => {
                    format!("{:#x} in object {}", number(shared.address(lane.bits))?, number(shared.object(lane.bits))?)
                }
                () if ty == Type::I1 => (bits != 0).to_string(),
                () => (bits << spare >> spare).to_string(),
            });
        }
        io::Result::Ok(if words.len() == 1 { words.concat() } else { format!("<{}>", words.join(", ")) })
    };
    for (index, (arg, lanes)) in side.body.args().zip(&shared.inputs).enumerate() {
        let name = Some(side.body.name(arg)).filter(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("argument {index}"), |name| format!("%{}", name.escape_ascii()));
        lines.push(format!("{name} = {}", show(side.body.ty(arg), lanes, &mut number)?));
    }
    let ty = shared.ctx.signature(side.module[side.id].value_type).result;
    for (name, run) in [("source", source), ("target", target)] {
        let lanes: Vec<(Value, Term)> = run.result.iter().map(|&lane| (lane, FALSE)).collect();
        if ty != Type::VOID && number(s.all([run.returns, s.not(s.any(run.undefined.iter().copied()))]))? != 0 {
            lines.push(format!("the {name} returns {}", show(ty, &lanes, &mut number)?));
        }
    }
    for (claim, failure) in claims {
        if number(*claim)? == 0 {
            lines.push(failure.clone());
            break;
        }
    }
    Ok(lines.join("\n"))
}
