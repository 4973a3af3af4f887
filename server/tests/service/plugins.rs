//! The calls for editors, with the real engine.

use racewalk_proto::v1;
use racewalk_server::Config;

use crate::rig::{Rig, request};

async fn analyze(rig: &Rig, text: &str) -> v1::AnalyzeResponse {
    rig.client().analyze(v1::AnalyzeRequest { input: request(text).input, index: false }).await.unwrap().into_inner()
}

#[tokio::test]
async fn diagnostics_have_a_code_and_a_range_and_leave_no_job() {
    let rig = Rig::start(Config::default()).await;
    let diagnostics = analyze(&rig, "byte total;\ninit { totl++ }").await.diagnostics;
    let [v1::Diagnostic { code, place: Some(place), .. }] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert_eq!((code.as_str(), place.line, place.column, place.end_column), ("undeclared_name", 2, 8, 12));
    let of_nothing = analyze(&rig, "").await.diagnostics;
    assert_eq!(of_nothing[0].place.as_ref().map(|place| (place.file.as_str(), place.line)), Some(("m.pml", 1)));
    assert_eq!(analyze(&rig, "int n; init { do :: n++ od }").await, v1::AnalyzeResponse::default());
    assert_eq!(rig.jobs().await, []);
}

async fn index(rig: &Rig, text: &str) -> v1::Index {
    let request = v1::AnalyzeRequest { input: request(text).input, index: true };
    rig.client().analyze(request).await.unwrap().into_inner().index.unwrap()
}

#[tokio::test]
async fn a_model_with_errors_has_an_index() {
    let index = index(&Rig::start(Config::default()).await, "byte total;\ninit { if :: total++").await;
    let [v1::Reference { range: Some(range), symbol }] = index.references[..] else { panic!("{index:?}") };
    assert_eq!(range, v1::Range { file: 0, line: 2, column: 14, end_line: 2, end_column: 19 });
    assert_eq!((index.symbols[symbol as usize].detail.as_str(), index.truncated), ("byte total", false));
}

#[tokio::test]
async fn an_index_is_cut_to_fit_a_reply() {
    let comment = "a".repeat(1500);
    let model: String = (0..3000).map(|n| format!("byte v{n} = v{}; // {comment}\n", n.max(1) - 1)).collect();
    let index = index(&Rig::start(Config::default()).await, &model).await;
    assert!(index.truncated && (500..3000).contains(&index.symbols.len()), "{}", index.symbols.len());
    assert!(index.references.len() >= 500);
    assert!(index.references.iter().all(|reference| (reference.symbol as usize) < index.symbols.len()));
}

#[tokio::test]
async fn an_include_of_a_server_path_reads_nothing() {
    let secret = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&secret, "classified").unwrap();
    let path = secret.path().to_str().unwrap();
    let (rig, model) = (Rig::start(Config::default()).await, format!("#include \"{path}\"\n"));
    let need = v1::NeedFiles { paths: vec![path.to_owned()] };
    assert_eq!(
        analyze(&rig, &model).await,
        v1::AnalyzeResponse { need_files: Some(need.clone()), ..Default::default() }
    );
    assert_eq!(rig.outcome(&rig.submit(&model).await).await, v1::outcome::Kind::NeedFiles(need));

    let mut request = request(&model);
    request.input.as_mut().unwrap().files.push(v1::File { path: path.to_owned(), content: None });
    let id = rig.try_submit(request).await.unwrap();
    assert_eq!(rig.outcome(&id).await, crate::rig::answer(v1::Verdict::Rejected, None));
    assert!(!format!("{:?}", rig.result(&id).await.unwrap()).contains("classified"));
}

#[tokio::test]
async fn capabilities_name_the_caller_and_the_languages_that_are_taken() {
    let rig = Rig::start(Config::default()).await;
    let user = rig.new_user("user").await;
    let can = user.client().get_capabilities(v1::GetCapabilitiesRequest {}).await.unwrap().into_inner();
    assert_eq!((can.user.as_str(), can.admin, can.languages.is_empty()), ("user", false, false));
    for language in can.languages {
        let mut request = request("");
        request.input.as_mut().unwrap().language = language;
        assert!(user.try_submit(request).await.is_ok());
    }
}
