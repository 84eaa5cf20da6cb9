//! The states nearest to the goal, stored whole: one of each class of symmetric states.
//!
//! The filters keep no states, so they are filled from the rim of this ball. If it ever closes, it
//! is every state that reaches the goal, which proves all others unsolvable.

use super::batch::{BatchNode, RowBatch};
use super::puzzle::PreparedPuzzle;
use crate::Limit;
use crate::engine::interface::Budget;
use hashbrown::HashTable;
use std::ops::Range;

/// Children are made this many at a time, which keeps them in the nearest cache.
pub(super) const BATCH_STATES: usize = 256;

#[derive(Clone, Copy)]
struct BallEntry {
    /// Half of the key, so that the index grows without hashing any state again.
    tag: u32,
    state: u32,
}

fn spread(tag: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(tag)
}

pub(super) struct Ball {
    /// In order of distance. Their sequences are states of [`PreparedPuzzle::arrivals`].
    pub(super) states: RowBatch,
    index: HashTable<BallEntry>,
    /// Where each whole layer ends.
    ends: Vec<usize>,
    /// The states before this one are expanded. A limit may stop a layer, and it goes on from here.
    expanded: usize,
}

impl Ball {
    pub(super) fn new(puzzle: &PreparedPuzzle) -> Self {
        let mut ball =
            Self { states: puzzle.batch(), index: HashTable::new(), ends: vec![1], expanded: 0 };
        let mut goal = puzzle.batch();
        let budget = &mut Budget::unlimited();
        goal.push(&puzzle.goal_row, BatchNode::root(0), budget)
            .and_then(|()| ball.add(puzzle, &goal, &mut Vec::new(), budget))
            .expect("one state is within any limit");
        ball
    }

    pub(super) fn bytes(&self) -> usize {
        let ends = self.ends.capacity() * size_of::<usize>();
        self.states.bytes() + self.index.allocation_size() + ends
    }

    /// Returns the distance of the last whole layer.
    pub(super) fn depth(&self) -> usize {
        self.ends.len() - 1
    }

    pub(super) fn layer(&self, depth: usize) -> Range<usize> {
        depth.checked_sub(1).map_or(0, |nearer| self.ends[nearer])..self.ends[depth]
    }

    pub(super) fn is_closed(&self) -> bool {
        self.layer(self.depth()).is_empty()
    }

    /// Returns how many times larger the last layer is than the one before.
    pub(super) fn growth(&self) -> f64 {
        let size = |depth| self.layer(depth).len() as f64;
        size(self.depth()) / size(self.depth().saturating_sub(1))
    }

    /// Estimates the most memory that the ball takes while it gains its next layer.
    pub(super) fn next_bytes(&self, puzzle: &PreparedPuzzle) -> f64 {
        let states =
            self.ends[self.depth()] as f64 + self.layer(self.depth()).len() as f64 * self.growth();
        // The rows and the index each have slack, and are copied when they grow.
        2.0 * states
            * (puzzle.layout.stride + size_of::<BatchNode>() + 2 * size_of::<BallEntry>()) as f64
    }

    pub(super) fn holds_any(&self, puzzle: &PreparedPuzzle, batch: &RowBatch) -> bool {
        let mut keys = Vec::new();
        puzzle.keys(batch, None, &mut keys);
        keys.iter().enumerate().any(|(index, &key)| self.holds(puzzle, batch.row(index), key))
    }

    fn holds(&self, puzzle: &PreparedPuzzle, row: &[u8], key: u64) -> bool {
        let tag = key as u32;
        let is_same = |entry: &BallEntry| {
            entry.tag == tag && puzzle.are_equivalent(row, self.states.row(entry.state as usize))
        };
        self.index.find(spread(tag), is_same).is_some()
    }

    /// Adds a layer.
    pub(super) fn grow(
        &mut self,
        puzzle: &PreparedPuzzle,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let end = self.ends[self.depth()];
        let at_once = BATCH_STATES.div_ceil(puzzle.backward.count.max(1));
        let mut children = puzzle.batch();
        let mut keys = Vec::new();
        while self.expanded < end {
            let parents = self.expanded..end.min(self.expanded + at_once);
            let states = self.states.states(parents.clone());
            children.expand(&puzzle.backward, &puzzle.arrivals, states, budget)?;
            self.add(puzzle, &children, &mut keys, budget)?;
            self.expanded = parents.end;
            budget.tick(children.len)?;
        }
        budget.push(&mut self.ends, self.states.len)
    }

    fn add(
        &mut self,
        puzzle: &PreparedPuzzle,
        batch: &RowBatch,
        keys: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let rehash = |entry: &BallEntry| spread(entry.tag);
        puzzle.keys(batch, None, keys);
        for (index, &key) in keys.iter().enumerate() {
            if self.holds(puzzle, batch.row(index), key) {
                continue;
            }
            if self.index.len() == self.index.capacity() {
                let bytes = self.index.allocation_size();
                budget.resize(bytes, 2 * bytes)?;
                self.index.try_reserve(1, rehash).map_err(|_| Limit::Memory)?;
            }
            let state = u32::try_from(self.states.len).map_err(|_| Limit::Memory)?;
            self.states.push(batch.row(index), batch.nodes[index], budget)?;
            let entry = BallEntry { tag: key as u32, state };
            self.index.insert_unique(rehash(&entry), entry, rehash);
        }
        Ok(())
    }
}
