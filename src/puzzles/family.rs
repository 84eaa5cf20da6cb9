//! [`PuzzleFamily`]: what a family of puzzles tells the puzzles' own engines, beyond [`Family`].

use super::census::BlockModel;
use super::census::blocks::PuzzleIndex;
use super::group::PieceModel;
use crate::Limit;
use crate::engine::interface::sweep::{BlockEngine, Roots};
use crate::engine::interface::{Budget, Family, Renaming, SearchDirection};
use std::panic::{RefUnwindSafe, UnwindSafe};

/// The models of a family. A public table may hold one, hence the bounds.
pub(crate) trait PuzzleFamily: Family + Send + UnwindSafe + RefUnwindSafe {
    /// Returns roughly the memory of the moves, which a copy keeps alive after the puzzle is gone.
    fn bytes(&self) -> usize;

    /// Returns the puzzle as the block engine sees it, at least as far as `roots` reach. A model
    /// that takes work to make is made only if it is likely to pay within `budget`.
    fn block_model(&self, roots: &[&[u8]], budget: &Budget<'_>) -> Option<Box<dyn BlockModel>>;

    /// Makes the model whether or not it pays. Fails if that does not keep to `budget`.
    fn required_block_model(
        &self,
        roots: &[&[u8]],
        budget: &Budget<'_>,
    ) -> Result<Option<Box<dyn BlockModel>>, Limit> {
        Ok(self.block_model(roots, budget))
    }

    /// Returns the puzzle as a pruning table sees it, if each move permutes and twists the slots
    /// alike in every state.
    fn piece_model(&self) -> Option<PieceModel> {
        None
    }

    /// Returns a copy of the family, if it has a piece model. It shares the moves, and so is small.
    fn piece_source(&self) -> Option<PieceSource> {
        None
    }
}

/// A puzzle that can make its model later, when there is a memory limit to hold that against.
pub(crate) struct PieceSource {
    pub(crate) family: Box<dyn PuzzleFamily>,
    /// The number of moves in the model.
    pub(crate) moves: usize,
    /// The number of slots in the model.
    pub(crate) slots: usize,
}

/// Returns a copy of a family that came through the core, which cannot name [`PuzzleFamily`].
pub(crate) fn copy_of(family: &dyn Family) -> Box<dyn PuzzleFamily> {
    *family.boxed_copy().downcast().expect("every family is a `PuzzleFamily`")
}

/// Implements [`Family::block_engine`] by the family's block model.
pub(crate) fn block_engine(
    family: &dyn PuzzleFamily,
    roots: Roots<'_>,
    direction: SearchDirection,
    is_required: bool,
    budget: &Budget<'_>,
) -> Result<Option<Box<dyn BlockEngine>>, Limit> {
    let cells = || (0..roots.len).map(roots.cells);
    let model = match (PuzzleIndex::has_room_for(roots.len, budget), is_required) {
        (true, true) => family.required_block_model(&Vec::from_iter(cells()), budget)?,
        (true, false) => family.block_model(&Vec::from_iter(cells()), budget),
        (false, true) => return Err(Limit::Memory),
        (false, false) => None,
    };
    Ok(model.map(|model| Box::new(PuzzleIndex::new(model, direction, cells())) as _))
}

/// Writes the methods of [`Family`] that follow from [`PuzzleFamily`].
macro_rules! puzzle_family_methods {
    () => {
        fn boxed_copy(&self) -> Box<dyn std::any::Any> {
            Box::new(Box::new(self.clone()) as Box<dyn $crate::puzzles::family::PuzzleFamily>)
        }

        fn block_engine(
            &self,
            roots: $crate::engine::interface::sweep::Roots<'_>,
            direction: $crate::engine::interface::SearchDirection,
            is_required: bool,
            budget: &$crate::engine::interface::Budget<'_>,
        ) -> Result<Option<Box<dyn $crate::engine::interface::sweep::BlockEngine>>, $crate::Limit> {
            $crate::puzzles::family::block_engine(self, roots, direction, is_required, budget)
        }
    };
}
pub(crate) use puzzle_family_methods;

/// Returns the renaming that turns `from`, whose signs are distinct, into `to`.
pub(crate) fn renaming_between(from: &[u8], to: &[u8]) -> Renaming {
    let mut names = [0; size_of::<Renaming>()];
    for (&old, &new) in from.iter().zip(to) {
        names[usize::from(old)] = new;
    }
    names
}

/// Returns the memory that [`Family::analysis_fits`] allows for an analysis.
pub(crate) fn room_for_analysis(budget: &Budget<'_>) -> usize {
    /// An analysis may always take this much, so that a tiny limit does not cost a small puzzle its
    /// proofs.
    const LEAST_BYTES: usize = 256 << 10;
    budget.bytes_left().max(LEAST_BYTES)
}
