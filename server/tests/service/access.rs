//! Who may call, and which requests are taken.

use futures_util::stream;
use racewalk_proto::v1;
use racewalk_proto::v1::checker_client::CheckerClient;
use racewalk_server::Token;
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::{v1::ServerReflectionRequest, v1alpha};

use crate::rig::{Rig, Showing, TOKEN, request, until_cancelled};

async fn reflect(rig: &Rig, showing: Showing, question: MessageRequest) -> Result<MessageResponse, Status> {
    let question = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
    let mut client = ServerReflectionClient::with_interceptor(rig.channel.clone(), showing);
    let mut answers = client.server_reflection_info(stream::iter([question])).await?.into_inner();
    Ok(answers.message().await?.unwrap().message_response.unwrap())
}

#[tokio::test]
async fn every_call_needs_the_token() {
    let rig = Rig::start(until_cancelled()).await;
    let id = rig.submit("0").await;
    rig.outcome(&id).await;
    let wrong = [None, Some("Bearer "), Some("Bearer sesam"), Some("Bearer sesame2"), Some("sesame")];
    for showing in wrong.map(Showing) {
        let mut client = CheckerClient::with_interceptor(rig.channel.clone(), showing);
        let mut old_reflection =
            v1alpha::server_reflection_client::ServerReflectionClient::with_interceptor(rig.channel.clone(), showing);
        let refusals = [
            client.submit_job(request("0")).await.err(),
            client.watch_job(v1::WatchJobRequest { job_id: id.clone(), after_sequence: 0 }).await.err(),
            client.get_result(v1::GetResultRequest { job_id: id.clone() }).await.err(),
            client.cancel_job(v1::CancelJobRequest { job_id: id.clone() }).await.err(),
            reflect(&rig, showing, MessageRequest::ListServices(String::new())).await.err(),
            old_reflection.server_reflection_info(stream::empty()).await.err(),
        ];
        assert_eq!(refusals.map(|refusal| refusal.unwrap().code()), [Code::Unauthenticated; 6], "{:?}", showing.0);
    }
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
        let answer = reflect(&rig, Showing(Some(TOKEN)), MessageRequest::FileContainingSymbol(symbol.to_owned())).await;
        assert!(matches!(answer, Ok(MessageResponse::FileDescriptorResponse(_))), "{symbol}: {answer:?}");
    }
}

#[tokio::test]
async fn wrong_requests_are_refused_with_the_reason() {
    type Spoil = fn(&mut v1::SubmitJobRequest);
    fn timeout(request: &mut v1::SubmitJobRequest, seconds: i64) {
        request.limits.get_or_insert_default().timeout = Some(prost_types::Duration { seconds, nanos: 0 });
    }
    let cases: [(Spoil, &str); 9] = [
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

#[test]
fn an_empty_token_file_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(Token::load_or_create(file.path()).is_err_and(|error| error.to_string().contains("empty")));
}
