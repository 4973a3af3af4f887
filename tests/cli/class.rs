//! A teacher and students, each with the commands that they would type.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::daemon::Daemon;
use crate::models::{ENDLESS, RACE, SOUND};
use crate::run::{Folder, Ran};

fn mode(folder: &Folder, file: &str) -> u32 {
    fs::metadata(folder.0.path().join(file)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_class_list_becomes_tokens_that_log_in_until_revoked() {
    let teacher =
        Folder::with(&[("class.csv", "\u{feff}Name;Email\r\nOne;a@school.example\r\nTwo;b@school.example\r\n")]);
    let daemon = Daemon::start(&teacher);
    daemon.run(&teacher, "admin import class.csv --tokens t.csv --token wrong").says(4, &["not valid"]);
    daemon.run(&teacher, "admin import class.csv --tokens t.csv").says(0, &["Added 2 users"]);
    daemon.run(&teacher, "admin import class.csv --tokens t.csv").says(2, &["t.csv", "exists"]);
    daemon.run(&teacher, "admin import class.csv --tokens u.csv").says(0, &["Added 0 users", "Left 2 users"]);
    let tokens = fs::read_to_string(teacher.0.path().join("t.csv")).unwrap();
    let row = tokens.lines().find_map(|line| line.strip_prefix("b@school.example,")).unwrap();
    let (token, link) = row.split_once(',').unwrap();
    assert!(link.starts_with(&format!("{}/#invitation=", daemon.url)) && !link.contains(token), "{link}");

    let student = Folder::with(&[("m.pml", SOUND), ("token", token)]);
    student.run(&format!("login {} --token wrong", daemon.url)).says(4, &["not valid"]);
    let typed = fs::File::open(student.0.path().join("token")).unwrap();
    Ran::of(student.racewalk(&format!("login {}", daemon.url)).stdin(typed)).says(0, &["You are b@school.example"]);
    assert_eq!(
        [mode(&teacher, "t.csv"), mode(&student, "login.json"), mode(&teacher, "new/data/racewalk.db")],
        [0o600; 3]
    );
    student.check("--json m.pml").json(0);
    student.run("jobs").says(0, &["verified", "m.pml"]);
    student.run("admin users").says(4, &["only an admin"]);
    assert!(!daemon.output(&teacher, "jobs").contains("m.pml"));

    daemon.output(&teacher, "admin revoke b@school.example");
    daemon.run(&teacher, "admin users").says(0, &["revoked"]);
    student.check("--json m.pml").json(4);
    student.check("--json m.pml --server local").json(0);
    let again = daemon.output(&teacher, "admin reissue b@school.example");
    student.run(&format!("jobs --token {again}")).says(0, &["m.pml"]);
    student.run("logout").says(0, &[]);
    student.run("jobs").says(4, &["needs a server"]);
}

#[test]
fn a_job_is_submitted_with_its_includes_and_fetched_later() {
    let folder = Folder::with(&[("m.pml", "#include \"race.h\"\n"), ("race.h", RACE), ("endless.pml", ENDLESS)]);
    let daemon = Daemon::start(&folder);
    let (race, endless) = (daemon.output(&folder, "submit m.pml"), daemon.output(&folder, "submit endless.pml"));
    let watched = daemon.run(&folder, &format!("watch --json {race}")).json(1);
    assert_eq!(daemon.run(&folder, &format!("result --json {race}")).json(1), watched);
    assert_eq!(watched["checks"][0]["errors"][0]["file"], "race.h");

    daemon.run(&folder, &format!("result {endless}")).says(4, &["has not finished"]);
    daemon.run(&folder, "admin queue").says(0, &[&endless, "running"]);
    daemon.run(&folder, &format!("cancel absent {endless}")).says(4, &["absent: you have no such job"]);
    assert_eq!(daemon.run(&folder, &format!("watch --json {endless}")).json(3)["reason"], "cancelled");
    daemon.output(&folder, &format!("delete {race} {endless}"));
    assert_eq!(daemon.output(&folder, "jobs --json"), r#"{"jobs":[]}"#);
}

#[test]
fn a_client_that_is_too_fast_waits_by_itself() {
    let folder = Folder::with_model(SOUND);
    let daemon = Daemon::start_with(&folder, "--user-rate 1");
    daemon.run(&folder, &format!("cancel{}", " absent".repeat(9))).says(4, &["no such job"]);
    daemon.run(&folder, "check --json m.pml").json(0);
}

#[test]
fn a_self_signed_certificate_is_trusted_only_when_it_is_given() {
    let folder = Folder::with_model(SOUND);
    let make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
                -subj /CN=racewalk -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    Ran::of(folder.command("openssl").args(make.split_whitespace())).says(0, &[]);
    folder.run("serve --data d --tls-cert cert.pem --tls-key m.pml").says(4, &["not a certificate and its key"]);
    let daemon = Daemon::start_with(&folder, "--tls-cert cert.pem --tls-key key.pem");
    assert!(daemon.url.starts_with("https://"));
    daemon.run(&folder, "check m.pml").says(4, &["cannot reach"]);
    daemon.output(&folder, &format!("login {} --ca cert.pem", daemon.url));
    folder.check("--json m.pml").json(0);
    folder.run("jobs").says(0, &["verified"]);
}
