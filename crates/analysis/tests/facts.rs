//! Every fact about random expressions, against their values on all inputs at three bits, also after an edit.

#![expect(clippy::disallowed_methods, reason = "any edit will do")]

use fastrand::Rng;
use hone_analysis::{FactCache, Facts};
use hone_fold::Folder;
use hone_ir::{ApInt, Body, Const, Context, Flags, Float, FloatFormat, FloatPredicate, IntPredicate, Intrinsic, Map};
use hone_ir::{GlobalId, Inst, Module, Op, Type, Value};
use hone_num::{FpClass, Overflow, WrappingOp};

/// The result's type, then the text, in which `I`, `B`, `W` and `F` stand for an `i3`, `i1`, `i5` and `half`, `P` and
/// `Q` for predicates, and a word that ends in `?` may be left out.
const INTEGER_FORMS: &str = "
    I add nuw? nsw? i3 I , I | I sub nuw? nsw? i3 I , I | I mul nuw? nsw? i3 I , I | I shl nuw? nsw? i3 I , I
    | I lshr exact? i3 I , I | I ashr exact? i3 I , I | I udiv exact? i3 I , I | I sdiv exact? i3 I , I
    | I urem i3 I , I | I srem i3 I , I | I and i3 I , I | I or disjoint? i3 I , I | I xor i3 I , I
    | I xor i3 I , -1 | I sub nsw? i3 0 , I | I add i3 I , -1 | I select i1 B , i3 I , i3 I
    | B icmp samesign? P i3 I , I | B icmp P i3 I , I | B icmp P i3 I , 0 | B and i1 B , B | B or i1 B , B
    | B select i1 B , i1 B , i1 false | B xor i1 B , true | B trunc nuw? i3 I to i1 | I zext i1 B to i3
    | I sext i1 B to i3 | W zext nneg? i3 I to i5 | W sext i3 I to i5 | W shl i5 W , 2 | I trunc nuw? nsw? i5 W to i3
    | I call i3 @llvm.smin( i3 I , i3 I ) | I call i3 @llvm.smax( i3 I , i3 I ) | I call i3 @llvm.umin( i3 I , i3 I )
    | I call i3 @llvm.umax( i3 I , i3 I ) | I call i3 @llvm.abs( i3 I , i1 true ) | I call i3 @llvm.abs( i3 I , i1 0 )
    | I call i3 @llvm.uadd.sat( i3 I , i3 I ) | I call i3 @llvm.usub.sat( i3 I , i3 I ) | I call i3 @llvm.ctpop( i3 I )
    | I call i3 @llvm.sadd.sat( i3 I , i3 I ) | I call i3 @llvm.ssub.sat( i3 I , i3 I )
    | I call i3 @llvm.ctlz( i3 I , i1 0 ) | I call i3 @llvm.cttz( i3 I , i1 true )
    | I call i3 @llvm.fshl( i3 I , i3 I , i3 I ) | I call i3 @llvm.scmp( i3 I , i3 I )";

const FLOAT_FORMS: &str = "
    F fadd nnan? half F , F | F fsub ninf? half F , F | F fmul half F , F | F fdiv half F , F | F frem half F , F
    | F fneg half F | F select i1 B , half F , half F | B fcmp Q half F , F | B fcmp Q half F , 0.0 | B and i1 B , B
    | F sitofp i3 I to half | F uitofp i3 I to half | F call half @llvm.fabs( half F ) | F call half @llvm.sqrt( half F )
    | F call half @llvm.copysign( half F , half F ) | F call half @llvm.floor( half F ) | F call half @llvm.log( half F )
    | F call half @llvm.minimum( half F , half F ) | F call half @llvm.maxnum( half F , half F )
    | F call half @llvm.fma( half F , half F , half F ) | F call half @llvm.exp( half F )
    | F call half @llvm.ldexp( half F , i3 I ) | F call half @llvm.pow( half F , half F )";

/// Zero, the ends of the subnormals and of the normals, one, infinity and a quiet NaN.
const HALVES: [u16; 8] = [0, 1, 0x3ff, 0x400, 0x3c00, 0x7bff, 0x7c00, 0x7e00];

fn instruction(forms: &str, names: &[(&str, String)], rng: &mut Rng) -> Option<String> {
    let forms: Vec<&str> = forms.split('|').collect();
    let words = rng.choice(forms)?.split_whitespace().enumerate().map(|(place, word)| match word {
        _ if place == 0 => Some(word.to_owned()),
        "I" if rng.u8(..4) == 0 => Some(rng.i8(-4..4).to_string()),
        "F" if rng.u8(..5) == 0 => Some(format!("0xH{:04X}", rng.choice(HALVES)? | rng.u16(..2) << 15)),
        "I" | "B" | "W" | "F" => {
            rng.choice(names.iter().filter(|name| name.0 == word).collect::<Vec<_>>()).map(|name| name.1.clone())
        }
        "P" => Some(rng.choice(IntPredicate::ALL)?.name().to_owned()),
        "Q" => Some(rng.choice(FloatPredicate::ALL)?.name().to_owned()),
        _ => Some(word.strip_suffix('?').map_or(word, |flag| if rng.u8(..3) == 0 { flag } else { "" }).to_owned()),
    });
    Some(words.collect::<Option<Vec<_>>>()?.join(" "))
}

fn function(floats: bool, rng: &mut Rng) -> String {
    let (forms, sort, ty) = if floats { (FLOAT_FORMS, "F", "half") } else { (INTEGER_FORMS, "I", "i3") };
    let mut names = vec![(sort, "%x".to_owned()), (sort, "%y".to_owned())];
    let mut text = format!("define void @f({ty} noundef %x, {ty} noundef %y) {{\n");
    while names.len() < 9 {
        let Some(line) = instruction(forms, &names, rng) else { continue };
        let (sort, rest) = line.split_at(1);
        text += &format!("  %v{} ={rest}\n", names.len());
        names.push((
            ["I", "B", "W", "F"].into_iter().find(|&known| known == sort).unwrap(),
            format!("%v{}", names.len()),
        ));
    }
    if let Some((_, condition)) = names.iter().rfind(|name| name.0 == "B").filter(|_| rng.bool()) {
        text += &format!("  call void @llvm.assume(i1 {condition})\n");
    }
    text + "  ret void\n}\n"
}

/// The values that are not poison, for each input that meets the assumption.
fn runs(module: &Module, body: &Body) -> Vec<Map<Value, Const>> {
    let (ctx, folder) = (module.ctx(), Folder::new(module, Default::default()).exact());
    let inputs: Vec<Const> = if body.ty(Value::arg(0)).is_float() {
        let halves = HALVES.iter().flat_map(|&bits| [bits, bits | 1 << 15]);
        halves.map(|bits| ctx.float(Type::HALF, Float::from_bits(FloatFormat::Half, bits.into()))).collect()
    } else {
        (0..8).map(|value| ctx.uint(Type::int(3), value)).collect()
    };
    let run = |(x, y): (Const, Const)| {
        let mut values: Map<Value, Const> = body.args().zip([x, y]).collect();
        for inst in body.all_insts().filter(|&inst| body.op(inst) != Op::Ret) {
            let operands: Vec<Const> =
                body.operands(inst).iter().map(|value| value.as_const().unwrap_or_else(|| values[value])).collect();
            if body.intrinsic(inst) == Some(Intrinsic::Assume) {
                (operands[0] == Const::TRUE).then_some(())?;
            } else {
                values.insert(inst.into(), folder.instruction_with(body, inst, &operands)?);
            }
        }
        values.retain(|_, constant| !ctx.is_poison(*constant));
        Some(values)
    };
    inputs.iter().flat_map(|&x| inputs.iter().map(move |&y| (x, y))).filter_map(run).collect()
}

/// The name of a fact about one integer, or two, that some run contradicts.
fn wrong_of_integers(facts: Facts<'_>, a: Value, b: Value, seen: &[(ApInt, ApInt)]) -> Option<String> {
    let check = |name: &str, holds: &dyn Fn(&ApInt, &ApInt) -> bool| {
        (!seen.iter().all(|(x, y)| holds(x, y))).then(|| name.to_owned())
    };
    let mut wrong = Vec::new();
    if a == b {
        let (bits, signs, non_zero) = (facts.known_bits(a), facts.sign_bits(a), facts.is_non_zero(a));
        wrong.extend(check("bits", &|x, _| bits.allows(x)));
        wrong.extend(check("sign bits", &|x, _| x.sign_bits() >= signs));
        wrong.extend(check("non-zero", &|x, _| !non_zero || !x.is_zero()));
        for option in [false, true] {
            let (range, is_power) = (facts.range(a, option), facts.is_power_of_two(a, option));
            wrong.extend(check("range", &|x, _| range.contains(x)));
            wrong.extend(check("power of two", &|x, _| !is_power || x.is_power_of_two() || option && x.is_zero()));
        }
    }
    let disjoint = facts.no_common_bits(a, b);
    wrong.extend(check("no common bits", &|x, y| !disjoint || !x.intersects(y)));
    for predicate in IntPredicate::ALL {
        let outcome = facts.compare(predicate, a, b);
        wrong.extend(check(predicate.name(), &|x, y| outcome != Some(!predicate.evaluate(x, y))));
    }
    for signed in [false, true] {
        type Overflowing = fn(&ApInt, &ApInt, bool) -> (ApInt, bool);
        let operations: [(_, Overflowing); 3] = [
            (WrappingOp::Add, ApInt::overflowing_add),
            (WrappingOp::Sub, ApInt::overflowing_sub),
            (WrappingOp::Mul, ApInt::overflowing_mul),
        ];
        for (op, compute) in operations {
            let claim = facts.overflow(op, a, b, signed);
            wrong.extend(check("overflow", &|x, y| {
                claim == Overflow::Maybe || compute(x, y, signed).1 != (claim == Overflow::Never)
            }));
        }
    }
    for outcome in [false, true].into_iter().filter(|_| seen.first().is_some_and(|(x, _)| x.width() == 1)) {
        let implied = facts.implies(a, outcome, b);
        wrong.extend(check("implication", &|x, y| x.is_one() != outcome || implied != Some(y.is_zero())));
    }
    wrong.pop()
}

fn wrong_of_floats(facts: Facts<'_>, a: Value, b: Value, seen: &[(Float, Float)]) -> Option<String> {
    let (classes, sign) = (facts.float_classes(a), facts.float_sign(a));
    if !seen.iter().all(|(x, _)| classes.contains(FpClass::of(*x)) && sign != Some(!x.is_negative())) {
        return Some("class or sign".to_owned());
    }
    let is_wrong = |&predicate: &FloatPredicate| {
        let outcome = facts.fold_fcmp(predicate, Flags::NONE, a, b);
        seen.iter().any(|&(x, y)| outcome == Some(!predicate.evaluate(x, y)))
    };
    FloatPredicate::ALL.into_iter().find(is_wrong).map(|predicate| predicate.name().to_owned())
}

fn fault(floats: bool, seed: u64) -> Option<String> {
    let (text, ctx) = (function(floats, &mut Rng::with_seed(seed)), Context::new());
    let module = hone_text::read(&ctx, text.as_bytes(), b"test", &Default::default())
        .unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    let id = module.definitions().next().unwrap();
    let (mut body, mut cache) = (module.body(id).unwrap().clone(), FactCache::default());
    let is_assume = |&inst: &Inst| body.intrinsic(inst) == Some(Intrinsic::Assume);
    let assumptions: Vec<Inst> = body.all_insts().filter(is_assume).collect();
    if seed.is_multiple_of(2) {
        cache.start_following(&body);
    }
    let mut wrong = wrong_fact(&module, id, &body, &cache);
    if wrong.is_none() && assumptions.is_empty() && seed % 6 < 2 {
        let edited = edit(&mut body, &mut Rng::with_seed(seed));
        if seed.is_multiple_of(2) {
            cache.follow(&body, edited);
            cache.catch_up(&body);
        }
        wrong = wrong_fact(&module, id, &body, &cache).map(|wrong| format!("after an edit of {edited:?}, {wrong}"));
    }
    Some(format!("{} in\n{text}", wrong?))
}

/// Takes an instruction's flags, and gives it an argument for its first operand if that fits.
fn edit(body: &mut Body, rng: &mut Rng) -> Inst {
    let inst = rng.choice(body.all_insts().filter(|&inst| body.op(inst) != Op::Ret).collect::<Vec<_>>()).unwrap();
    body.set_flags(inst, Flags::NONE);
    if body.ty(body.operand(inst, 0)) == body.ty(Value::arg(0)) {
        body.set_operand(inst, 0, Value::arg(rng.usize(..2)));
    }
    inst
}

fn wrong_fact(module: &Module, id: GlobalId, body: &Body, cache: &FactCache) -> Option<String> {
    let facts = Facts::new(module, &module[id], body, Default::default()).with_cache(cache);
    let (ctx, facts, runs) = (module.ctx(), facts.at(body.last(body.entry()).unwrap()), runs(module, body));
    let values: Vec<Value> =
        body.args().chain(body.all_insts().map(Value::from)).filter(|&value| body.ty(value) != Type::VOID).collect();
    let pairs =
        values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).filter(|&(a, b)| body.ty(a) == body.ty(b));
    pairs.into_iter().find_map(|(a, b)| {
        let seen = runs.iter().filter_map(|run| Some((*run.get(&a)?, *run.get(&b)?)));
        let wrong = if body.ty(a).is_float() {
            wrong_of_floats(
                facts,
                a,
                b,
                &seen.filter_map(|(x, y)| ctx.as_float(x).zip(ctx.as_float(y))).collect::<Vec<_>>(),
            )
        } else {
            wrong_of_integers(
                facts,
                a,
                b,
                &seen.filter_map(|(x, y)| ctx.as_int(x).zip(ctx.as_int(y))).collect::<Vec<_>>(),
            )
        };
        Some(format!("{} of {a:?} and {b:?}", wrong?))
    })
}

fn assert_no_faults(floats: bool, count: u64) {
    let faults: Vec<String> = (0..count).filter_map(|seed| fault(floats, seed)).take(8).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn facts_of_integers_hold() {
    assert_no_faults(false, 10_000);
}

#[test]
fn facts_of_floats_hold() {
    assert_no_faults(true, 2_000);
}
