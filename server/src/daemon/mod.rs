//! `racewalk serve`: the service on a TCP port.

mod routes;
mod settings;
mod stop;
mod web;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use tokio::net::TcpListener;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tracing::Level;

pub use self::routes::serve_until;
pub use self::settings::ServeArgs;
use crate::{Fault, Service, token};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Runs the daemon until SIGINT or SIGTERM.
#[tokio::main]
pub async fn serve(args: ServeArgs) -> Result<(), Fault> {
    let args = args.with_file()?;
    let level = args.log.unwrap_or(if args.private { Level::WARN } else { Level::INFO });
    // The libraries' finer levels can quote what they carry.
    let log = tracing_subscriber::fmt().json().flatten_event(true).with_max_level(level.min(Level::INFO));
    log.with_target(false).with_writer(io::stderr).log_internal_errors(false).try_init()?;
    raise_open_file_limit();
    if args.private { serve_parent(&args).await } else { serve_users(&args).await }
}

async fn serve_users(args: &ServeArgs) -> Result<(), Fault> {
    let stop = stop::signal()?;
    let data = args.data.as_deref().ok_or("the server needs a folder of its own: give --data DIR")?;
    args.check_exposure()?;
    let (server, scheme) = transport(args)?;
    let config = args.service(Some(data.join("racewalk.db")))?;
    let listener = listen(args.listen).await?;
    let _lock = claim(data).map_err(|error| cannot_use(data, error))?;
    let token_path = data.join("admin.token");
    let token = token::load_or_create(&token_path).map_err(|error| cannot_use(&token_path, error))?;
    let service = Service::open(config, &token)?;

    let url = format!("{scheme}://{}", listener.local_addr()?);
    tracing::info!(url, version = env!("CARGO_PKG_VERSION"), "listening");
    // A daemon whose output nobody reads still serves.
    _ = writeln!(io::stdout(), "listening on {url}\nthe token is in {}", token_path.display());
    serve_until(server, listener, service, stop).await
}

async fn serve_parent(args: &ServeArgs) -> Result<(), Fault> {
    let (signal, orphaned) = (stop::signal()?, stop::orphaned());
    let (listener, token) = (listen((Ipv4Addr::LOCALHOST, 0).into()).await?, token::new_token());
    let service = Service::open(args.service(None)?, &token)?;
    let url = format!("http://{}", listener.local_addr()?);
    // This fails if the parent has died already, and taken its end of the pipe with it.
    writeln!(io::stdout(), "{}", serde_json::json!({ "url": url, "token": token }))?;
    let stop = async {
        tokio::select! {
            () = signal => {}
            () = orphaned => {}
        }
    };
    serve_until(Server::builder(), listener, service, stop).await
}

async fn listen(address: SocketAddr) -> Result<TcpListener, String> {
    TcpListener::bind(address).await.map_err(|error| format!("cannot listen on {address}: {error}"))
}

/// A server with or without TLS, and the scheme of its URL.
fn transport(args: &ServeArgs) -> Result<(Server, &'static str), Fault> {
    let (certificate, key) = match (&args.tls_cert, &args.tls_key) {
        (Some(certificate), Some(key)) => (certificate, key),
        (None, None) => return Ok((Server::builder(), "http")),
        _ => return Err("--tls-cert and --tls-key go together".into()),
    };
    let read = |path| fs::read(path).map_err(|error| cannot_use(path, error));
    let tls = ServerTlsConfig::new().identity(Identity::from_pem(read(certificate)?, read(key)?));
    let server = Server::builder().tls_config(tls.timeout(HANDSHAKE_TIMEOUT)).map_err(|error| {
        let cause = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
        format!("{} and {} are not a certificate and its key in PEM: {cause}", certificate.display(), key.display())
    })?;
    Ok((server, "https"))
}

/// Makes the data folder, and keeps other daemons out of it, which would run its jobs a second time.
fn claim(data: &Path) -> io::Result<File> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(data)?;
    let lock = File::create(data.join("lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another server is using it")),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn cannot_use(path: &Path, error: io::Error) -> String {
    format!("cannot use {}: {error}", path.display())
}

/// The usual soft limit of 1,024 would be used up by a large class's connections.
fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    }
}
