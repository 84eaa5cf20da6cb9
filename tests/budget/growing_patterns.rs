//! A `Solver` on a sliding board, whose tables grow during the search.

use crate::measure::{Audit, alone};
use searchspace::puzzles::SlidingPuzzle;
use searchspace::{Aim, Problem, Searcher, Solver};

#[test]
#[ignore = "slow"]
fn the_patterns_grow_within_the_limit() {
    let _turn = alone();
    let puzzle = SlidingPuzzle::new(5, 2).unwrap();
    let board = puzzle.parse("9 5 x 8 1 / 6 4 2 7 3").unwrap();
    let problem = Problem::new(&puzzle, board, puzzle.solved());
    // This fills the tables that the whole process shares.
    assert!(Solver::new(Aim::Shortest).search(&problem).path().is_some());
    Audit::run(|audit| {
        for limit in [150_000, 1 << 30] {
            audit.reported("growing patterns", limit, |limits| {
                let report = Solver::new(Aim::Shortest).search(&problem.clone().limits(limits));
                assert!(report.path().is_some() && !report.stats().table_time().is_zero());
                report.stats().peak_bytes()
            });
        }
    });
}
