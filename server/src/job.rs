//! One unfinished job, as the calls that watch and cancel it see it.

use futures_util::{Stream, stream};
use racewalk_proto::v1::Event;
use racewalk_proto::v1::event::Kind;
use tokio::sync::watch;

use crate::store::UserId;

/// What a job's runner and its clients share.
///
/// Watchers read the history at their own pace and nothing is queued for them, so a slow one costs nothing.
pub struct JobHandle {
    pub user: UserId,
    history: watch::Sender<History>,
    cancellations: watch::Sender<u32>,
}

struct History {
    /// Of several reports of progress or position in a row it holds the last, so it stays a few entries long.
    events: Vec<Event>,
    sequence: u64,
}

impl History {
    fn latest(&self) -> Option<&Kind> {
        self.events.last()?.kind.as_ref()
    }

    /// Returns false, and adds nothing, if this is no news.
    fn add(&mut self, kind: Kind) -> bool {
        match (self.latest(), &kind) {
            (Some(Kind::Queued(before)), Kind::Queued(now)) if before == now => return false,
            (Some(Kind::Queued(_)), Kind::Queued(_)) | (Some(Kind::Progress(_)), Kind::Progress(_)) => {
                self.events.pop();
            }
            _ => {}
        }
        self.sequence += 1;
        self.events.push(Event { sequence: self.sequence, kind: Some(kind) });
        true
    }

    fn first_after(&self, sequence: u64) -> Option<&Event> {
        self.events.iter().find(|event| event.sequence > sequence)
    }
}

impl JobHandle {
    /// Each restart of the server moves the job's events past every number that a watcher can have seen.
    pub fn new(user: UserId, restarts: u32) -> Self {
        let history = History { events: Vec::new(), sequence: u64::from(restarts) << 32 };
        Self { user, history: watch::Sender::new(history), cancellations: watch::Sender::new(0) }
    }

    /// Tells watchers, present and future, what has happened.
    pub fn announce(&self, kind: Kind) {
        self.history.send_if_modified(|history| history.add(kind));
    }

    pub fn next_sequence(&self) -> u64 {
        self.history.borrow().sequence + 1
    }

    pub fn latest(&self) -> Option<Kind> {
        self.history.borrow().latest().cloned()
    }

    /// The events with a higher sequence number, up to the job's end.
    pub fn events_after(&self, sequence: u64) -> impl Stream<Item = Event> + use<> {
        stream::unfold((self.history.subscribe(), sequence), async |(mut history, seen)| {
            let has_news = |history: &History| {
                matches!(history.latest(), Some(Kind::Finished(_))) || history.first_after(seen).is_some()
            };
            let event = history.wait_for(has_news).await.ok()?.first_after(seen)?.clone();
            let seen = event.sequence;
            Some((event, (history, seen)))
        })
    }

    pub fn cancel(&self) {
        self.cancellations.send_modify(|count| *count = count.saturating_add(1));
    }

    pub fn is_cancelled(&self) -> bool {
        *self.cancellations.borrow() > 0
    }

    /// Waits until the job has been cancelled this often.
    pub async fn cancelled(&self, times: u32) {
        // The sender is in `self`, so the channel cannot close.
        _ = self.cancellations.subscribe().wait_for(|&count| count >= times).await;
    }
}
