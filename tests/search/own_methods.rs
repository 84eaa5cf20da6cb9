//! A user's searcher, with the fringe search of the examples as the user.

#[path = "../../examples/fringe.rs"]
#[allow(dead_code, reason = "its `main` is not called")]
mod fringe;

use crate::common::{Digraph, cases, costs, seeded};
use crate::judge::{Promise, Truth, counts};
use fringe::Fringe;
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, Blind, Heuristic};
use searchspace::*;
use std::cell::Cell;

const BLIND: Fringe<&dyn Heuristic<Digraph>> = Fringe(&Blind);

/// 0 to 1 to ... to 9 at a cost of 1 each, and a short cut from 0 to 9 that costs 50. 10 is apart.
fn chain() -> Digraph {
    Digraph::new(11, (0..9).map(|n| (n, n + 1, 1)).chain([(0, 9, 50)]).collect())
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn fringe_search_claims_only_what_is_true(case in cases(0..9u64), depth in 0..6usize) {
        let truth = Truth::new(&case.graph, &case.starts, &case.goals);
        let left = costs(&case.graph.reversed(), &case.goals);
        // Admissible, and not consistent.
        let guide = Admissible(|n: &u32| left.get(n).map_or(99, |&c| c as u64 / u64::from(1 + n % 3)));
        let method: Box<dyn Searcher<_>> = Box::new(Fringe(&guide as &dyn Heuristic<_>));
        let problem = Problem::many(&case.graph, case.starts.clone(), case.goals.clone());
        truth.check("fringe", Promise::LeastCost, &method.search(&problem));
        let report = method.search(&problem.limits(Limits::new().depth(depth)));
        truth.check_claims("fringe within a depth", &report);
        prop_assert!(report.path().is_none_or(|path| path.len() <= depth));
    }
}

#[test]
fn a_problem_can_be_read() {
    let (graph, limits) = (chain(), Limits::new().memory(1234));
    let listed = Problem::many(&graph, [0, 1], [9]).limits(limits);
    let tested = Problem::until(&graph, [0], |&n| n == 9);
    assert_eq!((listed.space().states(), listed.starts()), (11, &[0, 1][..]));
    assert_eq!((listed.goals(), tested.goals()), (Some(&[9][..]), None));
    assert_eq!(listed.get_limits().max_bytes(), 1234);
    assert!([listed, tested].iter().all(|problem| problem.is_goal(&9) && !problem.is_goal(&8)));
}

#[test]
fn its_work_is_counted_traced_and_reported() {
    let (graph, reports) = (chain(), Cell::new(0));
    let problem =
        Problem::new(&graph, 0, 9).traced(100).on_progress(|_| reports.set(reports.get() + 1));
    let report = BLIND.search(&problem);
    assert_eq!(counts(&report), [9, 10, 11, 2]);
    assert!(reports.get() > 0 && report.stats().peak_bytes() > 0);
    let dot = report.trace().unwrap().to_dot(|n| format!("state{n}"), |edge| *edge);
    assert!((0..10).all(|n| dot.contains(&format!("state{n}"))), "{dot}");
}

#[test]
fn it_keeps_every_limit() {
    let (graph, token) = (chain(), CancelToken::new());
    token.cancel();
    for (limits, limit) in [
        (Limits::new().expanded(4), Limit::Expanded),
        (Limits::new().memory(1000), Limit::Memory),
        (Limits::new().time(std::time::Duration::ZERO), Limit::Time),
        (Limits::new().cancelled_by(&token), Limit::Cancelled),
        (Limits::new().depth(3), Limit::Depth),
    ] {
        let report = BLIND.search(&Problem::new(&graph, 0, 10).limits(limits));
        assert_eq!(report.outcome(), &Outcome::LimitReached(limit));
    }
    let within = Problem::new(&graph, 0, 9).limits(Limits::new().depth(3));
    let path = BLIND.search(&within).into_path().unwrap();
    assert_eq!((path.cost(), path.has_least_cost()), (Some(50), false));
}

#[test]
fn released_memory_can_be_reserved_again() {
    let graph = chain();
    let report = Problem::new(&graph, 0, 9).limits(Limits::new().memory(1000)).run(|run| {
        run.reserve(600)?;
        assert_eq!(run.reserve(600), Err(Limit::Memory));
        run.release(600);
        run.reserve(700).map(|()| Outcome::GaveUp(Setback::DeadEnd))
    });
    assert_eq!(report.outcome(), &Outcome::GaveUp(Setback::DeadEnd));
    assert_eq!(report.stats().peak_bytes(), 700);
}

#[test]
fn trivial_cases_never_reach_the_method() {
    let graph = chain();
    assert!(Problem::new(&graph, 3, 3).run(|_| unreachable!()).path().unwrap().has_least_cost());
    let report = Problem::many(&graph, [3], []).run(|_| unreachable!());
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::RuledOut));
}

#[test]
fn a_claim_is_withdrawn_after_a_limit_that_the_method_ignored() {
    let (graph, token) = (chain(), CancelToken::new());
    let problem = Problem::new(&graph, 0, 9).limits(Limits::new().expanded(0).cancelled_by(&token));
    let report = problem.run(|run| {
        assert_eq!(run.expand(&0, 0), Err(Limit::Expanded));
        Ok(Outcome::Unreachable(Proof::Exhausted))
    });
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded));
    for is_cancelled in [false, true] {
        let report = problem.run(|run| {
            is_cancelled.then(|| token.cancel());
            run.found([0, 9], Guarantee::FewestMoves)
        });
        assert_eq!(report.path().unwrap().has_fewest_moves(), !is_cancelled);
    }
}

#[test]
fn a_method_that_leaves_its_loop_at_the_time_limit_proves_nothing() {
    let (graph, limits) = (chain(), Limits::new().time(std::time::Duration::ZERO));
    let report = Problem::new(&graph, 0, 9).limits(limits).run(|run| {
        while run.check_limits().is_ok() {}
        Ok(Outcome::Unreachable(Proof::Exhausted))
    });
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Time));
}

#[test]
#[should_panic = "by moves of the space"]
fn a_path_of_another_space_is_refused() {
    let stride = |by: u8| searchspace::from_fn(move |&n: &u8| [n + by]);
    let leap = searchspace::Path::from_states(&stride(9), [0, 9]).unwrap();
    _ = Problem::new(&stride(1), 0, 9).run(|_| Ok(Outcome::Found(leap)));
}

#[test]
fn a_path_that_solves_nothing_is_refused() {
    for states in [&[][..], &[0, 5, 9], &[0, 1], &[8, 9]] {
        let search =
            || Problem::new(&chain(), 0, 9).run(|run| run.found(states.to_vec(), Guarantee::None));
        let panic = std::panic::catch_unwind(search).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("from a start to a goal"));
    }
}
