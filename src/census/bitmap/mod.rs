//! The sweep for any ranked space, in two bits a rank.
//!
//! A step goes one of two ways. *Top-down*, it unranks the frontier, makes its children and marks
//! their ranks. *Bottom-up*, it unranks the states not yet seen, and marks those with a parent that
//! has been. That is less work for the last layers, once the unseen states are fewer than the
//! frontier: Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search" (2012).
//!
//! While the frontier is thin it is also kept as a list, so a deep space is not scanned once a layer.

mod bits;
mod by_ranks;
mod scan;

use crate::Limit;
use crate::engine::breadth_first::Executor;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, Parents, Reversible};
use crate::engine::interface::sweep::{DenseSweep, LayerSource, RankMoves};
pub(crate) use bits::bytes;
use bits::{RankBits, Scan, WORDS_PER_STATE};
pub(super) use scan::Expand;
use scan::{Buffers, LayerScan, make_room_to_take};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A job of this many states takes well under a millisecond, and far longer than handing it out.
const STATES_PER_JOB: u64 = 4096;
/// The most words in a job, so that the limits are checked in time even where the bitmap is empty.
const MAX_WORDS_PER_JOB: u64 = 1 << 16;
/// Room for one batch of small states, whatever the memory limit.
const MIN_BUFFER_BYTES: usize = 16 << 10;

pub(super) fn expand_reversed<G: Reversible>(
    graph: &G,
    parents: Parents<'_, G::Node>,
    batch: &mut Batch<G::Node>,
) {
    graph.reversed().expand(parents, batch);
}

/// The roots of a sweep, and the layers that are already known.
pub(super) struct Seed<'a, G: Graph> {
    pub(super) roots: &'a [G::Node],
    /// The ranks of the first layers, the roots' included, if a hashing phase has found them. Their
    /// memory is reserved.
    pub(super) known: Vec<Vec<u64>>,
    /// Expands against the graph's moves. It is given only if every number is some state's rank.
    pub(super) backward: Option<Expand<G>>,
}

pub(super) struct Bitmap<'a, G: Graph, E> {
    graph: &'a G,
    executor: &'a E,
    backward: Option<Expand<G>>,
    bits: RankBits,
    moves: Option<Box<dyn RankMoves + 'a>>,
    known: std::vec::IntoIter<Vec<u64>>,
    /// The calling thread's buffers, which are reused from one layer to the next.
    buffers: Buffers<G::Node>,
    front: u64,
    unseen: u64,
}

impl<'a, G: Graph, E: Executor<G>> Bitmap<'a, G, E> {
    /// Creates a sweep of `count` ranks.
    pub(super) fn new(
        graph: &'a G,
        executor: &'a E,
        count: u64,
        seed: Seed<'_, G>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        // The small tables of the ranking come first. If the system is short of memory, it then
        // refuses the bits, and that failure can be reported.
        graph.prepare_ranks();
        let mut sweep = Self {
            graph,
            executor,
            backward: seed.backward,
            bits: RankBits::new(count, budget)?,
            moves: graph.rank_moves(budget),
            known: seed.known.into_iter(),
            buffers: Buffers::new(),
            front: 0,
            unseen: count,
        };
        if let Some(ranks) = sweep.known.next() {
            sweep.replay(ranks, budget)?;
            return Ok(sweep);
        }
        let mut found = 0;
        for root in seed.roots {
            found += sweep.bits.mark(&[graph.rank(root)], false);
            budget.tick(1)?;
        }
        sweep.finish_layer(found);
        Ok(sweep)
    }

    fn finish_layer(&mut self, found: u64) {
        self.front = found;
        self.unseen -= found;
        self.bits.finish_layer();
    }

    /// Takes `ranks` as the next layer, and expands nothing.
    fn replay(&mut self, ranks: Vec<u64>, budget: &mut Budget<'_>) -> Result<(), Limit> {
        make_room_to_take(&mut self.buffers.taken)?;
        let mut left = 0..self.bits.scan_len(Scan::Frontier);
        while !left.is_empty() {
            let taken = self.bits.take(Scan::Frontier, &mut left, &mut self.buffers.taken, false);
            budget.tick(1 + taken.len())?;
        }
        let mut found = 0;
        for piece in ranks.chunks(STATES_PER_JOB as usize) {
            found += self.bits.mark(piece, false);
            budget.tick(piece.len())?;
        }
        budget.release(ranks.capacity() * size_of::<u64>());
        self.finish_layer(found);
        Ok(())
    }
}

/// Divides a scan of `len` words, which hold this number of `states`. Returns the number of jobs, and the words
/// of each.
fn split(len: usize, states: u64) -> (usize, impl Fn(usize) -> Range<usize> + Sync) {
    let per_job = len as u64 / states.div_ceil(STATES_PER_JOB).max(1);
    let per_job = per_job.clamp(1, MAX_WORDS_PER_JOB) as usize;
    (len.div_ceil(per_job), move |job| job * per_job..len.min((job + 1) * per_job))
}

impl<G: Graph, E: Executor<G>> LayerSource for Bitmap<'_, G, E> {
    fn front(&self) -> u64 {
        self.front
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if let Some(ranks) = self.known.next() {
            return self.replay(ranks, budget);
        }
        let scan_cost = self.bits.scan_len(Scan::Unseen) as u64 / WORDS_PER_STATE;
        let backward = self.backward.filter(|_| self.unseen + scan_cost < self.front);
        let (scan, states) = match backward {
            Some(_) => (Scan::Unseen, self.unseen),
            None => (Scan::Frontier, self.front),
        };
        if let Some(moves) = self.moves.as_deref_mut().filter(|_| self.backward.is_some())
            && let Some(found) = by_ranks::mark_bands(
                moves,
                &mut self.bits,
                states,
                self.executor.workers(),
                budget,
            )?
        {
            self.finish_layer(found);
            return Ok(());
        }
        let len = self.bits.scan_len(scan);
        let (jobs, words) = split(len, states);
        let threads = if jobs > 1 { self.executor.workers().threads() } else { 1 };
        // The buffers are small unless a state has very many moves. They get a share of the limit,
        // and are not reserved.
        let room = budget.bytes_left().max((budget.max_bytes() / 8) as usize) / threads;
        let layer = LayerScan {
            bits: &self.bits,
            scan,
            expand: backward.unwrap_or(G::expand),
            moves: self.moves.as_deref(),
            room: room.max(MIN_BUFFER_BYTES),
            is_shared: threads > 1,
        };
        let found = if threads == 1 {
            layer.run(self.graph, 0..len, &mut self.buffers, &mut |states, work| {
                budget.count_expanded(states as u64);
                budget.tick(work)
            })?
        } else {
            let found = AtomicU64::new(0);
            self.executor.for_each_job(self.graph, jobs, budget, &|graph, index, stop| {
                // The flag keeps the first limit that it was given, so this one is never reported.
                let mut check = |_, _| if stop.is_set() { Err(Limit::Cancelled) } else { Ok(()) };
                match layer.run(graph, words(index), &mut Buffers::new(), &mut check) {
                    Ok(more) => _ = found.fetch_add(more, Relaxed),
                    Err(limit) => stop.set(limit),
                }
            })?;
            found.into_inner()
        };
        self.finish_layer(found);
        Ok(())
    }
}

impl<G: Graph, E: Executor<G>> DenseSweep for Bitmap<'_, G, E> {
    fn visit_front(
        &self,
        budget: &mut Budget<'_>,
        visit: &(dyn Fn(usize, u64) + Sync),
    ) -> Result<(), Limit> {
        let (bits, len) = (&self.bits, self.bits.scan_len(Scan::Frontier));
        let (jobs, words) = split(len, self.front);
        if jobs <= 1 {
            bits.visit_front(0..len, visit);
            return Ok(());
        }
        let workers = self.executor.workers();
        workers.for_each_job(budget, 0..jobs, |job, _| bits.visit_front(words(job), visit))
    }
}
