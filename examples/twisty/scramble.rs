//! `twisty scramble`: sequences that lead to random positions.
//!
//! A position is drawn first and then solved, as for competitions. Random moves would favour some
//! positions over others.

use crate::STOPPED;
use crate::common::budget::Budget;
use crate::common::console::{Failure, note};
use crate::common::progress;
use crate::input::PuzzleFile;
use searchspace::{Aim, Limit, Path, Problem, Searcher, Solver};
use std::io::{self, Write};

/// The most positions that are listed for a puzzle with `Illegal` rules, which takes about a second.
const MAX_LISTED: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    puzzle: PuzzleFile,
    /// How many scrambles to print
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    count: usize,
    /// A seed always gives the same scrambles [default: a new one each time]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seed: Option<u64>,
}

pub fn run(arguments: &Arguments, budget: &Budget) -> Result<u8, Failure> {
    let puzzle = arguments.puzzle.load()?;
    let seed = arguments.seed.unwrap_or_else(|| fastrand::u64(..));
    let positions = match puzzle.random_positions(seed, &budget.limits().expanded(MAX_LISTED)) {
        Ok(positions) => positions,
        Err(Limit::Expanded) => {
            return Err(Failure::BadInput(format!(
                "with Illegal rules, all positions must be listed to draw one uniformly, and this \
                 puzzle has more than {MAX_LISTED}"
            )));
        }
        Err(limit) => {
            note(format_args!("stopped: {limit}"));
            return Ok(STOPPED);
        }
    };
    let solver = Solver::new(Aim::Any).threads(budget.threads);
    let mut output = io::stdout().lock();
    for position in positions.take(arguments.count) {
        let problem = Problem::new(&puzzle, position, puzzle.goal()).limits(budget.limits());
        let report = solver.search(&problem.on_progress(progress::bar("scrambling")));
        let Some(solution) = report.path() else {
            note(report.outcome());
            return Ok(STOPPED);
        };
        let scramble = Path::from_states(&puzzle, solution.states().iter().rev().cloned())?;
        writeln!(output, "{}", puzzle.format_sequence(scramble.moves()))?;
    }
    Ok(0)
}
