//! Board sizes on the command line.

use searchspace::puzzles::SlidingPuzzle;

/// Reads `WxH`. The last two letters for the `x` are Cyrillic.
pub fn puzzle_of_size(text: &str) -> Result<SlidingPuzzle, String> {
    let (width, height) = text
        .split_once(['x', 'X', '×', 'х', 'Х'])
        .and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()))
        .ok_or("expected a width and a height, such as 4x4")?;
    SlidingPuzzle::new(width, height).map_err(|error| error.to_string())
}
