//! The hooks spare work and change no answer, and `SpaceCheck` catches one that lies.

use super::lattice::{AXES, Along, Guide, Lattice, Lie, Point};
use crate::common::Dice;
use searchspace::heuristic::{Admissible, Blind, Heuristic, Max};
use searchspace::*;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

const ORIGIN: Point = [0; AXES];

#[test]
fn rules_and_child_estimates_keep_the_least_cost() {
    let mut dice = Dice(1);
    for round in 0..60 {
        let costs =
            if round % 3 == 0 { [1; AXES] } else { [(); AXES].map(|()| dice.below(4) as u64) };
        let mut lattice = Lattice::new(3 + dice.below(3) as u8, costs);
        lattice.has_rules = round % 5 != 0;
        let mut along = Along::new(&lattice, 0..dice.below(AXES + 1));
        along.is_incremental = round % 4 != 0;
        let start = [(); AXES].map(|()| dice.below(lattice.side.into()) as u8);
        let problem = Problem::new(&lattice, start, ORIGIN);
        let path = IdaStar::new(&along as Guide<'_>).search(&problem).into_path().unwrap();
        assert_eq!(path.cost(), Some(lattice.distance(&start)), "{costs:?} {start:?}");
        assert!(path.has_least_cost() && path.replay(&lattice).is_ok());
        let fewest = Lattice::new(lattice.side, [1; AXES]).distance(&start);
        assert_eq!(Iddfs::new().search(&problem).path().unwrap().len() as u64, fewest);
    }
}

#[test]
fn wrappers_and_a_trace_make_only_the_children_that_are_visited() {
    let lattice = Lattice::new(40, [1; AXES]);
    let along = || Along::new(&lattice, 0..AXES);
    let guides: [Guide<'_>; 5] = [
        &along(),
        &Admissible(along()),
        &&Max((Along::new(&lattice, 0..2), Max((Blind, along())))),
        &Max(vec![Along::new(&lattice, 1..2), along()]),
        &(Box::new(along()) as Box<dyn Heuristic<Lattice> + Sync>),
    ];
    let start = [0, 0, 0, 15];
    for guide in guides {
        let problem = Problem::new(&lattice, start, ORIGIN);
        // Once in the search, and all eight to find each move's label.
        for (problem, labels) in [(problem.clone(), 8), (problem.traced(100), 16)] {
            lattice.made.store(0, Relaxed);
            assert_eq!(IdaStar::new(guide).search(&problem).path().unwrap().len(), 15);
            assert_eq!(lattice.made.load(Relaxed), 15 * (1 + labels));
        }
    }
}

#[test]
fn wrappers_hand_a_slice_on_whole() {
    let lattice = Lattice::new(9, [1, 2, 3, 4]);
    let (first, second) = (Along::new(&lattice, 0..2), Along::new(&lattice, 2..3));
    let parts: [Guide<'_>; 2] = [&first, &second];
    let guides: [Guide<'_>; 2] = [&Admissible(&Max((parts[0], parts[1]))), &Max(parts.to_vec())];
    for (round, guide) in (1..).zip(guides) {
        let mut estimates = [99; 3];
        guide.estimate_all(&[[1, 1, 0, 0], [1, 0, 2, 4], ORIGIN], &mut estimates);
        assert_eq!(estimates, [3, 6, 0]);
        assert_eq!([&first, &second].map(|part| part.batches.load(Relaxed)), [round; 2]);
    }
}

#[test]
fn a_small_space_with_rules_is_proved_unreachable() {
    // The rules allow endless walks round the torus, so no iteration ever runs dry.
    let lattice = Lattice::new(4, [1, 2, 1, 3]);
    let problem = Problem::new(&lattice, ORIGIN, [9; AXES]);
    let unreachable = Outcome::Unreachable(Proof::Exhausted);
    assert_eq!(IdaStar::new(&Blind as Guide<'_>).search(&problem).outcome(), &unreachable);
    assert_eq!(Iddfs::new().search(&problem).outcome(), &unreachable);
    assert_eq!(IdaStar::new(&Blind as Guide<'_>).solutions(&problem).costs(..).next(), None);
}

#[test]
fn weak_rules_do_not_cost_a_small_space_its_table() {
    /// A square of cells, where the only rule is not to turn back.
    struct Field;

    impl SearchSpace for Field {
        type State = (i8, i8);
        type Move = (i8, i8);

        fn successors(&self, &(x, y): &(i8, i8), mut emit: impl FnMut((i8, i8), (i8, i8))) {
            for (dx, dy) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                if (0..20).contains(&(x + dx)) && (0..20).contains(&(y + dy)) {
                    emit((dx, dy), (x + dx, y + dy));
                }
            }
        }
        fn may_follow(&self, &(dx, dy): &(i8, i8), next: &(i8, i8)) -> bool {
            *next != (-dx, -dy)
        }
    }

    // There are over 3^30 walks of this length.
    let problem = Problem::new(&Field, (0, 0), (19, 19)).limits(Limits::new().expanded(300_000));
    let report = Iddfs::new().search(&problem);
    assert_eq!(report.path().map(Path::len), Some(38));
    assert_eq!(report.stats().store(), Some(Store::Hashed));
}

#[test]
fn a_chain_of_free_moves_takes_linear_work() {
    thread_local!(static COMPARED: Cell<u64> = const { Cell::new(0) });

    #[derive(Clone, Debug, Eq)]
    struct Link(u32);

    impl PartialEq for Link {
        fn eq(&self, other: &Self) -> bool {
            COMPARED.set(COMPARED.get() + 1);
            self.0 == other.0
        }
    }
    impl std::hash::Hash for Link {
        fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
            self.0.hash(hasher);
        }
    }

    for len in [1_000, 10_000] {
        let chain = from_weighted_fn(|link: &Link| [(Link(0), 0), (Link(link.0 + 1), 0)]);
        let problem = Problem::new(&chain, Link(0), Link(len));
        COMPARED.set(0);
        assert_eq!(IdaStar::new(Blind).search(&problem).path().map(Path::len), Some(len as usize));
        // A list of solutions has no table, and must find the loops on its own path.
        assert_eq!(IdaStar::new(Blind).solutions(&problem).count(), 1);
        assert!(COMPARED.get() < 40 * u64::from(len), "{} for {len}", COMPARED.get());
    }
}

#[test]
fn a_folded_space_needs_its_goal_folded_too() {
    let fold = |n: u8| n.min(10 - n);
    let ring = from_fn(|&n: &u8| [fold((n + 1) % 10), fold((n + 9) % 10)]);
    let length = |goal| Iddfs::new().search(&Problem::new(&ring, 0, goal)).path().map(Path::len);
    assert_eq!((length(fold(7)), length(7)), (Some(3), None));
}

#[test]
fn a_check_names_the_hook_that_lies() {
    let lies = [
        (None, None),
        (Some(Lie::IgnoresKeep), Some("successors_where")),
        (Some(Lie::RefusesRepeats), Some("may_follow")),
        (Some(Lie::EstimateAfter), Some("estimate_after")),
        (Some(Lie::EstimateAll), Some("estimate_all")),
    ];
    // The first is explored whole, and the second only in part.
    for (side, max_states) in [(4, 256), (60, 200)] {
        for (lie, method) in lies {
            let mut lattice = Lattice::new(side, [1, 0, 2, 3]);
            lattice.lie = lie;
            let along = Along::new(&lattice, 0..3);
            let check = SpaceCheck::new(&lattice, [ORIGIN]).max_states(max_states);
            let result = check.heuristic(&along, [ORIGIN]).run();
            assert_eq!(result.as_ref().err().map(Fault::method), method, "{result:?}");
        }
    }
}

#[test]
fn the_closest_state_may_lie_past_the_bound() {
    let space = from_weighted_fn(|&n: &u32| match n {
        0 => vec![(1, 100), (2, 1)],
        1 => vec![],
        _ => vec![(n + 1, 1)],
    });
    let estimate = |&n: &u32| if n == 1 { 1 } else { 10 };
    let problem = Problem::new(&space, 0, u32::MAX).limits(Limits::new().expanded(20));
    assert_eq!(IdaStar::new(estimate).search(&problem).closest().unwrap().states(), [0, 1]);
}
