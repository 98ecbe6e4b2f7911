//! The functions of `include/hone.h`, which says what each expects of its pointers.
#![allow(unsafe_code)]

mod error;

use std::ffi::{CStr, c_char, c_uint};
use std::mem::MaybeUninit;
use std::num::NonZeroUsize;
use std::ptr;
use std::sync::{Mutex, MutexGuard};

use error::{Error, Kind, guarded};
use hone::{Context, LinkOptions, Settings};

/// What a call that can fail returns.
type Outcome = Option<Box<Error>>;
/// Where a call puts its result.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

const LINK_ONLY_NEEDED: c_uint = 1;
const LINK_INTERNALIZE: c_uint = 2;

/// Each has a context to itself, so that its memory goes with it. The lock is poisoned by a panic.
struct Module(Mutex<hone::Module>);

#[repr(C)]
struct Bytes {
    data: *mut u8,
    size: usize,
}

impl Bytes {
    const NONE: Bytes = Bytes { data: ptr::null_mut(), size: 0 };

    fn new(mut bytes: Vec<u8>) -> Bytes {
        let size = bytes.len();
        bytes.push(0);
        Bytes { data: Box::into_raw(bytes.into_boxed_slice()).cast(), size }
    }
}

fn present<T>(argument: Option<T>, name: &str) -> Result<T, Error> {
    argument.ok_or_else(|| Error::usage(&format!("`{name}` is NULL")))
}

fn lock(module: Option<&Module>) -> Result<MutexGuard<'_, hone::Module>, Error> {
    let locked = present(module, "module")?.0.lock();
    locked.map_err(|_| Error::new(Kind::Internal, "error: a fault in hone has damaged this module"))
}

/// # Safety
///
/// `text` is null or a C string.
unsafe fn string<'a>(text: *const c_char, name: &str) -> Result<&'a str, Error> {
    let text = present((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }), name)?;
    text.to_str().map_err(|_| Error::usage(&format!("`{name}` is not UTF-8")))
}

#[unsafe(no_mangle)]
extern "C" fn hone_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hone_parse(
    source: *const u8,
    size: usize,
    name: *const c_char,
    threads: c_uint,
    result: Out<'_, Option<Box<Module>>>,
) -> Outcome {
    guarded(|| {
        let result = present(result, "module")?.write(None);
        let source = (!source.is_null()).then(|| unsafe { std::slice::from_raw_parts(source, size) });
        let source = if size == 0 { &[] } else { present(source, "source")? };
        // A file's name need not be UTF-8, and is only shown.
        let name = present((!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }), "name")?.to_string_lossy();
        let mut settings = Settings::default();
        settings.threads = NonZeroUsize::new(threads as usize);
        let mut module = Context::new(settings)?.read(source, &name, &Default::default())?;
        module.verify()?;
        *result = Some(Box::new(Module(Mutex::new(module))));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hone_link(module: Option<&Module>, other: Option<&Module>, flags: c_uint) -> Outcome {
    guarded(|| {
        if flags & !(LINK_ONLY_NEEDED | LINK_INTERNALIZE) != 0 {
            return Err(Error::usage(&format!("{flags} has an unknown flag of linking")));
        }
        let mut options = LinkOptions::default();
        options.only_needed = flags & LINK_ONLY_NEEDED != 0;
        options.internalize = flags & LINK_INTERNALIZE != 0;
        // One lock at a time, as the two may be the same.
        let context = lock(module)?.context().clone();
        let mut copy = lock(Some(present(other, "other")?))?.copy_to(&context)?;
        Ok(lock(module)?.link_in(&mut copy, &options)?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hone_set_processor(
    module: Option<&Module>,
    cpu: *const c_char,
    features: *const c_char,
) -> Outcome {
    guarded(|| {
        let (cpu, features) = unsafe { (string(cpu, "cpu")?, string(features, "features")?) };
        lock(module)?.set_processor(cpu, features);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hone_optimize(module: Option<&Module>, pipeline: *const c_char) -> Outcome {
    guarded(|| {
        let pipeline = unsafe { string(pipeline, "pipeline") }?.parse()?;
        lock(module)?.optimize(&pipeline, &Default::default())?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hone_write(module: Option<&Module>, format: c_uint, result: Out<'_, Bytes>) -> Outcome {
    guarded(|| {
        let result = present(result, "bytes")?.write(Bytes::NONE);
        let mut module = lock(module)?;
        *result = Bytes::new(match format {
            0 => module.to_string().into_bytes(),
            1 => module.to_bitcode()?,
            2 => module.to_assembly(&Default::default())?.into_bytes(),
            3 => module.to_object(&Default::default())?,
            _ => return Err(Error::usage(&format!("there is no format {format}"))),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hone_take_warnings(module: Option<&Module>, result: Out<'_, Bytes>) -> Outcome {
    guarded(|| {
        let result = present(result, "text")?.write(Bytes::NONE);
        let lines: String = lock(module)?.take_warnings().into_iter().map(|warning| warning + "\n").collect();
        *result = Bytes::new(lines.into_bytes());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hone_free_module(module: Option<Box<Module>>) {
    guarded(|| {
        drop(module);
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hone_free_bytes(bytes: Bytes) {
    if !bytes.data.is_null() {
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(bytes.data, bytes.size + 1)) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_and_so_is_each_later_use_of_its_module() {
        let module = Module(Mutex::new(Context::new(Default::default()).unwrap().new_module("m", "").unwrap()));
        let first = guarded(|| lock(Some(&module)).map(|_held| panic!("row {}", 7)));
        assert!(format!("{first:?}").contains("Internal, message: \"error: a fault in hone: row 7"), "{first:?}");
        let second = unsafe { hone_optimize(Some(&module), c"sroa".as_ptr()) };
        assert!(format!("{second:?}").contains("has damaged this module"), "{second:?}");
    }
}
