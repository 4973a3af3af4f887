//! A file for the words that memory has no room for.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

/// The file is a row of slots of this many words, which are used again and again.
pub const SLOT_WORDS: usize = 1 << 14;
const SLOT_BYTES: u64 = 8 * SLOT_WORDS as u64;

/// Clones share the file.
#[derive(Clone, Debug)]
pub struct Spill(Arc<Mutex<Slots>>);

#[derive(Debug)]
struct Slots {
    file: File,
    free: Vec<u64>,
    /// How many have ever been used, and how many may be.
    made: u64,
    most: u64,
}

/// Words in a slot, which is free again when this is dropped.
pub struct Extent {
    spill: Spill,
    slot: u64,
    words: usize,
    /// A state that came back changed could hide an error.
    checksum: u32,
}

impl Spill {
    pub fn new(file: File, most_bytes: u64) -> Self {
        Self(Arc::new(Mutex::new(Slots { file, free: Vec::new(), made: 0, most: most_bytes / SLOT_BYTES })))
    }

    /// Gives `None` if there is no room, by the limit or on the disk.
    pub fn write(&self, words: &[u64]) -> Option<Extent> {
        assert!(words.len() <= SLOT_WORDS);
        let (mut slots, bytes) = (self.0.lock().expect("no holder panics"), bytemuck::cast_slice(words));
        let slot = slots.free.last().copied().or((slots.made < slots.most).then_some(slots.made))?;
        slots.file.seek(SeekFrom::Start(slot * SLOT_BYTES)).and_then(|_| slots.file.write_all(bytes)).ok()?;
        if slots.free.pop().is_none() {
            slots.made += 1;
        }
        Some(Extent { spill: self.clone(), slot, words: words.len(), checksum: crc32fast::hash(bytes) })
    }
}

impl Extent {
    pub fn read(&self) -> io::Result<Vec<u64>> {
        let (mut slots, mut words) = (self.spill.0.lock().expect("no holder panics"), vec![0; self.words]);
        let bytes = bytemuck::cast_slice_mut(&mut words);
        slots.file.seek(SeekFrom::Start(self.slot * SLOT_BYTES))?;
        slots.file.read_exact(bytes)?;
        if crc32fast::hash(bytes) == self.checksum { Ok(words) } else { Err(io::ErrorKind::InvalidData.into()) }
    }
}

impl Drop for Extent {
    fn drop(&mut self) {
        if let Ok(mut slots) = self.spill.0.lock() {
            slots.free.push(self.slot);
        }
    }
}
