//! Under a depth limit, IDA* finds the cheapest of the paths that are short enough.

use crate::common::{Dice, Digraph, costs, depths, successors};
use searchspace::heuristic::{Admissible, Heuristic};
use searchspace::*;
use std::collections::HashMap;

/// The least cost of a way to a goal in at most `moves` moves, by Bellman-Ford.
fn cheapest_within<S: SearchSpace>(
    space: &S,
    starts: &[S::State],
    goals: &[S::State],
    moves: usize,
) -> Option<u64> {
    let mut least: HashMap<_, _> = starts.iter().map(|start| (start.clone(), 0)).collect();
    for _ in 0..moves {
        for (state, cost) in least.clone() {
            for (step, next) in successors(space, &state) {
                let total = cost + space.cost(&state, &step, &next);
                let known = least.entry(next).or_insert(total);
                *known = total.min(*known);
            }
        }
    }
    goals.iter().filter_map(|goal| least.get(goal).copied()).min()
}

#[test]
fn random_graphs_get_the_cheapest_path_within_the_limit() {
    let mut dice = Dice(9);
    let mut dearer = 0;
    for seed in 0..300 {
        // A step is cheap or free, and a jump costs more than the steps that it saves.
        let price = |(from, to, cost): (u32, u32, u64)| {
            (from, to, u64::from(from.abs_diff(to)).pow(2) * (cost % 3 + 1))
        };
        let jumps = Digraph::random(10, 14, seed).edges.into_iter().map(price);
        let steps = (0..9).flat_map(|at| [(at, at + 1), (at + 1, at)]);
        let mut edges: Vec<_> = steps.map(|(from, to)| (from, to, dice.below(2) as u64)).collect();
        edges.remove(dice.below(edges.len()));
        let graph = Digraph::new(10, dice.shuffled(edges.into_iter().chain(jumps)));
        let (starts, goals) = ([0, dice.below(2) as u32], [9, 8 + dice.below(2) as u32]);
        let to_go = costs(&graph.reversed(), &goals);
        let least = starts.iter().filter_map(|start| to_go.get(start)).min().map(|&c| c as u64);
        // Admissible, and as a rule not consistent.
        let estimates: Vec<_> = (0..10)
            .map(|state| dice.below(to_go.get(&state).map_or(9, |&cost| cost as usize + 1)))
            .collect();
        let estimate = Admissible(|&state: &u32| estimates[state as usize] as u64);
        let search = IdaStar::new(&estimate as &dyn Heuristic<Digraph>);
        let limit = dice.below(9);
        let expected = cheapest_within(&graph, &starts, &goals, limit);
        dearer += usize::from(expected > least);
        // With so little memory there is no table, or it is soon dropped.
        for bytes in [1 << 20, 6000 + dice.below(6000) as u64] {
            let limits = Limits::new().depth(limit).memory(bytes);
            let problem = Problem::many(&graph, starts, goals).limits(limits);
            let report = search.search(&problem);
            let listed = search.solutions(&problem).next().and_then(Result::ok);
            for path in [report.path(), listed.as_ref()] {
                assert_eq!(path.and_then(Path::cost), expected, "{seed}: {}", report.outcome());
                let Some(path) = path else { continue };
                assert!(path.len() <= limit && path.replay(&graph).is_ok(), "{seed}");
                assert!(!path.has_least_cost() || path.cost() == least, "{seed}");
            }
            if let Outcome::Unreachable(_) = report.outcome() {
                assert!(!goals.iter().any(|goal| depths(&graph, &starts).contains_key(goal)));
            }
        }
    }
    assert!(dearer > 100, "{dearer}");
}

/// A line, on which a step costs 1, a stride of two 3, and a leap of four 9.
struct Line;

impl SearchSpace for Line {
    type State = u32;
    type Move = u32;

    fn successors(&self, &at: &u32, mut emit: impl FnMut(u32, u32)) {
        for by in [1, 2, 4] {
            emit(by, at + by);
        }
    }
    fn cost(&self, _: &u32, &by: &u32, _: &u32) -> u64 {
        3u64.pow(by.ilog2())
    }
    /// Two steps are cheaper than a stride, and a leap is shorter than two strides. So the cheapest
    /// paths and the shortest obey this, but not the cheapest of each length.
    fn may_follow(&self, &previous: &u32, &next: &u32) -> bool {
        previous > next || (previous == next && next != 2)
    }
}

#[test]
fn rules_do_not_hide_the_cheapest_path_within_the_limit() {
    let guide = Admissible(|&at: &u32| u64::from(16u32.saturating_sub(at)));
    for limit in 3..18 {
        let expected = cheapest_within(&Line, &[0], &[16], limit);
        let problem = Problem::new(&Line, 0, 16).limits(Limits::new().depth(limit));
        let search = IdaStar::new(&guide);
        let path = search.search(&problem).into_path();
        assert_eq!(path.as_ref().and_then(Path::cost), expected, "{limit}");
        assert_eq!(path.is_some_and(|path| path.has_least_cost()), limit >= 16);
        let first = search.solutions(&problem).next().unwrap();
        assert_eq!(first.map(|path| path.cost().unwrap()), expected.ok_or(Limit::Depth), "{limit}");
    }
}
