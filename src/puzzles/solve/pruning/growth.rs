//! The growth policy: when the table gains a layer, and when the ball does.
//!
//! A [`WorkAccount`] says when a layer is worth building. So an easy problem pays almost nothing,
//! and a hard one or a long batch pays about as much for the table as for its searches. Work is
//! counted in generated states.

use super::ball::Ball;
use super::fill::{Fill, FillPlan};
use super::layer::Layer;
use super::puzzle::PreparedPuzzle;
use super::sequences::Sequences;
use crate::Limit;
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::solve::account::WorkAccount;

/// Work of up to this many states takes microseconds, and is always affordable.
const SMALL_WORK: f64 = 1024.0;
/// A state costs the ball about this many times what it costs a filter.
const BALL_COST: f64 = 8.0;
/// While a fill meets few states twice, the ball saves it little, and may cost only this share of
/// the fill's work.
const BALL_SHARE: f64 = 0.125;
/// A fill is wasteful if it would meet each state more often than this.
const MAX_REPEATS: f64 = 2.0;
/// The layers leave the free memory divided by this to the search.
const SEARCH_SHARE: usize = 16;

/// The filters and the ball, and the state of their growth.
pub(super) struct LayerTable {
    /// The filter for each distance, from 1 on.
    pub(super) layers: Vec<Layer>,
    /// The memory of `layers`, which may be as many as a path has moves.
    layer_bytes: usize,
    /// The highest memory limit under which it has grown or been loaded.
    pub(super) grown_under: u64,
    pub(super) ball: Ball,
    /// The automaton of the fills, with the number of sequences that were tried to build it.
    sequences: Option<(usize, Sequences)>,
    /// The plan for the next layer. It holds until the ball grows.
    plan: Option<FillPlan>,
    /// A layer whose fill a limit has stopped.
    unfinished: Option<Layer>,
    /// The states that searches have generated.
    pub(super) account: WorkAccount,
    /// The free memory that was last too little for the ball.
    too_little_for_ball: usize,
}

impl LayerTable {
    pub(super) fn new(puzzle: &PreparedPuzzle) -> Self {
        Self {
            layers: Vec::new(),
            layer_bytes: 0,
            grown_under: 0,
            ball: Ball::new(puzzle),
            sequences: None,
            plan: None,
            unfinished: None,
            account: WorkAccount::default(),
            too_little_for_ball: 0,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.layer_bytes
            + self.unfinished.as_ref().map_or(0, Layer::bytes)
            + self.ball.bytes()
            + self.sequences.as_ref().map_or(0, |(_, sequences)| sequences.bytes())
    }

    pub(super) fn replace_layers(&mut self, layers: Vec<Layer>, budget: &Budget<'_>) {
        self.layer_bytes = layers.iter().map(Layer::bytes).sum();
        self.grown_under = self.grown_under.max(budget.max_bytes());
        self.layers = layers;
        self.plan = None;
        self.unfinished = None;
    }

    /// Grows by a layer of the filters or of the ball, if that pays before an iteration that would
    /// generate `forecast` states. Returns whether it did. `budget` counts the table.
    pub(super) fn grow(
        &mut self,
        puzzle: &PreparedPuzzle,
        forecast: f64,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let held = self.bytes();
        let grown = budget.scope(|budget| self.try_to_grow(puzzle, forecast, workers, budget));
        if self.bytes() > held {
            self.grown_under = self.grown_under.max(budget.max_bytes());
        }
        budget.release(held);
        match grown.and_then(|grown| budget.reserve_bytes(self.bytes()).map(|()| grown)) {
            // The search can go on without a new layer.
            Err(Limit::Memory) => budget.reserve_bytes(self.bytes()).map(|()| false),
            grown => grown,
        }
    }

    fn try_to_grow(
        &mut self,
        puzzle: &PreparedPuzzle,
        forecast: f64,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let depth = self.layers.len() + 1;
        if self.ball.is_closed() && depth >= self.ball.depth() {
            return Ok(false);
        }
        let affordable = self.account.affordable(forecast as u64) as f64 + SMALL_WORK;
        let tries = puzzle.tries(affordable as u64, budget.bytes_left());
        let sequences = match &mut self.sequences {
            Some((built_from, sequences)) if *built_from >= tries => &*sequences,
            outdated => {
                self.plan.take_if(|_| self.unfinished.is_none());
                &outdated.insert((tries, puzzle.fill_sequences(tries))).1
            }
        };
        let new_plan = |budget: &mut _| FillPlan::new(puzzle, &self.ball, sequences, depth, budget);
        let plan = match &mut self.plan {
            Some(plan) => plan,
            none => none.insert(budget.scope(new_plan)?),
        };
        let free = budget.bytes_left();
        let room = (free - free / SEARCH_SHARE).saturating_sub(plan.thread_bytes(puzzle));
        let words = Layer::words_for(plan.leaves as u64, room);

        let ball = &self.ball;
        let rim = ball.layer(ball.depth()).len() as f64;
        let ball_work = BALL_COST * rim * puzzle.backward.count as f64;
        let distinct = (0..plan.moves).fold(rim, |states, _| states * ball.growth());
        let share = if plan.leaves > MAX_REPEATS * distinct { 1.0 } else { BALL_SHARE };
        // With no room for a layer, or nothing to put in it, the ball may yet close.
        let is_wanted = words.is_none()
            || plan.leaves == 0.0
            || (plan.moves > 1 && ball_work <= SMALL_WORK + share * plan.work());
        let fits = free > self.too_little_for_ball
            && ball.next_bytes(puzzle) <= (free + ball.bytes()) as f64 / 2.0;
        if is_wanted && fits && !ball.is_closed() && self.unfinished.is_none() {
            if ball_work > affordable {
                return Ok(false);
            }
            self.account.pay(ball_work as u64);
            self.plan = None;
            let grown = self.ball.grow(puzzle, budget);
            if grown == Err(Limit::Memory) {
                self.too_little_for_ball = free;
            }
            return grown.map(|()| true);
        }

        if plan.work() > affordable {
            return Ok(false);
        }
        let layer = match (&mut self.unfinished, words) {
            (Some(layer), _) => layer,
            (none, Some(words)) => {
                let probes = Layer::probes_for(plan.leaves as u64, words);
                none.insert(Layer::new(words, probes, budget)?)
            }
            (None, None) => return Ok(false),
        };
        self.account.clear();
        Fill { puzzle, ball, sequences, layer }.run(plan, workers, budget)?;
        self.layer_bytes += layer.bytes();
        self.layers.extend(self.unfinished.take());
        self.plan = None;
        Ok(true)
    }
}
