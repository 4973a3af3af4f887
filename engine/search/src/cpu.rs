//! The few operations that have special instructions, each with a portable twin.

#![allow(unsafe_code, reason = "intrinsics, on some processors")]

use std::sync::atomic::AtomicU64;

/// The words of a cache line.
pub const LINE: usize = 8;

/// Which instructions may be used. Inside [`Cpu::run`] it is a constant, so asking it costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    /// True only if the processor has AVX2, BMI2 and what comes with them.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    fast: bool,
}

/// How a line is divided into cells of one size. Some bytes at its end may be left over.
#[derive(Clone, Copy, Debug)]
pub struct LineLayout {
    /// Of one cell: from 2 to 16.
    pub bytes: usize,
    pub cells: usize,
    /// A bit for the first byte of each cell, and one for the last.
    firsts: u64,
    lasts: u64,
    /// Where each byte is in its cell.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    offsets: [u8; 8 * LINE],
}

/// What a line has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sighting {
    /// A bit for the last byte of each cell with the value that was sought.
    pub found: u64,
    /// A bit for the first byte of each cell whose first or last byte is zero.
    pub open: u64,
}

impl LineLayout {
    pub fn new(bytes: usize) -> Self {
        let cells = 8 * LINE / bytes;
        let firsts = (0..cells).fold(0, |firsts, cell| firsts | 1 << (cell * bytes));
        Self {
            bytes,
            cells,
            firsts,
            lasts: firsts << (bytes - 1),
            offsets: std::array::from_fn(|at| (at % bytes) as u8),
        }
    }

    /// The bits of a cell.
    #[inline(always)]
    pub fn mask(&self) -> u128 {
        u128::MAX >> (128 - 8 * self.bytes)
    }

    /// The 16 bytes from the start of each cell on.
    #[inline(always)]
    pub fn cells_of(&self, line: [u64; LINE]) -> impl Iterator<Item = u128> {
        let mut bytes = [0; 8 * LINE + 16];
        bytes[..8 * LINE].copy_from_slice(line.map(u64::to_le_bytes).as_flattened());
        let size = self.bytes;
        (0..self.cells)
            .map(move |cell| u128::from_le_bytes(*bytes[cell * size % 64..].first_chunk().expect("it is padded")))
    }

    /// Looks for a value in a line.
    #[inline(always)]
    pub fn look(&self, line: [u64; LINE], sought: u128) -> Sighting {
        self.cells_of(line).enumerate().fold(Sighting::default(), |seen, (index, cell)| {
            let cell = cell & self.mask();
            let is_open = (cell as u8 == 0) | (cell <= self.mask() >> 8);
            Sighting {
                found: seen.found | u64::from(cell == sought) << ((index + 1) * self.bytes - 1),
                open: seen.open | u64::from(is_open) << (index * self.bytes),
            }
        })
    }

    /// The same, given which bytes are those of the value, and which are zero.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn sighting(&self, equal: u64, zero: u64) -> Sighting {
        // A carry gets from a cell's first byte to its last only through equal ones.
        let found = ((equal & !self.lasts).wrapping_add(self.firsts)) & equal & self.lasts;
        Sighting { found, open: (zero | zero >> (self.bytes - 1)) & self.firsts }
    }
}

impl Cpu {
    pub const PORTABLE: Self = Self { fast: false };

    /// Runs `work`, compiled for the best instructions there are. Everything hot in it must be inlined.
    #[inline(always)]
    pub fn run<R>(work: impl FnOnce(Self) -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if *x86::AVAILABLE {
            // SAFETY: the processor has the features.
            return unsafe { x86::run(work) };
        }
        work(Self::PORTABLE)
    }

    /// The same with these instructions, as a function of its own.
    #[inline(always)]
    pub fn apart<R>(self, work: impl FnOnce(Self) -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.fast {
            // SAFETY: `fast` says that the processor has the features.
            return unsafe { x86::run(work) };
        }
        work(self)
    }

    /// Gathers the bits of `word` that `mask` selects at the low end.
    #[inline(always)]
    pub fn extract(self, word: u64, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.fast {
            // SAFETY: `fast` says that there is BMI2.
            return unsafe { std::arch::x86_64::_pext_u64(word, mask) };
        }
        runs(mask).fold(0, |bits, (run, distance)| bits | (word & run) >> distance)
    }

    /// Spreads the low bits of `bits` over the positions that `mask` selects.
    #[inline(always)]
    pub fn deposit(self, bits: u64, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.fast {
            // SAFETY: `fast` says that there is BMI2.
            return unsafe { std::arch::x86_64::_pdep_u64(bits, mask) };
        }
        runs(mask).fold(0, |word, (run, distance)| word | bits << distance & run)
    }

    /// [`LineLayout::look`] in a line, each of whose words is read once, as by a relaxed load.
    #[inline(always)]
    pub fn look(self, layout: &LineLayout, line: &[AtomicU64; LINE], sought: u128) -> Sighting {
        #[cfg(target_arch = "x86_64")]
        if self.fast {
            // SAFETY: `fast` says that there is AVX2.
            return unsafe { x86::look(layout, line, sought) };
        }
        layout.look(line.each_ref().map(|word| word.load(std::sync::atomic::Ordering::Relaxed)), sought)
    }
}

/// The runs of set bits in a mask, each with how far it moves down when the gaps are closed.
#[inline(always)]
fn runs(mut mask: u64) -> impl Iterator<Item = (u64, u32)> {
    let mut packed = 0;
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        let run = mask & !mask.wrapping_add(lowest);
        let distance = run.trailing_zeros() - packed;
        mask ^= run;
        packed += run.count_ones();
        (run != 0).then_some((run, distance))
    })
}

/// Starts fetching the cache line at an address, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    // SAFETY: a prefetch never faults, and touches no register or flag.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::*;
    use std::sync::LazyLock;
    use std::sync::atomic::AtomicU64;

    use super::{Cpu, LINE, LineLayout, Sighting};

    pub static AVAILABLE: LazyLock<bool> = LazyLock::new(|| {
        // Before Zen 3 (family 0x19), AMD runs PEXT and PDEP as microcode that is slower than the portable loops.
        let signature = __cpuid(1).eax;
        let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
        !(0x15..0x19).contains(&family)
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    });

    /// Out of line, so that each hot loop has the registers to itself.
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    #[inline(never)]
    pub fn run<R>(work: impl FnOnce(Cpu) -> R) -> R {
        work(Cpu { fast: true })
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn look(layout: &LineLayout, line: &[AtomicU64; LINE], sought: u128) -> Sighting {
        let (low, high): (__m256i, __m256i);
        // SAFETY: it reads the 64 bytes of `line`. A vector load in Rust would be a data race with other threads'
        // writes; in assembly it stands for eight relaxed loads, since x86 does not tear aligned words.
        unsafe {
            asm!(
                "vmovdqu {low}, [{line}]",
                "vmovdqu {high}, [{line} + 32]",
                line = in(reg) line.as_ptr(),
                low = out(ymm_reg) low,
                high = out(ymm_reg) high,
                options(nostack, readonly, preserves_flags),
            );
        }
        let bits = |wanted: [__m256i; 2]| {
            let half = |bytes, wanted| u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, wanted)) as u32);
            half(low, wanted[0]) | half(high, wanted[1]) << 32
        };
        let value = _mm256_broadcastsi128_si256(_mm_set_epi64x((sought >> 64) as i64, sought as i64));
        let [first, second]: [__m256i; 2] = bytemuck::cast(layout.offsets);
        let repeated = [_mm256_shuffle_epi8(value, first), _mm256_shuffle_epi8(value, second)];
        layout.sighting(bits(repeated), bits([_mm256_setzero_si256(); 2]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn extract_bit_by_bit(word: u64, mask: u64) -> u64 {
        (0..64).filter(|bit| mask >> bit & 1 == 1).enumerate().map(|(to, from)| (word >> from & 1) << to).sum()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn both_kinds_of_processor_move_the_same_bits(word: u64, mask in prop_oneof![any::<u64>(), Just(0), Just(u64::MAX)]) {
            let expected = (extract_bit_by_bit(word, mask), word & mask);
            let results = |cpu: Cpu| (cpu.extract(word, mask), cpu.deposit(expected.0, mask));
            prop_assert_eq!(Cpu::run(results), expected);
            prop_assert_eq!(results(Cpu::PORTABLE), expected);
        }

        #[test]
        fn both_kinds_of_processor_read_a_line_alike(mut bytes in prop::collection::vec(0..3u8, 64), size in 2..=16usize, at in 0..4usize, change in 0..32usize) {
            let layout = LineLayout::new(size);
            let sought = bytes[at * size..][..size].iter().rev().fold(0, |cell, &byte| cell << 8 | u128::from(byte));
            bytes[at * size + change % size] ^= u8::from(change < 16);
            let line = std::array::from_fn(|word| AtomicU64::new(u64::from_le_bytes(*bytes[8 * word..].first_chunk().unwrap())));
            prop_assert_eq!(Cpu::run(|cpu| cpu.look(&layout, &line, sought)), Cpu::PORTABLE.look(&layout, &line, sought));
        }
    }
}
