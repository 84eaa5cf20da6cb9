//! Spaces that users write: very deep, infinite, borrowed, not thread-safe, or wrong.

use crate::common::Digraph;
use crate::judge::{Promise, methods};
use searchspace::heuristic::{Admissible, Blind};
use searchspace::*;
use std::cell::Cell;
use std::rc::Rc;

struct Ring(u32);

impl SearchSpace for Ring {
    type State = u32;
    type Move = char;
    fn successors(&self, state: &u32, mut emit: impl FnMut(char, u32)) {
        emit('+', (state + 1) % self.0);
    }
}

impl Predecessors for Ring {
    fn predecessors(&self, state: &u32, mut emit: impl FnMut(char, u32)) {
        emit('+', (state + self.0 - 1) % self.0);
    }
}

/// Outside programs are written against exactly these names.
#[test]
fn the_fixed_surface() {
    let ring = Ring(10);
    let problem = Problem::new(&ring, 0, 3);
    let methods: [&dyn Searcher<Ring>; 6] = [
        &Bfs::new(),
        &Dfs::new(),
        &Bidirectional::new(),
        &ParallelFront::new(),
        &Ray::new(),
        &Bfs::new().threads(0),
    ];
    let names = ["bfs", "dfs", "bidirectional", "parallel-front", "ray", "threaded-bfs"];
    for (method, name) in methods.into_iter().zip(names) {
        let report = method.search(&problem);
        let line = match report.outcome() {
            Outcome::Found(path) => format!("{method}: {:?} via {:?}", path.moves(), path.states()),
            Outcome::Unreachable(_) => format!("{method}: proved impossible"),
            Outcome::GaveUp(_) => format!("{method}: found nothing, proved nothing"),
            Outcome::LimitReached(_) => format!("{method}: stopped"),
        };
        assert_eq!(line, format!("{name}: ['+', '+', '+'] via [0, 1, 2, 3]"));
    }
}

#[test]
#[ignore = "slow"]
fn a_chain_of_a_million_states() {
    const LAST: u32 = 1_000_000;
    let ring = Ring(LAST + 1);
    let exact = Admissible(|&state: &u32| u64::from(LAST - state));
    // Blind deepening takes a pass for each move.
    for (method, _) in methods(&exact, &[]).iter().filter(|method| method.0.to_string() != "iddfs")
    {
        let path = method.search(&Problem::new(&ring, 0, LAST)).into_path().unwrap();
        assert!(path.states().iter().copied().eq(0..=LAST), "{method}");
    }
}

#[test]
fn an_infinite_space_whose_goal_has_no_predecessors() {
    // The backward front is the wider one in the second problem, and still gets its turn.
    let evens = from_fn(|&n: &u64| [n + 2]).with_predecessors(|&n: &u64| n.checked_sub(2));
    let two_way: [&dyn Searcher<_>; 3] =
        [&Bidirectional::new(), &Multidirectional::new([]), &Multidirectional::new([50, 51])];
    for method in two_way {
        for goals in [vec![1], vec![0, 1, 7]] {
            let problem =
                Problem::many(&evens, [10], goals).limits(Limits::new().expanded(100_000));
            let report = method.search(&problem);
            assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted), "{method}");
        }
    }
}

#[test]
fn a_waypoint_on_the_way_saves_work() {
    let plane = from_fn(|&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]);
    let plane = plane.undirected();
    let work = |waypoints: Vec<_>| {
        let report =
            Multidirectional::new(waypoints).search(&Problem::new(&plane, (0, 0), (80, 0)));
        assert_eq!(report.path().unwrap().replay(&plane), Ok(()));
        report.stats().expanded()
    };
    assert!(work(vec![(60, 0), (20, 0), (40, 0)]) < work(vec![]) / 2);
}

#[test]
fn a_space_may_hold_an_rc() {
    let calls = Rc::new(Cell::new(0));
    let counter = Rc::clone(&calls);
    let space = from_fn(move |state: &Rc<u32>| {
        counter.set(counter.get() + 1);
        [Rc::new(**state + 1)]
    });
    let report = Bfs::new().search(&Problem::new(&space, Rc::new(0), Rc::new(5)));
    assert_eq!(report.path().unwrap().len(), 5);
    assert!(calls.get() >= 5);
}

#[test]
fn states_may_be_borrowed() {
    let text = String::from("cold cord card ward warm worm word bold");
    let is_step = |a: &str, b: &str| a.chars().zip(b.chars()).filter(|(a, b)| a != b).count() == 1;
    let words: Vec<&str> = text.split(' ').collect();
    let ladder = from_fn(|word: &&str| {
        words.iter().copied().filter(|other| is_step(word, other)).collect::<Vec<_>>()
    });
    let problem = Problem::new(&ladder, words[0], words[4]);
    for report in [Bfs::new().search(&problem), Bfs::new().threads(0).search(&problem)] {
        assert_eq!(report.path().unwrap().states(), ["cold", "cord", "card", "ward", "warm"]);
    }
}

#[test]
fn no_starts_or_no_goals_is_unreachable() {
    let graph = Digraph::new(2, vec![(0, 1, 1)]).ranked(1);
    for (method, _) in methods(&Blind, &[1]) {
        for problem in [
            Problem::many(&graph, [], [1]),
            Problem::many(&graph, [0], []),
            Problem::until(&graph, [], |_| true),
        ] {
            assert!(
                matches!(method.search(&problem).outcome(), Outcome::Unreachable(_)),
                "{method}"
            );
        }
    }
}

#[test]
fn an_incomplete_method_that_passed_nothing_over_has_a_proof() {
    let corridor = Digraph::new(4, vec![(0, 1, 1), (1, 2, 1), (1, 2, 1), (2, 0, 1)]);
    for (method, _) in methods(&Blind, &[]).iter().filter(|method| method.1 == Promise::Nothing) {
        let report = method.search(&Problem::new(&corridor, 0, 3));
        assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted), "{method}");
    }
}

/// A line whose ranking stops short.
struct Overrun;

impl SearchSpace for Overrun {
    type State = u64;
    type Move = ();
    fn successors(&self, state: &u64, mut emit: impl FnMut((), u64)) {
        emit((), state + 1);
    }
    fn ranking(&self) -> Option<impl Ranking<u64>> {
        Some(Self)
    }
}

impl Ranking<u64> for Overrun {
    fn count(&self) -> u64 {
        10
    }
    fn rank(&self, state: &u64) -> u64 {
        *state
    }
    fn unrank(&self, rank: u64) -> u64 {
        rank
    }
}

#[test]
#[should_panic(expected = "`Ranking::rank` returned 10")]
fn a_rank_out_of_range_is_named() {
    let _ = Bfs::new().search(&Problem::new(&Overrun, 0, 20));
}

#[test]
#[should_panic(expected = "`predecessors` that do not mirror")]
fn a_false_predecessor_is_named() {
    let one_way = from_fn(|&n: &i32| [n + 1, n + 2]).with_predecessors(|&n| [n + 1, n + 2]);
    let _ = Bidirectional::new().search(&Problem::many(&one_way, [10, 11], [9]));
}
