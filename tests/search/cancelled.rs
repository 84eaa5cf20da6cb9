//! A `successors` that fails says so by cancelling the token, and emits nothing.

use crate::beams::FLAT;
use crate::common::depths;
use crate::judge::methods;
use crate::watched::{Watched, grid};
use searchspace::heuristic::{Blind, Heuristic};
use searchspace::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn searchers<'a>() -> Vec<Box<dyn Searcher<Watched<'a>> + 'a>> {
    let blind: &dyn Heuristic<_> = &Blind;
    let mut searchers: Vec<_> = methods(blind, &[4]).into_iter().map(|method| method.0).collect();
    searchers.push(Box::new(Beam::new(FLAT).threads(2)));
    searchers.push(Box::new(IdaStar::new(Blind).threads(2)));
    searchers
}

/// Fails each call of a search in turn, those that rebuild the path or draw the trace among them.
#[test]
fn a_failed_call_never_leads_to_a_proof_or_a_panic() {
    for index in 0..searchers().len() {
        for (goal, is_traced, depth) in
            [(5, false, usize::MAX), (5, true, 3), (6, false, usize::MAX), (6, true, 100)]
        {
            for failing_call in 0.. {
                let token = CancelToken::new();
                let calls = AtomicU64::new(0);
                let space = Watched::with_hook(grid(3, 2), |_| {
                    let fails = calls.fetch_add(1, Relaxed) == failing_call;
                    fails.then(|| token.cancel()).is_none()
                });
                let limits = Limits::new().cancelled_by(&token).depth(depth);
                let problem = Problem::new(&space, 0, goal).limits(limits);
                let problem = if is_traced { problem.traced(100) } else { problem };
                let method = &searchers()[index];
                let report = method.search(&problem);
                if !token.is_cancelled() {
                    assert!(failing_call > 0, "{method}");
                    break;
                }
                let case = format!("{method} to {goal}, call {failing_call}");
                match report.outcome() {
                    Outcome::Found(path) => {
                        assert!(!path.has_fewest_moves() && !path.has_least_cost(), "{case}");
                        assert_eq!(path.replay(&space.graph), Ok(()), "{case}");
                    }
                    // The moves that went missing may have led to a goal within the depth limit.
                    outcome => {
                        assert_eq!(outcome, &Outcome::LimitReached(Limit::Cancelled), "{case}")
                    }
                }
            }
        }
    }
}

#[test]
fn nor_to_a_count_of_shortest_paths() {
    let expansions = depths(&grid(3, 2), &[0]).values().filter(|&&depth| depth < 3).count();
    for failing_call in 0..expansions as u64 {
        let token = CancelToken::new();
        let calls = AtomicU64::new(0);
        let space = Watched::with_hook(grid(3, 2), |_| {
            (calls.fetch_add(1, Relaxed) == failing_call).then(|| token.cancel()).is_none()
        });
        let problem = Problem::new(&space, 0, 5).limits(Limits::new().cancelled_by(&token));
        assert_eq!(ShortestPaths::find(&problem).err(), Some(Limit::Cancelled));
    }
}
