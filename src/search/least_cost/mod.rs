//! The search of `AStar` and `Dijkstra`: the best-first engine under a problem's limits, with its
//! counts, its trace and its closest state.

mod cuts;
pub(super) mod within_depth;

use super::driver::{Closest, Incompleteness, Run, SearchResult};
use crate::Limit;
use crate::engine::best_first::{BATCH, OpenList};
use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph, NO_PARENT, StateId};
use crate::engine::path::Proved;
use crate::engine::store::{Child, Lookup, NodeStatus, NodeTable, SearchNode, Unaligned};
use cuts::Cuts;
use within_depth::NumberedProblem;

/// A smaller search gains nothing from batches, and so keeps the exact size of its front.
const FIRST_BATCHED: StateId = 1 << 12;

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
        self.is_admissible && budget.max_cost() < u64::MAX
    }
}

/// Searches under `estimate`, which is 0 if it `IS_BLIND`. Also returns the states found.
// Were it inlined, the optimiser would go through it again in each caller up to `main`.
#[inline(never)]
pub(super) fn least_cost<const IS_BLIND: bool, G: Graph>(
    run: &mut Run<'_, G>,
    estimate: impl Fn(&G::Node) -> u64,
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
    let (end, closest) = match search.find_goal::<IS_BLIND>(&estimate).transpose() {
        Some(end) => (end, search.closest.id),
        None => within_depth::search(
            &mut Numbered { search: &mut search, estimate: &estimate, edges: Children::new() },
            guide,
        ),
    };
    let LeastCostSearch { run, table, .. } = search;
    let result = match end {
        Ok(End::Goal { id, is_cheapest }) => run
            .found_backward(table.ancestry(Some(id)), Proved::least_cost(is_exact && is_cheapest)),
        Ok(End::Exhausted(skipped)) => {
            skipped.exhausted_outcome(run, (0..table.nodes.len()).map(|id| &table.nodes[id].state))
        }
        Err(limit) => Err(limit),
    };
    if const { !IS_BLIND } {
        run.set_closest(&result, table.ancestry(closest));
    }
    (result, table)
}

/// A search that has met its depth limit. Its table then only numbers the states.
struct Numbered<'s, 'r, 'a, G: Graph> {
    search: &'s mut LeastCostSearch<'r, 'a, G>,
    estimate: &'s dyn Fn(&G::Node) -> u64,
    edges: Children<Child<G::Node, u64>>,
}

impl<'a, G: Graph> NumberedProblem<'a> for Numbered<'_, '_, 'a, G> {
    fn budget(&mut self) -> &mut Budget<'a> {
        &mut self.search.run.budget
    }

    fn expand(&mut self, parent: StateId, moves: &mut Vec<(StateId, u64)>) -> Result<(), Limit> {
        let Self { search, edges, .. } = self;
        let graph = search.run.graph;
        if parent == NO_PARENT {
            search.list_starts(edges)?;
        } else {
            let budget = &mut search.run.budget;
            budget.expand_one()?;
            let (mut result, mut heap_bytes) = (Ok(()), 0usize);
            Run::each_edge(graph, &search.table.nodes[parent].state, &mut |state, step| {
                budget.count_generated(1);
                heap_bytes = heap_bytes.saturating_add(graph.heap_bytes(&state));
                if result.is_ok() {
                    result = edges.add(Child { state, step, parent, key: 0 }, heap_bytes, budget);
                }
            });
            result?;
        }
        search.table.reserve(graph, edges.items().len(), &mut search.run.budget)?;
        edges.try_drain(|Child { state, step, .. }| {
            let id = match search.table.look_up(graph, None, &state).0 {
                Lookup::Known(id) => id,
                Lookup::New(key) => search.store(key, state, 0, parent)?,
            };
            within_depth::push_move(moves, (id, step), &mut search.run.budget)
        })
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

pub(super) enum End {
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
    fn find_goal<const IS_BLIND: bool>(
        &mut self,
        estimate: &impl Fn(&G::Node) -> u64,
    ) -> Result<Option<End>, Limit> {
        let (mut open, mut children) = (OpenList::new(), Children::new());
        let mut cuts = Cuts::new(self.guide, &self.run.budget);
        // The starts are free moves from nowhere, so that relaxing is compiled only once.
        self.list_starts(&mut children)?;
        let mut g = 0;
        loop {
            self.relax_listed::<IS_BLIND>(g, &mut children, &mut open, &mut cuts, estimate)?;
            let is_batched = IS_BLIND && !cuts.may_cut && self.table.nodes.len() >= FIRST_BATCHED;
            while children.items().is_empty()
                || (is_batched && children.items().len() < BATCH && open.has_tie())
            {
                let Some(id) = open.pop() else { return Ok(Some(End::Exhausted(cuts.skipped))) };
                if !self.table.is_quick(self.front) {
                    self.table.prefetch(open.likely_next());
                }
                if !self.table.nodes[id].status.is_open() {
                    continue;
                }
                self.close(id);
                let (run, node) = (&mut *self.run, &self.table.nodes[id]);
                g = node.g.0;
                if run.goal.is_goal(&node.state, &mut run.budget) {
                    // A state on the path may since have got a cheaper way with more moves.
                    let is_too_long = cuts.has_mixed_steps()
                        && run.measure(self.table.ancestry(Some(id)), usize::MAX).0 - 1
                            > run.budget.max_depth();
                    let is_cheapest = g <= cuts.least_cut_f;
                    return Ok((!is_too_long).then_some(End::Goal { id, is_cheapest }));
                }
                if cuts.may_cut && !cuts.admits(g, &|| estimate(&node.state), &mut run.budget)? {
                    if cuts.needs_more_ways() {
                        return Ok(None);
                    }
                    continue;
                }
                self.list_children(id, &mut children)?;
                if cuts.limits_depth {
                    for child in children.items() {
                        cuts.note_step(child.step);
                    }
                    if cuts.needs_more_ways() {
                        return Ok(None);
                    }
                }
            }
        }
    }

    /// Lists free moves to the starts.
    #[inline(never)]
    fn list_starts(&mut self, children: &mut Children<Child<G::Node, u64>>) -> Result<(), Limit> {
        for start in self.run.starts {
            let child = Child { state: start.clone(), step: 0, parent: NO_PARENT, key: 0 };
            children.add(child, 0, &mut self.run.budget)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn list_children(
        &mut self,
        parent: StateId,
        children: &mut Children<Child<G::Node, u64>>,
    ) -> Result<(), Limit> {
        let (Run { graph, budget, .. }, table) = (&mut *self.run, &self.table);
        let graph = *graph;
        let node = &table.nodes[parent];
        let origin = (G::CAN_EXPAND_AHEAD && node.parent != NO_PARENT)
            .then(|| &table.nodes[node.parent].state);
        children.expand_with_costs(
            graph,
            &node.state,
            origin,
            budget,
            #[inline(always)]
            |state, step| Child { state, step, parent, key: 0 },
        )
    }

    /// Takes a state off the front, and makes its depth the current one.
    #[inline(always)]
    fn close(&mut self, id: StateId) {
        let budget = &mut self.run.budget;
        self.run.recorder.note_front(self.front, budget);
        self.front -= 1;
        let status = &mut self.table.nodes[id].status;
        status.close();
        self.new_status = status.of_children();
        budget.set_depth(status.depth());
    }

    /// Relaxes the moves that are listed, whose parents cost `parent_g`.
    #[inline(always)]
    fn relax_listed<const IS_BLIND: bool>(
        &mut self,
        parent_g: u64,
        children: &mut Children<Child<G::Node, u64>>,
        open: &mut OpenList<u64>,
        cuts: &mut Cuts,
        estimate: &impl Fn(&G::Node) -> u64,
    ) -> Result<(), Limit> {
        let (graph, guide) = (self.run.graph, self.guide);
        self.table.reserve(graph, children.items().len(), &mut self.run.budget)?;
        let is_prepared = !self.table.is_quick(self.front);
        if is_prepared {
            self.table.prepare(children.items());
        }
        let max_step = self.run.budget.max_cost() - parent_g;
        children.try_drain(
            #[inline(always)]
            |Child { state, step, parent, key }| {
                let (lookup, old_g) = self.table.look_up(graph, is_prepared.then_some(key), &state);
                let g = parent_g.saturating_add(step);
                if matches!(lookup, Lookup::Known(_)) && old_g <= g {
                    return Ok(());
                } else if step > max_step {
                    cuts.drop_too_costly();
                    return Ok(());
                }
                if IS_BLIND && parent != NO_PARENT {
                    self.new_status = self.table.nodes[parent].status.of_children();
                }
                let h = estimate(&state);
                let weighted = if IS_BLIND { 0 } else { guide.weighted(h) };
                if open.radix.is_full() {
                    open.radix.grow(&mut self.run.budget)?;
                }
                let id = match lookup {
                    Lookup::Known(id) => self.improve(id, g, parent),
                    Lookup::New(key) => {
                        self.front += 1;
                        self.store(key, state, g, parent)?
                    }
                };
                open.push(g, weighted, id);
                if !IS_BLIND {
                    self.closest.note(h, id);
                }
                self.run.budget.tick(1)?;
                Ok(())
            },
        )
    }

    /// Gives a state a cheaper way, and returns its id.
    #[inline(always)]
    fn improve(&mut self, id: StateId, g: u64, parent: StateId) -> StateId {
        let node = &mut self.table.nodes[id];
        (node.g.0, node.parent) = (g, parent);
        if self.guide.reopens || node.status.is_open() {
            self.front += usize::from(!node.status.is_open());
            node.status = self.new_status;
        } else {
            node.status = NodeStatus::INCONSISTENT;
        }
        id
    }

    /// Adds a state to the table and the trace.
    #[inline(always)]
    fn store(
        &mut self,
        key: u64,
        state: G::Node,
        g: u64,
        parent: StateId,
    ) -> Result<StateId, Limit> {
        let node = SearchNode { state, g: Unaligned(g), parent, status: self.new_status };
        let id = self.table.insert(self.run.graph, key, node, &mut self.run.budget)?;
        if self.run.recorder.wants_edges() {
            self.record(parent, id)?;
        }
        Ok(id)
    }

    #[cold]
    #[inline(never)]
    fn record(&mut self, parent: StateId, child: StateId) -> Result<(), Limit> {
        if parent == NO_PARENT {
            return Ok(());
        }
        let nodes = &self.table.nodes;
        let (from, to) = (&nodes[parent].state, &nodes[child].state);
        self.run.recorder.record_move(from, to, &mut self.run.budget)
    }
}
