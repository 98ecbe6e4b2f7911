//! What a command line asks of the vectorizers.

/// How the vectorizers work wherever a pipeline has them. A loop's own hints come first.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Vectorization {
    /// Whether `loop-vectorize` takes loops that do not ask for it. The default is true.
    pub loops: bool,
    /// Whether `slp-vectorizer` does anything. The default is true.
    pub slp: bool,
    /// So many lanes for each loop where that is safe, whatever it costs. It is rounded down to a power of two.
    pub width: Option<u32>,
    /// So many vectors in each trip of a vectorized loop, likewise.
    pub interleave: Option<u32>,
}

impl Default for Vectorization {
    fn default() -> Vectorization {
        Vectorization { loops: true, slp: true, width: None, interleave: None }
    }
}
