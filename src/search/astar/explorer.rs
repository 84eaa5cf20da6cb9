//! The best-first engine on a problem: under its limits, with its counts, its trace and its closest
//! state.

use super::merges::Finished;
use super::tree::{Ranks, Tree, refresh_way};
use crate::engine::best_first::cost::Extended;
use crate::engine::best_first::numbered::{self, NumberedProblem};
use crate::engine::best_first::{Child, Cuts, Explorer, Guide, Label, Order, Status};
use crate::engine::budget::Budget;
use crate::engine::eq_check::HIDDEN_FIELD;
use crate::engine::graph::{Graph, NO_PARENT, StateId};
use crate::engine::hasher;
use crate::engine::path::Proved;
use crate::engine::store::{StateTable, StoreError};
use crate::search::driver::{Closest, Incompleteness, Run, SearchResult};
use crate::search::goal::GoalTest;
use crate::search::trace::recorder::TraceRecorder;
use crate::space::BROKEN_RANKING;
use crate::{Dominance, Outcome, Store};
use std::ops::ControlFlow;

/// Searches under `estimate`, which is 0 if the search `IS_BLIND`, and prunes by `rule` if there is
/// one. It leaves the states that it has found in `tree`, which must be empty.
// If it were inlined, the optimiser would go through it again in each caller up to `main`.
#[inline(never)]
pub(crate) fn best_first<'a, const IS_BLIND: bool, G: Graph>(
    run: &mut Run<'a, G>,
    tree: &mut Tree<'a, G>,
    estimate: impl Fn(&G::Node) -> u64,
    rule: Option<impl Dominance<G::State>>,
    guide: Guide,
) -> SearchResult<G> {
    let Run { graph, starts, budget, goal, recorder, .. } = run;
    budget.stats_mut().store = Some(Store::Hashed);
    let mut search = Search::<IS_BLIND, _, _, _> {
        graph: *graph,
        goal,
        recorder,
        estimate,
        rule,
        guide,
        cuts: Cuts::new(guide, budget.max_depth(), budget.max_cost()),
        steps: StepCosts::Unknown,
        needs_more_ways: false,
        closest: Closest::default(),
    };
    let mut end = search.find_goal(tree, starts, budget);
    if search.needs_more_ways {
        end = search.find_goal_within_depth(tree, starts, budget);
    }
    budget.stats_mut().states = Some(tree.table.len().into());

    let Search { cuts, mut closest, needs_more_ways, estimate, rule, .. } = search;
    let is_least = guide.is_admissible && guide.order == Order::Sum;
    // A dominance rule takes the place of `Eq`, and a depth limit leaves closed states unexpanded.
    if const { !G::CAN_EXPAND_AHEAD }
        && (rule.is_none() && !cuts.has_cut_by_depth && !needs_more_ways && tree.table.len() > 0)
        && let Ok(found) = end
        && (is_least || found.is_none())
    {
        let least_cost = found.map_or(cuts.max_cost, |(_, g)| g);
        let (graph, goal) = (run.graph, found.map(|(id, _)| id));
        let max_f = (guide.is_admissible && cuts.has_cut_by_cost).then_some(cuts.max_cost);
        Finished { graph, tree, estimate: &estimate, least_cost, max_f, goal }
            .check_merges(&mut run.budget);
    }
    if const { !G::CAN_EXPAND_AHEAD } && (tree.has_rerouted() || needs_more_ways) {
        if let Ok(Some((goal, _))) = end {
            refresh_way(run.graph, tree, goal).ok_or_else(|| run.budget.missing_move())?;
        } else {
            closest.id = closest.id.filter(|&id| refresh_way(run.graph, tree, id).is_some());
        }
    }
    let way_back = |end| tree.way_back(end).map(|(node, _)| node);
    let result = match end {
        Ok(Some((id, g))) => {
            let proved = Proved::least_cost(is_least && g <= cuts.least_cut_f);
            match run.found_backward(way_back(Some(id)), proved) {
                // The path has been replayed. It can cost more than its g only if equal states differ.
                Ok(Outcome::Found(path))
                    if path.has_least_cost() && path.cost().is_none_or(|cost| cost > g) =>
                {
                    Err(run.budget.broken_promise(HIDDEN_FIELD))
                }
                result => result,
            }
        }
        Ok(None) => {
            let has_pruned = cuts.has_dead_ends && !guide.is_admissible;
            let expanded = tree.table.iter().filter(|(_, label)| label.is(Status::Closed));
            Incompleteness { limit: cuts.limit(), has_pruned }
                .exhausted_outcome(run, expanded.map(|(node, _)| node))
        }
        Err(StoreError::Limit(limit)) => Err(limit),
        Err(StoreError::Numbering) => panic!("{BROKEN_RANKING}"),
    };
    if const { !IS_BLIND } {
        run.set_closest(&result, way_back(closest.id));
    }
    result
}

/// The costs of the moves that a search under a depth limit has met.
#[derive(Clone, Copy, PartialEq)]
enum StepCosts {
    Unknown,
    /// All cost this, which is above zero. The cheapest way to a state then has the fewest moves.
    Equal(u64),
    Mixed,
}

impl StepCosts {
    #[inline]
    fn note(&mut self, step: u64) {
        *self = match *self {
            Self::Unknown if step > 0 => Self::Equal(step),
            Self::Equal(cost) if cost == step => *self,
            _ => Self::Mixed,
        };
    }
}

struct Search<'r, 'a, const IS_BLIND: bool, G: Graph, H, D> {
    graph: &'a G,
    goal: &'r GoalTest<'a, G>,
    recorder: &'r mut TraceRecorder<'a, G>,
    estimate: H,
    rule: Option<D>,
    guide: Guide,
    cuts: Cuts,
    steps: StepCosts,
    /// Whether the depth limit may hide a path that only a dearer way to some state leads to.
    needs_more_ways: bool,
    closest: Closest,
}

/// The goal and the cost of the way to it, or `None` if the open states have run out.
type End = Result<Option<(StateId, u64)>, StoreError>;

impl<'a, const IS_BLIND: bool, G, H, D> Search<'_, 'a, IS_BLIND, G, H, D>
where
    G: Graph,
    H: Fn(&G::Node) -> u64,
    D: Dominance<G::State>,
{
    /// Keeps only the cheapest way to each state.
    #[inline(always)]
    fn find_goal(
        &mut self,
        tree: &mut Tree<'a, G>,
        starts: &[G::Node],
        budget: &mut Budget<'_>,
    ) -> End {
        for start in starts {
            tree.add_start(start.clone(), 0, budget)?;
        }
        let Some(id) = tree.run(self, budget)? else { return Ok(None) };
        // A state on the path may since have got a cheaper way with more moves.
        if self.steps == StepCosts::Mixed {
            self.needs_more_ways |= tree.way_back(Some(id)).count() - 1 > self.cuts.max_depth;
        }
        Ok(Some((id, tree.g(id))))
    }

    /// Searches again, and keeps several ways to each state. The tree then only numbers the states.
    #[inline(never)]
    fn find_goal_within_depth(
        &mut self,
        tree: &mut Tree<'a, G>,
        starts: &[G::Node],
        budget: &mut Budget<'_>,
    ) -> End {
        let Self { graph, goal, recorder, estimate, guide, cuts, closest, .. } = self;
        *cuts = Cuts::new(*guide, cuts.max_depth, cuts.max_cost);
        let problem = &mut Renumbered { graph: *graph, starts, goal, recorder, estimate, tree };
        let answer = numbered::search(problem, None, *guide, cuts, budget);
        // A way with a loop is dominated, so no state is given two parents.
        for (index, &id) in answer.way_back.iter().enumerate() {
            let parent = answer.way_back.get(index + 1);
            tree.table.value_mut(id).parent = parent.copied().unwrap_or(NO_PARENT);
        }
        closest.id = answer.way_back.first().copied();
        Ok(closest.id.zip(answer.cost?))
    }

    /// Relaxes the moves of a packed state as they are made. A user's moves are listed first, so
    /// that the heuristic is never called from within `successors`.
    #[inline(always)]
    fn expand_at_once(
        &mut self,
        tree: &mut Tree<'a, G>,
        id: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        budget.expand_one()?;
        let (node, &label) = tree.table.get(id);
        let (node, origin) = (node.clone(), tree.parent(id).map(|id| tree.table.state(id).clone()));
        let (mut result, mut made) = (Ok(()), 0);
        let left_out = self.graph.edges(
            &node,
            origin.as_ref(),
            #[inline(always)]
            |edge| {
                made += 1;
                if result.is_ok() {
                    let child = Child::new(edge.to, edge.cost, id);
                    result = tree.relax(None, child, label.g, label.depth() + 1, self, budget);
                }
            },
        );
        budget.count_generated((made + left_out) as u64);
        result
    }

    /// Calls `compare` with the rule and the states of two nodes.
    #[inline(always)]
    fn by_rule(
        &self,
        [left, right]: [&G::Node; 2],
        compare: impl FnOnce(&D, &G::State, &G::State) -> bool,
    ) -> bool {
        let Self { graph, rule: Some(rule), .. } = self else { return false };
        graph.with_state(left, |left| graph.with_state(right, |right| compare(rule, left, right)))
    }
}

impl<'a, const IS_BLIND: bool, G, H, D> Explorer<G::Node, u64, Ranks<'a, G>>
    for Search<'_, 'a, IS_BLIND, G, H, D>
where
    G: Graph,
    H: Fn(&G::Node) -> u64,
    D: Dominance<G::State>,
{
    type Step = ();
    type Error = StoreError;

    /// The rule of a space that has none is a type with no value.
    const MAY_DOMINATE: bool = size_of::<Option<D>>() > 0;

    #[inline(always)]
    fn keep_step(_: u64) {}

    #[inline(always)]
    fn visit(
        &mut self,
        tree: &mut Tree<'a, G>,
        id: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, StoreError> {
        self.recorder.note_front(tree.front(), budget);
        tree.close(id);
        let (node, label) = tree.table.get(id);
        budget.set_depth(label.depth() as usize);
        if self.goal.is_goal(node, budget) {
            return Ok(ControlFlow::Break(()));
        }
        if const { G::CAN_EXPAND_AHEAD } && tree.is_quick() && !self.cuts.may_cut {
            return self.expand_at_once(tree, id, budget).map(ControlFlow::Continue);
        }
        if !self.cuts.may_cut || self.cuts.admits(label.g, label.depth(), &|| (self.estimate)(node))
        {
            let origin = (G::CAN_EXPAND_AHEAD && label.parent != NO_PARENT)
                .then(|| tree.table.state(label.parent));
            tree.listed.expand_with_costs(
                self.graph,
                node,
                origin,
                budget,
                #[inline(always)]
                |state, step| Child::new(state, step, id),
            )?;
        } else {
            budget.tick(1)?;
        }
        // A dominance rule compares depths, and so keeps every way that is needed.
        if self.cuts.limits_depth() && self.rule.is_none() {
            for child in tree.listed.items() {
                self.steps.note(child.step);
            }
            self.needs_more_ways = self.steps == StepCosts::Mixed && self.cuts.has_cut_by_depth;
            if self.needs_more_ways {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    #[inline(always)]
    fn batches(&self) -> bool {
        IS_BLIND && !self.cuts.may_cut
    }

    #[inline(always)]
    fn extend(&self, g: u64, step: u64) -> Result<Extended<u64>, StoreError> {
        Ok(self.cuts.extend(g, step))
    }

    #[inline(always)]
    fn refuse(&mut self, _: G::Node, _: &mut Budget<'_>) -> Result<(), StoreError> {
        self.cuts.has_cut_by_cost = true;
        Ok(())
    }

    #[inline(always)]
    fn estimate(&mut self, node: &G::Node) -> Result<Option<u64>, StoreError> {
        Ok(self.cuts.unless_dead_end((self.estimate)(node)))
    }

    #[inline(always)]
    fn priority(&self, g: u64, h: u64) -> (u64, u64) {
        if IS_BLIND { (g, 0) } else { self.guide.priority(g, h) }
    }

    #[inline(always)]
    fn reopens(&self) -> bool {
        self.guide.reopens
    }

    #[inline(always)]
    fn reached(
        &mut self,
        tree: &Tree<'a, G>,
        id: StateId,
        h: u64,
        is_new: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        if !IS_BLIND {
            self.closest.note(h, id);
        }
        if is_new && self.recorder.wants_edges() {
            record(self.recorder, &tree.table, id, budget)?;
        }
        Ok(budget.tick(1)?)
    }

    #[inline(always)]
    fn key_hash(&self, node: &G::Node) -> Option<u64> {
        let rule = self.rule.as_ref()?;
        Some(self.graph.with_state(node, |state| hasher::hash(&rule.key(state))))
    }

    #[inline(always)]
    fn have_same_key(&self, left: &G::Node, right: &G::Node) -> bool {
        self.by_rule([left, right], |rule, left, right| rule.key(left) == rule.key(right))
    }

    #[inline(always)]
    fn dominates(&self, a: (&G::Node, &Label<u64, ()>), b: (&G::Node, &Label<u64, ()>)) -> bool {
        (self.guide.ignores_cost() || a.1.g <= b.1.g)
            && (!self.cuts.limits_depth() || a.1.depth() <= b.1.depth())
            && self.by_rule([a.0, b.0], D::is_as_good)
    }
}

/// Adds the move to a new state to the trace.
#[cold]
#[inline(never)]
fn record<'a, G: Graph>(
    recorder: &mut TraceRecorder<'a, G>,
    table: &StateTable<G::Node, Label<u64, ()>, Ranks<'a, G>>,
    id: StateId,
    budget: &mut Budget<'_>,
) -> Result<(), StoreError> {
    match table.value(id).parent {
        NO_PARENT => Ok(()),
        parent => Ok(recorder.record_move(table.state(parent), table.state(id), budget)?),
    }
}

/// A problem whose states are numbered by their ids in `tree`.
struct Renumbered<'s, 'a, G: Graph> {
    graph: &'a G,
    starts: &'s [G::Node],
    goal: &'s GoalTest<'a, G>,
    recorder: &'s mut TraceRecorder<'a, G>,
    estimate: &'s dyn Fn(&G::Node) -> u64,
    tree: &'s mut Tree<'a, G>,
}

impl<G: Graph> NumberedProblem for Renumbered<'_, '_, G> {
    fn expand(
        &mut self,
        parent: StateId,
        moves: &mut Vec<(StateId, u64)>,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        let Self { graph, starts, recorder, tree, .. } = self;
        if parent == NO_PARENT {
            for start in *starts {
                tree.add_start(start.clone(), 0, budget)?;
            }
        } else {
            budget.expand_one()?;
            let (mut result, mut heap_bytes) = (Ok(()), 0usize);
            Run::each_edge(*graph, tree.table.state(parent), &mut |state, step| {
                budget.count_generated(1);
                heap_bytes = heap_bytes.saturating_add(graph.heap_bytes(&state));
                if result.is_ok() {
                    result = tree.listed.add(Child::new(state, step, parent), heap_bytes, budget);
                }
            });
            result?;
        }
        for Child { state, step, .. } in tree.listed.drain() {
            let len = tree.table.len();
            let id = tree.table.intern(state, Label::new(0, (), parent, 0), budget)?;
            if id == len && recorder.wants_edges() {
                record(recorder, &tree.table, id, budget)?;
            }
            budget.push(moves, (id, step))?;
        }
        Ok(())
    }

    fn estimate(&self, id: StateId) -> u64 {
        (self.estimate)(self.tree.table.state(id))
    }

    fn is_goal(&mut self, id: StateId, depth: u32, front: usize, budget: &mut Budget<'_>) -> bool {
        budget.set_depth(depth as usize);
        self.recorder.note_front(front, budget);
        self.goal.is_goal(self.tree.table.state(id), budget)
    }
}
