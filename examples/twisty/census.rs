//! `twisty census`: the positions at each depth from the goal, or from a target.

use crate::STOPPED;
use crate::common::budget::Budget;
use crate::common::console::{Failure, is_silent, note};
use crate::common::external::{External, Site};
use crate::common::farthest::Farthest;
use crate::common::progress;
use crate::input::{PuzzleFile, Text, in_file, with_targets};
use indicatif::HumanBytes;
use searchspace::puzzles::TwistyPuzzle;
use searchspace::{Census, Limit};
use std::io::{self, Write};
use std::path::PathBuf;

const OTHER_PIECES: &str =
    "a census takes several targets only if they tell the same pieces and twists apart";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    puzzle: PuzzleFile,
    /// Stop after this layer
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Count the distances to the position in this file, which may be a mask for one step of a
    /// solution, or to the nearest of several
    #[arg(long, value_name = "FILE")]
    target: Option<PathBuf>,
    #[command(flatten)]
    farthest: Farthest,
    #[command(flatten)]
    external: External,
}

pub fn run(arguments: &Arguments, budget: &Budget, site: &mut Site) -> Result<u8, Failure> {
    site.join(&arguments.external)?;
    let target = Text::read_if_given(&arguments.target)?;
    let puzzles = with_targets(arguments.puzzle.load()?, target.as_ref())?;
    let puzzle = &puzzles[0];
    // Two masks are the same if they make the same of the solved puzzle.
    let mask = |puzzle: &TwistyPuzzle| puzzle.format_position(&puzzle.parse_sequence("").ok()?);
    if let Some(target) = target.filter(|_| puzzles.iter().any(|it| mask(it) != mask(puzzle))) {
        return Err(in_file(target.file)(OTHER_PIECES));
    }
    let goals = puzzles.iter().map(TwistyPuzzle::goal).collect();
    let limits = budget.limits().depth(arguments.depth.unwrap_or(usize::MAX));
    let report = if arguments.external.is_wanted() {
        arguments.external.count(site, puzzle, goals, budget.threads, limits)?
    } else {
        let census = Census::new(puzzle, goals).keep_farthest(arguments.farthest.wanted());
        census.threads(budget.threads).limits(limits).on_progress(progress::bar("census")).run()
    };
    let mut output = io::stdout().lock();
    for (depth, count) in report.counts().iter().enumerate().filter(|_| !is_silent()) {
        writeln!(output, "{depth}\t{count}")?;
    }
    let memory = HumanBytes(report.peak_bytes());
    let engine = report.engine();
    note(format_args!(
        "{} positions in {:.2?} and {memory}, by {engine}",
        report.total(),
        report.time()
    ));
    arguments.farthest.print(&report, |state| puzzle.format_position(state).unwrap_or_default());
    match report.stopped_by() {
        None | Some(Limit::Depth) => Ok(0),
        Some(limit) => {
            note(format_args!("stopped: {limit}; the layers printed are exact, but not all"));
            Ok(STOPPED)
        }
    }
}
