//! What all methods share: the choice of graph, the trivial cases, and the report.

use super::scout::Scout;
use crate::meter::Meter;
use crate::path::Proved;
use crate::store::{Graph, Id, Tree};
use crate::{Limit, Outcome, Path, Problem, Proof, Report, SearchSpace, Setback, Store};
use smallvec::SmallVec;

const MAX_CLOSEST_MOVES: usize = 100_000;

type Answer<G> = Outcome<<G as Graph>::State, <G as Graph>::Move>;

/// How a method ends. A limit is an error, so that `?` carries it out of any loop.
pub(super) type Ending<G> = Result<Answer<G>, Limit>;

/// Runs `$body` as a method on the packed form of the problem if it has one, else on the plain one.
/// The space's type must be named `S`.
macro_rules! drive {
    ($problem:expr, |$run:ident| $body:expr) => {
        $crate::search::driver::drive!($problem, [], |$run| $body)
    };
    ($problem:expr, $also_covering:expr, |$run:ident| $body:expr) => {{
        let problem = $problem;
        let states =
            problem.starts.iter().chain(problem.goals().unwrap_or(&[])).chain($also_covering);
        if S::HAS_LAYOUT
            && let Some(graph) = $crate::store::Packed::new(problem.space, states)
        {
            $crate::search::driver::run_on(&graph, problem, |$run| $body)
        } else {
            let graph = $crate::store::Plain(problem.space);
            $crate::search::driver::run_on(&graph, problem, |$run| $body)
        }
    }};
}
pub(super) use drive;

/// A search in progress. No start is a goal.
pub(crate) struct Run<'a, G: Graph> {
    pub(super) graph: &'a G,
    pub(super) starts: &'a [G::Node],
    /// `None` if the goals are given by a test.
    pub(super) goals: Option<&'a [G::Node]>,
    pub(super) store: Option<Store>,
    pub(crate) meter: Meter<'a>,
    pub(super) scout: Scout<'a, G>,
    has_unit_costs: bool,
    closest: Option<Path<G::State, G::Move>>,
}

pub(crate) fn run_on<S: SearchSpace, G: Graph<State = S::State, Move = S::Move>>(
    graph: &G,
    problem: &Problem<'_, S>,
    method: impl FnOnce(&mut Run<'_, G>) -> Ending<G>,
) -> Report<S::State, S::Move> {
    let meter = Meter::new(&problem.controls);
    let (starts, goals) =
        (graph.nodes(&problem.starts), problem.goals().map(|goals| graph.nodes(goals)));
    let mut run = Run {
        graph,
        starts: &starts,
        goals: goals.as_deref(),
        store: problem.store,
        meter,
        scout: Scout::new(graph, problem, goals.as_deref()),
        has_unit_costs: problem.space.has_unit_costs(),
        closest: None,
    };
    let ending = run.settle_early(problem).transpose().unwrap_or_else(|| method(&mut run));
    let outcome = match ending {
        Ok(Outcome::Found(path)) if path.len() > run.meter.max_depth => {
            Outcome::LimitReached(Limit::Depth)
        }
        Ok(outcome) => outcome,
        Err(limit) => Outcome::LimitReached(limit),
    };
    let mut trace = run.scout.into_trace();
    if let Outcome::Found(path) = &outcome {
        run.closest = None;
        trace.iter_mut().for_each(|trace| trace.mark(path));
    }
    Report { outcome, stats: run.meter.finish(), closest: run.closest, trace }
}

impl<G: Graph> Run<'_, G> {
    /// The answer, where it takes no search.
    fn settle_early<S>(&mut self, problem: &Problem<'_, S>) -> Result<Option<Answer<G>>, Limit>
    where
        S: SearchSpace<State = G::State, Move = G::Move>,
    {
        self.scout.prepare(self.starts, &mut self.meter)?;
        for (index, start) in self.starts.iter().enumerate() {
            if self.scout.is_goal(start, &mut self.meter) {
                return self.found_nodes(vec![start.clone()], Proved::NOTHING).map(Some);
            }
            if index > 0 {
                self.meter.tick(1)?;
            }
        }
        Ok(problem.is_ruled_out(&mut self.meter)?.then_some(Outcome::Unreachable(Proof::RuledOut)))
    }

    /// A tree of the starts.
    pub(super) fn tree(&mut self, store: Option<Store>) -> Result<Tree<G::Node>, Limit> {
        Tree::new(self.graph, self.starts, store, &mut self.meter)
    }

    /// The memory that a path takes for one of its nodes.
    fn path_bytes(&self, node: &G::Node) -> usize {
        size_of::<(G::Node, G::State, G::Move)>() + self.graph.heap_bytes(node)
    }

    /// Appends the nodes from `id` back to its root.
    pub(super) fn trace_back(
        &mut self,
        tree: &Tree<G::Node>,
        id: Id,
        nodes: &mut Vec<G::Node>,
    ) -> Result<(), Limit> {
        let ids: SmallVec<[Id; 64]> = tree.ancestry(id).collect();
        self.meter.charge(ids.iter().map(|&id| self.path_bytes(&tree.nodes[id])).sum())?;
        nodes.reserve_exact(ids.len());
        nodes.extend(ids.iter().map(|&id| tree.nodes[id].clone()));
        Ok(())
    }

    pub(super) fn found(&mut self, tree: &Tree<G::Node>, goal: Id, proved: Proved) -> Ending<G> {
        let mut nodes = Vec::new();
        self.trace_back(tree, goal, &mut nodes)?;
        nodes.reverse();
        self.found_nodes(nodes, proved)
    }

    pub(super) fn found_nodes(&self, nodes: Vec<G::Node>, proved: Proved) -> Ending<G> {
        self.found_path(self.graph.path(nodes), proved)
    }

    pub(crate) fn found_path(&self, path: Path<G::State, G::Move>, proved: Proved) -> Ending<G> {
        Ok(Outcome::Found(path.proving(proved, self.has_unit_costs)))
    }

    /// Unless `ending` has a path, offers the one through `nodes`, which run from its end back.
    pub(super) fn offer<'n>(&mut self, ending: &Ending<G>, nodes: impl Iterator<Item = &'n G::Node>)
    where
        G::Node: 'n,
    {
        if matches!(ending, Ok(Outcome::Found(_))) {
            return;
        }
        // Even the list of a path that is too long could break the memory limit.
        let fitting =
            self.meter.max_bytes as usize / 8 / size_of::<(&G::Node, G::Node, G::State)>();
        let most = fitting.min(MAX_CLOSEST_MOVES + 1);
        let nodes: Vec<_> = nodes.take(most + 1).collect();
        let bytes: usize = nodes.iter().map(|node| self.path_bytes(node)).sum();
        if (1..=most).contains(&nodes.len()) && bytes as u64 <= self.meter.max_bytes / 8 {
            self.closest = Some(self.graph.path(nodes.into_iter().rev().cloned().collect()));
        }
    }

    pub(super) fn offer_path(&mut self, path: Path<G::State, G::Move>) {
        self.closest = Some(path);
    }
}

/// The state with the lowest estimate so far; the first of equals.
#[derive(Default)]
pub(super) struct Closest(Option<(u64, Id)>);

impl Closest {
    #[inline]
    pub(super) fn note(&mut self, estimate: u64, id: Id) {
        if self.0.is_none_or(|(lowest, _)| estimate < lowest) {
            self.0 = Some((estimate, id));
        }
    }

    /// The nodes from it back to a start.
    pub(super) fn nodes<N: Clone + Eq + std::hash::Hash>(
        self,
        tree: &Tree<N>,
    ) -> impl Iterator<Item = &N> {
        self.0.into_iter().flat_map(|(_, id)| tree.ancestry(id)).map(|id| &tree.nodes[id])
    }
}

/// What a search has left unexplored, which decides what an empty front proves.
#[derive(Default)]
pub(super) struct Gaps {
    pub(super) limit: Option<Limit>,
    pub(super) has_passed_over: bool,
}

impl Gaps {
    pub(super) fn ran_dry<State, Move>(&self) -> Result<Outcome<State, Move>, Limit> {
        match self.limit {
            Some(limit) => Err(limit),
            None if self.has_passed_over => Ok(Outcome::GaveUp(Setback::DeadEnd)),
            None => Ok(Outcome::Unreachable(Proof::Exhausted)),
        }
    }
}
