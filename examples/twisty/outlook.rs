//! Tells early that a search for a shortest solution is unlikely to end soon.
//!
//! A random position is about as deep as it takes for the sequences to outnumber the positions. As
//! the table grows with the search, two more moves multiply the time by the branching factor.

use searchspace::puzzles::TwistyPuzzle;
use searchspace::{Limits, Progress, Ranking, SearchSpace};
use std::cell::OnceCell;
use std::time::Duration;

/// A scramble that is still unsolved after this long may well be a random one.
const PATIENCE: Duration = Duration::from_secs(1);
/// A group whose order takes longer to find is far too large.
const ORDER_TIME: Duration = Duration::from_millis(100);
/// The forecast that counts as too long for a random position. It takes the memory to be endless,
/// and so is far too low.
const MAX_SECONDS: f64 = 60.0;
/// The same for a scramble that is known to be nearer.
const MAX_SECONDS_IF_NEAR: f64 = 10_000.0;

/// The branching factor, and the depth of a random position, once they have been needed.
#[derive(Default)]
pub struct Outlook(OnceCell<(f64, f64)>);

impl Outlook {
    /// `most` is a depth that the search will not pass.
    pub fn is_bleak(&self, targets: &[TwistyPuzzle], now: &Progress, most: Option<usize>) -> bool {
        if now.time() < PATIENCE {
            return false;
        }
        let &(branching, typical) = self.0.get_or_init(|| {
            let branching = branching(&targets[0]);
            let fewest = targets.iter().map(positions).fold(f64::INFINITY, f64::min);
            (branching, fewest.log(branching).ceil())
        });
        let (depth, max_seconds) = match most.map(|most| most as f64) {
            Some(most) if most < typical => (most, MAX_SECONDS_IF_NEAR),
            _ => (typical, MAX_SECONDS),
        };
        now.time().as_secs_f64() * branching.powf((depth - now.depth() as f64) / 2.0) > max_seconds
    }
}

/// How many moves may follow a move, on average over some of them.
fn branching(puzzle: &TwistyPuzzle) -> f64 {
    let moves = puzzle.move_names().len();
    let sample = (0..moves).step_by(moves / 32 + 1);
    let after = |first| (0..moves).filter(|next| puzzle.may_follow(&first, next)).count();
    (sample.clone().map(after).sum::<usize>() as f64 / sample.len() as f64).max(1.0)
}

/// A bound on the positions. The group's order is too high where pieces are identical.
fn positions(puzzle: &TwistyPuzzle) -> f64 {
    let order = puzzle.group_order(&Limits::new().time(ORDER_TIME)).ok();
    let order = order.and_then(|order| order.to_string().parse().ok()).unwrap_or(f64::INFINITY);
    puzzle.ranking().map_or(order, |ranking| order.min(ranking.count() as f64))
}
