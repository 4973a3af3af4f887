//! The search against a plain one, on graphs that are drawn by arithmetic and know nothing of models.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use racewalk_model::ir::SiteId;
use racewalk_model::space::{Allowance, Expansion, Fault, Interruption, StateSpace};
use racewalk_report::{Control, ErrorKind, Reason};
use racewalk_search::{Budget, Counts, Exploration, Goal, Guide, Monitor, Settings, explore};

const FAILURE: Fault = Fault::At(ErrorKind::Assertion, SiteId(0));

/// Nodes are numbers, from 0.
#[derive(Clone, Copy)]
struct Graph {
    edges: fn(u64) -> Vec<u64>,
    fault: fn(u64) -> Option<Fault>,
    /// The words of a node's vector after the first, which holds the node.
    padding: fn(u64) -> Vec<u64>,
    words: usize,
}

#[derive(Default)]
struct Buffers {
    successors: Vec<u64>,
    ends: Vec<usize>,
    faults: Vec<(usize, Fault)>,
    wanted_words: usize,
}

impl Graph {
    fn new(edges: fn(u64) -> Vec<u64>) -> Self {
        Self { edges, fault: |_| None, padding: |_| Vec::new(), words: 1 }
    }

    fn vector(&self, node: u64) -> Vec<u64> {
        let mut vector = [vec![node], (self.padding)(node)].concat();
        vector.resize(vector.len().max(self.words), 0);
        vector
    }

    fn levels(&self) -> Vec<Vec<u64>> {
        let mut seen = HashSet::from([0]);
        let next = |level: &Vec<u64>| {
            let fresh: Vec<u64> =
                level.iter().flat_map(|&node| (self.edges)(node)).filter(|&node| seen.insert(node)).collect();
            (!fresh.is_empty()).then_some(fresh)
        };
        std::iter::successors(Some(vec![0]), next).collect()
    }

    fn counts(&self) -> Counts {
        let levels = self.levels();
        let nodes = levels.concat();
        let transitions = nodes.iter().map(|&node| (self.edges)(node).len() as u64).sum();
        Counts { states: nodes.len() as u64, transitions, depth: levels.len() as u64 - 1 }
    }
}

impl StateSpace for Graph {
    type Scratch = Buffers;

    fn words(&self) -> usize {
        self.words.max(1 + (self.padding)(0).len())
    }

    fn initial(&self) -> Vec<u64> {
        self.vector(0)
    }

    fn scratch(&self) -> Buffers {
        Buffers::default()
    }

    fn expand<'a>(
        &self,
        buffers: &'a mut Buffers,
        states: &[u64],
        wanted: usize,
        _: &dyn Allowance,
        _: impl FnMut(),
    ) -> Result<Expansion<'a>, Interruption> {
        *buffers = Buffers::default();
        for (position, state) in states.chunks(self.words()).enumerate() {
            assert_eq!(state, self.vector(state[0]), "a state has been damaged");
            for vector in (self.edges)(state[0]).into_iter().map(|node| self.vector(node)) {
                if vector.len() > self.words() {
                    buffers.wanted_words = vector.len();
                    return Err(Interruption::Outgrown);
                }
                buffers.successors.extend(vector);
            }
            buffers.ends.push(buffers.successors.len());
            buffers.faults.extend((self.fault)(state[0]).map(|fault| (position, fault)));
            if buffers.successors.len() >= wanted * self.words() {
                break;
            }
        }
        Ok(Expansion {
            successors: &buffers.successors,
            ends: &buffers.ends,
            faults: &buffers.faults,
            neglected: &[],
            extra_work: 0,
        })
    }

    fn widen(&mut self, buffers: &mut Buffers) {
        self.words = self.words.max(buffers.wanted_words);
    }
}

/// A square of this side, walked right and down.
fn grid<const SIDE: u64>(node: u64) -> Vec<u64> {
    let (right, down) = ((node % SIDE + 1 < SIDE).then_some(node + 1), (node / SIDE + 1 < SIDE).then_some(node + SIDE));
    right.into_iter().chain(down).collect()
}

/// Levels grow threefold, and edges lead back to any earlier level.
fn tangle<const NODES: u64>(node: u64) -> Vec<u64> {
    vec![(3 * node + 1) % NODES, (3 * node + 2) % NODES, (3 * node + 3) % NODES, node / 7]
}

fn noise(node: u64, words: u64) -> Vec<u64> {
    (1..=words).map(|word| (node * word).wrapping_mul(0x2545_f491_4f6c_dd1d)).collect()
}

fn on_threads<R: Send>(threads: usize, memory: u64, work: impl FnOnce(&Monitor) -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| work(&Monitor::new(Budget::new(memory), &Control::default(), 0, None, &|_| {})))
}

fn search(mut graph: Graph, threads: usize, settings: Settings) -> Exploration<Graph> {
    on_threads(threads, u64::MAX, |monitor| explore(&mut graph, settings, monitor))
}

#[test]
fn counts_are_exact_for_every_shape_of_key_and_number_of_threads() {
    let graphs = [
        Graph::new(grid::<250>),
        Graph::new(tangle::<100_000>),
        Graph::new(|node| vec![(node + 1) % 20_000]),
        Graph { padding: |node| noise(node, 1), ..Graph::new(tangle::<50_000>) },
        Graph { padding: |node| noise(node, 9), ..Graph::new(tangle::<20_000>) },
        // Vectors get longer, and keys wider, all through the search.
        Graph { padding: |node| noise(node, node / 9_000), ..Graph::new(grid::<250>) },
        // Bits vary only at the start, and the search comes back there at the end.
        Graph {
            padding: |node| vec![if node < 50 { node << 20 } else { 7 }],
            ..Graph::new(|node| vec![(node + 1) % 9_000, (node + 2) % 9_000])
        },
    ];
    for (index, graph) in graphs.into_iter().enumerate() {
        let expected = graph.counts();
        for threads in [1, 2, 7] {
            let found = search(graph, threads, Settings { seed: threads as u64, ..Settings::default() });
            assert_eq!(
                (found.counts, found.limit, found.exhaustive),
                (expected, None, true),
                "graph {index}, {threads} threads"
            );
        }
    }
}

#[test]
fn a_table_that_moves_in_step_keeps_cells_that_straddle_its_parts() {
    // Keys of three words, in a table that passes 16 MB.
    let graph = Graph {
        padding: |node| noise(node, 2),
        ..Graph::new(|node| vec![(2 * node + 1) % 1_300_000, (2 * node + 2) % 1_300_000])
    };
    let found = search(graph, 3, Settings::default());
    assert_eq!((found.counts.states, found.counts.transitions), (1_300_000, 2_600_000));
}

#[test]
fn an_error_ends_the_search_with_its_level() {
    let fault = |node| match node {
        120_120 => Some(FAILURE),
        200_290 => Some(Fault::InvalidEnd),
        _ => None,
    };
    let graph = Graph {
        fault,
        ..Graph::new(|node| {
            grid::<1000>(node).into_iter().filter(|node| node % 1000 < 300 && node / 1000 < 300).collect()
        })
    };
    for threads in [1, 4] {
        let first = search(graph, threads, Settings { sought: &[&|_| true], ..Settings::default() });
        assert_eq!(first.faults, BTreeMap::from([(FAILURE, 240)]));
        assert_eq!((first.counts.states, first.exhaustive), ((1..=242).sum(), false));
        let all = search(graph, threads, Settings::default());
        assert_eq!(all.faults, BTreeMap::from([(FAILURE, 240), (Fault::InvalidEnd, 490)]));
        assert_eq!(all.counts, graph.counts());
    }
}

#[test]
fn a_depth_bound_cuts_only_what_lies_beyond_it() {
    let bounded = |graph, depth| {
        let found = search(graph, 2, Settings { depth: Some(depth), ..Settings::default() });
        (found.limit, found.counts.states, found.faults.len())
    };
    let ring = Graph::new(|node| vec![(node + 1) % 5]);
    assert_eq!(bounded(ring, 3), (Some(Reason::Depth), 4, 0));
    assert_eq!(bounded(ring, 4), (None, 5, 0));
    // A failing step from the last level is one step too far, but a wrong state there is not.
    assert_eq!(bounded(Graph { fault: |node| (node == 4).then_some(FAILURE), ..ring }, 4), (Some(Reason::Depth), 5, 0));
    assert_eq!(bounded(Graph { fault: |node| (node == 4).then_some(Fault::InvalidEnd), ..ring }, 4), (None, 5, 1));
}

#[test]
fn a_limit_on_states_gives_one_answer_on_any_threads() {
    let graph = Graph::new(tangle::<100_000>);
    let limited = |graph, threads, max_states| {
        search(graph, threads, Settings { max_states: Some(max_states), ..Settings::default() })
    };
    assert_eq!(limited(graph, 2, 100_000).limit, None);
    assert_eq!(limited(graph, 2, 99_999).limit, Some(Reason::States));
    // The error is in the level whose successors pass the limit.
    let faulty = Graph { fault: |node| (node == 20_000).then_some(FAILURE), ..graph };
    let (one, many) = (limited(faulty, 1, 30_000), limited(faulty, 5, 30_000));
    assert_eq!((one.counts.states, one.faults.len()), (30_000, 1));
    assert_eq!((one.counts, one.limit, one.faults), (many.counts, many.limit, many.faults));
}

#[test]
fn a_probe_finds_an_error_that_is_out_of_reach() {
    // Levels double. Only a walk that always takes the last edge stays on the nodes below 2^20, where the error is.
    const DEEP: u64 = 40;
    let edges = |node: u64| {
        if node < 1 << 20 {
            vec![(node + 1) << 21, node + 2, node + 1]
        } else {
            vec![node.wrapping_mul(2) | 1 << 20, node.wrapping_mul(2) | 1 << 20 | 1]
        }
    };
    let graph = Graph { fault: |node| (node == DEEP).then_some(FAILURE), ..Graph::new(edges) };
    let settings =
        Settings { sought: &[&|_| true], patience: Some(1 << 10), max_states: Some(50_000_000), ..Settings::default() };
    let one = search(graph, 1, settings);
    let deep = &one.deep[0];
    assert_eq!((deep.faults.as_slice(), one.limit, one.exhaustive), ([FAILURE].as_slice(), None, false));
    assert!(deep.steps().zip(1..).all(|(leads_to, step)| leads_to(&[2 * step, 0])), "the detours are cut");
    assert_eq!((deep.steps().len() as u64, one.counts), (DEEP / 2, search(graph, 3, settings).counts));
}

#[test]
fn memory_stays_near_its_limit() {
    const LIMIT: u64 = 3 << 20;
    for padding in [|_| Vec::new(), |node| noise(node, 4)] {
        let mut graph = Graph { padding, ..Graph::new(tangle::<{ 1 << 40 }>) };
        let (found, peak) =
            on_threads(2, LIMIT, |monitor| (explore(&mut graph, Settings::default(), monitor), monitor.budget.peak()));
        assert_eq!((found.limit, found.exhaustive), (Some(Reason::Memory), false));
        assert!(found.counts.states > 10_000 && peak < LIMIT * 3 / 2, "{:?} {peak}", found.counts);
    }
}

#[test]
fn a_frontier_that_memory_has_no_room_for_waits_on_disk() {
    const LIMIT: u64 = 12 << 20;
    // Most nodes are in one level, and keys get a second word while that is on the disk.
    let graph = Graph {
        edges: |node| (1..=30).map(|child| (30 * node + child) % 600_000).collect(),
        padding: |node| vec![if node % 400_000 == 399_999 { 0x5555_5555_5555 } else { node / 2 }],
        fault: |node| (node == 599_999).then_some(FAILURE),
        ..Graph::new(grid::<1>)
    };
    let search = |budget: Budget| {
        let control = Control::default();
        let found =
            explore(&mut { graph }, Settings::default(), &Monitor::new(budget.clone(), &control, 0, None, &|_| {}));
        (found.limit, found.counts, found.faults, budget.peak())
    };
    let (_, counts, faults, _) = search(Budget::new(u64::MAX));
    assert_eq!(search(Budget::new(LIMIT)).0, Some(Reason::Memory));
    let spilled = search(Budget::with_disk(LIMIT, || tempfile::tempfile().ok()));
    assert_eq!((spilled.0, spilled.1, spilled.2), (None, counts, faults));
    assert!(spilled.3 < LIMIT * 9 / 8, "{}", spilled.3);
}

#[test]
fn a_request_or_the_clock_stops_an_endless_search() {
    let (control, mut endless) = (Control::default(), Graph::new(|node| vec![node + 1]));
    let cancel = |_| control.cancel();
    let found =
        explore(&mut endless, Settings::default(), &Monitor::new(Budget::new(u64::MAX), &control, 0, None, &cancel));
    assert_eq!((found.limit, found.exhaustive), (Some(Reason::Cancelled), false));
    let late = Monitor::new(Budget::new(u64::MAX), &control, control.requests(), Some(Instant::now()), &|_| {});
    assert_eq!(explore(&mut endless, Settings::default(), &late).limit, Some(Reason::Time));
}

#[test]
fn a_guide_marks_exactly_the_shortest_ways_whatever_history_is_kept() {
    const SIDE: u64 = 400;
    let fault = |node| match (node / SIDE, node % SIDE) {
        (3, 5) => Some(Fault::InvalidEnd),
        (6, 390) => Some(FAILURE),
        _ => None,
    };
    // With plenty of memory the first search keeps every level. With little, even the second search cannot.
    for memory in [u64::MAX, 2 << 20] {
        let mut graph = Graph { fault, ..Graph::new(grid::<SIDE>) };
        on_threads(3, memory, |monitor| {
            let found = explore(&mut graph, Settings::default(), monitor);
            let goals: Vec<Goal> =
                found.faults.iter().map(|(&fault, &depth)| Goal { depth, faults: vec![fault] }).collect();
            let guide = Guide::new(&mut graph, found.history, &goals, monitor).unwrap();
            assert_eq!(guide.levels().count(), 397);
            for (level, nodes) in guide.levels().zip(graph.levels()) {
                for node in nodes {
                    let (row, column) = (node / SIDE, node % SIDE);
                    assert_eq!(level.leads_to(0, &[node]), row <= 3 && column <= 5);
                    assert_eq!(level.leads_to(1, &[node]), row <= 6 && column <= 390);
                }
            }
        });
    }
}
