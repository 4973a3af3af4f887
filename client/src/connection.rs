//! Reaching the service, in this process or over the network.

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use racewalk_proto::v1::checker_client::CheckerClient;
use racewalk_proto::{TOKEN_KEY, TOKEN_PREFIX};
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http::{HeaderValue, Request, Response, Uri};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tower::util::BoxCloneService;
use tower::{BoxError, Service, ServiceExt};

use crate::ask::InProcess;
use crate::login::Login;
use crate::report::Failure;

/// In the place of a server's address, this asks for the service in this process.
const LOCAL: &str = "local";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// How often a quiet connection is tested, so that a dead server is noticed.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

/// Whatever carries calls to the service.
pub type Transport = BoxCloneService<Request<Body>, Response<Body>, Status>;

pub type Client = CheckerClient<Transport>;

/// Makes a transport of a channel, or of the service itself.
pub fn transport<S>(service: S) -> Transport
where
    S: Service<Request<Body>, Response = Response<Body>, Error: Into<BoxError>, Future: Send> + Clone + Send + 'static,
{
    BoxCloneService::new(service.map_err(|error| Status::from_error(error.into())))
}

/// The options that say which server to use, and how. An empty one counts as none, as when its variable is set to
/// nothing.
#[derive(clap::Parser)]
pub struct ServerArgs {
    /// Use this server, or `local` for none [default: that of `racewalk login`]
    #[arg(long, value_name = "URL", env = "RACEWALK_SERVER", help_heading = "Server")]
    server: Option<String>,

    #[command(flatten)]
    access: AccessArgs,
}

/// The options that go with a server's address.
#[derive(clap::Args)]
pub struct AccessArgs {
    /// Your token
    #[arg(long, env = "RACEWALK_TOKEN", hide_env_values = true, help_heading = "Server")]
    token: Option<String>,

    /// Trust this PEM certificate instead of the system's, as for a self-signed server
    #[arg(long, value_name = "FILE", env = "RACEWALK_CA", help_heading = "Server")]
    ca: Option<PathBuf>,

    /// Send the token over http:// even to another machine
    #[arg(long, env = "RACEWALK_ALLOW_PLAIN_TEXT", help_heading = "Server")]
    allow_plain_text: bool,
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl AccessArgs {
    /// Puts the options over what is remembered, of which nothing is used for another server.
    pub(crate) fn login(&self, server: &str, remembered: Option<Login>) -> Result<Login, Failure> {
        // A certificate to trust means TLS, on loopback too.
        let scheme = if self.ca.is_some() && !server.contains("://") { "https://" } else { "" };
        let url = parse_url(&format!("{scheme}{server}"))?.to_string();
        let mut login = remembered.filter(|login| login.url == url).unwrap_or(Login { url, ..Login::default() });
        login.token = given(&self.token).map(str::to_owned).or(login.token);
        login.allow_plain_text |= self.allow_plain_text;
        if let Some(path) = &self.ca {
            let unreadable =
                |error| Failure::rejected("bad_option", format!("cannot read {}: {error}", path.display()));
            login.ca = Some(fs::read_to_string(path).map_err(unreadable)?);
        }
        Ok(login)
    }
}

impl ServerArgs {
    pub(crate) fn login(&self) -> Result<Option<Login>, Failure> {
        if given(&self.server) == Some(LOCAL) {
            return Ok(None);
        }
        let remembered = Login::load()?;
        let server = given(&self.server).map(str::to_owned).or_else(|| Some(remembered.as_ref()?.url.clone()));
        server.map(|server| self.access.login(&server, remembered)).transpose()
    }

    /// Connects to the server that is named or remembered. If there is none, starts the service in this process.
    pub(crate) async fn open(&self, in_process: InProcess) -> Result<Transport, Failure> {
        match (self.login()?, in_process) {
            (Some(login), _) => connect(&login).await,
            (None, Some(start)) => Ok(start()),
            (None, None) => Err(Failure::not_run(
                "this needs a server: run `racewalk login URL`, give --server URL or set RACEWALK_SERVER",
            )),
        }
    }
}

/// The channel connects again by itself whenever a later call finds it broken.
pub async fn connect(login: &Login) -> Result<Transport, Failure> {
    let url = safe_url(login)?;
    let token = (login.token.as_ref())
        .ok_or_else(|| Failure::not_run("the server needs a token: give --token or set RACEWALK_TOKEN"))?;
    let mut credentials = HeaderValue::try_from(format!("{TOKEN_PREFIX}{token}"))
        .map_err(|_| Failure::rejected("bad_option", "the token holds a character that no token has"))?;
    credentials.set_sensitive(true);
    let unreachable = |error: tonic::transport::Error| {
        let cause = root_cause(&error).to_string();
        let advice =
            if cause.contains("UnknownIssuer") { "; give the certificate to trust with --ca FILE" } else { "" };
        Failure::not_run(format!("cannot reach the server at {url}: {cause}{advice}"))
    };
    let mut endpoint = Endpoint::from(url.clone()).connect_timeout(CONNECT_TIMEOUT);
    if url.scheme_str() == Some("https") {
        let tls = ClientTlsConfig::new().domain_name(bare_host(&url)).timeout(CONNECT_TIMEOUT);
        let tls = match &login.ca {
            Some(pem) => tls.ca_certificate(Certificate::from_pem(pem)),
            None => tls.with_native_roots(),
        };
        endpoint = endpoint.tls_config(tls).map_err(unreachable)?;
    }
    let channel = endpoint.http2_keep_alive_interval(KEEP_ALIVE).connect().await.map_err(unreachable)?;
    Ok(transport(channel.map_request(move |mut request: Request<Body>| {
        request.headers_mut().insert(TOKEN_KEY, credentials.clone());
        request
    })))
}

/// An address without a scheme means TLS, except on loopback.
fn parse_url(server: &str) -> Result<Uri, Failure> {
    let url = if server.contains("://") {
        server.parse::<Uri>().ok()
    } else {
        let with = |scheme| format!("{scheme}://{server}").parse().ok();
        with("http").filter(is_loopback).or_else(|| with("https"))
    };
    url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")) && !bare_host(url).is_empty()).ok_or_else(
        || Failure::rejected("bad_option", format!("`{server}` is not a server's address, such as https://HOST:7223")),
    )
}

/// Takes only addresses to which the token may go.
fn safe_url(login: &Login) -> Result<Uri, Failure> {
    let url = parse_url(&login.url)?;
    if url.scheme_str() == Some("https") || is_loopback(&url) || login.allow_plain_text {
        return Ok(url);
    }
    Err(Failure::not_run(format!(
        "{} is not a loopback address, and the token would travel there in plain text; use https://, or \
         --allow-plain-text if nobody else can read that network",
        bare_host(&url)
    )))
}

fn bare_host(url: &Uri) -> &str {
    url.host().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_loopback(url: &Uri) -> bool {
    racewalk_proto::is_loopback(bare_host(url))
}

/// The outer layers of a transport error say only "transport error".
fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NO_OPTIONS: AccessArgs = AccessArgs { token: None, ca: None, allow_plain_text: false };

    fn url(server: &str) -> Result<Uri, Failure> {
        safe_url(&NO_OPTIONS.login(server, None)?)
    }

    #[test]
    fn a_token_goes_to_loopback_or_over_tls() {
        for server in ["http://127.0.0.1:1", "127.0.0.2:1", "http://[::1]:1/", "localhost:1", "http://LOCALHOST:1"] {
            assert_eq!(url(server).unwrap().scheme_str(), Some("http"), "{server}");
        }
        for server in ["https://127.0.0.1:1", "host.example:1", "192.0.2.1"] {
            assert_eq!(url(server).unwrap().scheme_str(), Some("https"), "{server}");
        }
    }

    #[test]
    fn a_token_goes_nowhere_else_unless_that_is_allowed() {
        for host in ["192.0.2.1:1", "0.0.0.0:1", "127.0.0.1.example:1", "localhost.example", "localhost:1@a.example"] {
            let server = format!("http://{host}");
            assert!(matches!(url(&server), Err(Failure::NotRun(_))), "{server}");
            assert!(
                safe_url(&AccessArgs { allow_plain_text: true, ..NO_OPTIONS }.login(&server, None).unwrap()).is_ok()
            );
        }
        for server in ["ftp://localhost", "two words", "http://"] {
            assert!(matches!(url(server), Err(Failure::Rejected(_))), "{server}");
        }
    }

    #[test]
    fn a_remembered_token_is_for_its_own_server() {
        let token_for = |server| {
            let remembered =
                Login { token: Some("sesame".to_owned()), ..NO_OPTIONS.login("a.example:1", None).unwrap() };
            NO_OPTIONS.login(server, Some(remembered)).unwrap().token
        };
        assert!(token_for("https://a.example:1/").is_some());
        assert_eq!(["b.example:1", "a.example:2", "http://a.example:1"].map(token_for), [None, None, None]);
    }
}
