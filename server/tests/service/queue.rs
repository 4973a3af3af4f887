//! Jobs that wait for slots and memory.

use racewalk_proto::v1::event::Kind;
use racewalk_proto::v1::result_part::Kind as Part;
use racewalk_proto::v1::{self, Verdict};
use racewalk_report::{Check, Outcome, Reason};
use racewalk_server::{Config, Lane, OVERHEAD_BYTES, Pool};
use tonic::Code;

use crate::rig::{Rig, answer, check, done, request, scripted, text, until_cancelled};

/// A lane in which a job gets 100 MiB unless it asks.
fn lane(slots: usize) -> Lane {
    let share = (100 << 20) + OVERHEAD_BYTES;
    Lane { memory: Some(Pool { total: slots as u64 * share, share }), ..Lane::sole(slots) }
}

fn started(bytes: u64) -> Kind {
    Kind::Started(v1::Started { memory_bytes: Some(bytes) })
}

fn queued(position: u32) -> Kind {
    Kind::Queued(v1::Queued { position })
}

#[tokio::test]
async fn a_job_waits_for_a_slot_and_can_be_cancelled_meanwhile() {
    let rig = Rig::start(until_cancelled()).await;
    let [running, dropped, patient] = [rig.submit("1").await, rig.submit("0").await, rig.submit("0").await];
    assert_eq!(rig.event_after(&patient, 0).await, queued(2));

    rig.cancel(&dropped).await;
    assert_eq!(rig.event_after(&patient, 1).await, queued(1));
    assert_eq!(rig.outcome(&dropped).await, answer(Verdict::Incomplete, Some("cancelled")));
    assert_eq!(rig.result(&patient).await.unwrap_err().code(), Code::FailedPrecondition);

    rig.cancel(&running).await;
    assert_eq!(rig.outcome(&patient).await, answer(Verdict::Verified, None));
}

#[tokio::test]
async fn running_jobs_share_the_memory() {
    let rig = Rig::start(Config { lanes: vec![lane(4)], ..until_cancelled() }).await;
    let modest = rig.submit("1").await;
    assert_eq!(rig.event_after(&modest, 0).await, started(100 << 20));

    let limits = Some(v1::Limits { memory_bytes: Some(u64::MAX), ..v1::Limits::default() });
    let greedy = rig.try_submit(v1::SubmitJobRequest { limits, ..request("0") }).await.unwrap();
    assert_eq!(rig.event_after(&greedy, 0).await, queued(1));
    rig.cancel(&modest).await;
    assert_eq!(rig.event_after(&greedy, 1).await, started((400 << 20) + 3 * OVERHEAD_BYTES));
}

#[tokio::test]
async fn the_engine_is_given_the_servers_limits() {
    let engine = scripted(|job, _, _| Outcome::Failed(format!("{:?}", job.limits)));
    let (lanes, hour) = (vec![Lane { threads: Some(2), ..lane(1) }], Some(std::time::Duration::from_hours(1)));
    let rig = Rig::start(Config { lanes, default_timeout: hour, max_timeout: hour, ..engine }).await;
    let asking = |limits| v1::SubmitJobRequest { limits: Some(limits), ..request("") };
    let id = rig.try_submit(asking(v1::Limits { threads: Some(64), ..v1::Limits::default() })).await.unwrap();
    let given = racewalk_report::Limits { threads: Some(2), memory: Some(100 << 20), timeout: hour, max_states: None };
    assert_eq!(rig.outcome(&id).await, v1::outcome::Kind::Failure(format!("{given:?}")));

    let timeout = Some(prost_types::Duration { seconds: 3601, nanos: 0 });
    let refusal = rig.try_submit(asking(v1::Limits { timeout, ..v1::Limits::default() })).await.unwrap_err();
    assert!(refusal.code() == Code::InvalidArgument && refusal.message().contains("at most 1h"), "{refusal}");
}

#[tokio::test]
async fn a_job_that_outgrows_the_first_lane_runs_again_with_more_memory() {
    let engine = scripted(|job, control, _| {
        while text(job) == "hog" && control.requests() == 0 {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        match job.limits.memory.unwrap() {
            states @ 2000.. => done(Check { states, ..check(racewalk_report::Verdict::Verified) }),
            _ => done(Check { reason: Some(Reason::Memory), ..check(racewalk_report::Verdict::Incomplete) }),
        }
    });
    let small = Pool { total: OVERHEAD_BYTES + 1000, share: OVERHEAD_BYTES + 1000 };
    let first = Lane { memory: Some(small), slice: Some(std::time::Duration::from_secs(1)), ..Lane::sole(1) };
    let rig = Rig::start(Config { lanes: vec![first, lane(1)], ..engine }).await;
    let [hog, growing] = [rig.submit("hog").await, rig.submit("").await];
    assert_eq!([rig.event_after(&growing, 0).await, rig.event_after(&growing, 1).await], [started(1000), queued(1)]);
    rig.cancel(&hog).await;
    assert_eq!(rig.outcome(&growing).await, answer(Verdict::Verified, None));
    assert!(matches!(&rig.result(&growing).await.unwrap()[1], Part::Check(check) if check.states == 100 << 20));
}
