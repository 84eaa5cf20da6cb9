//! A search in progress: its trivial cases, the path that it finds, and its report.

use crate::engine::budget::{Budget, Checkpoint, HasBudget};
use crate::engine::graph::{Graph, StateId};
use crate::engine::interface::SearchDirection;
use crate::engine::memory::probe;
use crate::engine::path::Proved;
use crate::engine::store::{StateList, StateRegistry};
use crate::search::goal::GoalTest;
use crate::search::problem::ClassTest;
use crate::search::trace::recorder::TraceRecorder;
use crate::space::if_present;
use crate::space::promises::{ONE_WAY, mirror_promise};
use crate::{Limit, Outcome, Path, Problem, Proof, Report, SearchSpace, Setback, Store};

const MAX_CLOSEST_MOVES: usize = 100_000;

pub(crate) type Answer<G> = Outcome<<G as Graph>::State, <G as Graph>::Move>;

/// How a method ends. A limit is an error, so that `?` carries it out of any loop.
pub(crate) type SearchResult<G> = Result<Answer<G>, Limit>;

/// A search in progress. No start is a goal.
pub(crate) struct Run<'a, G: Graph> {
    pub(crate) graph: &'a G,
    pub(crate) starts: &'a [G::Node],
    /// `None` if the goals are given by a test.
    pub(crate) goals: Option<&'a [G::Node]>,
    pub(crate) store: Option<Store>,
    pub(crate) budget: Budget<'a>,
    pub(crate) goal: GoalTest<'a, G>,
    pub(crate) recorder: TraceRecorder<'a, G>,
    has_unit_costs: bool,
    /// The promise by which the moves can be walked backwards. `None` for a built-in puzzle, whose
    /// promises are not tested.
    pub(super) mirror_promise: Option<&'static str>,
    /// `None` if the space has no canonical form.
    pub(super) class_test: Option<&'a dyn ClassTest<G::State>>,
    pub(crate) closest: Option<Path<G::State, G::Move>>,
}

impl<'a, G: Graph> HasBudget<'a> for Run<'a, G> {
    fn budget_mut(&mut self) -> &mut Budget<'a> {
        &mut self.budget
    }
}

impl<'a, G: Graph> Run<'a, G> {
    /// `starts` and `goals` are the problem's, as `graph` stores them.
    #[inline]
    pub(crate) fn new<S: SearchSpace<State = G::State, Move = G::Move>>(
        graph: &'a G,
        problem: &'a Problem<'_, S>,
        starts: &'a [G::Node],
        goals: Option<&'a [G::Node]>,
    ) -> Self {
        let space = problem.space;
        let mut budget = Budget::new(&problem.options);
        if !space.has_unit_costs() {
            budget.allow_any_costs(&problem.options.limits);
        }
        let recording = match (problem.begin_trace, problem.traced_states) {
            (Some(begin), Some(most)) => Some(begin(space, &problem.starts, most)),
            _ => None,
        };
        Run {
            graph,
            starts,
            goals,
            store: problem.store,
            budget,
            goal: GoalTest::new(graph, &problem.goal, goals),
            recorder: TraceRecorder::new(graph, recording),
            has_unit_costs: space.has_unit_costs(),
            mirror_promise: space.encoding().is_none().then(|| mirror_promise(space)),
            class_test: if_present(space.canonical_form(), |_| Some(problem as _)),
            closest: None,
        }
    }

    #[inline]
    pub(crate) fn into_report(mut self, result: SearchResult<G>) -> Report<G::State, G::Move> {
        let budget = &self.budget;
        let is_too_costly = |path: &Path<_, _>| path.cost().unwrap_or(u64::MAX) > budget.max_cost();
        let limit = match &result {
            Ok(Outcome::Found(path)) if path.len() > budget.max_depth() => {
                Some(budget.depth_limit())
            }
            Ok(Outcome::Found(path)) if is_too_costly(path) => Some(Limit::Cost),
            Ok(Outcome::Unreachable(Proof::Exhausted) | Outcome::GaveUp(_)) => {
                budget.check_cancelled().err()
            }
            Err(Limit::Depth) => Some(budget.depth_limit()),
            Ok(_) | Err(_) => None,
        };
        let outcome = match (limit, result) {
            (Some(limit), _) | (None, Err(limit)) => Outcome::LimitReached(limit),
            (None, Ok(outcome)) => outcome,
        };
        let path = if let Outcome::Found(path) = &outcome { Some(path) } else { None };
        let trace = self.recorder.into_trace(path);
        if path.is_some() || self.closest.as_ref().is_some_and(is_too_costly) {
            self.closest = None;
        }
        Report {
            outcome,
            stats: budget.finish(),
            closest: self.closest,
            trace,
            method: None,
            advice: Vec::new(),
        }
    }

    /// Emits the end and the cost of each move. It serves the work that is rare, so that the space's
    /// moves are compiled only once for all of that.
    #[inline(never)]
    pub(crate) fn each_edge(graph: &G, node: &G::Node, emit: &mut dyn FnMut(G::Node, u64)) {
        graph.edges(node, None, |edge| emit(edge.to, edge.cost));
    }

    /// The answer, where it takes no search.
    pub(crate) fn trivial_outcome<S>(
        &mut self,
        problem: &Problem<'_, S>,
    ) -> Result<Option<Answer<G>>, Limit>
    where
        S: SearchSpace<State = G::State, Move = G::Move>,
    {
        self.goal.prepare(&mut self.budget)?;
        let mut work = 0;
        for start in self.starts {
            if self.goal.is_goal(start, &mut self.budget) {
                return self.found_nodes(vec![start.clone()], Proved::NOTHING).map(Some);
            }
            // The first start is free.
            self.budget.tick(std::mem::replace(&mut work, 1))?;
        }
        Ok(problem.is_ruled_out(&mut self.budget)?.then_some(Outcome::Unreachable(Proof::RuledOut)))
    }

    /// Forgets a method's attempt, whose memory is freed.
    pub(crate) fn start_over(&mut self, checkpoint: Checkpoint, starts: &[G::State]) {
        self.budget.roll_back(checkpoint);
        self.recorder.restart(starts);
        self.closest = None;
    }

    /// Tests and records a node that has just joined `registry`.
    #[inline]
    pub(crate) fn is_new_goal(
        &mut self,
        registry: &StateList<G::Node>,
        id: StateId,
    ) -> Result<bool, Limit> {
        self.recorder.record(registry, id..id + 1, SearchDirection::Forward, &mut self.budget)?;
        Ok(self.goal.is_goal(&registry.nodes[id], &mut self.budget))
    }

    /// Tests and records the nodes of `states` from `first` on, up to a goal, which it returns.
    #[inline(always)]
    pub(crate) fn first_new_goal(
        &mut self,
        states: &StateList<G::Node>,
        first: StateId,
    ) -> Result<Option<StateId>, Limit> {
        let goal = self.goal.first_among(states, first..states.len(), &self.budget)?;
        let direction = SearchDirection::Forward;
        self.recorder.tested(states, first..states.len(), goal, direction, &mut self.budget)
    }

    /// Notes how many `states` a search has stored. Any after its `goal` are not counted.
    pub(crate) fn note_states(
        &mut self,
        states: &StateList<G::Node>,
        goal: &Result<Option<StateId>, Limit>,
    ) {
        let count = goal.ok().flatten().map_or(states.len(), |goal| goal + 1);
        self.budget.stats_mut().states = Some(count.into());
    }

    /// Creates a registry of the starts.
    pub(crate) fn registry(
        &mut self,
        store: Option<Store>,
    ) -> Result<StateRegistry<G::Node>, Limit> {
        StateRegistry::new(self.graph, self.starts, store, &mut self.budget)
    }

    /// The memory that a path takes for one of its nodes.
    fn path_bytes(&self, node: &G::Node) -> usize {
        size_of::<(G::Node, G::State, G::Move)>() + self.graph.heap_bytes(node)
    }

    /// Appends the nodes from `id` back to its root.
    pub(crate) fn trace_back(
        &mut self,
        registry: &StateList<G::Node>,
        id: StateId,
        nodes: &mut Vec<G::Node>,
    ) -> Result<(), Limit> {
        self.copy_path(registry.ancestry(id).map(|id| &registry.nodes[id]), nodes)
    }

    /// Appends copies of the nodes of `path`, and reserves the memory of a path through them.
    pub(crate) fn copy_path<'n>(
        &mut self,
        path: impl Iterator<Item = &'n G::Node> + Clone,
        nodes: &mut Vec<G::Node>,
    ) -> Result<(), Limit>
    where
        G::Node: 'n,
    {
        Self::copy_within(self.graph, path, nodes, &mut self.budget)
    }

    fn copy_within<'n>(
        graph: &G,
        path: impl Iterator<Item = &'n G::Node> + Clone,
        nodes: &mut Vec<G::Node>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit>
    where
        G::Node: 'n,
    {
        let len = path.clone().count();
        budget.reserve_bytes(len.saturating_mul(size_of::<(G::Node, G::State, G::Move)>()))?;
        nodes.try_reserve_exact(len).map_err(|_| Limit::Memory)?;
        // One at a time, so that the gauge can see whether the copies share their heap.
        for node in path {
            budget.reserve_heap(graph.heap_bytes(node))?;
            nodes.push(node.clone());
        }
        Ok(())
    }

    /// The number of nodes in `path`, up to `most`, and the memory of a path through them.
    #[inline(never)]
    pub(crate) fn measure<'n>(
        &self,
        path: impl Iterator<Item = &'n G::Node>,
        most: usize,
    ) -> (usize, usize)
    where
        G::Node: 'n,
    {
        let (mut len, mut bytes) = (0, 0);
        for node in path {
            (len, bytes) = (len + 1, self.path_bytes(node).saturating_add(bytes));
            if len == most {
                break;
            }
        }
        (len, bytes)
    }

    pub(crate) fn found(
        &mut self,
        registry: &StateList<G::Node>,
        goal: StateId,
        proved: Proved,
    ) -> SearchResult<G> {
        self.found_backward(registry.ancestry(goal).map(|id| &registry.nodes[id]), proved)
    }

    /// Ends with the path through `nodes`, which run from the goal back.
    pub(crate) fn found_backward<'n>(
        &mut self,
        nodes: impl Iterator<Item = &'n G::Node> + Clone,
        proved: Proved,
    ) -> SearchResult<G>
    where
        G::Node: 'n,
    {
        let copies = Self::copy_reversed(self.graph, nodes, &mut self.budget)?;
        self.found_nodes(copies, proved)
    }

    #[inline(never)]
    fn copy_reversed<'n>(
        graph: &G,
        nodes: impl Iterator<Item = &'n G::Node> + Clone,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<G::Node>, Limit>
    where
        G::Node: 'n,
    {
        let mut copies = Vec::new();
        Self::copy_within(graph, nodes, &mut copies, budget)?;
        copies.reverse();
        Ok(copies)
    }

    #[inline(never)]
    pub(crate) fn found_nodes(&self, nodes: Vec<G::Node>, proved: Proved) -> SearchResult<G> {
        probe(self.measure(nodes.iter(), usize::MAX).1)?;
        self.check_path_ranks(&nodes);
        let goal = nodes.last().filter(|_| self.mirror_promise == Some(ONE_WAY)).cloned();
        match self.graph.path(nodes) {
            Some(path) => self.found_path(path, proved),
            None if const { G::CAN_EXPAND_AHEAD } => Err(self.budget.missing_move()),
            None => self.unplayable(goal),
        }
    }

    pub(crate) fn found_path(
        &self,
        path: Path<G::State, G::Move>,
        proved: Proved,
    ) -> SearchResult<G> {
        // A cancelled run may have missed a shorter way.
        let proved = if self.budget.check_cancelled().is_ok() { proved } else { Proved::NOTHING };
        Ok(Outcome::Found(path.proving(proved, self.has_unit_costs)))
    }

    /// Unless `result` has a path, offers the one through `nodes`, which run from its end back.
    pub(crate) fn set_closest<'n>(
        &mut self,
        result: &SearchResult<G>,
        nodes: impl Iterator<Item = &'n G::Node> + Clone,
    ) where
        G::Node: 'n,
    {
        if matches!(result, Ok(Outcome::Found(_))) {
            return;
        }
        let (len, bytes) = self.measure(nodes.clone(), MAX_CLOSEST_MOVES + 2);
        let fits = bytes as u64 <= self.budget.max_bytes() / 8 && probe(bytes).is_ok();
        if len > 0
            && len <= MAX_CLOSEST_MOVES + 1
            && fits
            && let Ok(copies) = Self::copy_reversed(self.graph, nodes, &mut Budget::unlimited())
        {
            self.closest = self.graph.path(copies);
        }
    }
}

/// The state with the lowest estimate so far; the first of equals.
#[derive(Default)]
pub(crate) struct Closest {
    estimate: u64,
    pub(crate) id: Option<StateId>,
}

impl Closest {
    #[inline(always)]
    pub(crate) fn note(&mut self, estimate: u64, id: StateId) {
        if estimate < self.estimate || self.id.is_none() {
            *self = Self { estimate, id: Some(id) };
        }
    }

    /// The nodes from it back to a start.
    pub(crate) fn nodes<N>(self, registry: &StateList<N>) -> impl Iterator<Item = &N> + Clone {
        self.id.into_iter().flat_map(|id| registry.ancestry(id)).map(|id| &registry.nodes[id])
    }
}

/// What a search has left unexplored, which decides what an empty front proves.
#[derive(Default)]
pub(crate) struct Incompleteness {
    pub(crate) limit: Option<Limit>,
    pub(crate) has_pruned: bool,
}

impl Incompleteness {
    #[inline]
    pub(crate) fn exhausted_outcome<'n, G: Graph<Node: 'n>>(
        &self,
        run: &Run<'_, G>,
        expanded: impl Iterator<Item = &'n G::Node> + Clone,
    ) -> SearchResult<G> {
        match self.limit {
            Some(limit) => Err(limit),
            None if self.has_pruned => Ok(Outcome::GaveUp(Setback::DeadEnd)),
            None => Ok(run.exhausted(expanded)),
        }
    }
}
