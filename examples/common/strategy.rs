//! Which heuristic a sliding board gets, and when tables are worth their price.

use super::budget::Budget;
use super::console::note;
use super::game::Game;
use super::solver::{Answer, Guide, Solver, Task};
use super::{cache, method, progress};
use searchspace::puzzles::{AdditivePatterns, Board, Manhattan, SlidingPuzzle};
use searchspace::{DistanceTable, Error, Limit, Method, Outcome, Report, Stats};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A board that takes fewer expansions than this is solved sooner than patterns are built.
const TRIAL_EXPANSIONS: u64 = 200_000;
/// On a larger board, patterns that are quick to build are too small to help.
const MAX_PATTERN_CELLS: usize = 25;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimate {
    Manhattan,
    Conflicts,
    Patterns,
}

#[derive(clap::Args, Debug)]
pub struct Choices {
    /// How to search
    #[arg(long, value_parser = method::parser(), default_value = "ida")]
    method: Method,
    /// Force the estimate of ida, astar, beam or ray [default: conflicts; ida turns to patterns at
    /// the first hard board]
    #[arg(long, value_enum)]
    heuristic: Option<Estimate>,
    /// Use patterns of up to K tiles; 8 gives the 15-puzzle's 7-8 partition
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..))]
    pattern_tiles: Option<u8>,
    /// Load tables from this folder, or build them and save them there; a damaged one is rebuilt
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

pub struct Strategy<'a> {
    puzzle: &'a SlidingPuzzle,
    goal: &'a Board,
    choices: Choices,
    budget: Budget,
    solver: Solver<'a, SlidingPuzzle>,
    manhattan: Manhattan,
    /// A failed build is remembered too, so that it is tried and reported once.
    patterns: Option<Result<AdditivePatterns, Error>>,
    pub table_time: Duration,
}

impl<'a> Strategy<'a> {
    pub fn new(
        puzzle: &'a SlidingPuzzle,
        goal: &'a Board,
        mut choices: Choices,
        budget: Budget,
        solver: Solver<'a, SlidingPuzzle>,
    ) -> Result<Self, String> {
        if choices.pattern_tiles.is_some()
            && *choices.heuristic.get_or_insert(Estimate::Patterns) != Estimate::Patterns
        {
            return Err("--pattern-tiles goes only with --heuristic patterns".to_owned());
        }
        let manhattan = puzzle.manhattan(goal).map_err(|error| error.to_string())?;
        let (patterns, table_time) = (None, Duration::ZERO);
        Ok(Self { puzzle, goal, choices, budget, solver, manhattan, patterns, table_time })
    }

    /// The answer, and the work of a trial that came to nothing before it.
    pub fn solve(&mut self, board: &Board) -> Result<(Answer<SlidingPuzzle>, Stats), Error> {
        let (method, mut wasted) = (self.choices.method, Stats::default());
        let mut limits = self.budget.limits();
        let mut estimate = Estimate::Conflicts;
        if self.puzzle.needs_search(board, self.goal) {
            estimate = self.estimate();
            if method.name() == "table" {
                self.prepare_distances();
            }
        }
        let is_forced = self.choices.heuristic.is_some();
        if estimate == Estimate::Patterns && self.patterns.is_none() {
            if !is_forced && self.choices.cache.is_none() {
                let trial = Task::new(board, self.goal, limits.clone().expanded(TRIAL_EXPANSIONS));
                let answer = self.solver.solve(method, trial)?;
                let is_spent = |report: &&Report<_, _>| {
                    *report.outcome() == Outcome::LimitReached(Limit::Expanded)
                };
                match answer.report.as_ref().filter(is_spent) {
                    Some(report) => wasted = *report.stats(),
                    None => return Ok((answer, wasted)),
                }
                if let Some(time) = self.budget.time_limit {
                    limits = limits.time(time.saturating_sub(wasted.time()));
                }
            }
            self.prepare_patterns(is_forced)?;
        }
        let heuristic: Option<Guide<'_, _>> = match (estimate, &self.patterns) {
            (Estimate::Manhattan, _) => Some(&self.manhattan),
            (Estimate::Patterns, Some(Ok(patterns))) => Some(patterns),
            (Estimate::Patterns, _) if is_forced => return Ok((Answer { report: None }, wasted)),
            _ => None,
        };
        let task = Task { heuristic, ..Task::new(board, self.goal, limits) };
        Ok((self.solver.solve(method, task)?, wasted))
    }

    fn estimate(&self) -> Estimate {
        match (self.choices.method.name(), self.choices.heuristic) {
            ("ida" | "astar" | "beam" | "ray", Some(forced)) => forced,
            ("ida", None) if self.goal.cells().len() <= MAX_PATTERN_CELLS => Estimate::Patterns,
            _ => Estimate::Conflicts,
        }
    }

    fn cache_file(&self, kind: &str) -> Option<PathBuf> {
        Some(cache::file_in(self.choices.cache.as_ref()?, self.puzzle, self.goal, kind))
    }

    fn prepare_distances(&mut self) {
        let file = self.cache_file("distances");
        self.solver.table(self.goal, |builder| {
            let began = Instant::now();
            let table = cache::load_or_build(
                file.as_deref(),
                |file| builder.load(file),
                || builder.build(),
                |table: &DistanceTable<'_, _>, file| table.save(file),
            );
            self.table_time += began.elapsed();
            table
        });
    }

    /// Fails only on bad settings: a limit leaves the other boards to be answered.
    fn prepare_patterns(&mut self, is_forced: bool) -> Result<(), Error> {
        let began = Instant::now();
        let mut builder = AdditivePatterns::builder(self.puzzle, self.goal)
            .limits(self.budget.limits())
            .threads(self.budget.threads);
        let mut kind = "patterns".to_owned();
        if let Some(tiles) = self.choices.pattern_tiles {
            builder = builder.max_tiles(tiles.into());
            kind += &format!("-{tiles}");
        }
        let patterns = cache::load_or_build(
            self.cache_file(&kind).as_deref(),
            |file| builder.load(file),
            || builder.clone().on_progress(progress::bar("patterns")).build(),
            |patterns: &AdditivePatterns, file| patterns.save(file),
        );
        self.table_time += began.elapsed();
        match &patterns {
            Ok(_) => {}
            Err(error @ (Error::TooLarge { .. } | Error::Stopped(_))) => {
                let remedy = if is_forced { "" } else { "; falling back to linear conflicts" };
                note(format_args!("warning: no patterns: {error}{remedy}"));
            }
            Err(error) => return Err(error.clone()),
        }
        self.patterns = Some(patterns);
        Ok(())
    }
}
