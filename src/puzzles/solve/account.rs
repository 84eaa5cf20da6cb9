//! The rule by which a solver's tables grow with its work.
//!
//! Nobody knows how much searching is still to come. But if larger tables are built once the searches
//! have cost as much as the build will, the total is within a small factor of the best choice in
//! hindsight. This is the rule of the ski rental problem. Work is counted and never timed, so every
//! run makes the same choices. Each kind of table has its own unit of work, and its own prices.

/// The work that searches have done with one table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WorkAccount {
    total: u64,
    balance: u64,
}

impl WorkAccount {
    /// Counts the work of a search.
    pub(crate) fn add(&mut self, work: u64) {
        self.total += work;
        self.balance += work;
    }

    /// Returns the work of all searches so far.
    pub(crate) fn total(&self) -> u64 {
        self.total
    }

    /// Returns the work that has not yet paid for a build.
    pub(crate) fn balance(&self) -> u64 {
        self.balance
    }

    /// Returns the highest price that is worth paying before a search of `forecast` more work.
    pub(crate) fn affordable(&self, forecast: u64) -> u64 {
        self.balance.saturating_add(forecast)
    }

    /// Pays for a build that leaves the searches as slow as they were.
    pub(crate) fn pay(&mut self, price: u64) {
        self.balance = self.balance.saturating_sub(price);
    }

    /// Starts afresh after a build that makes the searches quicker. A build that a limit has
    /// stopped counts too, so that the next problem does not lose its time in the same way.
    pub(crate) fn clear(&mut self) {
        self.balance = 0;
    }
}
