//! Starting and cancelling checks, and telling of their results.

use futures_util::FutureExt;
use lsp_server::{ErrorCode, RequestId, ResponseError};
use lsp_types::notification::ShowMessage;
use lsp_types::request::CodeLensRefresh;
use lsp_types::{MessageType, ProgressToken, ShowMessageParams, Uri};
use racewalk_proto::v1::{self, Verdict};
use serde_json::json;
use tokio::sync::oneshot;

use super::{Done, Server};
use crate::lsp::check::{self, Checked, Order, Running};
use crate::lsp::editor::{inert, refusal};
use crate::lsp::sources::Sources;
use crate::lsp::uri::FileKey;
use crate::lsp::{findings, traces};
use crate::report::Failure;

fn failed(failure: Failure) -> ResponseError {
    let message = match failure {
        Failure::Rejected(diagnostic) => diagnostic.message,
        Failure::NotRun(message) => message,
    };
    refusal(ErrorCode::RequestFailed, inert(&message))
}

impl Server<'_> {
    /// It takes the place of any earlier check of the model.
    pub(super) fn start_check(
        &mut self,
        id: &RequestId,
        uri: &Uri,
        claim: Option<String>,
        token: Option<ProgressToken>,
    ) -> Result<(), ResponseError> {
        let (key, buffers, args) = (self.documents.key_of(uri), self.documents.buffers(), self.service.args);
        let document =
            self.documents.0.get_mut(&key).ok_or_else(|| refusal(ErrorCode::InvalidParams, "the model is not open"))?;
        let (files, mut options) = (document.files(args, &buffers), args.search.options());
        let title = format!("Checking {}", claim.as_deref().unwrap_or(&document.name()));
        if let Some(claim) = claim {
            options.properties = vec![v1::Property { kind: Some(v1::property::Kind::Claim(claim)) }];
        }
        self.started += 1;
        let (number, is_editors_token) = (self.started, token.is_some());
        let token = token.unwrap_or_else(|| ProgressToken::String(format!("racewalk check {number}")));
        let ((going_on, cancelled), sources) = (oneshot::channel(), Sources::new(&files.input(), &buffers));
        document.running =
            Some(Running { request: id.clone(), token: token.clone(), sources, going_on: Some(going_on) });
        document.checked.iter_mut().for_each(|earlier| earlier.is_current = false);

        let (order, id) = (Order { number, title, files, buffers, options, token, is_editors_token }, id.clone());
        let check = check::run(self.service, self.editor, order, cancelled);
        self.tasks.push(check.map(|checked| Done::Check { key, id, checked: checked.map(Box::new) }).boxed_local());
        self.unfinished_checks += 1;
        self.show_checks();
        Ok(())
    }

    pub(super) fn cancel_checks(&mut self, is_meant: impl Fn(&FileKey, &Running) -> bool) {
        for (key, document) in &mut self.documents.0 {
            document
                .running
                .iter_mut()
                .filter(|running| is_meant(key, running))
                .for_each(|running| running.going_on = None);
        }
    }

    /// The command's answer has the verdict, or is null if the check was overtaken by an edit or by another check.
    pub(super) fn take_check(&mut self, key: &FileKey, id: RequestId, checked: Result<Box<Checked>, Failure>) {
        self.unfinished_checks -= 1;
        let (buffers, document) = (self.documents.buffers(), self.documents.0.get_mut(key));
        let Some(document) = document.filter(|open| open.running.as_ref().is_some_and(|running| running.request == id))
        else {
            return self.editor.answer(id, Ok(json!(null)));
        };
        document.running = None;
        let answer = checked.map_err(failed).map(|mut checked| {
            // The job may have asked for files that nobody was watching yet.
            checked.is_current = !checked.sources.are_outdated(&buffers);
            let report = &checked.report;
            let tone =
                if report.answer.verdict() == Verdict::Verified { MessageType::INFO } else { MessageType::WARNING };
            let summary = inert(&format!("{}: {}", document.name(), findings::sentence(report)));
            let answer =
                json!({"verdict": findings::verdict(report), "summary": summary, "runs": report.runs().count()});
            if !self.editor.can.show_verdicts {
                self.editor.notify::<ShowMessage>(ShowMessageParams { typ: tone, message: summary });
            }
            document.checked = Some(*checked);
            answer
        });
        self.show_checks();
        self.editor.answer(id, answer);
    }

    pub(super) fn start_run(
        &mut self,
        id: &RequestId,
        number: u64,
        itinerary: v1::Itinerary,
    ) -> Result<(), ResponseError> {
        let checked =
            self.documents.0.values().flat_map(|document| &document.checked).find(|checked| checked.number == number);
        let gone = || refusal(ErrorCode::RequestFailed, "this model has been closed or checked again since");
        let (run, id) = (traces::follow(self.service, checked.ok_or_else(gone)?, itinerary), id.clone());
        self.tasks.push(run.map(|answer| Done::Request(id, answer.map_err(failed))).boxed_local());
        Ok(())
    }

    /// Brings the diagnostics and the lenses up to date with the checks.
    pub(super) fn show_checks(&mut self) {
        self.publish();
        if self.editor.can.refresh_lenses {
            drop(self.editor.request::<CodeLensRefresh>(()));
        }
    }
}
