//! Decides which of the routes that the iterations find go to the caller.

use super::target::Target;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::subtree::Route;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

/// An iteration below the least depth runs only to show how large a table pays. It ends after this
/// many solutions, which show well enough how far apart they are.
const TRIAL_SOLUTIONS: usize = 16;

/// The solutions that a search is after.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// Whether a list is wanted, and not only the first solution.
    pub(super) is_list: bool,
    pub(super) min_depth: usize,
    /// Whether the list ends with the first length that it has.
    pub(super) is_one_length: bool,
}

pub(super) struct Solution {
    pub(super) target: usize,
    /// Its start is an index in the problem.
    pub(super) route: Route,
    pub(super) is_shortest: bool,
}

pub(super) type Visitor<'a> = &'a mut dyn FnMut(Solution) -> ControlFlow<()>;

/// What an iteration does after it has found a route.
#[derive(PartialEq, Eq)]
pub(super) enum Next {
    GoOn,
    /// Open a new stack at [`Listing::last`].
    Resume,
    EndIteration,
    EndSearch,
}

pub(super) struct Listing<'a> {
    pub(super) wanted: Wanted,
    visit: Visitor<'a>,
    /// The routes of this iteration are dealt with up to this one.
    pub(super) last: Option<Route>,
    /// The number of routes found in this iteration.
    found: usize,
    pub(super) has_visited: bool,
    /// The solutions of this length in normal form, where one could come twice.
    seen: HashSet<(usize, Vec<u32>)>,
    commuting: HashMap<(u32, u32), bool>,
    /// The memory of `seen`.
    pub(super) bytes: usize,
}

impl<'a> Listing<'a> {
    pub(super) fn new(wanted: Wanted, visit: Visitor<'a>) -> Self {
        let (seen, commuting) = Default::default();
        Self { wanted, visit, last: None, found: 0, has_visited: false, seen, commuting, bytes: 0 }
    }

    pub(super) fn end_iteration(&mut self) {
        (self.last, self.found) = (None, 0);
    }

    pub(super) fn end_length(&mut self, budget: &mut Budget<'_>) {
        self.seen = HashSet::new();
        budget.release(std::mem::take(&mut self.bytes));
    }

    /// Takes a route from one of the starts of the target with this `index`.
    pub(super) fn offer(
        &mut self,
        route: Route,
        (targets, index): (&[Target<'_>], usize),
        budget: &mut Budget<'_>,
    ) -> Result<Next, Limit> {
        // An iteration that starts again on fewer threads meets some routes again.
        if self.last.as_ref().is_some_and(|last| route <= *last) {
            return Ok(Next::GoOn);
        }
        let (target, length) = (&targets[index], route.moves.len());
        let start = target.origins[route.start];
        let is_shortest = targets.iter().all(|it| it.shortest.is_none_or(|least| least == length));
        self.found += 1;
        if length < self.wanted.min_depth {
            self.last = Some(route);
            return Ok(if self.found < TRIAL_SOLUTIONS { Next::GoOn } else { Next::EndIteration });
        }
        if !is_shortest && (targets.len() > 1 || target.starts.len > 1) {
            let before_end = &route.moves[..length - 1];
            let arrivals = targets.iter().filter_map(|it| it.first_arrival(start, before_end));
            if let Some(depth) = arrivals.min() {
                // Every route that begins with these moves passes through that goal.
                let moves = [&route.moves[..depth], &[u32::MAX]].concat();
                self.last = Some(Route { moves, ..route });
                return Ok(Next::Resume);
            }
        }
        // One sequence may reach two targets, and a rule may bar the way from one order of
        // commuting moves to another.
        let puzzle = &target.table.puzzle;
        let may_repeat = targets.len() > 1 || !puzzle.model.illegal.is_empty();
        let is_new = !(self.wanted.is_list && may_repeat) || {
            let moves = puzzle.normal_form(&route.moves, &mut self.commuting);
            self.insert(start, moves, budget)?
        };
        self.last = Some(route.clone());
        if is_new {
            self.has_visited = true;
            let solution = Solution { target: index, route: Route { start, ..route }, is_shortest };
            if (self.visit)(solution).is_break() {
                return Ok(Next::EndSearch);
            }
        }
        budget.tick(1).map(|()| Next::GoOn)
    }

    fn insert(
        &mut self,
        start: usize,
        moves: Vec<u32>,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        // The set has slack, and is copied when it grows.
        let bytes = 4 * size_of::<Route>() + size_of_val(&moves[..]);
        budget.reserve_bytes(bytes)?;
        self.bytes += bytes;
        self.seen.try_reserve(1).map_err(|_| Limit::Memory)?;
        Ok(self.seen.insert((start, moves)))
    }
}
