//! What one user may take, and that it costs the others nothing.

use racewalk_proto::RETRY_AFTER_KEY;
use racewalk_proto::v1::{self, outcome};
use racewalk_report::Outcome;
use racewalk_server::{Config, Quotas};
use tonic::Code;

use crate::rig::{Rig, request, scripted, text, until_cancelled};

#[tokio::test]
async fn unfinished_jobs_are_refused_until_there_is_room() {
    let rig =
        Rig::start(Config { quotas: Quotas { unfinished_jobs: 1, ..Quotas::default() }, ..until_cancelled() }).await;
    let first = rig.submit("1").await;
    assert_eq!(rig.try_submit(request("0")).await.unwrap_err().code(), Code::ResourceExhausted);
    rig.new_user("other").await.submit("0").await;
    rig.cancel(&first).await;
    rig.outcome(&first).await;
    assert!(rig.try_submit(request("0")).await.is_ok());
}

#[tokio::test]
async fn a_large_request_is_refused() {
    let quotas = Quotas { request_bytes: 1000, ..Quotas::default() };
    let rig = Rig::start(Config { quotas, ..until_cancelled() }).await;
    rig.submit(&"0".repeat(900)).await;
    assert_eq!(rig.try_submit(request(&"0".repeat(1000))).await.unwrap_err().code(), Code::OutOfRange);
}

#[tokio::test]
async fn a_fast_caller_is_told_when_to_come_back() {
    let quotas = Quotas { calls_per_second: 1, ..Quotas::default() };
    let rig = Rig::start(Config { quotas, ..until_cancelled() }).await;
    let (hasty, mut taken) = (rig.new_user("hasty").await, 0);
    let refusal = loop {
        match hasty.client().get_capabilities(v1::GetCapabilitiesRequest {}).await {
            Ok(_) => taken += 1,
            Err(refusal) => break refusal,
        }
        assert!(taken < 1000);
    };
    let wait: u64 = refusal.metadata().get(RETRY_AFTER_KEY).unwrap().to_str().unwrap().parse().unwrap();
    assert!(taken >= 10 && refusal.code() == Code::ResourceExhausted && (1..=1001).contains(&wait), "{refusal}");
    rig.submit("0").await;
}

#[tokio::test]
async fn stored_bytes_bound_results_and_requests_until_jobs_are_deleted() {
    let engine = scripted(|job, _, _| Outcome::Failed("x".repeat(text(job).parse().unwrap())));
    let rig = Rig::start(Config { quotas: Quotas { stored_bytes: 10_000, ..Quotas::default() }, ..engine }).await;
    let large = rig.submit("8400").await;
    assert_eq!(rig.outcome(&large).await, outcome::Kind::Failure("x".repeat(8400)));
    let outcome = rig.outcome(&rig.submit("2000").await).await;
    assert!(matches!(&outcome, outcome::Kind::Failure(message) if message.contains("delete some")), "{outcome:?}");
    assert_eq!(rig.try_submit(request("1")).await.unwrap_err().code(), Code::ResourceExhausted);
    rig.new_user("other").await.submit("1").await;

    rig.delete(&large).await.unwrap();
    assert_eq!(rig.result(&large).await.unwrap_err().code(), Code::NotFound);
    rig.submit("1").await;
}
