//! Twisty puzzles: the model against a naive one, the readers, and the puzzles that we make.

mod any;
mod census;
mod families;
mod held;
mod hopeless;
mod letters;
mod listing;
mod model;
mod naive;
mod names;
mod phases;
mod random;
mod readers;
mod scrambles;
mod solving;
mod sticker_model;

use searchspace::puzzles::TwistyPuzzle;
use searchspace::{Census, Limits};

/// The positions at each depth up to `depth`.
fn layers(puzzle: &TwistyPuzzle, depth: usize) -> Vec<u64> {
    let census = Census::new(puzzle, [puzzle.goal()]).limits(Limits::new().depth(depth));
    census.run().counts().to_vec()
}
