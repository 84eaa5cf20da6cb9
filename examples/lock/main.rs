//! A model checker: it tries every interleaving of a lock's processes, in memory, from disk or over MPI.

#[path = "../common"]
mod common {
    pub mod budget;
    pub mod console;
    pub mod external;
    pub mod progress;
}
mod model;

use clap::Parser;
use common::budget::Budget;
use common::console::{self, Failure, note};
use common::external::{self, External, Site};
use common::progress;
use indicatif::HumanBytes;
use model::{FilterLock, MAX_PROCESSES, State, Step};
use searchspace::{Bfs, ExternalCensus, Outcome, Problem, Report, Searcher};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

const STOPPED: u8 = 3;

/// Checks that Peterson's filter lock never lets two processes in.
///
/// Prints `safe` and the number of states, or `unsafe`, the number of steps in a shortest
/// counterexample, and those steps.
#[derive(Parser)]
#[command(name = "lock")]
struct Arguments {
    /// The number of processes that share the lock
    #[arg(value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_PROCESSES as i64))]
    processes: u16,
    /// Let a process enter one level early
    #[arg(long)]
    broken: bool,
    #[command(flatten)]
    external: External,
    #[command(flatten)]
    budget: Budget,
}

fn check(arguments: &Arguments, site: &Site) -> Result<Report<State, Step>, Failure> {
    let &Arguments { processes, broken, ref external, budget } = arguments;
    let last_level = (processes - 1).saturating_sub(broken.into());
    let lock = FilterLock { processes: processes.into(), last_level };
    let (starts, bar) = ([State::default()], progress::bar("lock"));
    if !external.is_wanted() {
        let problem = Problem::until_sync(&lock, starts, State::has_two_inside);
        let problem = problem.limits(budget.limits()).on_progress(bar);
        return Ok(Bfs::new().threads(budget.threads).search(&problem));
    }
    let census = ExternalCensus::with_bytes(&lock, starts, State::write, State::read)
        .name(format!("filter lock of {processes} processes, entered from level {last_level}"))
        .threads(budget.threads)
        .limits(budget.limits())
        .on_progress(bar);
    external.place(site, census).search_until_sync(State::has_two_inside).map_err(external::failure)
}

fn print(report: &Report<State, Step>) -> io::Result<()> {
    let (mut output, stats) = (BufWriter::new(io::stdout().lock()), report.stats());
    note(format_args!("time {:.2?}, memory {}", stats.time(), HumanBytes(stats.peak_bytes())));
    match report.outcome() {
        Outcome::Unreachable(_) => writeln!(output, "safe {}", stats.states().unwrap_or(0))?,
        Outcome::Found(path) => {
            writeln!(output, "unsafe {}", path.len())?;
            path.moves().iter().try_for_each(|step| writeln!(output, "{step}"))?;
        }
        stopped => {
            let checked = stats.depth().map(|depth| format!("; safe for {depth} steps"));
            note(format_args!("{stopped}{}", checked.unwrap_or_default()));
            writeln!(output, "limit reached")?;
        }
    }
    output.flush()
}

fn main() -> ExitCode {
    external::run(|arguments: Arguments, site| {
        site.join(&arguments.external)?;
        let report = check(&arguments, site)?;
        if !console::is_silent() {
            print(&report)?;
        }
        Ok(if matches!(report.outcome(), Outcome::LimitReached(_)) { STOPPED } else { 0 })
    })
}
