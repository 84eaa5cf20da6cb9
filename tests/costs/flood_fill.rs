//! Flood fills, against Bellman and Ford.

use crate::graph::{Graph, graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::SearchError;
use searchspace::{FloodFill, distances};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_fill_knows_every_state_within_its_distance(
        mut graph in graphs(14),
        within in prop_oneof![0..4usize, Just(usize::MAX)],
        spacing in prop_oneof![Just(1usize), Just(6_000), Just(1 << 27)],
    ) {
        graph.edges.iter_mut().for_each(|edge| edge.2 = 1);
        let (starts, mut calls) = (&graph.goals, 0);
        let mut moves = |&at: &usize| {
            calls += 1;
            graph.ordered_moves(at).into_iter().map(|(to, _)| to)
        };
        let fill = FloodFill::new(starts.clone()).within(within);
        let hashed = fill.clone().run(&mut moves)?;
        let far = fill.numbered(graph.len * spacing, |&at| at * spacing).run(&mut moves)?;
        prop_assert!(far.iter().eq(hashed.iter()) && far.iter().is_sorted_by_key(|(_, far)| far));
        prop_assert_eq!(far.farthest(), far.iter().last());
        prop_assert_eq!(calls, 2 * far.iter().filter(|&(_, far)| far < within).count());

        let least = graph.costs_from(starts).into_iter().chain([None]);
        let least: Vec<_> = least.map(|far| far.map(|far| far as usize).filter(|&far| far <= within)).collect();
        prop_assert_eq!(far.iter().len(), least.iter().flatten().count());
        prop_assert!(far.iter().all(|(&at, far)| least[at] == Some(far)));
        for (at, least) in least.into_iter().enumerate() {
            prop_assert_eq!((far.get(&at), hashed.get(&at)), (least, least));
            let path = far.path_to(&at);
            prop_assert_eq!(&path, &hashed.path_to(&at));
            prop_assert_eq!(path.as_ref().map(|path| Graph::cost_of(&graph, path) as usize), least);
            prop_assert!(path.is_none_or(|path| starts.contains(&path[0]) && path.ends_with(&[at])));
        }
    }
}

#[test]
fn wide_layers_of_states_that_own_memory_are_filled() {
    let cube = |word: &String| {
        let flipped =
            |at| word.chars().enumerate().map(move |(i, c)| [c, '1'][usize::from(i == at)]);
        (0..10).map(|at| flipped(at).collect()).collect::<Vec<String>>()
    };
    let number = |word: &String| usize::from_str_radix(word, 2).unwrap();
    let hashed = distances(["0".repeat(10)], cube).unwrap();
    let far = FloodFill::new(["0".repeat(10)]).numbered(1024, number).run(cube).unwrap();
    assert!(far.iter().len() == 1024 && far.iter().eq(hashed.iter()));
    for (word, distance) in far.iter() {
        assert_eq!((word.matches('1').count(), hashed.get(word)), (distance, Some(distance)));
    }
}

#[test]
fn a_large_fill_changes_to_batches_or_to_its_array_on_the_way() {
    const LEN: usize = 70_000;
    let tree = |&at: &usize| [at / 2, 2 * at, 2 * at + 1].map(|to| to.clamp(1, LEN));
    let hashed = distances([1], tree).unwrap();
    assert!(
        hashed.iter().map(|(&at, far)| (at, far)).eq((1..=LEN).map(|at| (at, at.ilog2() as usize)))
    );

    let numbers = std::cell::Cell::new(0);
    let number = |&at: &usize| {
        numbers.set(numbers.get() + 1);
        at
    };
    let fill = FloodFill::new([1]).numbered(1 << 18, number);
    assert_eq!((fill.clone().within(5).run(tree).unwrap().get(&63), numbers.get()), (Some(5), 0));
    let far = fill.within(13).run(tree).unwrap();
    assert!(numbers.get() > far.iter().len() && far.iter().eq(hashed.iter().take((1 << 14) - 1)));
    assert_eq!(far.path_to(&10_000), hashed.path_to(&10_000));
}

#[test]
fn a_bad_numbering_is_named() {
    let fill = |count, width: usize| {
        let moves = |&(x, y): &(usize, usize)| [((x + 1) % 9, y), (x, (y + 1) % 9)];
        FloodFill::new([(0, 0)]).numbered(count, move |&(x, y)| y * width + x).run(moves)
    };
    assert_eq!([fill(80, 9).err(), fill(81, 8).err()], [Some(SearchError::Numbering); 2]);
    // A state off the map is not taken for the one whose number it has.
    let far = fill(81, 9).unwrap();
    assert_eq!([(0, 1), (9, 0), (0, 9)].map(|at| far.get(&at)), [Some(1), None, None]);
}

#[test]
fn an_endless_fill_ends_at_its_memory_limit() {
    const LIMIT: u64 = 1 << 18;
    let mut made = 0;
    let line = FloodFill::new([0u64]).memory(LIMIT).run(|&at| {
        made += 1;
        [at + 1]
    });
    assert!(line.err() == Some(SearchError::Memory) && (LIMIT / 64..LIMIT / 12).contains(&made));

    let mut bytes = 0;
    let words = FloodFill::new([String::new()]).memory(LIMIT).run(|word| {
        bytes += word.len() as u64;
        [format!("{word}ab")]
    });
    assert!(
        words.err() == Some(SearchError::Memory) && (LIMIT / 4..LIMIT * 3 / 2).contains(&bytes)
    );
    // One state may have no end of successors.
    assert_eq!(FloodFill::new([0u64]).memory(LIMIT).run(|_| 0..).err(), Some(SearchError::Memory));
}

#[test]
fn many_large_children_do_not_wait_past_the_memory_limit() {
    const LIMIT: u64 = 16 << 20;
    const CHILD_BYTES: usize = 64 << 10;
    // A layer so wide is expanded in batches.
    let starts = (0..100_000u32).map(|number| (number, Vec::new()));
    let made = &std::cell::Cell::new(0);
    let fill = FloodFill::new(starts).memory(LIMIT).run(|&(parent, _)| {
        (0..1000).map(move |child| {
            made.set(made.get() + CHILD_BYTES as u64);
            (parent * 1000 + child, vec![1u8; CHILD_BYTES])
        })
    });
    assert_eq!(fill.err(), Some(SearchError::Memory));
    assert!((LIMIT / 4..LIMIT * 3 / 2).contains(&made.get()), "{made:?}");
}
