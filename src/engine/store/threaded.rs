//! Adding a round of batches to a registry on several threads, with the result of one thread.
//!
//! Of equal nodes, the first in the round must win. A node's id is not known until that is settled,
//! so meanwhile its *place* in the round stands for it. In a hash table, all threads claim slots for
//! places, and the least wins by an atomic minimum. A bit has no room for a place, so in a ranked
//! set each thread takes a share of the ranks, and goes through the whole round in order. Then the
//! losers are dropped, and the winners numbered and appended.

use super::StateRegistry;
use super::hashed::{IdTable, STRIDE, touch};
use super::ranked::RankSet;
use super::registry::VisitedSet;
use super::slots::{Claim, Slots};
use crate::Limit;
use crate::engine::bits::{mask, ones};
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::memory::{SegmentedVec, probe};
use crate::engine::workers::Workers;
use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};

/// A round is cut into blocks of up to this many nodes, so that a block's losers are one word. A
/// node's place is its block's index times this, plus its index in the block.
const BLOCK: usize = 64;
/// The most threads that fill one set. Each reads every key, so more would gain little.
const MAX_GROUPS: usize = 16;
/// The ranks are cut into this many pieces, which evens out the threads' shares.
const RANK_PIECES: usize = 512;

/// Sets the bits of the ranks in `blocks`, and marks those that were set already as `lost`.
fn claim_ranks(
    bits: &mut RankSet,
    blocks: &[&[u64]],
    lost: &mut [AtomicU64],
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let count = workers.threads().min(MAX_GROUPS);
    let mut claims = vec![0; count * blocks.len()];
    let groups = bits.groups(count, RANK_PIECES);
    let is_dealt = groups.is_some();
    let shares = groups.unwrap_or_default().into_iter().zip(claims.chunks_mut(blocks.len()));
    workers.for_each_job(budget, shares, |(mut group, claims), _| {
        // Each block is fetched while the one before is worked on.
        let mut upcoming = group.prefetch_own(blocks[0]);
        for (index, (ranks, claimed)) in blocks.iter().zip(claims).enumerate() {
            let own = upcoming;
            upcoming = blocks.get(index + 1).map_or(0, |next| group.prefetch_own(next));
            *claimed = ones(own).map(|at| u64::from(group.insert(ranks[at])) << at).sum();
        }
    })?;
    if !is_dealt || bits.has_lists() {
        // Lists allocate as they grow, which only the calling thread may reserve.
        for (ranks, claimed) in blocks.iter().zip(&mut claims) {
            bits.prefetch_all(ranks);
            for (at, &rank) in ranks.iter().enumerate() {
                *claimed |= u64::from(bits.insert(rank, budget)?) << at;
            }
            budget.tick(ranks.len())?;
        }
    }
    for (index, (lost, ranks)) in lost.iter_mut().zip(blocks).enumerate() {
        let won: u64 = claims[index..].iter().step_by(blocks.len()).sum();
        *lost.get_mut() = !won & u64::MAX >> (BLOCK - ranks.len());
    }
    Ok(())
}

/// Claims a slot for each node of `batches`, or marks it as `lost`. Places count from the end of
/// `stored`. A winner's key is changed to name its slot.
fn claim_slots<N: Eq + Sync>(
    slots: Slots<'_>,
    stored: &SegmentedVec<N>,
    batches: &mut [Batch<N>],
    lost: &[AtomicU64],
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let first = stored.len();
    let (mut blocks, mut jobs) = (Vec::new(), Vec::new());
    for Batch { nodes, keys, .. } in batches {
        jobs.push((blocks.len(), keys));
        blocks.extend(nodes.chunks(BLOCK));
    }
    let node = |id: StateId| match id.checked_sub(first) {
        Some(place) => &blocks[place as usize / BLOCK][place as usize % BLOCK],
        None => &stored[id],
    };
    workers.for_each_job(budget, jobs.into_iter(), |(first_block, keys), stop| {
        slots.prefetch(&keys[..keys.len().min(BLOCK)]);
        let mut rest = &mut keys[..];
        for block in first_block.. {
            let Some(keys) = rest.split_off_mut(..rest.len().min(BLOCK)) else { return };
            if keys.is_empty() || (block % BLOCK == 0 && stop.is_set()) {
                return;
            }
            slots.prefetch(&rest[..rest.len().min(BLOCK)]);
            let mut losers = 0;
            for (at, (key, own)) in keys.iter_mut().zip(blocks[block]).enumerate() {
                let id = first + (block * BLOCK + at) as StateId;
                match slots.claim(*key, id, |other| node(other) == own) {
                    Claim::Lost => losers |= 1 << at,
                    Claim::Won { slot, from } => {
                        *key = slots.moved(*key, slot);
                        if let Some(place) = from.map(|id| (id - first) as usize) {
                            lost[place / BLOCK].fetch_or(1 << (place % BLOCK), Relaxed);
                        }
                    }
                }
            }
            lost[block].fetch_or(losers, Relaxed);
        }
    })
}

/// Rebuilds `table`, which has `known` nodes, with room for `len`.
fn rebuild(
    table: &mut IdTable,
    len: usize,
    known: StateId,
    keys_from: &(dyn Fn(StateId, &mut [u64]) + Sync),
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    if !table.vacate(len, budget)? {
        return Ok(());
    }
    // Each thread fills its own part of the table, so no cache line goes to and fro.
    let part = table.array.len().div_ceil(workers.threads().min(MAX_GROUPS));
    workers.for_each_job(budget, table.array.chunks(part), |slots, stop| {
        slots.chunks(BLOCK * STRIDE).take_while(|_| !stop.is_set()).for_each(touch)
    })?;
    let (slots, len) = (table.slots(), table.array.len());
    let (mut keys, past_their_part) = (Vec::new(), Mutex::new(Vec::new()));
    let left_over = || past_their_part.lock().unwrap_or_else(PoisonError::into_inner);
    budget.scope(|budget| {
        budget.grow(&mut keys, (known as usize).min(len / 16).min(BLOCK * STRIDE))?;
        for first in (0..known).step_by(keys.capacity().max(1)) {
            keys.resize(keys.capacity().min((known - first) as usize), 0);
            let pieces = keys.chunks_mut(STRIDE / 4).zip((first..known).step_by(STRIDE / 4));
            workers.for_each_job(budget, pieces, |(keys, first), _| keys_from(first, keys))?;
            workers.for_each_job(budget, (0..len).step_by(part), |start, _| {
                let is_own = |&key: &u64| (key as usize & (len - 1)).wrapping_sub(start) < part;
                for (keys, first) in keys.chunks(BLOCK).zip((first..known).step_by(BLOCK)) {
                    let own: u64 = mask(keys.iter().map(is_own));
                    ones(own).for_each(|at| slots.prefetch(&keys[at..=at]));
                    for (key, id) in ones(own).map(|at| (keys[at], first + at as StateId)) {
                        if !slots.insert_before(len.min(start + part), key, id) {
                            left_over().push((key, id));
                        }
                    }
                }
            })?;
            left_over().drain(..).for_each(|(key, id)| slots.insert(key, id));
        }
        Ok(())
    })
}

impl<N: Clone + Eq + Hash + Send + Sync> StateRegistry<N> {
    /// Moves the new nodes of `batches` into the registry, in order, on all of the threads.
    pub(crate) fn insert_round(
        &mut self,
        graph: &(impl Graph<Node = N> + Sync),
        batches: &mut [Batch<N>],
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let blocks_of = |batch: &Batch<N>| batch.nodes.len().div_ceil(BLOCK);
        let blocks: usize = batches.iter().map(blocks_of).sum();
        let first = self.len();
        if blocks == 0 {
            return Ok(());
        } else if blocks * BLOCK >= (StateId::MAX - first) as usize {
            return Err(Limit::Memory);
        }
        // Each block needs a slice, a word for each group, and a word of losers. That is too little
        // to reserve, so it is only tested that the system has it.
        probe(blocks * (size_of::<&[N]>() + (MAX_GROUPS + 1) * size_of::<u64>()) * 2)?;
        let len = first as usize + blocks * BLOCK;
        if matches!(&self.seen, VisitedSet::Hashed(table) if table.capacity() < len) {
            self.prefer_ranks(graph, len, budget)?;
        }
        let unkeyed = batches.iter_mut().filter(|batch| {
            batch.keyed_for != Some(self.store()) || batch.keys.len() < batch.nodes.len()
        });
        workers.for_each_nearby(budget, unkeyed, |batch, _| self.key_batch(graph, batch))?;

        let mut lost: Vec<_> = (0..blocks).map(|_| AtomicU64::new(0)).collect();
        let states = &mut self.states;
        let slots = match &mut self.seen {
            VisitedSet::Ranked(bits) => {
                let ranks: Vec<_> = batches.iter().flat_map(|b| b.keys.chunks(BLOCK)).collect();
                claim_ranks(bits, &ranks, &mut lost, workers, budget)?;
                None
            }
            VisitedSet::Hashed(table) => {
                if table.capacity() < len {
                    rebuild(table, len, first, &table.keys_from(&states.nodes), workers, budget)?;
                }
                claim_slots(table.slots(), &states.nodes, batches, &lost, workers, budget)?;
                Some(table.slots())
            }
        };

        let lost: Vec<_> = lost.into_iter().map(AtomicU64::into_inner).collect();
        let (mut rest, mut next) = (&lost[..], first);
        let jobs = batches.iter_mut().map(|batch| {
            let lost = rest.split_off(..blocks_of(batch)).unwrap_or_default();
            let losers: u32 = lost.iter().map(|word| word.count_ones()).sum();
            let end = next + batch.nodes.len() as StateId - losers;
            (batch, lost, std::mem::replace(&mut next, end))
        });
        let heap_bytes = AtomicUsize::new(0);
        workers.for_each_job(budget, jobs, |(batch, lost, first), _| {
            batch.retain_masked(0, |first, _, _| !lost[first / BLOCK]);
            if let Some(slots) = slots {
                batch.keys.iter().zip(first..).for_each(|(&key, id)| slots.renumber(key, id));
            }
            heap_bytes.fetch_add(batch.nodes.iter().map(|n| graph.heap_bytes(n)).sum(), Relaxed);
        })?;

        states.nodes.reserve((next - first) as usize, budget)?;
        states.parents.reserve((next - first) as usize, budget)?;
        let (mut nodes, mut parents): (Vec<_>, Vec<_>) =
            batches.iter_mut().map(|batch| (&mut batch.nodes, &mut batch.parents)).unzip();
        let appends: [&mut (dyn FnMut() + Send); 2] = [
            &mut || nodes.iter_mut().for_each(|nodes| states.nodes.append_reserved(nodes)),
            &mut || parents.iter_mut().for_each(|ids| states.parents.append_reserved(ids)),
        ];
        workers.for_each_job(budget, appends.into_iter(), |append, _| append())?;
        budget.reserve_heap(heap_bytes.into_inner())
    }
}
