//! Optimal 15-puzzle solutions.

use crate::Record;
use crate::common::allocator::peak_bytes;
use crate::common::timing::timed;
use searchspace::puzzles::{AdditivePatterns, Board, SlidingPuzzle};
use searchspace::{Aim, IdaStar, Problem, Searcher, Solver};
use std::path::Path;

/// Solves every board, checks the lengths that are known, and returns the mean nodes generated.
fn solve(
    puzzle: &SlidingPuzzle,
    search: impl Searcher<SlidingPuzzle>,
    boards: &[(Board, Option<usize>)],
) -> u64 {
    let generated = boards.iter().map(|(board, optimal)| {
        let report = search.search(&Problem::new(puzzle, board.clone(), puzzle.solved()));
        let path = report.path().expect("the board is solvable");
        assert!(
            optimal.is_none_or(|optimal| path.len() == optimal) && path.has_fewest_moves(),
            "{board}"
        );
        assert_eq!(path.states().last(), Some(&puzzle.solved()));
        report.stats().generated()
    });
    generated.sum::<u64>() / boards.len() as u64
}

fn by_solver(puzzle: &SlidingPuzzle, boards: &[(Board, Option<usize>)]) {
    let ((nodes, seconds), bytes) =
        peak_bytes(|| timed(|| solve(puzzle, Solver::new(Aim::Shortest), boards)));
    println!(
        "Solver on one thread: {seconds:.2} s with its tables, {} MB, {nodes} nodes a board",
        bytes / 1_000_000
    );
}

/// Two of the 17 boards that are farthest from the goal.
pub fn hardest() {
    let puzzle = SlidingPuzzle::new(4, 4).unwrap();
    let boards = ["0 11 9 13 12 15 10 14 3 7 6 2 4 8 5 1", "0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1"];
    by_solver(&puzzle, &boards.map(|board| (puzzle.parse(board).unwrap(), Some(80))));
}

pub fn run(rows: &[Record], with_conflicts: bool, large: Option<&Path>) {
    let puzzle = SlidingPuzzle::new(4, 4).unwrap();
    let read = |row: &Record| {
        (
            puzzle.parse(&row["tiles_goal_blank_last"]).unwrap(),
            Some(row["optimal"].parse().unwrap()),
        )
    };
    let (boards, goal): (Vec<_>, _) = (rows.iter().map(read).collect(), puzzle.solved());
    by_solver(&puzzle, &boards);

    let builder = AdditivePatterns::builder(&puzzle, &goal).threads(0);
    let ((patterns, building), bytes) = peak_bytes(|| timed(|| builder.build().unwrap()));
    let (nodes, solving) = timed(|| solve(&puzzle, IdaStar::new(&patterns).threads(0), &boards));
    println!(
        "{:?}: built in {building:.2} s and {} MB, solved in {solving:.2} s, {nodes} nodes a board",
        patterns.partition(),
        bytes / 1_000_000
    );

    if with_conflicts {
        let search = IdaStar::new(puzzle.linear_conflicts(&goal).unwrap()).threads(0);
        let (nodes, seconds) = timed(|| solve(&puzzle, search, &boards));
        println!(
            "linear conflicts: {seconds:.2} s, {nodes} nodes a board; the patterns are {:.1}x",
            seconds / (building + solving)
        );
    }
    if let Some(file) = large {
        let builder = builder.max_tiles(8);
        let ((patterns, building), bytes) = peak_bytes(|| timed(|| builder.build().unwrap()));
        patterns.save(file).unwrap();
        drop(patterns);
        let (patterns, loading) = timed(|| builder.load(file).unwrap());
        let (nodes, solving) =
            timed(|| solve(&puzzle, IdaStar::new(&patterns).threads(0), &boards));
        let random: Vec<_> =
            puzzle.random_boards(&goal, 1).unwrap().take(1000).map(|board| (board, None)).collect();
        println!(
            "7-8: built in {building:.1} s and {} MB, loaded in {loading:.2} s, solved in {solving:.2} s, {nodes} nodes a board; {} on 1,000 random boards",
            bytes / 1_000_000,
            solve(&puzzle, IdaStar::new(&patterns).threads(0), &random),
        );
    }
}
