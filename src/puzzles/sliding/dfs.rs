//! The depth-first stack for a sliding board under one of its own heuristics.
//!
//! Each [`IncrementalHeuristic`] gets a copy of the loop of iterative deepening, with its own
//! update inlined and the smallest board that holds the tiles.

use super::geometry::SlidingGeometry;
use super::incremental::{IncrementalHeuristic, Slide, Tiles};
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::subtree::{
    CellHeuristic, Pruning, Route, SubtreeResult, SubtreeSearch, lower,
};
use crate::puzzles::upper_rooms::{BoundedDfs, Branch, DfsDomain};
use crate::rank::MAX_SIGNS;

/// The ways in which the blank can arrive on a cell, by four moves or by none, rounded up to a
/// power of two.
const ARRIVALS: usize = 8;
const NO_MOVE: usize = 4;
/// The highest bound. A node keeps its depth in 16 bits, and its children lie one deeper.
const MAX_BOUND: usize = u16::MAX as usize - 1;

#[derive(Clone, Copy)]
struct BoardFrame<T, Memo> {
    tiles: T,
    memo: Memo,
    depth: u16,
    /// `ARRIVALS` times the blank's cell, plus the move that brought it there.
    arrival: u16,
}

/// The moves to try after some arrival, last first.
#[derive(Clone, Copy, Default)]
struct NextMoves {
    count: u8,
    /// `(cell, move index)`.
    moves: [(u8, u8); 4],
}

impl NextMoves {
    /// Fills `table` with the moves after each arrival, unless that is done.
    #[inline(never)]
    fn tabulate(
        table: &mut Vec<Self>,
        geometry: &SlidingGeometry,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if table.is_empty() {
            let arrivals = ARRIVALS * geometry.len();
            budget.grow(table, arrivals)?;
            table.extend((0..arrivals).map(|arrival| Self::new(geometry, arrival)));
        }
        Ok(())
    }

    fn new(geometry: &SlidingGeometry, arrival: usize) -> Self {
        let blank = arrival / ARRIVALS;
        let left = match arrival % ARRIVALS {
            index @ ..NO_MOVE => geometry.neighbour(blank, index ^ 1),
            _ => blank,
        };
        let exits = geometry.exits(blank, left);
        let mut moves = [(0, 0); 4];
        for (slot, (index, cell)) in moves.iter_mut().zip(exits.iter().rev()) {
            *slot = (cell as u8, index as u8);
        }
        Self { count: exits.count, moves }
    }
}

struct SlidingStack<'a, T, H: IncrementalHeuristic> {
    geometry: &'a SlidingGeometry,
    heuristic: H,
    starts: &'a [&'a [u8]],
    /// The moves to try, indexed by a frame's `arrival`.
    next_moves: Vec<NextMoves>,
    /// The nodes below `top` wait, and the one at `top` is the current one.
    nodes: Vec<BoardFrame<T, H::Memo>>,
    top: usize,
    bound: u32,
    /// The least of f - bound - 1, which wraps round to a huge number where f is within the bound.
    least_excess: u32,
}

impl<T: Tiles, H: IncrementalHeuristic> Pruning for SlidingStack<'_, T, H> {}

impl<T: Tiles, H: IncrementalHeuristic> DfsDomain for SlidingStack<'_, T, H> {
    const RUNS_USER_CODE: bool = false;

    fn open(&mut self, root: &Route, bound: u64, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        let cells = &mut [0; MAX_SIGNS][..self.geometry.len()];
        let blank = self.geometry.replay(self.starts[root.start], &root.moves, cells);
        let last_move = root.moves.last().map_or(NO_MOVE, |&index| index as usize);
        let arrival = (ARRIVALS * blank + last_move) as u16;
        // Every move costs 1 and the estimate is admissible, so no goal is nearer than the bound.
        if bound > budget.max_depth().min(MAX_BOUND) as u64 {
            return Err(Limit::Depth);
        }
        let (tiles, memo) = (T::new(cells), self.heuristic.evaluate(cells));
        let node = BoardFrame { tiles, memo, depth: root.moves.len() as u16, arrival };
        let estimate = u64::from(memo.into());
        self.top = 0;
        self.bound = bound as u32;
        if estimate <= bound {
            NextMoves::tabulate(&mut self.next_moves, self.geometry, budget)?;
            // Two siblings wait at each depth, and a few more at the start and the end.
            make_room(&mut self.nodes, 2 * bound as usize + 8, node, budget)?;
            self.nodes[0] = node;
            self.top = 1;
        }
        Ok(estimate)
    }

    #[inline(always)]
    fn waiting(&self) -> usize {
        self.top
    }

    #[inline(always)]
    fn branch(&self, position: usize) -> Branch {
        let node = &self.nodes[position];
        Branch { depth: node.depth.into(), index: u32::from(node.arrival) % ARRIVALS as u32 }
    }

    fn drop_bottom(&mut self, count: usize, _: &mut Budget<'_>) {
        self.nodes.copy_within(count..self.top, 0);
        self.top -= count;
    }

    #[inline(always)]
    fn pop(&mut self, _: &mut Budget<'_>) -> Result<Option<u64>, Limit> {
        self.top -= 1;
        Ok(Some(u64::from(self.nodes[self.top].memo.into())))
    }

    #[inline(always)]
    fn is_goal(&mut self, estimate: u64) -> bool {
        estimate == 0
    }

    #[inline(always)]
    fn expand(&mut self, _: &mut Budget<'_>) -> Result<u64, Limit> {
        let nodes = &mut self.nodes[..];
        let mut top = self.top;
        let mut least_excess = self.least_excess;
        let node = nodes[top];
        let blank = usize::from(node.arrival) / ARRIVALS;
        let NextMoves { count, moves } = &self.next_moves[usize::from(node.arrival)];
        for &(from, index) in &moves[..usize::from(*count)] {
            let (from, index) = (usize::from(from), usize::from(index));
            let slide = Slide { tile: node.tiles.get(from), from, to: blank, index };
            // Written whether it is kept or not: a branch here would be mispredicted half the time.
            let child = &mut nodes[top];
            *child = BoardFrame {
                tiles: node.tiles.slid(slide),
                memo: node.memo,
                depth: node.depth + 1,
                arrival: (ARRIVALS * from + index) as u16,
            };
            self.heuristic.update(&mut child.memo, &node.tiles, slide);
            let f = u32::from(node.depth) + 1 + child.memo.into();
            top += usize::from(f <= self.bound);
            least_excess = least_excess.min(f.wrapping_sub(self.bound + 1));
        }
        self.top = top;
        self.least_excess = least_excess;
        Ok((*count).into())
    }

    fn report(&mut self, findings: &mut SubtreeResult) {
        let excess = std::mem::replace(&mut self.least_excess, u32::MAX);
        let f = (excess < u32::MAX / 2).then(|| u64::from(self.bound + 1 + excess));
        lower(&mut findings.next_bound, f);
    }
}

/// Lengthens `stack` to at least `len`, and keeps none of its frames.
#[inline(never)]
fn make_room<T: Copy>(
    stack: &mut Vec<T>,
    len: usize,
    filler: T,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    if len > stack.len() {
        // The old stack goes first, so that the limit needs no room for both.
        budget.release(std::mem::take(stack).capacity() * size_of::<T>());
        budget.grow(stack, len)?;
        stack.resize(len, filler);
    }
    Ok(())
}

/// Returns a search from `starts` that keeps its boards as `T`.
pub(super) fn search_with<'a, T: Tiles + 'a, H: IncrementalHeuristic + 'a>(
    geometry: &'a SlidingGeometry,
    heuristic: H,
    starts: &'a [&'a [u8]],
) -> Box<dyn SubtreeSearch + 'a> {
    Box::new(BoundedDfs::new(SlidingStack::<T, H> {
        geometry,
        heuristic,
        starts,
        next_moves: Vec::new(),
        nodes: Vec::new(),
        top: 0,
        bound: 0,
        least_excess: u32::MAX,
    }))
}

/// Returns a search with the smallest board that holds the tiles: up to 4x4, 6x6 or 16x16.
pub(super) fn search_any_size<'a>(
    geometry: &'a SlidingGeometry,
    heuristic: impl IncrementalHeuristic + 'a,
    starts: &'a [&'a [u8]],
) -> Box<dyn SubtreeSearch + 'a> {
    match geometry.len() {
        ..=16 => search_with::<u64, _>(geometry, heuristic, starts),
        17..=36 => search_with::<[u8; 36], _>(geometry, heuristic, starts),
        _ => search_with::<[u8; MAX_SIGNS], _>(geometry, heuristic, starts),
    }
}

/// Returns a search under the greatest of `parts`, if they are several.
pub(super) fn search_greatest<'a>(
    geometry: &'a SlidingGeometry,
    parts: &'a [&'a dyn CellHeuristic],
    starts: &'a [&'a [u8]],
) -> Option<Box<dyn SubtreeSearch + 'a>> {
    let greatest = MaxOfParts { parts, len: geometry.len() };
    (parts.len() > 1).then(|| search_any_size(geometry, greatest, starts))
}

/// The greatest of several heuristics. Their memos differ, so each board is evaluated afresh.
struct MaxOfParts<'a> {
    parts: &'a [&'a dyn CellHeuristic],
    len: usize,
}

impl IncrementalHeuristic for MaxOfParts<'_> {
    type Memo = u32;

    fn evaluate(&self, cells: &[u8]) -> u32 {
        self.parts.iter().map(|part| part.estimate_cells(cells) as u32).max().unwrap_or(0)
    }

    fn update(&self, greatest: &mut u32, before: &impl Tiles, slide: Slide) {
        let after = before.slid(slide);
        let cells = &mut [0; MAX_SIGNS][..self.len];
        cells.iter_mut().enumerate().for_each(|(cell, tile)| *tile = after.get(cell) as u8);
        *greatest = self.evaluate(cells);
    }
}
