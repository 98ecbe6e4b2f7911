//! Module flags and other named metadata.

use hone_ir::{Md, Set};

use crate::{Checked, Locate, Verifier, fail, require};

const REQUIRE: u64 = 3;

impl Verifier<'_> {
    pub(crate) fn module_metadata(&self) -> Checked {
        let (ctx, module, mut keys) = (self.ctx, self.module, Set::default());
        for &node in module.named_nodes("llvm.ident").iter().chain(module.named_nodes("llvm.commandline")) {
            require(
                matches!(ctx.md_operands(node), [text] if text.as_symbol().is_some()),
                "this node must hold one string",
            )
            .about(node)?;
        }
        module
            .named_nodes("llvm.module.flags")
            .iter()
            .try_for_each(|&flag| self.module_flag(flag, &mut keys).about(flag))
    }

    fn module_flag(&self, flag: Md, keys: &mut Set<Md>) -> Checked {
        let ctx = self.ctx;
        let &[behavior, key, value] = ctx.md_operands(flag) else {
            return fail("a module flag holds a behavior, a key and a value");
        };
        let (Some(behavior @ 1..=8), Some(name)) =
            (ctx.md_as_int(behavior).and_then(|int| int.to_u64()), ctx.md_as_bytes(key))
        else {
            return fail("a module flag needs a behavior from 1 to 8 and a string as its key");
        };
        require(behavior == REQUIRE || keys.insert(key), "a module flag is given twice")?;
        let fits = match (behavior, name, ctx.md_operands(value)) {
            (REQUIRE, _, &[other, expected]) => {
                let other = ctx.md_as_bytes(other).and_then(|other| self.module.flag(str::from_utf8(other).ok()?));
                other == Some(expected)
            }
            (REQUIRE, ..) => false,
            (_, b"CG Profile", edges) => edges
                .iter()
                .all(|&edge| matches!(*ctx.md_operands(edge), [_, _, count] if ctx.md_as_int(count).is_some())),
            (_, b"Linker Options", _) => !self.module.named_nodes("llvm.linker.options").is_empty(),
            // The behaviors that append, and those that take the greatest or least.
            (5 | 6, ..) => value.is_node(),
            (7 | 8, ..) | (_, b"wchar_size" | b"SemanticInterposition", _) => ctx.md_as_int(value).is_some(),
            _ => true,
        };
        require(fits, "this module flag cannot have this value")
    }
}
