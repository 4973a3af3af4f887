//! Compiles the IR to machine code.
