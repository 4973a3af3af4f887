//! Everything that a daemon answers on its port.

use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use racewalk_proto::v1::admin_server::AdminServer;
use racewalk_proto::v1::assignments_server::AssignmentsServer;
use racewalk_proto::v1::checker_server::SERVICE_NAME;
use racewalk_proto::v1::records_server::RecordsServer;
use tokio::net::TcpListener;
use tonic::metadata::MetadataMap;
use tonic::service::interceptor::InterceptedService;
use tonic::service::{Interceptor, Routes};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Code, Extensions, Request};
use tonic_health::ServingStatus;

use super::web;
use crate::checker::Calls;
use crate::{Fault, Service, metrics};

/// How long calls in flight may go on after the server has drained.
const GRACE: Duration = Duration::from_secs(2);
/// How often a quiet connection is tested, so that those of vanished clients are closed.
const KEEP_ALIVE: Duration = Duration::from_secs(60);

/// Answers calls on `listener` until `stop` completes, and then drains. `server` says whether to use TLS.
pub async fn serve_until(
    server: Server,
    listener: TcpListener,
    service: Service,
    stop: impl Future<Output = ()>,
) -> Result<(), Fault> {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(racewalk_proto::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let pages = axum::Router::new().route("/healthz", get(health_page)).route("/metrics", get(metrics_page));
    // Health needs no token, because a supervisor's probes cannot send one. A guest shows what a link holds instead.
    let calls = Routes::new(health)
        .add_service(service.guests_server())
        .add_service(InterceptedService::new(RecordsServer::new(service.clone()), service.gate()))
        .add_service(InterceptedService::new(Calls::server(service.jobs.clone()), service.gate()))
        .add_service(InterceptedService::new(AssignmentsServer::new(service.clone()), service.gate()))
        .add_service(InterceptedService::new(AdminServer::new(service.clone()), service.gate()))
        .add_service(InterceptedService::new(reflection().build_v1()?, service.gate()))
        .add_service(InterceptedService::new(reflection().build_v1alpha()?, service.gate()));
    let routes = web::with_page(calls.into_axum_router(), service.jobs.config.is_local);
    let serving = server
        .accept_http1(true)
        .http2_keepalive_interval(Some(KEEP_ALIVE))
        .add_routes(routes.merge(pages.with_state(service.clone())).into())
        .serve_with_incoming_shutdown(
            TcpIncoming::from(listener).with_nodelay(Some(true)),
            service.jobs.stopped.cancelled(),
        );
    tokio::select! {
        served = serving => Ok(served?),
        () = async {
            stop.await;
            tracing::info!("draining");
            for name in ["", SERVICE_NAME] {
                reporter.set_service_status(name, ServingStatus::NotServing).await;
            }
            service.jobs.drain().await;
            tokio::time::sleep(GRACE).await;
        } => Ok(()),
    }
}

/// For probes that cannot speak gRPC over TLS, such as those of Kubernetes.
async fn health_page(State(service): State<Service>) -> StatusCode {
    if service.jobs.runner.scheduler.is_closed() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }
}

async fn metrics_page(State(service): State<Service>, headers: HeaderMap) -> Response {
    match service.gate().call(Request::from_parts(MetadataMap::from_headers(headers), Extensions::new(), ())) {
        Ok(_) => {
            let text = service.jobs.metrics.render(&service.jobs.runner.scheduler.load());
            ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], text).into_response()
        }
        Err(refusal) if refusal.code() == Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS.into_response(),
        Err(_) => (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")]).into_response(),
    }
}
