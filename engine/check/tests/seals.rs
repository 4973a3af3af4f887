//! What a model may and may not do to a job's macros and properties.

use racewalk_report::{Control, Define, Input, Job, Outcome, Property, Report, Seal, Setting, Verdict, Words};

/// Breaks `inside <= 1` if N is 2 and `inside` can count.
const CROWD: &str = "active [N] proctype user() { inside++; critical: inside-- }";

fn report(seal: Seal, condition: &str, source: &str) -> Report {
    let macros = [("N", "2"), ("ROOM", "inside"), ("DIFFERENCE(a, b)", "a - b"), ("JOINED(a, b)", "a##b")];
    let defines = macros.map(|(name, value)| Define { name: name.to_owned(), value: value.to_owned() }).into();
    let mut job = Job { input: Input { defines, seal, ..Input::single("m.pml", source) }, ..Job::default() };
    job.options.properties = vec![Property::Safety, Property::Words(Words::Always(condition.to_owned()))];
    match racewalk_check::run(&job, &Control::default(), &|_| {}) {
        Outcome::Done(report) => report,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_trick_that_would_pass_is_rejected_with_the_reason() {
    let after = |lines: &str| format!("byte inside;\n{CROWD}\n{lines}\n");
    let tricks = [
        ("inside <= 1", format!("#define N 1\n{}", after("")), Seal::Macros, "may not redefine it"),
        (
            "inside <= 1",
            format!("#define N 2\n#undef N\nmtype = {{ N }}\n{}", after("")),
            Seal::Macros,
            "may not remove it",
        ),
        ("inside <= N - 1", after("#undef N\nbyte N = 9"), Seal::Macros, "may not remove it"),
        ("ROOM <= 1", after("#define ROOM 0"), Seal::Macros, "may not redefine it"),
        ("ROOM <= 1", after("#define inside 0"), Seal::Properties, "may not make that a macro"),
        ("JOINED(in, side) <= 1", after("#define inside 0"), Seal::Properties, "may not make that a macro"),
        ("inside <= 1", after("mtype = { inside }"), Seal::Properties, "`inside` is declared"),
        ("inside != 2", after("mtype = { inside }"), Seal::Properties, "`inside` is declared"),
        ("inside + 0 <= 1", after("mtype = { inside }"), Seal::Properties, "it is an `mtype` name"),
        ("ROOM <= 1", format!("bit inside;\n{CROWD}"), Seal::Properties, "makes this comparison true"),
        ("!(2 == inside)", format!("unsigned inside : 1;\n{CROWD}"), Seal::Properties, "makes this comparison false"),
        ("!(user[0]@critical && user[2]@critical)", after(""), Seal::Properties, "pid 2 is never a `user`"),
        (
            "!user[0]@critical",
            "active proctype user() { atomic { skip; critical: skip } }".to_owned(),
            Seal::Properties,
            "no property sees it",
        ),
    ];
    for (condition, source, seal, reason) in tricks {
        let weaker = if seal == Seal::Macros { Seal::Nothing } else { Seal::Macros };
        assert_eq!(report(weaker, condition, &source).verdict, Verdict::Verified, "{source}");
        let Report { verdict, diagnostics, .. } = report(seal, condition, &source);
        let is_told = diagnostics.iter().any(|problem| problem.code == "sealed" && problem.message.contains(reason));
        assert!(verdict == Verdict::Rejected && is_told, "{source}\n{diagnostics:#?}");
    }
}

#[test]
fn an_honest_model_is_judged_as_ever() {
    let models = [
        ("ROOM <= 1", "#ifndef N\n#define N 1\n#endif\n#define N 2\n#define OWN 1\n#undef OWN"),
        ("inside <= 1 || phase == DONE", "mtype = { BUSY, DONE }; mtype phase = BUSY"),
        ("N > 1 -> (inside <= 1 || flag == 1)", "bit flag"),
        ("inside <= 1", "ltl safety { [] true }\nnever { do :: skip od }\n/* racewalk(always): always true */"),
        // It is spelt as the sealed one is, and that one stays.
        ("DIFFERENCE(inside, 0) <= 1", "#define DIFFERENCE(b, a) a - b"),
    ];
    for (condition, more) in models {
        let Report { checks, diagnostics, .. } =
            report(Seal::Properties, condition, &format!("{more}\nbyte inside;\n{CROWD}"));
        let verdicts: Vec<Verdict> = checks.iter().map(|check| check.verdict).collect();
        assert_eq!(verdicts, [Verdict::Verified, Verdict::Violated], "{more}\n{diagnostics:#?}");
    }
}

#[test]
fn a_place_in_the_job_says_which_setting_it_is() {
    for (condition, setting) in [("absent", Setting::Property(1)), ("ROOM", Setting::Define(1))] {
        let diagnostics = report(Seal::Nothing, condition, "init { skip }").diagnostics;
        assert_eq!(diagnostics[0].place.as_ref().unwrap().setting, Some(setting));
    }
}
