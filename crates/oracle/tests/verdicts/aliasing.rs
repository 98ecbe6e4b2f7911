//! Alias metadata that does not hold is undefined behaviour.

use crate::{in_loop, right, wrong};

fn store_and_load(of_store: &str, of_load: &str) -> String {
    format!("store i32 1, ptr %p{of_store}; %r = load i32, ptr %q{of_load}; ret i32 %r")
}

#[test]
fn types_tell_accesses_apart() {
    let tagged = |store: &str, load: &str| store_and_load(&format!(", !tbaa {store}"), &format!(", !tbaa {load}"));
    let (char, int, float, first, second) = ("!10", "!11", "!12", "!13", "!14");
    for (store, load) in [(int, float), (first, second), (float, first)] {
        wrong(&store_and_load("", ""), &tagged(store, load), "call apart");
        right(&tagged(store, load), "%r = load i32, ptr %q; store i32 1, ptr %p; ret i32 %r");
    }
    for (store, load) in [(int, int), (char, float), (second, int), (first, char)] {
        right(&store_and_load("", ""), &tagged(store, load));
        wrong(&tagged(store, load), "%r = load i32, ptr %q; store i32 1, ptr %p; ret i32 %r", "instead of");
    }
}

#[test]
fn scopes_tell_accesses_apart() {
    let scoped = store_and_load(", !noalias !8", ", !alias.scope !8");
    wrong(&store_and_load("", ""), &scoped, "call apart");
    right(&scoped, "%r = load i32, ptr %q; store i32 1, ptr %p; ret i32 %r");
    right(&store_and_load("", ""), &store_and_load(", !alias.scope !8", ", !alias.scope !8"));
}

#[test]
fn a_scope_holds_until_it_is_declared_again() {
    let declare = "call void @llvm.experimental.noalias.scope.decl(metadata !8)";
    let shift = |before: &str, inside: &str, [of_load, of_store]: [&str; 2]| {
        let body = format!(
            "{inside}; %from = getelementptr i32, ptr %p, i32 %i; %to = getelementptr i32, ptr %from, i32 1;
            %r = load i32, ptr %from{of_load}; store i32 %r, ptr %to{of_store}"
        );
        format!("{before}; {}; ret i32 %r", in_loop(&body))
    };
    let scopes = [", !alias.scope !8", ", !noalias !8"];
    right(&shift("", "", ["", ""]), &shift("", declare, scopes));
    wrong(&shift("", declare, scopes), &shift(declare, "", scopes), "call apart");
}

#[test]
fn scopes_on_a_call_cover_what_it_does() {
    let program =
        |of_call: &str| format!("call void @fill(ptr %p){of_call}; %r = load i32, ptr %q, !alias.scope !8; ret i32 %r");
    wrong(&program(""), &program(", !noalias !8"), "call apart");
}

#[test]
fn an_invariant_place_is_never_written() {
    let invariant = store_and_load("", ", !invariant.load !0");
    wrong(&store_and_load("", ""), &invariant, "invariant");
    right(&invariant, "%r = load i32, ptr %q; store i32 1, ptr %p; ret i32 %r");
}
