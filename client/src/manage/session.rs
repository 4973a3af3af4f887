//! `racewalk login`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use console::Term;
use racewalk_proto::v1;

use super::say;
use crate::connection::{self, AccessArgs, Client};
use crate::report::Failure;

/// The options of `racewalk login`.
#[derive(clap::Args)]
#[command(after_help = "Without --token, the token is asked for, or read from standard input.")]
pub struct LoginArgs {
    /// The server, such as https://HOST:7223
    url: String,

    #[command(flatten)]
    access: AccessArgs,
}

/// Remembers nothing until the server has taken the token.
pub async fn login(args: &LoginArgs) -> Result<ExitCode, Failure> {
    let mut login = args.access.login(&args.url, None)?;
    if login.token.is_none() {
        let typed = read_token().map_err(|error| Failure::NotRun(format!("cannot read the token: {error}")))?;
        login.token = Some(typed.trim().to_owned()).filter(|token| !token.is_empty());
    }
    let mut client = Client::new(connection::connect(&login).await?);
    let user = client.get_capabilities(v1::GetCapabilitiesRequest {}).await?.into_inner().user;
    let greeting = format!("You are {user} on {}, where `racewalk check` now runs its jobs.", login.url);
    Ok(say([greeting, format!("The token is in {}.", login.save()?.display())]))
}

fn read_token() -> io::Result<String> {
    let terminal = Term::stderr();
    if !(io::stdin().is_terminal() && terminal.is_term()) {
        return io::stdin().lines().next().unwrap_or(Ok(String::new()));
    }
    terminal.write_str("Token (it is not shown): ")?;
    terminal.read_secure_line()
}
