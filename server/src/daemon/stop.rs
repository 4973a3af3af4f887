//! What tells a daemon to stop.

use std::io;

/// The handlers are in place when this returns, so that a signal sent as soon as the address is printed is not lost.
#[cfg(unix)]
pub fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

/// Completes when the process that is the parent now has gone. Linux's signal for this would come as soon as the
/// parent's *thread* ends, which in an editor can be at any time.
#[cfg(unix)]
pub fn orphaned() -> impl Future<Output = ()> {
    use std::os::unix::process::parent_id;
    let parent = parent_id();
    async move {
        while parent_id() == parent {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    }
}

/// Windows gives an orphan no new parent, but closes the pipe that was its standard input.
#[cfg(windows)]
pub async fn orphaned() {
    let (sender, closed) = tokio::sync::oneshot::channel();
    std::thread::spawn(|| sender.send(io::copy(&mut io::stdin(), &mut io::sink())));
    _ = closed.await;
}
