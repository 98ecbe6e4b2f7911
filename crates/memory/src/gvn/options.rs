//! The parameters of `gvn` and `early-cse`.

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// One sweep that keeps the CFG and makes no phis.
    pub is_early: bool,
    /// Whether a load or call may be matched with one beyond a write that cannot affect it.
    pub looks_past_writes: bool,
    /// Whether an operation may be copied to the one predecessor that lacks it.
    pub pre: bool,
    /// The same for a load.
    pub load_pre: bool,
    pub splits_back_edges: bool,
}

impl Options {
    pub const GVN: Options =
        Options { is_early: false, looks_past_writes: true, pre: true, load_pre: true, splits_back_edges: false };
    pub const EARLY: Options =
        Options { is_early: true, looks_past_writes: false, pre: false, load_pre: false, splits_back_edges: false };

    pub fn parse(parameters: &[&str]) -> Result<Options, String> {
        let (mut options, mut memdep, mut memory_ssa) = (Options::GVN, true, false);
        for &parameter in parameters {
            let name = parameter.strip_prefix("no-").unwrap_or(parameter);
            *match name {
                "pre" => &mut options.pre,
                "load-pre" => &mut options.load_pre,
                "split-backedge-load-pre" => &mut options.splits_back_edges,
                "memdep" => &mut memdep,
                "memoryssa" => &mut memory_ssa,
                _ => return Err(format!("unknown parameter '{parameter}'")),
            } = name == parameter;
        }
        Ok(Options { looks_past_writes: memdep || memory_ssa, ..options })
    }

    pub fn parse_early(parameters: &[&str]) -> Result<Options, String> {
        match parameters.iter().find(|&&parameter| parameter != "memssa") {
            Some(parameter) => Err(format!("unknown parameter '{parameter}'")),
            None => Ok(Options { looks_past_writes: !parameters.is_empty(), ..Options::EARLY }),
        }
    }
}
