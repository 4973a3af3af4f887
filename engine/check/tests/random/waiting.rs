//! Random models of short processes that wake one another, which is where stubborn sets differ from ample ones. The general
//! generator's processes share too much for that.

use fastrand::Rng;

use crate::text;
use crate::text::Text;

/// `A` and `B` stand for variables, `R` and `S` for rendezvous channels, and `Q` for one with room for a message.
const STATEMENTS: [&str; 34] = [
    "A = 1",
    "A = 1",
    "A = 1",
    "A = 0",
    "A = B",
    "A == 1",
    "A == 1",
    "A == 1",
    "assert(A == 0)",
    "assert(A == 1)",
    "assert(A == B)",
    "R!1",
    "R!A",
    "R?_",
    "R?A",
    "R?eval(A)",
    "Q!A",
    "Q?A",
    "Q?1",
    "nempty(Q)",
    "timeout",
    "atomic { A == 1 -> B = 1 }",
    "atomic { A = 1; R!B }",
    "atomic { R?_; assert(A == 0); B = 1 }",
    "atomic { R?A; S!1 }",
    "atomic { R?_; Q!1 }",
    "atomic { A == 1 -> run Child() }",
    "if :: R!1 :: else -> A = 1 fi",
    "if :: R?_ -> A = 1 :: B == 1 fi",
    "if :: Q?_ :: R?_ -> assert(A) fi",
    "if :: A == 1 :: else -> B = 1 fi",
    "{ A == 1 } unless { R?B }",
    "{ R!0 } unless { A == 1 }",
    "do :: R?A :: B == 1 -> break od",
];

pub fn model(seed: u64) -> Text {
    let mut rng = Rng::with_seed(seed);
    let mut body = |most: usize, starts: bool| {
        let mut statements = Vec::new();
        for _ in 0..rng.usize(1..=most) {
            let form = STATEMENTS[rng.usize(..STATEMENTS.len())];
            let choose = |letter: char| match letter {
                'A' | 'B' => format!("v{}", rng.u8(..4)),
                'R' | 'S' => format!("r{}", rng.u8(..2)),
                'Q' => "q".to_owned(),
                other => other.to_string(),
            };
            let form = if starts || !form.contains("run") { form } else { "A = 1" };
            statements.push(Text::from(form.chars().map(choose).collect::<String>()));
        }
        Text::List(";\n", statements)
    };
    let child = text!["proctype Child() {\n", body(2, false), "\n}\n"];
    let processes =
        (0..3 + seed % 3).map(|number| text![format!("active proctype P{number}() {{\n"), body(4, true), "\n}\n"]);
    let globals = "bit v0, v1, v2, v3; chan r0 = [0] of { bit }; chan r1 = [0] of { bit }; chan q = [1] of { bit };\n";
    text![globals, child, Text::List("", processes.collect())]
}
