//! Bidirectional Dijkstra, all cheapest paths and Yen's algorithm, against brute force.

use crate::graph::{Graph, graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::{CheapestPaths, SearchError, dijkstra_bidirectional, yen};
use std::collections::BTreeSet;

/// Whether a state on a cheapest walk lies on a cycle of free moves, through other states that are
/// neither the start nor a goal.
fn touches_a_free_cycle(graph: &Graph) -> bool {
    let mut onward = graph.clone();
    onward.edges.retain(|&(from, to, _)| from != to && to != 0 && !graph.is_goal(from));
    let before = onward.costs_from(&[0]);
    let after = onward.reversed().costs_from(&graph.goals);
    onward.edges.iter().any(|&(from, to, cost)| {
        let through = before[from].zip(after[from]).map(|(before, after)| before + after);
        let is_free_cycle = cost == 0 && onward.costs_from(&[to])[from] == Some(0);
        is_free_cycle && through.is_some() && through == graph.least_cost()
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn both_ends_find_a_cheapest_path(mut graph in graphs(14)) {
        graph.goals = vec![graph.len - 1];
        let reversed = graph.reversed();
        let goal = &graph.goals[0];
        graph.check(dijkstra_bidirectional(&0, goal, |&at| graph.moves(at), |&at| reversed.moves(at))?);
    }

    #[test]
    fn all_cheapest_paths_are_counted_and_listed(graph in graphs(8)) {
        let estimates = graph.estimates();
        let is_goal = |&at: &usize| graph.is_goal(at);
        let found = CheapestPaths::find(&0, |&at| graph.moves(at), |&at| estimates[at], is_goal);
        if touches_a_free_cycle(&graph) {
            prop_assert_eq!(found.err(), Some(SearchError::ZeroCostCycle));
            return Ok(());
        }
        let paths = found?;
        let least = graph.least_cost();
        let cheapest = graph.all_paths().into_iter().filter(|path| Some(path.1) == least);
        let expected: Vec<_> = cheapest.map(|(path, _)| path).collect();
        let mut listed: Vec<_> = paths.iter().collect();
        listed.sort();
        prop_assert_eq!((paths.cost(), paths.count()), (least, Some(expected.len() as u128)));
        let states: Vec<_> = paths.states().collect();
        let mut edges: Vec<_> = paths.edges().collect();
        edges.sort();
        let on_paths: BTreeSet<_> = expected.iter().flatten().collect();
        prop_assert!(states.len() == on_paths.len() && states.iter().all(|at| on_paths.contains(at)));
        let steps = expected.iter().flat_map(|path| path.iter().zip(&path[1..]));
        prop_assert_eq!(&edges, &Vec::from_iter(BTreeSet::from_iter(steps)));
        let place = |state| states.iter().position(|&at| at == state);
        prop_assert!(edges.iter().all(|&(from, to)| place(from) < place(to)));
        prop_assert_eq!(listed, expected);
    }

    #[test]
    fn yen_finds_the_k_cheapest(graph in graphs(8), k in prop_oneof![0..8usize, Just(usize::MAX)]) {
        let all = graph.all_paths();
        let mut costs: Vec<_> = all.iter().map(|path| path.1).collect();
        costs.sort_unstable();
        costs.truncate(k);
        let found = yen(&0, |&at| graph.moves(at), |&at| graph.is_goal(at), k)?;
        prop_assert_eq!(found.iter().map(|path| path.1).collect::<Vec<_>>(), costs);
        for (index, path) in found.iter().enumerate() {
            prop_assert!(all.contains(path) && !found[..index].contains(path));
        }
    }
}

#[test]
fn a_free_cycle_is_refused_only_where_cheapest_paths_touch_it() {
    let edges = vec![(0, 1, 1), (1, 2, 0), (2, 1, 0), (1, 3, 1), (0, 4, 5)];
    let graph = Graph { len: 5, edges, goals: Vec::new(), quarters: Vec::new() };
    let count = |goal| {
        CheapestPaths::find(&0, |&at| graph.moves(at), |_| 0, |&at| at == goal)
            .map(|all| all.count())
    };
    assert_eq!((count(3), count(4)), (Err(SearchError::ZeroCostCycle), Ok(Some(1))));
}

#[test]
fn too_many_paths_to_count_are_still_listed() {
    // Each diamond doubles the paths.
    let moves = |&at: &u32| match at % 3 {
        0 => vec![(at + 1, 1), (at + 2, 1)],
        rest => vec![(at + 3 - rest, 1)],
    };
    let through = |diamonds: u32| CheapestPaths::find(&0, moves, |_| 0, |&at| at == 3 * diamonds);
    assert_eq!(through(127).unwrap().count(), Some(1 << 127));
    let long = through(10_000).unwrap();
    assert_eq!((long.count(), long.iter().nth(5).map(|path| path.len())), (None, Some(20_001)));
    assert_eq!((long.states().count(), long.edges().count()), (30_001, 40_000));
}

#[test]
fn both_ends_stop_when_either_runs_out() {
    let up = |&at: &i32| (at >= 0).then_some((at + 1, 1));
    let down = |&at: &i32| (at > 0).then_some((at - 1, 1));
    assert_eq!(dijkstra_bidirectional(&0, &-1, up, down), Ok(None));
    assert_eq!(dijkstra_bidirectional(&-1, &0, down, up), Ok(None));
    // The start's side does not run on until its numbers overflow.
    let double = |&n: &i32| [(n.checked_mul(2).unwrap(), 1)];
    let halve = |&n: &i32| (n % 2 == 0).then_some((n / 2, 1));
    assert_eq!(dijkstra_bidirectional(&1, &14, double, halve), Ok(None));
    let append = |&n: &u32| [(n * 2, 1), (n * 10 + 1, 1)];
    let strip = |&n: &u32| {
        let before = [(n % 2 == 0).then_some(n / 2), (n % 10 == 1).then_some(n / 10)];
        before.into_iter().flatten().map(|from| (from, 1))
    };
    assert_eq!(dijkstra_bidirectional(&4, &42, append, strip), Ok(None));
}

#[test]
fn costs_that_overflow_out_of_the_starts_reach_are_no_error() {
    let cost = |at: i32| if at < 0 { 200u8 } else { 0 };
    let up = |&at: &i32| (at != -1 && at < 2000).then_some((at + 1, cost(at)));
    let down = |&at: &i32| (at != 0).then_some((at - 1, cost(at - 1)));
    assert_eq!(dijkstra_bidirectional(&0, &-1, up, down), Ok(None));
    assert_eq!(dijkstra_bidirectional(&-5, &-1, up, down), Err(SearchError::Overflow));
}

#[test]
fn predecessors_that_do_not_mirror_the_successors_are_named() {
    let line = |one_way: Option<usize>, toll: u64| {
        let up = (0..50).map(|at| (at, at + 1, 1));
        let down = (0..50).filter(|&at| Some(at) != one_way).map(|at| (at + 1, at, 1 + toll));
        Graph { len: 51, edges: up.chain(down).collect(), goals: vec![], quarters: vec![] }
    };
    let search = |graph: &Graph, start, goal| {
        let moves = |&at: &usize| graph.moves(at);
        dijkstra_bidirectional(&start, &goal, moves, moves).map(|found| found.map(|found| found.1))
    };
    assert_eq!(search(&line(None, 0), 0, 50), Ok(Some(50)));
    assert_eq!(search(&line(None, 1), 0, 50), Err(SearchError::Predecessors));
    for one_way in 0..50 {
        let graph = line(Some(one_way), 0);
        // The goal's side runs out at the move, so the start's side sees it only if it gets there.
        let unseen = (one_way > 25).then_some(None).ok_or(SearchError::Predecessors);
        assert_eq!(search(&graph, 0, 50), unseen, "{one_way}");
        assert!(matches!(search(&graph, 50, 0), Ok(None) | Err(SearchError::Predecessors)));
    }
}

#[test]
fn yen_compares_a_state_with_few_banned_ones() {
    thread_local!(static COMPARISONS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    #[derive(Clone, Eq)]
    struct Counted(u32);
    impl PartialEq for Counted {
        fn eq(&self, other: &Self) -> bool {
            COMPARISONS.set(COMPARISONS.get() + 1);
            self.0 == other.0
        }
    }
    impl std::hash::Hash for Counted {
        fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
            self.0.hash(hasher);
        }
    }
    // Each path takes a search through the hundred moves of the start.
    let star = |_: &Counted| (1..=100).map(|to| (Counted(to), to));
    assert_eq!(yen(&Counted(0), star, |at| at.0 > 0, 200).map(|paths| paths.len()), Ok(100));
    assert!(COMPARISONS.get() < 2 * 100 * 100);
}
