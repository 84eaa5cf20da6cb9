//! The block engine in terms of a puzzle's cells.

use super::index::{BitAddress, BlockIndex};
use super::narrow::NarrowSweep;
use super::sweep::BlockSweep;
use crate::Limit;
use crate::engine::interface::sweep::{BitPlanes, BlockEngine, DenseSweep, WalkStep};
use crate::engine::interface::{Budget, Bytes, SearchDirection, Workers};
use crate::puzzles::census::BlockModel;
use crate::puzzles::upper_rooms::external::BlockCensus;
use smallvec::SmallVec;

/// The engine copies its roots. Up to this many take too little memory to ask the budget.
const FEW_ROOTS: usize = 1000;

/// A [`BlockIndex`] that takes and gives a puzzle's cells.
pub(crate) struct PuzzleIndex {
    pub(crate) index: BlockIndex,
    model: Box<dyn BlockModel>,
}

impl PuzzleIndex {
    pub(crate) fn new<'a>(
        model: Box<dyn BlockModel>,
        direction: SearchDirection,
        roots: impl Iterator<Item = &'a [u8]>,
    ) -> Self {
        let signs = model.signs();
        let roots = roots
            .filter_map(|cells| model.locate(cells))
            .map(|(mode, places)| (mode, places[..signs].to_vec()));
        let forward = model.modes(direction);
        let backward = model.modes(direction.reversed());
        Self { index: BlockIndex::new(signs, forward, backward, roots), model }
    }

    /// Returns whether the engine has room in `budget` for its copy of this number of roots.
    pub(crate) fn has_room_for(roots: usize, budget: &Budget<'_>) -> bool {
        roots <= (budget.bytes_left() / BlockIndex::ROOT_BYTES).max(FEW_ROOTS)
    }

    #[inline]
    fn address(&self, cells: &[u8]) -> Option<BitAddress> {
        let (mode, places) = self.model.locate(cells)?;
        self.index.address(mode, &places[..self.model.signs()])
    }
}

impl BlockEngine for PuzzleIndex {
    fn words(&self) -> u128 {
        self.index.words()
    }

    fn table_bytes(&self) -> usize {
        self.index.table_bytes() + self.model.heap_bytes()
    }

    fn sweep_bytes(&self) -> u128 {
        self.index.sweep_bytes()
    }

    fn tabulate(&mut self) {
        self.index.tabulate();
    }

    fn into_external(mut self: Box<Self>) -> Box<dyn std::any::Any> {
        self.tabulate();
        Box::new(self as Box<dyn BlockCensus>)
    }

    fn sweep<'a>(
        &'a self,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Box<dyn DenseSweep + 'a>, Limit> {
        Ok(if NarrowSweep::suits(&self.index) {
            Box::new(NarrowSweep::new(&self.index, workers, budget)?)
        } else {
            Box::new(BlockSweep::new(&self.index, workers, budget)?)
        })
    }

    fn position(&self, cells: &[u8]) -> Option<u64> {
        Some(self.index.position(self.address(cells)?))
    }

    fn cells(&self, position: u64) -> Bytes {
        let (mode, places) = self.index.state(position);
        self.model.cells(mode, &places)
    }

    fn walk_back(
        &self,
        planes: &BitPlanes,
        cells: &[u8],
        mut watch: Option<&mut dyn FnMut(WalkStep) -> bool>,
    ) -> Option<SmallVec<[u32; 64]>> {
        let (index, start) = (&self.index, self.address(cells)?);
        let code = Some(planes.code(index.position(start))).filter(|&code| code != 0)?;
        let mut indexes = SmallVec::new();
        planes.descend(
            start,
            code,
            #[inline(always)]
            |&address, wanted| {
                let found = index.backtrack(
                    address,
                    #[inline(always)]
                    |position| planes.code(position) == wanted,
                )?;
                indexes.push(found.label);
                let step = || WalkStep {
                    position: index.position(found.address),
                    tried: found.passed as u64 + 1,
                };
                watch.as_mut().is_none_or(|watch| watch(step())).then_some(found.address)
            },
        );
        Some(indexes)
    }
}
