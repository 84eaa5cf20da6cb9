//! Graphs that are large enough for batches, shared layers and the switch from hashes to ranks.

use crate::common::{Digraph, ForwardOnly, depths};
use crate::judge::{Promise, Truth, answer, methods};
use searchspace::heuristic::Blind;
use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::*;
use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

const LEN: usize = 40_000;
const STARTS: [u32; 3] = [0, 1, 2];

/// The graph has too many ranks to start on them, and few enough to switch.
fn large_graph(seed: u64) -> Digraph {
    Digraph::random(LEN, 3 * LEN, seed).ranked(20)
}

/// A farthest state, several states halfway, and a state out of reach.
fn goal_sets(graph: &Digraph, halfway: usize) -> [Vec<u32>; 3] {
    let depths = depths(graph, &STARTS);
    let at = |depth| {
        let depths = &depths;
        (0..graph.states()).filter(move |state| depths.get(state).copied() == depth)
    };
    let farthest = depths.values().copied().max();
    [
        at(farthest).take(1).collect(),
        at(Some(halfway)).rev().take(6).collect(),
        at(None).take(1).collect(),
    ]
}

#[test]
#[ignore = "slow"]
fn stores_agree_on_large_graphs() {
    let graph = large_graph(1);
    for goals in goal_sets(&graph, 9) {
        let truth = Truth::new(&graph, &STARTS, &goals);
        let problem = Problem::many(&graph, STARTS, goals.clone());
        // Deepening never ranks, and would repeat the whole graph for each bound.
        let is_quick = |name: String| name != "ida" && name != "iddfs";
        for (method, promise) in methods(&Blind, &[77, 30_000, 77]) {
            if is_quick(method.to_string()) {
                let chosen = method.search(&problem);
                truth.check(&method.to_string(), promise, &chosen);
                for store in [Store::Hashed, Store::Ranked] {
                    let forced = method.search(&problem.clone().store(store));
                    assert_eq!(answer(&forced), answer(&chosen), "{method}, {store:?}");
                }
            }
        }
    }
}

#[test]
fn a_search_starts_hashed_and_turns_ranked() {
    let graph = large_graph(2);
    let store_after = |expanded| {
        let problem = Problem::until(&graph, STARTS, |_| false);
        Bfs::new().search(&problem.limits(Limits::new().expanded(expanded))).stats().store()
    };
    assert_eq!(store_after(10), Some(Store::Hashed));
    assert_eq!(store_after(u64::MAX), Some(Store::Ranked));
}

#[test]
#[ignore = "slow"]
fn threads_never_show() {
    check_threads(&large_graph(3), 9, 12_345);
}

/// Here the goals halfway, and the limit, fall in layers so wide that threads share their storing.
#[test]
#[ignore = "slow"]
fn threads_never_show_in_wide_layers() {
    let graph = Digraph::random(100_000, 500_000, 3).ranked(20);
    let depths = depths(&graph, &STARTS);
    assert!(depths.values().filter(|&&depth| depth == 7).count() > 1 << 15);
    check_threads(&graph, 7, 40_000);
}

fn check_threads(graph: &Digraph, halfway: usize, expanded: u64) {
    for goals in goal_sets(graph, halfway) {
        let free = Problem::many(graph, STARTS, goals.clone());
        let bare = ForwardOnly(graph);
        let unranked = Bfs::new().search(&Problem::many(&bare, STARTS, goals.clone()));
        assert_eq!(counts_and_states(&unranked), counts_and_states(&Bfs::new().search(&free)));
        for problem in [
            free.clone(),
            free.clone().store(Store::Hashed),
            free.clone().store(Store::Ranked),
            free.limits(Limits::new().expanded(expanded)),
            Problem::until(graph, STARTS, |state| goals.contains(state)),
        ] {
            let serial = Bfs::new().search(&problem);
            for threads in 1..=3 {
                let threaded = Bfs::new().threads(threads).search(&problem);
                assert_eq!(answer(&threaded), answer(&serial), "{threads} threads");
            }
        }
    }
}

fn counts_and_states(report: &Report<u32, usize>) -> ([u64; 4], Option<Vec<u32>>) {
    (crate::judge::counts(report), report.path().map(|path| path.states().to_vec()))
}

#[test]
fn wide_fronts_meet_alike_in_every_store() {
    let graph = large_graph(4);
    let (starts, goals): (Vec<u32>, Vec<u32>) = ((0..1500).collect(), (20_000..21_500).collect());
    // Without the short cuts, both sides pass through several batches before they meet.
    let near = depths(&graph, &starts);
    let goals: Vec<_> =
        goals.into_iter().filter(|goal| near.get(goal).is_none_or(|&depth| depth > 3)).collect();
    let (truth, problem) =
        (Truth::new(&graph, &starts, &goals), Problem::many(&graph, starts.clone(), goals.clone()));
    let chosen = Bidirectional::new().search(&problem);
    truth.check("bidirectional", Promise::FewestMoves, &chosen);
    for store in [Store::Hashed, Store::Ranked] {
        let forced = Bidirectional::new().search(&problem.clone().store(store));
        assert_eq!(answer(&forced), answer(&chosen));
    }
}

/// A binary tree in which a wide layer cannot be finished until two threads have worked on it.
#[derive(Default)]
struct Rendezvous {
    threads: Mutex<HashSet<ThreadId>>,
    arrived: Condvar,
    panics_off: Option<ThreadId>,
}

impl SearchSpace for Rendezvous {
    type State = u32;
    type Move = ();

    fn successors(&self, &state: &u32, mut emit: impl FnMut((), u32)) {
        if state.ilog2() == 12 {
            let mut threads = self.threads.lock().unwrap();
            threads.insert(thread::current().id());
            self.arrived.notify_all();
            let patience = Duration::from_secs(60);
            let wait = self.arrived.wait_timeout_while(threads, patience, |seen| seen.len() < 2);
            assert!(!wait.unwrap().1.timed_out(), "the layer is not shared");
            if self.panics_off.is_some_and(|caller| caller != thread::current().id()) {
                panic!("on a worker");
            }
        }
        emit((), 2 * state);
        emit((), 2 * state + 1);
    }
}

#[test]
fn wide_layers_are_shared_but_callbacks_stay_on_the_calling_thread() {
    let (space, caller) = (Rendezvous::default(), thread::current().id());
    let is_goal = |&state: &u32| {
        assert_eq!(thread::current().id(), caller);
        state == 30_000
    };
    let problem = Problem::until(&space, [1], is_goal)
        .on_progress(|_| assert_eq!(thread::current().id(), caller));
    assert_eq!(Bfs::new().threads(3).search(&problem).path().unwrap().len(), 14);
    assert!(space.threads.lock().unwrap().len() >= 2);
}

#[test]
#[should_panic(expected = "on a worker")]
fn a_panic_on_a_worker_reaches_the_caller() {
    let space = Rendezvous { panics_off: Some(thread::current().id()), ..Rendezvous::default() };
    let _ = Bfs::new().threads(2).search(&Problem::new(&space, 1, 30_000));
}

#[test]
fn asking_for_ranks_costs_little_however_many_there_are() {
    for len in 13..=20 {
        let game = Perestanovka::new(len, Rule::Forward).unwrap();
        let (goal, _) = reachable(&game, [game.start()]).nth(1).unwrap();
        let report =
            Bfs::new().search(&Problem::new(&game, game.start(), goal).store(Store::Ranked));
        assert_eq!(report.path().map(|path| path.len()), Some(1));
        assert!(report.stats().peak_bytes() < 8 << 20, "{len} signs");
    }
}
