//! What the fuzz targets do with their input: it is refused, or it is a module that both writers can write and whose
//! bitcode reads back.

use std::sync::LazyLock;

use hone_ir::{Context, Module};
use hone_text::Describer;
use hone_upgrade::Target;
use hone_verify::{CheckedNodes, strip_debug_info, verify, verify_debug_info};

/// One worker, with the stack that the library gives its own.
static WORKER: LazyLock<rayon::ThreadPool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(64 << 20).build().expect("a thread"));

pub fn text(ctx: &Context, bytes: &[u8]) -> Result<Module, String> {
    hone_text::read(ctx, bytes, b"input", &Target::default()).map_err(|error| error.message)
}

pub fn bitcode(ctx: &Context, bytes: &[u8]) -> Result<Module, String> {
    hone_bitcode::read(ctx, bytes, b"input", &Target::default())
}

pub fn exercise(read: fn(&Context, &[u8]) -> Result<Module, String>, bytes: &[u8]) {
    WORKER.install(|| {
        let ctx = Context::new();
        let Ok(mut module) = read(&ctx, bytes) else { return };
        if let Err(failure) = verify(&module) {
            // A message prints the instruction, and `-disable-verify` prints everything.
            if let Some((body, inst)) = failure.global.and_then(|id| module.body(id)).zip(failure.inst) {
                Describer::new(&module).instruction(body, inst);
            }
            hone_text::print(&module);
            return;
        }
        let has_valid_debug_info = |module: &Module| verify_debug_info(module, &mut CheckedNodes::default()).is_ok();
        if has_valid_debug_info(&module) || (strip_debug_info(&mut module) && has_valid_debug_info(&module)) {
            hone_text::print(&module);
            if let Ok(pieces) = hone_bitcode::write(&module) {
                bitcode(&ctx, &pieces.concat()).expect("hone reads the bitcode that it wrote");
            }
        }
    });
}
