//! Putting questions about one model.

use racewalk_proto::v1;
use tokio::sync::watch;

use crate::connection::{Client, ServerArgs, Transport};
use crate::files::ModelFiles;
use crate::interrupt;
use crate::job::{self, Afterwards};
use crate::report::{Failure, Report};
use crate::show::ProgressLine;

/// Starts the service that is used when no server is named, if this build has one.
pub type InProcess = Option<&'static dyn Fn() -> Transport>;

pub struct Asker {
    client: Client,
    files: ModelFiles,
}

impl Asker {
    pub async fn open(files: ModelFiles, server: &ServerArgs, in_process: InProcess) -> Result<Self, Failure> {
        Ok(Self::new(files, server.open(in_process).await?))
    }

    pub fn new(files: ModelFiles, transport: Transport) -> Self {
        Self { client: Client::new(transport), files }
    }

    /// A job that may be long. It shows its progress, and Ctrl-C cancels it.
    pub async fn search(mut self, options: v1::Options, limits: v1::Limits) -> Result<Report, Failure> {
        let mut progress = ProgressLine::default();
        let answer =
            job::run(&self.client, &mut self.files, options, limits, interrupt::count(), Afterwards::Keep, |event| {
                progress.show(event)
            })
            .await;
        // Printing can block on a pipe, and there is no job left to cancel.
        interrupt::let_it_kill();
        answer
    }

    /// A short job, of which there may be many.
    pub async fn quickly(&self, options: v1::Options, limits: v1::Limits) -> Result<Report, Failure> {
        let (_nobody_cancels, cancellations) = watch::channel(0);
        job::run(&self.client, &mut self.files.clone(), options, limits, cancellations, Afterwards::Delete, |_| {})
            .await
    }

    /// `conditions` are those of the properties in words that the run was found with.
    pub async fn run(&self, itinerary: v1::Itinerary, conditions: &[String]) -> Result<Report, Failure> {
        let property = |condition: &String| v1::Property { kind: Some(v1::property::Kind::Always(condition.clone())) };
        let (properties, purpose) =
            (conditions.iter().map(property).collect(), Some(v1::options::Purpose::Run(itinerary)));
        self.quickly(v1::Options { properties, purpose, ..v1::Options::default() }, v1::Limits::default()).await
    }

    pub async fn draw(&self, drawing: v1::Drawing, limits: v1::Limits) -> Result<Report, Failure> {
        let purpose = Some(v1::options::Purpose::Draw(drawing.into()));
        self.quickly(v1::Options { purpose, ..v1::Options::default() }, limits).await
    }
}
