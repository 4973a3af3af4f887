//! The `racewalk` binary, run as a user runs it.

#[cfg(all(feature = "engine", unix))]
mod assignments;
#[cfg(all(feature = "engine", unix))]
mod batch;
#[cfg(all(feature = "engine", unix))]
mod checkpoints;
#[cfg(all(feature = "engine", unix))]
mod class;
#[cfg(not(feature = "engine"))]
mod client_only;
#[cfg(all(feature = "engine", unix))]
mod daemon;
#[cfg(all(feature = "engine", unix))]
mod docs;
#[cfg(feature = "engine")]
mod drawings;
#[cfg(feature = "engine")]
mod includes;
#[cfg(feature = "engine")]
mod limits;
#[cfg(feature = "engine")]
mod models;
#[cfg(all(feature = "engine", unix))]
mod operations;
mod options;
#[cfg(feature = "engine")]
mod properties;
mod run;
#[cfg(feature = "engine")]
mod runs;
#[cfg(all(feature = "engine", unix))]
mod shell;
#[cfg(all(feature = "engine", unix))]
mod signals;
#[cfg(all(feature = "engine", unix))]
mod spin;
#[cfg(all(feature = "engine", unix))]
mod suites;
#[cfg(feature = "engine")]
mod traces;
#[cfg(all(feature = "engine", target_os = "linux"))]
mod ui;
#[cfg(feature = "engine")]
mod verdicts;
#[cfg(all(feature = "engine", target_os = "linux"))]
mod workers;
