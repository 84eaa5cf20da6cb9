//! The moves of one turn, and the choice of the best among them.
//!
//! The moves are ranked by score and then by order, and each key counts once, at its best move. No
//! move that falls out of the top can come back. So the pool may be pruned at any time, and the
//! survivors are the same however the turn was cut into rounds and jobs.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::hasher::StateHasher;
use crate::engine::impl_debug;
use crate::engine::memory::Zeroed;
use crate::search::beam::selection::Selection;
use std::cmp::Reverse;
use std::hash::Hash;

/// About this many scores tell where the top ends.
const SAMPLES: usize = 512;
const MIN_STRIDE: usize = 13;
const SLOTS_PER_KEY: u32 = 4;
/// The limits are checked after so many moves.
const PIECE: usize = 4096;

#[derive(Clone)]
pub(super) struct Candidate<Move, Score, Key> {
    pub(super) score: Score,
    key: Key,
    /// The place of its state in the front.
    pub(super) parent: u32,
    pub(super) step: Move,
}

/// Takes the moves of a state, for a [`ScoreBeam`](crate::ScoreBeam).
pub struct ScoredMoves<Move, Score, Key = ()> {
    candidates: Vec<Candidate<Move, Score, Key>>,
    /// A full beam of earlier moves scores at least this.
    cutoff: Option<Score>,
    /// The bytes that the list may grow to.
    room: usize,
    is_overfull: bool,
    has_nan: bool,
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
        } else if self.cutoff.as_ref().is_none_or(|cutoff| score > *cutoff)
            && (self.candidates.len() < self.candidates.capacity() || self.grow())
        {
            self.candidates.push(Candidate { score, key, parent: self.parent, step });
        }
    }

    #[cold]
    fn grow(&mut self) -> bool {
        let more = self.candidates.len() / 2 + 16;
        // While a vector moves, the old one is held too.
        self.is_overfull = self.is_overfull
            || 5 * more > self.room / size_of::<Candidate<Move, Score, Key>>()
            || self.candidates.try_reserve_exact(more).is_err();
        !self.is_overfull
    }

    fn bytes(&self) -> usize {
        self.candidates.capacity() * size_of::<Candidate<Move, Score, Key>>()
            + self.ended.capacity() * size_of::<u32>()
    }

    pub(super) fn new() -> Self {
        Self {
            candidates: Vec::new(),
            cutoff: None,
            room: 0,
            is_overfull: false,
            has_nan: false,
            parent: 0,
            expanded: 0,
            generated: 0,
            ended: Vec::new(),
        }
    }
}

pub(super) struct Pool<Move, Score, Key> {
    /// The survivors of the last pruning, in the order found.
    pub(super) kept: Vec<Candidate<Move, Score, Key>>,
    cutoff: Option<Score>,
    /// The moves since then, in a list for each job. Those from `used` on are spare.
    lists: Vec<ScoredMoves<Move, Score, Key>>,
    used: usize,
    reserved: usize,
    /// How many of the best moves there were for each key, when last counted.
    moves_per_key: f64,
    pub(super) has_nan: bool,
}

impl<Move: Clone, Score: Clone + PartialOrd, Key: Clone + Eq + Hash> Pool<Move, Score, Key> {
    pub(super) fn new() -> Self {
        let (kept, lists) = (Vec::new(), Vec::new());
        Self { kept, cutoff: None, lists, used: 0, reserved: 0, moves_per_key: 1.0, has_nan: false }
    }

    pub(super) fn clear(&mut self) {
        self.kept.clear();
        (self.cutoff, self.used) = (None, 0);
    }

    /// Returns an empty list for each of so many jobs. [`close`](Self::close) takes them back.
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
            list.room = list.bytes() + room / jobs;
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
        if lists.iter().any(|list| list.is_overfull) {
            return Err(Limit::Memory);
        }
        let bytes = self.lists.iter().map(ScoredMoves::bytes).sum();
        budget.grow_reservation(&mut self.reserved, bytes).map(|()| lists)
    }

    fn parts(&self) -> impl Iterator<Item = &[Candidate<Move, Score, Key>]> {
        let lists = self.lists[..self.used].iter().map(|list| &list.candidates[..]);
        std::iter::once(&self.kept[..]).chain(lists)
    }

    pub(super) fn len(&self) -> usize {
        self.parts().map(<[_]>::len).sum()
    }

    /// Leaves only the best `width` moves with distinct keys, in `kept`.
    pub(super) fn prune(&mut self, width: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let mut kept = Vec::new();
        (self.cutoff, self.moves_per_key) = budget.scope(|budget| {
            // Only the moves near the top are hashed. If too few of those are distinct, more are.
            let mut wanted = (width as f64 * self.moves_per_key) as usize;
            let (top, distinct) = loop {
                let floor = self.floor(wanted);
                let (top, distinct) = budget.scope(|budget| self.distinct_from(floor, budget))?;
                if distinct >= width || floor.is_none() {
                    break (top, distinct);
                }
                wanted = 2 * wanted.max(top.len());
            };
            budget.reserve_bytes(size_of_val(&top[..]) + distinct * size_of::<Score>())?;
            let mut scores = Vec::with_capacity(distinct);
            scores.extend(top.iter().flatten().map(|found| Reverse(found.score.clone())));
            let mut selection = Selection::by_comparison(&mut scores, width);
            budget.grow(&mut kept, distinct.min(width))?;
            for piece in top.chunks(PIECE) {
                budget.deadline().check()?;
                for &found in piece.iter().flatten() {
                    let score = Reverse(found.score.clone());
                    if selection.as_mut().is_none_or(|best| best.keeps(score)) {
                        kept.push(found.clone());
                    }
                }
            }
            let cutoff = selection.map(|selection| selection.worst.0);
            Ok::<_, Limit>((cutoff, top.len().max(1) as f64 / distinct.max(1) as f64))
        })?;
        let size = size_of::<Candidate<Move, Score, Key>>();
        budget.release(self.kept.capacity() * size);
        (self.kept, self.used) = (kept, 0);
        budget.reserve_bytes(self.kept.capacity() * size)
    }

    /// Returns a score that a few more than `wanted` moves are likely to reach, if not all need to.
    fn floor(&self, wanted: usize) -> Option<&Score> {
        let stride = (self.len() / SAMPLES).max(MIN_STRIDE) | 1;
        let sample = self.parts().flatten().step_by(stride).map(|found| Reverse(&found.score));
        let rank = wanted / stride + 2 * (wanted / stride).isqrt() + 1;
        Some(Selection::by_comparison(&mut Vec::from_iter(sample), rank)?.worst.0)
    }

    /// Lists the moves that reach `floor`, with `None` for each duplicate, and counts the others.
    #[allow(clippy::type_complexity)]
    fn distinct_from(
        &self,
        floor: Option<&Score>,
        budget: &mut Budget<'_>,
    ) -> Result<(Vec<Option<&Candidate<Move, Score, Key>>>, usize), Limit> {
        let mut top = Vec::new();
        for piece in self.parts().flat_map(|part| part.chunks(PIECE)) {
            budget.deadline().check()?;
            let mut len = top.len();
            if top.capacity() < len + piece.len() {
                budget.grow(&mut top, 2 * len + piece.len())?;
            }
            top.resize(len + piece.len(), None);
            // A branch on the score would often be mispredicted.
            for found in piece {
                top[len] = Some(found);
                len += usize::from(floor.is_none_or(|floor| found.score >= *floor));
            }
            top.truncate(len);
        }
        let len = top.len();
        if size_of::<Key>() == 0 {
            return Ok((top, len));
        }
        // Linear probing. A slot holds an index plus one, and most are empty, so few branches are missed.
        let slots = u32::try_from(len).ok().and_then(|len| len.checked_mul(SLOTS_PER_KEY));
        let mut slots = Zeroed::<u32>::new(slots.ok_or(Limit::Memory)?.into(), budget)?;
        let (slots, hasher, mut distinct) = (&mut *slots, StateHasher::default(), len);
        for index in 0..len {
            if index % PIECE == 0 {
                budget.deadline().check()?;
            }
            let Some(found) = top[index] else { continue };
            let mut at = (((hasher.hash(&found.key) >> 32) * slots.len() as u64) >> 32) as usize;
            while slots[at] > 0
                && top[slots[at] as usize - 1].is_some_and(|other| other.key != found.key)
            {
                at = if at + 1 < slots.len() { at + 1 } else { 0 };
            }
            let mut best = index;
            if let Some(other) = (slots[at] as usize).checked_sub(1) {
                let is_better = top[other].is_some_and(|other| found.score > other.score);
                best = if is_better { index } else { other };
                top[index + other - best] = None;
                distinct -= 1;
            }
            slots[at] = best as u32 + 1;
        }
        Ok((top, distinct))
    }
}
