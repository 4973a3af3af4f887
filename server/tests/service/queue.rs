//! The bounds on jobs that wait, run and have finished.

use racewalk_proto::v1::event::Kind;
use racewalk_proto::v1::{self, Verdict};
use racewalk_report::Outcome;
use racewalk_server::{Capacity, Config};
use tonic::Code;

use crate::rig::{Rig, answer, request, scripted, text, until_cancelled};

fn started(mebibytes: u64) -> Kind {
    Kind::Started(v1::Started { memory_bytes: Some(mebibytes << 20) })
}

#[tokio::test]
async fn a_job_waits_for_a_slot_and_can_be_cancelled_meanwhile() {
    let rig = Rig::start(Config { running_jobs: 1, ..until_cancelled() }).await;
    let [running, dropped, patient] = [rig.submit("1").await, rig.submit("0").await, rig.submit("0").await];
    assert_eq!(rig.event_after(&patient, 0).await, Kind::Queued(v1::Queued {}));

    rig.cancel(&dropped).await;
    assert_eq!(rig.outcome(&dropped).await, answer(Verdict::Incomplete, Some("cancelled")));
    assert_eq!(rig.result(&patient).await.unwrap_err().code(), Code::FailedPrecondition);

    rig.cancel(&running).await;
    assert_eq!(rig.outcome(&patient).await, answer(Verdict::Verified, None));
}

#[tokio::test]
async fn running_jobs_share_the_memory() {
    let rig = Rig::start(Config { running_jobs: 4, memory: Some(400 << 20), ..until_cancelled() }).await;
    let modest = rig.submit("1").await;
    assert_eq!(rig.event_after(&modest, 0).await, started(100));

    let limits = Some(v1::Limits { memory_bytes: Some(u64::MAX), ..v1::Limits::default() });
    let greedy = rig.try_submit(v1::SubmitJobRequest { limits, ..request("0") }).await.unwrap();
    assert_eq!(rig.event_after(&greedy, 0).await, Kind::Queued(v1::Queued {}));
    rig.cancel(&modest).await;
    assert_eq!(rig.event_after(&greedy, 1).await, started(400));
}

#[tokio::test]
async fn the_engine_is_given_the_granted_memory() {
    let engine = scripted(|job, _, _| Outcome::Failed(format!("{:?}", job.limits.memory)));
    let rig = Rig::start(Config { running_jobs: 2, memory: Some(2 << 20), ..engine }).await;
    assert_eq!(rig.outcome(&rig.submit("").await).await, v1::outcome::Kind::Failure("Some(1048576)".to_owned()));
}

#[tokio::test]
async fn a_full_queue_refuses_jobs_until_there_is_room() {
    let rig = Rig::start(Config { unfinished: Capacity { jobs: 1, bytes: 1000 }, ..until_cancelled() }).await;
    assert_eq!(rig.try_submit(request(&"0".repeat(1000))).await.unwrap_err().code(), Code::ResourceExhausted);
    let first = rig.submit("1").await;
    assert_eq!(rig.try_submit(request("0")).await.unwrap_err().code(), Code::ResourceExhausted);
    rig.cancel(&first).await;
    rig.outcome(&first).await;
    assert!(rig.try_submit(request("0")).await.is_ok());
}

/// Runs jobs whose results have about these sizes, and says which are still there.
async fn kept<const N: usize>(finished: Capacity, sizes: [usize; N]) -> Vec<bool> {
    let rig = Rig::start(Config { finished, ..scripted(|job, _, _| Outcome::Failed(text(job).to_owned())) }).await;
    let mut ids = Vec::new();
    for size in sizes {
        let id = rig.submit(&"x".repeat(size)).await;
        rig.outcome(&id).await;
        ids.push(id);
    }
    let mut kept = Vec::new();
    for id in ids {
        kept.push(rig.result(&id).await.inspect_err(|status| assert_eq!(status.code(), Code::NotFound)).is_ok());
    }
    kept
}

#[tokio::test]
async fn the_oldest_results_are_forgotten() {
    assert_eq!(kept(Capacity { jobs: 2, bytes: 1000 }, [1, 1, 1]).await, [false, true, true]);
    assert_eq!(kept(Capacity { jobs: 9, bytes: 1000 }, [400, 400, 400, 400]).await, [false, true, true, true]);
}

#[tokio::test]
async fn one_result_may_be_larger_than_the_store() {
    assert_eq!(kept(Capacity { jobs: 9, bytes: 1000 }, [1, 5000, 1]).await, [true; 3]);
}
