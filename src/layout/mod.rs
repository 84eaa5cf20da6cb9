//! What a built-in puzzle tells the engines about itself: its states are rows of bytes, and its
//! moves permute them. The engines know these shapes, and no puzzle.

mod bytes;
mod grid;
mod group;
mod places;
mod walk;

pub(crate) use bytes::Bytes;
pub(crate) use grid::Grid;
pub(crate) use places::Places;
pub use walk::Incremental;
pub(crate) use walk::{Cells, Gauge, Probe, Probed, Prober, Slide, probe};

use std::fmt;

/// The value of the hidden hook [`SearchSpace::layout`](crate::SearchSpace::layout).
pub struct Layout<'a, State, Move> {
    pub(crate) shape: Shape<'a>,
    pub(crate) codec: &'a (dyn Codec<State, Move> + Sync),
    pub(crate) backward: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape<'a> {
    Places(&'a Places),
    Grid(&'a Grid),
}

/// Translates between a puzzle's own types and bytes.
pub(crate) trait Codec<State, Move> {
    /// `None` for a state of some other puzzle.
    fn cells<'s>(&self, state: &'s State) -> Option<&'s [u8]>;
    fn state(&self, cells: Bytes) -> State;
    /// Makes the moves with these indexes, and appends each label and each state on the way.
    fn walk(&self, indexes: &[u32], states: &mut Vec<State>, moves: &mut Vec<Move>);
}

impl<'a, State, Move> Layout<'a, State, Move> {
    pub(crate) fn new(shape: Shape<'a>, codec: &'a (dyn Codec<State, Move> + Sync)) -> Self {
        Self { shape, codec, backward: false }
    }

    pub(crate) fn reversed(self) -> Self {
        Self { backward: !self.backward, ..self }
    }

    /// Lexicographic ranks, of which there are `count`.
    pub(crate) fn ranking(self, count: u64) -> impl crate::Ranking<State> {
        Lexicographic { layout: self, count }
    }

    /// The path that these moves take from `start`.
    pub(crate) fn path(&self, start: State, indexes: &[u32]) -> crate::Path<State, Move> {
        let mut states = Vec::with_capacity(indexes.len() + 1);
        let mut moves = Vec::with_capacity(indexes.len());
        states.push(start);
        self.codec.walk(indexes, &mut states, &mut moves);
        crate::Path::new(states, moves, Some(indexes.len() as u64))
    }
}

struct Lexicographic<'a, State, Move> {
    layout: Layout<'a, State, Move>,
    count: u64,
}

impl<State, Move> crate::Ranking<State> for Lexicographic<'_, State, Move> {
    fn count(&self) -> u64 {
        self.count
    }

    /// A state of another puzzle gets a rank that is out of range.
    fn rank(&self, state: &State) -> u64 {
        let rank = |cells| match self.layout.shape.multiset() {
            Some(multiset) => Some(multiset.rank_arrangement(cells)),
            None => crate::rank::rank(cells).ok(),
        };
        self.layout.codec.cells(state).and_then(rank).unwrap_or(u64::MAX)
    }

    fn unrank(&self, rank: u64) -> State {
        let row = &mut [0; crate::rank::MAX_SIGNS][..self.layout.shape.len()];
        self.layout.shape.unrank(rank, row);
        self.layout.codec.state(Bytes::new(row))
    }
}

impl Shape<'_> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Places(places) => places.len(),
            Self::Grid(grid) => grid.len(),
        }
    }

    pub(crate) fn has_distinct_signs(self) -> bool {
        match self {
            Self::Places(places) => places.has_distinct_signs(),
            Self::Grid(_) => true,
        }
    }

    /// Fills `row` from a rank that is in range.
    #[inline]
    pub(crate) fn unrank(self, rank: u64, row: &mut [u8]) {
        match self.multiset() {
            Some(multiset) => multiset.unrank(rank, row),
            None => crate::rank::unrank(rank, row),
        }
        .expect("the rank is below `Ranking::count`");
    }

    pub(crate) fn prepare_ranks(self) {
        if let Some(multiset) = self.multiset() {
            multiset.prepare();
        }
    }

    fn multiset(&self) -> Option<&crate::rank::Multiset> {
        match self {
            Self::Places(places) => places.multiset(),
            Self::Grid(_) => None,
        }
    }

    /// Text that two shapes share only if they have the same states and moves. Files store it.
    pub(crate) fn identity(self) -> String {
        match self {
            Self::Places(places) => {
                let moves: Vec<_> =
                    places.moves(false).iter().map(|places| numbers(places)).collect();
                format!("places {} moves {}", numbers(places.sorted_signs()), moves.join(";"))
            }
            Self::Grid(grid) => format!("sliding {}x{}", grid.width(), grid.height()),
        }
    }
}

impl PartialEq for Shape<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Places(a), Self::Places(b)) => std::ptr::eq(a, b) || a == b,
            (Self::Grid(a), Self::Grid(b)) => a.size() == b.size(),
            _ => false,
        }
    }
}

/// `1,2,3`.
pub(crate) fn numbers(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

impl<State, Move> Clone for Layout<'_, State, Move> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<State, Move> Copy for Layout<'_, State, Move> {}

impl<State, Move> fmt::Debug for Layout<'_, State, Move> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shape.fmt(f)
    }
}
