//! The moves of one turn.
//!
//! The moves are ranked by score and then by order, and each key counts once, at its best move. No
//! move that falls out of the top can come back. So the pool may be pruned at any time, and the
//! survivors are the same however the turn was cut into rounds and jobs.

use super::prune::{Candidate, Crew, PIECE, Pruner};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::impl_debug;
use crate::search::beam::allowance::Allowance;
use std::hash::Hash;
use std::iter::once;
use std::mem::swap;

/// Takes the moves of a state, for a [`ScoreBeam`](crate::ScoreBeam).
pub struct ScoredMoves<Move, Score, Key = ()> {
    candidates: Vec<Candidate<Move, Score, Key>>,
    /// A full beam of earlier moves scores at least this.
    cutoff: Option<Score>,
    allowance: Allowance,
    has_nan: bool,
    /// The place in the front of the state whose moves are being listed.
    pub(super) parent: u32,
    pub(super) expanded: u64,
    pub(super) generated: u64,
    /// The places of the states that had no move.
    pub(super) ended: Vec<u32>,
}

impl_debug!([Move, Score, Key] ScoredMoves<Move, Score, Key>: generated);

impl<Move, Score: PartialOrd> ScoredMoves<Move, Score> {
    /// Offers a move, with the score after it.
    #[inline]
    pub fn push(&mut self, step: Move, score: Score) {
        self.push_keyed(step, score, ());
    }
}

impl<Move, Score: PartialOrd, Key> ScoredMoves<Move, Score, Key> {
    /// Offers a move, with the score after it and a `key` for the state that it leads to, such as a
    /// Zobrist hash. Of one turn's moves with equal keys, only the first of the best is kept.
    #[inline]
    pub fn push_keyed(&mut self, step: Move, score: Score, key: Key) {
        self.generated += 1;
        if score.partial_cmp(&score).is_none() {
            self.has_nan = true;
        } else if self.cutoff.as_ref().is_none_or(|cutoff| score > *cutoff) {
            let candidate = Candidate { score, key, parent: self.parent, step };
            self.allowance.push(&mut self.candidates, candidate, 0);
        }
    }

    fn bytes(&self) -> usize {
        self.candidates.capacity() * size_of::<Candidate<Move, Score, Key>>()
            + self.ended.capacity() * size_of::<u32>()
    }

    pub(super) fn new() -> Self {
        Self {
            candidates: Vec::new(),
            cutoff: None,
            allowance: Allowance::default(),
            has_nan: false,
            parent: 0,
            expanded: 0,
            generated: 0,
            ended: Vec::new(),
        }
    }
}

/// The moves of a turn that may still get into the beam.
pub(super) struct Pool<Move, Score, Key> {
    /// The survivors of the last pruning, in the order found.
    pub(super) kept: Vec<Candidate<Move, Score, Key>>,
    cutoff: Option<Score>,
    /// The moves since then, in a list for each job. Those from `used` on are spare.
    lists: Vec<ScoredMoves<Move, Score, Key>>,
    used: usize,
    reserved: usize,
    /// The next pruning overwrites these stale moves, so that threads can each fill a part.
    spare: Vec<Candidate<Move, Score, Key>>,
    pruner: Pruner<Score, Key>,
    pub(super) has_nan: bool,
}

impl<Move: Clone, Score: Clone + PartialOrd, Key: Clone + Eq + Hash> Pool<Move, Score, Key> {
    pub(super) fn new() -> Self {
        let (kept, spare, lists) = Default::default();
        Self {
            kept,
            cutoff: None,
            lists,
            used: 0,
            reserved: 0,
            spare,
            pruner: Pruner::new(),
            has_nan: false,
        }
    }

    pub(super) fn clear(&mut self) {
        if self.kept.len() > self.spare.len() {
            swap(&mut self.kept, &mut self.spare);
        }
        self.kept.clear();
        (self.cutoff, self.used) = (None, 0);
    }

    /// Returns an empty list for each job. Together they may grow by `room` bytes, until
    /// [`close`](Self::close) takes them back.
    pub(super) fn open(
        &mut self,
        jobs: usize,
        room: usize,
    ) -> &mut [ScoredMoves<Move, Score, Key>] {
        self.lists.resize_with(self.lists.len().max(self.used + jobs), ScoredMoves::new);
        let lists = &mut self.lists[self.used..][..jobs];
        for list in &mut *lists {
            list.candidates.clear();
            list.ended.clear();
            list.allowance = Allowance::new(room / jobs);
            (list.cutoff, list.expanded, list.generated) = (self.cutoff.clone(), 0, 0);
        }
        lists
    }

    /// Counts the work and the memory of the open lists, and returns them.
    pub(super) fn close(
        &mut self,
        jobs: usize,
        budget: &mut Budget<'_>,
    ) -> Result<&[ScoredMoves<Move, Score, Key>], Limit> {
        self.used += jobs;
        let lists = &self.lists[self.used - jobs..self.used];
        for list in lists {
            budget.count_expanded(list.expanded);
            budget.count_generated(list.generated);
            self.has_nan |= list.has_nan;
        }
        if lists.iter().any(|list| list.allowance.is_exceeded) {
            return Err(Limit::Memory);
        }
        let bytes = self.lists.iter().map(ScoredMoves::bytes).sum();
        budget.grow_reservation(&mut self.reserved, bytes).map(|()| lists)
    }

    pub(super) fn len(&self) -> usize {
        let lists = self.lists[..self.used].iter().map(|list| list.candidates.len());
        self.kept.len() + lists.sum::<usize>()
    }

    /// Leaves only the best `width` moves with distinct keys, in `kept`.
    pub(super) fn prune(
        &mut self,
        width: usize,
        crew: Crew<'_, Move, Score, Key>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let lists = self.lists[..self.used].iter().map(|list| &list.candidates);
        let pieces =
            Vec::from_iter(once(&self.kept).chain(lists).flat_map(|all| all.chunks(PIECE)));
        self.cutoff = self.pruner.prune(&pieces, width, &mut self.spare, crew, budget)?;
        swap(&mut self.kept, &mut self.spare);
        self.used = 0;
        Ok(())
    }
}
