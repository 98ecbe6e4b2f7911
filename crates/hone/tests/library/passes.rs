//! Passes of one's own, and what a run reports.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use hone::*;

use crate::{pipe, read, refused};

const TWO: &str = "define i8 @a(i8 %x) {\n %y = add i8 %x, 0\n ret i8 %y\n}\ndefine i8 @b(i8 %x) {\n ret i8 %x\n}";

#[test]
fn a_pass_has_two_functions_in_hand_at_once() -> Result<()> {
    let meeting = (Mutex::new(0), Condvar::new());
    let pipeline = Pipeline::default().then_pass("meet", move |_| {
        *meeting.0.lock().unwrap() += 1;
        meeting.1.notify_all();
        let waited =
            meeting.1.wait_timeout_while(meeting.0.lock().unwrap(), Duration::from_secs(60), |count| *count < 2);
        if waited.unwrap().1.timed_out() { Err(Error::new("alone")) } else { Ok(()) }
    });
    read(TWO).optimize(&pipeline, &Default::default()).map(drop)
}

#[test]
fn a_pass_that_fails_leaves_its_function_whole() {
    type Ending = fn() -> Result<()>;
    let endings: [(Ending, &str); 3] = [
        (|| Ok(()), "the pass vandal failed: in @a: a block must end in a terminator\n  %y = add i8 %x, 0"),
        (|| Err(Error::new("my reason")), "in @a: the pass vandal failed: my reason"),
        (|| panic!("a bug"), "it panicked"),
    ];
    for (ending, words) in endings {
        let (mut module, original) = (read(TWO), read(TWO).to_string());
        let pipeline =
            Pipeline::default().then_pass("vandal", move |b| b.erase(b.terminator(b.entry())?.unwrap()).and(ending()));
        refused(module.optimize(&pipeline, &Default::default()), words);
        assert_eq!(module.to_string(), original);
    }
}

#[test]
fn new_calls_keep_debug_info_valid() -> Result<()> {
    let c = "int hook(void) { return 1; } int f(int x) { return x + 1; }";
    let mut module = read(&pipe("clang-22", &["-xc", "-", "-g", "-S", "-emit-llvm", "-o-"], c.as_bytes()));
    let hook = module.lookup("hook").unwrap();
    let pipeline = Pipeline::default().then_pass("instrument", move |b| b.call(hook, &[]).map(drop));
    module.optimize(&pipeline, &Default::default())?;
    module.verify()?;
    assert_eq!(module.to_string().matches("call i32 @hook(), !dbg").count(), 2);
    Ok(())
}

#[test]
fn a_run_reports_rewrites_and_progress() -> Result<()> {
    let (mut module, mut options, fractions) = (read(TWO), RunOptions::default(), Arc::new(Mutex::new(Vec::new())));
    let heard = fractions.clone();
    options.progress = Some(Progress::new(move |fraction| heard.lock().unwrap().push(fraction)));
    options.explain = Some(Selection::Only(vec![module.lookup("a").unwrap()]));
    let rename = |b: &mut Builder<'_>| b.set_name(b.param(0)?, "z").map(drop);
    let report = module.optimize(&Pipeline::default().then("instcombine")?.then_pass("rename", rename), &options)?;
    let [fold, renaming] = report.rewrites() else { panic!("{:?}", report.rewrites()) };
    assert_eq!(
        (&fold.before[..], &fold.after[..]),
        (&["%y = add i8 %x, 0".to_owned()][..], &["%y = %x".to_owned()][..])
    );
    assert_eq!((renaming.pass.as_str(), renaming.after[1].as_str(), &renaming.rule), ("rename", "ret i8 %z", &None));
    let fractions = fractions.lock().unwrap();
    assert!(fractions.contains(&0.5) && fractions.contains(&1.0) && fractions.len() == 4, "{fractions:?}");
    Ok(())
}

#[test]
fn validation_names_a_pass_of_ones_own() {
    let mut options = RunOptions::default();
    options.validate = Some(ProofOptions::default());
    let zero = |b: &mut Builder<'_>| b.replace_uses(b.param(0)?, b.context().zero(Type::I8)?);
    refused(
        read(TWO).optimize(&Pipeline::default().then_pass("zero", zero), &options),
        "in @a: the change by zero is wrong",
    );
}
