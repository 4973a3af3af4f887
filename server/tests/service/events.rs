//! Watching and cancelling a job.

use futures_util::TryStreamExt;
use racewalk_proto::v1::event::Kind;
use racewalk_proto::v1::result_part::Kind as Part;
use racewalk_proto::v1::{Event, Verdict};
use tonic::Code;

use crate::rig::{Rig, answer, last_outcome, puppet, until_cancelled};

#[tokio::test]
async fn a_stream_is_picked_up_after_any_event() {
    let (progress, config) = puppet();
    let rig = Rig::start(config).await;
    let id = rig.submit("").await;
    assert!(matches!(rig.event_after(&id, 0).await, Kind::Started(_)));
    for sequence in 1..4 {
        let mut events = rig.watch(&id, sequence).await;
        progress.send(sequence * 100).unwrap();
        let event = events.message().await.unwrap().unwrap();
        assert_eq!(event.sequence, sequence + 1);
        assert!(matches!(event.kind, Some(Kind::Progress(progress)) if progress.states == sequence * 100));
    }
    assert_eq!(rig.result(&id).await.unwrap_err().code(), Code::FailedPrecondition);
    drop(progress);
    assert!(matches!(rig.event_after(&id, 4).await, Kind::Finished(_)));
    assert_eq!(rig.watch(&id, 5).await.message().await.unwrap(), None);
}

#[tokio::test]
async fn a_long_job_keeps_few_events_and_waits_for_no_watcher() {
    let (progress, config) = puppet();
    let rig = Rig::start(config).await;
    let id = rig.submit("").await;
    let unread = rig.watch(&id, 0).await;
    (0..200_000).for_each(|states| progress.send(states).unwrap());
    assert!(matches!(rig.event_after(&id, 200_000).await, Kind::Progress(_)));
    let late = rig.watch(&id, 0).await;
    drop(progress);
    assert_eq!(rig.outcome(&id).await, answer(Verdict::Verified, None));
    assert_eq!(last_outcome(unread).await, answer(Verdict::Verified, None));

    let history: Vec<Event> = late.try_collect().await.unwrap();
    assert_eq!(history.iter().map(|event| event.sequence).collect::<Vec<_>>(), [1, 200_001, 200_002]);
}

#[tokio::test]
async fn each_cancellation_reaches_the_engine() {
    let rig = Rig::start(until_cancelled()).await;
    let id = rig.submit("2").await;
    rig.cancel(&id).await;
    rig.cancel(&id).await;
    rig.outcome(&id).await;
    let result = rig.result(&id).await.unwrap();
    assert!(matches!(&result[1], Part::Check(check) if check.states == 2));

    rig.cancel(&id).await;
    assert_eq!(rig.result(&id).await.unwrap(), result);
}

#[tokio::test]
async fn watchers_are_told_of_a_shutdown() {
    let mut rig = Rig::start(until_cancelled()).await;
    let events = rig.watch(&rig.submit("1").await, 0).await;
    rig.stop();
    assert_eq!(events.try_collect::<Vec<_>>().await.unwrap_err().code(), Code::Unavailable);
}
