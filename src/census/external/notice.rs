//! A failure as bytes, for the other processes: its kind, then some text, padded with zeros.

use super::error::{ExternalError, Failure};
use crate::{FileError, Limit};
use std::io::{self, ErrorKind};

/// The size of a notice in bytes. Longer text is cut.
const LEN: usize = 1024;
pub(super) const BLANK: [u8; LEN] = [0; LEN];

/// The limits, whose positions here are the first kinds of notice.
const LIMITS: [Limit; 6] =
    [Limit::Depth, Limit::Expanded, Limit::Memory, Limit::Time, Limit::Cancelled, Limit::Cost];
/// The errors of a full disk, which are the next kinds. They keep their `ErrorKind`, since a caller
/// can make room and try again.
const NO_ROOM: [ErrorKind; 3] =
    [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
/// The kind of every other failure.
const ANY_OTHER: usize = LIMITS.len() + NO_ROOM.len();

pub(super) fn write(failure: &Failure) -> [u8; LEN] {
    let (kind, text) = match failure {
        Failure::Limit(limit) => {
            (LIMITS.iter().position(|known| known == limit).unwrap_or(ANY_OTHER), limit.to_string())
        }
        Failure::Error(error) => describe(error),
    };
    let mut notice = BLANK;
    notice[0] = kind as u8;
    notice[1..].iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    notice
}

fn describe(error: &ExternalError) -> (usize, String) {
    if let ExternalError::File { path, cause: FileError::Io(cause) } = error
        && let Some(position) = NO_ROOM.iter().position(|&kind| kind == cause.kind())
    {
        return (LIMITS.len() + position, format!("{cause}\0{}", path.display()));
    }
    match error {
        ExternalError::Peer { message, .. } => (ANY_OTHER, message.clone()),
        _ => (ANY_OTHER, error.to_string()),
    }
}

/// Returns the failure that the process `rank` has written.
pub(super) fn read(notice: &[u8; LEN], rank: usize) -> Failure {
    let kind = usize::from(notice[0]);
    if let Some(&limit) = LIMITS.get(kind) {
        return limit.into();
    }
    let padded = String::from_utf8_lossy(&notice[1..]);
    let text = padded.trim_end_matches('\0');
    match (NO_ROOM.get(kind - LIMITS.len()), text.split_once('\0')) {
        (Some(&kind), Some((cause, path))) => {
            Failure::at(path.as_ref())(io::Error::new(kind, format!("{cause}, in process {rank}")))
        }
        _ => ExternalError::Peer { rank, message: text.to_owned() }.into(),
    }
}
