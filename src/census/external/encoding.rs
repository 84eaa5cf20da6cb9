//! How the states of a space are turned into bytes, and back.

use super::error::ExternalError;
use crate::SearchSpace;
#[cfg(feature = "puzzles")]
use crate::engine::interface::{SearchDirection, solver::Puzzle};
use crate::space::symmetry::into_canonical;

/// The two ways between states and bytes. It is `Sync` even if the space is not.
pub(super) trait Encoding<S: SearchSpace>: Sync {
    /// Replaces the contents of `bytes` with those of `state`.
    fn write(&self, state: &S::State, bytes: &mut Vec<u8>) -> Result<(), ExternalError>;

    fn read(&self, bytes: &[u8]) -> Result<S::State, ExternalError>;

    /// Emits the bytes of each child of a state, in canonical form. It may use `scratch` for them.
    fn expand(
        &self,
        space: &S,
        state: &[u8],
        scratch: &mut Vec<u8>,
        emit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), ExternalError>;
}

/// A user's two functions.
pub(super) struct Functions<W, R> {
    pub(super) to_bytes: W,
    pub(super) from_bytes: R,
}

#[cold]
fn broken(reason: &'static str) -> ExternalError {
    ExternalError::Encoding { reason }
}

impl<S, W, R> Encoding<S> for Functions<W, R>
where
    S: SearchSpace,
    W: Fn(&S::State, &mut Vec<u8>) + Sync,
    R: Fn(&[u8]) -> Option<S::State> + Sync,
{
    /// Every state is read back. A sample would not do: a state that loses something may look like
    /// an old one, and then neither it nor any state beyond it is ever stored.
    #[inline]
    fn write(&self, state: &S::State, bytes: &mut Vec<u8>) -> Result<(), ExternalError> {
        bytes.clear();
        (self.to_bytes)(state, bytes);
        let is_same = Encoding::<S>::read(self, bytes)? == *state;
        if is_same { Ok(()) } else { Err(broken("a state's bytes are read back as another state")) }
    }

    #[inline]
    fn read(&self, bytes: &[u8]) -> Result<S::State, ExternalError> {
        (self.from_bytes)(bytes).ok_or_else(|| broken("a state's bytes cannot be read back"))
    }

    fn expand(
        &self,
        space: &S,
        bytes: &[u8],
        scratch: &mut Vec<u8>,
        emit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), ExternalError> {
        let state = Encoding::<S>::read(self, bytes)?;
        scratch.clear();
        (self.to_bytes)(&state, scratch);
        if scratch != bytes {
            return Err(broken("equal states have different bytes"));
        }
        let mut result = Ok(());
        space.successors(&state, |_, child| {
            match Encoding::<S>::write(self, &into_canonical(space, child), scratch) {
                Ok(()) => emit(scratch),
                Err(error) => result = Err(error),
            }
        });
        result
    }
}

/// Appends a state in the format of the `postcard` crate, which is stable and compact.
#[cfg(feature = "serde")]
pub(super) fn serialize(state: &impl serde::Serialize, bytes: &mut Vec<u8>) {
    // A failure leaves no bytes. They are not read back as the state, and the run reports that.
    *bytes = postcard::to_extend(state, std::mem::take(bytes)).unwrap_or_default();
}

/// The bytes of a built-in puzzle's state are its cells.
#[cfg(feature = "puzzles")]
impl<S: SearchSpace> Encoding<S> for Puzzle<'_, S::State, S::Move> {
    fn write(&self, state: &S::State, bytes: &mut Vec<u8>) -> Result<(), ExternalError> {
        let cells = self.codec.cells(state).ok_or(ExternalError::FOREIGN_START)?;
        cells.clone_into(bytes);
        Ok(())
    }

    fn read(&self, cells: &[u8]) -> Result<S::State, ExternalError> {
        check_cells(self, cells).map(|()| self.codec.to_state(cells))
    }

    fn expand(
        &self,
        _: &S,
        cells: &[u8],
        _: &mut Vec<u8>,
        emit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), ExternalError> {
        expand_cells(self, cells, emit)
    }
}

/// Emits the children of a built-in puzzle's state. Any thread may call it.
#[cfg(feature = "puzzles")]
pub(super) fn expand_cells<State, Move>(
    puzzle: &Puzzle<'_, State, Move>,
    cells: &[u8],
    emit: &mut dyn FnMut(&[u8]),
) -> Result<(), ExternalError> {
    check_cells(puzzle, cells)?;
    puzzle.cells.moves(cells, SearchDirection::Forward, &mut |_, child| emit(&child));
    Ok(())
}

/// Bytes come from a file, and the puzzle's moves would panic on any that are not its cells.
#[cfg(feature = "puzzles")]
fn check_cells<State, Move>(
    puzzle: &Puzzle<'_, State, Move>,
    cells: &[u8],
) -> Result<(), ExternalError> {
    if puzzle.cells.holds(cells) { Ok(()) } else { Err(broken("they are not the puzzle's cells")) }
}
