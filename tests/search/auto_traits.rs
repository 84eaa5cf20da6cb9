//! The types that the docs send to other threads, or share between them. A private field can take
//! that away with no change to any signature, so the compiler checks it here.

use searchspace::costs::{BestFirst, SearchError};
use searchspace::{CancelToken, DistanceTable, Error, Limits, Report, SearchSpace};

fn is_send<T: Send>() {}
fn is_shared<T: Send + Sync>() {}

const _: fn() = || {
    is_send::<BestFirst<String, f64>>();
    is_shared::<(CancelToken, Limits, Report<String, char>, Error, SearchError)>();
    #[cfg(feature = "puzzles")]
    {
        use searchspace::puzzles::*;
        is_shared::<(SlidingPuzzle, Perestanovka, PermutationPuzzle)>();
        is_shared::<(AdditivePatterns, PatternDatabase, ReadError, searchspace::FileError)>();
    }
};

fn _tables<S: SearchSpace<State: Send + Sync> + Sync>() {
    is_shared::<DistanceTable<'_, S>>();
}
