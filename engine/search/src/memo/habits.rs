//! What one mover has been seen to do.
//!
//! A key's *standpoint* picks a mask, and the bits under the mask are its *view*. A mask only grows, and has the reach of
//! every state that has been learnt at that standpoint. So if a key's view equals one that was stored under a smaller
//! mask, it agrees with that state on that state's reach, and has its edges.

use std::ops::Range;

use hashbrown::HashSet;

use crate::codec::MARK;
use crate::cpu::Cpu;

/// How many successors are written without a branch.
pub const QUICK: usize = 4;
/// How many keys are looked up between two calls of `meanwhile`.
pub const STRIDE: usize = 8;
/// Standpoints that agree on this many bits share a mask.
const STANDPOINT_BITS: u32 = 10;
const FIRST_CELLS: usize = 16;
/// A view has marks, or is zero if its mask is unknown. This is neither.
const EMPTY: u64 = 1;

pub struct Habits {
    /// The word of a key with the most bits of its standpoint, and those bits.
    standpoint: (usize, u64),
    /// By standpoint. Both start as zeros.
    masks: Vec<u64>,
    deciding: Vec<u64>,
    /// The deciding bits of the states whose reach is in their masks.
    covered: HashSet<Box<[u64]>>,
    /// An open-addressing table of views, each followed by where its flips are. It is at most a quarter full.
    cells: Vec<u64>,
    /// From a hash to a cell.
    shift: u32,
    views: usize,
    /// What edges XOR their keys with, and then room for a quick read.
    flips: Vec<u64>,
    width: usize,
}

impl Habits {
    pub fn new(standpoint: &[u64]) -> Self {
        let words = standpoint.iter().map(|word| word & !MARK).enumerate();
        let (word, bits) = words.max_by_key(|(_, bits)| bits.count_ones()).expect("a key has a word");
        let (bits, width) = (Cpu::PORTABLE.deposit((1 << STANDPOINT_BITS) - 1, bits), standpoint.len());
        Self {
            standpoint: (word, bits),
            masks: vec![0; width << bits.count_ones()],
            deciding: vec![0; width << bits.count_ones()],
            covered: HashSet::new(),
            cells: vec![EMPTY; FIRST_CELLS * (width + 1)],
            shift: 64 - FIRST_CELLS.ilog2(),
            views: 0,
            flips: vec![0; QUICK * width],
            width,
        }
    }

    pub fn bytes(&self) -> usize {
        8 * (2 * self.masks.len()
            + self.cells.len()
            + self.flips.capacity()
            + (4 + self.width) * self.covered.capacity())
    }

    /// Whether it has no edge in any state that has a key.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.standpoint.1 == 0
            && self.views > 0
            && self.flips.len() == QUICK * self.width
            && self.masks.iter().all(|&word| word == MARK)
    }

    /// Writes the successors of the keys whose views are in their first cells and have few edges, and marks those that have
    /// any in `moves`. It lists the other keys in `slow`, and gives the lengths of both lists.
    #[inline(always)]
    pub fn recall_quickly<const WIDTH: usize>(
        &self,
        cpu: Cpu,
        keys: &[[u64; WIDTH]],
        room: &mut [[u64; WIDTH]],
        moves: &mut [bool; 256],
        slow: &mut [u8; 256],
        mut meanwhile: impl FnMut(),
    ) -> (usize, usize) {
        let (mut successors, mut misses, flips) = (0, 0, self.flips.as_chunks::<WIDTH>().0);
        for ((key, moves), index) in keys.iter().zip(moves).zip(0..=u8::MAX) {
            if usize::from(index).is_multiple_of(STRIDE) {
                meanwhile();
            }
            let view = self.view(cpu, key);
            let cell = &self.cells[self.home(&view) * (WIDTH + 1)..][..=WIDTH];
            // An empty cell names no flips.
            let (first, count) = ((cell[WIDTH] >> 32) as usize, cell[WIDTH] as u32 as usize);
            let is_quick = (0..WIDTH).fold(0, |difference, word| difference | cell[word] ^ view[word]) == 0;
            let is_quick = is_quick & (count <= QUICK);
            let flips: [[u64; WIDTH]; QUICK] = *flips[first..].first_chunk().expect("there is room after the last");
            *room[successors..].first_chunk_mut().expect("the caller has made room") =
                flips.map(|flip| flipped(key, &flip));
            let count = std::hint::select_unpredictable(is_quick, count, 0);
            successors += count;
            *moves |= count != 0;
            slow[misses % 256] = index;
            misses += usize::from(!is_quick);
        }
        (successors, misses)
    }

    /// Where a key's flips are, if its view has been seen.
    #[inline(always)]
    pub fn recall<const WIDTH: usize>(&self, cpu: Cpu, key: &[u64; WIDTH]) -> Option<Range<usize>> {
        let cell = &self.cells[self.find(&self.view(cpu, key))..][..=WIDTH];
        let (first, count) = ((cell[WIDTH] >> 32) as usize, cell[WIDTH] as u32 as usize);
        (cell[0] != EMPTY).then(|| first * WIDTH..(first + count) * WIDTH)
    }

    #[inline(always)]
    pub fn flips(&self, words: Range<usize>) -> &[u64] {
        &self.flips[words]
    }

    /// Whether a key's mask has its reach.
    #[inline(always)]
    pub fn covers<const WIDTH: usize>(&self, cpu: Cpu, key: &[u64; WIDTH]) -> bool {
        self.covered.contains(self.under(cpu, key, &self.deciding).as_slice())
    }

    #[inline(always)]
    pub fn cover<const WIDTH: usize>(&mut self, cpu: Cpu, key: &[u64; WIDTH], touched: &[u64], deciding: &[u64]) {
        let at = self.standpoint_of(cpu, key) * WIDTH;
        for word in 0..WIDTH {
            self.masks[at + word] |= touched[word];
            self.deciding[at + word] |= deciding[word];
        }
        self.covered.insert(self.under(cpu, key, &self.deciding).into());
    }

    /// Enters the successors of a key that it [covers](Self::covers), and gives where their flips are.
    #[inline(always)]
    pub fn remember<const WIDTH: usize>(
        &mut self,
        cpu: Cpu,
        key: &[u64; WIDTH],
        successors: &[[u64; WIDTH]],
    ) -> Range<usize> {
        let start = self.flips.len() - QUICK * WIDTH;
        self.flips.truncate(start);
        self.flips.extend(successors.iter().flat_map(|successor| flipped(key, successor)));
        let end = self.flips.len();
        self.flips.resize(end + QUICK * WIDTH, 0);

        self.views += 1;
        if 4 * self.views * (WIDTH + 1) > self.cells.len() {
            let larger = vec![EMPTY; 2 * self.cells.len()];
            self.shift -= 1;
            for cell in std::mem::replace(&mut self.cells, larger).chunks(WIDTH + 1).filter(|cell| cell[0] != EMPTY) {
                self.put::<WIDTH>(cell.first_chunk().expect("it starts with its view"), cell[WIDTH]);
            }
        }
        self.put(&self.view(cpu, key), ((start / WIDTH) << 32 | successors.len()) as u64);
        start..end
    }

    fn put<const WIDTH: usize>(&mut self, view: &[u64; WIDTH], flips: u64) {
        let at = self.find(view);
        self.cells[at..][..WIDTH].copy_from_slice(view);
        self.cells[at + WIDTH] = flips;
    }

    /// The first word of the cell that has a view, or of the empty one that would.
    #[inline(always)]
    fn find<const WIDTH: usize>(&self, view: &[u64; WIDTH]) -> usize {
        let mut at = self.home(view) * (WIDTH + 1);
        while self.cells[at] != EMPTY && self.cells[at..][..WIDTH].iter().ne(view) {
            at = if at + WIDTH + 1 == self.cells.len() { 0 } else { at + WIDTH + 1 };
        }
        at
    }

    #[inline(always)]
    fn home<const WIDTH: usize>(&self, view: &[u64; WIDTH]) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        (view.iter().fold(0, |hash: u64, word| (hash.rotate_left(29) ^ word).wrapping_mul(ODD)) >> self.shift) as usize
    }

    #[inline(always)]
    fn standpoint_of<const WIDTH: usize>(&self, cpu: Cpu, key: &[u64; WIDTH]) -> usize {
        cpu.extract(key[self.standpoint.0 % WIDTH], self.standpoint.1) as usize
    }

    #[inline(always)]
    fn view<const WIDTH: usize>(&self, cpu: Cpu, key: &[u64; WIDTH]) -> [u64; WIDTH] {
        self.under(cpu, key, &self.masks)
    }

    #[inline(always)]
    fn under<const WIDTH: usize>(&self, cpu: Cpu, key: &[u64; WIDTH], masks: &[u64]) -> [u64; WIDTH] {
        let mask = &masks.as_chunks::<WIDTH>().0[self.standpoint_of(cpu, key)];
        std::array::from_fn(|word| key[word] & mask[word])
    }
}

#[inline(always)]
pub fn flipped<const WIDTH: usize>(key: &[u64; WIDTH], flip: &[u64; WIDTH]) -> [u64; WIDTH] {
    std::array::from_fn(|word| key[word] ^ flip[word])
}
