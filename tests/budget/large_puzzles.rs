//! What a run derives from a puzzle's moves keeps to its limit, however many and long they are.

use crate::allocator::peak_bytes;
use crate::measure::alone;
use searchspace::puzzles::PermutationPuzzle;
use searchspace::{Aim, Census, Iddfs, Limits, Problem, SearchSpace, Searcher, Solver};

const LIMIT: u64 = 1 << 20;

/// `make` gives a new puzzle, which has worked nothing out yet, with a start and a goal.
fn assert_set_up_is_counted<S: SearchSpace>(make: impl Fn() -> (S, S::State, S::State)) {
    let limits = || Limits::new().memory(LIMIT).expanded(20);
    let searchers: [&dyn Searcher<S>; 3] =
        [&Solver::new(Aim::Any), &Solver::new(Aim::Shortest), &Iddfs::new()];
    for searcher in searchers {
        let (puzzle, start, goal) = make();
        let problem = Problem::new(&puzzle, start, goal).limits(limits());
        let (_, bytes) = peak_bytes(|| searcher.search(&problem));
        assert!(bytes <= LIMIT + LIMIT / 4, "{searcher}: {bytes}");
    }
    let (puzzle, start, _) = make();
    let (_, bytes) = peak_bytes(|| Census::new(&puzzle, [start]).limits(limits()).run());
    assert!(bytes <= LIMIT + LIMIT / 4, "census: {bytes}");
}

#[test]
#[cfg(feature = "twisty")]
fn a_cube_of_many_layers() {
    let _turn = alone();
    assert_set_up_is_counted(|| {
        let cube = searchspace::puzzles::TwistyBuilder::cube(20).unwrap().build().unwrap();
        let (start, goal) = (cube.parse_sequence("R U F L D B R U").unwrap(), cube.goal());
        (cube, start, goal)
    });
}

#[test]
fn a_row_with_thousands_of_moves() {
    const LEN: usize = 100;
    let _turn = alone();
    assert_set_up_is_counted(|| {
        let swap = |(first, second)| {
            let mut places = Vec::from_iter(0..LEN);
            places.swap(first, second);
            (format!("{first}-{second}"), places)
        };
        let pairs = (0..LEN).flat_map(|first| (0..first).map(move |second| (first, second)));
        let puzzle = PermutationPuzzle::new(Vec::from_iter(0..LEN as u8), pairs.map(swap)).unwrap();
        let start = puzzle.row(&Vec::from_iter((0..LEN as u8).rev())).unwrap();
        let goal = puzzle.start();
        (puzzle, start, goal)
    });
}
