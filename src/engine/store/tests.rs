//! The registry against a plain set.

use super::StateRegistry;
use super::registry::VisitedSet;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Edge, Graph, NO_PARENT, Parents};
use crate::engine::random::Random;
use crate::engine::workers::Workers;
use crate::{Limits, Path, Store};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// A number, whose hash a test chooses, so that it can make hashes collide.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Number {
    value: u64,
    hashed: u64,
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hashed.hash(hasher);
    }
}

/// The numbers below `ranks`, with no moves.
struct Numbers {
    ranks: u64,
}

impl Graph for Numbers {
    type State = Number;
    type Move = ();
    type Node = Number;
    type Label = ();

    const CAN_EXPAND_AHEAD: bool = false;

    fn nodes<'s>(&self, states: &'s [Number]) -> impl Deref<Target = [Number]> + use<'s> {
        states
    }
    fn with_state<R>(&self, node: &Number, read: impl FnOnce(&Number) -> R) -> R {
        read(node)
    }
    fn heap_bytes(&self, _: &Number) -> usize {
        0
    }
    fn expand(&self, _: Parents<'_, Number>, _: &mut Batch<Number>) {
        unreachable!("these tests bring their own batches")
    }
    fn edges(&self, _: &Number, _: Option<&Number>, _: impl FnMut(Edge<(), Number>)) -> usize {
        0
    }
    fn step(&self, (): ()) {}
    fn path(&self, _: Vec<Number>) -> Option<Path<Number, ()>> {
        None
    }
    fn rank_count(&self, _: &[Number]) -> Option<u64> {
        Some(self.ranks)
    }
    fn rank_all(&self, nodes: &[Number], ranks: &mut Vec<u64>) {
        ranks.extend(nodes.iter().map(|node| node.value));
    }
    fn rank(&self, node: &Number) -> u64 {
        node.value
    }
    fn unrank(&self, _: u64) -> Number {
        unreachable!("a registry never unranks")
    }
}

#[derive(Clone, Copy, Debug)]
enum Way {
    OneByOne,
    Batches,
    Rounds { threads: usize },
}

const WAYS: [Way; 4] =
    [Way::OneByOne, Way::Batches, Way::Rounds { threads: 2 }, Way::Rounds { threads: 3 }];

/// Adds `numbers` in rounds of uneven batches, each with its index as its parent.
fn check(numbers: &[Number], ranks: u64, store: Option<Store>, way: Way) -> StateRegistry<Number> {
    let graph = &Numbers { ranks };
    let budget = &mut Budget::unlimited();
    let workers = &Workers::new(if let Way::Rounds { threads } = way { threads } else { 1 });
    let mut registry = StateRegistry::new(graph, &[], store, budget).unwrap();
    let mut rest = (0..).zip(numbers.iter().cloned()).peekable();
    while rest.peek().is_some() {
        let mut batches = [1, 64, 0, 700, 129].map(|len| {
            let mut batch = Batch::new();
            batch.reset(0, usize::MAX);
            rest.by_ref().take(len).for_each(|(parent, number)| batch.push(number, parent, 0));
            batch
        });
        match way {
            Way::Rounds { .. } => {
                registry.insert_round(graph, &mut batches, workers, budget).unwrap()
            }
            Way::Batches => batches
                .iter_mut()
                .for_each(|batch| registry.insert_batch(graph, batch, budget).unwrap()),
            Way::OneByOne => {
                for (node, parent) in
                    batches.into_iter().flat_map(|b| b.nodes.into_iter().zip(b.parents))
                {
                    registry.insert(graph, node, parent, budget).unwrap();
                }
            }
        }
    }
    let mut seen = HashSet::new();
    let distinct = (0..).zip(numbers).filter(|(_, number)| seen.insert(number.value));
    for (id, (parent, number)) in (0..).zip(distinct) {
        assert_eq!(
            (&registry.states.nodes[id], registry.states.parent(id)),
            (number, Some(parent)),
            "{way:?}"
        );
        assert_eq!(registry.insert(graph, number.clone(), NO_PARENT, budget), Ok(None), "{way:?}");
        assert!(registry.store() == Store::Ranked || registry.find(number) == Some(id), "{way:?}");
    }
    assert_eq!(registry.len() as usize, seen.len(), "{way:?}");
    for value in (0..3000).filter(|value| !seen.contains(value)) {
        assert!(!registry.contains(graph, &Number { value, hashed: value }), "{way:?}");
    }
    registry
}

/// With many repeats, near and far. `spread` maps each to its value.
fn numbers(spread: impl Fn(u64) -> u64) -> Vec<Number> {
    let mut random = Random::new(1);
    let values = (0..6000).map(|index| spread(random.below(index + 1) as u64));
    values.map(|value| Number { value, hashed: value }).collect()
}

#[test]
fn a_hash_table_that_grows_on_the_way() {
    for way in WAYS {
        check(&numbers(|n| n), u64::MAX, Some(Store::Hashed), way);
    }
}

#[test]
fn a_poor_hash_gives_many_states_one_home() {
    let mut numbers = numbers(|n| n);
    numbers.iter_mut().filter(|number| number.value % 6 == 0).for_each(|number| number.hashed = 0);
    for way in WAYS {
        check(&numbers, u64::MAX, Some(Store::Hashed), way);
    }
}

#[test]
fn a_table_fills_up_further_when_memory_is_short() {
    let graph = &Numbers { ranks: u64::MAX };
    let roots: Vec<_> = (0..7000).map(|value| Number { value, hashed: value }).collect();
    let table_bytes = |limit| {
        let budget = &mut Budget::silent(&Limits::new().memory(limit));
        let registry = StateRegistry::new(graph, &roots, Some(Store::Hashed), budget).unwrap();
        assert!((0..).zip(&roots).all(|(id, root)| registry.find(root) == Some(id)));
        let VisitedSet::Hashed(table) = &registry.seen else { panic!("the store is forced") };
        table.bytes()
    };
    assert_eq!([table_bytes(300 << 10), table_bytes(2 << 20)], [32 << 10, 128 << 10]);
}

#[test]
fn a_layer_too_large_for_the_cache() {
    const LEN: u64 = 150_000;
    let graph = &Numbers { ranks: u64::MAX };
    let budget = &mut Budget::unlimited();
    let number = |value| Number { value, hashed: value };
    let layer: Vec<_> = (0..LEN).map(|half| number(2 * half)).collect();
    let mut registry = StateRegistry::new(graph, &layer, Some(Store::Hashed), budget).unwrap();
    // Each comes twice, and the even ones are known.
    let children = || {
        let mut batch = Batch::new();
        batch.reset(0, usize::MAX);
        (0..1400).for_each(|index| batch.push(number(index / 2), 0, 0));
        batch
    };
    let odd = || (1..700).step_by(2).map(number);

    let mut unknown = children();
    registry.remove_known(graph, &mut unknown);
    assert!(unknown.nodes.into_iter().eq(odd().flat_map(|child| [child.clone(), child])));

    let mut distinct = children();
    distinct.may_drop_repeats = true;
    registry.remove_known(graph, &mut distinct);
    assert!(distinct.nodes.into_iter().eq(odd()));

    registry.insert_batch(graph, &mut children(), budget).unwrap();
    assert!((LEN as u32..registry.len()).map(|id| registry.states.nodes[id].clone()).eq(odd()));
}

#[test]
fn pages_of_bits_beside_pages_that_are_lists() {
    // Half crowd into one page, and the rest are scattered.
    let spread = |n: u64| if n.is_multiple_of(2) { n } else { n * 9973 };
    for way in WAYS {
        for ranks in [6000 * 9973, 1 << 30] {
            let registry = check(&numbers(spread), ranks, Some(Store::Ranked), way);
            assert!(matches!(&registry.seen, VisitedSet::Ranked(bits) if bits.has_lists()));
        }
    }
}

#[test]
fn a_table_that_turns_to_ranks_on_the_way() {
    for way in WAYS {
        let registry = check(&numbers(|n| n * 100), 600_001, None, way);
        assert_eq!(registry.store(), Store::Ranked);
    }
}
