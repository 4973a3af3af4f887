//! The search for cycles against a plain one, on graphs that are large enough for several threads.

use std::collections::HashMap;

use petgraph::graph::DiGraph;
use racewalk_model::duties::Duties;
use racewalk_model::space::{Allowance, Expansion, Interruption, StateSpace, Zone};
use racewalk_report::Control;

use super::*;
use crate::Budget;

type Edge = (u64, Duties);

/// Nodes are numbers, from 0. All are in one zone, and accepting.
#[derive(Clone, Copy)]
struct Drawn<F>(F);

impl<F: Fn(u64) -> Vec<Edge> + Send + Sync> StateSpace for Drawn<F> {
    type Scratch = (Vec<u64>, Vec<usize>, Vec<Duties>);

    fn words(&self) -> usize {
        1
    }

    fn initial(&self) -> Vec<u64> {
        vec![0]
    }

    fn scratch(&self) -> Self::Scratch {
        Self::Scratch::default()
    }

    fn expand<'a>(
        &self,
        scratch: &'a mut Self::Scratch,
        states: &[u64],
        _: usize,
        _: &dyn Allowance,
        _: impl FnMut(),
    ) -> Result<Expansion<'a>, Interruption> {
        *scratch = self.scratch();
        let (successors, ends, neglected) = scratch;
        for &state in states {
            for (target, duties) in self.0(state) {
                successors.push(target);
                neglected.push(duties);
            }
            ends.push(successors.len());
        }
        Ok(Expansion { successors, ends, faults: &[], neglected, extra_work: 0 })
    }

    fn widen(&mut self, _: &mut Self::Scratch) {}
}

impl<F: Fn(u64) -> Vec<Edge> + Send + Sync> Followed for Drawn<F> {
    fn zone(&self, _: &[u64]) -> Option<Zone> {
        Some(Zone { id: 0, accepting: true })
    }

    fn reset_watcher(&self, _: &mut [u64]) {}
}

/// The nodes of the prefix and of the cycle, after checking that they are a lasso which neglects nobody.
fn lasso<F: Fn(u64) -> Vec<Edge> + Sync + Send + Copy>(
    edges: F,
    threads: usize,
    settings: Settings,
    printers: &[Printer],
) -> Option<(Vec<u64>, usize)> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let found = pool.install(|| {
        let control = Control::default();
        let monitor = Monitor::new(Budget::new(u64::MAX), &control, 0, None, &|_| {});
        with_printers(&mut Drawn(edges), settings, printers.iter().copied(), &monitor)
    });
    assert_eq!(found.limit, None);
    let run = found.run?;
    let Ending::Cycle(start) = run.ending else { panic!("there are no faults") };
    let (mut nodes, mut neglected) = (vec![0], Duties::ALL);
    for (position, way) in run.ways().enumerate() {
        let (next, duties) = edges(nodes[position]).into_iter().find(|&(next, duties)| way(&[next], duties)).unwrap();
        nodes.push(next);
        neglected = if position < start { neglected } else { neglected & duties };
    }
    assert_eq!((nodes.last(), neglected), (Some(&nodes[start]), Duties::NONE));
    Some((nodes, start))
}

fn has_accepted_cycle(edges: impl Fn(u64) -> Vec<Edge>, nodes: u64) -> bool {
    let all: Vec<(u64, Edge)> =
        (0..nodes).flat_map(|from| edges(from).into_iter().map(move |edge| (from, edge))).collect();
    let graph: DiGraph<(), ()> = DiGraph::from_edges(all.iter().map(|&(from, (to, _))| (from as u32, to as u32)));
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate();
    let part: HashMap<u64, usize> =
        components.flat_map(|(at, own)| own.into_iter().map(move |node| (node.index() as u64, at))).collect();
    let mut neglected = vec![Duties::ALL; nodes as usize];
    for (from, (_, duties)) in all.into_iter().filter(|(from, (to, _))| part[from] == part[to]) {
        neglected[part[&from]] = neglected[part[&from]] & duties;
    }
    neglected.contains(&Duties::NONE)
}

const SIDE: u64 = 220;

/// A square that is walked right and down. A few edges lead back a little, and each neglects most processes.
fn square(seed: u64) -> impl Fn(u64) -> Vec<Edge> + Copy {
    move |node| {
        let dice = |salt: u64| Printer::new(seed).print(&[node + 1, salt]) >> 32;
        let pids = [0, 9, 70, 254];
        let but = |salt: u64| {
            pids.iter()
                .filter(|&&pid| dice(salt + pid) % 9 > 0)
                .fold(Duties::NONE, |all, &pid| all | Duties::turn_of(pid as usize))
        };
        let (row, column) = (node / SIDE, node % SIDE);
        let back = (row > 100 && column > 1 && dice(1) % 1500 == 0).then(|| node - SIDE - dice(2) % 2);
        let targets = [(column + 1 < SIDE).then_some(node + 1), (row + 1 < SIDE).then_some(node + SIDE), back];
        targets.into_iter().zip([1000, 2000, 3000]).filter_map(|(target, salt)| Some((target?, but(salt)))).collect()
    }
}

#[test]
fn any_number_of_threads_finds_the_same_cycle_if_there_is_one() {
    let mut with_cycles = 0;
    for seed in 0..10 {
        let found = [1, 2, 5].map(|threads| lasso(square(seed), threads, Settings::default(), &[Printer::new(0)]));
        assert_eq!(found[0].is_some(), has_accepted_cycle(square(seed), SIDE * SIDE), "seed {seed}");
        assert!(found[0] == found[1] && found[0] == found[2], "seed {seed}");
        with_cycles += usize::from(found[0].is_some());
    }
    assert!((2..=8).contains(&with_cycles), "{with_cycles}");
}

#[test]
fn states_with_one_print_make_no_cycle_up() {
    let line = |node: u64| Vec::from_iter((node < 3000).then_some((node + 1, Duties::NONE)));
    let mut weak = Printer::new(0);
    weak.mask = 0xff << 56;
    assert_eq!(lasso(line, 2, Settings::default(), &[weak, Printer::new(1)]), None);
}

#[test]
fn a_probe_closes_a_cycle_that_is_out_of_reach() {
    // Levels double. The cycle is along the first edges.
    const ROUND: u64 = 60;
    let edges = |node: u64| {
        let targets = if node < ROUND {
            [(node + 1) % ROUND, (node + 1) << 8]
        } else {
            [node, node + 1].map(|next| next.wrapping_mul(2) | 1 << 63)
        };
        targets.map(|target| (target, Duties::NONE)).into()
    };
    let settings = Settings { patience: Some(1 << 10), max_states: Some(3_000_000), ..Settings::default() };
    let (nodes, start) = lasso(edges, 2, settings, &[Printer::new(0)]).unwrap();
    assert_eq!((nodes.len() as u64, start), (ROUND + 1, 0));
}
