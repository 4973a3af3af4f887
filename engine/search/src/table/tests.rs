//! The table loses nothing and duplicates nothing: under every schedule that loom can find, and under real threads.

use std::collections::BTreeSet;

use loom::sync::Arc;

use super::*;
use crate::codec::MARK;

type Key = Vec<u64>;

impl Word for loom::sync::atomic::AtomicU64 {
    fn get(&self) -> u64 {
        self.load(Relaxed)
    }

    fn set(&self, value: u64) {
        self.store(value, Relaxed);
    }

    fn replace(&self, old: u64, new: u64) -> Result<u64, u64> {
        self.compare_exchange(old, new, Relaxed, Relaxed)
    }

    fn add(&self, amount: u64) -> u64 {
        self.fetch_add(amount, Relaxed)
    }

    fn look(_: Cpu, layout: &LineLayout, line: &[Self; LINE], sought: u128) -> Sighting {
        layout.look(line.each_ref().map(Self::get), sought)
    }
}

fn table_of<W: Word>(keys: Keys, buckets: usize, limit: u64) -> Table<W, Vec<W>> {
    let shape = Shape::new(keys, buckets);
    Table::new((0..shape.words()).map(|_| W::default()).collect(), shape, limit)
}

fn table<W: Word>(buckets: usize, width: usize, limit: u64) -> Table<W, Vec<W>> {
    table_of(Keys { width, bits: 63 * (width - 1) + 20, seed: 0 }, buckets, limit)
}

/// The tests write keys without their marks.
fn insert<W: Word>(table: &Table<W, Vec<W>>, keys: &[u64]) -> Vec<Key> {
    let (marked, mut fresh): (Vec<u64>, _) = (keys.iter().map(|word| word | MARK).collect(), Vec::new());
    table.insert(&marked, &mut Pending::default(), &mut fresh);
    unmarked(table, &fresh)
}

fn unmarked<W: Word>(table: &Table<W, Vec<W>>, keys: &[u64]) -> Vec<Key> {
    keys.chunks(table.shape.keys.width).map(|key| key.iter().map(|word| word ^ MARK).collect()).collect()
}

fn contents<W: Word>(table: &Table<W, Vec<W>>) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    Migration::new(table, 0).read(0..table.words.len(), |batch| keys.extend(unmarked(table, batch)));
    sorted(keys)
}

fn sorted(mut keys: Vec<Key>) -> Vec<Key> {
    keys.sort();
    keys
}

/// Inserts batches from the back of a list for as long as there is room, and gives the keys that were new.
fn insert_until_full<W: Word>(table: &Table<W, Vec<W>>, batches: &mut Vec<Vec<u64>>) -> Vec<Key> {
    let mut fresh = Vec::new();
    while let Some(batch) = batches.pop_if(|batch| table.reserve((batch.len() / table.shape.keys.width) as u64)) {
        fresh.extend(insert(table, &batch));
    }
    fresh
}

/// Helps with a migration, and gives the strays.
fn help<W: Word>(migration: &Migration<W, Vec<W>>, to: &Table<W, Vec<W>>) -> Vec<u64> {
    let mut strays = Vec::new();
    while let Some(part) = migration.next_part() {
        migration.move_part(part, to, &mut strays);
    }
    strays
}

fn model(preemptions: Option<usize>, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = preemptions;
    let test = std::sync::Arc::new(test);
    builder.check(move || {
        let test = test.clone();
        spawn(move || test()).join().unwrap();
    });
}

/// Unoptimised, an insertion needs more stack than loom's threads have by default.
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> loom::thread::JoinHandle<T> {
    loom::thread::Builder::new().stack_size(1 << 15).spawn(work).unwrap()
}

type LoomWord = loom::sync::atomic::AtomicU64;

#[test]
fn loom_racing_insertions_agree_on_one_winner() {
    // One bucket makes all keys collide. Packed cells share words, and the second of them straddles two.
    // Whole keys share prefixes, so that threads start one cell together.
    let cases: [(usize, usize, [&[u64]; 2]); 3] =
        [(1, 1, [&[1, 2], &[2, 1]]), (1, 2, [&[1, 2, 1, 3], &[1, 3]]), (3, 3, [&[1, 2, 3, 1, 2, 4], &[1, 2, 4]])];
    for (buckets, width, batches) in cases {
        model(Some(3), move || {
            let table = Arc::new(table::<LoomWord>(buckets, width, 2));
            let other = spawn({
                let table = table.clone();
                move || insert(&table, batches[1])
            });
            let fresh = [insert(&table, batches[0]), other.join().unwrap()].concat();
            let expected = sorted(batches[0].chunks(width).map(<[u64]>::to_vec).collect());
            assert_eq!(sorted(fresh), expected);
            assert_eq!(contents(&table), expected);
        });
    }
}

#[test]
fn loom_growth_keeps_every_key_once() {
    const WIDTH: usize = 3;
    model(Some(2), || {
        let round = |table: &Arc<Table<LoomWord, Vec<LoomWord>>>, [mut own, mut others]: [Vec<Vec<u64>>; 2]| {
            let shared = table.clone();
            let other = spawn(move || (insert_until_full(&shared, &mut others), others));
            let fresh = insert_until_full(table, &mut own);
            let (more, others) = other.join().unwrap();
            ([fresh, more].concat(), [own, others])
        };
        let (a, b, c) = (vec![1, 2, 3], vec![1, 2, 4], vec![5, 2, 3]);
        let small = Arc::new(table::<LoomWord>(3, WIDTH, 2));
        let (mut fresh, left) = round(&small, [vec![c.clone(), a.clone()], vec![a.clone(), b.clone()]]);
        assert_eq!(left.concat().len(), 2, "the small table refuses the rest");

        // loom's threads cannot borrow, and the two tables outlive both helpers.
        let small: &'static Table<_, _> = Box::leak(Box::new(Arc::try_unwrap(small).ok().unwrap()));
        let mut large = table::<LoomWord>(6, WIDTH, 5);
        large.settle(fresh.len() as u64, 5);
        let (large, migration) = (Arc::new(large), Arc::new(Migration::new(small, 5)));
        let helper = spawn({
            let (migration, large) = (migration.clone(), large.clone());
            move || help(&migration, &large)
        });
        insert(&large, &[help(&migration, &large), helper.join().unwrap()].concat());

        let (more, left) = round(&large, left);
        fresh.extend(more);
        assert!(left.concat().is_empty());
        assert_eq!(sorted(fresh), [a.clone(), b.clone(), c.clone()]);
        assert_eq!(contents(&large), [a, b, c]);
    });
}

#[test]
fn real_threads_lose_and_duplicate_nothing_through_many_growths() {
    for width in 1..=4 {
        // Few values in the early words, so that prefixes are shared. Each thread has every key, in an order of its own.
        let key = |n: u64| (1..width as u64).map(move |word| n % (word + 1) + 1).chain([n + 1]);
        let batches = |step: u64| (0..30_011).map(|n| n * step % 30_011).flat_map(key).collect::<Vec<u64>>();
        let mut work: Vec<Vec<Vec<u64>>> =
            [1, 1, 7, 9973].map(|step| batches(step).chunks(5 * width).map(<[u64]>::to_vec).collect()).into();
        let (mut current, mut fresh, mut buckets) = (table::<AtomicU64>(8, width, 7), Vec::new(), 8);
        while work.iter().any(|batches| !batches.is_empty()) {
            std::thread::scope(|scope| {
                let threads: Vec<_> =
                    work.iter_mut().map(|own| scope.spawn(|| insert_until_full(&current, own))).collect();
                fresh.extend(threads.into_iter().flat_map(|thread| thread.join().unwrap()));
            });
            buckets += buckets / 2;
            let limit = (table::<AtomicU64>(buckets, width, 0).shape.cells() * 9 / 10) as u64;
            let mut larger = table::<AtomicU64>(buckets, width, limit);
            let migration = Migration::new(&current, 100);
            let strays: Vec<u64> = std::thread::scope(|scope| {
                let threads: Vec<_> = (0..4).map(|_| scope.spawn(|| help(&migration, &larger))).collect();
                threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
            });
            insert(&larger, &strays);
            larger.settle(fresh.len() as u64, limit);
            current = larger;
        }
        let expected: BTreeSet<Key> = (0..30_011).map(|n| key(n).collect()).collect();
        assert!(sorted(fresh).iter().eq(&expected));
        assert!(contents(&current).iter().eq(&expected));
    }
}

#[test]
fn keys_that_find_no_line_are_kept_and_move_on() {
    let keys = Keys { width: 1, bits: 63, seed: 7 };
    let small = table_of::<AtomicU64>(keys, 256, 0);
    let all: Vec<u64> =
        (0..small.shape.cells() as u64 + 50).map(|n| n.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 1).collect();
    let expected = sorted(all.iter().map(|&word| vec![word]).collect());
    assert_eq!((sorted(insert(&small, &all)), insert(&small, &all)), (expected.clone(), Vec::new()));
    assert!(small.homeless().len() >= 50 && contents(&small) == expected);

    // The keys get a second word on the way.
    let large = table_of::<AtomicU64>(Keys { width: 2, bits: 80, ..keys }, 1500, 0);
    insert(&large, &help(&Migration::new(&small, 100), &large));
    assert_eq!(contents(&large), expected.iter().map(|key| vec![key[0], 0]).collect::<Vec<Key>>());
}
