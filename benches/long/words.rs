//! Any path on large permutation and twisty puzzles, by `Solver`'s chain of short words.

use crate::common::timing::timed;
use fastrand::Rng;
use searchspace::puzzles::PermutationPuzzle;
use searchspace::{Aim, Problem, SearchSpace, Searcher, Solver};
use std::path::PathBuf;

fn scrambled<S: SearchSpace<Move = usize>>(
    space: &S,
    goal: &S::State,
    (moves, len): (usize, usize),
    dice: &mut Rng,
) -> S::State {
    let mut state = goal.clone();
    for step in (0..len).map(|_| dice.usize(..moves)) {
        space.successors_where(&state.clone(), |&it| it == step, |_, next| state = next);
    }
    state
}

/// Solves ten problems with one solver, whose set-up counts.
fn row<S: SearchSpace<Move = usize>>(
    name: &str,
    space: &S,
    goal: &S::State,
    start: impl Fn(&mut Rng) -> S::State,
) {
    let starts: Vec<_> = (0..10).map(|seed| start(&mut Rng::with_seed(seed))).collect();
    let solver = Solver::new(Aim::Any);
    let solve = |start| solver.search(&Problem::new(space, start, goal.clone())).into_path();
    let (paths, seconds): (Vec<_>, _) = timed(|| starts.into_iter().filter_map(solve).collect());
    assert!(paths.iter().all(|path| path.replay(space).is_ok() && path.end() == goal));
    let mean = paths.iter().map(|path| path.len()).sum::<usize>() as f64 / paths.len() as f64;
    println!("{name}: {} of 10 solved, mean {mean:.0} moves, {seconds:.2} s in all", paths.len());
}

pub fn run(files: &[PathBuf]) {
    #[cfg(feature = "twisty")]
    for file in files {
        let text = std::fs::read_to_string(file).unwrap();
        let puzzle = searchspace::puzzles::TwistyBuilder::from_tws(&text).unwrap().build().unwrap();
        let (goal, walk) = (puzzle.goal(), (puzzle.move_names().len(), 1000));
        row(&file.display().to_string(), &puzzle, &goal, |dice| {
            scrambled(&puzzle, &goal, walk, dice)
        });
    }
    assert!(cfg!(feature = "twisty") || files.is_empty(), "files need the feature `twisty`");
    let lrx = PermutationPuzzle::lrx(100).unwrap();
    let goal = lrx.start();
    row("LRX 100, 20,000 random moves", &lrx, &goal, |dice| {
        scrambled(&lrx, &goal, (3, 20_000), dice)
    });
    row("LRX 100, shuffled", &lrx, &goal, |dice| {
        let mut signs = goal.signs().to_vec();
        dice.shuffle(&mut signs);
        lrx.row(&signs).unwrap()
    });
}
