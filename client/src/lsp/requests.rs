//! Reading the editor's requests, and answering those that need only what is known of the documents.

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::request::{
    CodeLensRequest, Completion, DocumentHighlightRequest, DocumentSymbolRequest, ExecuteCommand, GotoDefinition,
    HoverRequest, Initialize, References, Request, Shutdown,
};
use lsp_types::{
    CodeLensOptions, CompletionOptions, CompletionParams, CompletionTriggerKind, DocumentSymbolParams,
    ExecuteCommandOptions, ExecuteCommandParams, OneOf, Position, ProgressToken, ReferenceParams, ServerCapabilities,
    TextDocumentPositionParams, TextDocumentSyncKind, Uri, WorkDoneProgressOptions,
};
use racewalk_proto::v1;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::documents::Documents;
use super::editor::{Abilities, refusal};
use super::navigation::Name;
use super::uri::FileKey;
use super::{completion, lenses, outline, traces};

pub fn capabilities() -> ServerCapabilities {
    ServerCapabilities {
        // The service reads the whole text anyway, and a whole text cannot get out of step with the editor's.
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(completion::TRIGGERS.map(str::to_owned).into()),
            ..CompletionOptions::default()
        }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: [lenses::CHECK, lenses::CANCEL].map(str::to_owned).into(),
            work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
        }),
        ..ServerCapabilities::default()
    }
}

pub enum Asked {
    Question(Uri, Question),
    Check { uri: Uri, claim: Option<String>, token: Option<ProgressToken> },
    Cancel(Uri),
    Result(traces::ResultParams),
    Follow { number: u64, itinerary: v1::Itinerary },
    Shutdown,
}

/// What is answered from the analysis of a file's present text.
pub enum Question {
    Hover(Position),
    Definition(Position),
    References { position: Position, with_definitions: bool },
    Highlights(Position),
    Completion { position: Position, is_triggered: bool },
    Outline,
    Lenses,
}

pub fn params<P: DeserializeOwned>(params: Value) -> Result<P, ResponseError> {
    serde_json::from_value(params).map_err(|error| refusal(ErrorCode::InvalidParams, error.to_string()))
}

pub fn read(method: &str, given: Value) -> Result<Asked, ResponseError> {
    let at = |place: TextDocumentPositionParams, question: &dyn Fn(Position) -> Question| {
        Asked::Question(place.text_document.uri, question(place.position))
    };
    let about = |whole: DocumentSymbolParams, question| Asked::Question(whole.text_document.uri, question);
    Ok(match method {
        HoverRequest::METHOD => at(params(given)?, &Question::Hover),
        GotoDefinition::METHOD => at(params(given)?, &Question::Definition),
        DocumentHighlightRequest::METHOD => at(params(given)?, &Question::Highlights),
        References::METHOD => {
            let ReferenceParams { text_document_position, context, .. } = params(given)?;
            let with_definitions = context.include_declaration;
            at(text_document_position, &|position| Question::References { position, with_definitions })
        }
        Completion::METHOD => {
            let CompletionParams { text_document_position, context, .. } = params(given)?;
            let is_triggered = context.is_some_and(|why| why.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER);
            at(text_document_position, &|position| Question::Completion { position, is_triggered })
        }
        DocumentSymbolRequest::METHOD => about(params(given)?, Question::Outline),
        CodeLensRequest::METHOD => about(params(given)?, Question::Lenses),
        ExecuteCommand::METHOD => command(params(given)?)?,
        traces::RESULT => Asked::Result(params(given)?),
        traces::FOLLOW => {
            let follow: traces::FollowParams = params(given)?;
            let itinerary =
                follow.itinerary().ok_or_else(|| refusal(ErrorCode::InvalidParams, "this is no itinerary"))?;
            Asked::Follow { number: follow.number, itinerary }
        }
        Shutdown::METHOD => Asked::Shutdown,
        Initialize::METHOD => return Err(refusal(ErrorCode::InvalidRequest, "`initialize` comes only once")),
        _ => return Err(refusal(ErrorCode::MethodNotFound, format!("there is no request `{method}`"))),
    })
}

fn command(
    ExecuteCommandParams { command, arguments, work_done_progress_params }: ExecuteCommandParams,
) -> Result<Asked, ResponseError> {
    let mut arguments = arguments.into_iter();
    let uri = arguments.next().ok_or_else(|| refusal(ErrorCode::InvalidParams, "a command needs a model's URI"));
    match command.as_str() {
        lenses::CHECK => {
            let (uri, claim) = (params(uri?)?, params(arguments.next().unwrap_or_default())?);
            Ok(Asked::Check { uri, claim, token: work_done_progress_params.work_done_token })
        }
        lenses::CANCEL => Ok(Asked::Cancel(params(uri?)?)),
        _ => Err(refusal(ErrorCode::InvalidParams, format!("there is no command `{command}`"))),
    }
}

impl Question {
    /// Where there is nothing to say, as about a file that is not open, the answer is null.
    pub fn answer(&self, documents: &Documents, key: &FileKey, can: &Abilities) -> Value {
        let name = |position| Name::at(documents, key, position);
        match *self {
            Self::Hover(position) => json!(name(position).map(|name| name.hover(can.show_markdown))),
            Self::Definition(position) => json!(name(position).map(|name| name.definitions())),
            Self::References { position, with_definitions } => {
                json!(name(position).map(|name| name.references(documents, with_definitions)))
            }
            Self::Highlights(position) => json!(name(position).map(|name| name.highlights(documents))),
            Self::Completion { position, is_triggered } => {
                json!(completion::complete(documents, key, position, is_triggered))
            }
            Self::Outline => json!(outline::outline(documents, key)),
            Self::Lenses => json!(lenses::lenses(documents, key)),
        }
    }
}
