//! The search of `AStar` and `Dijkstra`: the best-first engine under a problem's limits, with its
//! counts, its trace and its closest state.

mod within_depth;

use super::driver::{Closest, Incompleteness, Run, SearchResult};
use crate::Limit;
use crate::costs::engine::{Label, NodeStore, OpenList, pop_open, relax};
use crate::graph::{Children, Graph, NO_PARENT, StateId};
use crate::path::Proved;
use crate::runtime::budget::Budget;
use crate::store::{Lookup, NodeStatus, NodeTable, SearchNode, Unaligned};
use within_depth::NumberedProblem;

/// How an estimate is to be used.
#[derive(Clone, Copy)]
pub(super) struct Guide {
    /// `None` for 1.
    pub(super) weight: Option<f64>,
    pub(super) is_admissible: bool,
    /// Whether a closed state is expanded again once it gets a cheaper way, or is only marked.
    pub(super) reopens: bool,
}

impl Guide {
    #[inline(always)]
    fn weighted(self, estimate: u64) -> u64 {
        // Inlined, this would be computed at weight 1 too, and delay every step.
        #[inline(never)]
        fn product(estimate: u64, weight: f64) -> u64 {
            (estimate as f64 * weight) as u64
        }
        self.weight.map_or(estimate, |weight| product(estimate, weight))
    }

    /// Returns whether the estimate can show that a path must pass the limit on cost.
    fn prunes(self, budget: &Budget<'_>) -> bool {
        self.is_admissible && budget.max_cost < u64::MAX
    }
}

/// Searches under `estimate`, or as Dijkstra does if there is none. Also returns the states found.
// Were it inlined, the optimiser would go through it again in each caller up to `main`.
#[inline(never)]
pub(super) fn least_cost<G: Graph>(
    run: &mut Run<'_, G>,
    estimate: Option<impl Fn(&G::Node) -> u64>,
    guide: Guide,
) -> (SearchResult<G>, NodeTable<G::Node>) {
    let is_exact = guide.is_admissible && guide.weight.is_none();
    let table = NodeTable::new(run.graph, run.starts, run.store);
    let mut search = LeastCostSearch {
        run,
        table,
        guide,
        front: 0,
        new_status: NodeStatus::OPEN_START,
        closest: Closest::default(),
    };
    let h = {
        #[inline(always)]
        |node: &G::Node| match &estimate {
            Some(estimate) => estimate(node),
            None => 0,
        }
    };
    let (end, closest) = match search.find_goal(h).transpose() {
        Some(end) => (end, search.closest.id),
        None => within_depth::search(
            &mut Numbered { search: &mut search, estimate: &h, edges: Children::new() },
            guide,
        ),
    };
    let LeastCostSearch { run, table, .. } = search;
    let result = match end {
        Ok(End::Goal { id, is_cheapest }) => run
            .found_backward(table.ancestry(Some(id)), Proved::least_cost(is_exact && is_cheapest)),
        Ok(End::Exhausted(skipped)) => skipped.exhausted_outcome(),
        Err(limit) => Err(limit),
    };
    if estimate.is_some() {
        run.set_closest(&result, table.ancestry(closest));
    }
    (result, table)
}

/// A search that has met its depth limit. Its table then only numbers the states.
struct Numbered<'s, 'r, 'a, G: Graph> {
    search: &'s mut LeastCostSearch<'r, 'a, G>,
    estimate: &'s dyn Fn(&G::Node) -> u64,
    edges: Children<(G::Node, u64)>,
}

impl<'a, G: Graph> NumberedProblem<'a> for Numbered<'_, '_, 'a, G> {
    fn budget(&mut self) -> &mut Budget<'a> {
        &mut self.search.run.budget
    }

    fn expand(&mut self, parent: StateId, moves: &mut Vec<(StateId, u64)>) -> Result<(), Limit> {
        let LeastCostSearch { run, table, .. } = &mut *self.search;
        if parent == NO_PARENT {
            for start in run.starts {
                self.edges.add_free_move(start.clone(), &mut run.budget)?;
            }
        } else {
            self.edges.expand_with_costs(
                run.graph,
                &table.nodes[parent].state,
                None,
                &mut run.budget,
            )?;
        }
        for (state, step) in self.edges.drain() {
            let id = match self.search.look_up(&state)? {
                Lookup::Known(id) => id,
                Lookup::New(key) => self.search.store(key, state, Label { g: 0, step, parent })?,
            };
            self.search.run.budget.push(moves, (id, step))?;
        }
        Ok(())
    }

    fn estimate(&self, node: StateId) -> u64 {
        (self.estimate)(&self.search.table.nodes[node].state)
    }

    fn is_goal(&mut self, node: StateId, front: usize) -> bool {
        let LeastCostSearch { run, table, .. } = &mut *self.search;
        run.recorder.note_front(front, &mut run.budget);
        run.goal.is_goal(&table.nodes[node].state, &mut run.budget)
    }

    fn set_parent(&mut self, node: StateId, parent: StateId) {
        self.search.table.nodes[node].parent = parent;
    }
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
    fn with(self, step: u64) -> Self {
        match self {
            Self::Unknown if step > 0 => Self::Equal(step),
            Self::Equal(cost) if cost == step => self,
            _ => Self::Mixed,
        }
    }
}

enum End {
    /// `is_cheapest` unless the depth limit has cut off a path that might cost less.
    Goal {
        id: StateId,
        is_cheapest: bool,
    },
    Exhausted(Incompleteness),
}

struct LeastCostSearch<'r, 'a, G: Graph> {
    run: &'r mut Run<'a, G>,
    table: NodeTable<G::Node>,
    guide: Guide,
    /// The number of open states.
    front: usize,
    /// The status that the states now being relaxed get.
    new_status: NodeStatus,
    closest: Closest,
}

impl<G: Graph> LeastCostSearch<'_, '_, G> {
    /// Keeps only the cheapest way to each state. `None` if a depth limit makes that too little.
    #[inline(always)]
    fn find_goal(&mut self, estimate: impl Fn(&G::Node) -> u64) -> Result<Option<End>, Limit> {
        let mut open = OpenList::new();
        let mut step_costs = StepCosts::Unknown;
        let mut edges = Children::new();
        let mut starts = self.run.starts.iter();
        let mut skipped = Incompleteness::default();
        // No path through a state that the depth limit has cut off costs less than this.
        let mut least_cut_f = u64::MAX;
        loop {
            // A start is a free move from nowhere, so that relaxing is compiled only once.
            let mut parent = NO_PARENT;
            let mut parent_g = 0u64;
            if let Some(start) = starts.next() {
                edges.add_free_move(start.clone(), &mut self.run.budget)?;
            } else {
                let Some(id) = pop_open(self, &mut open) else {
                    return Ok(Some(End::Exhausted(skipped)));
                };
                self.close(id);
                let run = &mut *self.run;
                let node = &self.table.nodes[id];
                parent = id;
                parent_g = node.g.0;
                if run.goal.is_goal(&node.state, &mut run.budget) {
                    // A state on the path may since have got a cheaper way with more moves.
                    if step_costs == StepCosts::Mixed
                        && self.table.ancestry(Some(id)).count() - 1 > run.budget.max_depth
                    {
                        break;
                    }
                    return Ok(Some(End::Goal { id, is_cheapest: parent_g <= least_cut_f }));
                }
                if self.guide.prunes(&run.budget)
                    && estimate(&node.state) > run.budget.max_cost - parent_g
                {
                    skipped.limit.get_or_insert(Limit::Cost);
                    run.budget.tick(1)?;
                    continue;
                }
                if run.budget.depth >= run.budget.max_depth {
                    if step_costs == StepCosts::Mixed {
                        break;
                    }
                    skipped.limit = Some(Limit::Depth);
                    least_cut_f = least_cut_f.min(parent_g.saturating_add(estimate(&node.state)));
                    run.budget.tick(1)?;
                    continue;
                }
                let origin = (G::CAN_EXPAND_AHEAD && node.parent != NO_PARENT)
                    .then(|| &self.table.nodes[node.parent].state);
                edges.expand_with_costs(run.graph, &node.state, origin, &mut run.budget)?;
                if run.budget.max_depth != usize::MAX {
                    step_costs = edges.costs().fold(step_costs, StepCosts::with);
                    if step_costs == StepCosts::Mixed && skipped.limit == Some(Limit::Depth) {
                        break;
                    }
                }
            }
            for (to, step) in edges.drain() {
                match parent_g.checked_add(step).filter(|&g| g <= self.run.budget.max_cost) {
                    Some(g) => self.relax(&mut open, to, Label { g, step, parent }, &estimate)?,
                    None => self.drop_too_costly(&to, &mut skipped)?,
                }
            }
        }
        Ok(None)
    }

    /// Takes a state off the front, and makes its depth the current one.
    #[inline(always)]
    fn close(&mut self, id: StateId) {
        let budget = &mut self.run.budget;
        self.run.recorder.note_front(self.front, budget);
        self.front -= 1;
        let status = &mut self.table.nodes[id].status;
        self.new_status = status.close();
        budget.depth = status.depth();
    }

    #[cold]
    fn drop_too_costly(&mut self, to: &G::Node, skipped: &mut Incompleteness) -> Result<(), Limit> {
        if let Lookup::New(_) = self.look_up(to)? {
            skipped.limit.get_or_insert(Limit::Cost);
        }
        self.run.budget.tick(1)
    }

    #[inline(always)]
    fn relax(
        &mut self,
        open: &mut OpenList<u64>,
        state: G::Node,
        label: Label<u64>,
        estimate: &impl Fn(&G::Node) -> u64,
    ) -> Result<(), Limit> {
        let (mut h, guide) = (0, self.guide);
        let relaxed = relax(
            self,
            open,
            state,
            label,
            #[inline(always)]
            |state| {
                h = estimate(state);
                Ok(guide.weighted(h))
            },
        )?;
        if !relaxed.is_better {
            return Ok(());
        }
        self.closest.note(h, relaxed.id);
        self.run.budget.tick(1)
    }

    /// Adds a state to the table and the trace.
    #[inline(always)]
    fn store(&mut self, key: u64, state: G::Node, label: Label<u64>) -> Result<StateId, Limit> {
        let Label { g, parent, .. } = label;
        let node = SearchNode { state, g: Unaligned(g), parent, status: self.new_status };
        let id = self.table.insert(self.run.graph, key, node, &mut self.run.budget)?;
        if self.run.recorder.wants_edges() {
            self.record(parent, id)?;
        }
        Ok(id)
    }

    #[cold]
    fn record(&mut self, parent: StateId, child: StateId) -> Result<(), Limit> {
        if parent == NO_PARENT {
            return Ok(());
        }
        let nodes = &self.table.nodes;
        let (from, to) = (&nodes[parent].state, &nodes[child].state);
        self.run.recorder.record_move(from, to, &mut self.run.budget)
    }
}

impl<G: Graph> NodeStore<u64> for LeastCostSearch<'_, '_, G> {
    type State = G::Node;
    type Error = Limit;

    #[inline(always)]
    fn look_up(&self, state: &G::Node) -> Result<Lookup, Limit> {
        Ok(self.table.look_up(self.run.graph, state))
    }

    #[inline(always)]
    fn g(&self, id: StateId) -> u64 {
        self.table.nodes[id].g.0
    }

    #[inline(always)]
    fn is_open(&self, id: StateId) -> bool {
        self.table.nodes[id].status.is_open()
    }

    #[inline(always)]
    fn insert(&mut self, key: u64, state: G::Node, label: Label<u64>) -> Result<StateId, Limit> {
        self.front += 1;
        self.store(key, state, label)
    }

    #[inline(always)]
    fn improve(&mut self, id: StateId, label: Label<u64>) {
        let node = &mut self.table.nodes[id];
        node.g.0 = label.g;
        node.parent = label.parent;
        if !self.guide.reopens && !node.status.is_open() {
            node.status = NodeStatus::INCONSISTENT;
            return;
        }
        self.front += usize::from(!node.status.is_open());
        node.status = self.new_status;
    }

    #[inline(always)]
    fn before_push(&mut self, open: &mut OpenList<u64>) -> Result<(), Limit> {
        if open.radix.is_full() { open.radix.grow(&mut self.run.budget) } else { Ok(()) }
    }
}
