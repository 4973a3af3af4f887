//! CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use crate::show::words::safe;

/// Without this at its start, Excel does not read a file as UTF-8.
pub const MARK: &str = "\u{feff}";

pub struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    pub fn new(out: W) -> Self {
        Self(csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out))
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> io::Result<()> {
        Ok(self.0.write_record(cells.into_iter().map(|text| cell(text.as_ref())))?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first. Where cells are separated by
/// semicolons it sees no quotes around these, so one could start after any semicolon.
fn cell(text: &str) -> String {
    let disarm = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    safe(text).split(';').map(disarm).collect::<Vec<_>>().join(";")
}
