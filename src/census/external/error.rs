//! Why an external census could not be taken.

use crate::engine::budget::Budget;
use crate::{Error, FileError, Limit};
use std::fmt;
use std::path::{Path, PathBuf};

/// Why an [`ExternalCensus`](crate::ExternalCensus) could not be taken. Its folder still holds
/// the last checkpoint.
///
/// ```
/// use searchspace::{ExternalCensus, ExternalError, from_fn};
///
/// let ring = from_fn(|&n: &u8| [n.wrapping_add(1)]);
/// let refusal = ExternalCensus::new(&ring, [0]).run().unwrap_err();
/// assert!(matches!(refusal, ExternalError::Unsupported { .. }));
/// ```
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum ExternalError {
    /// The space or the settings do not allow the run, for this `reason`.
    #[non_exhaustive]
    Unsupported { reason: &'static str },
    /// The two functions that turn states into bytes and back do not agree, for this `reason`.
    #[non_exhaustive]
    Encoding { reason: &'static str },
    /// A process needs `needed` bytes of memory, and its limit is `limit`.
    #[non_exhaustive]
    TooLarge { needed: u128, limit: u64 },
    /// A limit stopped `ExternalCensus::disk_bytes_needed`.
    Stopped(Limit),
    /// A run that is still alive is using `folder`.
    #[non_exhaustive]
    InUse { folder: PathBuf },
    /// The file at `path` could not be read or written, is damaged, or is of another census.
    /// If the disk is full, every process of a cluster gets this error.
    #[non_exhaustive]
    File { path: PathBuf, cause: FileError },
    /// The processes of a cluster cannot run one census together, for this `reason`.
    #[non_exhaustive]
    Mismatch { reason: &'static str },
    /// The process with this `rank` has failed, and its error says `message`.
    #[non_exhaustive]
    Peer { rank: usize, message: String },
}

impl fmt::Display for ExternalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported { reason } => {
                write!(f, "the census cannot be taken: {reason}")
            }
            Self::Encoding { reason } => write!(f, "the encoding of states is wrong: {reason}"),
            Self::TooLarge { needed, limit } => {
                write!(
                    f,
                    "the census needs {needed} bytes in each process, but the memory limit is {limit}"
                )
            }
            Self::Stopped(limit) => limit.fmt(f),
            Self::InUse { folder } => write!(f, "{} is in use by another run", folder.display()),
            Self::File { path, cause } => write!(f, "{}: {cause}", path.display()),
            Self::Mismatch { reason } => write!(f, "the processes {reason}"),
            Self::Peer { rank, message } => write!(f, "process {rank}: {message}"),
        }
    }
}

impl std::error::Error for ExternalError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        if let Self::File { cause, .. } = self { Some(cause) } else { None }
    }
}

impl ExternalError {
    #[cfg(feature = "puzzles")]
    pub(super) const FOREIGN_START: Self =
        Self::Unsupported { reason: "a start is a state of another puzzle" };
    pub(crate) const NOT_SHARED: Self = Self::Mismatch { reason: "do not share one folder" };

    /// Refuses to take `needed` bytes more than the budget has left.
    pub(crate) fn require(needed: u128, budget: &Budget<'_>) -> Result<(), Self> {
        let Err(Error::TooLarge { needed, limit }) = budget.require(needed) else { return Ok(()) };
        Err(Self::TooLarge { needed, limit })
    }
}

/// An error or a limit that ends a census early.
#[derive(Debug)]
pub(crate) enum Failure {
    Limit(Limit),
    Error(ExternalError),
}

impl Failure {
    /// Attaches a path to an I/O error, for `map_err`.
    pub(crate) fn at<E: Into<FileError>>(path: &Path) -> impl Fn(E) -> Self {
        |cause| Self::Error(ExternalError::File { path: path.to_owned(), cause: cause.into() })
    }
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<ExternalError> for Failure {
    fn from(error: ExternalError) -> Self {
        Self::Error(error)
    }
}
