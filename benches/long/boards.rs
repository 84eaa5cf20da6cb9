//! Any path on random sliding boards: by `Solver`, with time to improve it, and by `Beam`.

use crate::common::timing::timed;
use searchspace::puzzles::SlidingPuzzle;
use searchspace::{Aim, Beam, Limits, Problem, Searcher, Solver};
use std::time::Duration;

fn row(name: &str, puzzle: &SlidingPuzzle, count: usize, searcher: &impl Searcher<SlidingPuzzle>) {
    let goal = puzzle.solved();
    // A beam that has lost its way would go on until the memory is full.
    let limits = Limits::new().expanded(2_000_000);
    let solve = |start| {
        let problem = Problem::new(puzzle, start, goal.clone());
        let problem = if name == "beam" { problem.limits(limits.clone()) } else { problem };
        searcher.search(&problem).into_path()
    };
    let boards = puzzle.random_boards(&goal, 1).unwrap().take(count);
    let (paths, seconds): (Vec<_>, _) = timed(|| boards.filter_map(solve).collect());
    assert!(paths.iter().all(|path| path.replay(puzzle).is_ok() && *path.end() == goal));
    println!(
        "{}x{}, {name}: {} of {count} solved, mean {:.0} moves, {:.0} ms each",
        puzzle.width(),
        puzzle.height(),
        paths.len(),
        paths.iter().map(|path| path.len()).sum::<usize>() as f64 / paths.len() as f64,
        1000.0 * seconds / count as f64
    );
}

pub fn run() {
    let puzzle = |width, height| SlidingPuzzle::new(width, height).unwrap();
    let any = Solver::new(Aim::Any);
    for puzzle in (4..=7).map(|side| puzzle(side, side)) {
        row("any", &puzzle, 10, &any);
        row("beam", &puzzle, 10, &Beam::new(puzzle.linear_conflicts(&puzzle.solved()).unwrap()));
    }
    for (width, height, count) in [(10, 10, 50), (16, 16, 5), (2, 100, 3), (3, 85, 3)] {
        row("any", &puzzle(width, height), count, &any);
    }
    row("any, improved for 1 s", &puzzle(10, 10), 10, &any.improve(Duration::from_secs(1)));
}
