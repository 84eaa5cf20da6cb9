//! The closed list of the searches that only ask whether a state is known.

use super::StateList;
use super::hashed::IdTable;
use super::ranked::RankSet;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, NO_PARENT, StateId};
use crate::{Limit, Store};
use std::hash::Hash;
use std::ops::Range;

/// A bit set of up to this size is used from the start. It takes a microsecond to clear.
const SMALL_RANKED_BYTES: u64 = 64 << 10;
/// The bits replace a growing hash table once they are at most this many times its size.
const RANKED_PREMIUM: u64 = 4;
/// The most ranks for which `Store::Ranked` is obeyed from the start. With more, the list of pages
/// alone would be far larger than a small search.
const MAX_FORCED_RANKS: u64 = 1 << 37;
/// With this much memory left, `new` makes room for a small search at once. That saves such a
/// search a tenth of its time.
const AMPLE_BYTES: usize = 1 << 20;
/// The states that a new hash table has room for, if memory is ample.
const FIRST_STATES: usize = 224;
/// The size of a new list of states, if memory is ample.
const FIRST_BYTES: usize = 4 << 10;

/// The distinct states that a search has found, behind a hash table or a bit for each rank.
pub(crate) struct StateRegistry<N> {
    pub(crate) states: StateList<N>,
    pub(super) seen: VisitedSet,
    /// The number of ranks, if the registry may use them.
    rank_count: Option<u64>,
}

pub(super) enum VisitedSet {
    Hashed(IdTable),
    Ranked(RankSet),
}

impl<N: Clone + Eq + Hash> StateRegistry<N> {
    #[inline]
    pub(crate) fn len(&self) -> StateId {
        self.states.len()
    }

    /// Creates a registry of the distinct `roots`.
    pub(crate) fn new<G: Graph<Node = N>>(
        graph: &G,
        roots: &[N],
        store: Option<Store>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        // A graph that can expand ahead grows a layer in one batch, for which room is made at once.
        let is_roomy = !G::CAN_EXPAND_AHEAD && budget.bytes_left() >= AMPLE_BYTES;
        Self::create(graph, roots, store, is_roomy, budget)
    }

    /// Creates a registry with no room to spare, for one side of a search. A side often ends before
    /// it has a hundred states.
    pub(crate) fn small(
        graph: &impl Graph<Node = N>,
        roots: &[N],
        store: Option<Store>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        Self::create(graph, roots, store, false, budget)
    }

    fn create(
        graph: &impl Graph<Node = N>,
        roots: &[N],
        store: Option<Store>,
        is_roomy: bool,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let rank_count = if store == Some(Store::Hashed) { None } else { graph.rank_count(roots) };
        let seen = VisitedSet::Hashed(IdTable::new());
        let mut registry = Self { states: StateList::new(), seen, rank_count };
        // The bits may take a quarter of the memory, here and below: the states need the rest.
        let is_small =
            |count: u64| count / 8 <= SMALL_RANKED_BYTES.min(budget.bytes_left() as u64 / 4);
        match rank_count {
            Some(count) if (store.is_some() && count <= MAX_FORCED_RANKS) || is_small(count) => {
                registry.switch_to_ranks(graph, count, budget)?;
                let len = (count / 8).min(SMALL_RANKED_BYTES) as usize / size_of::<(N, StateId)>();
                registry.states.preallocate(len, budget)?;
            }
            _ if roots.is_empty() => {}
            _ if is_roomy => {
                registry.states.preallocate(FIRST_BYTES / size_of::<(N, StateId)>(), budget)?;
                registry.reserve(graph, FIRST_STATES, budget)?;
            }
            _ => registry.reserve(graph, 1, budget)?,
        }
        budget.stats_mut().store.get_or_insert(Store::Hashed);
        for root in roots {
            registry.insert(graph, root.clone(), NO_PARENT, budget)?;
            budget.tick(1)?;
        }
        Ok(registry)
    }

    /// Marks a hashed registry as a result, which outlives the run and its limits.
    pub(crate) fn keep(&mut self) {
        self.states.nodes.keep();
        self.states.parents.keep();
        if let VisitedSet::Hashed(table) = &mut self.seen {
            table.array.keep();
        }
    }

    /// Releases the registry's reservation, and leaves its states to be freed.
    pub(crate) fn release(
        self,
        graph: &impl Graph<Node = N>,
        budget: &mut Budget<'_>,
    ) -> StateList<N> {
        let seen_bytes = match &self.seen {
            VisitedSet::Hashed(table) => table.bytes(),
            VisitedSet::Ranked(bits) => bits.bytes(),
        };
        let list_bytes = self.states.nodes.bytes() + self.states.parents.bytes();
        budget.release(seen_bytes + list_bytes + self.states.heap_bytes(graph, 0));
        self.states
    }

    #[inline]
    pub(crate) fn store(&self) -> Store {
        match self.seen {
            VisitedSet::Hashed(_) => Store::Hashed,
            VisitedSet::Ranked(_) => Store::Ranked,
        }
    }

    /// Gets the visited set ready for `more` nodes.
    #[inline]
    pub(crate) fn reserve(
        &mut self,
        graph: &impl Graph<Node = N>,
        more: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let len = self.len() as usize + more;
        match &self.seen {
            VisitedSet::Hashed(table) if table.capacity() < len => self.grow(graph, len, budget),
            _ => Ok(()),
        }
    }

    #[cold]
    fn grow(
        &mut self,
        graph: &impl Graph<Node = N>,
        len: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.prefer_ranks(graph, len, budget)?;
        match &mut self.seen {
            VisitedSet::Hashed(table) => table.rebuild(len, &self.states.nodes, budget),
            VisitedSet::Ranked(_) => Ok(()),
        }
    }

    /// Turns to ranks if they are better than a hash table that has grown to hold `len` nodes.
    #[inline]
    pub(super) fn prefer_ranks(
        &mut self,
        graph: &impl Graph<Node = N>,
        len: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (VisitedSet::Hashed(table), Some(count)) = (&self.seen, self.rank_count) else {
            return Ok(());
        };
        let table_bytes = table.bytes_for(len) as u64;
        let room = (budget.bytes_left() + table.bytes()) as u64;
        if count / 8 > table_bytes.max(table_bytes.saturating_mul(RANKED_PREMIUM).min(room / 4)) {
            return Ok(());
        }
        budget.release(table.bytes());
        graph.prepare_ranks();
        self.switch_to_ranks(graph, count, budget)
    }

    fn switch_to_ranks(
        &mut self,
        graph: &impl Graph<Node = N>,
        count: u64,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.seen = VisitedSet::Hashed(IdTable::new());
        let mut bits = RankSet::new(count, self.len() > 0, budget)?;
        let mut ranks = Vec::new();
        for (_, run) in self.states.nodes.runs(0..self.len()) {
            for piece in run.chunks(Batch::<N>::TARGET) {
                ranks.clear();
                graph.rank_all(piece, &mut ranks);
                bits.insert_all(&ranks, budget)?;
                budget.tick(piece.len())?;
            }
        }
        self.seen = VisitedSet::Ranked(bits);
        budget.stats_mut().store = Some(Store::Ranked);
        budget.note_trusted_ranks();
        Ok(())
    }

    /// Adds `node` and returns its id, unless it is known.
    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, Limit> {
        let nodes = &self.states.nodes;
        match &mut self.seen {
            VisitedSet::Hashed(table) => {
                let key = table.key(&node);
                let Err(vacancy) = table.find(key, &node, nodes) else { return Ok(None) };
                if nodes.len() as usize >= table.capacity() {
                    return self.grow_and_insert(graph, node, parent, budget);
                }
                table.slots().fill(vacancy, key, nodes.len());
            }
            VisitedSet::Ranked(bits) => {
                if !bits.insert(graph.rank(&node), budget)? {
                    return Ok(None);
                }
            }
        }
        self.states.adopt(graph, node, parent, budget).map(Some)
    }

    /// Expands one or more states from `first` on, and adds each child as it is generated. Notes
    /// the children up to and including each state's, and returns how many states that was.
    ///
    /// New children that a full hash table has no room for wait in `spill`.
    #[inline(never)]
    pub(crate) fn expand_directly(
        &mut self,
        graph: &impl Graph<Node = N>,
        first: StateId,
        totals: &mut [u64],
        spill: &mut Batch<N>,
        budget: &mut Budget<'_>,
    ) -> Result<usize, Limit> {
        let (states, mut result) = (&mut self.states, Ok(()));
        let (mut generated, mut expanded) = (0, 0);
        let (table, mut bits) = match &mut self.seen {
            VisitedSet::Hashed(table) => (&*table, None),
            VisitedSet::Ranked(bits) => (&IdTable::new(), Some(bits)),
        };
        let (hasher, slots) = (table.hasher, table.slots());
        let mut room = table.capacity().saturating_sub(states.len() as usize);
        spill.reset(first, budget.bytes_left());
        // The list grows meanwhile, so each state is copied out of it, into the same heap memory.
        let mut node = states.nodes[first].clone();
        while expanded < totals.len() && generated < Batch::<N>::TARGET && result.is_ok() {
            let parent = first + expanded as StateId;
            if expanded > 0 {
                node.clone_from(&states.nodes[parent]);
            }
            if let Some(bits) = &mut bits {
                graph.successors(
                    &node,
                    #[inline(always)]
                    |child| {
                        generated += 1;
                        match result.and_then(|()| bits.insert(graph.rank(&child), budget)) {
                            Ok(false) => {}
                            Ok(true) => {
                                result = states.adopt(graph, child, parent, budget).map(drop)
                            }
                            Err(limit) => result = Err(limit),
                        }
                    },
                );
            } else {
                graph.successors(
                    &node,
                    #[inline(always)]
                    |child| {
                        generated += 1;
                        let key = hasher.hash(&child);
                        let Err(vacancy) = slots.find(key, |id| states.nodes[id] == child) else {
                            return;
                        };
                        if room == 0 {
                            if spill.nodes.is_empty() {
                                // The children that are stored already have taken memory.
                                spill.reset(first, budget.bytes_left());
                            }
                            let heap_bytes = graph.heap_bytes(&child);
                            return spill.push(child, parent, heap_bytes);
                        }
                        room -= 1;
                        match states.adopt(graph, child, parent, budget) {
                            Ok(id) => slots.fill(vacancy, key, id),
                            Err(limit) => (result, room) = (Err(limit), 0),
                        }
                    },
                );
            }
            totals[expanded] = generated as u64;
            expanded += 1;
        }
        result.and_then(|()| budget.tick(expanded + generated))?;
        if room == 0 && bits.is_none() {
            spill.hand_over(budget)?;
            self.insert_batch(graph, spill, budget)?;
        }
        Ok(expanded)
    }

    #[cold]
    #[inline(never)]
    fn grow_and_insert(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, Limit> {
        self.reserve(graph, 1, budget)?;
        self.insert(graph, node, parent, budget)
    }

    #[inline(always)]
    pub(crate) fn contains(&self, graph: &impl Graph<Node = N>, node: &N) -> bool {
        match &self.seen {
            VisitedSet::Hashed(table) => {
                table.find(table.key(node), node, &self.states.nodes).is_ok()
            }
            VisitedSet::Ranked(bits) => bits.contains(graph.rank(node)),
        }
    }

    /// Returns whether a node from another search is known. The ranking that covers this registry's
    /// roots need not cover that node.
    #[inline(always)]
    pub(crate) fn contains_foreign(&self, graph: &impl Graph<Node = N>, node: &N) -> bool {
        (self.store() == Store::Hashed || graph.rank_count(std::slice::from_ref(node)).is_some())
            && self.contains(graph, node)
    }

    /// Returns the id of `node`. A ranked registry has to scan for it, from the newest node back.
    pub(crate) fn find(&self, node: &N) -> Option<StateId> {
        match &self.seen {
            VisitedSet::Hashed(table) => table.find(table.key(node), node, &self.states.nodes).ok(),
            VisitedSet::Ranked(_) => {
                (0..self.len()).rev().find(|&id| self.states.nodes[id] == *node)
            }
        }
    }

    /// Gives the nodes of `batch` the keys under which this registry files them.
    #[inline]
    pub(crate) fn key_batch(&self, graph: &impl Graph<Node = N>, batch: &mut Batch<N>) {
        if batch.keyed_for.replace(self.store()) != Some(self.store()) {
            batch.keys.clear();
        }
        let unkeyed = &batch.nodes[batch.keys.len()..];
        match &self.seen {
            VisitedSet::Hashed(table) => table.key_all(unkeyed, &mut batch.keys),
            VisitedSet::Ranked(_) => graph.rank_all(unkeyed, &mut batch.keys),
        }
    }

    /// Drops the known nodes among those added to `batch` since the last call.
    pub(crate) fn remove_known(&self, graph: &impl Graph<Node = N>, batch: &mut Batch<N>) {
        let from = batch.keys.len();
        self.key_batch(graph, batch);
        match &self.seen {
            VisitedSet::Hashed(table) => table.remove_known(batch, from, &self.states.nodes),
            VisitedSet::Ranked(bits) => bits.remove_known(batch, from),
        }
    }

    /// Returns how many nodes of a keyed batch are known.
    pub(crate) fn count_known(&self, batch: &Batch<N>) -> usize {
        match &self.seen {
            VisitedSet::Hashed(table) => {
                table.slots().prefetch(&batch.keys);
                let keyed = batch.keys.iter().zip(&batch.nodes);
                keyed
                    .filter(|&(&key, node)| table.find(key, node, &self.states.nodes).is_ok())
                    .count()
            }
            VisitedSet::Ranked(bits) => {
                batch.keys.iter().filter(|&&rank| bits.contains(rank)).count()
            }
        }
    }

    /// Moves the new nodes of `batch` into the registry, in order, and leaves it their keys.
    #[inline]
    pub(crate) fn insert_batch(
        &mut self,
        graph: &impl Graph<Node = N>,
        batch: &mut Batch<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let first = self.len();
        self.reserve(graph, batch.nodes.len(), budget)?;
        self.key_batch(graph, batch);
        match &mut self.seen {
            VisitedSet::Hashed(table) => {
                table.insert_batch(batch, &mut self.states.nodes, budget)?
            }
            VisitedSet::Ranked(bits) => {
                bits.insert_batch(batch, budget)?;
                self.states.nodes.append(&mut batch.nodes, budget)?;
            }
        }
        self.states.parents.append(&mut batch.parents, budget)?;
        budget.reserve_heap(self.states.heap_bytes(graph, first))
    }

    /// Returns the first of `other`'s `ids` that this registry also holds. `batch` is the one that
    /// they came in, if any.
    #[inline]
    pub(crate) fn first_shared(
        &self,
        graph: &impl Graph<Node = N>,
        other: &Self,
        ids: Range<StateId>,
        batch: Option<&Batch<N>>,
    ) -> Option<StateId> {
        let Some(batch) = batch.filter(|batch| batch.keyed_for == Some(self.store())) else {
            let is_covered = other.rank_count.is_some();
            return other.states.nodes.position(
                ids,
                #[inline(always)]
                |node| match is_covered {
                    true => self.contains(graph, node),
                    false => self.contains_foreign(graph, node),
                },
            );
        };
        let position = match &self.seen {
            VisitedSet::Hashed(table) => {
                table.slots().prefetch(&batch.keys);
                let mut keyed = batch.keys.iter().zip(ids.clone());
                keyed.position(|(&key, id)| {
                    table.find(key, &other.states.nodes[id], &self.states.nodes).is_ok()
                })
            }
            VisitedSet::Ranked(bits) => bits.first_known(&batch.keys),
        };
        position.map(|index| ids.start + index as StateId)
    }
}
