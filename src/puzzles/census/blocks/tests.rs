//! The work on a deep space follows its layers, which no test from outside can count.

use super::BlockIndex;
use super::narrow::NarrowSweep;
use super::parts::Partition;
use super::schedule::Schedule;
use super::sweep::BlockSweep;
use crate::engine::interface::sweep::DenseSweep;
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::census::{ModeGraph, ModeLink};
use crate::puzzles::group::Perm;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The layers of four signs under a turn of the row and a swap of the first two.
const SIGN_LAYERS: [u64; 7] = [1, 2, 3, 5, 5, 5, 3];

/// Those signs in each mode, and a move that leads one way round a ring of the modes.
fn ring(modes: u32, root_modes: impl Iterator<Item = u32>) -> BlockIndex {
    let graph = |turn: [u8; 4], step: u32| {
        let maps = [turn, [1, 0, 2, 3], [0, 1, 2, 3]].map(|map| Perm::new(map.to_vec()));
        let mut graph = ModeGraph::new(&maps);
        for mode in 0..modes {
            let targets = [mode, mode, (mode + step) % modes].into_iter();
            graph.push(targets.zip(0..).map(|(mode, map)| ModeLink { mode, map, label: map }));
        }
        Arc::new(graph)
    };
    let roots = root_modes.map(|mode| (mode as usize, vec![0, 1, 2, 3]));
    let mut index =
        BlockIndex::new(4, graph([1, 2, 3, 0], 1), graph([3, 0, 1, 2], modes - 1), roots);
    index.tabulate();
    index
}

/// The size of each layer, and the units that all steps have worked on.
fn sweep<S: DenseSweep>(mut sweep: S, schedule: fn(&S) -> &Schedule<'_>) -> (Vec<u64>, usize) {
    let budget = &mut Budget::unlimited();
    let (mut counts, mut work) = (Vec::new(), 0);
    while sweep.front() > 0 {
        let visited = AtomicU64::new(0);
        let visit = |_, bits: u64| _ = visited.fetch_add(bits.count_ones().into(), Relaxed);
        sweep.visit_front(budget, &visit).unwrap();
        assert_eq!(visited.into_inner(), sweep.front());
        counts.push(sweep.front());
        sweep.step(budget).unwrap();
        work += schedule(&sweep).jobs().map(|run| run.len()).sum::<usize>();
    }
    (counts, work)
}

#[test]
fn thin_layers_work_only_on_the_units_that_they_can_change() {
    const MODES: u32 = 1200;
    // The second begins wide, and then one front is left.
    for roots in [1, 100] {
        let mut expected = vec![0; (MODES - roots) as usize + SIGN_LAYERS.len()];
        for mode in 0..MODES {
            let layers = &mut expected[mode.saturating_sub(roots - 1) as usize..];
            layers.iter_mut().zip(SIGN_LAYERS).for_each(|(layer, count)| *layer += count);
        }
        let (index, workers) = (ring(MODES, 0..roots), Workers::new(2));
        let budget = &mut Budget::unlimited();
        for (counts, work) in [
            sweep(BlockSweep::new(&index, &workers, budget).unwrap(), |sweep| {
                &sweep.frontier.schedule
            }),
            sweep(NarrowSweep::new(&index, &workers, budget).unwrap(), |sweep| {
                &sweep.frontier.schedule
            }),
        ] {
            assert_eq!(counts, expected);
            assert!(work < 20 * MODES as usize, "{work}");
        }
    }
}

#[test]
fn the_parts_of_a_deep_space_do_not_grow_with_it() {
    let part_blocks = |modes| Partition::usual_part_blocks(&ring(modes, 0..1));
    assert_eq!(part_blocks(20_000), part_blocks(2000));
}
