//! The input of a census: a built-in puzzle and its starts, whatever their types.

use super::error::{ExternalError, Failure};
use crate::SearchSpace;
use crate::engine::budget::Budget;
use crate::engine::graph::{Family, SearchDirection, numbers};
use crate::puzzles::census::blocks::PuzzleIndex;
use crate::puzzles::family::copy_of;
use std::cell::OnceCell;
use std::sync::Arc;

pub(super) struct Origin<'a> {
    family: &'a dyn Family,
    direction: SearchDirection,
    /// The cells of the starts, in rising order and each once.
    roots: Vec<&'a [u8]>,
    /// It spells out every move, which can take megabytes, so it is made only if it is needed.
    subject: OnceCell<Arc<str>>,
}

impl<'a> Origin<'a> {
    pub(super) fn new<S: SearchSpace>(
        space: &'a S,
        starts: &'a [S::State],
    ) -> Result<Self, ExternalError> {
        let refuse = |reason| ExternalError::Unsupported { reason };
        let encoding = space.encoding().ok_or(refuse("only the built-in puzzles can be"))?;
        let roots: Option<Vec<_>> =
            starts.iter().map(|start| encoding.codec.cells(start)).collect();
        let mut roots = roots.ok_or(refuse("a start is a state of another puzzle"))?;
        roots.sort_unstable();
        roots.dedup();
        let (family, direction) = (encoding.family, encoding.direction);
        Ok(Self { family, direction, roots, subject: OnceCell::new() })
    }

    /// Returns the puzzle and the starts, as text.
    pub(super) fn subject(&self) -> &Arc<str> {
        self.subject.get_or_init(|| {
            let starts: Vec<_> = self.roots.iter().map(|root| numbers(root)).collect();
            format!("census\nstarts {}\n{}", starts.join(";"), self.family.fingerprint()).into()
        })
    }

    /// Numbers the states. The memory of the result is not reserved.
    pub(super) fn index(&self, budget: &Budget<'_>) -> Result<PuzzleIndex, Failure> {
        let reason = "that takes up to 20 distinct signs, or in a twisty puzzle an orbit of them \
                      that the moves arrange in many ways, with few enough arrangements of all else";
        let model = copy_of(self.family).required_block_model(&self.roots, budget)?;
        let model = model.ok_or(ExternalError::Unsupported { reason })?;
        let mut puzzle = PuzzleIndex::new(model, self.direction, self.roots.iter().copied());
        puzzle.index.tabulate();
        Ok(puzzle)
    }
}
