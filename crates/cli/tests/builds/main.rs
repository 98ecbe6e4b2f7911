//! `hone-cc`, `hone-cxx` and `cargo hone`, used as a user would.
#![cfg(unix)]

mod cargo;
mod cc;
mod folder;
mod library;
mod lto;
mod projects;
