//! Repeating a call that failed for a passing reason.

use std::time::Duration;

use futures_util::TryStreamExt;
use racewalk_proto::RETRY_AFTER_KEY;
use tonic::{Code, Response, Status, Streaming};

/// The waits before each new try of a call whose connection broke. They add up to two minutes, enough for a restart.
pub fn waits() -> impl Iterator<Item = Duration> {
    [0, 50, 100, 100, 250, 250, 250, 500, 500].into_iter().chain([1000; 118]).map(Duration::from_millis)
}

/// Repeats a call while the server says to come back later, or the connection is broken.
pub async fn retrying<T>(call: impl AsyncFn() -> Result<T, Status>) -> Result<T, Status> {
    let mut waits = waits();
    loop {
        let status = match call().await {
            Ok(reply) => return Ok(reply),
            Err(status) => status,
        };
        let wait = if is_broken(&status) { waits.next() } else { asked_wait(&status) };
        tokio::time::sleep(wait.ok_or(status)?).await;
    }
}

/// All the replies of a call that streams them. If it breaks, it starts afresh.
pub async fn all_of<T>(call: impl AsyncFn() -> Result<Response<Streaming<T>>, Status>) -> Result<Vec<T>, Status> {
    retrying(async || call().await?.into_inner().try_collect().await).await
}

/// gRPC reports a broken connection in several ways.
pub fn is_broken(status: &Status) -> bool {
    matches!(status.code(), Code::Unavailable | Code::Unknown | Code::Internal | Code::Cancelled)
}

pub fn asked_wait(status: &Status) -> Option<Duration> {
    Some(Duration::from_millis(status.metadata().get(RETRY_AFTER_KEY)?.to_str().ok()?.parse().ok()?))
}
