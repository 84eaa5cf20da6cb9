//! The error of the searches from closures.

use crate::engine::store::StoreError;
use std::convert::Infallible;
use std::fmt;

/// The error of a search from closures. That there is no path is an answer, and not an error.
///
/// `E` is the error of closures that can fail: see
/// [`BestFirst::try_run_for`](crate::costs::BestFirst::try_run_for).
///
/// ```
/// use searchspace::{costs::SearchError, dijkstra};
///
/// assert_eq!(dijkstra(&0, |&n| [(n + 1, -1.0)], |&n| n == 9), Err(SearchError::Negative));
/// assert_eq!(dijkstra(&0, |&n| [(n + 1, 99u8)], |&n| n == 9), Err(SearchError::Overflow));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SearchError<E = Infallible> {
    /// One of your closures returned this error.
    Closure(E),
    /// A cost or an estimate is below zero.
    Negative,
    /// A cost or an estimate is NaN.
    NotANumber,
    /// A path costs too much for its type. With floats and integers up to 64 bits such a path is
    /// set aside, and this comes only if the answer depends on it. With other types it comes at
    /// once. A move of infinite cost is no overflow: it counts as no move.
    Overflow,
    /// A numbering gave a state a number that is not below its count, or that another state has.
    Numbering,
    /// Cheapest paths touch a cycle of moves that cost nothing, so they cannot be counted.
    ZeroCostCycle,
    /// A cycle of moves makes a plan better each time round, so there may be no best plan. Bound the
    /// number of moves, in the state or by [`Limits::depth`](crate::Limits::depth).
    GainfulCycle,
    /// `predecessors` does not list the same moves at the same costs as `successors`.
    Predecessors,
    /// The search needs more memory than the system allows the process, or 2³² states; or a flood
    /// fill has reached its memory limit.
    Memory,
}

/// Memory is the only limit of a search from closures.
impl<E> From<StoreError> for SearchError<E> {
    fn from(error: StoreError) -> Self {
        if error == StoreError::Numbering { Self::Numbering } else { Self::Memory }
    }
}

impl<E: fmt::Display> fmt::Display for SearchError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Closure(error) => return error.fmt(f),
            Self::Negative => "a cost or an estimate is negative",
            Self::NotANumber => "a cost or an estimate is NaN",
            Self::Overflow => "the cost of a path is too large for its type",
            Self::Numbering => "a state's number is not below the count, or is another state's too",
            Self::ZeroCostCycle => "the cheapest paths touch a cycle that costs nothing",
            Self::GainfulCycle => {
                "a cycle of moves gains each time round, so no plan may be the best"
            }
            Self::Predecessors => {
                "`predecessors` must mirror `successors`, but a move or its cost differs"
            }
            Self::Memory => "the search needs more memory than is allowed, or 2^32 states",
        })
    }
}

// Not `E: Error`, which would shut out `String` and `Box<dyn Error>`.
impl<E: fmt::Debug + fmt::Display> std::error::Error for SearchError<E> {}
