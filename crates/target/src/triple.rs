//! What a target triple says of the processor and the system.

use hone_ir::Module;

#[derive(Clone, Copy)]
pub(crate) struct Triple<'a>(&'a [u8]);

impl<'a> Triple<'a> {
    pub fn of(module: &'a Module) -> Triple<'a> {
        Triple(&module.ctx()[module.triple])
    }

    /// Whether the architecture's name starts with one of these.
    pub fn is_arch(self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.0.starts_with(prefix.as_bytes()))
    }

    /// Whether the vendor, the system or the environment starts with one of these.
    pub fn is_system(self, prefixes: &[&str]) -> bool {
        let mut parts = self.0.split(|&byte| byte == b'-').skip(1);
        parts.any(|part| prefixes.iter().any(|prefix| part.starts_with(prefix.as_bytes())))
    }

    pub fn is_x86_32(self) -> bool {
        matches!(self.0, [b'i', b'3'..=b'9', b'8', b'6', ..])
    }

    pub fn is_arm_32(self) -> bool {
        self.is_arch(&["arm", "thumb", "xscale"]) && !self.is_arch(&["arm64"])
    }

    /// A graphics processor, which has no C library.
    pub fn is_device(self) -> bool {
        self.is_arch(&["amdgcn", "r600", "nvptx", "spir", "dxil"])
    }

    /// Whether the C library is Microsoft's, as it is for MinGW and not for Cygwin.
    pub fn is_windows(self) -> bool {
        self.is_system(&["windows", "win32", "mingw", "uefi"]) && !self.is_system(&["cygnus"])
    }

    pub fn has_glibc_or_musl(self) -> bool {
        self.is_system(&["linux"]) && self.is_system(&["gnu", "musl"])
    }
}
