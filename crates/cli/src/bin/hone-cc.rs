//! `hone-cc`: clang with hone as the middle end.

fn main() -> std::process::ExitCode {
    hone_wrappers::launch("hone-cc", env!("HONE_BUILD"))
}
