//! Counts the states of a puzzle at each depth.

mod common {
    pub mod budget;
    pub mod chart;
    pub mod console;
    pub mod external;
    pub mod farthest;
    pub mod progress;
    pub mod size;
}

use common::budget::Budget;
use common::chart::{Chart, Line};
use common::console::{self, Failure, note};
use common::external::{self, External, Site};
use common::farthest::Farthest;
use common::progress;
use common::size::puzzle_of_size;
use indicatif::{HumanBytes, HumanCount};
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule, SlidingPuzzle};
use searchspace::{Census, CensusReport, Engine, Limits, SearchSpace};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

const STOPPED: u8 = 3;
/// The memory for a census that cannot finish, unless the user says how far to go.
const PREVIEW_MIB: u64 = 16;

/// Counts the states at each depth from the start, and prints a "depth<TAB>count" line a layer.
#[derive(clap::Parser)]
#[command(name = "census")]
struct Arguments {
    #[command(subcommand)]
    puzzle: Puzzle,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Puzzle {
    /// Perestanovka on N signs
    Perestanovka {
        #[arg(value_name = "N")]
        signs: usize,
        /// forward, reverse or both
        #[arg(long, default_value_t = Rule::Forward)]
        rule: Rule,
    },
    /// A stack of N pancakes: a move flips the top ones
    Pancake {
        #[arg(value_name = "N")]
        signs: usize,
    },
    /// A sliding puzzle, from the solved board
    Sliding {
        #[arg(value_name = "WxH", value_parser = puzzle_of_size)]
        puzzle: SlidingPuzzle,
    },
    /// N signs: a move rotates the row or swaps its first two signs
    Lrx {
        #[arg(value_name = "N")]
        signs: usize,
    },
    /// N signs: a move rotates the row or reverses its first K signs
    Topspin {
        #[arg(value_name = "N")]
        signs: usize,
        /// The signs that a move reverses
        #[arg(long, value_name = "K", default_value_t = 4)]
        window: usize,
    },
    /// Any puzzle whose moves permute places
    Moves {
        /// The signs, such as "a b c d"; they may repeat
        #[arg(long, value_name = "ROW", allow_hyphen_values = true)]
        start: String,
        /// A list p such as "1 2 3 0", which gives y[i] = x[p[i]], or cycles such as "(0 1)(2 3)";
        /// may be repeated
        #[arg(long = "move", value_name = "MOVE", allow_hyphen_values = true)]
        #[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are for --help")]
        moves: Vec<String>,
        /// Add the inverse of each move
        #[arg(long)]
        inverses: bool,
    },
}

#[derive(clap::Args)]
struct Options {
    /// Count no further than this depth
    #[arg(long, global = true, value_name = "N")]
    depth: Option<usize>,
    /// Force an engine; if the puzzle does not allow it, the next simpler one runs
    #[arg(long, global = true, value_enum)]
    engine: Option<EngineName>,
    /// Draw the distribution
    #[arg(long, global = true, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    farthest: Farthest,
    #[command(flatten)]
    external: External,
    #[command(flatten)]
    budget: Budget,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum EngineName {
    Hashed,
    Bitmap,
    Blocks,
}

fn main() -> ExitCode {
    external::run(|Arguments { puzzle, options }, site| {
        site.join(&options.external)?;
        let (puzzle, title) = match puzzle {
            Puzzle::Perestanovka { signs, rule } => {
                let game = Perestanovka::new(signs, rule)?;
                let title = format!("Perestanovka, {signs} signs, {rule}");
                let report = options.count(site, &game, game.start())?;
                return options.report(&report, &title, |row| game.format(row));
            }
            Puzzle::Sliding { puzzle } => {
                let title = format!("Sliding puzzle, {}x{}", puzzle.width(), puzzle.height());
                let report = options.count(site, &puzzle, puzzle.solved())?;
                return options.report(&report, &title, ToString::to_string);
            }
            Puzzle::Pancake { signs } => {
                (PermutationPuzzle::pancakes(signs)?, format!("{signs} pancakes"))
            }
            Puzzle::Lrx { signs } => {
                (PermutationPuzzle::lrx(signs)?, format!("LRX, {signs} signs"))
            }
            Puzzle::Topspin { signs, window } => (
                PermutationPuzzle::top_spin(signs, window)?,
                format!("TopSpin, {signs} signs, window {window}"),
            ),
            Puzzle::Moves { start, moves, inverses } => {
                PermutationPuzzle::parse(&start, [("", ""); 0])
                    .map_err(Failure::in_input("--start"))?;
                let puzzle =
                    PermutationPuzzle::parse(&start, moves.iter().map(|text| (text, text)))?;
                (if inverses { puzzle.with_inverses() } else { puzzle }, format!("From {start}"))
            }
        };
        options.report(&options.count(site, &puzzle, puzzle.start())?, &title, |row| {
            puzzle.format(row)
        })
    })
}

impl Options {
    fn count<S>(
        &self,
        site: &Site,
        space: &S,
        start: S::State,
    ) -> Result<CensusReport<S::State>, Failure>
    where
        S: SearchSpace<State: Send + Sync> + Sync,
    {
        if self.external.is_wanted() {
            if !matches!(self.engine, None | Some(EngineName::Blocks)) {
                return Err(Failure::BadInput(
                    "--disk and --mpi take only --engine blocks".to_owned(),
                ));
            }
            return self.external.count(
                site,
                space,
                vec![start],
                self.budget.threads,
                self.limits(None),
            );
        }
        let mut census = Census::new(space, [start])
            .threads(self.budget.threads)
            .keep_farthest(self.farthest.wanted());
        if let Some(name) = self.engine {
            census = census.engine(match name {
                EngineName::Hashed => Engine::Hashed,
                EngineName::Bitmap => Engine::Bitmap,
                EngineName::Blocks => Engine::Blocks,
            });
        }
        let limits = self.limits(census.bytes_needed());
        Ok(census.limits(limits).on_progress(progress::bar("census")).run())
    }

    /// Warns of a census that cannot finish, and keeps it short unless it was asked for.
    fn limits(&self, bytes_needed: Option<u128>) -> Limits {
        let Budget { time_limit, max_bytes, .. } = self.budget;
        let limits = self.budget.limits();
        let allowed = limits.max_bytes();
        if let Some(needed) = bytes_needed.filter(|&needed| needed > allowed.into()) {
            note(format_args!(
                "the whole census would need at least {needed} bytes, but the limit is {allowed}"
            ));
            if self.depth.is_none() && time_limit.is_none() && max_bytes.is_none() {
                note(format_args!(
                    "counting only the layers that fit {PREVIEW_MIB} MiB; \
                     --depth, --time-limit or --memory-limit goes further"
                ));
                return limits.memory(allowed.min(PREVIEW_MIB << 20));
            }
        }
        match self.depth {
            Some(depth) => limits.depth(depth),
            None => limits,
        }
    }

    fn report<State>(
        &self,
        report: &CensusReport<State>,
        title: &str,
        show: impl Fn(&State) -> String,
    ) -> Result<u8, Failure> {
        let status = if report.is_complete() { 0 } else { STOPPED };
        if console::is_silent() {
            return Ok(status);
        }
        // A reader that has left is no reason to lose the plot.
        let printed = print_counts(report.counts());
        note(format_args!(
            "engine {}, total {}, time {:.2?}, memory {}",
            report.engine(),
            report.total(),
            report.time(),
            HumanBytes(report.peak_bytes())
        ));
        if let Some(limit) = report.stopped_by() {
            note(format_args!("stopped: {limit}; the layers printed are exact, but not all"));
        }
        self.farthest.print(report, show);
        if let Some(file) = &self.plot {
            let points = (0..).zip(report.counts().iter().copied()).collect();
            let caveat = if report.is_complete() { "" } else { " before it was stopped" };
            let chart = Chart {
                title: format!("{title}: {} states{caveat}", HumanCount(report.total())),
                x_label: "depth",
                y_label: "states (log scale)",
                is_x_logarithmic: false,
                lines: vec![Line { name: String::new(), points }],
            };
            chart.save(file);
        }
        printed?;
        Ok(status)
    }
}

fn print_counts(counts: &[u64]) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    for (depth, count) in counts.iter().enumerate() {
        writeln!(output, "{depth}\t{count}")?;
    }
    output.flush()
}
