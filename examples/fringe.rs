//! A search method of your own: fringe search (Björnsson, Enzenberger, Holte and Schaeffer, 2005).
//! Like IDA* it raises a bound on f = g + h, but each pass goes on from the fringe of the last.

use searchspace::heuristic::{Admissible, Heuristic};
use searchspace::{AStar, Guarantee, Limit, Outcome, Problem, Proof, Report};
use searchspace::{SearchSpace, Searcher, from_weighted_fn};
use std::collections::HashMap;
use std::{fmt, iter, mem};

/// Fringe search under a heuristic.
#[derive(Debug)]
pub struct Fringe<H>(pub H);

/// One way to a state. A cheaper way gets a node of its own.
struct Node<State> {
    state: State,
    g: u64,
    depth: usize,
    parent: Option<usize>,
}

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for Fringe<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let is_exact = self.0.is_admissible(problem.space(), problem.goals());
        let guarantee = if is_exact { Guarantee::LeastCost } else { Guarantee::None };
        problem.run(|run| {
            let (mut nodes, mut least_g) = (Vec::new(), HashMap::new());
            let (mut now, mut later) = (Vec::new(), Vec::new());
            let (mut bound, mut next_bound) = (0, u64::MAX);
            let root = |state| Node { state, g: 0, depth: 0, parent: None };
            let mut new: Vec<_> = problem.starts().iter().cloned().map(root).collect();
            loop {
                for node in new.drain(..).rev() {
                    if least_g.get(&node.state).is_none_or(|&least| node.g < least) {
                        // The state is stored twice, in tables that take up to thrice their share.
                        let heap = problem.space().heap_bytes(&node.state);
                        run.reserve(2 * (3 * size_of_val(&node) + heap))?;
                        least_g.insert(node.state.clone(), node.g);
                        now.push(nodes.len());
                        nodes.push(node);
                    }
                }
                if now.is_empty() {
                    run.note_front(later.len());
                    now.extend(later.drain(..).rev());
                    bound = mem::replace(&mut next_bound, u64::MAX);
                }
                let Some(id) = now.pop() else { return Ok(Outcome::Unreachable(Proof::Exhausted)) };
                run.check_limits()?;
                let Node { ref state, g, depth, .. } = nodes[id];
                if g > least_g[state] {
                    continue;
                }
                let f = g.saturating_add(self.0.estimate(state));
                if f > bound {
                    next_bound = next_bound.min(f);
                    later.push(id);
                } else if run.is_goal(state) {
                    let ids: Vec<_> = iter::successors(Some(id), |&id| nodes[id].parent).collect();
                    let states = ids.iter().rev().map(|&id| nodes[id].state.clone());
                    return run.found(states, guarantee);
                } else {
                    for (state, cost) in run.expand(state, depth)? {
                        let g = g.checked_add(cost).ok_or(Limit::Cost)?;
                        new.push(Node { state, g, depth: depth + 1, parent: Some(id) });
                    }
                }
            }
        })
    }
}

impl<H> fmt::Display for Fringe<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("fringe")
    }
}

fn main() {
    // A plane, with a marsh that lies between the start and the goal.
    let plane = from_weighted_fn(|&(x, y): &(i64, i64)| {
        let cost = |(x, y): (i64, i64)| if x.abs() < 10 && y.abs() < 10 { 5u64 } else { 1 };
        [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].map(|next| (next, cost(next)))
    });
    let distance = Admissible(|&(x, y): &(i64, i64)| x.abs_diff(20) + y.abs_diff(0));
    let methods: [&dyn Searcher<_>; 2] = [&Fringe(&distance), &AStar::new(&distance)];
    for method in methods {
        let report = method.search(&Problem::new(&plane, (-20, 0), (20, 0)));
        let (path, work) = (report.path().expect("a plane has no walls"), report.stats());
        let (cost, is_least) = (path.cost().unwrap_or(u64::MAX), path.has_least_cost());
        println!("{method}: cost {cost}, proved least: {is_least}, {} expanded", work.expanded());
    }
}
