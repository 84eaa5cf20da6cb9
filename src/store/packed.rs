use super::graph::Nodes;
use super::{Batch, Graph, Id, Parents, TwoWay};
use crate::layout::{Bytes, Grid, Layout, Shape};
use crate::rank::nibbles::{self, pack, unpack};
use crate::{Path, SearchSpace, rank};
use fearless_simd::{Level, Simd, dispatch};
use smallvec::SmallVec;
use std::hash::Hash;

/// A built-in puzzle of up to 16 signs, with each state in one `u64`.
pub(crate) struct Packed<'a, State, Move> {
    layout: Layout<'a, State, Move>,
    engine: Engine<'a>,
}

/// The part that does not depend on the puzzle's types, and so is compiled once.
#[derive(Clone, Copy)]
struct Engine<'a> {
    shape: Shape<'a>,
    backward: bool,
    level: Level,
}

impl<'a, State: 'a, Move> Packed<'a, State, Move> {
    /// `None` unless the space has a short layout that covers all of `states`.
    pub(crate) fn new<'s, S>(
        space: &'a S,
        states: impl IntoIterator<Item = &'s State>,
    ) -> Option<Self>
    where
        S: SearchSpace<State = State, Move = Move>,
        State: 's,
    {
        let layout = space.layout().filter(|layout| layout.shape.len() <= nibbles::MAX_LEN)?;
        let engine = Engine { shape: layout.shape, backward: layout.backward, level: Level::new() };
        states
            .into_iter()
            .all(|state| layout.codec.cells(state).is_some())
            .then_some(Self { layout, engine })
    }
}

impl<State, Move> Packed<'_, State, Move> {
    pub(crate) fn backward(&self) -> Self {
        Self {
            layout: self.layout.reversed(),
            engine: Engine { backward: !self.engine.backward, ..self.engine },
        }
    }
}

/// Expands boards into a batch that has room for four children of each.
#[inline(always)]
fn slide_all<S: Simd>(simd: S, grid: &Grid, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
    let (first, mut len, done) = (batch.next_parent(), batch.nodes.len(), batch.generated.len());
    let mut generated = batch.dropped + len as u64;
    let end = len + 4 * parents.nodes.len();
    batch.nodes.resize(end, 0);
    batch.parents.resize(end, 0);
    batch.generated.resize(done + parents.nodes.len(), 0);
    let (nodes, ids) = (&mut batch.nodes[..end], &mut batch.parents[..end]);
    for (index, (board, total)) in
        parents.nodes.iter().zip(&mut batch.generated[done..]).enumerate()
    {
        let slides =
            grid.slide_onward_at_once(simd, *board, *parents.origin(index).unwrap_or(board));
        nodes[len..][..4].copy_from_slice(&slides.boards);
        ids[len..][..4].fill(first + index as Id);
        len += slides.count;
        generated += (slides.count + slides.left_out) as u64;
        *total = generated;
    }
    batch.nodes.truncate(len);
    batch.parents.truncate(len);
    batch.dropped = generated - len as u64;
}

impl Engine<'_> {
    fn expand(&self, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
        let (first, start) = (batch.next_parent(), batch.nodes.len());
        match self.shape {
            Shape::Places(places) => {
                let shuffler = places.shuffler(self.backward);
                let moves = shuffler.moves();
                let parents = parents.first(Batch::<u64>::TARGET.div_ceil(moves.max(1))).nodes;
                if batch.reserve(parents.len() * moves + 3) {
                    shuffler.apply_all(self.level, parents, &mut batch.nodes);
                    for id in first..first + parents.len() as Id {
                        batch.parents.extend(std::iter::repeat_n(id, moves));
                    }
                }
                let before = batch.dropped + start as u64;
                batch
                    .generated
                    .extend((1..parents.len() + 1).map(|count| before + (count * moves) as u64));
            }
            Shape::Grid(grid) => {
                let parents = parents.first(Batch::<u64>::TARGET / 2);
                if batch.reserve(4 * parents.nodes.len()) {
                    dispatch!(self.level, simd => slide_all(simd, grid, parents, batch));
                } else {
                    batch.close_parent();
                }
            }
        }
    }

    /// Emits each successor with the index of its move.
    #[inline]
    fn moves(&self, row: u64, mut emit: impl FnMut(usize, u64)) {
        match self.shape {
            Shape::Places(places) => {
                let (shuffler, mut children) = (places.shuffler(self.backward), [0; 32]);
                for first in (0..shuffler.moves()).step_by(children.len()) {
                    let children = shuffler.apply_some(self.level, row, first, &mut children);
                    (first..).zip(children).for_each(|(index, &child)| emit(index, child));
                }
            }
            Shape::Grid(grid) => {
                for (index, child) in grid.slide_packed(row).into_iter().enumerate() {
                    if child != row {
                        emit(index, child);
                    }
                }
            }
        }
    }

    /// The index of the first move between each two consecutive rows.
    fn move_indexes(&self, rows: &[u64]) -> SmallVec<[u32; 32]> {
        let first_move = |pair: &[u64]| {
            let mut first = u32::MAX;
            self.moves(pair[0], |index, child| {
                first = first.min(if child == pair[1] { index as u32 } else { u32::MAX })
            });
            first
        };
        rows.windows(2).map(first_move).collect()
    }

    fn rank_into(&self, rows: &[u64], ranks: &mut [u64]) {
        match self.shape {
            Shape::Grid(grid) => grid.ranker().rank_all(self.level, rows, ranks),
            Shape::Places(places) => match places.multiset() {
                None => places.ranker().rank_all(self.level, rows, ranks),
                Some(multiset) => {
                    for (rank, &row) in ranks.iter_mut().zip(rows) {
                        *rank = multiset.rank_arrangement(&unpack(row)[..places.len()]);
                    }
                }
            },
        }
    }

    fn unrank(&self, rank: u64) -> u64 {
        let row = &mut [0; nibbles::MAX_LEN][..self.shape.len()];
        self.shape.unrank(rank, row);
        pack(row)
    }
}

impl<State: Clone + Eq + Hash, Move: Clone> Graph for Packed<'_, State, Move> {
    type State = State;
    type Move = Move;
    type Node = u64;

    const IS_CHEAP: bool = true;

    fn nodes<'s>(&self, states: &'s [State]) -> Nodes<'s, u64> {
        let cells =
            |state| self.layout.codec.cells(state).expect("`Packed::new` has checked the state");
        Nodes::Owned(states.iter().map(|state| pack(cells(state))).collect())
    }

    #[inline]
    fn with_state<R>(&self, &node: &u64, read: impl FnOnce(&State) -> R) -> R {
        read(&self.layout.codec.state(Bytes::inline(unpack(node), self.layout.shape.len())))
    }

    #[inline]
    fn heap_bytes(&self, _: &u64) -> usize {
        0
    }

    #[inline]
    fn expand(&self, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
        self.engine.expand(parents, batch);
    }

    #[inline(always)]
    fn edges(&self, &node: &u64, origin: Option<&u64>, mut emit: impl FnMut(u64, u64)) -> usize {
        let Shape::Grid(grid) = self.engine.shape else {
            self.engine.moves(node, |_, child| emit(child, 1));
            return 0;
        };
        let slides = grid.slide_onward(node, *origin.unwrap_or(&node));
        for index in 0..slides.count {
            emit((slides.boards)(index), 1);
        }
        slides.left_out
    }

    #[inline]
    fn nibbles(&self, &node: &u64) -> Option<u64> {
        Some(node)
    }

    fn path(&self, nodes: Vec<u64>) -> Path<State, Move> {
        self.layout.path(self.state(&nodes[0]), &self.engine.move_indexes(&nodes))
    }

    fn rank_count(&self, _: &[u64]) -> Option<u64> {
        match self.layout.shape {
            Shape::Places(places) => places.rank_count(),
            Shape::Grid(grid) => rank::count(grid.len()).ok(),
        }
    }

    #[inline]
    fn rank_all(&self, nodes: &[u64], ranks: &mut Vec<u64>) {
        let start = ranks.len();
        ranks.resize(start + nodes.len(), 0);
        self.engine.rank_into(nodes, &mut ranks[start..]);
    }

    #[inline]
    fn rank(&self, &node: &u64) -> u64 {
        let mut rank = [0];
        self.engine.rank_into(&[node], &mut rank);
        rank[0]
    }

    #[inline]
    fn unrank(&self, rank: u64) -> u64 {
        self.engine.unrank(rank)
    }

    fn prepare_ranks(&self) {
        self.layout.shape.prepare_ranks();
    }
}

impl<'a, State: Clone + Eq + Hash, Move: Clone> TwoWay for Packed<'a, State, Move> {
    fn reversed(
        &self,
    ) -> impl Graph<State = State, Move = Move, Node = u64> + use<'a, State, Move> {
        self.backward()
    }
}
