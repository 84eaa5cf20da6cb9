//! `Solver` on users' spaces: what it picks, what it proves, and the limits that its methods share.

use crate::common::{Dice, Digraph, cases, costs, seeded};
use crate::judge::{Promise, Truth};
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, Heuristic};
use searchspace::*;
use std::cell::RefCell;

/// A graph that may count its moves as 1 each, and may offer its predecessors.
struct Offering {
    graph: Digraph,
    has_unit_costs: bool,
    is_two_way: bool,
}

impl SearchSpace for Offering {
    type State = u32;
    type Move = usize;

    fn successors(&self, state: &u32, emit: impl FnMut(usize, u32)) {
        self.graph.successors(state, emit);
    }
    fn cost(&self, from: &u32, step: &usize, to: &u32) -> u64 {
        if self.has_unit_costs { 1 } else { self.graph.cost(from, step, to) }
    }
    fn has_unit_costs(&self) -> bool {
        self.has_unit_costs
    }
    fn try_predecessors(&self, state: &u32, emit: impl FnMut(usize, u32)) -> bool {
        if self.is_two_way {
            self.graph.predecessors(state, emit);
        }
        self.is_two_way
    }
}

type Guide<'a> = &'a (dyn Heuristic<Offering> + Sync);

fn solve(
    aim: Aim,
    guide: Option<Guide<'_>>,
    problem: &Problem<'_, Offering>,
) -> Report<u32, usize> {
    match guide {
        Some(guide) => Solver::new(aim).heuristic(guide).threads(2).search(problem),
        None => Solver::new(aim).search(problem),
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn each_aim_is_met_whatever_is_offered(
        case in cases(0..6u64),
        (has_unit_costs, is_two_way, is_listed, seed) in any::<(bool, bool, bool, u64)>(),
        depth in prop::option::of(0..6usize),
    ) {
        let space = Offering { graph: case.graph.clone(), has_unit_costs, is_two_way };
        let truth = Truth::new(&space, &case.starts, &case.goals);
        let problem = match is_listed {
            true => Problem::many(&space, case.starts.clone(), case.goals.clone()),
            false => Problem::until(&space, case.starts.clone(), |at| case.goals.contains(at)),
        };
        let backward = Offering { graph: case.graph.reversed(), ..space };
        let left = costs(&backward, &case.goals);
        let bound = Admissible(|at: &u32| left.get(at).map_or(9, |&cost| cost as u64 / 2));
        let wild = |&at: &u32| Dice(seed ^ u64::from(at)).below(30) as u64;
        for guide in [None, Some(&bound as Guide<'_>), Some(&wild)] {
            for (aim, promise) in [(Aim::Shortest, Promise::LeastCost), (Aim::Any, Promise::SomePath)] {
                let Some(depth) = depth else {
                    truth.check(&aim.to_string(), promise, &solve(aim, guide, &problem));
                    continue;
                };
                let report = solve(aim, guide, &problem.clone().limits(Limits::new().depth(depth)));
                truth.check_claims(&aim.to_string(), &report);
                let is_within = truth.fewest_moves.is_some_and(|moves| moves <= depth);
                prop_assert_eq!(report.path().map(|path| path.len() <= depth), is_within.then_some(true));
            }
        }
    }
}

/// A binary tree of `len` states.
fn tree(len: u32) -> Offering {
    let edges = (1..len).map(|child| ((child - 1) / 2, child, 1)).collect();
    Offering { graph: Digraph::new(len as usize, edges), has_unit_costs: true, is_two_way: false }
}

#[test]
fn the_report_names_what_ran() {
    let method = |aim, guide, space: &Offering| {
        solve(aim, guide, &Problem::new(space, 0, 9)).method().unwrap().to_owned()
    };
    let (unproved, proved) = (|_: &u32| 0, Admissible(|_: &u32| 0));
    assert_eq!(method(Aim::Shortest, None, &tree(10)), "bfs");
    assert_eq!(method(Aim::Shortest, Some(&unproved), &tree(10)), "bfs");
    assert_eq!(method(Aim::Shortest, Some(&proved), &tree(10)), "astar");
    assert_eq!(method(Aim::Any, Some(&unproved), &tree(10)), "astar");
    let two_way = Offering { is_two_way: true, ..tree(10) };
    assert_eq!(method(Aim::Shortest, None, &two_way), "bidirectional");
    let weighted = Offering { has_unit_costs: false, ..two_way };
    assert_eq!(method(Aim::Shortest, None, &weighted), "dijkstra");
    assert_eq!(method(Aim::Any, None, &weighted), "bidirectional");
    assert_eq!(Bfs::new().search(&Problem::new(&weighted, 0, 9)).method(), None);
}

#[test]
fn closures_offer_their_predecessors() {
    fn listed<S: SearchSpace<State = u32>>(space: &S) -> Option<Vec<u32>> {
        let mut states = Vec::new();
        space.try_predecessors(&5, |_, state| states.push(state)).then_some(states)
    }
    let ahead = |&n: &u32| [n + 1];
    assert_eq!(listed(&from_fn(ahead)), None);
    assert_eq!(listed(&from_fn(ahead).with_predecessors(|&n| [n - 1])), Some(vec![4]));
    assert_eq!(listed(&from_fn(|&n: &u32| [n ^ 1]).undirected()), Some(vec![4]));
    let emitted = from_emit_fn(|&n: &u32, emit| emit(('+', n + 2)));
    assert_eq!(listed(&emitted.with_predecessors(|&n, emit| emit(('+', n - 2)))), Some(vec![3]));
}

#[test]
fn another_method_takes_over_when_the_memory_runs_out() {
    let space = tree(1 << 15);
    let limits = Limits::new().memory(150_000);
    let blind = Admissible(|_: &u32| 0);
    let leftmost = |&at: &u32| u64::from(!(at + 1).is_power_of_two());
    let counts = RefCell::new(Vec::new());
    let last = Problem::new(&space, 0, (1 << 15) - 2).limits(limits.clone());
    let last = last.on_progress(|progress| counts.borrow_mut().push(progress.expanded()));
    let report = solve(Aim::Shortest, Some(&blind), &last);
    assert!(report.path().is_some_and(Path::has_fewest_moves));
    assert_eq!(report.method(), Some("ida"));
    assert!(counts.borrow().is_sorted() && counts.borrow().last() > Some(&0));

    let leaf = Problem::until(&space, [0], |&at| at >= (1 << 14) + 50).limits(limits.clone());
    let report = solve(Aim::Any, None, &leaf.limits(Limits::new().memory(50_000)));
    assert_eq!((report.path().map(Path::len), report.method()), (Some(14), Some("dfs")));

    // Weighted A* gets half of the expansions, and the beam what is left.
    let deep = Problem::new(&space, 0, (1 << 15) - 2).limits(Limits::new().expanded(3000));
    let report = solve(Aim::Any, Some(&leftmost), &deep);
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded));
    assert_eq!((report.method(), report.stats().expanded()), (Some("beam"), 3000));
}

#[test]
fn a_map_that_outgrows_the_memory_ends_at_the_limit() {
    let len = 40_000;
    let edges = (1..len).map(|next| (next - 1, next, 1)).collect();
    let road = Offering { graph: Digraph::new(len as usize, edges), ..tree(1) };
    let problem = Problem::new(&road, 0, len - 1).limits(Limits::new().memory(150_000));
    let report = solve(Aim::Shortest, Some(&Admissible(|_: &u32| 0)), &problem);
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Memory));
    assert_eq!(report.method(), Some("astar"));
}

#[test]
fn an_aim_parses_from_its_name() {
    assert_eq!([" Any ".parse(), "shortest".parse()], [Ok(Aim::Any), Ok(Aim::Shortest)]);
    assert!("best".parse::<Aim>().unwrap_err().to_string().contains("shortest or any"));
}
