//! Paths and exact counts against the methods as a textbook would write them.

use crate::common::{Case, Digraph, cases, seeded, successors};
use crate::judge::counts;
use proptest::prelude::*;
use searchspace::*;
use std::collections::{HashMap, VecDeque};

/// The books that every method keeps.
struct Books<'a> {
    case: &'a Case,
    parents: HashMap<u32, Option<u32>>,
    goal: Option<u32>,
    expanded: u64,
    generated: u64,
    goal_tests: u64,
    peak_front: usize,
}

impl Books<'_> {
    fn expand(&mut self, state: u32) -> Vec<u32> {
        self.expanded += 1;
        successors(&self.case.graph, &state).into_iter().map(|(_, next)| next).collect()
    }

    fn make_all_moves(&mut self, state: u32) -> Vec<u32> {
        let children = self.expand(state);
        self.generated += children.len() as u64;
        children
    }

    /// Enters and tests `child` if it is new, unless the search is over.
    fn discover(&mut self, child: u32, parent: u32) -> bool {
        let is_new = self.goal.is_none() && !self.parents.contains_key(&child);
        if is_new {
            self.parents.insert(child, Some(parent));
            self.goal_tests += 1;
            self.goal = self.case.goals.contains(&child).then_some(child);
        }
        is_new
    }

    fn goes_on(&mut self, front: usize) -> bool {
        if self.goal.is_none() {
            self.peak_front = self.peak_front.max(front);
        }
        self.goal.is_none() && front > 0
    }
}

fn bfs(books: &mut Books<'_>, mut front: Vec<u32>) {
    while books.goes_on(front.len()) {
        for state in std::mem::take(&mut front) {
            if books.goal.is_none() {
                let children = books.make_all_moves(state);
                front.extend(children.into_iter().filter(|&child| books.discover(child, state)));
            }
        }
    }
    // The layer that holds the goal counts as far as it was built.
    books.peak_front = books.peak_front.max(front.len());
}

fn dfs(books: &mut Books<'_>, mut stack: Vec<u32>) {
    while books.goes_on(stack.len()) {
        let state = stack.pop().unwrap();
        let children = books.make_all_moves(state);
        stack.extend(children.into_iter().filter(|&child| books.discover(child, state)));
    }
}

fn parallel_front(books: &mut Books<'_>, starts: Vec<u32>) {
    let mut front: Vec<(u32, Option<VecDeque<u32>>)> =
        starts.into_iter().map(|state| (state, None)).collect();
    while books.goes_on(front.len()) {
        let mut newcomers = Vec::new();
        for (state, untried) in std::mem::take(&mut front) {
            if books.goal.is_some() {
                break;
            }
            let mut untried = untried.unwrap_or_else(|| books.expand(state).into());
            let Some(child) = untried.pop_front() else { continue };
            books.generated += 1;
            if books.discover(child, state) {
                newcomers.push((child, None));
            }
            if !untried.is_empty() {
                front.push((state, Some(untried)));
            }
        }
        front.extend(newcomers);
    }
}

fn score(&state: &u32) -> u64 {
    u64::from(state) * 7 % 5
}

fn beam(books: &mut Books<'_>, mut front: Vec<u32>, width: usize) {
    while books.goes_on(front.len()) {
        let mut children = Vec::new();
        for state in std::mem::take(&mut front) {
            let is_unbeatable =
                |&(child, _): &(u32, u32)| score(&child) == 0 && books.case.goals.contains(&child);
            if children.iter().any(is_unbeatable) {
                break;
            }
            children.extend(books.make_all_moves(state).into_iter().map(|child| (child, state)));
        }
        books.goal_tests += children.len() as u64;
        children.sort_by_key(|(child, _)| score(child));
        if let Some(&(goal, parent)) =
            children.iter().find(|(child, _)| books.case.goals.contains(child))
        {
            books.parents.insert(goal, Some(parent));
            books.goal = Some(goal);
        }
        for (child, parent) in children {
            if front.len() < width && !books.parents.contains_key(&child) {
                books.parents.insert(child, Some(parent));
                front.push(child);
            }
        }
        front.sort_by_key(|state| std::cmp::Reverse(score(state)));
    }
}

fn compare(case: &Case, method: &dyn Searcher<Digraph>, model: impl Fn(&mut Books<'_>, Vec<u32>)) {
    let mut parents = HashMap::new();
    let distinct =
        case.starts.iter().copied().filter(|&start| parents.insert(start, None).is_none());
    let front: Vec<u32> = distinct.collect();
    let solved = case.starts.iter().position(|start| case.goals.contains(start));
    let mut books = Books {
        case,
        parents,
        goal: solved.map(|index| case.starts[index]),
        expanded: 0,
        generated: 0,
        goal_tests: solved.map_or(case.starts.len(), |index| index + 1) as u64,
        peak_front: 0,
    };
    if solved.is_none() {
        model(&mut books, front);
    }
    let mut states: Vec<_> =
        std::iter::successors(books.goal, |state| books.parents[state]).collect();
    states.reverse();

    let problem =
        Problem::until(&case.graph, case.starts.clone(), |state| case.goals.contains(state));
    let report = method.search(&problem);
    assert_eq!(report.path().map_or(&[][..], |path| path.states()), states, "{method}");
    let expected = [books.expanded, books.generated, books.goal_tests, books.peak_front as u64];
    assert_eq!(counts(&report), expected, "{method}");
}

fn compare_all(case: &Case, width: usize) {
    compare(case, &Bfs::new(), bfs);
    compare(case, &Bfs::new().threads(3), bfs);
    compare(case, &Dfs::new(), dfs);
    compare(case, &ParallelFront::new(), parallel_front);
    compare(case, &Beam::new(score).width(width).unwrap(), |books, front| {
        beam(books, front, width)
    });
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn small_graphs(case in cases(Just(1)), width in 1..5usize) {
        compare_all(&case, width);
    }
}

#[test]
#[ignore = "slow"]
fn large_graphs_and_states_with_hundreds_of_moves() {
    for (seed, (len, edges)) in (0..).zip([(30_000, 90_000), (20_000, 30_000), (2000, 140_000)]) {
        for goals in [vec![], vec![len as u32 - 1]] {
            let graph = Digraph::random(len, edges, seed).ranked(30);
            compare_all(&Case { graph, starts: vec![0, 1, 2], goals }, 300);
        }
    }
}

#[test]
fn a_ray_takes_the_move_that_its_rule_names() {
    let fan = Digraph::new(5, (0..5).map(|to| (0, to, 1)).collect());
    let end = |ray: &dyn Searcher<Digraph>| {
        let report = ray.search(&Problem::until(&fan, [0], |&state| state > 0));
        report.path().unwrap().states()[1]
    };
    assert_eq!(end(&Ray::new()), 1);
    assert_eq!(end(&Ray::guided(|&state: &u32| u64::from(state < 3))), 3);
    let random = || (0..40).map(|seed| end(&Ray::random(seed))).collect::<Vec<_>>();
    assert_eq!(random(), random());
    assert!((1..5).all(|state| random().contains(&state)));
}
