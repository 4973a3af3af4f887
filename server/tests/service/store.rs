//! What is kept, for how long, and over a restart.

use std::time::Duration;

use racewalk_proto::v1::event::Kind;
use racewalk_proto::v1::{self, Verdict, outcome};
use racewalk_report::Outcome;
use racewalk_server::Config;
use tempfile::TempDir;
use tonic::Code;

use crate::rig::{Rig, answer, check, done, last_outcome, puppet, request, scripted, text, until_cancelled};

pub async fn start_in(folder: &TempDir, config: Config) -> Rig {
    Rig::start(Config { database: Some(folder.path().join("db")), ..config }).await
}

fn with_id(text: &str) -> v1::SubmitJobRequest {
    v1::SubmitJobRequest { request_id: "once".to_owned(), ..request(text) }
}

#[tokio::test]
async fn a_restart_keeps_users_and_results_and_runs_the_rest_again() {
    let folder = TempDir::new().unwrap();
    let mut first = start_in(&folder, until_cancelled()).await;
    let user = first.new_user("user").await;
    let finished = user.submit("0").await;
    user.outcome(&finished).await;
    let result = user.result(&finished).await.unwrap();
    let [cancelled, waiting] = [user.submit("9").await, user.try_submit(with_id("0")).await.unwrap()];
    user.cancel(&cancelled).await;
    first.stop().await.unwrap();

    let second = start_in(&folder, until_cancelled()).await;
    let user = second.showing(user.showing.0.as_deref());
    assert_eq!(user.result(&finished).await.unwrap(), result);
    assert_eq!(user.outcome(&cancelled).await, answer(Verdict::Incomplete, Some("cancelled")));
    // A watcher may have seen any number of events before the restart.
    assert_eq!(last_outcome(user.watch(&waiting, 1_000_000).await).await, answer(Verdict::Verified, None));
    assert_eq!(user.try_submit(with_id("0")).await.unwrap(), waiting);
}

#[tokio::test]
async fn a_repeated_submission_is_one_job() {
    let rig = Rig::start(until_cancelled()).await;
    let (first, again) = tokio::join!(rig.try_submit(with_id("1")), rig.try_submit(with_id("1")));
    let first = first.unwrap();
    assert_eq!((again.unwrap(), rig.jobs().await.len()), (first.clone(), 1));
    assert_eq!(rig.try_submit(with_id("2")).await.unwrap_err().code(), Code::AlreadyExists);
    assert_ne!(rig.new_user("other").await.try_submit(with_id("1")).await.unwrap(), first);
    assert_eq!(rig.delete(&first).await.unwrap_err().code(), Code::FailedPrecondition);
}

#[tokio::test]
async fn a_drain_takes_no_job_and_lets_the_running_one_finish() {
    let (progress, config) = puppet();
    let mut rig = Rig::start(Config { drain: Duration::from_secs(600), ..config }).await;
    let running = rig.submit("").await;
    assert!(matches!(rig.event_after(&running, 0).await, Kind::Started(_)));
    let (events, stopped) = (rig.watch(&running, 0).await, rig.stop());
    let refusal = loop {
        if let Err(refusal) = rig.try_submit(request("")).await {
            break refusal;
        }
    };
    assert_eq!(refusal.code(), Code::Unavailable);
    drop(progress);
    assert_eq!(last_outcome(events).await, answer(Verdict::Verified, None));
    stopped.await.unwrap();
}

#[tokio::test]
async fn finished_jobs_expire_and_unfinished_ones_do_not() {
    let rig = Rig::start(Config { keep: Some(Duration::from_millis(1)), ..until_cancelled() }).await;
    let [_, running] = [rig.submit("0").await, rig.submit("1").await];
    while rig.jobs().await.len() > 1 {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert_eq!(rig.jobs().await[0].job_id, running);
}

#[tokio::test]
async fn a_full_store_refuses_and_loses_nothing() {
    let engine = || {
        scripted(|job, _, _| match text(job) {
            "large" => Outcome::NeedFiles(vec!["x".repeat(500_000)]),
            _ => done(check(racewalk_report::Verdict::Verified)),
        })
    };
    let folder = TempDir::new().unwrap();
    let mut rig = start_in(&folder, Config { database_bytes: Some(200_000), ..engine() }).await;
    let kept = rig.submit("").await;
    let refusal = rig.try_submit(request(&" ".repeat(500_000))).await.unwrap_err();
    assert!(refusal.code() == Code::ResourceExhausted && refusal.message().contains("disk is full"), "{refusal}");
    let outcome = rig.outcome(&rig.submit("large").await).await;
    assert!(matches!(&outcome, outcome::Kind::Failure(message) if message.contains("disk is full")), "{outcome:?}");
    rig.stop().await.unwrap();

    let rig = start_in(&folder, engine()).await;
    assert_eq!((rig.jobs().await.len(), rig.outcome(&kept).await), (2, answer(Verdict::Verified, None)));
}

#[tokio::test]
async fn pages_hold_every_job_once_and_newest_first() {
    let rig = Rig::start(until_cancelled()).await;
    let mut submitted = Vec::new();
    for _ in 0..6 {
        submitted.insert(0, rig.submit("1").await);
    }
    let (mut pages, mut request) = (Vec::new(), v1::ListJobsRequest { page_size: 2, page_token: String::new() });
    while pages.is_empty() || !request.page_token.is_empty() {
        let page = rig.client().list_jobs(request.clone()).await.unwrap().into_inner();
        pages.push(page.jobs.into_iter().map(|job| job.job_id).collect::<Vec<_>>());
        request.page_token = page.next_page_token;
    }
    assert!(pages.iter().eq(submitted.chunks(2)), "{pages:?}");
    request.page_token = "1 OR 1".to_owned();
    assert_eq!(rig.client().list_jobs(request).await.unwrap_err().code(), Code::InvalidArgument);
}
