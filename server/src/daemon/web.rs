//! The web page's files, and the rules that keep other sites away from the page and its calls.
//!
//! The page sends its token in a header and has no cookie, and no response lets another origin in. So another site can
//! neither act as the user nor read an answer.

use std::sync::LazyLock;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Version, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use tonic_web::GrpcWebLayer;

use crate::token::{hexadecimal, new_secret, sha256};

macro_rules! built {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../web/dist/", $name))
    };
}

const INDEX: &str = built!("index.html");
/// The editor adds a style sheet of its own, which the policy admits by a nonce. This stands for it in [`INDEX`].
const NONCE: &str = "{nonce}";

struct Asset {
    name: &'static str,
    content_type: &'static str,
    content: &'static str,
    tag: String,
}

static ASSETS: LazyLock<[Asset; 4]> = LazyLock::new(|| {
    [
        ("app.js", "text/javascript; charset=utf-8", built!("app.js")),
        ("app.css", "text/css; charset=utf-8", built!("app.css")),
        ("icon.svg", "image/svg+xml", built!("icon.svg")),
        ("licences.txt", "text/plain; charset=utf-8", built!("licences.txt")),
    ]
    .map(|(name, content_type, content)| Asset {
        name,
        content_type,
        content,
        tag: format!("\"{}\"", hexadecimal(&sha256(content.as_bytes())[..12])),
    })
});

/// What any document of this server is held to. Trusted types without a policy leave a script no way to make markup
/// of a text.
const POLICY: &str = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// Opens `calls` to gRPC-web, and adds the page. With `is_local`, browsers must use a name of the loopback interface.
pub fn with_page(calls: Router, is_local: bool) -> Router {
    let files = Router::new().route("/", get(index)).route("/{name}", get(asset)).route_layer(from_fn(harden));
    let calls = calls.layer(GrpcWebLayer::new()).layer(from_fn(refuse_other_sites));
    calls.merge(files).layer(from_fn_with_state(is_local, refuse_other_names))
}

async fn index() -> impl IntoResponse {
    let nonce = new_secret();
    let policy =
        format!("{POLICY}; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; connect-src 'self'");
    let headers = [(header::CONTENT_SECURITY_POLICY, policy), (header::CACHE_CONTROL, "no-store".to_owned())];
    (headers, Html(INDEX.replace(NONCE, &nonce)))
}

async fn asset(Path(name): Path<String>, request: HeaderMap) -> Response {
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == name) else {
        return (StatusCode::NOT_FOUND, "There is no such page.\n").into_response();
    };
    // A browser asks each time, so it never runs an old page against a new server.
    let caching = [(header::CACHE_CONTROL, "no-cache"), (header::ETAG, &asset.tag)];
    // A proxy that compresses puts `W/` before the tag.
    if request.get(header::IF_NONE_MATCH).is_some_and(|known| known.as_bytes().ends_with(asset.tag.as_bytes())) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(header::CONTENT_TYPE, asset.content_type)], asset.content).into_response()
}

async fn harden(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    for (name, value) in HEADERS {
        response.headers_mut().entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Comparing `Origin` with `Host` would fail behind a proxy that rewrites the latter.
async fn refuse_other_sites(request: Request, next: Next) -> Response {
    if request.headers().get("sec-fetch-site").is_some_and(|site| site != "same-origin") {
        return (StatusCode::FORBIDDEN, "Only this server's own page may call it from a browser.\n").into_response();
    }
    next.run(request).await
}

/// A site can point its own name at 127.0.0.1, and so become the origin of a page there. With TLS the certificate
/// stops that. Without it browsers speak only HTTP/1, so gRPC's own clients may use any name.
async fn refuse_other_names(State(is_local): State<bool>, request: Request, next: Next) -> Response {
    if is_local && request.version() < Version::HTTP_2 && !names_loopback(request.headers()) {
        let advice = "This server answers only as localhost. To reach it through a proxy, give it --behind-proxy.\n";
        return (StatusCode::MISDIRECTED_REQUEST, advice).into_response();
    }
    next.run(request).await
}

fn names_loopback(headers: &HeaderMap) -> bool {
    let authority = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    authority.is_some_and(|authority| racewalk_proto::is_loopback(authority.host()))
}
