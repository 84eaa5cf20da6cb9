//! The schedule by which a breadth-first search and a dive take turns on one thread.
//!
//! Neither starts again. The breadth-first search asks a pacer how far it may go, and the pacer runs
//! the dive before it answers. Work is counted in states and not in time, so the same search wins on
//! every run.

use crate::engine::budget::{Pacer, RunOptions};
use crate::{Limit, Progress, Stats};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The dive gets no turn until the other search has generated this many bytes of states, which takes
/// about a millisecond. So a small problem gets a shortest path.
const LEAD_BYTES: usize = 1 << 18;
/// Each turn adds one part in this many to the expansions so far.
const TURN_GROWTH: u64 = 4;
/// The expansions of the first turn.
const FIRST_TURN: u64 = 64;

/// Resumes the dive until it pauses by the given test. Returns whether it has an answer.
type Dive<'a> = dyn FnMut(&dyn Fn(&Stats) -> bool) -> Result<bool, Limit> + 'a;

pub(super) struct Turns {
    /// The states that the breadth-first search generates before the dive begins.
    lead: u64,
    /// The limit on the expansions of both searches together.
    max_expanded: u64,
    /// The expansions and the bytes that each search has last shown as its progress.
    shown: [Cell<(u64, u64)>; 2],
}

/// How far the two searches have come.
struct Race<'a, 'b> {
    dive: &'a mut Dive<'b>,
    dive_expanded: u64,
    /// How the dive has ended: with an answer, or at a limit.
    ending: Option<Result<(), Limit>>,
    wide_expanded: u64,
    /// The expansions of the breadth-first search at which its turn ends.
    turn_end: u64,
}

/// Estimates the time that a search has taken, in units of one move.
fn work(stats: &Stats) -> u64 {
    /// Storing a state takes as long as this number of moves, mostly for its fresh memory.
    const MOVES_PER_STORED: u64 = 4;
    /// A front is taken to grow at most by this factor before its size is next noted.
    const FRONT_GROWTH: u64 = 8;
    // A goal test is made for each new state, but in a search from both ends for each child.
    let stored = stats.goal_tests.min(stats.expanded + FRONT_GROWTH * stats.peak_front);
    stats.expanded + stats.generated + MOVES_PER_STORED * stored
}

impl Turns {
    pub(super) fn new(state_bytes: usize, max_expanded: u64) -> Self {
        let lead = (LEAD_BYTES / state_bytes.max(size_of::<u32>())) as u64;
        Self { lead, max_expanded, shown: Default::default() }
    }

    /// Gives search 0 or 1 half of the memory, and has it report the progress of both.
    pub(super) fn halve<'a>(&'a self, side: usize, options: &mut RunOptions<'a>) {
        options.limits.memory = Some(options.limits.max_bytes() / 2);
        let Some(callback) = options.progress.take() else { return };
        options.progress = Some(Rc::new(move |now| {
            self.shown[side].set((now.expanded, now.bytes));
            let (expanded, bytes) = self.shown[1 - side].get();
            callback(&Progress {
                expanded: now.expanded + expanded,
                bytes: now.bytes + bytes,
                ..*now
            });
        }));
    }

    /// Runs `wide` under a pacer that gives turns to `dive`. `wide` returns whether it has run out of
    /// memory. The result is how the dive has ended, or `None` if the outcome is that of `wide`.
    pub(super) fn alternate(
        &self,
        dive: &mut Dive<'_>,
        wide: &mut dyn FnMut(&Pacer<'_>) -> bool,
    ) -> Option<Result<(), Limit>> {
        let race =
            Race { dive, dive_expanded: 0, ending: None, wide_expanded: 0, turn_end: FIRST_TURN };
        let race = RefCell::new(race);
        let is_out_of_memory = wide(&|stats| self.pace(&mut race.borrow_mut(), stats));
        let mut race = race.into_inner();
        if is_out_of_memory && race.ending.is_none() {
            // The rest of its last turn is not known to be unspent.
            race.wide_expanded = race.turn_end;
            self.dive_to(&mut race, u64::MAX);
            race.ending.get_or_insert(Err(Limit::Expanded));
        }
        race.ending.filter(|&ending| ending != Err(Limit::Memory))
    }

    /// Returns how many more states the breadth-first search may expand, after these counts.
    fn pace(&self, race: &mut Race<'_, '_>, wide: &Stats) -> Result<u64, Limit> {
        race.wide_expanded = wide.expanded;
        if wide.expanded >= race.turn_end {
            if race.ending.is_none() && wide.generated >= self.lead {
                self.dive_to(race, work(wide));
            }
            race.turn_end = wide.expanded + wide.expanded / TURN_GROWTH;
        }
        race.turn_end = race.turn_end.min(self.max_expanded.saturating_sub(race.dive_expanded));
        // A dive that is out of memory leaves the other search to go on alone.
        let is_over = race.ending.is_some_and(|ending| ending != Err(Limit::Memory));
        match race.turn_end.saturating_sub(wide.expanded) {
            left if left > 0 && !is_over => Ok(left),
            _ => Err(Limit::Expanded),
        }
    }

    /// Runs the dive until it has done this much work in all, or until the expansions are spent.
    fn dive_to(&self, race: &mut Race<'_, '_>, quota: u64) {
        let most = self.max_expanded.saturating_sub(race.wide_expanded);
        let expanded = Cell::new(race.dive_expanded);
        let result = (race.dive)(&|stats| {
            expanded.set(stats.expanded);
            work(stats) >= quota || stats.expanded >= most
        });
        // It may have stopped within an expansion, which then counts too.
        race.dive_expanded = expanded.get() + u64::from(result.is_err());
        race.ending = result.map(|has_answer| has_answer.then_some(())).transpose();
    }
}
