//! SARIF 2.1.0, with which code hosts mark lines.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::{Judged, Results};
use crate::files::wire_path;

pub const OPENING: &str = r#"{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"racewalk""#;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    write!(out, r#"{OPENING},"version":"{}"}}}},"results":["#, env!("CARGO_PKG_VERSION"))?;
    let mut separator = "";
    for judged in results.each() {
        let Judged { case, row, complaint: Some(complaint) } = judged? else { continue };
        let finding = row.findings.first();
        let placed = finding.filter(|finding| finding.line > 0);
        let (file, line) = placed.map_or_else(|| (wire_path(&case.file), 1), |at| (at.file.clone(), at.line));
        let scheme = if file.starts_with('/') { "file://" } else { "" };
        let uri = format!("{scheme}{}", utf8_percent_encode(file.trim_start_matches("./"), ESCAPED));
        let result = json!({
            "ruleId": finding.map_or(&row.verdict, |finding| &finding.kind),
            "level": "error",
            "message": { "text": literal(&format!("{}: {complaint}", case.name(None))) },
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line } } }],
        });
        write!(out, "{}\n{result}", std::mem::replace(&mut separator, ","))?;
    }
    writeln!(out, "\n]}}]}}")
}

/// In a message, braces mark placeholders and `[text](target)` is a link.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}
