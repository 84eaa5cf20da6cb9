//! All best paths, kept as the acyclic graph of the moves that lie on one. It serves
//! `ShortestPaths` and `CheapestPaths`.
//!
//! A search notes every best way into every state in [`Ways`]. A [`PathGraph`] then keeps only the
//! part that leads to a goal.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::memory::SegmentedVec;

/// Ends a list of moves.
const NO_MOVE: u32 = u32::MAX;
/// The place of a state that the walk back from the goals has not met.
const UNSEEN: u32 = u32::MAX;
/// The place of a state that waits for the states before it.
const PENDING: u32 = u32::MAX - 1;

/// For each state of a search, the last moves of its best ways. A start has none.
pub(super) struct Ways {
    /// The newest move into each state.
    newest: SegmentedVec<u32>,
    moves: SegmentedVec<Move>,
}

#[derive(Clone, Copy)]
struct Move {
    from: StateId,
    /// The move into the same state that was added before.
    earlier: u32,
}

impl Ways {
    pub(super) fn new() -> Self {
        Self { newest: SegmentedVec::new(), moves: SegmentedVec::new() }
    }

    /// Forgets the ways into a state, which is known or the next to be.
    #[inline]
    pub(super) fn reset(&mut self, state: StateId, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if state == self.newest.len() {
            return self.newest.push(NO_MOVE, budget);
        }
        self.newest[state] = NO_MOVE;
        Ok(())
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        from: StateId,
        to: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let earlier = std::mem::replace(&mut self.newest[to], self.moves.len());
        self.moves.push(Move { from, earlier }, budget)
    }

    /// Yields the start of each move into `state`.
    fn parents(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let get = |index| (index != NO_MOVE).then(|| self.moves[index]);
        let moves = std::iter::successors(get(self.newest[state]), move |last| get(last.earlier));
        moves.map(|step| step.from)
    }
}

/// The states and moves that lie on the paths. A state's *place* is its index in `states`.
#[derive(Clone)]
pub(super) struct PathGraph<S> {
    /// Each state comes after those that lead to it.
    states: Vec<S>,
    shape: Shape,
}

/// The part of a path graph that does not depend on the type of its states.
#[derive(Clone, Default)]
struct Shape {
    /// The places of the distinct parents of the first state, then of the second, and so on.
    parents: Vec<u32>,
    /// For each state, where its parents end.
    ends: Vec<u32>,
    goals: Vec<u32>,
    count: Option<u128>,
}

/// How several moves between the same two states count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Parallel {
    AsOne,
    /// Each makes a path of its own. The ways must lead from lower ids to higher ones.
    Apart,
}

impl<S: Clone> PathGraph<S> {
    /// Keeps the ways to `goals`, and copies their states. Returns `None` if they have a cycle.
    pub(super) fn new<'s>(
        ways: &Ways,
        goals: &[StateId],
        parallel: Parallel,
        state: impl Fn(StateId) -> &'s S,
        heap_bytes: impl Fn(&S) -> usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Self>, Limit>
    where
        S: 's,
    {
        let Some((ids, shape)) = Shape::new(ways, goals, parallel, budget)? else {
            return Ok(None);
        };
        let mut states = Vec::new();
        budget.grow(&mut states, ids.len())?;
        for id in ids {
            budget.reserve_heap(heap_bytes(state(id)))?;
            states.push(state(id).clone());
        }
        Ok(Some(Self { states, shape }))
    }

    /// Yields each distinct list of states that is a path, from a start to a goal.
    pub(super) fn paths(&self) -> impl Iterator<Item = Vec<S>> {
        let mut goals = self.shape.goals.iter();
        // From a goal back: each state, with its parents that are yet to be tried.
        let mut stack: Vec<(u32, &[u32])> = Vec::new();
        std::iter::from_fn(move || {
            loop {
                let place = match stack.last_mut() {
                    None => *goals.next()?,
                    Some((_, untried)) => match untried.split_off_first() {
                        Some(&parent) => parent,
                        None => {
                            stack.pop();
                            continue;
                        }
                    },
                };
                let parents = self.shape.parents_of(place);
                stack.push((place, parents));
                if parents.is_empty() {
                    let states = stack.iter().rev().map(|&(place, _)| &self.states[place as usize]);
                    return Some(states.cloned().collect());
                }
            }
        })
    }
}

impl<S> PathGraph<S> {
    /// Returns the number of paths, or `None` if it does not fit.
    pub(super) fn count(&self) -> Option<u128> {
        self.shape.count
    }

    pub(super) fn states(&self) -> impl Iterator<Item = &S> {
        self.states.iter()
    }

    /// Yields each pair of states that a move joins, as `(from, to)`.
    pub(super) fn edges(&self) -> impl Iterator<Item = (&S, &S)> {
        self.states.iter().zip(0..).flat_map(move |(to, place)| {
            self.shape.parents_of(place).iter().map(move |&from| (&self.states[from as usize], to))
        })
    }
}

impl Shape {
    /// Also returns the id of the state at each place.
    fn new(
        ways: &Ways,
        goals: &[StateId],
        parallel: Parallel,
        budget: &mut Budget<'_>,
    ) -> Result<Option<(Vec<StateId>, Self)>, Limit> {
        let mut places = Vec::new();
        if !goals.is_empty() {
            budget.grow(&mut places, ways.newest.len() as usize)?;
            places.resize(ways.newest.len() as usize, UNSEEN);
        }
        let Some(mut ids) = leading_to(goals, ways, &mut places, budget)? else { return Ok(None) };
        if parallel == Parallel::Apart {
            // A breadth-first search numbers its states nearest first.
            ids.sort_unstable();
            ids.iter().zip(0..).for_each(|(&id, place)| places[id as usize] = place);
        }

        let (mut shape, mut counts) = (Self::default(), Vec::new());
        let mut parents = Vec::new();
        let sum = |places: &[u32], counts: &[Option<u128>]| {
            places.iter().try_fold(0u128, |sum, &place| sum.checked_add(counts[place as usize]?))
        };
        for &id in &ids {
            ways.parents(id)
                .try_for_each(|from| budget.push(&mut parents, places[from as usize]))?;
            budget.tick(parents.len())?;
            parents.sort_unstable();
            let count_apart = sum(&parents, &counts);
            parents.dedup();
            let count = match parallel {
                _ if parents.is_empty() => Some(1),
                Parallel::Apart => count_apart,
                Parallel::AsOne => sum(&parents, &counts),
            };
            budget.push(&mut counts, count)?;
            parents.drain(..).try_for_each(|parent| budget.push(&mut shape.parents, parent))?;
            budget.push(&mut shape.ends, shape.parents.len() as u32)?;
        }
        goals.iter().try_for_each(|&goal| budget.push(&mut shape.goals, places[goal as usize]))?;
        shape.count = sum(&shape.goals, &counts);
        Ok(Some((ids, shape)))
    }

    fn parents_of(&self, place: u32) -> &[u32] {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.parents[start as usize..self.ends[place as usize] as usize]
    }
}

/// Lists the states on the ways to `goals`, each after its parents, and gives them their `places`.
/// It is a depth-first search back from the goals, which returns `None` if it finds a cycle.
fn leading_to(
    goals: &[StateId],
    ways: &Ways,
    places: &mut [u32],
    budget: &mut Budget<'_>,
) -> Result<Option<Vec<StateId>>, Limit> {
    let (mut ids, mut stack) = (Vec::new(), Vec::new());
    goals.iter().try_for_each(|&goal| budget.push(&mut stack, goal))?;
    while let Some(&id) = stack.last() {
        budget.tick(1)?;
        match places[id as usize] {
            UNSEEN => {
                places[id as usize] = PENDING;
                for parent in ways.parents(id) {
                    match places[parent as usize] {
                        UNSEEN => budget.push(&mut stack, parent)?,
                        PENDING => return Ok(None),
                        _ => {}
                    }
                }
            }
            PENDING => {
                places[id as usize] = ids.len() as u32;
                budget.push(&mut ids, id)?;
            }
            _ => _ = stack.pop(),
        }
    }
    Ok(Some(ids))
}
