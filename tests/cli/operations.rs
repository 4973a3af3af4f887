//! Settings, logs, metrics, and the private daemon.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::daemon::Daemon;
use crate::models::SOUND;
use crate::run::{Folder, Ran, binary};

fn get(daemon: &Daemon, path: &str, token: &str) -> String {
    let (mut stream, mut reply) = (TcpStream::connect(daemon.address()).unwrap(), String::new());
    write!(stream, "GET {path} HTTP/1.0\r\nauthorization: Bearer {}\r\n\r\n", token.trim()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn flags_win_over_variables_and_those_over_the_file() {
    let folder = Folder::with(&[("etc/r.toml", "data = 'd'\nmemory = '1M'\n"), ("bad.toml", "keep = 'long'\n")]);
    let serve = |flags: &str, memory: Option<&str>| {
        let mut command = folder.racewalk(&format!("serve --config etc/r.toml {flags}"));
        Ran::of(command.envs(memory.map(|memory| ("RACEWALK_MEMORY", memory))))
    };
    serve("", None).says(4, &["there are 1 MiB"]);
    serve("", Some("2M")).says(4, &["there are 2 MiB"]);
    serve("--memory 3M", Some("2M")).says(4, &["there are 3 MiB"]);
    folder.run("serve --config bad.toml").says(4, &["bad.toml", "'long'", "--keep"]);
}

#[test]
fn no_token_is_logged_or_stored_and_no_model_is_logged() {
    let folder = Folder::with_model("init { confidential++ }");
    let daemon = Daemon::start_with(&folder, "--log trace");
    let (added, admins) = (daemon.output(&folder, "admin add --link someone"), daemon.token.clone());
    let tokens = [added.lines().next().unwrap(), added.rsplit('=').next().unwrap(), admins.trim()];
    daemon.run(&folder, &format!("check m.pml --token {}", tokens[0])).says(2, &["confidential"]);
    daemon.stop(Signal::SIGTERM);

    let log = fs::read_to_string(folder.0.path().join("log")).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    assert!(lines.iter().any(|line| line["message"] == "job finished" && line["outcome"] == "rejected"), "{log}");
    let files = ["racewalk.db", "racewalk.db-wal"].map(|name| fs::read(folder.0.path().join("new/data").join(name)));
    let stored = String::from_utf8_lossy(&files.map(Result::unwrap_or_default).concat()).into_owned();
    assert!(stored.contains("someone") && !log.contains("confidential"));
    assert!(tokens.iter().all(|token| !log.contains(token) && !stored.contains(token)));
}

#[test]
fn metrics_need_a_token_and_health_does_not() {
    let folder = Folder::with_model(SOUND);
    let daemon = Daemon::start(&folder);
    daemon.output(&folder, "check m.pml");
    assert!(get(&daemon, "/healthz", "").starts_with("HTTP/1.0 200"));
    assert!(get(&daemon, "/metrics", "wrong").starts_with("HTTP/1.0 401"));
    let metrics = get(&daemon, "/metrics", &daemon.token);
    for line in ["racewalk_jobs_finished_total{outcome=\"verified\"} 1\n", "racewalk_jobs_running{lane=\"long\"} 0\n"] {
        assert!(metrics.contains(line), "{metrics}");
    }
}

#[test]
fn a_private_daemon_says_where_it_is_and_ends_with_its_parent() {
    let folder = Folder::with_model(SOUND);
    let mut shell = folder.command("sh");
    shell.args(["-c", "\"$0\" serve --private & wait"]).arg(binary());
    let mut parent = shell.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(parent.stdout.take().unwrap()).lines();
    let place: Value = lines.next().unwrap().unwrap().parse().unwrap();
    let [url, token] = ["url", "token"].map(|field| place[field].as_str().unwrap());
    folder.check(&format!("--json m.pml --server {url} --token {token}")).json(0);
    folder.check(&format!("--json m.pml --server {url} --token wrong")).json(4);

    parent.kill().unwrap();
    parent.wait().unwrap();
    // The pipe closes when the daemon is gone.
    assert!(lines.next().is_none());
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
}
