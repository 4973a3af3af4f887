//! `racewalk serve`: the service on a TCP port.

use std::error::Error;
use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use racewalk_proto::v1::checker_server::CheckerServer;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use crate::{Config, Service, Token};

/// How long calls in flight may go on after the server is told to stop.
const GRACE: Duration = Duration::from_secs(2);

/// The options of `racewalk serve`.
#[derive(Debug, clap::Args)]
pub struct ServeArgs {
    /// A loopback address and a port; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7223", value_parser = loopback_address)]
    listen: SocketAddr,

    /// The server's own folder; clients need the token in DIR/admin.token
    #[arg(long, value_name = "DIR")]
    data: PathBuf,

    /// How many jobs run at once; by default each gets an equal share of the memory
    #[arg(long, value_name = "N", default_value_t = Config::default().running_jobs)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1024))]
    jobs: u32,
}

/// Runs the daemon until SIGINT or SIGTERM.
#[tokio::main]
pub async fn serve(args: ServeArgs) -> Result<(), Box<dyn Error>> {
    let stop = stop_signal()?;
    let token_path = args.data.join("admin.token");
    let token = std::fs::create_dir_all(&args.data)
        .and_then(|()| Token::load_or_create(&token_path))
        .map_err(|error| format!("cannot use {}: {error}", token_path.display()))?;
    let listener =
        TcpListener::bind(args.listen).await.map_err(|error| format!("cannot listen on {}: {error}", args.listen))?;

    let mut config = Config { running_jobs: args.jobs, ..Config::default() };
    // Measured once, while no job runs. Some is kept back for the requests and results that the server holds.
    let free = racewalk_check::default_memory();
    let held = (config.unfinished.bytes + config.finished.bytes) as u64;
    config.memory = Some(free - held.min(free / 4));

    let address = listener.local_addr()?;
    // A daemon whose output nobody reads still serves.
    _ = writeln!(io::stdout(), "listening on http://{address}\nthe token is in {}", token_path.display());
    serve_until(listener, Service::new(config), token, stop).await
}

/// Answers calls on `listener` until `stop` completes.
pub async fn serve_until(
    listener: TcpListener,
    service: Service,
    token: Token,
    stop: impl Future<Output = ()>,
) -> Result<(), Box<dyn Error>> {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<CheckerServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(racewalk_proto::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let stopping = Notify::new();
    let serving = Server::builder()
        // Health alone needs no token, because a supervisor's probes cannot send one.
        .add_service(health)
        .add_service(InterceptedService::new(service.clone().into_grpc(), token.clone()))
        .add_service(InterceptedService::new(reflection().build_v1()?, token.clone()))
        .add_service(InterceptedService::new(reflection().build_v1alpha()?, token))
        .serve_with_incoming_shutdown(TcpIncoming::from(listener).with_nodelay(Some(true)), stopping.notified());
    tokio::select! {
        served = serving => Ok(served?),
        () = async {
            stop.await;
            service.shut_down();
            stopping.notify_one();
            tokio::time::sleep(GRACE).await;
        } => Ok(()),
    }
}

/// The handlers are in place when this returns, so that a signal sent as soon as the address is printed is not lost.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

fn loopback_address(text: &str) -> Result<SocketAddr, String> {
    let address = text.to_socket_addrs().ok().and_then(|addresses| addresses.min());
    match address {
        Some(address) if address.ip().is_loopback() => Ok(address),
        Some(_) => Err("the server has no TLS, so it listens only on a loopback address such as 127.0.0.1".to_owned()),
        None => Err("expected an address and a port, such as 127.0.0.1:7223".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::loopback_address;

    #[test]
    fn only_loopback_addresses_are_taken() {
        for address in ["127.0.0.1:0", "127.8.9.1:7223", "[::1]:80"] {
            assert_eq!(loopback_address(address), Ok(address.parse().unwrap()));
        }
        for address in ["0.0.0.0:7223", "[::]:7223", "192.0.2.1:7223"] {
            assert!(loopback_address(address).unwrap_err().contains("only on a loopback address"), "{address}");
        }
        assert!(loopback_address("7223").unwrap_err().contains("an address and a port"));
    }
}
