//! An optimizer for LLVM IR that links no LLVM.
//!
//! ```
//! let context = hone::Context::new(hone::Settings::default())?;
//! let source = b"define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}";
//! let mut module = context.read(source, "example", &hone::ReadOptions::default())?;
//! module.verify()?;
//! module.optimize(&"instcombine".parse()?, &hone::RunOptions::default())?;
//! assert!(module.to_string().contains("ret i32 %x"));
//! # Ok::<(), hone::Error>(())
//! ```

mod context;
mod error;
mod module;
mod passes;
mod pipeline;
mod proofs;
mod scheduler;

pub use context::{Context, ReadOptions, Settings};
pub use error::Error;
pub use hone_prove::{ProofLimits, Validation};
pub use module::Module;
pub use passes::pass_list;
pub use pipeline::Pipeline;
pub use scheduler::{Report, RunOptions};
