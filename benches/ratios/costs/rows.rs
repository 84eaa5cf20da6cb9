//! The four ways to search a weighted graph, each beside `pathfinding`'s `astar`.

use crate::duel::{Arena, Side};
use ordered_float::OrderedFloat;
use searchspace::costs::{BestFirst, Cost};
use searchspace::heuristic::Admissible;
use searchspace::{AStar, Problem, SearchSpace, Searcher, from_weighted_fn};
use std::hash::Hash;

/// A graph with integer costs, and with float costs.
pub trait Network {
    type State: Copy + Eq + Hash;

    fn count(&self) -> usize;
    fn number(&self, state: Self::State) -> usize;
    fn state(&self, number: usize) -> Self::State;
    fn moves(&self, from: Self::State) -> impl Iterator<Item = (Self::State, u32)>;
    fn estimate(&self, from: Self::State, goal: Self::State) -> u32;
    fn real_moves(&self, from: Self::State) -> impl Iterator<Item = (Self::State, f64)>;
    fn real_estimate(&self, from: Self::State, goal: Self::State) -> f64;
}

/// Each query's cost. Floats are rounded, as their sums depend on which cheapest path is taken.
type Costs = Vec<Option<u64>>;

fn rounded(cost: f64) -> u64 {
    (cost * 100.0).round() as u64
}

pub fn run<N: Network>(arena: &mut Arena, name: &str, net: &N, queries: &[(N::State, N::State)]) {
    let len = queries.len();
    let peer = || -> Costs {
        let cost = |&(start, goal): &(N::State, N::State)| {
            let found = pathfinding::prelude::astar(
                &start,
                |&at| net.moves(at),
                |&at| net.estimate(at, goal),
                |&at| at == goal,
            );
            found.map(|(_, cost)| cost.into())
        };
        queries.iter().map(cost).collect()
    };
    let real_peer = || -> Costs {
        let cost = |&(start, goal): &(N::State, N::State)| {
            let found = pathfinding::prelude::astar(
                &start,
                |&at| net.real_moves(at).map(|(to, cost)| (to, OrderedFloat(cost))),
                |&at| OrderedFloat(net.real_estimate(at, goal)),
                |&at| at == goal,
            );
            found.map(|(_, cost)| rounded(cost.0))
        };
        queries.iter().map(cost).collect()
    };

    let space = from_weighted_fn(|&at| net.moves(at).map(|(to, cost)| (to, cost.into())));
    arena.duel(
        &format!("{name}, closure"),
        Side("AStar", len, || by_searcher(net, &space, queries)),
        Side("pathfinding", len, peer),
    );
    let ranked = space.with_ranking(
        net.count() as u64,
        |&at| net.number(at) as u64,
        |rank| net.state(rank as usize),
    );
    arena.duel(
        &format!("{name}, ranking"),
        Side("AStar", len, || by_searcher(net, &ranked, queries)),
        Side("pathfinding", len, peer),
    );
    let reused =
        || by_value(net, queries, |at| net.moves(at), |at, goal| net.estimate(at, goal), u64::from);
    arena.duel(
        &format!("{name}, reused"),
        Side("BestFirst", len, reused),
        Side("pathfinding", len, peer),
    );
    let reused = || {
        let estimate = |at, goal| net.real_estimate(at, goal);
        by_value(net, queries, |at| net.real_moves(at), estimate, rounded)
    };
    arena.duel(
        &format!("{name}, f64"),
        Side("BestFirst", len, reused),
        Side("pathfinding, ordered-float", len, real_peer),
    );
}

fn by_searcher<N: Network>(
    net: &N,
    space: &impl SearchSpace<State = N::State>,
    queries: &[(N::State, N::State)],
) -> Costs {
    let cost = |&(start, goal): &(N::State, N::State)| {
        let estimate = Admissible(|&at: &N::State| net.estimate(at, goal).into());
        AStar::new(estimate).search(&Problem::new(space, start, goal)).path()?.cost()
    };
    queries.iter().map(cost).collect()
}

/// Making the search is part of the time.
fn by_value<N: Network, C: Cost, I: Iterator<Item = (N::State, C)>>(
    net: &N,
    queries: &[(N::State, N::State)],
    moves: impl Fn(N::State) -> I,
    estimate: impl Fn(N::State, N::State) -> C,
    to_integer: impl Fn(C) -> u64,
) -> Costs {
    let mut search = BestFirst::new([]).numbered(net.count(), |&at| net.number(at));
    let cost = |&(start, goal): &(N::State, N::State)| {
        let found =
            search.find([start], |&at| moves(at), |&at| estimate(at, goal), |&at| at == goal);
        found.unwrap().map(|(_, cost)| to_integer(cost))
    };
    queries.iter().map(cost).collect()
}
