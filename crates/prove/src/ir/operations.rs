//! The operations that only compute. Those on numbers are the rule prover's, lane by lane.

use hone_ir::{AttrKind, CastOp, Flags, Intrinsic, Op, Type, TypeKind};
use hone_rules::{Op as Lanewise, Predicate, flag};

use super::execute::Run;
use super::{Model, Symbolic, unmodelled};
use crate::semantics::{self, Instruction, Value, float, int};
use crate::smt::{FALSE, Term};

/// A scalar stands for every lane.
fn lane(value: &Symbolic, index: usize) -> Value {
    value.lanes[index.min(value.lanes.len() - 1)]
}

/// The flags that the IR and the rules both have.
fn rule_flags(flags: Flags) -> u16 {
    (flags - Flags::GEP_INBOUNDS).bits()
}

impl Run<'_> {
    pub(super) fn operands(&mut self, values: &[hone_ir::Value]) -> Model<(Vec<Symbolic>, Vec<Term>)> {
        let operands = values.iter().map(|&value| self.operand(value)).collect::<Model<Vec<_>>>()?;
        let undefs = operands.iter().flat_map(|operand| operand.undefs.iter().copied()).collect();
        Ok((operands, undefs))
    }

    fn has_default_floats(&self) -> bool {
        let attrs = self.shared.ctx.function_attrs(self.side.module[self.side.id].attrs());
        !attrs.has(AttrKind::StrictFp)
            && !attrs.strings().any(|(key, _)| self.shared.ctx[key].windows(8).any(|it| it == b"-fp-math"))
    }

    pub(super) fn by_lanes(
        &mut self,
        op: Lanewise,
        flags: u16,
        predicate: Option<u8>,
        ty: Type,
        operands: &[Symbolic],
    ) -> Model<Vec<Value>> {
        if op.is_float_arithmetic() && !self.has_default_floats() {
            return unmodelled("a float environment other than IEEE's");
        }
        let (s, mut lanes) = (self.s, Vec::new());
        for (index, ty) in self.shared.leaves(ty)?.into_iter().enumerate() {
            let operands: Vec<Value> = operands.iter().map(|operand| lane(operand, index)).collect();
            let (predicate, width) = (predicate.map(|bits| s.int(4, bits.into())), self.shared.width(ty)?);
            let flags_set = semantics::Flags::from_fn(|bit| (flags & bit != 0).into());
            self.undefined_if(semantics::undefined(s, op, &operands));
            let mut result = semantics::evaluate(
                s,
                &Instruction { op, operands: &operands, flags: flags_set, predicate, width },
                self,
            );
            if flags & flag::INEXACT != 0 && op.is_float_arithmetic() && op != Lanewise::FCmp {
                result.bits = self.opaque(&format!("{} {}", op.name(), flags & flag::INEXACT), &operands, width).bits;
            }
            lanes.push(result);
        }
        Ok(lanes)
    }

    /// Some function of the operands, the same in both runs.
    pub(super) fn opaque(&self, name: &str, operands: &[Value], width: u32) -> Value {
        let s = self.s;
        self.shared.doubt.set(Some("an operation whose result is taken as unknown"));
        let parts = |operand: &Value| {
            [s.choose(operand.poison, s.int(operand.bits.width, 0), operand.bits), s.to_bit(operand.poison)]
        };
        let arguments: Vec<Term> = operands.iter().flat_map(parts).collect();
        Value { bits: s.apply(name, &arguments, width), poison: s.apply(name, &arguments, 0) }
    }

    pub(super) fn with_fast_math(&mut self, mut value: Symbolic, ty: Type, flags: Flags) -> Model<Symbolic> {
        self.shared.leaves(ty)?;
        let flags = semantics::Flags::from_fn(|bit| (rule_flags(flags) & bit != 0).into());
        value.lanes = value.lanes.iter().map(|&lane| float::with_fast_math(self.s, lane, &flags, self)).collect();
        Ok(value)
    }

    pub(super) fn compute(&mut self, op: Op, ty: Type, flags: Flags, values: &[hone_ir::Value]) -> Model<Symbolic> {
        let (s, shared, body) = (self.s, self.shared, self.side.body);
        let (mut operands, mut undefs) = self.operands(values)?;
        let (leaves, from) = (shared.leaves(ty)?, values.first().map_or(Type::VOID, |&first| body.ty(first)));
        let addresses = |operand: &mut Symbolic| {
            operand.lanes.iter().for_each(|lane| shared.expose(lane.bits));
            operand.lanes.iter_mut().for_each(|lane| lane.bits = shared.address(lane.bits));
        };
        let poison = |like: Value| Value { bits: like.bits, poison: true.into() };
        let lanes = match op {
            Op::ICmp(predicate) => {
                operands.iter_mut().filter(|_| shared.ctx.scalar(from).is_pointer()).for_each(addresses);
                let bits =
                    predicate.outcomes() | if predicate.is_signed() { Predicate::SIGNED_OR_UNORDERED } else { 0 };
                self.by_lanes(Lanewise::ICmp, rule_flags(flags), Some(bits), ty, &operands)?
            }
            Op::FCmp(predicate) => {
                self.by_lanes(Lanewise::FCmp, rule_flags(flags), Some(predicate.outcomes()), ty, &operands)?
            }
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) => {
                addresses(&mut operands[0]);
                let width = shared.width(leaves[0])?;
                operands[0]
                    .lanes
                    .iter()
                    .map(|lane| Value { bits: s.resize(lane.bits, width, false), ..*lane })
                    .collect()
            }
            Op::Cast(CastOp::IntToPtr) => {
                let pointer = |lane: &Value| Value { bits: shared.pointer_at(lane.bits), ..*lane };
                operands[0].lanes.iter().map(pointer).collect()
            }
            Op::Cast(CastOp::BitCast) => self.regroup(&operands[0].lanes, leaves.len(), shared.width(leaves[0])?),
            Op::Freeze => {
                undefs.clear();
                // A frozen pointer points to no object.
                let mut frozen = |(lane, ty): (&Value, &Type)| {
                    let any = self.choice(if ty.is_pointer() { shared.address_bits } else { lane.bits.width }, None);
                    s.choose(lane.poison, s.resize(any, lane.bits.width, false), lane.bits).into()
                };
                operands[0].lanes.iter().zip(&leaves).map(&mut frozen).collect()
            }
            Op::Gep(element) => {
                let at = |index: usize| {
                    self.address(element, flags, values, &operands.iter().map(|it| lane(it, index)).collect::<Vec<_>>())
                };
                (0..leaves.len()).map(at).collect::<Model<_>>()?
            }
            Op::ExtractElement | Op::InsertElement => {
                let (index, old) = (operands[values.len() - 1].lanes[0], &operands[0].lanes);
                let wide = s.resize(index.bits, index.bits.width.max(16), false);
                let is_invalid =
                    s.any([index.poison, s.not(s.less(wide, s.int(wide.width, old.len() as i128), false))]);
                let pick = |at: usize, a: Value, b: Value| s.choose_lanes(s.is(wide, at as i128), &[a], &[b])[0];
                let lanes: Vec<Value> = match op {
                    Op::ExtractElement => vec![(1..old.len()).fold(old[0], |others, at| pick(at, old[at], others))],
                    _ => (0..old.len()).map(|at| pick(at, operands[1].lanes[0], old[at])).collect(),
                };
                lanes.into_iter().map(|lane| Value { poison: s.any([lane.poison, is_invalid]), ..lane }).collect()
            }
            Op::ShuffleVector(mask) => {
                // A lane that is taken twice is used twice.
                let (mut lanes, count, mut taken) = (Vec::new(), operands[0].lanes.len(), Vec::new());
                for at in shared.ctx.mask_lanes(mask) {
                    let (which, within) = at.map_or((0, 0), |at| (at as usize / count, at as usize % count));
                    let mut one =
                        Symbolic { lanes: vec![operands[which].lanes[within]], undefs: operands[which].undefs.clone() };
                    if at.is_some() && taken.contains(&at) {
                        one = self.anew(&one);
                        undefs.extend(one.undefs);
                    }
                    taken.push(at);
                    lanes.push(if at.is_some() { one.lanes[0] } else { poison(one.lanes[0]) });
                }
                lanes
            }
            Op::ExtractValue(path) => {
                operands[0].lanes[self.first_leaf(from, &shared.ctx[path])?..][..leaves.len()].to_vec()
            }
            Op::InsertValue(path) => {
                let (mut lanes, member) = (operands[0].lanes.clone(), &operands[1].lanes);
                lanes[self.first_leaf(from, &shared.ctx[path])?..][..member.len()].copy_from_slice(member);
                lanes
            }
            _ => {
                let Some(lanewise) = Lanewise::named(op.name()) else {
                    return unmodelled(format_args!("`{}`", op.name()));
                };
                if lanewise.divides() {
                    self.require_defined_divisor(&operands[1]);
                }
                self.by_lanes(lanewise, rule_flags(flags), None, ty, &operands)?
            }
        };
        Ok(Symbolic { lanes, undefs })
    }

    /// Another use of an undef divisor might see zero.
    fn require_defined_divisor(&mut self, divisor: &Symbolic) {
        if !divisor.undefs.is_empty() {
            let (s, again) = (self.s, self.anew(divisor));
            self.undefined_if(s.any(again.lanes.iter().map(|lane| s.is(lane.bits, 0))));
        }
    }

    fn first_leaf(&self, mut ty: Type, path: &[u32]) -> Model<usize> {
        let mut position = 0;
        for &index in path {
            let member = |index: u32| self.shared.ctx.member_type(ty, index.into()).expect("it has the member");
            position +=
                (0..index).map(|earlier| Ok(self.shared.leaves(member(earlier))?.len())).sum::<Model<usize>>()?;
            ty = member(index);
        }
        Ok(position)
    }

    /// The same bits as `count` lanes of another width.
    pub(super) fn regroup(&self, lanes: &[Value], count: usize, width: u32) -> Vec<Value> {
        let (s, old_width, mut lanes) = (self.s, lanes[0].bits.width, lanes.to_vec());
        if old_width == width {
            return lanes;
        }
        let in_memory_order = |lanes: &mut Vec<Value>| {
            if self.shared.layout.big_endian {
                lanes.reverse()
            }
        };
        in_memory_order(&mut lanes);
        let whole = lanes[1..].iter().fold(lanes[0].bits, |low, lane| s.concat(lane.bits, low));
        let part = |index: u32| {
            let covered =
                &lanes[(index * width / old_width) as usize..=((index * width + width - 1) / old_width) as usize];
            Value {
                bits: s.extract(whole, index * width, width),
                poison: s.any(covered.iter().map(|lane| lane.poison)),
            }
        };
        let mut result = (0..count as u32).map(part).collect();
        in_memory_order(&mut result);
        result
    }

    fn address(&self, mut ty: Type, flags: Flags, values: &[hone_ir::Value], operands: &[Value]) -> Model<Value> {
        let (s, shared, width) = (self.s, self.shared, self.shared.address_bits);
        let (base, mut faults) = (operands[0].bits, operands.iter().map(|operand| operand.poison).collect::<Vec<_>>());
        let (mut address, mut total, mut is_moved) = (shared.address(base), s.int(width, 0), FALSE);
        let mut visited = vec![address];
        for (position, (&value, index)) in values[1..].iter().zip(&operands[1..]).enumerate() {
            let (count, stride) = match shared.ctx.type_kind(ty) {
                TypeKind::Struct(data) if position > 0 => {
                    let Some(field) = shared.ctx.as_u64(value) else { return unmodelled("a vector of fields") };
                    let offset = shared.layout.struct_layout(ty).offsets[field as usize];
                    ty = data.fields[field as usize];
                    (s.int(width, 1), Some(offset))
                }
                TypeKind::Vector(..) if position > 0 => return unmodelled("an index into a vector"),
                _ => {
                    ty = if position > 0 { shared.ctx.member_type(ty, 0).expect("it can be indexed") } else { ty };
                    (s.resize(index.bits, width, true), shared.layout.alloc_size(ty))
                }
            };
            let Some(stride) = stride.map(|stride| s.int(width, stride.into())) else {
                return unmodelled("a scalable stride");
            };
            let offset = s.binary("bvmul", count, stride);
            let next = s.binary("bvadd", address, offset);
            for (_, signed) in [(Flags::NUSW, true), (Flags::NUW, false)].into_iter().filter(|it| flags.contains(it.0))
            {
                if index.bits.width > width {
                    faults.push(s.differ(s.resize(count, index.bits.width, signed), index.bits));
                }
                faults.extend([
                    int::overflows(s, "bvmul", count, stride, signed),
                    int::overflows(s, "bvadd", total, offset, signed),
                ]);
                faults.push(s.differ(s.less(next, address, false), if signed { s.sign(offset) } else { FALSE }));
            }
            (address, total, is_moved) =
                (next, s.binary("bvadd", total, offset), s.any([is_moved, s.not(s.is(offset, 0))]));
            visited.push(next);
        }
        if flags.contains(Flags::INBOUNDS) {
            let [start, end] = shared.bounds(shared.object(base));
            let outside =
                visited.into_iter().flat_map(|address| [s.less(address, start, false), s.less(end, address, false)]);
            faults.push(s.all([is_moved, s.any(outside)]));
        }
        Ok(Value { bits: shared.with_address(base, address), poison: s.any(faults) })
    }

    /// `None` for an intrinsic that does not just compute on numbers.
    pub(super) fn numeric_intrinsic(
        &mut self,
        which: Intrinsic,
        ty: Type,
        flags: Flags,
        args: &[hone_ir::Value],
    ) -> Model<Option<Symbolic>> {
        let (s, ctx, name) = (self.s, self.shared.ctx, which.name());
        let named = |name: &str| Lanewise::named(if name == "trunc" { "ftrunc" } else { name });
        let reduction = name.strip_prefix("vector.reduce.").and_then(named).filter(|op| !op.is_float_arithmetic());
        let checked = name
            .strip_suffix(".with.overflow")
            .and_then(|stem| named(&format!("{stem}.value")).zip(named(&format!("{stem}.overflow"))));
        let is_other = matches!(which, Intrinsic::IsFpclass | Intrinsic::VectorReverse);
        if named(name).is_none() && reduction.is_none() && checked.is_none() && !is_other {
            return Ok(None);
        }
        let (operands, undefs) = self.operands(args)?;
        let lanes = if let Some(op) = named(name) {
            let immediate = if args.len() > op.arity() && ctx.is_one(args[1]) { op.flags() } else { 0 };
            self.by_lanes(op, rule_flags(flags) | immediate, None, ty, &operands[..op.arity()])?
        } else if let Some(op) = reduction {
            let single = |lane: Value| Symbolic { lanes: vec![lane], undefs: Vec::new() };
            let step = |sum: Vec<Value>, &lane: &Value| self.by_lanes(op, 0, None, ty, &[single(sum[0]), single(lane)]);
            operands[0].lanes[1..].iter().try_fold(vec![operands[0].lanes[0]], step)?
        } else if let Some((value, overflow)) = checked {
            let [first, second] = [0, 1].map(|field| ctx.member_type(ty, field).expect("the result is a pair"));
            [self.by_lanes(value, 0, None, first, &operands)?, self.by_lanes(overflow, 0, None, second, &operands)?]
                .concat()
        } else if which == Intrinsic::VectorReverse {
            operands[0].lanes.iter().rev().copied().collect()
        } else {
            let classes = ctx.as_u64(args[1]).expect("the mask is immediate");
            operands[0]
                .lanes
                .iter()
                .map(|lane| Value { bits: s.to_bit(self.is_in_classes(lane.bits, classes)), ..*lane })
                .collect()
        };
        Ok(Some(Symbolic { lanes, undefs }))
    }

    /// The bits of `classes` are those of `llvm.is.fpclass`.
    pub(super) fn is_in_classes(&self, bits: Term, classes: u64) -> Term {
        let (s, is_quiet) = (self.s, self.s.bit(bits, float::format(bits.width).precision() - 2));
        let (negative, positive) = (s.sign(bits), s.not(s.sign(bits)));
        let magnitudes = ["Infinite", "Normal", "Subnormal", "Zero"];
        let rows = [("NaN", s.not(is_quiet)), ("NaN", is_quiet)].into_iter();
        let rows = rows
            .chain(magnitudes.map(|class| (class, negative)))
            .chain(magnitudes.into_iter().rev().map(|class| (class, positive)));
        let wanted = rows.enumerate().filter(|(bit, _)| classes >> bit & 1 != 0);
        s.any(wanted.map(|(_, (class, more))| s.all([float::is(s, class, bits), more])))
    }
}
