//! Iterative deepening: its hooks, its threads, and its list of solutions.

#[path = "../common/mod.rs"]
mod common;

mod depth_limits;
mod hooks;
mod hopeless;
mod lattice;
mod puzzles;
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
