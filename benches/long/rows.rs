//! Perestanovka by `Solver`: any path between long rows, and proofs between short ones.

use crate::common::timing::timed;
use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::{Aim, Problem, Searcher, Solver};
use std::time::Duration;

pub fn row(name: &str, solver: &Solver, rule: Rule, len: usize, count: usize) {
    let game = Perestanovka::new(len, rule).unwrap();
    let (mut moves, mut seconds) = (Vec::new(), Vec::new());
    for target in game.random_rows(len as u64).take(count) {
        let problem = Problem::new(&game, game.start(), target.clone());
        let (path, time) = timed(|| solver.search(&problem).into_path().unwrap());
        assert!(path.replay(&game).is_ok() && *path.end() == target);
        moves.push(path.len());
        seconds.push(time);
    }
    println!(
        "{len} signs, {rule}, {name}: mean {:.1} moves, most {}; mean {:.1} ms, most {:.1}",
        moves.iter().sum::<usize>() as f64 / count as f64,
        moves.iter().max().unwrap(),
        1000.0 * seconds.iter().sum::<f64>() / count as f64,
        1000.0 * seconds.iter().copied().fold(0.0, f64::max),
    );
}

pub fn run() {
    let (shortest, any) = (Solver::new(Aim::Shortest), Solver::new(Aim::Any));
    let improving = Solver::new(Aim::Any).improve(Duration::from_secs(1));
    for rule in [Rule::Forward, Rule::Reverse, Rule::Both] {
        for (len, count) in [(13, 100), (16, 20), (18, 5)] {
            row("shortest", &shortest, rule, len, count);
        }
        for len in [21, 60, 255, 256] {
            row("any", &any, rule, len, 30);
        }
        row("any, improved for 1 s", &improving, rule, 256, 2);
    }
}
