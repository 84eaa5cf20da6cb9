//! States as rows of bytes that suit vector registers, and batches of them.
//!
//! Each slot has a byte, its *lane*. Where they fit, the piece's kind is in the low bits and its
//! twist above them, so that a cube takes 20 lanes. Other orbits keep their twists in further
//! lanes. Rows are padded with zeros to 16 bytes, 32, or a multiple of 64.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::puzzles::group::{Piece, PieceModel};

/// The sum of two lanes must fit a byte.
const MAX_PACKED_VALUES: usize = 128;

/// Rows are hashed this many at a time, which shares the cost of the loop over their slots. A batch
/// has room for whole groups.
pub(super) const GROUP: usize = 4;

/// The lanes of a row that keep one slot's piece.
#[derive(Clone, Copy)]
pub(crate) struct SlotLanes {
    /// The bits that the kind takes.
    pub(super) shift: u32,
    /// `None` if the twist shares the slot's own lane.
    pub(super) twist_lane: Option<usize>,
    /// The number of the slot's first fact.
    pub(super) first_fact: usize,
}

/// A *fact* says that some slot holds some kind of piece with some twist. Facts are numbered, with
/// gaps, and a state is a set of them.
pub(crate) struct RowLayout {
    pub(crate) slots: Vec<SlotLanes>,
    /// The bytes of a row.
    pub(crate) stride: usize,
    pub(super) fact_count: usize,
}

impl RowLayout {
    pub(crate) fn new(model: &PieceModel) -> Self {
        let mut slots = Vec::new();
        let mut lanes = model.moduli.len();
        let mut fact_count = 0;
        for orbit in &model.orbits {
            let shift = orbit.kinds.len().next_power_of_two().ilog2();
            let values = usize::from(orbit.modulus) << shift;
            let is_split =
                orbit.modulus > 1 && (values > MAX_PACKED_VALUES || orbit.has_mixed_moduli());
            for _ in orbit.slots.clone() {
                let twist_lane = is_split.then_some(lanes);
                slots.push(SlotLanes { shift, twist_lane, first_fact: fact_count });
                lanes += usize::from(is_split);
                fact_count += values;
            }
        }
        let stride = lanes.next_multiple_of(if lanes <= 32 { 16 } else { 64 });
        Self { slots, stride, fact_count }
    }

    pub(super) fn row(&self, pieces: &[Piece]) -> Vec<u8> {
        let mut row = vec![0; self.stride];
        for (slot, &piece) in pieces.iter().enumerate() {
            self.set(&mut row, slot, piece);
        }
        row
    }

    #[inline]
    pub(crate) fn get(&self, row: &[u8], slot: usize) -> Piece {
        let SlotLanes { shift, twist_lane, .. } = self.slots[slot];
        let value = u32::from(row[slot]);
        let twist = twist_lane.map_or((value >> shift) as u8, |lane| row[lane]);
        Piece { kind: (value & ((1 << shift) - 1)) as u8, twist }
    }

    #[inline]
    pub(crate) fn set(&self, row: &mut [u8], slot: usize, piece: Piece) {
        let SlotLanes { shift, twist_lane, .. } = self.slots[slot];
        row[slot] = piece.kind;
        match twist_lane {
            Some(lane) => row[lane] = piece.twist,
            None => row[slot] |= (u32::from(piece.twist) << shift) as u8,
        }
    }

    #[inline]
    pub(super) fn fact(&self, slot: usize, piece: Piece) -> usize {
        let SlotLanes { shift, first_fact, .. } = self.slots[slot];
        first_fact + (usize::from(piece.twist) << shift | usize::from(piece.kind))
    }
}

/// The search node of a state in a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BatchNode {
    /// The state of the automaton of canonical sequences.
    pub(super) sequence: u32,
    /// The first move on the way from a root.
    pub(super) first_move: u32,
}

impl BatchNode {
    pub(super) const NO_MOVE: u32 = u32::MAX;

    pub(super) fn root(sequence: u32) -> Self {
        Self { sequence, first_move: Self::NO_MOVE }
    }
}

/// Some states of a batch.
#[derive(Clone, Copy)]
pub(super) struct States<'a> {
    pub(super) rows: &'a [u8],
    pub(super) nodes: &'a [BatchNode],
}

/// A list of states. Its vectors are as long as its capacity, so that kernels write in place.
pub(super) struct RowBatch {
    stride: usize,
    pub(super) len: usize,
    pub(super) rows: Vec<u8>,
    pub(super) nodes: Vec<BatchNode>,
}

impl RowBatch {
    pub(super) fn new(stride: usize) -> Self {
        Self { stride, len: 0, rows: Vec::new(), nodes: Vec::new() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.rows.capacity() + self.nodes.capacity() * size_of::<BatchNode>()
    }

    /// Makes room for `count` states in all.
    #[inline]
    pub(super) fn reserve(&mut self, count: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if count <= self.nodes.len() { Ok(()) } else { self.grow(count, budget) }
    }

    #[cold]
    fn grow(&mut self, count: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let count = count.max(self.nodes.len() + self.nodes.len() / 2).next_multiple_of(GROUP);
        let bytes = count.checked_mul(self.stride).ok_or(Limit::Memory)?;
        if bytes > self.rows.len() {
            budget.grow(&mut self.rows, bytes)?;
            self.rows.resize(bytes, 0);
        }
        budget.grow(&mut self.nodes, count)?;
        self.nodes.resize(count, BatchNode::default());
        Ok(())
    }

    #[inline]
    pub(super) fn row(&self, index: usize) -> &[u8] {
        &self.rows[index * self.stride..][..self.stride]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, index: usize) -> &mut [u8] {
        &mut self.rows[index * self.stride..][..self.stride]
    }

    #[inline]
    pub(super) fn states(&self, range: std::ops::Range<usize>) -> States<'_> {
        let rows = &self.rows[range.start * self.stride..range.end * self.stride];
        States { rows, nodes: &self.nodes[range] }
    }

    pub(super) fn all(&self) -> States<'_> {
        self.states(0..self.len)
    }

    #[inline]
    pub(super) fn push(
        &mut self,
        row: &[u8],
        node: BatchNode,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.reserve(self.len + 1, budget)?;
        self.row_mut(self.len).copy_from_slice(row);
        self.nodes[self.len] = node;
        self.len += 1;
        Ok(())
    }

    /// Keeps only the states with these indexes, which rise.
    pub(super) fn keep(&mut self, indexes: impl IntoIterator<Item = usize>) {
        self.len = 0;
        for index in indexes {
            let row = index * self.stride..(index + 1) * self.stride;
            self.rows.copy_within(row, self.len * self.stride);
            self.nodes[self.len] = self.nodes[index];
            self.len += 1;
        }
    }
}
