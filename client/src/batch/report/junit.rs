//! JUnit XML, which CI systems show as test results.

use std::io::{self, Write};

use super::{Judged, Results};
use crate::batch::row::NOT_RUN;
use crate::export::svg::xml_text;
use crate::files::wire_path;

pub const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites";

pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let (tests, failures, errors) = (results.cases.len(), results.unexpected - results.not_run, results.not_run);
    let counts = format!(r#"name="racewalk" tests="{tests}" failures="{failures}" errors="{errors}""#);
    writeln!(out, "{OPENING} {counts}>\n<testsuite {counts}>")?;
    for judged in results.each() {
        let Judged { case, row, complaint } = judged?;
        let (class, name) = (xml_text(&wire_path(&case.file)), xml_text(&case.name(None)));
        write!(out, r#"<testcase classname="{class}" name="{name}" time="{:.3}">"#, row.seconds)?;
        if let Some(complaint) = complaint {
            let (element, message) = (if row.verdict == NOT_RUN { "error" } else { "failure" }, xml_text(&complaint));
            let findings: String = row.findings.iter().map(|finding| xml_text(&finding.to_string()) + "\n").collect();
            write!(out, r#"<{element} type="{}" message="{message}">{findings}</{element}>"#, xml_text(&row.verdict))?;
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "</testsuite>\n</testsuites>")
}
