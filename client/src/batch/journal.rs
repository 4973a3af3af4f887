//! The results so far, a JSON object on each line of a file. Memory holds only where each line starts.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::blame::Doubt;
use super::cases::{Key, digest};
use super::row::Row;
use crate::files::{self, wire_path};
use crate::report::Failure;

const HEADING: &str = "{\"format\":\"racewalk journal\",\"version\":1}\n";

/// A file that a result depends on, and the digest of its contents if it was there.
pub type Stamp = (String, Option<Key>);

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub key: Key,
    /// `None` if the result may be different next time, whatever the files hold.
    pub files: Option<Vec<Stamp>>,
    pub row: Row,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
}

pub struct Journal {
    path: PathBuf,
    file: File,
    pub is_kept: bool,
    starts: HashMap<Key, u64>,
    end: u64,
}

impl Journal {
    /// Without a path it is in the user's cache, under a name that the same batch will have again.
    pub fn open(kept: Option<&Path>, batch: &[PathBuf]) -> Result<Self, Failure> {
        let path = match kept {
            Some(path) => path.to_owned(),
            None => usual_path(batch).map_err(|error| {
                Failure::not_run(format!("there is no place for the journal ({error}); name one with --journal"))
            })?,
        };
        Self::load(&path, kept.is_some()).map_err(|error| trouble(&path, &error))
    }

    fn load(path: &Path, is_kept: bool) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Some network file systems have no locks.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::other("another batch is using it"));
        }
        let (mut lines, mut line, mut starts) = (BufReader::new(&file), Vec::new(), HashMap::new());
        lines.read_until(b'\n', &mut line)?;
        if !HEADING.as_bytes().starts_with(&line) {
            return Err(io::Error::other("it is another kind of file, or of another version"));
        }
        let mut end = HEADING.len() as u64;
        loop {
            line.clear();
            lines.read_until(b'\n', &mut line)?;
            // A kill can leave half a line.
            let Some(Ok(Entry { key, .. })) = line.strip_suffix(b"\n").map(serde_json::from_slice) else { break };
            starts.insert(key, end);
            end += line.len() as u64;
        }
        (&file).rewind()?;
        (&file).write_all(HEADING.as_bytes())?;
        file.set_len(end)?;
        Ok(Self { path: path.to_owned(), file, is_kept, starts, end })
    }

    pub fn add(&mut self, entry: &Entry) -> Result<(), Failure> {
        let line = serde_json::to_string(entry).expect("it is plain data") + "\n";
        let written = self.file.seek(SeekFrom::Start(self.end)).and_then(|_| self.file.write_all(line.as_bytes()));
        written.map_err(|error| self.trouble(&error))?;
        self.starts.insert(entry.key, self.end);
        self.end += line.len() as u64;
        Ok(())
    }

    /// The latest entry of a case.
    pub fn get(&self, key: Key) -> io::Result<Entry> {
        let (mut lines, mut line) = (BufReader::with_capacity(1024, &self.file), String::new());
        lines.seek(SeekFrom::Start(*self.starts.get(&key).ok_or(io::ErrorKind::NotFound)?))?;
        lines.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    /// Whether a case has a result that it would get again.
    pub fn is_current(&self, key: Key) -> bool {
        let is_unchanged = |(path, was): &Stamp| match files::read(path.as_ref()) {
            Ok(content) => Some(digest(&content)) == *was,
            Err(error) => was.is_none() && files::is_absence(&error),
        };
        self.get(key).is_ok_and(|entry| entry.files.is_some_and(|files| files.iter().all(is_unchanged)))
    }

    pub fn trouble(&self, error: &io::Error) -> Failure {
        trouble(&self.path, error)
    }

    /// Ends a batch that is complete.
    pub fn close(self) {
        if !self.is_kept {
            // One that stays does no harm.
            _ = fs::remove_file(&self.path);
        }
    }
}

fn usual_path(batch: &[PathBuf]) -> io::Result<PathBuf> {
    let folder = dirs::cache_dir().ok_or(io::ErrorKind::NotFound)?.join("racewalk");
    fs::create_dir_all(&folder)?;
    let name = u128::from_le_bytes(digest(format!("{:?} {batch:?}", std::env::current_dir()?).as_bytes()));
    Ok(folder.join(format!("batch-{name:032x}.jsonl")))
}

fn trouble(path: &Path, error: &io::Error) -> Failure {
    Failure::not_run(format!("cannot use the journal `{}`: {error}", wire_path(path)))
}
