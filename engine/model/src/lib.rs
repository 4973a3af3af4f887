//! The transition-system IR, its analyses and a reference interpreter.
//!
//! A front end builds an [`ir::Model`]. [`interp`] runs it as plainly as possible, and a compiler turns it into a
//! [`space::StateSpace`], which is all that a search sees.

pub mod analysis;
pub mod duties;
pub mod foresight;
pub mod interp;
pub mod ir;
pub mod lasso;
pub mod space;
