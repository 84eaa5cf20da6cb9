//! One beam, from the starts to its last layer, and the best plan that the beams have found.

use super::layer::{Crew, Layer};
use super::merges::Sample;
use super::model::{Estimate, Floor, Model, Node, PlanOf, Stop, replay};
use super::past::Past;
use crate::Limit;
use crate::engine::best_first::SearchError;
use crate::engine::budget::Budget;
use crate::engine::eq_check::is_hashed_whole;
use crate::engine::memory::DeferredDrop;
use crate::engine::memory::os::RawAllocation;
use crate::search::beam::history::{History, LinkId};
use std::collections::HashMap;
use std::mem::take;
use std::time::Duration;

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
pub(super) struct WholeLayer<M: Model> {
    /// Empty if no layer is saved. Their parents are the saved layer of the history.
    nodes: Vec<Node<M>>,
    depth: usize,
    /// How many times as wide it is as the layer before.
    growth: f64,
    pub(super) heap_bytes: usize,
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

/// The beams of one problem, with the buffers that they share.
pub(super) struct Search<'a, M: Model, H> {
    pub(super) model: &'a M,
    pub(super) starts: &'a [M::State],
    pub(super) crew: Option<Crew<'a, M>>,
    pub(super) host: H,
    /// The cost of the best plan. That is `unplayed` if there is one, and else `plan`.
    pub(super) best: Option<M::Cost>,
    pub(super) plan: Option<PlanOf<M>>,
    /// The last state of a plan that is still in the history, and the link before it.
    pub(super) unplayed: Option<(LinkId, M::State)>,
    /// The floor of all plans.
    pub(super) floor: Floor<M::Cost>,
    /// The most states in a layer of the last beam.
    pub(super) widest: usize,
    pub(super) layer: Layer<M>,
    pub(super) past: Past<M>,
    pub(super) whole: WholeLayer<M>,
    /// Some of the equal states that have met, if `Eq` may ignore a field.
    pub(super) merged: Option<Sample<M>>,
    /// Its newest layer holds the states to expand, and `costs` has their g.
    pub(super) history: History<M::State>,
    pub(super) costs: Vec<M::Cost>,
    /// The heap that the states in the history own.
    pub(super) history_heap: usize,
    /// The bytes that are reserved for the heap of the history and the layer, and for a plan.
    pub(super) reserved_heap: usize,
    pub(super) reserved_plan: usize,
    /// The bytes that the budget held before the search began.
    foreign_bytes: usize,
    /// How long a state of the last layer took to expand on one thread, if there are threads.
    pub(super) time_per_state: Duration,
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
            merged: Sample::new(model, starts),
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
    pub(super) fn free(&mut self, kept: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.history.clear(budget)?;
        self.past.clear(budget)?;
        for nodes in self.layer.node_lists().chain([&mut self.whole.nodes]) {
            budget.truncate(nodes, 0)?;
        }
        (self.layer, self.history, self.costs) =
            (Layer::new(), History::new(HISTORY_GROWTH), Vec::new());
        self.whole.nodes = Vec::new();
        let learnt = (self.past.lookups, self.past.repeats, self.past.margin);
        self.past = Past::new();
        (self.past.lookups, self.past.repeats, self.past.margin) = learnt;
        (self.history_heap, self.reserved_heap) = (0, 0);
        budget
            .release(budget.bytes().saturating_sub(self.foreign_bytes + self.reserved_plan + kept));
        Ok(())
    }

    /// Frees most of a large search on another thread, if the run is out of time or cancelled.
    pub(super) fn abandon(&mut self, budget: &Budget<'_>) {
        let mut deferred_drop = DeferredDrop::default();
        deferred_drop.note(budget.bytes(), budget);
        deferred_drop.drop_in_background(|| {
            let lists = self.layer.node_lists().chain([&mut self.whole.nodes]);
            let nodes = Vec::from_iter(lists.map(|nodes| RawAllocation::from(take(nodes))));
            (nodes, self.history.take_memory())
        });
    }

    /// Runs [`Sample::check`], after a proof.
    #[inline]
    pub(super) fn check_merges(&mut self, budget: &mut Budget<'_>) {
        // This test lets the compiler leave the check out for states of plain numbers.
        if self.starts.first().is_some_and(|start| !is_hashed_whole(start))
            && let Some(merged) = self.merged.take()
        {
            merged.check(self.model, self.best, budget);
        }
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
        self.past.clear(budget)?;
        (self.layer.offered, self.layer.distinct, self.layer.dropped) = (0, 0, Floor::NoPlan);
        self.widest = 0;
        // Where states come back, the beam needs the past of the earlier layers too.
        if self.past.repeats > 0 || self.whole.nodes.is_empty() {
            self.history.clear(budget)?;
            budget.truncate(&mut self.whole.nodes, 0)?;
            (self.whole.depth, self.whole.growth) = (0, 1.0);
            for start in self.starts {
                if let Some(node) = Node::new(self.model, start.clone(), M::ZERO, 0, self.best) {
                    budget.push(&mut self.whole.nodes, node)?;
                }
            }
        }
        self.history.restore(budget)?;
        self.history_heap = self.heap_of(self.history.links(), |link| &link.1, budget)?;
        if self.whole.nodes.len() > self.layer.nodes.capacity() {
            budget.grow(&mut self.layer.nodes, self.whole.nodes.len())?;
        }
        budget.extend(&mut self.layer.nodes, self.whole.nodes.drain(..))?;
        budget.release(take(&mut self.whole.nodes).capacity() * size_of::<Node<M>>());
        self.whole.heap_bytes = 0;
        Ok(self.whole.depth)
    }

    /// Saves `layer.nodes`, from which no state has been dropped, for the next beam to begin with.
    fn save_whole_layer(&mut self, depth: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.history.save();
        let heap_bytes = self.heap_of(&self.layer.nodes, |node| &node.state, budget)?;
        (self.whole.depth, self.whole.heap_bytes) = (depth, heap_bytes);
        self.reserve_heap(heap_bytes, budget)?;
        budget.grow(&mut self.whole.nodes, self.layer.nodes.len())?;
        budget.extend(&mut self.whole.nodes, self.layer.nodes.iter().cloned())
    }

    /// Adds up the heap that the `state` of each item owns.
    pub(super) fn heap_of<T>(
        &self,
        items: &[T],
        state: impl Fn(&T) -> &M::State,
        budget: &mut Budget<'_>,
    ) -> Result<usize, Limit> {
        let mut bytes = 0;
        budget.for_each_chunk(items, |chunk| {
            bytes += chunk.iter().map(|item| self.model.heap_bytes(state(item))).sum::<usize>();
        })?;
        Ok(bytes)
    }

    fn run_layers(&mut self, shape: Shape, budget: &mut Budget<'_>) -> Result<Pass<M::Cost>, Stop> {
        let first_depth = self.begin(budget)?;
        let (began, mut last_report) = (budget.stats().expanded, 0);
        // There is no limit on the width while the layers are whole.
        let mut width = usize::MAX;
        for depth in first_depth.. {
            budget.set_depth(depth);
            self.test_ends(budget)?;
            self.sift(depth, budget)?;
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

    /// Fails if the path to the first state of the newest layer comes back to a state at a lower g.
    ///
    /// The past lets a state be entered again only at a lower g. So in a beam that never ends on a
    /// finite space, every path has such a cycle in the end. If rounding explains the gain, as when
    /// floats are meant to cancel, the past refuses such small gains from then on.
    fn refuse_gainful_cycle(&mut self, budget: &mut Budget<'_>) -> Result<(), Stop> {
        if !M::may_gain() || self.past.repeats == 0 || budget.max_depth() < usize::MAX {
            return Ok(());
        }
        let states = self.history.path_to(self.history.id(0));
        let bytes = 3 * states.len() * size_of::<(M::State, M::Cost, usize)>();
        budget.scope(|budget| budget.reserve_bytes(bytes))?;
        let (mut seen, mut costs, mut gains) = (HashMap::new(), Vec::new(), false);
        replay(self.model, states, |state, g| {
            costs.push(g);
            if let Some(before) = seen.insert(state.clone(), costs.len() - 1)
                && !gains
                && M::gains(costs[before], g, self.past.margin)
            {
                self.past.margin = costs[before..].iter().copied().fold(M::ZERO, M::add_rounding);
                gains = M::gains(costs[before], g, self.past.margin);
            }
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
