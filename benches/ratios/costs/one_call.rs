//! The one-call functions beside `pathfinding`'s own, on searches of about a hundred states.

use super::grids::random_map;
use super::roads::Roads;
use super::rows::Network;
use crate::duel::{Arena, Side};
use pathfinding::prelude as peer;

/// Many different ones, so that the processor cannot learn their branches.
const QUERIES: usize = 2000;

pub fn run(arena: &mut Arena) {
    let roads = Roads::new(14);
    let mut dice = fastrand::Rng::with_seed(3);
    let queries: Vec<_> = (0..QUERIES).map(|_| (dice.u32(..196), dice.u32(..196))).collect();
    let neighbours = |&at: &u32| roads.moves(at).map(|(to, _)| to);
    let moves = |&at: &u32| roads.moves(at);
    duel(
        arena,
        "one call, bfs",
        &queries,
        |start, goal| Some(searchspace::bfs(&start, neighbours, |&at| at == goal)?.len()),
        |start, goal| Some(peer::bfs(&start, neighbours, |&at| at == goal)?.len()),
    );
    duel(
        arena,
        "one call, dijkstra",
        &queries,
        |start, goal| Some(searchspace::dijkstra(&start, moves, |&at| at == goal).unwrap()?.1),
        |start, goal| Some(peer::dijkstra(&start, moves, |&at| at == goal)?.1),
    );

    let (map, queries) = random_map(28, QUERIES);
    let moves = |&at: &_| Network::moves(&map, at);
    duel(
        arena,
        "one call, astar",
        &queries,
        |start, goal| {
            let found =
                searchspace::astar(&start, moves, |&at| map.estimate(at, goal), |&at| at == goal);
            Some(found.unwrap()?.1)
        },
        |start, goal| {
            Some(peer::astar(&start, moves, |&at| map.estimate(at, goal), |&at| at == goal)?.1)
        },
    );
}

fn duel<S: Copy, T: PartialEq + std::fmt::Debug>(
    arena: &mut Arena,
    job: &str,
    queries: &[(S, S)],
    ours: impl Fn(S, S) -> T,
    peer: impl Fn(S, S) -> T,
) {
    let answers = |search: &dyn Fn(S, S) -> T| -> Vec<T> {
        queries.iter().map(|&(start, goal)| search(start, goal)).collect()
    };
    arena.duel(
        job,
        Side("ours", queries.len(), || answers(&ours)),
        Side("pathfinding", queries.len(), || answers(&peer)),
    );
}
