//! Ctrl-C: the first two cancel the job, and a third kills the process, even if the server does not answer.

use std::io::{self, Write};
use std::sync::Arc;

use signal_hook::consts::SIGINT;
use tokio::sync::watch;

/// One cancellation ends the search, and one more ends the building of traces.
const CANCELLATIONS: u32 = 2;

/// Starts to count the times that the user asks to cancel.
pub fn count() -> watch::Receiver<u32> {
    let (sender, receiver) = watch::channel(0);
    tokio::spawn(async move {
        for count in 1..=CANCELLATIONS {
            if tokio::signal::ctrl_c().await.is_err() {
                return;
            }
            sender.send_replace(count);
        }
        let_it_kill();
        _ = writeln!(io::stderr(), "\nStopping. Press Ctrl-C again to quit without an answer.");
    });
    receiver
}

/// Gives Ctrl-C its usual meaning back. tokio never removes its handler.
pub fn let_it_kill() {
    // This fails only where no handler can be set, and then Ctrl-C has kept its meaning.
    _ = signal_hook::flag::register_conditional_default(SIGINT, Arc::new(true.into()));
}
