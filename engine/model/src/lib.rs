//! The transition-system IR, its analyses and a reference interpreter.

pub mod ir;
