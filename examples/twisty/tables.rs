//! The pruning tables of `twisty solve`, one for each target, and their files.

use crate::common::budget::Budget;
use crate::common::cache;
use crate::common::console::Failure;
use crate::solve::List;
use searchspace::puzzles::{TwistyPuzzle, TwistyState};
use searchspace::{Limit, Outcome, Path, Problem, PruningTable, SearchSpace};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(Default)]
pub struct Tables {
    tables: Vec<PruningTable>,
    /// Where each is saved.
    files: Vec<Option<PathBuf>>,
    /// Whether a target has got no table, for lack of memory.
    is_short: bool,
}

impl Tables {
    pub fn add(
        &mut self,
        puzzle: &TwistyPuzzle,
        folder: Option<&std::path::Path>,
        budget: &Budget,
    ) -> Result<(), Failure> {
        let held: u64 = self.tables.iter().map(PruningTable::bytes).sum();
        let Some(room) = budget.limits().max_bytes().checked_sub(held) else {
            self.is_short = true;
            return Ok(());
        };
        let limits = budget.limits().memory(room);
        let mut table = PruningTable::new(puzzle, &puzzle.goal())?.threads(budget.threads);
        let file = folder.map(|folder| folder.join(file_name(puzzle, &table)));
        self.files.push(file.filter(|file| {
            table.load(file, &limits).err().is_none_or(|error| cache::may_replace(file, &error))
        }));
        self.tables.push(table);
        Ok(())
    }

    /// Gives `visit` the solutions that `list` asks for, and saves the tables that have grown.
    /// `problem` is that of the first of `targets`.
    pub fn search<'a>(
        &mut self,
        problem: &Problem<'_, TwistyPuzzle>,
        targets: impl Iterator<Item = (&'a TwistyPuzzle, TwistyState)>,
        list: &List,
        visit: &mut dyn FnMut(Path<TwistyState, usize>) -> ControlFlow<()>,
    ) -> Outcome<TwistyState, usize> {
        if self.is_short {
            return Outcome::LimitReached(Limit::Memory);
        }
        let depths: Vec<_> = self.tables.iter().map(PruningTable::max_depth).collect();
        let (first, others) = self.tables.split_first_mut().expect("there is a target");
        let (count, min_depth) = (list.count.map_or(1, NonZeroUsize::get), list.min_depth);
        let report = if !list.all && count == 1 && min_depth.is_none() && others.is_empty() {
            // It need not try the sequences that only tie with an earlier one.
            let report = first.search(problem);
            let _ = report.path().cloned().map(visit);
            report
        } else {
            let mut solutions = first.solutions(problem).min_depth(min_depth.unwrap_or(0));
            for (table, (puzzle, start)) in others.iter_mut().zip(targets.skip(1)) {
                solutions = solutions.or(table, puzzle, start);
            }
            if list.all { solutions.shortest_only() } else { solutions.take(count) }
                .try_for_each(visit)
        };
        for ((table, file), depth) in self.tables.iter().zip(&self.files).zip(depths) {
            if let Some(file) = file.as_ref().filter(|_| table.max_depth() > depth) {
                cache::store(file, |file| table.save(file));
            }
        }
        report.outcome().clone()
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
