//! The cost model, as a pass reaches it.

use hone_edit::{CostKind, Function};
use hone_ir::Context;

/// The cost of each instruction but the last, in an x86-64 function with these features.
fn costs(features: &str, code: &str, kind: CostKind) -> Vec<u32> {
    let text = format!(
        "target triple = \"x86_64-linux\"
        declare void @g(i32, i32)
        define void @f(i32 %a, ptr %p, <8 x i32> %v) \"target-features\"=\"{features}\" {{
          {code}
          ret void
        }}"
    );
    let module = hone_text::read(&Context::new(), text.as_bytes(), b"costs", &Default::default()).unwrap();
    let id = module.definitions().next().unwrap();
    let mut body = module.body(id).unwrap().clone();
    let f = Function::new(&module, id, &mut body);
    let mut costs: Vec<u32> = f.body.all_insts().map(|inst| f.costs().of_inst(f.body, inst, kind)).collect();
    costs.pop();
    costs
}

#[test]
fn operands_change_the_size() {
    let code = "%fixed = getelementptr i8, ptr %p, i32 4
        %varying = getelementptr i8, ptr %p, i32 %a
        %loaded = load i32, ptr %p
        %widened_by_load = zext i32 %loaded to i64
        %widened = zext i32 %a to i64
        call void @g(i32 %a, i32 %a)";
    assert_eq!(costs("", code, CostKind::Size), [0, 1, 1, 0, 1, 3]);
}

#[test]
fn a_vector_costs_as_much_as_its_registers_but_takes_no_longer() {
    let code = "%product = mul <8 x i32> %v, %v";
    assert_eq!(costs("", code, CostKind::Throughput), [2]);
    assert_eq!(costs("+avx2", code, CostKind::Throughput), [1]);
    assert_eq!(costs("", code, CostKind::Latency), costs("+avx2", code, CostKind::Latency));
}
