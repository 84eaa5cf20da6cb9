//! Small random directed graphs, and the naive answers that the searches are held to.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::cell::RefCell;

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(10);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub type Found = (Vec<usize>, u64);

/// It may have parallel edges, self-loops and zero costs. The start is state 0.
#[derive(Clone, Debug)]
pub struct Graph {
    pub len: usize,
    pub edges: Vec<(usize, usize, u64)>,
    pub goals: Vec<usize>,
    /// Each state's estimate, in quarters of its true cost to a goal.
    pub quarters: Vec<u64>,
}

/// Graphs of up to `most` states, each with costs that tie often, or that differ in many digits.
pub fn graphs(most: usize) -> impl Strategy<Value = Graph> {
    (1..=most, prop::sample::select(vec![2u64, 4, 100, 1 << 18])).prop_flat_map(|(len, top)| {
        let edges = prop::collection::vec((0..len, 0..len, 0..top), 0..=4 * len);
        let goals = prop::collection::vec(0..len, 0..=3);
        let quarters = prop::collection::vec(0..=4u64, len);
        (edges, goals, quarters).prop_map(move |(edges, goals, quarters)| Graph {
            len,
            edges,
            goals,
            quarters,
        })
    })
}

impl Graph {
    /// The moves of a state, in another order at each call.
    pub fn moves(&self, state: usize) -> Vec<(usize, u64)> {
        thread_local!(static DICE: RefCell<fastrand::Rng> = fastrand::Rng::with_seed(1).into());
        let mut moves = self.ordered_moves(state);
        DICE.with_borrow_mut(|dice| dice.shuffle(&mut moves));
        moves
    }

    /// The moves in a fixed order, for tests that compare how two searches break ties.
    pub fn ordered_moves(&self, state: usize) -> Vec<(usize, u64)> {
        let leaving = self.edges.iter().filter(|edge| edge.0 == state);
        leaving.map(|&(_, to, cost)| (to, cost)).collect()
    }

    pub fn reversed(&self) -> Self {
        let edges = self.edges.iter().map(|&(from, to, cost)| (to, from, cost)).collect();
        Self { edges, ..self.clone() }
    }

    pub fn is_goal(&self, state: usize) -> bool {
        self.goals.contains(&state)
    }

    /// Each state's least cost, by Bellman and Ford.
    pub fn costs_from(&self, starts: &[usize]) -> Vec<Option<u64>> {
        let mut costs: Vec<_> =
            (0..self.len).map(|state| starts.contains(&state).then_some(0)).collect();
        for _ in 0..self.len {
            for &(from, to, step) in &self.edges {
                let through = costs[from].map(|cost| cost + step);
                costs[to] = costs[to].into_iter().chain(through).min();
            }
        }
        costs
    }

    pub fn least_cost(&self) -> Option<u64> {
        let costs = self.costs_from(&[0]);
        self.goals.iter().filter_map(|&goal| costs[goal]).min()
    }

    /// Admissible, and far from consistent.
    pub fn estimates(&self) -> Vec<u64> {
        let left = self.reversed().costs_from(&self.goals);
        let parts = left.iter().zip(&self.quarters);
        parts.map(|(left, quarters)| left.unwrap_or(1000) * quarters / 4).collect()
    }

    /// The cost of a path that must be real and repeat no state.
    pub fn cost_of(&self, path: &[usize]) -> u64 {
        assert!((1..path.len()).all(|at| !path[..at].contains(&path[at])), "{path:?} has a loop");
        let step = |pair: &[usize]| {
            let parallel = self.moves(pair[0]).into_iter().filter(|&(to, _)| to == pair[1]);
            parallel.map(|(_, cost)| cost).min().expect("each move is real")
        };
        path.windows(2).map(step).sum()
    }

    /// Checks that `found` is a cheapest path from the start to a goal, if there is any.
    pub fn check(&self, found: Option<Found>) {
        assert_eq!(found.as_ref().map(|found| found.1), self.least_cost());
        if let Some((path, cost)) = found {
            assert!(path[0] == 0 && self.is_goal(path[path.len() - 1]), "{path:?}");
            assert_eq!(self.cost_of(&path), cost);
        }
    }

    /// Every loopless path from the start that ends at its first goal, by brute force.
    pub fn all_paths(&self) -> Vec<Found> {
        let mut paths = Vec::new();
        let mut unfinished = vec![vec![0]];
        while let Some(path) = unfinished.pop() {
            let end = path[path.len() - 1];
            if self.is_goal(end) {
                let cost = self.cost_of(&path);
                paths.push((path, cost));
                continue;
            }
            let is_next = |next: &usize| self.moves(end).iter().any(|(to, _)| to == next);
            let onward = (0..self.len).filter(|next| is_next(next) && !path.contains(next));
            unfinished.extend(onward.map(|next| [&path[..], &[next]].concat()));
        }
        paths.sort();
        paths
    }
}
