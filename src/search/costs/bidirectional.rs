//! Dijkstra's algorithm from both ends.
//!
//! The sides take turns. Whenever one lowers the cost of a state that the other has seen, the two
//! ways join into a path. The first such path need not be the cheapest: the search ends only when
//! the least open costs of the two sides add up to as much as the best path. The sides share one
//! table, so that one look-up serves both.
//!
//! The answer rests on the two closures listing the same moves. That is tested along the path, and
//! on a sample of the states of each side.

use super::search::{cheapest_move, is_move, vec_for_path};
use super::{Cost, SearchError};
use crate::engine::best_first::OpenList;
use crate::engine::best_first::cost::{Extended, extended, has_radix_key};
use crate::engine::budget::Budget;
use crate::engine::budget::memory::MemoryAccount;
use crate::engine::graph::{NO_PARENT, StateId};
use crate::engine::impl_debug;
use crate::engine::store::{Found, StateTable, StoreError};
use std::hash::Hash;

const FORWARD: usize = 0;
const BACKWARD: usize = 1;
/// The largest batch of states that one side expands.
const MAX_BATCH: usize = 32;
/// A side's batch has one place for this number of states that the side has seen.
const STATES_PER_PLACE: usize = 64;
/// Each state that had to be opened again takes this number off the states seen, and so shrinks
/// the batch.
const REOPENING_PENALTY: usize = 64;
/// The number of extra states whose moves a kept search tests over its first queries.
const TEST_CREDIT: usize = 8192;
/// The most moves of one sampled state that are tested.
const SAMPLED_MOVES: usize = 8;

/// Finds a cheapest path to one goal, by Dijkstra's algorithm from both ends.
///
/// It is one query of [`BothEnds::find`], which describes the arguments.
///
/// ```
/// use searchspace::costs::dijkstra_bidirectional;
///
/// let successors = |&n: &i32| [(n + 1, 2), (n + 5, 7)];
/// let predecessors = |&n: &i32| [(n - 1, 2), (n - 5, 7)];
/// let found = dijkstra_bidirectional(&0, &15, successors, predecessors)?;
/// assert_eq!(found, Some((vec![0, 5, 10, 15], 21)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// As for `BothEnds::find`.
pub fn dijkstra_bidirectional<S, C, I, J>(
    start: &S,
    goal: &S,
    successors: impl FnMut(&S) -> I,
    predecessors: impl FnMut(&S) -> J,
) -> Result<Option<(Vec<S>, C)>, SearchError>
where
    S: Clone + Eq + Hash,
    C: Cost,
    I: IntoIterator<Item = (S, C)>,
    J: IntoIterator<Item = (S, C)>,
{
    BothEnds { test_credit: 0, ..BothEnds::new() }.find(start, goal, successors, predecessors)
}

/// Dijkstra's algorithm from both ends, for one query after another in the same memory.
///
/// On a map it expands about half as many states as a search from one end, and on a space that
/// branches, far fewer. It prepares nothing, so the moves may change between queries. If they do
/// not, [`Landmarks`](super::Landmarks) are faster.
///
/// ```
/// use searchspace::costs::BothEnds;
///
/// let ring = |&at: &usize| [((at + 1) % 100, 1.5), ((at + 99) % 100, 1.5)];
/// let mut search = BothEnds::new().numbered(100, |&at| at);
/// assert_eq!(search.find(&1, &99, ring, ring)?, Some((vec![1, 0, 99], 3.0)));
/// assert_eq!(search.find(&7, &8, ring, ring)?, Some((vec![7, 8], 1.5)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone)]
#[doc(alias = "bidirectional")]
pub struct BothEnds<S, C: Copy, N = fn(&S) -> usize> {
    table: StateTable<S, Labels<C>, Option<N>>,
    /// The memory that the search holds between calls.
    account: MemoryAccount,
    open: [OpenList<C>; 2],
    /// How many states each side has seen.
    seen: [usize; 2],
    reopened: usize,
    /// Where the cheapest path so far joins, and its cost.
    best: Option<(StateId, C)>,
    has_overflowed: bool,
    test_credit: usize,
}

/// What each side knows of a state. Packed, it leaves no gap beside a state of four bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Labels<C: Copy> {
    g: [C; 2],
    parent: [StateId; 2],
    mark: [Mark; 2],
}

impl<C: Cost> Labels<C> {
    const UNSEEN: Self = Self { g: [C::ZERO; 2], parent: [NO_PARENT; 2], mark: [Mark::Unseen; 2] };
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mark {
    Unseen,
    /// Only a path too costly for its type has led to it.
    Overflowed,
    Open,
    Closed,
}

/// A state that has left the open list, with the moves that are yet to be relaxed.
struct Taken<C, I: Iterator> {
    id: StateId,
    g: C,
    next: Option<I::Item>,
    rest: I,
}

impl<S: Clone + Eq + Hash, C: Cost> BothEnds<S, C> {
    /// Creates a search that keeps its states in a hash table.
    pub fn new() -> Self {
        Self::with_numbering(None, TEST_CREDIT)
    }
}

impl<S: Clone + Eq + Hash, C: Cost> Default for BothEnds<S, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BothEnds<S, C, N> {
    fn with_numbering(numbering: Option<(usize, N)>, test_credit: usize) -> Self {
        let open = [OpenList::new(), OpenList::new()];
        Self {
            table: StateTable::numbered(numbering),
            account: MemoryAccount::default(),
            open,
            seen: [0; 2],
            reopened: 0,
            best: None,
            has_overflowed: false,
            test_credit,
        }
    }

    /// Makes a search that looks its states up in an array, as
    /// [`BestFirst::numbered`](super::BestFirst::numbered) does. It is faster, and gives the same
    /// answers.
    #[must_use]
    pub fn numbered<M: Fn(&S) -> usize>(self, count: usize, number: M) -> BothEnds<S, C, M> {
        BothEnds::with_numbering(Some((count, number)), self.test_credit)
    }

    /// Finds a cheapest path from `start` to `goal`, and its cost, or `None` if there is none.
    /// Forgetting the last query takes time in proportion to its work.
    ///
    /// You promise that the closures list the same moves: `predecessors(to)` has `(from, cost)`
    /// exactly when `successors(from)` has `(to, cost)`. So pass one closure twice only if every
    /// move can be made backwards at the same cost.
    ///
    /// # Errors
    /// As for [`dijkstra`](crate::dijkstra); and [`SearchError::Predecessors`] if a move breaks that
    /// promise. Each query tests the moves of its path, and a sample of the other moves between
    /// states that it has reached. A one-way move elsewhere can make the answer wrong.
    pub fn find<I: IntoIterator<Item = (S, C)>, J: IntoIterator<Item = (S, C)>>(
        &mut self,
        start: &S,
        goal: &S,
        successors: impl FnMut(&S) -> I,
        predecessors: impl FnMut(&S) -> J,
    ) -> Result<Option<(Vec<S>, C)>, SearchError> {
        let mut budget = Budget::resume(self.account);
        let found = self.answer(start, goal, successors, predecessors, &mut budget);
        self.account = budget.suspend();
        found
    }

    fn answer<I: IntoIterator<Item = (S, C)>, J: IntoIterator<Item = (S, C)>>(
        &mut self,
        start: &S,
        goal: &S,
        mut successors: impl FnMut(&S) -> I,
        mut predecessors: impl FnMut(&S) -> J,
        budget: &mut Budget<'_>,
    ) -> Result<Option<(Vec<S>, C)>, SearchError> {
        self.table.clear(budget);
        self.open.iter_mut().for_each(OpenList::clear);
        (self.seen, self.reopened, self.best, self.has_overflowed) = ([0; 2], 0, None, false);
        self.relax::<FORWARD>(start.clone(), C::ZERO, NO_PARENT, budget)?;
        self.relax::<BACKWARD>(goal.clone(), C::ZERO, NO_PARENT, budget)?;
        let has_ended = self.search(&mut successors, &mut predecessors, budget)?;
        // Only numbers can be set aside as too costly: see `extended`.
        if self.has_overflowed && (self.best.is_none() || !has_radix_key::<C>()) {
            return Err(SearchError::Overflow);
        }
        let is_exhausted = [FORWARD, BACKWARD]
            .map(|side| self.best.is_none() && has_ended[side] && !self.has_set_aside(side));
        // The start's side alone needs no promise.
        if is_exhausted[FORWARD] {
            return Ok(None);
        }
        let (successors, predecessors) = (&mut successors, &mut predecessors);
        if !(self.is_sample_mirrored(FORWARD, successors, predecessors)
            && self.is_sample_mirrored(BACKWARD, predecessors, successors))
        {
            return Err(SearchError::Predecessors);
        }
        match self.best {
            Some((middle, _)) => self.join(middle, successors, predecessors, budget).map(Some),
            None if is_exhausted[BACKWARD] => Ok(None),
            None => Err(SearchError::Overflow),
        }
    }

    /// Searches until the answer is known. Returns, for each side, whether it has run out of states.
    fn search<I: IntoIterator<Item = (S, C)>, J: IntoIterator<Item = (S, C)>>(
        &mut self,
        successors: &mut impl FnMut(&S) -> I,
        predecessors: &mut impl FnMut(&S) -> J,
        budget: &mut Budget<'_>,
    ) -> Result<[bool; 2], SearchError> {
        let (mut ahead, mut behind) = (Vec::new(), Vec::new());
        self.take_turn::<FORWARD, _>(&mut ahead, successors, budget)?;
        self.take_turn::<BACKWARD, _>(&mut behind, predecessors, budget)?;
        while let (Some(front), Some(back)) = (ahead.first(), behind.first())
            && !self.is_unbeatable(front.g, back.g)
        {
            // The smaller side goes, which pays where one end has few moves.
            if self.seen[FORWARD] <= self.seen[BACKWARD] {
                self.take_turn::<FORWARD, _>(&mut ahead, successors, budget)?;
            } else {
                self.take_turn::<BACKWARD, _>(&mut behind, predecessors, budget)?;
            }
        }
        // If costs have overflowed on the goal's side, only the start's side can show "no path".
        let is_alone = self.best.is_none() && !self.has_overflowed && self.has_set_aside(BACKWARD);
        while is_alone && !ahead.is_empty() && self.best.is_none() {
            self.take_turn::<FORWARD, _>(&mut ahead, successors, budget)?;
        }
        Ok([ahead.is_empty(), behind.is_empty()])
    }

    #[inline(always)]
    fn is_unbeatable(&self, ahead: C, behind: C) -> bool {
        let Some((_, best)) = self.best else { return false };
        ahead.checked_add(behind).map_or(has_radix_key::<C>(), |least| least >= best)
    }

    /// Expands the states of `batch`, and fills it with the side's cheapest open states.
    ///
    /// The moves of a batch are read together, so that the waits for a large graph's memory overlap.
    /// The price is that a state may be expanded too early, and then has to be opened again.
    fn take_turn<const SIDE: usize, I: IntoIterator<Item = (S, C)>>(
        &mut self,
        batch: &mut Vec<Taken<C, I::IntoIter>>,
        moves: &mut impl FnMut(&S) -> I,
        budget: &mut Budget<'_>,
    ) -> Result<(), SearchError> {
        for Taken { id, g, mut next, mut rest } in batch.drain(..) {
            while let Some((child, step)) = next {
                match extended(g, step)? {
                    Extended::Costs(g) => self.relax::<SIDE>(child, g, id, budget)?,
                    Extended::Wall => {}
                    Extended::TooCostly => self.set_aside(SIDE, child, budget)?,
                }
                next = rest.next();
            }
        }
        let credit = self.seen[SIDE].saturating_sub(REOPENING_PENALTY * self.reopened);
        let (mut ids, mut len) = ([0; MAX_BATCH], 0);
        while len < (credit / STATES_PER_PLACE).clamp(1, MAX_BATCH)
            && let Some(id) = self.open[SIDE].pop()
        {
            // A state that was improved is on the list more than once.
            let mark = &mut self.table.value_mut(id).mark[SIDE];
            ids[len] = id;
            len += usize::from(std::mem::replace(mark, Mark::Closed) == Mark::Open);
        }
        batch.extend(ids[..len].iter().map(|&id| {
            let mut rest = moves(self.table.state(id)).into_iter();
            Taken { id, g: self.table.value(id).g[SIDE], next: rest.next(), rest }
        }));
        Ok(())
    }

    #[inline(always)]
    fn relax<const SIDE: usize>(
        &mut self,
        state: S,
        g: C,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        let open = |mut labels: Labels<C>| {
            (labels.g[SIDE], labels.parent[SIDE], labels.mark[SIDE]) = (g, parent, Mark::Open);
            labels
        };
        self.table.make_room(budget)?;
        let id = match self.table.find(&state, None)? {
            Found::New(key) => {
                self.seen[SIDE] += 1;
                self.table.insert(key, state, open(Labels::UNSEEN), budget)?
            }
            Found::Known(id, labels) => {
                let is_known = labels.mark[SIDE] >= Mark::Open;
                if is_known & ({ labels.g[SIDE] } <= g) {
                    return Ok(());
                }
                let labels = self.table.value_mut(id);
                self.seen[SIDE] += usize::from(!is_known);
                self.reopened += usize::from(labels.mark[SIDE] == Mark::Closed);
                *labels = open(*labels);
                if labels.mark[1 - SIDE] >= Mark::Open {
                    match g.checked_add(labels.g[1 - SIDE]) {
                        Some(cost) if self.best.is_some_and(|(_, best)| best <= cost) => {}
                        Some(cost) => self.best = Some((id, cost)),
                        None => self.has_overflowed = true,
                    }
                }
                id
            }
        };
        self.open[SIDE].make_room(budget)?;
        self.open[SIDE].push(g, C::ZERO, id);
        Ok(())
    }

    #[cold]
    fn set_aside(
        &mut self,
        side: usize,
        state: S,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        let id = self.table.intern(state, Labels::UNSEEN, budget)?;
        let labels = self.table.value_mut(id);
        if labels.mark[side] == Mark::Unseen {
            labels.mark[side] = Mark::Overflowed;
        }
        Ok(())
    }

    fn has_set_aside(&self, side: usize) -> bool {
        self.table.iter().any(|(_, labels)| labels.mark[side] == Mark::Overflowed)
    }

    /// Yields `id`, its parent, and so on to the side's end.
    fn ancestry(&self, side: usize, id: StateId) -> impl Iterator<Item = StateId> {
        let parent = move |&id: &StateId| Some(self.table.value(id).parent[side]);
        std::iter::successors(Some(id), move |id| parent(id).filter(|&id| id != NO_PARENT))
    }

    /// Returns whether `opposite` lists the moves of a sample of a side's states.
    fn is_sample_mirrored<I: IntoIterator<Item = (S, C)>, J: IntoIterator<Item = (S, C)>>(
        &mut self,
        side: usize,
        moves: &mut dyn FnMut(&S) -> I,
        opposite: &mut dyn FnMut(&S) -> J,
    ) -> bool {
        // The sides take turns, so this side's states are about half of the first `len`.
        let len = (self.table.len() as usize).min(2 * self.seen[side]);
        let credit = len.min(self.test_credit.div_ceil(2));
        self.test_credit -= credit;
        // The sample is a shrinking share of the work.
        let size = credit + len.isqrt() / 3 + if self.best.is_some() { 8 } else { 64 };
        let sample = (0..len as StateId).step_by(len.div_ceil(size)).map(|id| self.table.get(id));
        sample.filter(|(_, labels)| labels.mark[side] == Mark::Closed).all(|(state, _)| {
            let moves = moves(state).into_iter().filter(|(to, step)| to != state && is_move(*step));
            // The search may have ended before it followed these moves.
            let moves = moves.filter(|(to, _)| self.table.id(to).is_some());
            moves.take(SAMPLED_MOVES).all(|(to, step)| {
                cheapest_move(opposite(&to), state).is_some_and(|(_, back)| is_at_most(back, step))
            })
        })
    }

    /// Returns the path through `middle`, if both closures list its moves. Its cost is added up
    /// from the start, so that floats round as they do in the other searches.
    fn join<I: IntoIterator<Item = (S, C)>, J: IntoIterator<Item = (S, C)>>(
        &self,
        middle: StateId,
        successors: &mut dyn FnMut(&S) -> I,
        predecessors: &mut dyn FnMut(&S) -> J,
        budget: &mut Budget<'_>,
    ) -> Result<(Vec<S>, C), SearchError> {
        let len = self.ancestry(FORWARD, middle).chain(self.ancestry(BACKWARD, middle)).count() - 1;
        let state = |id| self.table.state(id).clone();
        let mut path = vec_for_path(len, self.table.state(middle), budget)?;
        path.extend(self.ancestry(FORWARD, middle).map(state));
        path.reverse();
        path.extend(self.ancestry(BACKWARD, middle).skip(1).map(state));
        let mut cost = C::ZERO;
        for index in 1..len {
            let (from, to) = (&path[index - 1], &path[index]);
            let moves =
                cheapest_move(successors(from), to).zip(cheapest_move(predecessors(to), from));
            let ((next, step), _) = moves
                .filter(|&((_, step), (_, back))| is_at_most(step, back) && is_at_most(back, step))
                .ok_or(SearchError::Predecessors)?;
            // The state that the move really gives may differ in a field that `Eq` ignores.
            (path[index], cost) = (next, cost.checked_add(step).ok_or(SearchError::Overflow)?);
        }
        Ok((path, cost))
    }
}

fn is_at_most<C: Cost>(left: C, right: C) -> bool {
    left.below_rounding() <= right
}

impl_debug!([S, C: Copy, N] BothEnds<S, C, N>: seen);
