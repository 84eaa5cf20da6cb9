//! Adding a round of batches to a registry on several threads, with the result of one thread.
//!
//! Equal nodes have equal keys, so each thread takes a share of the keys and needs no lock. It goes
//! through the whole round in order, and *claims* the first of each node in its share. The claimed
//! nodes are then appended in the round's order. A node's id is not known until every claim is in,
//! so a hash table holds its place in the round meanwhile, and is renumbered afterwards.

use super::StateRegistry;
use super::hashed::IdTable;
use super::ranked::RankSet;
use super::registry::VisitedSet;
use super::shard::ShardGroup;
use crate::Limit;
use crate::graph::{Batch, Graph, StateId};
use crate::runtime::alloc::{SegmentedVec, probe};
use crate::runtime::bits::ones;
use crate::runtime::budget::Budget;
use crate::runtime::workers::{StopFlag, Workers};
use std::hash::Hash;

/// A round is cut into blocks of up to this many nodes, so that a block's claims are one word. A
/// node's *place* is its block's index times this, plus its index in the block.
const BLOCK: usize = 64;
/// Each thread reads every key of the round, so more than this many gain little.
const MAX_GROUPS: usize = 16;
/// So many pieces of the ranks even out the threads' shares, and are divided in microseconds.
const RANK_PIECES: usize = 512;
/// Reading the clock after this many blocks costs a hundredth of the work on them.
const BLOCKS_PER_CHECK: usize = 64;

type Task<'a> = Box<dyn FnOnce(&StopFlag) + Send + 'a>;

fn run_all(jobs: Vec<Task<'_>>, workers: &Workers, budget: &mut Budget<'_>) -> Result<(), Limit> {
    workers.for_each_job(budget, jobs.into_iter(), |job, stop| job(stop))
}

/// The comparison and the hash of nodes by id. Ids from the registry's length on are places.
struct NodeAccess<'a> {
    are_equal: &'a (dyn Fn(StateId, StateId) -> bool + Sync),
    key_of: &'a (dyn Fn(StateId) -> u64 + Sync),
}

struct Round<'a> {
    /// The keys of each block.
    blocks: Vec<&'a [u64]>,
    /// The id of the first new node.
    first: StateId,
    groups: usize,
    /// For each group, a word for each block.
    claims: Vec<u64>,
}

impl<'a> Round<'a> {
    fn new(keys: &[&'a [u64]], first: StateId, groups: usize) -> Self {
        let blocks: Vec<_> = keys.iter().flat_map(|keys| keys.chunks(BLOCK)).collect();
        Self { claims: vec![0; groups * blocks.len()], blocks, first, groups }
    }

    fn claim_ranks(
        &mut self,
        bits: &mut RankSet,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let blocks = &self.blocks;
        let groups = bits.groups(self.groups, RANK_PIECES);
        let is_dealt = groups.is_some();
        let shares = groups.into_iter().flatten().zip(self.claims.chunks_mut(blocks.len()));
        let jobs = shares.map(|(mut group, claims)| -> Task<'_> {
            Box::new(move |_| {
                // Each block is fetched while the one before is worked on.
                let mut upcoming = group.prefetch_own(blocks[0]);
                for (index, (ranks, claimed)) in blocks.iter().zip(claims).enumerate() {
                    let own = upcoming;
                    upcoming = blocks.get(index + 1).map_or(0, |next| group.prefetch_own(next));
                    *claimed = ones(own).map(|at| u64::from(group.insert(ranks[at])) << at).sum();
                }
            })
        });
        run_all(jobs.collect(), workers, budget)?;
        if !is_dealt || bits.has_lists() {
            // Lists allocate as they grow, which only the calling thread may reserve.
            for (ranks, claimed) in blocks.iter().zip(&mut self.claims) {
                bits.prefetch_all(ranks);
                for (at, &rank) in ranks.iter().enumerate() {
                    *claimed |= u64::from(bits.insert(rank, budget)?) << at;
                }
                budget.tick(ranks.len())?;
            }
        }
        Ok(())
    }

    fn claim_hashes(
        &mut self,
        table: &mut IdTable,
        nodes: &NodeAccess<'_>,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let blocks = &self.blocks;
        let first = self.first;
        let shares = table.groups(self.groups).zip(self.claims.chunks_mut(blocks.len()));
        let jobs = shares.map(|(group, claims)| -> Task<'_> {
            Box::new(move |stop| {
                let mut upcoming = group.prefetch_own(blocks[0]);
                for (index, (keys, claimed)) in blocks.iter().zip(claims).enumerate() {
                    if index % BLOCKS_PER_CHECK == 0 && stop.is_set() {
                        return;
                    }
                    let own = upcoming;
                    upcoming = blocks.get(index + 1).map_or(0, |next| group.prefetch_own(next));
                    for at in ones(own) {
                        let place = first + (index * BLOCK + at) as StateId;
                        let shard = &mut group.shards[group.index(keys[at])];
                        if shard.table.find(keys[at], |&id| (nodes.are_equal)(id, place)).is_none()
                        {
                            *claimed |= 1 << at;
                            if let Err(limit) = shard.insert(keys[at], place, nodes.key_of) {
                                return stop.set(limit);
                            }
                        }
                    }
                }
            })
        });
        run_all(jobs.collect(), workers, budget)
    }

    /// Merges, for each block, the claims of all groups.
    fn all_claims(&self) -> Vec<u64> {
        let mut all = vec![0; self.blocks.len()];
        for claims in self.claims.chunks(all.len()) {
            all.iter_mut().zip(claims).for_each(|(all, claimed)| *all |= claimed);
        }
        all
    }

    /// Replaces each place that a group has entered with the node's id. No id is above its place,
    /// and they go in order, so an id is never taken for a place that is still to come.
    fn renumber(&self, group: &mut ShardGroup<'_>, own_claims: &[u64], all_claims: &[u64]) {
        let mut id = self.first;
        for (index, keys) in self.blocks.iter().enumerate() {
            if let Some(next) = self.blocks.get(index + 1) {
                group.prefetch_own(next);
            }
            for at in ones(own_claims[index]) {
                let place = self.first + (index * BLOCK + at) as StateId;
                let table = &mut group.shards[group.index(keys[at])].table;
                let entry = table.find_mut(keys[at], |&entry| entry == place);
                *entry.expect("the place was entered") =
                    id + (all_claims[index] & ((1 << at) - 1)).count_ones();
            }
            id += all_claims[index].count_ones();
        }
    }

    /// Runs `appends` beside the renumbering of `seen`.
    fn finish<'j>(
        &'j self,
        seen: &'j mut VisitedSet,
        all_claims: &'j [u64],
        mut appends: Vec<Task<'j>>,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if let VisitedSet::Hashed(table) = seen {
            for (mut group, own) in
                table.groups(self.groups).zip(self.claims.chunks(all_claims.len()))
            {
                appends.push(Box::new(move |_| self.renumber(&mut group, own, all_claims)));
            }
        }
        run_all(appends, workers, budget)
    }
}

/// Rebuilds `table` with room for `len` nodes, each thread its own shards.
fn rebuild(
    table: &mut IdTable,
    len: usize,
    keys_from: &(dyn Fn(StateId, &mut [u64]) -> usize + Sync),
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let buckets = table.vacate(len, budget)?;
    let jobs = table.groups(workers.threads().min(MAX_GROUPS)).map(|mut group| -> Task<'_> {
        Box::new(move |stop| {
            let mut unchecked = 0;
            let mut tick = |work| {
                unchecked += work;
                let is_due = unchecked >= BLOCKS_PER_CHECK * BLOCK;
                unchecked %= BLOCKS_PER_CHECK * BLOCK;
                // The flag keeps the first limit that it is given, so this one is never seen.
                if is_due && stop.is_set() { Err(Limit::Cancelled) } else { Ok(()) }
            };
            group.rebuild(buckets, keys_from, &mut tick).unwrap_or_else(|limit| stop.set(limit));
        })
    });
    run_all(jobs.collect(), workers, budget)
}

/// Moves the claimed items of each batch to `list`, which has room for them.
fn append_claimed<T>(list: &mut SegmentedVec<T>, batches: Vec<&mut Vec<T>>, mut claims: &[u64]) {
    for items in batches {
        let (own, rest) = claims.split_at(items.len().div_ceil(BLOCK));
        claims = rest;
        let mut kept = 0;
        for (index, &claimed) in own.iter().enumerate() {
            for at in ones(claimed) {
                items.swap(kept, index * BLOCK + at);
                kept += 1;
            }
        }
        items.truncate(kept);
        list.append_reserved(items);
    }
}

impl<N: Clone + Eq + Hash + Send + Sync> StateRegistry<N> {
    /// Works like [`insert_batch`](Self::insert_batch) for each of `batches` in turn.
    pub(crate) fn insert_round(
        &mut self,
        graph: &impl Graph<Node = N>,
        batches: &mut [Batch<N>],
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let first = self.len();
        let groups = workers.threads().min(MAX_GROUPS);
        let blocks: usize = batches.iter().map(|batch| batch.nodes.len().div_ceil(BLOCK)).sum();
        if blocks == 0 {
            return Ok(());
        } else if blocks * BLOCK >= (StateId::MAX - first) as usize {
            return Err(Limit::Memory);
        }
        // A block has two slices, and a word for each group and for all: too little to reserve.
        probe(blocks * (2 * size_of::<&[N]>() + (groups + 1) * size_of::<u64>()) * 2)?;
        let more: usize = batches.iter().map(|batch| batch.nodes.len()).sum();
        self.reserve_shared(graph, first as usize + more, workers, budget)?;
        batches.iter_mut().for_each(|batch| self.key_batch(graph, batch));

        let mut keys = Vec::new();
        let mut nodes = Vec::new();
        let mut parents = Vec::new();
        for batch in batches {
            keys.push(&batch.keys[..]);
            nodes.push(&mut batch.nodes);
            parents.push(&mut batch.parents);
        }
        let mut round = Round::new(&keys, first, groups);
        match &mut self.seen {
            VisitedSet::Ranked(bits) => round.claim_ranks(bits, workers, budget)?,
            VisitedSet::Hashed(table) => {
                let blocks: Vec<_> = nodes.iter().flat_map(|nodes| nodes.chunks(BLOCK)).collect();
                let node = |id: StateId| match id.checked_sub(first) {
                    Some(place) => &blocks[place as usize / BLOCK][place as usize % BLOCK],
                    None => &self.states.nodes[id],
                };
                let hasher = table.hasher;
                let nodes = NodeAccess {
                    are_equal: &|a, b| node(a) == node(b),
                    key_of: &|id| hasher.hash(node(id)),
                };
                round.claim_hashes(table, &nodes, workers, budget)?;
            }
        }

        let claims = &round.all_claims()[..];
        let claimed = claims.iter().map(|word| word.count_ones() as usize).sum();
        let states = &mut self.states;
        states.nodes.reserve(claimed, budget)?;
        states.parents.reserve(claimed, budget)?;
        let appends: Vec<Task<'_>> = vec![
            Box::new(|_| append_claimed(&mut states.nodes, nodes, claims)),
            Box::new(|_| append_claimed(&mut states.parents, parents, claims)),
        ];
        round.finish(&mut self.seen, claims, appends, workers, budget)?;
        budget.reserve_heap(self.states.heap_bytes(graph, first))
    }

    /// Gets the visited set ready to hold `len` nodes, and to be shared out.
    fn reserve_shared(
        &mut self,
        graph: &impl Graph<Node = N>,
        len: usize,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let groups = workers.threads().min(MAX_GROUPS);
        // Any other number of groups needs finer shards, to come out about even.
        let shards = if groups.is_power_of_two() { groups } else { 4 * groups.next_power_of_two() };
        if matches!(&self.seen, VisitedSet::Hashed(table) if table.capacity() < len) {
            self.prefer_ranks(graph, len, budget)?;
        }
        let VisitedSet::Hashed(table) = &mut self.seen else { return Ok(()) };
        let shards = table.set_min_shards(shards, len);
        if table.capacity() >= len && table.shard_count() >= shards {
            return Ok(());
        }
        rebuild(table, len, &table.keys_from(&self.states.nodes), workers, budget)
    }
}
