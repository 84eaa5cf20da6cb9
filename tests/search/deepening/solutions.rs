//! `IdaStar::solutions` against a list of all paths.

use crate::common::{Dice, Digraph, costs};
use searchspace::heuristic::{Admissible, Heuristic};
use searchspace::puzzles::{PermutationPuzzle, SlidingPuzzle};
use searchspace::*;

/// A path as its cost, its start and its moves.
type Listed = (u64, u32, Vec<usize>);

/// Appends each way on from `states` that repeats none and ends at its first goal.
fn list(graph: &Digraph, goals: &[u32], states: &[u32], moves: &[usize], all: &mut Vec<Listed>) {
    let here = states[states.len() - 1];
    if goals.contains(&here) {
        all.push((moves.iter().map(|&edge| graph.edges[edge].2).sum(), states[0], moves.to_vec()));
        return;
    }
    graph.successors(&here, |edge, next| {
        if !states.contains(&next) {
            list(graph, goals, &[states, &[next]].concat(), &[moves, &[edge]].concat(), all);
        }
    });
}

fn listed(path: &Path<u32, usize>) -> Listed {
    (path.cost().unwrap(), *path.start(), path.moves().to_vec())
}

#[test]
fn solutions_are_all_the_paths_of_the_costs_asked_for() {
    let mut dice = Dice(5);
    let mut seen = 0;
    for seed in 0..300 {
        let edges = Digraph::random(7, 18, seed).edges.into_iter();
        let graph = Digraph::new(7, edges.map(|(from, to, cost)| (from, to, cost % 3)).collect());
        let starts = [0, dice.below(3) as u32];
        let goals = [6, 2 + dice.below(5) as u32];
        let mut all = Vec::new();
        starts.iter().for_each(|&start| list(&graph, &goals, &[start], &[], &mut all));
        all.sort();
        all.dedup();
        let least = all.first().map(|path| path.0);
        seen += all.len();

        // Admissible, and as a rule not consistent.
        let to_go = costs(&graph.reversed(), &goals);
        let estimates: Vec<_> = (0..7)
            .map(|state| dice.below(to_go.get(&state).map_or(9, |&cost| cost as usize + 1)))
            .collect();
        let estimate = Admissible(|&state: &u32| estimates[state as usize] as u64);
        let search = IdaStar::new(&estimate as &dyn Heuristic<Digraph>);
        let problem = Problem::many(&graph, starts, goals);
        for range in [None, Some(0..=u64::MAX), Some(2..=4), Some(3..=3)] {
            let solutions = match range.clone() {
                Some(range) => search.solutions(&problem).costs(range),
                None => search.solutions(&problem),
            };
            let paths: Vec<_> = solutions.map(Result::unwrap).collect();
            assert!(paths.is_sorted_by_key(Path::cost), "{seed}");
            for path in &paths {
                let may_claim = path.cost() == least;
                let must_claim =
                    may_claim && range.as_ref().is_none_or(|range| *range.start() == 0);
                assert!(
                    (must_claim..=may_claim).contains(&path.has_least_cost()),
                    "{seed} {path:?}"
                );
            }
            let is_wanted = |path: &&Listed| match &range {
                Some(range) => range.contains(&path.0),
                None => Some(path.0) == least,
            };
            let mut found: Vec<_> = paths.iter().map(listed).collect();
            found.sort();
            assert_eq!(found, all.iter().filter(is_wanted).cloned().collect::<Vec<_>>(), "{seed}");
        }

        let wild = |&state: &u32| u64::from(state * 5 % 7);
        let search = IdaStar::new(&wild as &dyn Heuristic<Digraph>);
        let mut found: Vec<_> =
            search.solutions(&problem).costs(..).map(|path| listed(&path.unwrap())).collect();
        found.sort();
        assert_eq!(found, all, "{seed}");
    }
    assert!(seen > 1000, "{seen}");
}

#[test]
fn a_limit_is_the_last_item() {
    let ladder = Digraph::new(12, (0..22).map(|edge| (edge / 2, edge / 2 + 1, 1)).collect());
    let search = IdaStar::new(&searchspace::heuristic::Blind as &dyn Heuristic<Digraph>);
    let limited = |limits| Problem::new(&ladder, 0, 11).limits(limits);
    assert_eq!(search.solutions(&limited(Limits::new())).count(), 1 << 11);

    let items: Vec<_> =
        search.solutions(&limited(Limits::new().expanded(100))).costs(11..).collect();
    let (last, paths) = items.split_last().unwrap();
    assert!(paths.len() > 50 && paths.iter().all(Result::is_ok) && *last == Err(Limit::Expanded));
    let items: Vec<_> = search.solutions(&limited(Limits::new().depth(10))).collect();
    assert_eq!(items, [Err(Limit::Depth)]);
}

#[test]
fn the_puzzles_have_as_many_as_a_breadth_first_count_finds() {
    let puzzle = SlidingPuzzle::eight();
    let search = IdaStar::new(puzzle.manhattan(&puzzle.solved()).unwrap());
    let problem = Problem::new(&puzzle, puzzle.parse("134 8x2 756").unwrap(), puzzle.solved());
    let count = search.solutions(&problem).count() as u128;
    assert_eq!(Some(count), ShortestPaths::find(&problem).unwrap().count());

    let pancakes = PermutationPuzzle::pancakes(6).unwrap();
    let search = IdaStar::new(pancakes.gaps(&pancakes.start()).unwrap());
    let problem = Problem::new(&pancakes, pancakes.parse_row("536142").unwrap(), pancakes.start());
    let count = search.solutions(&problem).count() as u128;
    assert!(count > 1 && Some(count) == ShortestPaths::find(&problem).unwrap().count());
}

#[test]
fn a_proof_that_there_is_no_goal_outlasts_a_new_range() {
    let grid = from_fn(|&(x, y): &(u8, u8)| {
        [((x + 1) % 8, y), ((x + 7) % 8, y), (x, (y + 1) % 8), (x, (y + 7) % 8)]
    });
    let problem = Problem::new(&grid, (0, 0), (9, 9)).limits(Limits::new().expanded(200_000));
    let search = IdaStar::new(heuristic::Blind);
    let mut solutions = search.solutions(&problem);
    assert_eq!(solutions.next(), None);
    assert_eq!(solutions.costs(..).next(), None);
}
