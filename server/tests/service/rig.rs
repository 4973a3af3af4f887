//! A server on a free port, and shorthands for calling it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use futures_util::TryStreamExt;
use racewalk_proto::v1::admin_client::AdminClient;
use racewalk_proto::v1::assignments_client::AssignmentsClient;
use racewalk_proto::v1::checker_client::CheckerClient;
use racewalk_proto::v1::guests_client::GuestsClient;
use racewalk_proto::v1::records_client::RecordsClient;
use racewalk_proto::v1::{self, event, outcome, result_part};
use racewalk_report::{Check, Control, Job, Outcome, Phase, Progress, Report, Verdict};
use racewalk_server::{Config, Lane, Service, Workers, serve_until};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Server};
use tonic::{Request, Status, Streaming};

/// Sets each call's `authorization`.
#[derive(Clone, Debug)]
pub struct Showing(pub Option<String>);

impl Interceptor for Showing {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.parse().unwrap());
        }
        Ok(request)
    }
}

/// A connection to a server, as one caller. The server stops when the rig that started it is dropped.
pub struct Rig {
    pub address: SocketAddr,
    pub channel: Channel,
    pub showing: Showing,
    server: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Rig {
    /// The caller is `admin`.
    pub async fn start(config: Config) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let channel = Channel::from_shared(format!("http://{address}")).unwrap();
        let ((running, stopped), service) = (oneshot::channel(), Service::open(config, "sesame").unwrap());
        let served = tokio::spawn(async {
            serve_until(Server::builder(), listener, service, async { _ = stopped.await }).await.unwrap();
        });
        let showing = Showing(Some("Bearer sesame".to_owned()));
        Self { address, channel: channel.connect().await.unwrap(), showing, server: Some((running, served)) }
    }

    /// Tells the server to stop. What it returns completes when the server has.
    pub fn stop(&mut self) -> JoinHandle<()> {
        self.server.take().unwrap().1
    }

    pub fn showing(&self, value: Option<&str>) -> Self {
        Self {
            address: self.address,
            channel: self.channel.clone(),
            showing: Showing(value.map(str::to_owned)),
            server: None,
        }
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.showing(Some(&format!("Bearer {token}")))
    }

    pub async fn new_user(&self, name: &str) -> Self {
        let request = v1::AddUsersRequest { names: vec![name.to_owned()], admin: false };
        self.with_token(&self.admin().add_users(request).await.unwrap().get_ref().added[0].token)
    }

    pub fn client(&self) -> CheckerClient<InterceptedService<Channel, Showing>> {
        CheckerClient::with_interceptor(self.channel.clone(), self.showing.clone())
    }

    pub fn admin(&self) -> AdminClient<InterceptedService<Channel, Showing>> {
        AdminClient::with_interceptor(self.channel.clone(), self.showing.clone())
    }

    pub fn classroom(&self) -> AssignmentsClient<InterceptedService<Channel, Showing>> {
        AssignmentsClient::with_interceptor(self.channel.clone(), self.showing.clone())
    }

    pub fn records(&self) -> RecordsClient<InterceptedService<Channel, Showing>> {
        RecordsClient::with_interceptor(self.channel.clone(), self.showing.clone())
    }

    /// It shows no token.
    pub fn guests(&self) -> GuestsClient<Channel> {
        GuestsClient::new(self.channel.clone())
    }

    pub async fn jobs(&self) -> Vec<v1::JobInfo> {
        self.client().list_jobs(v1::ListJobsRequest::default()).await.unwrap().into_inner().jobs
    }

    pub async fn delete(&self, id: &str) -> Result<(), Status> {
        self.client().delete_job(v1::DeleteJobRequest { job_id: id.to_owned() }).await.map(drop)
    }

    pub async fn try_submit(&self, request: v1::SubmitJobRequest) -> Result<String, Status> {
        Ok(self.client().submit_job(request).await?.into_inner().job_id)
    }

    pub async fn submit(&self, text: &str) -> String {
        self.try_submit(request(text)).await.unwrap()
    }

    pub async fn watch(&self, id: &str, after_sequence: u64) -> Streaming<v1::Event> {
        let request = v1::WatchJobRequest { job_id: id.to_owned(), after_sequence };
        self.client().watch_job(request).await.unwrap().into_inner()
    }

    /// The event that follows a sequence number.
    pub async fn event_after(&self, id: &str, sequence: u64) -> event::Kind {
        self.watch(id, sequence).await.message().await.unwrap().unwrap().kind.unwrap()
    }

    /// Waits for the job's end.
    pub async fn outcome(&self, id: &str) -> outcome::Kind {
        last_outcome(self.watch(id, 0).await).await
    }

    pub async fn result(&self, id: &str) -> Result<Vec<result_part::Kind>, Status> {
        let parts = self.client().get_result(v1::GetResultRequest { job_id: id.to_owned() }).await?.into_inner();
        parts.map_ok(|part| part.kind.unwrap()).try_collect().await
    }

    pub async fn cancel(&self, id: &str) {
        self.client().cancel_job(v1::CancelJobRequest { job_id: id.to_owned() }).await.unwrap();
    }
}

pub async fn last_outcome(events: Streaming<v1::Event>) -> outcome::Kind {
    match events.try_collect::<Vec<_>>().await.unwrap().pop().and_then(|event| event.kind) {
        Some(event::Kind::Finished(outcome)) => outcome.kind.unwrap(),
        other => panic!("the last event is {other:?}"),
    }
}

pub fn request(text: &str) -> v1::SubmitJobRequest {
    let files = vec![v1::File { path: "m.pml".to_owned(), content: Some(text.into()) }];
    let input = v1::Input { main: "m.pml".to_owned(), files, ..v1::Input::default() };
    v1::SubmitJobRequest { input: Some(input), ..v1::SubmitJobRequest::default() }
}

/// The assignment `task`.
pub fn terms() -> v1::Assignment {
    let properties = vec![v1::Property { kind: Some(v1::property::Kind::Always("x < 9".to_owned())) }];
    v1::Assignment { name: "task".to_owned(), properties, max_states: 100, ..v1::Assignment::default() }
}

/// A hand-in to that.
pub fn answer_to_task(text: &str) -> v1::HandInRequest {
    let v1::Input { main, files, .. } = request(text).input.unwrap();
    v1::HandInRequest {
        assignment: terms().name,
        solution: Some(v1::Solution { main, files }),
        request_id: String::new(),
    }
}

/// The text that [`request`] was given.
pub fn text(job: &Job) -> &str {
    str::from_utf8(job.input.files["m.pml"].as_ref().unwrap()).unwrap()
}

pub fn scripted(
    engine: impl Fn(&Job, &Control, &(dyn Fn(Progress) + Sync)) -> Outcome + Send + Sync + 'static,
) -> Config {
    Config { workers: Workers::Threads(Arc::new(engine)), lanes: vec![Lane::sole(1)], ..Config::default() }
}

/// An engine that reports each number sent to it as progress, and is done when the sender is dropped.
pub fn puppet() -> (mpsc::Sender<u64>, Config) {
    let (sender, receiver) = mpsc::channel();
    let receiver = Mutex::new(receiver);
    let config = scripted(move |_, _, progress| {
        for states in receiver.lock().unwrap().iter() {
            let (check, elapsed) = ("safety".to_owned(), Duration::ZERO);
            progress(Progress { check, phase: Phase::Searching, states, transitions: 0, depth: 0, memory: 0, elapsed });
        }
        done(check(Verdict::Verified))
    });
    (sender, config)
}

/// An engine that runs until it has been cancelled as many times as the model's text says.
pub fn until_cancelled() -> Config {
    scripted(|job, control, _| {
        while control.requests() < text(job).parse().unwrap() {
            std::thread::sleep(Duration::from_millis(1));
        }
        done(Check { states: control.requests().into(), ..check(Verdict::Verified) })
    })
}

pub fn check(verdict: Verdict) -> Check {
    Check { verdict, ..Check::new("safety", "") }
}

pub fn done(check: Check) -> Outcome {
    Outcome::Done(Report::of(vec![check], Vec::new()))
}

pub fn answer(verdict: v1::Verdict, reason: Option<&str>) -> outcome::Kind {
    outcome::Kind::Answer(v1::Answer { verdict: verdict.into(), reason: reason.map(str::to_owned) })
}
