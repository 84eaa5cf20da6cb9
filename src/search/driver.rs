//! What all methods share: the choice of graph, the trivial cases, and the report.

use super::goal::GoalTest;
use crate::graph::{Graph, Packed, PackedMoves, SearchDirection, StateId, Unpacked, packed};
use crate::path::Proved;
use crate::promises::{Claim, check_ranking, is_never_emitted};
use crate::runtime::alloc::probe;
use crate::runtime::budget::{Budget, Checkpoint};
use crate::runtime::workers::Workers;
use crate::store::{StateList, StateRegistry};
use crate::trace::recorder::TraceRecorder;
use crate::{Limit, Outcome, Path, Problem, Proof, Report, SearchSpace, Setback, Store};

const MAX_CLOSEST_MOVES: usize = 100_000;

type Answer<G> = Outcome<<G as Graph>::State, <G as Graph>::Move>;

/// How a method ends. A limit is an error, so that `?` carries it out of any loop.
pub(super) type SearchResult<G> = Result<Answer<G>, Limit>;

impl<'a, S: SearchSpace> Problem<'a, S> {
    /// The packed form of the space, if it has one that covers the starts, the goals and `more`.
    pub(super) fn packed<'s>(
        &'s self,
        more: &'s [S::State],
    ) -> Option<Packed<'a, impl PackedMoves, S::State, S::Move>> {
        packed(self.space, self.starts.iter().chain(self.goals().unwrap_or(&[])).chain(more))
    }
}

/// Runs `method` on the packed form of `problem` if it has one, and else on its states as they are.
///
/// This is a macro because `method` is a closure that has to be compiled for two types of graph.
/// The long form names more states that the packed form must cover, and the driver for the other.
macro_rules! run_search {
    ($problem:expr, $method:expr) => {
        run_search!($problem, &[], $crate::search::driver::run_unpacked, $method)
    };
    ($problem:expr, $more_states:expr, $run_unpacked:path, $method:expr) => {
        match $problem.packed($more_states) {
            Some(graph) => $crate::search::driver::run_packed(&graph, $problem, $method),
            None => $run_unpacked($problem, $method),
        }
    };
}
pub(super) use run_search;

/// Runs `method` on the packed form of the problem. For a user's space this compiles to nothing.
pub(super) fn run_packed<'g, S: SearchSpace, M: PackedMoves>(
    graph: &Packed<'g, M, S::State, S::Move>,
    problem: &Problem<'_, S>,
    method: impl FnOnce(
        &mut Run<'_, Packed<'g, M, S::State, S::Move>>,
    ) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    graph.enter(|graph| run_on(graph, problem, method))
}

/// Runs `method` on the problem's states as they are.
pub(crate) fn run_unpacked<'a, S: SearchSpace>(
    problem: &Problem<'a, S>,
    method: impl FnOnce(&mut Run<'_, Unpacked<&'a S>>) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    run_on(&Unpacked(problem.space), problem, |run| {
        let outcome = method(run)?;
        if let Some(claim) = claim(&outcome)
            && run.budget.has_trusted_ranks
        {
            check_ranking(problem.space, run.starts, claim, &run.budget);
        }
        Ok(run.unless_goal_never_emitted(outcome))
    })
}

/// What `outcome` claims beyond a path that can be played.
pub(super) fn claim<State, Move>(outcome: &Outcome<State, Move>) -> Option<Claim<'_, State>> {
    match outcome {
        Outcome::Found(path) if path.has_fewest_moves() || path.has_least_cost() => {
            Some(Claim::Path(path.states()))
        }
        Outcome::Unreachable(_) => Some(Claim::Exhausted),
        _ => None,
    }
}

/// Runs a `method` that shares its work among `workers`, and again on the calling thread alone if
/// they run out of memory.
pub(super) fn with_fallback<'r, S: SearchSpace, G: Graph<State = S::State, Move = S::Move>>(
    run: &mut Run<'r, G>,
    problem: &Problem<'_, S>,
    workers: &Workers,
    method: impl Fn(&mut Run<'r, G>) -> SearchResult<G>,
) -> SearchResult<G> {
    let start = run.budget.checkpoint();
    loop {
        let result = method(run);
        if !workers.falls_back(&result) {
            return result;
        }
        run.start_over(start, &problem.starts);
    }
}

/// A search in progress. No start is a goal.
pub(crate) struct Run<'a, G: Graph> {
    pub(super) graph: &'a G,
    pub(super) starts: &'a [G::Node],
    /// `None` if the goals are given by a test.
    pub(super) goals: Option<&'a [G::Node]>,
    pub(super) store: Option<Store>,
    pub(crate) budget: Budget<'a>,
    pub(super) goal: GoalTest<'a, G>,
    pub(super) recorder: TraceRecorder<'a, G>,
    has_unit_costs: bool,
    /// Whether the space is a user's, and claims that every move can be undone.
    is_declared_reversible: bool,
    pub(super) closest: Option<Path<G::State, G::Move>>,
}

/// Sets up a run of `problem`, and hands it to `work`.
#[inline]
pub(super) fn with_run<S: SearchSpace, G: Graph<State = S::State, Move = S::Move>, R>(
    graph: &G,
    problem: &Problem<'_, S>,
    work: impl FnOnce(Run<'_, G>) -> R,
) -> R {
    let starts = graph.nodes(&problem.starts);
    let goals = problem.goals().map(|goals| graph.nodes(goals));
    work(Run::new(graph, problem, &starts, goals.as_deref()))
}

fn run_on<S: SearchSpace, G: Graph<State = S::State, Move = S::Move>>(
    graph: &G,
    problem: &Problem<'_, S>,
    method: impl FnOnce(&mut Run<'_, G>) -> SearchResult<G>,
) -> Report<S::State, S::Move> {
    with_run(graph, problem, |mut run| {
        let result = run.trivial_outcome(problem).transpose().unwrap_or_else(|| method(&mut run));
        run.into_report(result)
    })
}

impl<'a, G: Graph> Run<'a, G> {
    /// `starts` and `goals` are the problem's, as `graph` stores them.
    #[inline]
    pub(super) fn new<S: SearchSpace<State = G::State, Move = G::Move>>(
        graph: &'a G,
        problem: &'a Problem<'_, S>,
        starts: &'a [G::Node],
        goals: Option<&'a [G::Node]>,
    ) -> Self {
        let space = problem.space;
        let budget = Budget::new(&problem.options);
        let tracing = problem.begin_trace.zip(problem.traced_states);
        let recording = tracing.map(|(begin, most)| begin(space, &problem.starts, most));
        Run {
            graph,
            starts,
            goals,
            store: problem.store,
            budget,
            goal: GoalTest::new(graph, &problem.goal, goals),
            recorder: TraceRecorder::new(graph, recording),
            has_unit_costs: space.has_unit_costs(),
            is_declared_reversible: space.encoding().is_none() && space.is_reversible(),
            closest: None,
        }
    }

    #[inline]
    pub(super) fn into_report(mut self, result: SearchResult<G>) -> Report<G::State, G::Move> {
        let is_cancelled = self.budget.check_cancelled().is_err();
        let outcome = match result {
            Ok(Outcome::Found(path)) if path.len() > self.budget.max_depth => {
                Outcome::LimitReached(Limit::Depth)
            }
            Ok(Outcome::Unreachable(Proof::Exhausted) | Outcome::GaveUp(_)) if is_cancelled => {
                Outcome::LimitReached(Limit::Cancelled)
            }
            Ok(outcome) => outcome,
            Err(limit) => Outcome::LimitReached(limit),
        };
        let path = if let Outcome::Found(path) = &outcome { Some(path) } else { None };
        let trace = self.recorder.into_trace(path);
        if path.is_some() {
            self.closest = None;
        }
        Report { outcome, stats: self.budget.finish(), closest: self.closest, trace }
    }

    /// Withdraws a proof that rests on a goal which no move emits.
    pub(super) fn unless_goal_never_emitted(&self, outcome: Answer<G>) -> Answer<G> {
        match outcome {
            Outcome::Unreachable(_) if self.has_goal_never_emitted() => {
                Outcome::GaveUp(Setback::GoalNeverEmitted)
            }
            outcome => outcome,
        }
    }

    /// The answer, where it takes no search.
    pub(super) fn trivial_outcome<S>(
        &mut self,
        problem: &Problem<'_, S>,
    ) -> Result<Option<Answer<G>>, Limit>
    where
        S: SearchSpace<State = G::State, Move = G::Move>,
    {
        self.goal.prepare(&mut self.budget)?;
        for (index, start) in self.starts.iter().enumerate() {
            if self.goal.is_goal(start, &mut self.budget) {
                return self.found_nodes(vec![start.clone()], Proved::NOTHING).map(Some);
            }
            if index > 0 {
                self.budget.tick(1)?;
            }
        }
        Ok(problem.is_ruled_out(&mut self.budget)?.then_some(Outcome::Unreachable(Proof::RuledOut)))
    }

    /// Forgets a method's attempt, whose memory is freed.
    pub(super) fn start_over(&mut self, checkpoint: Checkpoint, starts: &[G::State]) {
        self.budget.roll_back(checkpoint);
        self.recorder.restart(starts);
        self.closest = None;
    }

    #[cold]
    fn has_goal_never_emitted(&self) -> bool {
        let (Some(goals), true) = (self.goals, self.is_declared_reversible) else { return false };
        for goal in goals {
            if self.budget.deadline.check().is_err() {
                break;
            } else if is_never_emitted(self.graph, goal) {
                return true;
            }
        }
        false
    }

    /// Tests and records a node that has just joined `registry`.
    #[inline]
    pub(super) fn is_new_goal(
        &mut self,
        registry: &StateList<G::Node>,
        id: StateId,
    ) -> Result<bool, Limit> {
        self.recorder.record(registry, id..id + 1, SearchDirection::Forward, &mut self.budget)?;
        Ok(self.goal.is_goal(&registry.nodes[id], &mut self.budget))
    }

    /// A registry of the starts.
    pub(super) fn registry(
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
    pub(super) fn trace_back(
        &mut self,
        registry: &StateList<G::Node>,
        id: StateId,
        nodes: &mut Vec<G::Node>,
    ) -> Result<(), Limit> {
        self.copy_path(registry.ancestry(id).map(|id| &registry.nodes[id]), nodes)
    }

    /// Appends copies of the nodes of `path`, and reserves the memory of a path through them.
    pub(super) fn copy_path<'n>(
        &mut self,
        path: impl Iterator<Item = &'n G::Node> + Clone,
        nodes: &mut Vec<G::Node>,
    ) -> Result<(), Limit>
    where
        G::Node: 'n,
    {
        let (len, bytes) = self.measure(path.clone(), usize::MAX);
        self.budget.reserve_bytes(bytes)?;
        append(path, len, nodes)
    }

    /// The number of nodes in `path`, up to `most`, and the memory of a path through them.
    fn measure<'n>(&self, path: impl Iterator<Item = &'n G::Node>, most: usize) -> (usize, usize)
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

    pub(super) fn found(
        &mut self,
        registry: &StateList<G::Node>,
        goal: StateId,
        proved: Proved,
    ) -> SearchResult<G> {
        self.found_backward(registry.ancestry(goal).map(|id| &registry.nodes[id]), proved)
    }

    /// Ends with the path through `nodes`, which run from the goal back.
    pub(super) fn found_backward<'n>(
        &mut self,
        nodes: impl Iterator<Item = &'n G::Node> + Clone,
        proved: Proved,
    ) -> SearchResult<G>
    where
        G::Node: 'n,
    {
        let mut copies = Vec::new();
        self.copy_path(nodes, &mut copies)?;
        copies.reverse();
        self.found_nodes(copies, proved)
    }

    pub(super) fn found_nodes(&self, nodes: Vec<G::Node>, proved: Proved) -> SearchResult<G> {
        probe(self.measure(nodes.iter(), usize::MAX).1)?;
        match self.graph.path(nodes) {
            Some(path) => self.found_path(path, proved),
            None if const { !G::CAN_EXPAND_AHEAD } && self.has_goal_never_emitted() => {
                Ok(Outcome::GaveUp(Setback::GoalNeverEmitted))
            }
            None => Err(self.budget.missing_move()),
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
    pub(super) fn set_closest<'n>(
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
        let fits = bytes as u64 <= self.budget.max_bytes / 8 && probe(bytes).is_ok();
        let mut copies = Vec::new();
        if (1..=MAX_CLOSEST_MOVES + 1).contains(&len)
            && fits
            && append(nodes, len, &mut copies).is_ok()
        {
            copies.reverse();
            self.closest = self.graph.path(copies);
        }
    }
}

/// Appends copies of the `len` nodes of `path`, unless the system refuses the memory.
fn append<'n, N: Clone + 'n>(
    path: impl Iterator<Item = &'n N>,
    len: usize,
    nodes: &mut Vec<N>,
) -> Result<(), Limit> {
    nodes.try_reserve_exact(len).map_err(|_| Limit::Memory)?;
    for node in path {
        nodes.push(node.clone());
    }
    Ok(())
}

/// The state with the lowest estimate so far; the first of equals.
#[derive(Default)]
pub(super) struct Closest(Option<(u64, StateId)>);

impl Closest {
    #[inline]
    pub(super) fn note(&mut self, estimate: u64, id: StateId) {
        if self.0.is_none_or(|(lowest, _)| estimate < lowest) {
            self.0 = Some((estimate, id));
        }
    }

    /// The nodes from it back to a start.
    pub(super) fn nodes<N>(self, registry: &StateList<N>) -> impl Iterator<Item = &N> + Clone {
        self.0.into_iter().flat_map(|(_, id)| registry.ancestry(id)).map(|id| &registry.nodes[id])
    }
}

/// What a search has left unexplored, which decides what an empty front proves.
#[derive(Default)]
pub(super) struct Incompleteness {
    pub(super) limit: Option<Limit>,
    pub(super) has_pruned: bool,
}

impl Incompleteness {
    pub(super) fn exhausted_outcome<State, Move>(&self) -> Result<Outcome<State, Move>, Limit> {
        match self.limit {
            Some(limit) => Err(limit),
            None if self.has_pruned => Ok(Outcome::GaveUp(Setback::DeadEnd)),
            None => Ok(Outcome::Unreachable(Proof::Exhausted)),
        }
    }
}
