//! A run as a message sequence chart.

use std::collections::{BTreeMap, HashMap};

use console::truncate_str;
use racewalk_proto::v1;

use super::svg::{Canvas, LINE, Point, box_size};
use crate::report::Counterexample;
use crate::show::words::{self, safe};

/// Of a longer run, only this many of the last steps are drawn.
const MOST_STEPS: usize = 10_000;
const WIDEST_STATEMENT: usize = 48;
const ROW: f64 = 30.0;
const GAP: f64 = 90.0;

fn label(action: &v1::Action) -> String {
    truncate_str(&safe(words::statement(action)), WIDEST_STATEMENT, "…").into_owned()
}

pub fn svg(run: &Counterexample) -> String {
    let first = run.trace.len().saturating_sub(MOST_STEPS);
    let shown: Vec<v1::Step> = run.trace.steps_from(first).collect();
    let steps = || shown.iter().zip(first as u64 + 1..);

    // Each lane is as wide as its widest box, and its line is in its middle.
    let mut lanes: BTreeMap<(u32, &str), f64> = BTreeMap::new();
    let mut widen = |pid: u32, name, text: &str| {
        let width = lanes.entry((pid, name)).or_insert_with(|| box_size(&words::process(name, pid)).0);
        *width = width.max(box_size(text).0);
    };
    run.processes.iter().for_each(|process| widen(process.pid, &process.process, ""));
    for action in steps().flat_map(|(step, _)| &step.actions) {
        widen(action.pid, &action.process, &label(action));
        action.starts.iter().for_each(|child| widen(child.pid, &child.process, ""));
    }
    let mut right = 0.0;
    for width in lanes.values_mut() {
        (*width, right) = (right + GAP + *width / 2.0, right + GAP + *width);
    }

    let (mut canvas, mut y) = (Canvas::default(), 2.0 * LINE + ROW);
    let left_out =
        if first == 0 { String::new() } else { format!(" (without its first {})", words::count(first as u64, "step")) };
    canvas.text(((right + GAP) / 2.0, LINE / 2.0), &format!("{}{left_out}", safe(&run.error.message)), "title");
    let mut sent: HashMap<u64, (Point, f64)> = HashMap::new();
    for (step, number) in steps() {
        if run.error.cycle.as_ref().is_some_and(|cycle| cycle.start + 1 == number) {
            y += ROW;
            canvas.line((0.0, y), (right, y), "dashed");
            canvas.boxed(((right + GAP) / 2.0, y), "the cycle starts", "label", "title");
        }
        canvas.text((GAP / 3.0, y + ROW), &number.to_string(), "faint");
        for (position, action) in step.actions.iter().enumerate() {
            y += ROW;
            let (centre, text) = ((lanes[&(action.pid, action.process.as_str())], y), label(action));
            let half = box_size(&text).0 / 2.0;
            let fails = step.choice.is_some_and(|choice| choice.fails) && position + 1 == step.actions.len();
            let is_key = run.error.insights.iter().any(|insight| insight.steps.contains(&number));
            let (frame, ink) = if fails { ("error", "wrong") } else { (if is_key { "key" } else { "" }, "") };
            canvas.boxed(centre, &text, frame, ink);
            if let Some(child) = &action.starts {
                arrow(
                    &mut canvas,
                    (centre, half),
                    ((lanes[&(child.pid, child.process.as_str())], y), 0.0),
                    "arrow dashed",
                );
            }
            match &action.transfer {
                Some(transfer) if transfer.sends => _ = sent.insert(transfer.id, (centre, half)),
                Some(transfer) if let Some(&from) = sent.get(&transfer.id) => {
                    let (x, y) = arrow(&mut canvas, from, (centre, half), "arrow sent");
                    let message = format!("{}: {}", transfer.channel, transfer.fields.join(", "));
                    canvas.text(
                        (x, y - LINE / 2.0),
                        &truncate_str(&safe(&message), WIDEST_STATEMENT, "…"),
                        "message haloed",
                    );
                }
                _ => {}
            }
        }
    }
    for (&(pid, name), &x) in &lanes {
        canvas.line((x, 2.0 * LINE + ROW / 2.0), (x, y + ROW), "life");
        canvas.boxed((x, 2.0 * LINE + ROW / 2.0), &words::process(name, pid), "first", "title");
    }
    canvas.finish()
}

/// Joins the sides of two boxes, each given by its centre and half its width. Gives the middle of the arrow.
fn arrow(canvas: &mut Canvas, (from, from_half): (Point, f64), (to, to_half): (Point, f64), class: &str) -> Point {
    if from.0 == to.0 {
        let (start, end, bend) =
            ((from.0 + from_half, from.1), (to.0 + to_half, to.1), from.0 + from_half.max(to_half) + GAP / 2.0);
        canvas.curve([start, (bend, from.1), (bend, to.1), end], class);
        return (bend, (from.1 + to.1) / 2.0);
    }
    let way = (to.0 - from.0).signum();
    let (start, end) = ((from.0 + way * from_half, from.1), (to.0 - way * to_half, to.1));
    canvas.line(start, end, class);
    ((start.0 + end.0) / 2.0, (start.1 + end.1) / 2.0)
}
