//! The page's files and gRPC-web, as a browser asks for them.

use prost::Message;
use racewalk_proto::v1;
use racewalk_server::Config;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::{Rig, until_cancelled};

const LOCAL: &str = "host: localhost:1";
const CALL: &str = "POST /racewalk.v1.Checker/GetCapabilities";
const GRPC_WEB: &str = "content-type: application/grpc-web+proto";
const TOKEN: &str = "authorization: Bearer sesame";

struct Reply {
    head: String,
    body: Vec<u8>,
}

impl Reply {
    fn status(&self) -> &str {
        self.head.split(' ').nth(1).unwrap()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

/// A POST carries one empty message. With HTTP/1.0 the reply has no chunks.
async fn ask(rig: &Rig, line: &str, headers: &[&str]) -> Reply {
    let body = if line.starts_with("POST") { "\0\0\0\0\0" } else { "" };
    let request =
        format!("{line} HTTP/1.0\r\n{}\r\ncontent-length: {}\r\n\r\n{body}", headers.join("\r\n"), body.len());
    let (mut stream, mut reply) = (TcpStream::connect(rig.address).await.unwrap(), Vec::new());
    stream.write_all(request.as_bytes()).await.unwrap();
    stream.read_to_end(&mut reply).await.unwrap();
    let body = reply.split_off(reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
    Reply { head: String::from_utf8(reply).unwrap(), body }
}

#[tokio::test]
async fn the_page_has_a_strict_policy_with_a_new_nonce_each_time() {
    let rig = Rig::start(until_cancelled()).await;
    let mut nonces = Vec::new();
    for _ in 0..2 {
        let page = ask(&rig, "GET /", &[LOCAL]).await;
        let policy = page.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && policy.contains("script-src 'self';"), "{policy}");
        assert!(!["unsafe", "*", "http", "data:"].iter().any(|loose| policy.contains(loose)), "{policy}");
        let nonce = policy.split("'nonce-").nth(1).unwrap().split('\'').next().unwrap();
        assert!(str::from_utf8(&page.body).unwrap().contains(&format!("\"{nonce}\"")));
        nonces.push(nonce.to_owned());
    }
    assert_ne!(nonces[0], nonces[1]);
}

#[tokio::test]
async fn every_file_has_its_type_and_the_security_headers() {
    let rig = Rig::start(until_cancelled()).await;
    let files = [
        ("", "200", "text/html"),
        ("app.js", "200", "text/javascript"),
        ("app.css", "200", "text/css"),
        ("icon.svg", "200", "image/svg+xml"),
        ("licences.txt", "200", "text/plain"),
        ("..%2fCargo.toml", "404", "text/plain"),
    ];
    for (name, status, content_type) in files {
        let reply = ask(&rig, &format!("GET /{name}"), &[LOCAL]).await;
        assert_eq!(reply.status(), status, "{name}");
        assert!(reply.header("content-type").unwrap().starts_with(content_type) && !reply.body.is_empty(), "{name}");
        assert!(reply.header("content-security-policy").unwrap().contains("frame-ancestors 'none'"), "{name}");
        let values = ["x-content-type-options", "referrer-policy", "cross-origin-resource-policy"];
        assert_eq!(values.map(|name| reply.header(name).unwrap()), ["nosniff", "no-referrer", "same-origin"]);
    }
}

#[tokio::test]
async fn a_file_that_the_browser_has_is_not_sent_again() {
    let rig = Rig::start(until_cancelled()).await;
    let known = format!("if-none-match: {}", ask(&rig, "GET /app.js", &[LOCAL]).await.header("etag").unwrap());
    assert_eq!(ask(&rig, "GET /app.js", &[LOCAL, &known]).await.status(), "304");
    assert_eq!(ask(&rig, "GET /app.css", &[LOCAL, &known]).await.status(), "200");
}

#[tokio::test]
async fn grpc_web_needs_a_token_like_any_call() {
    let rig = Rig::start(until_cancelled()).await;
    let body = ask(&rig, CALL, &[LOCAL, GRPC_WEB, TOKEN, "sec-fetch-site: same-origin"]).await.body;
    let (message, trailers) = body[5..].split_at(u32::from_be_bytes(body[1..5].try_into().unwrap()) as usize);
    assert_eq!(v1::Capabilities::decode(message).unwrap().user, "admin");
    assert!(String::from_utf8_lossy(trailers).contains("grpc-status:0"));
    assert_eq!(ask(&rig, CALL, &[LOCAL, GRPC_WEB]).await.header("grpc-status"), Some("16"));
}

#[tokio::test]
async fn no_other_origin_is_let_in() {
    let rig = Rig::start(until_cancelled()).await;
    let origin = "origin: https://other.example";
    for site in ["sec-fetch-site: cross-site", "sec-fetch-site: same-site"] {
        assert_eq!(ask(&rig, CALL, &[LOCAL, GRPC_WEB, TOKEN, origin, site]).await.status(), "403");
    }
    let asks_first = [LOCAL, origin, "access-control-request-method: POST"];
    let preflight = ask(&rig, &CALL.replace("POST", "OPTIONS"), &asks_first).await;
    assert!(preflight.status() == "400" && !preflight.head.contains("access-control"), "{}", preflight.head);
    // A link in a mail is followed from another site.
    assert_eq!(ask(&rig, "GET /", &[LOCAL, "sec-fetch-site: cross-site"]).await.status(), "200");
}

#[tokio::test]
async fn a_local_server_answers_browsers_only_under_loopback_names() {
    let local = Rig::start(until_cancelled()).await;
    let public = Rig::start(Config { is_local: false, ..until_cancelled() }).await;
    let own = ["localhost", "127.0.0.1:80", "[::1]:80"].map(|host| (host, "200"));
    let others =
        ["other.example", "localhost.other.example", "127.0.0.1.other.example:80", ""].map(|host| (host, "421"));
    for (host, status) in own.into_iter().chain(others) {
        let headers = [&format!("host: {host}"), GRPC_WEB, TOKEN];
        for line in ["GET /", CALL] {
            assert_eq!(ask(&local, line, &headers).await.status(), status, "{host}");
            assert_eq!(ask(&public, line, &headers).await.status(), "200", "{host}");
        }
    }
}
