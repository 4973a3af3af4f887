//! A check that the editor has asked for, with its progress.

use std::time::Duration;

use lsp_server::RequestId;
use lsp_types::notification::Progress;
use lsp_types::request::WorkDoneProgressCreate;
use lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
};
use racewalk_proto::v1::{self, event};
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};

use super::editor::{Editor, inert};
use super::findings;
use super::service::Service;
use super::sources::{Buffers, Sources};
use crate::files::ModelFiles;
use crate::job::{self, Afterwards};
use crate::report::{Failure, Report};
use crate::show;

/// How long a cancelled job gets to trace the errors that it has found, and then to end.
const TRACING_GRACE: Duration = Duration::from_secs(1);
const ENDING_GRACE: Duration = Duration::from_secs(3);
/// How long an editor gets to make room for progress, before the check goes on without.
const EDITOR_GRACE: Duration = Duration::from_secs(1);

/// A check under way. Dropping it cancels it, and its result then counts for nothing.
pub struct Running {
    /// That of the command, which is answered when the check ends.
    pub request: RequestId,
    pub token: ProgressToken,
    pub sources: Sources,
    /// Dropping this alone cancels it too, but its result still counts.
    pub going_on: Option<oneshot::Sender<()>>,
}

/// A finished check, with all that it takes to make another run of the same model.
pub struct Checked {
    pub number: u64,
    pub files: ModelFiles,
    pub options: v1::Options,
    pub sources: Sources,
    pub report: Report,
    /// Whether its texts are still those in the editor.
    pub is_current: bool,
}

pub struct Order {
    pub number: u64,
    pub title: String,
    pub files: ModelFiles,
    pub buffers: Buffers,
    pub options: v1::Options,
    pub token: ProgressToken,
    /// Otherwise the editor has to be told of the token first.
    pub is_editors_token: bool,
}

pub async fn run(
    service: &Service<'_>,
    editor: &Editor,
    order: Order,
    cancelled: oneshot::Receiver<()>,
) -> Result<Checked, Failure> {
    let Order { number, title, mut files, buffers, options, token, is_editors_token } = order;
    let create = || editor.request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() });
    let is_shown =
        is_editors_token || (editor.can.show_progress && matches!(timeout(EDITOR_GRACE, create()).await, Ok(Ok(true))));
    let tell = |progress| {
        if is_shown {
            editor.notify::<Progress>(ProgressParams {
                token: token.clone(),
                value: ProgressParamsValue::WorkDone(progress),
            });
        }
    };
    tell(WorkDoneProgress::Begin(WorkDoneProgressBegin {
        title: inert(&title),
        cancellable: Some(true),
        ..Default::default()
    }));
    let on_event = |event: &event::Kind| {
        if let Some(line) = show::progress_words(event) {
            let (message, cancellable) = (Some(inert(&line)), Some(true));
            tell(WorkDoneProgress::Report(WorkDoneProgressReport { message, cancellable, percentage: None }));
        }
    };
    let (cancel, cancellations) = watch::channel(0);
    let search = async {
        let (client, limits) = (service.client().await?, service.args.search.limits());
        job::run(&client, &mut files, options.clone(), limits, cancellations, Afterwards::Delete, on_event).await
    };
    let give_up = async {
        _ = cancelled.await;
        for grace in [TRACING_GRACE, ENDING_GRACE] {
            cancel.send_modify(|count| *count += 1);
            sleep(grace).await;
        }
    };
    let answer = tokio::select! {
        answer = search => answer,
        () = give_up => Err(Failure::not_run("the check was cancelled, and has not answered")),
    };
    let report = answer.or_else(|failure| match failure {
        Failure::Rejected(diagnostic) => Ok(Report::rejected(*diagnostic)),
        not_run => Err(not_run),
    });
    let message = report.as_ref().ok().map(|report| findings::verdict(report).to_owned());
    tell(WorkDoneProgress::End(WorkDoneProgressEnd { message }));
    Ok(Checked {
        number,
        sources: Sources::new(&files.input(), &buffers),
        files,
        options,
        report: report?,
        is_current: true,
    })
}
