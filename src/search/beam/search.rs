//! The steps of a beam.
//!
//! A step makes and estimates the children of the front (`expansion`), and sorts them by estimate
//! (`buckets`). Only then does it hash any: the best are admitted until the layer is full (`kept`).

use super::buckets::{Buckets, Candidate};
use super::expansion::{CHUNK_LEN, Chunk, EarlyLookup, Expand, Front};
use super::guide::Guide;
use super::kept::KeptStates;
use super::order::FrontOrder;
use super::window::Window;
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, StateId};
use crate::engine::interface::SearchDirection;
use crate::engine::path::Proved;
use crate::engine::random::Random;
use crate::search::driver::{Closest, Incompleteness, Run, SearchResult};
use crate::space::heuristic::DEAD_END;
use crate::{Dominance, Limit, Outcome};
use std::borrow::Cow;
use std::ops::ControlFlow;

/// The quota of candidates has room for this many more duplicates than a step is likely to have.
const MIN_SPARE_QUOTA: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Settings {
    pub(super) width: usize,
    pub(super) seed: Option<u64>,
    pub(super) window: Option<usize>,
}

struct BeamSearch<'a, G: Graph, D> {
    width: usize,
    is_admissible: &'a dyn Fn() -> bool,
    expand: &'a Expand<'a, G::Node>,
    early_lookup: EarlyLookup,
    /// The states that were kept. Those that were dropped are forgotten, and may be met again.
    kept: KeptStates<'a, G, D>,
    order: FrontOrder,
    chunks: Vec<Chunk<G::Node>>,
    candidates: Buckets<G::Node>,
    /// The heap that the candidates own.
    candidate_bytes: usize,
    /// The number of candidates that the next step is sure to hold.
    quota: usize,
    random: Option<Random>,
    skipped: Incompleteness,
    closest: Closest,
}

pub(super) fn beam_search<G: Graph>(
    run: &mut Run<'_, G>,
    settings: &Settings,
    (guide, is_admissible): (&impl Guide<G>, &dyn Fn() -> bool),
    rule: &Option<impl Dominance<G::State>>,
    expand: &Expand<'_, G::Node>,
) -> SearchResult<G> {
    let (starts, lowest) = live_starts(run.graph, run.starts, guide, &mut run.budget)?;
    let kept = KeptStates::new(run.graph, rule, &starts, run.store, &mut run.budget)?;
    // The starts are expanded as they were given.
    let mut order = FrontOrder::default();
    order.note(0, 0..kept.states().len(), &mut run.budget)?;
    order.close_layer(kept.states().len(), &mut run.budget)?;
    let mut search = BeamSearch {
        width: settings.width,
        is_admissible,
        expand,
        early_lookup: match settings.seed {
            // The draws depend on the number of candidates, which must not depend on a sample.
            Some(_) => EarlyLookup::Always,
            None if guide.is_cheap(run.graph) => EarlyLookup::Never,
            None => EarlyLookup::IfOftenKnown,
        },
        order,
        kept,
        chunks: vec![Chunk::new()],
        candidates: Buckets::new(),
        candidate_bytes: 0,
        quota: quota_for(settings.width),
        random: settings.seed.map(Random::new),
        skipped: Incompleteness::default(),
        closest: Closest::default(),
    };
    search.skipped.has_pruned = starts.len() < run.starts.len() && !is_admissible();
    if let Some((estimate, index)) = lowest
        && let Some(id) = search.kept.states().iter().position(|node| *node == run.starts[index])
    {
        search.closest.note(estimate, id as StateId);
    }
    let mut goal = None;
    let result = search.run(run, settings.window.map(Window::new), (rule, &starts), &mut goal);
    let states = search.kept.states();
    // A limit in the last step only ends the search for a goal with a lower estimate.
    if let Some(Candidate { child, parent, .. }) = &goal {
        let nodes =
            std::iter::once(child).chain(states.ancestry(*parent).map(|id| &states.nodes[id]));
        let moves = exact_moves(run.graph, nodes.clone(), guide);
        let mut outcome =
            run.found_backward(nodes, Proved::fewest_moves(!search.skipped.has_pruned))?;
        if let (Outcome::Found(path), Some(moves)) = (&mut outcome, moves) {
            path.set_moves(moves);
        }
        return Ok(outcome);
    }
    let result = result.and_then(|()| search.skipped.exhausted_outcome(run, states.iter()));
    let nodes = search.closest.nodes(states);
    run.set_closest(&result, nodes.clone());
    if let Some(path) = &mut run.closest
        && let Some(moves) = exact_moves(run.graph, nodes, guide)
    {
        path.set_moves(moves);
    }
    result
}

/// Returns the quota for a step that is likely to need this many candidates.
fn quota_for(needed: usize) -> usize {
    needed.saturating_add(needed / 2).saturating_add(MIN_SPARE_QUOTA)
}

/// The starts that are not dead ends, and the lowest estimate with the index of its start.
type LiveStarts<'a, N> = (Cow<'a, [N]>, Option<(u64, usize)>);

fn live_starts<'a, G: Graph>(
    graph: &G,
    starts: &'a [G::Node],
    guide: &impl Guide<G>,
    budget: &mut Budget<'_>,
) -> Result<LiveStarts<'a, G::Node>, Limit> {
    let mut estimates = Vec::new();
    budget.grow(&mut estimates, starts.len())?;
    estimates.resize(starts.len(), 0);
    for (nodes, estimates) in starts.chunks(CHUNK_LEN).zip(estimates.chunks_mut(CHUNK_LEN)) {
        guide.estimate_all(graph, nodes, estimates);
        budget.tick(nodes.len())?;
    }
    let mut live = Cow::Borrowed(starts);
    if estimates.contains(&DEAD_END) {
        budget.reserve_bytes(size_of_val(starts))?;
        let pairs = starts.iter().zip(&estimates).filter(|pair| *pair.1 != DEAD_END);
        live = pairs.map(|pair| pair.0.clone()).collect();
    }
    budget.release(size_of_val(&estimates[..]));
    Ok((live, estimates.into_iter().zip(0..).min()))
}

/// Returns the moves that lead to these very `nodes`, which run from the end of a path back, with their
/// costs. Equal states may carry different scores, and then only their estimates tell them apart.
/// `None` if no step of the path has a choice.
fn exact_moves<'n, G: Graph<Node: 'n>>(
    graph: &G,
    nodes: impl Iterator<Item = &'n G::Node> + Clone,
    guide: &impl Guide<G>,
) -> Option<Vec<(G::Move, u64)>> {
    if const { G::CAN_EXPAND_AHEAD } {
        return None;
    }
    let (mut moves, mut children, mut has_choice) = (Vec::new(), Vec::new(), false);
    for (to, from) in nodes.clone().zip(nodes.skip(1)) {
        let first = moves.len();
        children.clear();
        graph.edges(from, None, |edge| {
            if edge.to == *to {
                children.push(edge.to);
                moves.push((graph.step(edge.label), edge.cost));
            }
        });
        if children.len() != 1 {
            children.push(to.clone());
            let mut estimates = vec![0; children.len()];
            guide.estimate_all(graph, &children, &mut estimates);
            let wanted = estimates.pop()?;
            let choices = moves.drain(first..).zip(estimates);
            let (best, _) =
                choices.min_by_key(|&((_, cost), estimate)| (estimate != wanted, cost))?;
            moves.push(best);
            has_choice = true;
        }
    }
    moves.reverse();
    has_choice.then_some(moves)
}

impl<'a, G: Graph, D: Dominance<G::State>> BeamSearch<'a, G, D> {
    /// Takes steps until one sets `goal`, or the front is empty.
    fn run(
        &mut self,
        run: &mut Run<'_, G>,
        mut window: Option<Window>,
        (rule, starts): (&'a Option<D>, &[G::Node]),
        goal: &mut Option<Candidate<G::Node>>,
    ) -> Result<(), Limit> {
        let mut depth = 0;
        loop {
            let budget = &mut run.budget;
            budget.set_depth(depth);
            run.recorder.note_front(self.order.turns().len(), budget);
            if self.order.turns().is_empty() {
                return Ok(());
            } else if depth == budget.max_depth() {
                return Err(Limit::Depth);
            }
            if let Some(window) = &mut window
                && window.slide(self.order.turns().len(), self.kept.states().len(), budget)?
            {
                budget.stats_mut().store = None;
                let mut new = KeptStates::new(self.kept.graph, rule, starts, run.store, budget)?;
                window.collect(self.kept.states(), &mut new, &mut self.closest.id, budget)?;
                self.order.shift_down(self.kept.states().len() - new.states().len());
                std::mem::replace(&mut self.kept, new).release(budget);
            }

            self.expand_front(run, goal)?;
            if goal.is_some() {
                return Ok(());
            }
            let first = self.kept.states().len();
            self.select(&mut run.budget)?;
            let states = self.kept.states();
            let ids = first..states.len();
            run.recorder.record(states, ids, SearchDirection::Forward, &mut run.budget)?;
            depth += 1;
        }
    }

    /// Makes the children of the front the candidates. If any are goals, sets `goal` to the one with
    /// the lowest estimate. An estimate of 0 cannot be beaten, and ends the step at once.
    fn expand_front(
        &mut self,
        run: &mut Run<'_, G>,
        goal: &mut Option<Candidate<G::Node>>,
    ) -> Result<(), Limit> {
        let mut turns = self.order.turns();
        // With a seed, any of the ties may be drawn, so none can be dropped early.
        self.candidates.begin(if self.random.is_some() { usize::MAX } else { self.quota });
        let budget = &mut run.budget;
        while !turns.is_empty() {
            let end = turns.start + budget.expansions_left()?.min(turns.len()) as StateId;
            let front = Front {
                cutoff: self.candidates.cutoff(),
                ..self.kept.front(&self.order, self.early_lookup)
            };
            let filled = (self.expand)(front, turns.start..end, &mut self.chunks, budget)?;
            for chunk in &mut self.chunks[..filled] {
                let hit = match (chunk.goal, run.goals) {
                    (Some(hit), _) => hit,
                    // `contains` is vectorised, and nearly always says no.
                    (None, Some([only])) if !chunk.batch.nodes.contains(only) => None,
                    (None, _) => {
                        let is_goal = |node: &_| run.goal.accepts(node);
                        chunk.best_goal(run.graph, front, is_goal, budget.deadline())?
                    }
                };
                let batch = &mut chunk.batch;
                turns.start = batch.next_parent();
                let mut last_turn = turns.start - 1;
                if let Some(index) = hit
                    && goal.as_ref().is_none_or(|best| batch.keys[index] < best.estimate)
                {
                    let (estimate, parent) = (batch.keys[index], batch.parents[index]);
                    if estimate == 0 {
                        last_turn = parent;
                    }
                    let parent = self.order.id(parent);
                    *goal = Some(Candidate { estimate, parent, child: batch.nodes[index].clone() });
                }
                let before = budget.stats().generated;
                batch.count(last_turn, budget);
                budget.count_goal_tests(budget.stats().generated - before);
                if goal.as_ref().is_some_and(|goal| goal.estimate == 0) {
                    return Ok(());
                }
            }
            if goal.is_none() {
                self.collect(filled, budget)?;
            }
        }
        Ok(())
    }

    /// Moves the children of the first `filled` chunks to the candidates.
    fn collect(&mut self, filled: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        for Chunk { batch, .. } in &mut self.chunks[..filled] {
            batch.hand_over(budget)?;
            let each = batch.heap_bytes.div_ceil(batch.nodes.len().max(1));
            let added =
                self.candidates.extend(&batch.keys, &batch.parents, &mut batch.nodes, budget)?;
            budget.reserve_heap(added * each)?;
            self.candidate_bytes += added * each;
        }
        Ok(())
    }

    /// Makes the best new candidates the front.
    fn select(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let mut taken = 0;
        if self.admit(&mut taken, budget)?.is_continue() && self.candidates.cutoff().is_some() {
            // The quota was too low. What is admitted already will be refused as known.
            self.candidates.begin(usize::MAX);
            let mut turns = self.order.turns();
            while !turns.is_empty() {
                let front = self.kept.front(&self.order, self.early_lookup);
                let filled = (self.expand)(front, turns.clone(), &mut self.chunks, budget)?;
                turns.start = self.chunks[filled - 1].batch.next_parent();
                self.collect(filled, budget)?;
            }
            _ = self.admit(&mut taken, budget)?;
        }
        // The quota follows the candidates that a step has needed, and falls only slowly.
        self.quota = quota_for(taken.max(self.width)).max(self.quota - self.quota / 8);
        if let Some((lowest, id)) = self.kept.close_layer(&mut self.order, budget)? {
            self.closest.note(lowest, id);
        }
        Ok(())
    }

    /// Offers the candidates to the new layer, and counts in `taken` those that it looks at. Breaks if
    /// no further candidate could change the layer, or what the beam can prove.
    fn admit(
        &mut self,
        taken: &mut usize,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, Limit> {
        let Self { width, is_admissible, kept, order, random, skipped, .. } = self;
        let seed = random.as_mut().map(Random::next);
        let sink = &mut |sorted: &mut Vec<Candidate<G::Node>>, budget: &mut Budget<'_>| {
            if let Some(seed) = seed {
                // Each estimate has its own draws, so it does not matter which share a bucket.
                for ties in sorted.chunk_by_mut(|a, b| a.estimate == b.estimate) {
                    Random::new(seed ^ ties[0].estimate).shuffle(ties);
                }
            }
            let (len, mut candidates) = (sorted.len(), sorted.drain(..));
            kept.offer(&mut candidates, *width, order, budget)?;
            // A proof is lost with the first new state that is dropped.
            while !skipped.has_pruned
                && let Some(Candidate { estimate, child, .. }) = candidates.next()
            {
                budget.tick(1)?;
                if kept.admits(&child) {
                    if estimate == DEAD_END && is_admissible() {
                        return Ok(ControlFlow::Break(()));
                    }
                    skipped.has_pruned = true;
                }
            }
            *taken += len - candidates.len();
            let is_done = skipped.has_pruned && kept.layer_len() == *width;
            Ok(if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        let flow = self.candidates.drain(sink, budget)?;
        budget.release(std::mem::take(&mut self.candidate_bytes));
        Ok(flow)
    }
}
