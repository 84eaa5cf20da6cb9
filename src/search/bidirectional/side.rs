//! One side of a bidirectional search, which may leave its newest layer unstored.
//!
//! Where layers grow tenfold, the last ones are nearly all of the work, and storing a state costs
//! far more than making it. So where moves are cheap, a side first looks through its next layer for
//! a meeting. If there is none, it keeps only a Bloom filter of the layer and its size, until it
//! has to expand it. The other side tests its children against the filter, and checks a hit by
//! looking for the child's parent in the layer before.

use crate::engine::breadth_first::Layers;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::store::{BloomFilter, StateRegistry};
use crate::{Limit, Store};
use std::hash::Hash;

/// A smaller layer is stored within the cache, which is as quick as sketching it.
const MIN_SKETCHED_CHILDREN: usize = 1 << 13;

pub(super) struct Side<N> {
    pub(super) layers: Layers<N>,
    /// The layer after the stored front, if that has been expanded.
    sketch: Option<Sketch>,
}

struct Sketch {
    filter: BloomFilter,
    /// How many new states the layer has.
    len: usize,
}

/// A node that both sides hold, by its id in each.
pub(super) struct Meeting {
    pub(super) own: StateId,
    pub(super) other: StateId,
}

impl<N: Clone + Eq + Hash> Side<N> {
    pub(super) fn new(roots: StateRegistry<N>) -> Self {
        Self { layers: Layers::of(roots), sketch: None }
    }

    pub(super) fn front(&self) -> usize {
        self.sketch.as_ref().map_or(self.layers.front.len(), |sketch| sketch.len)
    }

    pub(super) fn states(&self) -> u64 {
        let unstored = self.sketch.as_ref().map_or(0, |sketch| sketch.len);
        u64::from(self.layers.registry.len()) + unstored as u64
    }

    pub(super) fn depth(&self) -> usize {
        self.layers.depth + usize::from(self.sketch.is_some())
    }

    /// Stores the newest layer, if it is only sketched.
    pub(super) fn store_sketch(
        &mut self,
        moves: &impl Graph<Node = N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let Some(Sketch { filter, len }) = self.sketch.take() else { return Ok(()) };
        filter.release(budget);
        self.store(moves, len + Batch::<N>::TARGET, budget)
    }

    /// Stores the children of the front, whose expansion is counted already.
    fn store(
        &mut self,
        moves: &impl Graph<Node = N>,
        expected: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let layers = &mut self.layers;
        layers.registry.reserve(moves, expected, budget)?;
        layers.look_through(moves, budget, |registry, batch, budget| {
            registry.insert_batch(moves, batch, budget).map(|()| false)
        })?;
        layers.front = layers.front.end..layers.registry.len();
        layers.depth += 1;
        Ok(())
    }

    /// Grows this side by a layer, which is not stored if it meets `other`. The limit on
    /// expansions must allow for all of it.
    pub(super) fn look_ahead(
        &mut self,
        moves: &impl Graph<Node = N>,
        other: &mut Self,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Meeting>, Limit> {
        let Layers { registry: known, front, .. } = &other.layers;
        let mut built = None;
        let filter = match &other.sketch {
            Some(sketch) => &sketch.filter,
            None => {
                // The sides share no node yet, so they can only meet in the other's front.
                let filter = built.insert(BloomFilter::new(front.len(), budget)?);
                filter.add_all(&known.states.nodes, front.clone(), budget)?;
                filter
            }
        };
        let is_shared: &dyn Fn(&N) -> bool = &|node| {
            if other.sketch.is_none() {
                return known.contains(moves, node);
            }
            // This side's moves lead back along the other's.
            let mut has_parent = false;
            moves.successors(node, |parent| has_parent |= known.contains(moves, &parent));
            has_parent
        };
        let mut met = None;
        let mut children = 0;
        self.layers.look_through(moves, budget, |_, batch, budget| {
            let is_met = |node: &N| filter.may_contain(filter.key(node)) && is_shared(node);
            let at = batch.nodes.iter().position(is_met);
            met = at.map(|at| (batch.nodes[at].clone(), batch.parents[at]));
            batch.count(at.map_or(batch.next_parent() - 1, |at| batch.parents[at]), budget);
            children += batch.nodes.len();
            Ok(met.is_some())
        })?;
        built.into_iter().for_each(|filter| filter.release(budget));
        if let Some((node, parent)) = met {
            let other = other.id_of(&node, moves, budget)?;
            let own = self.layers.registry.insert(moves, node, parent, budget)?;
            return Ok(own.zip(other).map(|(own, other)| Meeting { own, other }));
        }
        // A layer that is smaller than the other's front is expanded next, and so must be stored.
        let is_hashed = self.layers.registry.store() == Store::Hashed;
        if is_hashed && children >= MIN_SKETCHED_CHILDREN.max(other.front()) {
            self.sketch = Some(self.sketch_layer(moves, children, budget)?);
        } else {
            self.store(moves, children, budget)?;
        }
        Ok(None)
    }

    /// Returns the id of a node of the newest layer. A sketched one is stored first.
    fn id_of(
        &mut self,
        node: &N,
        moves_back: &impl Graph<Node = N>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, Limit> {
        let registry = &mut self.layers.registry;
        if self.sketch.is_none() {
            return Ok(registry.find(node));
        }
        let mut first = StateId::MAX;
        moves_back.successors(node, |parent| {
            first = registry.find(&parent).map_or(first, |id| id.min(first))
        });
        registry.insert(moves_back, node.clone(), first, budget)
    }

    /// Sketches the `children` of the front. To count them exactly, it stores only the *suspects*:
    /// those that the filter seemed to hold already. Any other child is new, and has no duplicate.
    fn sketch_layer(
        &mut self,
        moves: &impl Graph<Node = N>,
        children: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Sketch, Limit> {
        let layers = &mut self.layers;
        let known = layers.registry.len();
        let mut filter = BloomFilter::new(children + known as usize, budget)?;
        filter.add_all(&layers.registry.states.nodes, 0..known, budget)?;
        let mut suspects = StateRegistry::new(moves, &[], Some(Store::Hashed), budget)?;
        // Where layers grow fast enough to be sketched, about a tenth of the children are repeats.
        suspects.reserve(moves, children / 8, budget)?;
        layers.look_through(moves, budget, |_, batch, budget| {
            suspects.key_batch(moves, batch);
            filter.prefetch_all(&batch.keys);
            batch.retain(0, |key, _| filter.add(key));
            suspects.insert_batch(moves, batch, budget).map(|()| false)
        })?;

        let mut of_suspects = BloomFilter::new(suspects.len() as usize, budget)?;
        of_suspects.add_all(&suspects.states.nodes, 0..suspects.len(), budget)?;
        let mut len = children;
        layers.look_through(moves, budget, |_, batch, _| {
            suspects.key_batch(moves, batch);
            batch.retain(0, |key, _| of_suspects.may_contain(key));
            len -= suspects.count_known(batch);
            Ok(false)
        })?;
        for id in 0..suspects.len() {
            budget.tick(1)?;
            len += usize::from(!layers.registry.contains(moves, &suspects.states.nodes[id]));
        }
        of_suspects.release(budget);
        suspects.release(moves, budget);
        Ok(Sketch { filter, len })
    }
}
