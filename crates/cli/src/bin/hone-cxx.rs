//! `hone-cxx`: clang++ with hone as the middle end.

fn main() -> std::process::ExitCode {
    hone_wrappers::launch("hone-cxx", env!("HONE_BUILD"))
}
