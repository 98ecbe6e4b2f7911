//! The manual keeps up with the budgets.

use hone_analysis::Limit;

#[test]
fn each_limit_has_a_row_in_the_manual() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/budgets.md")).unwrap();
    for limit in Limit::ALL {
        assert!(manual.contains(&format!("\n| `{}` |", limit.name())), "{limit:?}");
    }
}
