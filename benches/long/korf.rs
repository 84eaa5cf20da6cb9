//! Optimal 15-puzzle solutions, on all cores.

use crate::Record;
use crate::common::allocator::peak_bytes;
use crate::common::timing::timed;
use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{AdditivePatterns, Board, SlidingPuzzle};
use searchspace::{IdaStar, Problem, Searcher};
use std::path::Path;

/// Solves every board, checks the lengths that are known, and returns the mean nodes generated.
fn solve(
    puzzle: &SlidingPuzzle,
    heuristic: impl Heuristic<SlidingPuzzle> + Sync,
    boards: &[(Board, Option<usize>)],
) -> u64 {
    let search = IdaStar::new(heuristic).threads(0);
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

pub fn run(rows: &[Record], with_conflicts: bool, large: Option<&Path>) {
    let puzzle = SlidingPuzzle::new(4, 4).unwrap();
    let read = |row: &Record| {
        (
            puzzle.parse(&row["tiles_goal_blank_last"]).unwrap(),
            Some(row["optimal"].parse().unwrap()),
        )
    };
    let (boards, goal): (Vec<_>, _) = (rows.iter().map(read).collect(), puzzle.solved());
    let builder = AdditivePatterns::builder(&puzzle, &goal).threads(0);

    let ((patterns, building), bytes) = peak_bytes(|| timed(|| builder.build().unwrap()));
    let (nodes, solving) = timed(|| solve(&puzzle, &patterns, &boards));
    println!(
        "{:?}: built in {building:.2} s and {} MB, solved in {solving:.2} s, {nodes} nodes a board",
        patterns.partition(),
        bytes / 1_000_000
    );

    if with_conflicts {
        let (nodes, seconds) =
            timed(|| solve(&puzzle, puzzle.linear_conflicts(&goal).unwrap(), &boards));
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
        let (nodes, solving) = timed(|| solve(&puzzle, &patterns, &boards));
        let random: Vec<_> =
            puzzle.random_boards(&goal, 1).unwrap().take(1000).map(|board| (board, None)).collect();
        println!(
            "7-8: built in {building:.1} s and {} MB, loaded in {loading:.2} s, solved in {solving:.2} s, {nodes} nodes a board; {} on 1,000 random boards",
            bytes / 1_000_000,
            solve(&puzzle, &patterns, &random),
        );
    }
}
