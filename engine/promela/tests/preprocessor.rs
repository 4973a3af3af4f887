//! The preprocessor must give the tokens that gcc's gives.

mod support;

use std::io::Write;
use std::process::{Command, Stdio};

use racewalk_promela::preprocessed;
use racewalk_report::{Define, Input};

const CASES: &[&str] = &[
    "#define N 3\n#define M (N + 1)\nbyte a[M * N];",
    "#define x x + y\n#define y x\nx y",
    "#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)",
    "#define f(a) f(a + 1)\n#define call(m, v) m(v)\ncall(f, f(0)) f f (1)",
    "#define f(a) a\n#define open f(\nopen 1) f(f)(2)",
    "#define id(a) a\n#define self id(self\nself)",
    "#define f(a, b) <a|b>\nf((1, 2), [3) f(,) f(\n1,\n2\n)",
    "#define none() 1\n#define one(a) [a]\n#define object (a)\nnone() none( ) one() object(1)",
    "#define cat(a, b) a ## b\n#define N 1\n#define late(a, b) cat(a, b)\ncat(v, N) late(v, N) cat(, v) cat(v, ) cat(,)",
    "#define cat(a, b, c) x a##b##c y\n#define pq done\ncat(p, , q) cat(1 p, q 2, 3) cat(-, >, ) cat(, , )",
    "#define text(a) #a\n#define late(a) text(a)\n#define N 1\ntext( a  +  \"b\\n\" 'c' ) text(N) late(N N) text()",
    "#define say(format, ...) printf(format, ## __VA_ARGS__)\nsay(\"a\") say(\"b\", 1, (2, 3))",
    "#define all(...) {__VA_ARGS__}\n#define named(first, rest...) rest first\nall() all(1, 2) named(1, 2, 3)",
    "#define LONG 1 + \\\n 2 /* a\n b */ + 3 // c \\\n d\nLO\\\nNG \"LONG /* e */\" 'N'",
    "#define N 3\n1..N 1 .. N N..N 0..N-1 1.. N",
    "#define A 1\nA\n#undef A\nA\n#define A 2\nA\n  #  define B 3\nB # define C",
    "#if 0\ndon't\n#if 1\n#error no\n#else\n#bad\n#endif\n#elif 1\nyes\n#elif 1 / 0\n#else\nno\n#endif",
    "#define A\n#define B 0\n#if defined A && defined(B) && !defined(C) && !B && !C\nyes\n#endif",
    "#define F(x) (x * 2)\n#if F(3) == 6 && 0x10 == 16 && 010 == 8 && 'a' == 97 && 1UL << 40 > 1\nyes\n#endif",
    "#if (0 && 1 / 0) || (1 ? -7 / 2 == -3 : 1 / 0) && ~0 == -1 && 2 + 3 * 4 % 5 == 4 && (6 & 3 | 8 ^ 1) == 11\nyes\n#endif",
    "#if -1 < 0 && !!2 == +1 && (0 ? 1 : 0 ? 2 : 3) == 3 && 4294967296 > 1\nyes\n#else\nno\n#endif",
    "#define f(a) a\nf(1\n#ifdef f\n2\n#else\n3\n#endif\n)",
    "#define HERE __LINE__\n\nHERE __LINE__\n#\n",
    "#define EMPTY\n#define f(a) <a>\nf EMPTY (1) f(EMPTY) EMPTY",
    "#ifndef GIVEN\n#define GIVEN 1\n#endif\nGIVEN TWICE(GIVEN)",
];

fn by_gcc(source: &str) -> String {
    let mut gcc = Command::new("gcc")
        .args(["-std=gnu99", "-E", "-P", "-w", "-x", "c", "-DGIVEN=7", "-DTWICE(x)=x+x", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("gcc is installed");
    gcc.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = gcc.wait_with_output().unwrap();
    assert!(output.status.success(), "gcc refuses {source}");
    String::from_utf8(output.stdout).unwrap()
}

/// Blanks matter only in strings.
fn squeezed(text: &str) -> String {
    let parts = text.split('"').enumerate();
    parts
        .map(|(index, part)| if index % 2 == 0 { part.split_whitespace().collect() } else { part.to_owned() })
        .collect()
}

#[test]
fn expansions_are_gccs() {
    let define = |name: &str, value: &str| Define { name: name.to_owned(), value: value.to_owned() };
    for source in CASES {
        let input =
            Input { defines: vec![define("GIVEN", "7"), define("TWICE(x)", "x+x")], ..Input::single("m.pml", *source) };
        let ours = preprocessed(&input).unwrap_or_else(|| panic!("refused: {source}"));
        assert_eq!(squeezed(&ours), squeezed(&by_gcc(source)), "for {source}");
    }
}

#[test]
fn malformed_directives_are_refused_at_their_line() {
    let lines = [
        "#define",
        "#define f(a",
        "#define f(a, a) a",
        "#define f(1) a",
        "#define f(..., a) a",
        "#define f(a) #b",
        "#define a ## b",
        "#define a b ##",
        "#undef",
        "#include",
        "#include name",
        "#if\n#endif",
        "#if 1 / 0\n#endif",
        "#if (1\n#endif",
        "#if 1 2\n#endif",
        "#if defined\n#endif",
        "#ifdef\n#endif",
        "#endif",
        "#elif 1",
    ];
    for line in lines {
        let input = Input::single("m.pml", format!("init {{ skip }}\n{line}\n"));
        let diagnostic = support::refusal(racewalk_promela::translate(&input));
        assert_eq!((diagnostic.code.as_str(), diagnostic.place.unwrap().line), ("directive", 2), "for {line}");
    }
}
