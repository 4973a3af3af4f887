//! The loop that takes the editor's messages and the service's answers, one at a time.

mod checks;
mod edits;

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use lsp_server::{ErrorCode, Message, RequestId, ResponseError};
use lsp_types::notification::{
    Cancel, DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument, Exit, Initialized,
    Notification, WorkDoneProgressCancel,
};
use lsp_types::{CancelParams, NumberOrString, WorkDoneProgressCancelParams};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until, timeout};

use super::analysis::Analysis;
use super::check::Checked;
use super::diagnostics::Published;
use super::documents::Documents;
use super::editor::{Answer, Editor, refusal};
use super::requests::{self, Asked, Question, params};
use super::service::Service;
use super::stdio::Frame;
use super::traces;
use super::uri::FileKey;
use crate::report::Failure;

/// How long a question waits for the analysis of its text.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long the checks that are under way get to end on their server, once the editor has gone.
const FAREWELL: Duration = Duration::from_secs(2);

pub struct Server<'a> {
    editor: &'a Editor,
    service: &'a Service<'a>,
    documents: Documents,
    published: Published,
    tasks: FuturesUnordered<LocalBoxFuture<'a, Done>>,
    /// The oldest first.
    waiting: Vec<Waiting>,
    /// How many calls and checks there have been, which numbers them.
    started: u64,
    unfinished_checks: usize,
    is_shut_down: bool,
}

struct Waiting {
    id: RequestId,
    key: FileKey,
    question: Question,
    deadline: Instant,
}

/// What a task ends with.
enum Done {
    Analysis {
        key: FileKey,
        call: u64,
        analysis: Option<Box<Analysis>>,
    },
    /// It is time to try again to reach the service, unless a call has been made since this one.
    Pause {
        key: FileKey,
        call: u64,
    },
    Check {
        key: FileKey,
        id: RequestId,
        checked: Result<Box<Checked>, Failure>,
    },
    Request(RequestId, Answer),
}

impl<'a> Server<'a> {
    pub fn new(editor: &'a Editor, service: &'a Service<'a>) -> Self {
        Self {
            editor,
            service,
            documents: Documents::default(),
            published: Published::default(),
            tasks: FuturesUnordered::new(),
            waiting: Vec::new(),
            started: 0,
            unfinished_checks: 0,
            is_shut_down: false,
        }
    }

    /// Says whether the editor asked for the end before it left.
    pub async fn serve(mut self, mut incoming: UnboundedReceiver<Frame>) -> bool {
        loop {
            let deadline = self.waiting.first().map(|oldest| oldest.deadline);
            tokio::select! {
                // Edits that have arrived make any answer stale, so they go first.
                biased;
                frame = incoming.recv() => match frame {
                    None => break,
                    Some(Ok(Message::Notification(notification))) if notification.method == Exit::METHOD => break,
                    Some(Ok(message)) => self.receive(message),
                    Some(malformed) => self.editor.send(malformed),
                },
                Some(done) = self.tasks.next() => self.finish(done),
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            }
            if incoming.is_empty() {
                self.start_analyses();
            }
            self.answer_questions();
        }
        self.documents.0.clear();
        let checks_end = self.tasks.by_ref().filter(|done| std::future::ready(matches!(done, Done::Check { .. })));
        _ = timeout(FAREWELL, checks_end.take(self.unfinished_checks).count()).await;
        self.is_shut_down
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Request(lsp_server::Request { id, method, params }) => {
                let asked = match self.is_shut_down {
                    true => Err(refusal(ErrorCode::InvalidRequest, "only `exit` can follow `shutdown`")),
                    false => requests::read(&method, params),
                };
                if let Some(answer) = asked.and_then(|asked| self.take_request(&id, asked)).transpose() {
                    self.editor.answer(id, answer);
                }
            }
            Message::Notification(_) if self.is_shut_down => {}
            Message::Notification(lsp_server::Notification { method, params }) => {
                if let Err(error) = self.take_notification(&method, params) {
                    self.editor.log(format!("`{method}` is ignored: {}", error.message));
                }
            }
            Message::Response(response) => self.editor.take_response(&response),
        }
    }

    /// Gives no value if the answer comes later.
    fn take_request(&mut self, id: &RequestId, asked: Asked) -> Result<Option<Value>, ResponseError> {
        match asked {
            Asked::Question(uri, question) => {
                if matches!(question, Question::Lenses) {
                    self.look_for_untold_changes();
                }
                let (key, deadline) = (self.documents.key_of(&uri), Instant::now() + PATIENCE);
                self.waiting.push(Waiting { id: id.clone(), key, question, deadline });
                Ok(None)
            }
            Asked::Check { uri, claim, token } => self.start_check(id, &uri, claim, token).map(|()| None),
            Asked::Follow { number, itinerary } => self.start_run(id, number, itinerary).map(|()| None),
            Asked::Cancel(uri) => {
                let key = self.documents.key_of(&uri);
                self.cancel_checks(|own, _| *own == key);
                Ok(Some(Value::Null))
            }
            Asked::Result(traces::ResultParams { uri, known }) => {
                self.look_for_untold_changes();
                let checked = self.documents.0.get(&self.documents.key_of(&uri)).and_then(|open| open.checked.as_ref());
                Ok(Some(checked.map(|checked| traces::result(checked, known)).unwrap_or_default()))
            }
            Asked::Shutdown => {
                self.is_shut_down = true;
                self.documents.0.clear();
                Ok(Some(Value::Null))
            }
        }
    }

    fn take_notification(&mut self, method: &str, given: Value) -> Result<(), ResponseError> {
        match method {
            Initialized::METHOD => self.watch_files(),
            DidOpenTextDocument::METHOD => self.open(params(given)?),
            DidChangeTextDocument::METHOD => self.change(params(given)?)?,
            DidCloseTextDocument::METHOD => self.close(params(given)?),
            DidChangeWatchedFiles::METHOD => self.change_on_disk(params(given)?),
            WorkDoneProgressCancel::METHOD => {
                let WorkDoneProgressCancelParams { token } = params(given)?;
                self.cancel_checks(|_, running| running.token == token);
            }
            Cancel::METHOD => {
                let id: RequestId = match params::<CancelParams>(given)?.id {
                    NumberOrString::Number(number) => number.into(),
                    NumberOrString::String(text) => text.into(),
                };
                self.cancel_checks(|_, running| running.request == id);
                for Waiting { id, .. } in self.waiting.extract_if(.., |waiting| waiting.id == id) {
                    self.editor.answer(id, Err(refusal(ErrorCode::RequestCanceled, "it was cancelled")));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, done: Done) {
        match done {
            Done::Analysis { key, call, analysis } => self.take_analysis(key, call, analysis),
            Done::Pause { key, call } => self.try_again(&key, call),
            Done::Check { key, id, checked } => self.take_check(&key, id, checked),
            Done::Request(id, answer) => self.editor.answer(id, answer),
        }
    }

    fn answer_questions(&mut self) {
        let (documents, now) = (&self.documents, Instant::now());
        let is_due = |waiting: &mut Waiting| documents.is_fresh(&waiting.key) || waiting.deadline <= now;
        for Waiting { id, key, question, .. } in self.waiting.extract_if(.., is_due) {
            let answer = documents.is_fresh(&key).then(|| question.answer(documents, &key, &self.editor.can));
            // Editors take this error as a reason to ask again, and do not show it.
            let late = || refusal(ErrorCode::ContentModified, "this text has not been analysed yet");
            self.editor.answer(id, answer.ok_or_else(late));
        }
    }

    fn publish(&mut self) {
        if !self.is_shut_down {
            self.published.update(&self.documents, self.editor);
        }
    }
}
