//! Depth-first branch and bound, for problems in which the beams find few duplicates.
//!
//! It needs almost no memory and no hashing, but it searches a state again for each path to it. So
//! it takes turns with the beams, and the rarer duplicates are, the longer its turns.
//!
//! The tree is split among a fixed number of lanes, each a depth-first search of its own. They run in
//! rounds, and learn of each other's plans only between rounds. So threads can run the lanes, and
//! find what one thread finds.

use super::lane::{Lane, Round};
use super::layer::STATES_PER_CHECK;
use super::model::{Ends, Floor, Model, Node, Stop};
use super::search::{Host, Pass, Search};
use super::widening::{Interlude, Next};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::workers::Workers;
use crate::search::beam::allowance::Allowance;

/// The number of lanes, and so the most threads that a dive can use.
const LANES: usize = 16;
/// The most states that a lane expands in one round.
const MAX_ROUND: u64 = 1 << 14;
/// There is no dive unless a beam has had this many children for each duplicate.
const MIN_RARITY: u64 = 8;
/// A dive expands about this many states in the time that a beam takes for one.
const STATES_PER_BEAM_STATE: u64 = 4;
/// A dive goes at most this many times as deep as a beam has gone.
const HORIZON_FACTOR: usize = 4;

type Share<M> = fn(
    &Workers,
    &M,
    &mut [Lane<M>],
    Round<<M as Model>::Cost>,
    &mut Budget<'_>,
) -> Result<(), Limit>;

/// A depth-first search that can be paused.
pub(super) struct Dive<M: Model> {
    /// Empty until the first turn.
    lanes: Vec<Lane<M>>,
    /// Runs the lanes on threads.
    share: Option<Share<M>>,
    reserved: usize,
    /// How many children the last beam had for each duplicate.
    rarity: u64,
    horizon: usize,
}

impl<M: Ends> Dive<M> {
    pub(super) fn new() -> Self {
        Self { lanes: Vec::new(), share: None, reserved: 0, rarity: 0, horizon: 0 }
    }

    pub(super) fn threaded() -> Self
    where
        M: Model<State: Send, Cost: Send + Sync> + Sync,
    {
        let share: Share<M> = |workers, model, lanes, round, budget| {
            workers.for_each_job(budget, lanes.iter_mut(), |lane, stop| {
                lane.run(model, round, &mut || stop.is_set());
            })
        };
        Self { share: Some(share), ..Self::new() }
    }

    /// Gives each idle lane every other node of the lane that has the shallowest one to spare.
    fn balance(&mut self) {
        for idle in 0..LANES {
            if !self.lanes[idle].stack.is_empty() {
                continue;
            }
            let donors = self.lanes.iter_mut().filter(|lane| lane.stack.len() > 1);
            let Some(donor) = donors.min_by_key(|lane| lane.stack[0].origin) else { return };
            let mut gives = false;
            let every_other = donor.stack.extract_if(.., |_| {
                gives = !gives;
                gives
            });
            (self.lanes[idle].stack, self.lanes[idle].trail) =
                (every_other.collect(), donor.trail.clone());
        }
    }

    /// Runs each lane for up to `round.expansions`, and takes the best plan that they have found.
    fn run_round<H: Host<M>>(
        &mut self,
        search: &mut Search<'_, M, H>,
        round: Round<M::Cost>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Stop> {
        self.balance();
        let allowance = Allowance::new(budget.bytes_left() / LANES);
        for lane in &mut self.lanes {
            (lane.allowance, lane.expanded, lane.generated) = (allowance, 0, 0);
            lane.has_met_horizon = false;
        }
        let (model, lanes, mut result) = (search.model, &mut self.lanes[..], Ok(()));
        match (self.share, &search.crew) {
            (Some(share), Some(crew)) => result = share(crew.workers, model, lanes, round, budget),
            _ => {
                for lane in lanes {
                    lane.run(model, round, &mut || {
                        result = result.and_then(|()| budget.tick(STATES_PER_CHECK));
                        result.is_err()
                    });
                }
            }
        }
        let mut best_states = None;
        for lane in &mut self.lanes {
            budget.count_expanded(lane.expanded);
            budget.count_generated(lane.generated);
            if let Some((cost, states)) = lane.found.take()
                && Floor::At(cost).may_beat(search.best)
            {
                (search.best, best_states) = (Some(cost), Some(states));
            }
            if lane.allowance.is_exceeded {
                result = result.and(Err(Limit::Memory));
            }
        }
        best_states.map_or(Ok(()), |states| search.adopt(states, budget))?;
        model.check()?;
        // A cancelled run may have missed any move.
        result.and(budget.poll())?;
        let bytes = self.lanes.iter().map(|lane| lane.bytes(model)).sum();
        Ok(budget.grow_reservation(&mut self.reserved, bytes)?)
    }

    /// Goes on with the search, for up to `turn` expansions.
    fn take_turn<H: Host<M>>(
        &mut self,
        search: &mut Search<'_, M, H>,
        turn: u64,
        budget: &mut Budget<'_>,
    ) -> Result<Next<M::Cost>, Stop> {
        if budget.bytes_left() < budget.bytes() {
            search.free(self.reserved, budget)?;
        }
        if self.lanes.is_empty() {
            self.lanes.resize_with(LANES, Lane::new);
            let root =
                |start: &M::State| Node::new(search.model, start.clone(), M::ZERO, 0, search.best);
            self.lanes[0].stack.extend(search.starts.iter().filter_map(root));
        }
        let end = budget.stats().expanded.saturating_add(turn);
        loop {
            let left = (end - budget.stats().expanded).min(budget.expansions_left()? as u64);
            let expansions = (left / LANES as u64).min(MAX_ROUND);
            if expansions == 0 {
                return Ok(Next::WidenFrugally);
            }
            let (best, depth_limit, horizon) = (search.best, budget.max_depth(), self.horizon);
            self.run_round(search, Round { best, expansions, depth_limit, horizon }, budget)?;
            let floors = self.lanes.iter().map(|lane| lane.at_depth_limit);
            let at_depth_limit = floors.fold(Floor::NoPlan, Floor::min);
            let waiting = self.lanes.iter().flat_map(|lane| &lane.stack).map(Node::floor);
            let waiting = waiting.fold(Floor::NoPlan, Floor::min);
            search.raise_floor(waiting.min(at_depth_limit));
            if !waiting.may_beat(search.best) {
                return Ok(Next::Finish(at_depth_limit));
            } else if self.lanes.iter().any(|lane| lane.has_met_horizon) {
                return Ok(Next::Widen);
            }
        }
    }
}

impl<M: Ends, H: Host<M>> Interlude<M, H> for Dive<M> {
    fn after_beam(
        &mut self,
        search: &mut Search<'_, M, H>,
        pass: &Pass<M::Cost>,
        budget: &mut Budget<'_>,
    ) -> Result<Next<M::Cost>, Stop> {
        let (offered, distinct) = (search.layer.offered, search.layer.distinct);
        let is_tree = search.model.dominance().is_none() && search.past.repeats == 0;
        // One duplicate is added for each layer, since a narrow beam may meet none by chance.
        self.rarity =
            if is_tree { offered / (offered - distinct + pass.depth as u64 + 1) } else { 0 };
        self.horizon = self.horizon.max(HORIZON_FACTOR * pass.depth).min(u32::MAX as usize);
        if self.rarity < MIN_RARITY {
            return Ok(Next::Widen);
        }
        // If a beam meets a duplicate once in n children, then by the birthday argument a whole
        // layer has about n times the beam's states. So a turn that is n times as long as the beam
        // costs no more than the beams would in the end.
        self.take_turn(
            search,
            pass.expanded.saturating_mul(self.rarity * STATES_PER_BEAM_STATE),
            budget,
        )
    }

    fn after_last_beam(
        &mut self,
        search: &mut Search<'_, M, H>,
        budget: &mut Budget<'_>,
    ) -> Result<Next<M::Cost>, Stop> {
        if self.rarity < MIN_RARITY {
            return Ok(Next::Widen);
        }
        let next = self.take_turn(search, u64::MAX, budget)?;
        // Only the limit on expansions can end this turn.
        if matches!(next, Next::WidenFrugally) { Err(Limit::Expanded.into()) } else { Ok(next) }
    }

    fn bytes(&self) -> usize {
        self.reserved
    }
}
