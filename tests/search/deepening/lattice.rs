//! A space with every hook, which notes how it is used and can be told to lie.

use searchspace::SearchSpace;
use searchspace::heuristic::Heuristic;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};

pub const AXES: usize = 4;

pub type Point = [u8; AXES];

/// One step along an axis, up or down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub axis: usize,
    pub is_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lie {
    /// `successors_where` emits a move that `keep` refused.
    IgnoresKeep,
    /// `may_follow` refuses a second step along one axis.
    RefusesRepeats,
    EstimateAfter,
    EstimateAll,
}

/// A torus whose axes commute.
pub struct Lattice {
    pub side: u8,
    pub costs: [u64; AXES],
    pub has_rules: bool,
    pub lie: Option<Lie>,
    /// What each point claims to hold.
    pub heap_bytes: usize,
    /// The children made, and the expansions on threads but the caller's.
    pub made: AtomicU64,
    pub helped: AtomicU64,
    /// Makes the caller dawdle until it is helped, so that it cannot do all the work itself.
    pub awaits_help: AtomicBool,
    caller: ThreadId,
}

impl Lattice {
    pub fn new(side: u8, costs: [u64; AXES]) -> Self {
        let caller = thread::current().id();
        Self {
            side,
            costs,
            has_rules: true,
            lie: None,
            heap_bytes: 0,
            made: 0.into(),
            helped: 0.into(),
            awaits_help: false.into(),
            caller,
        }
    }

    fn moved(&self, at: u8, step: Step) -> u8 {
        let by = if step.is_up { 1 } else { self.side - 1 };
        ((u16::from(at) + u16::from(by)) % u16::from(self.side)) as u8
    }

    /// The cost from `at` to 0 along one axis.
    fn along(&self, axis: usize, at: u8) -> u64 {
        self.costs[axis] * u64::from(at.min(self.side - at))
    }

    /// The least cost from `point` to the origin.
    pub fn distance(&self, point: &Point) -> u64 {
        (0..AXES).map(|axis| self.along(axis, point[axis])).sum()
    }
}

impl SearchSpace for Lattice {
    type State = Point;
    type Move = Step;

    fn successors(&self, point: &Point, emit: impl FnMut(Step, Point)) {
        self.successors_where(point, |_| true, emit);
    }

    fn successors_where(
        &self,
        point: &Point,
        mut keep: impl FnMut(&Step) -> bool,
        mut emit: impl FnMut(Step, Point),
    ) {
        if thread::current().id() != self.caller {
            self.helped.fetch_add(1, Relaxed);
        } else if self.awaits_help.load(Relaxed)
            && self.helped.load(Relaxed) == 0
            && self.made.load(Relaxed).is_multiple_of(64)
        {
            thread::sleep(std::time::Duration::from_millis(1));
        }
        for index in 0..2 * AXES {
            let step = Step { axis: index / 2, is_up: index % 2 == 0 };
            if keep(&step) || self.lie == Some(Lie::IgnoresKeep) {
                self.made.fetch_add(1, Relaxed);
                let mut next = *point;
                next[step.axis] = self.moved(next[step.axis], step);
                emit(step, next);
            }
        }
    }

    /// Axes come in falling order, against the order of the moves: a transposition table would keep
    /// just the paths that these rules refuse.
    fn may_follow(&self, previous: &Step, next: &Step) -> bool {
        let may_repeat = self.lie != Some(Lie::RefusesRepeats);
        !self.has_rules || next.axis < previous.axis || (next == previous && may_repeat)
    }

    fn cost(&self, _: &Point, step: &Step, _: &Point) -> u64 {
        self.costs[step.axis]
    }

    fn heap_bytes(&self, _: &Point) -> usize {
        self.heap_bytes
    }

    fn has_unit_costs(&self) -> bool {
        self.costs == [1; AXES]
    }
}

/// The cost to the origin along some of the axes.
pub struct Along<'a> {
    pub lattice: &'a Lattice,
    pub axes: std::ops::Range<usize>,
    pub is_incremental: bool,
    /// The calls of `estimate_all`.
    pub batches: AtomicU64,
}

impl<'a> Along<'a> {
    pub fn new(lattice: &'a Lattice, axes: std::ops::Range<usize>) -> Self {
        Self { lattice, axes, is_incremental: true, batches: 0.into() }
    }
}

impl Heuristic<Lattice> for Along<'_> {
    fn estimate(&self, point: &Point) -> u64 {
        self.axes.clone().map(|axis| self.lattice.along(axis, point[axis])).sum()
    }

    fn is_admissible(&self, _: &Lattice, _: Option<&[Point]>) -> bool {
        true
    }

    fn estimate_after(&self, point: &Point, estimate: u64, &step: &Step) -> Option<u64> {
        let lattice = self.lattice;
        if !self.axes.contains(&step.axis) || lattice.lie == Some(Lie::EstimateAfter) {
            return self.is_incremental.then_some(estimate);
        }
        let at = point[step.axis];
        let after = estimate + lattice.along(step.axis, lattice.moved(at, step));
        self.is_incremental.then(|| after - lattice.along(step.axis, at))
    }

    fn estimate_all(&self, points: &[Point], estimates: &mut [u64]) {
        self.batches.fetch_add(1, Relaxed);
        let skipped = usize::from(self.lattice.lie == Some(Lie::EstimateAll));
        for (estimate, point) in estimates.iter_mut().zip(points).skip(skipped) {
            *estimate = self.estimate(point);
        }
    }
}

/// Lets every test share one copy of the searchers.
pub type Guide<'a> = &'a (dyn Heuristic<Lattice> + Sync);
