//! SPIN's commands.

use crate::models::{ENDLESS, RACE, SOUND};
use crate::run::Folder;
use crate::shell::Shell;

const CLAIMS: &str = "\
bit x, y;
active proctype P() { do :: x = 1; x = 0 od }
active proctype Q() { y = 1; false }
ltl soon { <> y }
ltl never_x { [] !x }
";

const MESSAGES: &str = "\
mtype = { ping };
chan c = [2] of { mtype, bool };
proctype B() { mtype t; bool b; c?t, b; printf(\"got %e\\n\", t); assert(!b) }
init { c!ping, true; run B() }
";

fn shell(model: &str) -> Shell {
    Shell::new(Folder::with_model(model))
}

#[test]
fn a_failure_has_the_lines_that_people_look_for() {
    let shell = shell(RACE);
    let lines = [
        "pan:1: assertion violated ((done<2)||(total==2)) (at depth 6)\npan: wrote m.pml.trail",
        "errors: 1",
        "Search not completed",
    ];
    shell.run("spin -run m.pml").says(0, &lines);
    let lines = [
        "  1:\tproc  1 (adder:1) m.pml:4 (state 1)\t[seen = total]",
        "[done = (done+1)]",
        "spin: m.pml:7, Error: assertion violated\nspin: text of failed assertion: assert(((done<2)||(total==2)))",
        "spin: trail ends after 7 steps\n#processes: 2\n\t\ttotal = 1\n",
    ];
    shell.run("racewalk spin -t -p m.pml").says(0, &lines);
    shell.run("mv m.pml.trail kept; spin -t m.pml").says(1, &["spin: cannot find trail file"]);
    shell.run("spin -k kept -l m.pml").says(0, &["\t\tadder(1):seen = 0"]);
    shell.run("spin -DN=2 -k kept m.pml").says(1, &["made with no -D options"]);
}

#[test]
fn a_pass_never_says_violated_and_an_unfinished_search_says_so() {
    let passed = shell(SOUND).run("spinrun m.pml");
    passed.says(0, &["errors: 0", "assertion violations\t+"]);
    assert!(!passed.stdout.contains("violated") && !passed.stdout.contains("not completed"));
    shell(SOUND).run("spin -run -DNOREDUCE m.pml").says(0, &["3 states, stored", "3 transitions (= stored+matched)"]);
    shell(ENDLESS).run("spin -run -DMEMLIM=2 m.pml").says(0, &["errors: 0", "Warning: Search not completed"]);
}

#[test]
fn the_choice_of_what_to_check_is_spins() {
    let shell = shell(CLAIMS);
    shell.run("spin -run m.pml").says(0, &["acceptance cycle", "+ (soon)", "- (disabled by never claim)"]);
    shell.run("spin -t -p m.pml").says(0, &["<<<<<START OF CYCLE>>>>>\n  1:"]);
    shell.run("spin -run -f m.pml").says(0, &["errors: 0", "fairness enabled"]);
    shell.run("spin -search -ltl never_x m.pml").says(0, &["assertion violated", "errors: 1"]);
    shell.run("spin -run -safety m.pml").says(0, &["errors: 0", "requires -a flag"]);
    shell.run("spin -run -noclaim m.pml").says(0, &["errors: 0", "invalid end states\t+"]);
    shell.run("spin -run -l m.pml").says(0, &["non-progress cycle"]);
    shell.run("spin -run -ltl nothing m.pml").says(0, &["cannot find claim"]);

    let scoped =
        self::shell("byte x; init { if :: x = 1 :: x = 2 fi; assert(x == 1); false } never { do :: x != BOUND od }");
    scoped.run("spin -DBOUND=2 -run m.pml").says(0, &["errors: 0"]);
    scoped
        .run("spin -DBOUND=3 -run m.pml && spin -DBOUND=3 -t m.pml")
        .says(0, &["assertion violated (x==1)", "text of failed"]);
    scoped.run("spin -DBOUND=3 -run -noclaim -A m.pml").says(0, &["invalid end state (at"]);
    scoped.run("spin -DBOUND=3 -run -noclaim -A -E m.pml").says(0, &["errors: 0"]);
    scoped
        .run("spin -DBOUND=3 -run -noclaim -c0 -e m.pml && spin -DBOUND=3 -t2 m.pml")
        .says(0, &["errors: 2", "m.pml2.trail"]);
}

#[test]
fn pan_is_built_with_a_c_compiler_and_gets_its_flags() {
    let shell = Shell::new(Folder::with(&[("a \"b\" ??/é.pml", CLAIMS)]));
    shell
        .run("spin -a a*/*.pml && cc -o pan pan.c && ./pan -a -m100000 -w20 -N soon")
        .says(0, &["acceptance cycle", "wrote é.pml.trail"]);
    shell.run("spin -t a*/*.pml").says(0, &["START OF CYCLE"]);
    shell.run("./pan").says(0, &["errors: 0", "requires -a flag"]);
    shell
        .run("cc -O2 -DSAFETY -DNOCLAIM -DVECTORSZ=4096 -o pan pan.c && ./pan")
        .says(0, &["- (not selected)", "errors: 0"]);
    shell.run("cc -DPEG -o pan pan.c && ./pan").says(1, &["-DPEG is not supported"]);
}

#[test]
fn a_formula_becomes_a_claim_that_can_be_checked() {
    let shell = shell(&CLAIMS.replace("ltl", "// "));
    shell.run("spin -f '!([] (x -> <> !x))' > c && spin -N c -run m.pml").says(0, &["+ (never_0)", "errors: 0"]);
    shell
        .run("spin -f '!(<> y)' > c && spin -N c -run m.pml && spin -t m.pml")
        .says(0, &["acceptance cycle", "START OF CYCLE"]);
    shell.run("spin -f '<> (x > 0 && y)' > c && spin -N c -run m.pml").says(0, &["errors: 1"]);
    shell.run("spin -f '[] <>'").says(1, &["tl_spin: "]);
}

#[test]
fn a_simulation_prints_what_its_flags_ask_for() {
    let shell = shell(MESSAGES);
    shell
        .run("spin m.pml")
        .says(1, &["          got ping\nspin: m.pml:3, Error: assertion violated", "2 processes created"]);
    let lines = [
        "  1:\tproc  0 (:init::1) m.pml:4 Send ping,1\t-> queue 1 (c)",
        "\t\tqueue 1 (c): [ping,1]",
        "Recv ping,1\t<- queue 1 (c)",
        "[c?t,b]",
        "\t\tB(1):b = 1",
        "Starting B with pid 1",
    ];
    shell.run("spin -p -g -l -s -r -n7 m.pml").says(1, &lines);
    shell.run("spin -c -T m.pml").says(1, &["proc 1 = B", "  1   .   c?ping,1", "\ngot ping"]);
    shell.run("spin -u1 m.pml").says(0, &["depth-limit (-u1 steps) reached"]);

    let endless = self::shell(ENDLESS);
    assert_eq!(
        endless.run("spin -p -n5 -u3000 m.pml | sed -n 2500p").stdout,
        endless.run("spin -p -n5 m.pml | head -2500 | tail -1").stdout
    );
    self::shell(RACE)
        .run("printf '2\\nq\\n' | spin -i -p -X m.pml")
        .says(0, &["Select a statement\n\tchoice 1: proc  1", "Make Selection 2", "  1:\tproc  0"]);
}

#[test]
fn what_is_wrong_or_lacking_is_named() {
    let shell = shell("init { x = 1 }");
    shell.run("spin -a m.pml").says(1, &["spin: m.pml:1, Error: "]);
    for (arguments, option) in [("-m", "-m"), ("-J", "-J"), ("-run -q", "-q"), ("-run -link x.c", "-link")] {
        shell.run(&format!("spin {arguments} m.pml")).says(1, &[&format!("the option {option} is not supported")]);
    }
    shell.run("spin -V").says(0, &["Spin Version 6", "racewalk"]);
    shell.run("racewalk spin -V").says(0, &["Spin Version 6"]);
}

#[test]
fn no_claim_or_macro_is_dropped() {
    let plain = "byte x; active proctype A() { x = 1; x = 2 }";
    shell(plain).run("spin -f '!([] (x < 2))' -run m.pml && spin -t m.pml").says(0, &["errors: 1", "trail ends"]);
    shell(plain).run("spin -a -f '!([] (x < 2))' m.pml && cc -o pan pan.c && ./pan -a").says(0, &["errors: 1"]);
    shell(plain).run("spin -f '!([] (x < 3))' -run m.pml").says(0, &["errors: 0"]);
    let both = format!("{plain} ltl p {{ [] (x < 5) }} never {{ do :: x == 2 -> break :: else od }}");
    shell(&both).run("spin -run m.pml").says(0, &["+ (never_0)", "errors: 1"]);

    let busy = shell("bit x; init { do :: x = 1 - x od }");
    busy.run("spin -run -DNP m.pml").says(0, &["non-progress cycle (at"]);
    busy.run("spinrun -DNP m.pml").says(0, &["non-progress cycle (at"]);
    busy.run("spin -a m.pml && cc -DNP -o pan pan.c && ./pan").says(0, &["requires -l flag"]);
    let sized = shell("#ifndef NP\n#define NP 1\n#endif\nactive [NP] proctype P() { assert(_pid == 0) }");
    sized.run("spinrun -DNP=2 -DSAFETY m.pml").says(0, &["assertion violated"]);
    sized.run("spin --").says(0, &["use: spin"]);
}
