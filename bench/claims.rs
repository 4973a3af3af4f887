//! The comparison on claims that hold, for which both tools must search everything.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::measure::best_of;
use crate::spin::{self, Goal, Pan, Reduce};
use crate::{MEGABYTE, Options, Ratios, counts, name, racewalk, racewalk_on};

pub const COLUMNS: [&str; 9] = [
    "Claim",
    "SPIN's states",
    "racewalk's",
    "SPIN, s",
    "racewalk, s",
    "Speed",
    "One thread, s",
    "SPIN, MB",
    "racewalk, MB",
];

pub fn compare(model: &Path, options: &Options) -> Result<Vec<Ratios>> {
    let flags = [Some("--json"), options.fair.then_some("--fair"), (!options.reduce).then_some("--no-reduce")];
    let flags: Vec<&str> = flags.into_iter().flatten().collect();
    let report: Value = serde_json::from_str(&racewalk(model, options, &flags)?.output)?;
    let checks = report["checks"].as_array().context("racewalk gave no checks")?;
    let holding = checks.iter().filter(|check| check["verdict"] == "verified" && check["name"] != "safety");
    holding.map(|check| compare_claim(model, check, &flags, options)).collect()
}

fn compare_claim(model: &Path, check: &Value, flags: &[&str], options: &Options) -> Result<Ratios> {
    let (claim, states) = check["name"].as_str().zip(check["states"].as_u64()).context("racewalk gave no counts")?;
    let arguments = [flags, &["--claim", claim]].concat();
    let reduce = if options.reduce { Reduce::Default } else { Reduce::Nothing };
    let pan = Pan::prepare(model, Goal::Claim { name: claim, fair: options.fair }, reduce, states)?;
    let (parallel, alone) = (|| racewalk(model, options, &arguments), || racewalk_on(Some(1), model, &arguments));
    let [theirs, ours, alone] = best_of(options.runs.into(), [&|| pan.run(), &parallel, &alone])?;
    ensure!(theirs.output.contains("errors: 0"), "SPIN says that {claim} does not hold:\n{}", theirs.output);

    let [theirs_s, ours_s, alone_s] = [&theirs, &ours, &alone].map(|run| run.time.as_secs_f64());
    let [theirs_mb, ours_mb] = [&theirs, &ours].map(|run| run.memory as f64 / MEGABYTE);
    let (speed, their_states, our_states) = (theirs_s / ours_s, spin::counts(&theirs)?.states, counts(&ours)?.states);
    println!(
        "| {} | {claim} | {their_states} | {our_states} | {theirs_s:.2} | {ours_s:.3} | {speed:.1}x | {alone_s:.3} | {theirs_mb:.0} | {ours_mb:.0} |",
        name(model)
    );
    Ok(Ratios { speed, memory: Some(theirs_mb / ours_mb), scaling: Some(alone_s / ours_s) })
}
