//! What a module tells the linker and the loader.

use hone::*;

use crate::building::{host_module, printing};
use crate::{accepted, assert_holds, context, globals, read, refused};

#[test]
fn constructors_run_in_order_and_an_alias_names_a_variable() -> Result<()> {
    let c = context(1);
    let (mut module, int) = (host_module(&c)?, |value| c.int(Type::I64, value).unwrap());
    let count = module.declare_variable("count", Type::I64)?;
    module.header_mut(count)?.set_initializer(int(1))?;
    let second = module.add_alias("second", Type::I64, count.address())?;
    for (name, op, priority) in [("late", BinaryOp::Mul, 65535), ("early", BinaryOp::Add, 101)] {
        let function = module.declare_function(name, c.function_type(Type::VOID, &[])?)?;
        module.build(function, |b| {
            let old = b.load(Type::I64, second.address())?;
            let new = b.binary(op, old, int(3))?;
            b.store(new, second.address()).and_then(|_| b.ret(None))
        })?;
        module.add_constructor(function, priority)?;
    }
    assert_eq!(printing(&mut module, |b| Ok(vec![b.load(Type::I64, count.address())?]))?, "12 ");
    Ok(())
}

#[test]
fn properties_print_and_read_back() -> Result<()> {
    let mut module = read(
        "$old = comdat largest\n@old = global i8 0, comdat\n@kept = internal global i8 0\n@tls = global i8 0
        @imported = external dso_local global i8\ndefine void @f() {\n ret void\n}\ndefine ptr @pick() {\n ret ptr @f\n}",
    );
    let [f, pick, kept, tls, imported] = globals(&module, ["f", "pick", "kept", "tls", "imported"]);
    let (c, ty) = (module.context().clone(), module.header(f)?.value_type());
    module
        .header_mut(f)?
        .set_comdat("f", ComdatKind::Any)?
        .set_gc("shadow-stack")?
        .set_dll_storage(DllStorage::Export)?;
    module.header_mut(tls)?.set_comdat("old", ComdatKind::Largest)?.set_thread_local_model(ThreadLocal::InitialExec)?;
    module.header_mut(imported)?.set_dll_storage(DllStorage::Import)?;
    module.add_ifunc("picked", ty, pick)?;
    module.add_alias("inside", Type::I8, module.constant_offset(f.address(), 4)?)?;
    module.add_destructor(f, 7)?;
    module.append_assembly(".globl extra");
    let shared = module.declare_variable_in("shared", Type::I64, 3)?;
    let [end, start] = [f, pick].map(|it| module.constant_cast(CastOp::PtrToInt, it.address(), Type::I64).unwrap());
    let distance = module.constant_binary(BinaryOp::Sub, end, start)?;
    module.header_mut(shared)?.set_initializer(distance)?.set_externally_initialized(true)?;
    module.mark_used(&[kept])?;
    module.mark_used(&[shared])?;

    refused(module.constant_binary(BinaryOp::Mul, end, start), "no constant");
    refused(module.header_mut(kept)?.set_comdat("old", ComdatKind::Any), "another kind");
    refused(module.header_mut(kept)?.set_dll_storage(DllStorage::Export), "local global");
    refused(module.add_alias("f", Type::I8, kept.address()), "is taken");
    refused(module.add_alias("null", Type::I8, c.zero(Type::PTR)?), "address of a global");
    refused(module.add_constructor(pick, 1), "takes and returns nothing");
    refused(module.declare_variable_in("shared", Type::I64, 0), "another type");

    let before = accepted(&mut module)?;
    assert_holds(&before, &["@imported = external dllimport global i8"]);
    module.optimize(&"globaldce".parse()?, &Default::default())?;
    let lines = [
        "module asm \".globl extra\"",
        "$f = comdat any\n\n$old = comdat largest\n\n@old",
        "@kept = internal global",
        "@tls = thread_local(initialexec) global i8 0, comdat($old)",
        "@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @f, ptr null }]",
        "addrspace(3) externally_initialized global i64 sub (i64 ptrtoint (ptr @f to i64), i64 ptrtoint (ptr @pick to i64))",
        "[ptr @kept, ptr addrspacecast (ptr addrspace(3) @shared to ptr)], section \"llvm.metadata\"",
        "@inside = alias i8, getelementptr (i8, ptr @f, i64 4)",
        "@picked = ifunc void (), ptr @pick",
        "define dllexport void @f() comdat gc \"shadow-stack\" {",
    ];
    assert_holds(&accepted(&mut module)?, &lines);
    let header = module.header(f)?;
    assert_eq!((header.comdat(), header.gc()), (Some(("f".into(), ComdatKind::Any)), Some("shadow-stack".into())));
    assert_eq!(
        (header.dll_storage(), module.header(tls)?.thread_local()),
        (DllStorage::Export, ThreadLocal::InitialExec)
    );
    Ok(())
}
