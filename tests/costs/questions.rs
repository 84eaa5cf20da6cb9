//! A kept `BestFirst` under goal tests, estimates and moves that change between calls.

use crate::graph::{Found, Graph, graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::{BestFirst, SearchError, Step};
use std::cell::Cell;

type Search = BestFirst<usize, u64>;

/// Asks for the next goal, so many expansions a call. All calls come from one place, with closures
/// of one type, so that only their answers can show a change.
fn ask(
    search: &mut Search,
    budget: u64,
    moves: &dyn Fn(usize) -> Vec<(usize, u64)>,
    estimate: &dyn Fn(usize) -> u64,
    is_goal: &dyn Fn(usize) -> Result<bool, ()>,
) -> Result<Step<usize, u64>, SearchError<()>> {
    search.try_run_for(budget, |&at| Ok(moves(at)), |&at| Ok(estimate(at)), |&at| is_goal(at))
}

/// A search, and what a caller knows of it.
struct Model {
    graph: Graph,
    search: Search,
    costs: Vec<Option<u64>>,
    /// The goals that were returned since the question last changed for certain.
    returned: Vec<usize>,
    /// Those of them that were returned under today's goals, and so must not come again.
    surely_returned: Vec<usize>,
    /// `surely_returned` as of the last goal. A question that rejects one of them is new.
    last_listing: Vec<usize>,
}

impl Model {
    fn reset(&mut self, start: usize) {
        self.search.reset([start]);
        self.costs = self.graph.costs_from(&[start]);
        self.returned.clear();
        self.surely_returned.clear();
        self.last_listing.clear();
    }

    fn ask(&mut self, budget: u64, fails_at: Option<usize>) {
        let (graph, estimates) = (&self.graph, self.graph.estimates());
        let is_goal = |at| if fails_at == Some(at) { Err(()) } else { Ok(graph.is_goal(at)) };
        let found = match ask(
            &mut self.search,
            budget,
            &|at| graph.moves(at),
            &|at| estimates[at],
            &is_goal,
        ) {
            Ok(Step::Found(path, cost)) => Some((path, cost)),
            Ok(Step::Exhausted) => None,
            Ok(Step::Paused) => return,
            Err(error) => {
                assert_eq!(error, SearchError::Closure(()));
                return self.ask(budget, None);
            }
        };
        self.check(found);
    }

    fn check(&mut self, found: Option<Found>) {
        if self.last_listing.iter().any(|&goal| !self.graph.is_goal(goal)) {
            self.last_listing.clear();
            self.returned.clear();
        }
        let owed = self.graph.goals.iter().filter(|goal| !self.returned.contains(goal));
        let least = owed.filter_map(|&goal| self.costs[goal]).min();
        let Some((path, cost)) = found else { return assert_eq!(least, None) };
        let end = path[path.len() - 1];
        assert!(self.graph.is_goal(end) && !self.surely_returned.contains(&end));
        assert_eq!((self.graph.cost_of(&path), Some(cost)), (cost, self.costs[end]));
        assert!(least.is_none_or(|least| cost <= least));
        self.returned.push(end);
        self.surely_returned.push(end);
        self.last_listing = self.surely_returned.clone();
    }

    fn check_settled_within(&self, bound: u64) {
        for (at, &cost) in self.costs.iter().enumerate() {
            assert!(cost.is_some_and(|cost| cost > bound) || self.search.cost(&at) == cost);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_sequence_of_calls_is_answered_rightly(
        graph in graphs(14),
        calls in prop::collection::vec((0..20u8, 0..14usize), 0..40),
    ) {
        let mut model = Model { graph, search: Search::new([]), costs: vec![], returned: vec![], surely_returned: vec![], last_listing: vec![] };
        model.reset(0);
        for (call, number) in calls {
            let (graph, at) = (model.graph.clone(), number % model.graph.len);
            let moves = |&at: &usize| graph.moves(at);
            match call {
                0..5 => model.ask(u64::MAX, None),
                5..8 => model.ask(number as u64 % 3, None),
                8 => model.ask(u64::MAX, Some(at)),
                9 | 10 => model.graph.goals = vec![at],
                11 => model.graph.goals.push(at),
                12 => model.graph.goals.retain(|&goal| goal % 3 != at % 3),
                13 => model.graph.quarters[at] = (graph.quarters[at] + 2) % 5,
                14 => model.search = model.search.clone(),
                15 => {
                    let bound = model.costs[at].unwrap_or(0);
                    model.search.settle_within(bound, moves)?;
                    model.check_settled_within(bound);
                }
                16 => {
                    let listed = model.search.by_cost(moves).take(number).collect::<Result<Vec<_>, _>>()?;
                    prop_assert!(listed.is_sorted_by_key(|state| state.1));
                    prop_assert!(listed.iter().all(|&(at, cost)| model.costs[at] == Some(cost)));
                }
                17 if number < 4 => {
                    model.search.settle_all(moves)?;
                    model.check_settled_within(u64::MAX);
                }
                18 if number < 4 => model.reset(at),
                // An estimate that is far too high, for a goal that is not there.
                19 if number < 7 => {
                    let wild = |at: usize| graph.quarters[at] << 20;
                    _ = ask(&mut model.search, number as u64, &|at| graph.moves(at), &wild, &|_| Ok(false));
                    model.surely_returned.clear();
                }
                _ => {}
            }
            if model.graph.goals != graph.goals {
                model.surely_returned.clear();
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_new_question_on_a_changed_map_is_answered_as_a_fresh_search_would(
        mut graph in graphs(10),
        calls in prop::collection::vec((0..10u8, 0..10usize, 0..40usize, 1..6u64), 0..30),
    ) {
        let mut search = Search::new([0]);
        let mut given = None::<Found>;
        let mut has_ended = false;
        for (change, goal, place, number) in calls {
            let (len, edges) = (graph.len, graph.edges.len());
            match change {
                0..3 if edges > 0 => _ = graph.edges.remove(place % edges),
                3..6 if edges > 0 => graph.edges[place % edges].2 += number,
                6 | 7 => graph.edges.push((place % len, (place / 3) % len, number)),
                _ => {}
            }
            graph.goals = vec![goal % len];
            let (left, budget) = (graph.estimates(), if number < 3 { number } else { u64::MAX });
            let step = loop {
                let (moves, is_goal) = (|at| graph.moves(at), |at| Ok(graph.is_goal(at)));
                match ask(&mut search, budget, &moves, &|at| left[at], &is_goal).unwrap() {
                    Step::Paused => {}
                    step => break step,
                }
            };
            let had_ended = std::mem::replace(&mut has_ended, step == Step::Exhausted);
            if let Step::Found(path, cost) = step {
                prop_assert!(path[0] == 0 && graph.is_goal(path[path.len() - 1]));
                prop_assert_eq!(graph.cost_of(&path), cost);
                prop_assert!(Some(cost) == graph.least_cost());
                given = Some((path, cost));
            } else if let Some(least) = graph.least_cost() {
                // Only the list of a goal that is asked for twice can end, and it stays at its end
                // only while its answer holds.
                let (path, cost) = given.clone().expect("the goal was returned");
                prop_assert!(graph.is_goal(path[path.len() - 1]));
                prop_assert!(!had_ended || cost == least);
            }
            if place == 0 {
                search.settle_all(|&at| graph.moves(at))?;
                let costs: Vec<_> = (0..len).map(|at| search.cost(&at)).collect();
                prop_assert_eq!(costs, graph.costs_from(&[0]));
            }
        }
    }
}

const LEN: usize = 6000;

fn chain(at: usize) -> Vec<(usize, u64)> {
    if at + 1 < LEN { vec![(at + 1, 1)] } else { vec![] }
}

/// The next goal on the chain.
fn next(search: &mut Search, budget: u64, is_goal: &dyn Fn(usize) -> bool) -> Option<usize> {
    loop {
        match ask(search, budget, &chain, &|_| 0, &|at| Ok(is_goal(at))).unwrap() {
            Step::Found(_, cost) => return Some(cost as usize),
            Step::Exhausted => return None,
            Step::Paused => {}
        }
    }
}

#[test]
fn a_goal_can_be_asked_for_again_after_another() {
    let mut search = Search::new([0]);
    for goal in [7, 3, 7, 900, 3] {
        assert_eq!(next(&mut search, u64::MAX, &|at| at == goal), Some(goal));
    }
    assert_eq!(next(&mut search, u64::MAX, &|at| at == 3 || at == 5), Some(3));
    assert_eq!(next(&mut search, u64::MAX, &|at| at == 3 || at == 5), Some(5));
    assert_eq!(next(&mut search, u64::MAX, &|at| at == 3 || at == 5), None);
    for _ in 0..2 {
        let found = search.find([2], |&at| chain(at), |_| 0, |&at| at == 3);
        assert_eq!(found, Ok(Some((vec![2, 3], 1))));
    }
}

#[test]
fn a_test_that_drops_a_goal_still_to_come_asks_a_new_question() {
    let moves = |at| if at == 0 { vec![(3, 3), (7, 7)] } else { vec![] };
    let mut search = Search::new([0]);
    let mut ask = |goals: &[usize]| {
        ask(&mut search, u64::MAX, &moves, &|_| 0, &|at| Ok(goals.contains(&at))).unwrap()
    };
    assert_eq!(ask(&[3, 7]), Step::Found(vec![0, 3], 3));
    assert_eq!(ask(&[3]), Step::Found(vec![0, 3], 3));
    assert_eq!(ask(&[3]), Step::Exhausted);
}

#[test]
fn a_door_that_opens_after_no_path_is_noticed() {
    let mut search = Search::new([0]);
    let mut ask = |door| {
        let moves = |at| if at == door { vec![] } else { chain(at) };
        ask(&mut search, u64::MAX, &moves, &|_| 0, &|at| Ok(at == 3)).unwrap()
    };
    assert_eq!([ask(2), ask(2)], [Step::Exhausted, Step::Exhausted]);
    assert_eq!(ask(9), Step::Found(vec![0, 1, 2, 3], 3));
}

#[test]
fn a_short_cut_far_from_the_old_path_is_noticed() {
    let mut search = Search::new([0]);
    let mut ask = |goal, has_tunnel| {
        let moves = |at| match at {
            0 => vec![(1, 1), (LEN, 1)],
            LEN if has_tunnel => vec![(7, 1)],
            _ => chain(at),
        };
        ask(&mut search, u64::MAX, &moves, &|_| 0, &|at| Ok(at == goal)).unwrap()
    };
    assert!(matches!(ask(9, false), Step::Found(_, 9)));
    assert_eq!(ask(8, true), Step::Found(vec![0, LEN, 7, 8], 3));
}

#[test]
fn a_question_after_an_error_may_be_another() {
    let mut search = Search::new([0]);
    assert_eq!(next(&mut search, u64::MAX, &|at| at == LEN), None);
    let failed =
        ask(&mut search, u64::MAX, &chain, &|_| 0, &|at| (at < 50).then_some(false).ok_or(()));
    assert_eq!(failed, Err(SearchError::Closure(())));
    assert_eq!(next(&mut search, u64::MAX, &|at| at == 5), Some(5));
}

#[test]
fn an_estimate_that_changes_in_a_pause_is_noticed_away_from_the_start() {
    let roads = [vec![(1, 1), (2, 1)], vec![(3, 1)], vec![(4, 1)], vec![(4, 9)], vec![]];
    let mut search = Search::new([0]);
    let mut ask = |budget, left: [u64; 5]| {
        ask(&mut search, budget, &|at| roads[at].clone(), &|at| left[at], &|_| Ok(false))
    };
    assert!([1, 0].iter().all(|&budget| ask(budget, [0, 0, 50, 0, 0]) == Ok(Step::Paused)));
    assert_eq!(ask(3, [0; 5]), Ok(Step::Paused));
    assert_eq!(search.cost(&4), Some(2));
}

#[test]
fn a_paused_search_notices_a_goal_behind_it_in_an_endless_space() {
    let mut search = Search::new([0]);
    let mut ask = |budget, goal| {
        ask(&mut search, budget, &|at| vec![(at + 1, 1)], &|_| 0, &|at| Ok(at == goal))
    };
    assert!((0..50).all(|_| ask(10, usize::MAX) == Ok(Step::Paused)));
    assert_eq!(ask(1000, 1), Ok(Step::Found(vec![0, 1], 1)));
}

#[test]
fn a_long_listing_still_notices_a_change() {
    let mut listed = Search::new([0]);
    for goal in (0..3000).step_by(100) {
        assert_eq!(next(&mut listed, u64::MAX, &|at| at % 100 == 0), Some(goal));
    }
    let after = |is_goal: &dyn Fn(usize) -> bool| next(&mut listed.clone(), u64::MAX, is_goal);
    assert_eq!(after(&|at| at == 55 || at == 2950), Some(55), "the last goal is none");
    assert_eq!(after(&|at| at % 2 == 0), Some(0), "a sample shows it");
    assert_eq!(after(&|at| at == 55 || at == 2900), Some(55), "before `None`");
    let elsewhere = listed.run(|&at| chain(at), |_| 0, |&at| at % 100 == 0 || at == 55);
    assert_eq!(elsewhere, Ok(Some((vec![0], 0))), "another caller");
}

#[test]
fn listing_goals_takes_linear_time() {
    // Whether all is settled first, whether each goal is struck off, and the most tests a state.
    for (is_settled, is_struck, budget, most) in [
        (false, false, u64::MAX, 6),
        (false, false, 7, 8),
        (false, true, u64::MAX, 14),
        (true, false, u64::MAX, 14),
    ] {
        let mut search = Search::new([0]);
        if is_settled {
            search.settle_all(|&at| chain(at)).unwrap();
        }
        let tests = Cell::new(0);
        for goal in (0..LEN).step_by(20).map(Some).chain([None]) {
            let first = if is_struck { goal.unwrap_or(LEN) } else { 0 };
            let is_goal = |at| {
                tests.set(tests.get() + 1);
                at % 20 == 0 && at >= first
            };
            assert_eq!(next(&mut search, budget, &is_goal), goal);
        }
        assert!(tests.get() <= most * LEN, "{} tests", tests.get());
    }
}

#[test]
fn a_new_question_reads_each_known_move_once() {
    let (mut search, expanded) = (Search::new([0]), Cell::new(0));
    let moves = |at| {
        expanded.set(expanded.get() + 1);
        vec![(2 * at + 1, 1), (2 * at + 2, 1)]
    };
    let mut work = |goal, depth| {
        let step = ask(&mut search, u64::MAX, &moves, &|_| 0, &|at| Ok(at == goal));
        assert!(matches!(step, Ok(Step::Found(_, cost)) if cost == depth));
        expanded.take()
    };
    let first = work(2000, 10);
    assert!(first > 1000);
    // A goal is expanded by the call after the one that returns it.
    assert_eq!([work(500, 8), work(20, 4), work(2000, 10)], [first + 2, first + 1, first + 1]);
}
