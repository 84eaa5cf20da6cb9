use crate::layout::{Bytes, Layout, Shape};
use crate::rank::MAX_SIGNS;

/// A renaming of signs. Moves permute places whatever stands on them, so it maps paths to paths.
pub(super) struct Relabelling<'a, State, Move> {
    layout: Layout<'a, State, Move>,
    names: [u8; MAX_SIGNS],
}

impl<'a, State, Move> Relabelling<'a, State, Move> {
    /// The renaming that turns `from` into `to`, if there is one. The blank keeps its name.
    pub(super) fn new(layout: Layout<'a, State, Move>, from: &State, to: &State) -> Option<Self> {
        let mut names = [0; MAX_SIGNS];
        for (&old, &new) in layout.codec.cells(from)?.iter().zip(layout.codec.cells(to)?) {
            names[usize::from(old)] = new;
        }
        let moves_the_blank = matches!(layout.shape, Shape::Grid(_)) && names[0] != 0;
        (layout.shape.has_distinct_signs() && !moves_the_blank).then_some(Self { layout, names })
    }

    pub(super) fn apply(&self, state: &State) -> Option<State> {
        let cells = self.layout.codec.cells(state)?;
        Some(self.layout.codec.state(Bytes::new(cells).mapped(&self.names)))
    }
}
