//! Constants come apart, and the analyses of the passes answer.

use hone::*;

use crate::{globals, named, read, refused};

#[test]
fn constants_and_assembly_come_apart() -> Result<()> {
    let module = read(
        "@v = global [4 x i32] zeroinitializer
        @all = global { ptr, [2 x i8], <2 x i8>, i65, ptr, ptr } { ptr getelementptr inbounds (i32, ptr @v, i64 2),
          [2 x i8] c\"hi\", <2 x i8> splat (i8 7), i65 -1, ptr blockaddress(@f, %next), ptr dso_local_equivalent @f }
        define void @f() {\n %r = call i32 asm alignstack \"mov $0, 1\", \"=r\"()\n br label %next\nnext:\n ret void\n}",
    );
    let (c, [v, all, f]) = (module.context(), globals(&module, ["v", "all", "f"]));
    let ConstantKind::Aggregate(members) = c.constant_kind(module.header(all)?.initializer().unwrap())? else {
        panic!()
    };
    let kinds: Vec<_> = members.iter().map(|&member| c.constant_kind(member)).collect::<Result<_>>()?;
    let ConstantKind::Expression { opcode: Opcode::Gep, flags: Flags::INBOUNDS, operands, stated_type, .. } = &kinds[0]
    else {
        panic!()
    };
    assert_eq!((&operands[..], *stated_type), (&[v.address(), c.int(Type::I64, 2)?][..], Some(Type::I32)));
    let rest = [
        ConstantKind::Bytes(b"hi"),
        ConstantKind::Splat(c.int(Type::I8, 7)?),
        ConstantKind::Int(vec![u64::MAX, 1]),
        ConstantKind::BlockAddress(f),
        ConstantKind::DsoLocalEquivalent(f),
    ];
    assert_eq!((&kinds[1..], c.constant_kind(operands[0])?), (&rest[..], ConstantKind::Global(v)));

    let code = module.function(f)?;
    let mut assembly = InlineAssembly::new(c.function_type(Type::I32, &[])?, "mov $0, 1", "=r");
    (assembly.has_side_effects, assembly.aligns_stack) = (false, true);
    assert_eq!(c.constant_kind(code.operands(named(&code, "r"))?[0])?, ConstantKind::Assembly(assembly));
    refused(c.constant_kind(named(&code, "r")), "no constant");
    Ok(())
}

#[test]
fn aliases() -> Result<()> {
    let module = read(
        "declare i8 @g(ptr)\ndefine void @f(ptr %p, ptr %q) {
          %own = alloca i64\n %lent = alloca i64\n %far = getelementptr i8, ptr %p, i64 4\n %call = call i8 @g(ptr %lent)
          %int = load i32, ptr %p, !tbaa !3\n %float = load float, ptr %q, !tbaa !4\n ret void\n}
        !0 = !{!\"root\"}\n!1 = !{!\"int\", !0, i64 0}\n!2 = !{!\"float\", !0, i64 0}\n!3 = !{!1, !1, i64 0}\n!4 = !{!2, !2, i64 0}",
    );
    let f = module.function(module.lookup("f").unwrap())?;
    let [own, lent, far, call, int, float] = ["own", "lent", "far", "call", "int", "float"].map(|name| named(&f, name));
    let (p, q) = (f.param(0)?, f.param(1)?);
    for (first, second, expected) in [
        (Region::Bytes(p, 4), Region::Bytes(far, 4), Alias::No),
        (Region::Bytes(p, 5), Region::Bytes(far, 4), Alias::May),
        (Region::Object(p), Region::Bytes(far, 4), Alias::May),
        (Region::Bytes(p, 4), Region::Access(int), Alias::Must),
        (Region::Bytes(q, 4), Region::Access(int), Alias::May),
        (Region::Access(float), Region::Access(int), Alias::No),
        (Region::Object(own), Region::Object(p), Alias::No),
    ] {
        assert_eq!(f.alias(first, second)?, expected, "{first:?} {second:?}");
    }
    assert!(f.may_write_to(call, Region::Object(lent))? && !f.may_write_to(call, Region::Object(own))?);
    assert!(f.may_read_from(int, Region::Object(q))? && !f.may_write_to(int, Region::Object(q))?);
    refused(f.alias(Region::Access(call), Region::Object(p)), "no access");
    refused(f.alias(Region::Object(int), Region::Object(p)), "pointer");
    Ok(())
}

#[test]
fn ranges_and_trip_counts() -> Result<()> {
    let module = read(
        "define void @f(i8 %n) {
        entry:\n %wide = sext i8 %n to i32\n %small = icmp ult i8 %n, 10\n br i1 %small, label %fixed, label %end
        fixed:\n %i = phi i32 [ 0, %entry ], [ %i2, %fixed ]\n %i2 = add i32 %i, 3\n %more = icmp ult i32 %i2, 30
          br i1 %more, label %fixed, label %open
        open:\n %j = phi i8 [ 0, %fixed ], [ %j2, %open ]\n %j2 = add i8 %j, 1\n %again = icmp ne i8 %j, %n
          br i1 %again, label %open, label %end
        end:\n ret void\n}",
    );
    let mut b = module.builder(module.lookup("f").unwrap())?;
    let (n, [wide, small, more]) = (b.param(0)?, ["wide", "small", "more"].map(|name| named(&b, name)));
    assert_eq!((b.unsigned_range(n, small)?, b.unsigned_range(n, more)?), (0..=255, 0..=9));
    assert_eq!(b.signed_range(wide, small)?, -128..=127);
    refused(b.signed_range(more, small), "not available");

    let [_, fixed, open, end] = b.blocks()[..] else { panic!() };
    let [fixed_count, open_count] = [b.trip_count(fixed)?, b.trip_count(open)?];
    assert_eq!((fixed_count.exact, fixed_count.max, open_count.exact), (Some(10), Some(10), None));
    assert!(open_count.max.is_some_and(|max| (10..=256).contains(&max)), "{open_count:?}");
    refused(b.trip_count(end), "not the header");

    b.set_operand(more, 1, b.context().int(Type::I32, 31)?)?;
    assert_eq!(b.trip_count(fixed)?.exact, Some(11));
    b.erase(b.terminator(end)?.unwrap())?;
    assert_eq!(b.trip_count(fixed).unwrap_err().kind(), ErrorKind::Verify);
    Ok(())
}
