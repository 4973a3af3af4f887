//! How jobs end, and results of any size.

use prost::Message;
use racewalk_proto::v1::result_part::Kind as Part;
use racewalk_proto::v1::{self, outcome};
use racewalk_report::{Action, Change, Check, Error, ErrorKind, Outcome, Place, Statement, Step, Verdict};

use crate::rig::{Rig, answer, check, done, request, scripted, text};

/// The parts that follow the outcome, the check and the error.
async fn steps_received(trace: Vec<Step>) -> Vec<v1::Step> {
    let rig = Rig::start(scripted(move |_, _, _| {
        let (message, place, trace) = (String::new(), Place::default(), trace.clone());
        let error = Error {
            kind: ErrorKind::Assertion,
            message,
            place,
            trace,
            shortest: true,
            cycle: None,
            insights: Vec::new(),
            model_digest: String::new(),
            values: vec![],
            processes: vec![],
        };
        done(Check { errors: vec![error], ..check(Verdict::Violated) })
    }))
    .await;
    let id = rig.submit("").await;
    assert_eq!(rig.outcome(&id).await, answer(v1::Verdict::Violated, None));
    let parts = rig.result(&id).await.unwrap();
    assert!(matches!(&parts[2], Part::Error(error) if error.steps as usize == parts.len() - 3));
    parts
        .into_iter()
        .filter_map(|part| if let Part::Step(step) = part { v1::Step::decode(step).ok() } else { None })
        .collect()
}

fn action(line: u32, statement_bytes: usize) -> Action {
    let statement = Statement { line, text: "é".repeat(statement_bytes / 2), ..Statement::default() };
    Action { statement: statement.into(), ..Action::default() }
}

#[tokio::test]
async fn a_trace_may_be_far_longer_than_a_message() {
    let trace = (0..200_000).map(|line| Step { actions: vec![action(line, 80)], ..Step::default() });
    let steps = steps_received(trace.collect()).await;
    assert!(steps.iter().map(|step| step.actions[0].line).eq(0..200_000));
}

#[tokio::test]
async fn a_step_too_large_for_a_message_keeps_its_end_and_counts_the_rest() {
    let changes = vec![Change { name: "x".repeat(100).into(), ..Change::default() }; 100_000];
    let mut actions: Vec<_> = (0..10_000).map(|line| action(line, 1000)).collect();
    actions.push(Action { changes, ..action(10_000, 5 << 20) });
    let step = steps_received(vec![Step { actions, omitted: 7, ..Step::default() }]).await.remove(0);

    assert_eq!(step.actions.len() as u64 + step.omitted, 10_008);
    let last = step.actions.last().unwrap();
    assert_eq!((last.line, last.changes.len() as u64 + last.omitted_changes), (10_000, 100_000));
    assert!(last.statement.ends_with("é…"));
}

#[tokio::test]
async fn the_server_asks_for_files_and_takes_word_that_they_are_missing() {
    let rig = Rig::start(scripted(|job, _, _| match job.input.files.get("a.h") {
        None => Outcome::NeedFiles(vec!["a.h".to_owned()]),
        Some(content) => Outcome::Failed(format!("{content:?}")),
    }))
    .await;
    let paths = vec!["a.h".to_owned()];
    assert_eq!(rig.outcome(&rig.submit("").await).await, outcome::Kind::NeedFiles(v1::NeedFiles { paths }));
    for (content, seen) in [(None, "None"), (Some(Vec::new()), "Some([])")] {
        let mut request = request("");
        request.input.as_mut().unwrap().files.push(v1::File { path: "a.h".to_owned(), content });
        assert_eq!(rig.outcome(&rig.try_submit(request).await.unwrap()).await, outcome::Kind::Failure(seen.to_owned()));
    }
}

#[tokio::test]
async fn a_panic_fails_its_job_alone() {
    let engine = scripted(|job, _, _| match text(job) {
        "" => done(check(Verdict::Verified)),
        text => panic!("{text}"),
    });
    let rig = Rig::start(engine).await;
    let [broken, sound] = [rig.submit("oops").await, rig.submit("").await];
    assert_eq!(rig.outcome(&broken).await, outcome::Kind::Failure("internal error: oops".to_owned()));
    assert_eq!(rig.outcome(&sound).await, answer(v1::Verdict::Verified, None));
}

#[tokio::test]
async fn the_engine_takes_large_models_and_has_a_deep_stack() {
    let rig = Rig::start(scripted(|job, _, _| {
        let frame = [0_u8; 16 << 20];
        Outcome::Failed((text(job).len() + std::hint::black_box(&frame).len()).to_string())
    }))
    .await;
    let id = rig.submit(&" ".repeat(16 << 20)).await;
    assert_eq!(rig.outcome(&id).await, outcome::Kind::Failure((32 << 20).to_string()));
}
