//! The forms that have a line for each case: the table, JSON Lines and CSV.

use std::collections::BTreeMap;
use std::io::{self, Write};

use console::style;
use serde::Serialize;

use super::{Judged, Results};
use crate::batch::row::Row;
use crate::export::sheet::Sheet;
use crate::files::wire_path;
use crate::show::words::{self, safe};

pub const JSON_OPENING: &str = "{\"model\":";
/// It starts with [`MARK`](crate::export::sheet::MARK).
pub const CSV_OPENING: &str = "\u{feff}model,macros,as_expected,verdict,states,seconds,note\n";

pub fn table(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    writeln!(out, "{}", style("      verdict            states   seconds  model").dim())?;
    for judged in results.each() {
        let Judged { case, row, complaint } = judged?;
        let mark = if complaint.is_some() { style("FAIL").red().bold() } else { style("ok  ").green() };
        let (verdict, states, name) = (&row.verdict, words::number(row.states), safe(&case.name(None)));
        writeln!(out, "{mark}  {verdict:10}  {states:>13}  {:8.3}  {name}", row.seconds)?;
        complaint.iter().try_for_each(|complaint| writeln!(out, "      {}", safe(complaint)))?;
    }
    let total = results.cases.len();
    writeln!(
        out,
        "\n{} of {} as expected",
        words::number((total - results.unexpected) as u64),
        words::number(total as u64)
    )
}

#[derive(Serialize)]
struct Line {
    model: String,
    macros: BTreeMap<String, String>,
    as_expected: bool,
    complaint: Option<String>,
    #[serde(flatten)]
    row: Row,
}

pub fn json(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    results.each().try_for_each(|judged| {
        let Judged { case, row, complaint } = judged?;
        let macros = case.model().defines().into_iter().map(|define| (define.name, define.value)).collect();
        let line = Line { model: wire_path(&case.file), macros, as_expected: complaint.is_none(), complaint, row };
        serde_json::to_writer(&mut *out, &line)?;
        writeln!(out)
    })
}

pub fn csv(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    write!(out, "{CSV_OPENING}")?;
    let mut rows = Sheet::new(out);
    for judged in results.each() {
        let Judged { case, row, complaint } = judged?;
        let macros: Vec<String> =
            case.model().defines().iter().map(|define| format!("{}={}", define.name, define.value)).collect();
        let as_expected = if complaint.is_some() { "no" } else { "yes" };
        let note = complaint.or_else(|| row.findings.first().map(ToString::to_string)).unwrap_or_default();
        let (model, states, seconds) = (wire_path(&case.file), row.states.to_string(), format!("{:.3}", row.seconds));
        rows.row([&*model, &macros.join(" "), as_expected, &row.verdict, &states, &seconds, &note])?;
    }
    rows.finish()
}
