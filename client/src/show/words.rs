//! Texts and numbers as they are shown.

use std::borrow::Cow;
use std::io::{self, Write};
use std::time::Duration;

use racewalk_proto::v1::{self, Verdict};

/// Whether a terminal would act on a character, or reorder text around it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Makes text from a model or a server safe to print on one line. It keeps the number of characters.
pub fn safe(text: &str) -> String {
    harmless(text).into_owned()
}

/// The same, without a copy of the usual text.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    text.chars().map(|c| if c == '\t' { ' ' } else { safe_char(c) }).collect()
}

pub fn safe_char(c: char) -> char {
    if is_unsafe(c) { char::REPLACEMENT_CHARACTER } else { c }
}

pub fn verdict(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Verified => Some("verified"),
        Verdict::Incomplete => Some("incomplete"),
        Verdict::Violated => Some("violated"),
        Verdict::Rejected => Some("rejected"),
        Verdict::Unspecified => None,
    }
}

/// A line of the main file by its number alone, and a line of another with the file's name.
pub fn line(file: &str, line: u32, main: &str) -> String {
    if file == main { line.to_string() } else { format!("{}:{line}", safe(file.rsplit('/').next().unwrap_or(file))) }
}

/// Such as "cashier 0".
pub fn process(name: &str, pid: u32) -> String {
    format!("{} {pid}", safe(name))
}

/// What a process did, which is not yet safe.
pub fn statement(action: &v1::Action) -> &str {
    if action.exits { "(is removed)" } else { &action.statement }
}

/// A whole number of any size, with commas. One that would fill a line is rounded.
pub fn digits(decimal: &str) -> String {
    let digits: Vec<char> = decimal.chars().filter(char::is_ascii_digit).collect();
    if digits.len() > 30 && digits.len() == decimal.len() {
        return format!("about {}.{}{}e{}", digits[0], digits[1], digits[2], digits.len() - 1);
    }
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// Such as "1,234".
pub fn number(number: u64) -> String {
    digits(&number.to_string())
}

/// Such as "1 state" or "1,234 states".
pub fn count(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// How deep a search has gone, and what it has cost.
pub fn figures(depth: u64, bytes: u64, elapsed: Duration) -> String {
    let memory = match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1 << 10)),
        0x10_0000..0x4000_0000 => format!("{} MiB", bytes >> 20),
        _ => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
    };
    let time = match elapsed.as_secs() {
        0 => format!("{} ms", elapsed.as_micros().div_ceil(1000)),
        1..60 => format!("{:.1} s", elapsed.as_secs_f64()),
        seconds => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
    };
    format!("depth {}, {memory}, {time}", number(depth))
}

pub fn duration(duration: Option<prost_types::Duration>) -> Duration {
    duration.and_then(|duration| duration.try_into().ok()).unwrap_or_default()
}

/// The start of a list, or all of it if `full`, and how many items that leaves out.
pub fn leading<T>(items: &[T], most: usize, full: bool) -> (&[T], usize) {
    let shown = if full { items.len() } else { items.len().min(most) };
    (&items[..shown], items.len() - shown)
}

/// Ends a list that was shortened.
pub fn left_out(out: &mut dyn Write, count: usize) -> io::Result<()> {
    if count == 0 { Ok(()) } else { writeln!(out, "  ... and {} more (--full shows them)", number(count as u64)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_disarmed() {
        assert_eq!(safe("a\x1b[2J\u{9b}\r\u{202e}\t在"), "a\u{fffd}[2J\u{fffd}\u{fffd}\u{fffd} 在");
    }

    #[test]
    fn figures_have_units() {
        assert_eq!([count(1, "state"), count(1_002_003, "state")], ["1 state", "1,002,003 states"]);
        assert_eq!(figures(0, 10, Duration::from_micros(1200)), "depth 0, 1 KiB, 2 ms");
        assert_eq!(figures(1000, 3 << 29, Duration::from_millis(61_500)), "depth 1,000, 1.5 GiB, 1m 1s");
    }
}
