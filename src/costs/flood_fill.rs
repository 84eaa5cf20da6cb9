//! Flood fill: a breadth-first search with no goal, whose table of states is the result.

use super::SearchError;
use super::search_tree::path_bytes;
use super::table::StateTable;
use crate::Limits;
use crate::graph::{NO_PARENT, StateId};
use crate::runtime::alloc::growth;
use crate::runtime::{heap, impl_debug};
use crate::store::Lookup;
use std::hash::Hash;

/// The most that the index takes for a state.
const INDEX_BYTES: usize = 16;

/// Finds the fewest moves from the nearest of `starts` to every state in reach: a flood fill.
///
/// `successors` lists the states that one move leads to, and is called once for each state. For a
/// numbering or a greatest distance, use [`FloodFill`]. For moves with costs, use
/// [`BestFirst::settle_all`](super::BestFirst::settle_all).
///
/// ```
/// let far = searchspace::distances([0], |&hour| [(hour + 3) % 12, (hour + 4) % 12])?;
/// assert_eq!((far.get(&10), far.get(&12)), (Some(3), None));
/// assert_eq!(far.path_to(&10), Some(vec![0, 3, 6, 10]));
/// assert_eq!(far.iter().next_back(), Some((&5, 5)));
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

/// [`distances`](crate::distances), with settings.
///
/// ```
/// use searchspace::costs::FloodFill;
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
    table: StateTable<S, Step, N>,
    max_distance: usize,
    limits: Limits,
}

/// The last move of a shortest path.
#[derive(Clone, Copy)]
struct Step {
    parent: StateId,
    distance: u32,
}

impl<S: Clone + Eq + Hash> FloodFill<S> {
    /// Creates a fill from `starts`, which keeps its states in a hash table.
    pub fn new(starts: impl IntoIterator<Item = S>) -> Self {
        let (starts, table) = (starts.into_iter().collect(), StateTable::hashed());
        Self { starts, table, max_distance: usize::MAX, limits: Limits::new() }
    }
}

impl<S: Clone + Eq + Hash, N: Fn(&S) -> usize> FloodFill<S, N> {
    /// Looks the states up in an array, as [`BestFirst::numbered`](super::BestFirst::numbered)
    /// does. It is faster, and gives the same answers.
    pub fn numbered<M: Fn(&S) -> usize>(self, count: usize, number: M) -> FloodFill<S, M> {
        let Self { starts, max_distance, limits, .. } = self;
        FloodFill { starts, table: StateTable::numbered(count, number), max_distance, limits }
    }

    /// Leaves out the states that are more than `moves` from every start.
    pub fn within(self, moves: usize) -> Self {
        Self { max_distance: moves, ..self }
    }

    /// Sets the memory limit in bytes, in place of the [default](Limits).
    pub fn memory(self, bytes: u64) -> Self {
        Self { limits: Limits::new().memory(bytes), ..self }
    }

    /// Fills the space, and calls `successors` once for each state that it goes on from.
    ///
    /// # Errors
    /// [`SearchError::Numbering`] if a number is too large, or two states share one.
    /// [`SearchError::Memory`] at the memory limit.
    pub fn run<I: IntoIterator<Item = S>>(
        self,
        mut successors: impl FnMut(&S) -> I,
    ) -> Result<Distances<S, N>, SearchError> {
        let (mut table, mut room) = (self.table, self.limits.max_bytes());
        for start in self.starts {
            add(&mut table, &mut room, start, Step { parent: NO_PARENT, distance: 0 })?;
        }
        // In the order found, the states are their own queue.
        let mut parent = 0;
        while let Some((state, step)) = table.entries.get(parent as usize)
            && (step.distance as usize) < self.max_distance
        {
            let step = Step { parent, distance: step.distance + 1 };
            successors(state).into_iter().try_for_each(
                #[inline(always)]
                |child| add(&mut table, &mut room, child, step),
            )?;
            parent += 1;
        }
        Ok(Distances { table })
    }
}

#[inline(always)]
fn add<S: Eq + Hash, N: Fn(&S) -> usize>(
    table: &mut StateTable<S, Step, N>,
    room: &mut u64,
    state: S,
    step: Step,
) -> Result<(), SearchError> {
    if let Lookup::New(key) = table.look_up(&state).ok_or(SearchError::Numbering)? {
        let bytes = size_of::<(S, Step)>() + INDEX_BYTES + heap::estimate(&state);
        *room = room.checked_sub(bytes as u64).ok_or(SearchError::Memory)?;
        table.insert(key, state, step)?;
    }
    Ok(())
}

/// The result of a [flood fill](crate::distances): each state's fewest moves from a start.
#[derive(Clone)]
pub struct Distances<S, N = fn(&S) -> usize> {
    table: StateTable<S, Step, N>,
}

impl<S: Clone + Eq + Hash, N: Fn(&S) -> usize> Distances<S, N> {
    /// Returns the distance of a state, or `None` if the fill did not reach it.
    #[inline]
    pub fn get(&self, state: &S) -> Option<usize> {
        self.table.id(state).map(|id| self.table.value(id).distance as usize)
    }

    /// Returns the states of a shortest path from a start to `state`, both included.
    ///
    /// # Panics
    /// If the system has no memory for the path.
    pub fn path_to(&self, state: &S) -> Option<Vec<S>> {
        let end = self.table.id(state)?;
        let len = self.table.value(end).distance as usize + 1;
        growth::require(path_bytes::<S>(len, state)).unwrap_or_else(|error| error.panic());
        let ids = std::iter::successors(Some(end), |&id| {
            Some(self.table.value(id).parent).filter(|&parent| parent != NO_PARENT)
        });
        let mut path = Vec::with_capacity(len);
        path.extend(ids.map(|id| self.table.state(id).clone()));
        path.reverse();
        Some(path)
    }

    /// Iterates over the states and their distances, nearest first. So the last is a farthest.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&S, usize)> + ExactSizeIterator + Clone {
        self.table.entries.iter().map(|(state, step)| (state, step.distance as usize))
    }
}

impl_debug!([S, N] FloodFill<S, N>: max_distance);
impl_debug!([S, N] Distances<S, N>:);
