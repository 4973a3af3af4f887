use std::sync::{Arc, Mutex};

use futures_util::stream::{self, BoxStream, StreamExt};
use racewalk_proto::v1::checker_server::{Checker, CheckerServer};
use racewalk_proto::v1::result_part::Kind as Part;
use tonic::{Request, Response};

use super::*;

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// More than the client's tries, to show that a stream that gets somewhere renews them.
const EVENTS: u64 = 10;

/// A server whose event streams break after one event, and whose first submission and result stream break too.
#[derive(Default)]
struct Flaky {
    unreachable: bool,
    watched_after: Mutex<Vec<u64>>,
    fetches: Mutex<u32>,
    request_ids: Mutex<Vec<String>>,
}

#[tonic::async_trait]
impl Checker for Flaky {
    type WatchJobStream = Replies<v1::Event>;
    type GetResultStream = Replies<v1::ResultPart>;

    async fn submit_job(&self, request: Request<v1::SubmitJobRequest>) -> Reply<v1::SubmitJobResponse> {
        let mut request_ids = self.request_ids.lock().unwrap();
        request_ids.push(request.into_inner().request_id);
        if request_ids.len() == 1 { Err(Status::unavailable("broken")) } else { Ok(Response::new(Default::default())) }
    }

    async fn watch_job(&self, request: Request<v1::WatchJobRequest>) -> Reply<Self::WatchJobStream> {
        let after = request.get_ref().after_sequence;
        self.watched_after.lock().unwrap().push(after);
        if self.unreachable {
            return Err(Status::unavailable("refused"));
        }
        let kind = match after + 1 {
            EVENTS => event::Kind::Finished(v1::Outcome { kind: Some(outcome::Kind::Answer(v1::Answer::default())) }),
            states => event::Kind::Progress(v1::Progress { states, ..v1::Progress::default() }),
        };
        let event = Ok(v1::Event { sequence: after + 1, kind: Some(kind) });
        let error = after.is_multiple_of(2).then(|| Err(Status::unavailable("broken")));
        Ok(Response::new(stream::iter([event].into_iter().chain(error)).boxed()))
    }

    async fn get_result(&self, _: Request<v1::GetResultRequest>) -> Reply<Self::GetResultStream> {
        let mut fetches = self.fetches.lock().unwrap();
        *fetches += 1;
        let check = Ok(v1::ResultPart { kind: Some(Part::Check(v1::Check::default())) });
        let next = if *fetches == 1 { Err(Status::unavailable("broken")) } else { Ok(v1::ResultPart { kind: None }) };
        Ok(Response::new(stream::iter([check, next]).boxed()))
    }

    async fn cancel_job(&self, _: Request<v1::CancelJobRequest>) -> Reply<v1::CancelJobResponse> {
        Ok(Response::new(v1::CancelJobResponse {}))
    }

    async fn get_job(&self, _: Request<v1::GetJobRequest>) -> Reply<v1::JobInfo> {
        unreachable!("a check has no need of it")
    }

    async fn list_jobs(&self, _: Request<v1::ListJobsRequest>) -> Reply<v1::ListJobsResponse> {
        unreachable!("a check has no need of it")
    }

    async fn delete_job(&self, _: Request<v1::DeleteJobRequest>) -> Reply<v1::DeleteJobResponse> {
        unreachable!("a check has no need of it")
    }

    async fn analyze(&self, _: Request<v1::AnalyzeRequest>) -> Reply<v1::AnalyzeResponse> {
        unreachable!("a check has no need of it")
    }

    async fn get_capabilities(&self, _: Request<v1::GetCapabilitiesRequest>) -> Reply<v1::Capabilities> {
        unreachable!("a check has no need of it")
    }
}

async fn run_against(server: &Arc<Flaky>, on_event: impl FnMut(&event::Kind)) -> Result<Report, Failure> {
    let model = tempfile::NamedTempFile::new().unwrap();
    let files = crate::args::ModelArgs { file: model.path().to_owned(), ..Default::default() }.open().unwrap();
    let client = Client::new(crate::transport(CheckerServer::from_arc(Arc::clone(server))));
    run(
        &client,
        &mut files.clone(),
        v1::Options::default(),
        v1::Limits::default(),
        watch::channel(0).1,
        Afterwards::Keep,
        on_event,
    )
    .await
}

#[tokio::test(start_paused = true)]
async fn broken_streams_lose_and_repeat_nothing() {
    let (server, mut seen) = (Arc::new(Flaky::default()), Vec::new());
    let report = run_against(&server, |event| {
        if let event::Kind::Progress(progress) = event {
            seen.push(progress.states);
        }
    });
    assert_eq!(report.await.unwrap().checks.len(), 1);
    assert_eq!(seen, Vec::from_iter(1..EVENTS));
    assert_eq!(*server.watched_after.lock().unwrap(), Vec::from_iter(0..EVENTS));
    assert!(matches!(&server.request_ids.lock().unwrap()[..], [first, again] if first == again && !first.is_empty()));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_stays_away_is_given_up() {
    let server = Arc::new(Flaky { unreachable: true, ..Flaky::default() });
    assert!(
        matches!(run_against(&server, |_| {}).await, Err(Failure::NotRun(message)) if message.contains("gone away"))
    );
    assert_eq!(server.watched_after.lock().unwrap().len(), crate::retry::waits().count() + 1);
}
