//! The errors of writing and reading a file.

use crate::Error;
use std::{fmt, io};

/// An error in saving or loading a table.
///
/// ```
/// use searchspace::{DistanceTable, FileError, from_fn};
///
/// let switch = from_fn(|&on: &u64| [1 - on]).undirected().with_ranking(2, |&on| on, |rank| rank);
/// let loaded = DistanceTable::builder(&switch, [0]).name("switch").load("Cargo.toml");
/// assert!(matches!(loaded, Err(FileError::NotATable)));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum FileError {
    /// The file could not be opened, read or written.
    Io(io::Error),
    /// The file does not begin as a table does.
    NotATable,
    /// The file was written by a later release.
    #[non_exhaustive]
    LaterVersion {
        /// The version of its format.
        version: u32,
    },
    /// The file ends early.
    CutShort,
    /// A checksum or a size in the file is wrong.
    Damaged,
    /// The file is for another puzzle, goal or kind of table.
    #[non_exhaustive]
    OtherPuzzle {
        /// What it says that it is for.
        found: String,
    },
    /// The settings are bad, or a limit stopped the loading.
    Refused(Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CutShort } else { Self::Io(error) }
    }
}

impl From<Error> for FileError {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<crate::Limit> for FileError {
    fn from(limit: crate::Limit) -> Self {
        Self::Refused(limit.into())
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::NotATable => f.write_str("the file is not a searchspace table"),
            Self::LaterVersion { version } => write!(
                f,
                "the file has format version {version}, and this release reads up to {}",
                super::VERSION
            ),
            Self::CutShort => f.write_str("the file is cut short"),
            Self::Damaged => f.write_str("the file is damaged: a checksum or a size is wrong"),
            Self::OtherPuzzle { found } => {
                let shown: String = found.chars().take(200).collect();
                write!(f, "the file is for another puzzle or goal: {shown:?}")
            }
            Self::Refused(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for FileError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Io(error) => Some(error),
            Self::Refused(error) => Some(error),
            _ => None,
        }
    }
}
