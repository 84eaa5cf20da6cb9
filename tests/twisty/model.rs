//! Random puzzles against the naive model.

use crate::naive::Naive;
use fastrand::Rng;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{
    Census, DistanceTable, Engine, Limits, Predecessors, Ranking, SearchSpace, reachable,
};
use std::collections::{BTreeMap, HashMap};

const SEEDS: std::ops::Range<u8> = 0..42;

#[test]
fn both_formats_give_the_naive_positions_and_depths() {
    for naive in SEEDS.map(Naive::random) {
        let mut from_json = TwistyBuilder::from_kpuzzle(&naive.kpuzzle()).unwrap();
        if let Some(piece) = naive.illegal {
            from_json = from_json.illegal("O0", 0, &[piece]).unwrap();
        }
        let expected = naive.depths(&naive.goal);
        for puzzle in [naive.puzzle(), naive.build(from_json)] {
            let found = reachable(&puzzle, [puzzle.goal()]);
            let found = found.map(|(state, depth)| (naive.position(&puzzle, &state), depth));
            assert_eq!(found.collect::<BTreeMap<_, _>>(), expected, "{}", naive.tws());
        }
    }
}

#[test]
fn ranks_text_and_predecessors_undo_what_they_should() {
    for puzzle in SEEDS.map(|seed| Naive::random(seed).puzzle()) {
        let ranking = puzzle.ranking().unwrap();
        for (state, _) in reachable(&puzzle, [puzzle.goal()]).take(20) {
            assert!(ranking.rank(&state) < ranking.count());
            assert_eq!(ranking.unrank(ranking.rank(&state)), state);
            let text = puzzle.format_position(&state).unwrap();
            assert_eq!(puzzle.parse_scrambles(&text).next(), Some(Ok(state.clone())), "{text}");
            puzzle.successors(&state, |step, next| {
                let mut before = Vec::new();
                puzzle.predecessors(&next, |step, previous| before.push((step, previous)));
                assert!(before.contains(&(step, state.clone())));
            });
        }
    }
}

#[test]
fn every_engine_counts_and_tabulates_alike_from_any_starts() {
    let mut block_runs = 0;
    for seed in SEEDS {
        let naive = Naive::random(seed);
        let puzzle = naive.puzzle();
        let other =
            naive.apply(&naive.goal, &naive.random_move(&mut Rng::with_seed((!seed).into())));
        let mut starts = vec![puzzle.goal()];
        starts.extend(naive.is_legal(&other).then(|| naive.state(&puzzle, &other)));
        let depths: Vec<_> = reachable(&puzzle, starts.clone()).collect();
        let layers = depths.chunk_by(|a, b| a.1 == b.1);
        let counts: Vec<_> = layers.map(|layer| layer.len() as u64).collect();
        for engine in [Engine::Hashed, Engine::Bitmap, Engine::Blocks] {
            let report = Census::new(&puzzle, starts.clone()).engine(engine).keep_farthest(1).run();
            assert_eq!(report.counts(), counts, "{engine} on seed {seed}");
            assert!(depths.contains(&(report.farthest()[0].clone(), counts.len() - 1)));
            block_runs += usize::from(report.engine() == Engine::Blocks);
        }
        let table = DistanceTable::builder(&puzzle, starts.clone()).build().unwrap();
        for (state, depth) in depths.iter().step_by(7) {
            let path = table.path(state).unwrap();
            assert_eq!(path.len(), *depth);
            assert!(starts.contains(&path.states()[*depth]));
        }
    }
    assert!(block_runs >= 10, "{block_runs}");
}

#[test]
fn solvability_is_never_wrong_and_is_exact_where_nothing_is_illegal() {
    let mut hidden_and_ruled_out = 0;
    for seed in SEEDS {
        let naive = Naive::random(seed);
        let puzzle = naive.puzzle();
        let solvable = naive.depths(&naive.goal);
        let is_exact = seed % 2 == 0 && naive.illegal.is_none();
        if is_exact {
            let order = puzzle.group_order(&Limits::new()).unwrap();
            assert_eq!(order.to_u128(), Some(solvable.len() as u128));
        }
        let mut dice = Rng::with_seed((!seed).into());
        let positions = (0..20).map(|_| naive.apply(&naive.goal, &naive.random_move(&mut dice)));
        let positions: Vec<_> = positions.filter(|position| naive.is_legal(position)).collect();
        let near_first = naive.depths(&positions[0]);
        let first = naive.state(&puzzle, &positions[0]);
        for position in &positions {
            let state = naive.state(&puzzle, position);
            match puzzle.is_solvable(&state) {
                Some(answer) => assert_eq!(answer, solvable.contains_key(position), "seed {seed}"),
                None => assert!(naive.illegal.is_some()),
            }
            let is_ruled_out = puzzle.rules_out(&state, &first);
            assert!(!(is_ruled_out && near_first.contains_key(position)), "seed {seed}");
            assert!(naive.illegal.is_some() || is_ruled_out || near_first.contains_key(position));
            hidden_and_ruled_out += usize::from(seed % 2 == 1 && is_ruled_out);
        }
    }
    assert!(hidden_and_ruled_out > 50, "{hidden_and_ruled_out}");
}

/// The depth of each state along the sequences that `may_follow` allows, and the pairs refused.
fn canonical_depths(
    puzzle: &TwistyPuzzle,
) -> (HashMap<searchspace::puzzles::TwistyState, usize>, usize) {
    let pairs = searchspace::from_fn(|(state, last): &(_, Option<usize>)| {
        let mut next = Vec::new();
        let keep = |step: &usize| last.is_none_or(|last| puzzle.may_follow(&last, step));
        puzzle.successors_where(state, keep, |step, state| next.push((state, Some(step))));
        next
    });
    let mut depths = HashMap::new();
    for ((state, _), depth) in reachable(&pairs, [(puzzle.goal(), None)]) {
        depths.entry(state).or_insert(depth);
    }
    let moves = || 0..puzzle.move_names().len();
    let refused = moves().map(|a| moves().filter(|b| !puzzle.may_follow(&a, b)).count()).sum();
    (depths, refused)
}

#[test]
fn canonical_sequences_lose_no_shortest_path() {
    let random = SEEDS.map(|seed| Naive::random(seed).puzzle());
    let layers = TwistyBuilder::cube(2).unwrap().only_moves(["U", "D"]).quarter_turns();
    let blocked = layers.clone().illegal("CORNERS", 0, &[1]).unwrap();
    for puzzle in random.chain([layers, blocked].map(|builder| builder.build().unwrap())) {
        let (depths, refused) = canonical_depths(&puzzle);
        assert_eq!(depths, reachable(&puzzle, [puzzle.goal()]).collect());
        assert!(refused >= puzzle.move_names().len());
    }
    let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
    let pairs = (0..18).flat_map(|a| (0..18).map(move |b| (a, b)));
    assert_eq!(pairs.filter(|(a, b)| cube.may_follow(a, b)).count(), 243);
}

#[test]
fn a_state_of_another_puzzle_has_no_moves_and_no_rank() {
    let small = TwistyBuilder::cube(2).unwrap().build().unwrap();
    let foreign = TwistyBuilder::pyraminx().build().unwrap().goal();
    assert_eq!(reachable(&small, [foreign.clone()]).count(), 1);
    assert_eq!(small.ranking().unwrap().rank(&foreign), u64::MAX);
    assert_eq!(small.is_solvable(&foreign), Some(false));
    assert_eq!(small.pieces(&foreign, "CORNERS"), None);
}
