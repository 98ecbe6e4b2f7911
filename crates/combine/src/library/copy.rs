//! Functions that copy and fill, and their forms that check the room in the target.
//!
//! ```llvm
//! memset(%p, %c, %n)           =>  llvm.memset(%p, (trunc %c), %n); %p
//! strcpy(%p, "ab")             =>  llvm.memcpy(%p, "ab", 3); %p
//! strcat(%p, "ab")             =>  llvm.memcpy(%p + strlen(%p), "ab", 3); %p
//! __memcpy_chk(%p, %q, 8, 16)  =>  llvm.memcpy(%p, %q, 8); %p
//! ```

use hone_edit::require;
use hone_ir::Intrinsic::{Memcpy, Memmove, Memset};
use hone_ir::{Type, Value};

use super::Call;

/// The longest padded string that `strncpy` gets a constant for.
const MAX_PADDED: u64 = 128;

pub(super) fn fold(c: &mut Call, name: &str, args: &[Value]) -> Option<Value> {
    let zero = c.ctx.zero(Type::I8).into();
    match (name, args) {
        ("memcpy" | "memmove" | "memset" | "mempcpy", &[target, source, size]) => {
            let intrinsic = match name {
                "memset" => Memset,
                "memmove" => Memmove,
                _ => Memcpy,
            };
            c.transfer(intrinsic, target, source, size)?;
            Some(if name == "mempcpy" { c.advance(target, size) } else { target })
        }
        ("bcopy", &[source, target, size]) => {
            c.transfer(Memmove, target, source, size)?;
            c.nothing()
        }
        ("bzero", &[target, size]) => {
            c.transfer(Memset, target, zero, size)?;
            c.nothing()
        }
        ("memccpy", &[_, _, _, size]) if c.ctx.is_zero(size) => c.null(),
        ("memccpy", &[target, source, stop, size]) => {
            let bytes = c.bytes(source)?;
            let stop = c.ctx.as_int(stop)?.low_u64() as u8;
            let size = c.number(size)?;
            let after_stop = bytes.iter().position(|&byte| byte == stop).map(|place| place as u64 + 1);
            let end = after_stop.filter(|&end| end <= size);
            require(end.is_some() || size <= bytes.len() as u64)?;
            c.copy(target, source, end.unwrap_or(size))?;
            end.map_or(c.null(), |end| c.at(target, end))
        }
        ("strcpy", &[target, source]) if target == source => Some(target),
        ("stpcpy", &[target, source]) if target == source => c.end_of(target),
        ("strcpy" | "stpcpy", &[target, source]) => {
            let Some(length) = c.length(source) else {
                require(name == "stpcpy" && !c.is_used())?;
                return c.call("strcpy", c.ty, args);
            };
            c.copy(target, source, length + 1)?;
            c.at(target, if name == "stpcpy" { length } else { 0 })
        }
        ("strncpy" | "stpncpy" | "strncat", &[target, _, size]) if c.ctx.is_zero(size) => Some(target),
        ("strncpy" | "stpncpy", &[target, source, size]) => {
            let copied = copy_padded(c, target, source, size)?;
            Some(if name == "stpncpy" { c.advance(target, copied) } else { target })
        }
        ("strcat" | "strncat", &[target, source, ref limit @ ..]) => {
            let length = c.length(source)?;
            if length > 0 {
                require(limit.iter().all(|&limit| c.number(limit).is_some_and(|limit| limit >= length)))?;
                require(c.bytes(source).is_none_or(|bytes| bytes.contains(&0)) && c.may_call("memcpy"))?;
                let end = c.end_of(target)?;
                c.copy(end, source, length + 1)?;
            }
            Some(target)
        }
        ("strlcpy", &[target, source, size]) => {
            let (size, length) = (c.number(size)?, c.length(source));
            let result = match length {
                Some(length) => c.int(length as i64)?,
                None if size <= 1 => c.strlen(source)?,
                None => return None,
            };
            if size > 0 {
                copy_terminated(c, target, source, length.unwrap_or(1), size)?;
            }
            Some(result)
        }
        ("strndup", &[string, limit]) if c.bytes(string)?.contains(&0) && c.length(string)? <= c.number(limit)? => {
            c.call("strdup", c.ty, &[string])
        }
        ("realloc", &[old, size]) if c.ctx.is_zero(old) => c.call("malloc", c.ty, &[size]),
        _ => None,
    }
}

/// Copies as much of a string of known length as fits in `room` bytes, with a terminator.
pub(super) fn copy_terminated(c: &mut Call, target: Value, source: Value, length: u64, room: u64) -> Option<()> {
    if length < room && c.bytes(source).is_some_and(|bytes| bytes.get(length as usize) == Some(&0)) {
        return c.copy(target, source, length + 1);
    }
    c.copy(target, source, length.min(room - 1))?;
    c.store_byte(c.size(0), target, length.min(room - 1));
    Some(())
}

/// Does what `strncpy` does, and gives the number of characters copied.
fn copy_padded(c: &mut Call, target: Value, source: Value, size: Value) -> Option<Value> {
    if c.ctx.is_one(size) {
        let byte = c.load_byte(source);
        c.store_byte(byte, target, 0);
        let is_end = c.equals(byte, 0);
        return Some(c.b.select(is_end, c.size(0), c.size(1)));
    }
    let mut text = c.text(source)?;
    if text.is_empty() {
        c.transfer(Memset, target, c.size(0), size)?;
        return Some(c.size(0));
    }
    let (size, length) = (c.number(size)?, text.len() as u64);
    if size <= length + 1 {
        c.copy(target, source, size)?;
    } else {
        require(c.may_call("memcpy") && size <= MAX_PADDED)?;
        text.resize(size as usize, 0);
        c.copy(target, c.constant(&text), size)?;
    }
    Some(c.size(length.min(size)))
}

/// A check that cannot fail leaves the plain function.
pub(super) fn fold_checked(c: &mut Call, name: &str, args: &[Value]) -> Option<Value> {
    let plain = name.strip_prefix("__")?.strip_suffix("_chk")?;
    require(!plain.ends_with("printf"))?;
    let (&room, args) = args.split_last()?;
    let last = *args.last()?;
    let needed = match plain {
        "strcpy" | "stpcpy" | "strlen" => c.length(last).map(|length| length + 1),
        "strcat" | "strncat" | "strlcat" => None,
        _ if last == room => Some(0),
        _ => c.number(last),
    };
    let is_unchecked = c.ctx.is_all_ones(room);
    let has_room = |needed: u64| needed == 0 || c.number(room).is_some_and(|room| needed <= room);
    let fits = is_unchecked || needed.is_some_and(has_room);
    require(fits || plain == "strcpy" && args[0] == last)?;
    let returns_target = matches!(plain, "strcpy" | "strncpy" | "strcat" | "strncat");
    fold(c, plain, args)
        .or_else(|| c.call(plain, c.ty, args).map(|result| if returns_target { args[0] } else { result }))
}
