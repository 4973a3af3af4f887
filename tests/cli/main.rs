//! The `racewalk` binary, run as a user runs it.

#[cfg(not(feature = "engine"))]
mod client_only;
#[cfg(all(feature = "engine", unix))]
mod daemon;
#[cfg(feature = "engine")]
mod includes;
#[cfg(feature = "engine")]
mod limits;
#[cfg(feature = "engine")]
mod models;
mod options;
#[cfg(feature = "engine")]
mod properties;
mod run;
#[cfg(all(feature = "engine", unix))]
mod signals;
#[cfg(feature = "engine")]
mod verdicts;
