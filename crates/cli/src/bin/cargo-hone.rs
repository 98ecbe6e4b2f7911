//! `cargo-hone`: cargo with hone as the middle end.

fn main() -> std::process::ExitCode {
    hone_wrappers::launch("cargo-hone", env!("HONE_BUILD"))
}
