//! Reductions that store fewer states and keep every error.
//!
//! [`Plan`] rewrites a model so that it forgets the values that cannot matter, and decides which other reductions are
//! sound for it. [`Reduced`] wraps the compiled result as a state space of its own, whose successors are a function of
//! the state alone. So the search knows nothing of reduction, and its results stay independent of threads and timing.
//!
//! Each decision comes from the model's own text. No promise of its author is trusted.

mod identity;
mod liveness;
mod order;
mod plan;
mod relevance;
mod settle;
mod space;
mod trial;
mod unfold;

pub use plan::{Plan, without_assertions};
pub use space::Reduced;
pub use trial::Lessons;
pub use unfold::Single;
