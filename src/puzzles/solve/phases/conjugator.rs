//! Permutations of the points that carry each move onto a move, such as the symmetries of a puzzle.

use crate::puzzles::group::points::Points;

/// Such a permutation, which is built one orbit at a time.
pub(super) struct Conjugator<'a> {
    maps: &'a [Points],
    /// For each move, the index of the move that it is carried onto.
    images: &'a [u32],
    /// The image of each point, as far as it is chosen.
    pub(super) points: Vec<Option<u32>>,
    is_taken: Vec<bool>,
}

impl<'a> Conjugator<'a> {
    pub(super) fn new(maps: &'a [Points], images: &'a [u32], len: usize) -> Self {
        Self { maps, images, points: vec![None; len], is_taken: vec![false; len] }
    }

    /// Sends `point` to `image`, which decides the images of its whole orbit. Returns `false`, and
    /// changes nothing, if that leads to a contradiction.
    pub(super) fn extend(&mut self, point: usize, image: usize) -> bool {
        let Self { maps, images, points, is_taken } = self;
        let (mut stack, mut placed) = (vec![(point, image)], Vec::new());
        while let Some((point, image)) = stack.pop() {
            if points[point] == Some(image as u32) {
                continue;
            }
            if points[point].is_some() || is_taken[image] {
                for (point, image) in placed {
                    (points[point], is_taken[image]) = (None, false);
                }
                return false;
            }
            (points[point], is_taken[image]) = (Some(image as u32), true);
            placed.push((point, image));
            stack.extend(
                maps.iter().zip(*images).map(|(map, &other)| {
                    (map[point] as usize, maps[other as usize][image] as usize)
                }),
            );
        }
        true
    }
}
