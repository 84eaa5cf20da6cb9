//! Seeded problems, against brute force.

use super::routes::{Kind, Routes, START, Stop};
use crate::common::{Dice, seeded};
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, DEAD_END};
use searchspace::plans::{Optimum, Verdict};
use searchspace::*;
use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

fn kinds() -> impl Strategy<Value = Kind> {
    prop::sample::select(&[Kind::Layers, Kind::Forward, Kind::Cycles, Kind::Slopes][..])
}

/// Checks all that `found` claims about costs, which it has multiplied by `sign`.
fn check(routes: &Routes, found: &Optimum<Stop, usize, i64>, sign: i64, truth: Option<i64>) {
    if let Some(plan) = found.plan() {
        assert_eq!(routes.play(&plan.moves, &plan.states), sign * plan.value);
    }
    if let (Some(bound), Some(truth)) = (found.bound, truth) {
        assert!(sign * bound <= truth, "{found:?}");
    }
    match &found.verdict {
        Verdict::Optimal(plan) => {
            assert_eq!([Some(sign * plan.value), found.bound.map(|it| sign * it)], [truth; 2])
        }
        Verdict::Infeasible => assert_eq!(truth, None),
        Verdict::Best(..) | Verdict::LimitReached(_) => {}
    }
}

fn is_proved<S, M, V>(found: &Optimum<S, M, V>) -> bool {
    matches!(found.verdict, Verdict::Optimal(_) | Verdict::Infeasible)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_optimum_is_proved_whatever_is_given(kind in kinds(), seed: u64, noise in 1..20usize) {
        let routes = &Routes::random(kind, seed);
        let (truth, bounds) = (routes.optimum(usize::MAX), routes.bounds(noise, i64::MIN));
        let dice = RefCell::new(Dice(seed));
        let shuffled = |&stop: &Stop| dice.borrow_mut().shuffled(routes.moves(stop));
        let cheapest = || minimize(START, shuffled, |stop| routes.ends[stop.0]);
        let bound = |stop: &Stop| bounds[stop.0].unwrap_or(i64::MAX);
        let gains = |&stop: &Stop| routes.moves(stop).into_iter().map(|(road, next, cost)| (road, next, -cost));
        let richest = maximize(START, gains, |stop| Some(-routes.ends[stop.0]?));
        let mut last = i64::MAX;
        let watched = cheapest().bound(bound).run_with(|plan, bound| {
            assert!(plan.value < std::mem::replace(&mut last, plan.value) && bound <= truth);
            assert_eq!(routes.play(&plan.moves, &plan.states), plan.value);
        });
        prop_assert_eq!(last, truth.unwrap_or(i64::MAX));
        for (found, sign) in [
            (watched, 1),
            (cheapest().run(), 1),
            (cheapest().dominance(|stop| stop.0, Routes::uses_no_more).run(), 1),
            (cheapest().dominance(|stop| stop.0, Routes::uses_no_more).bound(bound).run(), 1),
            (richest.bound(|stop| bounds[stop.0].map_or(i64::MIN, |rest| -rest)).run(), -1),
        ] {
            let found = found.unwrap();
            prop_assert!(is_proved(&found));
            check(routes, &found, sign, truth);
        }
    }

    #[test]
    fn claims_hold_at_every_limit(kind in kinds(), seed: u64, size in 0..400u64, depth in 0..6usize) {
        let routes = &Routes::random(kind, seed);
        let (truth, bounds) = (routes.optimum(usize::MAX), routes.bounds(9, i64::MIN));
        let run = |limits| {
            let search = minimize(START, |&stop| routes.moves(stop), |stop| routes.ends[stop.0]);
            let found = search.bound(|stop| bounds[stop.0].unwrap_or(i64::MAX)).limits(limits).run().unwrap();
            check(routes, &found, 1, truth);
            found
        };
        prop_assert!(run(Limits::new().expanded(size)).stats.expanded() <= size);
        prop_assert!(run(Limits::new().memory(200 * size)).stats.peak_bytes() <= 200 * size);
        let within = run(Limits::new().depth(depth));
        prop_assert_eq!(within.plan().map(|plan| plan.value), routes.optimum(depth));
    }

    #[test]
    fn the_searcher_proves_the_least_cost(seed: u64, noise in 1..20usize, depth in 0..6usize, cost in 0..6u64) {
        let mut routes = Routes::random(Kind::Cycles, seed);
        routes.ends.iter_mut().flatten().for_each(|end| *end = 0);
        let (routes, bounds) = (&routes, routes.bounds(noise, 0));
        let space = from_moves_fn(|&stop: &Stop| routes.moves(stop).into_iter().map(|it| (it.0, it.1, it.2 as u64)));
        let space = space.with_dominance(|stop| stop.0, Routes::uses_no_more);
        let problem = Problem::until(&space, [START], |stop| routes.ends[stop.0].is_some());
        let truth = routes.optimum(usize::MAX).map(|cost| cost as u64);
        let guide = Admissible(|stop: &Stop| bounds[stop.0].map_or(DEAD_END, |rest| rest as u64));
        let beam = AnytimeBeam::new(guide);
        let wild = AnytimeBeam::new(|stop: &Stop| stop.0 as u64 % 7 * 9);
        let solver = Solver::new(Aim::Shortest).heuristic(guide);
        for method in [&beam as &dyn Searcher<_>, &wild, &solver, &Solver::new(Aim::Shortest)] {
            let report = method.search(&problem);
            prop_assert_eq!(report.path().and_then(Path::cost), truth);
            match report.outcome() {
                Outcome::Found(path) => prop_assert!(path.has_least_cost() && path.replay(&space).is_ok()),
                outcome => prop_assert!(matches!(outcome, Outcome::Unreachable(_))),
            }
        }
        let limited = |limits| beam.search(&problem.clone().limits(limits));
        let report = limited(Limits::new().depth(depth));
        prop_assert_eq!(report.path().and_then(Path::cost), routes.optimum(depth).map(|cost| cost as u64));
        prop_assert!(report.path().is_none_or(|path| !path.has_least_cost() || path.cost() == truth));
        let report = limited(Limits::new().cost(cost));
        prop_assert_eq!(report.path().and_then(Path::cost), truth.filter(|&least| least <= cost));
        prop_assert!(truth.is_none() || !matches!(report.outcome(), Outcome::Unreachable(_)));
        prop_assert!(truth.is_none() || limited(Limits::new().expanded(20)).stats().lower_bound() <= truth);
    }
}

/// Notes whether it is called on another thread than the one that made it.
struct Elsewhere(thread::ThreadId, AtomicBool);

impl Elsewhere {
    fn new() -> Self {
        Self(thread::current().id(), false.into())
    }

    fn note(&self) {
        // Until a helper has come, the calling thread leaves it time to.
        if thread::current().id() != self.0 {
            self.1.store(true, Relaxed);
        } else if !self.1.load(Relaxed) {
            thread::yield_now();
        }
    }
}

fn counts(stats: &Stats) -> [u64; 4] {
    [stats.expanded(), stats.generated(), stats.goal_tests(), stats.peak_front()]
}

/// The jobs that are done, the last of them and the time.
type Schedule = (u16, u8, u32);

/// Orders 11 jobs, with a time and a cost between each two. Many orders have the same cost.
fn next_jobs((done, last, time): Schedule, seed: u64) -> impl Iterator<Item = (u8, Schedule, u64)> {
    (0..11).filter(move |job| done >> job & 1 == 0).filter_map(move |job| {
        let mut dice = Dice(seed << 16 | u64::from(last) << 8 | u64::from(job));
        let [_, cost, length] = [1, 4, 9].map(|bound| dice.below(bound));
        let time = time + length as u32;
        (time <= 24).then_some((job, (done | 1 << job, job, time), 9 + cost as u64))
    })
}

#[test]
fn threads_give_the_plans_and_the_counts_of_one() {
    let (closures, searcher) = (Elsewhere::new(), Elsewhere::new());
    for (seed, threads) in [(1, 2), (2, 3)] {
        let is_done = |schedule: &Schedule| schedule.0.count_ones() == 11;
        let moves = |&schedule: &Schedule| {
            closures.note();
            next_jobs(schedule, seed)
        };
        let search = || {
            minimize((0, 11, 0), moves, |it| is_done(it).then_some(0))
                .dominance(|it| (it.0, it.1), |a, b| a.2 <= b.2)
        };
        let (mut alone, mut shared) = (Vec::new(), Vec::new());
        let one = search().run_with(|plan, bound| alone.push((plan.clone(), bound))).unwrap();
        let many = search()
            .threads(threads)
            .run_with(|plan, bound| shared.push((plan.clone(), bound)))
            .unwrap();
        assert_eq!(
            (alone, &one.verdict, counts(&one.stats)),
            (shared, &many.verdict, counts(&many.stats))
        );

        let space = from_moves_fn(|&schedule: &Schedule| {
            searcher.note();
            next_jobs(schedule, seed)
        });
        let space = space.with_dominance(|it| (it.0, it.1), |a, b| a.2 <= b.2);
        let (problem, beam) =
            (Problem::until(&space, [(0, 11, 0)], is_done), AnytimeBeam::new(heuristic::Blind));
        let report = beam.threads(threads).search(&problem);
        assert_eq!(report.path().unwrap().states(), one.plan().unwrap().states);
        assert_eq!(counts(report.stats()), counts(beam.search(&problem).stats()));
    }
    assert!(closures.1.into_inner() && searcher.1.into_inner());
}

#[test]
fn a_tree_is_searched_depth_first_in_little_memory_and_alike_on_threads() {
    let gain = |node: u32| {
        let mut dice = Dice(u64::from(node).pow(2));
        (dice.below(7) + dice.below(3)) as u32
    };
    let children = |&node: &u32| {
        (0..if node < 1 << 17 { 2 } else { 0 })
            .map(move |side| (side, 2 * node + side, gain(2 * node + side)))
    };
    let ancestors = |leaf: u32| (0..17).map(move |up| gain(leaf >> up));
    let truth = (1 << 17..1 << 18).map(|leaf| ancestors(leaf).sum::<u32>()).max();
    let search = || maximize(1, children, |_| Some(0));
    let one = search().run().unwrap();
    assert!(is_proved(&one) && one.bound == truth);
    // The last layer alone would take a megabyte.
    assert!(one.stats.peak_bytes() < 150_000 && one.stats.expanded() < 300_000, "{:?}", one.stats);
    let cramped = search().limits(Limits::new().memory(40_000)).run().unwrap();
    assert!(is_proved(&cramped) && cramped.bound == truth);
    let within = search().limits(Limits::new().depth(15)).run().unwrap();
    let truth = (1 << 15..1 << 16).map(|node| ancestors(node).take(15).sum::<u32>()).max();
    assert!(
        matches!(within.verdict, Verdict::Best(plan, Limit::Depth) if Some(plan.value) == truth)
    );

    let elsewhere = Elsewhere::new();
    let end = |_: &u32| {
        // A beam tests ends on the calling thread, so only a dive can do it elsewhere.
        elsewhere.note();
        Some(0)
    };
    let many = maximize(1, children, end).threads(3).run().unwrap();
    assert_eq!((&one.verdict, counts(&one.stats)), (&many.verdict, counts(&many.stats)));
    assert!(elsewhere.1.into_inner());
}
