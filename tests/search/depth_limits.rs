//! Depth limits: `Dfs` against the search that goes back from the very start, and the methods that
//! keep a cheapest or a first way against Bellman-Ford.

use crate::common::{Case, Digraph, cases, costs, seeded, successors};
use crate::judge::{Truth, answer, counts};
use crate::watched::{Watched, grid};
use proptest::prelude::*;
use searchspace::heuristic::Admissible;
use searchspace::puzzles::PermutationPuzzle;
use searchspace::*;
use std::collections::HashMap;

struct Eager {
    path: Option<Vec<u32>>,
    /// Expanded, generated, goal tests and peak front.
    counts: [u64; 4],
    is_cut: bool,
}

/// No start is a goal.
fn eager_dfs(case: &Case, limit: usize) -> Eager {
    let mut known: HashMap<u32, (usize, Option<u32>)> = HashMap::new();
    let starts = case.starts.iter().filter(|&&start| known.insert(start, (0, None)).is_none());
    let mut stack: Vec<_> = starts.map(|&start| (start, 0)).collect();
    let mut run = Eager { path: None, counts: [0, 0, case.starts.len() as u64, 0], is_cut: false };
    loop {
        run.counts[3] = run.counts[3].max(stack.len() as u64);
        let Some((state, depth)) = stack.pop() else { return run };
        if depth > known[&state].0 {
            continue;
        } else if depth == limit {
            run.is_cut = true;
            continue;
        }
        let children = successors(&case.graph, &state);
        run.counts[0] += 1;
        run.counts[1] += children.len() as u64;
        for (_, child) in children {
            if known.get(&child).is_none_or(|&(least, _)| depth + 1 < least) {
                let is_new = known.insert(child, (depth + 1, Some(state))).is_none();
                run.counts[2] += u64::from(is_new);
                if is_new && case.goals.contains(&child) {
                    let back: Vec<_> =
                        std::iter::successors(Some(child), |at| known[at].1).collect();
                    run.path = Some(back.into_iter().rev().collect());
                    return run;
                }
                stack.push((child, depth + 1));
            }
        }
    }
}

/// Returns whether the limit binds.
fn compare(case: &Case, limit: usize) -> bool {
    let space = Watched::new(case.graph.clone());
    let free = Problem::until(&space, case.starts.clone(), |state| case.goals.contains(state));
    let report = Dfs::new().search(&free.clone().limits(Limits::new().depth(limit)));
    let eager = eager_dfs(case, limit);
    assert_eq!(report.path().map(|path| path.states().to_vec()), eager.path);
    let rebuilding = report.path().map_or(0, |path| path.len() as u64);
    assert_eq!(space.take_calls(), report.stats().expanded() + rebuilding);
    if eager.is_cut {
        // The work before the first cut may be done again, which expands each state once at most.
        let [expanded, _, goal_tests, _] = counts(&report);
        assert!(
            (eager.counts[0]..=eager.counts[0] + u64::from(case.graph.states()))
                .contains(&expanded)
        );
        assert_eq!(goal_tests, eager.counts[2]);
        assert!(eager.path.is_some() || report.outcome() == &Outcome::LimitReached(Limit::Depth));
    } else {
        assert_eq!(answer(&report), answer(&Dfs::new().search(&free)));
    }
    eager.is_cut
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn small_graphs(mut case in cases(Just(1)), limit in 0..14usize) {
        case.goals.retain(|goal| !case.starts.contains(goal));
        compare(&case, limit);
    }
}

#[test]
fn limits_that_bind_early_late_and_never() {
    let graphs = (0..4).map(|seed| Digraph::random(100, 300, seed)).chain([grid(9, 11)]);
    for graph in graphs {
        for goals in [vec![], vec![50], vec![98]] {
            let case = Case { graph: graph.clone(), starts: vec![0, 1], goals };
            let binding = (1..70).step_by(3).filter(|&limit| compare(&case, limit)).count();
            assert!(binding < 23 && (binding > 3 || !case.goals.is_empty()));
        }
    }
}

#[test]
fn a_limit_that_never_binds_expands_each_state_once() {
    let space = Watched::new(grid(100, 100));
    // No path has more moves than 9,999.
    for limit in [10_000, 1_000_000_000] {
        let problem = Problem::new(&space, 0, 10_000).limits(Limits::new().depth(limit));
        assert_eq!(Dfs::new().search(&problem).outcome(), &Outcome::Unreachable(Proof::Exhausted));
        assert_eq!(space.take_calls(), 10_000);
    }
}

#[test]
fn the_last_move_is_followed_first() {
    let edges = [(0, 1), (0, 2), (1, 3), (2, 3)];
    let space = Watched::new(crate::watched::graph(4, edges.into_iter()));
    assert_eq!(Dfs::new().search(&Problem::new(&space, 0, 3)).path().unwrap().states(), [0, 2, 3]);
}

/// The least cost of a path to a goal in at most `limit` moves.
pub fn least_cost_within(case: &Case, limit: usize) -> Option<u64> {
    let mut least: Vec<_> =
        (0..case.graph.states()).map(|state| case.starts.contains(&state).then_some(0)).collect();
    for _ in 0..limit {
        let before = least.clone();
        for &(from, to, step) in &case.graph.edges {
            let through = before[from as usize].map(|cost| cost + step);
            least[to as usize] = least[to as usize].into_iter().chain(through).min();
        }
    }
    case.goals.iter().filter_map(|&goal| least[goal as usize]).min()
}

/// A chain of cheap moves with expensive short cuts, where the limit often decides the path.
pub fn short_cuts() -> impl Strategy<Value = Case> {
    let edges = prop::collection::vec((0..12u32, 0..12u32, 0..4u64), 0..30);
    (edges, 6..13u32, 0..3u64).prop_map(|(edges, goal, stride)| {
        let chain = (0..11).map(|at| (at, at + 1, 1));
        let jumps = edges.into_iter().filter(|&(from, to, _)| to < from + 5);
        let jumps = jumps.map(|(from, to, toll)| (from, to, toll * u64::from(from.abs_diff(to))));
        let graph = Digraph::new(13, chain.chain(jumps).collect());
        let graph = if stride == 0 { graph } else { graph.ranked(stride) };
        Case { graph, starts: vec![0], goals: vec![goal] }
    })
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn the_cheapest_path_within_the_limit(
        case in prop_oneof![3 => short_cuts(), 1 => cases(0..6u64), 1 => cases(Just(3))],
        limit in 0..9usize,
    ) {
        let Case { graph, starts, goals } = &case;
        let left = costs(&graph.reversed(), goals);
        // Admissible, and far from consistent.
        let guide = Admissible(|at: &u32| left.get(at).map_or(99, |&left| left as u64 * u64::from(at % 3) / 2));
        let problem = Problem::many(graph, starts.clone(), goals.clone());
        let problem = problem.limits(Limits::new().depth(limit));
        let (truth, least) = (Truth::new(graph, starts, goals), least_cost_within(&case, limit));
        let methods: [(&dyn Searcher<_>, _); 4] = [
            (&Dijkstra::new(), Some(1)),
            (&AStar::new(&guide as &dyn heuristic::Heuristic<_>), Some(1)),
            (&AStar::new(&guide as &dyn heuristic::Heuristic<_>).weight(4.0).unwrap(), Some(4)),
            (&ParallelFront::new(), None),
        ];
        for (method, factor) in methods {
            let report = method.search(&problem);
            truth.check_claims(&method.to_string(), &report);
            prop_assert_eq!(report.path().is_some(), least.is_some(), "{}", method);
            prop_assert!(report.path().or(report.closest()).is_none_or(|path| path.len() <= limit));
            if let (Some(path), Some(least), Some(factor)) = (report.path(), least, factor) {
                prop_assert!(path.cost().unwrap() <= factor * least, "{}", method);
            }
        }
    }
}

#[test]
fn a_limit_that_only_the_cheapest_ways_reach_leaves_unreachable_proved() {
    let graph = Digraph::new(4, vec![(0, 1, 1), (0, 2, 9), (1, 2, 1)]);
    let problem = Problem::new(&graph, 0, 3).limits(Limits::new().depth(2));
    assert_eq!(Dijkstra::new().search(&problem).outcome(), &Outcome::Unreachable(Proof::Exhausted));
}

#[test]
fn a_limit_that_is_never_reached_costs_dijkstra_nothing() {
    let graph = Digraph::random(2000, 8000, 1);
    let free = Problem::until(&graph, [0], |_| false);
    let limited = Dijkstra::new().search(&free.clone().limits(Limits::new().depth(100)));
    let free = Dijkstra::new().search(&free);
    assert_eq!(answer(&limited), answer(&free));
    assert_eq!(limited.stats().peak_bytes(), free.stats().peak_bytes());
}

#[test]
fn a_packed_puzzle_gives_up_no_goal_within_the_limit() {
    let pancakes = PermutationPuzzle::pancakes(5).unwrap();
    for (row, moves) in crate::common::depths(&pancakes, &[pancakes.start()]) {
        let problem = Problem::new(&pancakes, pancakes.start(), row);
        let problem = problem.limits(Limits::new().depth(moves));
        for method in [&Dijkstra::new() as &dyn Searcher<_>, &ParallelFront::new()] {
            assert_eq!(method.search(&problem).path().map(Path::len), Some(moves), "{method}");
        }
    }
}
