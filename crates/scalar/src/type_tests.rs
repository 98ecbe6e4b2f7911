//! `drop-type-tests`: erases the hints for devirtualizing a whole program, which no back end takes.
//!
//! ```text
//! %fits = call i1 @llvm.type.test(ptr %vtable, metadata !"_ZTS1A")    =>    (nothing)
//! call void @llvm.assume(i1 %fits)
//! ```

use hone_edit::Function;
use hone_ir::Intrinsic::{self, PublicTypeTest, TypeCheckedLoad, TypeCheckedLoadRelative, TypeTest};
use hone_ir::{Inst, Op, Set, Value};

const TESTS: [Intrinsic; 4] = [TypeTest, PublicTypeTest, TypeCheckedLoad, TypeCheckedLoadRelative];

pub fn drop_type_tests(f: &mut Function) -> Result<(), String> {
    if !TESTS.iter().any(|&test| f.body.may_call(test)) {
        return Ok(());
    }
    let as_test = |inst: Inst| Some((inst, f.body.intrinsic(inst).filter(|it| TESTS.contains(it))?));
    for (test, intrinsic) in f.body.all_insts().filter_map(as_test).collect::<Vec<_>>() {
        let is_plain = matches!(intrinsic, TypeTest | PublicTypeTest);
        let Some(assumptions) = assumptions_of(f, test).filter(|_| is_plain) else {
            return Err(format!("hone cannot lower an llvm.{} whose result the program uses", intrinsic.name()));
        };
        assumptions.into_iter().for_each(|assumption| f.erase(assumption));
        f.body.replace(test, Value::TRUE);
        f.count("type tests dropped");
    }
    Ok(())
}

/// The assumptions that a value flows into. `None` if it flows anywhere else.
fn assumptions_of(f: &Function, test: Inst) -> Option<Vec<Inst>> {
    let mut pending = vec![test];
    let mut seen = Set::default();
    let mut assumptions = Vec::new();
    while let Some(value) = pending.pop() {
        for user in f.body.users(value).filter(|&user| seen.insert(user)) {
            match f.body.op(user) {
                Op::Call(_) if f.body.intrinsic(user) == Some(Intrinsic::Assume) => assumptions.push(user),
                Op::Phi | Op::Select | Op::Freeze => pending.push(user),
                Op::Binary(_) if f.body.ty(user) == f.body.ty(test) => pending.push(user),
                _ => return None,
            }
        }
    }
    Some(assumptions)
}
