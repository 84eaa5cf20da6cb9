//! The pruning table on twisty puzzles, against breadth-first search.

use crate::naive::Naive;
use fastrand::Rng;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle, TwistyState};
use searchspace::{Bidirectional, Outcome, Problem, Proof, PruningTable, SearchSpace, Searcher};
use std::collections::{BTreeSet, HashMap};

pub fn children(puzzle: &TwistyPuzzle, state: &TwistyState) -> Vec<(usize, TwistyState)> {
    let mut children = Vec::new();
    puzzle.successors(state, |step, next| children.push((step, next)));
    children
}

/// The states up to `depth` moves from the goal, in that order, with their distances.
fn ball(puzzle: &TwistyPuzzle, depth: usize) -> (Vec<TwistyState>, HashMap<TwistyState, usize>) {
    let mut states = vec![puzzle.goal()];
    let mut distances = HashMap::from([(puzzle.goal(), 0)]);
    let mut next = 0;
    while let Some(state) = states.get(next).filter(|&state| distances[state] < depth).cloned() {
        for (_, child) in children(puzzle, &state) {
            if !distances.contains_key(&child) {
                distances.insert(child.clone(), distances[&state] + 1);
                states.push(child);
            }
        }
        next += 1;
    }
    (states, distances)
}

/// Every shortest solution, in lexicographic order.
fn shortest(
    puzzle: &TwistyPuzzle,
    distances: &HashMap<TwistyState, usize>,
    state: &TwistyState,
) -> Vec<Vec<usize>> {
    let Some(nearer) = distances[state].checked_sub(1) else { return vec![Vec::new()] };
    let mut solutions = Vec::new();
    for (step, child) in children(puzzle, state) {
        if distances.get(&child) == Some(&nearer) {
            let rests = shortest(puzzle, distances, &child);
            solutions.extend(rests.iter().map(|rest| [&[step], &rest[..]].concat()));
        }
    }
    solutions
}

/// The first of each set of solutions that swaps of commuting neighbours turn into each other.
fn up_to_order(
    solutions: Vec<Vec<usize>>,
    commute: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let mut seen = BTreeSet::new();
    let mut firsts = Vec::new();
    for solution in solutions {
        let mut waiting = vec![solution.clone()];
        firsts.extend((!seen.contains(&solution)).then_some(solution));
        while let Some(steps) = waiting.pop() {
            if seen.insert(steps.clone()) {
                for place in (1..steps.len()).filter(|&at| commute(steps[at - 1], steps[at])) {
                    let mut swapped = steps.clone();
                    swapped.swap(place - 1, place);
                    waiting.push(swapped);
                }
            }
        }
    }
    firsts
}

/// Checks the first solution and the list of all, from `count` states of the ball. `plain` has the
/// same moves and hides nothing, so it shows which commute.
fn check(puzzle: &TwistyPuzzle, plain: &TwistyPuzzle, depth: usize, count: usize) -> PruningTable {
    let (states, distances) = ball(puzzle, depth);
    let names = puzzle.move_names();
    let product = |a: usize, b: usize| plain.parse_sequence(&format!("{} {}", names[a], names[b]));
    let mut table = PruningTable::new(puzzle, &puzzle.goal()).unwrap();
    for state in states.iter().rev().step_by(states.len().div_ceil(count)) {
        let expected = shortest(puzzle, &distances, state);
        let problem = Problem::new(puzzle, state.clone(), puzzle.goal());
        let path = table.search(&problem).into_path().unwrap();
        assert_eq!(path.moves(), expected[0], "{puzzle:?} {state:?}");
        assert!(path.has_fewest_moves() && path.replay(puzzle).is_ok());
        let mut all = Vec::new();
        let report = table.search_all(&problem, |path| all.push(path.moves().to_vec()));
        assert_eq!(report.path(), Some(&path));
        let commute = |a, b| product(a, b).unwrap() == product(b, a).unwrap();
        assert_eq!(all, up_to_order(expected, commute), "{puzzle:?} {state:?}");
    }
    table
}

/// The same moves on distinct pieces, with no rule. Only orbits that are all wild stay so.
pub fn plain(seed: u8) -> TwistyPuzzle {
    let mut naive = Naive::random(seed);
    naive.illegal = None;
    for (slots, moduli) in naive.goal.iter_mut().zip(&mut naive.piece_moduli) {
        let modulus = slots.iter().map(|&(piece, _)| moduli[piece]).max().unwrap();
        moduli.fill(modulus);
        *slots = (0..slots.len()).map(|piece| (piece, 0)).collect();
    }
    naive.puzzle()
}

fn check_random_puzzles(seeds: std::ops::Range<u8>, count: usize) {
    for seed in seeds {
        let naive = Naive::random(seed);
        let puzzle = naive.puzzle();
        let mut table = check(&puzzle, &plain(seed), usize::MAX, count);
        let solvable = naive.depths(&naive.goal);
        let mut dice = Rng::with_seed(seed.into());
        for _ in 0..count {
            let position = naive.apply(&naive.goal, &naive.random_move(&mut dice));
            if naive.is_legal(&position) {
                let problem = Problem::new(&puzzle, naive.state(&puzzle, &position), puzzle.goal());
                match (table.search(&problem).outcome(), solvable.get(&position)) {
                    (Outcome::Found(path), Some(&depth)) => assert_eq!(path.len(), depth),
                    (Outcome::Unreachable(_), None) => {}
                    wrong => panic!("seed {seed}: {wrong:?}"),
                }
            }
        }
    }
}

#[test]
fn random_puzzles_get_all_their_shortest_solutions_or_a_proof() {
    check_random_puzzles(0..36, 4);
}

#[test]
#[ignore = "slow"]
fn many_random_puzzles_get_all_their_shortest_solutions_or_a_proof() {
    check_random_puzzles(0..255, 40);
}

#[test]
fn a_ball_that_closes_proves_what_the_group_cannot() {
    // Neighbours on a ring swap, and no piece may be two slots from its home.
    let ring = TwistyBuilder::new().orbit("A", 6, 1).unwrap();
    let ring = ring.base_move("x", &[("A", &[1, 2, 3, 4, 5, 0], &[0; 6])]).unwrap();
    let mut ring = ring.base_move("M", &[("A", &[1, 0, 2, 3, 4, 5], &[0; 6])]).unwrap();
    for (slot, name) in (0..6).zip('N'..) {
        ring = ring.derived_move(&name.to_string(), &format!("[x{}: M]", slot + 1)).unwrap();
        ring = ring.illegal("A", slot, &[(slot + 2) % 6, (slot + 4) % 6]).unwrap();
    }
    let ring = ring.build().unwrap();
    let opposite = ring.parse_scrambles("ScrambleState s\nA\n3 1 2 0 4 5\nEnd").next().unwrap();
    let mut table = PruningTable::new(&ring, &ring.goal()).unwrap();
    let report = table.search(&Problem::new(&ring, opposite.unwrap(), ring.goal()));
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
    assert_eq!(symmetries(&table), 6);
}

#[test]
fn a_rule_breaks_the_symmetry_whatever_the_order_of_the_orbits() {
    let ring = TwistyBuilder::new().orbit("STILL", 2, 1).unwrap().orbit("A", 4, 2).unwrap();
    let ring = ring.base_move("x", &[("A", &[1, 2, 3, 0], &[0; 4])]).unwrap();
    let mut ring = ring.base_move("M", &[("A", &[1, 0, 2, 3], &[0; 4])]).unwrap();
    for (turns, name) in [(1, "N"), (2, "O"), (3, "P")] {
        ring = ring.derived_move(name, &format!("[x{turns}: M]")).unwrap();
    }
    let plain = ring.clone().build().unwrap();
    let ring = ring.illegal("STILL", 0, &[1]).unwrap().illegal("A", 0, &[2]).unwrap();
    assert_eq!(symmetries(&check(&ring.build().unwrap(), &plain, usize::MAX, 18)), 1);
    assert_eq!(symmetries(&check(&plain, &plain, 1, 1)), 4);
}

fn symmetries(table: &PruningTable) -> usize {
    let text = format!("{table:?}");
    text.split_once("symmetries: ").unwrap().1.split(',').next().unwrap().parse().unwrap()
}

/// Two rings of `len` slots. One random move comes in each of its `len` rotated forms.
fn rotor(dice: &mut Rng, len: usize, hides: bool) -> (TwistyPuzzle, TwistyPuzzle) {
    let modulus = [2, 3, 50][dice.usize(..3)];
    let roll: Vec<_> = (0..len).map(|slot| (slot + 1) % len).collect();
    let mut swap: Vec<_> = (0..len).collect();
    swap.swap(0, dice.usize(1..len));
    let mut twists = vec![0; len];
    twists[dice.usize(..len)] = modulus / 2;
    let mut rolled = vec![0; len];
    (rolled[0], rolled[1]) = (1, modulus - 1);
    let untwisted = vec![0; len];
    let mut builder =
        TwistyBuilder::new().orbit("A", len, modulus).unwrap().orbit("B", len, 1).unwrap();
    builder = builder.base_move("x", &[("A", &roll, &rolled), ("B", &roll, &untwisted)]).unwrap();
    builder = builder.base_move("M", &[("A", &swap, &twists), ("B", &swap, &untwisted)]).unwrap();
    for (turns, name) in (1..len).zip('N'..) {
        builder = builder.derived_move(&name.to_string(), &format!("[x{turns}: M]")).unwrap();
    }
    let plain = builder.quarter_turns();
    let mut goal: Vec<_> = (0..len).map(|_| Some(dice.usize(..modulus))).collect();
    let mut pieces: Vec<_> = (0..len).collect();
    dice.shuffle(&mut pieces);
    let mut builder = plain.clone();
    if hides {
        // Some of these keep the symmetry, and some break it.
        let pairs: Vec<_> = (0..len).map(|slot| slot % 2).collect();
        match dice.usize(..4) {
            0 => builder = builder.goal("B", &pairs, &vec![Some(0); len]).unwrap(),
            1 => goal[0] = None,
            2 => builder = builder.illegal("B", 0, &[1]).unwrap(),
            _ => {
                for slot in 0..len {
                    builder = builder.illegal("B", slot, &[(slot + 1) % len]).unwrap();
                }
            }
        }
    }
    (builder.goal("A", &pieces, &goal).unwrap().build().unwrap(), plain.build().unwrap())
}

fn check_rotors(seeds: u64, depth: usize, count: usize) {
    let mut kinds = BTreeSet::new();
    for seed in 0..seeds {
        let hides = seed % 3 > 0;
        let len = 4 + seed as usize % 2;
        let (puzzle, plain) = rotor(&mut Rng::with_seed(seed), len, hides);
        let symmetries = symmetries(&check(&puzzle, &plain, depth, count));
        assert!(hides || symmetries == len);
        kinds.insert((hides, symmetries > 1));
    }
    assert_eq!(kinds.len(), 3);
}

#[test]
fn only_rotations_that_keep_the_goal_and_the_rules_are_symmetries() {
    check_rotors(12, 4, 4);
}

#[test]
#[ignore = "slow"]
fn symmetry_loses_no_solution_on_many_puzzles() {
    check_rotors(120, 7, 60);
}

#[test]
fn cubes_of_every_row_length_are_solved_with_their_rotations() {
    for (layers, depth) in [(2, 3), (3, 3), (4, 2), (6, 1)] {
        let cube = TwistyBuilder::cube(layers).unwrap().quarter_turns().build().unwrap();
        assert_eq!(symmetries(&check(&cube, &cube, depth, 3)), 24, "{layers}");
    }
}

#[test]
fn one_table_serves_any_target_with_the_same_pieces() {
    let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
    let mut table = PruningTable::new(&cube, &cube.parse_sequence("F R").unwrap()).unwrap();
    let state = |text| cube.parse_sequence(text).unwrap();
    let problem = Problem::new(&cube, state("B L2 x"), state("B L2 x R U' F2 D"));
    let path = table.search(&problem).into_path().unwrap();
    assert_eq!((path.len(), path.end()), (4, &state("B L2 x R U' F2 D")));
    assert_eq!(symmetries(&table), 24);
}

#[test]
#[ignore = "slow"]
fn deep_scrambles_are_as_short_as_a_bidirectional_search_finds() {
    let mut dice = Rng::with_seed(1);
    let builders = [TwistyBuilder::cube(3), TwistyBuilder::cube(2), Ok(TwistyBuilder::pyraminx())];
    for builder in builders {
        let puzzle = builder.unwrap().build().unwrap();
        let mut table = PruningTable::new(&puzzle, &puzzle.goal()).unwrap().threads(3);
        for _ in 0..10 {
            let scramble = [(); 10].map(|()| &dice.choice(puzzle.move_names()).unwrap()[..]);
            let start = puzzle.parse_sequence(&scramble.join(" ")).unwrap();
            let problem = Problem::new(&puzzle, start, puzzle.goal());
            let path = table.search(&problem).into_path().unwrap();
            assert_eq!(path.len(), Bidirectional::new().search(&problem).path().unwrap().len());
            assert_eq!(path.end(), &puzzle.goal());
        }
    }
}
