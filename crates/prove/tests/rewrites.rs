//! Wrong rewrites that no rule can make, and that a careless cut would prove. These tests need z3.

#![expect(clippy::disallowed_methods, reason = "the edits are wrong on purpose")]

use hone_analysis::Dominators;
use hone_ir::{BinaryOp, Body, Context, Flags, Inst, Op, Position, Value};
use hone_prove::{Outcome, ProofLimits, Rewrite, Shapes};

/// Functions with so many more instructions are never tried whole.
const LONG: usize = 200;

fn named(body: &Body, name: &str) -> Inst {
    body.all_insts().find(|&inst| body.name(inst) == name.as_bytes()).unwrap()
}

/// The lines of `code` are separated by `;`. The fold visits `%r`, and gives what replaces it.
fn judge(code: &str, padding: usize, fold: impl Fn(&mut Body, Inst) -> Value) -> Outcome {
    let lines = "call void @use(i8 0)\n".repeat(padding) + &code.replace(';', "\n");
    let text = format!(
        "declare void @use(i8)\ndeclare {{ptr}} @wrap(ptr)\n\
        define i8 @f(i8 %x, ptr %p, ptr %q, ptr noalias %own) {{\nentry:\n{lines}\n}}"
    );
    let ctx = Context::new();
    let module = hone_text::read(&ctx, text.as_bytes(), b"test", &Default::default()).unwrap();
    let id = module.lookup(module.ctx().symbol("f")).unwrap();
    let before = module.body(id).unwrap();
    let root = named(before, "r");
    let mut after = before.clone();
    let value = fold(&mut after, root);
    let rewrite = Rewrite { module: &module, id, env: Default::default(), before, after: &after, root, value };
    let judgement = rewrite.judge(&Dominators::new(before), &Shapes::new(ProofLimits::default())).unwrap();
    println!("{}\n{}", judgement.reason, judgement.shape.map(|shape| shape.text).unwrap_or_default());
    judgement.outcome
}

#[test]
fn a_load_does_not_pass_a_store_that_is_left_out() {
    let code = |between: &str| {
        format!(
            "%first = add i8 %x, 0; store i8 1, ptr %q; %v = load i8, ptr %p; {between}; \
            %here = add i8 %x, 1; store i8 3, ptr %q; %r = add i8 %v, 0; ret i8 %r"
        )
    };
    // The first edit makes the cut start above all stores. The root becomes the new load.
    let fold = |body: &mut Body, root: Inst| {
        body.set_flags(named(body, "first"), Flags::NUW);
        let old = named(body, "v");
        let new = body.duplicate(old);
        body.place(new, Position::Before(named(body, "here")));
        body.replace(root, new);
        body.erase(old);
        new.into()
    };
    assert_eq!(judge(&code("%w = xor i8 %x, 1"), LONG, fold), Outcome::Proved);
    assert_eq!(judge(&code("store i8 2, ptr %q"), LONG, fold), Outcome::Suspect);
}

#[test]
fn what_is_apart_from_the_root_may_matter_to_another_access() {
    let code = "%v = load i8, ptr %p; br label %next; next:; store i8 1, ptr %q; %here = add i8 %x, 1; \
        %r = load i8, ptr %own; %sum = add i8 %v, %r; ret i8 %sum";
    let fold = |body: &mut Body, root: Inst| {
        let (load, place) = (named(body, "v"), Position::Before(named(body, "here")));
        body.detach(load);
        body.place(load, place);
        root.into()
    };
    assert_eq!(judge(code, LONG, fold), Outcome::Suspect);
}

#[test]
fn an_aggregate_may_point_into_a_slot() {
    let code = "%slot = alloca i8; %pair = call {ptr} @wrap(ptr %slot); %inner = extractvalue {ptr} %pair, 0; \
        store i8 1, ptr %slot; store i8 2, ptr %inner; %r = load i8, ptr %slot; ret i8 %r";
    let outcome = judge(code, LONG, |body, root| body.ctx().uint(body.ty(root), 1).into());
    // The model gives no counterexample with a slot that escapes.
    assert_eq!(outcome, Outcome::Undecided);
}

#[test]
fn a_division_in_a_dead_block_says_nothing() {
    let code = "%zero = icmp eq i8 %x, 0; br label %join; dead:; %d = udiv i8 1, %x; br label %join; \
        join:; %r = phi i8 [%x, %entry], [%d, %dead]; ret i8 %r";
    let at_least_one = |body: &mut Body, root: Inst| {
        let (ty, place) = (body.ty(root), Position::Before(body.next(root).unwrap()));
        let operands = [named(body, "zero").into(), body.ctx().uint(ty, 1).into(), Value::arg(0)];
        body.insert(place, Op::Select, ty, Flags::NONE, &operands).into()
    };
    assert_eq!(judge(code, LONG, at_least_one), Outcome::Undecided);
}

#[test]
fn a_loaded_value_may_be_undef() {
    let twice = |body: &mut Body, root: Inst| {
        let (ty, value) = (body.ty(root), body.operand(root, 0));
        body.insert(Position::Before(root), Op::Binary(BinaryOp::Add), ty, Flags::NONE, &[value, value]).into()
    };
    let code = |promise: &str| format!("%v = load i8, ptr %p{promise}; %r = mul i8 %v, 2; ret i8 %r");
    assert_eq!(judge(&code(", !noundef !{}"), 0, twice), Outcome::Proved);
    assert_eq!(judge(&code(""), 0, twice), Outcome::Suspect);
}
