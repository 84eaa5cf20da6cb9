//! Iterative deepening: its hooks, its threads, and its list of solutions.

mod depth_limits;
mod hooks;
#[cfg(feature = "puzzles")]
mod hopeless;
mod lattice;
#[cfg(feature = "puzzles")]
mod puzzles;
#[cfg(feature = "puzzles")]
mod solutions;
mod threads;

use searchspace::{Outcome, Report};

/// All that must not depend on the threads.
fn answer<State, Move>(report: &Report<State, Move>) -> (&Outcome<State, Move>, [u64; 4]) {
    let stats = report.stats();
    (
        report.outcome(),
        [stats.expanded(), stats.generated(), stats.goal_tests(), stats.peak_front()],
    )
}
