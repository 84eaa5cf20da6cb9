//! Batches of states as rows of bytes, and the expansion of one batch into another.

use super::sequences::Sequences;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::piece_rows::{RowJob, RowMoves};

/// Rows are hashed this many at a time, which shares the cost of the loop over their slots. A batch
/// has room for whole groups.
pub(super) const GROUP: usize = 4;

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

    /// Replaces its states with the children of `parents` that `sequences` allows, in order. A move
    /// that changes nothing or is illegal gives no child.
    pub(super) fn expand(
        &mut self,
        moves: &RowMoves,
        sequences: &Sequences,
        parents: States<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.reserve(parents.nodes.len() * moves.count, budget)?;
        moves.run(ExpandJob { sequences, parents, children: self });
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

/// Rows to expand, and the place for their children.
struct ExpandJob<'a> {
    sequences: &'a Sequences,
    parents: States<'a>,
    children: &'a mut RowBatch,
}

impl RowJob for ExpandJob<'_> {
    #[inline(always)]
    fn run(self, stride: usize, make: impl Fn(usize, &[u8], &mut [u8]) -> bool) {
        let rows = &mut self.children.rows[..];
        let nodes = &mut self.children.nodes[..];
        let mut len = 0;
        for (parent, node) in self.parents.rows.chunks_exact(stride).zip(self.parents.nodes) {
            let is_root = node.first_move == BatchNode::NO_MOVE;
            for transition in self.sequences.after(node.sequence) {
                let first_move = if is_root { transition.step } else { node.first_move };
                nodes[len] = BatchNode { sequence: transition.next, first_move };
                if make(transition.step as usize, parent, &mut rows[len * stride..][..stride]) {
                    len += 1;
                }
            }
        }
        self.children.len = len;
    }
}
