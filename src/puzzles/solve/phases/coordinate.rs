//! Numbers for the values that some features take under a phase's steps, with a table of moves.

use super::mask::Feature;
use crate::Limit;
use crate::engine::interface::hasher::StateHasher;
use crate::engine::interface::{Budget, Random};
use crate::puzzles::group::points::Points;
use std::collections::HashMap;

/// An upper bound on the memory for one entry of the hash table.
const ENTRY_BYTES: usize = 40;

/// A numbering of the joint values of some features. The goal has the number 0.
pub(super) struct Coordinate {
    /// The stickers of the features, each with a random weight that is the same within a feature.
    pub(super) stickers: Vec<(u32, u64)>,
    /// The number of each value, by a hash: the sum of each weight times the key of its point. A
    /// collision is very unlikely, and could only hide a solution.
    values: HashMap<u64, u32, StateHasher>,
    /// The value that each step makes of each value, indexed by the value and then the step.
    pub(super) moves: Vec<u32>,
}

impl Coordinate {
    /// Lists the values, unless they are more than `most`. The caller reserves the result.
    pub(super) fn new(
        features: &[&Feature],
        steps: &[Points],
        keys: &[u64],
        most: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Self>, Limit> {
        let mut random = Random::new(1);
        let mut stickers = Vec::new();
        for feature in features {
            let weight = random.next() | 1;
            stickers.extend(feature.stickers.iter().map(|&sticker| (sticker, weight)));
        }
        let len = stickers.len();
        let mut queue: Points = stickers.iter().map(|&(sticker, _)| sticker).collect();
        let mut this = Self { stickers, values: HashMap::default(), moves: Vec::new() };
        this.values.insert(this.key(keys, queue.iter().copied()), 0);
        // A list that doubles holds its old buffer and its new one for a moment.
        let value_bytes = 3 * (len + steps.len()) * size_of::<u32>() + 2 * ENTRY_BYTES;
        budget.scope(|budget| {
            let (mut value, mut places) = (0, Vec::new());
            while value < this.len() {
                budget.tick(steps.len())?;
                places.clear();
                places.extend_from_slice(&queue[value * len..][..len]);
                for step in steps {
                    let moved = places.iter().map(|&place| step[place as usize]);
                    let new = this.len() as u32;
                    let next = *this.values.entry(this.key(keys, moved.clone())).or_insert(new);
                    if next == new {
                        if this.len() > most {
                            return Ok(None);
                        }
                        budget.reserve_bytes(value_bytes)?;
                        queue.extend(moved);
                    }
                    this.moves.push(next);
                }
                value += 1;
            }
            this.moves.shrink_to_fit();
            Ok(Some(this))
        })
    }

    #[inline]
    fn key(&self, keys: &[u64], places: impl Iterator<Item = u32>) -> u64 {
        places.zip(&self.stickers).fold(0, |sum, (place, &(_, weight))| {
            keys[place as usize].wrapping_mul(weight).wrapping_add(sum)
        })
    }

    /// Returns a position's value. `None` if the steps cannot solve it.
    #[inline]
    pub(super) fn value(&self, keys: &[u64], places: &[u32]) -> Option<u32> {
        let own = self.stickers.iter().map(|&(sticker, _)| places[sticker as usize]);
        self.values.get(&self.key(keys, own)).copied()
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.stickers) + size_of_val(&*self.moves) + self.len() * ENTRY_BYTES
    }

    /// Returns the table like `moves` for the inverse of each step, and reserves its memory.
    pub(super) fn backward(
        &self,
        steps: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<u32>, Limit> {
        budget.reserve_bytes(size_of_val(&*self.moves))?;
        let mut backward = vec![0; self.moves.len()];
        for (value, row) in (0..).zip(self.moves.chunks(steps)) {
            budget.tick(1)?;
            for (step, &next) in row.iter().enumerate() {
                backward[next as usize * steps + step] = value;
            }
        }
        Ok(backward)
    }
}
