//! Formatted output whose format is constant and trivial.
//!
//! ```llvm
//! printf("hello\n")      =>  puts("hello")  ; the result is not used
//! fprintf(%f, "%c", %c)  =>  fputc(%c, %f)  ; likewise
//! sprintf(%p, "ab")      =>  llvm.memcpy(%p, "ab", 3); 2
//! ```

use hone_edit::require;
use hone_ir::{AttrKind, BinaryOp, Flags, Intrinsic, Type, Value};

use super::Call;
use super::copy::copy_terminated;

/// What a format and its arguments come to.
enum Output {
    /// A constant string, and where it is.
    Text(Vec<u8>, Value),
    String(Value),
    Line(Value),
    Character(Value),
}

fn output(c: &Call, format: Value, args: &[Value]) -> Option<Output> {
    let text = c.text(format)?;
    Some(match (&text[..], args) {
        (b"%s", &[string, ..]) if c.b.ty(string).is_pointer() => {
            c.text(string).map_or(Output::String(string), |text| Output::Text(text, string))
        }
        (b"%s\n", &[string, ..]) if c.b.ty(string).is_pointer() => Output::Line(string),
        (b"%c", &[character, ..]) if c.b.ty(character).is_int() => Output::Character(character),
        (b"%%", _) => Output::Character(c.ctx.uint(Type::I8, b'%'.into()).into()),
        _ if text.contains(&b'%') => return None,
        _ => Output::Text(text, format),
    })
}

fn put_character(c: &mut Call, character: Value, file: Option<Value>) -> Option<Value> {
    let int = c.f().memory().library().int();
    let name = if file.is_some() { "fputc" } else { "putchar" };
    require(c.may_call(name))?;
    let args: Vec<Value> = std::iter::once(c.b.resize(character, int, false)).chain(file).collect();
    c.call(name, int, &args)
}

fn write(c: &mut Call, text: Value, length: usize, file: Value) -> Option<Value> {
    c.call("fwrite", c.f().memory().library().size(), &[text, c.size(length as u64), c.size(1), file])
}

pub(super) fn fold(c: &mut Call, name: &str, args: &[Value]) -> Option<Value> {
    match (name, args) {
        ("sprintf", &[target, format, ref rest @ ..]) => print_to_memory(c, target, output(c, format, rest)?, None),
        ("snprintf", &[target, room, format, ref rest @ ..]) => {
            // With more room than its result can count, the call may fail.
            let most = u64::MAX >> (65 - c.ty.int_width()?);
            let output = output(c, format, rest)?;
            let room = c.number(room).filter(|&room| room <= most)?;
            print_to_memory(c, target, output, Some(room))
        }
        // The flag asks for checks of the format, which must stay.
        ("__sprintf_chk" | "__vsprintf_chk", &[target, flag, room, ref rest @ ..]) => {
            require(c.ctx.is_zero(flag) && c.ctx.is_all_ones(room))?;
            unchecked(c, name, &[&[target], rest].concat())
        }
        ("__snprintf_chk" | "__vsnprintf_chk", &[target, size, flag, room, ref rest @ ..]) => {
            let fits = c.number(size).zip(c.number(room)).is_some_and(|(size, room)| size <= room);
            require(c.ctx.is_zero(flag) && (fits || size == room || c.ctx.is_all_ones(room)))?;
            unchecked(c, name, &[&[target, size], rest].concat())
        }
        ("fwrite", &[_, size, count, _]) if c.ctx.is_zero(size) || c.ctx.is_zero(count) => c.int(0),
        ("printf", &[format, ..]) if c.text(format)?.is_empty() => c.int(0),
        // The others return something else than what replaces them.
        _ if c.is_used() => None,
        ("printf", &[format, ref rest @ ..]) => match output(c, format, rest)? {
            Output::Text(text, _) => match &text[..] {
                [] => c.nothing(),
                &[only] => put_character(c, c.size(only.into()), None),
                [line @ .., b'\n'] if c.may_call("puts") => c.call("puts", c.ty, &[c.constant(&[line, &[0]].concat())]),
                _ => None,
            },
            Output::Line(string) => c.call("puts", c.ty, &[string]),
            Output::Character(character) => put_character(c, character, None),
            Output::String(_) => None,
        },
        ("fprintf", &[file, format, ref rest @ ..]) => match output(c, format, rest)? {
            Output::Text(text, pointer) => write(c, pointer, text.len(), file),
            Output::String(string) => c.call("fputs", c.ty, &[string, file]),
            Output::Character(character) => put_character(c, character, Some(file)),
            Output::Line(_) => None,
        },
        ("fputs", &[string, file]) if !c.f().wants_small_code() => write(c, string, c.length(string)? as usize, file),
        ("fwrite", &[pointer, size, count, file])
            if c.ctx.is_one(size) && c.ctx.is_one(count) && c.may_call("fputc") =>
        {
            let byte = c.load_byte(pointer);
            put_character(c, byte, Some(file))
        }
        ("puts", &[string]) if c.text(string)?.is_empty() => put_character(c, c.size(b'\n'.into()), None),
        _ => None,
    }
}

/// Calls the plain form of a checking function, unless a further argument has attributes that say how it is passed.
fn unchecked(c: &mut Call, name: &str, args: &[Value]) -> Option<Value> {
    let body = &*c.f().body;
    let fixed = c.ctx.signature(body.call_site(c.inst)?.ty).params.len();
    let is_plain = |index| {
        let attrs = c.ctx.param_attrs(body.call_attrs(c.inst), index);
        attrs.iter().all(|attr| matches!(attr.kind(), Some(AttrKind::NoUndef | AttrKind::NonNull)))
    };
    require((fixed..body.call_args(c.inst).len()).all(is_plain))?;
    c.call(name.strip_prefix("__")?.strip_suffix("_chk")?, c.ty, args)
}

fn print_to_memory(c: &mut Call, target: Value, output: Output, room: Option<u64>) -> Option<Value> {
    match (output, room.unwrap_or(u64::MAX)) {
        (Output::Text(text, pointer), room) => {
            if room > 0 {
                copy_terminated(c, target, pointer, text.len() as u64, room)?;
            }
            c.int(text.len() as i64)
        }
        (Output::Character(character), room) => {
            if room > 1 {
                c.store_byte(character, target, 0);
            }
            if room > 0 {
                c.store_byte(c.size(0), target, u64::from(room > 1));
            }
            c.int(1)
        }
        (Output::String(string), u64::MAX) if !c.is_used() => c.call("strcpy", Type::PTR, &[target, string]),
        (Output::String(string), u64::MAX) if !c.f().wants_small_code() && c.may_call("memcpy") => {
            let length = c.strlen(string)?;
            let size = c.b.binary(BinaryOp::Add, Flags::NONE, length, c.size(1));
            c.transfer(Intrinsic::Memcpy, target, string, size)?;
            Some(c.b.resize(length, c.ty, false))
        }
        _ => None,
    }
}
