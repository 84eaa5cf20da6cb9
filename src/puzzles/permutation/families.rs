//! Ready-made puzzles, on the signs 1 to `len`.

use super::{PermutationPuzzle, Signs};
use crate::Error;

/// Returns the move that does to any row what `change` does.
fn from_change(
    name: impl Into<String>,
    len: usize,
    change: impl FnOnce(&mut [u8]),
) -> (String, Vec<u8>) {
    let mut places: Vec<u8> = (0..len).map(|place| place as u8).collect();
    change(&mut places);
    (name.into(), places)
}

impl PermutationPuzzle {
    /// Creates pancake sorting: move `k`, from 2 to `len`, reverses the first `k` signs.
    ///
    /// # Errors
    /// Unless `len` is 1 to 256.
    pub fn pancakes(len: usize) -> Result<Self, Error> {
        let signs = Signs::new(1..=len)?;
        let flip = |count: usize| from_change(count.to_string(), len, |row| row[..count].reverse());
        Ok(Self::from_checked(signs, (2..=len).map(flip)))
    }

    /// Creates LRX: `L` and `R` rotate the row left and right, and `X` swaps its first two signs.
    ///
    /// # Errors
    /// Unless `len` is 2 to 256.
    pub fn lrx(len: usize) -> Result<Self, Error> {
        if len < 2 {
            return Err(Error::setting("the length of an LRX row", "at least 2"));
        }
        Self::top_spin(len, 2)
    }

    /// Creates TopSpin: `L` and `R` rotate the row, and `X` reverses its first `window` signs. The
    /// toy has 20 signs and a window of 4. Rotations of one ring are different rows.
    ///
    /// # Errors
    /// Unless `len` is at most 256, and `window` is 2 to `len`.
    pub fn top_spin(len: usize, window: usize) -> Result<Self, Error> {
        let signs = Signs::new(1..=len)?;
        if !(2..=len).contains(&window) {
            return Err(Error::setting("the window", "from 2 to the number of signs"));
        }
        let moves = [
            from_change("L", len, |row| row.rotate_left(1)),
            from_change("R", len, |row| row.rotate_right(1)),
            from_change("X", len, |row| row[..window].reverse()),
        ];
        Ok(Self::from_checked(signs, moves))
    }
}
