//! `Problem::shorten` on the paths of methods that prove nothing.

use searchspace::puzzles::SlidingPuzzle;
use searchspace::{Beam, Dfs, Limits, Problem, SearchSpace, Searcher, from_fn};
use std::time::Duration;

fn row<S: SearchSpace>(name: &str, searcher: &impl Searcher<S>, problem: Problem<'_, S>) {
    let path = searcher.search(&problem).into_path().unwrap();
    print!("{name}: {} moves", path.len());
    for time in [100, 1000].map(Duration::from_millis) {
        let report = problem.clone().limits(Limits::new().time(time)).shorten(&path).unwrap();
        let (path, stats) = (report.path().unwrap(), report.stats());
        let proof = if path.has_least_cost() { ", proved," } else { "" };
        print!(
            "; {}{proof} in {:.2?} and {} kB",
            path.len(),
            stats.time(),
            stats.peak_bytes() >> 10
        );
    }
    println!();
}

pub fn run() {
    const SIDE: u16 = 500;
    // A fifth of the cells are walls.
    let is_free = |&(x, y): &(u16, u16)| {
        let mixed = (u64::from(x) << 16 | u64::from(y)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        x < SIDE && y < SIDE && (x == y || (mixed ^ mixed >> 29) % 5 > 0)
    };
    let grid = from_fn(|&(x, y): &(u16, u16)| {
        let cells = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        cells.into_iter().filter(is_free)
    });
    row("grid, dfs", &Dfs::new(), Problem::new(&grid, (250, 250), (480, 480)));

    let puzzle = SlidingPuzzle::new(5, 5).unwrap();
    let goal = puzzle.solved();
    let beam = Beam::new(puzzle.linear_conflicts(&goal).unwrap()).width(50).unwrap();
    for board in puzzle.random_boards(&goal, 1).unwrap().take(3) {
        row("24-puzzle, beam of 50", &beam, Problem::new(&puzzle, board, goal.clone()));
    }

    #[cfg(feature = "twisty")]
    {
        let cube = searchspace::puzzles::TwistyBuilder::cube(3).unwrap();
        // With all six faces, it would be solved in phases.
        let cube = cube.only_moves(["U", "R", "F", "D", "L"]).build().unwrap();
        let scramble = cube.parse_sequence(&"R U2 F' L D B2 R' D2 F U' L2 ".repeat(7)).unwrap();
        let chain = searchspace::Solver::new(searchspace::Aim::Any);
        row("cube, word chain of five faces", &chain, Problem::new(&cube, scramble, cube.goal()));
    }
}
