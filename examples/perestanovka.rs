//! Finds a way from one row of Perestanovka to another.

mod common {
    pub mod batch;
    pub mod budget;
    pub mod console;
    pub mod game;
    pub mod input;
    pub mod lines;
    pub mod method;
    pub mod progress;
    pub mod solver;
}

use common::budget::Budget;
use common::console::{self, Failure, note};
use common::method::{self, Tuning};
use common::solver::{Answer, Solver, Task};
use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::{Method, Outcome, Report};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Finds moves that turn one row of signs into another. A move takes out an adjacent pair and puts
/// its signs at the two ends.
#[derive(clap::Parser)]
#[command(
    name = "perestanovka",
    override_usage = "perestanovka [OPTIONS] <START> <TARGET>\n       perestanovka [OPTIONS] --batch"
)]
struct Arguments {
    /// Distinct signs: single characters (123456), or words separated by spaces or commas
    #[arg(required_unless_present = "batch")]
    start: Option<String>,
    /// The same signs, in the order to reach
    #[arg(required_unless_present = "batch")]
    target: Option<String>,
    /// Read START<TAB>TARGET lines from stdin, and print a shortest answer for each on one line
    #[arg(long, conflicts_with_all = ["start", "target", "method", "dot", "dot_states", "Tuning"])]
    batch: bool,
    /// Where a pair's first sign goes: forward (to the front), reverse (to the end) or both
    #[arg(long, default_value_t = Rule::Forward)]
    rule: Rule,
    /// How to search
    #[arg(long, value_parser = method::parser(), default_value = "bidirectional")]
    method: Method,
    /// Write what the search explored to this file, for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// The most states that --dot draws beside the path
    #[arg(long, value_name = "N", default_value_t = 200)]
    dot_states: usize,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    budget: Budget,
}

fn main() -> ExitCode {
    console::run(|arguments: Arguments| {
        let Arguments { start, target, rule, method, dot, dot_states, tuning, budget, .. } =
            arguments;
        let (Some(start), Some(target)) = (start, target) else {
            return common::batch::run(rule, budget);
        };
        let game = Perestanovka::parse(&start, rule).map_err(Failure::in_input("START"))?;
        let (start, target) =
            (game.start(), game.parse_row(&target).map_err(Failure::in_input("TARGET"))?);
        let traced_states = dot.is_some().then_some(dot_states);
        let task = Task { traced_states, ..Task::new(&start, &target, budget.limits()) };
        let answer = Solver::new(&game, tuning, budget)?.solve(method, task)?;
        if let Some(file) = dot {
            save_dot(&game, &answer, &file);
        }
        print_answer(&game, &answer)?;
        match answer.report.as_ref().map(Report::outcome) {
            Some(Outcome::GaveUp(setback)) => note(setback),
            Some(Outcome::LimitReached(limit)) => note(limit),
            _ => {}
        }
        Ok(0)
    })
}

fn print_answer(game: &Perestanovka, answer: &Answer<Perestanovka>) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    match answer.path() {
        Ok(path) => {
            let measure = if path.has_fewest_moves() { "distance" } else { "length" };
            writeln!(output, "{measure} {}\n{}", path.len(), game.format(&path.states()[0]))?;
            for (row, step) in path.states()[1..].iter().zip(path.moves()) {
                writeln!(output, "{}\t{step}", game.format(row))?;
            }
        }
        Err(words) => writeln!(output, "{words}")?,
    }
    output.flush()
}

fn save_dot(game: &Perestanovka, answer: &Answer<Perestanovka>, file: &Path) {
    let dot = match answer.report.as_ref().and_then(Report::trace) {
        Some(trace) => trace.to_dot(|row| game.format(row), |step| *step),
        None => "digraph search {}\n".to_owned(),
    };
    if let Err(error) = console::write_file(file, dot) {
        console::write_failed(file.display(), error);
    }
}
