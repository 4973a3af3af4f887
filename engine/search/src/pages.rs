//! Zeroed memory for the visited set, straight from the system.

#![expect(unsafe_code, reason = "it views a mapping as atomics")]

use std::ops::{Deref, Range};
use std::sync::atomic::AtomicU64;

use memmap2::{MmapOptions, MmapRaw};

/// The size of a huge page. A probe of a large table misses the TLB as well as the cache, unless it is on these.
pub const HUGE_PAGE: usize = 2 << 20;

/// Whether [`Pages::discard`] gives memory back.
pub const CAN_DISCARD: bool = cfg!(target_os = "linux");

/// Words that start as zero and take no memory until they are touched.
pub struct Pages {
    mapping: MmapRaw,
    /// Bytes before the first word.
    skip: usize,
    words: usize,
}

impl Pages {
    pub fn new(words: usize) -> std::io::Result<Self> {
        let huge = words * 8 >= HUGE_PAGE;
        let alignment = if huge { HUGE_PAGE } else { 1 };
        let mapping: MmapRaw = MmapOptions::new().len(words * 8 + alignment - 1).map_anon()?.into();
        let skip = mapping.as_ptr().align_offset(alignment);
        #[cfg(target_os = "linux")]
        if huge {
            // Only a hint: a kernel without huge pages refuses it.
            let _ = mapping.advise_range(memmap2::Advice::HugePage, skip, words * 8);
        }
        Ok(Self { mapping, skip, words })
    }

    /// Gives up the contents of some words, which may read as zero afterwards. The range starts on a page.
    pub fn discard(&self, words: Range<usize>) {
        if words.is_empty() {
            return;
        }
        assert!(words.end <= self.words && (words.start * 8).is_multiple_of(HUGE_PAGE));
        // SAFETY: the range is inside the mapping, and is only ever accessed through atomics, whose values may change
        // at any time.
        #[cfg(target_os = "linux")]
        let _ = unsafe {
            self.mapping.unchecked_advise_range(
                memmap2::UncheckedAdvice::DontNeed,
                self.skip + words.start * 8,
                words.len() * 8,
            )
        };
    }
}

impl Deref for Pages {
    type Target = [AtomicU64];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is writable, aligned to a page, long enough and initialised, and has no other view.
        unsafe { std::slice::from_raw_parts(self.mapping.as_mut_ptr().add(self.skip).cast(), self.words) }
    }
}
