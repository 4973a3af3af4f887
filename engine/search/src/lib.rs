//! Parallel breadth-first search over an exact visited set. It knows a model only as a
//! [`StateSpace`](racewalk_model::space::StateSpace).
//!
//! [`explore`] searches level by level and says at which depth each error first occurs. It keeps no parent links, so
//! a run that passes pays nothing for traces. [`Guide`] then marks the states that lie on a shortest way to an error.
//! [`find_violation`] is the same search, and looks for cycles too. [`hunt`] only samples a space, and proves nothing.

mod batch;
mod budget;
mod codec;
mod cpu;
mod cycles;
mod explore;
mod frontier;
mod guide;
mod history;
mod levels;
mod memo;
mod monitor;
mod pages;
mod probe;
mod spill;
mod table;
mod vault;
mod visited;
mod worker;

pub use budget::{Budget, Charge};
pub use cycles::{Ending, Run, Violation, find_violation};
pub use explore::{Exploration, Settings, Sought, explore};
pub use guide::{Goal, Guide, GuideLevel, MAX_GOALS};
pub use history::History;
pub use monitor::{Counts, Monitor};
pub use probe::{DeepError, Hunt, hunt};
pub use vault::{Incidents, Opening, Refusal, Vault};
