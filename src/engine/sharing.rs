//! Finds out whether threads make a run faster, so that it can go on alone where they do not.
//!
//! Where moves are cheap, passing states between cores can cost more than the threads save. That
//! depends on the space, the allocator and the load on the machine, so it is measured. Now and then
//! a run holds a trial: it times a few steps in its present way and a few in the other, and keeps
//! the faster. Both ways give the same states in the same order, so the answer never changes.

use std::time::Duration;

/// A run shares its work until it has made this many children, since early steps tell little.
const FIRST_TRIAL_CHILDREN: u64 = 1 << 14;
/// Each way is timed for at least this long, without its slowest step.
const SAMPLE_TIME: Duration = Duration::from_micros(250);
/// Each way is timed for at least this many steps, with its slowest.
const SAMPLE_STEPS: u32 = 3;
/// The work between two trials is at least this many times the work of one.
const WORK_PER_TRIAL: u64 = 32;
/// Only a gain of at least this much is believed at once. A few lone steps can mislead: they find
/// their data in the caches of other cores, or miss the rare states that are slow.
const CLEAR_GAIN: f64 = 1.7;
/// The least time of the steps of each way that settle a smaller gain.
const LONG_SAMPLE_TIME: Duration = Duration::from_micros(1500);
/// The least number of the steps of each way that settle a smaller gain.
const LONG_SAMPLE_STEPS: u32 = 8;
/// Shared steps that have taken this long need not be many. More would cost much if a helper is slow.
const AMPLE_TIME: Duration = Duration::from_millis(20);
/// A trial waits this long for a helper to take part. The system may first put a thread that it
/// wakes on the caller's own core, and move it only some milliseconds later.
const PATIENCE: Duration = Duration::from_millis(10);

/// How the next step is to be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) is_shared: bool,
    /// The most states that it may expand.
    pub(crate) max_states: usize,
    /// Whether it is part of a trial.
    pub(crate) is_timed: bool,
}

/// The timed steps of one way.
#[derive(Clone, Copy, Default)]
struct Sample {
    steps: u32,
    time: Duration,
    children: u64,
    /// The time and the children of the slowest step. It is left out of the totals, since it may
    /// have started a thread or rebuilt a table.
    slowest: (Duration, u64),
}

impl Sample {
    fn add(&mut self, mut step: (Duration, u64)) {
        let rate = |(time, children): (Duration, u64)| time.as_secs_f64() / children.max(1) as f64;
        if self.steps == 0 || rate(step) > rate(self.slowest) {
            std::mem::swap(&mut step, &mut self.slowest);
        }
        self.steps += 1;
        self.time += step.0;
        self.children += step.1;
    }

    fn is_complete(&self) -> bool {
        self.steps >= SAMPLE_STEPS && self.time >= SAMPLE_TIME
    }

    fn is_long(&self) -> bool {
        self.steps >= LONG_SAMPLE_STEPS && self.time >= LONG_SAMPLE_TIME
    }

    fn children_per_second(&self) -> f64 {
        self.children as f64 / self.time.as_secs_f64()
    }
}

/// The choice between sharing and working alone.
#[derive(Default)]
pub(crate) struct Sharing {
    is_alone: bool,
    /// The next trial begins once the run has made this many children.
    next_trial: u64,
    shared: Sample,
    alone: Sample,
    /// The shared steps of this trial in which no helper has taken part.
    unhelped: Sample,
}

impl Sharing {
    /// Says how to do the next step of a run that has `generated` this many children.
    pub(crate) fn next_step(&self, generated: u64) -> Step {
        let is_timed = generated >= self.next_trial;
        let is_shared = match (is_timed, self.is_alone) {
            (false, is_alone) => !is_alone,
            (true, true) => self.alone.is_long(),
            (true, false) => !self.has_shared_enough() || generated < FIRST_TRIAL_CHILDREN,
        };
        // Slow moves must not keep all the helpers waiting, so lone steps begin small.
        let max_states =
            if is_timed && !is_shared { 4 << self.alone.steps.min(16) } else { usize::MAX };
        Step { is_shared, max_states, is_timed }
    }

    fn has_shared_enough(&self) -> bool {
        self.shared.is_long() || (self.shared.is_complete() && self.shared.time >= AMPLE_TIME)
    }

    /// Notes that a timed `step` has made `children` in `time`, after `generated` earlier ones.
    pub(crate) fn record(
        &mut self,
        step: Step,
        (time, children): (Duration, u64),
        was_helped: bool,
        generated: u64,
    ) {
        let sample = match step.is_shared {
            true if was_helped || self.unhelped.time >= PATIENCE => &mut self.shared,
            true => &mut self.unhelped,
            false => &mut self.alone,
        };
        sample.add((time, children));
        if self.shared.is_complete() && self.alone.is_complete() {
            let gain = self.shared.children_per_second() / self.alone.children_per_second();
            if gain < CLEAR_GAIN && !(self.alone.is_long() && self.has_shared_enough()) {
                return;
            }
            let work = self.shared.children + self.alone.children + self.unhelped.children;
            // Layers widen as a run goes on, so a young run soon has its next trial.
            let pause = (WORK_PER_TRIAL * work).clamp(generated / 16, generated.saturating_mul(4));
            let next_trial = generated + children + pause;
            *self = Self { is_alone: gain < 1.0, next_trial, ..Self::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHILDREN: u64 = 20_000_000;
    /// The nanoseconds of a child in a shared step that no helper takes part in.
    const UNHELPED: u64 = 21;

    /// Plays a run in which a child takes 20 ns alone, and `nanos(generated)` if it is shared.
    /// Returns its time, as a share of the time that the better way at each step would take.
    fn slowdown(nanos: impl Fn(u64) -> u64) -> f64 {
        let (mut sharing, mut generated, mut spent, mut least) = (Sharing::default(), 0, 0, 0);
        while generated < CHILDREN {
            let step = sharing.next_step(generated);
            let (states, each) = if step.is_shared { (4096, nanos(generated)) } else { (64, 20) };
            let children = 4 * step.max_states.min(states) as u64;
            if step.is_timed {
                let time = Duration::from_nanos(children * each);
                sharing.record(step, (time, children), each != UNHELPED, generated);
            }
            (spent, least) = (spent + children * each, least + children * nanos(generated).min(20));
            generated += children;
        }
        spent as f64 / least as f64
    }

    #[test]
    fn a_run_is_nearly_as_fast_as_its_better_way() {
        assert!(slowdown(|_| 30) < 1.04, "threads lose");
        assert!(slowdown(|_| 10) < 1.04, "threads gain");
        assert!(slowdown(|_| UNHELPED) < 1.04, "there is one core");
        assert!(slowdown(|at| if at < 200_000 { UNHELPED } else { 10 }) < 1.02, "a helper is late");
        assert!(slowdown(|at| if at < CHILDREN / 2 { 30 } else { 10 }) < 1.15, "they gain later");
        assert!(slowdown(|at| if at < CHILDREN / 2 { 10 } else { 40 }) < 1.25, "they lose later");
    }

    #[test]
    fn one_slow_step_does_not_count() {
        let mut sample = Sample::default();
        for micros in [200, 9000, 200] {
            sample.add((Duration::from_micros(micros), 1000));
        }
        assert!(sample.is_complete() && sample.children_per_second().round() == 5e6);
    }
}
