//! The other end: what it can do, and saying things to it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, RequestId, Response, ResponseError};
use lsp_types::notification::{Exit, LogMessage, Notification};
use lsp_types::request::{Initialize, Request};
use lsp_types::{InitializeResult, LogMessageParams, MessageType, ServerCapabilities, ServerInfo};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;

use super::stdio::Frame;
use crate::show::words;

pub type Answer = Result<Value, ResponseError>;

pub fn refusal(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

pub struct Editor {
    outgoing: Sender<Frame>,
    pub can: Abilities,
    requests_made: Cell<i32>,
    awaited: RefCell<HashMap<RequestId, oneshot::Sender<bool>>>,
}

#[derive(Default)]
pub struct Abilities {
    pub show_markdown: bool,
    pub show_progress: bool,
    pub refresh_lenses: bool,
    pub watch_files: bool,
    /// It shows each check's verdict itself, so a notice would only be in the way.
    pub show_verdicts: bool,
}

impl Abilities {
    /// Only these few are read, so that no other capability can be spelt in a way that ends the session.
    fn of(params: &Value) -> Self {
        let at = |path: &str| params["capabilities"].pointer(path);
        let has = |path| at(path).is_some_and(|value| value == true);
        let formats = at("/textDocument/hover/contentFormat").and_then(Value::as_array);
        Self {
            show_markdown: formats.is_some_and(|formats| formats.contains(&"markdown".into())),
            show_progress: has("/window/workDoneProgress"),
            refresh_lenses: has("/workspace/codeLens/refreshSupport"),
            show_verdicts: params["initializationOptions"]["showsVerdicts"] == true,
            watch_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }
}

/// Answers `initialize`, and refuses the requests before it. Gives nothing if the editor leaves first.
pub async fn greet(
    incoming: &mut UnboundedReceiver<Frame>,
    outgoing: Sender<Frame>,
    capabilities: ServerCapabilities,
) -> Option<Editor> {
    let editor =
        Editor { outgoing, can: Abilities::default(), requests_made: Cell::new(0), awaited: RefCell::default() };
    loop {
        match incoming.recv().await? {
            Ok(Message::Request(request)) if request.method == Initialize::METHOD => {
                let version = Some(env!("CARGO_PKG_VERSION").to_owned());
                let server_info = Some(ServerInfo { name: "racewalk".to_owned(), version });
                editor.send(Ok(Response::new_ok(request.id, InitializeResult { capabilities, server_info }).into()));
                return Some(Editor { can: Abilities::of(&request.params), ..editor });
            }
            Ok(Message::Request(request)) => {
                editor.answer(request.id, Err(refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first")));
            }
            Ok(Message::Notification(notification)) if notification.method == Exit::METHOD => return None,
            Ok(_) => {}
            malformed => editor.send(malformed),
        }
    }
}

impl Editor {
    /// If the editor has stopped reading, its end of standard input closes too, and that ends the server.
    pub fn send(&self, frame: Frame) {
        _ = self.outgoing.send(frame);
    }

    pub fn answer(&self, id: RequestId, answer: Answer) {
        self.send(Ok(Response { id, response_result: answer }.into()));
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.send(Ok(lsp_server::Notification::new(N::METHOD.to_owned(), params).into()));
    }

    /// The receiver learns whether the editor agreed, and can be dropped.
    pub fn request<R: Request>(&self, params: R::Params) -> oneshot::Receiver<bool> {
        let id = RequestId::from(self.requests_made.replace(self.requests_made.get().wrapping_add(1)));
        let (sender, receiver) = oneshot::channel();
        let mut awaited = self.awaited.borrow_mut();
        awaited.retain(|_, sender| !sender.is_closed());
        awaited.insert(id.clone(), sender);
        self.send(Ok(lsp_server::Request::new(id, R::METHOD.to_owned(), params).into()));
        receiver
    }

    pub fn take_response(&self, response: &Response) {
        if let Some(sender) = self.awaited.borrow_mut().remove(&response.id) {
            _ = sender.send(response.response_result.is_ok());
        }
    }

    pub fn log(&self, message: String) {
        self.notify::<LogMessage>(LogMessageParams { typ: MessageType::WARNING, message });
    }
}

/// Text for a notice, in which VS Code would make a link of `[words](command:anything)`.
pub fn inert(text: &str) -> String {
    words::safe(text).replace("](", "] (")
}
