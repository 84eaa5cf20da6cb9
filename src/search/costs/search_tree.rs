//! The engine on a [`StateTable`], with costs checked: what the searches from closures share.

use super::table::{NodeInfo, StateTable, Status, Unnumbered};
use super::{Cost, SearchError};
use crate::engine::best_first::cost::{extended, is_wall, valid};
use crate::engine::best_first::{BATCH, OpenList};
use crate::engine::graph::{NO_PARENT, StateId};
use crate::engine::memory::growth::{self, OutOfMemory};
use crate::engine::memory::heap;
use crate::engine::store::{Child, Lookup};
use smallvec::SmallVec;
use std::convert::Infallible;
use std::hash::Hash;

#[derive(Clone)]
pub(super) struct SearchTree<S, C, N = Unnumbered<S>> {
    pub(super) table: StateTable<S, NodeInfo<C>, N>,
    open: OpenList<C>,
    children: Vec<Child<S, C>>,
    /// States that a path too costly for `C` has led to. A cheaper path may yet reach them.
    pub(super) overflowed: StateTable<S, ()>,
}

/// Returns the estimate of Dijkstra's algorithm.
#[inline(always)]
pub(super) fn no_estimate<S, C: Cost>(_: &S) -> Result<C, Infallible> {
    Ok(C::ZERO)
}

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> SearchTree<S, C, N> {
    #[inline(always)]
    pub(super) fn new(table: StateTable<S, NodeInfo<C>, N>) -> Self {
        Self {
            table,
            open: OpenList::new(),
            children: Vec::new(),
            overflowed: StateTable::hashed(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.open.clear();
        self.children.clear();
        self.overflowed.clear();
    }

    /// Adds a start, which has cost `g` to reach.
    pub(super) fn add_start<E>(
        &mut self,
        start: S,
        g: C,
        estimate: &mut impl FnMut(&S) -> Result<C, E>,
    ) -> Result<(), SearchError<E>> {
        let key = self.table.key(&start);
        let start = Child { state: start, step: g, parent: NO_PARENT, key };
        self.relax(start, C::ZERO, estimate, &mut |_, _, _| ())
    }

    /// Pops the open state with the least f. It stays open until `close`, but is not given again.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<StateId> {
        self.pop_before_listed(false)
    }

    /// Works like `pop`, but gives `None` if the moves that are listed must be relaxed first. More
    /// can join them if the search `is_blind`.
    #[inline(always)]
    pub(super) fn pop_before_listed(&mut self, is_blind: bool) -> Option<StateId> {
        let listed = self.children.len();
        while listed == 0 || (is_blind && listed < BATCH && self.open.has_tie()) {
            let id = self.open.pop()?;
            if !self.table.is_quick() {
                self.table.prefetch(self.open.likely_next());
            }
            if self.table.value(id).status == Status::Open {
                return Some(id);
            }
        }
        None
    }

    pub(super) fn has_listed(&self) -> bool {
        !self.children.is_empty()
    }

    #[inline(always)]
    pub(super) fn close(&mut self, id: StateId) {
        self.table.value_mut(id).status = Status::Settled;
    }

    #[inline(always)]
    pub(super) fn g(&self, id: StateId) -> C {
        self.table.value(id).g
    }

    /// Relaxes the moves from `parent`, and shows `observe` the end of each with the cost of its way.
    /// After an error it can be called again: moves that were relaxed change nothing.
    #[inline(always)]
    pub(super) fn expand<E>(
        &mut self,
        parent: StateId,
        moves: impl IntoIterator<Item = (S, C)>,
        estimate: &mut impl FnMut(&S) -> Result<C, E>,
        observe: impl FnMut(&Self, StateId, C),
    ) -> Result<(), SearchError<E>> {
        if self.table.is_quick() {
            return self.expand_at_once(parent, moves, estimate, observe);
        }
        self.list(parent, moves)?;
        self.relax_listed(self.g(parent), estimate, observe)
    }

    /// Works like `expand`, and is quicker where look-ups miss no cache.
    #[inline(always)]
    pub(super) fn expand_at_once<E>(
        &mut self,
        parent: StateId,
        moves: impl IntoIterator<Item = (S, C)>,
        estimate: &mut impl FnMut(&S) -> Result<C, E>,
        mut observe: impl FnMut(&Self, StateId, C),
    ) -> Result<(), SearchError<E>> {
        let (parent_g, mut result) = (self.g(parent), Ok(()));
        // Not `for`: filters and chains compile to far better code when they drive the loop.
        moves.into_iter().for_each(
            #[inline(always)]
            |(state, step)| {
                if result.is_ok() {
                    let child = Child { key: self.table.key(&state), state, step, parent };
                    if let Err(error) = self.relax(child, parent_g, estimate, &mut observe) {
                        result = Err(error);
                    }
                }
            },
        );
        result
    }

    #[inline(always)]
    pub(super) fn list(
        &mut self,
        parent: StateId,
        moves: impl IntoIterator<Item = (S, C)>,
    ) -> Result<(), OutOfMemory> {
        let mut has_room = true;
        moves.into_iter().for_each(
            #[inline(always)]
            |(state, step)| {
                if growth::push(&mut self.children, Child { state, step, parent, key: 0 }).is_err()
                {
                    has_room = false;
                }
            },
        );
        if !has_room {
            self.children.clear();
        }
        has_room.then_some(()).ok_or(OutOfMemory)
    }

    /// Relaxes the moves that are listed, whose parents cost `parent_g`.
    #[inline(always)]
    pub(super) fn relax_listed<E>(
        &mut self,
        parent_g: C,
        estimate: &mut impl FnMut(&S) -> Result<C, E>,
        mut observe: impl FnMut(&Self, StateId, C),
    ) -> Result<(), SearchError<E>> {
        let mut children = std::mem::take(&mut self.children);
        self.table.prepare(&mut children);
        for child in children.drain(..) {
            self.relax(child, parent_g, estimate, &mut observe)?;
        }
        self.children = children;
        Ok(())
    }

    /// Opens the end of a move, if that is the best way to it yet. If `estimate` fails, nothing has
    /// changed.
    #[inline(always)]
    fn relax<E>(
        &mut self,
        Child { state, step, parent, key }: Child<S, C>,
        parent_g: C,
        estimate: &mut impl FnMut(&S) -> Result<C, E>,
        observe: &mut impl FnMut(&Self, StateId, C),
    ) -> Result<(), SearchError<E>> {
        let Some(g) = extended(parent_g, step)? else { return self.set_aside(state, step) };
        let lookup = self.table.find(key, &state).ok_or(SearchError::Numbering)?;
        if let Lookup::Known(id) = lookup
            && self.g(id) <= g
        {
            observe(self, id, g);
            return Ok(());
        }
        let h = valid(estimate(&state).map_err(SearchError::Closure)?)?;
        self.open.make_room()?;
        let info = |is_returned| NodeInfo { g, step, parent, status: Status::Open, is_returned };
        let id = match lookup {
            Lookup::Known(id) => {
                let old = self.table.value_mut(id);
                *old = info(old.is_returned);
                id
            }
            Lookup::New(key) => self.table.insert(key, state, info(false))?,
        };
        self.open.push(g, h, id);
        observe(self, id, g);
        Ok(())
    }

    #[cold]
    fn set_aside<E>(&mut self, state: S, step: C) -> Result<(), SearchError<E>> {
        if !is_wall(step) && self.table.id(&state).is_none() {
            self.overflowed.intern(state, ())?;
        }
        Ok(())
    }

    /// Fails, once no state is open, unless every state in reach has been found.
    pub(super) fn check_exhausted<E>(&self) -> Result<(), SearchError<E>> {
        let is_whole =
            self.overflowed.entries.iter().all(|(state, ())| self.table.id(state).is_some());
        if is_whole { Ok(()) } else { Err(SearchError::Overflow) }
    }

    pub(super) fn parent(&self, id: StateId) -> Option<StateId> {
        Some(self.table.value(id).parent).filter(|&parent| parent != NO_PARENT)
    }

    /// Yields `id`, its parent, and so on to a start.
    pub(super) fn ancestry(&self, id: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// Returns the path to `id`, and its cost.
    ///
    /// That is below g if a state on the way has been improved and not yet expanded again, as an
    /// estimate that is too high allows. So the moves are added up afresh.
    pub(super) fn path(&self, id: StateId) -> Result<(Vec<S>, C), OutOfMemory> {
        let mut ids: SmallVec<[StateId; 64]> = SmallVec::new();
        for id in self.ancestry(id) {
            if ids.len() == ids.capacity() {
                ids.try_reserve(1).map_err(|_| OutOfMemory)?;
            }
            ids.push(id);
        }
        growth::require(path_bytes::<S>(ids.len(), self.table.state(id)))?;
        let states = ids.iter().rev().map(|&id| self.table.state(id).clone()).collect();
        let mut steps = ids.iter().rev().map(|&id| self.table.value(id).step);
        Ok((states, steps.try_fold(C::ZERO, C::checked_add).unwrap_or(self.g(id))))
    }
}

/// Estimates the memory of a path of `len` items of type `T`, whose states are like `end`.
pub(super) fn path_bytes<T>(len: usize, end: &impl Hash) -> usize {
    len.saturating_mul(size_of::<T>() + heap::estimate(end))
}
