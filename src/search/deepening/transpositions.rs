//! The transposition table of iterative deepening: the least g at which each state has been met,
//! for as long as the states are few.

use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, NO_PARENT, StateId};
use crate::engine::memory::SegmentedVec;
use crate::engine::store::HashedRegistry;
use crate::{Limit, Limits};
use std::hash::Hash;

/// The most states in the table. That is enough for the 8-puzzle, and takes little memory.
const MAX_STATES: StateId = 1 << 18;

#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(super) g: u64,
    pub(super) iteration: u64,
}

impl Visit {
    /// Returns whether this visit adds nothing, after `earlier` to the same state.
    fn repeats(self, earlier: Self) -> bool {
        self.g > earlier.g || (self.g == earlier.g && self.iteration == earlier.iteration)
    }
}

/// The visits to one state that no other beats in both cost and depth: a Pareto front. The depths
/// rise, and so the costs fall.
type ParetoFront = Vec<(usize, Visit)>;

/// The table's entry for one state.
enum Visits {
    Cheapest(SegmentedVec<Visit>),
    /// Under a depth limit, the cheapest way to a state may leave too few moves for the rest.
    ByDepth(SegmentedVec<ParetoFront>),
}

impl Visits {
    #[inline]
    fn is_repeat(&self, id: StateId, depth: usize, visit: Visit) -> bool {
        match self {
            Self::Cheapest(visits) => visit.repeats(visits[id]),
            Self::ByDepth(fronts) => is_dominated(&fronts[id], depth, visit),
        }
    }
}

fn is_dominated(front: &ParetoFront, depth: usize, visit: Visit) -> bool {
    let no_deeper = &front[..front.partition_point(|&(other, _)| other <= depth)];
    no_deeper.last().is_some_and(|&(other, earlier)| {
        visit.repeats(earlier) || (visit.g == earlier.g && other < depth)
    })
}

/// Puts a visit that is not dominated in the place of those that it dominates.
fn insert(
    front: &mut ParetoFront,
    depth: usize,
    visit: Visit,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    front.retain(|&(other, earlier)| other < depth || earlier.g < visit.g);
    if front.len() == front.capacity() {
        budget.grow(front, (2 * front.len()).max(1))?;
    }
    front.insert(front.partition_point(|&(other, _)| other < depth), (depth, visit));
    Ok(())
}

pub(super) struct TranspositionTable<N> {
    states: HashedRegistry<N>,
    visits: Visits,
    /// The table may take up to half of the memory; running out of that only drops it.
    own_budget: Budget<'static>,
    reserved: usize,
}

impl<N: Clone + Eq + Hash> TranspositionTable<N> {
    /// Creates a table. In one `by_depth`, a visit is a repeat only of one that was no deeper.
    pub(super) fn new(by_depth: bool, budget: &Budget<'_>) -> Self {
        let own_budget = Budget::silent(&Limits::new().memory(budget.bytes_left() as u64 / 2));
        let visits = match by_depth {
            true => Visits::ByDepth(SegmentedVec::new()),
            false => Visits::Cheapest(SegmentedVec::new()),
        };
        Self { states: HashedRegistry::empty(), visits, own_budget, reserved: 0 }
    }

    pub(super) fn release(self, budget: &mut Budget<'_>) {
        budget.release(self.reserved);
    }

    /// Returns the states, in the order that they were first visited.
    pub(super) fn get(&self, id: StateId) -> Option<&N> {
        (id < self.states.len()).then(|| &self.states.states.nodes[id])
    }

    #[inline]
    pub(super) fn is_repeat(&self, node: &N, depth: usize, visit: Visit) -> bool {
        self.states.find(node).is_some_and(|id| self.visits.is_repeat(id, depth, visit))
    }

    /// Notes a visit, and returns whether it is a repeat. After an error the table must be dropped.
    pub(super) fn visit(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: &N,
        depth: usize,
        visit: Visit,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let Self { states, visits, own_budget, reserved } = self;
        let known = states.find(node);
        if known.is_some_and(|id| visits.is_repeat(id, depth, visit)) {
            return Ok(true);
        } else if let (Some(id), Visits::Cheapest(visits)) = (known, &mut *visits) {
            visits[id] = visit;
            return Ok(false);
        }
        own_budget.lower_max_bytes(*reserved + budget.bytes_left());
        let mut add = || {
            let id = known.unwrap_or(states.len());
            if id == MAX_STATES {
                return Err(Limit::Memory);
            } else if known.is_none() {
                states.intern(graph, node.clone(), NO_PARENT, own_budget)?;
            }
            match visits {
                Visits::Cheapest(visits) => visits.push(visit, own_budget),
                Visits::ByDepth(fronts) => {
                    if known.is_none() {
                        fronts.push(ParetoFront::new(), own_budget)?;
                    }
                    insert(&mut fronts[id], depth, visit, own_budget)
                }
            }
        };
        let added = add();
        // An insertion that runs out of memory may have grown a part of the table first.
        budget.grow_reservation(reserved, own_budget.bytes()).and(added).map(|()| false)
    }
}
