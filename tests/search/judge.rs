//! Every method with what it promises, and the check of a report against the naive oracles.

use crate::common::{costs, depths};
use searchspace::heuristic::Heuristic;
use searchspace::*;
use std::fmt::Debug;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Promise {
    Nothing,
    SomePath,
    FewestMoves,
    LeastCost,
}

pub type Method<'a, S> = (Box<dyn Searcher<S> + 'a>, Promise);

/// `guide` must be admissible.
pub fn methods<'a, S>(guide: &'a dyn Heuristic<S>, waypoints: &[S::State]) -> Vec<Method<'a, S>>
where
    S: Predecessors<State: Send + Sync> + Sync,
{
    vec![
        (Box::new(Bfs::new()), Promise::FewestMoves),
        (Box::new(Bfs::new().threads(2)), Promise::FewestMoves),
        (Box::new(Bidirectional::new()), Promise::FewestMoves),
        (Box::new(Iddfs::new()), Promise::FewestMoves),
        (Box::new(Dijkstra::new()), Promise::LeastCost),
        (Box::new(AStar::new(guide)), Promise::LeastCost),
        (Box::new(IdaStar::new(guide)), Promise::LeastCost),
        (Box::new(AStar::new(guide).weight(2.5).unwrap()), Promise::SomePath),
        (Box::new(Greedy::new(guide)), Promise::SomePath),
        (Box::new(Dfs::new()), Promise::SomePath),
        (Box::new(ParallelFront::new()), Promise::SomePath),
        (Box::new(Multidirectional::new([])), Promise::SomePath),
        (Box::new(Multidirectional::new(waypoints.to_vec())), Promise::SomePath),
        (Box::new(Beam::new(guide).width(usize::MAX).unwrap()), Promise::FewestMoves),
        (Box::new(Beam::new(guide).width(2).unwrap()), Promise::Nothing),
        (Box::new(Ray::new()), Promise::Nothing),
        (Box::new(Ray::random(7)), Promise::Nothing),
        (Box::new(Ray::guided(guide)), Promise::Nothing),
    ]
}

/// Expanded, generated, goal tests and peak front.
pub fn counts<State, Move>(report: &Report<State, Move>) -> [u64; 4] {
    let stats = report.stats();
    [stats.expanded(), stats.generated(), stats.goal_tests(), stats.peak_front()]
}

/// All that must not depend on the store or the threads.
pub fn answer<State, Move>(report: &Report<State, Move>) -> (&Outcome<State, Move>, [u64; 4]) {
    (report.outcome(), counts(report))
}

pub struct Truth<'a, S: SearchSpace> {
    space: &'a S,
    starts: &'a [S::State],
    goals: &'a [S::State],
    pub fewest_moves: Option<usize>,
    pub least_cost: Option<u128>,
}

impl<'a, S: SearchSpace<State: Debug, Move: Debug + PartialEq>> Truth<'a, S> {
    pub fn new(space: &'a S, starts: &'a [S::State], goals: &'a [S::State]) -> Self {
        let (depths, costs) = (depths(space, starts), costs(space, starts));
        let fewest_moves = goals.iter().filter_map(|goal| depths.get(goal).copied()).min();
        let least_cost = goals.iter().filter_map(|goal| costs.get(goal).copied()).min();
        Self { space, starts, goals, fewest_moves, least_cost }
    }

    /// Checks that whatever `report` says is true.
    pub fn check_claims(&self, name: &str, report: &Report<S::State, S::Move>) {
        match report.outcome() {
            Outcome::Found(path) => {
                let cost = self.check_walk(name, path);
                assert!(self.goals.contains(&path.states()[path.len()]), "{name}: {path:?}");
                if path.has_fewest_moves() {
                    assert_eq!(Some(path.len()), self.fewest_moves, "{name}: {path:?}");
                }
                if path.has_least_cost() {
                    assert_eq!(Some(cost), self.least_cost, "{name}: {path:?}");
                }
                assert_eq!(report.closest(), None, "{name}");
            }
            Outcome::Unreachable(_) => assert_eq!(self.fewest_moves, None, "{name}"),
            Outcome::GaveUp(_) | Outcome::LimitReached(_) => {}
        }
        if let Some(path) = report.closest() {
            self.check_walk(name, path);
            assert!(!path.has_fewest_moves() && !path.has_least_cost(), "{name}");
        }
    }

    /// Checks that `path` leaves a start by real moves and has no loop, and returns its cost.
    fn check_walk(&self, name: &str, path: &Path<S::State, S::Move>) -> u128 {
        assert_eq!(path.replay(self.space), Ok(()), "{name}: {path:?}");
        assert!(self.starts.contains(&path.states()[0]), "{name}: {path:?}");
        let distinct: std::collections::HashSet<_> = path.states().iter().collect();
        assert_eq!(distinct.len(), path.len() + 1, "{name}: {path:?}");
        let steps = path.states().windows(2).zip(path.moves());
        let cost: u128 =
            steps.map(|(pair, step)| u128::from(self.space.cost(&pair[0], step, &pair[1]))).sum();
        assert_eq!(path.cost(), u64::try_from(cost).ok(), "{name}");
        cost
    }

    /// Checks the claims, and that a search with no limits has kept its promise.
    pub fn check(&self, name: &str, promise: Promise, report: &Report<S::State, S::Move>) {
        self.check_claims(name, report);
        match (report.outcome(), promise) {
            (Outcome::Found(path), Promise::FewestMoves) => {
                assert!(path.has_fewest_moves(), "{name}");
            }
            (Outcome::Found(path), Promise::LeastCost) => assert!(path.has_least_cost(), "{name}"),
            (Outcome::Found(_) | Outcome::Unreachable(_), _) => {}
            (Outcome::GaveUp(Setback::DeadEnd), Promise::Nothing) => {}
            (outcome, _) => panic!("{name} ended with {outcome:?}"),
        }
    }
}
