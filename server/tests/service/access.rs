//! Who may call, and which requests are taken.

use std::collections::BTreeMap;

use futures_util::stream;
use prost::Message;
use racewalk_proto::v1;
use racewalk_server::{Config, Lane};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::{v1::ServerReflectionRequest, v1alpha};

use crate::rig::{Rig, answer_to_task, request, terms, until_cancelled};

async fn reflect(rig: &Rig, question: MessageRequest) -> Result<MessageResponse, Status> {
    let question = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
    let mut client = ServerReflectionClient::with_interceptor(rig.channel.clone(), rig.showing.clone());
    let mut answers = client.server_reflection_info(stream::iter([question])).await?.into_inner();
    Ok(answers.message().await?.unwrap().message_response.unwrap())
}

/// Makes every call of the API, about this job and the user `owner`, and gives each one's status by its name.
async fn call_all(rig: &Rig, job: &str) -> BTreeMap<String, Code> {
    let (mut checker, mut admin, page) = (rig.client(), rig.admin(), v1::ListJobsRequest::default);
    let (job_id, name) = (|| job.to_owned(), || "owner".to_owned());
    let (mut classroom, assignment) = (rig.classroom(), || terms().name);
    let discard = v1::DeleteAssignmentRequest { assignment: assignment(), discard_hand_ins: true };
    let refusals = [
        ("SubmitJob", checker.submit_job(request("0")).await.err()),
        ("WatchJob", checker.watch_job(v1::WatchJobRequest { job_id: job_id(), after_sequence: 0 }).await.err()),
        ("GetResult", checker.get_result(v1::GetResultRequest { job_id: job_id() }).await.err()),
        ("CancelJob", checker.cancel_job(v1::CancelJobRequest { job_id: job_id() }).await.err()),
        ("GetJob", checker.get_job(v1::GetJobRequest { job_id: job_id() }).await.err()),
        ("ListJobs", checker.list_jobs(page()).await.err()),
        ("DeleteJob", checker.delete_job(v1::DeleteJobRequest { job_id: job_id() }).await.err()),
        ("Analyze", checker.analyze(v1::AnalyzeRequest { input: request("").input, index: false }).await.err()),
        ("GetCapabilities", checker.get_capabilities(v1::GetCapabilitiesRequest {}).await.err()),
        ("AddUsers", admin.add_users(v1::AddUsersRequest { names: vec!["new".to_owned()], admin: true }).await.err()),
        ("RevokeUser", admin.revoke_user(v1::RevokeUserRequest { name: name() }).await.err()),
        ("ReissueToken", admin.reissue_token(v1::ReissueTokenRequest { name: name() }).await.err()),
        ("ListUsers", admin.list_users(v1::ListUsersRequest {}).await.err()),
        ("ListQueue", admin.list_queue(page()).await.err()),
        ("ListAllJobs", admin.list_all_jobs(page()).await.err()),
        ("GetJobDetails", rig.records().get_job_details(v1::GetJobDetailsRequest { job_id: job_id() }).await.err()),
        ("ShareJob", rig.records().share_job(v1::ShareJobRequest { job_id: job_id() }).await.err()),
        ("UnshareJob", rig.records().unshare_job(v1::UnshareJobRequest { job_id: job_id() }).await.err()),
        ("SetAssignment", classroom.set_assignment(terms()).await.err()),
        ("DeleteAssignment", classroom.delete_assignment(discard).await.err()),
        ("ListAssignments", classroom.list_assignments(v1::ListAssignmentsRequest {}).await.err()),
        ("HandIn", classroom.hand_in(answer_to_task("0")).await.err()),
        ("ListAttempts", classroom.list_attempts(v1::ListAttemptsRequest { assignment: assignment() }).await.err()),
        ("GetSolution", classroom.get_solution(v1::GetSolutionRequest { job_id: job_id() }).await.err()),
        ("ListMarks", classroom.list_marks(v1::ListMarksRequest { assignment: assignment(), until: None }).await.err()),
    ];
    let codes =
        BTreeMap::from(refusals.map(|(name, refusal)| (name.to_owned(), refusal.map_or(Code::Ok, |r| r.code()))));
    let files = prost_types::FileDescriptorSet::decode(racewalk_proto::FILE_DESCRIPTOR_SET).unwrap().file;
    let with_tokens = files.iter().flat_map(|file| &file.service).filter(|service| service.name() != "Guests");
    for method in with_tokens.flat_map(|service| &service.method) {
        assert!(codes.contains_key(method.name()), "{} is not tested", method.name());
    }
    codes
}

/// A server on which `owner` has a finished job, a running one and a waiting one. All of its slots are taken.
async fn with_owner() -> (Rig, Rig, [String; 3]) {
    let rig = Rig::start(until_cancelled()).await;
    let owner = rig.new_user("owner").await;
    let finished = owner.submit("0").await;
    owner.outcome(&finished).await;
    let jobs = [finished, owner.submit("1").await, owner.submit("1").await];
    for unfinished in &jobs[1..] {
        owner.event_after(unfinished, 0).await;
    }
    (rig, owner, jobs)
}

#[tokio::test]
async fn a_missing_wrong_revoked_or_replaced_token_gets_nothing() {
    let (rig, owner, jobs) = with_owner().await;
    let (before, revoked, replaced) = (owner.jobs().await, rig.new_user("gone").await, rig.new_user("lost").await);
    rig.admin().revoke_user(v1::RevokeUserRequest { name: "gone".to_owned() }).await.unwrap();
    rig.admin().reissue_token(v1::ReissueTokenRequest { name: "lost".to_owned() }).await.unwrap();
    let wrong = [None, Some("Bearer "), Some("Bearer sesam"), Some("Bearer sesame2"), Some("sesame")];
    for caller in wrong.map(|value| rig.showing(value)).into_iter().chain([revoked, replaced]) {
        for job in &jobs {
            let codes = call_all(&caller, job).await;
            assert!(codes.values().all(|&code| code == Code::Unauthenticated), "{:?}: {codes:?}", caller.showing);
        }
        let (channel, showing) = (caller.channel.clone(), caller.showing.clone());
        let mut old_reflection =
            v1alpha::server_reflection_client::ServerReflectionClient::with_interceptor(channel, showing);
        let refusals = [
            reflect(&caller, MessageRequest::ListServices(String::new())).await.err(),
            old_reflection.server_reflection_info(stream::empty()).await.err(),
        ];
        assert_eq!(refusals.map(|refusal| refusal.unwrap().code()), [Code::Unauthenticated; 2]);
    }
    assert_eq!(owner.jobs().await, before);
}

#[tokio::test]
async fn another_user_gets_nothing_of_a_job_and_nothing_of_an_admin() {
    let rig = Rig::start(Config { lanes: vec![Lane::sole(3)], ..until_cancelled() }).await;
    let (owner, other) = (rig.new_user("owner").await, rig.new_user("other").await);
    rig.classroom().set_assignment(terms()).await.unwrap();
    let handed_in = owner.classroom().hand_in(answer_to_task("0")).await.unwrap().into_inner().job_id;
    owner.outcome(&handed_in).await;
    let jobs = [owner.submit("0").await, owner.submit("1").await, handed_in];
    owner.outcome(&jobs[0]).await;
    let before = owner.jobs().await;
    for job in &jobs {
        for (call, code) in call_all(&other, job).await {
            let expected = match call.as_str() {
                "SubmitJob" | "ListJobs" | "Analyze" | "GetCapabilities" => Code::Ok,
                "ListAssignments" | "HandIn" | "ListAttempts" => Code::Ok,
                "WatchJob" | "GetResult" | "CancelJob" | "GetJob" | "DeleteJob" | "GetSolution" => Code::NotFound,
                "GetJobDetails" | "ShareJob" | "UnshareJob" => Code::NotFound,
                _ => Code::PermissionDenied,
            };
            assert_eq!(code, expected, "{call}");
        }
    }
    assert_eq!(other.jobs().await.iter().map(|job| job.user.as_str()).collect::<Vec<_>>(), ["other"; 6]);
    assert_eq!(owner.jobs().await, before);
}

#[tokio::test]
async fn an_admin_sees_the_queue_and_can_cancel_but_reads_no_result() {
    let (rig, owner, [finished, running, waiting]) = with_owner().await;
    let queue = rig.admin().list_queue(v1::ListJobsRequest::default()).await.unwrap().into_inner().jobs;
    let queue: Vec<_> = queue.iter().map(|job| (&job.job_id, job.user.as_str(), job.state(), job.position)).collect();
    assert_eq!(queue, [(&waiting, "owner", v1::JobState::Queued, 1), (&running, "owner", v1::JobState::Running, 0)]);
    let all = rig.admin().list_all_jobs(v1::ListJobsRequest::default()).await.unwrap().into_inner().jobs;
    assert_eq!(all, owner.jobs().await);
    assert_eq!(rig.result(&finished).await.unwrap_err().code(), Code::NotFound);
    let details = rig.records().get_job_details(v1::GetJobDetailsRequest { job_id: finished }).await;
    assert_eq!(details.unwrap_err().code(), Code::NotFound);
    assert_eq!(rig.jobs().await, []);
    rig.cancel(&running).await;
    owner.outcome(&running).await;
}

#[tokio::test]
async fn health_needs_no_token() {
    let rig = Rig::start(until_cancelled()).await;
    for service in ["", "racewalk.v1.Checker"].map(str::to_owned) {
        let reply = HealthClient::new(rig.channel.clone()).check(HealthCheckRequest { service }).await.unwrap();
        assert_eq!(reply.get_ref().status(), ServingStatus::Serving);
    }
}

#[tokio::test]
async fn reflection_describes_the_service_and_its_imports() {
    let rig = Rig::start(until_cancelled()).await;
    for symbol in ["racewalk.v1.Checker.WatchJob", "racewalk.v1.Step", "google.protobuf.Duration"] {
        let answer = reflect(&rig, MessageRequest::FileContainingSymbol(symbol.to_owned())).await;
        assert!(matches!(answer, Ok(MessageResponse::FileDescriptorResponse(_))), "{symbol}: {answer:?}");
    }
}

#[tokio::test]
async fn wrong_requests_are_refused_with_the_reason() {
    type Spoil = fn(&mut v1::SubmitJobRequest);
    fn timeout(request: &mut v1::SubmitJobRequest, seconds: i64) {
        request.limits.get_or_insert_default().timeout = Some(prost_types::Duration { seconds, nanos: 0 });
    }
    let cases: [(Spoil, &str); 10] = [
        (|request| request.request_id = "x".repeat(129), "request id"),
        (|request| request.input = None, "no input"),
        (|request| request.input.as_mut().unwrap().language = "smv".to_owned(), "`smv` is not supported"),
        (|request| request.input.as_mut().unwrap().files[0].content = None, "not among the job's files"),
        (|request| request.input.as_mut().unwrap().files.extend_from_within(..), "given twice"),
        (|request| request.options.get_or_insert_default().properties.push(v1::Property::default()), "that kind"),
        (|request| request.limits.get_or_insert_default().threads = Some(0), "from 1 to 1024"),
        (|request| request.limits.get_or_insert_default().threads = Some(1_000_000), "from 1 to 1024"),
        (|request| timeout(request, -1), "timeout"),
        (|request| timeout(request, i64::MAX), "timeout"),
    ];
    let rig = Rig::start(until_cancelled()).await;
    for (spoil, expected) in cases {
        let mut request = request("0");
        spoil(&mut request);
        let status = rig.try_submit(request).await.unwrap_err();
        assert!(status.code() == Code::InvalidArgument && status.message().contains(expected), "{status}");
    }
}
