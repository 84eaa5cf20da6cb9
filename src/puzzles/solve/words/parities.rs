//! What it costs later if a component's pieces are in an odd order now.
//!
//! A single move may change that parity at the start, where the last levels need a very long word,
//! as on a cube of four layers. So the beam has to count that cost from the start.

use super::arithmetic::WordArithmetic;
use super::element::{Change, Element};
use super::shape::Shape;
use super::table::{WordLevel, WordTable};
use crate::Limit;

/// A bit for each entry that corrects a parity, which is set if a position will need that entry. It
/// is linear in the parities of the components.
pub(super) type ParityBits = u64;

pub(super) struct Parities {
    /// By slot, what a swap in its component does to those bits.
    bits: Vec<ParityBits>,
    /// By level and then by bit, what it costs if that is set before the level.
    costs: Vec<Vec<f32>>,
}

impl Parities {
    pub(super) fn new(table: &WordTable, arith: &mut WordArithmetic) -> Result<Self, Limit> {
        let shape = &table.shape;
        let mut parities = Self { bits: vec![0; table.base.len()], costs: Vec::new() };
        let mut costs: Vec<f32> = Vec::new();
        // For each component, the correcting entries that are odd on it.
        let mut odd_entries = vec![0; shape.components.len()];
        for level in table.levels.iter().rev() {
            let known = costs.len();
            for entry in level.shortest() {
                arith.budget.tick(1)?;
                if costs.len() < ParityBits::BITS as usize
                    && parities.add(entry, 1 << costs.len(), &mut odd_entries, shape)
                {
                    // A position with the bit is in one half of the cells, and one without in the other.
                    let sign =
                        |it: &Element| (parities.of(&it.changes) >> costs.len() & 1) as f64 - 0.5;
                    let excess: f64 =
                        level.shortest().map(|it| 4.0 * sign(it) * it.word.cost).sum();
                    costs.push(excess as f32 / (level.filled.len() + 1) as f32);
                }
            }
            if costs.len() == known {
                parities.carry_back(level, &mut costs);
            }
            parities.costs.push(costs.clone());
        }
        parities.costs.reverse();
        arith.budget.reserve_bytes(parities.bytes())?;
        Ok(parities)
    }

    /// Gives an entry this bit, unless its parities are a sum of those of the entries that already
    /// have a bit. That is a step of Gauss-Jordan elimination.
    fn add(
        &mut self,
        entry: &Element,
        bit: ParityBits,
        odd_entries: &mut [ParityBits],
        shape: &Shape,
    ) -> bool {
        let mut is_odd = vec![false; odd_entries.len()];
        for change in swaps(&entry.changes) {
            is_odd[usize::from(shape.component_of[usize::from(change.slot)])] ^= true;
        }
        let needed = self.of(&entry.changes);
        let makes_odd = |component: usize, used: ParityBits| {
            (odd_entries[component] & used).count_ones() % 2 == 1
        };
        let Some(pivot) = (0..odd_entries.len()).find(|&it| is_odd[it] != makes_odd(it, needed))
        else {
            return false;
        };
        for (bits, &component) in self.bits.iter_mut().zip(&shape.component_of) {
            if (usize::from(component) == pivot) != makes_odd(pivot, *bits) {
                *bits ^= bit | needed;
            }
        }
        odd_entries
            .iter_mut()
            .zip(is_odd)
            .filter(|it| it.1)
            .for_each(|(odd_entries, _)| *odd_entries |= bit);
        true
    }

    /// Turns the costs after a level into those before it, where the best entry of a cell is taken.
    fn carry_back(&self, level: &WordLevel, costs: &mut [f32]) {
        let mut sums = costs.to_vec();
        for &cell in &level.filled {
            let entry = |entry: &Element| (entry.word.cost as f32, self.of(&entry.changes));
            let entries: Vec<_> = level.cells[usize::from(cell)].iter().map(entry).collect();
            for (bit, (sum, later)) in sums.iter_mut().zip(&*costs).enumerate() {
                let [even, odd] = [0, 1].map(|before| {
                    let total = |(cost, odd): &(f32, ParityBits)| {
                        cost + later * (odd >> bit & 1 ^ before) as f32
                    };
                    entries.iter().map(total).fold(f32::INFINITY, f32::min)
                });
                *sum += odd - even;
            }
        }
        for (cost, sum) in costs.iter_mut().zip(sums) {
            *cost = sum / (level.filled.len() + 1) as f32;
        }
    }

    #[inline]
    pub(super) fn of(&self, changes: &[Change]) -> ParityBits {
        swaps(changes).fold(0, |odd, change| odd ^ self.bits[usize::from(change.slot)])
    }

    #[inline]
    pub(super) fn cost(&self, level: usize, odd: ParityBits) -> f32 {
        self.costs[level].iter().enumerate().map(|(bit, cost)| cost * (odd >> bit & 1) as f32).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        let costs =
            self.costs.iter().map(|costs| 2 * size_of::<Vec<f32>>() + size_of_val(&costs[..]));
        size_of_val(&self.bits[..]) + costs.sum::<usize>()
    }
}

/// Returns all but one change of each cycle: as many as the swaps that make it.
#[inline]
fn swaps(changes: &[Change]) -> impl Iterator<Item = &Change> {
    changes.windows(2).filter(|pair| pair[0].source == pair[1].slot).map(|pair| &pair[0])
}
