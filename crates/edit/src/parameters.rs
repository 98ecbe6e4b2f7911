//! What a pass takes between `<` and `>`. One declaration gives both the parser and the text of `-print-passes`.

use std::str::FromStr;

use crate::Run;

/// How the parameters of a pass fill its options of the type `O`.
pub struct Parameters<O: 'static> {
    pub defaults: fn() -> O,
    pub list: &'static [Parameter<O>],
    pub build: fn(O) -> Run,
}

/// If one is given twice, the later counts.
pub enum Parameter<O> {
    /// `name`, which does this.
    Word(&'static str, fn(&mut O)),
    /// `name` or `no-name`, which sets this field.
    Switch(&'static str, fn(&mut O) -> &mut bool),
    /// `name=N`, which sets this field to a number that fits it.
    Number(&'static str, fn(&mut O) -> &mut dyn NumberField),
    /// `name=NAME`, which adds to this field.
    Names(&'static str, fn(&mut O) -> &mut Vec<String>),
}

pub trait NumberField {
    /// Says whether the text is such a number.
    fn read(&mut self, text: &str) -> bool;
}

impl<T: FromStr> NumberField for T {
    fn read(&mut self, text: &str) -> bool {
        text.parse().map(|number| *self = number).is_ok()
    }
}

impl<O> Parameter<O> {
    /// Says whether `given` is this parameter, well formed.
    fn apply(&self, given: &str, options: &mut O) -> bool {
        let value_of = |name: &str| given.strip_prefix(name)?.strip_prefix('=');
        match *self {
            Parameter::Word(name, act) if given == name => act(options),
            Parameter::Switch(name, field) if given == name => *field(options) = true,
            Parameter::Switch(name, field) if given.strip_prefix("no-") == Some(name) => *field(options) = false,
            Parameter::Number(name, field) if let Some(text) = value_of(name) => return field(options).read(text),
            Parameter::Names(name, field) if let Some(text) = value_of(name) => field(options).push(text.to_owned()),
            _ => return false,
        }
        true
    }

    fn syntax(&self) -> String {
        match self {
            Parameter::Word(name, _) => name.to_string(),
            Parameter::Switch(name, _) => format!("[no-]{name}"),
            Parameter::Number(name, _) => format!("{name}=N"),
            Parameter::Names(name, _) => format!("{name}=NAME"),
        }
    }
}

/// [`Parameters`] of any type of options.
pub trait AnyParameters {
    fn syntax(&self) -> String;

    /// The error is the first that is not among the parameters.
    fn build<'a>(&self, given: &[&'a str]) -> Result<Run, &'a str>;
}

impl<O> AnyParameters for Parameters<O> {
    fn syntax(&self) -> String {
        Vec::from_iter(self.list.iter().map(Parameter::syntax)).join(";")
    }

    fn build<'a>(&self, given: &[&'a str]) -> Result<Run, &'a str> {
        self.parse(given).map(self.build)
    }
}

impl<O> Parameters<O> {
    fn parse<'a>(&self, given: &[&'a str]) -> Result<O, &'a str> {
        let mut options = (self.defaults)();
        for &text in given {
            if !self.list.iter().any(|parameter| parameter.apply(text, &mut options)) {
                return Err(text);
            }
        }
        Ok(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq)]
    struct Options {
        is_quick: bool,
        hoists: bool,
        limit: u8,
        kept: Vec<String>,
    }

    const PARAMETERS: Parameters<Options> = Parameters {
        defaults: || Options { hoists: true, ..Options::default() },
        list: &[
            Parameter::Word("quick", |options| options.is_quick = true),
            Parameter::Switch("hoist", |options| &mut options.hoists),
            Parameter::Number("limit", |options| &mut options.limit),
            Parameter::Names("keep", |options| &mut options.kept),
        ],
        build: |_| Run::function(|_| {}),
    };

    #[test]
    fn each_kind_is_shown_and_read() {
        assert_eq!(PARAMETERS.syntax(), "quick;[no-]hoist;limit=N;keep=NAME");
        let parsed = PARAMETERS.parse(&["keep=a", "hoist", "quick", "no-hoist", "limit=255", "keep=b=c"]);
        assert_eq!(
            parsed,
            Ok(Options { is_quick: true, hoists: false, limit: 255, kept: vec!["a".into(), "b=c".into()] })
        );
    }

    #[test]
    fn anything_else_is_refused() {
        for wrong in ["", "no-quick", "hoist=1", "limit", "limit=256", "limit=many", "limits=1", "keep"] {
            assert_eq!(PARAMETERS.parse(&["quick", wrong]), Err(wrong));
        }
    }
}
