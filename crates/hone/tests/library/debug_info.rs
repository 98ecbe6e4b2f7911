//! Debug info that is built reaches the DWARF of an object.

use hone::*;

use crate::building::host_module;
use crate::{accepted, assert_holds, context, pipe, read, refused};

/// `sum` adds a number to the value of the global node `head`, in a nested block.
fn program() -> Result<Module> {
    let c = context(1);
    let mut module = host_module(&c)?;
    let mut unit = CompileUnit::new("DW_LANG_C11", "list.src", "/project");
    unit.producer = "a test";
    let unit = module.add_compile_unit(&unit)?;

    let d = module.debug();
    let (int, byte) = (d.basic_type("int", 4, Encoding::Signed)?, d.basic_type("byte", 1, Encoding::Unsigned)?);
    let node = d.forward_type();
    let color = d.enum_type("color", unit.at(1, 0), int, &[("red", -1), ("green", 2)])?;
    let either = d.union_type("", unit.at(2, 0), 4, &[d.member("color", color, 0)?, d.member("low", byte, 0)?])?;
    let members = [
        d.member("value", d.typedef("number", d.file("prelude.src", "/lib")?.at(7, 0), int)?, 0)?,
        d.member("tag", either, 4)?,
        d.member("next", d.pointer_type(Some(node))?, 8)?,
        d.member("bytes", d.array_type(byte, 8)?, 16)?,
    ];
    d.define_type(node, d.struct_type("node", unit.at(3, 0), 24, &members)?)?;
    let (signature, space) = (d.function_type(Some(int), &[int])?, d.namespace("lists", unit)?);

    let layout = c.struct_type(&[Type::I32, Type::I32, Type::PTR, c.array_type(Type::I8, 8)?])?;
    let head = module.declare_variable("head", layout)?;
    let fields = [c.int(Type::I32, 40)?, c.int(Type::I32, 2)?, head.address(), c.bytes(b"abcdefgh")];
    module.header_mut(head)?.set_initializer(c.aggregate(layout, &fields)?)?;
    module.header_mut(head)?.describe_variable("head", unit.at(9, 0), node)?;

    let sum = module.declare_function("lists_sum", c.function_type(Type::I32, &[Type::I32])?)?;
    let scope = module.header_mut(sum)?.describe_function("sum", space.at(10, 0), signature)?;
    module.build(sum, |b| {
        let (d, slot) = (b.debug(), b.alloca(Type::I32)?);
        b.store(b.param(0)?, slot)?;
        b.debug_declare(d.parameter("more", 0, scope.at(10, 9), int)?, slot, None)?;
        d.local("unused", scope.at(10, 0), int)?;
        let block = d.lexical_block(scope.at(11, 3))?;
        b.set_debug_location(block.at(12, 5))?;
        let (value, more) = (b.load(Type::I32, head.address())?, b.load(Type::I32, slot)?);
        let (total, variable) = (b.binary(BinaryOp::Add, value, more)?, d.local("total", block.at(12, 5), int)?);
        b.debug_value(variable, total, None)?;
        b.set_debug_location(block.at(13, 5))?;
        let ret = b.ret(Some(total))?;
        let [record] = &b.debug_records(ret)?[..] else { panic!() };
        assert_eq!((record.kind, record.variable, &record.values[..]), ("dbg_value", variable.into(), &[total][..]));
        assert_eq!(b.metadata().field(b.attachment(ret, "dbg")?.unwrap(), "scope")?, block.into());
        Ok(())
    })?;
    Ok(module)
}

/// Each entry of the object's DWARF on a line, without offsets.
fn dwarf(module: &mut Module) -> Result<String> {
    accepted(module)?;
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("test.o").display().to_string();
    pipe("llc-22", &["-O0", "-filetype=obj", "-o", &object], &module.to_bitcode()?);
    pipe("llvm-dwarfdump-22", &["--verify", &object], b"");
    let dump = pipe("llvm-dwarfdump-22", &["--diff", &object], b"");
    let entry = |entry: &str| entry.split_whitespace().collect::<Vec<_>>().join(" ").replace("DW_AT_", "") + "\n";
    Ok(dump.split("DW_TAG_").map(entry).collect())
}

#[test]
fn types_scopes_and_variables_reach_the_object() -> Result<()> {
    let mut module = program()?;
    let entries = [
        "compile_unit producer (\"a test\") language (DW_LANG_C11) name (\"list.src\")",
        "variable name (\"head\") type (\"node\") external (true) decl_file (\"/project/list.src\") decl_line (9) location",
        "structure_type name (\"node\") byte_size (0x18)",
        "member name (\"value\") type (\"number\") data_member_location (0x00)",
        "member name (\"next\") type (\"node *\") data_member_location (0x08)",
        "member name (\"bytes\") type (\"byte[8]\") data_member_location (0x10)",
        "typedef type (\"int\") name (\"number\") decl_file (\"/lib/prelude.src\") decl_line (7)",
        "union_type byte_size (0x04)",
        "enumerator name (\"red\") const_value (-1)",
        "namespace name (\"lists\")\nsubprogram",
        "linkage_name (\"lists_sum\") name (\"sum\")",
        "name (\"more\") decl_file (\"/project/list.src\") decl_line (10) type (\"int\")",
        "variable name (\"unused\")",
        "lexical_block",
        "name (\"total\") decl_file (\"/project/list.src\") decl_line (12)",
    ];
    let before = dwarf(&mut module)?;
    assert_holds(&before, &entries);
    assert_eq!((before.matches("compile_unit").count(), before.matches("structure_type").count()), (1, 1));
    module.optimize(&"default<O2>".parse()?, &Default::default())?;
    assert_holds(&dwarf(&mut module)?, &entries);
    Ok(())
}

#[test]
fn variables_that_come_after_the_module_was_written_share_a_second_unit() -> Result<()> {
    let mut module = program()?;
    assert_eq!(module.to_string().matches("DICompileUnit").count(), 1);
    let d = module.debug();
    let (int, file) = (d.basic_type("int", 4, Encoding::Signed)?, d.file("list.src", "/project")?);
    for name in ["late", "later"] {
        let (variable, zero) = (module.declare_variable(name, Type::I32)?, module.context().zero(Type::I32)?);
        module.header_mut(variable)?.set_initializer(zero)?.describe_variable(name, file.at(20, 0), int)?;
    }
    let dwarf = dwarf(&mut module)?;
    assert_holds(&dwarf, &["variable name (\"head\")", "variable name (\"late\")", "variable name (\"later\")"]);
    assert_eq!(dwarf.matches("compile_unit").count(), 2);
    Ok(())
}

#[test]
fn mistakes_are_found_by_the_call() -> Result<()> {
    let mut module = read("declare void @f(i32)\ndeclare void @g()\ndeclare void @h()");
    let [f, g, h] = crate::globals(&module, ["f", "g", "h"]);
    let d = module.debug();
    let (int, signature, file) =
        (d.basic_type("int", 4, Encoding::Signed)?, d.function_type(None, &[])?, d.file("a", "")?);
    refused(module.header_mut(f)?.describe_function("f", file.at(1, 0), signature), "no compile unit");
    refused(module.add_compile_unit(&CompileUnit::new("C", "a", "")), "'language' cannot hold");
    let at = module.add_compile_unit(&CompileUnit::new("DW_LANG_C", "a", ""))?.at(1, 0);
    refused(module.header_mut(f)?.describe_function("f", at, int), "'type' cannot hold");
    refused(module.header_mut(f)?.describe_variable("f", at, int), "no variable");
    let own = module.header_mut(f)?.describe_function("f", at, signature)?.at(2, 0);
    let other = module.header_mut(g)?.describe_function("g", at, signature)?.at(2, 0);
    refused(module.header_mut(f)?.describe_function("f", at, signature), "debug info already");
    module.build(g, |b| b.ret(None))?;
    module.build(f, |b| {
        let (d, m, x) = (b.debug(), b.metadata(), b.param(0)?);
        let forward = d.forward_type();
        refused(d.member("inner", forward, 0), "not known");
        refused(d.local("x", own, d.pointer_type(Some(forward))?), "not resolved");
        refused(d.local("x", at, int), "in a function");
        refused(d.local("x", own, signature), "function type");
        refused(d.lexical_block(at), "'scope' cannot hold");
        refused(d.typedef("t", at, Metadata::from(file).into()), "'baseType' cannot hold");
        refused(m.resolve(forward.into(), d.lexical_block(own)?.into()), "cannot stand for");
        refused(m.expression(&[0x23]), "no valid");
        refused(m.debug_node("DIBasicType", &[("line", 1.into())]), "no field 'line'");
        refused(m.debug_node("DIBasicType", &[("align", (1u64 << 32).into())]), "'align' cannot hold");
        refused(m.debug_node("DIEnumerator", &[("name", "a".into())]), "'value' is missing");
        let variable = d.parameter("x", 0, own, int)?;
        refused(d.parameter("y", 0, own, int), "parameter 0 already");
        refused(b.set_debug_location(other), "not in this function");
        refused(b.debug_value(d.local("z", other, int)?, x, None), "not in this function");
        refused(b.debug_declare(variable, x, None), "pointer");
        b.ret(None)?;
        refused(b.debug_value(variable, x, None), "cannot follow the terminator");
        Ok(())
    })?;
    accepted(&mut module)?;
    module.optimize(&"strip-debug".parse()?, &Default::default())?;
    refused(module.header_mut(h)?.describe_function("h", at, signature), "removed the compile unit");
    Ok(())
}

#[test]
fn a_copy_keeps_its_parameters() -> Result<()> {
    let mut module = program()?;
    let copy = module.clone_function(module.lookup("lists_sum").unwrap(), "copy")?;
    let mut b = module.builder(copy)?;
    let (d, at) = (b.debug(), b.debug_scope().unwrap().at(1, 1));
    let rival = d.parameter("rival", 0, at, d.basic_type("int", 4, Encoding::Signed)?)?;
    refused(b.debug_value(rival, b.param(0)?, None), "another variable for this parameter");
    Ok(())
}

#[test]
fn a_pass_cannot_leave_a_wrong_record() -> Result<()> {
    let pipeline = Pipeline::default().then_pass("too wide", |b| {
        let (d, scope) = (b.debug(), b.debug_scope().unwrap());
        let variable = d.local("x", scope.at(1, 1), d.basic_type("int", 4, Encoding::Signed)?)?;
        b.debug_value(variable, b.param(0)?, Some(b.metadata().expression(&[0x1000, 0, 64])?))
    });
    refused(program()?.optimize(&pipeline, &Default::default()), "a fragment must be a proper part");
    Ok(())
}

/// What [`MetadataBuilder::kind`] gives of each node of a C++ program makes that node again.
#[test]
fn nodes_of_every_shape_are_read_and_made_by_their_schema() -> Result<()> {
    let source = "namespace n { enum class E : unsigned long { a = ~0ul }; enum S { m = -3 }; }\nusing namespace n;
        template <class T, int N> struct B { T t[N]; int bits : 3; virtual int f(int x) const { return x; } static int s; };
        struct D : B<E, 2> { S s; int D::*p; }; D d; int g(int n) { int v[n]; l: return v[0]; }";
    let module = read(&pipe("clang-22", &["-xc++", "-g", "-w", "-S", "-emit-llvm", "-o-", "-"], source.as_bytes()));
    let (m, mut seen, mut kinds) =
        (module.metadata(), std::collections::HashSet::new(), std::collections::HashSet::new());
    let mut pending: Vec<Metadata> = module.named_metadata().into_iter().flat_map(|named| named.1).collect();
    for function in module.defined_functions() {
        let code = module.function(function)?;
        for instruction in code.instructions() {
            pending.extend(code.attachment(instruction, "dbg")?);
            pending.extend(code.debug_records(instruction)?.iter().map(|record| record.variable));
        }
    }
    while let Some(node) = pending.pop() {
        let operands = match m.kind(node)? {
            _ if !seen.insert(node) => continue,
            MetadataKind::Tuple(operands) => operands,
            MetadataKind::Debug(kind, fields) => {
                if kind != "DICompileUnit" {
                    assert_eq!(m.kind(m.debug_node(kind, &fields)?)?, m.kind(node)?);
                    kinds.insert(kind);
                }
                fields.into_iter().map(|field| field.1).collect()
            }
            _ => continue,
        };
        pending.extend(operands.iter().filter_map(|it| if let Operand::Node(node) = *it { Some(node) } else { None }));
    }
    assert!(kinds.len() >= 16, "{kinds:?}");
    let values = seen.iter().filter(|&&node| m.field(node, "isUnsigned").is_ok()).map(|&node| m.field(node, "value"));
    let values: Vec<_> = values.collect::<Result<_>>()?;
    assert!(values.len() == 2 && values.contains(&u64::MAX.into()) && values.contains(&(-3).into()), "{values:?}");
    Ok(())
}
