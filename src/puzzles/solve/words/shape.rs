//! The components of a puzzle's slots, and so how large its chain can be.

use crate::puzzles::group::{Transformation, component_indexes, components};

/// The most cells of a level. With more pairs of a slot and a twist, one level places a piece and a
/// second twists it.
const MAX_CELLS: usize = 320;

/// An amount of work or memory that is proportional to the cells of the chain, up to a limit.
pub(super) struct Effort {
    pub(super) per_cell: usize,
    pub(super) most: usize,
}

impl Effort {
    pub(super) fn of(&self, cells: usize) -> usize {
        self.per_cell.saturating_mul(cells).min(self.most)
    }
}

pub(super) struct Shape {
    /// The sets of slots that the moves keep apart.
    pub(super) components: Vec<Vec<usize>>,
    pub(super) component_of: Vec<u16>,
    /// Each slot's index within its component.
    pub(super) index_of: Vec<u8>,
    /// By component: how many twists the level that places a piece tells apart, and how many a
    /// second level does.
    pub(super) twists: Vec<(u8, u8)>,
}

impl Shape {
    pub(super) fn new(moduli: &[u8], generators: &[Transformation]) -> Self {
        let components = components(moduli.len(), generators);
        let component_of = component_indexes(&components);
        let mut index_of = vec![0; moduli.len()];
        let mut twists = Vec::new();
        for slots in &components {
            slots.iter().enumerate().for_each(|(index, &slot)| index_of[slot] = index as u8);
            let modulus = moduli[slots[0]];
            let is_small = slots.len() * usize::from(modulus) <= MAX_CELLS;
            twists.push(if is_small { (modulus, 1) } else { (1, modulus) });
        }
        Self { components, component_of, index_of, twists }
    }

    /// Returns the most cells that the levels of a component can fill.
    pub(super) fn cells_of(&self, component: usize) -> usize {
        let (len, (first, second)) = (self.components[component].len(), self.twists[component]);
        len * (len + 1) / 2 * usize::from(first) + len * usize::from(second) - 2 * len
    }

    pub(super) fn cells(&self) -> usize {
        (0..self.components.len()).map(|component| self.cells_of(component)).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        self.component_of.len() * 20 + self.components.len() * 64
    }
}
