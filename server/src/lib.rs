//! The `racewalk.v1` service: it takes jobs over gRPC, queues them, and runs the engine on each.
//!
//! [`serve`] runs it as a daemon, and [`in_process`] gives the same service to a client in the same process.

mod admission;
mod daemon;
mod job;
mod result;
mod service;
mod table;
mod token;
mod wire;
mod worker;

pub use daemon::{ServeArgs, serve, serve_until};
pub use service::{Config, Engine, Service};
pub use table::Capacity;
pub use token::Token;

use racewalk_proto::v1::checker_server::CheckerServer;

/// The service for one user in this process. It needs no token and no socket, but must be called on a tokio runtime.
pub fn in_process() -> CheckerServer<Service> {
    Service::new(Config { running_jobs: 1, memory: None, ..Config::default() }).into_grpc()
}
