//! The method and the estimate that the user has chosen for sliding boards, with their tables.

use super::budget::Budget;
use super::console::note;
use super::game::Game;
use super::solver::{Answer, Guide, Solver, Task};
use super::{cache, method, progress};
use searchspace::puzzles::{AdditivePatterns, Board, Manhattan, SlidingPuzzle};
use searchspace::{DistanceTable, Error, Method};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimate {
    Manhattan,
    Conflicts,
    Patterns,
}

#[derive(clap::Args, Debug)]
pub struct Choices {
    /// How to search, in place of --aim
    #[arg(long, value_parser = method::parser(), default_value = "ida", conflicts_with = "aim")]
    method: Method,
    /// Force the estimate of ida, astar, beam or ray [default: conflicts; ida turns to ever larger
    /// patterns as the work grows]
    #[arg(long, value_enum)]
    heuristic: Option<Estimate>,
    /// Use patterns of up to K tiles; 8 gives the 15-puzzle's 7-8 partition
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..))]
    pattern_tiles: Option<u8>,
    /// Load tables from this folder, or build them and save them there; a damaged one is rebuilt
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

impl Choices {
    /// Whether they leave the search to the library's `Solver`.
    pub fn are_open(&self) -> bool {
        self.method.name() == "ida" && self.heuristic.is_none() && self.pattern_tiles.is_none()
    }

    pub fn cache(&self) -> Option<&Path> {
        self.cache.as_deref()
    }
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
        let method = choices.method.name();
        if !matches!(method, "ida" | "astar" | "beam" | "ray") && choices.heuristic.take().is_some()
        {
            note(format_args!("warning: --method {method} uses no estimate"));
        }
        let has_table = method == "table" || choices.heuristic == Some(Estimate::Patterns);
        if choices.cache.is_some() && !has_table && !choices.are_open() {
            note("warning: this search has no table for --cache to keep");
        }
        let manhattan = puzzle.manhattan(goal).map_err(|error| error.to_string())?;
        let (patterns, table_time) = (None, Duration::ZERO);
        Ok(Self { puzzle, goal, choices, budget, solver, manhattan, patterns, table_time })
    }

    pub fn solve(&mut self, board: &Board) -> Result<Answer<SlidingPuzzle>, Error> {
        let method = self.choices.method;
        let needs_search = self.puzzle.needs_search(board, self.goal);
        if needs_search && method.name() == "table" {
            self.prepare_distances();
        }
        let estimate = self.choices.heuristic.filter(|_| needs_search);
        if estimate == Some(Estimate::Patterns) && self.patterns.is_none() {
            self.prepare_patterns()?;
        }
        let heuristic: Option<Guide<'_, _>> = match (estimate, &self.patterns) {
            (Some(Estimate::Manhattan), _) => Some(&self.manhattan),
            (Some(Estimate::Patterns), Some(Ok(patterns))) => Some(patterns),
            (Some(Estimate::Patterns), _) => return Ok(Answer { report: None }),
            _ => None,
        };
        let task = Task { heuristic, ..Task::new(board, self.goal, self.budget.limits()) };
        self.solver.solve(method, task)
    }

    fn cache_file(&self, kind: &str) -> Option<PathBuf> {
        Some(cache::file_in(self.choices.cache()?, self.puzzle, self.goal, kind))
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
    fn prepare_patterns(&mut self) -> Result<(), Error> {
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
                note(format_args!("warning: no patterns: {error}"));
            }
            Err(error) => return Err(error.clone()),
        }
        self.patterns = Some(patterns);
        Ok(())
    }
}
