//! The build without an engine.

use crate::run::Folder;

#[test]
fn it_says_that_it_needs_a_server() {
    let ran = Folder::with_model("").check("--json m.pml");
    assert!(ran.json(4)["error"].as_str().unwrap().contains("--server"));
}
