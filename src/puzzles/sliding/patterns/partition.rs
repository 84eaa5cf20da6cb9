//! The partition of the tiles into disjoint patterns.

use crate::Error;
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::rank::{check_distinct, partial_count};

/// The most tiles in a default pattern.
const MAX_TILES: usize = 6;
/// The most entries in the table of a default pattern.
const MAX_ENTRIES: u64 = 6_000_000;
/// The most sets of cells that the tiles of a default pattern can fill.
const MAX_SETS: u64 = 40_000;

pub(super) fn default_size(grid: &SlidingGeometry) -> usize {
    let is_small = |tiles: usize| {
        let entries = partial_count(grid.len(), tiles).unwrap_or(u64::MAX);
        entries <= MAX_ENTRIES && entries / crate::rank::FACTORIALS[tiles] <= MAX_SETS
    };
    (1..=MAX_TILES).rfind(|&tiles| is_small(tiles)).unwrap_or(1)
}

/// Makes compact groups of up to `size` tiles, with the remainder next to the blank's goal.
///
/// Tiles that get in each other's way belong together, so the board is read in bands of rows, a
/// column at a time, from the far corner. On the 15-puzzle this gives the 6-6-3 and 7-8 partitions
/// of Felner, Korf and Hanan (2004).
pub(super) fn compact(grid: &SlidingGeometry, goal: &[u8], size: usize) -> Vec<Vec<u8>> {
    let (width, height) = grid.size();
    let blank = goal.iter().position(|&tile| tile == 0).unwrap_or(0);
    let band_rows = if size.is_multiple_of(width) && size > width {
        size / width
    } else {
        size.isqrt() + usize::from(size >= 6)
    };
    let mut cells: Vec<_> = (0..grid.len()).filter(|&cell| cell != blank).collect();
    cells.sort_by_key(|cell| {
        let from_far =
            |at: usize, blank: usize, len: usize| if 2 * blank < len { len - 1 - at } else { at };
        let row = from_far(cell / width, blank / width, height);
        let column = from_far(cell % width, blank % width, width);
        let band = row / band_rows;
        (band, if band % 2 == 0 { column } else { width - column }, row)
    });
    cells.chunks(size).map(|group| group.iter().map(|&cell| goal[cell]).collect()).collect()
}

/// Checks the groups, gives each tile that they leave out a group of its own, and sorts them.
pub(super) fn complete(
    grid: &SlidingGeometry,
    mut groups: Vec<Vec<u8>>,
) -> Result<Vec<Vec<u8>>, Error> {
    // The blank counts as used.
    let used = [vec![0], groups.concat()].concat();
    if check_distinct(&used, grid.len()).is_err() {
        let expected = "tiles of the board, each at most once, without the blank";
        return Err(Error::setting("a partition", expected));
    }
    groups.retain(|group| !group.is_empty());
    let left_out = (0..grid.len()).map(|tile| tile as u8).filter(|tile| !used.contains(tile));
    groups.extend(left_out.map(|tile| vec![tile]));
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    Ok(groups)
}
