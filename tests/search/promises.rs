//! Slips in a user's space: each gets the right answer, or names the promise that it breaks.

use crate::common::{Dice, caught};
use searchspace::heuristic::{Abstraction, Admissible};
use searchspace::*;
use std::cell::RefCell;
use std::collections::HashSet;

type Moves<'a> = &'a dyn Fn(&u32) -> Vec<u32>;

/// Checks that `work` panics, with a message that names `promise` and says where to find the states.
#[track_caller]
fn assert_names<T>(promise: &str, work: impl FnOnce() -> T) {
    let message = caught(work).err().expect("it was not noticed");
    assert!(
        message.contains(promise) && message.contains("`SpaceCheck` names the states"),
        "{message}"
    );
}

fn around(side: u32, cell: u32) -> impl Iterator<Item = u32> {
    let (x, y) = (cell % side, cell / side);
    let cells = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
    cells.into_iter().filter(move |&(x, y)| x < side && y < side).map(move |(x, y)| y * side + x)
}

fn line(len: u32, at: u32) -> Vec<u32> {
    [at.wrapping_sub(1), at + 1].into_iter().filter(|&to| to < len).collect()
}

#[test]
fn hills_that_are_called_undirected_are_named() {
    let mut named = [0; 2];
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let heights: Vec<_> = (0..144).map(|_| dice.below(4)).collect();
        let height = |cell: u32| heights[cell as usize];
        let climb: Moves =
            &|&at| around(12, at).filter(|&to| height(to) <= height(at) + 1).collect();
        let space = from_fn(climb).undirected();
        let problem = Problem::new(&space, 0, 143);
        let fewest = Bfs::new().search(&problem).path().map(Path::len);
        let answers = [
            caught(|| Bidirectional::new().search(&problem)),
            caught(|| DistanceTable::builder(&space, [143]).build().unwrap().search(&problem)),
        ];
        let is_noticed = answers.iter().any(Result::is_err);
        for (answer, named) in answers.into_iter().zip(&mut named) {
            match answer {
                Ok(report) => assert!(report.path().is_none_or(|path| Some(path.len()) == fewest)),
                Err(message) => *named += u32::from(message.contains("`undirected()`")),
            }
        }
        // Where a search notices, so does the check.
        assert!(!is_noticed || SpaceCheck::new(&space, 0..144).run().is_err());
    }
    // In the other cases a search from both ends mostly stops in a pit, after a few states.
    assert!(named[0] >= 20 && named[1] > 30, "{named:?}");
}

#[test]
fn a_one_way_move_that_a_search_has_made_is_named() {
    // The side from the start takes a short cut.
    let short_cut: Moves = &|&at| [line(100, at), Vec::from_iter((at == 5).then_some(60))].concat();
    let space = from_fn(short_cut).undirected();
    assert_names("`undirected()`", || Bidirectional::new().search(&Problem::new(&space, 0, 99)));

    // The predecessors forget the moves to multiples of 5.
    let forgetful: Moves = &|&at| Vec::from_iter((at % 5 != 0).then(|| at - 1));
    let space = from_fn::<_, _, Moves>(&|&at| vec![at + 1]).with_predecessors(forgetful);
    let both: [&dyn Searcher<_>; 2] = [&Bidirectional::new(), &Multidirectional::new([])];
    for method in both {
        let problem = Problem::many(&space, [3], [99, 98, 97, 96]);
        assert_names("`predecessors` must mirror", || method.search(&problem));
    }
    let table = DistanceTable::builder(&space, [99]).build().unwrap();
    assert_names("`predecessors` must mirror", || table.search(&Problem::new(&space, 94, 99)));
    assert_eq!(
        SpaceCheck::new(&space, [0]).predecessors().run().unwrap_err().method(),
        "predecessors"
    );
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
fn a_goal_that_no_move_emits_is_unreachable_unless_a_backward_search_has_left_it() {
    // Mirror images are merged, and the goal is the image that is left out.
    let merged: Moves = &|&at| around(9, at).map(|to| to.min(to % 9 * 9 + to / 9)).collect();
    let space = from_fn(merged).undirected();
    let (kept, left_out) = (2 * 9 + 5, 5 * 9 + 2);
    let unreachable = Outcome::Unreachable(Proof::Exhausted);
    let gave_up = Outcome::GaveUp(Setback::GoalNeverEmitted);
    let methods: [(&dyn Searcher<_>, _); 3] = [
        (&Bfs::new(), &unreachable),
        (&Bidirectional::new(), &gave_up),
        (&Multidirectional::new([]), &gave_up),
    ];
    for (method, expected) in methods {
        let outcome = |goals: &[u32]| {
            let problem = Problem::many(&space, [0], goals.to_vec());
            method.search(&problem.traced(100)).outcome().clone()
        };
        assert_eq!(&outcome(&[left_out]), expected, "{method}");
        assert!(matches!(outcome(&[9, 80]), Outcome::Found(path) if path.len() == 16), "{method}");
        assert!(matches!(outcome(&[kept]), Outcome::Found(path) if path.len() == 7), "{method}");
        assert_eq!(outcome(&[1000]), unreachable, "{method}");
    }
    assert!(gave_up.to_string().contains("wall") && gave_up.to_string().contains("SpaceCheck"));
}

#[test]
fn a_check_names_a_goal_that_no_move_emits() {
    let merged: Moves = &|&at| around(9, at).map(|to| to.min(to % 9 * 9 + to / 9)).collect();
    let check = |goal| SpaceCheck::new(&from_fn(merged), [0]).goals([goal]).run();
    let fault = check(5 * 9 + 2).unwrap_err();
    assert!(fault.method() == "goals" && fault.to_string().contains("another form of 23"));
    assert_eq!((check(2 * 9 + 5), check(1000)), (Ok(()), Ok(())));

    // The state 2 is a wall, and 4 is in a room of its own.
    let rooms: Moves = &|&at| line(5, at).into_iter().filter(|&to| to != 2).collect();
    let check = |goal| SpaceCheck::new(&from_fn(rooms).undirected(), [0]).goals([goal]).run();
    assert!(check(2).unwrap_err().to_string().contains("wall"));
    assert_eq!(check(4), Ok(()));
}

#[test]
fn a_move_that_is_forced_by_its_place_is_named() {
    let first_pile = from_fn(|&piles: &[u8; 2]| {
        let mut next = piles;
        next[piles.iter().position(|&cards| cards > 0)?] -= 1;
        Some(next)
    });
    let space = first_pile.with_canonical_form(|&[a, b]| [a.min(b), a.max(b)]);
    assert_names("forces or prunes a move", || {
        Bfs::new().search(&Problem::new(&space, [3, 2], [0, 0]))
    });
    let fault = SpaceCheck::new(&space, [[3, 2]]).run().unwrap_err().to_string();
    assert!(fault.contains("[3, 2] is merged with [2, 3]") && fault.contains("forced"), "{fault}");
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
    let uphill = from_moves_fn(|&at: &u32| line(5, at).into_iter().map(|to| ((), to, to)));
    let fault = SpaceCheck::new(&uphill.undirected(), [0]).predecessors().run().unwrap_err();
    assert!(fault.to_string().contains("from 0 to 1 costs 1, and 0"), "{fault}");
}

#[test]
fn a_search_expands_only_the_states_that_it_has_reached() {
    // An endless plane, folded along its diagonal, on which the goal is 6 moves away.
    let expanded = RefCell::new(HashSet::new());
    let plane = from_fn(|&(x, y): &(u32, u32)| {
        expanded.borrow_mut().insert((x.min(y), x.max(y)));
        [(x + 1, y), (x, y + 1)]
    });
    let plane = plane.with_canonical_form(|&(x, y)| (x.min(y), x.max(y)));
    let plane = plane.with_ranking(
        400,
        |&(x, y)| u64::from(x * 20 + y),
        |n| (n as u32 / 20, n as u32 % 20),
    );
    let guide = Admissible(|&(x, y): &(u32, u32)| u64::from(2 * x.min(y) + x.max(y).abs_diff(6)));
    let methods: [&dyn Searcher<_>; 2] = [&AStar::new(guide), &IdaStar::new(guide)];
    for method in methods {
        assert!(
            method.search(&Problem::new(&plane, (0, 0), (0, 6))).path().unwrap().has_least_cost()
        );
        assert_eq!(expanded.take(), HashSet::from_iter((0..6).map(|y| (0, y))), "{method}");
    }
    let _ = Census::new(&plane, [(0, 0)]).limits(Limits::new().depth(3)).run();
    assert!(expanded.take().iter().all(|&(x, y)| x + y <= 3));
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
fn a_proof_from_the_goal_does_not_walk_on_from_the_start() {
    let grow: Moves = &|&n| vec![n.checked_mul(2).unwrap(), n.checked_mul(10).unwrap() + 1];
    let shrink: Moves = &|&n| {
        (n % 2 == 0).then_some(n / 2).into_iter().chain((n % 10 == 1).then_some(n / 10)).collect()
    };
    let space = from_fn(grow).with_predecessors(shrink);
    let report = Solver::new(Aim::Shortest).search(&Problem::new(&space, 4, 42));
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
}

#[test]
fn a_goal_that_is_no_state_is_unreachable() {
    let expanded = RefCell::new(Vec::new());
    let moves: Moves = &|&at| {
        expanded.borrow_mut().push(at);
        line(2, at)
    };
    let report = Bfs::new().search(&Problem::new(&from_fn(moves).undirected(), 0, 9));
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
    assert_eq!(expanded.take(), [0, 1]);
}
