//! The names in a class list, as a spreadsheet saves it.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_BYTES: u64 = 16 << 20;

/// Headings of a column that names students, in the form of [`plain`]. Those that are surer to be unique come first.
const HEADINGS: [&str; 11] =
    ["email", "emailaddress", "mail", "username", "login", "user", "studentid", "id", "name", "fullname", "student"];

/// A row's line in the file, and its cells.
type Row = (u64, Vec<String>);

/// The column of names under its heading.
struct Column {
    index: usize,
    headings: Vec<String>,
    rows: Vec<Row>,
}

/// Reads the column with this heading, or with a usual one. An error is the end of a sentence for the user.
pub fn read(path: &Path, heading: Option<&str>) -> Result<Vec<String>, String> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(|e| e.to_string())?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_BYTES >> 20));
    }
    names(&bytes, heading)
}

fn names(bytes: &[u8], heading: Option<&str>) -> Result<Vec<String>, String> {
    // A byte order mark overrides the encoding.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err("it is not text in UTF-8, or in UTF-16 with a byte order mark; save it as \"CSV UTF-8\"".to_owned());
    }
    let wanted = heading.map_or_else(|| HEADINGS.map(str::to_owned).to_vec(), |heading| vec![plain(heading)]);
    // The separator that makes the most headings. With only one, that is the tab, which splits no name.
    let columns = [b',', b';', b'\t'].into_iter().filter_map(|separator| find(rows(&text, separator), &wanted));
    let column = columns.max_by_key(|column| column.headings.len()).ok_or_else(|| match heading {
        Some(heading) => format!("no column has the heading `{heading}`"),
        None => "no column has the heading email, username, id or name; add one, or give --column".to_owned(),
    })?;
    column.names()
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut format = csv::ReaderBuilder::new();
    let reader = format.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        // A record's position is the end of the one before, which can be some empty lines or half a CRLF earlier.
        let (line, start) = record.position().map_or((0, 0), |position| (position.line(), position.byte() as usize));
        let gap = text.as_bytes()[start..].iter().take_while(|byte| b"\r\n".contains(byte));
        let line = line + gap.filter(|&&byte| byte == b'\n').count() as u64;
        (line, record.iter().map(|cell| cell.trim().to_owned()).collect())
    };
    let records = reader.into_records().map(|record| record.expect("any text is CSV if rows may differ in length"));
    records.map(row).filter(|(_, cells): &Row| cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// Finds the best of the headings. Rows above it are titles.
fn find(mut rows: Vec<Row>, wanted: &[String]) -> Option<Column> {
    let (row, index) = wanted.iter().find_map(|heading| {
        let in_row = |(row, (_, cells)): (usize, &Row)| Some((row, cells.iter().position(|c| plain(c) == *heading)?));
        rows.iter().enumerate().find_map(in_row)
    })?;
    let below = rows.split_off(row + 1);
    Some(Column { index, headings: rows.pop()?.1, rows: below })
}

/// A heading without its case, spaces and signs.
fn plain(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Column {
    fn names(self) -> Result<Vec<String>, String> {
        let (heading, mut names, mut lines) = (&self.headings[self.index], Vec::new(), HashMap::new());
        for (line, cells) in self.rows.iter().filter(|(_, cells)| *cells != self.headings) {
            if cells.iter().skip(self.headings.len()).any(|cell| !cell.is_empty()) {
                return Err(format!("line {line} has more cells than there are headings"));
            }
            let name = cells.get(self.index).filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| format!("line {line} has nothing under `{heading}`"))?;
            if name.contains(['\n', '\r']) {
                return Err(format!("the `{heading}` on line {line} goes on over a line break; is a quote left open?"));
            }
            if let Some(first) = lines.insert(name.to_ascii_lowercase(), line) {
                return Err(format!("`{name}` is on lines {first} and {line}; remove one, or choose another --column"));
            }
            names.push(name.clone());
        }
        if names.is_empty() { Err(format!("there is nobody under `{heading}`")) } else { Ok(names) }
    }
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn every_way_of_saving_gives_the_same_names() {
        let utf16: Vec<_> =
            "\u{feff}Room\tName\r\n1\tOne, A\r\n2\tZwö\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let lists: [&[u8]; 6] = [
            "name\n\"One, A\"\nZwö".as_bytes(),
            "Name\r\nOne, A\r\nZwö\r\n".as_bytes(),
            "\u{feff}Room,Full name\r\n1,\"One, A\"\r\n,\r\n\r\n2, Zwö \r\n".as_bytes(),
            "sep=;\nAutumn term;;\n\nRoom;NAME;Note\n1;One, A;\"two\nlines\"\n2;Zwö;\n".as_bytes(),
            "name,room\r\"One, A\",1\rname,room\rZwö,2\r".as_bytes(),
            &utf16,
        ];
        for list in lists {
            assert_eq!(names(list, None).unwrap(), ["One, A", "Zwö"], "{}", String::from_utf8_lossy(list));
        }
    }

    #[test]
    fn the_surest_column_is_taken_unless_one_is_named() {
        let list = b"Name,E-Mail,Seat no.\nA,a@school.example,007\n";
        assert_eq!(names(list, None).unwrap(), ["a@school.example"]);
        assert_eq!(names(list, Some("seat no")).unwrap(), ["007"]);
    }

    #[test]
    fn a_doubtful_list_is_refused_with_the_cause() {
        let cases: [(&[u8], &str); 7] = [
            (b"name\nZw\xf6\n", "CSV UTF-8"),
            (b"a\nb\n", "--column"),
            (b"name\n", "nobody"),
            (b"name\r\na\r\n\r\nA\r\n", "lines 2 and 4"),
            (b"room,name\n1,a\n2,\n", "line 3 has nothing"),
            (b"name,room\nOne, A,1\n", "line 2 has more cells"),
            (b"name\n\"a\nb\n", "quote left open"),
        ];
        for (list, cause) in cases {
            let refusal = names(list, None).unwrap_err();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
