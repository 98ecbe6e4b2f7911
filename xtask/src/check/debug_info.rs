//! Debug info from end to end: it changes no instruction, gives valid DWARF, and tells a debugger the truth.

use crate::corpus;
use crate::process::{capture, root};
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;

/// What gdb must show, from the innermost frame on.
const FRAMES: [&str; 4] = ["observe (value=2)", "clamp (value=42, high=40)", "total (count=10, high=40)", "main ()"];

pub fn check(hone: &Path) -> Result<()> {
    let folder = corpus::built_dir().join("check");
    fs::create_dir_all(&folder)?;
    let tool = |program: &Path, arguments: &str| -> Result<String> {
        Ok(String::from_utf8(capture(Command::new(program).current_dir(&folder).args(arguments.split(' ')))?)?)
    };
    fs::copy(root().join("tests/debug-info/inlined.c"), folder.join("inlined.c"))?;
    let instructions = |level: &str| -> Result<Vec<String>> {
        tool("clang-22".as_ref(), &format!("{level} -O2 -Xclang -disable-llvm-passes -emit-llvm -c inlined.c"))?;
        tool(hone, "-O2 inlined.bc -o inlined-O2.bc")?;
        let text = tool(hone, "-strip-debug -S inlined-O2.bc")?;
        // The numbers of metadata nodes differ.
        let lines = text.lines().filter(|line| line.starts_with("  "));
        Ok(lines.map(|line| line.split_once(", !").map_or(line, |parts| parts.0).to_owned()).collect())
    };
    let plain = instructions("-g0")?;
    ensure!(plain.iter().all(|line| !line.contains("@total") && !line.contains("@clamp")), "a call is not inlined");
    ensure!(!plain.is_empty() && instructions("-g")? == plain, "-g changes the instructions");

    tool("llc-22".as_ref(), "-O2 -relocation-model=pic -filetype=obj inlined-O2.bc -o inlined.o")?;
    tool("llvm-dwarfdump-22".as_ref(), "--verify inlined.o")?;
    tool("clang-22".as_ref(), "-fuse-ld=lld inlined.o -o inlined")?;
    let mut gdb = Command::new("gdb");
    gdb.current_dir(&folder).args(["--batch", "--nx", "-iex=set debuginfod enabled off"]);
    gdb.args(["-ex=set print entry-values no", "-ex=break observe", "-ex=run", "-ex=backtrace", "inlined"]);
    let shown = String::from_utf8(capture(&mut gdb)?)?;
    let frames: Vec<&str> = shown.lines().filter(|line| line.starts_with('#')).collect();
    let is_right = frames.len() == FRAMES.len() && frames.iter().zip(FRAMES).all(|(line, frame)| line.contains(frame));
    ensure!(is_right, "gdb shows\n{shown}instead of {FRAMES:?}");
    Ok(())
}
