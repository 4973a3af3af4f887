//! How a service is set up.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use racewalk_proto::MAX_REQUEST_BYTES;

use crate::{Lane, Shelters, Workers};

/// How a [`Service`](crate::Service) is set up. The default suits one user, in whose process it runs.
pub struct Config {
    /// Where jobs run.
    pub workers: Workers,
    /// The queues, from that for the shortest jobs to that for the longest. There is at least one.
    pub lanes: Vec<Lane>,
    /// The database's file. With `None`, it is in memory.
    pub database: Option<PathBuf>,
    /// The size past which the database counts as full.
    pub database_bytes: Option<u64>,
    /// With `None`, a job that is interrupted starts again from nothing.
    pub shelters: Option<Shelters>,
    /// What each user may do.
    pub quotas: Quotas,
    /// The time limit of a job that asks for none.
    pub default_timeout: Option<Duration>,
    /// The longest time limit that a job may ask for.
    pub max_timeout: Option<Duration>,
    /// How long a finished job is kept.
    pub keep: Option<Duration>,
    /// How long running jobs may go on after the server is told to stop.
    pub drain: Duration,
    /// Whether only this machine's browsers can reach it: it has neither TLS nor a proxy.
    pub is_local: bool,
}

/// What each user may do.
#[derive(Clone, Copy, Debug)]
pub struct Quotas {
    /// Jobs that wait or run.
    pub unfinished_jobs: u32,
    /// The size of one request.
    pub request_bytes: usize,
    /// The size of all stored requests and results.
    pub stored_bytes: u64,
    /// The lasting rate of calls, at least 1.
    pub calls_per_second: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            workers: Workers::Threads(Arc::new(racewalk_check::run)),
            lanes: vec![Lane::sole(1)],
            database: None,
            database_bytes: None,
            shelters: None,
            quotas: Quotas::default(),
            default_timeout: None,
            max_timeout: None,
            keep: None,
            drain: Duration::ZERO,
            is_local: true,
        }
    }
}

impl Default for Quotas {
    /// As good as none.
    fn default() -> Self {
        Self {
            unfinished_jobs: u32::MAX,
            request_bytes: MAX_REQUEST_BYTES,
            stored_bytes: u64::MAX,
            calls_per_second: u32::MAX,
        }
    }
}
