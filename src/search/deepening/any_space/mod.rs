//! The depth-first stack for any space and heuristic. It reaches them through their public hooks,
//! so that a move is refused or estimated before its child is made.
//!
//! It walks real states, in which the space's rules on moves hold. Only the table of duplicates and
//! the goal test see canonical forms.

mod domain;
mod expansion;
mod handover;

use super::duplicates::Duplicates;
use super::routes::{SharedRoutes, Way};
use super::settings::{Objective, Settings};
use super::trail::{DfsFrame, Trail};
use crate::engine::budget::Budget;
use crate::engine::interface::CanonicalSequences;
use crate::engine::interface::subtree::{Route, SubtreeResult};
use crate::space::heuristic::Heuristic;
use crate::{Limit, SearchSpace};

/// Sees each state that is visited, its parent, and how many states wait. Returns whether it needs
/// to see them all.
pub(super) type Observer<'a, State> =
    &'a mut dyn FnMut(Option<&State>, &State, usize, &mut Budget<'_>) -> Result<bool, Limit>;

/// A child whose state is in `AnySpace::child_states`.
struct Child<Move> {
    step: Move,
    index: u32,
    g: u64,
    h: Option<u64>,
}

type IsGoal<'a, State> = Box<dyn FnMut(&State) -> bool + 'a>;

pub(super) struct AnySpace<'a, S: SearchSpace, H> {
    settings: Settings<'a, S, H>,
    /// `None` if every path is wanted. The caller then reads each one from the trail.
    routes: Option<&'a SharedRoutes<S::State>>,
    /// The subtree that was opened last, in case it is opened again.
    opened: Option<(Route, Way<S::State>)>,
    /// The lowest estimate that `routes` is known to have a path to.
    lowest_estimate: u64,
    /// The memory that is reserved for that path.
    closest_bytes: usize,
    is_goal: IsGoal<'a, S::State>,
    observer: Option<Observer<'a, S::State>>,
    is_observed: bool,
    pub(super) duplicates: Duplicates<S::State>,
    /// Only the search of the calling thread keeps a table.
    may_keep_table: bool,
    /// Whether `may_follow` is passed over, since its rules may leave no path within the depth limit.
    pub(super) ignores_rules: bool,
    /// Whether `may_follow` has ever refused a move.
    has_rules: bool,
    /// The automaton agrees with the table: both keep the first of equal paths.
    canonical: Option<&'a CanonicalSequences>,
    has_unit_costs: bool,
    /// Whether `estimate_after` ever answers; `None` before the first expansion.
    is_incremental: Option<bool>,
    /// After a move that costs nothing, the table may have pruned by a state that is still open.
    has_free_moves: bool,
    /// Whether a state was left out because its estimate calls it a dead end.
    has_dead_ends: bool,
    must_restart: bool,
    iteration: u64,
    bound: u64,
    left_out: SubtreeResult,
    /// The estimate, the move's index and the state: see `DfsDomain::nearest_left_out`.
    nearest_left_out: Option<(u64, u32, S::State)>,
    stack: Vec<DfsFrame<S>>,
    pub(super) trail: Trail<S>,
    children: Vec<Child<S::Move>>,
    child_states: Vec<S::State>,
    estimates: Vec<u64>,
}

impl<'a, S: SearchSpace, H: Heuristic<S>> AnySpace<'a, S, H> {
    pub(super) fn new(
        settings: Settings<'a, S, H>,
        routes: Option<&'a SharedRoutes<S::State>>,
        is_goal: impl FnMut(&S::State) -> bool + 'a,
        duplicates: Duplicates<S::State>,
    ) -> Self {
        let Settings { space, objective, .. } = settings;
        let encoding = space.encoding().filter(|_| objective != Objective::EveryPath);
        Self {
            settings,
            routes,
            opened: None,
            lowest_estimate: u64::MAX,
            closest_bytes: 0,
            is_goal: Box::new(is_goal),
            observer: None,
            is_observed: false,
            may_keep_table: !matches!(duplicates, Duplicates::Rules),
            ignores_rules: false,
            has_rules: false,
            duplicates,
            canonical: encoding.and_then(|encoding| encoding.family.canonical_sequences()),
            has_unit_costs: objective == Objective::Moves || space.has_unit_costs(),
            is_incremental: None,
            has_free_moves: false,
            has_dead_ends: false,
            must_restart: false,
            iteration: 0,
            bound: 0,
            left_out: SubtreeResult::default(),
            nearest_left_out: None,
            stack: Vec::new(),
            trail: Trail::new(),
            children: Vec::new(),
            child_states: Vec::new(),
            estimates: Vec::new(),
        }
    }

    pub(super) fn observed_by(self, observer: Option<Observer<'a, S::State>>) -> Self {
        Self { is_observed: observer.is_some(), observer, ..self }
    }

    /// Returns whether the rules may have refused the cheapest of the paths that a depth limit
    /// allows.
    pub(super) fn rules_may_hide_short_paths(&self) -> bool {
        self.has_rules && !self.ignores_rules && !self.has_unit_costs
    }

    fn context_after(&self, context: u32, index: u32) -> u32 {
        self.canonical.and_then(|canonical| canonical.next(context, index)).unwrap_or(0)
    }

    /// Returns the move into `node` that the space's rules are asked about, if they apply.
    #[inline]
    fn ruling_move<'n>(&self, node: &'n DfsFrame<S>) -> Option<&'n S::Move> {
        node.step.as_ref().filter(|_| self.duplicates.obeys_rules() && !self.ignores_rules)
    }
}
