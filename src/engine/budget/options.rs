//! What the caller gives to a run: its limits and its callbacks.

use crate::{Limit, Limits, Progress, Stats};
use std::fmt;
use std::rc::Rc;

pub(super) type Callback<'a> = dyn Fn(&Progress) + 'a;

/// Takes the place of a limit on expansions. It gets the counts of a run, and returns how many more
/// states may be expanded before it is asked again. It may do other work first.
pub(crate) type Pacer<'a> = dyn Fn(&Stats) -> Result<u64, Limit> + 'a;

/// The limits and the progress callback of a run.
#[derive(Clone, Default)]
pub(crate) struct RunOptions<'a> {
    pub(crate) limits: Limits,
    pub(crate) progress: Option<Rc<Callback<'a>>>,
    pub(crate) pacer: Option<&'a Pacer<'a>>,
    /// Whether even a small search pays for a long [check of `Eq`](crate::engine::eq_check).
    pub(crate) is_careful: bool,
}

impl fmt::Debug for RunOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.limits.fmt(f)
    }
}

/// Gives a builder with an `options` field its `limits` and `on_progress` methods.
macro_rules! run_option_methods {
    ($lifetime:lifetime) => {
        /// Replaces the default [`Limits`](crate::Limits).
        #[must_use]
        pub fn limits(mut self, limits: $crate::Limits) -> Self {
            self.options.limits = limits;
            self
        }

        /// Calls `callback` on the calling thread as the work goes on.
        #[must_use]
        pub fn on_progress(mut self, callback: impl Fn(&$crate::Progress) + $lifetime) -> Self {
            self.options.progress = Some(std::rc::Rc::new(callback));
            self
        }
    };
}
pub(crate) use run_option_methods;
