//! The pruning table as a method of [`Solver`](crate::Solver), with a table for each kind of goal.

use super::deepening::first_shortest;
use super::goal_table::GoalTable;
use super::symmetry::PieceRenaming;
use super::target::{Target, distinct};
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use crate::puzzles::family::{PieceSource, PuzzleFamily};
use crate::puzzles::solve::PuzzleMethod;

/// The most tables that are kept although the current problem does not use them. Each new goal is
/// tried on all of them.
const MAX_IDLE_TABLES: usize = 8;
/// The tables that the current problem does not use may hold the free memory divided by this.
const IDLE_SHARE: usize = 8;

/// Returns the method for a family that has a piece model.
pub(crate) fn puzzle_method(family: &dyn PuzzleFamily) -> Box<dyn PuzzleMethod> {
    let source = family.piece_source().expect("the family has a piece model");
    Box::new(GoalTables { source, tables: Vec::new() })
}

struct GoalTables {
    source: PieceSource,
    /// The most recently used first.
    tables: Vec<GoalTable>,
}

impl PuzzleMethod for GoalTables {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        let is_outgrown = |it: &GoalTable| it.table.grown_under > budget.max_bytes();
        if self.tables.iter().any(is_outgrown) && self.bytes() > budget.bytes_left() / 2 {
            self.tables.clear();
        }
        loop {
            let is_fresh = self.tables.is_empty();
            match budget.scope(|budget| self.search(task, budget)) {
                // The tables of earlier goals may have left no room for these.
                Err(Limit::Memory) if !is_fresh => self.tables.clear(),
                answer => return answer,
            }
        }
    }

    fn bytes(&self) -> usize {
        bytes(&self.tables)
    }
}

impl GoalTables {
    fn search(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        let goals = budget.scope(|budget| self.cover(task.goals, budget))?;
        self.tables.truncate(goals.len() + MAX_IDLE_TABLES);
        let idle_bytes = |tables: &[GoalTable]| bytes(&tables[goals.len()..]);
        while idle_bytes(&self.tables) > budget.bytes_left() / IDLE_SHARE {
            self.tables.pop();
        }
        budget.reserve_bytes(idle_bytes(&self.tables))?;
        let starts = distinct(&mut task.starts.iter().copied().map(Some));
        let mut targets = Vec::new();
        for (table, goals) in self.tables.iter_mut().zip(&goals) {
            targets.push(Target::new(table, &starts, goals, task.threads, budget)?);
        }
        let found = |route| PuzzleAnswer::Found { route, is_shortest: true };
        Ok(first_shortest(&mut targets, budget)?.map_or(PuzzleAnswer::Unreachable, found))
    }

    /// Finds or makes a table for each goal. Puts those first, in the order of the goals, so that
    /// earlier problems change no answer. Returns the renamings of the goals that each serves.
    fn cover(
        &mut self,
        goals: &[&[u8]],
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Vec<PieceRenaming>>, Limit> {
        budget.reserve_bytes(self.bytes())?;
        let mut served: Vec<Vec<_>> = Vec::new();
        for (_, goal) in distinct(&mut goals.iter().copied().map(Some)) {
            let (index, renaming) = loop {
                budget.tick(1 + self.tables.len())?;
                let mut tables = self.tables.iter().enumerate();
                match tables.find_map(|(index, it)| Some((index, it.puzzle.renaming(goal)?))) {
                    Some(found) => break found,
                    None => {
                        let table = GoalTable::new(&self.source, goal, budget)?;
                        budget.reserve_bytes(table.bytes())?;
                        self.tables.push(table);
                    }
                }
            };
            match served.get_mut(index) {
                Some(renamings) => renamings.push(renaming),
                None => {
                    self.tables[served.len()..=index].rotate_right(1);
                    served.push(vec![renaming]);
                }
            }
        }
        Ok(served)
    }
}

fn bytes(tables: &[GoalTable]) -> usize {
    tables.iter().map(GoalTable::bytes).sum()
}
