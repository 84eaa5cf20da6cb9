//! The orbits of a set of points under some maps, by union-find.

use super::Transformation;

/// A partition of the points `0..len`, in which each orbit is named by its least point.
pub(crate) struct Orbits {
    /// For each point, an earlier point of its orbit, or the point itself if there is none.
    parents: Vec<u32>,
    count: usize,
}

impl Orbits {
    /// Puts each point in an orbit of its own.
    pub(crate) fn new(len: usize) -> Self {
        Self { parents: (0..len as u32).collect(), count: len }
    }

    /// Joins each point with its image. `images` lists those in the order of the points.
    pub(crate) fn join(&mut self, images: impl IntoIterator<Item = usize>) {
        for (point, image) in images.into_iter().enumerate() {
            let (a, b) = (self.leader(point), self.leader(image));
            self.parents[a.max(b)] = a.min(b) as u32;
            self.count -= usize::from(a != b);
        }
    }

    fn leader(&mut self, mut point: usize) -> usize {
        while self.parents[point] as usize != point {
            self.parents[point] = self.parents[self.parents[point] as usize];
            point = self.parents[point] as usize;
        }
        point
    }

    /// Returns the number of orbits.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Returns, for each point, the least point of its orbit.
    pub(crate) fn leaders(mut self) -> Vec<u32> {
        (0..self.parents.len()).map(|point| self.leader(point) as u32).collect()
    }

    /// Returns the points of each orbit in rising order. The orbits are ordered by their leaders.
    pub(crate) fn members(self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.parents.len()];
        for (point, leader) in self.leaders().into_iter().enumerate() {
            members[leader as usize].push(point);
        }
        members.retain(|orbit| !orbit.is_empty());
        members
    }
}

/// Returns the sets of slots among which `generators` move pieces, each in rising order.
pub(crate) fn components(len: usize, generators: &[Transformation]) -> Vec<Vec<usize>> {
    let mut orbits = Orbits::new(len);
    generators.iter().for_each(|step| orbits.join((0..len).map(|slot| step.source(slot))));
    orbits.members()
}

/// Returns, for each slot, the index of its component.
pub(crate) fn component_indexes(components: &[Vec<usize>]) -> Vec<u16> {
    let mut indexes = vec![0; components.iter().map(Vec::len).sum()];
    for (slots, index) in components.iter().zip(0..) {
        slots.iter().for_each(|&slot| indexes[slot] = index);
    }
    indexes
}
