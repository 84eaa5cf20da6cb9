//! Distance tables against a naive backward search, and as searchers.

use crate::common::{Dice, Digraph, cases, depths, seeded};
use crate::support::*;
use proptest::prelude::*;
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule, SlidingPuzzle};
use searchspace::{DistanceTable, DistanceTableBuilder, Engine, Error, Limit, Limits};
use searchspace::{Outcome, Problem, Searcher, Setback};
use std::collections::HashMap;
use std::slice::from_ref;

fn tables<'a, S: Shared>(space: &'a S, goals: &[S::State]) -> Vec<DistanceTable<'a, S>> {
    let build = |(engine, threads): (Option<Engine>, usize)| {
        let builder = DistanceTable::builder(space, goals.to_vec());
        let builder = if threads == 1 { builder } else { builder.threads(threads) };
        engine.into_iter().fold(builder, DistanceTableBuilder::engine).build().unwrap()
    };
    ENGINES.into_iter().zip([1, 2, 3, 2]).map(build).collect()
}

/// Checks every engine on `states`, and on all that reach a goal if there are no `states`.
fn assert_tables<S: Shared>(space: &S, goals: &[S::State], states: &[S::State]) {
    let truth = distances(space, goals);
    for table in tables(space, goals) {
        assert_table(&table, space, &truth, states.iter().cloned());
        assert_table(&table, space, &truth, truth.keys().filter(|_| states.is_empty()).cloned());
        assert_lists(&table, &truth);
    }
}

fn assert_lists<S: Shared>(table: &DistanceTable<'_, S>, truth: &HashMap<S::State, usize>) {
    let all = Vec::from_iter(table.states(..));
    assert!(all.len() == truth.len() && all.is_sorted_by_key(|&(_, distance)| distance));
    assert_eq!(&HashMap::from_iter(all.iter().cloned()), truth, "{table:?}");
    let last = table.max_depth();
    for range in [1..3, last..usize::MAX, last + 1..last + 9, 2..2] {
        let wanted = all.iter().filter(|(_, distance)| range.contains(distance)).cloned();
        assert!(table.states(range.clone()).eq(wanted), "{range:?} in {table:?}");
    }
}

fn assert_answers<S: Shared>(
    table: &DistanceTable<'_, S>,
    space: &S,
    starts: &[S::State],
    goals: &[S::State],
) {
    let truth = depths(space, starts);
    let fewest = goals.iter().filter_map(|goal| truth.get(goal).copied()).min();
    match table.search(&Problem::many(space, starts.to_vec(), goals.to_vec())).outcome() {
        Outcome::Found(path) => {
            assert_eq!((Some(path.len()), path.replay(space)), (fewest, Ok(())));
            assert!(
                starts.contains(&path.states()[0]) && goals.contains(&path.states()[path.len()])
            );
            assert!(path.has_fewest_moves());
        }
        Outcome::Unreachable(_) => assert_eq!(fewest, None),
        other => panic!("{other:?} from {table:?}"),
    }
}

fn assert_not_covered<S: Shared>(table: &DistanceTable<'_, S>, problem: &Problem<'_, S>) {
    assert_eq!(table.search(problem).outcome(), &Outcome::GaveUp(Setback::NotCovered));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn random_move_sets((puzzle, seed) in puzzles(7), goals in 0..4usize) {
        let dice = &mut Dice(seed);
        let goals: Vec<_> = (0..goals).map(|_| random_row(&puzzle, dice)).collect();
        assert_tables(&puzzle, &goals, &Vec::from_iter(all_rows(&puzzle)));
    }

    #[test]
    fn random_graphs(case in cases(0..3u64)) {
        let graph = &case.graph;
        assert_tables(graph, &case.goals, &Vec::from_iter(0..graph.states()));
        let shuffled: Vec<_> = case.goals.iter().rev().chain(&case.goals).copied().collect();
        for table in tables(graph, &case.goals) {
            assert_answers(&table, graph, &case.starts, &shuffled);
        }
    }

    #[test]
    fn one_goal_serves_all_where_signs_are_distinct((puzzle, seed) in puzzles(6)) {
        let dice = &mut Dice(seed);
        let [own, start, other, target] = [(); 4].map(|()| random_row(&puzzle, dice));
        let near = dice.walk(&puzzle, &start, 9);
        for table in tables(&puzzle, &vec![own.clone(); 1 + dice.below(2)]) {
            if puzzle.reachable_count().is_some() {
                assert_answers(&table, &puzzle, from_ref(&start), from_ref(&near));
                let (starts, goals) = ([start.clone(), other.clone()], [target.clone(), own.clone()]);
                assert_answers(&table, &puzzle, &starts, &goals);
            } else if target != own {
                assert_not_covered(&table, &Problem::new(&puzzle, start.clone(), target.clone()));
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn small_subgroups_of_long_rows() {
    let dice = &mut Dice(4);
    for (len, is_even) in [(9, true), (10, false), (11, true), (11, false), (24, false)] {
        let directed = small_subgroup(len, is_even, dice);
        for puzzle in [directed.clone(), directed.with_inverses()] {
            let goals = [random_row(&puzzle, dice)];
            assert_tables(&puzzle, &goals, &[]);
            assert_tables(&puzzle, &goals, &[(); 20].map(|()| random_row(&puzzle, dice)));
        }
    }
}

#[test]
#[ignore = "slow"]
fn sliding_boards_of_every_small_shape() {
    let dice = &mut Dice(5);
    for puzzle in boards(8) {
        let mut states = dice.shuffled(all_boards(&puzzle));
        states.truncate(720);
        states.push(SlidingPuzzle::eight().solved());
        for goals in [1, 3] {
            let goals: Vec<_> = (0..goals).map(|_| random_board(&puzzle, dice)).collect();
            assert_tables(&puzzle, &goals, &states);
        }
    }
}

#[test]
fn a_board_is_relabelled_only_for_the_same_blank_cell() {
    let (puzzle, dice) = (SlidingPuzzle::new(3, 2).unwrap(), &mut Dice(6));
    let own = puzzle.parse("4 x 2 5 1 3").unwrap();
    for table in tables(&puzzle, std::slice::from_ref(&own)) {
        for _ in 0..100 {
            let (start, target) = (random_board(&puzzle, dice), random_board(&puzzle, dice));
            if target.blank() == own.blank() {
                assert_answers(&table, &puzzle, &[start], &[target]);
            } else {
                assert_not_covered(&table, &Problem::new(&puzzle, start, target));
            }
        }
    }
}

#[test]
fn cells_widen_with_the_depth() {
    for (depth, bits) in [(0, 4), (14, 4), (15, 5), (30, 5), (31, 6), (255, 9), (600, 10)] {
        let chain = Digraph::new(640, (0..depth).map(|to| (to + 1, to, 1)).collect()).ranked(1);
        assert_tables(&chain, &[0], &Vec::from_iter(0..640));
        assert_eq!(DistanceTable::builder(&chain, [0]).build().unwrap().bytes(), 80 * bits);
    }
    // One move of order 3 * 7, and one of order 4 * 5.
    for (len, split) in [(10, 3), (9, 4)] {
        let (left, right) = (cycle(len, 0..split), cycle(len, split..len));
        let ring = puzzle(0..len, &[[&left[..split], &right[split..]].concat()]);
        assert_tables(&ring, &[ring.start()], &[]);
    }
}

#[test]
#[ignore = "slow"]
fn a_reversible_space_takes_two_bits_a_state() {
    let pancakes = PermutationPuzzle::pancakes(8).unwrap();
    let builder = DistanceTable::builder(&pancakes, [pancakes.start()]);
    assert_eq!(builder.build().unwrap().bytes(), 40_320 / 120 * 128 / 4);
    assert_eq!(builder.engine(Engine::Bitmap).build().unwrap().bytes(), 40_320 / 4);
}

#[test]
fn problems_that_are_not_covered_are_given_up() {
    let edges = vec![(0, 1, 1), (1, 2, 1)];
    let (graph, other) = (Digraph::new(4, edges).ranked(1), Digraph::new(4, vec![(3, 2, 1)]));
    for table in tables(&graph, &[1, 2]) {
        for goals in [&[1][..], &[0], &[1, 2, 3]] {
            assert_not_covered(&table, &Problem::many(&graph, [0], goals.to_vec()));
        }
        assert_not_covered(&table, &Problem::until(&graph, [0], |&state| state == 2));
        assert_not_covered(&table, &Problem::many(&other, [3], [1, 2]));
    }
    let (wide, tall) = (SlidingPuzzle::new(3, 2).unwrap(), SlidingPuzzle::new(2, 3).unwrap());
    for table in tables(&wide, &[wide.solved()]) {
        assert_not_covered(&table, &Problem::new(&tall, tall.solved(), tall.solved()));
        assert_not_covered(&table, &Problem::new(&wide, wide.solved(), tall.solved()));
    }
}

#[test]
fn a_game_is_covered_under_other_signs_but_not_under_another_rule() {
    let game = |text, rule| Perestanovka::parse(text, rule).unwrap();
    let (digits, letters) = (game("123456", Rule::Reverse), game("абвгде", Rule::Reverse));
    let table = DistanceTable::builder(&digits, [digits.start()]).build().unwrap();
    let row = Dice(1).walk(&letters, &letters.start(), 9);
    assert_answers(&table, &letters, &[letters.start()], std::slice::from_ref(&row));
    assert_not_covered(&table, &Problem::new(&game("123456", Rule::Both), row, digits.start()));
}

#[test]
fn a_search_by_table_keeps_to_its_limits() {
    let chain = Digraph::new(9, (0..8).map(|to| (to + 1, to, 1)).collect()).ranked(1);
    for table in tables(&chain, &[0]) {
        let search = |limits| table.search(&Problem::new(&chain, 8, 0).limits(limits));
        assert_eq!(search(Limits::new().depth(7)).outcome(), &Outcome::LimitReached(Limit::Depth));
        let report = search(Limits::new().expanded(7));
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded));
        assert_eq!(search(Limits::new().depth(8).expanded(8)).path().unwrap().len(), 8);
    }
}

#[test]
fn threads_share_a_table() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let truth = distances(&puzzle, &[puzzle.solved()]);
    let table = DistanceTable::builder(&puzzle, [puzzle.solved()]).build().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_table(&table, &puzzle, &truth, all_boards(&puzzle)));
        }
    });
}

#[test]
fn a_table_that_cannot_fit_is_refused_with_its_size() {
    for len in [14, 20] {
        let pancakes = PermutationPuzzle::pancakes(len).unwrap();
        for engine in ENGINES {
            let builder = DistanceTable::builder(&pancakes, [pancakes.start()]);
            let error = engine.into_iter().fold(builder, DistanceTableBuilder::engine).build();
            let least = (1..=len as u128).product::<u128>() / 4;
            assert!(matches!(error, Err(Error::TooLarge { needed, .. }) if needed > least));
        }
    }
    let pancakes = PermutationPuzzle::pancakes(8).unwrap();
    let within =
        |limits| DistanceTable::builder(&pancakes, [pancakes.start()]).limits(limits).build();
    let Err(Error::TooLarge { needed, limit: 9, .. }) = within(Limits::new().memory(9)) else {
        panic!("nine bytes are too few");
    };
    assert_eq!(within(Limits::new().memory(needed as u64)).unwrap().max_depth(), 9);
    assert_eq!(within(Limits::new().depth(8)).unwrap_err(), Error::Stopped(Limit::Depth));
}

/// More states than a `u64` counts.
#[test]
fn a_table_of_a_vast_group_is_refused_at_once() {
    let limits = Limits::new().memory(1 << 20);
    for len in [21, 30] {
        let pancakes = PermutationPuzzle::pancakes(len).unwrap();
        let table = DistanceTable::builder(&pancakes, [pancakes.start()]).limits(limits.clone());
        assert!(matches!(table.build(), Err(Error::TooLarge { .. })), "{len} signs");
    }
    let puzzle = SlidingPuzzle::new(5, 5).unwrap();
    let table = DistanceTable::builder(&puzzle, [puzzle.solved()]).limits(limits);
    assert!(matches!(table.build(), Err(Error::TooLarge { .. })));
}

#[test]
fn a_tiny_orbit_gets_a_tiny_table() {
    let turn: Vec<_> = (1..13).chain([0]).collect();
    let wheel = PermutationPuzzle::new(0..13, [("turn", turn)]).unwrap();
    let table = DistanceTable::builder(&wheel, [wheel.start()]).build().unwrap();
    assert_eq!(table.max_depth(), 12);
    assert!(table.bytes() < 1 << 16);
}
