//! Runs the methods on the same problems, and says which does least work.

mod common {
    pub mod budget;
    pub mod chart;
    pub mod console;
    pub mod entrant;
    pub mod game;
    #[allow(dead_code, reason = "`--method` takes more names here")]
    pub mod method;
    pub mod progress;
    pub mod scoreboard;
    pub mod solver;
    pub mod tally;
}

use clap::builder::PossibleValuesParser;
use common::budget::Budget;
use common::chart::{Chart, Line};
use common::console::{self, Failure, note};
use common::entrant::Entrant;
use common::game::Game;
use common::method::Tuning;
use common::scoreboard;
use common::solver::Solver;
use common::tally::{Contest, Tally};
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule, SlidingPuzzle};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const DEFAULT_SIGNS: usize = 7;
/// The blank has 2 moves in four cells, 3 in four, and 4 in one.
const EIGHT_MOVES_PER_STATE: f64 = 24.0 / 9.0;

/// Runs the methods on the same problems, and says which does least work. The textbook's methods
/// come first. Here ray always walks at random, from --seed on, and guided-ray follows a heuristic.
/// Each method has 10 seconds in all, or --time-limit.
#[derive(clap::Parser)]
#[command(name = "compare")]
struct Arguments {
    #[command(subcommand)]
    puzzle: Puzzle,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Puzzle {
    /// From START to TARGET, or to random targets
    Perestanovka {
        /// Distinct signs: single characters (123456), or words separated by spaces or commas
        start: Option<String>,
        /// The same signs, in the order to reach
        target: Option<String>,
        /// forward, reverse or both
        #[arg(long, default_value_t = Rule::Forward)]
        rule: Rule,
        /// With --random, start from the signs 1 to N
        #[arg(long, value_name = "N", default_value_t = DEFAULT_SIGNS, conflicts_with = "start")]
        signs: usize,
    },
    /// From an 8-puzzle BOARD, or from random boards
    Eight {
        /// Nine cells, such as "2 3 4 1 5 x 7 6 8"
        board: Vec<String>,
    },
}

#[derive(clap::Args)]
struct Options {
    /// Compare over N random solvable problems
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    random: Option<u32>,
    /// Run only these methods; may be repeated, or a list with commas [default: all]
    #[arg(long = "method", global = true, value_name = "METHOD", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Entrant::all().iter().map(|it| it.name)))]
    methods: Vec<String>,
    /// Print the table as CSV, and the rest on stderr
    #[arg(long, global = true)]
    csv: bool,
    /// Draw the front's size by step, on the first problem
    #[arg(long, global = true, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    budget: Budget,
}

fn main() -> ExitCode {
    console::run(|Arguments { puzzle, mut options }| {
        options.budget.time_limit.get_or_insert(DEFAULT_TIME);
        let count = options.random.map(|count| count as usize);
        let seed = options.tuning.seed.take().unwrap_or(0);
        match puzzle {
            Puzzle::Perestanovka { start, target, rule, signs } => {
                let game = &match start {
                    Some(text) => {
                        Perestanovka::parse(&text, rule).map_err(Failure::in_input("START"))
                    }
                    None => Perestanovka::new(signs, rule).map_err(Failure::in_input("--signs")),
                }?;
                let targets =
                    given_or_drawn(game, "TARGET", target, count, game.random_rows(seed))?;
                let (from, to) = (game.format(&game.start()), game.format(&targets[0]));
                let places: &PermutationPuzzle = game.as_ref();
                let contest = Contest {
                    game,
                    problems: targets.into_iter().map(|target| (game.start(), target)).collect(),
                    moves_per_state: places.move_names().len() as f64,
                    seed,
                };
                options.compare(&contest, format!("Perestanovka, {rule}: {from} to {to}"))
            }
            Puzzle::Eight { board } => {
                let game = &SlidingPuzzle::eight();
                let board = (!board.is_empty()).then(|| board.join(" "));
                let drawn = game.random_boards(&game.solved(), seed)?;
                let boards = given_or_drawn(game, "BOARD", board, count, drawn)?;
                let title = format!("8-puzzle: {}", boards[0]);
                let problems = boards.into_iter().map(|board| (board, game.solved())).collect();
                let contest =
                    Contest { game, problems, moves_per_state: EIGHT_MOVES_PER_STATE, seed };
                options.compare(&contest, title)
            }
        }
    })
}

/// At least one state: the argument `name`, or the first `count` of `drawn`.
fn given_or_drawn<G: Game>(
    game: &G,
    name: &str,
    given: Option<String>,
    count: Option<usize>,
    drawn: impl Iterator<Item = G::State>,
) -> Result<Vec<G::State>, Failure> {
    match (given, count) {
        (Some(text), None) => Ok(vec![game.read_state(&text).map_err(Failure::in_input(name))?]),
        (None, Some(count)) => Ok(drawn.take(count).collect()),
        (None, None) => {
            Err(Failure::BadInput(format!("{name} is missing: give it, or --random N")))
        }
        (Some(_), Some(_)) => Err(Failure::BadInput(format!("give {name} or --random, not both"))),
    }
}

impl Options {
    fn compare<G: Game>(&self, contest: &Contest<'_, G>, title: String) -> Result<u8, Failure> {
        let mut solver = Solver::new(contest.game, self.tuning.clone(), self.budget)?;
        let tallies = Entrant::all()
            .into_iter()
            .filter(|entrant| {
                self.methods.is_empty() || self.methods.iter().any(|it| it == entrant.name)
            })
            .map(|entrant| contest.run(entrant, &mut solver, self.budget, self.plot.is_some()))
            .collect::<Result<Vec<_>, _>>()?;
        if let Some(file) = &self.plot {
            fronts_chart(&tallies, title).save(file);
        }
        let verdict = scoreboard::verdict(&tallies, contest.problems.len());
        let mut output = io::stdout().lock();
        if self.csv {
            scoreboard::write_csv(&mut output, &tallies)?;
            note(verdict);
        } else {
            scoreboard::write_table(&mut output, &tallies)?;
            writeln!(output, "\n{verdict}")?;
        }
        output.flush()?;
        Ok(0)
    }
}

fn fronts_chart(tallies: &[Tally], title: String) -> Chart {
    let line =
        |tally: &Tally| Line { name: tally.entrant.name.to_owned(), points: tally.fronts.clone() };
    Chart {
        title,
        x_label: "step (log scale)",
        y_label: "states in the front (log scale)",
        is_x_logarithmic: true,
        // A table's look-up has no front.
        lines: tallies.iter().filter(|tally| !tally.fronts.is_empty()).map(line).collect(),
    }
}
