//! States and time against a sweep's macro, on logarithmic scales.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{Judged, Results};
use crate::batch::cases::Case;
use crate::export::svg::{Canvas, LINE, Point, box_size};
use crate::show::words;

const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 280.0;
/// Room for the figures on an axis, and for a title.
const BORDER: f64 = 110.0;
const MOST_TICKS: usize = 12;
/// What the points of each series are marked with. Series beyond these are left out.
const MARKS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// For each value of the macro, the states and the milliseconds.
type Series = BTreeMap<i64, [f64; 2]>;

/// The first swept macro whose value is a number.
pub fn parameter(case: &Case) -> Option<(String, i64)> {
    case.swept().into_iter().find_map(|define| Some((define.name, define.value.parse().ok()?)))
}

pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let (mut all, mut axis) = (BTreeMap::<String, Series>::new(), None);
    for judged in results.each() {
        let Judged { case, row, .. } = judged?;
        let Some((name, value)) = parameter(case) else { continue };
        let (series, is_on_axis) = (case.name(Some(&name)), *axis.get_or_insert_with(|| name.clone()) == name);
        // A search that was cut short shows the limit, and not the model.
        let has_ended = matches!(row.verdict.as_str(), "verified" | "violated");
        if is_on_axis && has_ended && (all.len() < MARKS.len() || all.contains_key(&series)) {
            all.entry(series).or_default().insert(value, [row.states as f64, row.seconds * 1000.0]);
        }
    }
    let (mut canvas, axis) = (Canvas::default(), axis.unwrap_or_default());
    for (figure, title) in ["states", "milliseconds"].into_iter().enumerate() {
        let corner = (BORDER + figure as f64 * (WIDTH + BORDER), 2.0 * LINE);
        canvas.text((corner.0 + WIDTH / 2.0, LINE / 2.0), title, "title");
        canvas.text((corner.0 + WIDTH / 2.0, corner.1 + HEIGHT + 2.5 * LINE), &axis, "title");
        panel(&mut canvas, corner, &all, figure);
    }
    for (position, (name, mark)) in all.keys().zip(MARKS.chars()).enumerate() {
        let text = format!("{mark}: {name}");
        canvas.text((BORDER + box_size(&text).0 / 2.0, HEIGHT + (6 + position) as f64 * LINE), &text, "");
    }
    out.write_all(canvas.finish().as_bytes())
}

fn panel(canvas: &mut Canvas, (left, top): Point, all: &BTreeMap<String, Series>, figure: usize) {
    let mut values: Vec<i64> = all.values().flat_map(|series| series.keys().copied()).collect();
    values.sort_unstable();
    values.dedup();
    let (Some(&first), Some(&last)) = (values.first(), values.last()) else { return };
    let power = |figures: &[f64; 2]| figures[figure].max(1.0).log10();
    let decades = all.values().flat_map(Series::values).map(power).fold(1.0, f64::max).ceil();
    let x = |value: i64| {
        left + LINE + (WIDTH - 2.0 * LINE) * (value as f64 - first as f64) / (last as f64 - first as f64).max(1.0)
    };
    let y = |power: f64| top + HEIGHT * (1.0 - power / decades);
    for decade in 0..=decades as u32 {
        let (text, y) = (words::number(10_u64.saturating_pow(decade)), y(decade.into()));
        canvas.line((left, y), (left + WIDTH, y), "life");
        canvas.text((left - box_size(&text).0 / 2.0, y), &text, "faint");
    }
    for &value in values.iter().step_by(values.len().div_ceil(MOST_TICKS)) {
        canvas.text((x(value), top + HEIGHT + 1.3 * LINE), &value.to_string(), "faint");
    }
    for (series, mark) in all.values().zip(MARKS.chars()) {
        let points: Vec<Point> = series.iter().map(|(&value, figures)| (x(value), y(power(figures)))).collect();
        points.windows(2).for_each(|pair| canvas.line(pair[0], pair[1], "sent"));
        points.into_iter().for_each(|point| canvas.text(point, &mark.to_string(), "message haloed"));
    }
}
