//! Random pairs of a model and a formula. Most models are loops that compete for a few variables and channels, since
//! those are where cycles, fairness and reduction meet. The others are those of the general generator.

use fastrand::Rng;

use crate::text::Text;
use crate::{generate, text};

/// Statements, in groups of which each model uses some. `@` is the process's own number.
const GROUPS: [&[&str]; 9] = [
    &["g = 1 - g", "g = 0", "g = 1", "g == 0", "g == 1", "h = g", "h != g", "h = (h + 1) % 3"],
    &["l = 1 - l", "skip", "l = g", "l == 0", "own[@] = 1 - own[@]", "own[@] = 1"],
    &["b!0", "b!1", "b?l", "b?_", "b?_", "b?1"],
    &["r!0", "r!l", "r?l", "r?_", "r?0"],
    &["empty(b)", "nfull(b)", "b?[1]", "b??0", "b!!l"],
    &["timeout", "skip"],
    &["atomic { _nr_pr < 5 -> run Child() }", "skip"],
    &["atomic { g == 0 -> g = 1 }", "atomic { r?l; g = l }", "atomic { g = 1; r!1; g = 0 }", "d_step { h = 0; g = 1 }"],
    &[
        "if :: g == 1 :: else -> l = 0 fi",
        "if :: r!1 :: else fi",
        "if :: b?_ :: else -> g = 0 fi",
        "{ g == 1 } unless { h == 1 }",
    ],
];

/// Conditions, each with what a model's text must hold for it to make sense.
const ATOMS: [(&str, &str); 16] = [
    ("g == 0", ""),
    ("g == 1", ""),
    ("h == 0", ""),
    ("g == h", ""),
    ("own[0] == 1", "own[@"),
    ("own[1] == 1", "own[@"),
    ("done", "done = "),
    ("done", "done = "),
    ("len(b) > 0", "chan b "),
    ("P0@spot", "spot0"),
    ("P1[1]@spot", "spot1"),
    ("P0[0]:l == 1", "byte l"),
    ("_nr_pr > 2", "run "),
    ("np_", "progress"),
    ("enabled(1)", "unless"),
    ("timeout", "timeout"),
];

pub fn model_with_formula(seed: u64) -> Text {
    let mut rng = Rng::with_seed(seed);
    let model = if seed.is_multiple_of(4) { generate::model(seed) } else { loops(&mut rng) };
    let source = model.to_string().replace("own[0] =", "own[@").replace("own[1] =", "own[@");
    let atoms: Vec<&str> = ATOMS.iter().filter(|(_, needs)| source.contains(needs)).map(|&(atom, _)| atom).collect();
    let atoms = [(); 2].map(|()| format!("({})", atoms[rng.usize(..atoms.len())]));
    let [p, q] = &atoms;
    let formula = match rng.u8(..12) {
        0..2 => format!("<> {p}"),
        2..4 => format!("[] <> {p}"),
        4 => format!("<> [] {p}"),
        5..7 => format!("[] ({p} -> <> {q})"),
        _ => formula(&mut rng, &atoms, 3),
    };
    text![model, format!("ltl claim {{ {formula} }}\n")]
}

fn formula(rng: &mut Rng, atoms: &[String; 2], depth: u8) -> String {
    if depth == 0 || depth < 3 && rng.u8(..4) == 0 {
        return atoms[rng.usize(..2)].clone();
    }
    let left = formula(rng, atoms, depth - 1);
    match rng.usize(..15) {
        unary @ ..8 => format!("({} {left})", ["!", "X", "[]", "[]", "[]", "<>", "<>", "<>"][unary]),
        binary => format!(
            "({left} {} {})",
            ["&&", "||", "->", "<->", "U", "W", "V"][binary - 8],
            formula(rng, atoms, depth - 1)
        ),
    }
}

fn loops(rng: &mut Rng) -> Text {
    let mut pool: Vec<&str> = Vec::new();
    while pool.is_empty() {
        let shares = [55, 70, 45, 35, 10, 12, 12, 20, 20];
        pool.extend(
            GROUPS.iter().zip(shares).filter(|(_, percent)| rng.u8(..100) < *percent).flat_map(|(group, _)| *group),
        );
    }
    let globals = format!(
        "bit g, own[4]; bool done; byte h; chan b = [{}] of {{ bit }}; chan r = [0] of {{ bit }};",
        rng.u8(1..3)
    );
    let child = format!(
        "proctype Child() {{ byte l; {} }}",
        pool[rng.usize(..pool.len())].replace('@', "3").replace("run Child()", "skip")
    );
    let processes = (0..rng.usize(2..=4)).map(|pid| process(rng, &pool, pid));
    text![Text::List("\n", [globals.into(), child.into()].into_iter().chain(processes).collect()), "\n"]
}

fn process(rng: &mut Rng, pool: &[&str], pid: usize) -> Text {
    let mut labels = vec![format!("spot{pid}: spot: "), "progress: ".to_owned(), "accept: ".to_owned()];
    let mut sequence = |rng: &mut Rng, ending: &str| {
        let mut statements: Vec<Text> = Vec::new();
        for position in 0..rng.u8(1..=3) {
            let is_labelled = position > 0 && !labels.is_empty() && rng.u8(..3) == 0;
            let label = if is_labelled { labels.swap_remove(rng.usize(..labels.len())) } else { String::new() };
            statements.push((label + &pool[rng.usize(..pool.len())].replace('@', &pid.to_string())).into());
        }
        text![Text::List("; ", statements), ending]
    };
    let body = if rng.u8(..4) == 0 {
        sequence(rng, "; done = true")
    } else {
        let option = |_| {
            let ending = if rng.u8(..8) == 0 { "; break" } else { "" };
            text![":: ", sequence(rng, ending)]
        };
        text!["do\n", Text::List("\n", (0..1 + pid % 2).map(option).collect()), "\nod"]
    };
    text![format!("active proctype P{pid}() {{ byte l;\n"), body, "\n}"]
}
