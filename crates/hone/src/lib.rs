//! An optimizer for LLVM IR that links no LLVM: read, build, inspect, optimize and write modules from safe Rust.
//!
//! A [`Context`] makes types, constants and [`Module`]s. A [`Builder`] writes or edits one function, a [`Function`]
//! walks and analyzes one, and a [`Pipeline`] lists the passes to run. Misuse is an [`Error`], never a panic.
//!
//! # Optimizing a file
//!
//! ```
//! let context = hone::Context::new(hone::Settings::default())?;
//! let source = b"define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}";
//! let mut module = context.read(source, "example", &hone::ReadOptions::default())?;
//! module.optimize(&"default<O2>".parse()?, &hone::RunOptions::default())?;
//! assert!(module.to_string().contains("ret i32 %x"));
//! assert!(module.to_bitcode()?.starts_with(b"BC"));
//! # Ok::<(), hone::Error>(())
//! ```
//!
//! # Building a function
//!
//! ```
//! use hone::{BinaryOp, Context, Flags, Settings, Type};
//!
//! let context = Context::new(Settings::default())?;
//! let mut module = context.new_module("example", "x86_64-unknown-linux-gnu")?;
//! let scale = module.declare_function("scale", context.function_type(Type::I32, &[Type::I32])?)?;
//! module.build(scale, |b| {
//!     let factor = b.binary(BinaryOp::Mul, context.int(Type::I32, 6)?, context.int(Type::I32, 7)?)?;
//!     let product = b.binary(BinaryOp::Mul, b.param(0)?, factor)?;
//!     b.set_flags(product, Flags::NSW)?;
//!     assert!(b.ret(Some(context.bool(true))).is_err());
//!     b.ret(Some(product))
//! })?;
//! assert!(module.to_string().contains("mul nsw i32 %0, 42"));
//! # Ok::<(), hone::Error>(())
//! ```
//!
//! # Building on several threads
//!
//! Builders share the module, and the output does not depend on which of them is faster.
//!
//! ```
//! use hone::{Context, Settings, Type};
//!
//! let context = Context::new(Settings::default())?;
//! let mut module = context.new_module("example", "")?;
//! let ty = context.function_type(Type::PTR, &[])?;
//! let functions = [module.declare_function("first", ty)?, module.declare_function("second", ty)?];
//! let build = |function| {
//!     let mut b = module.builder(function)?;
//!     let name = b.c_string(&b.header(function)?.name())?;
//!     b.ret(Some(name))?;
//!     b.finish()
//! };
//! let definitions = std::thread::scope(|scope| {
//!     functions.map(|function| scope.spawn(move || build(function))).map(|thread| thread.join().unwrap())
//! });
//! for definition in definitions {
//!     module.define(definition?)?;
//! }
//! assert_eq!(module.defined_functions(), functions);
//! # Ok::<(), hone::Error>(())
//! ```
//!
//! [`Pipeline::then_pass`] shows a pass of one's own, and [`Rules`] a rule of one's own.
#![warn(missing_docs)]

/// The examples in the manual are tests.
#[cfg(doctest)]
#[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/library.md"))]
#[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/metadata.md"))]
struct Manual;

mod api;
mod context;
mod error;
mod link;
mod lto;
mod machine;
mod module;
mod observer;
mod options;
mod pipeline;
#[cfg(feature = "proofs")]
mod proofs;
mod report;
mod rules;
#[doc(hidden)]
pub mod unstable;
mod validation;
mod workers;

pub use api::*;
pub use context::{Context, ReadOptions, Settings};
pub use error::{Error, ErrorKind, Result};
pub use hone_driver::{Tuning, pass_list};
pub use hone_edit::Vectorization;
pub use link::LinkOptions;
pub use machine::{CodeOptions, Host};
#[cfg(target_os = "linux")]
pub use machine::{LoadOptions, Loaded, Symbol};
pub use module::Module;
pub use options::{Changes, Dumps, Progress, RunOptions, Selection};
pub use pipeline::Pipeline;
pub use report::{Graph, Remark, Report, Rewrite, SourceLocation};
pub use rules::Rules;
pub use validation::{ProofOptions, Validation};
