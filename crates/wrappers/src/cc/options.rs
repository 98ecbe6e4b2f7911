//! Which words of a command line for clang's driver or front end are options, and what they ask it to make.

use std::ffi::{OsStr, OsString};

/// Options whose value is the next word and may look like an option, as a path or `-target-feature -v` does.
const WITH_VALUE: &str = "-o -x -D -U -I -F -L -B -T -l -u -e -z -MF -MJ -MQ -MT -mllvm -mmlir --sysroot --config \
    --output --include --define-macro --undefine-macro --include-directory --library-directory --serialize-diagnostics \
    -serialize-diagnostics -include -include-pch -chain-include -imacros -idirafter -iframework -iframeworkwithsysroot \
    -iprefix -iquote -isysroot -isystem-after -ivfsoverlay -vfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot \
    -iapinotes-modules -internal-iframework -resource-dir -working-directory -dumpdir -dsym-dir -module-dependency-dir \
    -fmodules-user-build-path -main-file-name -dependency-file -dependency-dot -header-include-file \
    -diagnostic-log-file -serialize-diagnostic-file -split-dwarf-file -split-dwarf-output -stack-usage-file \
    -opt-record-file -opt-record-passes -as-secure-log-file -remap-file -ast-merge -ast-dump-filter \
    -mlink-bitcode-file -mlink-builtin-bitcode -dwarf-debug-flags -record-command-line -default-function-attr \
    -target-feature -aux-target-feature -target-cpu -tune-cpu -target-abi -load -plugin -add-plugin";

/// The front end's actions that run the middle end.
pub const CODE_ACTIONS: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];

/// Its other actions, some of which take a value after `=`.
const OTHER_ACTIONS: &str = "-E -Eonly -fsyntax-only -analyze -init-only -plugin -fixit -extract-api -verify-pch \
    -emit-pch -emit-module -emit-module-interface -emit-reduced-module-interface -emit-header-unit \
    -emit-interface-stubs -emit-merged-ifs -emit-llvm-only -emit-codegen-only -emit-cir -emit-html -ast-dump \
    -ast-dump-all -ast-dump-decl-types -ast-dump-lookups -ast-list -ast-print -ast-view -dump-tokens -dump-raw-tokens \
    -templight-dump -compiler-options-dump -module-file-info -print-preamble \
    -print-dependency-directives-minimized-source -rewrite-macros -rewrite-objc -rewrite-test";

pub fn is_action(option: &str) -> bool {
    let name = option.split_once('=').map_or(option, |(name, _)| name);
    CODE_ACTIONS.contains(&option) || OTHER_ACTIONS.split(' ').any(|action| action == name)
}

fn takes_next_word(option: &str) -> bool {
    // `-Xlinker`, `-Xclang` and the like pass the next word to another tool.
    let passes_on = option.starts_with("-X") && option != "-X" || option.starts_with("-plugin-arg-");
    let is_in_family = (passes_on || option.ends_with("-isystem")) && !option.contains('=');
    option.starts_with('-') && (is_in_family || WITH_VALUE.split(' ').any(|known| known == option))
}

/// The words that are no option's value, with their positions.
fn leading_words(arguments: &[OsString]) -> impl Iterator<Item = (usize, &OsStr)> {
    let mut is_value = false;
    arguments.iter().map(OsString::as_os_str).enumerate().filter(move |(_, word)| {
        let leads = !is_value;
        is_value = leads && word.to_str().is_some_and(takes_next_word);
        leads
    })
}

/// Where `--` stands, after which all words are inputs, or else the end.
pub fn end(arguments: &[OsString]) -> usize {
    leading_words(arguments).find(|&(_, word)| word == "--").map_or(arguments.len(), |(position, _)| position)
}

/// The words that may be options, with their positions.
pub fn options(arguments: &[OsString]) -> impl Iterator<Item = (usize, &OsStr)> {
    leading_words(arguments).take_while(|&(_, word)| word != "--")
}
