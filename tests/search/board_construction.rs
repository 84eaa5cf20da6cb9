//! Any path on a large sliding board, through `Solver`.

use crate::common::Dice;
use searchspace::puzzles::{Board, Direction, SlidingPuzzle};
use searchspace::*;
use std::time::Duration;

/// Solves a random board toward a random goal, and checks the path.
fn solve(size: (usize, usize), improve: Duration, limits: Limits) -> Report<Board, Direction> {
    let puzzle = SlidingPuzzle::new(size.0, size.1).unwrap();
    let goal = Dice(1).shuffled((0..size.0 * size.1).map(|tile| tile as u8));
    let goal = puzzle.board(&goal).unwrap();
    let start = puzzle.random_boards(&goal, 1).unwrap().next().unwrap();
    let problem = Problem::new(&puzzle, start.clone(), goal.clone()).limits(limits);
    let report = Solver::new(Aim::Any).improve(improve).search(&problem);
    if let Some(path) = report.path() {
        assert_eq!((path.start(), path.end(), path.replay(&puzzle)), (&start, &goal, Ok(())));
    }
    report
}

fn length(report: &Report<Board, Direction>) -> usize {
    report.path().unwrap_or_else(|| panic!("{}", report.outcome())).len()
}

#[test]
fn a_large_board_always_gets_the_same_short_path() {
    let [first, second] = [(); 2].map(|()| solve((5, 4), Duration::ZERO, Limits::new()));
    assert_eq!((first.method(), first.path()), (Some("construction"), second.path()));
    assert!(length(&first) < 100 && !first.path().unwrap().has_fewest_moves());
}

#[test]
fn a_limit_that_stops_the_beam_leaves_the_plain_path() {
    let expanded = solve((7, 7), Duration::ZERO, Limits::new().expanded(20_000));
    assert_eq!(expanded.stats().expanded(), 20_000);
    let memory = solve((7, 7), Duration::ZERO, Limits::new().memory(200_000));
    assert!(memory.stats().peak_bytes() <= 200_000);
    assert_eq!(length(&expanded), length(&memory));
    let early = solve((7, 7), Duration::ZERO, Limits::new().expanded(500));
    assert_eq!(early.outcome(), &Outcome::LimitReached(Limit::Expanded));
}

#[test]
fn time_to_improve_buys_a_wider_beam() {
    let limits = Limits::new().expanded(150_000);
    let [narrow, wide] =
        [Duration::ZERO, Duration::MAX].map(|time| solve((4, 4), time, limits.clone()));
    assert!(wide.stats().peak_front() > narrow.stats().peak_front());
    assert!(length(&wide) <= length(&narrow));
}

#[test]
#[ignore = "slow"]
fn the_largest_shapes_get_short_paths() {
    for (size, most) in [((10, 10), 1700), ((16, 16), 6500), ((2, 128), 35_000), ((256, 1), 256)] {
        let found = length(&solve(size, Duration::ZERO, Limits::new()));
        assert!(found < most, "{size:?}: {found}");
    }
}
