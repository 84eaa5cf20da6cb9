//! Solves 8-puzzle boards, in the format of the judges HDU 1043 and POJ 1077.

mod common {
    pub mod answer_sheet;
    pub mod budget;
    pub mod console;
    pub mod game;
    pub mod input;
    pub mod judge;
    pub mod layout;
    pub mod method;
    pub mod progress;
    pub mod solver;
}

use common::answer_sheet::AnswerSheet;
use common::budget::Budget;
use common::layout::Layout;
use common::method::{self, Tuning};
use common::solver::{Solver, Task};
use common::{console, judge};
use searchspace::Method;
use searchspace::puzzles::SlidingPuzzle;
use std::io::Write;
use std::process::ExitCode;

/// Reads 8-puzzle boards such as "2 3 4 1 5 x 7 6 8" from stdin, and prints a line for each: the
/// blank's moves (u, d, l, r), or "unsolvable".
#[derive(clap::Parser)]
#[command(name = "eight")]
struct Arguments {
    /// How to search
    #[arg(long, value_parser = method::parser(), default_value = "table")]
    method: Method,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    budget: Budget,
}

fn main() -> ExitCode {
    console::run(|Arguments { method, layout, mut tuning, budget }| {
        let puzzle = SlidingPuzzle::eight();
        let goal = puzzle.solved();
        for board in &mut tuning.waypoints {
            layout.respell(&puzzle, board)?;
        }
        let mut solver = Solver::new(&puzzle, tuning, budget)?;
        let is_table = method.name() == "table";
        // Filling the sheet cannot be stopped, so it is only for a run whose limits allow it.
        let may_use_sheet = is_table
            && budget.time_limit.is_none()
            && budget.max_bytes.is_none_or(|bytes| bytes >= AnswerSheet::MAX_BYTES);
        let mut sheet = None;
        let mut boards = 0u64;
        judge::answer_stdin(&puzzle, &layout, &[], |board, output| {
            boards += 1;
            if may_use_sheet && boards > AnswerSheet::PRICE_IN_BOARDS {
                let moves = sheet.get_or_insert_with(AnswerSheet::new).moves(board);
                return Ok(judge::write_moves(output, moves)?);
            }
            let answer = solver.solve(method, Task::new(board, &goal, budget.limits()))?;
            judge::write_answer(output, &answer)?;
            // The next search may be long; a look-up never is.
            if !is_table {
                output.flush()?;
            }
            Ok(())
        })
    })
}
