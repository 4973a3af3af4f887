//! Reaching the service, in this process or over the network.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use racewalk_proto::v1::checker_client::CheckerClient;
use racewalk_proto::{TOKEN_KEY, TOKEN_PREFIX};
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http::{HeaderValue, Request, Response, Uri};
use tonic::transport::Endpoint;
use tower::util::BoxCloneService;
use tower::{BoxError, Service, ServiceExt};

use crate::report::Failure;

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

/// An empty `server` or `token` counts as none, as when its variable is set to nothing.
pub async fn open(
    server: Option<&str>,
    token: Option<&str>,
    in_process: Option<fn() -> Transport>,
) -> Result<Client, Failure> {
    let [server, token] = [server, token].map(|text| text.map(str::trim).filter(|text| !text.is_empty()));
    match (server, in_process) {
        (Some(server), _) => Ok(Client::new(connect(loopback_url(server)?, token).await?)),
        (None, Some(start)) => Ok(Client::new(start())),
        (None, None) => Err(Failure::not_run(
            "this build of racewalk is only a client, so it needs a server: give --server URL or set RACEWALK_SERVER",
        )),
    }
}

async fn connect(url: Uri, token: Option<&str>) -> Result<Transport, Failure> {
    let token =
        token.ok_or_else(|| Failure::not_run("the server needs a token: give --token or set RACEWALK_TOKEN"))?;
    let mut credentials = HeaderValue::try_from(format!("{TOKEN_PREFIX}{token}"))
        .map_err(|_| Failure::rejected("bad_option", "the token holds a character that no token has"))?;
    credentials.set_sensitive(true);
    let endpoint = Endpoint::from(url.clone()).connect_timeout(CONNECT_TIMEOUT).http2_keep_alive_interval(KEEP_ALIVE);
    let channel = (endpoint.connect().await)
        .map_err(|error| Failure::not_run(format!("cannot reach the server at {url}: {}", root_cause(&error))))?;
    Ok(transport(channel.map_request(move |mut request: Request<Body>| {
        request.headers_mut().insert(TOKEN_KEY, credentials.clone());
        request
    })))
}

/// Takes only addresses to which a token may go in plain text.
fn loopback_url(server: &str) -> Result<Uri, Failure> {
    let malformed = || {
        Failure::rejected("bad_option", format!("`{server}` is not a server's address, such as http://127.0.0.1:7223"))
    };
    let url = if server.contains("://") { server.parse() } else { format!("http://{server}").parse::<Uri>() };
    let url = url.map_err(|_| malformed())?;
    let host = url.host().ok_or_else(malformed)?;
    let is_loopback = host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback());
    match url.scheme_str() {
        Some("http") if is_loopback => Ok(url),
        Some("http") => Err(Failure::not_run(format!(
            "{host} is not a loopback address, and the token would travel there in plain text; \
             reach that server through a tunnel, such as `ssh -L`"
        ))),
        Some("https") => Err(Failure::not_run("https is not supported yet; use a tunnel, such as `ssh -L`")),
        _ => Err(malformed()),
    }
}

/// The outer layers of a transport error say only "transport error".
fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_goes_to_loopback() {
        for server in ["http://127.0.0.1:1", "127.0.0.2:1", "http://[::1]:1/", "localhost:1", "http://LOCALHOST:1"] {
            assert_eq!(loopback_url(server).unwrap().port_u16(), Some(1), "{server}");
        }
    }

    #[test]
    fn a_token_goes_nowhere_else() {
        let elsewhere = [
            "http://192.0.2.1:1",
            "0.0.0.0:1",
            "http://127.0.0.1.example:1",
            "http://localhost.example",
            "http://localhost:1@host.example",
            "https://127.0.0.1:1",
        ];
        for server in elsewhere {
            assert!(matches!(loopback_url(server), Err(Failure::NotRun(_))), "{server}");
        }
        for server in ["ftp://localhost", "two words", "http://"] {
            assert!(matches!(loopback_url(server), Err(Failure::Rejected(_))), "{server}");
        }
    }
}
