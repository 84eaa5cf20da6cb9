//! Finds a way from one row of Perestanovka to another.

mod common {
    #[allow(dead_code, reason = "with no aim this program answers, and suggests nothing")]
    pub mod aim;
    pub mod batch;
    pub mod budget;
    pub mod console;
    pub mod game;
    pub mod input;
    pub mod lines;
    pub mod method;
    pub mod progress;
    pub mod rows;
    pub mod solver;
}

use common::aim::Wish;
use common::budget::Budget;
use common::console::{self, Failure, note};
use common::method::{self, Tuning};
use common::rows::{RowSolver, headline};
use common::solver::{Answer, Solver, Task};
use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::{Method, Outcome, Report};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// One pair of so few signs needs no table, and gets the same path with a picture as without.
const SHORT_ROW: usize = 8;

/// Finds moves that turn one row of signs into another. A move takes out an adjacent pair and puts
/// its signs at the two ends. With no --aim and no --method, it proves the distance if that is
/// within reach, and else prints any path.
#[derive(clap::Parser)]
#[command(
    name = "perestanovka",
    override_usage = "perestanovka [OPTIONS] <START> <TARGET>\n       perestanovka [OPTIONS] --batch",
    mut_group("Tuning", |flags| flags.conflicts_with("Wish"))
)]
struct Arguments {
    /// Distinct signs: single characters (123456), or words separated by spaces or commas
    #[arg(required_unless_present = "batch")]
    start: Option<String>,
    /// The same signs, in the order to reach
    #[arg(required_unless_present = "batch")]
    target: Option<String>,
    /// Read START<TAB>TARGET lines from stdin, and print the answer for each on one line
    #[arg(long, conflicts_with_all = ["start", "target", "method", "dot", "dot_states", "Tuning"])]
    batch: bool,
    /// Where a pair's first sign goes: forward (to the front), reverse (to the end) or both
    #[arg(long, default_value_t = Rule::Forward)]
    rule: Rule,
    #[command(flatten)]
    wish: Wish,
    /// Search by this method, in place of an aim [default with --dot: bidirectional]
    #[arg(long, value_parser = method::parser(), conflicts_with = "Wish")]
    method: Option<Method>,
    /// Write what the search explored to this file, for Graphviz
    #[arg(long, value_name = "FILE", conflicts_with = "Wish")]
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
        let Arguments {
            start, target, rule, wish, method, dot, dot_states, tuning, budget, ..
        } = arguments;
        let solver = RowSolver::new(wish, budget)?;
        let (Some(start), Some(target)) = (start, target) else {
            return common::batch::run(rule, &solver);
        };
        let game = Perestanovka::parse(&start, rule).map_err(Failure::in_input("START"))?;
        let (start, target) =
            (game.start(), game.parse_row(&target).map_err(Failure::in_input("TARGET"))?);
        // The game's own methods store no states, and so have nothing to draw.
        let is_short = wish.aim.is_none() && target.signs().len() <= SHORT_ROW;
        let plain = "bidirectional".parse().ok().filter(|_| dot.is_some() || is_short);
        let answer = match method.or(plain) {
            Some(method) => {
                let traced_states = dot.is_some().then_some(dot_states);
                let task = Task { traced_states, ..Task::new(&start, &target, budget.limits()) };
                Solver::new(&game, tuning, budget)?.solve(method, task)?
            }
            None => Answer { report: Some(solver.solve(&game, target)) },
        };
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
            writeln!(output, "{}\n{}", headline(path), game.format(&path.states()[0]))?;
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
