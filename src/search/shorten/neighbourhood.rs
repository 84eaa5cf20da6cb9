//! The states near a path, and the cheapest way through them.

use crate::Limit;
use crate::engine::best_first::OpenList;
use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph, NO_PARENT, StateId};
use crate::engine::store::HashedRegistry;
use crate::search::driver::Run;
use crate::search::least_cost::within_depth::{self, NumberedProblem};
use crate::search::least_cost::{End, Guide};

/// What a way through a neighbourhood must join.
#[derive(PartialEq, Eq)]
pub(super) enum Ends {
    /// Any start of the problem to any goal.
    Problem,
    /// The path's own two ends.
    Path,
}

pub(super) struct Neighbourhood<N> {
    registry: HashedRegistry<N>,
    /// The starts are the first so many states.
    starts: StateId,
    /// `None` for the problem's goals.
    goal: Option<StateId>,
    children: Children<(N, u64)>,
    /// Whether a search has come upon a move that leads out.
    pub(super) has_exit: bool,
}

impl<N: Clone + Eq + std::hash::Hash> Neighbourhood<N> {
    /// Collects `breadth` states for each of `path`, by a breadth-first search from all of those.
    pub(super) fn new<G: Graph<Node = N>>(
        run: &mut Run<'_, G>,
        path: &[N],
        breadth: usize,
        ends: Ends,
    ) -> Result<Self, Limit> {
        let (graph, budget) = (run.graph, &mut run.budget);
        let starts = if ends == Ends::Problem { run.starts } else { &path[..1] };
        let mut registry = HashedRegistry::new(graph, starts, budget)?;
        let (starts, mut last) = (registry.len(), 0);
        for node in path {
            budget.tick(1)?;
            (last, _) = registry.intern(graph, node.clone(), NO_PARENT, budget)?;
        }
        let size = (registry.len() as usize).saturating_mul(breadth);
        let (mut children, mut id) = (Children::new(), 0);
        while id < registry.len() && (registry.len() as usize) < size {
            let node = &registry.states.nodes[id];
            children.expand_with_costs(graph, node, None, budget, |child, cost| (child, cost))?;
            for (child, _) in children.drain() {
                registry.intern(graph, child, NO_PARENT, budget)?;
            }
            id += 1;
        }
        let goal = (ends == Ends::Path).then_some(last);
        Ok(Self { registry, starts, goal, children, has_exit: false })
    }

    /// Returns `None` only if the cost overflows.
    pub(super) fn cheapest_path<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
    ) -> Result<Option<Vec<N>>, Limit> {
        let len = self.registry.len() as usize;
        let goal = dijkstra(&mut Numbered { near: self, run }, len)?;
        goal.map(|goal| self.path_to(goal, run)).transpose()
    }

    pub(super) fn cheapest_within_depth<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
    ) -> Result<Option<Vec<N>>, Limit> {
        let blind = Guide { weight: None, is_admissible: true, reopens: true };
        match within_depth::search(&mut Numbered { near: self, run }, blind).0? {
            End::Goal { id, .. } => self.path_to(id, run).map(Some),
            End::Exhausted(_) => Ok(None),
        }
    }

    fn path_to<G: Graph<Node = N>>(
        &self,
        goal: StateId,
        run: &mut Run<'_, G>,
    ) -> Result<Vec<N>, Limit> {
        let mut nodes = Vec::new();
        run.trace_back(&self.registry.states, goal, &mut nodes)?;
        nodes.reverse();
        Ok(nodes)
    }
}

/// A neighbourhood as a problem. Its moves are made again, since storing them would take more memory
/// than the states do.
struct Numbered<'s, 'a, G: Graph> {
    near: &'s mut Neighbourhood<G::Node>,
    run: &'s mut Run<'a, G>,
}

impl<'a, G: Graph> NumberedProblem<'a> for Numbered<'_, 'a, G> {
    fn budget(&mut self) -> &mut Budget<'a> {
        &mut self.run.budget
    }

    fn expand(&mut self, parent: StateId, moves: &mut Vec<(StateId, u64)>) -> Result<(), Limit> {
        let Neighbourhood { registry, starts, children, has_exit, .. } = &mut *self.near;
        let (graph, budget) = (self.run.graph, &mut self.run.budget);
        if parent == NO_PARENT {
            return (0..*starts).try_for_each(|start| budget.push(moves, (start, 0)));
        }
        let node = &registry.states.nodes[parent];
        children.expand_with_costs(graph, node, None, budget, |child, cost| (child, cost))?;
        for (child, cost) in children.drain() {
            match registry.find(&child) {
                Some(id) => budget.push(moves, (id, cost))?,
                None => *has_exit = true,
            }
        }
        Ok(())
    }

    fn estimate(&self, _: StateId) -> u64 {
        0
    }

    fn is_goal(&mut self, id: StateId, _: usize) -> bool {
        let Run { goal, budget, .. } = &mut *self.run;
        let node = &self.near.registry.states.nodes[id];
        self.near.goal.map_or_else(|| goal.is_goal(node, budget), |goal| id == goal)
    }

    fn set_parent(&mut self, id: StateId, parent: StateId) {
        self.near.registry.set_parent(id, parent);
    }
}

/// Returns the cheapest goal among `len` states, to which the parents then lead.
fn dijkstra(problem: &mut dyn NumberedProblem<'_>, len: usize) -> Result<Option<StateId>, Limit> {
    #[derive(Clone, Copy, PartialEq)]
    enum Status {
        New,
        Open(u64),
        Closed,
    }
    let (mut states, mut open, mut moves) = (Vec::new(), OpenList::<u64>::new(), Vec::new());
    problem.budget().grow(&mut states, len)?;
    states.resize(len, Status::New);
    let (mut parent, mut parent_g) = (NO_PARENT, 0u64);
    loop {
        problem.expand(parent, &mut moves)?;
        for (id, step) in moves.drain(..) {
            let Some(g) = parent_g.checked_add(step) else { continue };
            let status = &mut states[id as usize];
            if *status == Status::New || matches!(*status, Status::Open(known) if g < known) {
                *status = Status::Open(g);
                problem.set_parent(id, parent);
                if open.radix.is_full() {
                    open.radix.grow(problem.budget())?;
                }
                open.push(g, 0, id);
            }
        }
        (parent, parent_g) = loop {
            let Some(id) = open.pop() else { return Ok(None) };
            if let Status::Open(g) = std::mem::replace(&mut states[id as usize], Status::Closed) {
                break (id, g);
            }
        };
        if problem.is_goal(parent, 0) {
            return Ok(Some(parent));
        }
    }
}
