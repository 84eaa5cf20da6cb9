//! Makes each puzzle a [`CellPuzzle`], which is how [`Solver`](crate::Solver) sees it.

use super::choice::{Choice, near_expansions};
use super::kept::KeptMethods;
use super::method::HasMethods;
use crate::engine::interface::solver::{
    CellPuzzle, CellRow, DynPackedMoves, KeptData, MethodLog, PuzzleAnswer, PuzzleTask, RowCodec,
};
use crate::engine::interface::{Budget, Codec, Family, SearchDirection};
use crate::{Limit, Predecessors, Ranking};

const RANKED: &str = "the puzzle has a ranking";

/// Writes the hidden items by which `Solver` enters a puzzle, in its `impl SearchSpace`.
macro_rules! solver_entry {
    () => {
        const IS_PUZZLE: bool = true;

        // If this were inlined, each program would compile its own copy of the `dyn` tables, and of
        // all the engines that they name.
        #[inline(never)]
        fn puzzle(
            &self,
        ) -> Option<$crate::engine::interface::solver::Puzzle<'_, Self::State, Self::Move>> {
            Some($crate::engine::interface::solver::Puzzle { cells: self, codec: self })
        }
    };
}
pub(crate) use solver_entry;

impl<P: Predecessors + RowCodec<P::State, P::Move> + HasMethods> CellPuzzle for P {
    fn family(&self) -> &dyn Family {
        self.encoding().expect("every puzzle has one").family
    }

    fn holds(&self, row: &[u8]) -> bool {
        self.cells(&self.to_state(row)).is_some()
    }

    fn moves(&self, row: &[u8], direction: SearchDirection, emit: &mut dyn FnMut(u32, CellRow)) {
        let emit = |step, other| emit(self.to_index(&step), self.to_row(&other));
        match direction {
            SearchDirection::Forward => self.successors(&self.to_state(row), emit),
            SearchDirection::Backward => self.predecessors(&self.to_state(row), emit),
        }
    }

    fn walk(&self, indexes: &[u32], rows: &mut Vec<CellRow>) {
        // A few moves at a time, so that a long path is not held in both forms.
        const STRETCH: usize = 64;
        let mut states = Vec::with_capacity(indexes.len().min(STRETCH) + 1);
        for indexes in indexes.chunks(STRETCH) {
            states.push(self.to_state(&rows[rows.len() - 1]));
            Codec::walk(self, indexes, &mut states);
            rows.extend(states.drain(..).skip(1).map(|state| self.to_row(&state)));
        }
    }

    fn has_inverses(&self) -> bool {
        self.is_reversible()
    }

    fn keeps_apart(&self, start: &[u8], goal: &[u8]) -> bool {
        self.rules_out(&self.to_state(start), &self.to_state(goal))
    }

    fn rank_count(&self) -> Option<u64> {
        Some(self.ranking()?.count())
    }

    fn rank(&self, row: &[u8]) -> u64 {
        self.ranking().expect(RANKED).rank(&self.to_state(row))
    }

    fn unrank(&self, rank: u64) -> CellRow {
        self.to_row(&self.ranking().expect(RANKED).unrank(rank))
    }

    fn packed(&self) -> Option<Box<dyn DynPackedMoves + '_>> {
        Some(Box::new(self.packed_moves()?))
    }

    fn near_expansions(&self, start: &[u8]) -> u64 {
        near_expansions(self, start)
    }

    fn first_method(&self, task: &PuzzleTask<'_>, kept: &KeptData) -> &'static str {
        let choice = Choice { puzzle: self, task, kept: KeptMethods::of(kept) };
        choice.kinds().next().expect("a puzzle has a method for each aim").name()
    }

    fn solve(
        &self,
        task: &PuzzleTask<'_>,
        kept: &KeptData,
        log: &mut MethodLog,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        Choice { puzzle: self, task, kept: KeptMethods::of(kept) }.solve(log, budget)
    }
}
