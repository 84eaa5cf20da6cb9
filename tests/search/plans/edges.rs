//! Types of cost, cycles that gain, endless spaces, limits and broken promises.

use crate::common::{Dice, assert_names};
use searchspace::costs::SearchError;
use searchspace::heuristic::{Admissible, Blind, DEAD_END};
use searchspace::plans::Verdict;
use searchspace::*;
use std::time::Duration;

/// The moves along a line of four states, each with a choice of two values.
fn line<C: Copy>(values: [C; 2]) -> impl Fn(&u8) -> Vec<(usize, u8, C)> {
    move |&at| (0..2).filter(|_| at < 3).map(|choice| (choice, at + 1, values[choice])).collect()
}

fn least<C: costs::Cost>(values: [C; 2]) -> Result<Option<C>, SearchError> {
    let found = minimize(0, line(values), |&at| (at == 3).then_some(C::ZERO)).run()?;
    Ok(found.plan().map(|plan| plan.value))
}

fn most<C: costs::Cost>(values: [C; 2]) -> Result<Option<C>, SearchError> {
    let found = maximize(0, line(values), |&at| (at == 3).then_some(C::ZERO)).run()?;
    Ok(found.plan().map(|plan| plan.value))
}

#[test]
fn values_of_any_type_add_up_or_fail_aloud() {
    assert_eq!([least([-1.5, 2.0]), most([-1.5, 2.0])], [Ok(Some(-4.5)), Ok(Some(6.0))]);
    assert_eq!(most([(1u8, -7i8), (1, -2)]), Ok(Some((3, -6))));
    assert_eq!(least([2, 1].map(Duration::from_secs)), Ok(Some(Duration::from_secs(3))));
    assert_eq!([least([f64::INFINITY, 1.0]), most([f64::NEG_INFINITY, 1.0])], [Ok(Some(3.0)); 2]);
    assert_eq!(least([f64::INFINITY; 2]), Ok(None));
    assert_eq!([least([f64::NAN, 1.0]), most([1.0, f64::NAN])], [Err(SearchError::NotANumber); 2]);
    assert_eq!(
        [most([f64::INFINITY, 1.0]), least([f64::NEG_INFINITY, 1.0])],
        [Err(SearchError::Overflow); 2]
    );
    assert_eq!(
        [least([200u8, 85]), least([200, 86]), most([200, 1])],
        [Ok(Some(255)), Err(SearchError::Overflow), Err(SearchError::Overflow)]
    );
    assert_eq!(least([-100i8, 1]), Err(SearchError::Overflow));
}

#[test]
fn a_bound_may_mark_a_dead_end_or_say_nothing() {
    let endless = |&n: &u64| [((), n + 1, 0u64)];
    let found =
        minimize(0, endless, |_| None).bound(|&n| if n == 2 { u64::MAX } else { 0 }).run().unwrap();
    assert_eq!((found.verdict, found.stats.expanded()), (Verdict::Infeasible, 2));
    let vague = maximize(0, line([1, 2]), |_| Some(0)).bound(|_| u64::MAX).run().unwrap();
    assert_eq!(vague.bound, Some(6));
    let nan = minimize(0, line([1.0, 2.0]), |_| None).bound(|_| f64::NAN).run();
    assert_eq!(nan.unwrap_err(), SearchError::NotANumber);

    let space = from_fn(|&n: &u64| [n + 1]);
    let (problem, guide) =
        (Problem::new(&space, 1, 0), |&n: &u64| if n == 3 { DEAD_END } else { 0 });
    assert_eq!(
        AnytimeBeam::new(Admissible(guide)).search(&problem).outcome(),
        &Outcome::Unreachable(Proof::Exhausted)
    );
    assert_eq!(
        AnytimeBeam::new(guide).search(&problem).outcome(),
        &Outcome::GaveUp(Setback::DeadEnd)
    );
}

#[test]
fn long_cycles_end_and_those_that_gain_are_an_error() {
    for (len, width) in [(1, 1), (3, 1), (2000, 1), (300, 40)] {
        let ring = |gain: i32| {
            move |&(at, lane): &(u32, u32)| {
                [0, 1, 7].map(|shift| {
                    ((), ((at + 1) % len, (lane + shift) % width), if at == 0 { gain } else { 0 })
                })
            }
        };
        assert_eq!(maximize((0, 0), ring(0), |_| None).run().unwrap().verdict, Verdict::Infeasible);
        assert_eq!(maximize((0, 0), ring(-1), |_| Some(5)).run().unwrap().bound, Some(5));
        let gainful = || maximize((0, 0), ring(1), |_| Some(0));
        assert_eq!(gainful().run().unwrap_err(), SearchError::GainfulCycle);
        let laps = gainful().limits(Limits::new().depth(2 * len as usize)).run().unwrap();
        assert!(matches!(laps.verdict, Verdict::Best(plan, Limit::Depth) if plan.value == 2));
    }
}

#[test]
fn a_beam_that_is_lost_in_an_endless_space_widens_and_a_long_plan_is_found() {
    // The goal is behind the dearest first move. All the others lead to free moves without end.
    let moves = |&(lane, depth): &(u64, u64)| match depth {
        0 => Vec::from_iter((0..200).map(|lane| ((lane, 1), lane))),
        _ => vec![((lane, depth + 1), 0)],
    };
    let space = from_weighted_fn(moves);
    let token = CancelToken::new();
    let problem = Problem::new(&space, (0, 0), (30, 3)).limits(Limits::new().cancelled_by(&token));
    let report = AnytimeBeam::new(Blind).search_with(&problem, |_, _| token.cancel());
    assert!(report.path().is_some_and(|path| path.cost() == Some(30) && !path.has_least_cost()));

    let report = AnytimeBeam::new(Blind).search(&Problem::new(&space, (0, 0), (0, 9000)));
    assert!(report.path().unwrap().has_least_cost() && report.stats().expanded() < 250_000);
}

/// Visits 30 towns in any order. No bound helps, so it cannot be proved.
fn hard_tour(&(visited, at): &(u32, u32)) -> impl Iterator<Item = ((u32, u32), u64)> + use<> {
    let unvisited = (0..30).filter(move |town| visited >> town & 1 == 0);
    unvisited.map(move |town| {
        ((visited | 1 << town, town), u64::from(9 + (at * 31 + town * town * 7) % 23))
    })
}

#[test]
fn a_limit_gives_the_best_plan_and_the_gap() {
    let space = from_weighted_fn(hard_tour).with_dominance(|&state| state, |_, _| true);
    let problem = Problem::until(&space, [(1, 0)], |state| state.0.count_ones() == 30);
    for (limits, limit) in [
        (Limits::new().expanded(5000), Limit::Expanded),
        (Limits::new().memory(100_000), Limit::Memory),
    ] {
        let (problem, mut costs) = (problem.clone().limits(limits), Vec::new());
        let report =
            AnytimeBeam::new(Blind).search_with(&problem, |path, _| costs.push(path.cost()));
        let (path, bound) = (report.path().unwrap(), report.stats().lower_bound());
        assert!(costs.is_sorted_by(|a, b| a > b) && costs.last() == Some(&path.cost()));
        assert!(!path.has_least_cost() && Some(9) < bound && bound < path.cost());

        let solved = Solver::new(Aim::Shortest).search(&problem);
        assert_eq!(
            (solved.outcome(), solved.method()),
            (&Outcome::LimitReached(limit), Some("anytime-beam"))
        );
        assert_eq!((solved.closest(), solved.stats().lower_bound()), (Some(path), bound));
    }
    let at_once = |limits| {
        minimize(0, line([1, 2]), |&at| (at == 3).then_some(0))
            .limits(limits)
            .run()
            .unwrap()
            .verdict
    };
    assert_eq!(at_once(Limits::new().time(Duration::ZERO)), Verdict::LimitReached(Limit::Time));
    assert_eq!(at_once(Limits::new().cost(9)), Verdict::LimitReached(Limit::Cost));
}

#[test]
fn a_solver_takes_the_first_path_for_any_and_improves_it_to_a_proof() {
    let few = |state: &(u32, u32)| hard_tour(state).filter(|(next, _)| next.1 < 11);
    let space = from_weighted_fn(few).with_dominance(|&state| state, |_, _| true);
    let problem = Problem::until(&space, [(1, 0)], |state| state.0.count_ones() == 11);
    let least = Dijkstra::new().search(&problem).path().unwrap().cost();
    let first = Solver::new(Aim::Any).search(&problem);
    assert!(first.method() == Some("anytime-beam") && !first.path().unwrap().has_least_cost());
    let improved = Solver::new(Aim::Any).improve(Duration::MAX).threads(2).search(&problem);
    assert!(improved.path().is_some_and(|path| path.cost() == least && path.has_least_cost()));
}

#[test]
fn a_solver_leaves_a_map_to_best_first_search() {
    let steps = |&(x, y): &(i32, i32)| {
        [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].map(|next| (next, 2u64))
    };
    let plane = from_weighted_fn(steps).with_dominance(|&cell| cell, |_, _| true);
    let report = Solver::new(Aim::Shortest).search(&Problem::new(&plane, (0, 0), (40, 40)));
    assert_eq!((report.path().unwrap().cost(), report.method()), (Some(160), Some("dijkstra")));
}

#[test]
fn classes_and_traces_work_as_in_other_searchers() {
    let plane = from_weighted_fn(|&(x, y): &(u32, u32)| [((x + 1, y), 2), ((x, y + 1), 2)]);
    let half = plane.with_canonical_form(|&(x, y)| (x.min(y), x.max(y)));
    let problem = Problem::new(&half, (1, 0), (5, 2)).traced(100);
    let report =
        AnytimeBeam::new(Blind).search_with(&problem, |path, _| path.replay(&half).unwrap());
    assert!(report.path().is_some_and(|path| path.end() == &(5, 2) && path.cost() == Some(12)));
    assert!(
        report
            .trace()
            .unwrap()
            .to_dot(|state| format!("{state:?}"), |_| String::new())
            .contains("(0, 4)")
    );
}

#[test]
fn a_plan_whose_moves_have_changed_is_refused() {
    let calls = std::cell::Cell::new(0u32);
    let dearer = |&at: &u8| (at < 3).then(|| ((), at + 1, calls.replace(calls.get() + 1)));
    assert_names("dominance", || minimize(0, dearer, |&at| (at == 3).then_some(0)).run());
}

#[test]
fn a_search_can_be_stopped_among_the_comparisons_of_one_layer() {
    let (token, comparisons) = (CancelToken::new(), std::cell::Cell::new(0));
    let moves = |&at: &u32| (1..if at == 0 { 3000 } else { 0 }).map(|next| ((), next, 1u32));
    // No child dominates another, so there are millions of pairs to compare.
    let is_as_good = |a: &u32, b: &u32| {
        token.cancel();
        comparisons.set(comparisons.get() + 1);
        a == b
    };
    let search = minimize(0, moves, |_| None).dominance(|_| (), is_as_good);
    let optimum = search.limits(Limits::new().cancelled_by(&token)).run().unwrap();
    assert_eq!(optimum.verdict, Verdict::LimitReached(Limit::Cancelled));
    assert!((1..100_000).contains(&comparisons.get()), "{comparisons:?}");
}

#[test]
fn a_cycle_that_gains_only_by_rounding_is_no_error() {
    // A move is worth its rise and a toll. With no toll, each cycle is meant to add up to zero.
    for seed in 1..20 {
        let height = |at: u32| f64::from((at + seed) * (at + 7) * 7919 % 1000) / 10.0;
        let moves = |toll: f64| {
            move |&at: &u32| {
                [1, 7, 29]
                    .map(|by| (at + by) % 30)
                    .map(|to| (to, to, height(to) - height(at) + toll))
            }
        };
        let end = |&at: &u32| (at == 15).then_some(0.0);
        for optimum in [minimize(0, moves(0.0), end).run(), maximize(0, moves(0.0), end).run()] {
            let Verdict::Optimal(plan) = optimum.unwrap().verdict else { panic!("no proof") };
            assert!((plan.value - (height(15) - height(0))).abs() < 1e-9);
        }
        for optimum in [minimize(0, moves(-1e-9), end).run(), maximize(0, moves(1e-9), end).run()] {
            assert_eq!(optimum.err(), Some(SearchError::GainfulCycle));
        }
    }
}

#[test]
fn the_floats_of_a_pair_may_round_or_be_infinite_too() {
    let height = |at: u32| f64::from((at + 3) * (at + 7) * 7919 % 1000) / 10.0;
    let moves = |toll: i32| {
        move |&at: &u32| {
            let ends = [1, 7, 29].map(|by| (at + by) % 30);
            ends.map(|to| (to, to, (height(to) - height(at), toll)))
        }
    };
    let end = |&at: &u32| (at == 15).then_some((0.0, 0));
    assert!(matches!(minimize(0, moves(0), end).run().unwrap().verdict, Verdict::Optimal(_)));
    assert!(matches!(maximize(0, moves(0), end).run().unwrap().verdict, Verdict::Optimal(_)));
    assert_eq!(minimize(0, moves(-1), end).run().err(), Some(SearchError::GainfulCycle));

    let end = |&at: &u8| (at == 3).then_some((0, 0.0));
    let (loss, gain) = ((9, f64::NEG_INFINITY), (9, f64::INFINITY));
    assert_eq!(maximize(0, line([loss; 2]), end).run().unwrap().verdict, Verdict::Infeasible);
    assert_eq!(maximize(0, line([loss, (1, 0.5)]), end).run().unwrap().bound, Some((3, 1.5)));
    assert_eq!(minimize(0, line([gain; 2]), end).run().unwrap().verdict, Verdict::Infeasible);
    assert_eq!(maximize(0, line([gain; 2]), end).run().err(), Some(SearchError::Overflow));
    assert_eq!(minimize(0, line([loss; 2]), end).run().err(), Some(SearchError::Overflow));
}

#[test]
fn dominance_and_symmetry_work_together() {
    for seed in 0..30 {
        // Jobs go in turn to one of three like machines, and each costs the time at which it ends.
        let mut dice = Dice(seed);
        let lengths = [(); 7].map(|()| 1 + dice.below(9) as u64);
        let assign = |&(job, loads): &(usize, [u64; 3])| {
            (0..3).filter(move |_| job < 7).map(move |machine| {
                let mut loads = loads;
                loads[machine] += lengths[job];
                ((job + 1, loads), loads[machine])
            })
        };
        let sorted = |&(job, mut loads): &(usize, [u64; 3])| {
            loads.sort_unstable();
            (job, loads)
        };
        let space = from_weighted_fn(assign)
            .with_canonical_form(sorted)
            .with_dominance(|state| state.0, |a, b| (0..3).all(|at| a.1[at] <= b.1[at]));
        let mut ways = vec![((0, [0; 3]), 0)];
        for _ in lengths {
            let onward = |(state, g)| assign(&state).map(move |(next, cost)| (next, g + cost));
            ways = ways.into_iter().flat_map(onward).collect();
        }
        let least = ways.iter().map(|way| way.1).min();
        let problem = Problem::until(&space, [(0, [0; 3])], |state| state.0 == 7);
        let searchers: [&dyn Searcher<_>; 3] =
            [&Dijkstra::new(), &AnytimeBeam::new(Blind), &Solver::new(Aim::Shortest)];
        for searcher in searchers {
            let path = searcher.search(&problem).into_path().unwrap();
            assert!(path.has_least_cost() && path.replay(&space).is_ok(), "{searcher}");
            assert_eq!(path.cost(), least, "{searcher}");
        }
    }
}
