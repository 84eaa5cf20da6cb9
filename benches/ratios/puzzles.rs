//! The built-in puzzles. Nothing is kept between two queries, except in the table's row.

use crate::common::peers::{Sliding, pack, perestanovka_path};
use crate::duel::{Arena, Side};
use pathfinding::prelude::{astar, bfs, bfs_bidirectional, idastar};
use searchspace::puzzles::{Board, Perestanovka, Row, Rule, SlidingPuzzle};
use searchspace::{
    AStar, Bfs, Bidirectional, DistanceTable, IdaStar, Problem, SearchSpace, Searcher, reachable,
};

type Eight = Sliding<3, 3>;

fn total_moves<S: SearchSpace>(
    method: &impl Searcher<S>,
    space: &S,
    pairs: &[(S::State, S::State)],
) -> usize {
    let moves = |(start, goal): &(S::State, S::State)| {
        method.search(&Problem::new(space, start.clone(), goal.clone())).path().unwrap().len()
    };
    pairs.iter().map(moves).sum()
}

fn peer_moves(pairs: &[(u64, u64)], search: impl Fn(&u64, &u64) -> Option<Vec<u64>>) -> usize {
    pairs.iter().map(|(start, goal)| search(start, goal).unwrap().len() - 1).sum()
}

fn packed<T>(pairs: &[(T, T)], signs: fn(&T) -> &[u8]) -> Vec<(u64, u64)> {
    pairs.iter().map(|(start, goal)| (pack(signs(start)), pack(signs(goal)))).collect()
}

pub fn run(arena: &mut Arena) {
    eight(arena);
    fifteen(arena);
    perestanovka(arena);
    threads(arena);
}

fn eight(arena: &mut Arena) {
    let puzzle = SlidingPuzzle::eight();
    let goal = puzzle.solved();
    let pairs: Vec<_> = puzzle
        .random_boards(&goal, 1)
        .unwrap()
        .take(1000)
        .map(|board| (board, goal.clone()))
        .collect();
    let words = packed(&pairs, Board::cells);
    let both_ways = |start: &u64, goal: &u64| {
        bfs_bidirectional(start, goal, Eight::successors, Eight::successors)
    };
    arena.duel(
        "8-puzzle, bidirectional",
        Side("ours", 1000, || total_moves(&Bidirectional::new(), &puzzle, &pairs)),
        Side("pathfinding", 1000, || peer_moves(&words, both_ways)),
    );
    arena.duel(
        "8-puzzle, bfs",
        Side("ours", 40, || total_moves(&Bfs::new(), &puzzle, &pairs[..40])),
        Side("pathfinding", 40, || {
            peer_moves(&words[..40], |start, goal| {
                bfs(start, Eight::successors, |board| board == goal)
            })
        }),
    );
    let (ours, manhattan) = (AStar::new(puzzle.manhattan(&goal).unwrap()), Eight::manhattan());
    let weighted = |board: &u64| Eight::successors(board).map(|next| (next, 1));
    arena.duel(
        "8-puzzle, astar",
        Side("ours", 1000, || total_moves(&ours, &puzzle, &pairs)),
        Side("pathfinding", 1000, || {
            peer_moves(&words, |start, goal| {
                Some(astar(start, weighted, &manhattan, |board| board == goal)?.0)
            })
        }),
    );

    // The peer takes a uniform sample: all 181,440 boards would take it many seconds.
    let mut all: Vec<_> = reachable(&puzzle, [goal.clone()]).map(|(board, _)| board).collect();
    all.sort();
    let by_table = || {
        let table = DistanceTable::builder(&puzzle, [goal.clone()]).build().unwrap();
        all.iter().all(|board| table.path(board).is_some())
    };
    arena.duel(
        "8-puzzle, every board's path by table",
        Side("ours", all.len(), by_table),
        Side("pathfinding bidirectional", 1000, || peer_moves(&words, both_ways) > 0),
    );
}

/// The two try moves in different orders, so each is timed for the nodes that it expands.
fn fifteen(arena: &mut Arena) {
    let puzzle = SlidingPuzzle::new(4, 4).unwrap();
    // Board 12 of Korf (1985), with the blank's goal last.
    let (start, goal) =
        (puzzle.parse("1 3 5 6 0 13 14 9 11 4 8 12 10 7 15 2").unwrap(), puzzle.solved());
    let (search, problem) = (
        IdaStar::new(puzzle.manhattan(&goal).unwrap()),
        Problem::new(&puzzle, start.clone(), goal.clone()),
    );
    let (start, goal, manhattan) =
        (pack(start.cells()), pack(goal.cells()), Sliding::<4, 4>::manhattan());
    let peer = || {
        let mut expanded = 0;
        let successors = |board: &u64| {
            expanded += 1;
            Sliding::<4, 4>::successors(board).map(|next| (next, 1))
        };
        (
            idastar(&start, successors, &manhattan, |&board| board == goal).unwrap().1 as usize,
            expanded,
        )
    };
    arena.duel(
        "15-puzzle, ida, a node",
        Side("ours", search.search(&problem).stats().expanded() as usize, || {
            search.search(&problem).path().unwrap().len()
        }),
        Side("pathfinding", peer().1, || peer().0),
    );
}

fn perestanovka(arena: &mut Arena) {
    let game = Perestanovka::new(13, Rule::Forward).unwrap();
    let far: Vec<_> = game.random_rows(1).zip(game.random_rows(2)).take(20).collect();
    let three_away = |(index, row): (usize, Row)| {
        let (goal, _) = reachable(&game, [row.clone()])
            .filter(|&(_, depth)| depth == 3)
            .nth(index * 8)
            .unwrap();
        (row, goal)
    };
    let near: Vec<_> = game.random_rows(3).take(200).enumerate().map(three_away).collect();
    for (job, pairs) in
        [("perestanovka 13, random pairs", far), ("perestanovka 13, three moves apart", near)]
    {
        let words = packed(&pairs, Row::signs);
        arena.duel(
            job,
            Side("ours", pairs.len(), || total_moves(&Bidirectional::new(), &game, &pairs)),
            Side("pathfinding", pairs.len(), || peer_moves(&words, perestanovka_path)),
        );
    }
}

fn threads(arena: &mut Arena) {
    let game = Perestanovka::new(11, Rule::Forward).unwrap();
    let census = searchspace::Census::new(&game, [game.start()]).keep_farthest(usize::MAX).run();
    let pairs = [(game.start(), census.farthest().iter().max().unwrap().clone())];
    arena.duel(
        "perestanovka 11, farthest, two threads",
        Side("ours", 1, || total_moves(&Bfs::new().threads(2), &game, &pairs)),
        Side("our bfs", 1, || total_moves(&Bfs::new(), &game, &pairs)),
    );
}
