//! The known functions of the C and C++ libraries: their prototypes, and where they exist.

use Availability::*;

/// Which libraries have a function.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Availability {
    /// All of them.
    C,
    /// Elsewhere a program may use the name for something else.
    Unix,
    /// glibc, musl, FreeBSD and Solaris. Elsewhere a program may use the name for something else.
    Bcmp,
    /// Only FreeBSD is sure to have it.
    FreeBsd,
    /// The name is reserved everywhere, but only glibc and musl are sure to have it.
    Linux,
    /// Calls are understood but never made: how a complex number is passed differs from target to target, and
    /// neighbouring floats and exponents from type to type.
    AsWritten,
}

/// A name, its prototype and where it exists. A prototype has the result and then the parameters: `p`ointer, `i`nt,
/// `l`ong, `q` for 64 bits, `z` for `size_t`, `v`oid, `L` for `long double`, and `.` for further arguments.
pub(super) type Row = (&'static str, &'static str, Availability);

/// Sorted by name.
#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Row] = &[
    ("_ZdaPv", "vp", C), ("_ZdaPvRKSt9nothrow_t", "vpp", C), ("_ZdaPvSt11align_val_t", "vpz", C),
    ("_ZdaPvSt11align_val_tRKSt9nothrow_t", "vpzp", C), ("_ZdaPvm", "vpz", C), ("_ZdaPvmSt11align_val_t", "vpzz", C),
    ("_ZdlPv", "vp", C), ("_ZdlPvRKSt9nothrow_t", "vpp", C), ("_ZdlPvSt11align_val_t", "vpz", C),
    ("_ZdlPvSt11align_val_tRKSt9nothrow_t", "vpzp", C), ("_ZdlPvm", "vpz", C), ("_ZdlPvmSt11align_val_t", "vpzz", C),
    ("_Znam", "pz", C), ("_ZnamRKSt9nothrow_t", "pzp", C), ("_ZnamSt11align_val_t", "pzz", C),
    ("_ZnamSt11align_val_tRKSt9nothrow_t", "pzzp", C), ("_Znwm", "pz", C), ("_ZnwmRKSt9nothrow_t", "pzp", C),
    ("_ZnwmSt11align_val_t", "pzz", C), ("_ZnwmSt11align_val_tRKSt9nothrow_t", "pzzp", C),
    ("__memccpy_chk", "pppizz", C), ("__memcpy_chk", "pppzz", C), ("__memmove_chk", "pppzz", C),
    ("__mempcpy_chk", "pppzz", C), ("__memset_chk", "ppizz", C), ("__snprintf_chk", "ipzizp.", C),
    ("__sprintf_chk", "ipizp.", C), ("__stpcpy_chk", "pppz", C), ("__stpncpy_chk", "pppzz", C),
    ("__strcat_chk", "pppz", C), ("__strcpy_chk", "pppz", C), ("__strlcat_chk", "zppzz", C),
    ("__strlcpy_chk", "zppzz", C), ("__strlen_chk", "zpz", C), ("__strncat_chk", "pppzz", C),
    ("__strncpy_chk", "pppzz", C), ("__vsnprintf_chk", "ipzizpp", C), ("__vsprintf_chk", "ipizpp", C), ("abs", "ii", C),
    ("aligned_alloc", "pzz", C), ("atoi", "ip", C), ("atol", "lp", C), ("atoll", "qp", C), ("bcmp", "ippz", Bcmp),
    ("bcopy", "vppz", Unix), ("bzero", "vpz", Unix), ("calloc", "pzz", C), ("ffs", "ii", Unix), ("ffsl", "il", Unix),
    ("ffsll", "iq", Unix), ("fls", "ii", FreeBsd), ("flsl", "il", FreeBsd), ("flsll", "iq", FreeBsd),
    ("fprintf", "ipp.", C), ("fputc", "iip", C), ("fputs", "ipp", C), ("free", "vp", C), ("fwrite", "zpzzp", C),
    ("isascii", "ii", C), ("isdigit", "ii", C), ("labs", "ll", C), ("llabs", "qq", C), ("malloc", "pz", C),
    ("memalign", "pzz", Unix), ("memccpy", "pppiz", Unix), ("memchr", "ppiz", C), ("memcmp", "ippz", C),
    ("memcpy", "pppz", C), ("memmove", "pppz", C), ("mempcpy", "pppz", Unix), ("memrchr", "ppiz", Unix),
    ("memset", "ppiz", C), ("posix_memalign", "ipzz", Unix), ("printf", "ip.", C), ("putchar", "ii", C),
    ("puts", "ip", C), ("realloc", "ppz", C), ("reallocarray", "ppzz", Unix), ("reallocf", "ppz", Unix),
    ("snprintf", "ipzp.", C), ("sprintf", "ipp.", C), ("stpcpy", "ppp", Unix), ("stpncpy", "pppz", Unix),
    ("strcat", "ppp", C), ("strchr", "ppi", C), ("strcmp", "ipp", C), ("strcpy", "ppp", C), ("strcspn", "zpp", C),
    ("strdup", "pp", C), ("strlcat", "zppz", Unix), ("strlcpy", "zppz", Unix), ("strlen", "zp", C),
    ("strncat", "pppz", C), ("strncmp", "ippz", C), ("strncpy", "pppz", C), ("strndup", "ppz", Unix),
    ("strnlen", "zpz", C), ("strpbrk", "ppp", C), ("strrchr", "ppi", C), ("strspn", "zpp", C), ("strstr", "ppp", C),
    ("strtol", "lppi", C), ("strtoll", "qppi", C), ("strtoul", "lppi", C), ("strtoull", "qppi", C),
    ("toascii", "ii", C), ("valloc", "pz", Unix), ("vsnprintf", "ipzpp", C), ("vsprintf", "ippp", C),
    ("wcslen", "zp", C),
];

/// Like [`FUNCTIONS`], with `f` for the float type. The name takes `f` for `float` and `l` for `long double`.
#[rustfmt::skip]
pub(super) const MATH_FUNCTIONS: &[Row] = &[
    ("acos", "ff", C), ("acosh", "ff", C), ("asin", "ff", C), ("asinh", "ff", C), ("atan", "ff", C),
    ("atan2", "fff", C), ("atanh", "ff", C), ("cabs", "fff", AsWritten), ("cbrt", "ff", C), ("ceil", "ff", C),
    ("copysign", "fff", C), ("cos", "ff", C), ("cosh", "ff", C), ("erf", "ff", C), ("exp", "ff", C),
    ("exp10", "ff", Linux), ("exp2", "ff", C), ("expm1", "ff", C), ("fabs", "ff", C), ("fdim", "fff", C),
    ("floor", "ff", C), ("fma", "ffff", C), ("fmax", "fff", C), ("fmin", "fff", C), ("fmod", "fff", C),
    ("ilogb", "if", AsWritten), ("ldexp", "ffi", C), ("log", "ff", C), ("log10", "ff", C), ("log1p", "ff", C),
    ("log2", "ff", C), ("logb", "ff", C), ("nan", "fp", AsWritten), ("nearbyint", "ff", C),
    ("nextafter", "fff", AsWritten), ("nexttoward", "ffL", AsWritten), ("pow", "fff", C), ("remainder", "fff", C),
    ("remquo", "fffp", AsWritten), ("rint", "ff", C), ("round", "ff", C), ("roundeven", "ff", C),
    ("scalbn", "ffi", AsWritten), ("sin", "ff", C), ("sinh", "ff", C), ("sqrt", "ff", C), ("tan", "ff", C),
    ("tanh", "ff", C), ("trunc", "ff", C),
];

/// That of the longest name in the tables. Most mangled names are longer.
pub(super) const MAX_NAME_LENGTH: usize = 35;

#[cfg(test)]
mod tests {
    #[test]
    fn no_name_is_too_long_to_be_looked_up() {
        let names = super::FUNCTIONS.iter().chain(super::MATH_FUNCTIONS);
        assert_eq!(names.map(|row| row.0.len()).max(), Some(super::MAX_NAME_LENGTH));
    }
}
