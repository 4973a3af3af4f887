//! The files that a job may use. It opens none that a model names.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use racewalk_report::Diagnostic;
use racewalk_search::{Opening, Vault};

use crate::checkpoint::refused;

/// Where a job's checkpoint is, and what to do with it.
#[derive(Clone, Debug)]
pub struct Checkpointing {
    /// It is made if need be.
    pub folder: PathBuf,
    /// What becomes of one that is there.
    pub opening: Opening,
    /// How often a search is saved.
    pub period: Duration,
}

/// The files of one job.
pub struct Disk {
    /// Gives a file for the part of a frontier that memory has no room for.
    pub(crate) spill: Box<dyn FnOnce() -> Option<File> + Send>,
    pub(crate) vault: Option<Vault>,
}

impl Disk {
    /// No files at all.
    pub fn none() -> Self {
        Self { spill: Box::new(|| None), vault: None }
    }

    /// A temporary file if one is needed, and no checkpoint.
    pub fn temporary() -> Self {
        // `/tmp` is often in memory, and `/var/tmp` is meant not to be.
        let folder = || std::env::var_os("TMPDIR").map_or_else(|| PathBuf::from("/var/tmp"), PathBuf::from);
        Self { spill: Box::new(move || spill_file(&folder())), vault: None }
    }

    /// Opens a checkpoint's files, and a temporary one beside them. `each` is shown them all.
    pub fn open(how: &Checkpointing, mut each: impl FnMut(&File)) -> Result<Self, Box<Diagnostic>> {
        let vault = Vault::open(&how.folder, how.opening, how.period).map_err(|refusal| refused(&refusal))?;
        let spill = spill_file(&how.folder);
        vault.files().into_iter().chain(&spill).for_each(&mut each);
        Ok(Self { spill: Box::new(|| spill), vault: Some(vault) })
    }
}

/// A file with no name. One that is in memory would get the job killed, and not save it.
fn spill_file(folder: &Path) -> Option<File> {
    let file = tempfile::tempfile_in(folder).ok()?;
    #[cfg(target_os = "linux")]
    {
        const TMPFS_MAGIC: rustix::fs::FsWord = 0x0102_1994;
        rustix::fs::fstatfs(&file).ok().filter(|system| system.f_type != TMPFS_MAGIC)?;
    }
    Some(file)
}
