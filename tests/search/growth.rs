//! Work and memory that must follow the size of the job.

use crate::common::{Dice, Digraph, depths};
use crate::judge::{Promise, Truth};
use crate::watched::{Watched, graph, grid};
use searchspace::heuristic::{Blind, Heuristic};
use searchspace::*;
use std::cell::Cell;

#[test]
fn a_traced_state_with_100_000_successors_is_asked_a_few_times() {
    const MOVES: u32 = 100_000;
    let space = Watched::new(graph(MOVES + 1, (1..=MOVES).map(|state| (0, state))));
    let problem = Problem::new(&space, 0, MOVES).traced(usize::MAX);
    let report = Bfs::new().search(&problem);
    let dot = report.trace().unwrap().to_dot(|_| "", |_| "");
    assert_eq!(dot.matches(" -> ").count(), MOVES as usize);
    assert!(space.take_calls() <= 12);
}

#[test]
fn so_is_a_wide_state_under_every_other_searcher() {
    const MOVES: u32 = 2000;
    let edges = (1..MOVES).flat_map(|state| [(0, state), (state, MOVES)]);
    let space = Watched::new(graph(MOVES + 2, edges.chain([(MOVES, MOVES + 1)])));
    let problem = Problem::new(&space, 0, MOVES + 1).traced(usize::MAX);
    for (method, _) in crate::judge::methods(&Blind as &dyn Heuristic<_>, &[MOVES]) {
        assert!(method.search(&problem).path().is_some(), "{method}");
        assert!(space.take_moves() < 30 * u64::from(MOVES), "{method}");
    }
}

#[test]
fn tracing_many_wide_states_keeps_few_of_their_moves() {
    // A thousand hubs, each with ten children of its own, and with 200 moves back to the start.
    let moves = |hub| {
        let children = (0..10).map(move |child| (hub, 991 + 10 * hub + child));
        children.chain(std::iter::repeat_n((hub, 0), 200)).chain([(0, hub)])
    };
    let space = Watched::new(graph(11_001, (1..=1000).flat_map(moves)));
    let problem = Problem::new(&space, 0, 11_000).traced(usize::MAX);
    assert!(Bfs::new().search(&problem.limits(Limits::new().memory(6 << 20))).path().is_some());
}

#[test]
fn threads_do_not_start_over_again_and_again_before_a_hub() {
    const LAYER: u32 = 5000;
    const HUB_MOVES: u32 = 20_000;
    let edges =
        (0..LAYER).flat_map(|state| [(state, LAYER + state), (LAYER + state, 2 * LAYER + state)]);
    let from_hub = (0..HUB_MOVES).map(|child| (2 * LAYER - 1, 3 * LAYER + child));
    let space = Watched::new(graph(3 * LAYER + HUB_MOVES, edges.chain(from_hub)));
    let problem =
        Problem::until(&space, 0..LAYER, |_| false).limits(Limits::new().memory(16 << 20));
    let report = Bfs::new().threads(2).search(&problem);
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
    let calls = space.take_calls();
    assert!(calls <= 2 * report.stats().expanded());
    assert!(calls > report.stats().expanded(), "no round was dropped");
}

/// The layouts of `count` waypoints, each with its space and goal.
fn layouts(count: u32) -> [(&'static str, Digraph, u32, Vec<u32>); 4] {
    let mut dice = Dice(count.into());
    let len = 4 * count;
    let side = len.isqrt();
    let scattered = (0..count).map(|_| dice.below((side * side) as usize) as u32).collect();
    [
        ("along a line", grid(len, 1), len - 1, dice.shuffled((0..len).step_by(4))),
        ("all the same", grid(len, 1), len - 1, vec![len / 2; count as usize]),
        ("off the way", grid(len, 1), count, (len - count..len).collect()),
        ("scattered", grid(side, side), side * side - 1, scattered),
    ]
}

fn assert_linear_in_waypoints(count: u32) {
    for (layout, graph, goal, waypoints) in layouts(count) {
        let space = Watched::new(graph);
        let report = Multidirectional::new(waypoints).search(&Problem::new(&space, 0, goal));
        let path = report.path().unwrap();
        assert_eq!((path.replay(&space.graph), path.end()), (Ok(()), &goal), "{layout}");
        // Eight fronts each way may expand a state, and the two from the ends.
        assert!(report.stats().expanded() <= 18 * 4 * u64::from(count), "{layout}");
        assert!(report.stats().peak_bytes() <= 4000 * u64::from(count), "{layout}");
    }
}

#[test]
fn a_thousand_waypoints() {
    assert_linear_in_waypoints(1000);
}

#[test]
#[ignore = "slow"]
fn a_hundred_thousand_waypoints() {
    assert_linear_in_waypoints(10_000);
    assert_linear_in_waypoints(100_000);
}

/// The clock is read where the token is, and each state that a forward front enters is tested.
#[test]
fn limits_are_checked_while_waypoints_are_set_up_and_while_they_grow() {
    let space = Watched::new(grid(30_000, 1));
    for last_test in [100, 4000] {
        let token = CancelToken::new();
        let tests = Cell::new(0);
        let problem = Problem::until(&space, [0], |_| {
            tests.set(tests.get() + 1);
            if tests.get() == last_test {
                token.cancel();
            }
            false
        });
        let method = Multidirectional::new((0..30_000).step_by(10));
        let report = method.search(&problem.limits(Limits::new().cancelled_by(&token)));
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Cancelled));
        assert!(tests.get() <= last_test + 2);
    }
}

#[test]
fn crowded_waypoints_lose_no_goal_within_a_depth_limit() {
    for seed in 0..20 {
        let space = Watched::new(Digraph::random(150, 300, seed));
        let method = Multidirectional::new((0..150).step_by(3));
        let distances = depths(&space.graph, &[0]);
        for goal in [[50], [100], [149]] {
            let truth = Truth::new(&space.graph, &[0], &goal);
            let tested = Problem::until(&space, [0], |state| goal.contains(state));
            for problem in [Problem::new(&space, 0, goal[0]), tested] {
                truth.check("multidirectional", Promise::SomePath, &method.search(&problem));
                if let Some(&moves) = distances.get(&goal[0]) {
                    let report = method.search(&problem.limits(Limits::new().depth(moves)));
                    assert_eq!(report.path().map(Path::len), Some(moves));
                }
            }
        }
    }
}

#[test]
fn a_small_orbit_among_many_ranks_takes_bytes_a_state() {
    // Each state has a page of ranks to itself.
    let space = Watched::new(grid(100, 100).ranked(1 << 20));
    let report = Bfs::new().search(&Problem::new(&space, 0, 10_000).store(Store::Ranked));
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
    assert_eq!((report.stats().store(), report.stats().expanded()), (Some(Store::Ranked), 10_000));
    assert!(report.stats().peak_bytes() < 200 * 10_000);
}
