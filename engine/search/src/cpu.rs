//! The few operations that have special instructions, each with a portable twin.

#![allow(unsafe_code, reason = "intrinsics, on some processors")]

use std::sync::atomic::AtomicU64;

/// The words of a cache line.
pub const LINE: usize = 8;

/// Which instructions may be used. Inside [`Cpu::run`] it is a constant, so asking it costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    /// True only if the processor has AVX2 and BMI2.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    fast: bool,
}

/// One bit for each word of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineBits {
    pub equal: u32,
    pub empty: u32,
}

impl LineBits {
    /// Compares a line's words with a pattern that repeats after two.
    #[inline(always)]
    pub fn of(words: impl Iterator<Item = u64>, pattern: [u64; 2]) -> Self {
        words.enumerate().fold(Self::default(), |bits, (at, word)| Self {
            equal: bits.equal | u32::from(word == pattern[at % 2]) << at,
            empty: bits.empty | u32::from(word == 0) << at,
        })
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

    /// [`LineBits::of`] a line, each of whose words is read once, as by a relaxed load.
    #[inline(always)]
    pub fn compare_line(self, line: &[AtomicU64; LINE], pattern: [u64; 2]) -> LineBits {
        #[cfg(target_arch = "x86_64")]
        if self.fast {
            // SAFETY: `fast` says that there is AVX2.
            return unsafe { x86::compare_line(line, pattern) };
        }
        LineBits::of(line.iter().map(|word| word.load(std::sync::atomic::Ordering::Relaxed)), pattern)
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

    use super::{Cpu, LINE, LineBits};

    pub static AVAILABLE: LazyLock<bool> = LazyLock::new(|| {
        // Before Zen 3 (family 0x19), AMD runs PEXT and PDEP as microcode that is slower than the portable loops.
        let signature = __cpuid(1).eax;
        let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
        !(0x15..0x19).contains(&family)
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
    });

    #[target_feature(enable = "avx2,bmi1,bmi2")]
    pub fn run<R>(work: impl FnOnce(Cpu) -> R) -> R {
        work(Cpu { fast: true })
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn compare_line(line: &[AtomicU64; LINE], pattern: [u64; 2]) -> LineBits {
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
        let bits = |wanted: __m256i| {
            let half =
                |words: __m256i| _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(words, wanted))) as u32;
            half(low) | half(high) << 4
        };
        let [first, second] = pattern.map(|word| word as i64);
        LineBits { equal: bits(_mm256_setr_epi64x(first, second, first, second)), empty: bits(_mm256_setzero_si256()) }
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
        fn both_kinds_of_processor_read_a_line_alike(words in prop::array::uniform8(0..3u64)) {
            let line = words.map(AtomicU64::new);
            prop_assert_eq!(Cpu::run(|cpu| cpu.compare_line(&line, [1, 2])), Cpu::PORTABLE.compare_line(&line, [1, 2]));
        }
    }
}
