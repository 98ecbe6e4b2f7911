//! Metadata is made, attached and read, and passes act on it.

use hone::*;

use crate::{accepted, assert_holds, globals, named, read, refused};

const SOURCE: &str = "@v = global i8 0
define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  %before = load i32, ptr %p
  store i32 1, ptr %q
  %after = load i32, ptr %p
  %change = sub i32 %after, %before
  br label %loop
loop:
  br i1 %c, label %loop, label %end
end:
  ret i32 %change
}";

fn optimized(module: &mut Module) -> Result<String> {
    accepted(module)?;
    module.optimize(&"default<O2>".parse()?, &Default::default())?;
    accepted(module)
}

type Attachment = (&'static str, Metadata);

/// Whether the second load is known to give what the first did, if `annotate` gives the loads and the store metadata.
fn is_forwarded(annotate: fn(MetadataBuilder<'_>) -> Result<[Attachment; 2]>) -> Result<bool> {
    let mut module = read(SOURCE);
    let [loads, store] = annotate(module.metadata())?;
    module.build(module.lookup("f").unwrap(), |b| {
        let accesses = b.instructions();
        for (&access, (kind, node)) in accesses.iter().zip([loads, store, loads]) {
            b.set_attachment(access, kind, node)?;
        }
        Ok(())
    })?;
    Ok(optimized(&mut module)?.contains("ret i32 0"))
}

#[test]
fn types_and_scopes_tell_accesses_apart() -> Result<()> {
    fn pair(m: MetadataBuilder<'_>) -> Result<[Metadata; 2]> {
        let int = m.tbaa_scalar("int", m.tbaa_scalar("char", m.tbaa_root("mine")?)?)?;
        Ok([int, m.tbaa_struct("pair", &[(int, 0), (int, 4)])?])
    }
    assert!(is_forwarded(|m| {
        let [_, pair] = pair(m)?;
        refused(m.tbaa_access(pair, &[]), "no scalar type");
        refused(m.tbaa_access(pair, &[2]), "no scalar type");
        refused(m.tbaa_scalar("bad", pair), "root or a scalar");
        refused(m.tbaa_struct("bad", &[(pair, 8), (pair, 0)]), "ascend");
        Ok([("tbaa", m.tbaa_access(pair, &[0])?), ("tbaa", m.tbaa_access(pair, &[1])?)])
    })?);
    assert!(!is_forwarded(|m| {
        let [int, pair] = pair(m)?;
        Ok([("tbaa", m.tbaa_access(pair, &[1])?), ("tbaa", m.tbaa_access(int, &[])?)])
    })?);
    assert!(is_forwarded(|m| {
        let scopes = m.tuple(&[m.alias_scope("p", m.alias_domain("f")?)?.into()])?;
        Ok([("alias.scope", scopes), ("noalias", scopes)])
    })?);
    Ok(())
}

#[test]
fn ranges_weights_and_loop_hints() -> Result<()> {
    let mut module = read(SOURCE);
    module.build(module.lookup("f").unwrap(), |b| {
        let (m, load, branch) = (b.metadata(), named(b, "before"), b.terminator(b.blocks()[1])?.unwrap());
        let digits = m.range(Type::I32, 0..=9)?;
        b.set_attachment(load, "range", digits)?;
        assert_eq!((b.attachment(load, "range")?, b.known_bits(load)?.zeros()), (Some(digits), 0xffff_fff0));
        b.set_attachment(named(b, "after"), "range", m.range(Type::I32, 1..=u32::MAX.into())?)?;
        b.set_attachment(branch, "prof", m.branch_weights(&[u32::MAX, 1])?)?;
        let hints = [LoopHint::MustProgress, LoopHint::Unroll(4), LoopHint::Vectorize(false)];
        b.set_attachment(branch, "llvm.loop", m.loop_hints(&hints)?)?;
        b.set_attachment(branch, "mine", digits).and_then(|_| b.set_attachment(branch, "mine", None))?;
        assert_eq!(b.attachments(branch)?.into_iter().map(|entry| entry.0).collect::<Vec<_>>(), ["prof", "llvm.loop"]);

        refused(m.range(Type::I8, -128..=127), "empty or full");
        refused(m.range(Type::I8, -128..=255), "empty or full");
        refused(m.range(Type::I128, i128::MIN..=i128::MAX), "empty or full");
        refused(b.set_attachment(load, "range", m.range(Type::I8, 0..=9)?), "right type");
        refused(b.set_attachment(branch, "range", digits), "does not apply");
        refused(b.set_attachment(branch, "prof", m.branch_weights(&[1])?), "one integer weight for each");
        let [int, float] = ["int", "float"].map(|name| m.tbaa_scalar(name, m.tbaa_root("mine").unwrap()).unwrap());
        refused(b.set_attachment(load, "tbaa", int), "no access tag");
        refused(b.set_attachment(load, "tbaa", m.tuple(&[int.into(), float.into(), 0.into()])?), "no access tag");
        refused(b.set_attachment(branch, "llvm.loop", m.tuple(&[])?), "starts with itself");
        refused(b.set_attachment(load, "dbg", digits), "set_debug_location");
        Ok(())
    })?;
    let nodes = "!0 = !{i32 0, i32 10}\n!1 = !{i32 1, i32 0}\n!2 = !{!\"branch_weights\", i32 -1, i32 1}
!3 = distinct !{!3, !4, !5, !6}\n!4 = !{!\"llvm.loop.mustprogress\"}\n!5 = !{!\"llvm.loop.unroll.count\", i32 4}
!6 = !{!\"llvm.loop.vectorize.enable\", i1 false}\n";
    assert_holds(&accepted(&mut module)?, &["ptr %p, align 4, !range !0", "%end, !prof !2, !llvm.loop !3", nodes]);
    Ok(())
}

#[test]
fn flags_names_globals_and_arguments() -> Result<()> {
    let mut module = read(SOURCE);
    let (c, [v, f]) = (module.context().clone(), globals(&module, ["v", "f"]));
    module.set_flag(FlagBehavior::Error, "PIC Level", 1)?;
    module.set_flag(FlagBehavior::Min, "PIC Level", 2)?;
    assert_eq!((module.flag("PIC Level"), module.flag("other")), (Some(c.int(Type::I32, 2)?.into()), None));
    let operands = [f.address().into(), "a \"kernel\"\n".into(), Operand::Null];
    let note = module.metadata().tuple(&operands)?;
    assert_eq!(module.metadata().kind(note)?, MetadataKind::Tuple(operands.into()));
    module.add_named_metadata("notes", note)?;
    assert_eq!(module.named_metadata()[1], ("notes".into(), vec![note]));
    let other = module.metadata().distinct_tuple(&[])?;
    module.header_mut(v)?.add_attachment("gone", note)?.remove_attachments("gone")?;
    module.header_mut(v)?.add_attachment("mine", note)?.add_attachment("mine", other)?;
    assert_eq!(module.header(v)?.attachments(), [("mine".into(), note), ("mine".into(), other)]);
    module.build(f, |b| {
        let name = b.metadata().tuple(&["rsp".into()])?;
        let argument = b.metadata().argument(name)?;
        assert_eq!(b.metadata().as_argument(argument)?, Some(name.into()));
        refused(b.metadata().tuple(&[argument.into()]), "only a call");
        let variadic = b.declare_function("variadic", c.variadic_function_type(Type::VOID, &[])?)?;
        refused(b.call(variadic, &[argument]), "takes metadata");
        refused(b.cleanup_pad(None, &[argument]), "takes metadata");
        b.intrinsic("llvm.read_register", Type::I64, &[argument])
    })?;
    let lines = [
        "@v = global i8 0, !mine !0, !mine !1",
        "call i64 @llvm.read_register.i64(metadata !3)",
        "!llvm.module.flags = !{!2}\n!notes = !{!0}",
        "!0 = !{ptr @f, !\"a \\22kernel\\22\\0A\", null}\n!1 = distinct !{}\n!2 = !{i32 8, !\"PIC Level\", i32 2}",
    ];
    assert_holds(&accepted(&mut module)?, &lines);
    Ok(())
}

#[test]
fn placeholders_make_cycles_and_stay_out_of_the_module_until_resolved() -> Result<()> {
    let mut module = read("");
    let m = module.metadata();
    let (forward, own) = (m.placeholder(), m.placeholder());
    let first = m.tuple(&["first".into(), forward.into()])?;
    assert_eq!(m.kind(forward)?, MetadataKind::Placeholder);
    refused(m.argument(first), "not resolved");
    refused(m.resolve(forward, own), "still open");
    refused(module.add_named_metadata("cycles", first), "not resolved");
    assert!(!module.to_string().contains('!'));

    let m = module.metadata();
    m.resolve(forward, m.tuple(&["second".into(), first.into()])?)?;
    refused(m.resolve(forward, first), "resolved already");
    assert!(m.is_distinct(m.resolve(own, m.tuple(&[own.into()])?)?)? && !m.is_distinct(forward)?);
    module.add_named_metadata("cycles", first)?;
    module.add_named_metadata("cycles", own)?;
    assert_holds(&accepted(&mut module)?, &["!0 = !{!\"first\", !1}\n!1 = !{!\"second\", !0}\n!2 = distinct !{!2}"]);

    let mut twin = module.context().read(b"", "twin", &Default::default())?;
    assert_eq!(twin.add_named_metadata("cycles", first).unwrap_err().kind(), ErrorKind::Handle);
    Ok(())
}
