//! One beam, from the starts to its last layer, and the best plan that the beams have found.

use super::layer::{Crew, Layer, Parents};
use super::model::{Estimate, Floor, Model, Node, PlanOf, Rank, Stop, replay};
use super::past::Past;
use crate::Limit;
use crate::engine::best_first::SearchError;
use crate::engine::budget::Budget;
use crate::engine::clock::Instant;
use crate::search::beam::history::{History, LinkId};
use crate::search::beam::selection::Selection;
use std::collections::HashMap;
use std::mem::take;
use std::time::Duration;

/// A job lists about this many bytes of children, which stay in the cache until they are merged.
const JOB_BYTES: usize = 48 << 10;
/// Several jobs for each thread even out their speeds.
const JOBS_PER_THREAD: usize = 4;
/// A layer that takes less time than this on one thread is not worth sharing.
const MIN_SHARED_TIME: Duration = Duration::from_micros(200);
/// A layer is narrowed before it is complete if it has this many nodes beyond twice the width.
const SPARE_NODES: usize = 64;
/// Within a beam, at least this many expansions lie between two reports of a better plan.
const MIN_EXPANSIONS_PER_REPORT: u64 = 4096;
/// The history has room for this many times its live states.
const HISTORY_GROWTH: usize = 2;

const BROKEN_PLAN: &str = "a plan cannot be played again at its cost: the moves of a state must not \
    change between calls, and equal states must have the same moves. If `Eq` leaves out a field, \
    such as the time, put it back and give a dominance rule";

/// The part of a problem that stays on the calling thread.
pub(super) trait Host<M: Model> {
    /// Returns the cost of the plan that ends in `state`, if one may end there.
    fn end(&mut self, state: &M::State, g: M::Cost, budget: &mut Budget<'_>) -> Option<M::Cost>;

    /// Takes each plan that is better than all before, with the floor of all plans.
    fn improved(&mut self, plan: &PlanOf<M>, floor: Floor<M::Cost>) -> Result<(), Limit>;

    /// Sees the newest layer of `history`, which is about to be expanded.
    fn watch(&mut self, _history: &History<M::State>, _: &mut Budget<'_>) -> Result<(), Limit> {
        Ok(())
    }
}

/// The size of a beam.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The most states in a layer, once any has been dropped.
    pub(super) width: usize,
    /// About the most states in a layer before that.
    pub(super) whole_width: usize,
    /// The most layers after that.
    pub(super) horizon: usize,
}

/// The deepest layer from which no state has been dropped. The next beam begins there.
struct WholeLayer<M: Model> {
    /// Empty if no layer is saved. Their parents are the saved layer of the history.
    nodes: Vec<Node<M>>,
    depth: usize,
    /// How many times as wide it is as the layer before.
    growth: f64,
    heap_bytes: usize,
}

/// What one beam has done.
pub(super) struct Pass<C> {
    /// The floor of the states that it had no room for, or that lay past its horizon.
    pub(super) dropped: Floor<C>,
    /// The floor of the states at the depth limit.
    pub(super) at_depth_limit: Floor<C>,
    pub(super) has_met_horizon: bool,
    pub(super) depth: usize,
    pub(super) expanded: u64,
}

pub(super) struct Search<'a, M: Model, H> {
    pub(super) model: &'a M,
    pub(super) starts: &'a [M::State],
    pub(super) crew: Option<Crew<'a, M>>,
    host: H,
    /// The cost of the best plan. That is `unplayed` if there is one, and else `plan`.
    pub(super) best: Option<M::Cost>,
    pub(super) plan: Option<PlanOf<M>>,
    /// The last state of a plan that is still in the history, and the link before it.
    unplayed: Option<(LinkId, M::State)>,
    /// The floor of all plans.
    pub(super) floor: Floor<M::Cost>,
    /// The most states in a layer of the last beam.
    pub(super) widest: usize,
    pub(super) layer: Layer<M>,
    pub(super) past: Past<M>,
    whole: WholeLayer<M>,
    /// Its newest layer holds the states to expand, and `costs` has their g.
    history: History<M::State>,
    costs: Vec<M::Cost>,
    /// The heap that the states in the history own.
    history_heap: usize,
    /// The bytes that are reserved for the heap of the history and the layer, and for a plan.
    reserved_heap: usize,
    reserved_plan: usize,
    /// The bytes that the budget held before the search began.
    foreign_bytes: usize,
    /// How long a state of the last layer took to expand on one thread, if there are threads.
    time_per_state: Duration,
}

impl<'a, M: Model, H: Host<M>> Search<'a, M, H> {
    pub(super) fn new(
        model: &'a M,
        starts: &'a [M::State],
        crew: Option<Crew<'a, M>>,
        host: H,
        budget: &Budget<'_>,
    ) -> Self {
        Self {
            model,
            starts,
            crew,
            host,
            best: None,
            plan: None,
            unplayed: None,
            floor: Floor::Unknown,
            widest: 0,
            layer: Layer::new(),
            past: Past::new(),
            whole: WholeLayer { nodes: Vec::new(), depth: 0, growth: 1.0, heap_bytes: 0 },
            history: History::new(HISTORY_GROWTH),
            costs: Vec::new(),
            history_heap: 0,
            reserved_heap: 0,
            reserved_plan: 0,
            foreign_bytes: budget.bytes(),
            time_per_state: Duration::ZERO,
        }
    }

    /// Whether the model expects the rest of a plan to cost nothing from the first start.
    pub(super) fn is_blind(&self) -> bool {
        let estimate = self.starts.first().and_then(|start| self.model.estimate(start, M::ZERO));
        matches!(estimate, Some(Estimate::Bound(f) | Estimate::Guess(f)) if f == M::ZERO)
    }

    /// Frees the memory of the beams. `kept` bytes of the rest stay reserved.
    pub(super) fn free(&mut self, kept: usize, budget: &mut Budget<'_>) {
        (self.layer, self.history, self.costs) =
            (Layer::new(), History::new(HISTORY_GROWTH), Vec::new());
        self.whole.nodes = Vec::new();
        let counts = (self.past.lookups, self.past.repeats);
        self.past = Past::new();
        (self.past.lookups, self.past.repeats) = counts;
        (self.history_heap, self.reserved_heap) = (0, 0);
        budget
            .release(budget.bytes().saturating_sub(self.foreign_bytes + self.reserved_plan + kept));
    }

    /// Goes on without the other threads, whose buffers take memory. Returns whether there were any.
    pub(super) fn dismiss_crew(&mut self) -> bool {
        self.crew.take().is_some_and(|crew| crew.workers.falls_back(&Err::<(), _>(Limit::Memory)))
    }

    /// Runs a beam. After an error, call `free` before the next one.
    pub(super) fn beam(
        &mut self,
        shape: Shape,
        budget: &mut Budget<'_>,
    ) -> Result<Pass<M::Cost>, Stop> {
        let pass = self.run_layers(shape, budget).and_then(|pass| {
            // A cancelled run may have missed any move.
            budget.check_cancelled()?;
            self.raise_floor(pass.dropped.min(pass.at_depth_limit));
            Ok(pass)
        });
        self.play_unplayed(budget)?;
        pass
    }

    /// Fills `layer.nodes` with the last whole layer, or else with the starts. Returns its depth.
    fn begin(&mut self, budget: &mut Budget<'_>) -> Result<usize, Limit> {
        budget.release(self.past.heap_bytes);
        self.past.clear();
        (self.layer.offered, self.layer.distinct, self.layer.dropped) = (0, 0, Floor::NoPlan);
        self.widest = 0;
        // Where states come back, the beam needs the past of the earlier layers too.
        if self.past.repeats > 0 || self.whole.nodes.is_empty() {
            self.history.clear();
            self.whole.nodes.clear();
            (self.whole.depth, self.whole.growth) = (0, 1.0);
            for start in self.starts {
                if let Some(node) = Node::new(self.model, start.clone(), M::ZERO, 0, self.best) {
                    budget.push(&mut self.whole.nodes, node)?;
                }
            }
        }
        self.history.restore();
        self.history_heap = self.heap_of(self.history.items());
        if self.whole.nodes.len() > self.layer.nodes.capacity() {
            budget.grow(&mut self.layer.nodes, self.whole.nodes.len())?;
        }
        self.layer.nodes.append(&mut self.whole.nodes);
        budget.release(take(&mut self.whole.nodes).capacity() * size_of::<Node<M>>());
        self.whole.heap_bytes = 0;
        Ok(self.whole.depth)
    }

    /// Saves `layer.nodes`, from which no state has been dropped, for the next beam to begin with.
    fn save_whole_layer(&mut self, depth: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.history.save();
        let heap_bytes = self.heap_of(self.layer.nodes.iter().map(|node| &node.state));
        (self.whole.depth, self.whole.heap_bytes) = (depth, heap_bytes);
        self.reserve_heap(heap_bytes, budget)?;
        budget.grow(&mut self.whole.nodes, self.layer.nodes.len())?;
        self.whole.nodes.extend_from_slice(&self.layer.nodes);
        Ok(())
    }

    fn heap_of<'s>(&self, states: impl Iterator<Item = &'s M::State>) -> usize
    where
        M::State: 's,
    {
        states.map(|state| self.model.heap_bytes(state)).sum()
    }

    fn run_layers(&mut self, shape: Shape, budget: &mut Budget<'_>) -> Result<Pass<M::Cost>, Stop> {
        let first_depth = self.begin(budget)?;
        let (began, mut last_report) = (budget.stats().expanded, 0);
        // There is no limit on the width while the layers are whole.
        let mut width = usize::MAX;
        for depth in first_depth.. {
            budget.set_depth(depth);
            self.test_ends(budget);
            self.past.sift(self.model, &mut self.layer.nodes, budget)?;
            if width == usize::MAX && self.outgrows(shape, depth > first_depth) {
                width = shape.width;
                if self.past.repeats == 0 && shape.whole_width > width {
                    self.save_whole_layer(depth, budget)?;
                }
            }
            self.narrow(width, budget)?;
            let waiting = self.advance(depth, budget)?;
            self.model.check()?;
            let (dropped, expanded) = (self.layer.dropped, budget.stats().expanded - began);
            let (at_depth_limit, has_met_horizon) = (Floor::NoPlan, false);
            let pass = Pass { dropped, at_depth_limit, has_met_horizon, depth, expanded };
            if self.costs.is_empty() || depth == budget.max_depth() {
                return Ok(Pass { at_depth_limit: waiting, ..pass });
            }
            if depth.is_power_of_two() {
                self.refuse_gainful_cycle(budget)?;
            }
            if depth >= shape.horizon.saturating_add(self.whole.depth)
                && dropped.may_beat(self.best)
            {
                return Ok(Pass { dropped: dropped.min(waiting), has_met_horizon: true, ..pass });
            }
            budget.check_cancelled()?;
            self.raise_floor(dropped.min(waiting));
            // Playing a plan takes as long as it is deep, so the reports grow further apart.
            let gap = MIN_EXPANSIONS_PER_REPORT.max(last_report / 2);
            if self.unplayed.is_some() && expanded - last_report >= gap {
                self.play_unplayed(budget)?;
                last_report = expanded;
            }
            self.host.watch(&self.history, budget)?;
            self.expand(width, budget)?;
        }
        unreachable!("the depth limit ends the loop")
    }

    /// Returns whether the whole layer in `layer.nodes` is to be narrowed. It is, if it is wider than
    /// the beam and the next one is likely to be wider than a whole layer may be.
    fn outgrows(&mut self, shape: Shape, is_new: bool) -> bool {
        let len = self.layer.nodes.len();
        if is_new {
            self.whole.growth = (len as f64 / self.costs.len() as f64).max(1.0);
        }
        len > shape.width && len as f64 * self.whole.growth > shape.whole_width as f64
    }

    /// Lists the children of the newest layer, and leaves those worth keeping in `layer.nodes`.
    fn expand(&mut self, width: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let len = self.costs.len();
        let workers = self.crew.as_ref().map(|crew| crew.workers).filter(|it| !it.is_alone());
        let began = workers.map(|_| Instant::now());
        let is_long = self.time_per_state.saturating_mul(len as u32) >= MIN_SHARED_TIME;
        // An allocator may keep the heap that helpers have used for them, so that must stay small.
        let has_room = self.reserved_heap as u64 <= budget.max_bytes() / 8;
        let threads =
            workers.filter(|_| is_long && has_room && len > 1).map_or(1, |it| it.threads());
        let jobs = if threads > 1 { threads * JOBS_PER_THREAD } else { 1 };
        self.layer.open(threads);

        let (mut first, mut cutoff, mut block_end) = (0, None, 0);
        while first < len {
            let stats = budget.stats();
            let branching = (stats.generated / stats.expanded.max(1)) as usize + 1;
            // A layer is narrowed only between blocks, whose ends do not depend on the threads.
            // While all states are remembered, the narrowing must wait until repeats are gone.
            if first == block_end {
                let is_crowded =
                    self.layer.len() > width.saturating_mul(2).saturating_add(SPARE_NODES);
                if is_crowded && self.past.repeats == 0 {
                    self.layer.gather(budget)?;
                    self.test_ends(budget);
                    cutoff = self.narrow(width, budget)?.or(cutoff);
                    self.layer.scatter(self.model, budget)?;
                }
                block_end = len.min(
                    first
                        .saturating_add(width.saturating_add(SPARE_NODES) / branching)
                        .max(first + 1),
                );
            }
            let links = self.history.newest();
            let child_bytes = size_of::<Node<M>>() + self.model.heap_bytes(&links[first].1);
            let job_len = JOB_BYTES.div_ceil(child_bytes.saturating_mul(branching));
            let end = block_end.min(first + (jobs * job_len).min(budget.expansions_left()?));
            let (links, costs) = (&links[first..end], &self.costs[first..end]);
            let parents = Parents { links, costs, first, best: self.best, cutoff };
            let crew = self.crew.as_ref().filter(|_| threads > 1);
            self.layer.expand(self.model, parents, jobs, crew, budget)?;
            self.reserve_heap(self.layer.heap_bytes(), budget)?;
            first = end;
        }
        if let Some(began) = began {
            self.time_per_state = began.elapsed() * threads as u32 / len as u32;
        }
        self.layer.gather(budget)
    }

    /// Notes the best plan that ends in one of `layer.nodes`, and drops those that cannot beat it.
    fn test_ends(&mut self, budget: &mut Budget<'_>) {
        let mut best_end = None;
        for node in self.layer.nodes.iter().filter(|node| !node.is_dominated) {
            if let Some(cost) = self.host.end(&node.state, node.g, budget)
                && Floor::At(cost).may_beat(self.best)
            {
                (self.best, best_end) = (Some(cost), Some(node));
            }
        }
        if let Some(node) = best_end {
            self.unplayed = Some((self.history.id(node.origin), node.state.clone()));
        }
        let best = self.best;
        self.layer.nodes.retain(|node| !node.is_dominated && node.floor().may_beat(best));
    }

    /// Keeps the best `width` of `layer.nodes`. If there were more, returns the worst rank kept.
    fn narrow(
        &mut self,
        width: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Rank<M::Cost>>, Limit> {
        let Layer { nodes, dropped, .. } = &mut self.layer;
        if self.past.repeats > 0 {
            nodes.retain(|node| !node.is_dominated);
        }
        if nodes.len() <= width {
            return Ok(None);
        }
        let selection = budget.scope(|budget| {
            let mut ranks = Vec::new();
            budget.grow(&mut ranks, nodes.len())?;
            ranks.extend(nodes.iter().map(Node::rank));
            Ok::<_, Limit>(Selection::by_comparison(&mut ranks, width))
        })?;
        let Some(mut selection) = selection else { return Ok(None) };
        nodes.retain(|node| {
            let is_kept = selection.keeps(node.rank());
            if !is_kept {
                *dropped = dropped.min(node.floor());
            }
            is_kept
        });
        budget.tick(width)?;
        Ok(Some(selection.worst))
    }

    /// Makes `layer.nodes` the newest layer of the history, and returns their floor.
    fn advance(&mut self, depth: usize, budget: &mut Budget<'_>) -> Result<Floor<M::Cost>, Limit> {
        let (model, len) = (self.model, self.layer.nodes.len());
        let pinned = self.unplayed.as_mut().map(|(link, _)| link);
        if self.history.reserve(len, pinned, budget)? {
            self.history_heap = self.heap_of(self.history.items());
        }
        if len > self.costs.capacity() {
            budget.grow(&mut self.costs, len + len / 2)?;
        }
        self.costs.clear();
        let (mut floor, mut heap_bytes) = (Floor::NoPlan, 0);
        self.history.push_layer(self.layer.nodes.drain(..).map(|node| {
            self.costs.push(node.g);
            floor = floor.min(node.floor());
            heap_bytes += model.heap_bytes(&node.state);
            (node.origin, node.state)
        }));
        self.history_heap += heap_bytes;
        self.widest = self.widest.max(len);
        budget.note_front(len);
        self.reserve_heap(0, budget)?;
        // There must be room for the best plan so far, and for a new one that ends here.
        let step_bytes = size_of::<(M::State, M::Move)>() + heap_bytes / len.max(1);
        budget.grow_reservation(&mut self.reserved_plan, 2 * depth * step_bytes)?;
        Ok(floor)
    }

    /// Brings the reservation in line with the heap of the states, of which the next layer owns `layer_heap`.
    fn reserve_heap(&mut self, layer_heap: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let bytes = self.history_heap + self.whole.heap_bytes + layer_heap;
        budget.release(self.reserved_heap.saturating_sub(bytes));
        budget.reserve_heap(bytes.saturating_sub(self.reserved_heap))?;
        self.reserved_heap = bytes;
        Ok(())
    }

    /// Fails if the path to the first state of the newest layer comes back to a state at a lower g.
    ///
    /// The past lets a state be entered again only at a lower g. So in a beam that never ends on a
    /// finite space, every path has such a cycle in the end.
    fn refuse_gainful_cycle(&self, budget: &mut Budget<'_>) -> Result<(), Stop> {
        if !M::may_gain() || self.past.repeats == 0 || budget.max_depth() < usize::MAX {
            return Ok(());
        }
        let states = self.history.path_to(self.history.id(0));
        let bytes = 3 * states.len() * size_of::<(M::State, M::Cost)>();
        budget.scope(|budget| budget.reserve_bytes(bytes))?;
        let (mut seen, mut gains) = (HashMap::new(), false);
        replay(self.model, states, |state, g| {
            gains |= seen.insert(state.clone(), g).is_some_and(|before| g < before);
        });
        if gains { Err(SearchError::GainfulCycle.into()) } else { Ok(()) }
    }

    /// Notes that `floor` holds for all plans that may be better than the best so far.
    pub(super) fn raise_floor(&mut self, floor: Floor<M::Cost>) {
        let floor = floor.min(self.best.map_or(Floor::NoPlan, Floor::At));
        if floor > self.floor {
            self.floor = floor;
        }
    }

    fn play_unplayed(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let Some((link, end)) = self.unplayed.take() else { return Ok(()) };
        let mut states = self.history.path_to(link);
        states.push(end);
        self.adopt(states, budget)
    }

    /// Plays the plan through `states`, which was found to cost `best`, and reports it.
    pub(super) fn adopt(
        &mut self,
        states: Vec<M::State>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let played = replay(self.model, states, |_, _| ()).and_then(|mut plan| {
            plan.value = self.host.end(plan.states.last()?, plan.value, budget)?;
            (Some(plan.value) <= self.best).then_some(plan)
        });
        let plan = played.ok_or_else(|| budget.broken_promise(BROKEN_PLAN))?;
        self.best = Some(plan.value);
        // Rounding, or a bound that is wrong, may have put the floor above a plan.
        self.floor = self.floor.min(Floor::At(plan.value));
        self.host.improved(self.plan.insert(plan), self.floor)
    }
}
