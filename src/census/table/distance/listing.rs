//! Listing the states of a table by their distance.

use super::{DistanceTable, Distances};
use crate::census::hashed::HeadStart;
use crate::census::{BackwardSweep, EngineChoice};
use crate::engine::bits::ones;
use crate::engine::breadth_first::Sequential;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::{Limit, Limits, Predecessors};
use std::ops::{Bound, Range, RangeBounds};
use std::sync::{Mutex, PoisonError};

/// The states at one distance, among 64 positions of a dense table.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LayerWord {
    distance: usize,
    word: usize,
    bits: u64,
}

impl<S: Predecessors> DistanceTable<'_, S> {
    /// Lists the states whose distance is in a range, each with its distance, nearest first. On a
    /// space with a [canonical form](crate::SearchSpace::canonical_form) it lists one state of each
    /// class.
    ///
    /// A hashed table has the list already. Any other repeats the sweep that built it, on one
    /// thread, up to the end of the range. The states are then made one at a time.
    ///
    /// ```
    /// use searchspace::{DistanceTable, from_fn};
    ///
    /// let clock = from_fn(|&hour: &u8| [(hour + 1) % 12, (hour + 11) % 12]).undirected();
    /// let table = DistanceTable::builder(&clock, [0]).build()?;
    /// assert_eq!(table.states(3..=3).count(), 2);
    /// assert_eq!(table.states(..).last(), Some((6, 6)));
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the system has no memory for the sweep.
    #[doc(alias = "level generator", alias = "layer")]
    pub fn states(
        &self,
        distances: impl RangeBounds<usize>,
    ) -> impl Iterator<Item = (S::State, usize)> {
        let first = match distances.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let wanted = (first..=self.max_depth()).take_while(|depth| distances.contains(depth));
        let distances = first..first + wanted.count();
        let states: Box<dyn Iterator<Item = _>> = match &self.distances {
            Distances::Hashed(table) => Box::new(distances.flat_map(move |distance| {
                let end = |layer: usize| table.ends.get(layer).map_or(0, |&end| end as StateId);
                let ids = distance.checked_sub(1).map_or(0, end)..end(distance);
                ids.map(move |id| (table.registry.states.nodes[id].clone(), distance))
            })),
            Distances::Dense(engine, _) => {
                let words = self.layer_words(engine, distances).into_iter();
                Box::new(words.flat_map(move |LayerWord { distance, word, bits }| {
                    let positions = ones(bits).map(move |bit| 64 * word as u64 + bit as u64);
                    positions.map(move |position| (engine.state(self.space, position), distance))
                }))
            }
        };
        states
    }

    /// Finds the layers by a sweep, since a table of two bits does not hold the distances themselves.
    fn layer_words(&self, engine: &EngineChoice, distances: Range<usize>) -> Vec<LayerWord> {
        let Some(last) = distances.clone().last() else { return Vec::new() };
        let budget = &mut Budget::silent(&Limits::new().memory(u64::MAX).depth(last));
        let words = Mutex::new(Vec::new());
        let (space, goals, head_start) = (self.space, &self.goals[..], HeadStart::default());
        let sweep = BackwardSweep { space, goals, engine, most: None, head_start };
        let swept = sweep.run(&Sequential::new(), budget, &mut |layer, distance, budget| {
            if !distances.contains(&distance) {
                return Ok(());
            }
            layer.visit_front(budget, &|word, bits| {
                let mut words = words.lock().unwrap_or_else(PoisonError::into_inner);
                words.push(LayerWord { distance, word, bits });
            })
        });
        assert_ne!(swept, Err(Limit::Memory), "there is no memory to list the table's states");
        let mut words = words.into_inner().unwrap_or_else(PoisonError::into_inner);
        words.sort_unstable();
        words
    }
}
