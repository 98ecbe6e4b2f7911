//! `opt` takes one dash or two before any option. clap wants two before a long option, and one before `O2`.

use std::ffi::{OsStr, OsString};

use clap::{Arg, ArgMatches, Command};

/// Parses a command line that is spelled as for `opt`.
pub fn matches(
    mut command: Command,
    words: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<ArgMatches, clap::Error> {
    let (mut words, mut for_clap) = (words.into_iter().map(Into::into), Vec::new());
    while let Some(word) = words.next() {
        let word = respelled(word);
        // A value stays as it is, such as that of `-mattr -bmi`.
        let verbatim = if word == "--" { usize::MAX } else { usize::from(takes_next_word(&command, &word)) };
        for_clap.push(word);
        for_clap.extend(words.by_ref().take(verbatim));
    }
    command
        .try_get_matches_from_mut(&for_clap)
        .map_err(|error| crate::old_flags::with_advice(error, &command, &for_clap))
}

fn respelled(word: OsString) -> OsString {
    match word.as_encoded_bytes() {
        [b'-', b'-', b'O', level] => format!("-O{}", *level as char).into(),
        [b'-', b'-', ..] | [b'-', b'O', _] => word,
        [b'-', _, _, ..] => [OsString::from("-"), word].into_iter().collect(),
        _ => word,
    }
}

fn takes_next_word(command: &Command, word: &OsStr) -> bool {
    let Some(name) = word.to_str().and_then(|word| word.strip_prefix("--").or(word.strip_prefix('-'))) else {
        return false;
    };
    let is_named = |arg: &&Arg| arg.get_long() == Some(name) || arg.get_short().is_some_and(|it| name.chars().eq([it]));
    command
        .get_arguments()
        .find(is_named)
        .is_some_and(|arg| arg.get_action().takes_values() && !arg.is_require_equals_set())
}
