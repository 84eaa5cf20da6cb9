//! Flood fill: a breadth-first search with no goal, whose table of states is the result.

use super::one_call::{expand_layer, path_to};
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, NO_PARENT, StateId};
use crate::engine::impl_debug;
use crate::engine::memory::{Zeroed, heap};
use crate::engine::store::HashedRegistry;
use crate::search::costs::SearchError;
use crate::{Limit, Limits};
use std::hash::Hash;
use std::ops::Range;

/// A numbered fill hashes its states until its array would have at most this many slots for each
/// of them. So a small fill of a large map stays cheap.
const SLOTS_A_STATE: usize = 64;
/// An array of up to this many slots is used from the start.
const FREE_SLOTS: usize = 1 << 16;

/// Finds the fewest moves from the nearest of `starts` to every state in reach: a flood fill.
///
/// `successors` lists the states that one move leads to, and is called once for each state. For a
/// numbering or a greatest distance, use [`FloodFill`]. For moves with costs, use
/// [`BestFirst::settle_all`](crate::costs::BestFirst::settle_all).
///
/// ```
/// let far = searchspace::distances([0], |&hour| [(hour + 3) % 12, (hour + 4) % 12])?;
/// assert_eq!((far.get(&10), far.get(&12)), (Some(3), None));
/// assert_eq!(far.path_to(&10), Some(vec![0, 3, 6, 10]));
/// assert_eq!(far.farthest(), Some((&5, 5)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// [`SearchError::Memory`] at the default [memory limit](Limits), as in an endless space.
#[doc(alias = "flood_fill", alias = "distance_map")]
pub fn distances<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    starts: impl IntoIterator<Item = S>,
    successors: impl FnMut(&S) -> I,
) -> Result<Distances<S>, SearchError> {
    FloodFill::new(starts).run(successors)
}

/// [`distances`], with settings.
///
/// ```
/// use searchspace::FloodFill;
///
/// let moves = |&(x, y): &(usize, usize)| [((x + 1) % 90, y), (x, (y + 1) % 60)];
/// let fill = FloodFill::new([(0, 0), (45, 30)]).numbered(90 * 60, |&(x, y)| y * 90 + x);
/// let near = fill.within(2).run(moves)?;
/// assert_eq!((near.iter().len(), near.get(&(46, 31)), near.get(&(3, 0))), (12, Some(2), None));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct FloodFill<S, N = fn(&S) -> usize> {
    starts: Vec<S>,
    numbering: Option<(usize, N)>,
    max_distance: usize,
    limits: Limits,
}

impl<S: Clone + Eq + Hash> FloodFill<S> {
    /// Creates a fill from `starts`, which keeps its states in a hash table.
    pub fn new(starts: impl IntoIterator<Item = S>) -> Self {
        let starts = starts.into_iter().collect();
        Self { starts, numbering: None, max_distance: usize::MAX, limits: Limits::new() }
    }
}

impl<S: Clone + Eq + Hash, N: Fn(&S) -> usize> FloodFill<S, N> {
    /// Looks the states up in an array, once they fill enough of it. That is faster, and gives the
    /// same answers. `number` must give each state a number of its own below `count`.
    pub fn numbered<M: Fn(&S) -> usize>(self, count: usize, number: M) -> FloodFill<S, M> {
        let Self { starts, max_distance, limits, .. } = self;
        FloodFill { starts, numbering: Some((count, number)), max_distance, limits }
    }

    /// Leaves out the states that are more than `moves` from every start.
    pub fn within(self, moves: usize) -> Self {
        Self { max_distance: moves, ..self }
    }

    /// Sets the memory limit in bytes, in place of the [default](Limits).
    pub fn memory(self, bytes: u64) -> Self {
        Self { limits: Limits::new().memory(bytes), ..self }
    }

    /// Fills the space.
    ///
    /// # Errors
    /// [`SearchError::Numbering`] if a number in the array is too large, or two states share one.
    /// [`SearchError::Memory`] at the memory limit.
    pub fn run<I: IntoIterator<Item = S>>(
        self,
        mut successors: impl FnMut(&S) -> I,
    ) -> Result<Distances<S, N>, SearchError> {
        let budget = &mut Budget::silent(&self.limits);
        let (seen, slots) = (HashedRegistry::empty(), Zeroed::default());
        let mut far = Distances { seen, numbering: self.numbering, slots, ends: Vec::new() };
        for start in self.starts {
            if let (id, true) = far.seen.add(start, NO_PARENT, budget).map_err(no_memory)? {
                budget
                    .reserve_heap(heap::of_state(&far.seen.states.nodes[id]))
                    .map_err(no_memory)?;
            }
        }
        // In the order found, the states are their own queue.
        let (mut layer, mut batch) = (0..far.seen.len(), Batch::new());
        while !layer.is_empty() {
            budget.push(&mut far.ends, layer.end).map_err(no_memory)?;
            far.make_slots_if_due(budget)?;
            if far.ends.len() > self.max_distance {
                break;
            } else if far.slots.is_empty() {
                expand_layer(
                    &mut far.seen,
                    layer.clone(),
                    &mut successors,
                    &mut |_| false,
                    &mut batch,
                    budget,
                )
                .map_err(no_memory)?;
            } else {
                far.expand_numbered(layer.clone(), &mut successors, budget)?;
            }
            layer = layer.end..far.seen.len();
        }
        Ok(far)
    }
}

/// Memory is the only limit of a fill.
fn no_memory(_: Limit) -> SearchError {
    SearchError::Memory
}

/// The result of a [flood fill](distances): each state's fewest moves from a start.
pub struct Distances<S, N = fn(&S) -> usize> {
    /// Its hash table is not kept up once there are slots.
    seen: HashedRegistry<S>,
    numbering: Option<(usize, N)>,
    /// For each number, the id of its state plus one, or 0.
    slots: Zeroed<StateId>,
    /// For each distance, how many states are no farther.
    ends: Vec<StateId>,
}

impl<S: Clone + Eq + Hash, N: Fn(&S) -> usize> Distances<S, N> {
    /// Returns the distance of a state, or `None` if the fill did not reach it.
    #[inline]
    pub fn get(&self, state: &S) -> Option<usize> {
        self.id(state).map(|id| self.distance(id))
    }

    /// Returns the states of a shortest path from a start to `state`, both included.
    ///
    /// # Panics
    /// If the system has no memory for the path.
    pub fn path_to(&self, state: &S) -> Option<Vec<S>> {
        let path = path_to(&self.seen, self.id(state)?, &mut Budget::for_process());
        Some(path.unwrap_or_else(|_| panic!("{}", <SearchError>::Memory)))
    }

    /// Iterates over the states and their distances, nearest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&S, usize)> + Clone {
        let mut distance = 0;
        (0..self.seen.len()).map(move |id| {
            // A loop, since `skip` may pass over whole layers.
            while self.ends[distance] <= id {
                distance += 1;
            }
            (&self.seen.states.nodes[id], distance)
        })
    }

    /// Returns a state at the greatest distance, with that distance. `None` if there was no start.
    pub fn farthest(&self) -> Option<(&S, usize)> {
        let last = self.seen.len().checked_sub(1)?;
        Some((&self.seen.states.nodes[last], self.distance(last)))
    }

    #[inline]
    fn distance(&self, id: StateId) -> usize {
        self.ends.partition_point(|&end| end <= id)
    }

    #[inline]
    fn id(&self, state: &S) -> Option<StateId> {
        let Some((_, number)) = self.numbering.as_ref().filter(|_| !self.slots.is_empty()) else {
            return self.seen.find(state);
        };
        let id = self.slots.get(number(state))?.checked_sub(1)?;
        (self.seen.states.nodes[id] == *state).then_some(id)
    }

    fn make_slots_if_due(&mut self, budget: &mut Budget<'_>) -> Result<(), SearchError> {
        if let Some((count, number)) = &self.numbering
            && self.slots.is_empty()
            && count.saturating_sub(FREE_SLOTS) / SLOTS_A_STATE <= self.seen.len() as usize
            // The states need most of the memory that is left.
            && *count <= budget.bytes_left() / 4 / size_of::<StateId>()
        {
            self.slots = Zeroed::new(*count as u64, budget).map_err(no_memory)?;
            for (entry, state) in (1..).zip(self.seen.states.iter()) {
                let slot = self.slots.get_mut(number(state)).filter(|slot| **slot == 0);
                *slot.ok_or(SearchError::Numbering)? = entry;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn expand_numbered<I: IntoIterator<Item = S>>(
        &mut self,
        layer: Range<StateId>,
        successors: &mut impl FnMut(&S) -> I,
        budget: &mut Budget<'_>,
    ) -> Result<(), SearchError> {
        let (_, number) = self.numbering.as_ref().expect("only a numbering makes slots");
        let (states, slots) = (&mut self.seen.states, &mut self.slots[..]);
        for parent in layer {
            for child in successors(&states.nodes[parent]) {
                let slot = slots.get_mut(number(&child)).ok_or(SearchError::Numbering)?;
                if *slot == 0 {
                    budget.reserve_heap(heap::of_state(&child)).map_err(no_memory)?;
                    *slot = states.push(child, parent, budget).map_err(no_memory)? + 1;
                } else if states.nodes[*slot - 1] != child {
                    return Err(SearchError::Numbering);
                }
            }
        }
        Ok(())
    }
}

impl_debug!([S, N] FloodFill<S, N>: max_distance);
impl_debug!([S, N] Distances<S, N>:);
