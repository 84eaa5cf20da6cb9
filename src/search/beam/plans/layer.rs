//! The next layer of a beam, while it is being made: children are listed, and then merged by key.
//!
//! Threads share both steps. Each lists the children of some parents, and then each merges the keys
//! of one shard. The children of a key arrive in the order of their parents however the work is cut,
//! and the shards are put back into that order. So the layer is the same on any number of threads.

use super::merges::Merges;
use super::model::{Floor, Model, Node, Rank, Rule};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::store::{Stored, Undominated};
use crate::engine::workers::Workers;
use crate::search::beam::allowance::Allowance;
use crate::search::beam::history::LinkId;
use std::mem::{swap, take};

/// A job asks whether to stop each time that it has expanded this many states.
pub(super) const STATES_PER_CHECK: usize = 32;
/// A merge asks whether to stop each time that it has compared this many pairs of states. Under a
/// partial order, one child may be compared with a whole layer.
const COMPARISONS_PER_CHECK: usize = 1 << 14;
/// The index is told this many children ahead which slot will be needed.
const PREFETCH_DISTANCE: usize = 12;
/// More shards than this would cost more in hand-overs than they gain.
const MAX_SHARDS: usize = 32;
/// Stands for the shard of a child that has not become a new node.
const NO_SHARD: u8 = u8::MAX;

struct Child<M: Model> {
    node: Node<M>,
    /// The low half of the hash of its key.
    hash: u32,
    /// How many children its job had listed before it.
    number: u32,
}

/// The states to expand, and the tests that their children must pass.
pub(super) struct Parents<'a, M: Model> {
    pub(super) links: &'a [(LinkId, M::State)],
    pub(super) costs: &'a [M::Cost],
    /// The place of the first one in its layer.
    pub(super) first: usize,
    pub(super) best: Option<M::Cost>,
    /// A child of this rank or a worse one cannot get into the beam.
    pub(super) cutoff: Option<Rank<M::Cost>>,
}

/// What one job has listed. Each has cache lines of its own.
#[repr(align(128))]
pub(super) struct Listing<M: Model> {
    by_shard: Vec<Vec<Child<M>>>,
    allowance: Allowance,
    listed: u32,
    expanded: u64,
    generated: u64,
    /// The floor of the children that the cutoff has stopped.
    dropped: Floor<M::Cost>,
}

impl<M: Model> Listing<M> {
    fn list(&mut self, model: &M, parents: Parents<'_, M>, is_stopped: &mut dyn FnMut() -> bool) {
        let Parents { links, costs, first, best, cutoff } = parents;
        let (rule, lists) = (Rule::new(model.dominance()), &mut self.by_shard[..]);
        let (mut listed, mut generated, mut expanded) = (0, 0, 0);
        let (allowance, dropped) = (&mut self.allowance, &mut self.dropped);
        for ((_, state), &g) in links.iter().zip(costs) {
            let place = (first + expanded) as u32;
            model.moves(
                state,
                g,
                #[inline(always)]
                |_, state, g| {
                    generated += 1;
                    let Some(node) = Node::new(model, state, g, place, best) else { return };
                    if cutoff.is_some_and(|cutoff| node.rank() >= cutoff) {
                        *dropped = dropped.min(node.floor());
                        return;
                    }
                    let (hash, heap) = (rule.hash_key(&node.state), model.heap_bytes(&node.state));
                    let list = &mut lists[shard_of(hash, lists.len())];
                    allowance.push(list, Child { node, hash: hash as u32, number: listed }, heap);
                    listed += 1;
                },
            );
            expanded += 1;
            if expanded % STATES_PER_CHECK == 0 && is_stopped() {
                break;
            }
        }
        (self.listed, self.generated, self.expanded) = (listed, generated, expanded as u64);
    }
}

#[inline(always)]
fn shard_of(hash: u64, shards: usize) -> usize {
    (((hash >> 32) * shards as u64) >> 32) as usize
}

/// The undominated nodes of some of the keys. Each shard has cache lines of its own.
#[repr(align(128))]
pub(super) struct Shard<M: Model> {
    nodes: Vec<Node<M>>,
    index: Undominated,
    /// The children from each job, and how many children the jobs before it have listed.
    inbox: Vec<(Vec<Child<M>>, u32)>,
    /// The numbers of the children of this round that have become new nodes, if there are other shards.
    added: Option<Vec<u32>>,
    heap_bytes: usize,
    merges: Merges<M>,
}

impl<M: Model> Shard<M> {
    fn reserve(&mut self, more: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let len = self.nodes.len() + more;
        if len > self.nodes.capacity() {
            budget.grow(&mut self.nodes, len + len / 2 + 16)?;
        }
        self.index.reserve(more, len, budget)
    }

    /// Empties the inbox into the nodes. If it is stopped, children are lost.
    fn merge(&mut self, model: &M, is_stopped: &mut dyn FnMut() -> bool) {
        let Self { nodes, index, inbox, added, heap_bytes, merges } = self;
        let rule = Rule::new(model.dominance());
        let mut comparisons = 0;
        for (children, first) in inbox {
            let mut children = children.drain(..);
            while let Some(Child { node, hash, number }) = children.next() {
                if comparisons >= COMPARISONS_PER_CHECK {
                    comparisons = 0;
                    if is_stopped() {
                        return;
                    }
                }
                if let Some(later) = children.as_slice().get(PREFETCH_DISTANCE) {
                    index.prefetch(later.hash.into());
                }
                let has_key = |id| rule.have_one_key(&nodes[id as usize].state, &node.state);
                let group = index.find(hash.into(), has_key);
                // The child takes the place of the first node that it dominates.
                let mut place = None;
                let is_admitted = index.sift(group, |id| {
                    comparisons += 1;
                    let old = &mut nodes[id as usize];
                    let (stored, new) = ((&old.state, old.g), (&node.state, node.g));
                    merges.note(stored, new);
                    if place.is_none() && rule.dominates(stored, new) {
                        Stored::Dominates
                    } else if !rule.dominates(new, stored) || *place.get_or_insert(id) == id {
                        Stored::Stays
                    } else {
                        old.is_dominated = true;
                        Stored::IsDominated
                    }
                });
                if !is_admitted {
                    continue;
                }
                *heap_bytes += model.heap_bytes(&node.state);
                if let Some(place) = place {
                    let old = std::mem::replace(&mut nodes[place as usize], node);
                    *heap_bytes = heap_bytes.saturating_sub(model.heap_bytes(&old.state));
                } else {
                    index.add(group, nodes.len() as u32);
                    nodes.push(node);
                    added.iter_mut().for_each(|added| added.push(*first + number));
                }
            }
        }
    }

    /// Enters the nodes, none of which dominates another, into the empty index.
    fn reindex(&mut self, model: &M, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let rule = Rule::new(model.dominance());
        self.index.reserve(self.nodes.len(), self.nodes.len(), budget)?;
        for (id, node) in (0..).zip(&self.nodes) {
            let has_key = |old| rule.have_one_key(&self.nodes[old as usize].state, &node.state);
            let group = self.index.find(rule.hash_key(&node.state), has_key);
            self.index.add(group, id);
            self.heap_bytes += model.heap_bytes(&node.state);
            budget.tick(1)?;
        }
        Ok(())
    }
}

/// A part of a round that any thread can do.
pub(super) enum Job<'a, M: Model> {
    List(&'a mut Listing<M>, Parents<'a, M>),
    Merge(&'a mut Shard<M>),
}

/// The threads of a run. Only the function that hands them jobs needs the model to be `Sync`.
pub(super) struct Crew<'a, M: Model> {
    pub(super) workers: &'a Workers,
    share: Share<M>,
}

type Share<M> = fn(&Workers, &M, Vec<Job<'_, M>>, &mut Budget<'_>) -> Result<(), Limit>;

impl<'a, M: Model<State: Send + Sync, Cost: Send + Sync> + Sync> Crew<'a, M> {
    pub(super) fn new(workers: &'a Workers) -> Self {
        let share: Share<M> = |workers, model, jobs, budget| {
            workers.for_each_nearby(budget, jobs, |job, stop| match job {
                Job::List(listing, parents) => listing.list(model, parents, &mut || stop.is_set()),
                Job::Merge(shard) => shard.merge(model, &mut || stop.is_set()),
            })
        };
        Self { workers, share }
    }
}

/// The children of a layer that no other child dominates.
pub(super) struct Layer<M: Model> {
    listings: Vec<Listing<M>>,
    shards: Vec<Shard<M>>,
    /// The number of shards that this layer uses.
    used: usize,
    /// If that is above one, the shard of each node, in the order in which the nodes were added.
    order: Vec<u8>,
    /// The nodes in that order, after `gather`.
    pub(super) nodes: Vec<Node<M>>,
    /// The children that were offered to the shards, and those that became new nodes, in this beam.
    pub(super) offered: u64,
    pub(super) distinct: u64,
    /// The floor of the nodes that this beam has had no room for.
    pub(super) dropped: Floor<M::Cost>,
}

impl<M: Model> Layer<M> {
    pub(super) fn new() -> Self {
        let (listings, shards, order, nodes) = Default::default();
        let (used, offered, distinct, dropped) = (0, 0, 0, Floor::NoPlan);
        Self { listings, shards, used, order, nodes, offered, distinct, dropped }
    }

    /// Every list that may hold many nodes.
    pub(super) fn node_lists(&mut self) -> impl Iterator<Item = &mut Vec<Node<M>>> {
        self.shards.iter_mut().map(|shard| &mut shard.nodes).chain([&mut self.nodes])
    }

    /// Begins an empty layer, for this number of threads.
    pub(super) fn open(&mut self, threads: usize) {
        self.used = threads.min(MAX_SHARDS);
        self.shards.resize_with(self.shards.len().max(self.used), || {
            let (nodes, index, inbox, added, heap_bytes) = Default::default();
            Shard { nodes, index, inbox, added, heap_bytes, merges: Merges::new() }
        });
        self.nodes.clear();
        if self.used == 1 {
            swap(&mut self.nodes, &mut self.shards[0].nodes);
        }
    }

    /// The number of nodes in the shards, some of which may be dominated by now.
    pub(super) fn len(&self) -> usize {
        self.shards[..self.used].iter().map(|shard| shard.nodes.len()).sum()
    }

    /// The sample of the equal states that meet. One shard has enough of them.
    pub(super) fn merges(&mut self) -> &mut Merges<M> {
        &mut self.shards[0].merges
    }

    /// The heap that the nodes in the shards own.
    pub(super) fn heap_bytes(&self) -> usize {
        self.shards[..self.used].iter().map(|shard| shard.heap_bytes).sum()
    }

    /// Adds the children of `parents`, in this number of jobs. With no `crew` there is one job,
    /// and this thread merges every shard.
    pub(super) fn expand(
        &mut self,
        model: &M,
        parents: Parents<'_, M>,
        jobs: usize,
        crew: Option<&Crew<'_, M>>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let job_len = parents.links.len().div_ceil(jobs);
        let jobs = parents.links.len().div_ceil(job_len);
        self.listings.resize_with(self.listings.len().max(jobs), || {
            let (by_shard, allowance, listed, expanded, generated) = Default::default();
            Listing { by_shard, allowance, listed, expanded, generated, dropped: Floor::NoPlan }
        });
        let listings = &mut self.listings[..jobs];
        let held = list_bytes(listings);
        for listing in &mut *listings {
            listing.by_shard.resize_with(self.used, Vec::new);
            listing.allowance = Allowance::new(budget.bytes_left() / jobs);
            (listing.expanded, listing.generated, listing.dropped) = (0, 0, Floor::NoPlan);
        }
        let mut result = Ok(());
        if let Some(crew) = crew {
            let shares = parents.links.chunks(job_len).zip(parents.costs.chunks(job_len));
            let shares = shares.zip((parents.first..).step_by(job_len)).zip(&mut *listings);
            let jobs = shares.map(|(((links, costs), first), listing)| {
                Job::List(listing, Parents { links, costs, first, ..parents })
            });
            result = (crew.share)(crew.workers, model, jobs.collect(), budget);
        } else {
            listings[0].list(model, parents, &mut || {
                result = budget.tick(STATES_PER_CHECK);
                result.is_err()
            });
        }
        for listing in &*listings {
            budget.count_expanded(listing.expanded);
            budget.count_generated(listing.generated);
            self.dropped = self.dropped.min(listing.dropped);
            if listing.allowance.is_exceeded {
                result = result.and(Err(Limit::Memory));
            }
        }
        result?;
        budget.release(held);
        budget.reserve_bytes(list_bytes(listings))?;
        self.merge(model, jobs, crew, budget)
    }

    /// Moves the children from the first `jobs` listings into the shards.
    fn merge(
        &mut self,
        model: &M,
        jobs: usize,
        crew: Option<&Crew<'_, M>>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (before, is_split) = (self.len(), self.used > 1);
        let (listings, shards) = (&mut self.listings[..jobs], &mut self.shards[..self.used]);
        let mut listed = 0;
        for (number, shard) in shards.iter_mut().enumerate() {
            listed = 0;
            for listing in &mut *listings {
                shard.inbox.push((take(&mut listing.by_shard[number]), listed));
                listed += listing.listed;
            }
            shard.reserve(shard.inbox.iter().map(|(children, _)| children.len()).sum(), budget)?;
            shard.added = is_split.then(|| shard.added.take().unwrap_or_default());
        }
        match crew {
            Some(crew) => {
                let jobs = shards.iter_mut().map(Job::Merge).collect();
                (crew.share)(crew.workers, model, jobs, budget)?;
            }
            None => {
                for shard in &mut *shards {
                    let mut result = Ok(());
                    shard.merge(model, &mut || {
                        result = budget.poll();
                        result.is_err()
                    });
                    result?;
                }
            }
        }
        let mut shard_by_child = vec![NO_SHARD; if is_split { listed as usize } else { 0 }];
        for (number, shard) in shards.iter_mut().enumerate() {
            for (listing, (children, _)) in listings.iter_mut().zip(shard.inbox.drain(..)) {
                listing.by_shard[number] = children;
            }
            for child in shard.added.iter_mut().flat_map(|added| added.drain(..)) {
                shard_by_child[child as usize] = number as u8;
            }
        }
        self.extend_order(&shard_by_child, budget)?;
        self.offered += u64::from(listed);
        self.distinct += (self.len() - before) as u64;
        budget.tick(listed as usize + 1)
    }

    /// Appends all but `NO_SHARD` to the order.
    fn extend_order(&mut self, shards: &[u8], budget: &mut Budget<'_>) -> Result<(), Limit> {
        let mut len = self.order.len();
        if len + shards.len() > self.order.capacity() {
            budget.grow(&mut self.order, 2 * len + shards.len())?;
        }
        self.order.resize(len + shards.len(), NO_SHARD);
        // A branch on the shard would often be mispredicted.
        for &shard in shards {
            self.order[len] = shard;
            len += usize::from(shard != NO_SHARD);
        }
        self.order.truncate(len);
        Ok(())
    }

    /// Empties the shards into `nodes`.
    pub(super) fn gather(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let shards = &mut self.shards[..self.used];
        for shard in &mut *shards {
            shard.index.clear();
            shard.heap_bytes = 0;
        }
        if let [only] = shards {
            swap(&mut self.nodes, &mut only.nodes);
            return Ok(());
        }
        if self.order.len() > self.nodes.capacity() {
            budget.grow(&mut self.nodes, self.order.len())?;
        }
        let mut sources = Vec::from_iter(shards.iter_mut().map(|shard| shard.nodes.drain(..)));
        let nodes = self.order.drain(..).map(|shard| {
            sources[usize::from(shard)].next().expect("the order has an entry for each node")
        });
        budget.extend(&mut self.nodes, nodes)
    }

    /// Puts `nodes` back into the shards, so that more children can be merged with them.
    pub(super) fn scatter(&mut self, model: &M, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let shards = &mut self.shards[..self.used];
        if let [only] = shards {
            swap(&mut self.nodes, &mut only.nodes);
        }
        let rule = Rule::new(model.dominance());
        for node in self.nodes.drain(..) {
            let shard = shard_of(rule.hash_key(&node.state), shards.len());
            shards[shard].nodes.push(node);
            self.order.push(shard as u8);
            budget.tick(1)?;
        }
        shards.iter_mut().try_for_each(|shard| shard.reindex(model, budget))
    }
}

fn list_bytes<M: Model>(listings: &[Listing<M>]) -> usize {
    let lists = listings.iter().flat_map(|listing| &listing.by_shard);
    lists.map(Vec::capacity).sum::<usize>() * size_of::<Child<M>>()
}
