//! `racewalk lsp`: a language server that is a plain client of the service.
//!
//! Each edit starts an `Analyze` call, whose reply has the diagnostics and an index of the model's names. Every
//! question of the editor's is answered from that index, so nothing here knows a modelling language. All of it runs
//! on one thread, which never waits for the service or for the editor.

mod analysis;
mod check;
mod completion;
mod diagnostics;
mod documents;
mod editor;
mod findings;
mod lenses;
mod navigation;
mod outline;
mod requests;
mod server;
mod service;
mod sources;
mod stdio;
mod text;
mod traces;
mod uri;

use std::path::PathBuf;
use std::process::ExitCode;

use racewalk_proto::v1;

use self::server::Server;
use self::service::Service;
use crate::args::{self, SearchArgs};
use crate::ask::InProcess;
use crate::connection::ServerArgs;

/// The options of `racewalk lsp`. They apply to every model that the editor opens.
#[derive(clap::Args)]
pub struct LspArgs {
    /// Define a macro in every model; a bare NAME is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = args::define)]
    defines: Vec<v1::Define>,

    /// Look for every model's included files in DIR too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,

    /// Editors add this by themselves, and there is no other way to talk
    #[arg(long, hide = true)]
    stdio: bool,

    #[command(flatten)]
    search: SearchArgs,

    #[command(flatten)]
    server: ServerArgs,
}

/// Runs `racewalk lsp` on standard input and output, until the editor ends it.
#[tokio::main(flavor = "current_thread")]
pub async fn lsp(args: &LspArgs, in_process: InProcess) -> ExitCode {
    let (mut incoming, outgoing, writer) = stdio::open();
    let was_shut_down = match editor::greet(&mut incoming, outgoing, requests::capabilities()).await {
        Some(editor) => Server::new(&editor, &Service::new(args, in_process)).serve(incoming).await,
        None => false,
    };
    _ = writer.join();
    if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
