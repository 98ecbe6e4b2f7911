//! Accesses may move into a critical section, but not out of it.

use crate::{in_loop, right, wrong};

const RELEASES: [&str; 6] = [
    "fence release",
    "fence seq_cst",
    "fence release; store atomic i32 1, ptr @flag monotonic, align 4",
    "store atomic i32 1, ptr @flag release, align 4",
    "store atomic i32 1, ptr @flag seq_cst, align 4",
    "atomicrmw add ptr @flag, i32 1 acq_rel",
];
const ACQUIRES: [&str; 5] = [
    "fence acquire",
    "load atomic i32, ptr @flag monotonic, align 4; fence acquire",
    "load atomic i32, ptr @flag acquire, align 4",
    "atomicrmw xchg ptr @flag, i32 1 acquire",
    "cmpxchg ptr @flag, i32 0, i32 1 acquire acquire",
];
const LOAD: &str = "%r = load i32, ptr @g";
const STORE: &str = "store i32 %x, ptr @g; %r = add i32 0, 0";

fn both_orders(first: &str, second: &str) -> [String; 2] {
    [format!("{first}; {second}; ret i32 %r"), format!("{second}; {first}; ret i32 %r")]
}

#[test]
fn an_access_may_rise_above_a_release_but_not_sink_below_it() {
    for release in RELEASES {
        for (access, why) in [(LOAD, "instead of"), (STORE, "another thread")] {
            let [early, late] = both_orders(access, release);
            wrong(&early, &late, why);
            if !release.contains("seq_cst") && !release.contains("acq_rel") {
                right(&late, &early);
            }
        }
    }
}

#[test]
fn an_access_may_sink_below_an_acquire_but_not_rise_above_it() {
    for acquire in ACQUIRES {
        for (access, why) in [(LOAD, "instead of"), (STORE, "another thread")] {
            let [early, late] = both_orders(access, acquire);
            wrong(&late, &early, why);
            right(&early, &late);
        }
    }
}

#[test]
fn relaxed_accesses_order_nothing() {
    let [early, late] = both_orders(LOAD, "store atomic i32 1, ptr @flag monotonic, align 4");
    right(&early, &late);
    right(&late, &early);
}

#[test]
fn a_value_is_shown_or_lost_only_between_a_release_and_an_acquire() {
    let (release, acquire) = (RELEASES[3], ACQUIRES[2]);
    let rest = |between: &str| format!("{between}; store i32 2, ptr @g; ret i32 0");
    right(&format!("store i32 1, ptr @g; {}", rest(release)), &rest(release));
    let both = format!("{release}; {acquire}");
    wrong(&format!("store i32 1, ptr @g; {}", rest(&both)), &rest(&both), "another thread finds");

    let reload = |between: &str, result: &str| format!("store i32 1, ptr @g; {between}; {LOAD}; ret i32 {result}");
    right(&reload(release, "%r"), &reload(release, "1"));
    right(&reload(acquire, "%r"), &reload(acquire, "1"));
    wrong(&reload(&both, "%r"), &reload(&both, "1"), "instead of");
}

#[test]
fn fences_are_judged_by_their_effect() {
    let publish =
        |fences: &str| format!("{STORE}; {fences}; store atomic i32 1, ptr @flag monotonic, align 4; ret i32 0");
    right(&publish("fence release; fence release"), &publish("fence release"));
    right(&publish("fence release; fence seq_cst"), &publish("fence seq_cst"));
    wrong(&publish("fence release"), &publish("fence acquire"), "another thread");
    wrong(&publish("fence release"), &publish(""), "another thread");
}

#[test]
fn a_load_stays_in_a_loop_that_releases() {
    let (place, release) = ("%at = getelementptr i8, ptr @g, i32 %i", RELEASES[3]);
    let (load, end) = ("%b = load i8, ptr %at", "%r = zext i8 %b to i32; ret i32 %r");
    let before = format!("{}; {end}", in_loop(&format!("{place}; {load}; {release}")));
    wrong(&before, &format!("{}; {load}; {end}", in_loop(&format!("{place}; {release}"))), "instead of");
}

#[test]
fn an_object_that_is_published_later_counts_as_shared() {
    let (cell, store) = ("%cell = call ptr @malloc(i64 4)", "store i32 %x, ptr %cell");
    let program = |first: &str, second: &str, ordering: &str| {
        format!("{cell}; {first}; {second}; store atomic ptr %cell, ptr @box {ordering}, align 8; ret i32 0")
    };
    for release in ["fence release", "call void @step() willreturn"] {
        wrong(&program(store, release, "monotonic"), &program(release, store, "monotonic"), "another thread");
        right(&program(store, release, "release"), &program(release, store, "release"));
    }
    let quiet = "call void @step() willreturn nosync";
    right(&program(store, quiet, "monotonic"), &program(quiet, store, "monotonic"));
}

#[test]
fn a_load_may_be_invented_but_not_a_store() {
    right("ret i32 0", &format!("{LOAD}; ret i32 0"));
    wrong("ret i32 0", &format!("{LOAD}; store i32 %r, ptr @g; ret i32 0"), "another thread");
}

#[test]
fn a_noalias_argument_is_no_other_threads_business() {
    let [early, late] = both_orders("%r = load i32, ptr %own; store i32 1, ptr %own", RELEASES[3]);
    right(&early, &late);
}

#[test]
fn another_thread_may_free_what_is_released() {
    let (release, load) = ("atomicrmw sub ptr @flag, i32 1 release", "load i32, ptr %valid, align 1");
    wrong(&format!("{release}; ret i32 0"), &format!("{release}; {load}; ret i32 0"), "gone");
    right(&format!("{release}; ret i32 0"), &format!("{load}; {release}; ret i32 0"));
}
