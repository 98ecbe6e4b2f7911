//! Functions that measure, search and compare strings and memory.
//!
//! ```llvm
//! strlen("abc")                  =>  3
//! icmp eq strlen(%s), 0          =>  icmp eq (load i8, %s), 0
//! strchr(%s, 0)                  =>  %s + strlen(%s)
//! strcmp(%s, "")                 =>  zext (load i8, %s)
//! icmp eq memcmp(%p, %q, 4), 0   =>  icmp eq (load i32, %p), (load i32, %q)
//! icmp eq memcmp(%p, %q, %n), 0  =>  icmp eq bcmp(%p, %q, %n), 0
//! ```

use hone_edit::require;
use hone_ir::{Access, Align, AttrKind, BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};

use super::Call;

/// The most different bytes that a chain of selects tells apart.
const MAX_CANDIDATES: usize = 2;

/// The most bytes that are compared as one integer.
const MAX_COMPARED: u64 = 16;

pub(super) fn fold(c: &mut Call, name: &str, args: &[Value]) -> Option<Value> {
    match (name, args) {
        ("strlen", &[string]) => length(c, string, 1),
        ("wcslen", &[string]) => {
            let unit = c.ctx.md_as_int(c.f().module.flag("wchar_size")?)?.to_u64()?;
            require(matches!(unit, 2 | 4))?;
            length(c, string, unit)
        }
        ("strnlen", &[_, limit]) if c.ctx.is_zero(limit) => c.int(0),
        ("strnlen", &[string, limit]) => {
            let is_test = c.ctx.is_one(limit) || c.is_only_compared_with(None) && c.f().facts().is_non_zero(limit);
            let known = match is_test && c.text(string).is_none() {
                true => is_not_empty(c, string, 1),
                false => known_length(c, string, 1)?,
            };
            Some(c.b.intrinsic(Intrinsic::Umin, c.ty, Flags::NONE, &[known, limit]))
        }
        ("strchr" | "strrchr", &[string, wanted]) => find_in_string(c, string, wanted, name == "strrchr"),
        ("memchr" | "memrchr", &[_, _, size]) if c.ctx.is_zero(size) => c.null(),
        ("memchr" | "memrchr", &[start, wanted, size]) => {
            let found = c.bytes(start).and_then(|bytes| find(c, &bytes, [start, wanted, size], name == "memrchr"));
            let is_first = c.ctx.is_one(size)
                || name == "memchr" && c.is_only_compared_with(Some(start)) && c.f().facts().is_non_zero(size);
            found.or_else(|| is_first.then(|| find_first_byte(c, start, wanted)))
        }
        ("strcmp", &[a, b]) => compare_strings(c, a, b, u64::MAX),
        ("strncmp" | "memcmp" | "bcmp", &[a, b, size]) if a == b || c.ctx.is_zero(size) => c.int(0),
        ("strncmp", &[a, b, size]) => match c.number(size) {
            Some(limit) => compare_strings(c, a, b, limit),
            None => {
                let [a, b] = [c.text(a)?, c.text(b)?].map(|text| [text, vec![0]].concat());
                compare_constants(c, &a, &b, size)
            }
        },
        ("memcmp" | "bcmp", &[a, b, size]) => compare_memory(c, name, a, b, size),
        ("strspn" | "strcspn" | "strpbrk", &[string, set]) => span(c, name, string, set),
        ("strstr", &[haystack, needle]) if haystack == needle => Some(haystack),
        ("strstr", &[haystack, needle]) => match (c.text(haystack), &c.text(needle)?[..]) {
            (_, []) => Some(haystack),
            (Some(text), needle) => match text.windows(needle.len()).position(|window| window == needle) {
                Some(place) => c.at(haystack, place as u64),
                None => c.null(),
            },
            (None, &[only]) => find_char(c, haystack, only),
            _ => None,
        },
        _ => None,
    }
}

/// `strchr` and, `backwards`, `strrchr`. Both can find the terminator.
fn find_in_string(c: &mut Call, string: Value, wanted: Value, backwards: bool) -> Option<Value> {
    let byte = c.ctx.as_int(wanted).map(|wanted| wanted.low_u64() as u8);
    match (c.text(string), byte) {
        (Some(mut text), _) if !backwards || byte.is_some() || text.is_empty() => {
            text.push(0);
            let args = [string, wanted, c.size(text.len() as u64)];
            find(c, &text, args, backwards).or_else(|| c.call("memchr", c.ty, &args))
        }
        (Some(text), None) if c.f().memory().library().has_memrchr() && c.bytes(string)?.contains(&0) => {
            c.call("memrchr", c.ty, &[string, wanted, c.size(text.len() as u64 + 1)])
        }
        (None, Some(0)) if backwards => c.call("strchr", c.ty, &[string, wanted]),
        (None, Some(0)) if c.is_only_compared_with(None) => {
            Some(c.b.cast(CastOp::IntToPtr, Flags::NONE, Value::TRUE, c.ty))
        }
        (None, _) if !backwards && c.is_only_compared_with(Some(string)) => Some(find_first_byte(c, string, wanted)),
        (None, Some(0)) => c.end_of(string),
        _ => None,
    }
}

/// `strspn`, `strcspn` and `strpbrk`.
fn span(c: &mut Call, name: &str, string: Value, set: Value) -> Option<Value> {
    match (name, c.text(string), c.text(set)) {
        (_, Some(text), set) if text.is_empty() || set.is_some() => {
            let set = set.unwrap_or_default();
            let span = text.iter().take_while(|byte| set.contains(byte) == (name == "strspn")).count();
            match name {
                "strpbrk" if span < text.len() => c.at(string, span as u64),
                "strpbrk" => c.null(),
                _ => c.int(span as i64),
            }
        }
        ("strcspn", _, Some(set)) if set.is_empty() => c.strlen(string),
        (_, _, Some(set)) if set.is_empty() => c.null(),
        ("strpbrk", _, Some(set)) if set.len() == 1 => find_char(c, string, set[0]),
        _ => None,
    }
}

fn find_char(c: &mut Call, string: Value, wanted: u8) -> Option<Value> {
    c.call("strchr", c.ty, &[string, c.ctx.uint(c.f().memory().library().int(), wanted.into()).into()])
}

fn is_not_empty(c: &mut Call, string: Value, unit: u64) -> Value {
    let ty = Type::int(unit as u32 * 8);
    let first = c.b.load(ty, string, Access::plain(Align::ONE));
    let is_set = c.b.icmp(IntPredicate::Ne, first, c.ctx.zero(ty));
    c.b.resize(is_set, c.ty, false)
}

fn length(c: &mut Call, string: Value, unit: u64) -> Option<Value> {
    known_length(c, string, unit)
        .or_else(|| (c.is_used() && c.is_only_compared_with(None)).then(|| is_not_empty(c, string, unit)))
}

/// The characters of a constant string before its terminator, and those up to the end of the constant.
fn measure(c: &Call, string: Value, unit: u64) -> Option<(u64, u64)> {
    let bytes = c.bytes(string)?;
    let characters = bytes.chunks_exact(unit as usize);
    let length = characters.take_while(|character| character.iter().any(|&byte| byte != 0)).count();
    Some((length as u64, bytes.len() as u64 / unit))
}

/// The length of a constant string of `unit`-byte characters, of a choice of two, or of any suffix of one.
fn known_length(c: &mut Call, string: Value, unit: u64) -> Option<Value> {
    let constant_length =
        |c: &Call, string: Value| measure(c, string, unit).map(|(length, _)| c.ctx.uint(c.ty, length));
    if let Some([condition, a, b]) = c.f().body.matches(string, Op::Select) {
        let (a, b) = (constant_length(c, a)?, constant_length(c, b)?);
        return Some(c.b.select(condition, a, b));
    }
    if let Some(length) = constant_length(c, string) {
        return Some(length.into());
    }
    let terms = c.f().memory().gep_terms(string)?;
    let [(index, stride)] = terms.scaled[..] else { return None };
    let (length, room) = measure(c, terms.base, unit)?;
    // Then an index past the terminator would lead out of the object.
    let is_whole_object = c.ctx.as_global(terms.base).is_some() && length + 1 == room;
    let greatest_index = || c.f().facts_at(c.inst).range(index, false).max(false).to_u64();
    let is_within = is_whole_object || greatest_index().is_some_and(|most| most <= length);
    require(stride == unit && terms.offset == 0 && is_within && c.b.ty(index) == c.ty)?;
    Some(c.b.binary(BinaryOp::Sub, Flags::NONE, c.ctx.uint(c.ty, length), index))
}

/// What a search gives that looks at one byte only.
fn find_first_byte(c: &mut Call, start: Value, wanted: Value) -> Value {
    let first = c.load_byte(start);
    let wanted = c.b.resize(wanted, Type::I8, false);
    let is_there = c.b.icmp(IntPredicate::Eq, first, wanted);
    c.b.select(is_there, start, c.ctx.zero(c.ty))
}

/// Searches constant bytes from the front or from the back.
fn find(c: &mut Call, mut bytes: &[u8], [start, wanted, size]: [Value; 3], backwards: bool) -> Option<Value> {
    let null = c.null()?;
    let limit = c.number(size);
    require(!backwards || limit.is_none_or(|limit| limit <= bytes.len() as u64))?;
    if let Some(limit) = limit {
        bytes = &bytes[..limit.min(bytes.len() as u64) as usize];
    }
    let place_of = |wanted: u8| {
        let mut places = (0..bytes.len() as u64).filter(move |&place| bytes[place as usize] == wanted);
        // Where the size is unknown, the last match before it is known only if there is just one.
        let place = if backwards { places.next_back() } else { places.next() };
        (!backwards || limit.is_some() || places.next().is_none()).then_some(place)
    };
    let mut candidates = bytes.to_vec();
    candidates.sort_unstable();
    candidates.dedup();
    if let Some(wanted) = c.ctx.as_int(wanted) {
        candidates.retain(|&byte| byte == wanted.low_u64() as u8);
    }
    if candidates.len() > MAX_CANDIDATES {
        require(limit.is_some())?;
        return is_among(c, &candidates, wanted);
    }
    let places: Vec<(u8, u64)> =
        candidates.into_iter().map(|byte| Some((byte, place_of(byte)??))).collect::<Option<_>>()?;
    let is_known = c.ctx.as_int(wanted).is_some();
    let wanted = c.b.resize(wanted, Type::I8, false);
    let mut result = null;
    for (byte, place) in places {
        if is_known {
            let stops_before = c.b.icmp(IntPredicate::Ule, size, c.size(place));
            let address = c.at(start, place)?;
            return Some(c.b.select(stops_before, null, address));
        }
        let is_wanted = c.equals(wanted, byte.into());
        let is_reached = c.b.icmp(IntPredicate::Ugt, size, c.size(place));
        let is_found = c.b.binary(BinaryOp::And, Flags::NONE, is_wanted, is_reached);
        let address = c.at(start, place)?;
        result = c.b.select(is_found, address, result);
    }
    Some(result)
}

/// For a search whose result is only tested for null: tests of one or two ranges, or of a bit in a set.
fn is_among(c: &mut Call, sorted: &[u8], wanted: Value) -> Option<Value> {
    let runs: Vec<&[u8]> = sorted.chunk_by(|a, b| b - a == 1).collect();
    let (least, span) = (sorted[0], sorted[sorted.len() - 1] - sorted[0]);
    let ty = Type::int((u32::from(span) + 1).next_power_of_two().max(8));
    let fits_register = span < 64 && c.f().layout.legal_ints.iter().any(|&width| Some(width) >= ty.int_width());
    require(c.is_only_compared_with(None) && (runs.len() <= 2 || fits_register))?;
    let byte = c.b.resize(wanted, Type::I8, false);
    let mut within = |run: &[u8]| {
        let distance = c.b.binary(BinaryOp::Sub, Flags::NONE, byte, c.ctx.uint(Type::I8, run[0].into()));
        (distance, c.b.icmp(IntPredicate::Ule, distance, c.ctx.uint(Type::I8, (run[run.len() - 1] - run[0]).into())))
    };
    let is_found = if let [first, second] = runs[..] {
        let (first, second) = (within(first).1, within(second).1);
        c.b.binary(BinaryOp::Or, Flags::NONE, first, second)
    } else if runs.len() == 1 {
        within(sorted).1
    } else {
        let (distance, is_near) = within(sorted);
        let set = sorted.iter().fold(0, |set, byte| set | 1 << (byte - least));
        let amount = c.b.resize(distance, ty, false);
        let lowered = c.b.binary(BinaryOp::LShr, Flags::NONE, c.ctx.uint(ty, set), amount);
        let bit = c.b.resize(lowered, Type::I1, false);
        c.b.select(is_near, bit, Value::FALSE)
    };
    Some(c.b.cast(CastOp::IntToPtr, Flags::NONE, is_found, c.ty))
}

fn compare_constants(c: &mut Call, a: &[u8], b: &[u8], size: Value) -> Option<Value> {
    let Some(place) = a.iter().zip(b).position(|(a, b)| a != b) else { return c.int(0) };
    let stops_before = c.b.icmp(IntPredicate::Ule, size, c.size(place as u64));
    Some(c.b.select(stops_before, c.int(0)?, c.int(a[place].cmp(&b[place]) as i64)?))
}

fn compare_first_bytes(c: &mut Call, a: Value, b: Value) -> Option<Value> {
    let [a, b] = [a, b].map(|pointer| {
        let byte = c.load_byte(pointer);
        c.b.resize(byte, c.ty, false)
    });
    Some(c.b.binary(BinaryOp::Sub, Flags::NONE, a, b))
}

fn compare_strings(c: &mut Call, a: Value, b: Value, limit: u64) -> Option<Value> {
    let texts = [a, b].map(|string| c.text(string));
    if let [Some(a), Some(b)] = &texts {
        let cut = |text: &[u8]| text.len().min(limit.try_into().unwrap_or(usize::MAX));
        return c.int(a[..cut(a)].cmp(&b[..cut(b)]) as i64);
    }
    if a == b {
        return c.int(0);
    }
    if limit == 1 || texts.iter().flatten().any(Vec::is_empty) {
        return compare_first_bytes(c, a, b);
    }
    let size = (c.length(a).into_iter().chain(c.length(b)).min()? + 1).min(limit);
    let can_read =
        |string: Value| c.length(string).is_some() || c.f().memory().is_dereferenceable(string, size, c.inst);
    let tests_sign = |user: Inst| matches!(c.f().body.def(user), (Op::ICmp(_), &[_, zero]) if c.ctx.is_zero(zero));
    // `memcmp` may read past a terminator, where the sanitizer would find bytes that were never written.
    require(can_read(a) && can_read(b) && !c.f().attrs().has(AttrKind::SanitizeMemory))?;
    require(c.f().body.users(c.inst).all(tests_sign))?;
    c.call("memcmp", c.ty, &[a, b, c.size(size)])
}

fn compare_memory(c: &mut Call, name: &str, a: Value, b: Value, size: Value) -> Option<Value> {
    if let Some((a, b)) = c.bytes(a).zip(c.bytes(b)) {
        return compare_constants(c, &a, &b, size);
    }
    if c.ctx.is_one(size) {
        return compare_first_bytes(c, a, b);
    }
    require(name == "bcmp" || c.is_only_compared_with(None))?;
    let can_load = |pointer: Value, ty: Type| {
        c.bytes(pointer).is_some() || c.f().memory().alignment(pointer) >= c.f().layout.abi_align(ty)
    };
    if let Some(bytes) = c.number(size)
        && bytes <= MAX_COMPARED
        && c.f().layout.is_legal_int(bytes as u32 * 8)
        && let ty = Type::int(bytes as u32 * 8)
        && can_load(a, ty)
        && can_load(b, ty)
    {
        let [a, b] =
            [a, b].map(|pointer| c.b.load(ty, pointer, Access::plain(c.b.function.memory().alignment(pointer))));
        let differ = c.b.icmp(IntPredicate::Ne, a, b);
        return Some(c.b.resize(differ, c.ty, false));
    }
    require(name == "memcmp")?;
    c.call("bcmp", c.ty, &[a, b, size])
}
