//! A saved table of a user's space is refused once the space has changed.

use crate::support::Scratch;
use searchspace::heuristic::Abstraction;
use searchspace::{DistanceTable, FileError, Predecessors, Ranking, SearchSpace};

/// The numbers below `len`, each with roads to the next and to its double, and then some edits.
#[derive(Clone, Copy, Debug)]
struct Roads {
    len: u64,
    is_reversible: bool,
    has_unit_costs: bool,
    /// Roads that end in this range are closed, or have this toll.
    edited: (u64, u64),
    toll: Option<u64>,
    short_cut: Option<(u64, u64)>,
}

impl Roads {
    fn new(len: u64, is_reversible: bool) -> Self {
        Self {
            len,
            is_reversible,
            has_unit_costs: true,
            edited: (0, 0),
            toll: None,
            short_cut: None,
        }
    }

    fn is_edited(&self, at: u64) -> bool {
        (self.edited.0..self.edited.1).contains(&at)
    }
}

impl SearchSpace for Roads {
    type State = u64;
    type Move = ();

    fn successors(&self, &at: &u64, mut emit: impl FnMut((), u64)) {
        let cut = self
            .short_cut
            .and_then(|(a, b)| [(a, b), (b, a)].into_iter().find(|road| road.0 == at));
        let ends = [at.checked_sub(1), Some(at + 1), Some(2 * at), (at % 2 == 0).then_some(at / 2)];
        for to in ends.into_iter().chain([cut.map(|road| road.1)]).flatten() {
            if to < self.len && (self.toll.is_some() || !(self.is_edited(at) || self.is_edited(to)))
            {
                emit((), to);
            }
        }
    }
    fn cost(&self, &from: &u64, (): &(), &to: &u64) -> u64 {
        self.toll.filter(|_| self.is_edited(from) || self.is_edited(to)).unwrap_or(1)
    }
    fn has_unit_costs(&self) -> bool {
        self.has_unit_costs
    }
    fn is_reversible(&self) -> bool {
        self.is_reversible
    }
    fn ranking(&self) -> Option<impl Ranking<u64>> {
        Some(self)
    }
}

impl Predecessors for Roads {
    fn predecessors(&self, at: &u64, emit: impl FnMut((), u64)) {
        self.successors(at, emit);
    }
}

impl Ranking<u64> for Roads {
    fn count(&self) -> u64 {
        self.len
    }
    fn rank(&self, &at: &u64) -> u64 {
        at
    }
    fn unrank(&self, rank: u64) -> u64 {
        rank
    }
}

/// The tables of each of the first `saved` versions load for that version, and for no other.
fn assert_told_apart(versions: &[Roads], saved: usize, with_distances: bool) {
    let scratch = Scratch::new(&format!("stale-{}-{with_distances}", versions[0].len));
    let assert_loads = |loaded: Result<(), FileError>, saved: usize, index: usize| match loaded {
        Ok(()) => assert_eq!(saved, index, "{:?} for {:?}", versions[saved], versions[index]),
        Err(error) => {
            assert!(saved != index && matches!(error, FileError::OtherPuzzle { .. }), "{error}")
        }
    };
    let distances = |index| DistanceTable::builder(&versions[index], [0]).name("roads");
    let costs = |index| Abstraction::builder(&versions[index], [0], u64::clone).name("roads");
    for saved in 0..saved {
        costs(saved).build().unwrap().save(scratch.file()).unwrap();
        for index in 0..versions.len() {
            assert_loads(costs(index).load(scratch.file()).map(drop), saved, index);
        }
        if with_distances {
            distances(saved).build().unwrap().save(scratch.file()).unwrap();
            for index in 0..versions.len() {
                assert_loads(distances(index).load(scratch.file()).map(drop), saved, index);
            }
        }
    }
}

fn assert_edits_are_noticed(len: u64, edited: (u64, u64), short_cut: (u64, u64), saved: usize) {
    for is_reversible in [false, true] {
        let plain = Roads::new(len, is_reversible);
        assert_told_apart(
            &[plain, Roads { edited, ..plain }, Roads { short_cut: Some(short_cut), ..plain }],
            saved,
            true,
        );
    }
    let tolled =
        |toll| Roads { has_unit_costs: false, edited, toll: Some(toll), ..Roads::new(len, true) };
    assert_told_apart(&[tolled(1), tolled(9)], 2, false);
}

#[test]
fn a_small_table_notices_a_single_move() {
    assert_edits_are_noticed(300, (251, 252), (100, 295), 3);
}

/// The loss of the short cut shows only at its far end, which a sample need not hold.
#[test]
#[ignore = "slow"]
fn a_large_table_notices_a_small_region_and_a_new_move_to_the_goal() {
    assert_edits_are_noticed(1_100_000, (900_001, 900_011), (0, 777_777), 2);
}
