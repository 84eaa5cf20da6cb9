//! Spaces made of closures, in each form: labels, types of cost, and moves walked backwards.

use searchspace::*;
use std::cell::Cell;

fn successors<S: SearchSpace>(space: &S, state: S::State) -> Vec<(S::Move, S::State, u64)> {
    let mut moves = Vec::new();
    space.successors(&state, |step, next| {
        let cost = space.cost(&state, &step, &next);
        moves.push((step, next, cost));
    });
    moves
}

fn predecessors<S: Predecessors>(space: &S, state: S::State) -> Vec<(S::Move, S::State)> {
    let mut moves = Vec::new();
    space.predecessors(&state, |step, previous| moves.push((step, previous)));
    moves
}

#[test]
fn labels_come_with_or_without_a_cost() {
    let returned = from_moves_fn(|&n: &u32| [('+', n + 1), ('*', n * 3)]);
    let emitted = from_emit_fn(|&n: &u32, emit| {
        emit(('+', n + 1));
        emit(('*', n * 3));
    });
    assert_eq!(successors(&returned, 2), [('+', 3, 1), ('*', 6, 1)]);
    assert_eq!(successors(&emitted, 2), successors(&returned, 2));
    assert!(returned.has_unit_costs() && emitted.has_unit_costs());

    let returned = from_moves_fn(|&n: &u32| [('+', n + 1, n)]);
    let emitted = from_emit_fn(|&n: &u32, emit| emit(('+', n + 1, n)));
    assert_eq!(successors(&returned, 2), [(('+', 2), 3, 2)]);
    assert_eq!(successors(&emitted, 2), successors(&returned, 2));
    assert!(!returned.has_unit_costs() && !emitted.has_unit_costs());
}

#[test]
fn a_cost_has_any_unsigned_type() {
    macro_rules! check {
        ($($cost:expr),*) => {$(
            let space = from_weighted_fn(|&n: &u8| (1..2).map(move |step| (n + step, $cost)));
            let cost = u64::try_from($cost).unwrap();
            assert_eq!(successors(&space, 0), [(cost, 1, cost)]);
        )*};
    }
    check!(u8::MAX, u16::MAX, u32::MAX, usize::MAX, u128::from(u64::MAX));
}

#[test]
fn a_cost_whose_type_is_left_open_is_a_u64() {
    const LARGE: u64 = 10_000_000_000;
    let literal = from_weighted_fn(|&n: &u8| [(n + 1, 100_000 * 100_000)])
        .with_predecessors(|&n| [(n - 1, 10_000_000_000)]);
    assert_eq!(successors(&literal, 0), [(LARGE, 1, LARGE)]);
    assert_eq!(predecessors(&literal, 1), [(LARGE, 0)]);
    assert_eq!(successors(&from_weighted_fn(|&n: &u8| [(n, n.into())]), 7), [(7, 7, 7)]);
    assert_eq!(successors(&from_moves_fn(|&n: &u8| [((), n, 10_000_000_000)]), 0)[0].2, LARGE);
    let emitted = from_emit_fn(|&n: &u8, emit| emit(((), n, [LARGE].iter().sum())));
    assert_eq!(successors(&emitted, 0)[0].2, LARGE);
    let tolls = [3, 5];
    let looked_up = from_weighted_fn(|&n: &usize| [(n, if n > 9 { 1 } else { 2 * tolls[n] + 1 })]);
    assert_eq!(successors(&looked_up, 1), [(11, 1, 11)]);
    let _never_searched = from_weighted_fn(|&n: &u8| [(n, 1)]);
}

#[test]
#[should_panic = "does not fit a `u64`"]
fn an_oversized_cost_is_refused() {
    successors(&from_moves_fn(|&n: &u8| [('a', n, 1u128 << 64)]), 0);
}

#[test]
fn an_undirected_space_gives_forward_labels() {
    let calls = Cell::new(0);
    // Two moves go each way, and one stays.
    let ring = from_emit_fn(|&n: &u32, emit| {
        calls.set(calls.get() + 1);
        for (label, step) in [('r', 1), ('R', 1), ('l', 9_999), ('L', 9_999), ('o', 0)] {
            emit((label, (n + step) % 10_000));
        }
    });
    let ring = ring.undirected().with_ranking(10_000, |&n| n.into(), |rank| rank as u32);
    assert_eq!(predecessors(&ring, 5), [('l', 6), ('L', 6), ('r', 4), ('R', 4), ('o', 5)]);
    SpaceCheck::new(&ring, [0]).max_states(20).predecessors().run().unwrap();

    let search = |start, goal| Bidirectional::new().search(&Problem::new(&ring, start, goal));
    assert_eq!(search(2, 9_998).path().unwrap().moves(), ['l'; 4]);
    // The backward half does not ask each neighbour for its labels, which would take four calls.
    calls.set(0);
    assert_eq!(search(0, 4_000).path().unwrap().moves(), ['r'; 4_000]);
    assert!(calls.get() < 4 * 4_000, "{} calls", calls.get());
}

#[test]
fn every_form_takes_predecessors_a_ranking_and_heap_bytes() {
    let returned = from_moves_fn(|&n: &u8| [("tick", (n + 1) % 12, 2u8)])
        .with_heap_bytes(|_| 7)
        .with_ranking(12, |&n| n.into(), |rank| rank as u8)
        .with_predecessors(|&n| [("tick", (n + 11) % 12, 2usize)]);
    let emitted = from_emit_fn(|&n: &u8, emit| emit(("tick", (n + 1) % 12, 2)))
        .with_predecessors(|&n, emit| emit(("tick", (n + 11) % 12, 2)))
        .with_ranking(12, |&n| n.into(), |rank| rank as u8)
        .with_heap_bytes(|_| 7);
    fn check(space: &impl Predecessors<State = u8, Move = (&'static str, u64)>) {
        assert_eq!(predecessors(space, 0), [(("tick", 2), 11)]);
        assert_eq!((space.ranking().unwrap().count(), space.heap_bytes(&0)), (12, 7));
        assert!(!space.is_reversible());
    }
    check(&returned);
    check(&emitted);
}

#[test]
fn an_estimate_whose_type_is_left_open_is_a_u64() {
    use searchspace::heuristic::Heuristic;
    fn estimate<S: SearchSpace>(_: &S, heuristic: impl Heuristic<S>, state: S::State) -> u64 {
        heuristic.estimate(&state)
    }
    let space = from_fn(|&pair: &[u64; 2]| [pair]);
    assert_eq!(estimate(&space, |_: &[u64; 2]| 10_000_000_000, [3, 4]), 10_000_000_000);
    assert_eq!(estimate(&space, |pair: &[u64; 2]| pair.iter().sum(), [3, 4]), 7);
}

/// Wide enough for batches. Its one state with endless moves comes after them.
#[test]
fn one_call_bfs_tests_each_state_once_in_order_and_leaves_endless_moves() {
    const ENDLESS: u64 = 3000;
    let moves = |state: &[u8; 8]| {
        let n = u64::from_le_bytes(*state);
        let more = 1 << 40..if n == ENDLESS { u64::MAX } else { 0 };
        [n / 3, 2 * n, 2 * n + 1, n + 2].into_iter().chain(more).map(u64::to_le_bytes)
    };
    let (start, goal) = (1u64.to_le_bytes(), ((1u64 << 40) + 700).to_le_bytes());
    let mut tested = Vec::new();
    let path = searchspace::bfs(&start, moves, |&state| {
        tested.push(state);
        state == goal
    });
    assert_eq!(path, pathfinding::prelude::bfs(&start, moves, |&state| state == goal));

    let (mut order, mut seen) = (vec![start], std::collections::HashSet::from([start]));
    for parent in 0.. {
        let wanted = tested.len() - order.len();
        if wanted == 0 {
            break;
        }
        order.extend(moves(&order[parent]).filter(|&child| seen.insert(child)).take(wanted));
    }
    assert!(tested == order && order.len() > 3000);
}
