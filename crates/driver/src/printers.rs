//! The passes that only show something. The [`Observer`](crate::Observer) runs them, since the driver knows no format.

hone_ir::keywords! {
    Printer {
        DotCallGraph "dot-callgraph",
        DotCfg "dot-cfg",
        DotCfgOnly "dot-cfg-only",
        DotDominators "dot-dom",
        DotDominatorsOnly "dot-dom-only",
        Dominators "print<domtree>",
        Loops "print<loops>",
        PostDominators "print<postdomtree>",
        ScalarEvolution "print<scalar-evolution>",
    }
}
