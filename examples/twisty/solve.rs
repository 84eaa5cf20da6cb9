//! `twisty solve`: an optimal solution for each scramble, from one pruning table.

use crate::common::budget::Budget;
use crate::common::console::{BAD_INPUT, Failure, note};
use crate::common::{cache, lines, progress};
use crate::input::{PuzzleFile, in_file, read};
use searchspace::puzzles::{TwistyPuzzle, TwistyState};
use searchspace::{Limits, Outcome, Path, Problem, PruningTable, SearchSpace};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    puzzle: PuzzleFile,
    /// A scramble file or a KPuzzle pattern [default: a sequence of moves on each line of stdin]
    scrambles: Option<PathBuf>,
    /// Print every optimal solution, up to the order of commuting moves, with tabs between
    #[arg(long)]
    all: bool,
    /// Solve to this position, in which pieces may be identical and twists wild
    #[arg(long, value_name = "FILE")]
    target: Option<PathBuf>,
    /// Load the table from this folder, and save it there when it has grown; a damaged one is
    /// rebuilt
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, budget: &Budget) -> Result<u8, Failure> {
    let builder = arguments.puzzle.builder()?;
    let target = read_if_given(&arguments.target)?;
    let with_target = |puzzle: TwistyPuzzle| match &target {
        Some((file, text)) => puzzle.with_target(text).map_err(in_file(file)),
        None => Ok(puzzle),
    };
    let puzzle = with_target(arguments.puzzle.build_as_asked(builder.clone())?)?;
    let scrambles = read_if_given(&arguments.scrambles)?;
    let mut solver = Solver::new(puzzle.clone(), arguments, budget)?;
    let Some((file, text)) = scrambles else {
        // An empty line is a sequence too, and its answer keeps the lines in step.
        let is_comment =
            |line: &str| lines::is_comment(line) || line.trim_start().starts_with("//");
        return lines::answer_all_but(is_comment, |line| {
            lines::refuse_error_cell(line)?;
            let scramble = puzzle.parse_sequence(line).map_err(|error| error.to_string())?;
            Ok(solver.answer(scramble, None))
        });
    };
    let mut output = io::stdout().lock();
    let mut status = 0;
    let mut is_quarter = arguments.puzzle.quarter;
    for scramble in puzzle.parse_scrambles_with_settings(&text) {
        match scramble {
            Ok(scramble) => {
                if scramble.quarter_turns == Some(!is_quarter) {
                    is_quarter = !is_quarter;
                    let puzzle = with_target(arguments.puzzle.build(builder.clone(), is_quarter)?)?;
                    // Two tables together might pass the memory limit.
                    drop(solver);
                    solver = Solver::new(puzzle, arguments, budget)?;
                }
                writeln!(output, "{}", solver.answer(scramble.state, scramble.max_depth))?;
            }
            Err(error) => {
                writeln!(output, "invalid")?;
                note(format_args!("{}: {error}", file.display()));
                status = BAD_INPUT;
            }
        }
    }
    Ok(status)
}

fn read_if_given(file: &Option<PathBuf>) -> Result<Option<(&PathBuf, String)>, Failure> {
    file.as_ref().map(|file| Ok((file, read(file)?))).transpose()
}

struct Solver {
    puzzle: TwistyPuzzle,
    table: PruningTable,
    wants_all: bool,
    limits: Limits,
    /// Where the table is saved.
    file: Option<PathBuf>,
}

impl Solver {
    fn new(puzzle: TwistyPuzzle, arguments: &Arguments, budget: &Budget) -> Result<Self, Failure> {
        let limits = budget.limits();
        let mut table = PruningTable::new(&puzzle, &puzzle.goal())?.threads(budget.threads);
        let file = arguments.cache.as_ref().map(|folder| folder.join(file_name(&puzzle, &table)));
        let file = file.filter(|file| {
            table.load(file, &limits).err().is_none_or(|error| cache::may_replace(file, &error))
        });
        Ok(Self { puzzle, table, wants_all: arguments.all, limits, file })
    }

    fn answer(&mut self, scramble: TwistyState, max_depth: Option<usize>) -> String {
        let Self { puzzle, table, .. } = self;
        let problem = Problem::new(&*puzzle, scramble, puzzle.goal())
            .limits(self.limits.clone().depth(max_depth.unwrap_or(usize::MAX)))
            .on_progress(progress::bar("solving"));
        let names = |path: &Path<TwistyState, usize>| puzzle.format_sequence(path.moves());
        let depth = table.max_depth();
        let mut solutions = Vec::new();
        let report = if self.wants_all {
            table.search_all(&problem, |path| solutions.push(names(&path)))
        } else {
            table.search(&problem)
        };
        if let Some(file) = self.file.as_ref().filter(|_| table.max_depth() > depth) {
            cache::store(file, |file| table.save(file));
        }
        match report.outcome() {
            Outcome::Found(_) if self.wants_all => solutions.join("\t"),
            Outcome::Found(path) => names(path),
            Outcome::Unreachable(_) => "unsolvable".to_owned(),
            Outcome::LimitReached(_) => "limit reached".to_owned(),
            Outcome::GaveUp(_) => unreachable!("the table was made for this puzzle and goal"),
        }
    }
}

/// The file names its puzzle in full, so two puzzles with one checksum cost only a rebuild.
fn file_name(puzzle: &TwistyPuzzle, table: &PruningTable) -> String {
    let mut checksum = crc32fast::Hasher::new();
    let goal = puzzle.goal();
    checksum.update(format!("{puzzle:?} {goal:?} {table:?}").as_bytes());
    puzzle.successors(&goal, |_, next| checksum.update(format!("{next:?}").as_bytes()));
    format!("twisty-{:08x}.table", checksum.finalize())
}
