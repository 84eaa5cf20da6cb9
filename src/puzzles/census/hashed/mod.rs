//! The hashed census of a puzzle whose moves can all be undone, on rows of bytes.
//!
//! It keeps the rows of two layers. A state of the third, the newest, is only a *link*: its parent
//! and a move. Its row is made when the layer is expanded, so the last layer of a census that a
//! limit ends, which is most of it, is never stored. Each step fills a hash table of links anew.
//!
//! A state also keeps the move that found it first, and skips those that need not follow that one.
//! Which of its parents came first does not matter: a child that is skipped because two moves
//! commute is also the child of a later move, and the last such move is never skipped.

mod table;

use crate::Limit;
use crate::engine::interface::bits::ones;
use crate::engine::interface::sweep::{CellSweep, LayerSource, Roots, VisitCells};
use crate::engine::interface::{Budget, Bytes, Workers, Zeroed};
use crate::puzzles::group::{PieceModel, Transformation};
use crate::puzzles::piece_rows::{RowJob, RowLayout, RowMoves};
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use table::LinkTable;

/// The most pairs of moves in the lists of which move may follow which. It bounds their memory and
/// the time to make them.
const MAX_PAIRS: usize = 1 << 20;
/// The bytes of rows that one job makes, in well under a millisecond.
const JOB_BYTES: usize = 256 << 10;
/// The bytes of rows in a batch, so that they stay in the first-level cache.
const BATCH_BYTES: usize = 8 << 10;

/// The state that a move makes of a stored one.
#[derive(Clone, Copy)]
struct Link {
    /// The states of the frontier come first, and then those of the layer before.
    parent: usize,
    step: usize,
}

#[derive(Default)]
struct Layer {
    rows: Zeroed<u8>,
    /// For each state, the list of the moves that it makes.
    lists: Zeroed<u8>,
    /// The sum of the lengths of those lists.
    children: u64,
}

impl Layer {
    fn new(len: u64, stride: usize, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let rows = Zeroed::new(len.saturating_mul(stride as u64), budget)?;
        Ok(Self { rows, lists: Zeroed::new(len, budget)?, children: 0 })
    }

    fn len(&self) -> usize {
        self.lists.len()
    }

    fn release(self, budget: &mut Budget<'_>) {
        self.rows.release(budget);
        self.lists.release(budget);
    }
}

/// The stored layers, and the moves that make rows of links.
struct Rows {
    stride: usize,
    moves: RowMoves,
    /// The index of one more move, which changes nothing. It gives a link to a stored state.
    stay: usize,
    /// The moves that may follow each of the first moves. Then all moves, and then only `stay`.
    lists: Vec<Vec<u16>>,
    frontier: Layer,
    previous: Layer,
}

impl Rows {
    #[inline(always)]
    fn get(&self, id: usize) -> &[u8] {
        match id.checked_sub(self.frontier.len()) {
            None => &self.frontier.rows[id * self.stride..][..self.stride],
            Some(id) => &self.previous.rows[id * self.stride..][..self.stride],
        }
    }

    /// Writes the row of each link, and whether it is legal and differs from its parent.
    fn make(&self, links: &[Link], children: &mut [u8], is_move: &mut [bool]) {
        self.moves.run(MakeJob { rows: self, links, children, is_move });
    }

    fn batch_len(&self) -> usize {
        BATCH_BYTES.div_ceil(self.stride)
    }

    /// Cuts `len` parents, which have about `children` children, into jobs. Each begins at a
    /// multiple of 64, so that no two share a word of a set of links.
    fn jobs(
        &self,
        len: usize,
        children: u64,
    ) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let jobs = children.div_ceil(JOB_BYTES.div_ceil(self.stride) as u64).max(1);
        let each = ((len as u64 / jobs) as usize + 1).next_multiple_of(64);
        (0..len).step_by(each).map(move |first| first..len.min(first + each))
    }

    /// Returns the words that hold the links from `parents`, in a set with a bit for each link.
    fn words(&self, parents: Range<usize>) -> Range<usize> {
        let word = |parent: usize| (parent as u64 * (self.stay as u64 + 1)).div_ceil(64) as usize;
        word(parents.start)..word(parents.end)
    }
}

struct MakeJob<'a> {
    rows: &'a Rows,
    links: &'a [Link],
    children: &'a mut [u8],
    is_move: &'a mut [bool],
}

impl RowJob for MakeJob<'_> {
    #[inline(always)]
    fn run(self, stride: usize, make: impl Fn(usize, &[u8], &mut [u8]) -> bool) {
        let children = self.children.chunks_exact_mut(stride).zip(self.is_move);
        for (link, (child, is_move)) in self.links.iter().zip(children) {
            *is_move = make(link.step, &self.rows.get(link.parent)[..stride], child);
        }
    }
}

pub(crate) struct RowSweep<'a> {
    workers: &'a Workers,
    layout: RowLayout,
    /// The number of slots whose twists are in the cells. They are the first slots.
    twisted: usize,
    rows: Rows,
    /// The newest layer: a bit for each link from the frontier, and how many are set.
    newest: Zeroed<AtomicU64>,
    front: u64,
    /// The share of the children that were new, in the last two steps.
    yields: [f64; 2],
}

impl<'a> RowSweep<'a> {
    /// `may_follow(a, b)` may refuse `b` after `a` if one move or none does the same. If no position
    /// is illegal, it may also refuse it if two moves do the same, of which the second comes later
    /// than `b` in some fixed order.
    pub(crate) fn new(
        mut model: PieceModel,
        may_follow: &dyn Fn(usize, usize) -> bool,
        roots: Roots<'_>,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let layout = RowLayout::new(&model);
        let (stride, stay) = (layout.stride, model.moves.len());
        let listed = stay.min(MAX_PAIRS / (stay + 1)).min(usize::from(u8::MAX) - 1);
        let mut lists = Vec::new();
        for last in 0..=listed {
            budget.tick(stay)?;
            let steps = (0..stay).filter(|&step| last == listed || may_follow(last, step));
            let mut list = Vec::new();
            budget.grow(&mut list, stay)?;
            list.extend(steps.map(|step| step as u16));
            budget.push(&mut lists, list)?;
        }
        budget.push(&mut lists, vec![stay as u16])?;
        model.moves.push(Transformation::identity(model.moduli.len()));
        let moves = RowMoves::new(&model, &layout, &model.moves, budget)?;

        // Roots may repeat, so the first layer is what they reach by staying.
        let mut frontier = Layer::new(roots.len as u64, stride, budget)?;
        for (index, row) in frontier.rows.chunks_exact_mut(stride).enumerate() {
            budget.tick(1)?;
            for (slot, piece) in model.pieces((roots.cells)(index)).into_iter().enumerate() {
                layout.set(row, slot, piece);
            }
        }
        frontier.lists.fill(listed as u8 + 1);
        frontier.children = roots.len as u64;
        let mut sweep = Self {
            workers,
            layout,
            twisted: model.moduli.partition_point(|&modulus| modulus > 1),
            rows: Rows { stride, moves, stay, lists, frontier, previous: Layer::default() },
            newest: Zeroed::default(),
            front: 0,
            yields: [1.0; 2],
        };
        sweep.find_newest(0, budget)?;
        Ok(sweep)
    }

    /// Finds the children of the frontier that are not among the first `old` stored states.
    fn find_newest(&mut self, old: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let Layer { children, .. } = self.rows.frontier;
        let words = self.rows.words(0..self.rows.frontier.len()).end;
        let mut expected = (children as f64 * self.yields[0].max(self.yields[1])) as u64;
        // A table that turns out too small is not grown, since that would make every row again.
        self.front = loop {
            self.newest = Zeroed::new(words as u64, budget)?;
            let expanded = budget.stats().expanded;
            let found = budget.scope(|budget| {
                LinkTable::new(&self.rows, old, expected, self.workers, budget)?.fill(
                    &self.newest,
                    self.workers,
                    budget,
                )
            });
            budget.stats_mut().expanded = expanded;
            if let Some(found) = found? {
                break found;
            }
            std::mem::take(&mut self.newest).release(budget);
            expected = children.min(4 * expected + 1);
        };
        self.yields = [self.yields[1], self.front as f64 / children.max(1) as f64];
        Ok(())
    }

    /// Makes the rows of the newest layer, which becomes the frontier.
    fn store_newest(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        std::mem::take(&mut self.rows.previous).release(budget);
        let Self { rows, newest, .. } = &*self;
        let mut layer = Layer::new(self.front, rows.stride, budget)?;
        let (mut rows_left, mut lists_left) = (&mut layer.rows[..], &mut layer.lists[..]);
        let jobs = rows.jobs(rows.frontier.len(), rows.frontier.children).map(|parents| {
            let words = &newest[rows.words(parents.clone())];
            let len = words.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum();
            let made = rows_left.split_off_mut(..len * rows.stride);
            let parts = made.zip(lists_left.split_off_mut(..len));
            (parents.start, words, parts.expect("the layer has room for every link"))
        });
        let children = AtomicU64::new(0);
        self.workers.for_each_job(budget, jobs, |(mut parent, words, (made, lists)), stop| {
            const LINKS: usize = 64;
            let bit = |(word, bits): (usize, &AtomicU64)| {
                ones(bits.load(Relaxed)).map(move |bit| 64 * word + bit)
            };
            let mut bits = words.iter().enumerate().flat_map(bit);
            let mut first_bit = 0;
            let mut links = [Link { parent, step: 0 }; LINKS];
            let mut count = 0;
            for (made, lists) in made.chunks_mut(LINKS * rows.stride).zip(lists.chunks_mut(LINKS)) {
                for ((link, list), bit) in links.iter_mut().zip(&mut *lists).zip(&mut bits) {
                    while bit - first_bit > rows.stay {
                        (parent, first_bit) = (parent + 1, first_bit + rows.stay + 1);
                    }
                    *link = Link { parent, step: bit - first_bit };
                    *list = link.step.min(rows.lists.len() - 2) as u8;
                    count += rows.lists[usize::from(*list)].len() as u64;
                }
                rows.make(&links[..lists.len()], made, &mut [false; LINKS]);
                if made.len() > BATCH_BYTES && stop.is_set() {
                    return;
                }
            }
            children.fetch_add(count, Relaxed);
        })?;
        layer.children = children.into_inner();
        std::mem::take(&mut self.newest).release(budget);
        self.rows.previous = std::mem::replace(&mut self.rows.frontier, layer);
        Ok(())
    }
}

impl LayerSource for RowSweep<'_> {
    fn front(&self) -> u64 {
        self.front
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.store_newest(budget)?;
        self.find_newest(self.rows.frontier.len() + self.rows.previous.len(), budget)
    }
}

impl CellSweep for RowSweep<'_> {
    fn visit_last(
        &mut self,
        wanted: usize,
        budget: &mut Budget<'_>,
        visit: &mut VisitCells<'_>,
    ) -> Result<(), Limit> {
        if self.front > 0 {
            self.store_newest(budget)?;
        }
        std::mem::take(&mut self.rows.previous).release(budget);
        // The order of the rows depends on the threads, so the lowest are chosen.
        let mut lowest = Vec::new();
        budget.grow(&mut lowest, wanted.min(self.rows.frontier.len()))?;
        let mut lowest = BinaryHeap::from(lowest);
        for row in self.rows.frontier.rows.chunks_exact(self.rows.stride) {
            budget.tick(1)?;
            if lowest.len() < wanted {
                lowest.push(row);
            } else if let Some(mut highest) = lowest.peek_mut().filter(|top| **top > row) {
                *highest = row;
            }
        }
        while let Some(row) = lowest.pop() {
            let pieces = (0..self.layout.slots.len()).map(|slot| self.layout.get(row, slot));
            let twists = pieces.clone().take(self.twisted).map(|piece| piece.twist);
            let cells = Vec::from_iter(pieces.map(|piece| piece.kind).chain(twists));
            visit(Bytes::new(&cells), budget)?;
        }
        Ok(())
    }
}
