//! The states along the routes that a search of a user's space hands on.
//!
//! A [`Route`] holds the positions of moves. That puts subtrees in order, but it cannot lead to a
//! state again, because the order of a user's moves may differ between calls. So a thread that hands
//! on a route leaves its states here. It cannot leave the moves, which need not be `Send`.

use crate::engine::interface::subtree::Route;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A state, and the cost from the start to it.
pub(super) type Waypoint<State> = (State, u64);

/// The way to the root of a subtree.
#[derive(Clone)]
pub(super) struct Way<State> {
    /// It begins with the root's ancestors. The subtrees of one split share it.
    pub(super) trail: Arc<[Waypoint<State>]>,
    pub(super) root: Waypoint<State>,
    /// Whether the thread that gave it up had seen `may_follow` refuse a move.
    pub(super) has_rules: bool,
}

/// The path to the state with the lowest estimate. Among equals it is the one that a single thread
/// would keep: from the iteration with the lowest bound, by the first route.
pub(super) struct Closest<State> {
    pub(super) estimate: u64,
    bound: u64,
    route: Route,
    /// It is empty until a path is offered.
    pub(super) states: Vec<State>,
}

pub(super) struct RouteStates<State> {
    /// The subtrees that wait for a thread.
    pub(super) subtrees: BTreeMap<Route, Way<State>>,
    pub(super) goals: BTreeMap<Route, Vec<State>>,
    pub(super) closest: Closest<State>,
    /// Whether a state was left out because its estimate calls it a dead end.
    pub(super) has_dead_ends: bool,
}

/// The [`RouteStates`] of all threads of one search.
pub(super) struct SharedRoutes<State>(Mutex<RouteStates<State>>);

impl<State: Clone + Eq> SharedRoutes<State> {
    pub(super) fn new() -> Self {
        let (subtrees, goals, route, states) = Default::default();
        let closest = Closest { estimate: u64::MAX, bound: u64::MAX, route, states };
        Self(Mutex::new(RouteStates { subtrees, goals, closest, has_dead_ends: false }))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, RouteStates<State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the path through `states` if its `key` is the least so far, and the system has the
    /// memory. Returns the lowest estimate that is known.
    pub(super) fn offer_closest<'s>(
        &self,
        key: (u64, u64, &Route),
        states: impl Iterator<Item = &'s State> + Clone,
    ) -> u64
    where
        State: 's,
    {
        let (estimate, bound, route) = key;
        let closest = &mut self.lock().closest;
        let (moves, kept) = (&mut closest.route.moves, &mut closest.states);
        let len = route.moves.len() + 1;
        let has_room = moves.try_reserve(len.saturating_sub(moves.len())).is_ok()
            && kept.try_reserve(len.saturating_sub(kept.len())).is_ok();
        if has_room && key < (closest.estimate, closest.bound, &closest.route) {
            (closest.estimate, closest.bound, closest.route.start) = (estimate, bound, route.start);
            closest.route.moves.clone_from(&route.moves);
            // A search that descends offers the same path with one more state each time.
            let shared = kept.iter().zip(states.clone()).take_while(|(a, b)| a == b).count();
            kept.truncate(shared);
            kept.extend(states.skip(shared).cloned());
        }
        closest.estimate
    }
}
