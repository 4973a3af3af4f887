//! Charts and graphs.

use crate::run::{Folder, Ran};

const MARKUP: &str = r#"chan c = [1] of { byte }; byte x;
active proctype p() { printf("</text><script>alert(1)</script> \\N \" &amp; \x1b"); c!3 }
active proctype q() { c?x; x < 2 && x > 0 }"#;

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let known = ["svg", "style", "defs", "marker", "polygon", "rect", "path", "text"];
    assert!(
        document.descendants().filter(|node| node.is_element()).all(|node| known.contains(&node.tag_name().name()))
    );
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|node| node.text().unwrap_or("").to_owned())
        .collect()
}

fn draw(folder: &Folder, arguments: &str) -> Ran {
    Ran::of(&mut folder.racewalk(&format!("draw m.pml {arguments}")))
}

#[test]
fn a_models_text_stays_text_in_svg() {
    let folder = Folder::with_model(MARKUP);
    folder.check("m.pml --chart c.svg").says(1, &[]);
    let chart = std::fs::read_to_string(folder.0.path().join("c.svg")).unwrap();
    assert!(texts(&chart).contains(&"c: 3".to_owned()));
    for svg in [chart, draw(&folder, "").stdout, draw(&folder, "--states").stdout] {
        assert!(texts(&svg).iter().any(|text| text.contains("printf(\"</text><script>alert(1)")), "{svg}");
    }
}

#[test]
fn a_models_text_stays_text_in_dot() {
    let folder = Folder::with_model(MARKUP);
    let label = r#"n0_0 -> n0_1 [label="printf(\"</text><script>alert(1)</script> \\\\N \\\" &amp;amp; \\x1b\")"];"#;
    draw(&folder, "--format dot").says(0, &[label, "cluster_1"]);
    draw(&folder, "--process q -o q.dot").says(0, &[]);
    let only = std::fs::read_to_string(folder.0.path().join("q.dot")).unwrap();
    assert_eq!(only.matches(" -> ").count(), 2, "{only}");
    draw(&folder, "--process r").says(2, &["no process type `r`"]);
}

#[test]
fn a_state_graph_has_every_state_and_marks_the_errors() {
    let folder = Folder::with_model("bit x; active proctype p() { x = 1 } active proctype q() { assert(x); x == 0 }");
    let dot = draw(&folder, "--states --format dot").stdout;
    assert_eq!((dot.matches(" -> ").count(), dot.matches("color=red").count()), (3, 2), "{dot}");
    draw(&Folder::with_model("int i; init { do :: i++ od }"), "--states").says(2, &["more than 500 states"]);
}
