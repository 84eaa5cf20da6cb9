//! Beam search at its default width, on problems too large for the exact methods.

use crate::common::timing::timed;
use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};
use searchspace::{Beam, Problem, SearchSpace, Searcher};

const PROBLEMS: usize = 20;

fn solve<S: SearchSpace>(
    name: &str,
    space: &S,
    score: impl Heuristic<S>,
    starts: impl Iterator<Item = S::State>,
    goal: &S::State,
) {
    let beam = Beam::new(score);
    let length = |start| {
        beam.search(&Problem::new(space, start, goal.clone())).path().map(|path| path.len())
    };
    let (mut lengths, seconds): (Vec<_>, _) =
        timed(|| starts.take(PROBLEMS).filter_map(length).collect());
    lengths.sort_unstable();
    println!(
        "{name}: {} of {PROBLEMS} solved, {:.2} s each, lengths {lengths:?}",
        lengths.len(),
        seconds / PROBLEMS as f64
    );
}

pub fn run() {
    for side in [5, 6] {
        let puzzle = SlidingPuzzle::new(side, side).unwrap();
        let goal = puzzle.solved();
        let (score, boards) =
            (puzzle.linear_conflicts(&goal).unwrap(), puzzle.random_boards(&goal, 1).unwrap());
        solve(&format!("{side}x{side}"), &puzzle, score, boards, &goal);
    }
    for rule in [Rule::Forward, Rule::Reverse, Rule::Both] {
        let game = Perestanovka::new(31, rule).unwrap();
        let score = game.broken_pairs(&game.start()).unwrap();
        solve(&format!("31 signs, {rule}"), &game, score, game.random_rows(1), &game.start());
    }
}
