//! Kept requests, and links to results.

use futures_util::TryStreamExt;
use racewalk_proto::MAX_KEPT_REQUEST_BYTES;
use racewalk_proto::v1::{self, result_part, shared_part};
use racewalk_server::{Config, Quotas};
use tempfile::TempDir;
use tonic::{Code, Status};

use crate::rig::{Rig, answer_to_task, request, terms, until_cancelled};
use crate::store::start_in;

fn kept(text: &str) -> v1::SubmitJobRequest {
    v1::SubmitJobRequest { keep_request: true, ..request(text) }
}

impl Rig {
    async fn finish(&self, request: v1::SubmitJobRequest) -> String {
        let job = self.try_submit(request).await.unwrap();
        self.outcome(&job).await;
        job
    }

    async fn details(&self, job: &str) -> v1::JobDetails {
        self.records().get_job_details(v1::GetJobDetailsRequest { job_id: job.to_owned() }).await.unwrap().into_inner()
    }

    async fn share(&self, job: &str) -> Result<String, Status> {
        Ok(self.records().share_job(v1::ShareJobRequest { job_id: job.to_owned() }).await?.into_inner().secret)
    }

    async fn read_shared(&self, secret: &str) -> Result<(v1::JobDetails, Vec<result_part::Kind>), Code> {
        let request = v1::ReadSharedJobRequest { secret: secret.to_owned() };
        let parts = self.guests().read_shared_job(request).await.map_err(|no| no.code())?;
        let (mut details, mut result) = (v1::JobDetails::default(), Vec::new());
        for part in parts.into_inner().try_collect::<Vec<_>>().await.unwrap() {
            match part.kind.unwrap() {
                shared_part::Kind::Details(first) => details = first,
                shared_part::Kind::Result(part) => result.push(part.kind.unwrap()),
            }
        }
        Ok((details, result))
    }
}

#[tokio::test]
async fn a_request_is_given_back_only_if_it_was_to_be_kept() {
    let rig = Rig::start(until_cancelled()).await;
    let job = rig.try_submit(v1::SubmitJobRequest { request_id: "own".to_owned(), ..kept("1") }).await.unwrap();
    assert_eq!(rig.details(&job).await.request, Some(kept("1")));
    rig.cancel(&job).await;
    rig.outcome(&job).await;
    assert_eq!(rig.details(&job).await.request, Some(kept("1")));

    let plain = rig.finish(request("0")).await;
    assert_eq!(rig.result(&plain).await.unwrap().len(), rig.result(&job).await.unwrap().len());
    let details = rig.details(&plain).await;
    assert_eq!((details.main.as_str(), details.request), ("m.pml", None));
}

#[tokio::test]
async fn a_kept_request_is_bounded_and_counts_as_stored() {
    let rig = Rig::start(until_cancelled()).await;
    let refusal = rig.try_submit(kept(&"0".repeat(MAX_KEPT_REQUEST_BYTES))).await.unwrap_err();
    assert!(refusal.message().contains("at most 3 MiB"), "{refusal}");
    let job = rig.finish(kept(&"0".repeat(50_000))).await;
    assert!((50_000..52_000).contains(&rig.stored_bytes().await));
    rig.delete(&job).await.unwrap();
    assert_eq!(rig.stored_bytes().await, 0);
}

#[tokio::test]
async fn a_hand_in_comes_back_with_its_terms() {
    let rig = Rig::start(until_cancelled()).await;
    rig.classroom().set_assignment(terms()).await.unwrap();
    let job = rig.classroom().hand_in(answer_to_task("0")).await.unwrap().into_inner().job_id;
    rig.outcome(&job).await;
    let v1::JobDetails { assignment, request: asked, .. } = rig.details(&job).await;
    let v1::SubmitJobRequest { input, options, .. } = asked.unwrap();
    assert_eq!((assignment, options.unwrap().properties), (terms().name, terms().properties));
    assert_eq!(input.unwrap().files, request("0").input.unwrap().files);
}

#[tokio::test]
async fn a_link_shows_one_job_until_it_is_replaced_or_revoked() {
    let rig = Rig::start(until_cancelled()).await;
    let [job, other] = [rig.finish(kept("0")).await, rig.finish(kept("00")).await];
    let (first, others) = (rig.share(&job).await.unwrap(), rig.share(&other).await.unwrap());
    let whole = Ok((rig.details(&job).await, rig.result(&job).await.unwrap()));
    assert_eq!(rig.read_shared(&first).await, whole);
    let as_token = rig.with_token(&first).result(&job).await;
    assert_eq!(as_token.unwrap_err().code(), Code::Unauthenticated);

    let second = rig.share(&job).await.unwrap();
    assert_eq!([rig.read_shared(&first).await, rig.read_shared(&second).await], [Err(Code::NotFound), whole]);
    rig.records().unshare_job(v1::UnshareJobRequest { job_id: job.clone() }).await.unwrap();
    for wrong in [&second, &job, "", "sesame"] {
        assert_eq!(rig.read_shared(wrong).await, Err(Code::NotFound), "{wrong}");
    }
    assert_eq!(rig.jobs().await.iter().map(|job| job.shared).collect::<Vec<_>>(), [true, false]);
    assert_eq!(rig.read_shared(&others).await.unwrap().0.request, Some(kept("00")));
    assert_eq!(rig.share(&rig.submit("1").await).await.unwrap_err().code(), Code::FailedPrecondition);
}

#[tokio::test]
async fn a_link_is_stored_as_a_hash_and_ends_with_its_job_or_its_owner() {
    let folder = TempDir::new().unwrap();
    let rig = start_in(&folder, until_cancelled()).await;
    let owner = rig.new_user("owner").await;
    let jobs = [owner.finish(request("0")).await, owner.finish(request("0")).await];
    let secrets = [owner.share(&jobs[0]).await.unwrap(), owner.share(&jobs[1]).await.unwrap()];
    let files = ["db", "db-wal"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    let stored = String::from_utf8_lossy(&files.concat()).into_owned();
    assert!(stored.contains(&jobs[0]) && !stored.contains(&secrets[0]));

    owner.delete(&jobs[0]).await.unwrap();
    assert_eq!(rig.read_shared(&secrets[0]).await, Err(Code::NotFound));
    assert!(rig.read_shared(&secrets[1]).await.is_ok());
    rig.admin().revoke_user(v1::RevokeUserRequest { name: "owner".to_owned() }).await.unwrap();
    assert_eq!(rig.read_shared(&secrets[1]).await, Err(Code::NotFound));
}

#[tokio::test]
async fn a_new_token_ends_its_users_links_and_brings_none_back() {
    let folder = TempDir::new().unwrap();
    let rig = start_in(&folder, until_cancelled()).await;
    let others = rig.share(&rig.finish(request("0")).await).await.unwrap();
    for name in ["revoked", "forgetful"] {
        let owner = rig.new_user(name).await;
        let job = owner.finish(request("0")).await;
        let secret = owner.share(&job).await.unwrap();
        if name == "revoked" {
            rig.admin().revoke_user(v1::RevokeUserRequest { name: name.to_owned() }).await.unwrap();
        }
        let reissued = rig.admin().reissue_token(v1::ReissueTokenRequest { name: name.to_owned() }).await.unwrap();
        assert_eq!(rig.read_shared(&secret).await, Err(Code::NotFound), "{name}");
        let owner = rig.with_token(&reissued.into_inner().token);
        assert!(!owner.jobs().await[0].shared);
        assert!(rig.read_shared(&owner.share(&job).await.unwrap()).await.is_ok());
    }
    assert!(rig.read_shared(&others).await.is_ok());
}

#[tokio::test]
async fn guests_have_a_rate_of_their_own_and_small_requests() {
    let quotas = Quotas { calls_per_second: 1, ..Quotas::default() };
    let rig = Rig::start(Config { quotas, ..until_cancelled() }).await;
    assert_eq!(rig.read_shared(&"x".repeat(1000)).await, Err(Code::OutOfRange));
    let mut guesses = 0;
    while rig.read_shared("guess").await != Err(Code::ResourceExhausted) {
        guesses += 1;
        assert!(guesses < 1000);
    }
    rig.submit("0").await;
}
