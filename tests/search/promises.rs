//! Slips in a user's space: each gets the right answer, or names the promise that it breaks.

use crate::common::{Dice, assert_names, caught};
use searchspace::heuristic::Abstraction;
use searchspace::*;
use std::cell::Cell;

type Moves<'a> = &'a dyn Fn(&u32) -> Vec<u32>;

fn around(side: u32, cell: u32) -> impl Iterator<Item = u32> {
    let (x, y) = (cell % side, cell / side);
    let cells = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
    cells.into_iter().filter(move |&(x, y)| x < side && y < side).map(move |(x, y)| y * side + x)
}

fn line(len: u32, at: u32) -> Vec<u32> {
    [at.wrapping_sub(1), at + 1].into_iter().filter(|&to| to < len).collect()
}

#[test]
fn hills_that_are_called_undirected_give_no_wrong_answer() {
    let mut named = 0;
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let heights: Vec<_> = (0..144).map(|_| dice.below(4)).collect();
        let height = |cell: u32| heights[cell as usize];
        let climb: Moves =
            &|&at| around(12, at).filter(|&to| height(to) <= height(at) + 1).collect();
        let length = |report: Report<u32, ()>| report.path().map(Path::len);
        let space = || from_fn(climb).undirected();
        let truth = length(Bfs::new().search(&Problem::new(&space(), 0, 143)));
        let answers = [
            caught(|| length(Bidirectional::new().search(&Problem::new(&space(), 0, 143)))),
            caught(|| {
                let space = space();
                length(
                    DistanceTable::builder(&space, [143])
                        .build()
                        .unwrap()
                        .search(&Problem::new(&space, 0, 143)),
                )
            }),
        ];
        for answer in answers {
            match answer {
                Ok(answer) => assert_eq!(answer, truth, "seed {seed}"),
                Err(message) => named += u32::from(message.contains("`undirected()`")),
            }
        }
    }
    assert!(named > 60, "{named}");
}

#[test]
fn a_single_one_way_move_is_named() {
    // A short cut that the side from the goal cannot see, and a pit that it cannot leave.
    let short_cut: Moves =
        &|&at| [line(100, at), Vec::from_iter((at == 60).then_some(99))].concat();
    let pit: Moves = &|&at| line(100, at).into_iter().filter(|&to| (at, to) != (97, 96)).collect();
    for moves in [short_cut, pit] {
        let space = from_fn(moves).undirected();
        assert_names("`undirected()`", || {
            Bidirectional::new().search(&Problem::new(&space, 0, 99))
        });
    }
    let space = from_fn(pit).undirected();
    assert_names("`undirected()`", || {
        Multidirectional::new([]).search(&Problem::new(&space, 0, 99))
    });
    let forgetful: Moves = &|&at| Vec::from_iter((at != 97).then(|| at - 1));
    let space = from_fn::<_, _, Moves>(&|&at| vec![at + 1]).with_predecessors(forgetful);
    let problem = Problem::new(&space, 0, 99).limits(Limits::new().depth(2000));
    let table = DistanceTable::builder(&space, [99]).build().unwrap();
    assert_names("`predecessors` must mirror", || table.search(&problem));
}

#[test]
fn a_census_notices_a_move_back_into_the_layers_that_it_has_forgotten() {
    let ring: Moves = &|&at| [line(3000, at), Vec::from_iter((at == 2999).then_some(0))].concat();
    let space = from_fn(ring).undirected();
    let census = Census::new(&space, [0]).limits(Limits::new().memory(150_000).depth(5000));
    assert_names("`undirected()`", || census.run());
}

#[test]
fn nothing_needs_to_lead_back_to_the_start() {
    let closed_start: Moves = &|&at| line(9, at).into_iter().filter(|&to| to != 0).collect();
    let space = from_fn(closed_start).undirected();
    assert_eq!(Bidirectional::new().search(&Problem::new(&space, 0, 8)).path().unwrap().len(), 8);
    assert_eq!(DistanceTable::builder(&space, [0]).build().unwrap().distance(&8), Some(8));
}

#[test]
fn a_goal_that_is_never_emitted_is_not_proved_unreachable() {
    // Mirror images are merged, and the goal is the image that is left out.
    let merged: Moves = &|&at| around(9, at).map(|to| to.min(to % 9 * 9 + to / 9)).collect();
    let space = from_fn(merged).undirected();
    let (kept, left_out) = (2 * 9 + 5, 5 * 9 + 2);
    let methods: [&dyn Searcher<_>; 3] =
        [&Bfs::new(), &Bidirectional::new(), &Multidirectional::new([])];
    for method in methods {
        let outcome = |goals: &[u32]| {
            method.search(&Problem::many(&space, [0], goals.to_vec())).outcome().clone()
        };
        assert_eq!(outcome(&[left_out]), Outcome::GaveUp(Setback::GoalNeverEmitted), "{method}");
        assert!(matches!(outcome(&[9, 80]), Outcome::Found(path) if path.len() == 16), "{method}");
        assert!(matches!(outcome(&[kept]), Outcome::Found(path) if path.len() == 7), "{method}");
        assert_eq!(outcome(&[1000]), Outcome::Unreachable(Proof::Exhausted), "{method}");
    }
}

#[test]
fn nor_is_a_goal_that_an_undeclared_space_emits_in_another_form() {
    let outcomes = |moves: &dyn Fn(u32) -> Vec<u32>, goal: [u32; 2]| {
        let cell = |at: u32| [at % 9, at / 9];
        let space = from_fn(|&[x, y]: &[u32; 2]| {
            assert!(x < 9 && y < 9, "the goal is no state, and must not be expanded");
            moves(y * 9 + x).into_iter().map(cell)
        });
        let methods: [&dyn Searcher<_>; 4] =
            [&Bfs::new(), &Dfs::new(), &ParallelFront::new(), &Dijkstra::new()];
        let outcome = |method: &dyn Searcher<_>| method.search(&Problem::new(&space, [0, 0], goal));
        Vec::from_iter(methods.map(|method| outcome(method).outcome().clone()))
    };
    let all = |outcome: Outcome<_, _>, found: Vec<_>| found.iter().all(|own| *own == outcome);
    let merged = |at| around(9, at).map(|to| to.min(to % 9 * 9 + to / 9)).collect();
    assert!(all(Outcome::GaveUp(Setback::GoalNeverEmitted), outcomes(&merged, [2, 5])));
    assert!(all(Outcome::Unreachable(Proof::Exhausted), outcomes(&merged, [99, 5])));

    // The wall at (2, 3) has just the two open neighbours of (3, 2), its mirror image.
    let walls = [(2, 3), (1, 3), (2, 4), (4, 2), (3, 1)].map(|(x, y)| y * 9 + x);
    let maze = |at| around(9, at).filter(|to| !walls.contains(to)).collect();
    assert!(all(Outcome::Unreachable(Proof::Exhausted), outcomes(&maze, [2, 3])));
}

#[test]
fn a_ranking_that_forgets_a_field_is_named() {
    const KEY: u32 = 1 << 16;
    // The key is picked up on the spot, so the only state that shows the slip is never stored.
    let len = 20_000;
    let moves: Moves = &|&state| {
        let steps = line(len, state % KEY).into_iter().map(|to| to + state / KEY * KEY);
        steps.chain((state == len - 1).then_some(state + KEY)).collect()
    };
    let space =
        from_fn(moves).with_ranking(len.into(), |&state| (state % KEY).into(), |rank| rank as u32);
    let problem = Problem::until(&space, [0], |&state| state == KEY);
    let methods: [&dyn Searcher<_>; 2] = [&Bfs::new(), &Dijkstra::new()];
    for method in methods {
        assert_names("`Ranking", || method.search(&problem));
    }
    assert_names("`Ranking", || Census::new(&space, [0]).engine(Engine::Bitmap).run());
}

#[test]
fn unequal_costs_are_named_before_they_make_a_false_bound() {
    let uphill = from_weighted_fn(|&at: &u32| line(5, at).into_iter().map(|to| (to, to.into())));
    let uphill = uphill.undirected().with_ranking(5, |&at| at.into(), |rank| rank as u32);
    assert_names("same cost", || {
        Abstraction::builder(&uphill, [0], |&at: &u32| at).build().is_ok()
    });
}

#[test]
fn a_space_that_has_passed_its_tests_pays_no_more_for_them() {
    let calls = Cell::new(0);
    let counted: Moves = &|&at| {
        calls.set(calls.get() + 1);
        around(20, at).collect()
    };
    let space = from_fn(counted).undirected();
    let extra_calls = || {
        calls.set(0);
        let report = Bidirectional::new().search(&Problem::new(&space, 0, 399));
        calls.get() - report.stats().expanded() - report.path().unwrap().len() as u64
    };
    let extra: Vec<_> = (0..10).map(|_| extra_calls()).collect();
    assert!(extra[0] > 500 && extra[9] == 0, "{extra:?}");
}

#[test]
fn a_path_comes_back_from_its_states_but_not_from_unnamed_moves() {
    let moves: Moves = &|&n| vec![n + 1, n * 2];
    let space = from_fn(moves);
    let path = Bfs::new().search(&Problem::new(&space, 1, 10)).into_path().unwrap();
    let restored = Path::from_states(&space, path.states().to_vec()).unwrap();
    assert_eq!((restored.states(), restored.cost()), (&[1, 2, 4, 5, 10][..], Some(4)));
    assert!(matches!(Path::from_states(&space, []), Err(Error::Setting { .. })));
    // Both moves from 1 lead to 2, so the first label is clear.
    let refused = Path::from_moves(&space, 1, path.moves().to_vec());
    assert!(matches!(refused, Err(Error::AmbiguousMove { index: 1, .. })));
}

#[test]
fn a_test_does_not_follow_endless_moves_until_they_overflow() {
    let times: Moves = &|&n| Vec::from([2, 3].map(|factor| n.checked_mul(factor).unwrap()));
    let divided: Moves = &|&n| [2, 3].into_iter().filter(|f| n % f == 0).map(|f| n / f).collect();
    for (goal, moves) in [(14, None), (1 << 28, Some(28))] {
        let space = from_fn(times).with_predecessors(divided);
        let problem = Problem::new(&space, 1, goal);
        let table = DistanceTable::builder(&space, [goal]).build().unwrap();
        for report in [Bidirectional::new().search(&problem), table.search(&problem)] {
            assert_eq!(report.path().map(Path::len), moves);
            assert_eq!(matches!(report.outcome(), Outcome::Unreachable(_)), moves.is_none());
        }
    }
}

#[test]
fn a_goal_in_a_pit_far_from_the_start_is_named() {
    let last = 50 * 50 - 1;
    let moves: Moves = &|&at| around(50, at).filter(|_| at != last).collect();
    let space = from_fn(moves).undirected();
    assert_names("`undirected()`", || Bidirectional::new().search(&Problem::new(&space, 0, last)));
}

#[test]
fn a_goal_that_is_no_state_is_unreachable() {
    let roads = [vec![1], vec![0]];
    let moves: Moves = &|&at| roads[at as usize].clone();
    let report = Bfs::new().search(&Problem::new(&from_fn(moves).undirected(), 0, 9));
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
}
