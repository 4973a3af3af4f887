//! `racewalk ui`: the web page, on a server of the user's own.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use prost::Message;
use racewalk_proto::v1::admin_client::AdminClient;
use racewalk_proto::{MAX_KEPT_REQUEST_BYTES, v1};
use signal_hook::consts::TERM_SIGNALS;
use tempfile::TempPath;

use crate::args::{ModelArgs, define};
use crate::connection::{Client, connect};
use crate::files::ModelFiles;
use crate::login::Login;
use crate::report::Failure;
use crate::{job, show};

/// How long it can take to notice a signal, or the end of the server.
const PAUSE: Duration = Duration::from_millis(100);

/// The options of `racewalk ui`.
#[derive(clap::Args)]
pub struct UiArgs {
    /// A model to open and check; the page edits a copy of it
    file: Option<PathBuf>,

    /// Define a macro; a bare NAME is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = define, requires = "file")]
    defines: Vec<v1::Define>,

    /// Look for included files in DIR too
    #[arg(short = 'I', value_name = "DIR", requires = "file")]
    include_dirs: Vec<PathBuf>,

    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
}

/// What `racewalk serve --private` prints.
#[derive(serde::Deserialize)]
struct Greeting {
    url: String,
    token: String,
}

/// Runs `racewalk ui` until it is interrupted. The server ends by itself when this process has.
#[tokio::main(flavor = "current_thread")]
pub async fn ui(args: UiArgs) -> ExitCode {
    match serve(args).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Rejected(diagnostic)) => show::mistake(*diagnostic),
        Err(Failure::NotRun(message)) => crate::fail(message),
    }
}

async fn serve(UiArgs { file, defines, include_dirs, no_browser }: UiArgs) -> Result<(), Failure> {
    let files =
        file.map(|file| ModelArgs { file, defines, include_dirs, ..ModelArgs::default() }.open()).transpose()?;
    let broken = |error: io::Error| Failure::NotRun(format!("the private server does not run: {error}"));
    let (server, Greeting { url, token }) = start_server().map_err(broken)?;
    let admin = Login { url, token: Some(token), ..Login::default() };
    // A browser keeps the link in its history, so that holds an invitation and not the token.
    let request = v1::AddUsersRequest { names: vec!["you".to_owned()], admin: false };
    let added = AdminClient::new(connect(&admin).await?).add_users(request).await?.into_inner().added;
    let v1::Credentials { token, invitation, .. } = added.into_iter().next().unwrap_or_default();
    let login = Login { token: Some(token.clone()), ..admin };
    let mut link = login.link(&invitation) + "&direct";
    if let Some(files) = files {
        link += &format!("&job={}", submit(&Client::new(connect(&login).await?), files).await?);
    }
    _ = writeln!(io::stdout(), "{link}");
    _ = writeln!(io::stderr(), "That link works in one browser. In another, sign in with {token}");
    _ = writeln!(io::stderr(), "The page is there until you press Ctrl-C. Download your edits to keep them.");
    match attend(server, (!no_browser).then_some(&link)).await.map_err(broken)? {
        status if status.success() => Ok(()),
        status => Err(broken(io::Error::other(status.to_string()))),
    }
}

/// Opens the link and waits for the server to end. A signal has its usual effect once the way in has been removed.
async fn attend(mut server: Child, link: Option<&String>) -> io::Result<ExitStatus> {
    let caught = Arc::new(AtomicUsize::new(0));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
    }
    let mut redirect = None;
    if let Some(link) = link
        && let Err(error) = write_redirect(link).and_then(|page| open::that_detached(&**redirect.insert(page)))
    {
        _ = writeln!(io::stderr(), "No browser could be opened, so open the address yourself: {error}");
    }
    loop {
        if let signal @ 1.. = caught.load(Ordering::Relaxed) {
            drop(redirect.take());
            signal_hook::low_level::emulate_default_handler(signal as i32)?;
        }
        if let Some(status) = server.try_wait()? {
            return Ok(status);
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// Everyone on this machine can read a browser's command line, and could use the link first. So the browser is given a
/// file that leads there, which only its owner can read.
fn write_redirect(link: &str) -> io::Result<TempPath> {
    let mut page = tempfile::Builder::new().prefix("racewalk-").suffix(".html").tempfile()?;
    let link = link.replace('&', "&amp;");
    writeln!(page, r#"<!doctype html><title>racewalk</title><meta http-equiv="refresh" content="0;url={link}">"#)?;
    writeln!(page, r#"<a href="{link}">Open racewalk</a>"#)?;
    Ok(page.into_temp_path())
}

fn start_server() -> io::Result<(Child, Greeting)> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut server = command.args(["serve", "--private"]).stdout(Stdio::piped()).spawn()?;
    let line = BufReader::new(server.stdout.take().expect("it is piped")).lines().next();
    let line = line.ok_or_else(|| io::Error::other("it ended at once"))??;
    Ok((server, serde_json::from_str(&line)?))
}

/// The server opens no path, so the files get to the page as the request of a job.
async fn submit(client: &Client, mut files: ModelFiles) -> Result<String, Failure> {
    job::gather(client, &mut files).await?;
    let request = v1::SubmitJobRequest { input: Some(files.input()), keep_request: true, ..Default::default() };
    if request.encoded_len() > MAX_KEPT_REQUEST_BYTES {
        let most = MAX_KEPT_REQUEST_BYTES >> 20;
        return Err(Failure::NotRun(format!("the page opens models of up to {most} MiB; use `racewalk check`")));
    }
    Ok(client.clone().submit_job(request).await?.into_inner().job_id)
}
