//! The states of a best-first search with their ways, the loop that grows them, and what that
//! loop asks of each kind of search.

use super::cost::Extended;
use super::{Child, Cost, Label, OpenList, Status};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{Children, NO_PARENT, StateId};
use crate::engine::store::{
    Found, Numbering, StateTable, StoreError, Stored, Undominated, Unnumbered,
};
use std::hash::Hash;
use std::ops::ControlFlow;

/// States that tie list their moves together until there are this many, so that the cache misses
/// of the look-ups overlap.
const BATCH: usize = 48;
/// A search with fewer states gains nothing from batches, and so keeps the exact size of its front.
const FIRST_BATCHED: StateId = 1 << 12;

/// The part of a best-first search that knows its space and its purpose. The states are `S`, the
/// costs `C`, and the table's numbering `N`.
pub(crate) trait Explorer<S, C: Cost, N> {
    /// What a label keeps of the last move: its cost, or nothing.
    type Step: Copy;
    type Error: From<StoreError>;

    /// Whether the search may have a dominance rule. If not, no code is compiled for one.
    const MAY_DOMINATE: bool = false;

    fn keep_step(step: C) -> Self::Step;

    /// Handles the best open state: stops the search at it, or closes it and relaxes or lists its
    /// moves. After a stop or an error, the next run visits the same state first.
    fn visit(
        &mut self,
        tree: &mut SearchTree<S, C, N, Self::Step>,
        id: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, Self::Error>;

    /// Returns whether states that tie may list their moves together. With no estimate, the moves
    /// of one cannot overtake another. A search that does so cannot be resumed.
    #[inline(always)]
    fn batches(&self) -> bool {
        false
    }

    /// Adds a move to a way that costs `g`.
    fn extend(&self, g: C, step: C) -> Result<Extended<C>, Self::Error>;

    /// Notes a move that is too costly, and whose end is not in the tree.
    fn refuse(&mut self, end: S, budget: &mut Budget<'_>) -> Result<(), Self::Error>;

    /// Returns the estimate of a state, or `None` for a dead end, which is then not stored.
    fn estimate(&mut self, state: &S) -> Result<Option<C>, Self::Error>;

    /// Returns the g and h under which a state goes on the open list.
    #[inline(always)]
    fn priority(&self, g: C, h: C) -> (C, C) {
        (g, h)
    }

    /// Returns whether a closed state is expanded again once it gets a cheaper way. If not, it
    /// becomes [`Status::Outdated`].
    #[inline(always)]
    fn reopens(&self) -> bool {
        true
    }

    /// Notes a state that `is_new`, or else has got a cheaper way.
    fn reached(
        &mut self,
        tree: &SearchTree<S, C, N, Self::Step>,
        id: StateId,
        h: C,
        is_new: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), Self::Error>;

    /// Notes a move that gives its end another way of the same cost.
    #[inline(always)]
    fn tied(
        &mut self,
        _from: StateId,
        _to: StateId,
        _: &mut Budget<'_>,
    ) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Returns the hash of a state's dominance key, or `None` if there is no rule. Under a rule,
    /// states are compared by it alone, and a better way to a state is stored as a new state.
    #[inline(always)]
    fn key_hash(&self, _: &S) -> Option<u64> {
        None
    }

    /// Returns whether two states have the same dominance key.
    fn have_same_key(&self, _: &S, _: &S) -> bool {
        false
    }

    /// Returns whether the first state, on its way, makes the second needless. They share a key.
    fn dominates(&self, _: (&S, &Label<C, Self::Step>), _: (&S, &Label<C, Self::Step>)) -> bool {
        false
    }
}

/// A best-first search in progress. Each label keeps a `Step` of its last move.
#[derive(Clone)]
pub(crate) struct SearchTree<S, C, N = Unnumbered, Step = C> {
    pub(crate) table: StateTable<S, Label<C, Step>, N>,
    /// Moves that are yet to be relaxed. Their parents all have the same g.
    pub(crate) listed: Children<Child<S, C>>,
    /// A state that was improved is on the list more than once. Its best entry comes first, and
    /// the others find it closed.
    open: OpenList<C>,
    /// Under a dominance rule, this takes the place of the table's index.
    undominated: Undominated,
    /// The number of open states.
    front: usize,
    /// The state that was visited last, until the open list has run out.
    current: Option<StateId>,
    /// Whether a closed state has got a cheaper way.
    has_rerouted: bool,
}

impl<S: Clone + Eq + Hash, C: Cost, N: Numbering<S>, Step: Copy> SearchTree<S, C, N, Step> {
    #[inline(always)]
    pub(crate) fn new(table: StateTable<S, Label<C, Step>, N>) -> Self {
        Self {
            table,
            listed: Children::new(),
            open: OpenList::new(),
            undominated: Undominated::default(),
            front: 0,
            current: None,
            has_rerouted: false,
        }
    }

    /// Forgets every state, and keeps the memory.
    pub(crate) fn clear(&mut self, budget: &mut Budget<'_>) {
        self.table.clear(budget);
        self.listed.clear();
        self.open.clear();
        self.undominated.clear();
        (self.front, self.current, self.has_rerouted) = (0, None, false);
    }

    /// Lists a start, which costs `g` to reach. It is a move from no state, so that the code which
    /// relaxes moves is compiled only once.
    pub(crate) fn add_start(
        &mut self,
        start: S,
        g: C,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.listed.add(Child::new(start, g, NO_PARENT), 0, budget)
    }

    /// Visits the open states, best first. Returns the one at which `explorer` stops, or `None`
    /// once no state is open.
    #[inline(always)]
    pub(crate) fn run<E: Explorer<S, C, N, Step = Step>>(
        &mut self,
        explorer: &mut E,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, E::Error> {
        let mut unfinished = self.current;
        loop {
            if !self.joins_batch(explorer) {
                self.relax_listed(explorer, budget)?;
            }
            let Some(id) = unfinished.take().or_else(
                #[inline(always)]
                || self.pop(),
            ) else {
                if self.listed.len() > 0 {
                    continue;
                }
                self.current = None;
                return Ok(None);
            };
            self.current = Some(id);
            match explorer.visit(self, id, budget) {
                Ok(flow) if flow.is_continue() => {}
                flow => {
                    self.listed.clear();
                    return flow.map(|_| Some(id));
                }
            }
        }
    }

    /// Returns whether the next state may list its moves before the listed ones are relaxed.
    #[inline(always)]
    fn joins_batch<E: Explorer<S, C, N>>(&self, explorer: &E) -> bool {
        let listed = self.listed.len();
        listed == 0
            || (explorer.batches()
                && listed < BATCH
                && self.table.len() >= FIRST_BATCHED
                && self.open.has_tie())
    }

    /// Takes the best open state from the open list. While moves are listed, it takes only a tie.
    #[inline(always)]
    fn pop(&mut self) -> Option<StateId> {
        while self.listed.len() == 0 || self.open.has_tie() {
            let id = self.open.pop()?;
            if !self.is_quick() {
                self.table.prefetch(self.open.likely_next());
            }
            if self.table.value(id).is(Status::Open) {
                return Some(id);
            }
        }
        None
    }

    /// Closes an open state.
    #[inline(always)]
    pub(crate) fn close(&mut self, id: StateId) {
        self.table.value_mut(id).set_status(Status::Closed);
        self.front -= 1;
    }

    /// Returns whether moves are best relaxed at once, since their look-ups miss no cache.
    #[inline(always)]
    pub(crate) fn is_quick(&self) -> bool {
        self.table.is_quick()
    }

    #[inline(always)]
    fn relax_listed<E: Explorer<S, C, N, Step = Step>>(
        &mut self,
        explorer: &mut E,
        budget: &mut Budget<'_>,
    ) -> Result<(), E::Error> {
        let mut listed = std::mem::replace(&mut self.listed, Children::new());
        let is_hashed = !self.is_quick();
        if is_hashed {
            self.prefetch(listed.items());
        }
        // Only a batch has moves of several parents, which may differ in depth.
        let first_parent = listed.items().first().map_or(NO_PARENT, |child| child.parent);
        let (g, depth) = self.onward(first_parent);
        let result = listed.try_drain(
            #[inline(always)]
            |child| {
                let depth = if explorer.batches() { self.onward(child.parent).1 } else { depth };
                self.relax(is_hashed.then_some(child.hash), child, g, depth, explorer, budget)
            },
        );
        listed.clear();
        self.listed = listed;
        result
    }

    /// Returns the g of `parent`, and the depth of its children.
    #[inline(always)]
    fn onward(&self, parent: StateId) -> (C, u32) {
        let label = (parent != NO_PARENT).then(|| self.table.value(parent));
        label.map_or((C::ZERO, 0), |label| (label.g, label.depth() + 1))
    }

    /// Hashes `children`, and starts to fetch what their look-ups will read.
    #[inline(never)]
    fn prefetch(&self, children: &mut [Child<S, C>]) {
        for child in &mut *children {
            child.hash = self.table.prefetch_slot(&child.state);
        }
        if self.table.len() > 0 {
            for child in children {
                self.table.prefetch_likely(child.hash);
            }
        }
    }

    /// Opens the end of a move at `depth`, if that is the best way to it yet. If the estimate or
    /// the memory fails, nothing has changed.
    #[inline(always)]
    pub(crate) fn relax<E: Explorer<S, C, N, Step = Step>>(
        &mut self,
        hash: Option<u32>,
        Child { state, step, parent, .. }: Child<S, C>,
        parent_g: C,
        depth: u32,
        explorer: &mut E,
        budget: &mut Budget<'_>,
    ) -> Result<(), E::Error> {
        let g = match explorer.extend(parent_g, step)? {
            Extended::Costs(g) => Some(g),
            Extended::TooCostly => None,
            Extended::Wall => return Ok(()),
        };
        let label = |g| Label::new(g, E::keep_step(step), parent, depth);
        if const { E::MAY_DOMINATE }
            && let Some(hash) = explorer.key_hash(&state)
        {
            let Some(g) = g else { return explorer.refuse(state, budget) };
            return self.relax_undominated(hash, state, label(g), explorer, budget);
        }
        self.table.make_room(budget)?;
        let (place, g) = match (self.table.find(&state, hash)?, g) {
            (Found::Known(id, known), Some(g)) if g < known.g => (Ok(id), g),
            (Found::Known(id, known), Some(g)) if g == known.g => {
                return explorer.tied(parent, id, budget);
            }
            (Found::Known(..), _) => return Ok(()),
            (Found::New(key), Some(g)) => (Err(key), g),
            (Found::New(_), None) => return explorer.refuse(state, budget),
        };
        let Some(h) = explorer.estimate(&state)? else { return Ok(()) };
        self.open.make_room(budget).map_err(StoreError::Limit)?;
        let id = match place {
            Ok(id) => {
                self.reroute(id, state, label(g), explorer.reopens());
                id
            }
            Err(key) => {
                let id =
                    self.table.insert(key, state, label(g), budget).map_err(StoreError::Limit)?;
                self.front += 1;
                id
            }
        };
        let (g, weighted) = explorer.priority(g, h);
        self.open.push(g, weighted, id);
        explorer.reached(self, id, h, place.is_err(), budget)
    }

    /// Gives a state a cheaper way.
    ///
    /// The state itself is replaced too, since it may have a field that `Eq` ignores, such as the
    /// time of arrival. Its moves then follow from the way that it really came.
    #[inline(always)]
    fn reroute(&mut self, id: StateId, state: S, mut label: Label<C, Step>, reopens: bool) {
        let known = self.table.get_mut(id);
        if !known.1.is(Status::Open) {
            self.has_rerouted = true;
            self.front += usize::from(reopens);
            label.set_status(if reopens { Status::Open } else { Status::Outdated });
        }
        (*known.0, *known.1) = (state, label);
    }

    /// Opens a state unless another dominates it, and closes the open states that it dominates.
    fn relax_undominated<E: Explorer<S, C, N, Step = Step>>(
        &mut self,
        key_hash: u64,
        state: S,
        label: Label<C, Step>,
        explorer: &mut E,
        budget: &mut Budget<'_>,
    ) -> Result<(), E::Error> {
        let Self { table, undominated, front, .. } = self;
        undominated.reserve(1, table.len() as usize + 1, budget).map_err(StoreError::Limit)?;
        let group =
            undominated.find(key_hash, |id| explorer.have_same_key(table.state(id), &state));
        // The states that it dominates must stay if it is a dead end, so this takes two passes.
        let mut compared = 0;
        let is_admitted = undominated.sift(group, |id| {
            compared += 1;
            let is_dominated = explorer.dominates(table.get(id), (&state, &label));
            if is_dominated { Stored::Dominates } else { Stored::Stays }
        });
        budget.tick(compared).map_err(StoreError::Limit)?;
        let h = if is_admitted { explorer.estimate(&state)? } else { None };
        let Some(h) = h else { return Ok(()) };
        self.open.make_room(budget).map_err(StoreError::Limit)?;
        let new = table.push(state, label, budget).map_err(StoreError::Limit)?;
        undominated.sift(group, |id| {
            if !explorer.dominates(table.get(new), table.get(id)) {
                return Stored::Stays;
            }
            if table.value(id).is(Status::Open) {
                table.value_mut(id).set_status(Status::Dominated);
                *front -= 1;
            }
            Stored::IsDominated
        });
        undominated.add(group, new);
        *front += 1;
        let (g, weighted) = explorer.priority(label.g, h);
        self.open.push(g, weighted, new);
        explorer.reached(self, new, h, true, budget)
    }

    /// Returns the number of open states.
    #[inline(always)]
    pub(crate) fn front(&self) -> usize {
        self.front
    }

    /// Returns whether a run has stopped at a state, or failed, and so can be resumed.
    pub(crate) fn is_under_way(&self) -> bool {
        self.current.is_some()
    }

    /// Returns whether some way may pass through a state that has since got a cheaper one.
    pub(crate) fn has_rerouted(&self) -> bool {
        self.has_rerouted
    }

    #[inline(always)]
    pub(crate) fn g(&self, id: StateId) -> C {
        self.table.value(id).g
    }

    #[inline(always)]
    pub(crate) fn parent(&self, id: StateId) -> Option<StateId> {
        Some(self.table.value(id).parent).filter(|&parent| parent != NO_PARENT)
    }

    /// Yields the state `end` and its label, then those of its parent, and so on to a start.
    #[inline]
    pub(crate) fn way_back(
        &self,
        end: Option<StateId>,
    ) -> impl Iterator<Item = (&S, &Label<C, Step>)> + Clone {
        let mut id = end.unwrap_or(NO_PARENT);
        std::iter::from_fn(move || {
            let entry = if id == NO_PARENT { return None } else { self.table.get(id) };
            id = entry.1.parent;
            Some(entry)
        })
    }
}
