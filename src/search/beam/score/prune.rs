//! The choice of the best moves with distinct keys, in three steps that threads can share.
//!
//! 1. Each piece of the moves is filtered by a floor on the score, which comes from a sample. So only
//!    the moves near the top are hashed. They are sorted into shards by key.
//! 2. Each shard finds the best move of each of its keys. The calling thread selects among those.
//! 3. Each piece copies its selected moves to their places among the survivors.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::hasher::StateHasher;
use crate::engine::workers::Workers;
use crate::search::beam::allowance::Allowance;
use crate::search::beam::selection::Selection;
use std::cmp::Reverse;
use std::hash::Hash;

/// The most moves in a piece. The limits are checked between pieces.
pub(super) const PIECE: usize = 4096;
/// The floor is estimated from about this many scores.
const SAMPLES: usize = 512;
/// At most one move in this number is sampled.
const MIN_SAMPLE_STEP: usize = 13;
/// A table has this many slots for each key, so that few probes take a second step.
const SLOTS_PER_KEY: usize = 4;
/// More shards than this would make the lists of a piece too short.
const MAX_SHARDS: usize = 16;

/// A move that may get into the beam.
#[derive(Clone)]
pub(super) struct Candidate<Move, Score, Key> {
    pub(super) score: Score,
    pub(super) key: Key,
    /// The place of its state in the front.
    pub(super) parent: u32,
    pub(super) step: Move,
}

/// The number of a move's piece times `PIECE`, plus its index there. Positions keep the moves' order.
type Position = u32;

/// A move that has reached the floor. The copies of its score and its key save the thread that merges
/// it from fetching the move from another core.
pub(super) struct Entry<Score, Key> {
    score: Score,
    key: Key,
    position: Position,
}

/// The entries of one piece. Each piece has cache lines of its own.
#[repr(align(128))]
pub(super) struct Top<Score, Key> {
    by_shard: Vec<Vec<Entry<Score, Key>>>,
    allowance: Allowance,
}

/// A part of one step, which any thread can do.
pub(super) enum Task<'a, Move, Score, Key> {
    Filter {
        moves: &'a [Candidate<Move, Score, Key>],
        first: Position,
        floor: Option<&'a Score>,
        top: &'a mut Top<Score, Key>,
    },
    Merge {
        tops: &'a [Top<Score, Key>],
        shard: usize,
        winners: &'a mut Vec<(Score, Position)>,
    },
    Copy {
        moves: &'a [Candidate<Move, Score, Key>],
        /// A bit for each move.
        selected: &'a [u64],
        survivors: &'a mut [Candidate<Move, Score, Key>],
    },
}

impl<Move: Clone, Score: Clone + PartialOrd, Key: Clone + Eq + Hash> Task<'_, Move, Score, Key> {
    #[inline(never)]
    pub(super) fn run(self, is_stopped: &dyn Fn() -> bool) {
        match self {
            Self::Filter { moves, first, floor, top } => top.fill(moves, first, floor),
            Self::Merge { tops, shard, winners } => *winners = merge(tops, shard, is_stopped),
            Self::Copy { moves, selected, survivors } => {
                let mut survivors = survivors.iter_mut();
                for (moves, mut bits) in moves.chunks(64).zip(selected.iter().copied()) {
                    for survivor in survivors.by_ref().take(bits.count_ones() as usize) {
                        survivor.clone_from(&moves[bits.trailing_zeros() as usize]);
                        bits &= bits - 1;
                    }
                }
            }
        }
    }
}

impl<Score: Clone + PartialOrd, Key: Clone + Hash> Top<Score, Key> {
    fn fill<Move>(
        &mut self,
        moves: &[Candidate<Move, Score, Key>],
        first: Position,
        floor: Option<&Score>,
    ) {
        let (hasher, lists) = (StateHasher::default(), &mut self.by_shard[..]);
        lists.iter_mut().for_each(Vec::clear);
        for (moves, first) in moves.chunks(64).zip((first..).step_by(64)) {
            // A branch on each score would often be mispredicted.
            let mut bits = moves.iter().rev().fold(0u64, |bits, found| {
                2 * bits + u64::from(floor.is_none_or(|floor| found.score >= *floor))
            });
            while bits != 0 {
                let Candidate { score, key, .. } = &moves[bits.trailing_zeros() as usize];
                let position = first + bits.trailing_zeros();
                let shard = match lists.len() {
                    1 => 0,
                    shards => scale(hasher.hash(key) as u32, shards),
                };
                let entry = Entry { score: score.clone(), key: key.clone(), position };
                self.allowance.push(&mut lists[shard], entry, 0);
                bits &= bits - 1;
            }
        }
    }
}

/// Maps half of a hash to a number below `len`.
#[inline(always)]
fn scale(hash: u32, len: usize) -> usize {
    ((u64::from(hash) * len as u64) >> 32) as usize
}

/// Returns the first of the best entries of each key in a shard.
fn merge<Score: Clone + PartialOrd, Key: Eq + Hash>(
    tops: &[Top<Score, Key>],
    shard: usize,
    is_stopped: &dyn Fn() -> bool,
) -> Vec<(Score, Position)> {
    let lists = tops.iter().map(|top| &top.by_shard[shard]);
    let len = lists.clone().map(Vec::len).sum();
    let winner = |entry: &Entry<Score, Key>| (entry.score.clone(), entry.position);
    if size_of::<Key>() == 0 {
        return lists.flatten().map(winner).collect();
    }
    // Linear probing. A slot holds the index of a key's best entry, plus one.
    let (mut slots, hasher) = (vec![0u32; SLOTS_PER_KEY * len], StateHasher::default());
    let mut best = Vec::<&Entry<Score, Key>>::with_capacity(len);
    for list in lists.take_while(|_| !is_stopped()) {
        for entry in list {
            let mut at = scale((hasher.hash(&entry.key) >> 32) as u32, slots.len());
            while slots[at] > 0 && best[slots[at] as usize - 1].key != entry.key {
                at = if at + 1 < slots.len() { at + 1 } else { 0 };
            }
            if let Some(index) = (slots[at] as usize).checked_sub(1) {
                let other = best[index];
                best[index] =
                    std::hint::select_unpredictable(entry.score > other.score, entry, other);
            } else {
                best.push(entry);
                slots[at] = best.len() as u32;
            }
        }
    }
    best.into_iter().map(winner).collect()
}

/// Runs tasks on the threads of a run. Only its maker needs the user's types to be `Send` and `Sync`.
pub(super) type Share<Move, Score, Key> =
    fn(&Workers, Vec<Task<'_, Move, Score, Key>>, &mut Budget<'_>) -> Result<(), Limit>;

/// The threads that share a pruning, if any do.
pub(super) type Crew<'a, Move, Score, Key> = Option<(&'a Workers, Share<Move, Score, Key>)>;

fn run_all<'a, Move: Clone + 'a, Score: Clone + PartialOrd + 'a, Key: Clone + Eq + Hash + 'a>(
    mut tasks: impl Iterator<Item = Task<'a, Move, Score, Key>>,
    crew: Crew<'_, Move, Score, Key>,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    match crew {
        Some((workers, share)) => share(workers, tasks.collect(), budget),
        None => tasks.try_for_each(|task| {
            task.run(&|| budget.deadline().check().is_err());
            budget.deadline().check()
        }),
    }
}

/// The buffers of the pruning, and what it has learned of the duplicates.
pub(super) struct Pruner<Score, Key> {
    tops: Vec<Top<Score, Key>>,
    reserved: usize,
    /// How many of the best moves there were for each key, when last counted.
    moves_per_key: f64,
}

impl<Score: Clone + PartialOrd, Key: Clone + Eq + Hash> Pruner<Score, Key> {
    pub(super) fn new() -> Self {
        Self { tops: Vec::new(), reserved: 0, moves_per_key: 1.0 }
    }

    /// Overwrites `survivors` with the best `width` moves with distinct keys, in their order. If there
    /// are that many, it returns the lowest of their scores.
    pub(super) fn prune<Move: Clone>(
        &mut self,
        pieces: &[&[Candidate<Move, Score, Key>]],
        width: usize,
        survivors: &mut Vec<Candidate<Move, Score, Key>>,
        crew: Crew<'_, Move, Score, Key>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Score>, Limit> {
        if pieces.len() > Position::MAX as usize / PIECE / SLOTS_PER_KEY {
            return Err(Limit::Memory);
        }
        // If too few of the moves near the top are distinct, more are taken.
        let mut wanted = (width as f64 * self.moves_per_key) as usize;
        let mut winners = loop {
            let floor = floor(pieces, wanted);
            let entries = self.filter(pieces, floor, crew, budget)?;
            let winners = budget.scope(|budget| self.merge(pieces.len(), entries, crew, budget))?;
            self.moves_per_key = entries.max(1) as f64 / winners.len().max(1) as f64;
            if winners.len() >= width || floor.is_none() {
                break winners;
            }
            wanted = 2 * wanted.max(entries);
        };
        let cutoff = (winners.len() >= width).then(|| {
            let precedes = |a: &(Score, Position), b: &(Score, Position)| {
                (a.0 > b.0) | ((a.0 == b.0) & (a.1 < b.1))
            };
            let order = |a: &_, b: &_| precedes(b, a).cmp(&precedes(a, b));
            winners.select_nth_unstable_by(width - 1, order).1.0.clone()
        });
        winners.truncate(width);
        let mut selected = vec![0u64; pieces.len() * PIECE / 64];
        for &(_, position) in &winners {
            selected[position as usize / 64] |= 1 << (position % 64);
        }
        let len = winners.len();
        drop(winners);

        if len > survivors.capacity() {
            budget.grow(survivors, len)?;
        }
        survivors.resize_with(len, || pieces[0][0].clone());
        let mut rest = &mut survivors[..];
        let tasks =
            pieces.iter().zip(selected.chunks(PIECE / 64)).map_while(|(moves, selected)| {
                let count = selected.iter().map(|bits| bits.count_ones() as usize).sum();
                Some(Task::Copy { moves, selected, survivors: rest.split_off_mut(..count)? })
            });
        run_all(tasks, crew, budget)?;
        Ok(cutoff)
    }

    /// Fills a top for each piece with the moves that reach `floor`, and returns their number.
    fn filter<Move: Clone>(
        &mut self,
        pieces: &[&[Candidate<Move, Score, Key>]],
        floor: Option<&Score>,
        crew: Crew<'_, Move, Score, Key>,
        budget: &mut Budget<'_>,
    ) -> Result<usize, Limit> {
        let new_top = || Top { by_shard: Vec::new(), allowance: Allowance::default() };
        self.tops.resize_with(self.tops.len().max(pieces.len()), new_top);
        let allowance = Allowance::new(budget.bytes_left() / pieces.len().max(1));
        let tops = self.tops.iter_mut().zip(pieces).zip((0..).step_by(PIECE));
        let tasks = tops.map(|((top, moves), first)| {
            top.by_shard.resize_with(Self::shards(crew), Vec::new);
            top.allowance = allowance;
            Task::Filter { moves, first, floor, top }
        });
        run_all(tasks, crew, budget)?;
        let lists = self.tops.iter().flat_map(|top| &top.by_shard);
        let bytes = lists.map(Vec::capacity).sum::<usize>() * size_of::<Entry<Score, Key>>();
        budget.grow_reservation(&mut self.reserved, bytes)?;
        let tops = &self.tops[..pieces.len()];
        if tops.iter().any(|top| top.allowance.is_exceeded) {
            return Err(Limit::Memory);
        }
        Ok(tops.iter().flat_map(|top| &top.by_shard).map(Vec::len).sum())
    }

    /// Returns the best move of each key, of the `entries` in the tops of this number of pieces.
    fn merge<Move: Clone>(
        &self,
        pieces: usize,
        entries: usize,
        crew: Crew<'_, Move, Score, Key>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<(Score, Position)>, Limit> {
        let table_bytes = SLOTS_PER_KEY * size_of::<u32>() + size_of::<usize>();
        let bytes = entries * (table_bytes + size_of::<(Score, Position)>());
        budget.reserve_bytes(bytes)?;
        crate::engine::memory::probe(bytes)?;
        let (tops, mut by_shard) = (&self.tops[..pieces], vec![Vec::new(); Self::shards(crew)]);
        let tasks = by_shard.iter_mut().enumerate();
        run_all(tasks.map(|(shard, winners)| Task::Merge { tops, shard, winners }), crew, budget)?;
        let join = |mut all: Vec<_>, mut more| {
            all.append(&mut more);
            all
        };
        Ok(by_shard.into_iter().reduce(join).unwrap_or_default())
    }

    fn shards<Move>(crew: Crew<'_, Move, Score, Key>) -> usize {
        crew.filter(|_| size_of::<Key>() > 0).map_or(1, |crew| crew.0.threads().min(MAX_SHARDS))
    }
}

/// Returns a score that a few more than `wanted` moves are likely to reach, unless all are needed.
fn floor<'a, Move, Score: PartialOrd, Key>(
    pieces: &[&'a [Candidate<Move, Score, Key>]],
    wanted: usize,
) -> Option<&'a Score> {
    let len = pieces.iter().map(|piece| piece.len()).sum::<usize>();
    let step = (len / SAMPLES).max(MIN_SAMPLE_STEP) | 1;
    let sample = pieces.iter().copied().flatten().step_by(step).map(|found| Reverse(&found.score));
    // Two standard deviations more than expected.
    let rank = wanted / step + 2 * (wanted / step).isqrt() + 1;
    Some(Selection::by_comparison(&mut Vec::from_iter(sample), rank)?.worst.0)
}
