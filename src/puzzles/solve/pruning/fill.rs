//! Filling a layer: every canonical sequence of some length, from each state on the ball's rim.
//!
//! That reaches every state at the layer's distance, and some nearer ones, which do no harm.

use super::ball::{BATCH_STATES, Ball};
use super::batch::{RowBatch, States};
use super::layer::{Filter, Layer};
use super::puzzle::PreparedPuzzle;
use super::sequences::Sequences;
use crate::Limit;
use crate::engine::interface::{Budget, Random, StopFlag, Workers};
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// The states that are sampled at each level to forecast a fill. The forecast is then right within
/// a few percent.
const SAMPLE_STATES: usize = 128;
/// A job generates about this many bytes of states, in about a millisecond.
const JOB_BYTES: f64 = (1 << 22) as f64;
/// A job looks at the clock after this many batches.
const BATCHES_PER_POLL: usize = 64;
/// Threads share the layer in this many stripes each, so that they seldom want the same.
const STRIPES_PER_THREAD: usize = 4;
/// Keys are written this many at a time, under their stripe's lock. An atomic write for each would
/// cost half as much as making the key.
const KEYS_PER_LOCK: usize = 128;

/// The plan for filling one layer.
#[derive(Clone, Debug)]
pub(super) struct FillPlan {
    /// The states of the ball that are still to be followed.
    rim: Range<usize>,
    /// The length of the sequences, at least 1.
    pub(super) moves: usize,
    /// About how many states end a sequence, and how many are generated for each of the rim.
    pub(super) leaves: f64,
    work_per_state: f64,
}

impl FillPlan {
    /// Plans the layer at `depth`. The counts come from a random sample of each level of the tree.
    pub(super) fn new(
        puzzle: &PreparedPuzzle,
        ball: &Ball,
        sequences: &Sequences,
        depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let rim_depth = ball.depth().min(depth - 1);
        let rim = ball.layer(rim_depth);
        let mut random = Random::new(depth as u64);
        let mut sample = puzzle.batch();
        let mut children = puzzle.batch();
        let most = SAMPLE_STATES
            .min(budget.bytes_left() / 8 / puzzle.layout.stride / puzzle.backward.count.max(1))
            .max(1);
        let mut leaves = rim.len() as f64;
        let mut work = 0.0;
        for level in rim_depth..depth {
            let (source, range) = match level == rim_depth {
                true => (&ball.states, rim.clone()),
                false => (&children, 0..children.len),
            };
            sample.len = 0;
            for turn in 0..most.min(range.len()) {
                let offset = if range.len() <= most { turn } else { random.below(range.len()) };
                let index = range.start + offset;
                sample.push(source.row(index), source.nodes[index], budget)?;
            }
            children.expand(&puzzle.backward, sequences, sample.all(), budget)?;
            leaves *= children.len as f64 / sample.len.max(1) as f64;
            work += leaves;
            budget.tick(children.len)?;
        }
        let work_per_state = work / rim.len().max(1) as f64;
        Ok(Self { rim, moves: depth - rim_depth, leaves, work_per_state })
    }

    /// Estimates how many states are still to be generated.
    pub(super) fn work(&self) -> f64 {
        self.work_per_state * self.rim.len() as f64
    }

    /// Estimates the memory that one thread of the fill takes.
    pub(super) fn thread_bytes(&self, puzzle: &PreparedPuzzle) -> usize {
        let states = BATCH_STATES + puzzle.backward.count;
        (self.moves + 1) * states * (puzzle.layout.stride + 2 * size_of::<u64>())
    }
}

pub(super) struct Fill<'a> {
    pub(super) puzzle: &'a PreparedPuzzle,
    pub(super) ball: &'a Ball,
    pub(super) sequences: &'a Sequences,
    pub(super) layer: &'a Layer,
}

impl Fill<'_> {
    /// Carries out `plan`. After a limit, that holds what is left to do.
    pub(super) fn run(
        &self,
        plan: &mut FillPlan,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let wanted = workers.threads();
        let thread_bytes =
            plan.thread_bytes(self.puzzle) + wanted * STRIPES_PER_THREAD * size_of::<PendingKeys>();
        let threads = wanted.min(budget.bytes_left() / thread_bytes).max(1);
        budget.reserve_bytes(plan.thread_bytes(self.puzzle).max((threads - 1) * thread_bytes))?;
        let stripes = if threads == 1 { 0 } else { 1 << (threads * STRIPES_PER_THREAD).ilog2() };
        let locks: Vec<_> = (0..stripes).map(|_| PaddedLock::default()).collect();
        let state_bytes = plan.work_per_state.max(1.0) * self.puzzle.layout.stride as f64;
        let job_states = ((JOB_BYTES / state_bytes) as usize).clamp(1, plan.rim.len().max(1));
        let FillPlan { rim, moves, .. } = plan.clone();
        let jobs = rim.clone().step_by(job_states);
        // Jobs are handed out in order, so all before the lesser of these are done.
        let last_end = AtomicUsize::new(rim.start);
        let first_dropped = AtomicUsize::new(rim.end);
        let ended = Workers::new(threads).for_each_job(budget, jobs, |start, stop| {
            let end = rim.end.min(start + job_states);
            match self.follow(self.ball.states.states(start..end), moves, &locks, stop) {
                Ok(true) => _ = last_end.fetch_max(end, Relaxed),
                stopped => {
                    first_dropped.fetch_min(start, Relaxed);
                    stopped.err().into_iter().for_each(|limit| stop.set(limit));
                }
            }
        });
        plan.rim.start = last_end.into_inner().min(first_dropped.into_inner());
        ended
    }

    /// Inserts all that `moves` moves make of `roots`. Returns false if it was stopped.
    fn follow(
        &self,
        roots: States<'_>,
        moves: usize,
        locks: &[PaddedLock],
        stop: &StopFlag,
    ) -> Result<bool, Limit> {
        let Self { puzzle, sequences, layer, .. } = *self;
        // The caller has reserved the memory.
        let budget = &mut Budget::unlimited();
        let at_once = BATCH_STATES.div_ceil(puzzle.backward.count.max(1));
        let pending = vec![PendingKeys { len: 0, keys: [0; KEYS_PER_LOCK] }; locks.len()];
        let mut writer = StripeWriter { filter: layer.filter(), locks, pending };
        let mut keys = Vec::new();
        // A depth-first search by batches. Each level gives up its states from the end.
        let mut levels: Vec<RowBatch> = (0..=moves).map(|_| puzzle.batch()).collect();
        let mut roots = roots.rows.chunks_exact(puzzle.layout.stride).zip(roots.nodes);
        let mut depth = 0;
        for turn in 1.. {
            if turn % BATCHES_PER_POLL == 0 && stop.is_set() {
                return Ok(false);
            }
            while depth > 0 && levels[depth].len == 0 {
                depth -= 1;
            }
            let (upper, lower) = levels.split_at_mut(depth + 1);
            let (parents, children) = (&mut upper[depth], &mut lower[0]);
            if parents.len == 0 {
                for (row, &node) in roots.by_ref().take(at_once) {
                    parents.push(row, node, budget)?;
                }
                if parents.len == 0 {
                    break;
                }
            }
            let taken = parents.len.saturating_sub(at_once)..parents.len;
            parents.len = taken.start;
            children.expand(&puzzle.backward, sequences, parents.states(taken), budget)?;
            if depth + 1 < moves {
                depth += 1;
            } else {
                puzzle.keys(children, Some(layer), &mut keys);
                writer.write(&keys);
            }
        }
        (0..locks.len()).for_each(|stripe| writer.flush(stripe));
        Ok(true)
    }
}

/// A lock with a cache line to itself.
#[derive(Default)]
#[repr(align(128))]
struct PaddedLock(Mutex<()>);

/// One thread's keys for one stripe.
#[derive(Clone)]
struct PendingKeys {
    len: usize,
    keys: [u64; KEYS_PER_LOCK],
}

/// Writes a layer in turns with other threads. Its words are dealt out to the locks a line at a time.
struct StripeWriter<'a> {
    filter: Filter<'a>,
    /// A power of two of them, or none for one thread.
    locks: &'a [PaddedLock],
    pending: Vec<PendingKeys>,
}

impl StripeWriter<'_> {
    fn write(&mut self, keys: &[u64]) {
        let filter = self.filter;
        let Some(last_stripe) = self.pending.len().checked_sub(1) else {
            return keys.iter().for_each(|&key| filter.insert(key));
        };
        for &key in keys {
            let stripe = (filter.index(key) / 8) & last_stripe;
            let pending = &mut self.pending[stripe];
            pending.keys[pending.len] = key;
            pending.len += 1;
            if pending.len == KEYS_PER_LOCK {
                self.flush(stripe);
            }
        }
    }

    fn flush(&mut self, stripe: usize) {
        let _turn = self.locks[stripe].0.lock().unwrap_or_else(PoisonError::into_inner);
        let (filter, pending) = (self.filter, &mut self.pending[stripe]);
        pending.keys[..std::mem::take(&mut pending.len)].iter().for_each(|&key| filter.insert(key));
    }
}
