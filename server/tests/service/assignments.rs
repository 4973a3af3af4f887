//! Assignments: their terms, the marks, and what is kept.

use std::time::{Duration, SystemTime};

use futures_util::TryStreamExt;
use racewalk_proto::v1::{self, Mark, property::Kind};
use racewalk_report::{Check, Outcome, Reason, Seal, Verdict};
use racewalk_server::{Config, Quotas};
use tempfile::TempDir;
use tonic::Code;

use crate::rig::{Rig, answer_to_task, check, done, scripted, terms, text, until_cancelled};
use crate::store::start_in;

const GOOD: &str = "byte x; init { x = 1 }";
const BAD: &str = "byte x; init { x = 9 }";

/// A teacher who has set the task, and a student.
async fn class(teacher: Rig) -> (Rig, Rig) {
    teacher.classroom().set_assignment(terms()).await.unwrap();
    let student = teacher.new_user("student").await;
    (teacher, student)
}

impl Rig {
    /// Waits until it is marked.
    async fn hand_in(&self, text: &str) -> v1::HandInResponse {
        let receipt = self.classroom().hand_in(answer_to_task(text)).await.unwrap().into_inner();
        self.outcome(&receipt.job_id).await;
        receipt
    }

    async fn attempts(&self) -> Vec<v1::Attempt> {
        let request = v1::ListAttemptsRequest { assignment: "TASK".to_owned() };
        self.classroom().list_attempts(request).await.unwrap().into_inner().try_collect().await.unwrap()
    }

    /// Each student, with the number and the mark of their latest attempt.
    async fn marks(&self, until: Option<prost_types::Timestamp>) -> Vec<String> {
        let marks =
            self.classroom().list_marks(v1::ListMarksRequest { assignment: terms().name, until }).await.unwrap();
        let describe = |v1::StudentMark { student, latest }| match latest {
            Some(attempt) => format!("{student} {} {:?}", attempt.number, attempt.mark()),
            None => student,
        };
        marks.into_inner().map_ok(describe).try_collect().await.unwrap()
    }

    pub async fn stored_bytes(&self) -> u64 {
        let users = self.admin().list_users(v1::ListUsersRequest {}).await.unwrap().into_inner();
        users.try_fold(0, async |sum, user| Ok(sum + user.stored_bytes)).await.unwrap()
    }
}

#[tokio::test]
async fn the_last_hand_in_up_to_a_time_counts_and_every_student_has_an_entry() {
    let (teacher, student) = class(Rig::start(Config::default()).await).await;
    let (absent, began) = (teacher.new_user("absent").await, SystemTime::now() - Duration::from_millis(1));
    teacher.hand_in(GOOD).await;
    let first = student.hand_in(BAD).await;
    tokio::time::sleep(Duration::from_millis(2)).await;
    let second = student.hand_in(GOOD).await;
    assert!((began..SystemTime::now()).contains(&first.received.unwrap().try_into().unwrap()));

    assert_eq!(teacher.marks(None).await, ["absent", "student 2 Passed"]);
    assert_eq!(teacher.marks(first.received).await, ["absent", "student 1 Failed"]);
    assert_eq!(teacher.marks(Some(began.into())).await, ["absent", "student"]);
    let own = student.attempts().await;
    assert_eq!(own.iter().map(|attempt| &attempt.job_id).collect::<Vec<_>>(), [&first.job_id, &second.job_id]);
    assert_eq!((own[0].received, &*own[0].reason), (first.received, "always x < 9: `x < 9` is not always true"));
    assert_eq!(own[0].verdicts().collect::<Vec<_>>(), [v1::Verdict::Violated]);
    assert_eq!(absent.attempts().await, []);
}

#[tokio::test]
async fn a_limit_on_states_fails_a_model_and_the_servers_own_limits_do_not() {
    let engine = scripted(|job, _, _| {
        assert_eq!((job.input.seal, job.limits.max_states, job.limits.threads), (Seal::Properties, Some(100), Some(1)));
        assert_eq!(job.limits.timeout, Some(Duration::from_secs(900)));
        match Reason::ALL.iter().find(|reason| reason.name() == text(job)) {
            Some(&reason) => done(Check { reason: Some(reason), ..check(Verdict::Incomplete) }),
            None => Outcome::NeedFiles(vec!["x.h".to_owned()]),
        }
    });
    let [default_timeout, max_timeout] = [1, 900].map(|seconds| Some(Duration::from_secs(seconds)));
    let (_teacher, student) = class(Rig::start(Config { default_timeout, max_timeout, ..engine }).await).await;
    for (text, mark, reason) in [
        ("states", Mark::Failed, "more states than the assignment allows"),
        ("vacuous", Mark::Failed, "never true"),
        ("time", Mark::Unmarked, "stopped (time)"),
        ("memory", Mark::Unmarked, "stopped (memory)"),
        ("#include", Mark::Unmarked, "it lacks x.h"),
    ] {
        student.hand_in(text).await;
        let attempt = student.attempts().await.pop().unwrap();
        assert!(attempt.mark() == mark && attempt.reason.contains(reason), "{attempt:?}");
    }
}

#[tokio::test]
async fn a_hand_in_outlives_jobs_and_restarts_and_cannot_be_deleted() {
    let (folder, config) =
        (TempDir::new().unwrap(), || Config { keep: Some(Duration::from_millis(1)), ..until_cancelled() });
    let (mut teacher, student) = class(start_in(&folder, config()).await).await;
    let kept = student.hand_in("0").await.job_id;
    student.submit("0").await;
    while student.jobs().await.len() > 1 {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert_eq!(student.delete(&kept).await.unwrap_err().code(), Code::FailedPrecondition);
    let unfinished = student.classroom().hand_in(answer_to_task("1")).await.unwrap().into_inner().job_id;
    let before = student.attempts().await;
    assert_eq!(before.iter().map(v1::Attempt::mark).collect::<Vec<_>>(), [Mark::Passed, Mark::Pending]);
    teacher.stop().await.unwrap();

    let teacher = start_in(&folder, config()).await;
    let student = teacher.showing(student.showing.0.as_deref());
    assert_eq!(student.attempts().await, before);
    student.result(&kept).await.unwrap();
    for reader in [&teacher, &student] {
        let solution = reader.classroom().get_solution(v1::GetSolutionRequest { job_id: kept.clone() }).await.unwrap();
        assert_eq!(Some(solution.into_inner()), answer_to_task("0").solution);
    }
    student.cancel(&unfinished).await;
}

#[tokio::test]
async fn the_terms_stay_once_a_student_has_handed_in() {
    let (teacher, student) = class(Rig::start(Config::default()).await).await;
    let delete = async |discard_hand_ins| {
        teacher
            .classroom()
            .delete_assignment(v1::DeleteAssignmentRequest { assignment: terms().name, discard_hand_ins })
            .await
    };
    let trial = teacher.hand_in(GOOD).await.job_id;
    teacher.classroom().set_assignment(v1::Assignment { max_states: 7, ..terms() }).await.unwrap();
    assert_eq!(teacher.attempts().await, []);
    let handed_in = student.hand_in(GOOD).await.job_id;
    let respelt = v1::Assignment { name: "Task".to_owned(), ..terms() };
    assert_eq!(teacher.classroom().set_assignment(respelt).await.unwrap_err().code(), Code::FailedPrecondition);
    assert_eq!(delete(false).await.unwrap_err().code(), Code::FailedPrecondition);
    let mut listed = student.classroom().list_assignments(v1::ListAssignmentsRequest {}).await.unwrap().into_inner();
    assert_eq!(listed.message().await.unwrap().unwrap().max_states, 7);

    delete(true).await.unwrap();
    assert_eq!(student.classroom().hand_in(answer_to_task(GOOD)).await.unwrap_err().code(), Code::NotFound);
    student.delete(&handed_in).await.unwrap();
    teacher.delete(&trial).await.unwrap();
    assert_eq!(teacher.stored_bytes().await, 0);
}

#[tokio::test]
async fn a_repeated_call_hands_in_once_and_sizes_are_bounded() {
    let quotas = Quotas { stored_bytes: 100_000, ..Quotas::default() };
    let (teacher, student) = class(Rig::start(Config { quotas, ..Config::default() }).await).await;
    let hand_in = async |request| {
        student.classroom().hand_in(request).await.map(tonic::Response::into_inner).map_err(|refusal| refusal.code())
    };
    let once = v1::HandInRequest { request_id: "once".to_owned(), ..answer_to_task(GOOD) };
    assert_eq!(hand_in(once.clone()).await.unwrap(), hand_in(once.clone()).await.unwrap());
    teacher.classroom().set_assignment(v1::Assignment { name: "twin".to_owned(), ..terms() }).await.unwrap();
    assert_eq!(hand_in(v1::HandInRequest { assignment: "twin".to_owned(), ..once }).await, Err(Code::AlreadyExists));

    assert_eq!(hand_in(v1::HandInRequest { solution: None, ..answer_to_task("") }).await, Err(Code::InvalidArgument));
    assert_eq!(hand_in(answer_to_task(&" ".repeat(1 << 20))).await, Err(Code::OutOfRange));
    student.hand_in(&" ".repeat(60_000)).await;
    assert_eq!(hand_in(answer_to_task(&" ".repeat(60_000))).await, Err(Code::ResourceExhausted));
    assert_eq!(student.attempts().await.len(), 2);
}

#[tokio::test]
async fn terms_that_could_not_be_held_to_are_refused() {
    type Spoil = fn(&mut v1::Assignment);
    let cases: [(Spoil, &str); 8] = [
        (|terms| terms.name = "../x".to_owned(), "a name has"),
        (|terms| terms.language = "smv".to_owned(), "not supported"),
        (|terms| terms.max_states = 0, "a limit on states"),
        (|terms| terms.properties.clear(), "needs a property"),
        (|terms| terms.properties.extend_from_within(..), "twice"),
        (|terms| terms.properties[0].kind = Some(Kind::Claim("own".to_owned())), "students would write"),
        (|terms| terms.properties[0].kind = Some(Kind::AcceptCycles(v1::AcceptCycles {})), "students would write"),
        (|terms| terms.properties[0].kind = Some(Kind::Never("x".repeat(300_000))), "at most 256 KiB"),
    ];
    let teacher = Rig::start(Config::default()).await;
    for (spoil, expected) in cases {
        let mut terms = terms();
        spoil(&mut terms);
        let status = teacher.classroom().set_assignment(terms).await.unwrap_err();
        assert!(status.code() == Code::InvalidArgument && status.message().contains(expected), "{status}");
    }
}
