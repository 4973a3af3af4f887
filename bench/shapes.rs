//! Models of unusual shapes, each through the command line, a daemon and SPIN's own commands. All are timed from the
//! model's text to the answer, with both tools' default reductions.

use std::fmt::Write;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::measure::{Run, best_of, timed};
use crate::{Options, RACEWALK, heading, racewalk, summarise};

/// SPIN is stopped after this many seconds, which then count as its time.
const PATIENCE: &str = "60";

/// Each model, and what a user of SPIN types to get its answer at the first try.
const SHAPES: [(&str, &str); 8] = [
    ("deep_counter", "spin -run -DSAFETY -m10000100 -w24 m.pml"),
    ("wide_state", "spin -run -DSAFETY -DVECTORSZ=4096 -w18 m.pml"),
    ("many_processes", "spin -run -DSAFETY -DVECTORSZ=4096 -m100000 -w21 m.pml"),
    ("heavy_run", "spin -run -DSAFETY -w23 m.pml"),
    ("long_atomic", "spin -run -DSAFETY -m20000 -w19 m.pml"),
    ("long_text", "spin -run -DSAFETY -m1000000 -w20 m.pml"),
    ("deep_error", "spin -run -DSAFETY -m600000 -w19 m.pml; spin -t -p -g m.pml | tail -n 30"),
    (
        "twenty_claims",
        "spin -a m.pml && cc -O2 -w -o pan pan.c && for claim in $(awk '/^ltl/ { print $2 }' m.pml); do ./pan -a -w18 -m200000 -N $claim; done",
    ),
];

/// Two controllers of 2,500 stages each, in 20,000 lines.
fn long_text() -> Result<String> {
    let mut text = "byte input, output;\nbit turn;\n".to_owned();
    for own in 0..2 {
        writeln!(text, "active proctype controller{own}() {{")?;
        for stage in 0..2500 {
            let (next, test, other) = ((stage + 1) % 2500, stage % 3, 1 - own);
            writeln!(text, "end{stage}: if")?;
            writeln!(text, ":: turn == {own} && input == {test} -> output = (output + {}) % 7", stage % 5)?;
            writeln!(text, ":: turn == {own} && input != {test} -> input = (input + output) % 3")?;
            writeln!(text, "fi; if :: input = {test} :: skip fi; turn = {other}; goto end{next};")?;
        }
        writeln!(text, "}}")?;
    }
    Ok(text)
}

pub fn compare(options: &Options) -> Result<()> {
    let mut daemon = Command::new(RACEWALK).args(["serve", "--private"]).stdout(Stdio::piped()).spawn()?;
    let greeting = BufReader::new(daemon.stdout.take().context("no pipe")?).lines().next();
    let access: Value = serde_json::from_str(&greeting.context("the daemon did not start")??)?;
    let [url, token] = ["url", "token"].map(|key| access[key].as_str().unwrap_or_default());

    heading(&["SPIN, s", "check, s", "With a daemon, s", "As spin, s", "Speed of the slowest"]);
    let is_wanted = |name: &str| options.paths.is_empty() || options.paths.iter().any(|path| path == Path::new(name));
    let wanted = SHAPES.into_iter().filter(|(name, _)| is_wanted(name));
    let speeds: Result<Vec<f64>> = wanted
        .map(|(name, script)| compare_shape(name, script, &["--server", url, "--token", token], options))
        .collect();
    daemon.kill()?;
    daemon.wait()?;
    summarise("Speed", speeds?);
    Ok(())
}

fn compare_shape(name: &str, script: &str, remote: &[&str], options: &Options) -> Result<f64> {
    let (folder, file) =
        (TempDir::new()?, Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("bench/shapes/{name}.pml")));
    let (model, own_commands) = (folder.path().join("m.pml"), folder.path().join("bin"));
    fs::write(&model, if file.exists() { fs::read_to_string(file)? } else { long_text()? })?;
    fs::create_dir(&own_commands)?;
    fs::copy(RACEWALK, own_commands.join("spin"))?;
    let path = env::var_os("PATH").unwrap_or_default();
    let own_path = env::join_paths([own_commands].into_iter().chain(env::split_paths(&path)))?;
    let typed = |path: &_| -> Result<Run> {
        let mut shell = Command::new("timeout");
        shell.args([PATIENCE, "sh", "-c", script]).env("PATH", path).env("RACEWALK_SERVER", "local");
        let run = timed(shell.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1").current_dir(&folder))?;
        let has_finished = run.output.contains("errors:") && !run.output.contains("too small");
        ensure!(has_finished || run.status.code() == Some(124), "{name} did not finish:\n{}", run.output);
        Ok(run)
    };
    let (local, served) = (|| racewalk(&model, options, &[]), || racewalk(&model, options, remote));
    let runs = best_of(options.runs.into(), [&|| typed(&path), &local, &served, &|| typed(&own_path)])?;
    let [theirs, local, served, as_spin] = runs.each_ref().map(|run| run.time.as_secs_f64());
    let (speed, over) =
        (theirs / local.max(served).max(as_spin), if runs[0].status.code() == Some(124) { "over " } else { "" });
    println!("| {name} | {over}{theirs:.2} | {local:.2} | {served:.2} | {as_spin:.2} | {over}{speed:.1}x |");
    Ok(speed)
}
