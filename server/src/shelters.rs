//! The folders in which long jobs keep their checkpoints: one for each, named by its serial number.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::worker::Shelter;

/// Where checkpoints are kept, and how often they are made.
#[derive(Clone, Debug)]
pub struct Shelters {
    /// It holds nothing else.
    pub folder: PathBuf,
    /// The time between two of one search.
    pub period: Duration,
}

impl Shelters {
    pub(crate) fn of(&self, serial: i64) -> Option<Shelter> {
        let folder = self.folder.join(serial.to_string()).into_os_string().into_string().ok()?;
        Some(Shelter { folder, period_millis: self.period.as_millis() as u64 })
    }

    /// It comes after the job's result is stored. Removing gigabytes can take seconds, so it does not wait.
    pub(crate) fn clear(&self, serial: i64) {
        let folder = self.folder.join(serial.to_string());
        if folder.exists() {
            tokio::task::spawn_blocking(|| fs::remove_dir_all(folder));
        }
    }

    /// Removes what is left of all other jobs, as after a crash.
    pub(crate) fn keep_only(&self, serials: &[i64]) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let serial = entry.file_name().to_str().and_then(|name| name.parse::<i64>().ok());
            if serial.is_some_and(|serial| !serials.contains(&serial)) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}
