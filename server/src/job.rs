//! One job, as the calls that watch, cancel and fetch it see it.

use futures_util::{Stream, stream};
use racewalk_proto::v1::Event;
use racewalk_proto::v1::event::Kind;
use racewalk_report::Control;
use tokio::sync::{Notify, watch};

use crate::result::JobResult;

/// What a job's runner and its clients share.
///
/// Watchers read the history at their own pace and nothing is queued for them, so a slow one costs nothing.
#[derive(Default)]
pub struct JobHandle {
    history: watch::Sender<History>,
    control: Control,
    cancellation: Notify,
}

#[derive(Default)]
struct History {
    /// Holds only the latest progress event, so it stays a few entries long however long the job runs.
    events: Vec<Event>,
    result: Option<JobResult>,
}

impl History {
    /// Returns false, and adds nothing, once the job has finished.
    fn add(&mut self, kind: Kind) -> bool {
        if self.result.is_some() {
            return false;
        }
        let sequence = self.events.last().map_or(0, |event| event.sequence) + 1;
        if matches!(kind, Kind::Progress(_)) {
            self.events.pop_if(|event| matches!(event.kind, Some(Kind::Progress(_))));
        }
        self.events.push(Event { sequence, kind: Some(kind) });
        true
    }

    fn first_after(&self, sequence: u64) -> Option<&Event> {
        self.events.iter().find(|event| event.sequence > sequence)
    }
}

impl JobHandle {
    /// Tells watchers, present and future, what has happened.
    pub fn announce(&self, kind: Kind) {
        self.history.send_if_modified(|history| history.add(kind));
    }

    /// Ends the job, unless it has ended already.
    pub fn finish(&self, result: JobResult) {
        self.history.send_modify(|history| {
            history.add(Kind::Finished(result.outcome().clone()));
            history.result.get_or_insert(result);
        });
    }

    pub fn result(&self) -> Option<JobResult> {
        self.history.borrow().result.clone()
    }

    /// The events with a higher sequence number, up to the job's end.
    pub fn events_after(&self, sequence: u64) -> impl Stream<Item = Event> + use<> {
        stream::unfold((self.history.subscribe(), sequence), async |(mut history, seen)| {
            let has_news = |history: &History| history.result.is_some() || history.first_after(seen).is_some();
            let event = history.wait_for(has_news).await.ok()?.first_after(seen)?.clone();
            let seen = event.sequence;
            Some((event, (history, seen)))
        })
    }

    /// What the engine polls.
    pub fn control(&self) -> &Control {
        &self.control
    }

    pub fn cancel(&self) {
        self.control.cancel();
        self.cancellation.notify_one();
    }

    /// Waits until the job has been cancelled. Only its runner may wait here.
    pub async fn cancelled(&self) {
        self.cancellation.notified().await;
    }
}
