//! Look-ups in the pattern tables, from scratch and move by move.
//!
//! A pattern's rank is a sum of `weight * (cell - smaller cells before it)` over its tiles. A slide
//! changes one cell, and that tile's order only against the tiles on the cells that it jumps over.

use super::PatternTables;
use crate::engine::interface::os::prefetch;
use crate::puzzles::Board;
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::puzzles::sliding::incremental::{IncrementalHeuristic, Slide, Tiles};
use crate::rank::{MAX_SIGNS, rank_distinct};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// A way to look at a board: as it is, or mirrored in a diagonal with its tiles renamed to match.
pub(super) struct View {
    /// Where each cell appears. Mirroring twice changes nothing.
    cells: Vec<u8>,
    /// What each tile appears as.
    tiles: Vec<u8>,
}

impl View {
    /// Returns the plain view, and the mirrored one if the board is square with the blank's goal on
    /// a diagonal.
    pub(super) fn all(grid: &SlidingGeometry, goal: &Board) -> Vec<Self> {
        let (side, last) = (grid.width, grid.len() - 1);
        let transposed = |cell: usize| cell % side * side + cell / side;
        let maps: [&dyn Fn(usize) -> usize; 3] =
            [&|cell| cell, &transposed, &|cell| last - transposed(cell)];
        let candidates = maps.into_iter().take(if side == grid.height { 3 } else { 1 });
        let view = |map: &dyn Fn(usize) -> usize| {
            let mut tiles = vec![0; grid.len()];
            (0..grid.len())
                .for_each(|cell| tiles[usize::from(goal.cells()[cell])] = goal.cells()[map(cell)]);
            Self { cells: (0..grid.len()).map(|cell| map(cell) as u8).collect(), tiles }
        };
        candidates.filter(|map| map(goal.blank()) == goal.blank()).take(2).map(view).collect()
    }

    /// Writes each pattern's index into `slots`, and returns the sum of their entries.
    #[inline(never)]
    fn look_up(&self, tables: &PatternTables, board: &[u8], slots: &mut [u32]) -> u16 {
        let mut sum = 0;
        for (slot, index) in slots.iter_mut().zip(self.indexes(tables, board)) {
            *slot = index as u32;
            sum += u16::from(tables.entries[index].load(Relaxed));
        }
        sum
    }

    /// Returns each pattern's index into the table.
    #[inline]
    pub(super) fn indexes<'a>(
        &self,
        tables: &'a PatternTables,
        board: &[u8],
    ) -> impl Iterator<Item = usize> + 'a {
        let mut by_slot = [0; MAX_SIGNS];
        for (&cell, &tile) in self.cells.iter().zip(board) {
            by_slot[usize::from(tables.slots[usize::from(self.tiles[usize::from(tile)])])] = cell;
        }
        let (len, mut first) = (board.len(), 0);
        tables.groups.iter().zip(&tables.offsets).map(move |(group, offset)| {
            first += group.len();
            offset + rank_distinct(len, &by_slot[first - group.len()..first]) as usize
        })
    }
}

/// The constants for updates. Each list by cell or by tile is padded to `stride` entries.
pub(super) struct RankDeltas {
    pub(super) stride: usize,
    /// By view and tile: its pattern, and its weight in the rank.
    tiles: Vec<(u8, u32)>,
    /// By tile, view and a tile that it jumps over upwards: the change in the rank.
    jumps: Vec<u32>,
    /// By the blank's cell and move.
    slides: Vec<[SlideDeltas; 4]>,
    /// For each slide, the cells that it jumps over in the one view where it is vertical.
    jumped: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct SlideDeltas {
    /// For each view: how far the tile's cell moves, and the sign for its jumps, which is 0 where
    /// it makes none.
    distance: [i32; 2],
    sign: [i32; 2],
    vertical_view: usize,
    first_jumped: usize,
}

impl RankDeltas {
    pub(super) fn new(grid: &SlidingGeometry, groups: &[Vec<u8>], views: &[View]) -> Self {
        // The smallest arrays that fit, since a search copies them for every board.
        let fits = |&cells: &usize| grid.len() <= cells && groups.len() <= cells / 4;
        let stride = [16, 32, 64].into_iter().find(fits).unwrap_or(MAX_SIGNS);
        let mut deltas = Self {
            stride,
            tiles: vec![(0, 0); 2 * stride],
            jumps: vec![0; 2 * stride * stride],
            slides: vec![Default::default(); stride],
            jumped: Vec::new(),
        };
        deltas.tabulate_tiles(grid.len(), groups, views);
        deltas.tabulate_slides(grid, views);
        deltas
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.tiles[..])
            + size_of_val(&self.jumps[..])
            + size_of_val(&self.slides[..])
            + self.jumped.capacity()
    }

    fn tabulate_tiles(&mut self, len: usize, groups: &[Vec<u8>], views: &[View]) {
        let mut members = vec![None; len];
        for (pattern, group) in groups.iter().enumerate() {
            for (at, &tile) in group.iter().enumerate() {
                let weight: u32 = (at + 1..group.len()).map(|later| (len - later) as u32).product();
                members[usize::from(tile)] = Some((pattern as u8, at, weight));
            }
        }
        for (index, view) in views.iter().enumerate() {
            let member = |tile: usize| Some((tile, members[usize::from(view.tiles[tile])]?));
            for (tile, (pattern, at, weight)) in (0..len).filter_map(member) {
                self.tiles[index * self.stride + tile] = (pattern, weight);
                let same_pattern = (0..len).filter_map(member).filter(|(_, it)| it.0 == pattern);
                for (other, (_, other_at, other_weight)) in same_pattern {
                    self.jumps[(2 * tile + index) * self.stride + other] =
                        if other_at < at { weight.wrapping_neg() } else { other_weight };
                }
            }
        }
    }

    fn tabulate_slides(&mut self, grid: &SlidingGeometry, views: &[View]) {
        for to in 0..grid.len() {
            for (direction, from) in grid.moves(to) {
                let slide = &mut self.slides[to][direction];
                slide.first_jumped = self.jumped.len();
                self.jumped.resize(slide.first_jumped + grid.width - 1, 0);
                for (index, view) in views.iter().enumerate() {
                    let (from, to) = (view.cells[from], view.cells[to]);
                    slide.distance[index] = i32::from(to) - i32::from(from);
                    if from.abs_diff(to) > 1 {
                        slide.sign[index] = slide.distance[index].signum();
                        slide.vertical_view = index;
                        let between = usize::from(from.min(to)) + 1..from.max(to).into();
                        self.jumped[slide.first_jumped..].copy_from_slice(&view.cells[between]);
                    }
                }
            }
        }
    }
}

/// The incremental look-up for a stride of `N`, up to `P` patterns, and `V` views. It has the
/// [`RankDeltas`] as arrays, which need no bounds checks.
#[derive(Clone, Copy)]
pub(super) struct PatternLookup<'a, const N: usize, const P: usize, const V: usize> {
    tables: &'a PatternTables,
    tiles: &'a [[(u8, u32); N]; 2],
    jumps: &'a [[[u32; N]; 2]; N],
    slides: &'a [[SlideDeltas; 4]; N],
    entries: &'a [AtomicU8],
    jumped: &'a [u8],
    /// The cells that one slide jumps over.
    jumped_len: usize,
}

impl<'a, const N: usize, const P: usize, const V: usize> PatternLookup<'a, N, P, V> {
    pub(super) fn new(tables: &'a PatternTables) -> Self {
        let RankDeltas { tiles, jumps, slides, jumped, .. } = &tables.deltas;
        let tiles = &tiles.as_chunks().0.as_chunks().0[0];
        let jumps = &jumps.as_chunks().0.as_chunks().0.as_chunks().0[0];
        let (slides, jumped_len) = (&slides.as_chunks().0[0], tables.grid.width - 1);
        Self { tables, tiles, jumps, slides, entries: &tables.entries, jumped, jumped_len }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Memo<const P: usize, const V: usize> {
    indexes: [[u32; P]; V],
    sums: [u16; V],
}

impl<const P: usize, const V: usize> From<Memo<P, V>> for u32 {
    #[inline(always)]
    fn from(memo: Memo<P, V>) -> Self {
        memo.sums.into_iter().fold(0, u16::max).into()
    }
}

impl<const N: usize, const P: usize, const V: usize> IncrementalHeuristic
    for PatternLookup<'_, N, P, V>
{
    type Memo = Memo<P, V>;

    fn evaluate(&self, cells: &[u8]) -> Self::Memo {
        let mut memo = Memo { indexes: [[0; P]; V], sums: [0; V] };
        for (at, view) in self.tables.views.iter().enumerate() {
            memo.sums[at] = view.look_up(self.tables, cells, &mut memo.indexes[at]);
        }
        memo
    }

    #[inline(always)]
    fn update(&self, memo: &mut Self::Memo, before: &impl Tiles, slide: Slide) {
        let mut probe = self.probe(memo, before, slide);
        self.read(&mut probe);
        self.apply(memo, slide.tile, &probe);
    }
}

/// What a slide changes in a memo. An update has three steps, so that a search can overlap many.
#[derive(Clone, Copy)]
pub(super) struct Probe<const V: usize> {
    /// The new index of the tile's pattern.
    indexes: [u32; V],
    /// The sums of the entries. Until `read`, they lack the entry of that pattern.
    sums: [u16; V],
}

impl<const V: usize> Probe<V> {
    pub(super) const EMPTY: Self = Self { indexes: [0; V], sums: [0; V] };
}

impl<const N: usize, const P: usize, const V: usize> PatternLookup<'_, N, P, V> {
    #[inline(always)]
    pub(super) fn probe(&self, memo: &Memo<P, V>, before: &impl Tiles, slide: Slide) -> Probe<V> {
        let tile = slide.tile % N;
        let slide = &self.slides[slide.to % N][slide.index % 4];
        let jumps = &self.jumps[tile][slide.vertical_view % 2];
        let jumped = &self.jumped[slide.first_jumped..][..self.jumped_len];
        let jump = |&cell: &u8| jumps[before.get(usize::from(cell) % N) % N];
        let jumped = match jumped {
            [a, b, c] => jump(a).wrapping_add(jump(b)).wrapping_add(jump(c)),
            [a, b, c, d] if N > 16 => {
                jump(a).wrapping_add(jump(b)).wrapping_add(jump(c)).wrapping_add(jump(d))
            }
            _ => jumped.iter().map(jump).fold(0, u32::wrapping_add),
        };
        let mut probe = Probe::EMPTY;
        for view in 0..V {
            let (pattern, weight) = self.tiles[view][tile];
            let index = memo.indexes[view][usize::from(pattern) % P];
            probe.sums[view] =
                memo.sums[view] - u16::from(self.entries[index as usize].load(Relaxed));
            probe.indexes[view] = index
                .wrapping_add(weight.wrapping_mul(slide.distance[view] as u32))
                .wrapping_add(jumped.wrapping_mul(slide.sign[view] as u32));
        }
        probe
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, probe: &Probe<V>) {
        for index in probe.indexes {
            prefetch(self.entries.as_ptr().wrapping_add(index as usize));
        }
    }

    /// Adds the new entries, and returns the estimate.
    #[inline(always)]
    pub(super) fn read(&self, probe: &mut Probe<V>) -> u32 {
        for view in 0..V {
            probe.sums[view] += u16::from(self.entries[probe.indexes[view] as usize].load(Relaxed));
        }
        probe.sums.into_iter().fold(0, u16::max).into()
    }

    #[inline(always)]
    pub(super) fn apply(&self, memo: &mut Memo<P, V>, tile: usize, probe: &Probe<V>) {
        for view in 0..V {
            memo.indexes[view][usize::from(self.tiles[view][tile % N].0) % P] = probe.indexes[view];
        }
        memo.sums = probe.sums;
    }
}
