//! The limits that any thread may check: the time, and the flag that cancels a run.

use crate::engine::clock::Instant;
use crate::{CancelToken, Limit};

#[derive(Clone, Debug)]
pub(crate) struct Deadline {
    pub(super) instant: Option<Instant>,
    pub(super) cancel: Option<CancelToken>,
}

impl Deadline {
    pub(super) fn check_cancelled(&self) -> Result<(), Limit> {
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(Limit::Cancelled);
        }
        Ok(())
    }

    #[cfg(feature = "puzzles")]
    #[inline]
    pub(crate) fn time_left(&self) -> Option<std::time::Duration> {
        self.instant.map(|instant| instant - Instant::now())
    }

    pub(crate) fn check(&self) -> Result<(), Limit> {
        self.check_cancelled()?;
        if self.instant.is_some_and(|instant| Instant::now() >= instant) {
            return Err(Limit::Time);
        }
        Ok(())
    }
}
