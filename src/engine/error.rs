//! The error for bad input and for a table that cannot be built.

use crate::Limit;
use std::fmt;

/// An error for bad input, or for a table that could not be built. Places and indexes count from 0.
///
/// ```
/// use searchspace::{Error, Path, from_fn};
///
/// let doubling = from_fn(|&n: &u32| [2 * n]);
/// let error = Path::from_states(&doubling, vec![1, 2, 5]).unwrap_err();
/// assert!(matches!(error, Error::BrokenPath { index: 1, .. }));
/// assert_eq!(error.to_string(), "move 1 of the path is not a move of the space");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum Error {
    /// No board has this `width` and `height`.
    #[non_exhaustive]
    BoardSize { width: usize, height: usize },
    /// A board is `found` cells wide and high, where the puzzle is `expected`.
    #[non_exhaustive]
    WrongBoard { expected: (usize, usize), found: (usize, usize) },
    /// A board has `found` cells in place of `expected`.
    #[non_exhaustive]
    CellCount { expected: usize, found: usize },
    /// `text` is neither the blank nor a tile up to `max`.
    #[non_exhaustive]
    UnknownTile { text: String, max: usize },
    /// `tile` occurs twice, and so `missing` does not occur. The blank is 0.
    #[non_exhaustive]
    RepeatedTile { tile: u8, missing: u8 },
    /// A line is not UTF-8.
    NotUtf8,
    /// A line is longer than `max` bytes.
    #[non_exhaustive]
    LineTooLong { max: usize },
    /// A row has no signs, or more than `max`.
    #[non_exhaustive]
    SignCount { max: usize },
    /// A row has `found` signs in place of `expected`.
    #[non_exhaustive]
    RowLength { expected: usize, found: usize },
    /// `sign` occurs more often than it may.
    #[non_exhaustive]
    RepeatedSign { sign: String },
    /// `sign` is not one of the puzzle's.
    #[non_exhaustive]
    UnknownSign { sign: String },
    /// The move `name` lists `found` places in place of `expected`.
    #[non_exhaustive]
    MoveLength { name: String, expected: usize, found: usize },
    /// Entry `index` of the move `name` is `text`, which is not a place below `len`.
    #[non_exhaustive]
    UnknownPlace { name: String, index: usize, text: String, len: usize },
    /// Entry `index` of the move `name` is `place` again.
    #[non_exhaustive]
    RepeatedPlace { name: String, index: usize, place: usize },
    /// The brackets of the move `name` stop making sense at character `index`.
    #[non_exhaustive]
    MoveBrackets { name: String, index: usize },
    /// The puzzle has no move `name`.
    #[non_exhaustive]
    UnknownMove { name: String },
    /// The move `name` of a `phase` is no power of a move of the phase before. Phase 1 has all moves.
    #[non_exhaustive]
    MoveOutsidePhase { name: String, phase: usize },
    /// The setting `name` must be as `expected` says.
    #[non_exhaustive]
    Setting { name: &'static str, expected: &'static str },
    /// Move `index` of a path is not a move of the space.
    #[non_exhaustive]
    BrokenPath { index: usize },
    /// The label of move `index` of a path leads to several states.
    #[non_exhaustive]
    AmbiguousMove { index: usize },
    /// A table needs `needed` bytes, and the memory limit is `limit`.
    #[non_exhaustive]
    TooLarge { needed: u128, limit: u64 },
    /// A limit stopped the building of a table.
    Stopped(Limit),
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

/// Users' text in a message: quoted, escaped, and cut if it is long.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((end, _)) => write!(f, "{:?}...", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

fn tile_name(tile: u8) -> String {
    if tile == 0 { "the blank".to_owned() } else { format!("tile {tile}") }
}

impl Error {
    pub(crate) const fn setting(name: &'static str, expected: &'static str) -> Self {
        Self::Setting { name, expected }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BoardSize { width, height } => {
                write!(f, "a {width}x{height} board is not supported: it must have 1 to 256 cells")
            }
            Self::WrongBoard { expected: (width, height), found } => {
                write!(f, "expected a {width}x{height} board, found {}x{}", found.0, found.1)
            }
            Self::CellCount { expected, found } => {
                write!(f, "expected {expected} cells, found {found}")
            }
            Self::UnknownTile { text, max } => {
                write!(f, "unknown tile {}: expected 1 to {max}, or x for the blank", Quoted(text))
            }
            &Self::RepeatedTile { tile, missing } => {
                write!(f, "{} is repeated, and {} is missing", tile_name(tile), tile_name(missing))
            }
            Self::NotUtf8 => f.write_str("the text is not UTF-8"),
            Self::LineTooLong { max } => write!(f, "the line is longer than {max} bytes"),
            Self::SignCount { max } => write!(f, "a row must have 1 to {max} signs"),
            Self::RowLength { expected, found } => {
                write!(f, "expected {expected} signs, found {found}")
            }
            Self::RepeatedSign { sign } => write!(f, "sign {} is repeated too often", Quoted(sign)),
            Self::UnknownSign { sign } => {
                write!(f, "sign {} is not in the start row", Quoted(sign))
            }
            Self::MoveLength { name, expected, found } => {
                write!(f, "move {} lists {found} places, but the row has {expected}", Quoted(name))
            }
            Self::UnknownPlace { name, index, text, len } => write!(
                f,
                "move {}, entry {index} (from 0): {} is not a place from 0 to {}",
                Quoted(name),
                Quoted(text),
                len.saturating_sub(1)
            ),
            Self::RepeatedPlace { name, index, place } => {
                let name = Quoted(name);
                write!(f, "move {name}, entry {index} (from 0): place {place} is repeated")
            }
            Self::MoveBrackets { name, index } => write!(
                f,
                "move {}, character {index} (from 0): cycles are written like (0 1 2)(3 4)",
                Quoted(name)
            ),
            Self::UnknownMove { name } => write!(f, "the puzzle has no move {}", Quoted(name)),
            Self::MoveOutsidePhase { name, phase } => {
                write!(f, "move {} of phase {phase} is no power of a move ", Quoted(name))?;
                match phase {
                    2 => f.write_str("that is searched"),
                    _ => write!(f, "of phase {}", phase - 1),
                }
            }
            Self::Setting { name, expected } => write!(f, "{name} must be {expected}"),
            Self::BrokenPath { index } => {
                write!(f, "move {index} of the path is not a move of the space")
            }
            Self::AmbiguousMove { index } => write!(
                f,
                "move {index} of the path may lead to several states, whose moves have one label: \
                 use `Path::from_states`"
            ),
            Self::TooLarge { needed, limit } => {
                write!(f, "the table needs {needed} bytes, but the memory limit is {limit}")
            }
            Self::Stopped(limit) => write!(f, "the table is not built: {limit}"),
        }
    }
}

impl std::error::Error for Error {}
