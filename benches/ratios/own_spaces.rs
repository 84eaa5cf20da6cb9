//! Users' spaces, with no ranking. Both sides get the same closure.

use crate::common::peers::{Sliding, pack, pancake_flips};
use crate::duel::{Arena, Side};
use pathfinding::prelude::{bfs, bfs_bidirectional, dijkstra};
use searchspace::{Bfs, Bidirectional, Dijkstra, Problem, Searcher, from_fn, from_weighted_fn};
use std::hash::Hash;

fn both_methods<State: Clone + Eq + Hash, I: IntoIterator<Item = State>>(
    arena: &mut Arena,
    name: &str,
    successors: impl Fn(&State) -> I + Copy,
    start: State,
    goal: State,
) {
    let space = from_fn(successors).undirected();
    let problem = || Problem::new(&space, start.clone(), goal.clone());
    arena.duel(
        &format!("own {name}, bfs"),
        Side("ours", 1, || Bfs::new().search(&problem()).path().unwrap().states().len()),
        Side("pathfinding", 1, || bfs(&start, successors, |state| *state == goal).unwrap().len()),
    );
    arena.duel(
        &format!("own {name}, bidirectional"),
        Side("ours", 1, || Bidirectional::new().search(&problem()).path().unwrap().states().len()),
        Side("pathfinding", 1, || {
            bfs_bidirectional(&start, &goal, successors, successors).unwrap().len()
        }),
    );
}

fn knight(&(x, y): &(i32, i32)) -> [(i32, i32); 8] {
    [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
        .map(|(dx, dy)| (x + dx, y + dy))
}

pub fn run(arena: &mut Arena) {
    both_methods(arena, "knight, near", knight, (0, 0), (4, 6));
    both_methods(arena, "knight, 20 moves", knight, (0, 0), (30, 30));
    both_methods(arena, "knight, far", knight, (0, 0), (500, 400));
    let solved = pack(&[1, 2, 3, 4, 5, 6, 7, 8, 0]);
    both_methods(
        arena,
        "8-puzzle",
        Sliding::<3, 3>::successors,
        pack(&[8, 6, 7, 2, 5, 4, 3, 0, 1]),
        solved,
    );
    let solved = pack(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 0]);
    both_methods(
        arena,
        "5x2 puzzle",
        Sliding::<5, 2>::successors,
        pack(&[0, 5, 3, 2, 1, 9, 4, 8, 7, 6]),
        solved,
    );

    let swaps = |word: &String| {
        let swapped = |at: usize| {
            [&word[..at], &word[at + 1..at + 2], &word[at..at + 1], &word[at + 2..]].concat()
        };
        [0, 1, 2, 3, 4, 5, 6].map(swapped)
    };
    both_methods(arena, "strings", swaps, "abcdefgh".to_owned(), "hgfedcba".to_owned());
    let swaps = |&word: &[u8; 8]| {
        (0..7).map(move |at| {
            let mut word = word;
            word.swap(at, at + 1);
            word
        })
    };
    both_methods(arena, "byte arrays", swaps, *b"abcdefgh", *b"hgfedcba");

    let space = from_fn(pancake_flips::<10>);
    let problem = Problem::new(&space, pack(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]), 0);
    let expanded = |method: &dyn Searcher<_>| method.search(&problem).stats().expanded();
    arena.duel(
        "own 10 pancakes, all, two threads",
        Side("ours", 1, || expanded(&Bfs::new().threads(2))),
        Side("our bfs", 1, || expanded(&Bfs::new())),
    );

    let space = from_fn(knight);
    let problem = Problem::new(&space, (0, 0), (500, 400));
    let expanded = |method: &dyn Searcher<_>| method.search(&problem).stats().expanded();
    arena.duel(
        "own knight, far, two threads",
        Side("ours", 1, || expanded(&Bfs::new().threads(2))),
        Side("our bfs", 1, || expanded(&Bfs::new())),
    );

    let hills = |&(x, y): &(i32, i32)| {
        [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
            .map(|(x, y)| ((x, y), 1 + (x * x + 3 * y * y + x * y) as u64 % 9))
    };
    let space = from_weighted_fn(hills);
    arena.duel(
        "own weighted grid, dijkstra",
        Side("ours", 1, || {
            Dijkstra::new().search(&Problem::new(&space, (0, 0), (150, 100))).path().unwrap().cost()
        }),
        Side("pathfinding", 1, || {
            dijkstra(&(0, 0), hills, |&cell| cell == (150, 100)).map(|(_, cost)| cost)
        }),
    );
}
