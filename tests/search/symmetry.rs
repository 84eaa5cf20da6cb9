//! Spaces with a canonical form, against naive searches of the same spaces without one.

use crate::common::{Dice, Digraph, assert_names, costs, depths, seeded};
use proptest::prelude::*;
use searchspace::heuristic::{Abstraction, Admissible, Blind, Heuristic};
use searchspace::*;
use std::collections::HashSet;

const NODES: u32 = 6;
type Places = [u32; 3];

fn sorted(&(mut places): &Places) -> Places {
    places.sort();
    places
}

/// Three equal tokens on a graph. A move takes one of them along an edge.
#[derive(Clone)]
struct Tokens {
    graph: Digraph,
    is_ranked: bool,
    is_merged: bool,
}

impl Tokens {
    fn new(seed: u64) -> Self {
        let graph = Digraph::random(NODES as usize, 6 + seed as usize % 7, seed);
        Self { graph, is_ranked: seed.is_multiple_of(2), is_merged: true }
    }

    fn unmerged(&self) -> Self {
        Self { is_merged: false, ..self.clone() }
    }
}

fn moved(mut places: Places, token: usize, to: u32) -> Places {
    places[token] = to;
    places
}

impl SearchSpace for Tokens {
    type State = Places;
    /// A token and an edge.
    type Move = (usize, usize);

    fn successors(&self, places: &Places, mut emit: impl FnMut(Self::Move, Places)) {
        for (token, place) in places.iter().enumerate() {
            self.graph.successors(place, |edge, to| emit((token, edge), moved(*places, token, to)));
        }
    }
    fn cost(&self, _: &Places, &(_, edge): &Self::Move, _: &Places) -> u64 {
        self.graph.edges[edge].2
    }
    fn canonical_form(&self) -> Option<impl Fn(&Places) -> Places> {
        self.is_merged.then_some(sorted)
    }
    fn ranking(&self) -> Option<impl Ranking<Places>> {
        self.is_ranked.then_some(Digits)
    }
    /// The moves of different tokens commute. This holds only while tokens keep their numbers.
    fn may_follow(&self, previous: &Self::Move, next: &Self::Move) -> bool {
        !self.is_ranked || previous.0 <= next.0
    }
}

impl Predecessors for Tokens {
    fn predecessors(&self, places: &Places, mut emit: impl FnMut(Self::Move, Places)) {
        for (token, place) in places.iter().enumerate() {
            let back = |edge, from| emit((token, edge), moved(*places, token, from));
            self.graph.predecessors(place, back);
        }
    }
}

struct Digits;

impl Ranking<Places> for Digits {
    fn count(&self) -> u64 {
        NODES.pow(3).into()
    }
    fn rank(&self, places: &Places) -> u64 {
        places.iter().fold(0, |rank, place| rank * NODES + place).into()
    }
    fn unrank(&self, rank: u64) -> Places {
        [NODES * NODES, NODES, 1].map(|unit| rank as u32 / unit % NODES)
    }
    fn uses_every_rank(&self) -> bool {
        true
    }
}

fn random_places(dice: &mut Dice) -> Places {
    [(); 3].map(|()| dice.below(NODES as usize) as u32)
}

/// The least of the values that `known` has for the class of `goal`.
fn least_in_class<T: Ord + Copy>(
    known: &std::collections::HashMap<Places, T>,
    goal: &Places,
) -> Option<T> {
    known.iter().filter(|(state, _)| sorted(state) == sorted(goal)).map(|(_, &value)| value).min()
}

/// Depth-first search, as a method of the user's own.
fn own_method(problem: &Problem<'_, Tokens>) -> Report<Places, (usize, usize)> {
    problem.run(|run| {
        let mut paths = vec![vec![problem.starts()[0]]];
        let mut seen = HashSet::new();
        while let Some(path) = paths.pop() {
            let last = &path[path.len() - 1];
            if run.is_goal(last) {
                return run.found(path, Guarantee::None);
            }
            let children = run.expand(last, path.len() - 1)?.into_iter().map(|(child, _)| child);
            let new = children.filter(|&child| seen.insert(child));
            paths.extend(new.map(|child| [&path[..], &[child]].concat()));
        }
        Ok(Outcome::Unreachable(Proof::Exhausted))
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_method_gives_a_real_path_to_the_class_of_the_goal(seed: u64) {
        let (space, dice) = (Tokens::new(seed), &mut Dice(seed));
        let start = random_places(dice);
        let goal = if seed % 3 == 0 { random_places(dice) } else { dice.walk(&space, &start, 5) };
        let real_depths = depths(&space, &[start]);
        let fewest = least_in_class(&real_depths, &goal);
        let cheapest = least_in_class(&costs(&space, &[start]), &goal);
        let table = DistanceTable::builder(&space, [goal]).build().unwrap();
        let pattern = Abstraction::builder(&space, [goal], |&places: &Places| places).build();
        let estimate = |state: &Places| {
            pattern.as_ref().map_or(0, |pattern| Heuristic::<Tokens>::estimate(pattern, state))
        };
        prop_assert_eq!(table.distance(&start), fewest);
        prop_assert_eq!(pattern.is_ok(), space.is_ranked);
        if space.is_ranked {
            prop_assert_eq!(u128::from(estimate(&start)), cheapest.unwrap_or(0));
        }

        let listed = Problem::new(&space, start, goal).traced(50);
        let tested = Problem::until(&space, [start], |state| sorted(state) == sorted(&goal));
        // Each method, and whether it proves the fewest moves and the least cost.
        let methods: [(&dyn Searcher<Tokens>, bool, bool); 11] = [
            (&Bfs::new(), true, false),
            (&Bfs::new().threads(2), true, false),
            (&Bidirectional::new(), true, false),
            (&Iddfs::new(), true, false),
            (&Dijkstra::new(), false, true),
            (&AStar::new(Admissible(estimate)), false, true),
            (&IdaStar::new(Admissible(estimate)), false, true),
            (&Dfs::new(), false, false),
            (&Beam::new(estimate).width(1000).unwrap(), false, false),
            (&Multidirectional::new([random_places(dice)]), false, false),
            (&ParallelFront::new(), false, false),
        ];
        let mut reports = vec![(table.search(&listed), true, false)];
        for problem in [&listed, &tested] {
            reports.extend(methods.map(|(method, moves, cost)| (method.search(problem), moves, cost)));
            reports.push((own_method(problem), false, false));
        }
        for (report, has_fewest_moves, has_least_cost) in &reports {
            prop_assert_eq!(matches!(report.outcome(), Outcome::Unreachable(_)), fewest.is_none());
            prop_assert_eq!(report.path().is_some(), fewest.is_some());
            let Some(path) = report.path() else { continue };
            prop_assert!(path.replay(&space).is_ok());
            prop_assert_eq!((path.start(), sorted(path.end())), (&start, sorted(&goal)));
            if *has_fewest_moves {
                prop_assert!(path.has_fewest_moves() && Some(path.len()) == fewest);
            }
            if *has_least_cost {
                prop_assert!(path.has_least_cost() && path.cost().map(u128::from) == cheapest);
            }
        }

        let from_table = table.path(&start);
        prop_assert_eq!(from_table.as_ref().map(Path::len), fewest);
        let search = IdaStar::new(Blind);
        let solution = search.solutions(&listed).next().transpose().unwrap();
        prop_assert_eq!(solution.as_ref().and_then(Path::cost).map(u128::from), cheapest);
        for path in from_table.iter().chain(&solution) {
            prop_assert!(path.start() == &start && path.replay(&space).is_ok());
        }

        let plain = space.unmerged();
        let by_test = Problem::until(&plain, [start], |state| sorted(state) == sorted(&goal));
        let count = |problem| ShortestPaths::find(problem).unwrap().count();
        prop_assert_eq!(count(&listed), count(&by_test));
    }

    #[test]
    fn a_census_counts_classes(seed: u64) {
        let space = Tokens::new(seed);
        let start = random_places(&mut Dice(seed));
        let real = depths(&space, &[start]);
        let classes: HashSet<_> = real.keys().map(sorted).collect();
        let mut counts = vec![0; real.len()];
        classes.iter().for_each(|class| counts[least_in_class(&real, class).unwrap()] += 1);
        counts.retain(|&count| count > 0);
        for engine in [Engine::Hashed, Engine::Bitmap] {
            let report = Census::new(&space, [start]).engine(engine).run();
            prop_assert_eq!(report.counts(), &counts);
        }
        prop_assert_eq!(reachable(&space, [start]).map(|(class, _)| class).collect::<HashSet<_>>(), classes);
        prop_assert_eq!(SpaceCheck::new(&space, [start]).predecessors().run(), Ok(()));
    }
}

type Cell = (i32, i32);

fn around(&(x, y): &Cell) -> Vec<Cell> {
    let cells = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
    cells.into_iter().filter(|&(x, y)| x.abs().max(y.abs()) <= 9).collect()
}

/// The eight symmetries of a square.
fn octant(&(x, y): &Cell) -> Cell {
    (x.abs().min(y.abs()), x.abs().max(y.abs()))
}

type Fold = fn(&Cell) -> Cell;

fn square(fold: Fold) -> impl Predecessors<State = Cell, Move = ()> {
    from_fn(around).undirected().with_canonical_form(fold)
}

#[test]
fn a_path_ends_at_the_goal_itself_if_an_image_of_it_does() {
    let space = square(octant);
    let path = |start, goal| Bfs::new().search(&Problem::new(&space, start, goal)).into_path();
    for goal in [(5, 2), (-5, 2), (2, -5), (-2, -5)] {
        assert_eq!(path((0, 0), goal).map(|path| (*path.end(), path.len())), Some((goal, 7)));
    }
    assert_eq!(path((-2, 4), (5, 2)).unwrap().states(), [(-2, 4), (-2, 5)]);
    assert_eq!(path((-2, 5), (5, 2)).unwrap().states(), [(-2, 5)]);

    let exhausted = Bfs::new().search(&Problem::until(&space, [(0, 0)], |_| false));
    assert_eq!(exhausted.stats().expanded(), 55);
}

#[test]
fn a_space_without_symmetry_has_no_code_for_it() {
    assert_eq!(size_of_val(&from_fn(around).canonical_form()), 0);
    assert_eq!(size_of_val(&Digraph::new(0, Vec::new()).canonical_form()), 0);
}

#[test]
fn the_closest_path_can_be_played() {
    let space = square(octant);
    let problem = Problem::new(&space, (3, -1), (9, 9)).limits(Limits::new().expanded(4));
    let report = AStar::new(|&(x, y): &Cell| (18 - x.abs() - y.abs()) as u64).search(&problem);
    let closest = report.closest().unwrap();
    assert!(closest.start() == &(3, -1) && closest.len() > 1 && closest.replay(&space).is_ok());
}

#[test]
fn an_estimate_to_one_goal_of_a_class_proves_nothing() {
    let space = square(octant);
    let is_proved = |fold: Fold| {
        let (x, y) = fold(&(5, 2));
        let estimate = |at: &Cell| u64::from(fold(at).0.abs_diff(x) + fold(at).1.abs_diff(y));
        let report = AStar::new(Admissible(estimate)).search(&Problem::new(&space, (0, 9), (5, 2)));
        report.path().unwrap().has_least_cost()
    };
    assert!(is_proved(octant) && !is_proved(|&cell| cell));
}

#[test]
fn a_goal_test_that_tells_symmetric_states_apart_is_named() {
    let space = square(octant);
    let check = SpaceCheck::new(&space, [(0, 0)]).goal_test(|&cell| cell == (0, -2));
    assert_eq!(check.run().unwrap_err().method(), "goal_test");
    let problem = Problem::until(&space, [(0, 0)], |&cell| cell == (5, 2));
    assert_names("the goal test must give the same answer", || Bfs::new().search(&problem));
}

#[test]
fn no_path_ends_at_a_state_that_fails_the_goal_test() {
    let space = square(octant);
    // From here the nearest state of the goal's class is (-2, 5), which the test refuses.
    let problem = Problem::until(&space, [(-2, 4)], |&cell| cell == (2, 5));
    let flat = Admissible(|_: &Cell| 0u64);
    let promise = "the goal test must give the same answer";
    assert_names(promise, || Bfs::new().search(&problem));
    assert_names(promise, || Dfs::new().search(&problem));
    assert_names(promise, || IdaStar::new(&flat).solutions(&problem).next());
    assert_names(promise, || {
        AnytimeAStar::new(&flat).search_with(&problem, |path, _| panic!("reported {path:?}"))
    });
    let paths = ShortestPaths::find(&problem).unwrap();
    assert_eq!((paths.count(), paths.states().last()), (Some(5), Some(&(2, 5))));
}

#[test]
fn a_wrong_canonical_form_is_named() {
    let merges_unlike: Fold = |&(x, y)| (x.min(3), y);
    let is_incomplete: Fold = |&(x, y)| if x == 0 { (x, y.abs()) } else { (x, y) };
    let is_unsettled: Fold = |&(x, y)| (y, x);
    for fold in [merges_unlike, is_incomplete, is_unsettled] {
        let fault = SpaceCheck::new(&square(fold), [(0, 0)]).run().unwrap_err();
        assert_eq!(fault.method(), "canonical_form", "{fault}");
        let exhaust = || Bfs::new().search(&Problem::until(&square(fold), [(0, 0)], |_| false));
        assert_names("the canonical form is wrong", exhaust);
        assert_names("the canonical form is wrong", || Census::new(&square(fold), [(0, 0)]).run());
    }
}
