//! The depth-first stack for any space and heuristic. It reaches them through their public hooks,
//! so that a move is refused or estimated before its child is made.
//!
//! It walks real states, in which the space's rules on moves hold. Only the table of duplicates and
//! the goal test see canonical forms.

use super::bounded_dfs::{Branch, DfsDomain};
use super::duplicates::Duplicates;
use super::routes::{SharedRoutes, Stop, Way};
use super::trail::{DfsFrame, Trail};
use super::transpositions::Visit;
use crate::engine::budget::Budget;
use crate::engine::interface::CanonicalSequences;
use crate::engine::interface::subtree::{
    Pruning, Route, SmallSpace, Subtree, SubtreeResult, lower,
};
use crate::space::Unpacked;
use crate::space::heuristic::{DEAD_END, Heuristic};
use crate::space::symmetry::canonical;
use crate::{Limit, Limits, Problem, SearchSpace};
use std::cell::Cell;
use std::sync::Arc;

/// Parallel moves are looked for in pairs, and so only among this many children. With more, threads
/// may break a tie between paths in another way than one thread does.
const MAX_MERGED: usize = 256;

/// The quantity that a search minimises, and which paths it wants.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Objective {
    /// One path with the fewest moves.
    Moves,
    /// One path with the least cost.
    Cost,
    /// Every path that repeats no state.
    EveryPath,
}

/// Sees each state that is visited, its parent, and how many states wait. Returns whether it needs
/// to see them all.
pub(super) type Observer<'a, State> =
    &'a mut dyn FnMut(Option<&State>, &State, usize, &mut Budget<'_>) -> Result<bool, Limit>;

/// The settings that all threads of one search share.
pub(super) struct Settings<'a, S: SearchSpace, H> {
    pub(super) space: &'a S,
    pub(super) heuristic: &'a H,
    starts: &'a [S::State],
    pub(super) objective: Objective,
    max_depth: usize,
    max_g: u64,
    max_bytes: u64,
}

impl<'a, S: SearchSpace, H> Settings<'a, S, H> {
    pub(super) fn new(problem: &'a Problem<'_, S>, heuristic: &'a H, objective: Objective) -> Self {
        let Limits { depth: max_depth, cost, .. } = problem.options.limits;
        let g_is_cost = objective != Objective::Moves || problem.space.has_unit_costs();
        let max_g = if g_is_cost { cost } else { u64::MAX };
        Self {
            space: problem.space,
            heuristic,
            starts: problem.starts(),
            objective,
            max_depth,
            max_g,
            max_bytes: problem.options.limits.max_bytes(),
        }
    }
}

impl<S: SearchSpace, H> Clone for Settings<'_, S, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: SearchSpace, H> Copy for Settings<'_, S, H> {}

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
    /// The estimate, the move's index and the state: see [`DfsDomain::nearest_left_out`].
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

    /// Returns the node for the child of `parent` that another thread has reached by the move with
    /// this `index`. It finds that move's label again by where the move leads.
    fn child_of(
        &self,
        parent: &DfsFrame<S>,
        index: u32,
        (state, g): &Stop<S::State>,
    ) -> DfsFrame<S> {
        let Settings { space, heuristic, .. } = self.settings;
        let previous = self.ruling_move(parent);
        let (mut position, mut steps) = (0, Vec::new());
        let is_candidate = |step: &S::Move| {
            position += 1;
            // The moves of a built-in puzzle keep their order.
            (space.encoding().is_none() || position == index + 1)
                && previous.is_none_or(|previous| space.may_follow(previous, step))
        };
        space.successors_where(&parent.state, is_candidate, |step, child| {
            let cost =
                || if self.has_unit_costs { 1 } else { space.cost(&parent.state, &step, state) };
            if child == *state && cost() == g - parent.g {
                steps.push(step);
            }
        });
        DfsFrame {
            state: state.clone(),
            step: steps.pop().filter(|_| steps.is_empty()),
            g: *g,
            h: heuristic.estimate(state),
            depth: parent.depth + 1,
            index,
            context: self.context_after(parent.context, index),
        }
    }

    /// Returns the way to `root`, unless that is a start.
    fn way_to(&mut self, root: &Route) -> Option<Way<S::State>> {
        let waiting = self.routes?.lock().subtrees.get(root).cloned();
        waiting.or_else(|| self.opened.take().filter(|it| it.0 == *root).map(|it| it.1))
    }

    /// Returns the node at the end of `root`, with those before it on the trail.
    fn walk_to(&mut self, root: &Route, budget: &mut Budget<'_>) -> Result<DfsFrame<S>, Limit> {
        let Settings { space, heuristic, starts, .. } = self.settings;
        let start = || {
            let (state, index) = (starts[root.start].clone(), root.start as u32);
            let h = heuristic.estimate(&state);
            DfsFrame { state, step: None, g: 0, h, depth: 0, index, context: 0 }
        };
        if root.moves.is_empty() {
            self.trail.truncate(0, space, budget);
            return budget.reserve_heap(space.heap_bytes(&starts[root.start])).map(|()| start());
        }
        let way = self.way_to(root).expect("the thread that gave up the subtree has left its way");
        self.has_rules |= way.has_rules;
        let ancestors = &way.trail[..root.moves.len()];
        // Subtrees that follow each other share most of their ancestors.
        let indexes = [root.start as u32].into_iter().chain(root.moves.iter().copied());
        let shared = (self.trail.nodes().iter().zip(indexes).zip(ancestors))
            .take_while(|((node, index), (state, g))| {
                (node.index, node.g) == (*index, *g) && node.state == *state
            })
            .count();
        self.trail.truncate(shared, space, budget);
        loop {
            let node = self.trail.nodes().last().map_or_else(start, |parent| {
                let stop = ancestors.get(parent.depth + 1).unwrap_or(&way.root);
                self.child_of(parent, root.moves[parent.depth], stop)
            });
            budget.reserve_heap(space.heap_bytes(&node.state))?;
            if node.depth == root.moves.len() {
                self.opened = Some((root.clone(), way));
                return Ok(node);
            }
            self.trail.push(node, budget)?;
            self.trail.has_looped(false, budget)?;
        }
    }

    /// Merges the children from `first` on that are the same state at the same cost, and lets any
    /// move follow them. Another thread could not tell which of their moves it has been given.
    fn merge_parallel_moves(&mut self, first: usize, budget: &mut Budget<'_>) {
        let mut later = if self.stack.len() - first <= MAX_MERGED { first } else { return };
        while later + 1 < self.stack.len() {
            let (node, earlier) = self.stack[later..].split_first_mut().expect("it is in range");
            let is_twin =
                |it: &&mut DfsFrame<S>| (it.g, it.h) == (node.g, node.h) && it.state == node.state;
            if let Some(twin) = earlier.iter_mut().find(is_twin) {
                twin.step = None;
                budget.release(self.settings.space.heap_bytes(&self.stack.remove(later).state));
            } else {
                later += 1;
            }
        }
    }

    fn report_dead_ends(&mut self) {
        if let Some(routes) = self.routes.filter(|_| std::mem::take(&mut self.has_dead_ends)) {
            routes.lock().has_dead_ends = true;
        }
    }

    /// Gives up the table. The iteration can go on without it, unless moves cost nothing.
    #[cold]
    fn drop_table(&mut self, budget: &mut Budget<'_>) {
        self.must_restart = self.has_free_moves || !self.duplicates.obeys_rules();
        self.duplicates.keep_only_rules(budget);
    }

    /// Fills the buffers with the children of the current state that may be within the bound.
    /// Returns how many moves were tried, and whether a rule refused any.
    #[inline(always)]
    fn make_children(&mut self, budget: &mut Budget<'_>) -> Result<(u64, bool), Limit> {
        let Settings { space, heuristic, .. } = self.settings;
        let nodes = self.trail.nodes();
        let parent = &nodes[nodes.len() - 1];
        let grandparent = &nodes[nodes.len().saturating_sub(2)];
        let previous = self.ruling_move(parent);
        // Asking the space lets the compiler drop the automaton from a user's search.
        let automaton = self.canonical.filter(|_| space.encoding().is_some());
        let may_ask = self.is_incremental != Some(false);
        let mut estimate_after = heuristic.child_estimator(&parent.state, parent.h);
        let has_unit_costs = self.has_unit_costs;
        let least_g = parent.g.saturating_add(has_unit_costs.into());
        // A child with a greater estimate is past the bound, and cannot lower the next one either.
        let max_useful_h = |next_bound: Option<u64>| {
            next_bound.and_then(|f| f.checked_sub(least_g)?.checked_sub(1)).unwrap_or(u64::MAX)
        };
        let mut max_h = max_useful_h(self.left_out.next_bound);

        let asked = Cell::new(0u32);
        let known_h = Cell::new(None);
        let mut refused_by_rule = 0;
        let mut refused_by_automaton = 0;
        let mut has_answered = false;
        let mut result = Ok(());
        space.successors_where(
            &parent.state,
            #[inline(always)]
            |step| {
                let index = asked.replace(asked.get().wrapping_add(1));
                let is_refused = previous.is_some_and(|previous| !space.may_follow(previous, step));
                refused_by_rule += u32::from(is_refused);
                if automaton.is_some_and(|moves| moves.next(parent.context, index).is_none()) {
                    refused_by_automaton += u32::from(!is_refused);
                    return false;
                }
                let h = if may_ask { estimate_after(step) } else { None };
                // The estimate turns down nearly every move, so it is the branch that is easy to predict.
                if h.is_some_and(|h| h > max_h) || is_refused {
                    return false;
                } else if let Some(h) = h {
                    has_answered = true;
                    if h == DEAD_END {
                        self.has_dead_ends = true;
                        return false;
                    }
                    // Without unit costs only the child tells f, which the next bound needs.
                    let f = least_g.saturating_add(h);
                    if has_unit_costs && f > self.bound {
                        lower(&mut self.left_out.next_bound, Some(f));
                        max_h = max_useful_h(self.left_out.next_bound);
                        return false;
                    }
                }
                known_h.set(h);
                true
            },
            #[inline(always)]
            |step, state| {
                // Estimates that differ spare comparing the states.
                let is_at = |node: &DfsFrame<S>| {
                    known_h.get().is_none_or(|h| h == node.h) && state == node.state
                };
                if result.is_err() || is_at(grandparent) || is_at(parent) {
                    return;
                }
                let cost =
                    if has_unit_costs { 1 } else { space.cost(&parent.state, &step, &state) };
                self.has_free_moves |= cost == 0;
                let Some(g) = parent.g.checked_add(cost).filter(|&g| g <= self.settings.max_g)
                else {
                    self.left_out.has_overflowed = true;
                    return;
                };
                if let Duplicates::Table { table, .. } = &self.duplicates
                    && table.is_repeat(
                        &canonical(space, &state),
                        parent.depth + 1,
                        Visit { g, iteration: self.iteration },
                    )
                {
                    return;
                }
                let child = Child { step, index: asked.get().wrapping_sub(1), g, h: known_h.get() };
                result = budget
                    .reserve_heap(space.heap_bytes(&state))
                    .and_then(|()| budget.push(&mut self.children, child))
                    .and_then(|()| budget.push(&mut self.child_states, state));
            },
        );
        let tried = asked.get() - refused_by_rule - refused_by_automaton;
        // A dead end tells nothing about the heuristic.
        self.is_incremental = self.is_incremental.or((tried > 0).then_some(has_answered));
        result.map(|()| (tried.into(), refused_by_rule > 0))
    }

    /// Moves the children that are within the bound to the stack.
    #[inline(always)]
    fn push_children(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let Settings { space, heuristic, .. } = self.settings;
        let parent = &self.trail.nodes()[self.trail.nodes().len() - 1];
        self.estimates.clear();
        if self.is_incremental == Some(false) {
            self.estimates.resize(self.children.len(), 0);
            heuristic.estimate_all(&self.child_states, &mut self.estimates);
        }
        while let Some((child, state)) = self.children.pop().zip(self.child_states.pop()) {
            let Child { step, index, g, h } = child;
            let h = h.or(self.estimates.pop()).unwrap_or_else(|| heuristic.estimate(&state));
            let f = g.saturating_add(h);
            if h == DEAD_END {
                self.has_dead_ends = true;
                budget.release(space.heap_bytes(&state));
                continue;
            } else if f > self.bound {
                lower(&mut self.left_out.next_bound, Some(f));
                // The children come last first, so of equals the first stays.
                budget.release(space.heap_bytes(&state));
                if h < parent.h && self.nearest_left_out.as_ref().is_none_or(|least| h <= least.0) {
                    self.nearest_left_out = Some((h, index, state));
                }
                continue;
            }
            let context = self.context_after(parent.context, index);
            let depth = parent.depth + 1;
            budget.push(
                &mut self.stack,
                DfsFrame { state, step: Some(step), g, h, depth, index, context },
            )?;
        }
        Ok(())
    }
}

impl<S: SearchSpace, H: Heuristic<S>> DfsDomain for AnySpace<'_, S, H> {
    const RUNS_USER_CODE: bool = true;

    fn open(&mut self, root: &Route, bound: u64, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        self.drop_bottom(self.stack.len(), budget);
        self.bound = bound;
        let node = self.walk_to(root, budget)?;
        let h = node.h;
        // A root below a start was within the bound when it was given up.
        self.has_dead_ends |= h == DEAD_END;
        if node.depth > 0 || (h <= bound && h != DEAD_END) {
            budget.push(&mut self.stack, node)?;
        } else {
            budget.release(self.settings.space.heap_bytes(&node.state));
        }
        if let Some(routes) = self.routes.filter(|_| !root.moves.is_empty()) {
            routes.lock().subtrees.remove(root);
        }
        Ok(h)
    }

    #[inline]
    fn waiting(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    fn branch(&self, position: usize) -> Branch {
        let DfsFrame { depth, index, .. } = self.stack[position];
        Branch { depth, index }
    }

    fn drop_bottom(&mut self, count: usize, budget: &mut Budget<'_>) {
        for node in self.stack.drain(..count) {
            budget.release(self.settings.space.heap_bytes(&node.state));
        }
    }

    fn give_away(&mut self, subtrees: &[Subtree], budget: &mut Budget<'_>) {
        let (Some(routes), Some(deepest)) = (self.routes, subtrees.last()) else { return };
        let ancestors = &self.trail.nodes()[..deepest.root.moves.len()];
        let trail: Arc<[_]> = ancestors.iter().map(|node| (node.state.clone(), node.g)).collect();
        let mut routes = routes.lock();
        for (subtree, node) in subtrees.iter().zip(self.stack.drain(..subtrees.len())) {
            budget.release(self.settings.space.heap_bytes(&node.state));
            let way =
                Way { trail: trail.clone(), root: (node.state, node.g), has_rules: self.has_rules };
            routes.subtrees.insert(subtree.root.clone(), way);
        }
    }

    fn note_goal(&mut self, route: Route, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if let Some(routes) = self.routes {
            let states = self.trail.take_states(self.settings.space, budget)?;
            routes.lock().goals.insert(route, states);
        }
        Ok(())
    }

    #[cold]
    fn note_closest(&mut self, estimate: u64, route: &Route, budget: &mut Budget<'_>) {
        let Some(routes) = self.routes.filter(|_| estimate <= self.lowest_estimate) else { return };
        let left_out = self.nearest_left_out.iter().map(|(.., state)| state);
        let states = self.trail.nodes().iter().map(|node| &node.state).chain(left_out);
        let states = states.take(route.moves.len() + 1);
        let bytes = |state| size_of::<S::State>() + self.settings.space.heap_bytes(state);
        let bytes = states.clone().last().map_or(0, bytes).saturating_mul(route.moves.len() + 1);
        // A report leaves out a path that takes more than an eighth of the memory.
        if bytes as u64 <= self.settings.max_bytes / 8
            && budget.grow_reservation(&mut self.closest_bytes, bytes).is_ok()
        {
            self.lowest_estimate = routes.offer_closest((estimate, self.bound, route), states);
        }
    }

    #[inline(always)]
    fn pop(&mut self, budget: &mut Budget<'_>) -> Result<Option<u64>, Limit> {
        let Settings { space, objective, .. } = self.settings;
        let Some(&DfsFrame { g, h, depth, .. }) = self.stack.last() else { return Ok(None) };
        self.trail.truncate(depth, space, budget);
        self.stack.pop().map_or(Ok(()), |node| self.trail.push(node, budget))?;
        if self.trail.has_looped(objective == Objective::EveryPath, budget)? {
            return Ok(None);
        }
        if let Duplicates::Table { table, .. } = &mut self.duplicates {
            let visit = Visit { g, iteration: self.iteration };
            let state = &self.trail.nodes()[depth].state;
            let is_repeat =
                table.visit(&Unpacked(space), &canonical(space, state), depth, visit, budget);
            match is_repeat {
                Ok(true) => return Ok(None),
                Ok(false) => {}
                Err(_) => self.drop_table(budget),
            }
        }
        if let Some(observe) = &mut self.observer {
            let nodes = self.trail.nodes();
            let state = |depth: usize| canonical(space, &nodes[depth].state);
            let (parent, waiting) = (depth.checked_sub(1).map(state), self.stack.len() + 1);
            self.is_observed = observe(parent.as_deref(), &state(depth), waiting, budget)?;
        }
        Ok(Some(h))
    }

    #[inline]
    fn is_goal(&mut self, _: u64) -> bool {
        let space = self.settings.space;
        self.trail.nodes().last().is_some_and(|node| (self.is_goal)(&canonical(space, &node.state)))
    }

    #[inline]
    fn is_cut_off(&mut self) -> bool {
        let cut = self.trail.nodes().last().filter(|node| node.depth == self.settings.max_depth);
        if let Some(node) = cut {
            lower(&mut self.left_out.least_cut, Some(node.g.saturating_add(node.h)));
        }
        cut.is_some()
    }

    #[inline(always)]
    fn expand(&mut self, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        let (tried, is_refused_by_rule) = self.make_children(budget)?;
        let first = self.stack.len();
        self.nearest_left_out = None;
        self.push_children(budget)?;
        self.has_rules |= is_refused_by_rule;
        if self.has_rules && self.routes.is_some() && self.settings.space.encoding().is_none() {
            self.merge_parallel_moves(first, budget);
        }
        if is_refused_by_rule && self.duplicates.has_table() {
            self.drop_table(budget);
            self.duplicates = Duplicates::background_bfs(budget);
        }
        Ok(tried)
    }

    fn report(&mut self, findings: &mut SubtreeResult) {
        self.report_dead_ends();
        // The next bound stays, since it spares making the children that cannot lower it.
        lower(&mut findings.next_bound, self.left_out.next_bound);
        lower(&mut findings.least_cut, self.left_out.least_cut.take());
        findings.has_overflowed |= std::mem::take(&mut self.left_out.has_overflowed);
    }

    #[inline]
    fn nearest_left_out(&mut self) -> Option<(u64, u32)> {
        self.nearest_left_out.as_ref().map(|&(estimate, index, _)| (estimate, index))
    }

    #[inline]
    fn must_restart(&mut self) -> bool {
        self.must_restart
    }
}

impl<S: SearchSpace, H: Heuristic<S>> Pruning for AnySpace<'_, S, H> {
    fn begin_iteration(&mut self) {
        self.iteration += 1;
        self.must_restart = false;
        self.left_out = SubtreeResult::default();
    }

    fn prune_by_depth(&mut self, budget: &mut Budget<'_>) -> bool {
        if self.has_unit_costs || self.ignores_rules {
            return false;
        }
        self.ignores_rules = true;
        if self.may_keep_table {
            self.duplicates.keep_only_rules(budget);
            self.duplicates = Duplicates::table_by_depth(budget);
        }
        true
    }

    fn is_shareable(&self) -> bool {
        !self.duplicates.has_table() && !self.is_observed && !self.must_restart
    }

    fn has_background_bfs(&self) -> bool {
        matches!(self.duplicates, Duplicates::BackgroundBfs { .. })
    }

    fn advance_bfs(
        &mut self,
        work: u64,
        budget: &mut Budget<'_>,
    ) -> Result<Option<SmallSpace>, Limit> {
        let Settings { space, heuristic, starts, objective, .. } = self.settings;
        let is_dead_end = &mut |state: &_| {
            let is_dead_end = heuristic.estimate(state) == DEAD_END;
            self.has_dead_ends |= is_dead_end;
            is_dead_end
        };
        let verdict = self.duplicates.advance_bfs(
            space,
            starts,
            [&mut self.is_goal, is_dead_end],
            work,
            budget,
        )?;
        self.report_dead_ends();
        if verdict == Some(SmallSpace::HasGoal) && objective != Objective::EveryPath {
            self.duplicates = Duplicates::table(false, budget);
        }
        Ok(verdict)
    }
}
