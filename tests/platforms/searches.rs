//! Every searcher, with each store, on packed states and on plain ones.

use crate::spaces::{LADDER, Ladder, distances, turns};
use searchspace::heuristic::{Blind, Heuristic};
use searchspace::puzzles::{PatternDatabase, PermutationPuzzle, SlidingPuzzle};
use searchspace::*;

fn assert_solved<S>(
    problem: &Problem<'_, S>,
    space: &S,
    guide: &(dyn Heuristic<S> + Sync),
    moves: usize,
) where
    S: Predecessors<State: Send + Sync, Move: PartialEq> + Sync,
{
    let shortest: [&dyn Searcher<S>; 8] = [
        &Bfs::new(),
        &Bfs::new().threads(2),
        &Bidirectional::new(),
        &Iddfs::new(),
        &Dijkstra::new(),
        &AStar::new(guide),
        &IdaStar::new(guide).threads(2),
        &Beam::new(guide).width(usize::MAX).unwrap(),
    ];
    let any_path: [&dyn Searcher<S>; 3] =
        [&Dfs::new(), &ParallelFront::new(), &Multidirectional::new([])];
    for (index, method) in shortest.iter().chain(&any_path).enumerate() {
        let path = method.search(problem).into_path().unwrap_or_else(|| panic!("{method}"));
        assert!(path.replay(space).is_ok(), "{method}");
        assert!(path.len() == moves || index >= shortest.len(), "{method}: {}", path.len());
    }
    // A ray may give up, but must not claim a proof.
    match Ray::guided(guide).search(problem).outcome() {
        Outcome::Found(path) => assert!(path.replay(space).is_ok()),
        outcome => assert!(matches!(outcome, Outcome::GaveUp(_))),
    }
    let paths = ShortestPaths::find(problem).unwrap();
    assert_eq!(paths.iter().next().map(|path| path.len()), Some(moves));
}

#[test]
fn a_space_of_the_users_own() {
    for store in [Store::Hashed, Store::Ranked] {
        // Halving twice, and one step up.
        assert_solved(&Problem::new(&LADDER, 80, 21).store(store), &LADDER, &Blind, 3);
        let report = Bfs::new().search(&Problem::new(&LADDER, 0, 95).store(store));
        assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
    }
    let path = Dijkstra::new().search(&Problem::new(&LADDER, 0, 90)).into_path().unwrap();
    assert_eq!(path.cost(), Some(90 << 31));
}

#[test]
fn ranks_past_32_bits() {
    // The ranks straddle 2^32.
    let ladder = Ladder { unused_ranks: (1 << 32) - 50 };
    let report = Bfs::new().search(&Problem::new(&ladder, 0, 90).store(Store::Ranked));
    assert_eq!(report.stats().store(), Some(Store::Ranked));
    assert_eq!(report.path().map(Path::len), Some(90));
}

#[test]
fn sliding_boards() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let guide = puzzle.linear_conflicts(&puzzle.solved()).unwrap();
    let farthest = puzzle.parse("4 5 x 1 2 3").unwrap();
    for store in [Store::Hashed, Store::Ranked] {
        let problem = Problem::new(&puzzle, farthest.clone(), puzzle.solved()).store(store);
        assert_solved(&problem, &puzzle, &guide, 21);
    }
}

#[test]
fn guided_searches_on_boards_of_each_encoding() {
    for (side, board, moves) in [
        (3, "2 3 4 1 5 x 7 6 8", 19),
        (4, "5 1 2 3 / 9 6 7 4 / 13 10 11 8 / x 14 15 12", 9),
        (5, "x 1 2 3 4 / 6 7 8 9 5 / 11 12 13 14 10 / 16 17 18 19 15 / 21 22 23 24 20", 8),
    ] {
        let puzzle = SlidingPuzzle::new(side, side).unwrap();
        let guide = puzzle.manhattan(&puzzle.solved()).unwrap();
        let problem = Problem::new(&puzzle, puzzle.parse(board).unwrap(), puzzle.solved());
        let methods: [&dyn Searcher<_>; 3] =
            [&AStar::new(&guide), &IdaStar::new(&guide), &Bidirectional::new()];
        for method in methods {
            let path = method.search(&problem).into_path().unwrap();
            assert_eq!((path.len(), path.replay(&puzzle)), (moves, Ok(())), "{method}");
        }
    }
}

fn assert_farthest_row_is_solved(puzzle: &PermutationPuzzle) {
    let goal = puzzle.start();
    let guide = PatternDatabase::builder(puzzle, &goal, [0, 1]).build().unwrap();
    let (start, moves) = distances(puzzle, std::slice::from_ref(&goal)).remove(0);
    for store in [Store::Hashed, Store::Ranked] {
        let problem = Problem::new(puzzle, start.clone(), goal.clone()).store(store);
        assert_solved(&problem, puzzle, &guide, moves);
    }
}

#[test]
fn permutation_puzzles_of_each_encoding() {
    assert_farthest_row_is_solved(&PermutationPuzzle::pancakes(5).unwrap());
    assert_farthest_row_is_solved(&turns(&[0, 1, 1, 2, 0, 1], &[0..6, 0..2]));
    for len in [11, 13, 16, 17] {
        let signs: Vec<_> = (0..len).collect();
        assert_farthest_row_is_solved(&turns(&signs, &[0..3, 4..6, len - 4..len]));
    }
}
