//! The `racewalk.v1` services: they take jobs over gRPC, store and queue them, and run the engine on each.
//!
//! [`serve`] runs them as a daemon, and [`in_process`] gives the same service to a client in the same process.

mod accounts;
mod admin;
mod analysis;
mod assignments;
mod checker;
mod config;
mod daemon;
mod guests;
mod job;
mod jobs;
mod marking;
mod metrics;
mod rate;
mod records;
mod result;
mod runner;
mod schedule;
mod service;
mod shelters;
mod store;
mod token;
mod wire;
mod worker;

pub use config::{Config, Quotas};
pub use daemon::{ServeArgs, serve, serve_until};
pub use racewalk_check::{Checkpointing, Opening};
pub use schedule::{Lane, Pool};
pub use service::{Service, in_process};
pub use shelters::Shelters;
pub use worker::{Engine, OVERHEAD_BYTES, Workers, work};

/// Why a server cannot start or go on, in a sentence for whoever runs it.
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

/// Locks a mutex under which nothing panics.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds a lock")
}
