//! The files in which one job's progress outlives its process. They are opened once, so a confined worker can use them.
//!
//! `job` has a head that says whose they are, and then a record for each thing that is finished. `search-0` and `search-1`
//! take turns to hold a snapshot. Each begins with room for its seal, which is written only when the rest is on the disk,
//! and the other file is emptied only after that. So there is a whole snapshot whenever the process dies.

mod frames;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use self::frames::Mark;
pub(crate) use self::frames::{FrameReader, FrameWriter};

const MAGIC: &[u8; 20] = b"racewalk checkpoint\n";
/// It must change with the layout of any frame, and with the table's hash and cells.
const FORMAT: u32 = 1;
/// A seal is a frame that holds the number of its snapshot.
const SEAL_BYTES: u64 = 16;
/// However short the period is, a search runs this many times as long as its last snapshot took.
const WORK_PER_SAVING: u32 = 10;

/// What is to become of a checkpoint that is there already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// There must be none.
    Start,
    /// There must be one, of this job.
    Resume,
    /// Nobody is there to ask, so one that cannot be used is dropped. Nor will anybody go on after a limit.
    Unattended,
}

/// Why a checkpoint cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// There is one, and it would be lost.
    Exists,
    /// There is none.
    Missing,
    /// It is not as it was written.
    Damaged,
    /// It is of another model, or of other options.
    OtherJob,
    /// It has this format.
    OtherFormat(u32),
    /// The model is now compiled in another way.
    OtherBuild,
    /// The system says this.
    Unusable(String),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => Self::Damaged,
            _ => Self::Unusable(error.to_string()),
        }
    }
}

/// What has happened in a vault.
#[derive(Clone, Debug, Default)]
pub struct Incidents {
    /// A search has gone on from this many states.
    pub resumed_at: Option<u64>,
    /// A search has not begun, since its snapshot cannot be used.
    pub refusal: Option<Refusal>,
    /// Something could not be written, for this reason.
    pub failure: Option<String>,
}

/// One job's checkpoint.
pub struct Vault {
    job: File,
    searches: [File; 2],
    opening: Opening,
    period: Duration,
    ledger: Mutex<Ledger>,
}

struct Ledger {
    head: Vec<u8>,
    /// After the last record. It is at 0 until the head is written.
    end: Mark,
    /// The number of the latest snapshot, whose last bit says which file it is in.
    snapshot: Option<u64>,
    due: Instant,
    incidents: Incidents,
}

impl Vault {
    /// Opens the files in a folder, and changes none. Snapshots are due once in each `period`.
    pub fn open(folder: &Path, opening: Opening, period: Duration) -> Result<Self, Refusal> {
        if opening == Opening::Resume && !folder.join("job").try_exists()? {
            return Err(Refusal::Missing);
        }
        fs::create_dir_all(folder)?;
        let open =
            |name: &str| File::options().read(true).write(true).create(true).truncate(false).open(folder.join(name));
        let (job, searches) = (open("job")?, [open("search-0")?, open("search-1")?]);
        if let Err(fs::TryLockError::WouldBlock) = job.try_lock() {
            return Err(Refusal::Unusable("another job is using it".to_owned()));
        }
        // The names must outlast a power cut too. Not every system can open a folder for that.
        _ = File::open(folder).and_then(|folder| folder.sync_all());
        let (end, due, incidents) = (Mark::default(), Instant::now() + period, Incidents::default());
        let ledger = Mutex::new(Ledger { head: Vec::new(), end, snapshot: None, due, incidents });
        Ok(Self { job, searches, opening, period, ledger })
    }

    /// All that it has open.
    pub fn files(&self) -> [&File; 3] {
        [&self.job, &self.searches[0], &self.searches[1]]
    }

    /// Says whose it is, and gives the records of what that job has finished.
    pub fn begin(&self, identity: &[u8]) -> Result<Vec<Vec<u8>>, Refusal> {
        let ledger = &mut *self.ledger();
        ledger.head = [MAGIC.as_slice(), &FORMAT.to_le_bytes(), identity].concat();
        match (self.read(ledger), self.opening) {
            (Ok(records), Opening::Resume | Opening::Unattended) => return Ok(records),
            (Err(Refusal::Missing), Opening::Start) | (Err(_), Opening::Unattended) => {}
            (_, Opening::Start) => return Err(Refusal::Exists),
            (Err(refusal), Opening::Resume) => return Err(refusal),
        }
        self.files().into_iter().try_for_each(|file| file.set_len(0))?;
        (ledger.end, ledger.snapshot) = (Mark::default(), None);
        self.append(ledger, None)?;
        Ok(Vec::new())
    }

    fn read(&self, ledger: &mut Ledger) -> Result<Vec<Vec<u8>>, Refusal> {
        if self.files().into_iter().map(length).sum::<io::Result<u64>>()? == 0 {
            return Err(Refusal::Missing);
        }
        let (mut frames, mut records) = (FrameReader::at(&self.job, Mark::default())?, Vec::new());
        let head = frames.read()?;
        let format = head.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk).ok_or(Refusal::Damaged)?;
        match u32::from_le_bytes(*format) {
            FORMAT if head == ledger.head => {}
            FORMAT => return Err(Refusal::OtherJob),
            other => return Err(Refusal::OtherFormat(other)),
        }
        loop {
            match frames.read() {
                Ok(record) => records.push(record.to_vec()),
                // The end, or a record that was being written.
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                Err(error) => return Err(error.into()),
            }
        }
        ledger.end = frames.mark;
        for file in self.searches.iter().filter(|file| !is_unsealed(file)) {
            let mut frames = FrameReader::at(file, ledger.seal())?;
            let number = u64::from_le_bytes(frames.read()?.try_into().map_err(|_| Refusal::Damaged)?);
            ledger.snapshot = ledger.snapshot.max(Some(number));
        }
        Ok(records)
    }

    /// Writes the head if it is not there, and a record if there is one.
    fn append(&self, ledger: &mut Ledger, record: Option<&[u8]>) -> io::Result<()> {
        self.job.set_len(ledger.end.offset)?;
        let mut frames = FrameWriter::at(&self.job, ledger.end)?;
        let head = (ledger.end.offset == 0).then_some(ledger.head.as_slice());
        head.into_iter().chain(record).try_for_each(|frame| frames.write(frame))?;
        ledger.end = frames.finish()?;
        Ok(())
    }

    /// Keeps a record. If that is the outcome of the search, its snapshot is dropped.
    pub fn record(&self, record: &[u8], ends_search: bool) {
        let ledger = &mut *self.ledger();
        match self.append(ledger, Some(record)) {
            Ok(()) if ends_search => {
                ledger.snapshot = None;
                self.searches.iter().for_each(|file| _ = file.set_len(0));
            }
            Ok(()) => {}
            Err(error) => ledger.incidents.failure = Some(error.to_string()),
        }
    }

    /// What has happened since the last call.
    pub fn take_incidents(&self) -> Incidents {
        std::mem::take(&mut self.ledger().incidents)
    }

    /// If nobody is there to ask, drops the snapshot and tells so.
    pub fn drop_snapshot_unasked(&self) -> bool {
        let may = self.opening == Opening::Unattended && self.searches.iter().all(|file| file.set_len(0).is_ok());
        may && self.ledger().snapshot.take().is_some()
    }

    /// Whether a user has asked for it. Then a search that is stopped saves itself first.
    pub fn is_attended(&self) -> bool {
        self.opening != Opening::Unattended
    }

    pub(crate) fn due(&self) -> Instant {
        self.ledger().due
    }

    /// The frames of the latest snapshot.
    pub(crate) fn snapshot(&self) -> Option<io::Result<FrameReader<'_>>> {
        let ledger = self.ledger();
        ledger.snapshot.map(|number| FrameReader::at(&self.searches[number as usize % 2], ledger.body(number)))
    }

    pub(crate) fn save_snapshot(&self, write: impl FnOnce(&mut FrameWriter) -> io::Result<()>) {
        let (ledger, started) = (&mut *self.ledger(), Instant::now());
        let number = ledger.snapshot.map_or(0, |last| last + 1);
        let (file, earlier) = (&self.searches[number as usize % 2], &self.searches[1 - number as usize % 2]);
        let save = || -> io::Result<Mark> {
            file.set_len(0)?;
            let mut frames = FrameWriter::at(file, ledger.body(number))?;
            write(&mut frames)?;
            frames.finish()?;
            let mut seal = FrameWriter::at(file, ledger.seal())?;
            seal.write(&number.to_le_bytes())?;
            seal.finish()
        };
        let outcome = save();
        // Whichever is of no use now gives its room back.
        _ = if outcome.is_ok() { earlier } else { file }.set_len(0);
        ledger.snapshot = outcome.as_ref().map_or(ledger.snapshot, |_| Some(number));
        ledger.incidents.failure = outcome.err().map(|error| error.to_string());
        ledger.due = Instant::now() + self.period.max(WORK_PER_SAVING * started.elapsed());
    }

    pub(crate) fn note_resumed(&self, states: u64) {
        self.ledger().incidents.resumed_at = Some(states);
    }

    pub(crate) fn refuse(&self, refusal: Refusal) {
        self.ledger().incidents.refusal = Some(refusal);
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().expect("no holder panics")
    }
}

impl Ledger {
    /// The checksums in a snapshot's file start from the head's, so that it is of no use beside another head.
    fn seal(&self) -> Mark {
        Mark { offset: 0, checksum: crc32fast::hash(&self.head) }
    }

    fn body(&self, number: u64) -> Mark {
        Mark { checksum: self.seal().checksum ^ number as u32, offset: SEAL_BYTES }
    }
}

fn length(mut file: &File) -> io::Result<u64> {
    file.seek(SeekFrom::End(0))
}

/// Whether a file is empty, or has nothing where its seal would be.
fn is_unsealed(mut file: &File) -> bool {
    let mut seal = Vec::new();
    file.rewind().and_then(|()| file.take(SEAL_BYTES).read_to_end(&mut seal)).is_ok()
        && seal.iter().all(|&byte| byte == 0)
}
