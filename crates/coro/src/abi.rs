//! What code in other files relies on, given only a handle.
//!
//! ```text
//! handle ->  ptr resume       null once the coroutine is done
//!            ptr destroy
//!            promise          at the first offset that suits its alignment
//! ```

use hone_edit::{Builder, Function};
use hone_ir::{Access, Align, CallingConv, Context, DataLayout, Flags, Inst, Intrinsic, Type, Value};

pub const CONVENTION: CallingConv = CallingConv::FAST;

/// The functions that are split off a coroutine, numbered as in `llvm.coro.subfn.addr` and the table of parts.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Resume,
    Destroy,
    /// Destroys without freeing, for a frame that was not allocated.
    Cleanup,
}

impl Part {
    pub fn suffix(self) -> &'static str {
        match self {
            Part::Resume => ".resume",
            Part::Destroy => ".destroy",
            Part::Cleanup => ".cleanup",
        }
    }

    /// Which one an `llvm.coro.subfn.addr` asks for.
    pub fn asked_by(f: &Function<'_>, call: Inst) -> Option<Part> {
        let index = f.ctx.as_u64(f.body.operand(call, 1))?;
        [Part::Resume, Part::Destroy].get(index as usize).copied()
    }
}

pub fn part_type(ctx: &Context) -> Type {
    ctx.function_type(Type::VOID, &[Type::PTR], false)
}

pub fn pointer_size(layout: &DataLayout) -> u64 {
    layout.alloc_size(Type::PTR).expect("a pointer has a size")
}

pub fn pointer_access(layout: &DataLayout) -> Access {
    Access::plain(layout.abi_align(Type::PTR))
}

pub fn header_size(layout: &DataLayout) -> u64 {
    2 * pointer_size(layout)
}

pub fn promise_offset(layout: &DataLayout, align: Align) -> u64 {
    align.round_up(header_size(layout))
}

pub fn field(builder: &mut Builder<'_, '_>, frame: Value, offset: u64) -> Value {
    builder.offset(Flags::INBOUNDS | Flags::NUSW | Flags::NUW, frame, offset as i64)
}

/// Where a frame holds the address of its resume or destroy part.
fn part_field(builder: &mut Builder<'_, '_>, frame: Value, part: Part) -> Value {
    let offset = part as u64 * pointer_size(builder.function.layout);
    field(builder, frame, offset)
}

pub fn load_part(builder: &mut Builder<'_, '_>, frame: Value, part: Part) -> Value {
    let address = part_field(builder, frame, part);
    builder.load(Type::PTR, address, pointer_access(builder.function.layout)).into()
}

pub fn store_part(builder: &mut Builder<'_, '_>, frame: Value, part: Part, function: Value) {
    let address = part_field(builder, frame, part);
    builder.store(function, address, pointer_access(builder.function.layout));
}

/// Asks for a part in a way that `coro-elide` can answer.
pub fn ask_for_part(builder: &mut Builder<'_, '_>, handle: Value, part: Part) -> Value {
    let index = builder.function.ctx.uint(Type::I8, part as u64).into();
    builder.intrinsic_call(Intrinsic::CoroSubfnAddr, Type::PTR, Flags::NONE, &[handle, index]).into()
}

/// Whether the back end takes a `musttail` call through a pointer.
pub fn has_tail_calls(f: &Function<'_>) -> bool {
    let triple = String::from_utf8_lossy(&f.ctx[f.module.triple]);
    let features = f.ctx.string_attr(f.ctx[f.header.attrs()].function, "target-features").unwrap_or_default();
    let has = |feature: &str| features.split(|&byte| byte == b',').any(|it| it == feature.as_bytes());
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| triple.starts_with(prefix));
    if is_among(&["wasm"]) {
        return has("+tail-call");
    }
    let is_thumb1 = is_among(&["thumb"]) && !is_among(&["thumbv7", "thumbv8", "thumbv9"]);
    let always = ["x86_64", "i386", "i486", "i586", "i686", "aarch64", "arm", "thumb", "riscv", "loongarch", "s390x"];
    triple.is_empty() || is_among(&always) && !is_thumb1
}
