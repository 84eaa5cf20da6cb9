//! The built-in puzzles' own methods, through `Solver`, and the shortening of paths.

use crate::spaces::{LADDER, turns};
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule, SlidingPuzzle};
use searchspace::*;
use std::fmt::Debug;
use std::time::Duration;

/// Returns the moves that `method` has found.
fn solve<S>(solver: &Solver, method: &str, space: &S, [start, goal]: [S::State; 2]) -> Vec<S::Move>
where
    S: SearchSpace<Move: PartialEq>,
{
    let report = solver.search(&Problem::new(space, start.clone(), goal.clone()));
    assert_eq!(report.method(), Some(method));
    let path = report.path().unwrap();
    assert!(path.replay(space).is_ok() && *path.start() == start && *path.end() == goal);
    path.moves().to_vec()
}

fn line(moves: Vec<impl Debug>) -> String {
    format!("{moves:?}\n")
}

/// A line for each method of `Aim::Shortest`.
fn shortest_paths() -> String {
    let solver = Solver::new(Aim::Shortest);
    let board = SlidingPuzzle::new(3, 3).unwrap();
    let ends = [board.parse("2 3 4 1 5 x 7 6 8").unwrap(), board.solved()];
    let slides = solve(&solver, "patterns", &board, ends);

    let game = Perestanovka::parse("123456789", Rule::Both).unwrap();
    let ends = [game.start(), game.parse_row("123498765").unwrap()];
    let steps = solve(&solver, "deepening", &game, ends);

    let stack = PermutationPuzzle::pancakes(7).unwrap();
    let ends = [stack.parse_row("1375264").unwrap(), stack.start()];
    let flips = solve(&solver, "pruning-table", &stack, ends);

    assert_eq!([slides.len(), flips.len()], [19, 8]);
    line(slides) + &line(steps) + &line(flips)
}

/// A line for each method of `Aim::Any`.
fn any_paths(improve: Duration) -> String {
    let any = || Solver::new(Aim::Any).improve(improve);
    let board = SlidingPuzzle::new(4, 3).unwrap();
    let far = board.parse("x 3 2 1 8 7 6 5 4 11 10 9");
    let slides = solve(&any(), "construction", &board, [far.unwrap(), board.solved()]);

    let game = Perestanovka::new(20, Rule::Both).unwrap();
    let ends = [game.random_rows(1).next().unwrap(), game.start()];
    let steps = solve(&any(), "construction", &game, ends);

    let rings = turns(&Vec::from_iter(0..12), &[0..6, 5..12]).with_inverses();
    let ends = [rings.row(&[7, 2, 11, 4, 0, 9, 5, 1, 10, 3, 8, 6]).unwrap(), rings.start()];
    let word = solve(&any(), "word-chain", &rings, ends);

    // The goal is too far for the short exact search that comes first.
    let rings = turns(&Vec::from_iter(0..13), &[0..5, 4..9, 8..13]);
    let ends = [rings.row(&Vec::from_iter((0..13).rev())).unwrap(), rings.start()];
    let phased = solve(&any().phases(&rings, [["0", "1"]]).unwrap(), "phases", &rings, ends);

    line(slides) + &line(steps) + &line(word) + &line(phased)
}

/// The paths change as the methods are tuned, so they are compared with those of the platforms that
/// have run before. WebAssembly has no files, and gets one of them as it is compiled.
#[test]
fn paths_are_the_same_everywhere() {
    let paths = shortest_paths() + &any_paths(Duration::ZERO);
    #[cfg(not(target_family = "wasm"))]
    {
        std::fs::write(crate::files::own_folder().join("paths"), &paths).unwrap();
        for file in crate::files::saved_by_each("paths") {
            assert_eq!(paths, std::fs::read_to_string(&file).unwrap(), "{}", file.display());
        }
    }
    if let Some(others) = option_env!("OTHER_PATHS") {
        assert_eq!(paths.trim_end(), others);
    }
}

#[cfg(target_family = "wasm")]
#[test]
fn without_a_clock_the_time_to_improve_is_up_at_once() {
    assert_eq!(any_paths(Duration::from_secs(3600)), any_paths(Duration::ZERO));
}

#[test]
fn paths_are_shortened() {
    let long = Path::from_states(&LADDER, (21..=84).chain([42, 21, 10])).unwrap();
    let report = Problem::new(&LADDER, 21, 10).shorten(&long).unwrap();
    assert!(report.path().is_some_and(|path| path.len() == 1 && path.has_least_cost()));

    let board = SlidingPuzzle::new(3, 2).unwrap();
    let problem = Problem::new(&board, board.parse("1 2 3 x 4 5").unwrap(), board.solved());
    let detour = ["1 2 3 x 4 5", "x 2 3 1 4 5", "1 2 3 x 4 5", "1 2 3 4 x 5", "1 2 3 4 5 x"];
    let long = Path::from_states(&board, detour.map(|text| board.parse(text).unwrap())).unwrap();
    assert_eq!(problem.shorten(&long).unwrap().path().map(Path::len), Some(2));
    let hurried = problem.limits(Limits::new().time(Duration::ZERO)).shorten(&long).unwrap();
    assert!(hurried.path().is_some_and(|path| path.replay(&board).is_ok()));
}
