use super::hashed::Hashed;
use super::hasher::hash;
use super::ranked::Ranked;
use super::{Batch, Chunks, Graph, Id, NO_PARENT, Parents};
use crate::meter::Meter;
use crate::{Limit, Store};
use std::hash::Hash;
use std::ops::Range;

/// Bits for every rank are taken from the start up to this size, which takes a microsecond to clear.
const SMALL_RANKED_BYTES: u64 = 64 << 10;
/// Otherwise they replace the hash table once they are at most this many times its size.
const RANKED_PREMIUM: u64 = 4;
/// Past this many ranks, the mere list of pages would dwarf a small search.
const MAX_FORCED_RANKS: u64 = 1 << 37;

/// The states that a search has found, in that order, each with the one that it came from.
pub(crate) struct Tree<N> {
    pub(crate) nodes: Chunks<N>,
    parents: Chunks<Id>,
    seen: Seen,
    /// The number of ranks, if the tree may use them.
    rank_count: Option<u64>,
}

enum Seen {
    Hashed(Hashed),
    Ranked(Ranked),
}

impl<N: Clone + Eq + Hash> Tree<N> {
    /// A tree of the distinct `roots`.
    pub(crate) fn new(
        graph: &impl Graph<Node = N>,
        roots: &[N],
        store: Option<Store>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let mut tree = Self::empty(graph, roots, store, meter)?;
        for root in roots {
            tree.insert(graph, root.clone(), NO_PARENT, meter)?;
            meter.tick(1)?;
        }
        Ok(tree)
    }

    /// A tree with no nodes, which is ready for `roots`.
    pub(crate) fn empty(
        graph: &impl Graph<Node = N>,
        roots: &[N],
        store: Option<Store>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let rank_count = if store == Some(Store::Hashed) { None } else { graph.rank_count(roots) };
        let mut tree = Self {
            nodes: Chunks::new(),
            parents: Chunks::new(),
            seen: Seen::Hashed(Hashed::default()),
            rank_count,
        };
        let is_small = |count: u64| count / 8 <= SMALL_RANKED_BYTES.min(meter.room() as u64 / 4);
        match rank_count {
            Some(count) if (store.is_some() && count <= MAX_FORCED_RANKS) || is_small(count) => {
                tree.switch_to_ranks(graph, count, meter)?;
                let len = (count / 8).min(SMALL_RANKED_BYTES) as usize / size_of::<(N, Id)>();
                tree.expect(graph, len, meter)?;
            }
            _ => tree.reserve(graph, 1, meter)?,
        }
        meter.stats.store.get_or_insert(Store::Hashed);
        Ok(tree)
    }

    #[inline]
    pub(crate) fn len(&self) -> Id {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn parent(&self, id: Id) -> Option<Id> {
        Some(self.parents[id]).filter(|&parent| parent != NO_PARENT)
    }

    /// One or more states from the start of `ids`, to expand.
    #[inline]
    pub(super) fn run(&self, ids: Range<Id>) -> Parents<'_, N> {
        Parents::in_tree(self.nodes.run(ids.clone()), self.parents.run(ids), &self.nodes)
    }

    pub(crate) fn set_parent(&mut self, id: Id, parent: Id) {
        self.parents[id] = parent;
    }

    /// `id`, its parent, and so on to a root.
    pub(crate) fn ancestry(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    #[inline]
    fn store(&self) -> Store {
        match self.seen {
            Seen::Hashed(_) => Store::Hashed,
            Seen::Ranked(_) => Store::Ranked,
        }
    }

    /// Spares a new tree the first few steps of its growth, up to `len` nodes.
    pub(crate) fn expect(
        &mut self,
        graph: &impl Graph<Node = N>,
        len: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        self.nodes.expect(len, meter)?;
        self.parents.expect(len, meter)?;
        self.reserve(graph, len, meter)
    }

    /// Gets the visited set ready for `more` nodes.
    #[inline]
    pub(crate) fn reserve(
        &mut self,
        graph: &impl Graph<Node = N>,
        more: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let len = self.len() as usize + more;
        match &self.seen {
            Seen::Hashed(table) if table.capacity() < len => self.grow(graph, len, meter),
            _ => Ok(()),
        }
    }

    #[cold]
    fn grow(
        &mut self,
        graph: &impl Graph<Node = N>,
        len: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let Seen::Hashed(table) = &mut self.seen else { return Ok(()) };
        let (table_bytes, room) =
            (table.bytes_for(len) as u64, (meter.room() + table.bytes()) as u64);
        match self.rank_count {
            Some(count)
                if count / 8 <= table_bytes.max((RANKED_PREMIUM * table_bytes).min(room / 4)) =>
            {
                meter.release(table.bytes());
                graph.prepare_ranks();
                self.switch_to_ranks(graph, count, meter)
            }
            _ => table.grow(len, &self.nodes, meter),
        }
    }

    fn switch_to_ranks(
        &mut self,
        graph: &impl Graph<Node = N>,
        count: u64,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        self.seen = Seen::Hashed(Hashed::default());
        let (mut bits, mut ranks) = (Ranked::new(count, self.len() > 0, meter)?, Vec::new());
        for piece in self.nodes.runs(0..self.len()).flat_map(|(_, run)| run.chunks(256)) {
            ranks.clear();
            graph.rank_all(piece, &mut ranks);
            bits.reserve(&ranks, meter)?;
            bits.warm(&ranks);
            ranks.iter().for_each(|&rank| _ = bits.insert(rank));
            meter.tick(piece.len())?;
        }
        self.seen = Seen::Ranked(bits);
        meter.stats.store = Some(Store::Ranked);
        Ok(())
    }

    #[inline(always)]
    fn push(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: Id,
        meter: &mut Meter<'_>,
    ) -> Result<Id, Limit> {
        let id = self.len();
        meter.charge_heap(graph.heap_bytes(&node))?;
        self.parents.push(parent, meter)?;
        self.nodes.push(node, meter)?;
        Ok(id)
    }

    /// Adds `node` and returns its id, unless it is known.
    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: Id,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Id>, Limit> {
        let len = self.len() as usize;
        match &mut self.seen {
            Seen::Hashed(table) => {
                let key = hash(&node);
                if table.find(key, &node, &self.nodes).is_some() {
                    return Ok(None);
                }
                if len >= table.capacity() {
                    return self.grow_and_insert(graph, node, parent, meter);
                }
                table.enter(key, &self.nodes);
            }
            Seen::Ranked(bits) => {
                let rank = graph.rank(&node);
                bits.reserve(&[rank], meter)?;
                if !bits.insert(rank) {
                    return Ok(None);
                }
            }
        }
        self.push(graph, node, parent, meter).map(Some)
    }

    #[cold]
    #[inline(never)]
    fn grow_and_insert(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: Id,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Id>, Limit> {
        self.reserve(graph, 1, meter)?;
        self.insert(graph, node, parent, meter)
    }

    /// The id of `node`, which is added if need be, and whether it was. For hashed trees only.
    #[inline(always)]
    pub(crate) fn intern(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: Id,
        meter: &mut Meter<'_>,
    ) -> Result<(Id, bool), Limit> {
        self.reserve(graph, 1, meter)?;
        let Seen::Hashed(table) = &mut self.seen else { unreachable!("bits cannot give an id") };
        let key = hash(&node);
        if let Some(id) = table.find(key, &node, &self.nodes) {
            return Ok((id, false));
        }
        table.enter(key, &self.nodes);
        Ok((self.push(graph, node, parent, meter)?, true))
    }

    #[inline(always)]
    pub(crate) fn contains(&self, graph: &impl Graph<Node = N>, node: &N) -> bool {
        match &self.seen {
            Seen::Hashed(table) => table.find(hash(node), node, &self.nodes).is_some(),
            Seen::Ranked(bits) => bits.contains(graph.rank(node)),
        }
    }

    /// The id of `node`. A ranked tree has to scan for it, from the newest node back.
    pub(crate) fn find(&self, node: &N) -> Option<Id> {
        match &self.seen {
            Seen::Hashed(table) => table.find(hash(node), node, &self.nodes),
            Seen::Ranked(_) => (0..self.len()).rev().find(|&id| self.nodes[id] == *node),
        }
    }

    /// Appends the key under which this tree files each node.
    #[inline]
    fn key_all(&self, graph: &impl Graph<Node = N>, nodes: &[N], keys: &mut Vec<u64>) {
        match self.seen {
            Seen::Hashed(_) => keys.extend(nodes.iter().map(hash)),
            Seen::Ranked(_) => graph.rank_all(nodes, keys),
        }
    }

    /// Drops the known nodes among those added to `batch` since it was last sifted.
    pub(crate) fn sift(&self, graph: &impl Graph<Node = N>, batch: &mut Batch<N>) {
        let from = batch.keys.len();
        self.key_all(graph, &batch.nodes[from..], &mut batch.keys);
        batch.keyed_for = Some(self.store());
        match &self.seen {
            Seen::Hashed(table) => {
                table.warm(&batch.keys[from..]);
                batch.retain(from, |key, node| table.find(key, node, &self.nodes).is_none());
            }
            Seen::Ranked(bits) => bits.sift(batch, from),
        }
    }

    /// Moves the new nodes of `batch` into the tree, in order, and leaves it their keys.
    #[inline]
    pub(crate) fn admit(
        &mut self,
        graph: &impl Graph<Node = N>,
        batch: &mut Batch<N>,
        meter: &mut Meter<'_>,
    ) -> Result<Range<Id>, Limit> {
        let first = self.len();
        self.reserve(graph, batch.nodes.len(), meter)?;
        if batch.keyed_for.replace(self.store()) != Some(self.store()) {
            batch.keys.clear();
            self.key_all(graph, &batch.nodes, &mut batch.keys);
        }
        match &mut self.seen {
            Seen::Hashed(table) => table.admit(batch, &mut self.nodes, meter)?,
            Seen::Ranked(bits) => {
                bits.reserve(&batch.keys, meter)?;
                bits.admit(batch);
                self.nodes.append(&mut batch.nodes, meter)?;
            }
        }
        self.parents.append(&mut batch.parents, meter)?;
        for (_, run) in self.nodes.runs(first..self.len()) {
            meter.charge_heap(run.iter().map(|node| graph.heap_bytes(node)).sum())?;
        }
        Ok(first..self.len())
    }

    /// The first node that this tree also holds, of those that `other` has just taken from `batch`.
    #[inline]
    pub(crate) fn first_shared(
        &self,
        graph: &impl Graph<Node = N>,
        other: &Self,
        ids: Range<Id>,
        batch: Option<&Batch<N>>,
    ) -> Option<Id> {
        let Some(batch) = batch.filter(|batch| batch.keyed_for == Some(self.store())) else {
            // A ranking that covers this tree's roots need not cover the other's.
            let is_covered = |node: &N| {
                other.rank_count.is_some()
                    || self.store() == Store::Hashed
                    || graph.rank_count(std::slice::from_ref(node)).is_some()
            };
            return other.nodes.position(
                ids,
                #[inline(always)]
                |node| is_covered(node) && self.contains(graph, node),
            );
        };
        let position = match &self.seen {
            Seen::Hashed(table) => {
                table.warm(&batch.keys);
                batch
                    .keys
                    .iter()
                    .zip(ids.clone())
                    .position(|(&key, id)| table.holds(key, || &other.nodes[id], &self.nodes))
            }
            Seen::Ranked(bits) => {
                bits.warm(&batch.keys);
                batch.keys.iter().position(|&rank| bits.contains(rank))
            }
        };
        position.map(|index| ids.start + index as Id)
    }
}
