use crate::meter::Meter;
use crate::problem::Goal;
use crate::store::{Graph, Id, Tree};
use crate::{Limit, Problem, SearchSpace, Store, Trace};
use std::ops::Range;

/// Up to this many goals are compared one by one.
const FEW_GOALS: usize = 4;

/// Looks at the states that a method finds: tests them against the goal, and records the trace.
pub(super) struct Scout<'a, G: Graph> {
    graph: &'a G,
    goal: GoalTest<'a, G>,
    trace: Option<Box<Trace<G::State, G::Move>>>,
}

enum GoalTest<'a, G: Graph> {
    Few(&'a [G::Node]),
    Many(Box<Tree<G::Node>>),
    Closure(&'a (dyn Fn(&G::State) -> bool + 'a)),
}

/// Which way the moves point in a tree: from its roots, or to them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Forward,
    Backward,
}

impl<'a, G: Graph> Scout<'a, G> {
    pub(super) fn new<S>(
        graph: &'a G,
        problem: &'a Problem<'_, S>,
        goals: Option<&'a [G::Node]>,
    ) -> Self
    where
        S: SearchSpace<State = G::State>,
    {
        let goal = match &problem.goal {
            Goal::States(_) => GoalTest::Few(goals.unwrap_or_default()),
            Goal::Test(test) => GoalTest::Closure(&**test),
        };
        Self {
            graph,
            goal,
            trace: problem.traced_states.map(|states| Box::new(Trace::new(states))),
        }
    }

    pub(super) fn prepare(
        &mut self,
        starts: &[G::Node],
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        if let GoalTest::Few(goals) = self.goal
            && goals.len() > FEW_GOALS
        {
            self.goal =
                GoalTest::Many(Box::new(Tree::new(self.graph, goals, Some(Store::Hashed), meter)?));
            meter.stats.store = None;
        }
        if let Some(trace) = &mut self.trace {
            starts
                .iter()
                .for_each(|start| _ = self.graph.with_state(start, |state| trace.add_state(state)));
        }
        Ok(())
    }

    pub(super) fn into_trace(self) -> Option<Box<Trace<G::State, G::Move>>> {
        self.trace
    }

    pub(super) fn has_goal_test(&self) -> bool {
        matches!(self.goal, GoalTest::Closure(_))
    }

    pub(super) fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    #[inline]
    pub(super) fn is_goal(&self, node: &G::Node, meter: &mut Meter<'_>) -> bool {
        meter.stats.goal_tests += 1;
        self.accepts(node)
    }

    /// As `is_goal`, but not counted.
    #[inline]
    pub(super) fn accepts(&self, node: &G::Node) -> bool {
        match &self.goal {
            GoalTest::Few(goals) => goals.iter().any(|goal| goal == node),
            GoalTest::Many(goals) => goals.find(node).is_some(),
            GoalTest::Closure(test) => self.graph.with_state(node, test),
        }
    }

    /// Tests and records a node that has just joined `tree`.
    #[inline]
    pub(super) fn is_new_goal(
        &mut self,
        tree: &Tree<G::Node>,
        id: Id,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Limit> {
        self.record(tree, id..id + 1, Way::Forward, meter)?;
        Ok(self.is_goal(&tree.nodes[id], meter))
    }

    /// Tests and records new nodes, up to the first goal.
    #[inline]
    pub(super) fn first_goal(
        &mut self,
        tree: &Tree<G::Node>,
        ids: Range<Id>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Id>, Limit> {
        let goal = tree.nodes.runs(ids.clone()).find_map(|(first, run)| {
            let position = match self.goal {
                // `contains` is vectorised, and nearly always says no.
                GoalTest::Few([goal]) if !run.contains(goal) => None,
                _ => run.iter().position(|node| self.accepts(node)),
            };
            position.map(|index| first + index as Id)
        });
        self.tested(tree, ids, goal, Way::Forward, meter)
    }

    /// Counts and records the nodes of `ids` as tested, up to `hit`, and passes that on.
    #[inline]
    pub(super) fn tested(
        &mut self,
        tree: &Tree<G::Node>,
        ids: Range<Id>,
        hit: Option<Id>,
        way: Way,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Id>, Limit> {
        let ids = ids.start..hit.map_or(ids.end, |id| id + 1);
        meter.stats.goal_tests += ids.len() as u64;
        self.record(tree, ids, way, meter)?;
        Ok(hit)
    }

    /// Notes the size of the front between two steps.
    #[inline]
    pub(super) fn step(&mut self, front: usize, meter: &mut Meter<'_>) {
        meter.stats.peak_front = meter.stats.peak_front.max(front as u64);
        if let Some(trace) = &mut self.trace {
            trace.add_front(front as u64);
        }
    }

    #[inline]
    fn wants_arrows(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| !trace.is_cut())
    }

    #[inline(always)]
    pub(super) fn record(
        &mut self,
        tree: &Tree<G::Node>,
        ids: Range<Id>,
        way: Way,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        if self.wants_arrows() { self.add_arrows(tree, ids, way, meter) } else { Ok(()) }
    }

    #[cold]
    fn add_arrows(
        &mut self,
        tree: &Tree<G::Node>,
        ids: Range<Id>,
        way: Way,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        for (id, parent) in ids.filter_map(|id| Some((id, tree.parent(id)?))) {
            let (from, to) = if way == Way::Forward { (parent, id) } else { (id, parent) };
            self.record_move(&tree.nodes[from], &tree.nodes[to], meter)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn record_move(
        &mut self,
        from: &G::Node,
        to: &G::Node,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        if self.wants_arrows() { self.add_arrow(from, to, meter) } else { Ok(()) }
    }

    #[cold]
    fn add_arrow(
        &mut self,
        from: &G::Node,
        to: &G::Node,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let (states, mut moves) = self.graph.path(vec![from.clone(), to.clone()]).into_parts();
        if self
            .trace
            .as_mut()
            .is_some_and(|trace| trace.add_arrow(&states[0], moves.remove(0), &states[1]))
        {
            meter
                .charge(Trace::<G::State, G::Move>::BYTES_PER_ARROW + self.graph.heap_bytes(to))?;
        }
        Ok(())
    }
}
