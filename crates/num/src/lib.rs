//! Integers of any width and software floats: no result depends on the host.
