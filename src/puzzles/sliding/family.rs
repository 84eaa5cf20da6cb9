//! The [`Family`] of a sliding board: what it tells the engines about itself.

use super::blocks::SlidingBlocks;
use super::geometry::SlidingGeometry;
use crate::engine::interface::{Budget, Bytes, Family, OrbitSize, Renaming};
use crate::puzzles::census::BlockModel;
use crate::puzzles::family::{PuzzleFamily, puzzle_family_methods, renaming_between};
use crate::rank;

impl Family for SlidingGeometry {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn is_same(&self, other: &dyn Family) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.size() == other.size())
    }

    puzzle_family_methods!();

    /// Counts half of all boards (Johnson and Story, 1879), unless only the blank can move.
    fn orbit_size(&self) -> OrbitSize {
        if self.is_line() {
            return OrbitSize::exactly(Some(self.len() as u64));
        }
        OrbitSize::exactly(rank::count(self.len()).ok().map(|boards| boards / 2))
    }

    fn component(&self, cells: &[u8]) -> Option<Bytes> {
        let blank = cells.iter().position(|&tile| tile == 0)?;
        if self.is_line() {
            return Some(Bytes::new(&[&cells[..blank], &cells[blank + 1..]].concat()));
        }
        Some(Bytes::new(&[self.parity(cells, blank).into()]))
    }

    /// Renames tiles. The blank must keep its name.
    fn renaming(&self, from: &[u8], to: &[u8]) -> Option<Renaming> {
        Some(renaming_between(from, to)).filter(|names| names[0] == 0)
    }
}

impl PuzzleFamily for SlidingGeometry {
    fn bytes(&self) -> usize {
        self.len() * size_of::<[u8; 4]>()
    }

    fn block_model(&self, _: &[&[u8]], _: &Budget<'_>) -> Option<Box<dyn BlockModel>> {
        (self.len() <= rank::MAX_LEN).then(|| Box::new(SlidingBlocks::new(self)) as _)
    }
}
