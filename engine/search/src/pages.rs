//! Zeroed memory for the visited set, straight from the system.

#![expect(unsafe_code, reason = "it views a mapping as atomics, and tells the kernel where to put it")]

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
            interleave(&mapping);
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

/// Spreads a mapping over the memory of all sockets, since every thread probes all of it. Otherwise each page would be
/// beside the thread that touched it first. A policy of the user's, as from `numactl`, is left alone.
#[cfg(target_os = "linux")]
fn interleave(mapping: &MmapRaw) {
    const MPOL_F_MEMS_ALLOWED: usize = 4;
    let (mut policy, mut nodes) = (0 as libc::c_int, [0_u64; 16]);
    let (no_nodes, bits) = (std::ptr::null_mut::<u64>(), 8 * size_of_val(&nodes));
    // SAFETY: the first two calls write only to `policy` and to that many bits of `nodes`. The third reads those, and
    // changes where the mapping's pages will be, not what they hold. If the kernel refuses any, nothing has changed.
    unsafe {
        if libc::syscall(libc::SYS_get_mempolicy, &raw mut policy, no_nodes, 0_usize, 0_usize, 0_usize) == 0
            && policy == libc::MPOL_DEFAULT
            && libc::syscall(
                libc::SYS_get_mempolicy,
                &raw mut policy,
                nodes.as_mut_ptr(),
                bits,
                0_usize,
                MPOL_F_MEMS_ALLOWED,
            ) == 0
            && nodes.iter().map(|word| word.count_ones()).sum::<u32>() > 1
        {
            let (start, mode) = (mapping.as_mut_ptr(), libc::MPOL_INTERLEAVE as usize);
            libc::syscall(libc::SYS_mbind, start, mapping.len(), mode, nodes.as_ptr(), bits, 0_usize);
        }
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
