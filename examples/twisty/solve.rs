//! `twisty solve`: the solutions of each scramble.

use crate::common::aim::Wish;
use crate::common::budget::Budget;
use crate::common::console::{BAD_INPUT, Failure, note};
use crate::common::progress;
use crate::input::{PuzzleFile, Text, with_targets};
use crate::near::NearSearch;
use crate::outlook::Outlook;
use crate::positions::{Scrambles, answer_lines, is_stickers, note_if_ambiguous, parse_line};
use crate::tables::Tables;
use searchspace::puzzles::{TwistyPuzzle, TwistyState};
use searchspace::{Aim, Limit, Outcome, Path, Problem, Searcher, Solver};
use std::cell::Cell;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

/// The most text that `--all` collects for a scramble, unless the memory limit is lower.
const MAX_LINE_BYTES: u64 = 1 << 30;

type Answer = Outcome<TwistyState, usize>;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    puzzle: PuzzleFile,
    /// A scramble file, a KPuzzle pattern, or lines of moves or of a cube's letters [default: stdin]
    scrambles: Option<PathBuf>,
    #[command(flatten)]
    wish: Wish,
    /// With --aim any: the moves of a later phase, such as U,D,R2,L2,F2,B2; may be repeated
    #[arg(long, value_name = "MOVES")]
    phase: Vec<String>,
    #[command(flatten)]
    list: List,
    /// Accept no solution of more moves
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    max_depth: Option<usize>,
    /// Solve to any position of this file, in which pieces may be identical and twists wild
    #[arg(long, value_name = "FILE")]
    target: Option<PathBuf>,
    /// Load the table from this folder, and save it there when it has grown; a damaged one is
    /// rebuilt
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct List {
    /// Print every optimal solution, up to the order of commuting moves, with tabs between
    #[arg(long)]
    pub all: bool,
    /// Print the first N solutions by length, with tabs between [default: 1]
    #[arg(long, value_name = "N", conflicts_with = "all", allow_negative_numbers = true)]
    pub count: Option<NonZeroUsize>,
    /// Accept no solution of fewer moves
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    pub min_depth: Option<usize>,
}

impl Arguments {
    fn refuse_contradictions(&self) -> Result<(), Failure> {
        self.wish.improve()?;
        if !self.phase.is_empty() && !self.wish.is_any() {
            return Err(Failure::BadInput("--phase goes only with --aim any".to_owned()));
        }
        let exact_flags = [
            ("--all", self.list.all),
            ("--count", self.list.count.is_some()),
            ("--min-depth", self.list.min_depth.is_some()),
            ("--cache", self.cache.is_some()),
        ];
        if let Some((flag, _)) = exact_flags.iter().find(|flag| flag.1 && self.wish.is_any()) {
            return Err(Failure::BadInput(format!("{flag} cannot be used with --aim any")));
        }
        if self.max_depth.is_some_and(|most| self.list.min_depth > Some(most)) {
            return Err(Failure::BadInput("--min-depth is more than --max-depth".to_owned()));
        }
        Ok(())
    }

    /// A bound on the optimal length, if `line` is a plain list of moves that are searched.
    fn written_length(&self, line: &str) -> Option<usize> {
        let is_plain = self.puzzle.has_all_moves() && !line.contains(['(', '[']);
        let words = line.split([' ', '\t', '\n', ',']).filter(|word| !word.is_empty());
        let steps = |word: &str| 1 + usize::from(self.puzzle.quarter && word.contains('2'));
        is_plain.then(|| words.map(steps).sum())
    }
}

pub fn run(arguments: &Arguments, budget: &Budget) -> Result<u8, Failure> {
    arguments.refuse_contradictions()?;
    let builder = arguments.puzzle.builder()?;
    let targets = Text::read_if_given(&arguments.target)?;
    let puzzles =
        with_targets(arguments.puzzle.build_as_asked(builder.clone())?, targets.as_ref())?;
    let mut session = Session::new(puzzles.clone(), arguments, budget)?;
    let (name, text) = match Scrambles::open(arguments.scrambles.as_deref(), &puzzles[0])? {
        Scrambles::File { name, text } => (name, text),
        Scrambles::Lines(input) => {
            return answer_lines(input, |line| {
                let text = &line.text;
                let starts = puzzles.iter().map(|puzzle| parse_line(puzzle, text));
                let starts = starts.collect::<Result<_, _>>()?;
                note_if_ambiguous(&puzzles[0], line);
                let length =
                    arguments.written_length(text).filter(|_| !is_stickers(&puzzles[0], text));
                Ok(session.answer(starts, None, length))
            });
        }
    };
    let mut output = io::stdout().lock();
    let mut status = 0;
    let mut is_quarter = arguments.puzzle.quarter;
    // Each target reads the scrambles in its own pieces.
    let mut readers: Vec<_> =
        puzzles.iter().map(|puzzle| puzzle.parse_scrambles_with_settings(&text)).collect();
    while let Some(readings) = readers.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>() {
        match readings.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(readings) => {
                if readings[0].quarter_turns == Some(!is_quarter) {
                    is_quarter = !is_quarter;
                    let puzzle = arguments.puzzle.build(builder.clone(), is_quarter)?;
                    let puzzles = with_targets(puzzle, targets.as_ref())?;
                    // The old and the new tables together might pass the memory limit.
                    drop(session);
                    session = Session::new(puzzles, arguments, budget)?;
                }
                let max_depth = readings[0].max_depth;
                let starts = readings.into_iter().map(|scramble| scramble.state).collect();
                writeln!(output, "{}", session.answer(starts, max_depth, None))?;
            }
            Err(error) => {
                writeln!(output, "invalid")?;
                note(format_args!("{name}: {error}"));
                status = BAD_INPUT;
            }
        }
    }
    Ok(status)
}

/// What serves all scrambles in one metric.
struct Session<'a> {
    arguments: &'a Arguments,
    budget: &'a Budget,
    /// One for each target.
    puzzles: Vec<TwistyPuzzle>,
    /// For `--aim any`. Targets with the same pieces share its tables.
    solver: Box<dyn Searcher<TwistyPuzzle>>,
    /// For `--aim any` with one target.
    near: NearSearch,
    /// For every other aim.
    tables: Tables,
    outlook: Outlook,
}

impl<'a> Session<'a> {
    fn new(
        puzzles: Vec<TwistyPuzzle>,
        arguments: &'a Arguments,
        budget: &'a Budget,
    ) -> Result<Self, Failure> {
        let improve = arguments.wish.improve()? / puzzles.len() as u32;
        let mut solver = Solver::new(Aim::Any).improve(improve).threads(budget.threads);
        let mut tables = Tables::default();
        for puzzle in &puzzles {
            if arguments.wish.is_any() {
                let lists = arguments.phase.iter();
                let phases = lists.map(|list| list.split(',').flat_map(str::split_whitespace));
                solver = solver.phases(puzzle, phases)?;
            } else {
                tables.add(puzzle, arguments.cache.as_deref(), budget)?;
            }
        }
        let solver = Box::new(solver);
        let near = NearSearch::default();
        Ok(Self { arguments, budget, puzzles, solver, near, tables, outlook: Outlook::default() })
    }

    /// Returns the scramble's line, or the rest of it if some solutions are printed already.
    fn answer(
        &mut self,
        starts: Vec<TwistyState>,
        max_depth: Option<usize>,
        written_length: Option<usize>,
    ) -> String {
        let max_depth = max_depth.into_iter().chain(self.arguments.max_depth).min();
        if !self.arguments.wish.is_any() {
            return self.shortest(starts, max_depth, written_length);
        }
        match self.any(starts, max_depth) {
            Outcome::Found(path) => self.puzzles[0].format_sequence(path.moves()),
            outcome => failure(&outcome).to_owned(),
        }
    }

    /// The shortest of the paths to each target. They share the time and the memory.
    fn any(&mut self, starts: Vec<TwistyState>, max_depth: Option<usize>) -> Answer {
        let began = Instant::now();
        let limits_left = || {
            let time_limit =
                self.budget.time_limit.map(|time| time.saturating_sub(began.elapsed()));
            Budget { time_limit, ..*self.budget }.limits()
        };
        let outcomes = self.puzzles.iter().zip(starts).map(|(puzzle, start)| {
            let problem = Problem::many(puzzle, puzzle.orientations(&start), [puzzle.goal()])
                .limits(limits_left().depth(max_depth.unwrap_or(usize::MAX)))
                .on_progress(progress::bar("solving"));
            let report = self.solver.search(&problem);
            report.advice().iter().for_each(note);
            let room = limits_left().max_bytes().saturating_sub(report.stats().peak_bytes());
            let path = report.path().filter(|_| self.puzzles.len() == 1);
            match path.and_then(|path| self.near.shorter(puzzle, path, limits_left().memory(room)))
            {
                Some(path) => Outcome::Found(path),
                None => report.outcome().clone(),
            }
        });
        let rank = |outcome: &Answer| match outcome {
            Outcome::Found(path) => (0, path.len()),
            Outcome::LimitReached(_) => (1, 0),
            Outcome::GaveUp(_) => (2, 0),
            Outcome::Unreachable(_) => (3, 0),
        };
        outcomes.min_by_key(rank).expect("there is a target")
    }

    fn shortest(
        &mut self,
        starts: Vec<TwistyState>,
        max_depth: Option<usize>,
        written_length: Option<usize>,
    ) -> String {
        let Self {
            arguments: Arguments { wish, list, .. }, budget, puzzles, tables, outlook, ..
        } = self;
        let has_found = Cell::new(false);
        let would_any_help = || !has_found.get() && list.min_depth.is_none();
        let most = written_length.into_iter().chain(max_depth).min();
        let bar = progress::bar("solving");
        let problem =
            Problem::many(&puzzles[0], puzzles[0].orientations(&starts[0]), [puzzles[0].goal()])
                .limits(budget.limits().depth(max_depth.unwrap_or(usize::MAX)))
                .on_progress(|progress| {
                    bar(progress);
                    if wish.aim.is_none()
                        && would_any_help()
                        && outlook.is_bleak(puzzles, progress, most)
                    {
                        wish.suggest_any("a shortest solution is likely to take very long");
                    }
                });
        let room = MAX_LINE_BYTES.min(budget.limits().max_bytes() / 4);
        let (mut line, mut is_too_long) = (String::new(), false);
        let mut print = |path: Path<TwistyState, usize>| {
            line += if has_found.replace(true) { "\t" } else { "" };
            line += &puzzles[0].format_sequence(path.moves());
            is_too_long = list.all && line.len() as u64 > room;
            // The next may be far off. If this fails, so does the end of the line.
            let is_lost = list.count.is_some() && print_now(&std::mem::take(&mut line)).is_err();
            if is_too_long || is_lost { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = tables.search(&problem, puzzles.iter().zip(starts), list, &mut print);
        let outcome = if is_too_long { Outcome::LimitReached(Limit::Memory) } else { outcome };
        if matches!(outcome, Outcome::LimitReached(Limit::Time | Limit::Memory)) && would_any_help()
        {
            wish.suggest_any("a limit has stopped the search for a shortest solution");
        }
        match outcome {
            Outcome::Found(_) => line,
            _ if list.count.is_some() && has_found.get() => format!("\t{}", failure(&outcome)),
            _ => failure(&outcome).to_owned(),
        }
    }
}

fn print_now(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(text.as_bytes())?;
    output.flush()
}

fn failure(outcome: &Answer) -> &'static str {
    match outcome {
        Outcome::Unreachable(_) => "unsolvable",
        Outcome::LimitReached(_) => "limit reached",
        _ => "gave up",
    }
}
