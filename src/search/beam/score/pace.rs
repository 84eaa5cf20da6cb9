//! How wide a beam may be, to finish its turns within its limits on time and expansions.

use crate::Limit;
use crate::engine::clock::Instant;
use std::time::Duration;

/// A game of unknown length is taken to last this many more turns, at every turn.
const UNKNOWN_TURNS: usize = 16;
/// The share of the time that is planned for. The rest makes up for a turn that is slow.
const PLANNED: f64 = 0.97;
/// The share of the time that is spent without a plan, since the first turns are too short to time.
const FREE: f64 = 1.0 / 16.0;
/// The weight that the timing of a turn keeps from one turn to the next.
const DECAY: f64 = 0.8;

/// A running measure of the time that a state takes.
pub(super) struct Pace {
    pub(super) started: Instant,
    time: Option<Duration>,
    /// The seconds up to the last turn's end.
    elapsed: f64,
    /// The recent turns' seconds, and their states.
    seconds: f64,
    states: f64,
}

impl Pace {
    pub(super) fn new(time: Option<Duration>) -> Self {
        Self { started: Instant::now(), time, elapsed: 0.0, seconds: 0.0, states: 0.0 }
    }

    pub(super) fn end_turn(&mut self, states: usize) {
        let before = std::mem::replace(&mut self.elapsed, self.started.elapsed().as_secs_f64());
        self.seconds = self.seconds * DECAY + (self.elapsed - before);
        self.states = self.states * DECAY + states as f64;
    }

    /// Returns how many states take this long.
    pub(super) fn states_in(&self, seconds: f64) -> usize {
        if self.seconds > 0.0 {
            (seconds * self.states / self.seconds) as usize
        } else {
            usize::MAX
        }
    }

    /// Returns how many states the next turn may expand if `turns` are left, and which limit
    /// sets that number.
    pub(super) fn width(&self, turns: Option<usize>, expansions: usize) -> (usize, Limit) {
        let turns = turns.unwrap_or(UNKNOWN_TURNS).max(1);
        let in_time = self.time.map_or(usize::MAX, |time| {
            let left = |share: f64| time.as_secs_f64() * share - self.elapsed;
            self.states_in(left(FREE).max(left(PLANNED) / turns as f64))
        });
        let counted = if expansions >= u32::MAX as usize { usize::MAX } else { expansions / turns };
        (in_time.min(counted).max(1), if in_time < counted { Limit::Time } else { Limit::Expanded })
    }
}
