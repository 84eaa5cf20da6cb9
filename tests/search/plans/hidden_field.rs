//! States whose `Eq` ignores a field that matters: an answer is right, or the search points to dominance.
//! The check for that must leave a correct space alone.

use crate::common::{Dice, assert_names, caught};
use searchspace::heuristic::{Admissible, Blind};
use searchspace::plans::Verdict;
use searchspace::{
    AStar, Aim, AnytimeBeam, Dijkstra, Limits, Outcome, Problem, Searcher, Solver, SpaceCheck,
    from_weighted_fn, maximize, minimize,
};
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// A state of which only the first part is compared.
#[derive(Clone, Copy, Debug)]
struct Hiding<T>(T, u32);

impl<T: PartialEq> PartialEq for Hiding<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: Eq> Eq for Hiding<T> {}

impl<T: Hash> Hash for Hiding<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

/// A town, the towns that have been visited, and the time.
type Stop = Hiding<(u8, u8)>;
type Legs<'a> = &'a (dyn Fn(&Stop) -> Vec<(Stop, u64)> + Sync);

const START: Stop = Hiding((0, 1), 0);

/// Returns the least cost as each method gives it, or the message of its panic.
fn answers(legs: Legs<'_>, is_goal: &dyn Fn(&Stop) -> bool) -> Vec<Result<Option<u64>, String>> {
    let space = from_weighted_fn(legs);
    let problem = Problem::until(&space, [START], is_goal);
    let searchers: [&dyn Searcher<_>; 4] = [
        &Dijkstra::new(),
        &AStar::new(Admissible(|_: &Stop| 0)),
        &AnytimeBeam::new(Blind),
        &Solver::new(Aim::Shortest),
    ];
    let by_searcher = |searcher: &dyn Searcher<_>| searcher.search(&problem).path()?.cost();
    let by_function = || {
        let moves = |stop: &Stop| legs(stop).into_iter().map(|(to, cost)| ((), to, cost));
        let optimum = minimize(START, moves, |stop| is_goal(stop).then_some(0)).run().unwrap();
        optimum.plan().map(|plan| plan.value)
    };
    searchers
        .map(|it| caught(|| by_searcher(it)))
        .into_iter()
        .chain([caught(by_function)])
        .collect()
}

/// Tries every path.
fn least_cost(legs: Legs<'_>, is_goal: &dyn Fn(&Stop) -> bool, from: &Stop) -> Option<u64> {
    let onward = |(to, cost)| Some(least_cost(legs, is_goal, &to)? + cost);
    if is_goal(from) { Some(0) } else { legs(from).into_iter().filter_map(onward).min() }
}

/// The moves of a tour of six towns with time windows. A leg costs its time, or else its toll.
fn tour(seed: u64, costs_time: bool) -> impl Fn(&Stop) -> Vec<(Stop, u64)> {
    let mut dice = Dice(seed);
    let mut table = |most| [[(); 6]; 6].map(|row| row.map(|()| 1 + dice.below(most) as u32));
    let (times, tolls, opens) = (table(9), table(9), table(16)[0]);
    move |&Hiding((at, seen), time)| {
        let leg = |to: u8| {
            let (from, town) = (usize::from(at), usize::from(to));
            let arrival = opens[town].max(time + times[from][town]);
            let cost = if costs_time { arrival - time } else { tolls[from][town] };
            let is_open = seen >> to & 1 == 0 && arrival <= opens[town] + 18;
            is_open.then_some((Hiding((to, seen | 1 << to), arrival), cost.into()))
        };
        (0..6).filter_map(leg).collect()
    }
}

fn has_seen_all(stop: &Stop) -> bool {
    stop.0.1 == 63
}

#[test]
fn if_the_cost_is_the_time_every_answer_is_right() {
    for seed in 0..40 {
        let legs = tour(seed, true);
        let least = least_cost(&legs, &has_seen_all, &START);
        assert_eq!(answers(&legs, &has_seen_all), vec![Ok(least); 5], "{seed}");
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "an optimised build checks a smaller sample")]
fn if_the_cost_is_a_toll_an_answer_is_right_or_a_panic() {
    let (mut right, mut refused) = (0, 0);
    for seed in 0..100 {
        let legs = tour(seed, false);
        let least = least_cost(&legs, &has_seen_all, &START);
        for answer in answers(&legs, &has_seen_all) {
            match &answer {
                Ok(cost) => assert_eq!(*cost, least, "{seed}"),
                Err(message) => assert!(message.contains("`dominance`"), "{message}"),
            }
            *if answer.is_ok() { &mut right } else { &mut refused } += 1;
        }
    }
    assert!(right > 50 && refused > 50, "{right} and {refused}");
}

/// The free road to town 2 is too slow for the ferry that leaves from town 3.
fn ferry(&Hiding((town, _), time): &Stop) -> Vec<(Stop, u64)> {
    let leg = |to, hours: u32, toll| (Hiding((to, 1), time + hours), toll);
    match town {
        0 => vec![leg(2, 9, 0), leg(1, 1, 1)],
        1 => vec![leg(2, 1, 1)],
        2 => vec![leg(3, 1, 1)],
        3 if time < 5 => vec![leg(4, 1, 1)],
        _ => vec![],
    }
}

#[test]
fn a_goal_that_only_a_dropped_state_reaches_is_not_called_unreachable() {
    for answer in answers(&ferry, &|stop| stop.0.0 == 4) {
        assert!(
            answer.as_ref().is_err_and(|message| message.contains("`dominance`")),
            "{answer:?}"
        );
    }
}

#[test]
fn a_plan_has_the_states_that_its_moves_give() {
    let legs = |&Hiding(stop, time): &Hiding<u8>| {
        let arrivals = [time + 5, (time + 1).max(4)].into_iter().filter(move |_| stop < 3);
        arrivals.map(move |arrival| ((), Hiding(stop + 1, arrival), arrival - time))
    };
    let found = minimize(Hiding(0, 0), legs, |visit| (visit.0 == 3).then_some(0)).run().unwrap();
    let plan = found.plan().unwrap();
    assert_eq!((plan.value, plan.states[3].1), (6, 6));
}

#[test]
fn a_knapsack_whose_room_is_ignored_is_refused() {
    let mut dice = Dice(1);
    let items = [(); 30].map(|()| (1 + dice.below(50) as u32, 1 + dice.below(50) as u32));
    let moves = |&Hiding(item, room): &Hiding<usize>| {
        let choices = items.get(item).into_iter().flat_map(|&taken| [(0, 0), taken]);
        choices.filter_map(move |(weight, gain)| {
            Some(((), Hiding(item + 1, room.checked_sub(weight)?), gain))
        })
    };
    assert_names("`dominance`", || maximize(Hiding(0, 300), moves, |_| Some(0)).run());
}

#[test]
fn a_field_that_only_spares_the_move_back_does_no_harm() {
    // A board of 9 by 9, on which a state knows the cell that it came from.
    let steps = |&Hiding(cell, before): &Hiding<u32>| {
        let (x, y) = (cell % 9, cell / 9);
        let around = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
        let cells = around.into_iter().filter(|&(x, y)| x < 9 && y < 9).map(|(x, y)| y * 9 + x);
        cells.filter(move |&to| to != before).map(move |to| (Hiding(to, cell), 1u64))
    };
    let space = from_weighted_fn(steps);
    for goal in 0..82 {
        let problem = Problem::until(&space, [Hiding(0, 0)], |state| state.0 == goal);
        let cost = Dijkstra::new().search(&problem).path().and_then(|path| path.cost());
        assert_eq!(cost, (goal < 81).then_some(u64::from(goal % 9 + goal / 9)));
    }
}

#[test]
fn the_space_check_names_the_equal_states() {
    let legs = tour(1, false);
    let fault = SpaceCheck::new(&from_weighted_fn(&legs), [START]).run().unwrap_err().to_string();
    assert!(fault.starts_with("`Eq` is wrong: it merges Hiding(") && fault.contains("`dominance`"));

    let counting = from_weighted_fn(|&Hiding(at, count): &Hiding<u8>| {
        [1, 2].map(|step| (Hiding((at + step) % 7, count + 1), 1u64))
    });
    assert_eq!(SpaceCheck::new(&counting, [Hiding(0, 0)]).run(), Ok(()));
}

// The states below are correct. They are checked since they have padding, or own a heap.

#[test]
fn the_check_asks_only_for_moves_that_the_search_may_need() {
    let weights = [1, 1, 2, 1, 3, 2];
    let items = from_weighted_fn(|&(item, load): &(usize, u8)| {
        [((item + 1, load), 3u64), ((item + 1, load + weights[item]), 1)]
    });
    let to_last_item = Problem::until(&items, [(0, 0)], |state| state.0 == 6);
    assert_eq!(AnytimeBeam::new(Blind).search(&to_last_item).path().unwrap().cost(), Some(6));

    // These numbers overflow not far beyond the goal.
    let numbers = from_weighted_fn(|&(x, _): &(u32, u8)| {
        [x + 1, 2 * x, x.checked_mul(3).unwrap()].map(|x| ((x, 0), 1u64))
    });
    let to_hundred = Problem::until(&numbers, [(1, 0)], |state| state.0 == 100);
    assert_eq!(AnytimeBeam::new(Blind).search(&to_hundred).path().unwrap().cost(), Some(7));

    let strip = from_weighted_fn(|&(x, y): &(u32, u8)| {
        assert!(y < 3, "the estimate puts this state past the cost limit");
        [((x + 1, y), 1u64), ((x, y + 1), 1)]
    });
    let estimate = Admissible(|state: &(u32, u8)| if state.1 == 3 { 100 } else { 0 });
    let far = Problem::until(&strip, [(0, 0)], |state| state.0 == 99).limits(Limits::new().cost(9));
    assert!(AStar::new(estimate).search(&far).path().is_none());
}

#[test]
fn the_sums_of_the_check_do_not_change_the_answer() {
    let ring = |&(at, _): &(u32, u8)| [1, 2].map(|by| ((at + by) % 5, 0));
    let signed = |state: &_| ring(state).map(|to| ((), to, 10i8));
    let found = minimize((0, 0), signed, |state| (state.0 == 4).then_some(0)).run();
    assert_eq!(found.unwrap().bound, Some(20));

    let unsigned = |state: &_| ring(state).map(|to| ((), to, 10u8));
    assert_eq!(minimize((0, 0), unsigned, |_| None).run().unwrap().verdict, Verdict::Infeasible);

    let space = from_weighted_fn(|state: &_| ring(state).map(|to| (to, 1u64)));
    let problem = Problem::until(&space, [(0, 0)], |_| false).limits(Limits::new().cost(10));
    assert!(matches!(AnytimeBeam::new(Blind).search(&problem).outcome(), Outcome::Unreachable(_)));
}

#[test]
fn the_check_holds_few_states_if_they_grow_large() {
    // Each state but the start owns 100 kB, and one reference to `counter`.
    let (counter, most) = (Rc::new(()), Cell::new(0));
    let moves = |(depth, ..): &(u8, Vec<u8>, Rc<()>)| {
        most.set(most.get().max(Rc::strong_count(&counter)));
        let count = [1, 8, 8, 8, 8, 8, 8, 0][usize::from(*depth)];
        vec![((), (depth + 1, vec![0; 100_000], counter.clone()), 1u32); count]
    };
    let optimum = minimize((0, Vec::new(), counter.clone()), moves, |_| None).run().unwrap();
    assert_eq!(optimum.verdict, Verdict::Infeasible);
    // The history and the past hold a state of each layer.
    assert!(most.get() <= 20, "{}", most.get());
}
