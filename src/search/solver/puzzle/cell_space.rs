//! Every built-in puzzle as one type of space.

use crate::engine::interface::SearchDirection::{Backward, Forward};
use crate::engine::interface::packed::PackedMoves;
use crate::engine::interface::solver::{CellPuzzle, CellRow, DynPackedMoves};
use crate::engine::interface::{Bytes, Codec, Encoding};
use crate::{Predecessors, Ranking, SearchSpace};

pub(super) struct CellSpace<'a> {
    pub(super) puzzle: &'a dyn CellPuzzle,
    packed: Option<Box<dyn DynPackedMoves + 'a>>,
}

impl<'a> CellSpace<'a> {
    pub(super) fn new(puzzle: &'a dyn CellPuzzle) -> Self {
        Self { puzzle, packed: puzzle.packed() }
    }
}

impl SearchSpace for CellSpace<'_> {
    type State = CellRow;
    type Move = u32;

    fn successors(&self, row: &CellRow, mut emit: impl FnMut(u32, CellRow)) {
        self.puzzle.moves(row, Forward, &mut emit);
    }
    fn has_unit_costs(&self) -> bool {
        true
    }
    fn is_reversible(&self) -> bool {
        self.puzzle.has_inverses()
    }
    fn ranking(&self) -> Option<impl Ranking<CellRow>> {
        Some(CellRanking { puzzle: self.puzzle, count: self.puzzle.rank_count()? })
    }
    fn rules_out(&self, start: &CellRow, goal: &CellRow) -> bool {
        self.puzzle.keeps_apart(start, goal)
    }
    fn heap_bytes(&self, row: &CellRow) -> usize {
        row.heap_bytes()
    }
    fn try_predecessors(&self, row: &CellRow, emit: impl FnMut(u32, CellRow)) -> bool {
        self.predecessors(row, emit);
        true
    }
    fn encoding(&self) -> Option<Encoding<'_, CellRow, u32>> {
        Some(Encoding::new(self.puzzle.family(), self))
    }
    fn packed_moves(&self) -> Option<impl PackedMoves> {
        Some(self.packed.as_deref()?.forward())
    }
}

impl Predecessors for CellSpace<'_> {
    fn predecessors(&self, row: &CellRow, mut emit: impl FnMut(u32, CellRow)) {
        self.puzzle.moves(row, Backward, &mut emit);
    }
}

impl Codec<CellRow, u32> for CellSpace<'_> {
    fn cells<'s>(&self, row: &'s CellRow) -> Option<&'s [u8]> {
        self.puzzle.holds(row).then_some(row)
    }
    fn state(&self, cells: Bytes) -> CellRow {
        CellRow::new(&cells)
    }
    fn step(&self, index: u32) -> u32 {
        index
    }
    fn walk(&self, indexes: &[u32], rows: &mut Vec<CellRow>) -> u64 {
        self.puzzle.walk(indexes, rows);
        indexes.len() as u64
    }
}

struct CellRanking<'a> {
    puzzle: &'a dyn CellPuzzle,
    count: u64,
}

impl Ranking<CellRow> for CellRanking<'_> {
    fn count(&self) -> u64 {
        self.count
    }
    fn rank(&self, row: &CellRow) -> u64 {
        self.puzzle.rank(row)
    }
    fn unrank(&self, rank: u64) -> CellRow {
        self.puzzle.unrank(rank)
    }
}
