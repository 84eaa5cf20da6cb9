//! All that the searches toward one goal keep: the prepared puzzle, the layers and the automata.

use super::growth::LayerTable;
use super::puzzle::PreparedPuzzle;
use super::sequences::Sequences;
use crate::Limit;
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::family::PieceSource;
use crate::puzzles::group::Transformation;

/// The sequences that an iteration must not miss.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    FirstShortest,
    EveryShortest,
    EveryLength,
}

pub(super) struct GoalTable {
    pub(super) puzzle: PreparedPuzzle,
    pub(super) table: LayerTable,
    /// The automaton for each coverage, with the number of sequences that were tried to build it.
    automata: [Option<(usize, Sequences)>; 3],
}

impl GoalTable {
    /// Sets up within the limits of `budget`, and leaves nothing reserved.
    pub(super) fn new(
        source: &PieceSource,
        goal: &[u8],
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let puzzle = budget.scope(|budget| {
            // The moves and their inverses.
            budget.reserve_bytes(2 * source.moves * Transformation::bytes(source.slots))?;
            let model = source.family.piece_model().expect("a source has a model");
            PreparedPuzzle::new(model, goal, budget)
        })?;
        let table = LayerTable::new(&puzzle);
        Ok(Self { table, puzzle, automata: [None, None, None] })
    }

    pub(super) fn bytes(&self) -> usize {
        let automata = self.automata.iter().flatten().map(|(_, sequences)| sequences.bytes());
        self.puzzle.bytes() + self.table.bytes() + automata.sum::<usize>()
    }

    /// Builds the automaton, or a larger one if the work so far has earned it.
    pub(super) fn update_sequences(
        &mut self,
        coverage: Coverage,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        // A long sequence is refused for a shorter one, which only a shortest path must avoid.
        let tries = match coverage {
            Coverage::EveryLength => 0,
            _ => self.puzzle.tries(self.table.account.total(), budget.bytes_left()),
        };
        let built = &mut self.automata[coverage as usize];
        if let Some((_, old)) = built.take_if(|(built_from, _)| *built_from < tries) {
            budget.release(old.bytes());
        }
        if built.is_none() {
            let wants_all = coverage != Coverage::FirstShortest;
            let sequences = self.puzzle.search_sequences(wants_all, tries);
            budget.reserve_bytes(sequences.bytes())?;
            *built = Some((tries, sequences));
        }
        Ok(())
    }

    pub(super) fn sequences(&self, coverage: Coverage) -> &Sequences {
        &self.automata[coverage as usize].as_ref().expect("it was updated").1
    }

    /// Grows as far as pays before an iteration to `bound` that would generate `forecast` states.
    /// Each layer divides those by `branching`.
    pub(super) fn grow(
        &mut self,
        bound: usize,
        (mut forecast, branching): (f64, f64),
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let mut depth = self.table.layers.len();
        while depth < bound && self.table.grow(&self.puzzle, forecast, workers, budget)? {
            if self.table.layers.len() > depth {
                depth += 1;
                forecast /= branching;
            }
        }
        Ok(())
    }
}
