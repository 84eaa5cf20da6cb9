//! A space that emits its moves in another order at each call gets the same counts and tables.

use crate::support::Scratch;
use searchspace::heuristic::{Abstraction, Heuristic};
use searchspace::{Census, DistanceTable, Engine, Predecessors, Problem, Searcher, from_emit_fn};
use std::sync::atomic::{AtomicU64, Ordering};

const LEN: u64 = 700;

/// A ring with short cuts. Each call takes the next of `seeds`, if there are any, to shuffle by.
fn ring(seeds: Option<&AtomicU64>) -> impl Predecessors<State = u64, Move = u64> + Sync {
    let space = from_emit_fn(move |&at: &u64, emit| {
        let mut steps = [1, 37, 100, LEN - 1, LEN - 37, LEN - 100];
        if let Some(seeds) = seeds {
            fastrand::Rng::with_seed(seeds.fetch_add(1, Ordering::Relaxed)).shuffle(&mut steps);
        }
        steps.into_iter().for_each(|step| emit((step, (at + step) % LEN)));
    });
    space.undirected().with_ranking(LEN, |&at| at, |rank| rank)
}

#[test]
fn censuses_and_distance_tables_do_not_mind_the_order_of_moves() {
    let (seeds, scratch) = (AtomicU64::new(0), Scratch::new("shuffled-distances"));
    let (plain, shuffled) = (ring(None), ring(Some(&seeds)));
    let expected = DistanceTable::builder(&plain, [0]).name("ring").build().unwrap();
    expected.save(scratch.file()).unwrap();
    let counts = Census::new(&plain, [0]).run();
    let builder = DistanceTable::builder(&shuffled, [0]).name("ring");
    let mut tables = vec![builder.load(scratch.file()).unwrap()];
    for engine in [Engine::Hashed, Engine::Bitmap] {
        assert_eq!(Census::new(&shuffled, [0]).engine(engine).run().counts(), counts.counts());
        tables.push(builder.clone().engine(engine).threads(2).build().unwrap());
    }
    for table in tables {
        assert_eq!(table.states(..).count() as u64, LEN);
        for (start, distance) in table.states(..) {
            assert_eq!(expected.distance(&start), Some(distance));
            let path = table.search(&Problem::new(&shuffled, start, 0)).into_path().unwrap();
            assert_eq!((path.len(), path.replay(&plain)), (distance, Ok(())));
        }
    }
}

#[test]
fn a_saved_abstraction_does_not_mind_the_order_of_moves() {
    let (seeds, scratch) = (AtomicU64::new(0), Scratch::new("shuffled-costs"));
    let (plain, shuffled) = (ring(None), ring(Some(&seeds)));
    let builder = |space| Abstraction::builder(space, [0], u64::clone).name("ring");
    builder(&shuffled).build().unwrap().save(scratch.file()).unwrap();
    let loaded = builder(&shuffled).load(scratch.file()).unwrap();
    for (state, distance) in DistanceTable::builder(&plain, [0]).build().unwrap().states(..) {
        assert_eq!(estimate(&plain, &loaded, state), distance as u64);
    }
}

fn estimate<S: Predecessors>(_: &S, heuristic: &impl Heuristic<S>, state: S::State) -> u64 {
    heuristic.estimate(&state)
}
