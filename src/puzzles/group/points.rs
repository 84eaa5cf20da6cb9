//! Permutations of any number of points, as lists of images. They serve where a puzzle has more
//! points than a [`Perm`](super::Perm) holds, such as the stickers of a large cube.

use super::Orbits;

/// A map of the points `0..len`: point `i` goes to the entry at index `i`.
pub(crate) type Points = Vec<u32>;

pub(crate) fn identity(len: usize) -> Points {
    (0..len as u32).collect()
}

pub(crate) fn inverse(map: &[u32]) -> Points {
    let mut inverse = vec![0; map.len()];
    (0..).zip(map).for_each(|(point, &image)| inverse[image as usize] = point);
    inverse
}

/// Composes `first` and then `second`.
pub(crate) fn then(first: &[u32], second: &[u32]) -> Points {
    first.iter().map(|&point| second[point as usize]).collect()
}

/// Returns, for each point, the least point that `maps` link it with. They need not be one-to-one.
pub(crate) fn orbits(len: usize, maps: &[&Points]) -> Points {
    let mut orbits = Orbits::new(len);
    maps.iter().for_each(|map| orbits.join(map.iter().map(|&image| image as usize)));
    orbits.leaders()
}
