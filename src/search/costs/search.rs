//! The best-first engine on closures, with every cost checked. All searches in `costs` that go one
//! way are built on it.

use super::{Cost, SearchError};
use crate::engine::best_first::cost::{Extended, extended, is_dead_end, is_wall, valid};
use crate::engine::best_first::{Child, Explorer, Label, SearchTree, Status};
use crate::engine::budget::Budget;
use crate::engine::eq_check::HIDDEN_FIELD;
use crate::engine::graph::StateId;
use crate::engine::memory::{heap, probe};
use crate::engine::store::{Numbering, StateTable, StoreError, Unnumbered};
use std::convert::Infallible;
use std::hash::Hash;
use std::ops::ControlFlow;

/// A search from closures, which can be run again from where it has stopped.
#[derive(Clone)]
pub(super) struct Search<S, C, N = Unnumbered> {
    pub(super) tree: SearchTree<S, C, N>,
    /// States that a path too costly for `C` has led to. A cheaper path may yet reach them.
    overflowed: Vec<S>,
}

/// What to do with the best open state.
pub(super) enum Visit {
    Expand,
    /// Closes it with no expansion.
    Skip,
    /// Ends the run, and leaves it open.
    Stop,
}

impl Visit {
    #[inline(always)]
    pub(super) fn stop_if(is_wanted: bool) -> Self {
        if is_wanted { Self::Stop } else { Self::Expand }
    }
}

/// Why a run has ended.
pub(super) enum Stop {
    At(StateId),
    Paused,
    Exhausted,
}

/// The settings of a run, and who watches its moves.
pub(super) struct Options<W> {
    /// The run pauses when it has used these up.
    pub(super) expansions: u64,
    /// Whether states that tie may be expanded together. See [`Explorer::batches`].
    pub(super) batches: bool,
    pub(super) watcher: W,
}

impl Options<()> {
    pub(super) const PLAIN: Self = Self { expansions: u64::MAX, batches: false, watcher: () };
}

/// Sees each move that gives a state a way as cheap as any before.
pub(super) trait Watcher {
    /// `from` is `NO_PARENT` for a start.
    fn note(
        &mut self,
        from: StateId,
        to: StateId,
        is_tie: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError>;
}

impl Watcher for () {
    #[inline(always)]
    fn note(
        &mut self,
        _: StateId,
        _: StateId,
        _: bool,
        _: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        Ok(())
    }
}

/// Returns the estimate of Dijkstra's algorithm.
#[inline(always)]
pub(super) fn no_estimate<S, C: Cost>(_: &S) -> Result<C, Infallible> {
    Ok(C::ZERO)
}

impl<S: Clone + Eq + Hash, C: Cost, N: Numbering<S>> Search<S, C, N> {
    #[inline(always)]
    pub(super) fn new(table: StateTable<S, Label<C, C>, N>) -> Self {
        Self { tree: SearchTree::new(table), overflowed: Vec::new() }
    }

    pub(super) fn clear(&mut self, budget: &mut Budget<'_>) {
        self.tree.clear(budget);
        budget.release(self.overflowed.drain(..).map(|state| heap::of_state(&state)).sum());
    }

    /// Adds a start, which costs `g` to reach.
    pub(super) fn add_start(
        &mut self,
        start: S,
        g: C,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        Ok(self.tree.add_start(start, g, budget)?)
    }

    /// Shows `visit` each open state with its g, best first, until that stops the run.
    #[inline(always)]
    pub(super) fn run<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        successors: impl FnMut(&S) -> Result<I, E>,
        estimate: impl FnMut(&S) -> Result<C, E>,
        visit: impl FnMut(StateId, &S, C) -> Result<Visit, SearchError<E>>,
        options: &mut Options<impl Watcher>,
        budget: &mut Budget<'_>,
    ) -> Result<Stop, SearchError<E>> {
        let overflowed = &mut self.overflowed;
        let closures = &mut Closures { successors, estimate, visit, options, overflowed };
        Ok(match self.tree.run(closures, budget)? {
            Some(id) if self.tree.table.value(id).is(Status::Open) => Stop::At(id),
            Some(_) => Stop::Paused,
            None => Stop::Exhausted,
        })
    }

    /// Fails, once no state is open, unless every state in reach has been found.
    pub(super) fn check_exhausted<E>(&self) -> Result<(), SearchError<E>> {
        let is_whole = self.overflowed.iter().all(|state| self.tree.table.id(state).is_some());
        if is_whole { Ok(()) } else { Err(SearchError::Overflow) }
    }

    /// Returns the path to `id`, and the sum of the costs of its moves.
    pub(super) fn path(
        &self,
        id: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(Vec<S>, C), StoreError> {
        let way_back = self.tree.way_back(Some(id));
        let mut path = vec_for_path(way_back.clone().count(), self.tree.table.state(id), budget)?;
        path.extend(way_back.clone().map(|(state, _)| state.clone()));
        path.reverse();
        let mut steps = way_back.map(|(_, label)| label.step);
        let sum = self.is_rerouted(id).then(|| steps.try_fold(C::ZERO, C::checked_add));
        Ok((path, sum.flatten().unwrap_or(self.tree.g(id))))
    }

    /// Returns whether a state on the way to `id` has got a cheaper way, which the next state on
    /// it has not taken over. An estimate that is too high allows that.
    fn is_rerouted(&self, id: StateId) -> bool {
        let is_stale = |label: &Label<C, C>| {
            let before = self.tree.way_back(Some(label.parent)).next();
            before.is_some_and(|(_, before)| before.g.checked_add(label.step) != Some(label.g))
        };
        self.tree.has_rerouted() && self.tree.way_back(Some(id)).any(|(_, label)| is_stale(label))
    }

    /// Returns the path to `id` and its cost, as `successors` gives them from the start on.
    ///
    /// That is the stored path, unless a state on it was replaced by an equal one after it was
    /// expanded. The later states may then differ in a field that `Eq` ignores.
    pub(super) fn replayed_path<I: IntoIterator<Item = (S, C)>, E>(
        &self,
        id: StateId,
        successors: &mut dyn FnMut(&S) -> Result<I, E>,
        budget: &mut Budget<'_>,
    ) -> Result<(Vec<S>, C), SearchError<E>> {
        let (mut path, mut cost) = self.path(id, budget)?;
        if self.is_rerouted(id) {
            cost = C::ZERO;
            for index in 1..path.len() {
                let moves = successors(&path[index - 1]).map_err(SearchError::Closure)?;
                let (next, step) = cheapest_move(moves, &path[index]).expect(HIDDEN_FIELD);
                (path[index], cost) = (next, cost.checked_add(step).ok_or(SearchError::Overflow)?);
            }
        }
        Ok((path, cost))
    }
}

/// Estimates the memory of a path of `len` items of type `T`, whose states are like `end`.
pub(super) fn path_bytes<T>(len: usize, end: &(impl Clone + Hash)) -> usize {
    len.saturating_mul(size_of::<T>() + heap::of_state(end))
}

/// Returns a vector for a path of `len` states like `end`, if the system has room for them.
pub(super) fn vec_for_path<S: Clone + Hash>(
    len: usize,
    end: &S,
    budget: &mut Budget<'_>,
) -> Result<Vec<S>, StoreError> {
    let bytes = path_bytes::<S>(len, end);
    budget.scope(|budget| budget.reserve_bytes(bytes))?;
    probe(bytes)?;
    Ok(Vec::with_capacity(len))
}

pub(super) fn is_move<C: Cost>(step: C) -> bool {
    valid::<C, ()>(step).is_ok() && !is_wall(step)
}

/// Returns the cheapest of those `moves` that lead to `end`.
pub(super) fn cheapest_move<S: Eq, C: Cost>(
    moves: impl IntoIterator<Item = (S, C)>,
    end: &S,
) -> Option<(S, C)> {
    let moves = moves.into_iter().filter(|(to, step)| to == end && is_move(*step));
    moves.reduce(|least, next| if next.1 < least.1 { next } else { least })
}

struct Closures<'s, S, Successors, Estimate, Visitor, W> {
    successors: Successors,
    estimate: Estimate,
    visit: Visitor,
    options: &'s mut Options<W>,
    overflowed: &'s mut Vec<S>,
}

impl<S, C, N, I, E, Successors, Estimate, Visitor, W> Explorer<S, C, N>
    for Closures<'_, S, Successors, Estimate, Visitor, W>
where
    S: Clone + Eq + Hash,
    C: Cost,
    N: Numbering<S>,
    I: IntoIterator<Item = (S, C)>,
    Successors: FnMut(&S) -> Result<I, E>,
    Estimate: FnMut(&S) -> Result<C, E>,
    Visitor: FnMut(StateId, &S, C) -> Result<Visit, SearchError<E>>,
    W: Watcher,
{
    type Step = C;
    type Error = SearchError<E>;

    #[inline(always)]
    fn keep_step(step: C) -> C {
        step
    }

    #[inline(always)]
    fn visit(
        &mut self,
        tree: &mut SearchTree<S, C, N>,
        id: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, SearchError<E>> {
        let (state, &label) = tree.table.get(id);
        // The state is closed already if an earlier run has ended before its expansion was done.
        if label.is(Status::Open) {
            match (self.visit)(id, state, label.g)? {
                Visit::Stop => return Ok(ControlFlow::Break(())),
                Visit::Expand => tree.close(id),
                Visit::Skip => {
                    tree.close(id);
                    return Ok(ControlFlow::Continue(()));
                }
            }
        }
        let Some(left) = self.options.expansions.checked_sub(1) else {
            return Ok(ControlFlow::Break(()));
        };
        self.options.expansions = left;
        let moves = (self.successors)(tree.table.state(id)).map_err(SearchError::Closure)?;
        let mut result = Ok(());
        // Filters and chains compile to far better code under `for_each` than under `for`.
        if tree.is_quick() {
            moves.into_iter().for_each(
                #[inline(always)]
                |(state, step)| {
                    if result.is_ok()
                        && let child = Child::new(state, step, id)
                        && let Err(error) = tree.relax(None, child, label.g, 0, self, budget)
                    {
                        result = Err(error);
                    }
                },
            );
        } else {
            let children = moves.into_iter().map(
                #[inline(always)]
                |(state, step)| {
                    // The run may stop before the move is relaxed.
                    if let Err(error) = valid(step) {
                        result = Err(error);
                    }
                    Child::new(state, step, id)
                },
            );
            tree.listed.extend(children, budget).map_err(StoreError::Limit)?;
        }
        result.map(ControlFlow::Continue)
    }

    #[inline(always)]
    fn batches(&self) -> bool {
        self.options.batches
    }

    #[inline(always)]
    fn extend(&self, g: C, step: C) -> Result<Extended<C>, SearchError<E>> {
        extended(g, step)
    }

    #[cold]
    fn refuse(&mut self, end: S, budget: &mut Budget<'_>) -> Result<(), SearchError<E>> {
        let stored = budget.reserve_heap(heap::of_state(&end));
        stored.and_then(|()| budget.push(self.overflowed, end)).map_err(|_| SearchError::Memory)
    }

    #[inline(always)]
    fn estimate(&mut self, state: &S) -> Result<Option<C>, SearchError<E>> {
        let h = valid((self.estimate)(state).map_err(SearchError::Closure)?)?;
        Ok(if is_dead_end(h) { None } else { Some(h) })
    }

    #[inline(always)]
    fn reached(
        &mut self,
        tree: &SearchTree<S, C, N>,
        id: StateId,
        _: C,
        _: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), SearchError<E>> {
        if const { size_of::<W>() > 0 } {
            self.options.watcher.note(tree.table.value(id).parent, id, false, budget)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn tied(
        &mut self,
        from: StateId,
        to: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(), SearchError<E>> {
        Ok(self.options.watcher.note(from, to, true, budget)?)
    }
}
