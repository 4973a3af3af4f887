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
const QUICK: usize = 4;
/// The most keys of a batch, and the room that their quick successors need.
pub const BATCH: usize = 256;
pub const ROOM: usize = QUICK * (BATCH + 1);
/// How many keys are looked up between two calls of `meanwhile`.
pub const STRIDE: usize = 8;
/// Standpoints that agree on this many bits share a mask.
const STANDPOINT_BITS: u32 = 10;
const FIRST_CELLS: usize = 16;
const FEW_VIEWS: usize = 1 << 10;
/// Each word of a cell that has no view. No key's view is like it, since that has marks or is all zero. And no view's flips
/// are, since they would be too many.
const EMPTY: u64 = u32::MAX as u64;

/// What is noted of the keys of a batch.
pub struct Notes {
    /// Not zero for a key that has an edge.
    pub edges: [u8; BATCH],
    /// Where one mover's flips for each are and how many, or [`EMPTY`] if a quick look does not tell.
    pub found: [u64; BATCH],
    /// The positions of the latter.
    pub slow: [u8; BATCH],
}

pub struct Habits {
    /// The word of a key with the most bits of its standpoint, and those bits.
    standpoint: (usize, u64),
    /// By standpoint. Both start as zeros.
    masks: Vec<u64>,
    deciding: Vec<u64>,
    /// The deciding bits of the states whose reach is in their masks.
    covered: HashSet<Box<[u64]>>,
    /// An open-addressing table of views, each followed by where its flips are and how many. It is at most a quarter
    /// full. A view with too many for a quick look lacks its first mark, so that such a look does not find it.
    cells: Vec<u64>,
    /// From a hash to a cell.
    shift: u32,
    views: usize,
    /// The most edges of any view.
    most_edges: usize,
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
            most_edges: 0,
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

    /// Writes the successors of the keys whose views are in their first cells and have few edges, and lists the other keys
    /// as slow. It gives the lengths of both lists. A `CELL` is one word more than a key.
    #[inline(always)]
    pub fn recall_quickly<const WIDTH: usize, const CELL: usize>(
        &self,
        cpu: Cpu,
        keys: &[[u64; WIDTH]],
        room: &mut [[u64; WIDTH]; ROOM],
        notes: &mut Notes,
        mut meanwhile: impl FnMut(),
    ) -> (usize, usize) {
        let ((word, bits), shift) = (self.standpoint, self.shift);
        let (masks, cells) = (self.masks.as_chunks::<WIDTH>().0, self.cells.as_chunks::<CELL>().0);
        // No store's address depends on a look-up here, or the next look-up might have to wait for it.
        for (keys, found) in keys.chunks(STRIDE).zip(notes.found.as_chunks_mut::<STRIDE>().0) {
            meanwhile();
            for (key, found) in keys.iter().zip(found) {
                let view = masked(key, &masks[cpu.extract(key[word % WIDTH], bits) as usize]);
                let cell = &cells[home(&view, shift)];
                let is_quick = (0..WIDTH).fold(0, |difference, word| difference | cell[word] ^ view[word]) == 0;
                *found = std::hint::select_unpredictable(is_quick, cell[WIDTH], EMPTY);
            }
        }
        let mut eventful = [0; BATCH / 64];
        for (bits, found) in eventful.iter_mut().zip(notes.found[..keys.len()].chunks(64)) {
            *bits = found.iter().enumerate().fold(0, |bits, (at, &found)| bits | u64::from(found as u32 != 0) << at);
        }
        // Most movers are blocked most of the time, so the writing has a loop of its own.
        let flips = self.flips.as_chunks::<WIDTH>().0;
        match self.most_edges {
            ..=1 => write_found::<WIDTH, 1>(keys, flips, eventful, notes, room),
            2 => write_found::<WIDTH, 2>(keys, flips, eventful, notes, room),
            _ => write_found::<WIDTH, QUICK>(keys, flips, eventful, notes, room),
        }
    }

    /// Where a key's flips are, if its view has been seen.
    #[inline(always)]
    pub fn recall<const WIDTH: usize>(&self, cpu: Cpu, key: &[u64; WIDTH]) -> Option<Range<usize>> {
        let cell = &self.cells[self.find(&self.view(cpu, key))..][..=WIDTH];
        let (first, count) = ((cell[WIDTH] >> 32) as usize, cell[WIDTH] as u32 as usize);
        (cell[WIDTH] != EMPTY).then(|| first * WIDTH..(first + count) * WIDTH)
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

        (self.views, self.most_edges) = (self.views + 1, self.most_edges.max(successors.len()));
        // A small table can afford to be emptier, so that more views are in their first cells.
        if self.views * (WIDTH + 1) * if self.views < FEW_VIEWS { 16 } else { 4 } > self.cells.len() {
            let larger = vec![EMPTY; 2 * self.cells.len()];
            self.shift -= 1;
            for cell in std::mem::replace(&mut self.cells, larger).chunks(WIDTH + 1).filter(|cell| cell[WIDTH] != EMPTY)
            {
                self.put::<WIDTH>(&std::array::from_fn(|word| cell[word] | MARK), cell[WIDTH]);
            }
        }
        self.put(&self.view(cpu, key), ((start / WIDTH) << 32 | successors.len()) as u64);
        start..end
    }

    fn put<const WIDTH: usize>(&mut self, view: &[u64; WIDTH], flips: u64) {
        let at = self.find(view);
        self.cells[at..][..WIDTH].copy_from_slice(view);
        self.cells[at] ^= if flips as u32 as usize > QUICK { MARK } else { 0 };
        self.cells[at + WIDTH] = flips;
    }

    /// The first word of the cell that has a view, or of the empty one that would.
    #[inline(always)]
    fn find<const WIDTH: usize>(&self, view: &[u64; WIDTH]) -> usize {
        // The very first cell stays empty. It is the home of the view that is zero, which one without its mark can equal.
        let mut at = home(view, self.shift).max(1) * (WIDTH + 1);
        while self.cells[at + WIDTH] != EMPTY && (0..WIDTH).any(|word| self.cells[at + word] | MARK != view[word]) {
            at = if at + WIDTH + 1 == self.cells.len() { WIDTH + 1 } else { at + WIDTH + 1 };
        }
        at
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
        masked(key, &masks.as_chunks::<WIDTH>().0[self.standpoint_of(cpu, key)])
    }
}

/// Writes `EDGES` successors for each key whose bit is set, unless it is slow. It counts the real ones, and the slow keys.
#[inline(always)]
fn write_found<const WIDTH: usize, const EDGES: usize>(
    keys: &[[u64; WIDTH]],
    flips: &[[u64; WIDTH]],
    eventful: [u64; BATCH / 64],
    notes: &mut Notes,
    room: &mut [[u64; WIDTH]; ROOM],
) -> (usize, usize) {
    let (mut successors, mut misses) = (0, 0);
    for (word, mut bits) in eventful.into_iter().enumerate() {
        while bits != 0 {
            let index = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            let found = notes.found[index];
            if found == EMPTY {
                notes.slow[misses % BATCH] = index as u8;
                misses += 1;
                continue;
            }
            let (key, first) = (&keys[index], (found >> 32) as usize);
            let flips: [_; EDGES] = flips[first..first + EDGES].try_into().expect("it is as long");
            room[successors % (QUICK * BATCH)..][..EDGES].copy_from_slice(&flips.map(|flip| flipped(key, &flip)));
            successors += found as u32 as usize;
            notes.edges[index] = 1;
        }
    }
    (successors, misses)
}

#[inline(always)]
fn home<const WIDTH: usize>(view: &[u64; WIDTH], shift: u32) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (view.iter().fold(0, |hash: u64, word| (hash.rotate_left(29) ^ word).wrapping_mul(ODD)) >> shift) as usize
}

#[inline(always)]
fn masked<const WIDTH: usize>(key: &[u64; WIDTH], mask: &[u64; WIDTH]) -> [u64; WIDTH] {
    std::array::from_fn(|word| key[word] & mask[word])
}

#[inline(always)]
pub fn flipped<const WIDTH: usize>(key: &[u64; WIDTH], flip: &[u64; WIDTH]) -> [u64; WIDTH] {
    std::array::from_fn(|word| key[word] ^ flip[word])
}
