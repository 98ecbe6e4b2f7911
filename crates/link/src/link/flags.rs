//! Merges module flags, each by its behaviour.

use hone_ir::{Context, Map, Md, Set, Type};

use super::Inputs;

/// The behaviours, as LangRef numbers them.
const ERROR: u64 = 1;
const WARNING: u64 = 2;
const REQUIRE: u64 = 3;
const OVERRIDE: u64 = 4;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

struct Flag {
    /// A constant, with its type.
    behaviour: Md,
    key: Md,
    value: Md,
    /// The input that the value is from.
    input: usize,
    /// How many inputs have the flag.
    count: usize,
    /// What later inputs add to a list.
    appended: Vec<Md>,
}

fn number(ctx: &Context, md: Md) -> u64 {
    ctx.md_as_int(md).and_then(|int| int.to_u64()).unwrap_or(u64::MAX)
}

/// The behaviour that LLVM 22 gives a flag of an older release.
fn upgraded(ctx: &Context, behaviour: Md, key: Md) -> Md {
    let new = match (number(ctx, behaviour), ctx.md_as_bytes(key).unwrap_or_default()) {
        (ERROR | MAX, b"PIC Level") => MIN,
        (ERROR, b"PIE Level") => MAX,
        (ERROR, name) if name == b"branch-target-enforcement" || name.starts_with(b"sign-return-address") => MIN,
        _ => return behaviour,
    };
    ctx.md_const(ctx.uint(Type::I32, new))
}

/// Takes the copied flags of each input.
pub(super) fn merge(inputs: &Inputs<'_>, lists: &[Vec<Md>], warnings: &mut Vec<String>) -> Result<Vec<Md>, String> {
    let ctx = inputs.modules[0].ctx();
    let mut flags = Vec::<Flag>::new();
    let mut positions = Map::<Md, usize>::default();
    for (input, list) in lists.iter().enumerate() {
        for &node in list {
            let &[behaviour, key, value] = ctx.md_operands(node) else { unreachable!("it was verified") };
            let behaviour = upgraded(ctx, behaviour, key);
            let new = Flag { behaviour, key, value, input, count: 1, appended: Vec::new() };
            // Requirements are never merged, and may share a key.
            let identity = if number(ctx, behaviour) == REQUIRE { node } else { key };
            let position = *positions.entry(identity).or_insert(flags.len());
            match flags.get_mut(position) {
                Some(old) => old.absorb(inputs, new, warnings)?,
                None => flags.push(new),
            }
        }
    }
    // An input without any flag was not made by a front end, and says nothing about these.
    let with_flags = lists.iter().filter(|list| !list.is_empty()).count();
    flags.iter_mut().for_each(|flag| flag.finish(ctx, with_flags));

    for flag in flags.iter().filter(|flag| number(ctx, flag.behaviour) == REQUIRE) {
        let &[key, wanted] = ctx.md_operands(flag.value) else { unreachable!("it was verified") };
        let actual = &flags[positions[&key]];
        if actual.value != wanted {
            return Err(actual.conflict(inputs, "does not have its required value after linking", flag));
        }
    }
    Ok(flags.iter().map(|flag| ctx.tuple(&[flag.behaviour, flag.key, flag.value])).collect())
}

impl Flag {
    fn conflict(&self, inputs: &Inputs<'_>, problem: &str, other: &Flag) -> String {
        inputs.conflict("module flag", self.key.as_symbol().unwrap_or_default(), problem, [self.input, other.input])
    }

    /// Merges in the same flag of a later input.
    fn absorb(&mut self, inputs: &Inputs<'_>, new: Flag, warnings: &mut Vec<String>) -> Result<(), String> {
        let ctx = inputs.modules[0].ctx();
        let (own, other) = (number(ctx, self.behaviour), number(ctx, new.behaviour));
        let disagreement = (self.value != new.value).then(|| self.conflict(inputs, "has different values in", &new));
        let are_integers = ctx.md_as_int(self.value).is_some() && ctx.md_as_int(new.value).is_some();
        self.count += 1;
        match (own, other) {
            (OVERRIDE, _) if other != OVERRIDE => {}
            (_, OVERRIDE) if own != OVERRIDE => *self = Flag { count: self.count, ..new },
            (APPEND, APPEND) | (APPEND_UNIQUE, APPEND_UNIQUE) => self.appended.extend(ctx.md_operands(new.value)),
            (WARNING, WARNING) => warnings.extend(disagreement),
            (MAX, MAX) | (MIN, MIN) | (WARNING, MAX | MIN) | (MAX | MIN, WARNING) if are_integers => {
                warnings.extend(disagreement.filter(|_| own != other));
                if own == WARNING {
                    self.behaviour = new.behaviour;
                }
                let (old_value, new_value) = (number(ctx, self.value), number(ctx, new.value));
                let takes_value =
                    if own == MAX || other == MAX { new_value > old_value } else { new_value < old_value };
                if takes_value {
                    self.value = new.value;
                    self.input = new.input;
                }
            }
            _ if own != other => return Err(self.conflict(inputs, "has different behaviours in", &new)),
            _ => return disagreement.map_or(Ok(()), Err),
        }
        Ok(())
    }

    /// A minimum that some input lacks is zero. Lists get what was appended.
    fn finish(&mut self, ctx: &Context, input_count: usize) {
        let behaviour = number(ctx, self.behaviour);
        if behaviour == MIN && self.count < input_count {
            let zero = ctx.md_as_const(self.value).map(|value| ctx.zero(ctx.const_type(value)));
            self.value = zero.map_or(self.value, |zero| ctx.md_const(zero));
        }
        if !self.appended.is_empty() {
            let mut all = [ctx.md_operands(self.value), &self.appended].concat();
            let mut seen = Set::default();
            all.retain(|&entry| behaviour == APPEND || seen.insert(entry));
            self.value = ctx.tuple(&all);
        }
    }
}
