//! Serving other goals from one table.

use crate::graph::{Bytes, Encoding, Renaming};

/// A renaming of signs. Moves permute places whatever stands on them, so it maps paths to paths.
pub(super) struct Relabelling<'a, State, Move> {
    encoding: Encoding<'a, State, Move>,
    names: Renaming,
}

impl<'a, State, Move> Relabelling<'a, State, Move> {
    /// Creates the renaming that turns `from` into `to`, if there is one.
    pub(super) fn new(
        encoding: Encoding<'a, State, Move>,
        from: &State,
        to: &State,
    ) -> Option<Self> {
        let names =
            encoding.family.renaming(encoding.codec.cells(from)?, encoding.codec.cells(to)?)?;
        Some(Self { encoding, names })
    }

    pub(super) fn apply(&self, state: &State) -> Option<State> {
        let cells = self.encoding.codec.cells(state)?;
        Some(self.encoding.codec.state(Bytes::new(cells).mapped(&self.names)))
    }
}
