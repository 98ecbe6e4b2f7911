//! Reading, analyzing and editing code that exists.

use hone::*;

use crate::{named, read};

const SOURCE: &str = "define i32 @f(i32 %n, ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %scaled = shl nuw i32 %i, 3
  %tagged = or i32 %scaled, 1
  store volatile i32 %tagged, ptr %p, align 2
  %next = add i32 %i, 1
  br label %head
end:
  ret i32 %i
}";

#[test]
fn uses_dominators_loops_and_known_bits() -> Result<()> {
    let module = read(SOURCE);
    let f = module.function(module.lookup("f").unwrap())?;
    let [entry, head, body, end] = f.blocks()[..] else { panic!() };
    let [i, scaled, tagged, next] = ["i", "scaled", "tagged", "next"].map(|name| named(&f, name));
    assert_eq!(
        (f.successors(head)?, f.predecessors(end)?, f.block_name(body)?),
        (vec![body, end], vec![head], "body".into())
    );
    assert_eq!(f.incoming(i)?, [(f.context().zero(Type::I32)?, entry), (next, body)]);
    assert_eq!((f.opcode(scaled)?, f.flags(scaled)?), (Some(Opcode::Binary(BinaryOp::Shl)), Flags::NUW));
    assert_eq!((f.users(i)?.len(), f.users(f.context().int(Type::I32, 1)?)?), (4, vec![tagged, next]));
    assert_eq!(f.text(scaled)?, "%scaled = shl nuw i32 %i, 3");

    let store = f.users(tagged)?[0];
    assert!(f.is_volatile(store)? && f.may_write(store)? && !f.has_side_effects(next)? && f.alignment(store)? == 2);
    assert!(f.dominates(head, end)? && !f.dominates(body, end)? && f.immediate_dominator(body)? == Some(head));
    assert!(f.is_available(i, store)? && !f.is_available(next, store)?);
    let [only] = &f.loops()[..] else { panic!() };
    assert_eq!((only.blocks(), only.exits(), only.depth(), only.parent()), (&[head, body][..], &[end][..], 1, None));
    let bits = f.known_bits(tagged)?;
    assert_eq!(
        (bits.zeros() & 7, bits.ones(), bits.bit(1), bits.bit(3), bits.bit(99)),
        (6, 1, Some(false), None, None)
    );
    Ok(())
}

#[test]
fn post_dominators_follow_an_edit_that_makes_a_loop_endless() -> Result<()> {
    let mut module = read(SOURCE);
    module.build(module.lookup("f").unwrap(), |b| {
        let [entry, head, body, end] = b.blocks().try_into().unwrap();
        assert!(b.post_dominates(end, entry)? && !b.post_dominates(body, head)?);
        assert_eq!((b.immediate_post_dominator(body)?, b.immediate_post_dominator(end)?), (Some(head), None));
        b.erase(b.terminator(body)?.unwrap())?;
        b.position_at_end(body)?;
        b.br(body)?;
        assert!(b.post_dominates(head, entry)? && !b.post_dominates(end, entry)?);
        assert_eq!((b.immediate_post_dominator(head)?, b.immediate_post_dominator(body)?), (None, None));
        let i = named(b, "i");
        b.replace_uses(i, b.param(0)?)?;
        b.erase(i)
    })?;
    Ok(())
}

#[test]
fn an_inner_loop_names_the_outer_one() -> Result<()> {
    let module = read("define void @f(i1 %c) {\n br label %a\na:\n br label %b\nb:\n br i1 %c, label %b, label %a\n}");
    let loops = module.function(module.defined_functions()[0])?.loops();
    assert_eq!(
        loops.iter().map(|found| (found.depth(), found.parent())).collect::<Vec<_>>(),
        [(1, None), (2, Some(0))]
    );
    Ok(())
}

#[test]
fn analyses_follow_edits() -> Result<()> {
    let mut module = read(SOURCE);
    module.build(module.lookup("f").unwrap(), |b| {
        let ([entry, head, body, end], i) = (b.blocks().try_into().unwrap(), named(b, "i"));
        assert_eq!(b.immediate_dominator(end)?, Some(head));
        let middle = b.split_block(named(b, "more"))?;
        assert_eq!(b.immediate_dominator(end)?, Some(middle));
        b.erase(b.terminator(middle)?.unwrap())?;
        b.position_at_end(middle)?;
        let frozen = b.freeze(i)?;
        b.replace_uses(i, frozen)?;
        b.move_here(named(b, "more"))?;
        b.br(end)?;
        b.erase_unreachable_blocks();
        assert!(b.loops().is_empty() && b.successors(body).is_err() && b.incoming(i)?.len() == 1);
        b.set_operand(i, 0, b.param(0)?)?;
        b.set_name(frozen, "i").and_then(|_| b.successors(entry))
    })?;
    let text = module.to_string();
    assert!(
        text.contains("[ %n, %entry ]\n") && text.contains("%i1 = freeze i32 %i\n  %more = icmp ult i32 %i1"),
        "{text}"
    );
    Ok(())
}
