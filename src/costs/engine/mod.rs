//! What every best-first search in the crate shares: the list of open states, and how to relax a
//! move (Hart, Nilsson and Raphael, 1968).
//!
//! A state's *g* is the cost of the cheapest way to it that is known, its *h* the estimate of what
//! is left, and *f* their sum. It is *open* from when its g is lowered until it is taken. A closed
//! state can be opened again, so h need not be consistent. One that was improved is on the list more
//! than once: its best entry comes first, and the others find it closed.
//!
//! Where the states are kept is left to a [`NodeStore`]. Every store numbers them in the order
//! found, and the open list sees only those numbers, so the store never shows in an answer.

mod open_list;
mod radix_heap;

pub(crate) use open_list::{OpenEntry, OpenList};

use super::Cost;
use crate::graph::StateId;
use crate::store::Lookup;

/// The label of a state: the cost and the last move of a path to it.
#[derive(Clone, Copy)]
pub(crate) struct Label<C> {
    pub(crate) g: C,
    /// The cost of the last move.
    pub(crate) step: C,
    pub(crate) parent: StateId,
}

/// Moves are listed first and relaxed later, so that the cache misses of their ends overlap. With no
/// estimate, the moves of one state cannot overtake another of the same cost. So such states list
/// theirs together, up to this many.
pub(crate) const BATCH: usize = 48;

/// The states that a search has found, each with the cheapest known way to it.
pub(crate) trait NodeStore<C: Cost> {
    type State;
    type Error;

    fn g(&self, id: StateId) -> C;
    /// Adds an open state, under the key that its look-up has just given.
    fn insert(
        &mut self,
        key: u64,
        state: Self::State,
        label: Label<C>,
    ) -> Result<StateId, Self::Error>;
    /// Gives a state a cheaper way, and opens it.
    fn improve(&mut self, id: StateId, label: Label<C>);
    /// Makes room in the list for one more entry, within the store's memory.
    fn before_push(&mut self, open: &mut OpenList<C>) -> Result<(), Self::Error>;
}

/// The result of relaxing a move.
#[derive(Clone, Copy)]
pub(crate) struct Relaxed {
    pub(crate) id: StateId,
    /// Whether the way is the first to its state, or cheaper than those before.
    pub(crate) is_better: bool,
}

/// Opens `state` if `label` is the best way to it yet. If `estimate` fails, nothing has changed.
#[inline(always)]
pub(crate) fn relax<C: Cost, Store: NodeStore<C>>(
    store: &mut Store,
    open: &mut OpenList<C>,
    lookup: Lookup,
    state: Store::State,
    label: Label<C>,
    estimate: impl FnOnce(&Store::State) -> Result<C, Store::Error>,
) -> Result<Relaxed, Store::Error> {
    if let Lookup::Known(id) = lookup
        && store.g(id) <= label.g
    {
        return Ok(Relaxed { id, is_better: false });
    }
    let h = estimate(&state)?;
    store.before_push(open)?;
    let id = match lookup {
        Lookup::Known(id) => {
            store.improve(id, label);
            id
        }
        Lookup::New(key) => store.insert(key, state, label)?,
    };
    open.push(label.g, h, id);
    Ok(Relaxed { id, is_better: true })
}
