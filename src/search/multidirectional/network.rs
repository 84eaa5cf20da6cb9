//! The links between terminals: the starts, the goals, and then each waypoint.

use crate::Limit;
use crate::engine::best_first::numbered::{self, NumberedProblem};
use crate::engine::best_first::{Cuts, Guide};
use crate::engine::budget::Budget;
use crate::engine::graph::{NO_PARENT, StateId};
use crate::engine::interface::SearchDirection;
use crate::engine::memory::SegmentedVec;
use crate::engine::store::{HashedRegistry, StoreError};

const START: u32 = 0;
const GOAL: u32 = 1;

/// The fronts are numbered: from the starts, from the goals, and then both ways from each waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FrontId(pub(super) u32);

impl FrontId {
    pub(super) const FROM_STARTS: Self = Self(START);
    pub(super) const FROM_GOALS: Self = Self(GOAL);

    pub(super) fn is_of_waypoint(self) -> bool {
        self.0 > GOAL
    }

    pub(super) fn direction(self) -> SearchDirection {
        if self.0.is_multiple_of(2) { SearchDirection::Forward } else { SearchDirection::Backward }
    }

    /// Returns the front from the starts or the goals that this one can meet.
    pub(super) fn opposite_end(self) -> Self {
        Self(1 - self.0 % 2)
    }

    fn terminal(self) -> u32 {
        if self.is_of_waypoint() { self.0 / 2 + 1 } else { self.0 }
    }
}

/// A state's entry in one front.
#[derive(Clone, Copy)]
pub(super) struct FrontEntry {
    pub(super) front: FrontId,
    pub(super) id: StateId,
    pub(super) depth: u32,
}

/// A way from the terminal of one front to that of another, through a state that both hold.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) forward: FrontEntry,
    /// `None` if the state has itself passed the goal test.
    pub(super) backward: Option<FrontEntry>,
}

impl Link {
    /// Creates the link between two fronts that go opposite ways.
    pub(super) fn between(one: FrontEntry, other: FrontEntry) -> Self {
        match one.front.direction() {
            SearchDirection::Forward => Self { forward: one, backward: Some(other) },
            SearchDirection::Backward => Self { forward: other, backward: Some(one) },
        }
    }

    fn moves(&self) -> u64 {
        u64::from(self.forward.depth) + self.backward.map_or(0, |entry| entry.depth.into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ends {
    from: u32,
    to: u32,
}

impl Ends {
    fn of(one: FrontId, other: FrontId) -> Self {
        match one.direction() {
            SearchDirection::Forward => Self { from: one.terminal(), to: other.terminal() },
            SearchDirection::Backward => Self { from: other.terminal(), to: one.terminal() },
        }
    }
}

#[derive(Clone, Copy)]
struct Terminal {
    /// The newest link that leaves it.
    last_link: Option<StateId>,
    is_reached: bool,
}

pub(super) struct Network {
    terminals: Vec<Terminal>,
    /// Each link's "parent" is the one before it that leaves the same terminal.
    ends: HashedRegistry<Ends>,
    links: SegmentedVec<Link>,
    /// The number of links at which the shortest chain is next worked out.
    next_try: StateId,
    /// The terminals of a chain that is within the depth limit, from the goals back. It is empty
    /// until there is one.
    chain: Vec<u32>,
}

impl Network {
    pub(super) fn new(waypoints: usize, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let unreached = Terminal { last_link: None, is_reached: false };
        let mut terminals = Vec::new();
        budget.grow(&mut terminals, waypoints + 2)?;
        terminals.resize(waypoints + 2, unreached);
        terminals[START as usize].is_reached = true;
        let ends = HashedRegistry::empty();
        Ok(Self { terminals, ends, links: SegmentedVec::new(), next_try: 0, chain: Vec::new() })
    }

    /// Returns whether links lead from the starts to the goals within the depth limit.
    pub(super) fn is_complete(&self) -> bool {
        !self.chain.is_empty()
    }

    /// Returns whether a meeting of two fronts that go opposite ways would add a link.
    pub(super) fn lacks(&self, one: FrontId, other: FrontId) -> bool {
        let ends = Ends::of(one, other);
        ends.from != ends.to && self.ends.find(&ends).is_none()
    }

    /// Adds a link that the network lacks.
    pub(super) fn add(&mut self, link: Link, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let backward = link.backward.map_or(FrontId::FROM_GOALS, |entry| entry.front);
        let ends = Ends::of(link.forward.front, backward);
        let from = &mut self.terminals[ends.from as usize];
        let (id, _) = self.ends.add(ends, from.last_link.unwrap_or(NO_PARENT), budget)?;
        self.links.push(link, budget)?;
        from.last_link = Some(id);
        if from.is_reached {
            budget.scope(|budget| self.reach(ends.to, budget))?;
        }
        // Only under a depth limit can a chain fail. Waiting for an eighth more links keeps all
        // the tries near linear, and loses no goal: the fronts from the two ends link up in time.
        let is_due = id >= self.next_try || ends == Ends { from: START, to: GOAL };
        if self.terminals[GOAL as usize].is_reached && is_due {
            budget.scope(|budget| self.find_shortest_chain(budget))?;
            self.next_try = id.saturating_add(id / 8);
        }
        Ok(())
    }

    /// Marks `terminal` and all that it leads to as reached.
    fn reach(&mut self, terminal: u32, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let mut stack = Vec::new();
        let mut next = Some(terminal);
        while let Some(terminal) = next {
            let terminal = &mut self.terminals[terminal as usize];
            if !std::mem::replace(&mut terminal.is_reached, true) {
                for link in
                    terminal.last_link.into_iter().flat_map(|last| self.ends.states.ancestry(last))
                {
                    budget.tick(1)?;
                    budget.push(&mut stack, self.ends.states.nodes[link].to)?;
                }
            }
            next = stack.pop();
        }
        Ok(())
    }

    /// Runs Dijkstra's algorithm on the links, from the starts to the goals.
    fn find_shortest_chain(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        // The terminals are hashed, so that the work does not follow the number of waypoints.
        let cuts = &mut Cuts::new(Guide::BLIND, usize::MAX, budget.max_depth() as u64);
        let answer = numbered::search(self, None, Guide::BLIND, cuts, budget);
        if answer.cost.map_err(StoreError::limit)?.is_some() {
            self.chain = answer.way_back;
        }
        Ok(())
    }

    /// Yields the links of the complete chain, from the starts on.
    pub(super) fn chain(&self) -> impl Iterator<Item = Link> {
        self.chain.windows(2).rev().map(|pair| {
            let link = self.ends.find(&Ends { from: pair[1], to: pair[0] });
            self.links[link.expect("the chain follows links")]
        })
    }
}

impl NumberedProblem for Network {
    fn expand(
        &mut self,
        terminal: u32,
        moves: &mut Vec<(u32, u64)>,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        if terminal == NO_PARENT {
            return Ok(budget.push(moves, (START, 0))?);
        }
        let last_link = self.terminals[terminal as usize].last_link;
        for link in last_link.into_iter().flat_map(|last| self.ends.states.ancestry(last)) {
            budget.tick(1)?;
            budget.push(moves, (self.ends.states.nodes[link].to, self.links[link].moves()))?;
        }
        Ok(())
    }

    fn is_goal(&mut self, terminal: u32, _: u32, _: usize, _: &mut Budget<'_>) -> bool {
        terminal == GOAL
    }
}
