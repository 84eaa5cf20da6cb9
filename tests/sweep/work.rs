//! Sweeps do the work that they say, and no more than the job needs.

use crate::common::{Dice, depths};
use crate::counted::Counted;
use crate::support::*;
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule};
use searchspace::{CancelToken, Census, DistanceTable, Engine, Error, Limit, Limits, Progress};
use std::cell::RefCell;
use std::time::Duration;

fn census(space: &Counted, start: u32, engine: Option<Engine>) -> Census<'_, Counted> {
    engine.into_iter().fold(Census::new(space, [start]), Census::engine)
}

#[test]
fn keeping_the_farthest_states_keeps_to_the_limit_on_expansions() {
    let tree = Counted::tree(1 << 14);
    let limits = Limits::new().expanded((1 << 14) - 1);
    let census = census(&tree, 1, Some(Engine::Bitmap));
    let few = census.clone().keep_farthest(2).limits(limits.clone()).run();
    assert_eq!((few.farthest(), tree.take_calls()), (&[1 << 13, (1 << 13) + 1][..], (1 << 14) - 1));

    // All 8,192 take a second sweep, which the limit has no room for.
    let all = census.clone().keep_farthest(usize::MAX).limits(limits).run();
    assert_eq!((all.stopped_by(), all.counts().len()), (Some(Limit::Expanded), 14));
    assert_eq!(tree.take_calls(), (1 << 14) - 1);
    assert!(census.keep_farthest(usize::MAX).run().farthest().iter().copied().eq(1 << 13..1 << 14));
}

#[test]
fn a_trial_by_hashing_hands_its_layers_on() {
    let limits = Limits::new().expanded((1 << 14) - 1);
    let tree = Counted::tree(1 << 14).strided(100);
    let report = census(&tree, 1, None).limits(limits).run();
    assert_eq!((report.engine(), report.max_depth()), (Engine::Bitmap, Some(13)));
    assert!(report.counts().iter().enumerate().all(|(depth, &count)| count == 1 << depth));
    assert_eq!(tree.take_calls(), (1 << 14) - 1);

    let mut tree = Counted::undirected(1 << 16, (2..1 << 16).map(|child| (child / 2, child)));
    tree.stride = 70;
    let table = DistanceTable::builder(&tree, [1]).build().unwrap();
    assert_eq!(table.engine(), Engine::Bitmap);
    // Each state is expanded once. A table that is hashed to the end takes as many calls, those that
    // test the predecessors included.
    let calls = tree.take_calls();
    DistanceTable::builder(&tree, [1]).engine(Engine::Hashed).build().unwrap();
    assert!(calls == tree.take_calls() && calls < (1 << 16) + 256, "{calls}");
    for state in (1..1 << 16).step_by(97) {
        assert_eq!(table.distance(&state), Some(state.ilog2() as usize));
    }
}

fn note(reports: &RefCell<Vec<Progress>>) -> impl Fn(&Progress) {
    |progress| reports.borrow_mut().push(*progress)
}

/// A tree whose every 256th state takes a while, so that reports come in all parts of a run.
struct Slow(Counted);

impl searchspace::SearchSpace for Slow {
    type State = u32;
    type Move = u64;

    fn successors(&self, state: &u32, emit: impl FnMut(u64, u32)) {
        if state.is_multiple_of(256) {
            std::thread::sleep(Duration::from_millis(6));
        }
        self.0.successors(state, emit);
    }
    fn ranking(&self) -> Option<impl searchspace::Ranking<u32>> {
        self.0.ranking()
    }
}

#[test]
fn progress_only_rises_and_stays_within_its_total() {
    // A trial, the bitmap, and a second sweep for the farthest states.
    let tree = Slow(Counted::tree(1 << 14).strided(100));
    let reports = RefCell::new(Vec::new());
    let census = Census::new(&tree, [1]).keep_farthest(usize::MAX);
    assert_eq!(census.on_progress(note(&reports)).run().farthest().len(), 1 << 13);
    let reports = reports.into_inner();
    assert!(
        reports.is_sorted_by_key(Progress::expanded) && reports.is_sorted_by_key(Progress::depth)
    );
    assert!(reports.last().unwrap().expanded() >= 1 << 14, "none came in the second sweep");
    assert!(reports.iter().all(|report| report.total() == Some(2 * (100 << 14))));

    let reports = RefCell::new(Vec::new());
    let game = Perestanovka::new(8, Rule::Forward).unwrap();
    _ = Census::new(&game, [game.start()]).keep_farthest(9999).on_progress(note(&reports)).run();
    DistanceTable::builder(&game, [game.start()]).on_progress(note(&reports)).build().unwrap();
    let reports = reports.into_inner();
    assert!(reports.len() >= 2 && reports.iter().all(|report| report.total() == Some(20_160)));
}

#[test]
fn a_space_that_cancels_and_emits_nothing_proves_nothing() {
    // The first ends the sweep early. The second leaves a layer short, and the sweep going.
    for (mut space, start, failing, whole_layers) in
        [(Counted::line(9), 0, 4, 5), (Counted::line(9), 4, 2, 3)]
    {
        let truth = layers(&space, &[start]);
        for (engine, threads) in ENGINES.into_iter().zip([1, 2, 1, 2]) {
            // With a time limit, the token is not looked at for each state.
            let limits = |space: &mut Counted| {
                let token = CancelToken::new();
                space.failure = Some((failing, token.clone()));
                Limits::new().cancelled_by(&token).time(Duration::from_secs(1000))
            };
            let first = limits(&mut space);
            let report = census(&space, start, engine).threads(threads).limits(first).run();
            assert_eq!(report.stopped_by(), Some(Limit::Cancelled), "{engine:?}");
            assert_eq!(report.counts(), &truth[..whole_layers], "{engine:?}");

            let second = limits(&mut space);
            let builder = DistanceTable::builder(&space, [start]).threads(threads).limits(second);
            let built = engine.into_iter().fold(builder, |all, engine| all.engine(engine)).build();
            assert_eq!(built.unwrap_err(), Error::Stopped(Limit::Cancelled), "{engine:?}");
        }
    }
}

#[test]
fn a_sweep_turns_round_only_where_the_ranking_allows_it() {
    let dice = &mut Dice(1);
    let edges: Vec<_> =
        (0..50_000).map(|_| (dice.below(12_001) as u32, dice.below(12_001) as u32)).collect();
    for mut space in [Counted::undirected(12_001, edges.clone()), Counted::directed(12_001, edges)]
    {
        let counts = layers(&space, &[0]);
        let truth = distances(&space, &[0]);
        let mut calls = Vec::new();
        for (uses_every_rank, threads) in [(false, 1), (true, 1), (true, 3)] {
            space.uses_every_rank = uses_every_rank;
            space.take_calls();
            assert_eq!(census(&space, 0, None).threads(threads).run().counts(), counts);
            let census_calls = space.take_calls();
            let table = DistanceTable::builder(&space, [0]).threads(threads).build().unwrap();
            calls.push((census_calls, space.take_calls()));
            assert!((0..12_001).all(|state| table.distance(&state) == truth.get(&state).copied()));
        }
        let [forward, turned, threaded] = calls[..] else { unreachable!() };
        assert_eq!(turned, threaded);
        assert!(10 * turned.1 < 9 * forward.1, "{calls:?}");
        // A census has no way back along moves that cannot be undone.
        assert_eq!(10 * turned.0 < 9 * forward.0, space.is_reversible, "{calls:?}");
    }
}

#[test]
fn a_hashed_census_of_a_reversible_space_keeps_three_layers() {
    // Odd cycles, so that moves lead within a layer too.
    let (width, height) = (40, 1000);
    let cells = (0..width * (height - 1)).filter(|cell| cell % width < width - 1);
    let edges = cells.flat_map(|cell| [1, width, width + 1].map(|step| (cell, cell + step)));
    let mut strip = Counted::undirected(width * height, edges).strided(0);
    let truth = depths(&strip, &[7]);
    let limits = Limits::new().memory(100_000);
    for threads in [1, 2] {
        let census = census(&strip, 7, None).threads(threads).keep_farthest(usize::MAX);
        let report = census.limits(limits.clone()).run();
        assert_eq!(report.counts(), count_layers(&truth));
        assert_eq!(report.farthest().len() as u64, *report.counts().last().unwrap());
        assert!(report.farthest().iter().all(|state| Some(truth[state]) == report.max_depth()));
    }
    strip.is_reversible = false;
    assert_eq!(census(&strip, 7, None).limits(limits).run().stopped_by(), Some(Limit::Memory));
}

#[test]
fn long_rows_of_few_kinds_are_counted_right() {
    // One, two and three bits a sign; in two parts and with a middle; and too long for a word.
    let cases: [&[usize]; 7] =
        [&[6, 7], &[62, 2], &[2, 3, 3], &[28, 1, 1], &[1, 2, 1, 2, 1], &[1, 1, 19], &[64, 1]];
    for counts in cases {
        let signs: Vec<_> =
            counts.iter().enumerate().flat_map(|(sign, &count)| vec![sign; count]).collect();
        let len = signs.len();
        let directed = puzzle(signs, &[cycle(len, 0..len), cycle(len, 0..2)]);
        for puzzle in [directed.clone(), directed.with_inverses()] {
            let start = [puzzle.start()];
            let truth = depths(&puzzle, &start);
            let census = Census::new(&puzzle, start.clone()).engine(Engine::Bitmap);
            let report = census.keep_farthest(1).run();
            assert_eq!(report.counts(), count_layers(&truth), "{puzzle:?}");
            assert_eq!(Some(truth[&report.farthest()[0]]), report.max_depth());
            let table = DistanceTable::builder(&puzzle, start.clone()).build().unwrap();
            assert_table(&table, &puzzle, &distances(&puzzle, &start), truth.into_keys().take(5));
        }
    }
}

#[test]
fn a_census_that_cannot_fit_is_known_not_to_at_any_length() {
    let turn_and_swap = |signs: Vec<usize>| {
        let len = signs.len();
        puzzle(signs, &[cycle(len, 0..len), cycle(len, 0..2)]).with_inverses()
    };
    for vast in [
        perestanovka(41, Rule::Both),
        PermutationPuzzle::pancakes(14).unwrap(),
        PermutationPuzzle::top_spin(20, 3).unwrap(),
        PermutationPuzzle::top_spin(100, 3).unwrap(),
        turn_and_swap((0..50).map(|place| place % 2).collect()),
        turn_and_swap((0..90).map(|place| place % 3).collect()),
    ] {
        let needed = Census::new(&vast, [vast.start()]).bytes_needed();
        assert!(needed > Some(Limits::DEFAULT_MEMORY.into()), "{vast:?}: {needed:?}");
    }
    let wheel = puzzle(0..256, &[cycle(256, 0..256)]).with_inverses();
    let census = Census::new(&wheel, [wheel.start()]);
    assert!(census.bytes_needed().unwrap() <= census.run().peak_bytes().into());
}

#[test]
fn a_false_claim_to_use_every_rank_is_caught() {
    for (stride, fault) in [(1, None), (2, Some("uses_every_rank"))] {
        let mut line = Counted::line(50).strided(stride);
        line.uses_every_rank = true;
        let checked = searchspace::SpaceCheck::new(&line, [0]).run();
        assert_eq!(checked.as_ref().err().map(|fault| fault.method()), fault);
    }
}

#[test]
fn many_roots_or_one_wide_layer_do_not_end_a_trial() {
    let line = Counted::line(6000).strided(1 << 18);
    assert_eq!(Census::new(&line, 0..5000).run().engine(), Engine::Hashed);
    let star = Counted::undirected(6000, (1..6000).map(|leaf| (0, leaf))).strided(1 << 18);
    assert_eq!(census(&star, 0, None).run().engine(), Engine::Hashed);
    let line = line.strided(1 << 30);
    assert_eq!(DistanceTable::builder(&line, 0..5000).build().unwrap().max_depth(), 1000);
}

#[test]
fn forgetting_layers_takes_no_memory_that_the_census_needs() {
    // Layers of 1, 300, 500 and 500 states, which own a kilobyte each.
    let parent = |state| match state {
        ..=300 => 0,
        301..=800 => 1 + state % 300,
        _ => state - 500,
    };
    let mut bush =
        Counted::undirected(1301, (1..1301).map(|state| (parent(state), state))).strided(0);
    bush.heap_bytes = 1024;
    let report = census(&bush, 0, None).limits(Limits::new().memory(2_000_000)).run();
    assert_eq!((report.counts(), report.stopped_by()), (&[1, 300, 500, 500][..], None));
}
