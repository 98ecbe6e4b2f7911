//! Masked accesses, reductions, and vector accesses that stand for scalar ones.

use crate::{right, wrong};

/// `%m` has its first lane set, and its second if `%x` is odd.
const MASK: &str = "%odd = trunc i32 %x to i1; %m = insertelement <2 x i1> splat (i1 true), i1 %odd, i32 1";

/// Reads `%p[0]`, and `%p[1]` only if `%x` is odd.
const SCALAR_LOADS: &str = "%odd = trunc i32 %x to i1; %a = load i32, ptr %p; br i1 %odd, label %more, label %end;
    more:; %at = getelementptr i32, ptr %p, i64 1; %b = load i32, ptr %at; br label %end;
    end:; %c = phi i32 [7, %entry], [%b, %more]; %r = xor i32 %a, %c; ret i32 %r";

fn vector_load(load: &str) -> String {
    format!(
        "{MASK}; %ps = getelementptr i32, ptr %p, <2 x i64> <i64 0, i64 1>; %w = {load};
        %r = call i32 @llvm.vector.reduce.xor.v2i32(<2 x i32> %w); ret i32 %r"
    )
}

#[test]
fn a_masked_load_reads_its_active_lanes() {
    for callee in ["load.v2i32.p0(ptr align ALIGN %p", "gather.v2i32.v2p0(<2 x ptr> align ALIGN %ps"] {
        let load = |align: &str, mask: &str, other: &str| {
            let callee = callee.replace("ALIGN", align);
            vector_load(&format!("call <2 x i32> @llvm.masked.{callee}, <2 x i1> {mask}, <2 x i32> {other})"))
        };
        right(SCALAR_LOADS, &load("4", "%m", "splat (i32 7)"));
        wrong(SCALAR_LOADS, &load("4", "%m", "poison"), "poison instead of");
        wrong(SCALAR_LOADS, &load("16", "%m", "splat (i32 7)"), "through poison");
        wrong(SCALAR_LOADS, &load("4", "<i1 true, i1 poison>", "splat (i32 7)"), "a mask that is poison");
    }
}

#[test]
fn an_inactive_lane_may_lie_outside_the_object() {
    let load = |mask: &str| {
        format!(
            "%w = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr @g, <2 x i1> {mask}, <2 x i32> poison);
            %r = extractelement <2 x i32> %w, i32 0; ret i32 %r"
        )
    };
    right("%r = load i32, ptr @g; ret i32 %r", &load("<i1 true, i1 false>"));
    wrong("%r = load i32, ptr @g; ret i32 %r", &load("splat (i1 true)"), "out of bounds");
}

#[test]
fn a_masked_store_writes_its_active_lanes_in_order() {
    let store = "store i32 1, ptr %p; ret i32 0";
    let masked = |mask: &str| {
        format!("call void @llvm.masked.store.v2i32.p0(<2 x i32> <i32 1, i32 2>, ptr %p, <2 x i1> {mask}); ret i32 0")
    };
    right(store, &masked("<i1 true, i1 false>"));
    wrong(store, &masked("splat (i1 true)"), "is written");
    let scatter = |values: &str| {
        format!(
            "%ps = getelementptr i32, ptr %p, <2 x i64> zeroinitializer;
            call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> {values}, <2 x ptr> %ps, <2 x i1> splat (i1 true));
            ret i32 0"
        )
    };
    right(store, &scatter("<i32 2, i32 1>"));
    wrong(store, &scatter("<i32 1, i32 2>"), "instead of");
}

#[test]
fn vectors_of_pointers_are_moved_and_cast_by_lanes() {
    let second = |index: u32| {
        format!(
            "%one = insertelement <2 x ptr> poison, ptr %p, i32 1;
            %ps = getelementptr {{i32, i32}}, <2 x ptr> %one, <2 x i64> <i64 0, i64 {index}>, i32 1;
            %is = ptrtoint <2 x ptr> %ps to <2 x i32>; %r = extractelement <2 x i32> %is, i32 1; ret i32 %r"
        )
    };
    let scalar = "%at = getelementptr i8, ptr %p, i64 12; %r = ptrtoint ptr %at to i32; ret i32 %r";
    right(scalar, &second(1));
    wrong(scalar, &second(2), "instead of");
}

#[test]
fn a_float_reduction_keeps_its_order_without_reassoc() {
    let pair = "%w = insertelement <2 x float> <float poison, float 3.25>, float %v, i32 0";
    let result = "%r = bitcast float %b to i32; ret i32 %r";
    for op in ["fadd", "fmul"] {
        let scalar = format!("%a = {op} float %u, %v; %b = {op} float %a, 3.25; {result}");
        let reduce = |flags: &str| {
            format!(
                "{pair}; %b = call {flags} float @llvm.vector.reduce.{op}.v2f32(float %u, <2 x float> %w); {result}"
            )
        };
        right(&scalar, &reduce(""));
        wrong(&scalar, &reduce("reassoc"), "instead of");
    }
    for (scalar, same, other) in [
        ("minnum", "fmin", "fminimum"),
        ("maxnum", "fmax", "fmaximum"),
        ("minimum", "fminimum", "fmaximum"),
        ("maximum", "fmaximum", "fmin"),
    ] {
        let scalar = format!("%b = call float @llvm.{scalar}.f32(float %v, float 3.25); {result}");
        let reduce =
            |name: &str| format!("{pair}; %b = call float @llvm.vector.reduce.{name}.v2f32(<2 x float> %w); {result}");
        right(&scalar, &reduce(same));
        wrong(&scalar, &reduce(other), "instead of");
    }
}

#[test]
fn only_the_used_lanes_of_a_load_keep_its_promises() {
    let store = "%gap = getelementptr i32, ptr %valid, i64 1; store float 1.0, ptr %gap, !tbaa !12";
    let scalar = format!("{store}; %r = load i32, ptr %valid, !tbaa !11; ret i32 %r");
    let wide = format!("{store}; %w = load <2 x i32>, ptr %valid, align 4, !tbaa !11");
    let picked = |mask: &str| {
        format!(
            "{wide}; %s = shufflevector <2 x i32> %w, <2 x i32> poison, <2 x i32> {mask};
            %r = extractelement <2 x i32> %s, i32 0; ret i32 %r"
        )
    };
    right(&scalar, &picked("zeroinitializer"));
    wrong(&scalar, &picked("<i32 0, i32 1>"), "call apart");
}
